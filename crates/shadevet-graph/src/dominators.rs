//! Dominator trees: in one pass where only loops branch backwards, and otherwise by Lengauer and
//! Tarjan's algorithm with path compression, which is O(m log n) on any graph. Neither recurses.
//! The tree is then numbered, so that a query is one comparison.

use crate::graph::{Follow, Graph, NONE};
use crate::refill;

/// The numbers of a block and of all that it dominates. Empty for a block that is not reached.
#[derive(Clone, Copy, Debug, Default)]
pub struct Span {
    /// The block's own number.
    pub start: u32,
    /// How many blocks it dominates, itself included.
    pub len: u32,
}

impl Span {
    /// Whether the block dominates the one with this number.
    #[inline]
    pub fn contains(self, position: u32) -> bool {
        position.wrapping_sub(self.start) < self.len
    }
}

#[derive(Clone, Copy)]
struct Node {
    immediate_dominator: u32,
    span: Span,
    /// Its place in the order; [`NONE`] until it is reached. During a search, its preorder number.
    rank: u32,
}

/// A reached block. Vertices are indexed, and refer to each other, by depth-first preorder.
#[derive(Clone, Copy)]
struct Vertex {
    block: u32,
    /// Its parent in the search, until a path through it is compressed.
    ancestor: u32,
    semidominator: u32,
    /// The vertex of least semidominator on the compressed path to `ancestor`.
    least: u32,
    /// While it waits in its semidominator's bucket, the next vertex there.
    dominator: u32,
    bucket: u32,
}

/// The dominator tree of a [`Graph`], from block 0.
#[derive(Default)]
pub struct Dominators {
    nodes: Vec<Node>,
    vertices: Vec<Vertex>,
    /// The reached blocks, each after all that lead to it other than by a back edge.
    order: Vec<u32>,
    stack: Vec<(u32, u32)>,
    is_in_block_order: bool,
}

impl Dominators {
    /// Builds the tree of a graph with at least one block, by the cheapest method that suits it.
    pub fn build(&mut self, graph: &Graph, follow: Follow) {
        if !self.follow_block_order(graph, follow) {
            self.compute(graph, follow);
        }
    }

    /// Works on any graph, and orders the blocks in reverse postorder.
    pub fn compute(&mut self, graph: &Graph, follow: Follow) {
        self.search(graph, follow);
        self.find_dominators(graph, follow);
        for vertex in &self.vertices[1..] {
            self.nodes[vertex.block as usize].immediate_dominator =
                self.vertices[vertex.dominator as usize].block;
        }
        self.order.reverse();
        (0..).zip(&self.order).for_each(|(rank, &block)| self.nodes[block as usize].rank = rank);
        self.number();
    }

    /// Compilers order blocks so that only loops branch backwards. Then a block's dominator is the
    /// nearest one that its earlier predecessors share. Fails for any other order, and where
    /// climbing the tree would not be linear.
    pub fn follow_block_order(&mut self, graph: &Graph, follow: Follow) -> bool {
        const CLIMBS_PER_BLOCK: usize = 8;
        let mut climbs = CLIMBS_PER_BLOCK * graph.blocks();
        self.reset(graph);
        let nodes = &mut self.nodes[..];
        nodes[0].rank = 0;
        for edge in graph.edges().iter().filter(|edge| edge.to > edge.from && follow.takes(edge)) {
            if nodes[edge.from as usize].rank == NONE {
                continue;
            }
            let (mut shared, mut other) = (edge.from, nodes[edge.to as usize].immediate_dominator);
            while other != NONE && other != shared {
                let Some(left) = climbs.checked_sub(1) else { return false };
                (shared, other, climbs) = (
                    shared.min(other),
                    nodes[shared.max(other) as usize].immediate_dominator,
                    left,
                );
            }
            let node = &mut nodes[edge.to as usize];
            (node.immediate_dominator, node.rank) = (shared, edge.to);
        }
        self.order.extend(nodes.iter().map(|node| node.rank));
        if self.order.contains(&NONE) {
            self.order.retain(|&rank| rank != NONE);
        }
        self.number();
        let mut backward = graph.backward_edges().filter(|edge| follow.takes(edge));
        self.is_in_block_order = backward
            .all(|edge| self.span(edge.from).len == 0 || self.dominates(edge.to, edge.from));
        self.is_in_block_order
    }

