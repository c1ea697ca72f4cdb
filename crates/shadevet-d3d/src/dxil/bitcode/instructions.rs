//! Reads one instruction. It checks what the result's type depends on, and leaves the rest to
//! rules.

use super::builder::{Builder, alignment, signed, too_short};
use super::codes::function as code;
use super::stream::{Read, refuse};
use crate::dxil::module::instruction::ATOMIC_OPERATIONS;
use crate::dxil::module::{Binary, Cast, Op, Type, TypeId, ValueId, space};

/// Orderings of atomics.
const MONOTONIC: u64 = 2;
const SEQUENTIAL: u64 = 6;

/// A record that is being taken apart. Operands and numbers go straight to the module's pools.
pub(super) struct Decoder<'a, 'm> {
    pub(super) builder: &'a mut Builder<'m>,
    pub(super) words: &'a [u64],
    pub(super) blocks: u32,
    /// Those of the instruction.
    pub(super) flags: u8,
    pub(super) alignment: u8,
}

impl Decoder<'_, '_> {
    #[inline(always)]
    pub(super) fn decode(&mut self, code: u32) -> Read<(Op, TypeId)> {
        let (op, ty) = match code {
            code::CALL => (Op::Call, self.call()?),
            code::BINARY => self.binary()?,
            code::CAST => self.cast()?,
            code::COMPARE => self.compare()?,
            code::SELECT => (Op::Select, self.select()?),
            code::GEP => (Op::GetElementPtr, self.element_pointer()?),
            code::EXTRACT_VALUE => {
                let aggregate = self.typed()?;
                (Op::ExtractValue, self.indices(aggregate)?)
            }
            code::INSERT_VALUE => (Op::InsertValue, self.insert_value()?),
            code::EXTRACT_ELEMENT | code::INSERT_ELEMENT | code::SHUFFLE => self.lanes(code)?,
            code::ALLOCA => (Op::Alloca, self.alloca()?),
            code::LOAD | code::ATOMIC_LOAD => (Op::Load, self.load(code == code::ATOMIC_LOAD)?),
            code::STORE | code::ATOMIC_STORE => {
                (Op::Store, self.store(code == code::ATOMIC_STORE)?)
            }
            code::CMPXCHG => (Op::CmpXchg, self.exchange()?),
            code::ATOMIC_RMW => self.modify()?,
            code::FENCE => (Op::Fence, self.ordering().map(|()| TypeId::VOID)?),
            code::PHI => (Op::Phi, self.phi()?),
            code::RET | code::BR | code::SWITCH | code::UNREACHABLE => {
                (self.terminator(code)?, TypeId::VOID)
            }
            _ => return refuse(format_args!("DXIL has no instruction of code {code}")),
        };
        if !self.words.is_empty() {
            return too_short("an instruction");
        }

        Ok((op, ty))
    }

    #[inline(always)]
    fn word(&mut self) -> Read<u64> {
        self.words.split_off_first().map_or_else(|| too_short("an instruction"), |&word| Ok(word))
    }

    #[inline(always)]
    fn ty(&mut self) -> Read<TypeId> {
        let number = self.word()?;
        self.builder.ty(number)
    }

    /// Operands count back from the next value.
    #[inline(always)]
    fn relative(&mut self) -> Read<u32> {
        Ok(self.builder.next_number().wrapping_sub(self.word()? as u32))
    }

    /// A value that is followed by its type if it is defined later.
    #[inline(always)]
    fn value_and_type(&mut self) -> Read<(ValueId, TypeId)> {
        let number = self.relative()?;
        if let Some(earlier) = self.builder.earlier_value(number) {
            return Ok(earlier);
        }
        let ty = self.ty()?;
        Ok((self.builder.value(number, ty)?, ty))
    }

    #[inline(always)]
    fn typed(&mut self) -> Read<TypeId> {
        let (value, ty) = self.value_and_type()?;
        self.builder.module.operands.push(value);
        Ok(ty)
    }

    #[inline(always)]
    fn operand(&mut self, ty: TypeId) -> Read<()> {
        let number = self.relative()?;
        self.numbered(number, ty)
    }

    #[inline(always)]
    fn numbered(&mut self, number: u32, ty: TypeId) -> Read<()> {
        self.builder.push_operand(number, ty)
    }

    #[inline(always)]
    fn block(&mut self) -> Read<()> {
        let block = self.word()? as u32;
        if block >= self.blocks {
            return refuse(format_args!(
                "block {block} is named, but the function has {}",
                self.blocks
            ));
        }
        self.builder.module.numbers.push(block);
        Ok(())
    }

    #[inline(always)]
    fn optional_flags(&mut self) {
        self.flags = self.words.split_off_first().map_or(0, |&flags| flags as u8);
    }

