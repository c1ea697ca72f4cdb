//! One function's graph and dominators at a time.

use std::collections::VecDeque;

use shadevet_graph::{Dominators, Follow, Graph, NONE, Span, refill};

use crate::grammar::op;
use crate::module::{Block, Class, Function, GLOBAL_BLOCK, Id, Inst, Module, view};

/// What a block's own instructions declare, and what others declare of it.
#[derive(Clone, Copy)]
pub(crate) struct Role {
    /// [`NONE`] unless it heads a construct.
    pub(crate) merge: u32,
    /// [`NONE`] unless it is a loop header.
    pub(crate) continue_target: u32,
    /// The first header that names it as its merge block.
    pub(crate) merge_of: u32,
    pub(crate) is_continue_target: bool,
    pub(crate) is_case: bool,
    pub(crate) is_switch: bool,
    /// Whether it has an `OpSelectionMerge`.
    pub(crate) declares_selection: bool,
    /// Whether it ends with a choice that no `OpSelectionMerge` declares.
    pub(crate) is_undeclared_choice: bool,
    /// Whether its merge block is an earlier header's. A plain selection then heads no construct.
    pub(crate) shares_merge: bool,
}

impl Role {
    const PLAIN: Role = Role {
        merge: NONE,
        continue_target: NONE,
        merge_of: NONE,
        is_continue_target: false,
        is_case: false,
        is_switch: false,
        declares_selection: false,
        is_undeclared_choice: false,
        shares_merge: false,
    };

    #[inline]
    pub(crate) fn is_header(&self) -> bool {
        self.merge != NONE
    }

    #[inline]
    pub(crate) fn is_loop(&self) -> bool {
        self.continue_target != NONE
    }
}

/// A function's blocks, and the way from their numbers in its graph to their instructions.
#[derive(Clone, Copy)]
pub(crate) struct Blocks<'m> {
    m: &'m Module<'m>,
    blocks: &'m [Block],
    /// The entry's index among all the module's blocks.
    pub(crate) first: u32,
}

impl<'m> Blocks<'m> {
    #[inline(always)]
    pub(crate) fn of(m: &'m Module<'m>, function: &Function) -> Self {
        let first = function.blocks.start + 1;
        let blocks = m.index.blocks.get(first as usize..function.blocks.end as usize);
        Blocks { m, blocks: blocks.unwrap_or_default(), first }
    }

    #[inline(always)]
    pub(crate) fn count(self) -> u32 {
        self.blocks.len() as u32
    }

    /// The number of the block that an id labels, if it is in this function.
    #[inline(always)]
    pub(crate) fn labelled(self, id: Id) -> Option<u32> {
        Some(self.m.def(id).as_block()?.wrapping_sub(self.first))
            .filter(|&block| block < self.count())
    }

    pub(crate) fn label(self, block: u32) -> Inst<'m> {
        self.m.inst(self.blocks[block as usize].label)
    }

    pub(crate) fn id(self, block: u32) -> Id {
        self.label(block).declared().id()
    }

    #[inline]
    pub(crate) fn merge(self, block: u32) -> Inst<'m> {
        self.m.inst(self.blocks[block as usize].merge)
    }

    #[inline]
    pub(crate) fn terminator(self, block: u32) -> Inst<'m> {
        self.m.inst(self.blocks[block as usize].terminator)
    }

    /// A block's instructions, before its terminator.
    pub(crate) fn body(self, block: u32) -> impl Iterator<Item = Inst<'m>> {
        let Block { label, terminator, .. } = self.blocks[block as usize];
        self.m.instructions_in(label..terminator)
    }
}

/// How much is known of the current function's graph.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Extent {
    /// It has one block at most, and no branch. There is no graph.
    #[default]
    Trivial,
    /// Its blocks cannot be told apart, or it branches to something else.
    Unknown,
    Whole,
}

#[derive(Default)]
pub(crate) struct Flow {
    /// For each of the module's blocks, the positions that it dominates.
    spans: Vec<Span>,
    pub(crate) extent: Extent,
    /// The entry's index among all the module's blocks.
    pub(crate) first: u32,
    pub(crate) graph: Graph,
    pub(crate) roles: Vec<Role>,
    /// The blocks that have a merge instruction.
    pub(crate) headers: Vec<u32>,
    /// Of the branches alone.
    pub(crate) dominators: Dominators,
}

impl Flow {
    pub(crate) fn reset(&mut self, m: &Module<'_>) {
        refill(&mut self.spans, m.index.blocks.len(), Span::default());
        self.spans[GLOBAL_BLOCK as usize].len = u32::MAX;
    }

    /// A block's number in the dominator tree. This and the next two take indexes among all the
    /// module's blocks.
    #[inline(always)]
    pub(crate) fn position(&self, block: u32) -> u32 {
        self.spans[block as usize].start
    }

    #[inline(always)]
    pub(crate) fn dominates(&self, block: u32, position: u32) -> bool {
        self.spans[block as usize].contains(position)
    }

