//! Khronos' grammar of SPIR-V. The constants are shared with shadevet's own crates and are not a
//! stable interface.

#[macro_use]
mod kinds;

mod generated;
mod sets;
mod vuids;

use std::borrow::Cow;

pub use generated::constants::*;
pub(crate) use generated::generators::GENERATORS;
pub(crate) use generated::instructions::CORE;
use generated::operand_kinds::KINDS;
pub(crate) use generated::operand_kinds::{EXTENSIONS, Kind};
pub use generated::vuid;
pub use kinds::Extension;
pub(crate) use kinds::{Enumerated, any_of, bits_of};
pub(crate) use sets::InstructionSet;
pub use vuids::Vuid;

/// A module's first word.
pub const MAGIC: u32 = 0x0723_0203;
/// The words before the first instruction: magic number, version, generator, id bound and schema.
pub const HEADER_WORDS: usize = 5;

/// In place of a minor version: never added to the core, or never removed from it.
pub(crate) const NEVER: u8 = u8::MAX;

/// An instruction of the core or of an extended set.
#[derive(Debug)]
pub(crate) struct Instruction {
    pub(crate) opcode: u16,
    pub(crate) name: &'static str,
    pub(crate) aliases: &'static [&'static str],
    /// In the core these include the result type and the result; in an extended set they follow the
    /// number.
    pub(crate) operands: &'static [Operand],
    pub(crate) requires: Requirements,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Operand {
    pub(crate) kind: Kind,
    pub(crate) quantifier: Quantifier,
    /// Empty where the kind says it all.
    pub(crate) name: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Quantifier {
    One,
    Optional,
    Many,
}

/// What a module needs in order to use an instruction or an enumerant.
#[derive(Debug)]
pub(crate) struct Requirements {
    /// The first minor version that has it without an extension.
    pub(crate) since: u8,
    /// The last minor version that has it.
    pub(crate) until: u8,
    /// Any one of these enables it. For a capability, these are the ones it implies.
    pub(crate) capabilities: &'static [Capability],
    /// Any one of these stands in for `since`.
    pub(crate) extensions: &'static [Extension],
}

#[derive(Debug)]
pub(crate) struct OperandKind {
    pub(crate) name: &'static str,
    pub(crate) category: Category,
    /// Sorted by value.
    pub(crate) enumerants: &'static [Enumerant],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Category {
    Id,
    Literal,
    Composite,
    ValueEnum,
    BitEnum,
}

#[derive(Debug)]
pub(crate) struct Enumerant {
    pub(crate) value: u32,
    pub(crate) name: &'static str,
    pub(crate) aliases: &'static [&'static str],
    pub(crate) parameters: &'static [Operand],
    pub(crate) requires: Requirements,
}

impl Instruction {
    pub(crate) const fn is_named(&self, prefix: &str) -> bool {
        let (mut name, mut prefix) = (self.name.as_bytes(), prefix.as_bytes());
        while let ([a, name_rest @ ..], [b, prefix_rest @ ..]) = (name, prefix)
            && *a == *b
        {
            (name, prefix) = (name_rest, prefix_rest);
        }
        prefix.is_empty()
    }
}

impl Enumerant {
    /// Whether any of its parameters is an id.
    pub(crate) fn takes_ids(&self) -> bool {
        self.parameters.iter().any(|parameter| parameter.kind.spec().category == Category::Id)
    }
}

impl Kind {
    /// The name of an enumerant, or else its number.
    pub(crate) fn name_of(self, value: u32) -> Cow<'static, str> {
        self.enumerant(value).map_or_else(|| value.to_string().into(), |found| found.name.into())
    }

    pub(crate) const COUNT: usize = KINDS.len();

    /// Those of the kind with a number, for filling a table by kind.
    pub(crate) const fn enumerants_in_row(row: usize) -> &'static [Enumerant] {
        KINDS[row].enumerants
    }

    pub(crate) const fn spec(self) -> &'static OperandKind {
        &KINDS[self as usize]
    }

    /// The enumerant with this value; for a mask, the value is one bit or zero.
    #[inline]
    pub(crate) fn enumerant(self, value: u32) -> Option<&'static Enumerant> {
        self.position(value).map(|position| &self.spec().enumerants[position])
    }

    /// Where a value is among the kind's enumerants, and in tables that run parallel to them.
    #[inline]
    pub(crate) const fn position(self, value: u32) -> Option<usize> {
        let mut slot = first_slot(self as usize, value);
        while let (kind, position @ ..FREE) = ENUMERANTS[slot] {
            if kind == self as u8 && self.spec().enumerants[position as usize].value == value {
                return Some(position as usize);
            }
            slot = (slot + 1) % ENUMERANT_SLOTS;
        }
        None
    }
}

const ENUMERANT_SLOTS: usize = 1 << 12;
/// In place of a position: the slot is empty.
const FREE: u16 = 1 << 15;

const fn first_slot(kind: usize, value: u32) -> usize {
    ((value ^ (kind as u32) << 24).wrapping_mul(0x9E37_79B1)
        >> (u32::BITS - ENUMERANT_SLOTS.ilog2())) as usize
}

/// A hash table, about a quarter full, of each enumerant's kind and position.
static ENUMERANTS: [(u8, u16); ENUMERANT_SLOTS] = {
    let mut slots = [(0, FREE); _];
    let mut kind = 0;
    while kind < KINDS.len() {
        let mut position = 0;
        while position < KINDS[kind].enumerants.len() {
            let mut slot = first_slot(kind, KINDS[kind].enumerants[position].value);
            while slots[slot].1 != FREE {
                slot = (slot + 1) % ENUMERANT_SLOTS;
            }
            slots[slot] = (kind as u8, position as u16);
            position += 1;
        }
        kind += 1;
    }
    slots
};

/// For each opcode, its index in [`CORE`]; past the end for an opcode that does not exist.
static ROWS: [u16; CORE[CORE.len() - 1].opcode as usize + 1] = {
    let mut rows = [u16::MAX; _];
    let mut row = 0;
    while row < CORE.len() {
        rows[CORE[row].opcode as usize] = row as u16;
        row += 1;
    }
    rows
};

/// The opcode's index in [`CORE`], and in tables that run parallel to it; out of range for an
/// unknown opcode.
#[inline]
pub(crate) const fn row(opcode: u16) -> usize {
    if (opcode as usize) < ROWS.len() { ROWS[opcode as usize] as usize } else { usize::MAX }
}

#[inline]
pub(crate) fn instruction(opcode: u16) -> Option<&'static Instruction> {
    CORE.get(row(opcode))
}

pub(crate) fn opcode_name(opcode: u16) -> &'static str {
    instruction(opcode).map_or("nothing", |found| found.name)
}
