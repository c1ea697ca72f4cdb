//! Variables, pointers and accesses to memory. This file has the loads, stores and copies.

pub(crate) mod access_chains;
pub(crate) mod contents;
pub(crate) mod operands;
pub(crate) mod pointers;
pub(crate) mod row_major;
pub(crate) mod variable_pointers;
pub(crate) mod variables;

use self::operands::{MEMORY_OPERAND, Use};
use super::descriptors::heaps;
use crate::analysis::matching::Likeness;
use crate::analysis::needs::small_storage;
use crate::analysis::pointers::root;
use crate::grammar::storage_class::*;
use crate::module::stages::{ANY_HIT, CLOSEST_HIT, MESH_EXT};
use crate::validate::prelude::*;

shadevet_core::rules! {
    Error POINTER_OPERAND = "spirv/pointer-operand" {
        "Memory is accessed through a pointer, and what is loaded, stored or copied has the type \
         that it points to."
        spec: "SPIR-V, Memory Instructions",
        codes: ["VUID-RuntimeSpirv-Size-11165"],
        wrong: "OpStore %private_float %uint_1",
        right: "OpStore %private_float %float_1",
    }
    Error READ_ONLY = "spirv/read-only-memory" {
        "Inputs, uniforms, push constants and shader records are not written. In Vulkan, neither \
         are images, samplers and acceleration structures, as objects."
        spec: "SPIR-V, Storage Class; Vulkan, Standalone SPIR-V Validation",
        codes: ["VUID-StandaloneSpirv-OpTypeImage-06924", "VUID-StandaloneSpirv-Uniform-06925"],
        wrong: "OpStore %input_float %float_1",
        right: "OpStore %private_float %float_1",
    }
}

pub(crate) const ROWS: &[Row] = &[
    irregular(&[op::Load], load),
    irregular(&[op::Store], store),
    row(&[op::PredicatedLoadINTEL], &POINTER_OPERAND)
        .gives(NUMBERS, &[ANY, BOOL, SAME])
        .then(predicated_load),
    row(&[op::PredicatedStoreINTEL], &POINTER_OPERAND)
        .takes(&[ANY, NUMBERS, BOOL])
        .then(predicated_store),
    row(&[op::CopyMemory, op::CopyMemorySized], &POINTER_OPERAND)
        .takes(&[POINTER, POINTER])
        .then(copy),
];

/// The type of a pointer that memory is about to be accessed through.
#[inline(always)]
pub(super) fn accessed<'m>(cx: &Checker<'m>, pointer: Operand<'m>) -> Checked<Ty<'m>> {
    let ty = cx.expect(pointer, &POINTER, &POINTER_OPERAND)?;
    let is_plain =
        matches!(pointer.origin(), op::AccessChain | op::Variable | op::FunctionParameter);
    if !is_plain && cx.addressing_model() == addressing_model::Logical {
        seldom(move || pointers::check_accessed_origin(cx, pointer));
    }
    Ok(ty)
}

#[inline(always)]
fn load(cx: &Checker<'_>, inst: &Inst<'_>) -> Checked {
    let view::Load { pointer, memory_access } = inst.view();
    check_load(cx, inst.result(), pointer, memory_access)
}

#[inline(always)]
fn store(cx: &Checker<'_>, inst: &Inst<'_>) -> Checked {
    let view::Store { pointer, object, memory_access } = inst.view();
    check_store(cx, pointer, object, memory_access)
}

fn predicated_load(cx: &Checker<'_>, inst: &Inst<'_>) -> Checked {
    let view::PredicatedLoadINTEL { pointer, memory_access, .. } = inst.view();
    not_volatile(cx, memory_access).and(check_load(cx, inst.result(), pointer, memory_access))
}

fn predicated_store(cx: &Checker<'_>, inst: &Inst<'_>) -> Checked {
    let view::PredicatedStoreINTEL { pointer, object, memory_access, .. } = inst.view();
    not_volatile(cx, memory_access).and(check_store(cx, pointer, object, memory_access))
}

fn not_volatile(cx: &Checker<'_>, access: Operand<'_, MemoryAccess>) -> Checked {
    ensure!(
        cx,
        !access.get().contains(memory_access::Volatile),
        access,
        MEMORY_OPERAND,
        "{} may not be Volatile",
        access.inst.name()
    );
    Ok(())
}

