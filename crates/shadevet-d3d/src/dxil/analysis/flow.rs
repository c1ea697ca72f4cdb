//! The control flow of one function, and the calls between all of them.

use shadevet_graph::{Dominators, Follow, Graph, refill};

use crate::dxil::module::{FunctionId, InstructionId, Module, Table};

#[derive(Default)]
pub(crate) struct Flow {
    pub(crate) graph: Graph,
    dominators: Dominators,
    /// By block.
    pub(crate) terminators: Vec<InstructionId>,
    /// Each block's position in reverse postorder, if it is reached.
    ranks: Vec<Option<u32>>,
    /// For each block, whether a path from it leaves the function.
    can_leave: Vec<bool>,
    pending: Vec<u32>,
}

impl Flow {
    pub(crate) fn analyse(&mut self, module: &Module, function: FunctionId) {
        self.graph.reset(module.functions[function].blocks as usize);
        self.terminators.clear();
        for &id in module.terminators_in(function) {
            for &target in module.numbers(id) {
                self.graph.add_edge(target, true);
            }
            self.graph.end_block();
            self.terminators.push(id);
        }

        self.dominators.compute(&self.graph, Follow::Branches);
        refill(&mut self.ranks, self.graph.blocks(), None);
        for (rank, &block) in (0..).zip(self.dominators.order()) {
            self.ranks[block as usize] = Some(rank);
        }

        refill(&mut self.can_leave, self.graph.blocks(), false);
        let blocks = 0..self.graph.blocks() as u32;
        self.pending.extend(blocks.filter(|&block| self.graph.outgoing(block).is_empty()));
        while let Some(block) = self.pending.pop() {
            if !std::mem::replace(&mut self.can_leave[block as usize], true) {
                self.pending.extend(self.graph.predecessors(block));
            }
        }
    }

    pub(crate) fn is_reached(&self, block: u32) -> bool {
        self.ranks[block as usize].is_some()
    }

    /// A block that is not reached is dominated by all.
    #[inline]
    pub(crate) fn dominates(&self, dominator: u32, block: u32) -> bool {
        !self.is_reached(block) || self.dominators.dominates(dominator, block)
    }

    /// Whether every path to an instruction has run another.
    #[inline]
    pub(crate) fn precedes(
        &self,
        module: &Module,
        earlier: InstructionId,
        later: InstructionId,
    ) -> bool {
        let [first, second] = [earlier, later].map(|id| module.instructions[id].block);
        if first == second {
            earlier < later || !self.is_reached(first)
        } else {
            self.dominates(first, second)
        }
    }

    /// The place of an instruction in a walk of the dominator tree. What is not reached comes last.
    pub(crate) fn tree_order(&self, module: &Module, id: InstructionId) -> (u32, InstructionId) {
        let block = module.instructions[id].block;
        (if self.is_reached(block) { self.dominators.span(block).start } else { u32::MAX }, id)
    }

    /// A branch that closes a cycle with more than one way in.
    pub(crate) fn irreducible_branch(&self) -> Option<InstructionId> {
        let goes_back = |from: u32, to: u32| {
            self.is_reached(from) && self.ranks[to as usize] <= self.ranks[from as usize]
        };
        let edge =
            self.graph.edges().iter().find(|edge| {
                goes_back(edge.from, edge.to) && !self.dominates(edge.to, edge.from)
            })?;
        Some(self.terminators[edge.from as usize])
    }

    /// A branch that closes a loop from which no path leaves the function.
    pub(crate) fn endless_branch(&self) -> Option<InstructionId> {
        let is_trapped = |block: u32| self.is_reached(block) && !self.can_leave[block as usize];
        let edge = self.graph.backward_edges().filter(|edge| is_trapped(edge.from)).last()?;
        Some(self.terminators[edge.from as usize])
    }

    /// A return that some path reaches without passing a block.
    pub(crate) fn exit_avoiding(&self, avoided: u32) -> Option<InstructionId> {
        let mut blocks = 0..self.graph.blocks() as u32;
        let exit = blocks.find(|&block| {
            self.graph.outgoing(block).is_empty() && !self.dominates(avoided, block)
        })?;
        Some(self.terminators[exit as usize])
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Visit {
    New,
    Open,
    /// Whether a main function reaches it.
    Done(bool),
}

/// A walk over all calls, from one kind of root after another.
#[derive(Default)]
pub(crate) struct CallWalk {
    visits: Table<FunctionId, Visit>,
    /// Each call that closes a cycle, and whether it can run.
    pub(crate) recursions: Vec<(InstructionId, bool)>,
    /// The open functions, each with the position of its next call.
    stack: Vec<(FunctionId, usize)>,
}

impl CallWalk {
    pub(crate) fn start(&mut self, module: &Module) {
        self.visits.refill(module.functions.len(), Visit::New);
        self.recursions.clear();
    }

    /// `runs` says whether the functions can run, and `is_main` whether a shader starts in them.
    pub(crate) fn walk(
        &mut self,
        module: &Module,
        roots: impl Iterator<Item = FunctionId>,
        runs: bool,
        is_main: bool,
    ) {
        for root in roots {
            self.open(module, root);
            while let Some((function, next)) = self.stack.pop() {
                let mut rest = module.calls_in(function)[next..].iter().zip(next + 1..);
                let defined = |id| module.callee(id).filter(|&it| module.functions[it].is_defined);
                let found = rest.find_map(|(&id, next)| Some((id, defined(id)?, next)));
                let Some((call, callee, next)) = found else {
                    self.visits[function] = Visit::Done(is_main);
                    continue;
                };

                self.stack.push((function, next));
                if self.visits[callee] == Visit::Open {
                    self.recursions.push((call, runs));
                }
                self.open(module, callee);
            }
        }
    }

    fn open(&mut self, module: &Module, function: FunctionId) {
        if self.visits[function] == Visit::New && module.functions[function].is_defined {
            self.visits[function] = Visit::Open;
            self.stack.push((function, 0));
        }
    }

    /// Whether a function runs as part of a main function, and not only for patch constants.
    pub(crate) fn is_in_main(&self, function: FunctionId) -> bool {
        self.visits[function] == Visit::Done(true)
    }
}
