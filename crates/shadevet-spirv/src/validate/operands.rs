//! Matches an instruction's words to its grammar. The leading ids follow the opcode's plan; the rest is interpreted.

use super::findings::{Checked, Stop, counted};
use super::index::flag;
use super::inst::{Inst, opcode_name, string_words};
use super::plan::{self, Plan};
use super::rules;
use super::types::{Ty, class};
use super::walk::Walker;
use crate::grammar::{self, Category, InstructionSet, Kind, Operand, Quantifier, op};

shadevet_core::rules! {
    Error UNKNOWN_OPCODE = "spirv/unknown-opcode" {
        "Every opcode, and every instruction of an imported set, is one that the grammar defines."
        spec: "SPIR-V, 3.3 Instructions",
        wrong: "!0x00010009",
        right: "OpNop",
    }
    Error OPERAND_COUNT = "spirv/operand-count" {
        "An instruction has the operands that its grammar gives it, no fewer and no more, and each string ends with \
         a zero byte."
        spec: "SPIR-V, 3.3 Instructions",
        wrong: "!0x00040081 %float %x %float_1 ; OpFAdd, with one operand",
        right: "%x = OpFAdd %float %float_1 %float_2",
    }
    Error UNKNOWN_ENUMERANT = "spirv/unknown-enumerant" {
        "An operand of an enumerated kind, or each bit of a mask, has one of the values that the grammar defines."
        spec: "SPIR-V, 3.2 Enumerants",
        wrong: "%p = OpTypePointer !99 %float",
        right: "%p = OpTypePointer Private %float",
    }
    Error LITERAL = "spirv/literal" {
        "A numeric literal takes its width from a scalar type. The bits of its last word beyond that width are zero, \
         or copies of the sign for a signed integer."
        spec: "SPIR-V, 2.2.1 Instructions",
        wrong: "OpCapability Int16\n%c = OpConstant %ushort !0x00010001",
        right: "OpCapability Int16\n%c = OpConstant %ushort 1",
    }
}

/// An instruction, and how far it has been read.
struct Cursor<'i, 'm> {
    inst: &'i Inst<'m>,
    word: usize,
    /// The flags of an id that need a closer look.
    notices: u16,
    key_word: usize,
    /// The first of the ids that end the tail so far.
    ids_from: usize,
    /// Whether the tail so far is numbers and then ids, laid out by its key word alone.
    is_regular: bool,
}

/// A tail that has been read. A module repeats a few dozen, such as `Aligned n`, and each is interpreted once.
#[derive(Clone, Copy, Default)]
pub(super) struct KnownTail {
    /// The instruction's first word, and its key word.
    key: (u32, u32),
    ids_from: u16,
    notices: u16,
}

pub(super) const KNOWN_TAILS: usize = 128;

impl Cursor<'_, '_> {
    #[inline]
    fn expect_end(&self) -> Checked {
        let &Cursor { inst, word, .. } = self;
        ensure!(
            word == inst.len(),
            inst.spot(word),
            OPERAND_COUNT,
            "{} has {} after its last operand",
            inst.name(),
            counted(inst.len() - word, "extra word")
        );
        Ok(())
    }
}

