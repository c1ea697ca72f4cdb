//! The instructions that name, locate and decorate things, and the kinds of target that each
//! decoration suits.

use crate::grammar::decoration::*;
use crate::validate::prelude::*;

shadevet_core::rules! {
    Error DEBUG_TARGET = "spirv/debug-target" {
        "OpLine names an OpString, and OpMemberName a member of a struct."
        spec: "SPIR-V, Debug Instructions",
        wrong: "OpMemberName %S 1 \"second\"\n%S = OpTypeStruct %float",
        right: "OpMemberName %S 0 \"first\"\n%S = OpTypeStruct %float",
    }
    Error FORM = "spirv/decoration-form" {
        "A decoration that takes ids is given with OpDecorateId, and its ids come before its \
         target. Some decorations go only on struct members, and some never do."
        spec: "SPIR-V, Annotation Instructions",
        wrong: "OpDecorate %S RowMajor\n%S = OpTypeStruct %mat4v4float",
        right: "OpMemberDecorate %S 0 RowMajor\n%S = OpTypeStruct %mat4v4float",
    }
    Error MEMBER = "spirv/decoration-member" {
        "A member decoration names a struct type and one of its members."
        spec: "SPIR-V, OpMemberDecorate",
        wrong: "OpMemberDecorate %S 1 Offset 0\n%S = OpTypeStruct %float",
        right: "OpMemberDecorate %S 0 Offset 0\n%S = OpTypeStruct %float",
    }
    Error TARGET = "spirv/decoration-target" {
        "Each decoration suits only some kinds of target: a struct type, a variable, a conversion \
         and so on."
        spec: "SPIR-V, Decoration",
        wrong: "OpDecorate %float_1 SpecId 0",
        right: "OpDecorate %c SpecId 0\n%c = OpSpecConstant %float 1",
    }
    Error STORAGE = "spirv/decoration-storage-class" {
        "Some decorations suit only variables of some storage classes."
        spec: "Vulkan, Standalone SPIR-V Validation",
        codes: [
            "VUID-StandaloneSpirv-Flat-04670",
            "VUID-StandaloneSpirv-DescriptorSet-06491",
            "VUID-StandaloneSpirv-Location-06672",
            "VUID-StandaloneSpirv-InputAttachmentIndex-06678",
            "VUID-StandaloneSpirv-PerVertexKHR-06777",
        ],
        wrong: "OpDecorate %private_float Binding 0",
        right: "OpDecorate %private_float RelaxedPrecision",
    }
    Error VALUE = "spirv/decoration-value" {
        "A decoration's operands are in range, and the environment has the decoration."
        spec: "SPIR-V, Decoration",
        codes: [
            "VUID-StandaloneSpirv-GLSLShared-04669",
            "VUID-StandaloneSpirv-FPRoundingMode-04675",
        ],
        options: "--target-env vulkan1.4",
        wrong: "OpDecorate %S GLSLShared\n%S = OpTypeStruct %float",
        right: "OpDecorate %S Block\n%S = OpTypeStruct %float",
    }
    Error GROUP = "spirv/decoration-group" {
        "A decoration group is only named, decorated, and applied to targets that are not groups, \
         each of them once."
        spec: "SPIR-V, OpGroupDecorate",
        wrong: "OpDecorate %g RelaxedPrecision\n%g = OpDecorationGroup\nOpGroupDecorate %g %g",
        right: "OpDecorate %g RelaxedPrecision\n%g = OpDecorationGroup\n\
                OpGroupDecorate %g %private_float",
    }
}

pub(crate) const ROWS: &[Row] = &[
    irregular(&[op::MemberName], member_name),
    irregular(&[op::Line], line),
    irregular(&[op::Decorate], decorate),
    irregular(&[op::DecorateId], decorate_id),
    irregular(&[op::MemberDecorate], member_decorate),
    irregular(&[op::MemberDecorateIdEXT], member_decorate_id),
    irregular(&[op::GroupDecorate, op::GroupMemberDecorate], group_decorate),
];

fn is_for_members_only(decoration: Decoration) -> bool {
    matches!(decoration, RowMajor | ColMajor | MatrixStride | OffsetIdEXT)
}