#[inline(always)]
fn check_load(
    cx: &Checker<'_>,
    result: Operand<'_>,
    source: Operand<'_>,
    access: Operand<'_, MemoryAccess>,
) -> Checked {
    let pointer = accessed(cx, source)?;
    let loaded = result.ty();

    // An untyped pointer may be read as any type.
    if pointer.is(Class::TYPED_POINTER) {
        cx.expect_exactly(
            result,
            pointer.element(),
            "what the pointer points to",
            &POINTER_OPERAND,
        )?;
    }
    if loaded.holds(Holds::RUNTIME_ARRAY | Holds::DESCRIPTOR) || loaded.is_storage_only {
        seldom(move || check_loadable(cx, result, source))?;
    }
    if pointer.storage == Output {
        cx.not_under(
            &result.inst,
            MESH_EXT,
            Some(vuid::MeshEXT_07107),
            "reads an output, which a MeshEXT entry point may not",
        );
    }

    operands::check(cx, access, Use::Read, pointer, loaded)
}

#[inline(never)]
fn check_loadable(cx: &Checker<'_>, result: Operand<'_>, source: Operand<'_>) -> Checked {
    let loaded = result.ty();
    ensure!(
        cx,
        !loaded.holds(Holds::RUNTIME_ARRAY) || cx.options.before_hlsl_legalization,
        result,
        POINTER_OPERAND,
        "a runtime array cannot be loaded"
    );
    if !loaded.is(Class::NUMBERS | Class::MATRIX) {
        cx.computable(result)?;
    }
    if cx.is_vulkan() && cx.has(capability::DescriptorHeapEXT) {
        heaps::check_source(cx, loaded, source);
    }
    Ok(())
}

#[inline(always)]
fn check_store(
    cx: &Checker<'_>,
    target: Operand<'_>,
    object: Operand<'_>,
    access: Operand<'_, MemoryAccess>,
) -> Checked {
    let pointer = accessed(cx, target)?;
    let stored = object.ty();
    check_writable(cx, target)?;
    ensure!(cx, !stored.is(Class::VOID), object, POINTER_OPERAND, "a void value cannot be stored");

    if pointer.is(Class::TYPED_POINTER) && pointer.element() != stored {
        seldom(move || check_other_type(cx, object, pointer.element()))?;
    }
    if stored.holds(Holds::DESCRIPTOR | Holds::SAMPLED_IMAGE) || stored.is_storage_only {
        seldom(move || check_storable(cx, object))?;
    }

    operands::check(cx, access, Use::Write, pointer, stored)
}

#[cold]
fn check_other_type(cx: &Checker<'_>, object: Operand<'_>, pointee: Ty<'_>) -> Checked {
    let is_relaxed = cx.options.relax_struct_store
        && cx.scratch().matcher.matches(cx, Likeness::Offsets, pointee, object.ty());
    if is_relaxed {
        Ok(())
    } else {
        cx.expect_exactly(object, pointee, "what the pointer points to", &POINTER_OPERAND)
    }
}

#[inline(never)]
fn check_storable(cx: &Checker<'_>, object: Operand<'_>) -> Checked {
    let stored = object.ty();
    if !stored.is(Class::NUMBERS | Class::MATRIX) {
        cx.computable(object)?;
    }

    let is_opaque = stored
        .without_arrays()
        .is(Class::IMAGE | Class::SAMPLER | Class::SAMPLED_IMAGE | Class::ACCELERATION_STRUCTURE);
    let is_refused = is_opaque && cx.is_vulkan() && !cx.options.before_hlsl_legalization;
    ensure!(
        cx,
        !is_refused,
        object,
        READ_ONLY.vuid(vuid::OpTypeImage_06924),
        "the object is {stored}, which may not be stored in Vulkan"
    );
    Ok(())
}

