//! LLVM's bitstream: blocks, abbreviations and records.

use super::bits::{Bits, Scalar};
use crate::dxil::module::Span;
use crate::limits;

/// Why bitcode cannot be read.
pub(crate) type Read<T> = Result<T, Box<str>>;

#[cold]
pub(super) fn refuse<T>(why: impl std::fmt::Display) -> Read<T> {
    Err(why.to_string().into())
}

pub(crate) const MAGIC: &[u8] = b"BC\xC0\xDE";
const OUTERMOST_WIDTH: u32 = 2;
const WIDEST_FIELD: u64 = 32;

const END_BLOCK: u64 = 0;
const ENTER_BLOCK: u64 = 1;
const DEFINE_ABBREVIATION: u64 = 2;
const UNABBREVIATED: u64 = 3;
const FIRST_ABBREVIATION: u64 = 4;

const BLOCK_INFO: u64 = 0;
const SET_DESCRIBED_BLOCK: u32 = 1;
/// The format's blocks all have smaller ids.
const BLOCK_KINDS: usize = 32;

#[derive(Clone, Copy)]
enum Encoding {
    Scalar(Scalar),
    Char6,
    /// Of the encoding that follows.
    Array,
}

#[derive(Clone, Copy)]
struct Abbreviation {
    /// Among [`Buffers::encodings`].
    fields: Span,
    /// Whether an array follows them. Its element is then two encodings further on.
    has_array: bool,
}

struct Scope {
    kind: u64,
    outer_width: u32,
    /// In bits.
    end: usize,
    /// Where its own abbreviations start in [`Buffers::abbreviations`].
    first_abbreviation: usize,
}

#[derive(Default)]
pub(super) struct Buffers {
    encodings: Vec<Encoding>,
    abbreviations: Vec<Abbreviation>,
    /// The abbreviations that every block of a kind starts with.
    shared: [Vec<Abbreviation>; BLOCK_KINDS],
    scopes: Vec<Scope>,
    operands: Vec<u64>,
}

pub(super) struct Record<'a> {
    pub(super) code: u32,
    pub(super) operands: &'a [u64],
    /// In bytes.
    pub(super) offset: usize,
}

pub(super) enum Entry {
    /// It is now the [last record](Stream::last_record).
    Record,
    /// The stream is now inside a block of this kind.
    Block(u64),
    End,
}

pub(super) struct Stream<'a> {
    bits: Bits<'a>,
    buffers: &'a mut Buffers,
    /// Of an abbreviation's id.
    width: u32,
    entry_start: usize,
    /// The kind of block that a block of block information is describing.
    described: Option<usize>,
}

impl<'a> Stream<'a> {
    pub(super) fn new(bytes: &'a [u8], buffers: &'a mut Buffers) -> Self {
        buffers.encodings.clear();
        buffers.abbreviations.clear();
        buffers.shared.iter_mut().for_each(Vec::clear);
        buffers.scopes.clear();

        let bits = Bits { bytes, position: 8 * MAGIC.len() };
        Stream { bits, buffers, width: OUTERMOST_WIDTH, entry_start: 0, described: None }
    }

    /// Of the last entry, in bytes.
    pub(super) fn offset(&self) -> usize {
        (self.entry_start / 8).min(self.bits.bytes.len())
    }

    pub(super) fn is_at_end(&self) -> bool {
        self.bits.left() == 0
    }

