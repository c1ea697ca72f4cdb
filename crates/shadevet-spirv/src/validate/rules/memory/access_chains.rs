//! Access chains, array lengths and pointer comparisons.

use crate::analysis::layout::is_laid_out;
use crate::analysis::needs::has_variable_pointers;
use crate::analysis::pointers::Chain;
use crate::grammar::storage_class::{PhysicalStorageBuffer, StorageBuffer, Uniform, Workgroup};
use crate::validate::prelude::*;
use crate::validate::rules::values::undefined;

shadevet_core::rules! {
    Error ACCESS_CHAIN = "spirv/access-chain" {
        "An access chain goes from a pointer, by integer indexes, to a pointer in the same storage \
         class to the part that they select. A struct's index is a constant that names one of its \
         members."
        spec: "SPIR-V, OpAccessChain",
        wrong: "%x = OpAccessChain %_ptr_Private_uint %private_v2float %uint_0",
        right: "%x = OpAccessChain %_ptr_Private_float %private_v2float %uint_0",
    }
    Error POINTER_ARITHMETIC = "spirv/pointer-arithmetic" {
        "OpPtrAccessChain steps over elements, so in laid-out memory its base's type has an \
         ArrayStride. In Vulkan it works only on buffer and workgroup memory, with variable \
         pointers. Compared pointers are of one type."
        spec: "SPIR-V, OpPtrAccessChain and OpPtrEqual",
        codes: [
            "VUID-StandaloneSpirv-Base-07650",
            "VUID-StandaloneSpirv-Base-07651",
            "VUID-StandaloneSpirv-Base-07652",
        ],
        wrong: "OpCapability VariablePointers\n\
                %x = OpPtrEqual %bool %workgroup_float %workgroup_uint",
        right: "OpCapability VariablePointers\n\
                %x = OpPtrEqual %bool %workgroup_float %workgroup_float",
    }
    Error ARRAY_LENGTH = "spirv/array-length" {
        "OpArrayLength gives an unsigned integer, for the runtime array that is the last member of \
         a struct."
        spec: "SPIR-V, OpArrayLength",
        codes: ["VUID-StandaloneSpirv-OpArrayLength-11805"],
        wrong: "%n = OpArrayLength %int %storagebuffer_Floats 0",
        right: "%n = OpArrayLength %uint %storagebuffer_Floats 0",
    }
}

const TYPED: Want = want(Class::TYPED_POINTER);
const UNTYPED: Want = want(Class::UNTYPED_POINTER);
const LENGTH: Want = UINT.widths(&[32, 64]);
const RAW: Want = TYPED.stored_in(&[StorageBuffer, PhysicalStorageBuffer, Uniform]);

pub(crate) const ROWS: &[Row] = &[
    irregular(
        &[op::AccessChain, op::InBoundsAccessChain, op::PtrAccessChain, op::InBoundsPtrAccessChain],
        typed,
    ),
    row(
        &[
            op::UntypedAccessChainKHR,
            op::UntypedInBoundsAccessChainKHR,
            op::UntypedPtrAccessChainKHR,
            op::UntypedInBoundsPtrAccessChainKHR,
        ],
        &ACCESS_CHAIN,
    )
    .gives(UNTYPED, &[ANY, POINTER])
    .then(untyped),
    row(&[op::RawAccessChainNV], &ACCESS_CHAIN)
        .gives(RAW, &[ANY, INT, INT32, INT32])
        .then(raw_chain),
    row(&[op::ArrayLength], &ARRAY_LENGTH)
        .gives(LENGTH, &[TYPED.of(&want(Class::STRUCT))])
        .then(typed_length),
    row(&[op::UntypedArrayLengthKHR], &ARRAY_LENGTH)
        .gives(LENGTH, &[ANY, UNTYPED])
        .then(untyped_length),
    row(&[op::PtrEqual, op::PtrNotEqual], &POINTER_ARITHMETIC)
        .gives(BOOL, &[POINTER, POINTER])
        .then(compare),
    row(&[op::PtrDiff], &POINTER_ARITHMETIC).gives(INT, &[POINTER, same_as(FIRST)]).then(compare),
];

