//! Structured control flow, in time linear in the graph.
//!
//! Each branch is held against its innermost construct alone, since an exit that is legal for it is
//! legal for those around it. No post-dominator tree is needed: a back-edge block post-dominates
//! its continue target exactly when no other block of the continue construct leaves it or ends the
//! function.

use std::cell::OnceCell;
use std::fmt;
use std::ops::RangeInclusive;

use shadevet_graph::{Graph, NONE, refill};

use crate::analysis::constructs::Constructs;
use crate::analysis::control_flow::{Blocks, Flow, Role};
use crate::limits::WITNESS_TARGETS;
use crate::validate::prelude::*;

shadevet_core::rules! {
    Error BACK_EDGE = "spirv/back-edge" {
        "A branch backwards goes to a loop header, and each loop header has exactly one, from the \
         last block of its continue construct."
        spec: "SPIR-V, 2.11.2 Rules for Structured Control-flow Declarations",
        wrong: "OpBranch %loop\n%loop = OpLabel\nOpBranchConditional %true %loop %end\n\
                %end = OpLabel",
        right: "OpBranch %loop\n%loop = OpLabel\nOpLoopMerge %end %loop None\n\
                OpBranchConditional %true %loop %end\n%end = OpLabel",
    }
    Error HEADER_DOMINANCE = "spirv/header-dominance" {
        "A header dominates its merge block, its continue target and its cases: none of them is \
         reached except through it."
        spec: "SPIR-V, 2.11.2 Rules for Structured Control-flow Declarations",
        wrong: "OpSelectionMerge %end None\nOpBranchConditional %true %a %join\n%a = OpLabel\n\
                OpSelectionMerge %join None\nOpBranchConditional %true %join %end\n\
                %join = OpLabel\nOpBranch %end\n%end = OpLabel",
        right: "OpSelectionMerge %end None\nOpBranchConditional %true %a %end\n%a = OpLabel\n\
                OpBranchConditional %true %join %end\n%join = OpLabel\nOpBranch %end\n\
                %end = OpLabel",
    }
    Error CONSTRUCT_EXIT = "spirv/construct-exit" {
        "A construct is entered only at its header. It is left only for its merge block, for the \
         merge block of the innermost switch or loop, or for that loop's continue target; a \
         continue construct is left only by its back-edge block."
        spec: "SPIR-V, 2.11.3 Rules for Structured Control-flow Constructs",
        wrong: "OpSelectionMerge %end None\nOpBranchConditional %true %a %end\n%a = OpLabel\n\
                OpSelectionMerge %join None\nOpBranchConditional %true %b %join\n%b = OpLabel\n\
                OpBranch %end\n%join = OpLabel\nOpBranch %end\n%end = OpLabel",
        right: "OpSelectionMerge %end None\nOpBranchConditional %true %a %end\n%a = OpLabel\n\
                OpSelectionMerge %join None\nOpBranchConditional %true %b %join\n%b = OpLabel\n\
                OpBranch %join\n%join = OpLabel\nOpBranch %end\n%end = OpLabel",
    }
    Error FALLTHROUGH = "spirv/case-fallthrough" {
        "A case falls through to one other case at most, which follows it in OpSwitch's list and \
         which no other case falls through to."
        spec: "SPIR-V, 2.11.3 Rules for Structured Control-flow Constructs",
        wrong: "OpSelectionMerge %end None\nOpSwitch %uint_1 %end 0 %b 1 %a\n%a = OpLabel\n\
                OpBranch %b\n%b = OpLabel\nOpBranch %end\n%end = OpLabel",
        right: "OpSelectionMerge %end None\nOpSwitch %uint_1 %end 1 %a 0 %b\n%a = OpLabel\n\
                OpBranch %b\n%b = OpLabel\nOpBranch %end\n%end = OpLabel",
    }
    Error MISSING_MERGE = "spirv/missing-selection-merge" {
        "In a shader, OpSelectionMerge comes before each OpSwitch, and before each conditional \
         branch that is not a break or a continue."
        spec: "SPIR-V, 2.11.2 Rules for Structured Control-flow Declarations",
        wrong: "OpBranchConditional %true %then %end\n%then = OpLabel\nOpBranch %end\n\
                %end = OpLabel",
        right: "OpSelectionMerge %end None\nOpBranchConditional %true %then %end\n\
                %then = OpLabel\nOpBranch %end\n%end = OpLabel",
    }
    Error NESTING_LIMIT = "spirv/nesting-limit" {
        "Structured constructs nest at most 1,023 deep, unless --max-control-flow-nesting-depth \
         says otherwise."
        spec: "SPIR-V, 2.17 Universal Limits",
        options: "--max-control-flow-nesting-depth 0",
        wrong: "OpSelectionMerge %end None\nOpBranchConditional %true %then %end\n\
                %then = OpLabel\nOpBranch %end\n%end = OpLabel",
        right: "OpBranch %end\n%end = OpLabel",
    }
}

