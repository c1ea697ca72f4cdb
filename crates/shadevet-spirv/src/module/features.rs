//! The capabilities, extensions and models that a module declares.

use crate::grammar::{
    AddressingModel, Capability, EXTENSIONS, Enumerated, Extension, Kind, MemoryModel,
};

const CAPABILITY_WORDS: usize = {
    let all = Kind::Capability.spec().enumerants;
    all[all.len() - 1].value as usize / 64 + 1
};

pub(crate) struct Features {
    capabilities: [u64; CAPABILITY_WORDS],
    extensions: [u64; EXTENSIONS.len() / 64 + 1],
    pub(crate) addressing_model: AddressingModel,
    pub(crate) memory_model: MemoryModel,
    /// The offset of `OpMemoryModel`; 0 if there is none.
    pub(crate) memory_model_at: u32,
}

impl Default for Features {
    fn default() -> Self {
        const UNDECLARED: u32 = u32::MAX;
        Features {
            capabilities: [0; _],
            extensions: [0; _],
            addressing_model: UNDECLARED.into(),
            memory_model: UNDECLARED.into(),
            memory_model_at: 0,
        }
    }
}

#[inline]
fn has_bit(set: &[u64], bit: usize) -> bool {
    set.get(bit / 64).is_some_and(|word| word >> (bit % 64) & 1 != 0)
}

fn set_bit(set: &mut [u64], bit: usize) {
    set[bit / 64] |= 1 << (bit % 64);
}

impl Features {
    #[inline]
    pub(super) fn has_capability(&self, capability: Capability) -> bool {
        has_bit(&self.capabilities, capability.word() as usize)
    }

    #[inline]
    pub(super) fn has_any_of_core(&self, capabilities: u64) -> bool {
        self.capabilities[0] & capabilities != 0
    }

    pub(super) fn has_extension(&self, extension: Extension) -> bool {
        has_bit(&self.extensions, extension.index())
    }

    /// Adds a capability and those that it implies. The recursion is as deep as the grammar, not
    /// the input.
    pub(super) fn add_capability(&mut self, capability: Capability) {
        if let Some(known) = capability.spec().filter(|_| !self.has_capability(capability)) {
            set_bit(&mut self.capabilities, capability.word() as usize);
            known.requires.capabilities.iter().for_each(|&implied| self.add_capability(implied));
        }
    }

    /// Adds an extension. One that we do not know is allowed, and enables nothing.
    pub(super) fn add_extension(&mut self, name: &[u8]) {
        if let Some(extension) = Extension::named(name) {
            set_bit(&mut self.extensions, extension.index());
        }
    }
}
