//! Types and constants. This file has the arrays, structs and function types, and the rules for all
//! the types together. Images, tensors and cooperative matrices are with their own subjects.

pub(crate) mod constants;
pub(crate) mod pointers;
pub(crate) mod scalars;
pub(crate) mod small;

use crate::validate::prelude::*;

shadevet_core::rules! {
    Error PART = "spirv/type-part" {
        "A type is made of types. An element, member or parameter is not void, and an array's \
         length is an integer constant of at least 1."
        spec: "SPIR-V, Type-Declaration Instructions",
        wrong: "%t = OpTypeArray %float %uint_0",
        right: "%t = OpTypeArray %float %uint_1",
    }
    Error RUNTIME_ARRAY = "spirv/runtime-array" {
        "In Vulkan, a runtime array is the last member of a buffer block, or the outermost \
         dimension of an array of descriptors."
        spec: "Vulkan, Standalone SPIR-V Validation",
        codes: ["VUID-StandaloneSpirv-OpTypeRuntimeArray-04680"],
        wrong: "OpDecorate %S Block\n%a = OpTypeRuntimeArray %float\n%S = OpTypeStruct %a %uint",
        right: "OpDecorate %S Block\n%a = OpTypeRuntimeArray %float\n%S = OpTypeStruct %uint %a",
    }
    Error STRUCT = "spirv/struct-members" {
        "A struct's members are all built-ins or none is, and such a struct is not inside another. \
         A block is not inside another block. In Vulkan, a struct holds no opaque types."
        spec: "SPIR-V, 2.16.1 Universal Validation Rules",
        codes: ["VUID-StandaloneSpirv-None-04667", "VUID-StandaloneSpirv-DescriptorHeapEXT-11482"],
        wrong: "%S = OpTypeStruct %float %sampler",
        right: "%S = OpTypeStruct %float %uint",
    }
    Error DUPLICATE = "spirv/duplicate-type" {
        "A type other than a struct, an array or a pointer is declared once."
        spec: "SPIR-V, 2.8 Types and Variables",
        wrong: "%a = OpTypeFloat 32\n%b = OpTypeFloat 32",
        right: "%a = OpTypeFloat 32",
    }
    Error LIMIT = "spirv/limit" {
        "Struct members and depth, variables, parameters, switch cases and indexes stay within the \
         universal limits. The --max-… options raise them."
        spec: "SPIR-V, 2.17 Universal Limits",
        options: "--max-struct-members 2",
        wrong: "%S = OpTypeStruct %float %float %float",
        right: "%S = OpTypeStruct %float %v2float",
    }
}

pub(crate) const ROWS: &[Row] = &[
    irregular(&[op::TypeArray, op::TypeRuntimeArray], array),
    irregular(&[op::TypeStruct], structure),
    irregular(&[op::TypeFunction], function),
    irregular(&[op::TypeNodePayloadArrayAMDX], node_payloads),
];

impl Checker<'_> {
    /// Reports a count that is over one of the limits that an option sets.
    #[inline(always)]
    pub(crate) fn within_limit(
        &self,
        inst: &Inst<'_>,
        count: usize,
        limit: u32,
        things: &'static str,
        option: &'static str,
    ) {
        if count > limit as usize {
            let inst = *inst;
            seldom(move || report_limit(self, &inst, count, limit, things, option));
        }
    }
}

#[cold]
fn report_limit(
    cx: &Checker<'_>,
    inst: &Inst<'_>,
    count: usize,
    limit: u32,
    things: &str,
    option: &str,
) {
    report!(cx, inst, LIMIT, "{} has {count} {things}, but the limit is {limit}", inst.name())
        .help(format_args!("raise the limit with {option}"));
}

/// An element, member or parameter type.
#[inline(always)]
fn part<'m>(cx: &Checker<'m>, operand: Operand<'m>) -> Checked<Ty<'m>> {
    let ty = cx.type_operand(operand, &PART)?;
    ensure!(
        cx,
        !ty.is(Class::VOID),
        operand,
        PART,
        "{} may not be made of void",
        operand.inst.name()
    );
    Ok(ty)
}

