//! What a module's words say: its ids, types, decorations and functions, in flat tables that are
//! filled once and then only read, but for the walk's notes on each id ([`Def::note`]). Nothing here
//! knows a rule.
//!
//! Every lookup is total. An id that is not defined gives a blank record, and a word past an
//! instruction's end is 0.

mod calls;
mod decorations;
mod def;
mod features;
mod flaws;
mod header;
mod id;
mod index;
mod inst;
mod operand;
mod read;
pub(crate) mod shape;
pub(crate) mod stages;
mod types;
mod variable;
pub(crate) mod view;

pub(crate) use self::calls::{CallGraph, EntryPoint, GivenMode, INTERLOCKS, Reach, rows_with};
pub(crate) use self::decorations::{Annotation, Decorations};
pub(crate) use self::def::{Def, Flags};
pub(crate) use self::flaws::{Flaw, Misplacement};
pub(crate) use self::header::{BadHeader, Header};
pub(crate) use self::id::{Id, Member, Name, Place, replace_names};
pub(crate) use self::index::{Block, ById, Function, GLOBAL_BLOCK, Import, Index};
pub(crate) use self::inst::Inst;
pub(crate) use self::operand::{Operand, Operands, Text, text_bytes};
pub(crate) use self::shape::Section;
pub(crate) use self::stages::Stages;
pub(crate) use self::types::{ByType, Class, Holds, Image, Sampled, Ty, Type, TypeIndex};
pub(crate) use self::variable::Variable;
use crate::grammar::{
    AddressingModel, Capability, Extension, HEADER_WORDS, MemoryModel, addressing_model, op,
};

pub(crate) struct Module<'a> {
    pub(crate) words: &'a [u32],
    /// The minor version of SPIR-V in the header.
    pub(crate) minor: u8,
    pub(crate) index: Index,
}

impl<'a> Module<'a> {
    /// Indexes words in this machine's byte order. `index` brings the buffers of an earlier module.
    pub(crate) fn read(words: &'a [u32], header: Header, index: Index) -> Self {
        let mut m = Module { words, minor: header.minor, index };
        read::fill_index(&mut m, header.bound);
        m
    }

    /// Whether every word was read. If not, what seems to be missing may only be unread.
    pub(crate) fn is_whole(&self) -> bool {
        self.index.end as usize == self.words.len()
    }

