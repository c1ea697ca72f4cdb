//! Fills a module's index. This is the decoder, and so the one place that numbers words.

mod scan;
mod sections;
mod type_table;

use super::{Flags, Module, calls, decorations};

pub(super) fn fill_index(m: &mut Module<'_>, bound: u32) {
    m.index.reset(bound, m.words.len());
    scan::scan(m, bound);

    m.index.forward_pointers.sort_unstable();
    for number in 0..m.index.forward_pointers.len() {
        let (pointer, _) = m.index.forward_pointers[number];
        if let Some(def) = m.index.def_mut(pointer) {
            def.add(Flags::FORWARD);
        }
    }

    decorations::collect(m);
    type_table::fill(m);
    calls::link(m);
}
