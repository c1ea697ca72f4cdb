//! Matches an instruction's words to its grammar. The leading ids follow the opcode's plan. A tail
//! that `tails.rs` does not recognise is interpreted.

use super::plan::{self, Plan};
use super::tails::{self, IdRun};
use super::walk::Walker;
use super::{Breaks, Checked, Checker, Stop};
use crate::grammar::{self, Category, Kind, Quantifier, bits_of, op, opcode_name};
use crate::module::shape::is_id;
use crate::module::{Class, Flags, Inst, Operand, Text, view};
use crate::validate::rules::binary::requirements;
use crate::validate::rules::types::constants;
use crate::wording::counted;

shadevet_core::rules! {
    Error UNKNOWN_OPCODE = "spirv/unknown-opcode" {
        "Every opcode, and every instruction of an imported set, is one that the grammar defines."
        spec: "SPIR-V, 3.3 Instructions",
        wrong: "!0x00010009",
        right: "OpNop",
    }
    Error OPERAND_COUNT = "spirv/operand-count" {
        "An instruction has the operands that its grammar gives it, no fewer and no more, and each \
         string ends with a zero byte."
        spec: "SPIR-V, 3.3 Instructions",
        wrong: "!0x00040081 %float %x %float_1 ; OpFAdd, with one operand",
        right: "%x = OpFAdd %float %float_1 %float_2",
    }
    Error UNKNOWN_ENUMERANT = "spirv/unknown-enumerant" {
        "An operand of an enumerated kind, or each bit of a mask, has one of the values that the \
         grammar defines."
        spec: "SPIR-V, 3.2 Enumerants",
        wrong: "%p = OpTypePointer !99 %float",
        right: "%p = OpTypePointer Private %float",
    }
    Error LITERAL = "spirv/literal" {
        "A numeric literal takes its width from a scalar type. The bits of its last word beyond \
         that width are zero, or copies of the sign for a signed integer."
        spec: "SPIR-V, 2.2.1 Instructions",
        wrong: "OpCapability Int16\n%c = OpConstant %ushort !0x00010001",
        right: "OpCapability Int16\n%c = OpConstant %ushort 1",
    }
}

/// An instruction, and how far it has been read.
struct Cursor<'i, 'm> {
    inst: &'i Inst<'m>,
    plan: &'i Plan,
    word: usize,
    /// The flags of an id that need a closer look.
    notices: Flags,
}

/// An operand that the grammar implies, and does not list.
const fn implied(kind: Kind, quantifier: Quantifier, name: &'static str) -> [grammar::Operand; 1] {
    [grammar::Operand { kind, quantifier, name }]
}