#[inline]
fn is_never_for_members(decoration: Decoration) -> bool {
    matches!(
        decoration,
        SpecId
            | Block
            | BufferBlock
            | ArrayStride
            | GLSLShared
            | GLSLPacked
            | CPacked
            | Aliased
            | Constant
            | Uniform
            | UniformId
            | SaturatedConversion
            | Index
            | Binding
            | DescriptorSet
            | FuncParamAttr
            | FPRoundingMode
            | FPFastMathMode
            | LinkageAttributes
            | NoContraction
            | InputAttachmentIndex
            | Alignment
            | MaxByteOffset
            | AlignmentId
            | MaxByteOffsetId
            | NoSignedWrap
            | NoUnsignedWrap
            | NonUniform
            | RestrictPointer
            | AliasedPointer
            | CounterBuffer
            | ArrayStrideIdEXT
    )
}

/// In Vulkan: the storage classes that a decoration suits, and the VUID.
fn storage_classes(decoration: Decoration) -> Option<(&'static [StorageClass], Option<Vuid>)> {
    use storage_class as class;
    const LOCATED: &[StorageClass] = &[
        class::Input,
        class::Output,
        class::RayPayloadKHR,
        class::IncomingRayPayloadKHR,
        class::HitAttributeKHR,
        class::CallableDataKHR,
        class::IncomingCallableDataKHR,
        class::ShaderRecordBufferKHR,
        class::HitObjectAttributeNV,
        class::HitObjectAttributeEXT,
        class::TileImageEXT,
    ];
    const BOUND: &[StorageClass] =
        &[class::StorageBuffer, class::Uniform, class::UniformConstant, class::TileAttachmentQCOM];

    Some(match decoration {
        Location | Component => (LOCATED, Some(vuid::Location_06672)),
        Index => (&[class::Output], None),
        Binding | DescriptorSet => (BOUND, Some(vuid::DescriptorSet_06491)),
        InputAttachmentIndex => (&[class::UniformConstant], Some(vuid::InputAttachmentIndex_06678)),
        Flat | NoPerspective | Centroid | Sample => {
            (&[class::Input, class::Output], Some(vuid::Flat_04670))
        }
        PerVertexKHR => (&[class::Input], Some(vuid::PerVertexKHR_06777)),
        _ => return None,
    })
}

fn takes_ids(decoration: Decoration) -> bool {
    // ConditionalINTEL is given with OpDecorate, id and all.
    decoration.spec().is_some_and(Enumerant::takes_ids) && decoration != ConditionalINTEL
}

pub(crate) fn check_fast_math_flags(
    cx: &Checker<'_>,
    place: Place,
    flags: FPFastMathMode,
    rule: &'static Rule,
) {
    use fp_fast_math_mode::{AllowContract, AllowReassoc, AllowTransform};
    check!(
        cx,
        !flags.contains(AllowTransform) || flags.contains(AllowContract | AllowReassoc),
        place,
        rule,
        "AllowTransform needs AllowContract and AllowReassoc too"
    );
}

#[inline(always)]
fn line(cx: &Checker<'_>, inst: &Inst<'_>) -> Checked {
    let view::Line { file, .. } = inst.view();
    cx.expect_origin(file, op::String, &DEBUG_TARGET)
}