    /// Whether the tree came from [following the blocks' order](Self::follow_block_order). Each
    /// block then comes after its dominators, and the back edges are those that go backwards.
    pub fn is_in_block_order(&self) -> bool {
        self.is_in_block_order
    }

    fn reset(&mut self, graph: &Graph) {
        refill(
            &mut self.nodes,
            graph.blocks(),
            Node { immediate_dominator: NONE, span: Span::default(), rank: NONE },
        );
        self.vertices.clear();
        self.is_in_block_order = false;
        self.order.clear();
    }

    /// A block's numbers in the tree.
    #[inline]
    pub fn span(&self, block: u32) -> Span {
        self.nodes[block as usize].span
    }

    /// Those of each block in turn.
    #[inline]
    pub fn spans(&self) -> impl Iterator<Item = Span> {
        self.nodes.iter().map(|node| node.span)
    }

    /// For a `block` that is reached.
    #[inline]
    pub fn dominates(&self, dominator: u32, block: u32) -> bool {
        self.span(dominator).contains(self.span(block).start)
    }

    /// [`NONE`] for the entry and for a block that is not reached.
    #[inline]
    pub fn immediate_dominator(&self, block: u32) -> u32 {
        self.nodes[block as usize].immediate_dominator
    }

    /// For an edge from a block that is reached.
    #[inline]
    pub fn is_back_edge(&self, from: u32, to: u32) -> bool {
        self.nodes[to as usize].rank <= self.nodes[from as usize].rank
    }

    /// The reached blocks, each after its dominators.
    pub fn order(&self) -> &[u32] {
        &self.order
    }

    fn search(&mut self, graph: &Graph, follow: Follow) {
        self.reset(graph);
        self.visit(0, 0);
        while let Some((block, followed)) = self.stack.last_mut() {
            let block = *block;
            let rest = &graph.outgoing(block)[*followed as usize..];
            let next = rest
                .iter()
                .position(|edge| follow.takes(edge) && self.nodes[edge.to as usize].rank == NONE);
            if let Some(index) = next {
                *followed += index as u32 + 1;
                self.visit(rest[index].to, self.nodes[block as usize].rank);
            } else {
                self.stack.pop();
                self.order.push(block);
            }
        }
    }

    #[inline]
    fn visit(&mut self, block: u32, parent: u32) {
        self.stack.push((block, 0));
        let number = self.vertices.len() as u32;
        self.nodes[block as usize].rank = number;
        self.vertices.push(Vertex {
            block,
            ancestor: parent,
            semidominator: number,
            least: number,
            dominator: parent,
            bucket: NONE,
        });
    }

    fn find_dominators(&mut self, graph: &Graph, follow: Follow) {
        for current in (1..self.vertices.len() as u32).rev() {
            let Vertex { block, ancestor: parent, mut bucket, .. } =
                self.vertices[current as usize];
            // Those whose semidominator this is: every vertex after it has now been linked.
            while bucket != NONE {
                let least = self.least_on_path(bucket, current);
                let is_lower = self.vertices[least as usize].semidominator < current;
                let dominator = if is_lower { least } else { current };
                bucket =
                    std::mem::replace(&mut self.vertices[bucket as usize].dominator, dominator);
            }
            let mut semidominator = parent;
            for edge in graph.incoming(block).filter(|edge| follow.takes(edge)) {
                let from = self.nodes[edge.from as usize].rank;
                if from <= current {
                    semidominator = semidominator.min(from);
                } else if from != NONE {
                    let least = self.least_on_path(from, current);
                    semidominator = semidominator.min(self.vertices[least as usize].semidominator);
                }
            }
            self.vertices[current as usize].semidominator = semidominator;
            self.vertices[current as usize].dominator = semidominator;
            if semidominator != parent && semidominator != 0 {
                let next =
                    std::mem::replace(&mut self.vertices[semidominator as usize].bucket, current);
                self.vertices[current as usize].dominator = next;
            }
        }
        for current in 1..self.vertices.len() {
            let Vertex { dominator, semidominator, .. } = self.vertices[current];
            if dominator != semidominator {
                self.vertices[current].dominator = self.vertices[dominator as usize].dominator;
            }
        }
    }