    /// The number in the graph of one of all the module's blocks, if it is there.
    #[inline(always)]
    pub(crate) fn own_number(&self, block: u32) -> Option<u32> {
        Some(block.wrapping_sub(self.first)).filter(|&own| (own as usize) < self.graph.blocks())
    }

    /// False in a function whose graph is unknown.
    pub(crate) fn is_reachable(&self, block: u32) -> bool {
        self.spans[block as usize].len != 0
    }

    #[inline(never)]
    pub(crate) fn analyse(&mut self, m: &Module<'_>, function: &Function) {
        let blocks = Blocks::of(m, function);
        self.first = blocks.first;
        let start = function.blocks.start;
        let own = blocks.first as usize..function.blocks.end as usize;
        self.spans[start as usize] = Span { start, len: function.blocks.len() as u32 };
        self.spans[own.clone()].fill(Span { start, len: 0 });

        self.extent = match blocks.count() {
            _ if function.is_malformed => Extent::Unknown,
            0 => Extent::Trivial,
            1 if blocks.terminator(0).targets().next().is_none() => {
                self.spans[own.start] = Span { start: blocks.first, len: 1 };
                Extent::Trivial
            }
            _ => self.build_graph(blocks).map_or(Extent::Unknown, |()| Extent::Whole),
        };
        if self.extent != Extent::Whole {
            return;
        }

        self.dominators.build(&self.graph, Follow::Branches);
        for (local, span) in self.dominators.spans().zip(&mut self.spans[own]) {
            if local.len != 0 {
                *span = Span { start: blocks.first + local.start, len: local.len };
            }
        }
    }

    /// Fails if a target is not a block of this function.
    fn build_graph(&mut self, blocks: Blocks<'_>) -> Option<()> {
        self.graph.reset(blocks.blocks.len());
        refill(&mut self.roles, blocks.blocks.len(), Role::PLAIN);
        self.headers.clear();

        for (block, found) in (0..).zip(blocks.blocks) {
            let terminator = blocks.m.inst(found.terminator);
            if found.merge != 0 {
                self.headers.push(block);
                self.add_header(blocks, block, terminator.opcode)?;
            }
            self.add_branches(blocks, block, &terminator)?;
            self.graph.end_block();
        }
        Some(())
    }

    #[inline(always)]
    fn add_header(&mut self, blocks: Blocks<'_>, block: u32, branch: u16) -> Option<()> {
        let header = blocks.merge(block);
        let view::LoopMerge { merge_block, continue_target, .. } = header.view();
        let merge = blocks.labelled(merge_block.id())?;
        let owner = &mut self.roles[merge as usize].merge_of;
        *owner = block.min(*owner);
        let shares_merge = *owner != block;

        let role = &mut self.roles[block as usize];
        role.shares_merge = shares_merge;
        role.declares_selection = header.opcode == op::SelectionMerge;
        if shares_merge && role.declares_selection && branch != op::Switch {
            return Some(());
        }

        role.merge = merge;
        self.graph.add_edge(merge, false);
        if !role.declares_selection {
            let target = blocks.labelled(continue_target.id())?;
            role.continue_target = target;
            self.roles[target as usize].is_continue_target = true;
            self.graph.add_edge(target, false);
        }
        Some(())
    }

    #[inline(always)]
    fn add_branches(
        &mut self,
        blocks: Blocks<'_>,
        block: u32,
        terminator: &Inst<'_>,
    ) -> Option<()> {
        match terminator.opcode {
            op::Branch => {
                let view::Branch { target_label } = terminator.view();
                self.graph.add_edge(blocks.labelled(target_label.id())?, true);
                return Some(());
            }
            op::BranchConditional => {
                let view::BranchConditional { true_label, false_label, .. } = terminator.view();
                self.graph.add_edge(blocks.labelled(true_label.id())?, true);
                self.graph.add_edge(blocks.labelled(false_label.id())?, true);
            }
            op::Switch => {
                let view::Switch { selector, .. } = terminator.view();
                selector.ty().is(Class::INT).then_some(())?;
                for label in terminator.targets() {
                    let target = blocks.labelled(label.id())?;
                    self.roles[target as usize].is_case = true;
                    self.graph.add_edge(target, true);
                }
                self.roles[block as usize].is_switch = true;
            }
            _ => return Some(()),
        }

        let role = &mut self.roles[block as usize];
        role.is_undeclared_choice = !role.declares_selection;
        Some(())
    }

    /// A shortest path of branches from the entry to a block, that does not pass another.
    pub(crate) fn path_avoiding(&self, avoided: u32, target: u32) -> Option<Vec<u32>> {
        let mut came_from = vec![NONE; self.graph.blocks()];
        let mut queue = VecDeque::from_iter((avoided != 0).then_some(0));
        while let Some(block) = queue.pop_front() {
            if block == target {
                let back = std::iter::successors(Some(block), |&block| {
                    (block != 0).then(|| came_from[block as usize])
                });
                let mut path: Vec<u32> = back.collect();
                path.reverse();
                return Some(path);
            }
            for next in self.graph.successors(block) {
                if next != avoided && came_from[next as usize] == NONE {
                    came_from[next as usize] = block;
                    queue.push_back(next);
                }
            }
        }
        None
    }
}
