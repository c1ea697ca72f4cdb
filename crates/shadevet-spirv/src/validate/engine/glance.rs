//! Recognises, in a few comparisons, the use of an id that meets every rule of `uses.rs`. Nothing
//! is reported here.

use super::plan::Plan;
use super::tails::{self, Form};
use super::walk::Walker;
use crate::grammar::op;
use crate::module::{Def, Flags, GLOBAL_BLOCK, Id, Inst, Operand, Section};

/// Why an instruction's operands need a closer look.
#[derive(Clone, Copy)]
pub(super) enum Snag {
    /// Only because the id, which is at this word, is watched.
    Watched(u16),
    Other,
}

impl Snag {
    #[inline(always)]
    pub(super) fn unless(is_usual: bool) -> Result<(), Snag> {
        Self::if_none(is_usual.then_some(()))
    }

    #[inline(always)]
    pub(super) fn if_none<T>(usual: Option<T>) -> Result<T, Snag> {
        match usual {
            Some(usual) => Ok(usual),
            None => {
                std::hint::cold_path();
                Err(Snag::Other)
            }
        }
    }

    /// Tests the flags of an id, when all else is as usual.
    #[inline(always)]
    fn in_flags(def: &Def, operand: Operand<'_>, notices: Flags) -> Result<(), Snag> {
        if !def.has(notices | Flags::BROKEN | Flags::UNUSED) {
            return Ok(());
        }
        std::hint::cold_path();
        let is_scope = is_alias_scope(operand.inst.opcode, def);
        let notices = if is_scope { notices - Flags::UNTYPED } else { notices };
        Snag::unless(!def.has(notices | Flags::BROKEN))?;
        if def.has(Flags::UNUSED) { Err(Snag::Watched(operand.word as u16)) } else { Ok(()) }
    }
}

impl<'m> Walker<'_, 'm> {
    #[inline(always)]
    pub(super) fn is_visible(&self, def: &Def) -> bool {
        self.flow.dominates(def.block, self.position)
    }

    #[inline(always)]
    pub(super) fn glance_at_type(
        def: &Def,
        result: Operand<'m>,
        notices: Flags,
    ) -> Result<(), Snag> {
        Snag::unless(def.has(Flags::TYPE) && def.at < result.inst.at)?;
        Snag::in_flags(def, result, notices)
    }

    #[inline(always)]
    pub(super) fn glance(
        &self,
        def: &Def,
        operand: Operand<'m>,
        plan: &Plan,
        notices: Flags,
    ) -> Result<(), Snag> {
        let may_refer_forward = plan.may_refer_forward(operand.word);
        // Names, annotations and modes stand outside functions, and may speak of any id.
        if may_refer_forward && self.position == 0 {
            return Snag::unless(def.exists() && !def.has(notices | Flags::BROKEN));
        }
        // What a phi can see is judged at the end of each parent, with the graph.
        let is_phi = plan.shape.section == Section::Structure && operand.inst.opcode == op::Phi;
        let is_visible = match plan.form {
            _ if is_phi => def.exists(),
            // These mostly use globals, which need no lookup.
            Form::Extended => def.block == GLOBAL_BLOCK || self.is_visible(def),
            _ if plan.shape.section == Section::Globals => def.block == GLOBAL_BLOCK,
            _ => self.is_visible(def),
        };
        Snag::unless((may_refer_forward || def.at < operand.inst.at) && is_visible)?;
        Snag::in_flags(def, operand, notices)
    }

    /// Passes if there is nothing to report or record of any operand, and no id is one of the large
    /// ones that take a search. The rules reuse its lookups.
    #[inline(always)]
    pub(super) fn glance_at_operands(&mut self, inst: &Inst<'m>, plan: &Plan) -> Result<(), Snag> {
        Snag::unless(inst.words.len() >= plan.shape.words.least.into())?;
        let tail = tails::recognise(&mut self.enumerants, inst, plan)?;
        if plan.shape.has_result_type() {
            let def = Snag::if_none(inst.m.index.dense_def(inst.result().id()))?;
            Self::glance_at_type(def, inst.result(), plan.type_notices)?;
        }

        // The first two are spelt out: a loop is unrolled too late for its lookups to be reused.
        let mut leading = plan.leading_ids(inst);
        if let Some(word) = leading.next() {
            self.glance_at_word(inst, word, plan, plan.notices)?;
        }
        if let Some(word) = leading.next() {
            self.glance_at_word(inst, word, plan, plan.notices)?;
        }
        for word in leading {
            self.glance_at_word(inst, word, plan, plan.notices)?;
        }
        for word in tail.start..inst.words.len().min(tail.end) {
            match self.glance_at_word(inst, word, plan, tail.notices) {
                // Debug information names every global, from outside any function.
                Err(Snag::Watched(_)) if matches!(plan.form, Form::Extended) => {
                    let global = inst.operand_at::<Id>(word);
                    self.use_watched(global.id(), global.into());
                }
                glanced => glanced?,
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn glance_at_word(
        &self,
        inst: &Inst<'m>,
        word: usize,
        plan: &Plan,
        notices: Flags,
    ) -> Result<(), Snag> {
        let operand = inst.operand_at(word);
        self.glance(Snag::if_none(inst.m.index.dense_def(operand.id()))?, operand, plan, notices)
    }
}

/// Memory operands may name these, though they are not values.
#[inline(always)]
pub(super) fn is_alias_scope(user: u16, def: &Def) -> bool {
    matches!(user, op::Load | op::Store | op::CopyMemory | op::CopyMemorySized)
        && matches!(def.opcode, op::AliasScopeDeclINTEL | op::AliasScopeListDeclINTEL)
}