/// What the checks have learnt of a block.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    /// For a loop header, its back-edge block.
    pub(super) back_edge: u32,
    /// For a case, the case that it falls through to.
    pub(super) falls_to: u32,
    pub(super) is_fallen_into: bool,
    /// Whether an earlier block has named it as a merge block, a continue target or a side of a
    /// selection.
    pub(super) is_claimed: bool,
    /// For the search of unreachable blocks: `Some(true)` while it is on the path.
    pub(super) is_on_path: Option<bool>,
}

#[derive(Default)]
pub(super) struct Structure {
    constructs: Constructs,
    marks: Vec<Mark>,
    /// The blocks that a search is in, each with how many of its edges it has followed.
    path: Vec<(u32, usize)>,
    /// The constructs that a stray branch enters, as blocks of the module.
    bypassed: Vec<RangeInclusive<u32>>,
}

/// One function, under the rules of this file and of `headers.rs` and `exits.rs`.
pub(super) struct Judge<'j> {
    pub(super) cx: &'j Checker<'j>,
    pub(super) blocks: Blocks<'j>,
    pub(super) flow: &'j Flow,
    pub(super) graph: &'j Graph,
    pub(super) constructs: &'j Constructs,
    pub(super) marks: &'j mut [Mark],
    pub(super) bypassed: &'j mut Vec<RangeInclusive<u32>>,
    pub(super) has_fallthrough: bool,
    /// Whether no block that is reached ends the function, once that has been asked.
    pub(super) never_ends: OnceCell<bool>,
}

impl Structure {
    pub(super) fn reset(&mut self) {
        self.bypassed.clear();
    }

    #[inline(never)]
    pub(super) fn check<'j>(&'j mut self, cx: &'j Checker<'j>, flow: &'j Flow, blocks: Blocks<'j>) {
        self.constructs.analyse(flow);
        let blank = Mark {
            back_edge: NONE,
            falls_to: NONE,
            is_fallen_into: false,
            is_claimed: false,
            is_on_path: None,
        };
        refill(&mut self.marks, flow.roles.len(), blank);

        let Structure { constructs, marks, path, bypassed } = self;
        let mut judge = Judge {
            cx,
            blocks,
            flow,
            graph: &flow.graph,
            constructs,
            marks,
            bypassed,
            has_fallthrough: false,
            never_ends: OnceCell::new(),
        };
        // Where a header is wrong, the constructs are not what the author meant, and their exits
        // would only be noise.
        if judge.check_declarations().is_ok() {
            judge.check_exits();
        } else {
            cx.skip(
                blocks.label(0),
                "the exits from the constructs of a function whose headers are at fault",
            );
        }
        if judge.bypassed.is_empty() {
            let _ = judge.check_unreachable(path);
        }
    }

    pub(super) fn excuses(&self, cx: &Checker<'_>, value: Operand<'_>) -> bool {
        let is_excused = self.bypassed.iter().any(|blocks| blocks.contains(&value.def().block));
        if is_excused {
            cx.skip(value, "the dominance of values in a construct that a stray branch enters");
        }
        is_excused
    }
}

