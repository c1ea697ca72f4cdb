//! Functions and their graphs. Each graph is checked just before its function's instructions.

mod exits;
pub(crate) mod functions;
mod headers;
pub(crate) mod instructions;
mod phis;
pub(crate) mod structure;

use shadevet_graph::NONE;

use self::phis::PhiMarks;
use self::structure::Structure;
use crate::analysis::control_flow::{Blocks, Extent, Flow, Role};
use crate::validate::prelude::*;

shadevet_core::rules! {
    Error ENTRY_BLOCK = "spirv/entry-block-targeted" {
        "No branch goes to a function's first block."
        spec: "SPIR-V, 2.16.1 Universal Validation Rules",
        wrong: "OpBranch %entry\n%rest = OpLabel",
        right: "OpBranch %rest\n%rest = OpLabel",
    }
    Error DOMINATOR_ORDER = "spirv/dominator-order" {
        "A block comes after the blocks that dominate it."
        spec: "SPIR-V, 2.16.1 Universal Validation Rules",
        wrong: "OpBranch %a\n%b = OpLabel\nOpReturn\n%a = OpLabel\nOpBranch %b\n%c = OpLabel",
        right: "OpBranch %a\n%a = OpLabel\nOpBranch %b\n%b = OpLabel\nOpReturn\n%c = OpLabel",
    }
    Error SHARED_MERGE = "spirv/shared-merge-block" {
        "A block is the merge block of one header at most."
        spec: "SPIR-V, 2.11.2 Rules for Structured Control-flow Declarations",
        wrong: "OpSelectionMerge %end None\nOpBranchConditional %true %a %end\n%a = OpLabel\n\
                OpSelectionMerge %end None\nOpBranchConditional %true %b %end\n%b = OpLabel\n\
                OpBranch %end\n%end = OpLabel",
        right: "OpSelectionMerge %end None\nOpBranchConditional %true %a %end\n%a = OpLabel\n\
                OpBranchConditional %true %b %end\n%b = OpLabel\nOpBranch %end\n%end = OpLabel",
    }
    Error PHI_PARENTS = "spirv/phi-parents" {
        "OpPhi names each predecessor of its block exactly once, and no other block."
        spec: "SPIR-V, OpPhi",
        wrong: "OpBranch %next\n%next = OpLabel\n%x = OpPhi %float %float_1 %next",
        right: "OpBranch %next\n%next = OpLabel\n%x = OpPhi %float %float_1 %entry",
    }
    Error RECONVERGENCE = "spirv/maximal-reconvergence" {
        "Under the MaximallyReconvergesKHR execution mode, paths join only at loop headers, merge \
         blocks, continue targets and switch cases, and the two targets of a conditional branch \
         differ."
        spec: "SPV_KHR_maximal_reconvergence",
        options: "--target-env vulkan1.1",
        wrong: "OpExtension \"SPV_KHR_maximal_reconvergence\"\n\
                OpExecutionMode %main MaximallyReconvergesKHR\nOpBranchConditional %true %a %a\n\
                %a = OpLabel",
        right: "OpExtension \"SPV_KHR_maximal_reconvergence\"\n\
                OpExecutionMode %main MaximallyReconvergesKHR\nOpBranch %a\n%a = OpLabel",
    }
}

/// The buffers of the rules about a function's graph.
#[derive(Default)]
pub(crate) struct GraphRules {
    structure: Structure,
    phis: PhiMarks,
}

impl GraphRules {
    #[inline(never)]
    pub(crate) fn check(&mut self, cx: &Checker<'_>, flow: &Flow) {
        self.phis.reset();
        self.structure.reset();
        match flow.extent {
            Extent::Trivial => return,
            Extent::Unknown => {
                return cx.skip(
                    cx.inst(cx.function().words.start),
                    "the control flow of a function whose blocks or branches are at fault",
                );
            }
            Extent::Whole => {}
        }

        let blocks = Blocks::of(cx, cx.function());
        if !flow.dominators.is_in_block_order() {
            check_order(cx, flow, blocks);
        }
        let is_sound = check_entry(cx, flow, blocks) & check_merges(cx, flow, blocks);
        let is_plain =
            || flow.graph.only_goes_on() && !flow.roles.iter().any(|role| role.is_switch);
        if cx.has(capability::Shader) && !is_sound {
            cx.skip(
                blocks.label(0),
                "the structured control flow of a function whose headers are at fault",
            );
        } else if cx.has(capability::Shader) && !is_plain() {
            self.structure.check(cx, flow, blocks);
        }
        if cx.function().stages.contains(stages::MAXIMAL_RECONVERGENCE) {
            check_reconvergence(cx, flow, blocks);
        }
    }