    #[inline(always)]
    fn call(&mut self) -> Read<TypeId> {
        const STATES_TYPE: u32 = 1 << 15;
        let attributes = self.word()? as u32;
        let convention = self.word()? as u32;
        self.builder.module.numbers.extend_from_slice(&[attributes, convention & !STATES_TYPE]);

        let stated = if convention & STATES_TYPE != 0 { Some(self.ty()?) } else { None };
        let (callee, pointer) = self.value_and_type()?;
        let types = &self.builder.module.types;
        let called =
            types.pointee(pointer).filter(|&called| stated.is_none_or(|stated| stated == called));
        let Some(Type::Function { result, parameters, is_variadic }) =
            called.map(|called| types[called])
        else {
            return refuse("what is called is no function of the type that the call states");
        };

        let arguments = &self.words[..parameters.len().min(self.words.len())];
        self.builder.push_arguments(arguments, parameters)?;
        match self.words.get(parameters.len()..) {
            Some(rest) => self.words = rest,
            None => return too_short("an instruction"),
        }
        while is_variadic && !self.words.is_empty() {
            self.typed()?;
        }
        self.builder.module.operands.push(callee);
        Ok(result)
    }

    #[inline(always)]
    fn binary(&mut self) -> Read<(Op, TypeId)> {
        let ty = self.typed()?;
        self.operand(ty)?;
        let row = Binary::ALL.get(self.word()? as usize);
        self.optional_flags();
        self.words = &[];

        let types = &self.builder.module.types;
        match row {
            Some(&(binary, _, for_floats))
                if types.has_integers(ty) || (types.has_floats(ty) && for_floats.is_some()) =>
            {
                Ok((Op::Binary(binary), ty))
            }
            _ => refuse("an arithmetic operation does not exist for its operands' type"),
        }
    }

    #[inline(always)]
    fn cast(&mut self) -> Read<(Op, TypeId)> {
        self.typed()?;
        let ty = self.ty()?;
        match Cast::ALL.get(self.word()? as usize) {
            Some(&(cast, _)) => Ok((Op::Cast(cast), ty)),
            None => refuse("a cast is of no known kind"),
        }
    }

    #[inline(always)]
    fn compare(&mut self) -> Read<(Op, TypeId)> {
        let ty = self.typed()?;
        self.operand(ty)?;
        let predicate = self.word()?.try_into().unwrap_or(u8::MAX);
        if self.builder.module.types.has_floats(ty) {
            self.optional_flags();
        }

        let types = &mut self.builder.module.types;
        let result = types.lanes(ty).map_or(TypeId::I1, |length| {
            types.intern(Type::Vector { element: TypeId::I1, length })
        });
        Ok((Op::Compare(predicate), result))
    }

    fn select(&mut self) -> Read<TypeId> {
        let start = self.builder.module.operands.len();
        let ty = self.typed()?;
        self.operand(ty)?;
        self.typed()?;
        self.words = &[];

        self.builder.module.operands[start..].rotate_right(1);
        Ok(ty)
    }

    fn element_pointer(&mut self) -> Read<TypeId> {
        self.flags = (self.word()? != 0).into();
        let stated = self.ty()?;
        let base = self.typed()?;
        self.builder.check_pointee(base, stated)?;

        let first_index = self.builder.module.operands.len();
        while !self.words.is_empty() {
            self.typed()?;
        }
        match self.builder.indexed_pointer(base, first_index) {
            Some(ty) => Ok(ty),
            None => refuse("the indices of a `getelementptr` do not fit its type"),
        }
    }

    /// Gives the type that they select.
    #[inline(always)]
    fn indices(&mut self, mut ty: TypeId) -> Read<TypeId> {
        loop {
            let index = self.word()?;
            let types = &self.builder.module.types;
            let is_inside = types.lanes(ty).is_none() && Some(index) < types.part_count(ty);
            let Some(part) = types.part(ty, index).filter(|_| is_inside) else {
                return refuse(format_args!(
                    "index {index} selects nothing in a struct or an array"
                ));
            };

            ty = part;
            self.builder.module.numbers.push(index as u32);
            if self.words.is_empty() {
                return Ok(ty);
            }
        }
    }

    fn insert_value(&mut self) -> Read<TypeId> {
        let aggregate = self.typed()?;
        let inserted = self.typed()?;
        if self.indices(aggregate)? != inserted {
            return refuse("`insertvalue` inserts a value of the wrong type");
        }
        Ok(aggregate)
    }

    fn lanes(&mut self, code: u32) -> Read<(Op, TypeId)> {
        let vector = self.typed()?;
        let Type::Vector { element, .. } = self.builder.module.types[vector] else {
            return refuse("a vector instruction has an operand that is no vector");
        };

        let (op, ty) = match code {
            code::EXTRACT_ELEMENT => (Op::ExtractElement, element),
            code::INSERT_ELEMENT => self.operand(element).map(|()| (Op::InsertElement, vector))?,
            _ => self.operand(vector).map(|()| (Op::ShuffleVector, vector))?,
        };
        let selector = self.typed()?;
        self.words = &[];

        let types = &mut self.builder.module.types;
        Ok(match (op, types.lanes(selector)) {
            (Op::ShuffleVector, Some(length)) => {
                (op, types.intern(Type::Vector { element, length }))
            }
            _ => (op, ty),
        })
    }

