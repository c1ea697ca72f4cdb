//! Regular rules as data. A [`Row`] says what an instruction's result and operands must be; one
//! loop reads all rows and words its messages from them.

use shadevet_core::Rule;

use super::want::Origin;
pub(crate) use super::want::*;
use super::{Breaks, Checked, Checker, seldom};
use crate::compat::quirks::Quirk;
use crate::module::{Class, Inst, Operand, Operands, Stages, Ty, stages};

pub(crate) type Check = for<'m> fn(&Checker<'m>, &Inst<'m>) -> Checked;

/// Whether a quirk covers an operand that does not fit its signature.
pub(crate) type Covers = fn(Operand<'_>) -> bool;

/// The rules for some instructions. `N` is their opcode, or their number in an extended set.
pub(crate) struct Row<N: 'static = u16> {
    pub(crate) numbers: &'static [N],
    rule: Option<&'static Rule>,
    result: Option<Want>,
    operands: &'static [Want],
    stages: Stages,
    first: Option<Check>,
    on_matrices: Option<Check>,
    /// A quirk, with the operands that it covers unless it covers the whole row.
    quirk: Option<(&'static Quirk, Option<Covers>)>,
    then: Option<Check>,
}

/// A row whose result and operands are checked under the rule.
pub(crate) const fn row<N>(numbers: &'static [N], rule: &'static Rule) -> Row<N> {
    Row {
        numbers,
        rule: Some(rule),
        result: None,
        operands: &[],
        stages: stages::ALL,
        first: None,
        on_matrices: None,
        quirk: None,
        then: None,
    }
}

/// A row for an irregular rule, which is a plain function.
pub(crate) const fn irregular<N>(numbers: &'static [N], check: Check) -> Row<N> {
    Row {
        numbers,
        rule: None,
        result: None,
        operands: &[],
        stages: stages::ALL,
        first: None,
        on_matrices: None,
        quirk: None,
        then: Some(check),
    }
}

impl<N> Row<N> {
    /// For an instruction with a result.
    pub(crate) const fn gives(self, result: Want, operands: &'static [Want]) -> Self {
        Row { result: Some(result), operands, ..self }
    }

    /// For an instruction without a result.
    pub(crate) const fn takes(self, operands: &'static [Want]) -> Self {
        Row { operands, ..self }
    }

    pub(crate) const fn only_in(self, stages: Stages) -> Self {
        Row { stages, ..self }
    }

    /// What is checked before the signature.
    pub(crate) const fn first(self, check: Check) -> Self {
        Row { first: Some(check), ..self }
    }

    /// What stands in for the signature when the result is a cooperative matrix.
    pub(crate) const fn on_matrices(self, check: Check) -> Self {
        Row { on_matrices: Some(check), ..self }
    }

    /// Makes every breach a warning.
    pub(crate) const fn overlooked(self, quirk: &'static Quirk) -> Self {
        Row { quirk: Some((quirk, None)), ..self }
    }

    /// Makes some breaches of the signature warnings.
    pub(crate) const fn overlooked_where(self, covers: Covers, quirk: &'static Quirk) -> Self {
        Row { quirk: Some((quirk, Some(covers))), ..self }
    }

    /// What else is checked, once the signature holds.
    pub(crate) const fn then(self, check: Check) -> Self {
        Row { then: Some(check), ..self }
    }

    #[inline(always)]
    pub(crate) fn apply<'m>(&self, cx: &Checker<'m>, inst: &Inst<'m>) -> Checked {
        match self.quirk {
            Some((quirk, None)) => self.check_as_warnings(cx, inst, quirk),
            _ => self.check(cx, inst),
        }
    }

    #[cold]
    fn check_as_warnings<'m>(
        &self,
        cx: &Checker<'m>,
        inst: &Inst<'m>,
        quirk: &'static Quirk,
    ) -> Checked {
        cx.findings.overlooking(quirk, || self.check(cx, inst));
        Ok(())
    }

    #[inline(always)]
    fn check<'m>(&self, cx: &Checker<'m>, inst: &Inst<'m>) -> Checked {
        if self.stages != stages::ALL {
            cx.only_in(inst, self.stages);
        }
        if let Some(rule) = self.rule {
            if let Some(check) = self.first {
                check(cx, inst)?;
            }
            if !self.is_plainly_met(inst) {
                let inst = *inst;
                seldom(move || self.check_signature(cx, &inst, rule))?;
            }
        }
        self.then.map_or(Ok(()), |check| check(cx, inst))
    }

    #[inline(always)]
    fn operands_of<'m>(&self, inst: &Inst<'m>) -> Operands<'m> {
        if self.result.is_some() { inst.inputs() } else { inst.arguments() }
    }

    /// The first two operands are spelt out, so that the compiler folds their wants.
    #[inline(always)]
    fn is_plainly_met(&self, inst: &Inst<'_>) -> bool {
        let result = inst.result().ty();
        let operands = &self.operands_of(inst);
        self.result.as_ref().is_none_or(|want| want.admits(result))
            && self.operand_fits(operands, 0, result)
            && self.operand_fits(operands, 1, result)
            && (self.operands.len() <= 2 || self.later_operands_fit(*inst))
    }

    fn later_operands_fit(&self, inst: Inst<'_>) -> bool {
        let operands = &self.operands_of(&inst);
        (2..self.operands.len()).all(|index| self.operand_fits(operands, index, inst.result().ty()))
    }

    #[inline(always)]
    fn operand_fits<'m>(&self, operands: &Operands<'m>, index: usize, result: Ty<'m>) -> bool {
        let operand = operands.at(index);
        let Some(want) = self.operands.get(index).filter(|_| operand.exists()) else { return true };
        let other = match want.tied_to {
            Some(other) => operands.at(other.index()).ty(),
            None => result,
        };
        want.origin == Origin::Any && want.fits(operand.ty(), other)
    }

    #[inline(never)]
    fn check_signature<'m>(
        &self,
        cx: &Checker<'m>,
        inst: &Inst<'m>,
        rule: &'static Rule,
    ) -> Checked {
        let expect = |operand: Operand<'m>, want: &Want| match self.quirk {
            Some((quirk, Some(covers))) if !want.fits_in(inst, operand.ty()) && covers(operand) => {
                cx.mismatch(operand, operand.ty(), want, rule.overlooked(quirk));
                Ok(())
            }
            _ => cx.expect(operand, want, rule).map(drop),
        };

        if let Some(want) = &self.result {
            let result = inst.result().ty();
            match self.on_matrices {
                Some(check) if result.is(Class::COOPERATIVE_MATRIX) && !want.admits(result) => {
                    return check(cx, inst);
                }
                _ => expect(inst.result(), want)?,
            }
        }
        self.operands_of(inst)
            .zip(self.operands)
            .try_for_each(|(operand, want)| expect(operand, want))
    }
}