    #[inline(always)]
    pub(crate) fn check_phi(&mut self, cx: &Checker<'_>, flow: &Flow, phi: &Inst<'_>) {
        if flow.extent == Extent::Whole && cx.is_in_function() {
            self.phis.check(cx, flow, *phi, &self.structure);
        }
    }

    /// Whether a value fails to dominate its use only because of a stray branch that has been
    /// reported.
    pub(crate) fn excuses(&self, cx: &Checker<'_>, value: Operand<'_>) -> bool {
        self.structure.excuses(cx, value)
    }
}

fn check_order(cx: &Checker<'_>, flow: &Flow, blocks: Blocks<'_>) {
    for block in 0..blocks.count() {
        let dominator = flow.dominators.immediate_dominator(block);
        if dominator > block && dominator != NONE {
            report!(
                cx,
                blocks.label(block),
                DOMINATOR_ORDER.once(blocks.first + dominator),
                "block {} comes before block {}, which dominates it",
                blocks.id(block),
                blocks.id(dominator)
            )
            .related(blocks.label(dominator), "this block must come first");
        }
    }
}

/// Whether no branch goes to the first block.
fn check_entry(cx: &Checker<'_>, flow: &Flow, blocks: Blocks<'_>) -> bool {
    for from in flow.graph.predecessors(0) {
        report!(
            cx,
            blocks.terminator(from),
            ENTRY_BLOCK,
            "block {} branches to {}, the function's first block",
            blocks.id(from),
            blocks.id(0)
        )
        .help("start the function with a block that only branches to this one")
        .related(cx.inst(cx.function().words.start), "in this function");
    }
    flow.graph.predecessors(0).next().is_none()
}

/// Whether the headers are consistent enough for the rules of structured control flow.
fn check_merges(cx: &Checker<'_>, flow: &Flow, blocks: Blocks<'_>) -> bool {
    let mut is_sound = true;
    for &block in &flow.headers {
        let role = &flow.roles[block as usize];
        // The rules for OpLoopMerge report this.
        is_sound &= !(role.is_loop() && [block, role.continue_target].contains(&role.merge));
        if !role.shares_merge {
            continue;
        }

        let view::SelectionMerge { merge_block, .. } = blocks.merge(block).view();
        let owner = blocks
            .labelled(merge_block.id())
            .map_or(block, |merge| flow.roles[merge as usize].merge_of);
        report!(
            cx,
            merge_block,
            SHARED_MERGE,
            "{merge_block} is already the merge block of header {}",
            blocks.id(owner)
        )
        .related(blocks.merge(owner), "first claimed here")
        .related(cx.inst(cx.function().words.start), "in this function");
        // Inside the first construct, a plain selection can be read as a break from it.
        is_sound &= !role.is_header() && flow.dominators.dominates(owner, block);
    }
    is_sound
}

#[cold]
fn check_reconvergence(cx: &Checker<'_>, flow: &Flow, blocks: Blocks<'_>) {
    for (block, role) in (0..).zip(&flow.roles) {
        let branch = blocks.terminator(block);
        let view::BranchConditional { true_label, false_label, .. } = branch.view();
        let has_one_target =
            branch.opcode == op::BranchConditional && true_label.id() == false_label.id();
        check!(
            cx,
            !has_one_target || cx.minor >= 6,
            false_label,
            RECONVERGENCE,
            "both targets are {false_label}, which MaximallyReconvergesKHR forbids"
        );

        let Role { merge_of, is_continue_target, is_case, .. } = *role;
        let may_join = role.is_loop() || merge_of != NONE || is_continue_target || is_case;
        check!(
            cx,
            may_join || flow.graph.predecessors(block).nth(1).is_none(),
            blocks.label(block),
            RECONVERGENCE,
            "paths join at block {}, but under MaximallyReconvergesKHR it must then be a loop \
             header, merge block, continue target or case",
            blocks.id(block)
        );
    }
}