    fn alloca(&mut self) -> Read<TypeId> {
        const IN_ARGUMENT: u64 = 1 << 5;
        const STATES_CONTENT: u64 = 1 << 6;
        let stated = self.ty()?;
        let count_type = self.ty()?;
        let count = self.word()?;
        self.numbered(count as u32, count_type)?;
        let flags = self.word()?;
        self.alignment = alignment(flags & !(IN_ARGUMENT | STATES_CONTENT))?;

        let types = &mut self.builder.module.types;
        match if flags & STATES_CONTENT != 0 { Some(stated) } else { types.pointee(stated) } {
            Some(content) => Ok(types.pointer(content, space::THREAD)),
            None => refuse("an `alloca` gives no pointer"),
        }
    }

    fn load(&mut self, is_atomic: bool) -> Read<TypeId> {
        let pointer = self.typed()?;
        let states_type = self.words.len() == if is_atomic { 5 } else { 3 };
        let ty =
            if states_type { self.ty()? } else { self.builder.module.types.dereferenced(pointer) };
        self.access(pointer, ty, is_atomic)?;
        Ok(ty)
    }

    fn store(&mut self, is_atomic: bool) -> Read<TypeId> {
        let (pointer, pointer_type) = self.value_and_type()?;
        let ty = self.typed()?;
        self.builder.module.operands.push(pointer);
        self.access(pointer_type, ty, is_atomic)?;
        Ok(TypeId::VOID)
    }

    fn access(&mut self, pointer: TypeId, ty: TypeId, is_atomic: bool) -> Read<()> {
        self.builder.check_pointee(pointer, ty)?;
        if !self.builder.module.types.is_data(ty) {
            return refuse("what is loaded or stored is not data");
        }
        self.alignment = alignment(self.word()?)?;
        self.flags = (self.word()? != 0).into();
        if is_atomic { self.ordering() } else { Ok(()) }
    }

    /// An ordering, and the scope that follows it.
    fn ordering(&mut self) -> Read<()> {
        let ordering = self.word()?.min(SEQUENTIAL);
        if ordering < MONOTONIC {
            return refuse("an atomic instruction has no ordering");
        }
        self.builder.module.numbers.push(ordering as u32);
        self.word().map(drop)
    }

    fn exchange(&mut self) -> Read<TypeId> {
        let pointer = self.typed()?;
        let ty = self.typed()?;
        self.operand(ty)?;
        self.builder.check_pointee(pointer, ty)?;
        self.flags = (self.word()? != 0).into();
        self.ordering()?;

        let on_failure = self.word()?.min(SEQUENTIAL);
        let _is_weak = self.word()?;
        let module = &mut *self.builder.module;
        module.numbers.push(on_failure as u32);
        let members = module.types.intern_list(&[ty, TypeId::I1]);
        Ok(module.types.intern(Type::Tuple { members, is_packed: false }))
    }

    fn modify(&mut self) -> Read<(Op, TypeId)> {
        let pointer = self.typed()?;
        let ty = self.builder.module.types.dereferenced(pointer);
        self.builder.check_pointee(pointer, ty)?;
        self.operand(ty)?;

        let operation = self.word()?;
        if operation >= ATOMIC_OPERATIONS.len() as u64 {
            return refuse(format_args!("there is no atomic operation {operation}"));
        }
        self.flags = (self.word()? != 0).into();
        self.ordering()?;
        Ok((Op::AtomicRmw(operation as u8), ty))
    }

    fn phi(&mut self) -> Read<TypeId> {
        let ty = self.ty()?;
        while let Some(&distance) = self.words.split_off_first() {
            self.numbered(self.builder.next_number().wrapping_sub(signed(distance) as u32), ty)?;
            self.block()?;
        }
        Ok(ty)
    }

    fn terminator(&mut self, code: u32) -> Read<Op> {
        match code {
            code::RET => {
                if !self.words.is_empty() {
                    self.typed()?;
                }
                Ok(Op::Ret)
            }
            code::BR => {
                self.block()?;
                if !self.words.is_empty() {
                    self.block()?;
                    self.operand(TypeId::I1)?;
                }
                Ok(Op::Br)
            }
            code::SWITCH => {
                let ty = self.ty()?;
                self.operand(ty)?;
                self.block()?;
                while let Some(&case) = self.words.split_off_first() {
                    self.numbered(case as u32, ty)?;
                    self.block()?;
                }
                Ok(Op::Switch)
            }
            _ => {
                self.words = &[];
                Ok(Op::Unreachable)
            }
        }
    }
}
