//! How long the lines of the embedded sources are.

use std::ops::Range;

use hashbrown::HashMap;
use wide::u8x32;

use crate::grammar::{InstructionSet, shader_debug_info};
use crate::limits::SOURCE_SEARCHES;
use crate::module::view::shader_debug_info::{DebugSource, DebugSourceContinued};
use crate::module::{Id, Inst, Module, text_bytes, view};

/// The last column of each line of the embedded sources, counted when a source is first asked
/// about.
#[derive(Default)]
pub(crate) struct SourceLines {
    lengths: Vec<u32>,
    searched_words: usize,
    by_source: HashMap<Id, Range<usize>>,
    /// The source last asked about, which is nearly always the next one too.
    last: (Id, Range<usize>),
}

impl SourceLines {
    pub(crate) fn reset(&mut self) {
        self.lengths.clear();
        self.searched_words = 0;
        self.by_source.clear();
        self.last = Default::default();
    }

    /// For an id that names a `DebugSource`. One without a text has no lines.
    #[inline(always)]
    pub(crate) fn of(&mut self, m: &Module<'_>, source: Id) -> &[u32] {
        if self.last.0 != source {
            self.turn_to(m, source);
        }
        &self.lengths[self.last.1.clone()]
    }

    #[inline(never)]
    fn turn_to(&mut self, m: &Module<'_>, id: Id) {
        let source = &m.definition(id);
        let lines = self
            .by_source
            .entry(id)
            .or_insert_with(|| count_lines(source, &mut self.lengths, &mut self.searched_words));
        self.last = (id, lines.clone());
    }
}

fn count_lines(source: &Inst<'_>, lengths: &mut Vec<u32>, searched: &mut usize) -> Range<usize> {
    const CONTINUED: (InstructionSet, u32) =
        (InstructionSet::ShaderDebugInfo, shader_debug_info::DebugSourceContinued);
    let m = source.m;
    let start = lengths.len();
    let first = source.embedded().view::<DebugSource<'_>>().text;
    if !first.exists() {
        return start..start;
    }

    let continuations = m
        .instructions_in(source.end()..u32::MAX)
        .take_while(|next| next.extended() == Some(CONTINUED));
    let rest = continuations.map(|next| next.embedded().view::<DebugSourceContinued<'_>>().text);

    let mut open_line = 0;
    for piece in [first].into_iter().chain(rest) {
        let view::String { string } = piece.definition().view();
        let words = string.inst.words.get(string.word..).unwrap_or_default();
        *searched += 1 + words.len();
        if *searched > SOURCE_SEARCHES * m.words.len() {
            return start..start;
        }
        open_line = add_lines(words, open_line, lengths);
    }

    lengths.extend((open_line > 0).then_some(open_line + 1));
    start..lengths.len()
}

/// Adds the lines that end in a string, the first of which already has some bytes. Gives the bytes
/// of the line that is left open.
fn add_lines(words: &[u32], mut open_line: u32, lengths: &mut Vec<u32>) -> u32 {
    let text = &*text_bytes(words);
    let mut line_start = 0;
    for_each_line_break(text, |at| {
        let end = at as u32 + 1;
        if !text[..=at].ends_with(b"\r\n") {
            lengths.push(std::mem::take(&mut open_line) + end - line_start);
        }
        line_start = end;
    });

    let bytes = words.last().map_or(0, |last| 4 * words.len() as u32 - last.leading_zeros() / 8);
    open_line.saturating_add(bytes.saturating_sub(line_start))
}

/// Lines are short, so starting a search for each would cost more than the searching.
#[inline(always)]
fn for_each_line_break(text: &[u8], mut found: impl FnMut(usize)) {
    let (chunks, rest) = text.as_chunks();
    let mut last = [0; 32];
    last[..rest.len()].copy_from_slice(rest);

    for number in 0..=chunks.len() {
        let bytes = u8x32::from_array(*chunks.get(number).unwrap_or(&last));
        let breaks = bytes.simd_eq(u8x32::splat(b'\n')) | bytes.simd_eq(u8x32::splat(b'\r'));
        let mut bits = breaks.to_bitmask();
        while bits != 0 {
            found(number * last.len() + bits.trailing_zeros() as usize);
            bits &= bits - 1;
        }
    }
}