impl<'m> Walker<'_, 'm> {
    /// Fails if the instruction does not have the shape that its rules rely on.
    #[inline(always)]
    pub(super) fn operands(&mut self, inst: &Inst<'m>, plan: &Plan) -> Checked {
        let opcode = inst.opcode;
        if inst.len() < usize::from(plan.min_words) {
            return report_short(inst);
        }
        if plan.result_word == 2 {
            self.use_result_type(inst, plan.type_notices);
        }
        let end = inst.len().min(plan.ids_end.into());
        let first = usize::from(plan.result_word) + 1;
        if plan.forward_from == 0 {
            self.use_ids(inst, first..end, plan.notices);
        } else {
            let forward_from = end.min(plan.forward_from.into()).max(first);
            self.use_ids(inst, first..forward_from, plan.notices);
            (forward_from..end).for_each(|word| self.use_any_id(inst, word, plan.notices));
        }
        if end == inst.len() && plan.tail_is_optional {
            return Ok(());
        }
        self.tail(inst, plan, opcode, end)
    }

    #[inline(always)]
    fn tail(&mut self, inst: &Inst<'m>, plan: &Plan, opcode: u16, start: usize) -> Checked {
        let mut key = (inst.word(0), inst.word(plan.key_word.into()));
        match opcode {
            op::Constant
                if inst.len() == 4
                    && self.is_sound
                    && inst.result_type().width == 32
                    && inst.result_type().is(class::NUMBER) =>
            {
                return Ok(());
            }
            op::Name | op::String if inst.ends_with_string_at(2) => return Ok(()),
            op::MemberName if inst.ends_with_string_at(3) => return Ok(()),
            op::ExtInst if has_debug_operands(inst) => {
                self.use_ids(inst, 5..inst.len(), plan.notices & !(flag::TYPE | flag::NON_SEMANTIC));
                return Ok(());
            }
            // A number means something only in its set, and those that the sets define are small.
            op::ExtInst => {
                key.1 = inst
                    .extended()
                    .filter(|&(_, number)| number <= 0xFFFF)
                    .map_or(u32::MAX, |(set, number)| (set as u32) << 16 | number)
            }
            _ => {}
        }
        let slot = ((key.0 ^ key.1.wrapping_mul(0x0101_0101)).wrapping_mul(0x9E37_79B1) >> 25) as usize % KNOWN_TAILS;
        let known = self.known_tails[slot];
        if known.key == key {
            self.use_ids(inst, known.ids_from.into()..inst.len(), known.notices);
            return Ok(());
        }
        self.new_tail(inst, plan, start, key, slot)
    }

    #[inline(never)]
    fn new_tail(&mut self, inst: &Inst<'m>, plan: &Plan, start: usize, key: (u32, u32), slot: usize) -> Checked {
        let is_regular = key.1 != u32::MAX && inst.opcode != op::ExtInstWithForwardRefsKHR;
        let mut cursor = Cursor {
            inst,
            word: start,
            notices: plan.notices,
            key_word: plan.key_word.into(),
            ids_from: inst.len(),
            is_regular,
        };
        self.list(&mut cursor, plan.tail)?;
        cursor.expect_end()?;
        if cursor.is_regular {
            self.known_tails[slot] = KnownTail { key, ids_from: cursor.ids_from as u16, notices: cursor.notices };
        }
        Ok(())
    }

    /// This recurses as deep as the grammar nests, whatever the input.
    fn list(&mut self, cursor: &mut Cursor<'_, 'm>, operands: &[Operand]) -> Checked {
        for operand in operands {
            if cursor.inst.has(cursor.word) {
                self.operand(cursor, operand)?;
                while operand.quantifier == Quantifier::Many && cursor.inst.has(cursor.word) {
                    self.operand(cursor, operand)?;
                }
            } else if operand.quantifier == Quantifier::One {
                return report_missing(cursor.inst, operand);
            }
        }
        Ok(())
    }

    #[inline]
    fn operand(&mut self, cursor: &mut Cursor<'_, 'm>, operand: &Operand) -> Checked {
        let (inst, word) = (cursor.inst, cursor.word);
        cursor.word += 1;
        match operand.kind {
            Kind::IdRef | Kind::IdScope | Kind::IdMemorySemantics | Kind::PairIdRefIdRef => {
                cursor.ids_from = cursor.ids_from.min(word);
                self.use_id(inst, word, cursor.notices);
            }
            Kind::LiteralInteger | Kind::LiteralFloat => cursor.is_regular &= word < cursor.ids_from,
            Kind::LiteralString => {
                cursor.is_regular = false;
                let Some(words) = string_words(inst.words_from(word)) else {
                    return report!(
                        inst.spot(word),
                        OPERAND_COUNT,
                        "the string in {} has no zero byte to end it",
                        inst.name()
                    )
                    .stop();
                };
                cursor.word = word + words;
            }
            _ => return self.compound_operand(cursor, operand, word),
        }
        Ok(())
    }

    fn compound_operand(&mut self, cursor: &mut Cursor<'_, 'm>, operand: &Operand, word: usize) -> Checked {
        let (inst, kind) = (cursor.inst, operand.kind);
        let value = inst.word(word);
        cursor.is_regular &= word == cursor.key_word
            && !matches!(
                kind,
                Kind::LiteralContextDependentNumber | Kind::PairLiteralIntegerIdRef | Kind::PairIdRefLiteralInteger
            );
        match kind {
            Kind::LiteralContextDependentNumber => {
                cursor.word = self.number(inst, word, inst.result_type(), class::NUMBER)?
            }
            Kind::LiteralExtInstInteger => return self.extended_operands(cursor, value),
            Kind::LiteralSpecConstantOpInteger => {
                let opcode = rules::specialized_opcode(inst)?;
                let inner = plan::of(opcode);
                cursor.notices = inner.notices & !flag::POINTER | cursor.notices & flag::POINTER;
                let operands = grammar::instruction(opcode).and_then(|found| found.operands.get(2..));
                return self.list(cursor, operands.unwrap_or_default());
            }
            Kind::PairLiteralIntegerIdRef => {
                cursor.word = self.number(inst, word, inst.type_of(1), class::INT)?;
                return self.list(cursor, &[Operand { kind: Kind::IdRef, quantifier: Quantifier::One, ..*operand }]);
            }
            Kind::PairIdRefLiteralInteger => {
                self.use_id(inst, word, cursor.notices);
                return self
                    .list(cursor, &[Operand { kind: Kind::LiteralInteger, quantifier: Quantifier::One, ..*operand }]);
            }
            _ if kind.spec().category == Category::ValueEnum => return self.enumerant(cursor, word, kind, value),
            _ => {
                let mut bits = value;
                while bits != 0 {
                    self.enumerant(cursor, word, kind, bits & bits.wrapping_neg())?;
                    bits &= bits - 1;
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn enumerant(&mut self, cursor: &mut Cursor<'_, 'm>, word: usize, kind: Kind, value: u32) -> Checked {
        let Some(found) = kind.enumerant(value) else {
            let (spot, name) = (cursor.inst.spot(word), kind.spec().name);
            return match kind.spec().category {
                Category::BitEnum => report!(spot, UNKNOWN_ENUMERANT, "{value:#x} is not a bit of {name}").stop(),
                _ => report!(spot, UNKNOWN_ENUMERANT, "{value} is not a value of {name}").stop(),
            };
        };
        rules::check_enumerant_requirements(cursor.inst, word, kind, found);
        if found.parameters.is_empty() { Ok(()) } else { self.list(cursor, found.parameters) }
    }

    fn extended_operands(&mut self, cursor: &mut Cursor<'_, 'm>, number: u32) -> Checked {
        let inst = cursor.inst;
        let Some((set, _)) = inst.extended() else {
            let import = inst.definition(3);
            if self.is_sound && import.opcode != op::ExtInstImport {
                report!(
                    inst.spot(3),
                    UNKNOWN_OPCODE,
                    "the set {} comes from {}, not OpExtInstImport",
                    inst.id(3),
                    import.name()
                );
            }
            return Err(Stop);
        };
        if set.is_non_semantic() || set.is_debug_info() {
            cursor.notices &= !(flag::TYPE | if set.is_non_semantic() { flag::NON_SEMANTIC } else { 0 });
        }
        match set.instruction(number) {
            Some(found) => self.list(cursor, found.operands)?,
            None if set.is_non_semantic() => {}
            None => {
                let name = inst.definition(3).quoted(2);
                return report!(inst.spot(4), UNKNOWN_OPCODE, "the set {name} has no instruction {number}").stop();
            }
        }
        if set.is_non_semantic() {
            // Later revisions of such a set may add operands, which are always ids.
            self.list(cursor, &[Operand { kind: Kind::IdRef, quantifier: Quantifier::Many, name: "" }])?;
        }
        cursor.expect_end()
    }

    /// Reads a literal of a type, and gives the word after it.
    fn number(&self, inst: &Inst<'m>, word: usize, ty: Ty<'m>, classes: u64) -> Checked<usize> {
        if !self.is_sound && ty.is_unsound() {
            return Err(Stop);
        }
        let wanted = if classes == class::INT { "an integer" } else { "an integer or float" };
        ensure!(
            ty.is(classes),
            inst.spot(1),
            LITERAL,
            "the literals of {} need {wanted} scalar type, not {ty}",
            inst.name()
        );
        let end = word + ty.width.div_ceil(32).max(1) as usize;
        ensure!(
            end <= inst.len(),
            inst.spot(word),
            OPERAND_COUNT,
            "{} ends inside a {}-bit literal",
            inst.name(),
            ty.width
        );
        let spare = ty.width.wrapping_neg() % 32;
        let last = inst.word(end - 1);
        let extended =
            if ty.is(class::SINT) { ((last << spare) as i32 >> spare) as u32 } else { last << spare >> spare };
        check!(
            last == extended,
            inst.spot(word),
            LITERAL,
            "the literal's word is {last:#010x}, but as {ty} it must be {extended:#010x}"
        );
        Ok(end)
    }
}

impl Inst<'_> {
    #[inline]
    fn ends_with_string_at(&self, word: usize) -> bool {
        string_words(self.words_from(word)).is_some_and(|words| word + words == self.len())
    }
}

/// Whether an `OpExtInst` is shader debug information with enough operands. In that set they are all ids.
#[inline]
fn has_debug_operands(inst: &Inst<'_>) -> bool {
    /// The fewest words that each instruction has.
    static MIN_WORDS: [u8; 128] = {
        let mut counts = [5; _];
        let mut instructions = InstructionSet::ShaderDebugInfo.instructions();
        while let [instruction, rest @ ..] = instructions {
            let mut operands = instruction.operands;
            while let [before @ .., Operand { quantifier: Quantifier::Optional | Quantifier::Many, .. }] = operands {
                operands = before;
            }
            counts[instruction.opcode as usize] += operands.len() as u8;
            instructions = rest;
        }
        counts
    };
    let Some((InstructionSet::ShaderDebugInfo, number)) = inst.extended() else { return false };
    MIN_WORDS.get(number as usize).is_some_and(|&count| inst.len() >= count.into())
}

#[cold]
fn report_short(inst: &Inst<'_>) -> Checked {
    match grammar::instruction(inst.opcode).and_then(|found| found.operands.get(inst.len() - 1)) {
        Some(operand) => report_missing(inst, operand),
        None => report!(inst.spot(0), UNKNOWN_OPCODE, "{} is not an opcode", inst.opcode).stop(),
    }
}

#[cold]
fn report_missing(inst: &Inst<'_>, operand: &Operand) -> Checked {
    let name = if operand.name.is_empty() { operand.kind.spec().name } else { operand.name };
    let instruction = if inst.len() > 4 { inst.name() } else { opcode_name(inst.opcode) };
    report!(inst.spot(0), OPERAND_COUNT, "{instruction} ends before its operand `{name}`").stop()
}