#[inline(always)]
fn typed(cx: &Checker<'_>, inst: &Inst<'_>) -> Checked {
    let chain = Chain::typed(inst);
    let result = cx.expect(inst.result(), &TYPED, &ACCESS_CHAIN)?;
    let base = cx.expect(chain.base, &TYPED, &ACCESS_CHAIN)?;

    let reached = follow(cx, &chain, [base, result], base.element())?;
    if result.element() != reached {
        return report!(
            cx,
            inst.result(),
            ACCESS_CHAIN,
            "the result points to {}, but the indexes lead to {reached}",
            result.element()
        )
        .origin(inst.result())
        .stop();
    }
    Ok(())
}

fn untyped(cx: &Checker<'_>, inst: &Inst<'_>) -> Checked {
    let Some(chain @ Chain { base_type: Some(base_type), base, .. }) = Chain::of(inst) else {
        return Ok(());
    };
    let start = cx.type_operand(base_type, &ACCESS_CHAIN)?;
    ensure!(
        cx,
        !start.is(Class::POINTER),
        base_type,
        ACCESS_CHAIN,
        "the base type may not be a pointer"
    );

    let variable = Variable::declared_by(base.definition());
    let declared = variable.map_or(base.ty().pointee(), |variable| variable.data);
    let is_heap = variable.is_some() && !declared.exists();
    let has_descriptors = start.is_array_of_blocks() || declared.is_array_of_blocks();
    ensure!(
        cx,
        start == declared || is_heap || !has_descriptors,
        base_type,
        ACCESS_CHAIN,
        "the base type is {start} and the base holds {declared}, but an array of blocks may not be \
         reinterpreted"
    );

    follow(cx, &chain, [base.ty(), inst.result().ty()], start).map(drop)
}

/// Checks the base and the indexes, and gives the type that they lead to.
#[inline(always)]
fn follow<'m>(
    cx: &Checker<'m>,
    chain: &Chain<'m>,
    [base, result]: [Ty<'m>; 2],
    start: Ty<'m>,
) -> Checked<Ty<'m>> {
    let inst = chain.base.inst;
    let (from, to) = (base.storage, result.storage);
    ensure!(
        cx,
        to == from,
        inst.result(),
        ACCESS_CHAIN,
        "the result points into {to}, but the base into {from}"
    );

    let mut ty = start;
    for index in chain.indexes.clone() {
        ensure!(
            cx,
            index.ty().is(Class::INT),
            index,
            ACCESS_CHAIN,
            "the index {index} is {}, but must be an integer scalar",
            index.ty()
        );
        ty = if ty.is(Class::STRUCT) {
            select_member(cx, index, ty)?
        } else {
            select_element(cx, index, ty, from)?
        };
    }

    if let Some(element) = chain.element {
        check_element(cx, chain.base, element, start)?;
    }
    cx.within_limit(
        &inst,
        chain.indexes.len(),
        cx.options.limits.access_chain_indexes,
        "indexes",
        "--max-access-chain-indexes",
    );
    Ok(ty)
}

#[inline(always)]
fn select_member<'m>(cx: &Checker<'_>, index: Operand<'m>, ty: Ty<'m>) -> Checked<Ty<'m>> {
    match index.constant() {
        Some(member) if member < ty.count.into() => Ok(ty.member(member as u32)),
        Some(member) => report!(
            cx,
            index,
            ACCESS_CHAIN,
            "the index is {member}, but {ty} has {}",
            counted(ty.count, "member")
        )
        .related(ty, "the struct")
        .stop(),
        None => report!(
            cx,
            index,
            ACCESS_CHAIN,
            "{index} selects a member of {ty}, so it must be an OpConstant"
        )
        .stop(),
    }
}