#[inline(always)]
fn check_writable(cx: &Checker<'_>, pointer: Operand<'_>) -> Checked {
    match pointer.ty().storage {
        storage @ (UniformConstant | Input | PushConstant | ShaderRecordBufferKHR) => {
            return report!(
                cx,
                pointer,
                READ_ONLY,
                "{pointer} points into {storage}, which is read-only"
            )
            .stop();
        }
        HitAttributeKHR => cx.not_under(
            &pointer.inst,
            ANY_HIT | CLOSEST_HIT,
            Some(vuid::HitAttributeKHR_04703),
            "writes a hit attribute, which only an intersection shader may",
        ),
        Uniform if cx.is_vulkan() => {
            if let Some(block) = seldom(move || uniform_block(pointer)) {
                return report!(
                    cx,
                    pointer,
                    READ_ONLY.vuid(vuid::Uniform_06925),
                    "{} is a uniform block, which is read-only",
                    block.id
                )
                .related(block, "declared here")
                .stop();
            }
        }
        _ => {}
    }
    Ok(())
}

/// The variable that a pointer into `Uniform` comes from, if that is a `Block` and so no storage
/// buffer.
pub(super) fn uniform_block(pointer: Operand<'_>) -> Option<Variable<'_>> {
    Variable::declared_by(root(pointer)).filter(|found| {
        found.is_typed() && found.data.without_array().decorations().has(decoration::Block)
    })
}

fn copy(cx: &Checker<'_>, inst: &Inst<'_>) -> Checked {
    let view::CopyMemory { target, source, memory_access: after_pointers } = inst.view();
    let view::CopyMemorySized { size, memory_access: after_size, .. } = inst.view();
    let copied = if target.ty().is(Class::TYPED_POINTER) { target } else { source }.ty().pointee();

    let first = if inst.opcode == op::CopyMemory {
        check_copied_type(cx, target, source, copied)?;
        after_pointers
    } else {
        check_copied_size(cx, size, [target, source].map(|pointer| pointer.ty().storage))?;
        after_size
    };

    let Some(second) = operands::after(first).if_present() else {
        return [target, source]
            .into_iter()
            .try_for_each(|pointer| operands::check(cx, first, Use::Both, pointer.ty(), copied));
    };
    ensure!(
        cx,
        cx.minor >= 4,
        second,
        MEMORY_OPERAND,
        "a second set of memory operands needs SPIR-V 1.4"
    );
    operands::check(cx, first, Use::Write, target.ty(), copied)?;
    operands::check(cx, second, Use::Read, source.ty(), copied)
}

fn check_copied_type(
    cx: &Checker<'_>,
    target: Operand<'_>,
    source: Operand<'_>,
    copied: Ty<'_>,
) -> Checked {
    ensure!(cx, copied.exists(), target, POINTER_OPERAND, "one of the two pointers must be typed");
    ensure!(cx, !copied.is(Class::VOID), target, POINTER_OPERAND, "void cannot be copied");

    let read = source.ty().pointee();
    ensure!(
        cx,
        !source.ty().is(Class::TYPED_POINTER) || read == copied,
        source,
        POINTER_OPERAND,
        "the source points to {read}, but the target to {copied}"
    );
    if copied.is_storage_only {
        cx.report_small(target, copied);
    }
    Ok(())
}

fn check_copied_size(cx: &Checker<'_>, size: Operand<'_>, classes: [StorageClass; 2]) -> Checked {
    let ty = cx.expect(size, &INT, &POINTER_OPERAND)?;
    let Some(bytes) = size.constant() else { return Ok(()) };
    ensure!(cx, bytes != 0, size, POINTER_OPERAND, "the size may not be 0");
    ensure!(
        cx,
        !ty.is(Class::SINT) || size.signed_constant() > Some(0),
        size,
        POINTER_OPERAND,
        "the size may not be negative"
    );
    if !cx.has(capability::Shader) {
        return Ok(());
    }

    let stores =
        |storage, width| small_storage(storage, width).is_some_and(|needed| cx.has(needed));
    let [target_unit, source_unit] = classes.map(|storage| match () {
        () if cx.has(capability::Int8) || stores(storage, 8) => 1,
        () if cx.has(capability::Int16) || stores(storage, 16) => 2,
        () => 4,
    });
    let unit = u64::max(target_unit, source_unit);
    ensure!(
        cx,
        bytes % unit == 0,
        size,
        POINTER_OPERAND.vuid(vuid::Size_11165),
        "the size is {bytes}, but without the capabilities for smaller types it must be a multiple \
         of {unit}"
    );
    Ok(())
}
