//! The structured constructs of a function. One walk down the structural dominator tree gives each
//! block its innermost one.

use shadevet_graph::{Dominators, Follow, NONE, refill};

use super::control_flow::{Flow, Role};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Function,
    Selection,
    Switch,
    Case,
    Loop,
    Continue,
}

#[derive(Clone, Copy)]
pub(crate) struct Construct {
    pub(crate) kind: Kind,
    /// Whether it is, or is inside, a continue construct.
    pub(crate) is_in_continue: bool,
    /// Its first block.
    pub(crate) entry: u32,
    /// The block whose merge instruction declares it.
    pub(crate) header: u32,
    pub(crate) parent: u32,
    pub(crate) depth: u32,
    /// The header of the innermost loop, unless that loop's continue construct is nearer.
    pub(crate) loop_header: u32,
    /// The header of the innermost switch, unless a loop is nearer.
    pub(crate) switch_header: u32,
}

impl Construct {
    const FUNCTION: Construct = Construct {
        kind: Kind::Function,
        is_in_continue: false,
        entry: 0,
        header: NONE,
        parent: 0,
        depth: 0,
        loop_header: NONE,
        switch_header: NONE,
    };
}

/// Where a block is, as indexes among the constructs.
#[derive(Clone, Copy, Default)]
pub(crate) struct Nesting {
    /// The innermost construct that holds it; for a header, the one that it heads.
    pub(crate) construct: u32,
    /// For a header, the construct around the one that it heads; otherwise the same.
    pub(crate) around: u32,
}

#[derive(Default)]
pub(crate) struct Constructs {
    /// Of the branches, and of the edges from headers to their merge blocks and continue targets.
    pub(crate) tree: Dominators,
    /// Whether a choice without a merge instruction does more than break or continue. The tree's
    /// order is then that of a depth-first search.
    pub(crate) has_other_choices: bool,
    /// The greatest depth of any construct.
    pub(crate) deepest: u32,
    all: Vec<Construct>,
    nestings: Vec<Nesting>,
}

impl Constructs {
    pub(crate) fn analyse(&mut self, flow: &Flow) {
        let is_ordered = self.tree.follow_block_order(&flow.graph, Follow::AllEdges);
        self.has_other_choices = !(is_ordered && self.only_breaks_or_continues(flow));
        if self.has_other_choices {
            self.tree.compute(&flow.graph, Follow::AllEdges);
        }

        refill(&mut self.all, 1, Construct::FUNCTION);
        self.deepest = 0;
        refill(&mut self.nestings, flow.roles.len(), Nesting::default());
        for number in 0..self.tree.order().len() {
            self.place(&flow.roles, self.tree.order()[number]);
        }
    }

    #[inline]
    pub(crate) fn is_reached(&self, block: u32) -> bool {
        self.tree.span(block).len != 0
    }

    #[inline]
    pub(crate) fn nesting(&self, block: u32) -> Nesting {
        self.nestings[block as usize]
    }

    /// Each after the one around it, from the function itself.
    pub(crate) fn all(&self) -> &[Construct] {
        &self.all
    }

    #[inline]
    pub(crate) fn at(&self, index: u32) -> &Construct {
        &self.all[index as usize]
    }

    #[inline]
    pub(crate) fn of(&self, block: u32) -> &Construct {
        self.at(self.nesting(block).construct)
    }

    #[inline]
    pub(crate) fn contains(&self, roles: &[Role], construct: &Construct, block: u32) -> bool {
        let excludes =
            |part: u32| part != NONE && part != construct.entry && self.tree.dominates(part, block);
        match construct.kind {
            Kind::Function => true,
            Kind::Case | Kind::Continue => self.tree.dominates(construct.entry, block),
            _ => {
                let Role { merge, continue_target, .. } = roles[construct.header as usize];
                self.tree.dominates(construct.entry, block)
                    && !excludes(merge)
                    && !excludes(continue_target)
            }
        }
    }

    fn only_breaks_or_continues(&self, flow: &Flow) -> bool {
        let leaves = |block: u32, to: u32| {
            let header = self.tree.immediate_dominator(to);
            let is_exit = |role: &Role| role.merge == to || role.continue_target == to;
            flow.roles.get(header as usize).is_some_and(is_exit)
                && self.tree.dominates(header, block)
        };

        let mut choices = (0..)
            .zip(&flow.roles)
            .filter(|&(block, role)| role.is_undeclared_choice && self.is_reached(block));
        choices.all(|(block, role)| {
            !role.is_switch && flow.graph.successors(block).any(|to| leaves(block, to))
        })
    }

    fn open(&mut self, kind: Kind, entry: u32, header: u32, parent: u32) -> u32 {
        let around = *self.at(parent);
        let (loop_header, switch_header) = match kind {
            Kind::Loop => (header, NONE),
            Kind::Continue => (NONE, NONE),
            Kind::Switch => (around.loop_header, header),
            _ => (around.loop_header, around.switch_header),
        };

        let is_in_continue = around.is_in_continue || kind == Kind::Continue;
        let depth = around.depth + u32::from(kind != Kind::Case);
        self.deepest = self.deepest.max(depth);
        self.all.push(Construct {
            kind,
            is_in_continue,
            entry,
            header,
            parent,
            depth,
            loop_header,
            switch_header,
        });
        self.all.len() as u32 - 1
    }

    /// Finds a block's construct from that of its immediate dominator.
    #[inline]
    fn place(&mut self, roles: &[Role], block: u32) {
        let dominator = self.tree.immediate_dominator(block);
        let role = roles[block as usize];
        let mut around =
            self.nestings.get(dominator as usize).map_or(0, |nesting| nesting.construct);

        if let Some(above) = roles.get(dominator as usize).filter(|above| above.is_header()) {
            let Construct { kind, parent, .. } = *self.at(around);
            if block == above.merge {
                around = parent;
            } else if block == above.continue_target {
                around = self.open(Kind::Continue, block, dominator, parent);
            } else if kind == Kind::Switch && role.is_case {
                around = self.open(Kind::Case, block, dominator, around);
            }
        }

        let construct = match role {
            _ if !role.is_header() => around,
            _ if role.is_loop() => self.open(Kind::Loop, block, block, around),
            Role { is_switch: true, .. } => self.open(Kind::Switch, block, block, around),
            _ => self.open(Kind::Selection, block, block, around),
        };
        self.nestings[block as usize] = Nesting { construct, around };
    }
}