#[inline(always)]
fn member_name(cx: &Checker<'_>, inst: &Inst<'_>) -> Checked {
    let view::MemberName { r#type: structure, member, .. } = inst.view();
    check_member(cx, structure, member, &DEBUG_TARGET)
}

#[inline(always)]
fn check_member(
    cx: &Checker<'_>,
    structure: Operand<'_>,
    member: Operand<'_, u32>,
    rule: &'static Rule,
) -> Checked {
    let ty = structure.as_type();
    if ty.is(Class::STRUCT) && member.get() < ty.count {
        Ok(())
    } else {
        seldom(move || report_member(cx, structure, member, rule))
    }
}

#[cold]
fn report_member(
    cx: &Checker<'_>,
    structure: Operand<'_>,
    member: Operand<'_, u32>,
    rule: &'static Rule,
) -> Checked {
    let ty = structure.as_type();
    let breach = rule.once(structure.id());
    let draft = if ty.is(Class::STRUCT) {
        report!(
            cx,
            member,
            breach,
            "{structure} has {}, so none has the index {member}",
            counted(ty.count, "member")
        )
    } else {
        report!(
            cx,
            structure,
            breach,
            "{structure} comes from {}, but must be a struct type",
            structure.definition().name()
        )
    };
    draft.origin(structure).stop()
}

#[inline(always)]
fn decorate(cx: &Checker<'_>, inst: &Inst<'_>) -> Checked {
    let view::Decorate { target, decoration } = inst.view();
    match decoration.get() {
        // The commonest, which take no ids and suit any target here.
        RelaxedPrecision | NoContraction | FuncParamAttr | Alignment | LinkageAttributes
        | NoSignedWrap | NoUnsignedWrap => return Ok(()),
        GLSLShared | GLSLPacked => check!(
            cx,
            !cx.is_vulkan(),
            decoration,
            VALUE.vuid(vuid::GLSLShared_04669),
            "Vulkan does not have the {decoration} decoration"
        ),
        FPFastMathMode => {
            let flags = decoration.following();
            check_fast_math_flags(cx, flags.into(), flags.get(), &VALUE);
        }
        kind => ensure!(
            cx,
            !takes_ids(kind),
            inst,
            FORM,
            "{kind} takes ids, so it must be given with OpDecorateId"
        ),
    }

    // What a group's decorations mean depends on the group's targets.
    if target.origin() == op::DecorationGroup {
        return Ok(());
    }
    check_whole_target(cx, decoration)?;
    check_target(cx, target, decoration)?;

    let storage = target.ty().storage;
    if cx.is_vulkan()
        && let Some((allowed, vuid)) = storage_classes(decoration.get())
        && !allowed.contains(&storage)
    {
        report!(
            cx,
            decoration,
            STORAGE.vuid(vuid),
            "{target} is in {storage}, but {decoration} suits only {}",
            any_of(allowed)
        )
        .origin(target);
    }
    Ok(())
}

#[inline(always)]
fn check_whole_target(cx: &Checker<'_>, decoration: Operand<'_, Decoration>) -> Checked {
    ensure!(
        cx,
        !is_for_members_only(decoration.get()),
        decoration,
        FORM,
        "{decoration} goes only on struct members"
    );
    Ok(())
}

#[inline(always)]
fn check_target(
    cx: &Checker<'_>,
    target: Operand<'_>,
    decoration: Operand<'_, Decoration>,
) -> Checked {
    let def = target.def();
    let ty = target.as_type();
    let is_workgroup_size = || decoration.following::<BuiltIn>().get() == built_in::WorkgroupSize;
    let is_memory_object = || {
        def.is_variable()
            || matches!(
                def.opcode,
                op::FunctionParameter | op::RawAccessChainNV | op::BufferPointerEXT
            )
    };

    let (suits, wanted) = match decoration.get() {
        SpecId => (
            matches!(
                def.opcode,
                op::SpecConstantTrue
                    | op::SpecConstantFalse
                    | op::SpecConstant
                    | op::SpecConstantDataKHR
            ),
            "a scalar specialization constant",
        ),
        Block | BufferBlock | GLSLShared | GLSLPacked | CPacked => {
            (ty.is(Class::STRUCT), "a struct type")
        }
        UTFEncodedKHR => {
            (ty.is(Class::ARRAYS) && INT.bits(8).admits(ty.element()), "an array of 8-bit integers")
        }
        ArrayStride => (ty.is(Class::ARRAYS | Class::POINTER), "an array or pointer type"),
        BuiltIn if is_workgroup_size() && cx.has(capability::Shader) => {
            (def.has(Flags::CONSTANT), "a constant")
        }
        BuiltIn | Invariant | Constant | Location | Index | Binding | DescriptorSet
        | InputAttachmentIndex => (def.is_variable(), "a variable"),
        NoPerspective | Flat | Patch | Centroid | Sample | Restrict | Aliased | Volatile
        | Coherent | NonWritable | NonReadable | XfbBuffer | XfbStride | Component | Stream
        | RestrictPointer | AliasedPointer | PerPrimitiveEXT => (
            is_memory_object() && target.ty().is(Class::POINTER),
            "a variable, or a parameter that is a pointer",
        ),
        CooperativeMatrixTransposeEXT => {
            let converts = matches!(
                def.opcode,
                op::ConvertFToU..=op::FConvert | op::CooperativeMatrixConvertUseEXT
            );
            (converts && target.ty().is(Class::KHR_MATRIX), "a conversion of a cooperative matrix")
        }
        _ => return Ok(()),
    };

    if suits {
        return Ok(());
    }
    report!(
        cx,
        target,
        TARGET,
        "{decoration} goes on {wanted}, but {target} comes from {}",
        target.definition().name()
    )
    .origin(target)
    .stop()
}

fn check_id_operands(
    cx: &Checker<'_>,
    target: Operand<'_>,
    decoration: Operand<'_, Decoration>,
) -> Checked {
    for operand in decoration.rest::<Id>() {
        ensure!(
            cx,
            operand.def().at < target.def().at,
            operand,
            FORM,
            "{operand} must be defined before the target, {target}"
        );
    }
    Ok(())
}

fn decorate_id(cx: &Checker<'_>, inst: &Inst<'_>) -> Checked {
    let view::DecorateId { target, decoration } = inst.view();
    ensure!(
        cx,
        target.origin() != op::DecorationGroup,
        target,
        GROUP,
        "OpDecorateId may not decorate a decoration group"
    );
    ensure!(
        cx,
        takes_ids(decoration.get()),
        inst,
        FORM,
        "{decoration} takes no ids, so it must be given with OpDecorate"
    );
    check_whole_target(cx, decoration)?;

    if decoration.get() == ArrayStrideIdEXT {
        let array = target.as_type();
        ensure!(
            cx,
            array.is(Class::ARRAYS) && array.holds(Holds::DESCRIPTOR),
            target,
            TARGET,
            "ArrayStrideIdEXT goes on an array type that holds descriptors, which {target} is not"
        );

        let stride = decoration.following();
        cx.expect(stride, &INT32, &VALUE)?;
        check!(cx, stride.constant() != Some(0), stride, VALUE, "the stride is 0");
    }
    check_id_operands(cx, target, decoration)
}

#[inline(always)]
fn member_decorate(cx: &Checker<'_>, inst: &Inst<'_>) -> Checked {
    let view::MemberDecorate { structure_type, member, decoration } = inst.view();
    check_member(cx, structure_type, member, &MEMBER)?;
    ensure!(
        cx,
        !is_never_for_members(decoration.get()),
        decoration,
        FORM,
        "{decoration} may not go on a struct member"
    );
    Ok(())
}

fn member_decorate_id(cx: &Checker<'_>, inst: &Inst<'_>) -> Checked {
    let view::MemberDecorateIdEXT { structure_type: structure, member, decoration } = inst.view();
    check_member(cx, structure, member, &MEMBER)?;
    ensure!(
        cx,
        decoration.get() == OffsetIdEXT,
        decoration,
        FORM,
        "OpMemberDecorateIdEXT gives only OffsetIdEXT, not {decoration}"
    );
    ensure!(
        cx,
        structure.as_type().holds(Holds::DESCRIPTOR),
        structure,
        TARGET,
        "OffsetIdEXT goes in a struct that holds descriptors, which {structure} does not"
    );

    cx.expect(decoration.following(), &INT32, &VALUE)?;
    check_id_operands(cx, structure, decoration)
}

fn group_decorate(cx: &Checker<'_>, inst: &Inst<'_>) -> Checked {
    let view::GroupDecorate { decoration_group, targets } = inst.view();
    cx.expect_origin(decoration_group, op::DecorationGroup, &GROUP)?;
    if inst.opcode == op::GroupMemberDecorate {
        return targets
            .pairs()
            .try_for_each(|(structure, member)| check_member(cx, structure, member, &MEMBER));
    }

    for target in targets.clone() {
        ensure!(
            cx,
            target.origin() != op::DecorationGroup,
            target,
            GROUP,
            "the target {target} is itself a decoration group"
        );
    }
    if let Some(target) = cx.first_repeat(targets.map(|target| (target.raw().into(), target))) {
        report!(cx, target, GROUP, "{target} is a target twice");
    }
    Ok(())
}