impl<'j> Judge<'j> {
    fn check_declarations(&mut self) -> Checked {
        if self.constructs.deepest > self.cx.options.limits.control_flow_nesting_depth {
            self.constructs.tree.order().iter().for_each(|&block| self.check_depth(block));
        }
        let headers = self.check_each_header(Self::check_header);
        headers.and(self.find_back_edges())?;
        self.check_each_header(|this, block| this.check_loop(block))
    }

    fn check_exits(&mut self) {
        let branches = self.check_each(|this, block| {
            this.check_branches(block)?;
            if this.constructs.has_other_choices { this.check_selection(block) } else { Ok(()) }
        });
        if self.has_fallthrough && branches.is_ok() {
            let _ = self.check_each(|this, block| this.check_case_order(block));
        } else if self.has_fallthrough {
            self.cx.skip(
                self.blocks.label(0),
                "the order of cases in a function whose branches are at fault",
            );
        }
    }

    /// Checks every reached block, and fails if any does.
    #[inline(always)]
    fn check_each(&mut self, check: impl Fn(&mut Self, u32) -> Checked) -> Checked {
        self.constructs
            .tree
            .order()
            .iter()
            .map(|&block| check(self, block))
            .fold(Ok(()), Result::and)
    }

    /// The same, for a check that passes any block without a merge instruction.
    #[inline(always)]
    fn check_each_header(&mut self, check: impl Fn(&mut Self, u32) -> Checked) -> Checked {
        let Judge { flow, constructs, .. } = *self;
        let tree = &constructs.tree;
        let blocks = if tree.is_in_block_order() { &flow.headers } else { tree.order() };
        let reached = blocks.iter().filter(|&&block| constructs.is_reached(block));
        reached.map(|&block| check(self, block)).fold(Ok(()), Result::and)
    }

    #[inline]
    pub(super) fn role(&self, block: u32) -> Role {
        self.flow.roles[block as usize]
    }

    fn check_depth(&self, block: u32) {
        let depth = self.constructs.at(self.constructs.nesting(block).around).depth;
        let limit = self.cx.options.limits.control_flow_nesting_depth;
        let blocks = self.blocks;
        if depth > limit {
            report!(
                self.cx,
                blocks.label(block),
                NESTING_LIMIT.once(blocks.first),
                "block {} is nested {depth} deep, but the limit is {limit}",
                blocks.id(block)
            )
            .help("raise the limit with --max-control-flow-nesting-depth");
        }
    }

    #[inline(never)]
    fn check_selection(&mut self, block: u32) -> Checked {
        let role = self.role(block);
        let blocks = self.blocks;
        let branch = blocks.terminator(block);
        let mut new_paths = 0;
        for edge in self
            .graph
            .outgoing(block)
            .iter()
            .filter(|edge| !edge.is_branch() || branch.opcode != op::Branch)
        {
            let is_new = !std::mem::replace(&mut self.marks[edge.to as usize].is_claimed, true);
            new_paths += usize::from(is_new && edge.is_branch());
        }

        if role.declares_selection || (new_paths <= 1 && branch.opcode != op::Switch) {
            return Ok(());
        }
        report!(
            self.cx,
            branch,
            MISSING_MERGE,
            "{} in block {} starts a selection, but has no OpSelectionMerge",
            branch.name(),
            blocks.id(block)
        )
        .help("put `OpSelectionMerge %merge None` before it, naming the block where its paths join")
        .stop()
    }

    /// Reports a branch from one block to another.
    #[cold]
    pub(super) fn at_branch(
        &self,
        block: u32,
        to: u32,
        breach: impl Breaks,
        fault: fmt::Arguments<'_>,
    ) -> Draft<'j> {
        let blocks = self.blocks;
        let branch = blocks.terminator(block);
        let place = branch
            .targets()
            .take(WITNESS_TARGETS)
            .find(|target| target.id() == blocks.id(to))
            .map_or(branch.into(), Place::from);
        report!(self.cx, place, breach, "block {} {fault}", blocks.id(block))
            .related(blocks.label(block), "from this block")
            .related(blocks.label(to), "to this one")
    }
}
