//! The demands that many rules make of an operand, with their messages.

use shadevet_core::Rule;

use super::want::{Origin, Want};
use super::{Breaks, Checked, Checker, Draft, seldom};
use crate::grammar::op;
use crate::module::{Operand, Ty};

impl<'m> Checker<'m> {
    /// The type of an operand or a result, if it is as wanted.
    #[inline(always)]
    pub(crate) fn expect(
        &self,
        operand: Operand<'m>,
        want: &Want,
        rule: &'static Rule,
    ) -> Checked<Ty<'m>> {
        let ty = self.expect_type(operand, operand.ty(), want, rule)?;
        let wanted = match want.origin {
            Origin::Constant if !operand.is_constant() => "a constant",
            Origin::Variable if !operand.def().is_variable() => "a variable",
            Origin::Object if !is_object(operand) => "a variable, a parameter or an access chain",
            _ => return Ok(ty),
        };
        seldom(move || self.wrong_origin(operand, wanted, rule)).stop()
    }

    /// The same for each of some operands.
    #[inline(always)]
    pub(crate) fn expect_all(
        &self,
        operands: impl IntoIterator<Item = Operand<'m>>,
        want: &Want,
        rule: &'static Rule,
    ) -> Checked {
        for operand in operands {
            self.expect(operand, want, rule)?;
        }
        Ok(())
    }

    /// Checks a type that belongs to an operand: its components, say, or its pointee.
    #[inline(always)]
    pub(crate) fn expect_type(
        &self,
        operand: Operand<'m>,
        ty: Ty<'m>,
        want: &Want,
        rule: &'static Rule,
    ) -> Checked<Ty<'m>> {
        if want.fits_in(&operand.inst, ty) {
            Ok(ty)
        } else {
            let want = *want;
            seldom(move || self.mismatch(operand, ty, &want, rule)).stop()
        }
    }

    /// Checks that an operand has exactly one type, which `role` names: "the pointee".
    #[inline(always)]
    pub(crate) fn expect_exactly(
        &self,
        operand: Operand<'m>,
        wanted: Ty<'m>,
        role: &str,
        rule: &'static Rule,
    ) -> Checked {
        if operand.ty() == wanted {
            Ok(())
        } else {
            seldom(move || self.wrong_type(operand, wanted, role, rule)).stop()
        }
    }

    /// An operand that must name a type.
    #[inline(always)]
    pub(crate) fn type_operand(
        &self,
        operand: Operand<'m>,
        rule: &'static Rule,
    ) -> Checked<Ty<'m>> {
        let ty = operand.as_type();
        if ty.exists() {
            Ok(ty)
        } else {
            seldom(move || self.wrong_origin(operand, "a type", rule)).stop()
        }
    }

    /// The same, for a type that must also be as wanted.
    pub(crate) fn expect_type_operand(
        &self,
        operand: Operand<'m>,
        want: &Want,
        rule: &'static Rule,
    ) -> Checked<Ty<'m>> {
        self.expect_type(operand, self.type_operand(operand, rule)?, want, rule)
    }

    /// Checks that an operand comes from an instruction with one opcode.
    #[inline(always)]
    pub(crate) fn expect_origin(
        &self,
        operand: Operand<'m>,
        opcode: u16,
        rule: &'static Rule,
    ) -> Checked {
        if operand.origin() == opcode {
            Ok(())
        } else {
            seldom(move || self.wrong_opcode(operand, opcode, rule)).stop()
        }
    }

    #[cold]
    #[inline(never)]
    fn wrong_opcode(&self, operand: Operand<'m>, opcode: u16, rule: &'static Rule) -> Draft<'m> {
        report!(
            self,
            operand,
            rule,
            "{operand} comes from {}, not {}",
            operand.definition().name(),
            crate::grammar::opcode_name(opcode)
        )
        .origin(operand)
    }

    #[cold]
    #[inline(never)]
    fn wrong_type(
        &self,
        operand: Operand<'m>,
        wanted: Ty<'m>,
        role: &str,
        rule: &'static Rule,
    ) -> Draft<'m> {
        report!(
            self,
            operand,
            rule,
            "{} of {} is {}, but {role} is {wanted}",
            operand.name(),
            operand.inst.name(),
            operand.ty()
        )
        .origin(operand)
        .label(format_args!("expected {}", wanted.id))
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn mismatch(
        &self,
        operand: Operand<'m>,
        found: Ty<'m>,
        want: &Want,
        breach: impl Breaks,
    ) -> Draft<'m> {
        let inst = operand.inst;
        report!(
            self,
            operand,
            breach,
            "{} of {} is {found}, but must be {}",
            operand.name(),
            inst.name(),
            want.describe(&inst)
        )
        .origin(operand)
        .label(found)
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn wrong_origin(
        &self,
        operand: Operand<'m>,
        wanted: &str,
        breach: impl Breaks,
    ) -> Draft<'m> {
        report!(
            self,
            operand,
            breach,
            "{} of {} comes from {}, but must be {wanted}",
            operand.name(),
            operand.inst.name(),
            operand.definition().name()
        )
        .origin(operand)
        .label(format_args!("not {wanted}"))
    }

    #[inline(always)]
    pub(crate) fn not_constant(&self, operand: Operand<'m>, breach: impl Breaks) -> Draft<'m> {
        seldom(move || self.wrong_origin(operand, "a constant", breach))
    }

    /// Given keys, each with a place, the first place whose key an earlier one has too.
    pub(crate) fn first_repeat(
        &self,
        keys: impl Iterator<Item = (u64, Operand<'m>)>,
    ) -> Option<Operand<'m>> {
        let mut inst = None;
        let sorted = &mut self.scratch().keys;
        sorted.clear();
        sorted.extend(keys.map(|(key, operand)| {
            inst = Some(operand.inst);
            (key, operand.word)
        }));

        sorted.sort_unstable();
        let word =
            sorted.array_windows().filter(|[a, b]| a.0 == b.0).map(|[_, repeat]| repeat.1).min()?;
        inst.map(|inst| inst.operand_at(word))
    }
}

fn is_object(pointer: Operand<'_>) -> bool {
    matches!(
        pointer.origin(),
        op::Variable | op::FunctionParameter | op::AccessChain | op::InBoundsAccessChain
    )
}