impl<'m> Walker<'_, 'm> {
    /// Fails if the instruction does not have the shape that its rules rely on.
    #[inline]
    pub(super) fn operands(&mut self, inst: &Inst<'m>, plan: &Plan) -> Checked {
        if inst.words.len() < usize::from(plan.shape.words.least) {
            return report_short(self.cx, inst);
        }
        if plan.shape.has_result_type() {
            self.use_result_type(inst, plan.type_notices);
        }
        let leading = plan.leading_ids(inst);
        self.use_ids(inst, leading.clone(), plan, plan.notices);

        if let Ok(IdRun { start, end, notices }) =
            tails::recognise(&mut self.enumerants, inst, plan)
        {
            self.use_ids(inst, start..end, plan, notices);
            return Ok(());
        }
        let mut cursor = Cursor { inst, plan, word: leading.end, notices: plan.notices };
        self.list(&mut cursor, plan.tail)?;
        self.expect_end(&cursor)
    }

    fn expect_end(&self, cursor: &Cursor<'_, 'm>) -> Checked {
        let Cursor { inst, word, .. } = *cursor;
        let extra = inst.words.len() - word;
        ensure!(
            self.cx,
            extra == 0,
            inst.operand_at::<u32>(word),
            OPERAND_COUNT,
            "{} has {} after its last operand",
            inst.name(),
            counted(extra, "extra word")
        );
        Ok(())
    }

    /// This recurses as deep as the grammar nests, whatever the input.
    fn list(&mut self, cursor: &mut Cursor<'_, 'm>, operands: &[grammar::Operand]) -> Checked {
        let len = cursor.inst.words.len();
        for operand in operands {
            if operand.quantifier == Quantifier::Many && is_id(operand.kind) {
                self.use_ids(cursor.inst, cursor.word..len, cursor.plan, cursor.notices);
                cursor.word = len;
            } else if cursor.word < len {
                self.operand(cursor, operand)?;
                while operand.quantifier == Quantifier::Many && cursor.word < len {
                    self.operand(cursor, operand)?;
                }
            } else if operand.quantifier == Quantifier::One {
                return report_missing(self.cx, cursor.inst, operand);
            }
        }
        Ok(())
    }

    #[inline]
    fn operand(&mut self, cursor: &mut Cursor<'_, 'm>, expected: &grammar::Operand) -> Checked {
        let Cursor { inst, word, .. } = *cursor;
        cursor.word += 1;

        match expected.kind {
            kind if is_id(kind) => self.use_ids(inst, word..word + 1, cursor.plan, cursor.notices),
            Kind::LiteralInteger | Kind::LiteralFloat => {}
            Kind::LiteralString => {
                let words = inst.operand_at::<Text>(word).word_count();
                ensure!(
                    self.cx,
                    words.is_some(),
                    inst.operand_at::<u32>(word),
                    OPERAND_COUNT,
                    "the string in {} has no zero byte to end it",
                    inst.name()
                );
                cursor.word = word + words.unwrap_or(0);
            }
            _ => return self.compound_operand(cursor, expected, inst.operand_at(word)),
        }
        Ok(())
    }

    fn compound_operand(
        &mut self,
        cursor: &mut Cursor<'_, 'm>,
        expected: &grammar::Operand,
        operand: Operand<'m, u32>,
    ) -> Checked {
        let inst = cursor.inst;
        match expected.kind {
            Kind::LiteralContextDependentNumber => {
                cursor.word = self.number(operand, inst.result(), Class::NUMBER)?;
                Ok(())
            }
            Kind::LiteralExtInstInteger => self.extended_operands(cursor),
            Kind::LiteralSpecConstantOpInteger => {
                let Some(opcode) = constants::specialized_opcode(inst) else {
                    return constants::report_unspecializable(self.cx, inst);
                };
                cursor.notices = tails::notices_in_operation(plan::of(opcode), cursor.notices);
                let Some([_result_type, _result, operands @ ..]) =
                    grammar::instruction(opcode).map(|found| found.operands)
                else {
                    return Ok(());
                };
                self.list(cursor, operands)
            }
            Kind::PairLiteralIntegerIdRef => {
                let view::Switch { selector, .. } = inst.view();
                cursor.word = self.number(operand, selector, Class::INT)?;
                self.list(cursor, &implied(Kind::IdRef, Quantifier::One, expected.name))
            }
            Kind::PairIdRefLiteralInteger => {
                self.use_ids(inst, operand.word..operand.word + 1, cursor.plan, cursor.notices);
                self.list(cursor, &implied(Kind::LiteralInteger, Quantifier::One, expected.name))
            }
            kind if kind.spec().category == Category::ValueEnum => {
                self.enumerant(cursor, operand, kind, operand.get())
            }
            kind => bits_of(operand.get())
                .try_for_each(|bit| self.enumerant(cursor, operand, kind, bit)),
        }
    }

    #[inline]
    fn enumerant(
        &mut self,
        cursor: &mut Cursor<'_, 'm>,
        operand: Operand<'m, u32>,
        kind: Kind,
        value: u32,
    ) -> Checked {
        let Some(found) = kind.enumerant(value) else {
            let name = kind.spec().name;
            return match kind.spec().category {
                Category::BitEnum => report!(
                    self.cx,
                    operand,
                    UNKNOWN_ENUMERANT,
                    "{value:#x} is not a bit of {name}"
                )
                .stop(),
                _ => {
                    report!(self.cx, operand, UNKNOWN_ENUMERANT, "{value} is not a value of {name}")
                        .stop()
                }
            };
        };

        if !requirements::is_enabled(self.cx, kind, found) {
            requirements::check_enumerant(self.cx, operand, kind, found);
        }
        if found.parameters.is_empty() { Ok(()) } else { self.list(cursor, found.parameters) }
    }

    fn extended_operands(&mut self, cursor: &mut Cursor<'_, 'm>) -> Checked {
        let view::ExtInst { set: import, instruction, .. } = cursor.inst.view();
        let Some((set, number)) = cursor.inst.extended() else {
            // An import of an unknown set has been reported.
            if self.is_sound {
                self.cx.expect_origin(import, op::ExtInstImport, &UNKNOWN_OPCODE)?;
            }
            return Err(Stop);
        };

        cursor.notices = tails::notices_in_set(set, cursor.notices);
        let known = set.instruction(number);
        ensure!(
            self.cx,
            known.is_some() || set.is_non_semantic(),
            instruction,
            UNKNOWN_OPCODE,
            "the set {} has no instruction {number}",
            import.definition().view::<view::ExtInstImport<'_>>().name.quoted()
        );
        self.list(cursor, known.map_or(&[], |found| found.operands))?;

        // Later revisions of such a set may add operands, which are always ids.
        if set.is_non_semantic() {
            self.list(cursor, &implied(Kind::IdRef, Quantifier::Many, ""))?;
        }
        // The core grammar would take any more words for ids.
        self.expect_end(cursor)
    }

    /// Reads a literal of another operand's type, and gives the word after it.
    fn number(
        &self,
        literal: Operand<'m, u32>,
        typed: Operand<'m>,
        classes: Class,
    ) -> Checked<usize> {
        let cx = self.cx;
        let inst = literal.inst;
        let ty = typed.ty();
        if !self.is_sound && cx.is_unsound(ty) {
            return Err(Stop);
        }

        let wanted = if classes == Class::INT { "an integer" } else { "an integer or float" };
        ensure!(
            cx,
            ty.is(classes),
            typed,
            LITERAL,
            "the literals of {} need {wanted} scalar type, not {ty}",
            inst.name()
        );
        let end = literal.word + ty.literal_words();
        ensure!(
            cx,
            end <= inst.words.len(),
            literal,
            OPERAND_COUNT,
            "{} ends inside a {}-bit literal",
            inst.name(),
            ty.width
        );

        let spare = ty.width.wrapping_neg() % u32::BITS;
        let last = inst.words[end - 1];
        let extended = if ty.is(Class::SINT) {
            ((last << spare) as i32 >> spare) as u32
        } else {
            last << spare >> spare
        };
        check!(
            cx,
            last == extended,
            literal,
            LITERAL,
            "the literal's word is {last:#010x}, but as {ty} it must be {extended:#010x}"
        );
        Ok(end)
    }
}

#[cold]
fn report_short(cx: &Checker<'_>, inst: &Inst<'_>) -> Checked {
    match grammar::instruction(inst.opcode)
        .and_then(|found| found.operands.get(inst.words.len() - 1))
    {
        Some(operand) => report_missing(cx, inst, operand),
        None => report!(cx, inst, UNKNOWN_OPCODE, "{} is not an opcode", inst.opcode).stop(),
    }
}

#[cold]
fn report_missing(cx: &Checker<'_>, inst: &Inst<'_>, operand: &grammar::Operand) -> Checked {
    let name = if operand.name.is_empty() { operand.kind.spec().name } else { operand.name };
    // An OpExtInst that ends before its number has no name of its own.
    let has_number = inst.view::<view::ExtInst<'_>>().instruction.exists();
    let instruction = if has_number { inst.name() } else { opcode_name(inst.opcode) };
    report!(cx, inst, OPERAND_COUNT, "{instruction} ends before its operand `{name}`").stop()
}
