//! The operands of control-flow instructions.

use crate::analysis::matching::Likeness;
use crate::grammar::loop_control::{
    DependencyLength, DontUnroll, IterationMultiple, MaxIterations, MinIterations, PartialCount,
    PeelCount, Unroll,
};
use crate::module::stages::{ANY_HIT, FRAGMENT};
use crate::validate::prelude::*;
use crate::validate::rules::memory::{POINTER_OPERAND, pointers};

shadevet_core::rules! {
    Error BRANCH = "spirv/branch" {
        "Branches and merge instructions name labels. A condition is a Boolean and a selector an \
         integer. A conditional branch has two weights or none and, from SPIR-V 1.6, two different \
         targets."
        spec: "SPIR-V, Control-Flow Instructions",
        wrong: "OpSelectionMerge %end None\nOpBranchConditional %uint_1 %then %end\n\
                %then = OpLabel\nOpBranch %end\n%end = OpLabel",
        right: "OpSelectionMerge %end None\nOpBranchConditional %true %then %end\n\
                %then = OpLabel\nOpBranch %end\n%end = OpLabel",
    }
    Error LOOP_CONTROL = "spirv/loop-control" {
        "A loop's controls do not contradict each other."
        spec: "SPIR-V, Loop Control",
        wrong: "OpBranch %loop\n%loop = OpLabel\nOpLoopMerge %end %loop Unroll|DontUnroll\n\
                OpBranchConditional %true %loop %end\n%end = OpLabel",
        right: "OpBranch %loop\n%loop = OpLabel\nOpLoopMerge %end %loop Unroll\n\
                OpBranchConditional %true %loop %end\n%end = OpLabel",
    }
    Error RETURN = "spirv/return" {
        "A function returns a value of its return type, or nothing if that is void."
        spec: "SPIR-V, OpReturn and OpReturnValue",
        wrong: "%t = OpTypeFunction %float\n%f = OpFunction %float None %t\n%l = OpLabel\n\
                OpReturnValue %uint_1\nOpFunctionEnd",
        right: "%t = OpTypeFunction %float\n%f = OpFunction %float None %t\n%l = OpLabel\n\
                OpReturnValue %float_1\nOpFunctionEnd",
    }
    Error PHI = "spirv/phi-type" {
        "OpPhi takes pairs of a value and a label, and each value has the result's type, which is \
         not void, an image or a sampler."
        spec: "SPIR-V, OpPhi",
        wrong: "OpBranch %next\n%next = OpLabel\n%x = OpPhi %float %uint_1 %entry",
        right: "OpBranch %next\n%next = OpLabel\n%x = OpPhi %float %float_1 %entry",
    }
    Warning DUPLICATE_CASE = "spirv/duplicate-case" {
        "No two cases of an OpSwitch have the same literal."
        spec: "SPIR-V, OpSwitch",
        wrong: "OpSelectionMerge %end None\nOpSwitch %uint_1 %end 7 %a 7 %end\n%a = OpLabel\n\
                OpBranch %end\n%end = OpLabel",
        right: "OpSelectionMerge %end None\nOpSwitch %uint_1 %end 7 %a 8 %end\n%a = OpLabel\n\
                OpBranch %end\n%end = OpLabel",
    }
}

pub(crate) const ROWS: &[Row] = &[
    irregular(&[op::Branch, op::SelectionMerge], |cx, inst| label(cx, inst.arguments().at(0))),
    row(&[op::BranchConditional], &BRANCH).takes(&[BOOL]).then(conditional),
    row(&[op::Switch], &BRANCH).takes(&[INT]).then(switch),
    irregular(&[op::LoopMerge], loop_merge),
    irregular(&[op::Phi], phi),
    irregular(&[op::AbortKHR], abort),
    irregular(&[op::Return, op::ReturnValue], return_),
    row(&[op::Kill, op::TerminateInvocation, op::DemoteToHelperInvocation], &BRANCH)
        .only_in(FRAGMENT),
    row(&[op::IgnoreIntersectionKHR, op::TerminateRayKHR], &BRANCH).only_in(ANY_HIT),
    row(&[op::LifetimeStart, op::LifetimeStop], &POINTER_OPERAND)
        .takes(&[want(Class::TYPED_POINTER).stored_in(&[storage_class::Function])])
        .then(lifetime),
    irregular(&[op::BeginInvocationInterlockEXT, op::EndInvocationInterlockEXT], interlock),
];

#[inline(always)]
fn label(cx: &Checker<'_>, label: Operand<'_>) -> Checked {
    ensure!(
        cx,
        label.origin() == op::Label,
        label,
        BRANCH,
        "{label} comes from {}, but must be a label",
        label.definition().name()
    );
    Ok(())
}

#[inline(always)]
fn conditional(cx: &Checker<'_>, inst: &Inst<'_>) -> Checked {
    let view::BranchConditional { true_label, false_label, branch_weights, .. } = inst.view();
    let weights = branch_weights.raw();
    ensure!(
        cx,
        matches!(weights.len(), 0 | 2),
        branch_weights.at(0),
        BRANCH,
        "there must be two branch weights or none, not {}",
        weights.len()
    );
    label(cx, true_label)?;
    label(cx, false_label)?;
    ensure!(
        cx,
        cx.minor < 6 || true_label.id() != false_label.id(),
        false_label,
        BRANCH,
        "both targets are {false_label}, but from SPIR-V 1.6 they must differ"
    );
    check!(
        cx,
        weights != [0, 0],
        branch_weights.at(0),
        BRANCH.overlooked(&quirks::ZERO_WEIGHTS),
        "both branch weights are 0, but at least one must not be"
    );
    Ok(())
}