#[inline(always)]
fn select_element<'m>(
    cx: &Checker<'_>,
    index: Operand<'m>,
    ty: Ty<'m>,
    storage: StorageClass,
) -> Checked<Ty<'m>> {
    ensure!(
        cx,
        ty.is(Class::COMPOSITE | Class::NODE_PAYLOADS),
        index,
        ACCESS_CHAIN,
        "the index {index} is applied to {ty}, which has no parts"
    );

    let is_plainly_inside = index.def().low_word() < ty.count && index.ty().width == 32;
    if index.origin() == op::Constant
        && !is_plainly_inside
        && cx.is_logical()
        && storage != PhysicalStorageBuffer
    {
        let value = index.signed_constant().filter(|_| index.ty().is(Class::SINT)).unwrap_or(0);
        ensure!(
            cx,
            value >= 0,
            index,
            ACCESS_CHAIN,
            "the index is {value}, but under logical addressing it may not be negative"
        );
        seldom(move || undefined::check_index(cx, index, ty));
    }
    Ok(ty.element())
}

/// Checks the step that an `OpPtrAccessChain` takes before its indexes.
#[inline(always)]
fn check_element(
    cx: &Checker<'_>,
    base: Operand<'_>,
    element: Operand<'_>,
    stepped: Ty<'_>,
) -> Checked {
    // Kernels take such steps all the time, and ask nothing more of them.
    if INT.admits(element.ty()) && !cx.has(capability::Shader) {
        return Ok(());
    }

    let check = move || {
        let _ = cx.expect(element, &INT, &POINTER_ARITHMETIC);
        if cx.has(capability::Shader) {
            check_shader_step(cx, base, element, stepped)
        } else {
            Ok(())
        }
    };
    if base.inst.opcode != op::InBoundsPtrAccessChain {
        return seldom(check);
    }
    cx.findings.overlooking(&quirks::IN_BOUNDS_ELEMENT, check);
    Ok(())
}

fn check_shader_step(
    cx: &Checker<'_>,
    base: Operand<'_>,
    element: Operand<'_>,
    stepped: Ty<'_>,
) -> Checked {
    let is_still = element.constant().is_none_or(|element| element == 0);
    ensure!(
        cx,
        is_still || !stepped.is_block(),
        element,
        POINTER_ARITHMETIC,
        "the base points to a block, so the element must be 0"
    );

    let pointer = base.ty();
    let storage = pointer.storage;
    let has_stride = pointer
        .decorations()
        .any(&[decoration::ArrayStride, decoration::ArrayStrideIdEXT])
        .is_some();
    if !has_stride && is_laid_out(cx, storage) {
        return report!(
            cx,
            base,
            POINTER_ARITHMETIC,
            "the base points into {storage}, so its type needs an ArrayStride decoration"
        )
        .related(pointer, "its type")
        .stop();
    }

    let is_untyped = !matches!(base.inst.opcode, op::PtrAccessChain | op::InBoundsPtrAccessChain);
    match storage {
        _ if !cx.is_vulkan() => Ok(()),
        PhysicalStorageBuffer => Ok(()),
        Workgroup | StorageBuffer if has_variable_pointers(cx, storage) => Ok(()),
        Workgroup | StorageBuffer => {
            let vuid = if storage == Workgroup { vuid::Base_07651 } else { vuid::Base_07652 };
            report!(
                cx,
                base,
                POINTER_ARITHMETIC.vuid(vuid),
                "stepping a pointer into {storage} needs variable pointers"
            )
            .offer_variable_pointers(storage)
            .stop()
        }
        _ if is_untyped && cx.has(capability::UntypedPointersKHR) => Ok(()),
        _ => report!(
            cx,
            base,
            POINTER_ARITHMETIC.vuid(vuid::Base_07650),
            "in Vulkan, a pointer into {storage} cannot be stepped"
        )
        .stop(),
    }
}

