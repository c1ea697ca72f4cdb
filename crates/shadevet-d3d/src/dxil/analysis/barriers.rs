//! What a barrier's flags ask of the shader around it.

use super::calls::Call;
use crate::dxil::module::Module;
use crate::dxil::tables::Opcode;

/// The bits of `Barrier`.
pub(crate) mod mode {
    pub(crate) const DEVICE_UAVS: u64 = 2;
    pub(crate) const GROUP_UAVS: u64 = 4;
    pub(crate) const GROUP_SHARED: u64 = 8;
}

/// The memory that a later barrier orders.
pub(crate) mod memory {
    pub(crate) const UAVS: u64 = 1;
    pub(crate) const GROUP_SHARED: u64 = 2;
    pub(crate) const RECORDS: u64 = 4 | 8;
    /// Stands for whatever memory the stage has.
    pub(crate) const ALL: u64 = 15;
}

/// Whom it orders the memory for.
pub(crate) mod semantics {
    pub(crate) const GROUP_SYNC: u64 = 1;
    pub(crate) const GROUP: u64 = 2;
    pub(crate) const DEVICE: u64 = 4;
    pub(crate) const REORDER: u64 = 8;
}

#[derive(Default)]
pub(crate) struct Barrier {
    pub(crate) needs_group: bool,
    pub(crate) needs_node: bool,
    pub(crate) needs_reordering: bool,
    /// Whether a linker can rewrite it as `Barrier`.
    pub(crate) is_translatable: bool,
}

impl Barrier {
    /// Flags that are not constant ask for nothing.
    #[inline]
    pub(crate) fn of(module: &Module, call: Call<'_>) -> Option<Barrier> {
        match call.opcode {
            Opcode::Barrier => {
                let mode = module.integer(call.argument("barrierMode").value);
                let needs_group = mode.is_some_and(|mode| mode != mode::DEVICE_UAVS);
                Some(Barrier { needs_group, is_translatable: true, ..Barrier::default() })
            }
            Opcode::BarrierByMemoryType
            | Opcode::BarrierByMemoryHandle
            | Opcode::BarrierByNodeRecordHandle => Some(Self::by_memory(module, call)),
            _ => None,
        }
    }

    fn by_memory(module: &Module, call: Call<'_>) -> Barrier {
        let constant = |name| module.integer(call.find(name)?.value);

        let semantics = constant("semanticFlags").unwrap_or(0);
        let memory = constant("memoryTypeFlags").unwrap_or(0);
        let named = if memory == memory::ALL { 0 } else { memory };
        let is_on_record = call.opcode == Opcode::BarrierByNodeRecordHandle;

        let fences_uavs =
            memory & memory::UAVS != 0 && semantics & (semantics::GROUP | semantics::DEVICE) != 0;
        let does_something = fences_uavs
            || memory & memory::GROUP_SHARED != 0
            || semantics & semantics::GROUP_SYNC != 0;
        Barrier {
            needs_group: named & memory::GROUP_SHARED != 0
                || semantics & (semantics::GROUP_SYNC | semantics::GROUP) != 0,
            needs_node: is_on_record || named & memory::RECORDS != 0,
            needs_reordering: !is_on_record && semantics & semantics::REORDER != 0,
            is_translatable: does_something
                && semantics < semantics::REORDER
                && named & !(memory::UAVS | memory::GROUP_SHARED) == 0,
        }
    }
}
