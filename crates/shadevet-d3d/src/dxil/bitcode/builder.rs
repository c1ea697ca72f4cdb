//! Turns the file's numbers for types, values and metadata into the module's ids.

use foldhash::HashMap;

use super::stream::{Read, refuse};
use crate::dxil::module::{Id, MetadataId, Module, Span, TypeId, Value, ValueId, ValueKind};

#[derive(Default)]
pub(super) struct Buffers {
    /// By their numbers in the file.
    pub(super) types: Vec<TypeId>,
    /// Named structs that were used before their records.
    pub(super) promised_types: HashMap<u64, TypeId>,
    pub(super) type_list: Vec<TypeId>,
    /// Values that were used before their records, with the types that they must have.
    promised_values: Vec<(ValueId, TypeId)>,
    /// The names of the kinds of attachment.
    pub(super) kinds: HashMap<u32, Span>,
}

impl Buffers {
    /// Checks the type of a value now if it is known, and otherwise later.
    #[inline(always)]
    fn expect_type(&mut self, known: Option<&Value>, id: ValueId, ty: TypeId) -> Read<ValueId> {
        match known {
            Some(value) if value.ty != ty => return wrong_type(),
            Some(_) => {}
            None => self.promised_values.push((id, ty)),
        }
        Ok(id)
    }
}

/// The file numbers a function's own values, and its metadata, from where the module's end.
#[derive(Clone, Copy, Default)]
pub(super) struct Numbering {
    /// How many the module has.
    shared: u32,
    /// How many earlier functions have.
    skipped: u32,
}

impl Numbering {
    /// For a function that starts when a table has this many rows.
    pub(super) fn enter_function(&mut self, rows: usize, is_first: bool) {
        if is_first {
            self.shared = rows as u32;
        }
        self.skipped = rows as u32 - self.shared;
    }

    #[inline]
    fn id(self, number: u32) -> u32 {
        number.saturating_add(if number < self.shared { 0 } else { self.skipped })
    }

    /// Metadata, as the operand of an instruction.
    fn operand(self, number: u32) -> ValueId {
        ValueId(self.id(number) | ValueId::METADATA_BIT)
    }
}

pub(super) struct Builder<'a> {
    pub(super) module: &'a mut Module,
    pub(super) buffers: &'a mut Buffers,
    pub(super) values: Numbering,
    pub(super) metadata: Numbering,
}

impl<'a> Builder<'a> {
    pub(super) fn new(module: &'a mut Module, buffers: &'a mut Buffers) -> Self {
        module.reset();
        buffers.types.clear();
        buffers.promised_types.clear();
        buffers.promised_values.clear();
        buffers.kinds.clear();
        Builder { module, buffers, values: Numbering::default(), metadata: Numbering::default() }
    }

    pub(super) fn text(&mut self, characters: &[u64]) -> Span {
        Span::push(&mut self.module.text, characters.iter().map(|&character| character as u8))
    }

    #[inline]
    pub(super) fn ty(&self, number: u64) -> Read<TypeId> {
        match self.buffers.types.get(number as u32 as usize) {
            Some(&ty) => Ok(ty),
            None => refuse(format_args!("type {number} is not defined")),
        }
    }

    /// The number that the file gives to the next value.
    #[inline]
    pub(super) fn next_number(&self) -> u32 {
        self.module.values.len() as u32 - self.values.skipped
    }

    #[inline]
    pub(super) fn add_value(&mut self, ty: TypeId, kind: ValueKind) -> ValueId {
        self.module.values.push(Value { ty, kind })
    }

    /// A value that has been defined.
    #[inline(always)]
    pub(super) fn earlier_value(&self, number: u32) -> Option<(ValueId, TypeId)> {
        let id = ValueId(self.values.id(number));
        Some((id, self.module.values.get(id)?.ty))
    }

    /// A value of a known type, which may be defined later.
    #[inline(always)]
    pub(super) fn value(&mut self, number: u32, ty: TypeId) -> Read<ValueId> {
        let id = ValueId(self.values.id(number));
        self.buffers.expect_type(self.module.values.get(id), id, ty)
    }

    /// Adds such a value to the operands, or else metadata if the type says so.
    #[inline(always)]
    pub(super) fn push_operand(&mut self, number: u32, ty: TypeId) -> Read<()> {
        let value = match ty {
            TypeId::METADATA => self.metadata.operand(number),
            _ => self.value(number, ty)?,
        };
        self.module.operands.push(value);
        Ok(())
    }

    /// The same for the arguments of a call, which count back from the next value.
    #[inline(always)]
    pub(super) fn push_arguments(&mut self, distances: &[u64], parameters: Span) -> Read<()> {
        let (next, numbering) = (self.next_number(), self.values);
        let Module { types, values, operands, .. } = &mut *self.module;
        for (&distance, &ty) in distances.iter().zip(types.list(parameters)) {
            let number = next.wrapping_sub(distance as u32);
            let id = ValueId(numbering.id(number));
            operands.push(match ty {
                TypeId::METADATA => self.metadata.operand(number),
                _ => self.buffers.expect_type(values.get(id), id, ty)?,
            });
        }
        Ok(())
    }

    /// Checks that the values that were used early have come.
    pub(super) fn keep_promises(&mut self) -> Read<()> {
        for (id, ty) in self.buffers.promised_values.drain(..) {
            match self.module.values.get(id) {
                Some(value) if value.ty != ty => return wrong_type(),
                Some(_) => {}
                None => return refuse("a value is used, but never defined"),
            }
        }
        Ok(())
    }

    pub(super) fn metadata_id(&self, number: u64) -> MetadataId {
        MetadataId(self.metadata.id(number as u32))
    }

    pub(super) fn defined_metadata(&self, id: MetadataId) -> Read<MetadataId> {
        if id.index() >= self.module.metadata.len() {
            return refuse(format_args!("metadata !{} is used, but never defined", id.0));
        }
        Ok(id)
    }
}

#[cold]
fn wrong_type<T>() -> Read<T> {
    refuse("an operand does not have the type that its place needs")
}

#[cold]
pub(super) fn too_short<T>(what: &str) -> Read<T> {
    refuse(format_args!("the record of {what} has the wrong number of operands"))
}

/// Integers keep their sign in bit 0.
pub(super) fn signed(word: u64) -> u64 {
    match word {
        1 => 1 << 63,
        _ if word & 1 == 0 => word >> 1,
        _ => (word >> 1).wrapping_neg(),
    }
}

pub(super) fn alignment(word: u64) -> Read<u8> {
    const LARGEST: u64 = 30;
    if word > LARGEST {
        return refuse(format_args!("an alignment of 2^{} is too large", word - 1));
    }
    Ok(word as u8)
}