    /// The vertex of least semidominator from `start` up to, but not including, the first one not
    /// after `limit`.
    #[inline]
    fn least_on_path(&mut self, start: u32, limit: u32) -> u32 {
        let mut top = start;
        while self.vertices[top as usize].ancestor > limit {
            self.stack.push((top, 0));
            top = self.vertices[top as usize].ancestor;
        }
        while let Some((below, _)) = self.stack.pop() {
            let (upper, lower) = (self.vertices[top as usize], self.vertices[below as usize]);
            if self.vertices[upper.least as usize].semidominator
                < self.vertices[lower.least as usize].semidominator
            {
                self.vertices[below as usize].least = upper.least;
            }
            self.vertices[below as usize].ancestor = upper.ancestor;
            top = below;
        }
        self.vertices[start as usize].least
    }

    fn number(&mut self) {
        let nodes = &mut self.nodes[..];
        // A child's numbers come after those of the children already counted; `start` is relative
        // until the next loop.
        for &block in self.order[1..].iter().rev() {
            let Node { immediate_dominator, span, .. } = nodes[block as usize];
            let above = &mut nodes[immediate_dominator as usize].span;
            let own = Span { start: above.len + 1, len: span.len + 1 };
            above.len += own.len;
            nodes[block as usize].span = own;
        }
        nodes[0].span.len += 1;
        for &block in &self.order[1..] {
            nodes[block as usize].span.start +=
                nodes[nodes[block as usize].immediate_dominator as usize].span.start;
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// The definition: the blocks reached from the entry without entering `avoided`.
    fn reached_avoiding(graph: &Graph, follow: Follow, avoided: u32) -> Vec<bool> {
        let mut reached = vec![false; graph.blocks()];
        let mut stack = vec![0];
        while let Some(block) = stack.pop() {
            if block != avoided && !std::mem::replace(&mut reached[block as usize], true) {
                stack.extend(
                    graph
                        .outgoing(block)
                        .iter()
                        .filter(|edge| follow.takes(edge))
                        .map(|edge| edge.to),
                );
            }
        }
        reached
    }

    fn graphs() -> impl Strategy<Value = Vec<Vec<(u32, bool)>>> {
        let edges = |blocks| prop::collection::vec((0..blocks, prop::bool::weighted(0.8)), 0..4);
        (1..30u32)
            .prop_flat_map(move |blocks| prop::collection::vec(edges(blocks), blocks as usize))
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn agrees_with_the_definition_of_dominance(blocks in graphs(), all_edges: bool, is_ordered: bool) {
            let follow = if all_edges { Follow::AllEdges } else { Follow::Branches };
            let mut graph = Graph::default();
            graph.reset(blocks.len());
            for (from, edges) in (0..).zip(&blocks) {
                for &(to, is_branch) in edges {
                    // An ordered graph goes a short way on, and seldom back, as compilers' graphs
                    // do.
                    let near = (from + to % 8).saturating_sub(1).min(blocks.len() as u32 - 1);
                    graph.add_edge(if is_ordered { near } else { to }, is_branch);
                }
                graph.end_block();
            }
            let mut dominators = Dominators::default();
            dominators.build(&graph, follow);
            let reached = reached_avoiding(&graph, follow, NONE);
            for dominator in 0..blocks.len() as u32 {
                prop_assert_eq!(dominators.span(dominator).len != 0, reached[dominator as usize]);
                let without = reached_avoiding(&graph, follow, dominator);
                for block in (0..blocks.len()).filter(|&block| reached[block]) {
                    prop_assert_eq!(dominators.dominates(dominator, block as u32), !without[block]);
                }
            }
        }
    }
}
