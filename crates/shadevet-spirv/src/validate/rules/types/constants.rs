//! Constants, specialization constants and undefined values.

use crate::analysis::pointers::Chain;
use crate::validate::engine::row_of;
use crate::validate::prelude::*;
use crate::validate::rules::tensors;
use crate::validate::rules::values::composites::check_parts;

shadevet_core::rules! {
    Error CONSTANT_TYPE = "spirv/constant-type" {
        "Each constant instruction makes only some types, and OpUndef makes no void."
        spec: "SPIR-V, Constant-Creation Instructions",
        wrong: "%c = OpConstantTrue %uint",
        right: "%c = OpConstantTrue %bool",
    }
    Error CONSTITUENT = "spirv/constant-constituent" {
        "A composite constant has one constituent for each part of its type. Each is a constant or \
         OpUndef of that part's type, and is specialized only if the composite is."
        spec: "SPIR-V, OpConstantComposite",
        wrong: "%c = OpConstantComposite %v2float %float_1 %uint_1",
        right: "%c = OpConstantComposite %v2float %float_1 %float_2",
    }
    Error SPECIALIZED_OPERATION = "spirv/spec-constant-operation" {
        "OpSpecConstantOp does only some operations, and fewer in a shader than in a kernel."
        spec: "SPIR-V, OpSpecConstantOp",
        wrong: "%c = OpSpecConstantOp %float FAdd %float_1 %float_2",
        right: "%c = OpSpecConstantOp %uint IAdd %uint_1 %uint_2",
    }
    Warning UNDEFINED_DESCRIPTOR = "spirv/undefined-descriptor" {
        "In Vulkan, OpUndef does not make an image, a sampler or another descriptor."
        spec: "Vulkan, Standalone SPIR-V Validation",
        codes: ["VUID-StandaloneSpirv-OpUndef-12464"],
        wrong: "%x = OpUndef %sampler",
        right: "%x = OpUndef %uint",
    }
}

pub(crate) const ROWS: &[Row] = &[
    row(
        &[op::ConstantTrue, op::ConstantFalse, op::SpecConstantTrue, op::SpecConstantFalse],
        &CONSTANT_TYPE,
    )
    .gives(BOOL, &[]),
    row(&[op::ConstantSampler], &CONSTANT_TYPE).gives(want(Class::SAMPLER), &[]).then(sampler),
    row(&[op::ConstantSizeOfEXT], &CONSTANT_TYPE).gives(INT.widths(&[32, 64]), &[]).then(size_of),
    row(&[op::ConstantDataKHR, op::SpecConstantDataKHR], &CONSTANT_TYPE)
        .gives(want(Class::ARRAY).of(&INT), &[])
        .then(data),
    row(&[op::ConstantFunctionPointerINTEL], &CONSTANT_TYPE)
        .gives(want(Class::POINTER), &[])
        .then(function_pointer),
    irregular(&[op::Constant, op::SpecConstant], |cx, inst| cx.computable(inst.result())),
    irregular(&[op::ConstantNull], null),
    irregular(&[op::Undef, op::PoisonKHR], undefined),
    irregular(&[op::ConstantComposite, op::SpecConstantComposite], composite),
    irregular(
        &[op::ConstantCompositeReplicateEXT, op::SpecConstantCompositeReplicateEXT],
        composite,
    ),
    irregular(&[op::SpecConstantOp], operation),
];

fn sampler(cx: &Checker<'_>, inst: &Inst<'_>) -> Checked {
    let view::ConstantSampler { param, .. } = inst.view();
    check!(
        cx,
        param.get() <= 1,
        param,
        crate::validate::rules::kernels::instructions::LITERAL_SAMPLER,
        "`Param` is {param}, but must be 0 or 1"
    );
    Ok(())
}

