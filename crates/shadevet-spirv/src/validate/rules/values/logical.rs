//! Relational and logical instructions.

use crate::module::stages::FRAGMENT;
use crate::validate::prelude::*;
use crate::validate::rules::memory::pointers::check_choice;

shadevet_core::rules! {
    Error COMPARISON = "spirv/comparison" {
        "A comparison or a test of a float gives one Boolean for each component. Two floats have \
         the same type; two integers have the same width."
        spec: "SPIR-V, Relational and Logical Instructions",
        wrong: "%x = OpFOrdLessThan %bool %some_v2float %some_v2float",
        right: "%x = OpFOrdLessThan %v2bool %some_v2float %some_v2float",
    }
    Error LOGICAL = "spirv/logical-operation" {
        "A logical operation takes Booleans of its result's type. OpAny and OpAll reduce a Boolean \
         vector to a scalar."
        spec: "SPIR-V, Relational and Logical Instructions",
        wrong: "%x = OpAny %bool %true",
        right: "%x = OpAny %bool %some_v2bool",
    }
    Error SELECT_TYPE = "spirv/select-type" {
        "Both objects of OpSelect have the result's type. That is a scalar, a vector, a pointer \
         where variable pointers allow it or, from SPIR-V 1.4, any composite."
        spec: "SPIR-V, OpSelect",
        wrong: "%x = OpSelect %float %true %float_1 %uint_1",
        right: "%x = OpSelect %float %true %float_1 %float_2",
    }
    Error SELECT_CONDITION = "spirv/select-condition" {
        "The condition of OpSelect is a Boolean with as many components as the result or, from \
         SPIR-V 1.4, a scalar."
        spec: "SPIR-V, OpSelect",
        wrong: "%x = OpSelect %v4float %some_v3bool %some_v4float %some_v4float",
        right: "%x = OpSelect %v4float %some_v4bool %some_v4float %some_v4float",
    }
    Error EXPECTATION = "spirv/expect-assume" {
        "OpAssumeTrueKHR takes a Boolean. OpExpectKHR takes and gives integers or Booleans of one \
         type."
        spec: "SPV_KHR_expect_assume",
        wrong: "OpCapability ExpectAssumeKHR\nOpExtension \"SPV_KHR_expect_assume\"\n\
                OpAssumeTrueKHR %uint_1",
        right: "OpCapability ExpectAssumeKHR\nOpExtension \"SPV_KHR_expect_assume\"\n\
                OpAssumeTrueKHR %true",
    }
}

const FLOAT_COMPARISONS: &[u16] = &[
    op::FOrdEqual,
    op::FUnordEqual,
    op::FOrdNotEqual,
    op::FUnordNotEqual,
    op::FOrdLessThan,
    op::FUnordLessThan,
    op::FOrdGreaterThan,
    op::FUnordGreaterThan,
    op::FOrdLessThanEqual,
    op::FUnordLessThanEqual,
    op::FOrdGreaterThanEqual,
    op::FUnordGreaterThanEqual,
    op::LessOrGreater,
    op::Ordered,
    op::Unordered,
];

const INTEGER_COMPARISONS: &[u16] = &[
    op::IEqual,
    op::INotEqual,
    op::UGreaterThan,
    op::SGreaterThan,
    op::UGreaterThanEqual,
    op::SGreaterThanEqual,
    op::ULessThan,
    op::SLessThan,
    op::ULessThanEqual,
    op::SLessThanEqual,
];

const PER_COMPONENT: Want = FLOATS.ieee().tied(Tie::COUNT);

pub(crate) const ROWS: &[Row] = &[
    row(&[op::Any, op::All], &LOGICAL).gives(BOOL, &[want(Class::BOOL_VECTOR)]),
    row(
        &[op::LogicalEqual, op::LogicalNotEqual, op::LogicalOr, op::LogicalAnd, op::LogicalNot],
        &LOGICAL,
    )
    .gives(BOOLS, &[SAME, SAME]),
    row(&[op::IsNan, op::IsInf, op::IsFinite, op::IsNormal, op::SignBitSet], &COMPARISON)
        .gives(BOOLS, &[PER_COMPONENT]),
    row(FLOAT_COMPARISONS, &COMPARISON).gives(BOOLS, &[PER_COMPONENT, same_as(FIRST)]),
    row(INTEGER_COMPARISONS, &COMPARISON)
        .gives(BOOLS, &[INTS.tied(Tie::COUNT), INTS.tied(Tie::COUNT.union(Tie::WIDTH)).to(FIRST)]),
    irregular(&[op::Select], select),
    row(&[op::IsHelperInvocationEXT], &LOGICAL).gives(BOOL, &[]).only_in(FRAGMENT),
    row(&[op::AssumeTrueKHR], &EXPECTATION).takes(&[BOOL]),
    row(&[op::ExpectKHR], &EXPECTATION).gives(want(Class::INTS.union(Class::BOOLS)), &[SAME, SAME]),
];

#[inline(always)]
fn select(cx: &Checker<'_>, inst: &Inst<'_>) -> Checked {
    let view::Select { condition, object_1, object_2 } = inst.view();
    let result = inst.result().ty();
    if !result.is(Class::SCALAR | Class::VECTOR) {
        let inst = *inst;
        seldom(move || check_selectable(cx, &inst))?;
    }

    let found = cx.expect(condition, &BOOLS, &SELECT_CONDITION)?;
    let components = if result.is(Class::VECTOR) { result.count } else { 1 };
    let must_agree = found.is(Class::VECTOR) || cx.minor < 4;
    if found.count != components && must_agree {
        seldom(move || report_condition(cx, condition, components));
    }

    cx.expect_exactly(object_1, result, "the result", &SELECT_TYPE)?;
    cx.expect_exactly(object_2, result, "the result", &SELECT_TYPE)
}

#[cold]
fn report_condition(cx: &Checker<'_>, condition: Operand<'_>, components: u32) {
    let draft = report!(
        cx,
        condition,
        SELECT_CONDITION,
        "the condition has {}, but the result has {components}",
        counted(condition.ty().count, "component")
    )
    .label(format_args!("expected {}", counted(components, "component")))
    .related(condition.ty(), "the condition's type");
    if components > 1 {
        draft.help(format_args!(
            "use a condition of {components} components or, from SPIR-V 1.4, a scalar one"
        ));
    }
}

fn check_selectable(cx: &Checker<'_>, inst: &Inst<'_>) -> Checked {
    let result = inst.result();
    let ty = result.ty();
    if ty.is(Class::POINTER) {
        check_choice(cx, inst, ty);
    } else if ty.is(Class::IMAGE | Class::SAMPLER | Class::SAMPLED_IMAGE) {
        cx.needs(result, &[capability::BindlessTextureNV], "selecting an image or a sampler");
    } else {
        ensure!(
            cx,
            ty.is(Class::MATRIX | Class::ARRAY | Class::STRUCT),
            result,
            SELECT_TYPE,
            "OpSelect cannot give {ty}"
        );
        ensure!(
            cx,
            cx.minor >= 4,
            result,
            SELECT_TYPE,
            "OpSelect can give {ty} only from SPIR-V 1.4, and the module is 1.{}",
            cx.minor
        );
    }
    Ok(())
}