fn positive_length(cx: &Checker<'_>, length: Operand<'_>) -> Checked {
    let ty = length.ty();
    let Some(bits) = length.constant().filter(|_| ty.width <= 64) else { return Ok(()) };
    let value = if ty.is(Class::SINT) {
        length.signed_constant().map_or(0, i128::from)
    } else {
        bits.into()
    };
    ensure!(cx, value >= 1, length, PART, "the length {length} is {value}, but must be at least 1");
    Ok(())
}

fn array(cx: &Checker<'_>, inst: &Inst<'_>) -> Checked {
    let view::TypeArray { element_type, length } = inst.view();
    let element = part(cx, element_type)?;

    let decorations = inst.declared().decorations();
    if element.is_block()
        && cx.has(capability::Shader)
        && let Some(stride) =
            decorations.any(&[decoration::ArrayStride, decoration::ArrayStrideIdEXT])
    {
        report!(cx, element_type, STRUCT, "an array of blocks may not have a stride")
            .related(decorations.place(stride), "given here");
    }
    ensure!(
        cx,
        !(cx.is_vulkan() && element.is(Class::RUNTIME_ARRAY)),
        element_type,
        RUNTIME_ARRAY.vuid(vuid::OpTypeRuntimeArray_04680),
        "an array's elements may not be runtime arrays"
    );

    if inst.opcode == op::TypeArray {
        cx.expect(length, &INT.constant(), &PART)?;
        positive_length(cx, length)?;
    }
    Ok(())
}

fn structure(cx: &Checker<'_>, inst: &Inst<'_>) -> Checked {
    let ty = inst.declared().as_type();
    // An id that is defined twice has been reported.
    if ty.at != inst.at {
        return Ok(());
    }

    let limits = &cx.options.limits;
    cx.within_limit(
        inst,
        ty.count as usize,
        limits.struct_members,
        "members",
        "--max-struct-members",
    );
    // Deeper structs hold this one, so it alone is reported.
    if ty.depth - 1 == limits.struct_depth {
        cx.within_limit(
            inst,
            ty.depth as usize,
            limits.struct_depth,
            "levels of structs",
            "--max-struct-depth",
        );
    }

    let view::TypeStruct { member_types } = inst.view();
    for (index, operand) in (0..).zip(member_types) {
        if part(cx, operand)?.holds(Holds::BUILT_IN | Holds::RUNTIME_ARRAY | Holds::BLOCK) {
            special_member(cx, ty, index);
        }
    }

    if ty.has_on_any_member(decoration::BuiltIn) {
        let built_ins = (0..ty.count)
            .filter(|&index| ty.member_decorations(index).has(decoration::BuiltIn))
            .count();
        check!(
            cx,
            built_ins == ty.count as usize,
            inst.declared(),
            STRUCT,
            "{built_ins} of the struct's {} are built-ins, but all or none must be",
            counted(ty.count, "member")
        );
    }

    let holds_opaque = ty.holds(Holds::OTHER_OPAQUE | Holds::SAMPLED_IMAGE | Holds::DESCRIPTOR);
    if holds_opaque && cx.is_vulkan() && !cx.options.before_hlsl_legalization {
        opaque_members(cx, ty);
    }
    Ok(())
}

fn opaque_members(cx: &Checker<'_>, ty: Ty<'_>) {
    let has_heaps = cx.has(capability::DescriptorHeapEXT);
    let is_refused = |member: Ty<'_>| match member.without_arrays().class() {
        Class::IMAGE | Class::SAMPLER | Class::SAMPLED_IMAGE
            if cx.has(capability::BindlessTextureNV) =>
        {
            false
        }
        // A nested struct answers for itself.
        Class::STRUCT | Class::TENSOR => false,
        _ => {
            member.holds(Holds::OTHER_OPAQUE | Holds::SAMPLED_IMAGE)
                || (member.holds(Holds::DESCRIPTOR) && !has_heaps)
        }
    };
    let Some(index) = (0..ty.count).find(|&index| is_refused(ty.member(index))) else { return };

    let vuid = if has_heaps { vuid::DescriptorHeapEXT_11482 } else { vuid::None_04667 };
    let breach = STRUCT
        .vuid(vuid)
        .overlooked(quirks::opaque_members(ty.members().filter(|&member| is_refused(member))));
    report!(
        cx,
        ty.member_operand(index),
        breach,
        "member {} is {}, but a struct may not hold opaque types in Vulkan",
        ty.member_name(index),
        ty.member(index)
    );
}

