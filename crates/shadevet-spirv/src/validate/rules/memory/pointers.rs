//! Logical pointers: which instructions may take and give them.

use std::fmt::Arguments;

use crate::analysis::needs::{has_variable_pointers, variable_pointers};
use crate::analysis::variable_pointers::gives_variable_pointers;
use crate::validate::prelude::*;

shadevet_core::rules! {
    Error LOGICAL_POINTER = "spirv/logical-pointer" {
        "Under logical addressing, a pointer is only indexed, copied, passed and accessed. \
         Selecting, loading or returning one makes a variable pointer, which needs a capability \
         and points into StorageBuffer or Workgroup."
        spec: "SPIR-V, 2.16.1 Universal Validation Rules",
        wrong: "%x = OpSelect %_ptr_Workgroup_float %true %workgroup_float %workgroup_float",
        right: "OpCapability VariablePointers\n\
                %x = OpSelect %_ptr_Workgroup_float %true %workgroup_float %workgroup_float",
    }
}

impl Draft<'_> {
    /// For a fault that variable pointers into a storage class would cure, if it can have them.
    pub(crate) fn offer_variable_pointers(self, into: impl Into<Option<StorageClass>>) -> Self {
        match into.into().and_then(variable_pointers) {
            Some(needed) => self.help(format_args!("the {needed} capability allows this")),
            None => self,
        }
    }
}

/// Whether an instruction may have a logical pointer as an operand, without variable pointers.
pub(crate) const fn takes_logical_pointers(instruction: &Instruction) -> bool {
    instruction.is_named("OpAtomic")
        || instruction.is_named("OpRayQuery")
        || instruction.is_named("OpHitObject")
        || instruction.is_named("OpReorderThread")
        || instruction.is_named("OpCooperativeVector")
        || instruction.is_named("OpCooperativeMatrixLoad")
        || instruction.is_named("OpCooperativeMatrixStore")
        || gives_logical_pointers(instruction.opcode)
        || matches!(
            instruction.opcode,
            op::Load
                | op::Store
                | op::CopyMemory
                | op::CopyMemorySized
                | op::FunctionCall
                | op::ArrayLength
                | op::UntypedArrayLengthKHR
                | op::ExtInst
                | op::ExtInstWithForwardRefsKHR
                | op::EntryPoint
                | op::ConditionalEntryPointINTEL
                | op::GraphEntryPointARM
                | op::TraceRayKHR
                | op::TraceRayMotionNV
                | op::TraceMotionNV
                | op::ExecuteCallableKHR
                | op::EmitMeshTasksEXT
                | op::PredicatedLoadINTEL
                | op::PredicatedStoreINTEL
                | op::EnqueueNodePayloadsAMDX
                | op::NodePayloadArrayLengthAMDX
                | op::IsNodePayloadValidAMDX
                | op::FinishWritingNodePayloadAMDX
        )
}

/// Whether an instruction may give a logical pointer, without variable pointers.
pub(crate) const fn gives_logical_pointers(opcode: u16) -> bool {
    matches!(
        opcode,
        op::Variable
            | op::UntypedVariableKHR
            | op::AccessChain
            | op::InBoundsAccessChain
            | op::UntypedAccessChainKHR
            | op::UntypedInBoundsAccessChainKHR
            | op::RawAccessChainNV
            | op::FunctionParameter
            | op::ImageTexelPointer
            | op::UntypedImageTexelPointerEXT
            | op::BufferPointerEXT
            | op::CopyObject
            | op::Undef
            | op::ConstantFunctionPointerINTEL
            | op::AllocateNodePayloadsAMDX
    )
}

/// For an instruction that chooses among pointers. No option relaxes this.
#[inline(always)]
pub(crate) fn check_choice(cx: &Checker<'_>, inst: &Inst<'_>, pointer: Ty<'_>) {
    if cx.addressing_model() == addressing_model::Logical
        && !cx.has(capability::VariablePointersStorageBuffer)
    {
        let inst = *inst;
        seldom(move || {
            let action = format_args!("choose among pointers without variable pointers");
            report_pointer(cx, &inst, inst.into(), action).offer_variable_pointers(pointer.storage)
        });
    }
}

#[cold]
fn report_pointer<'m>(
    cx: &Checker<'m>,
    inst: &Inst<'_>,
    place: Place,
    action: Arguments<'_>,
) -> Draft<'m> {
    report!(
        cx,
        place,
        LOGICAL_POINTER.once(inst.at),
        "under logical addressing, {} may not {action}",
        inst.name()
    )
}

/// Called for a logical pointer that an instruction does not take as a matter of course.
pub(crate) fn check_operand(cx: &Checker<'_>, pointer: Operand<'_>) {
    let storage = pointer.ty().storage;
    let takes_variable_ones = matches!(
        pointer.inst.opcode,
        op::ReturnValue
            | op::PtrAccessChain
            | op::UntypedPtrAccessChainKHR
            | op::PtrEqual
            | op::PtrNotEqual
            | op::PtrDiff
            | op::Select
            | op::Phi
    );
    if !(cx.relaxes_pointers() || (takes_variable_ones && has_variable_pointers(cx, storage))) {
        report_pointer(
            cx,
            &pointer.inst,
            pointer.into(),
            format_args!("take a pointer into {storage}"),
        )
        .offer_variable_pointers(takes_variable_ones.then_some(storage));
    }
}

/// The same for its result.
pub(crate) fn check_result(cx: &Checker<'_>, inst: &Inst<'_>) {
    let storage = inst.result().ty().storage;
    let gives_variable_ones = gives_variable_pointers(inst.opcode) || inst.opcode == op::Function;
    if !(cx.relaxes_pointers() || (gives_variable_ones && has_variable_pointers(cx, storage))) {
        report_pointer(
            cx,
            inst,
            inst.result().into(),
            format_args!("give a pointer into {storage}"),
        )
        .offer_variable_pointers(gives_variable_ones.then_some(storage));
    }
}

/// Checks where a pointer that is accessed comes from, under the `Logical` addressing model. No
/// option relaxes this.
pub(super) fn check_accessed_origin(cx: &Checker<'_>, pointer: Operand<'_>) {
    let origin = pointer.origin();
    let is_variable =
        gives_variable_pointers(origin) && cx.has(capability::VariablePointersStorageBuffer);
    let is_logical = gives_logical_pointers(origin) && origin != op::Undef;
    if !is_logical && !is_variable {
        report!(
            cx,
            pointer,
            LOGICAL_POINTER.once(pointer.def().at),
            "{pointer} comes from {}, so under logical addressing it cannot be accessed",
            pointer.definition().name()
        )
        .origin(pointer);
    }
}
