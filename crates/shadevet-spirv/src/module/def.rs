//! What an id is.

use std::cell::Cell;

use bitflags::bitflags;

use super::TypeIndex;
use crate::grammar::{StorageClass, op};

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Flags: u16 {
        const TYPE = 1 << 0;
        /// Neither a type nor a value: a label, a string, an import, a decoration group.
        const UNTYPED = 1 << 1;
        /// A value whose result type is not a type that was declared before it.
        const UNRESOLVED = 1 << 2;
        const NON_SEMANTIC = 1 << 3;
        /// A value of an 8- or 16-bit type that the module may only store and convert.
        const SMALL = 1 << 4;
        /// A logical pointer, or the type of one.
        const POINTER = 1 << 5;
        /// Only some instructions may use it, depending on what it is.
        const RESTRICTED = 1 << 6;
        const FUNCTION = 1 << 7;
        const CONSTANT = 1 << 8;
        const SPECIALIZED = 1 << 9;
        /// A pointer type named by `OpTypeForwardPointer`.
        const FORWARD = 1 << 10;
        /// A value decorated `RelaxedPrecision`.
        const RELAXED = 1 << 11;

        // The walk's own notes. They share the word so that one test covers a use of the id.

        /// Its fault has been reported. Instructions that use it are not checked further.
        const BROKEN = 1 << 12;
        /// A watched global that the current function has not used yet.
        const UNUSED = 1 << 13;
        /// A value whose instruction is at fault. It keeps its declared type, but its opcode is not
        /// to be trusted.
        const SUSPECT = 1 << 14;
        const NOTES = Self::BROKEN.bits() | Self::UNUSED.bits() | Self::SUSPECT.bits();
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Def {
    /// The offset of the defining instruction; 0 if there is none.
    pub(crate) at: u32,
    pub(crate) value_type: TypeIndex,
    /// The block whose dominance decides where the id may be used.
    pub(crate) block: u32,
    /// One fact that depends on the opcode. The accessors below say which.
    pub(super) detail: u32,
    /// The index of its decoration set.
    pub(super) decorations: u32,
    pub(crate) opcode: u16,
    pub(super) flags: Cell<Flags>,
}

const _: () = assert!(size_of::<Def>() == 24);

impl Def {
    /// The detail of an extended instruction that is not debug information.
    pub(super) const NOT_DEBUG_INFO: u32 = u32::MAX;

    #[inline]
    pub(crate) fn exists(&self) -> bool {
        self.at != 0
    }

    #[inline]
    pub(crate) fn flags(&self) -> Flags {
        self.flags.get()
    }

    #[inline]
    pub(crate) fn has(&self, any: Flags) -> bool {
        self.flags().intersects(any)
    }

    /// Sets or clears one of the walk's notes. An id that is not defined takes none: all such ids
    /// share one record.
    #[inline]
    pub(crate) fn note(&self, note: Flags, is_set: bool) {
        debug_assert!(Flags::NOTES.contains(note));
        if self.exists() {
            self.flags.update(|flags| if is_set { flags | note } else { flags - note });
        }
    }

    #[inline]
    pub(super) fn add(&mut self, flags: Flags) {
        *self.flags.get_mut() |= flags;
    }

    #[inline]
    pub(crate) fn is_variable(&self) -> bool {
        matches!(self.opcode, op::Variable | op::UntypedVariableKHR)
    }

    /// [`TypeIndex::NOTHING`] unless it is a type.
    #[inline]
    pub(crate) fn as_type(&self) -> TypeIndex {
        if self.has(Flags::TYPE) { TypeIndex(self.detail) } else { TypeIndex::NOTHING }
    }

    /// For a variable, its storage class.
    #[inline]
    pub(crate) fn as_variable(&self) -> Option<StorageClass> {
        self.is_variable().then(|| self.detail.into())
    }

    /// Its index among the functions.
    #[inline]
    pub(crate) fn as_function(&self) -> Option<u32> {
        (self.opcode == op::Function).then_some(self.detail)
    }

    /// For a label, its index among the blocks.
    #[inline]
    pub(crate) fn as_block(&self) -> Option<u32> {
        (self.opcode == op::Label).then_some(self.detail)
    }

    /// Its number in `NonSemantic.Shader.DebugInfo` or `OpenCL.DebugInfo.100`.
    #[inline]
    pub(crate) fn as_debug_instruction(&self) -> Option<u32> {
        let is_extended = matches!(self.opcode, op::ExtInst | op::ExtInstWithForwardRefsKHR);
        (is_extended && self.detail != Self::NOT_DEBUG_INFO).then_some(self.detail)
    }

    /// For an `OpConstant`, the first word of its value.
    #[inline]
    pub(crate) fn low_word(&self) -> u32 {
        self.detail
    }
}
