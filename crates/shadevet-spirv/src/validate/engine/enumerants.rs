//! Tells quickly that an enumerant is enabled, and what follows it. Nothing is reported here: any
//! other goes to the interpreter in `operands.rs`.

use crate::grammar::{self, Category, Kind, NEVER, Quantifier, bits_of};
use crate::module::shape::is_id;
use crate::module::{Module, Operand, Place, Text};
use crate::validate::rules::binary::requirements::{asks_more_than_grammar, is_enabled};

/// What follows an enumerant: so many other words, and then so many ids.
#[derive(Clone, Copy, Default)]
pub(super) struct Parameters {
    pub(super) words: u16,
    pub(super) ids: u16,
}

impl Parameters {
    const NONE: Parameters = Parameters { words: 0, ids: 0 };

    /// Counts on, as long as there are only plain numbers and then ids.
    const fn and(mut self, mut more: &[grammar::Operand]) -> Option<Self> {
        while let [grammar::Operand { kind, quantifier, .. }, rest @ ..] = more {
            match (kind, quantifier) {
                (Kind::LiteralInteger, Quantifier::One) if self.ids == 0 => self.words += 1,
                (_, Quantifier::One) if is_id(*kind) => self.ids += 1,
                _ => return None,
            }
            more = rest;
        }
        Some(self)
    }
}

/// An enumerant of a small value, which a version and a capability of the core enable.
#[derive(Clone, Copy)]
struct Common {
    /// Any of these will do. There are none for an enumerant that is not common.
    capabilities: u64,
    since: u8,
    parameters: Parameters,
}

static COMMON: [[Common; 48]; Kind::COUNT] = {
    let mut table = [[Common { capabilities: 0, since: 0, parameters: Parameters::NONE }; _]; _];
    let mut row = 0;
    while row < table.len() {
        let mut enumerants = Kind::enumerants_in_row(row);
        while let [enumerant, rest @ ..] = enumerants
            && (enumerant.value as usize) < table[row].len()
        {
            let requires = &enumerant.requires;
            if let Some(parameters) = Parameters::NONE.and(enumerant.parameters)
                && requires.until == NEVER
                && !asks_more_than_grammar(row, enumerant)
            {
                let capabilities = core_capabilities(requires.capabilities);
                table[row][enumerant.value as usize] =
                    Common { capabilities, since: requires.since, parameters };
            }
            enumerants = rest;
        }
        row += 1;
    }
    table
};

/// Those of a list as bits, or all the bits for an empty one.
const fn core_capabilities(mut list: &[grammar::Capability]) -> u64 {
    let mut bits = if list.is_empty() { u64::MAX } else { 0 };
    while let [capability, rest @ ..] = list {
        bits |= 1_u64.unbounded_shl(capability.word());
        list = rest;
    }
    bits
}

const SLOTS: usize = 32;

/// The other enumerants and masks that have been found to be enabled in this module. Where two
/// share a slot, the later replaces the earlier.
#[derive(Default)]
pub(super) struct Enumerants([(Option<(Kind, u32)>, Parameters); SLOTS]);

impl Enumerants {
    /// `None` unless the enumerant is enabled, and its parameters are of a usual form.
    #[inline(always)]
    pub(super) fn parameters(
        &mut self,
        operand: Operand<'_, u32>,
        kind: Kind,
    ) -> Option<Parameters> {
        let m = operand.inst.m;
        let value = operand.if_present()?.get();
        match COMMON[kind as usize].get(value as usize) {
            Some(common) if m.has_any_of_core(common.capabilities) && m.minor >= common.since => {
                Some(common.parameters)
            }
            _ => self.uncommon_parameters(m, kind, value, operand.into()),
        }
    }

    #[inline(never)]
    fn uncommon_parameters(
        &mut self,
        m: &Module<'_>,
        kind: Kind,
        value: u32,
        place: Place,
    ) -> Option<Parameters> {
        let slot = &mut self.0[(value as usize + kind as usize) % SLOTS];
        if slot.0 != Some((kind, value)) {
            let parameters = match enabled(m, kind, value) {
                Some(taken) => match Parameters::NONE.and(taken) {
                    Some(parameters) => parameters,
                    None => return varying_parameters(m, taken, place),
                },
                None => mask_parameters(m, kind, value)?,
            };
            *slot = (Some((kind, value)), parameters);
        }
        Some(slot.1)
    }
}

/// The parameters of an enumerant, if the module has enabled it.
#[inline(always)]
fn enabled(m: &Module<'_>, kind: Kind, value: u32) -> Option<&'static [grammar::Operand]> {
    kind.enumerant(value).filter(|found| is_enabled(m, kind, found)).map(|found| found.parameters)
}

/// For a mask of several bits.
#[inline(never)]
fn mask_parameters(m: &Module<'_>, kind: Kind, mask: u32) -> Option<Parameters> {
    let is_mask = kind.spec().category == Category::BitEnum && mask != 0;
    let none = is_mask.then_some(Parameters::NONE)?;
    bits_of(mask).try_fold(none, |parameters, bit| parameters.and(enabled(m, kind, bit)?))
}

/// For an enumerant that takes a plain one, alone or after a string: a built-in, say, or a linkage.
#[inline]
fn varying_parameters(
    m: &Module<'_>,
    taken: &[grammar::Operand],
    place: Place,
) -> Option<Parameters> {
    let rest = m.inst(place.at).operand_at::<u32>(place.word as usize).rest::<u32>();
    let (before, last) = match taken {
        [last] => (0, last),
        [grammar::Operand { kind: Kind::LiteralString, .. }, last] => {
            (rest.at(0).cast::<Text>().word_count()?, last)
        }
        _ => return None,
    };
    let is_plain = last.quantifier == Quantifier::One
        && enabled(m, last.kind, rest.at(before).get())?.is_empty();
    is_plain.then_some(Parameters { words: before as u16 + 1, ids: 0 })
}