fn raw_chain(cx: &Checker<'_>, inst: &Inst<'_>) -> Checked {
    use raw_access_chain_operands::{RobustnessPerComponentNV, RobustnessPerElementNV};
    let view::RawAccessChainNV { byte_stride, raw_access_chain_operands: robustness, .. } =
        inst.view();
    let result = inst.result().ty();
    ensure!(
        cx,
        !result.pointee().is(Class::ARRAY | Class::MATRIX | Class::STRUCT),
        inst.result(),
        ACCESS_CHAIN,
        "the result may not point to an array, a matrix or a struct"
    );
    ensure!(
        cx,
        byte_stride.origin() == op::Constant,
        byte_stride,
        ACCESS_CHAIN,
        "the stride must be an OpConstant"
    );

    let mask = robustness.get();
    ensure!(
        cx,
        !mask.contains(RobustnessPerElementNV) || byte_stride.constant() != Some(0),
        byte_stride,
        ACCESS_CHAIN,
        "robustness per element needs a stride other than 0"
    );
    ensure!(
        cx,
        !mask.contains(RobustnessPerComponentNV | RobustnessPerElementNV),
        robustness,
        ACCESS_CHAIN,
        "robustness is per component or per element, not both"
    );
    ensure!(
        cx,
        mask.is_empty() || result.storage != PhysicalStorageBuffer,
        robustness,
        ACCESS_CHAIN,
        "PhysicalStorageBuffer memory has no robustness"
    );
    Ok(())
}

fn typed_length(cx: &Checker<'_>, inst: &Inst<'_>) -> Checked {
    let view::ArrayLength { structure: pointer, array_member } = inst.view();
    array_length(cx, pointer.ty().pointee(), pointer, array_member)
}

fn untyped_length(cx: &Checker<'_>, inst: &Inst<'_>) -> Checked {
    let view::UntypedArrayLengthKHR { structure, pointer, array_member } = inst.view();
    array_length(
        cx,
        cx.expect_type_operand(structure, &want(Class::STRUCT), &ARRAY_LENGTH)?,
        pointer,
        array_member,
    )
}

fn array_length(
    cx: &Checker<'_>,
    structure: Ty<'_>,
    pointer: Operand<'_>,
    member: Operand<'_, u32>,
) -> Checked {
    let ends_with_array =
        structure.members().next_back().is_some_and(|last| last.is(Class::RUNTIME_ARRAY));
    ensure!(
        cx,
        ends_with_array,
        pointer,
        ARRAY_LENGTH,
        "the last member of {structure} is not a runtime array"
    );
    let last = structure.count - 1;
    ensure!(
        cx,
        member.get() == last,
        member,
        ARRAY_LENGTH,
        "the member is {member}, but the runtime array is member {last}"
    );

    let is_uniform_block =
        pointer.ty().storage == Uniform && structure.decorations().has(decoration::Block);
    ensure!(
        cx,
        !(is_uniform_block && cx.is_vulkan()),
        pointer,
        ARRAY_LENGTH.vuid(vuid::OpArrayLength_11805),
        "an array in a uniform block has no length that a shader can ask for"
    );
    Ok(())
}

fn compare(cx: &Checker<'_>, inst: &Inst<'_>) -> Checked {
    let [first, second] = inst.first_inputs();
    let storage = first.ty().storage;
    // An untyped pointer compares with any other into its storage class.
    let has_untyped =
        first.ty().is(Class::UNTYPED_POINTER) || second.ty().is(Class::UNTYPED_POINTER);
    if !has_untyped || second.ty().storage != storage {
        cx.expect(second, &same_as(FIRST), &POINTER_ARITHMETIC)?;
    }

    let can_be_compared = match cx.addressing_model() {
        addressing_model::Logical => has_variable_pointers(cx, storage),
        _ => storage != PhysicalStorageBuffer,
    };
    if can_be_compared {
        return Ok(());
    }
    report!(cx, first, POINTER_ARITHMETIC, "pointers into {storage} cannot be compared")
        .offer_variable_pointers(storage)
        .stop()
}
