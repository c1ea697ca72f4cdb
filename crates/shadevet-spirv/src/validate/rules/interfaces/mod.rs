//! An entry point's interface: which variables it lists, and what may be among them.
//!
//! Thousands of entry points may share a variable or a function. So each listed variable costs
//! bounded time, and a variable's fault is told once.

pub(crate) mod lists;
pub(crate) mod locations;
pub(crate) mod sets;
pub(crate) mod transform_feedback;
pub(crate) mod variables;

use super::{Workspace, built_ins, descriptors};
use crate::analysis::interface::listed_in;
use crate::analysis::usage::{Usage, Users};
use crate::module::EntryPoint;
use crate::validate::prelude::*;

/// An entry point, and the variables that it lists.
#[derive(Clone, Copy)]
pub(super) struct Interface<'m> {
    pub(super) cx: &'m Checker<'m>,
    pub(super) entry: &'m EntryPoint,
}

impl<'m> Interface<'m> {
    /// Each sound variable, with the operand that lists it.
    #[inline]
    pub(super) fn variables(self) -> impl Iterator<Item = (Operand<'m>, Variable<'m>)> + Clone {
        self.variables_where(|_| true)
    }

    #[inline]
    pub(super) fn variables_where(
        self,
        is_wanted: impl Fn(StorageClass) -> bool + Clone,
    ) -> impl Iterator<Item = (Operand<'m>, Variable<'m>)> + Clone {
        listed_in(self.cx.m, self.entry, is_wanted)
            .filter(move |(_, variable)| !self.cx.is_broken(variable.id))
    }

    pub(super) fn variables_in(
        self,
        storage: StorageClass,
    ) -> impl Iterator<Item = (Operand<'m>, Variable<'m>)> + Clone {
        self.variables_where(move |found| found == storage)
    }

    pub(super) fn name(self) -> String {
        self.entry.name(self.cx).quoted()
    }

    pub(super) fn place(self) -> Place {
        Place::instruction(self.entry.at)
    }
}

#[derive(Default)]
pub(crate) struct Buffers {
    lists: lists::Lists,
    locations: locations::Locations,
    captures: transform_feedback::Captures,
}

/// Up to 64 functions, each as the entry points that name it.
type Batch<'m> = [&'m [EntryPoint]];

pub(super) fn check_module<'m>(cx: &'m Checker<'m>, usage: &mut Usage, work: &mut Workspace) {
    let lists_any = |entry: &EntryPoint| !entry.interface(cx).is_empty();
    if cx.index.globals.is_empty() && !cx.entry_points().iter().any(lists_any) {
        return;
    }

    work.interfaces.lists.reset(cx);
    work.interfaces.locations.reset();
    work.interfaces.captures.reset();

    let mut functions = cx.index.calls.by_function.chunk_by(|a, b| a.id == b.id).peekable();
    let mut slots: [&[EntryPoint]; u64::BITS as usize] = [&[]; _];
    while functions.peek().is_some() {
        let mut filled = 0;
        for (slot, entries) in slots.iter_mut().zip(&mut functions) {
            *slot = entries;
            filled += 1;
        }
        let batch = &slots[..filled];
        let users = usage.by_caller(cx, batch.iter().map(|entries| entries[0].function));
        check_batch(cx, batch, &users, work);
    }
}

fn check_batch<'m>(
    cx: &'m Checker<'m>,
    batch: &Batch<'m>,
    users: &Users<'_>,
    work: &mut Workspace,
) {
    let Buffers { lists, locations, captures } = &mut work.interfaces;
    lists.check(cx, batch, users);

    for entry in batch.iter().copied().flatten().filter(|entry| !entry.interface(cx).is_empty()) {
        let interface = Interface { cx, entry };
        variables::check(interface);
        sets::check(interface);
        if cx.is_vulkan() {
            locations.check(interface);
            built_ins::check_interface(interface, &work.built_ins, users);
            captures.check(interface);
        }
    }

    if cx.is_vulkan() {
        let used = || {
            users.iter().filter_map(|(used, callers)| Some((sound_variable(cx, used.id)?, callers)))
        };
        sets::check_push_constants(cx, batch, used());
        if cx.options.before_hlsl_legalization {
            used().for_each(|(variable, _)| descriptors::check_binding(cx, &variable));
        }
        if cx.is_strict() {
            work.bindings.check(cx, used());
        }
    }
}

#[inline(always)]
fn sound_variable<'m>(cx: &'m Checker<'m>, id: Id) -> Option<Variable<'m>> {
    cx.m.variable(id).filter(|_| !cx.is_broken(id))
}
