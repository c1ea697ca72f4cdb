//! The tail of an instruction is what follows its leading ids. Nearly all tails have one of a few
//! forms, which are recognised here without reporting anything. Any other, right or wrong, goes to
//! the interpreter in `operands.rs`.

use super::enumerants::Enumerants;
use super::glance::Snag;
use super::plan::{self, Plan};
use crate::grammar::{Category, InstructionSet, Kind, Operand, Quantifier};
use crate::module::shape::{BEFORE_EXTENDED, Count};
use crate::module::{Class, Flags, Inst, Text};
use crate::validate::rules::types::constants::specialized_opcode;

/// The words of an `OpSpecConstantOp` before the operands of its operation.
const BEFORE_OPERATION: usize = 4;

#[derive(Clone, Copy)]
pub(crate) enum Form {
    /// Plain numbers or nothing, which bring the instruction to so many words.
    Numbers(Count),
    /// Plain numbers, and a string at a word.
    Text(u16),
    /// Plain numbers, an enumerant at a word with its parameter, and some ids.
    Enumerant {
        word: u16,
        kind: Kind,
        is_optional: bool,
        ids: Count,
    },
    /// A literal of the result's type.
    Literal,
    /// The number of an extended instruction, and its operands.
    Extended,
    /// The opcode of an operation on specialization constants, and its operands.
    Operation,
    Other,
}

impl Form {
    /// The form of a tail that comes after so many words.
    pub(super) const fn of(before: Count, tail: &[Operand]) -> Self {
        let (words, rest) = before.and_numbers(tail);
        let [Operand { kind, quantifier, .. }, rest @ ..] = rest else {
            return Form::Numbers(words);
        };
        let (ids, rest) = Count::exactly(0).and_ids(rest);
        if words.least != words.most || !rest.is_empty() || matches!(quantifier, Quantifier::Many) {
            return Form::Other;
        }

        let is_optional = matches!(quantifier, Quantifier::Optional);
        match kind {
            Kind::LiteralString if ids.most == 0 => Form::Text(words.least),
            Kind::LiteralContextDependentNumber => Form::Literal,
            Kind::LiteralExtInstInteger => Form::Extended,
            Kind::LiteralSpecConstantOpInteger => Form::Operation,
            _ if is_enumerated(*kind) => {
                Form::Enumerant { word: words.least, kind: *kind, is_optional, ids }
            }
            _ => Form::Other,
        }
    }
}

const fn is_enumerated(kind: Kind) -> bool {
    matches!(kind.spec().category, Category::ValueEnum | Category::BitEnum)
}

/// The words of some ids in a row, and the flags that need a closer look in them.
#[derive(Clone, Copy, Default)]
pub(super) struct IdRun {
    pub(super) start: usize,
    pub(super) end: usize,
    pub(super) notices: Flags,
}

/// The ids in a tail that is of a usual form, and has nothing to report.
#[inline(always)]
pub(super) fn recognise(
    enumerants: &mut Enumerants,
    inst: &Inst<'_>,
    plan: &Plan,
) -> Result<IdRun, Snag> {
    let len = inst.words.len();
    let no_ids = IdRun::default();
    match plan.form {
        Form::Numbers(words) => Snag::unless(words.admits(len)).and(Ok(no_ids)),
        Form::Text(word) => {
            let text = inst.operand_at::<Text>(word.into());
            Snag::unless(text.word + Snag::if_none(text.word_count())? == len).and(Ok(no_ids))
        }
        Form::Enumerant { word, is_optional: true, .. } if len == word.into() => Ok(no_ids),
        Form::Enumerant { word, kind, ids, .. } => {
            let parameters =
                Snag::if_none(enumerants.parameters(inst.operand_at(word.into()), kind))?;
            let start = usize::from(word) + 1 + usize::from(parameters.words);
            let others = len.checked_sub(start + usize::from(parameters.ids));
            Snag::unless(ids.admits(Snag::if_none(others)?))?;
            Ok(IdRun { start, end: len, notices: plan.notices })
        }
        Form::Literal => {
            let ty = inst.result().ty();
            let is_whole = ty.width as usize == 32 * inst.inputs().len() && ty.width <= 64;
            Snag::unless(ty.is(Class::NUMBER) && is_whole && ty.width != 0).and(Ok(no_ids))
        }
        Form::Extended => {
            let (set, number) = Snag::if_none(inst.extended())?;
            let words = Snag::if_none(EXTENDED_WORDS[set as usize].get(number as usize))?;
            Snag::unless(words.admits(len))?;
            let notices = notices_in_set(set, plan.notices);
            Ok(IdRun { start: BEFORE_EXTENDED, end: len, notices })
        }
        Form::Operation => {
            let inner = plan::of(Snag::if_none(specialized_opcode(inst))?);
            Snag::unless(matches!(inner.form, Form::Numbers(words) if words.admits(len - 1)))?;
            let end = len.min(usize::from(inner.shape.words.most) + 1);
            let notices = notices_in_operation(inner, plan.notices);
            Ok(IdRun { start: BEFORE_OPERATION, end, notices })
        }
        Form::Other => Err(Snag::Other),
    }
}

/// Debug information may name types, and non-semantic instructions each other.
#[inline]
pub(super) fn notices_in_set(set: InstructionSet, notices: Flags) -> Flags {
    match set {
        _ if set.is_non_semantic() => notices - (Flags::TYPE | Flags::NON_SEMANTIC),
        _ if set.is_debug_info() => notices - Flags::TYPE,
        _ => notices,
    }
}

/// An operation's operands are used as its own instruction would use them, but may not be logical
/// pointers.
#[inline]
pub(super) fn notices_in_operation(operation: &Plan, notices: Flags) -> Flags {
    (operation.notices - Flags::POINTER) | (notices & Flags::POINTER)
}

/// The words of each extended instruction whose operands are all ids, for the sets in common use.
static EXTENDED_WORDS: [&[Count]; InstructionSet::COUNT] = {
    const fn words<const N: usize>(set: InstructionSet) -> [Count; N] {
        let mut table = [Count::exactly(0); N];
        let mut instructions = set.instructions();
        while let [instruction, rest @ ..] = instructions {
            if let (words, []) =
                Count::exactly(BEFORE_EXTENDED as u16).and_ids(instruction.operands)
            {
                table[instruction.opcode as usize] = words;
            }
            instructions = rest;
        }
        table
    }
    let mut sets: [&[Count]; _] = [&[]; _];
    sets[InstructionSet::Glsl as usize] = &const { words::<82>(InstructionSet::Glsl) };
    sets[InstructionSet::OpenCl as usize] = &const { words::<205>(InstructionSet::OpenCl) };
    sets[InstructionSet::ShaderDebugInfo as usize] =
        &const { words::<128>(InstructionSet::ShaderDebugInfo) };
    sets
};