fn special_member(cx: &Checker<'_>, ty: Ty<'_>, index: u32) {
    let member = ty.member(index);
    let place = ty.member_operand(index);
    let name = ty.member_name(index);
    check!(
        cx,
        !member.member_decorations(0).has(decoration::BuiltIn),
        place,
        STRUCT,
        "member {name} is a struct of built-ins, which may not be inside another struct"
    );
    check!(
        cx,
        !(member.holds(Holds::BLOCK) && ty.is_block()),
        place,
        STRUCT,
        "member {name} is or holds a block, which may not be inside another block"
    );

    if cx.is_vulkan() && member.is(Class::RUNTIME_ARRAY) {
        let breach = RUNTIME_ARRAY.vuid(vuid::OpTypeRuntimeArray_04680);
        let is_last = index + 1 == ty.count;
        check!(
            cx,
            is_last,
            place,
            breach,
            "member {name} is a runtime array, but only the last member may be"
        );
        check!(
            cx,
            !is_last || ty.is_block(),
            place,
            breach,
            "the struct ends with a runtime array, so it must be decorated Block or BufferBlock"
        );
    }
}

fn function(cx: &Checker<'_>, inst: &Inst<'_>) -> Checked {
    let view::TypeFunction { return_type, mut parameter_types } = inst.view();
    cx.type_operand(return_type, &PART)?;
    cx.within_limit(
        inst,
        parameter_types.len(),
        cx.options.limits.function_args,
        "parameters",
        "--max-function-args",
    );
    parameter_types.try_for_each(|parameter| part(cx, parameter).map(drop))
}

fn node_payloads(cx: &Checker<'_>, inst: &Inst<'_>) -> Checked {
    let view::TypeNodePayloadArrayAMDX { payload_type } = inst.view();
    cx.type_operand(payload_type, &PART).map(drop)
}

pub(super) fn check_module(cx: &Checker<'_>) {
    let limits = &cx.options.limits;
    let variables = [
        (cx.index.globals.len() as u32, limits.global_variables, "global"),
        (cx.index.local_variables, limits.local_variables, "local"),
    ];
    for (count, limit, kind) in variables.into_iter().filter(|(count, limit, _)| count > limit) {
        report!(
            cx,
            Place::MODULE,
            LIMIT,
            "the module has {count} {kind} variables, but the limit is {limit}"
        )
        .help(format_args!("raise the limit with --max-{kind}-variables"));
    }

    if !cx.has_extension(extension::SPV_VALIDATOR_ignore_type_decl_unique) {
        check_duplicates(cx);
    }
}

fn check_duplicates(cx: &Checker<'_>) {
    let declaration = |at: usize| {
        let inst = cx.inst(at as u32);
        (inst.opcode, inst.declared().rest::<u32>().raw())
    };
    // Sorting by a hash of the operands first keeps the comparisons short.
    let hash = |(opcode, words): (u16, &[u32])| {
        words.iter().fold(u32::from(opcode), |hash, word| {
            (hash ^ word).wrapping_mul(0x9E37_79B1).rotate_left(15)
        })
    };

    let may_repeat = Class::ARRAYS | Class::STRUCT | Class::POINTER | Class::NODE_PAYLOADS;
    let offsets = cx.types().filter(|ty| !ty.is(may_repeat)).map(|ty| ty.at as usize);
    let unique = &mut cx.scratch().keys;
    unique.clear();
    unique.extend(offsets.map(|at| (hash(declaration(at)).into(), at)));
    unique.sort_unstable_by(|a, b| {
        a.0.cmp(&b.0).then_with(|| (declaration(a.1), a.1).cmp(&(declaration(b.1), b.1)))
    });

    for pair in
        unique.array_windows().filter(|[a, b]| a.0 == b.0 && declaration(a.1) == declaration(b.1))
    {
        let [first, again] = pair.map(|(_, at)| cx.inst(at as u32).declared());
        report!(cx, again, DUPLICATE, "{again} declares the same type as {first}")
            .related(first, "first declared here");
        // Their values would only seem to be of different types.
        cx.mark_broken(again.id());
    }
}
