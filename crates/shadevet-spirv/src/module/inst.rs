//! One instruction, as a borrowed run of words.

use super::view::View;
use super::{Id, Module, Operand, Operands, Place, shape, view};
use crate::grammar::{InstructionSet, op, opcode_name};

/// After the opcode, the result type and the result.
const FIRST_INPUT: usize = 3;

#[derive(Clone, Copy)]
pub(crate) struct Inst<'m> {
    pub(crate) m: &'m Module<'m>,
    pub(crate) words: &'m [u32],
    /// The offset of the instruction's first word.
    pub(crate) at: u32,
    pub(crate) opcode: u16,
    /// How much later than usual its operands start: see [`embedded`](Self::embedded).
    pub(super) shift: u16,
}

impl<'m> Inst<'m> {
    #[inline]
    pub(crate) fn new(m: &'m Module<'m>, words: &'m [u32], at: u32) -> Self {
        Self::with_opcode(m, words, at, words.first().map_or(0, |&first| first as u16))
    }

    /// For a caller that knows the opcode at compile time.
    #[inline]
    pub(crate) fn with_opcode(m: &'m Module<'m>, words: &'m [u32], at: u32, opcode: u16) -> Self {
        Inst { m, words, at, opcode, shift: 0 }
    }

    /// The operation inside an `OpSpecConstantOp` or `OpExtInst`, seen as an instruction of its
    /// own, so that the same rules serve for it.
    #[inline(always)]
    pub(crate) fn embedded(&self) -> Self {
        match self.opcode {
            op::SpecConstantOp => {
                let view::SpecConstantOp { opcode } = self.view();
                Inst { opcode: opcode.get() as u16, shift: 1, ..*self }
            }
            _ => Inst { shift: 2, ..*self },
        }
    }

    /// Its operands by name. Opcodes whose operands lie alike may share a view.
    #[inline(always)]
    pub(crate) fn view<V: View<'m>>(&self) -> V {
        V::of(self)
    }

    #[inline]
    pub(crate) fn exists(&self) -> bool {
        self.at != 0
    }

    /// The offset of the next instruction.
    #[inline]
    pub(crate) fn end(&self) -> u32 {
        self.at + self.words.len() as u32
    }

    /// The operand at a word. This is for the decoder: rules use views.
    #[inline(always)]
    pub(crate) fn operand_at<T>(&self, word: usize) -> Operand<'m, T> {
        Operand::new(self, word)
    }

    /// The result of an instruction that has a result type, as that type's operand.
    #[inline(always)]
    pub(crate) fn result(&self) -> Operand<'m> {
        self.operand_at(1).into_result_type()
    }

    /// The result id of an instruction that has a result type.
    #[inline(always)]
    pub(crate) fn defined(&self) -> Operand<'m> {
        self.operand_at(2)
    }

    /// The result id of an instruction that has no result type: a type, a label, an import.
    #[inline(always)]
    pub(crate) fn declared(&self) -> Operand<'m> {
        self.operand_at(1)
    }

    /// The result id of any instruction that has one.
    pub(crate) fn any_result(&self) -> Option<Operand<'m>> {
        let word = shape::of(self.opcode).result_word;
        (word != 0).then(|| self.operand_at(word.into()))
    }

    pub(crate) fn has_result_type(&self) -> bool {
        shape::of(self.opcode).has_result_type()
    }

    /// The operands after the result, in an instruction that has a result type.
    #[inline(always)]
    pub(crate) fn inputs(&self) -> Operands<'m> {
        self.operands_from(FIRST_INPUT)
    }

    /// The first few of those.
    #[inline(always)]
    pub(crate) fn first_inputs<const N: usize>(&self) -> [Operand<'m>; N] {
        let inputs = self.inputs();
        std::array::from_fn(|index| inputs.at(index))
    }

    /// The operands of an instruction that has no result.
    #[inline(always)]
    pub(crate) fn arguments(&self) -> Operands<'m> {
        self.operands_from(1)
    }

    /// The operands of any instruction, after its result if it has one.
    pub(crate) fn operands(&self) -> Operands<'m> {
        self.operands_from(usize::from(shape::of(self.opcode).result_word) + 1)
    }

    #[inline(always)]
    pub(super) fn operands_from<T>(&self, word: usize) -> Operands<'m, T> {
        Operands::new(self, word + usize::from(self.shift))
    }

    /// The ids before any literal or, in an extended instruction, after its number.
    pub(crate) fn leading_ids(&self) -> Operands<'m> {
        match self.opcode {
            op::ExtInst => self.embedded().inputs(),
            _ => self.operands().up_to(shape::of(self.opcode).words.most.into()),
        }
    }

    /// The low 64 bits of a scalar constant; 0 for `OpConstantNull`.
    pub(crate) fn literal(&self) -> u64 {
        let [low, high] = self.first_inputs().map(|word| u64::from(word.raw()));
        high << 32 | low
    }

    /// The id of the set that an extended instruction calls, and the instruction's number there.
    #[inline(always)]
    pub(crate) fn call_of_set(&self) -> (Id, u32) {
        let view::ExtInst { set, instruction, .. } = Inst { shift: 0, ..*self }.view();
        (set.id(), instruction.get())
    }

    /// The set and number of an extended instruction.
    #[inline(always)]
    pub(crate) fn extended(&self) -> Option<(InstructionSet, u32)> {
        if !matches!(self.opcode, op::ExtInst | op::ExtInstWithForwardRefsKHR) {
            return None;
        }
        let (set, number) = self.call_of_set();
        Some((self.m.index.imported_set(set)?, number))
    }

    /// Whether it only describes the program: it is non-semantic, or debug information.
    pub(crate) fn is_descriptive(&self) -> bool {
        self.extended().is_some_and(|(set, _)| set.is_non_semantic() || set.is_debug_info())
    }

    /// The `OpFunctionParameter`s of an `OpFunction`; none for another instruction.
    pub(crate) fn parameters(&self) -> impl Iterator<Item = Inst<'m>> + use<'m> {
        let m = self.m;
        let function =
            m.function_named(self.defined().id()).filter(|_| self.opcode == op::Function);
        function.into_iter().flat_map(|function| m.parameters_of(function))
    }

    /// The labels that a terminator branches to.
    #[inline]
    pub(crate) fn targets(&self) -> impl Iterator<Item = Operand<'m>> + Clone + use<'m> {
        let [first, second, third] = [0, 1, 2].map(|index| self.arguments().at(index));
        let (start, end, step) = match self.opcode {
            op::Branch => (first.word, second.word, 1),
            op::BranchConditional => (second.word, third.word + 1, 1),
            // The default comes first, and then a literal before each label.
            op::Switch => {
                (second.word, self.words.len().max(third.word), 1 + first.ty().literal_words())
            }
            _ => (0, 0, 1),
        };
        let inst = *self;
        (start..end).step_by(step).map(move |word| inst.operand_at(word))
    }

    /// The instruction's name, or that of the extended instruction that it calls.
    pub(crate) fn name(&self) -> &'static str {
        let extended = self.extended().and_then(|(set, number)| set.instruction(number));
        extended.map_or(opcode_name(self.opcode), |found| found.name)
    }
}

impl From<Inst<'_>> for Place {
    #[inline]
    fn from(inst: Inst<'_>) -> Self {
        Place::instruction(inst.at)
    }
}

impl From<&Inst<'_>> for Place {
    #[inline]
    fn from(inst: &Inst<'_>) -> Self {
        Place::instruction(inst.at)
    }
}