fn null(cx: &Checker<'_>, inst: &Inst<'_>) -> Checked {
    let ty = inst.result().ty();
    ensure!(
        cx,
        !ty.holds(Holds::NOT_NULLABLE),
        inst.result(),
        CONSTANT_TYPE,
        "{ty} has no null value"
    );
    cx.computable(inst.result())
}

fn undefined(cx: &Checker<'_>, inst: &Inst<'_>) -> Checked {
    let ty = inst.result().ty();
    ensure!(
        cx,
        !ty.is(Class::VOID),
        inst.result(),
        CONSTANT_TYPE,
        "{} may not make a void value",
        inst.name()
    );
    if cx.is_vulkan() && inst.opcode == op::Undef && ty.is(Class::DESCRIPTOR | Class::SAMPLED_IMAGE)
    {
        report!(
            cx,
            inst.result(),
            UNDEFINED_DESCRIPTOR.vuid(vuid::OpUndef_12464),
            "OpUndef makes {ty}, which is a descriptor"
        );
    }
    cx.computable(inst.result())
}

fn size_of(cx: &Checker<'_>, inst: &Inst<'_>) -> Checked {
    let view::ConstantSizeOfEXT { r#type } = inst.view();
    cx.expect_type_operand(r#type, &want(Class::DESCRIPTOR), &CONSTANT_TYPE).map(drop)
}

fn function_pointer(cx: &Checker<'_>, inst: &Inst<'_>) -> Checked {
    let view::ConstantFunctionPointerINTEL { function } = inst.view();
    cx.expect_origin(function, op::Function, &CONSTANT_TYPE)?;

    let view::Function { function_type, .. } = function.definition().view();
    ensure!(
        cx,
        inst.result().ty().pointee() == function_type.as_type(),
        inst.result(),
        CONSTANT_TYPE,
        "the result must point to the function's type, {function_type}"
    );
    Ok(())
}

fn data(cx: &Checker<'_>, inst: &Inst<'_>) -> Checked {
    let view::ConstantDataKHR { data } = inst.view();
    let found = data.len() as u64;
    ensure!(cx, found > 0, inst, CONSTITUENT, "{} has no data", inst.name());

    let array = inst.result().ty();
    check!(
        cx,
        !array.decorations().has(decoration::ArrayStride),
        inst.result(),
        CONSTANT_TYPE,
        "the data is packed, so its type {array} may not have an ArrayStride"
    );
    let wanted = (u64::from(array.count) * u64::from(array.element().width)).div_ceil(32);
    ensure!(
        cx,
        array.count == 0 || found == wanted,
        data.at(0),
        CONSTITUENT,
        "the data has {}, but {array} takes {wanted}",
        counted(found, "word")
    );
    Ok(())
}

#[inline(always)]
fn composite(cx: &Checker<'_>, inst: &Inst<'_>) -> Checked {
    let is_specialized = inst.defined().def().has(Flags::SPECIALIZED);
    for constituent in inst.inputs() {
        if !constituent.is_constant() && !matches!(constituent.origin(), op::Undef | op::PoisonKHR)
        {
            return cx.not_constant(constituent, &CONSTITUENT).stop();
        }
        if constituent.def().has(Flags::SPECIALIZED) && !is_specialized {
            return report!(
                cx,
                constituent,
                CONSTITUENT,
                "{constituent} can be specialized, but {} cannot",
                inst.name()
            )
            .help("use OpSpecConstantComposite")
            .stop();
        }
    }

    let is_replicated = matches!(
        inst.opcode,
        op::ConstantCompositeReplicateEXT | op::SpecConstantCompositeReplicateEXT
    );
    match inst.result().ty().class() {
        Class::TENSOR if is_replicated => Ok(()),
        Class::TENSOR => tensors::constant(cx, inst),
        Class::RUNTIME_ARRAY => report!(
            cx,
            inst.result(),
            CONSTITUENT.overlooked(&quirks::RUNTIME_ARRAY_CONSTANT),
            "a runtime array has no constants"
        )
        .stop(),
        _ => check_parts(cx, inst, is_replicated, &CONSTITUENT),
    }
}

/// The operations of `OpSpecConstantOp`, and the capability that each needs.
#[inline(always)]
fn needed_capability(opcode: u16) -> Option<Option<Capability>> {
    match opcode {
        op::SConvert
        | op::UConvert
        | op::FConvert
        | op::SNegate
        | op::IAdd
        | op::ISub
        | op::IMul => Some(None),
        op::UDiv | op::SDiv | op::UMod | op::SRem | op::SMod => Some(None),
        op::LogicalEqual..=op::SLessThanEqual | op::ShiftRightLogical..=op::Not => Some(None),
        op::VectorShuffle | op::CompositeExtract | op::CompositeInsert => Some(None),
        op::CooperativeMatrixLengthKHR | op::CooperativeMatrixLengthNV => Some(None),
        op::QuantizeToF16 => Some(Some(capability::Shader)),
        op::ConvertFToU..=op::ConvertUToF | op::ConvertPtrToU | op::ConvertUToPtr | op::Bitcast => {
            Some(Some(capability::Kernel))
        }
        op::PtrCastToGeneric | op::GenericCastToPtr => Some(Some(capability::Kernel)),
        op::FNegate | op::FAdd | op::FSub | op::FMul | op::FDiv | op::FRem | op::FMod => {
            Some(Some(capability::Kernel))
        }
        op::AccessChain
        | op::InBoundsAccessChain
        | op::PtrAccessChain
        | op::InBoundsPtrAccessChain => Some(Some(capability::Kernel)),
        op::UntypedAccessChainKHR | op::UntypedInBoundsAccessChainKHR => {
            Some(Some(capability::Kernel))
        }
        op::UntypedPtrAccessChainKHR | op::UntypedInBoundsPtrAccessChainKHR => {
            Some(Some(capability::Kernel))
        }
        _ => None,
    }
}

/// The opcode inside an `OpSpecConstantOp`, if it is one of its operations.
#[inline]
pub(crate) fn specialized_opcode(inst: &Inst<'_>) -> Option<u16> {
    let view::SpecConstantOp { opcode } = inst.view();
    u16::try_from(opcode.get()).ok().filter(|&opcode| needed_capability(opcode).is_some())
}

#[cold]
pub(crate) fn report_unspecializable(cx: &Checker<'_>, inst: &Inst<'_>) -> Checked {
    let view::SpecConstantOp { opcode } = inst.view();
    let name = opcode_name(u16::try_from(opcode.get()).unwrap_or(u16::MAX));
    report!(
        cx,
        opcode,
        SPECIALIZED_OPERATION,
        "OpSpecConstantOp cannot do {name} (opcode {opcode})"
    )
    .stop()
}

fn operation(cx: &Checker<'_>, inst: &Inst<'_>) -> Checked {
    let view::SpecConstantOp { opcode } = inst.view();
    let inner = inst.embedded();
    let widens_early = inner.opcode == op::UConvert
        && cx.minor < 4
        && !cx.has_extension(extension::SPV_AMD_gpu_shader_int16);
    let (needed, when) = if widens_early {
        (Some(capability::Kernel), " before SPIR-V 1.4")
    } else {
        (needed_capability(inner.opcode).flatten(), "")
    };
    if let Some(needed) = needed {
        check!(
            cx,
            cx.has(needed),
            opcode,
            SPECIALIZED_OPERATION,
            "OpSpecConstantOp can do {} only with the {needed} capability{when}",
            inner.name()
        );
    }
    cx.computable(inst.result())?;

    let Some(row) = row_of(inner.opcode) else { return Ok(()) };
    if Chain::of(&inner).is_none() {
        return row.apply(cx, &inner);
    }
    cx.findings.overlooking(&quirks::CONSTANT_ACCESS_CHAIN, || row.apply(cx, &inner));
    Ok(())
}
