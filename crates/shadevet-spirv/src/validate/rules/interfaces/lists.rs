//! What an entry point may list, and what it must.

use shadevet_graph::refill;

use super::{Batch, Interface, sound_variable};
use crate::analysis::usage::Users;
use crate::grammar::storage_class::{Function, Input, Output};
use crate::module::EntryPoint;
use crate::validate::prelude::*;

shadevet_core::rules! {
    Error INTERFACE_LIST = "spirv/interface-list" {
        "An entry point lists the Input and Output variables that it uses, and no other kind. From \
         SPIR-V 1.4 it lists every global variable that it uses, each once."
        spec: "SPIR-V, OpEntryPoint",
        wrong: "OpEntryPoint Vertex %main \"main\"\n%x = OpLoad %float %input_float",
        right: "OpEntryPoint Vertex %main \"main\" %input_float\n%x = OpLoad %float %input_float",
    }
}

/// Who lists an id.
#[derive(Clone, Copy, Default)]
struct Listers {
    /// The offset of the last entry point that does.
    last_entry: u32,
    /// How many of that function's entry points do, in a row.
    streak: u32,
    /// The functions of the batch whose entry points all do.
    functions: u64,
}

/// For each id's slot.
#[derive(Default)]
pub(super) struct Lists(Vec<Listers>);

impl Lists {
    /// Only the room: each batch leaves its slots blank.
    pub(super) fn reset(&mut self, cx: &Checker<'_>) {
        if self.0.len() < cx.index.slots() {
            refill(&mut self.0, cx.index.slots(), Listers::default());
        }
    }

    pub(super) fn check<'m>(&mut self, cx: &'m Checker<'m>, batch: &Batch<'m>, users: &Users<'_>) {
        for (bit, entries) in batch.iter().enumerate() {
            self.check_lists_of(cx, entries, 1 << bit);
        }

        for (used, callers) in users.iter() {
            let unlisted = callers & !self.0[cx.index.slot(used.id)].functions;
            if unlisted != 0
                && let Some(variable) = sound_variable(cx, used.id)
                && (cx.minor >= 4 || matches!(variable.storage, Input | Output))
            {
                let entries = batch[unlisted.trailing_zeros() as usize];
                report_unlisted(cx, entries, &variable, Place::instruction(used.at));
            }
        }

        for listed in batch.iter().copied().flatten().flat_map(|entry| entry.interface(cx)) {
            self.0[cx.index.slot(listed.id())] = Listers::default();
        }
    }

    fn check_lists_of<'m>(&mut self, cx: &'m Checker<'m>, entries: &[EntryPoint], bit: u64) {
        let mut previous_entry = None;
        for entry in entries {
            for listed in entry.interface(cx).filter(|listed| listed.def().exists()) {
                let listers = &mut self.0[cx.index.slot(listed.id())];
                let is_repeat = listers.last_entry == entry.at;
                check_listed(cx, listed, is_repeat);
                if is_repeat {
                    continue;
                }

                listers.streak =
                    if previous_entry == Some(listers.last_entry) { listers.streak + 1 } else { 1 };
                listers.last_entry = entry.at;
                if listers.streak as usize == entries.len() {
                    listers.functions |= bit;
                }
            }
            previous_entry = Some(entry.at);
        }
    }
}

fn check_listed(cx: &Checker<'_>, listed: Operand<'_>, is_repeat: bool) {
    let refuse = move |fault: std::fmt::Arguments<'_>| {
        report!(cx, listed, INTERFACE_LIST, "{listed} {fault}").origin(listed);
    };
    match listed.def().as_variable() {
        None => refuse(format_args!(
            "comes from {}, but an interface lists only variables",
            listed.definition().name()
        )),
        Some(Function) => {
            refuse(format_args!("is a local variable, but an interface lists only global ones"))
        }
        _ if is_repeat && cx.minor >= 4 => refuse(format_args!("is listed twice")),
        Some(Input | Output) => {}
        Some(storage) if cx.minor < 4 => refuse(format_args!(
            "is in {storage}, but before SPIR-V 1.4 an interface lists only Input and Output \
             variables"
        )),
        Some(_) => {}
    }
}

#[cold]
fn report_unlisted<'m>(
    cx: &'m Checker<'m>,
    entries: &'m [EntryPoint],
    variable: &Variable<'_>,
    used: Place,
) {
    let id = variable.id;
    let culprit = || {
        let lacks_it = |entry: &&EntryPoint| !entry.interface(cx).raw().contains(&id.0);
        Interface { cx, entry: entries.iter().find(lacks_it).unwrap_or(&entries[0]) }
    };
    report!(
        cx,
        variable,
        INTERFACE_LIST.once(id),
        "the entry point {} uses {id}, but does not list it",
        culprit().name()
    )
    .if_kept(|draft| draft.related(culprit().place(), "add it to this list"))
    .related(used, "used here");
}