    /// The next record of a block that holds no other.
    #[inline(always)]
    pub(super) fn record(&mut self) -> Read<Option<Record<'_>>> {
        match self.next()? {
            Entry::Record => Ok(Some(self.last_record())),
            Entry::Block(kind) => refuse(format_args!("a block of kind {kind} is out of place")),
            Entry::End => Ok(None),
        }
    }

    #[inline(always)]
    pub(super) fn next(&mut self) -> Read<Entry> {
        self.entry_start = self.bits.position;
        let id = self.bits.fixed(self.width);
        if id < UNABBREVIATED {
            self.bits.position = self.entry_start;
            return self.next_after_structure();
        }
        self.read_record(id)?;
        Ok(Entry::Record)
    }

    #[inline(always)]
    pub(super) fn last_record(&self) -> Record<'_> {
        let words = &self.buffers.operands;
        let offset = self.entry_start / 8;
        Record { code: words[0] as u32, operands: &words[1..], offset }
    }

    /// Deals with abbreviations and block information itself, so it never returns inside the latter.
    #[inline(never)]
    fn next_after_structure(&mut self) -> Read<Entry> {
        loop {
            self.entry_start = self.bits.position;
            let is_information =
                self.buffers.scopes.last().is_some_and(|scope| scope.kind == BLOCK_INFO);

            match self.bits.fixed(self.width) {
                END_BLOCK => {
                    self.leave()?;
                    if !is_information {
                        return Ok(Entry::End);
                    }
                }
                ENTER_BLOCK if is_information => {
                    return refuse("a block is inside the block information");
                }
                ENTER_BLOCK => match self.enter()? {
                    BLOCK_INFO => self.described = None,
                    kind => return Ok(Entry::Block(kind)),
                },
                DEFINE_ABBREVIATION => self.define(is_information)?,
                id => {
                    self.read_record(id)?;
                    if !is_information {
                        return Ok(Entry::Record);
                    }
                    if self.buffers.operands[0] as u32 == SET_DESCRIBED_BLOCK {
                        self.described = self.buffers.operands.get(1).map(|&kind| kind as usize);
                    }
                }
            }
        }
    }

    fn enter(&mut self) -> Read<u64> {
        let kind = self.bits.vbr(8);
        let width = self.bits.vbr(4);
        self.bits.align();
        let length = 32 * self.bits.fixed(32);
        if !(1..=WIDEST_FIELD).contains(&width) {
            return refuse(format_args!("a block's abbreviations are {width} bits wide"));
        }
        if length > self.bits.left() as u64 {
            return refuse("a block runs past the end of the bitcode");
        }

        let Buffers { scopes, abbreviations, shared, .. } = &mut *self.buffers;
        let end = self.bits.position + length as usize;
        scopes.push(Scope {
            kind,
            outer_width: self.width,
            end,
            first_abbreviation: abbreviations.len(),
        });
        abbreviations.extend(shared.get(kind as usize).into_iter().flatten());
        self.width = width as u32;
        Ok(kind)
    }

    fn leave(&mut self) -> Read<()> {
        self.bits.align();
        match self.buffers.scopes.pop() {
            Some(scope) if scope.end == self.bits.position => {
                self.width = scope.outer_width;
                self.buffers.abbreviations.truncate(scope.first_abbreviation);
                Ok(())
            }
            _ => refuse("a block does not end where its length says"),
        }
    }

    fn define(&mut self, is_shared: bool) -> Read<()> {
        let count = self.bits.vbr(5);
        if !(1..=limits::ABBREVIATION_FIELDS).contains(&count) {
            let most = limits::ABBREVIATION_FIELDS;
            return refuse(format_args!("an abbreviation has {count} fields; the limit is {most}"));
        }

        let start = self.buffers.encodings.len();
        for _ in 0..count {
            let encoding = self.encoding()?;
            self.buffers.encodings.push(encoding);
        }

        let is_scalar = |encoding: &Encoding| !matches!(encoding, Encoding::Array);
        let scalars = match &self.buffers.encodings[start..] {
            [
                _,
                ..,
                Encoding::Array,
                Encoding::Array | Encoding::Scalar(Scalar { width: 0, .. }),
            ] => &[Encoding::Array],
            [scalars @ .., Encoding::Array, _] if !scalars.is_empty() => scalars,
            scalars => scalars,
        };
        if !scalars.iter().all(is_scalar) {
            return refuse("an abbreviation has an array that is misplaced or has no elements");
        }

        let abbreviation = Abbreviation {
            fields: Span::new(start, start + scalars.len()),
            has_array: scalars.len() as u64 != count,
        };
        if !is_shared {
            self.buffers.abbreviations.push(abbreviation);
            return Ok(());
        }
        match self.described.and_then(|kind| self.buffers.shared.get_mut(kind)) {
            Some(shared) if shared.len() < limits::SHARED_ABBREVIATIONS => {
                shared.push(abbreviation)
            }
            Some(_) => {
                return refuse(format_args!(
                    "a kind of block has more than {} abbreviations, the limit",
                    limits::SHARED_ABBREVIATIONS
                ));
            }
            None => return refuse("an abbreviation is defined for no known kind of block"),
        }
        Ok(())
    }

    fn encoding(&mut self) -> Read<Encoding> {
        if self.bits.fixed(1) == 1 {
            return Ok(Encoding::Scalar(Scalar::literal(self.bits.vbr(8))));
        }
        let sized = match self.bits.fixed(3) {
            1 => Scalar::fixed,
            2 => Scalar::vbr,
            3 => return Ok(Encoding::Array),
            4 => return Ok(Encoding::Char6),
            other => {
                return refuse(format_args!(
                    "an abbreviation uses encoding {other}, which DXIL lacks"
                ));
            }
        };
        match self.bits.vbr(5) {
            0 => Ok(Encoding::Scalar(Scalar::literal(0))),
            width @ ..=WIDEST_FIELD => Ok(Encoding::Scalar(sized(width as u32))),
            width => refuse(format_args!("an abbreviation has a field of {width} bits")),
        }
    }

    /// Leaves the code and the operands in the buffer.
    fn read_record(&mut self, id: u64) -> Read<()> {
        let Buffers { encodings, abbreviations, scopes, operands, .. } = &mut *self.buffers;
        let Some(scope) = scopes.last() else { return refuse("a record is outside every block") };
        // A copy stays in registers while the operands are stored.
        let mut bits = self.bits;
        operands.clear();

        if id == UNABBREVIATED {
            operands.push(bits.vbr(6));
            let count = count(&mut bits)?;
            bits.operands(count, operands);
        } else {
            let index = scope.first_abbreviation + (id - FIRST_ABBREVIATION) as usize;
            let Some(&Abbreviation { fields, has_array }) = abbreviations.get(index) else {
                return refuse(format_args!("abbreviation {id} is not defined"));
            };
            operands.extend(fields.of(encodings).iter().map(|encoding| match encoding {
                Encoding::Scalar(scalar) => bits.scalar(scalar),
                Encoding::Char6 | Encoding::Array => bits.char6(),
            }));
            if has_array {
                bits = read_array(bits, encodings[fields.range().end + 1], operands)?;
            }
        }

        self.bits.position = bits.position;
        if bits.position > scope.end {
            return refuse("a record runs past the end of its block");
        }
        Ok(())
    }
}

#[inline(never)]
fn read_array<'a>(
    mut bits: Bits<'a>,
    element: Encoding,
    operands: &mut Vec<u64>,
) -> Read<Bits<'a>> {
    let elements = 0..count(&mut bits)?;
    match element {
        Encoding::Scalar(scalar) => operands.extend(elements.map(|_| bits.scalar(&scalar))),
        Encoding::Char6 | Encoding::Array => operands.extend(elements.map(|_| bits.char6())),
    }
    Ok(bits)
}

/// A count of things that each take at least a bit.
#[inline(always)]
fn count(bits: &mut Bits<'_>) -> Read<u64> {
    let count = bits.vbr(6);
    if count > bits.left() as u64 {
        return refuse(format_args!("a record has {count} operands, more than fit in the file"));
    }
    Ok(count)
}
