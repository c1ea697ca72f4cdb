//! The memory operands of loads, stores and copies.

use crate::grammar::memory_access::*;
use crate::grammar::storage_class::*;
use crate::validate::prelude::*;
use crate::validate::rules::synchronization::memory_scope;

shadevet_core::rules! {
    Error MEMORY_OPERAND = "spirv/memory-operand" {
        "An access to PhysicalStorageBuffer memory states its alignment, a power of 2. Only a \
         write makes a pointer available, only a read makes it visible, and both need \
         NonPrivatePointer."
        spec: "SPIR-V, Memory Operands",
        codes: [
            "VUID-StandaloneSpirv-PhysicalStorageBuffer64-04708",
            "VUID-StandaloneSpirv-PhysicalStorageBuffer64-06314",
        ],
        wrong: "%x = OpLoad %float %private_float Aligned 3",
        right: "%x = OpLoad %float %private_float Aligned 4",
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Use {
    Read,
    Write,
    Both,
}

/// The operand after a mask of memory operands and its parameters.
pub(crate) fn after<T>(access: Operand<'_, MemoryAccess>) -> Operand<'_, T> {
    let with_parameters = access.get()
        & (Aligned
            | MakePointerAvailable
            | MakePointerVisible
            | AliasScopeINTELMask
            | NoAliasINTELMask);
    access.rest().at(with_parameters.each().count())
}

/// Checks memory operands, which may be absent, for an access to `accessed` through `pointer`.
#[inline(always)]
pub(crate) fn check(
    cx: &Checker<'_>,
    access: Operand<'_, MemoryAccess>,
    usage: Use,
    pointer: Ty<'_>,
    accessed: Ty<'_>,
) -> Checked {
    let is_only_aligned =
        || access.get() == Aligned && access.following::<u32>().get().is_power_of_two();
    let is_plain = access.get().is_empty() || is_only_aligned();
    if is_plain && pointer.storage != PhysicalStorageBuffer {
        Ok(())
    } else {
        seldom(move || check_unusual(cx, access, usage, pointer, accessed))
    }
}

#[inline(never)]
fn check_unusual(
    cx: &Checker<'_>,
    access: Operand<'_, MemoryAccess>,
    usage: Use,
    pointer: Ty<'_>,
    accessed: Ty<'_>,
) -> Checked {
    let mask = access.get();
    let mut scope = access.rest().at(mask.contains(Aligned).into());
    for (bit, refused, side) in
        [(MakePointerAvailable, Use::Read, "read"), (MakePointerVisible, Use::Write, "write")]
    {
        if mask.contains(bit) {
            ensure!(cx, usage != refused, access, MEMORY_OPERAND, "a {side} may not have {bit}");
            ensure!(
                cx,
                mask.contains(NonPrivatePointer),
                access,
                MEMORY_OPERAND,
                "{bit} needs NonPrivatePointer too"
            );
            memory_scope(cx, scope)?;
            scope = scope.following();
        }
    }

    let storage = pointer.storage;
    let is_shared = matches!(
        storage,
        Uniform
            | Workgroup
            | CrossWorkgroup
            | Generic
            | Image
            | StorageBuffer
            | PhysicalStorageBuffer
    );
    ensure!(
        cx,
        is_shared || !mask.contains(NonPrivatePointer),
        access,
        MEMORY_OPERAND,
        "NonPrivatePointer is for memory that is shared, not {storage}"
    );
    check_alignment(cx, access, storage, accessed)
}

fn check_alignment(
    cx: &Checker<'_>,
    access: Operand<'_, MemoryAccess>,
    storage: StorageClass,
    accessed: Ty<'_>,
) -> Checked {
    let opcode = access.inst.opcode;
    // Cooperative loads and stores get their alignment from the implementation's own rules.
    let states_alignment = match opcode {
        op::CooperativeVectorLoadNV | op::CooperativeVectorStoreNV => false,
        op::Load
        | op::Store
        | op::CopyMemory
        | op::CopyMemorySized
        | op::PredicatedLoadINTEL
        | op::PredicatedStoreINTEL => true,
        _ => access.exists(),
    };
    let is_physical = storage == PhysicalStorageBuffer && states_alignment;
    if !access.get().contains(Aligned) {
        ensure!(
            cx,
            !is_physical,
            access,
            MEMORY_OPERAND.vuid(vuid::PhysicalStorageBuffer64_04708),
            "an access to PhysicalStorageBuffer memory needs the Aligned operand"
        );
        return Ok(());
    }

    let alignment = access.following::<u32>();
    ensure!(
        cx,
        alignment.get().is_power_of_two(),
        alignment,
        MEMORY_OPERAND,
        "the alignment is {alignment}, but must be a power of 2"
    );

    let widest = u32::from(accessed.widest);
    let is_too_small =
        is_physical && alignment.get() < widest && matches!(opcode, op::Load | op::Store);
    ensure!(
        cx,
        !is_too_small,
        alignment,
        MEMORY_OPERAND.vuid(vuid::PhysicalStorageBuffer64_06314),
        "the alignment is {alignment}, but the widest scalar accessed has {widest} bytes"
    );
    Ok(())
}