    /// The instruction that starts at a word; a blank one for 0.
    #[inline(always)]
    pub(crate) fn inst(&self, at: u32) -> Inst<'_> {
        let start = at as usize;
        match self.words.get(start) {
            Some(&first) if at != 0 => {
                let rest = &self.words[start..];
                let words = &rest[..rest.len().min((first >> 16) as usize)];
                Inst::new(self, words, at)
            }
            _ => Inst::new(self, &[], at),
        }
    }

    /// The instructions that start in a range of words.
    #[inline]
    pub(crate) fn instructions_in(
        &self,
        words: std::ops::Range<u32>,
    ) -> impl Iterator<Item = Inst<'_>> {
        let mut at = words.start;
        let end = words.end.min(self.index.end);
        std::iter::from_fn(move || {
            let inst = (at < end).then(|| self.inst(at))?;
            at = inst.end().max(at + 1);
            Some(inst)
        })
    }

    pub(crate) fn instructions(&self) -> impl Iterator<Item = Inst<'_>> {
        self.instructions_in(HEADER_WORDS as u32..self.index.end)
    }

    /// The instructions before the first function.
    pub(crate) fn declarations(&self) -> impl Iterator<Item = Inst<'_>> {
        let end = self.functions().first().map_or(self.index.end, |first| first.words.start);
        self.instructions_in(HEADER_WORDS as u32..end)
    }

    pub(crate) fn functions(&self) -> &[Function] {
        &self.index.functions[1..]
    }

    /// The instructions of the functions whose blocks could be told apart.
    #[inline]
    pub(crate) fn code(&self) -> impl Iterator<Item = (&Function, Inst<'_>)> {
        let functions = self.functions().iter().filter(|function| !function.is_malformed);
        functions.flat_map(|function| {
            self.instructions_in(function.words.clone()).map(move |inst| (function, inst))
        })
    }

    #[inline]
    pub(crate) fn def(&self, id: Id) -> &Def {
        self.index.def(id)
    }

    /// The instruction that defines an id.
    #[inline]
    pub(crate) fn definition(&self, id: Id) -> Inst<'_> {
        self.inst(self.def(id).at)
    }

    /// The function that an id names.
    pub(crate) fn function_named(&self, id: Id) -> Option<&Function> {
        self.def(id).as_function().map(|index| &self.index.functions[index as usize])
    }

    /// The `OpFunctionParameter`s of a function.
    pub(crate) fn parameters_of(&self, function: &Function) -> impl Iterator<Item = Inst<'_>> {
        function.parameters.clone().map(|row| self.inst(self.index.parameters[row as usize]))
    }

    /// The type that an id names.
    #[inline]
    pub(crate) fn ty(&self, id: Id) -> Ty<'_> {
        self.type_at(self.def(id).as_type())
    }

    /// The type of the value that an id names.
    #[inline(always)]
    pub(crate) fn type_of(&self, id: Id) -> Ty<'_> {
        self.type_at(self.def(id).value_type)
    }

    #[inline]
    pub(crate) fn type_at(&self, index: TypeIndex) -> Ty<'_> {
        Ty::new(self, &self.index.types[index])
    }

    /// The types in order, so each after its parts, except for pointers that are declared forward.
    pub(crate) fn types(&self) -> impl DoubleEndedIterator<Item = Ty<'_>> + Clone {
        self.index.types.iter().skip(1).map(|record| Ty::new(self, record))
    }

    /// The variables outside functions.
    pub(crate) fn globals(&self) -> impl Iterator<Item = Variable<'_>> + Clone {
        self.index.globals.iter().map(|&at| Variable::of(self.inst(at)))
    }

    /// The variable that an id names.
    #[inline(always)]
    pub(crate) fn variable(&self, id: Id) -> Option<Variable<'_>> {
        let def = self.def(id);
        let storage = def.as_variable()?;
        let inst = self.inst(def.at);
        Some(match def.opcode {
            op::Variable => {
                Variable { inst, id, storage, data: self.type_at(def.value_type).pointee() }
            }
            _ => Variable::of(inst),
        })
    }

    /// The value of an integer constant that cannot be specialized, without sign extension.
    #[inline(always)]
    pub(crate) fn constant(&self, id: Id) -> Option<u64> {
        let def = self.def(id);
        let ty = self.type_at(def.value_type);
        match def.opcode {
            op::Constant if ty.width <= 32 => ty.is(Class::INT).then_some(def.low_word().into()),
            op::Constant | op::ConstantNull => {
                ty.is(Class::INT).then(|| self.inst(def.at).literal())
            }
            _ => None,
        }
    }

    /// The same for a constant of 32 bits.
    pub(crate) fn constant32(&self, id: Id) -> Option<u32> {
        self.constant(id).filter(|_| self.type_of(id).width == 32).map(|value| value as u32)
    }

    /// Like [`constant`](Self::constant), with the bits read as two's complement.
    pub(crate) fn signed_constant(&self, id: Id) -> Option<i64> {
        let is_wide = self.type_of(id).width > 32;
        self.constant(id).map(|value| if is_wide { value as i64 } else { i64::from(value as i32) })
    }

    #[inline]
    pub(crate) fn has(&self, capability: Capability) -> bool {
        self.index.features.has_capability(capability)
    }

    pub(crate) fn has_any(&self, capabilities: &[Capability]) -> bool {
        capabilities.iter().any(|&capability| self.has(capability))
    }

    /// The same for some of the first 64 capabilities, each as the bit of its number.
    #[inline]
    pub(crate) fn has_any_of_core(&self, capabilities: u64) -> bool {
        self.index.features.has_any_of_core(capabilities)
    }

    pub(crate) fn has_extension(&self, extension: Extension) -> bool {
        self.index.features.has_extension(extension)
    }

    #[inline]
    pub(crate) fn addressing_model(&self) -> AddressingModel {
        self.index.features.addressing_model
    }

    pub(crate) fn memory_model(&self) -> MemoryModel {
        self.index.features.memory_model
    }

    /// Whether pointers are abstract, as in shaders; only `PhysicalStorageBuffer` ones may then be
    /// addresses.
    #[inline]
    pub(crate) fn is_logical(&self) -> bool {
        matches!(
            self.addressing_model(),
            addressing_model::Logical | addressing_model::PhysicalStorageBuffer64
        )
    }

    /// The width of `size_t` in a kernel.
    pub(crate) fn address_width(&self) -> Option<u32> {
        match self.addressing_model() {
            addressing_model::Physical32 => Some(32),
            addressing_model::Physical64 => Some(64),
            _ => None,
        }
    }

    /// The width of a bindless image's or sampler's handle, if it is declared in its place.
    pub(crate) fn handle_width(&self) -> Option<u32> {
        let declaration = self.inst(self.inst(self.index.features.memory_model_at).end());
        let view::SamplerImageAddressingModeNV { bit_width } = declaration.view();
        (declaration.opcode == op::SamplerImageAddressingModeNV).then(|| bit_width.get())
    }
}