fn switch<'m>(cx: &Checker<'m>, inst: &Inst<'m>) -> Checked {
    inst.targets().try_for_each(|target| label(cx, target))?;
    cx.within_limit(
        inst,
        inst.targets().count() - 1,
        cx.options.limits.switch_branches,
        "cases",
        "--max-switch-branches",
    );

    let view::Switch { selector, targets, .. } = inst.view();
    let words = selector.ty().literal_words();
    if cx.is_strict() && words <= 2 {
        let value = move |low: Operand<'_>| {
            u64::from(low.raw())
                | if words == 2 { u64::from(low.following::<u32>().get()) << u32::BITS } else { 0 }
        };
        if let Some(literal) =
            cx.first_repeat(targets.step_by(words + 1).map(|literal| (value(literal), literal)))
        {
            report!(cx, literal, DUPLICATE_CASE, "two cases have the literal {}", value(literal));
        }
    }
    Ok(())
}

#[inline(always)]
fn loop_merge(cx: &Checker<'_>, inst: &Inst<'_>) -> Checked {
    let view::LoopMerge { merge_block, continue_target, loop_control } = inst.view();
    label(cx, merge_block)?;
    label(cx, continue_target)?;
    ensure!(
        cx,
        merge_block.def().as_block() != Some(cx.block()),
        merge_block,
        BRANCH,
        "a loop header may not be its own merge block"
    );
    ensure!(
        cx,
        merge_block.id() != continue_target.id(),
        continue_target,
        BRANCH,
        "{continue_target} is both the merge block and the continue target"
    );

    let controls = loop_control.get();
    if controls.contains(DontUnroll) {
        for control in (controls & (Unroll | PeelCount | PartialCount)).each() {
            report!(cx, loop_control, LOOP_CONTROL, "DontUnroll contradicts {control}");
        }
    }
    if controls.contains(IterationMultiple) {
        let multiple = loop_control
            .rest::<u32>()
            .at((controls & (DependencyLength | MinIterations | MaxIterations)).each().count());
        check!(
            cx,
            multiple.get() != 0,
            multiple,
            LOOP_CONTROL,
            "IterationMultiple must be at least 1"
        );
    }
    Ok(())
}

#[inline(always)]
fn phi<'m>(cx: &Checker<'m>, inst: &Inst<'m>) -> Checked {
    let view::Phi { variables } = inst.view();
    let ty = inst.result().ty();
    ensure!(
        cx,
        variables.len().is_multiple_of(2),
        variables.at(variables.len() - 1),
        PHI,
        "the last value has no parent block"
    );
    if ty.is(Class::VOID | Class::IMAGE | Class::SAMPLER | Class::SAMPLED_IMAGE) {
        let has_handles =
            cx.options.before_hlsl_legalization || cx.has(capability::BindlessTextureNV);
        ensure!(
            cx,
            has_handles && !ty.is(Class::VOID),
            inst.result(),
            PHI,
            "the result of OpPhi may not be {ty}"
        );
    }
    if ty.is(Class::POINTER) {
        pointers::check_choice(cx, inst, ty);
    }

    for (value, parent) in variables.whole_pairs() {
        cx.expect_exactly(value, ty, "the result", &PHI)?;
        ensure!(
            cx,
            parent.origin() == op::Label,
            parent,
            PHI,
            "the parent {parent} is not a label"
        );
    }
    Ok(())
}

#[inline(always)]
fn return_<'m>(cx: &Checker<'m>, inst: &Inst<'m>) -> Checked {
    let function = cx.m.inst(cx.function().words.start);
    if function.opcode != op::Function || cx.is_broken(function.defined().id()) {
        return Ok(());
    }
    let wanted = function.result().ty();
    if inst.opcode == op::Return {
        if !wanted.is(Class::VOID) {
            report!(cx, inst, RETURN, "OpReturn gives no value, but the function returns {wanted}")
                .related(function.result(), "declared here");
        }
        return Ok(());
    }

    let view::ReturnValue { value } = inst.view();
    ensure!(
        cx,
        !value.ty().is(Class::VOID),
        value,
        RETURN,
        "OpReturnValue may not return a void value; use OpReturn"
    );
    cx.expect_exactly(value, wanted, "the function's return type", &RETURN)?;
    if wanted.is(Class::POINTER) && !cx.relaxes_pointers() {
        pointers::check_choice(cx, inst, wanted);
    }
    Ok(())
}

fn abort<'m>(cx: &Checker<'m>, inst: &Inst<'m>) -> Checked {
    let view::AbortKHR { message_type, message } = inst.view();
    let wanted = cx.type_operand(message_type, &RETURN)?;
    let is_alike = cx.scratch().matcher.matches(cx.m, Likeness::Structure, wanted, message.ty());
    if is_alike { Ok(()) } else { cx.expect_exactly(message, wanted, "the message type", &RETURN) }
}

fn lifetime(cx: &Checker<'_>, inst: &Inst<'_>) -> Checked {
    let view::LifetimeStart { size, .. } = inst.view();
    if size.get() != 0 {
        cx.needs(size, &[capability::Addresses], "a size other than 0");
    }
    Ok(())
}

fn interlock(cx: &Checker<'_>, inst: &Inst<'_>) -> Checked {
    cx.only_in(inst, FRAGMENT);
    cx.not_under(
        inst,
        stages::NO_INTERLOCK,
        None,
        "needs one of the fragment shader interlock execution modes",
    );
    Ok(())
}
