//! The numbers that a bitstream is made of.

use std::hint::select_unpredictable;

const CHAR6: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

/// A literal, a fixed width and a VBR are read by the same steps, with no branch on which it is.
#[derive(Clone, Copy)]
pub(super) struct Scalar {
    literal: u64,
    /// Of one piece, and at most 32.
    pub(super) width: u32,
    /// The bits of a piece that belong to the number.
    payload: u32,
    /// The bit of a piece that says that another follows, or 0.
    goes_on: u32,
}

impl Scalar {
    pub(super) const fn literal(literal: u64) -> Self {
        Scalar { literal, width: 0, payload: 0, goes_on: 0 }
    }

    pub(super) const fn fixed(width: u32) -> Self {
        Scalar { literal: 0, width, payload: u32::MAX >> (u32::BITS - width), goes_on: 0 }
    }

    pub(super) const fn vbr(width: u32) -> Self {
        let goes_on = 1 << (width - 1);
        Scalar { literal: 0, width, payload: goes_on - 1, goes_on }
    }
}

/// How the operands of a record without an abbreviation are written.
const OPERAND: Scalar = Scalar::vbr(6);

/// The operand that a word starts with, the rest of the word and how many bits are gone, if it has
/// one piece or two, as nearly all do. Which cannot be predicted, so no branch depends on it.
#[inline(always)]
fn short_operand(word: u64) -> Option<(u64, u64, usize)> {
    let Scalar { width, payload, goes_on, .. } = OPERAND;
    let [payload, goes_on] = [payload, goes_on].map(u64::from);
    let (low, second) = (word & payload, word >> width);
    let one = (low, second, width as usize);
    let two = (low | (second & payload) << (width - 1), second >> width, 2 * width as usize);
    let has_two = word & goes_on != 0;
    (word & second & goes_on == 0).then(|| {
        (
            select_unpredictable(has_two, two.0, one.0),
            select_unpredictable(has_two, two.1, one.1),
            select_unpredictable(has_two, two.2, one.2),
        )
    })
}

/// Reads zeros past the end, which is noticed once for each entry.
#[derive(Clone, Copy)]
pub(super) struct Bits<'a> {
    pub(super) bytes: &'a [u8],
    pub(super) position: usize,
}

impl Bits<'_> {
    /// At least the next 57 bits.
    #[inline(always)]
    fn peek(&self) -> u64 {
        let start = self.position / 8;
        let word = match self.bytes.get(start..start + 8).and_then(<[u8]>::first_chunk) {
            Some(&bytes) => u64::from_le_bytes(bytes),
            None => last_word(self.bytes, start),
        };
        word >> (self.position % 8)
    }

    #[inline(always)]
    pub(super) fn fixed(&mut self, width: u32) -> u64 {
        let value = self.peek() & ((1 << width) - 1);
        self.position += width as usize;
        value
    }

    #[inline(always)]
    pub(super) fn scalar(&mut self, scalar: &Scalar) -> u64 {
        let mut piece = self.peek() as u32;
        self.position += scalar.width as usize;
        let mut value = scalar.literal | u64::from(piece & scalar.payload);
        let mut shift = 0_u32;
        while piece & scalar.goes_on != 0 {
            piece = self.peek() as u32;
            self.position += scalar.width as usize;
            shift = shift.saturating_add(scalar.width - 1);
            value |= u64::from(piece & scalar.payload).unbounded_shl(shift);
        }
        value
    }

    #[inline(always)]
    pub(super) fn vbr(&mut self, width: u32) -> u64 {
        self.scalar(&Scalar::vbr(width))
    }

    /// Adds the operands of a record without an abbreviation. Each waits for the one before, but
    /// not for memory as well.
    #[inline(always)]
    pub(super) fn operands(&mut self, count: u64, all: &mut Vec<u64>) {
        const PER_WORD: u64 = 4;
        let mut word = 0;
        all.extend((0..count).map(|index| {
            if index % PER_WORD == 0 {
                word = self.peek();
            }
            let Some((value, rest, bits)) = short_operand(word) else {
                let value = self.long_operand();
                word = self.peek();
                return value;
            };
            word = rest;
            self.position += bits;
            value
        }));
    }

    /// Every call has one: its convention. One of 32 bits or fewer takes no loop.
    #[inline(always)]
    fn long_operand(&mut self) -> u64 {
        const PIECES: u32 = 7;
        let Scalar { width, payload, goes_on, .. } = OPERAND;
        let all_go_on =
            (0..PIECES).fold(0, |bits, piece| bits | u64::from(goes_on) << (piece * width));
        let word = self.peek();
        let ends = !word & all_go_on;
        if ends == 0 {
            return self.scalar(&OPERAND);
        }

        self.position += ends.trailing_zeros() as usize + 1;
        let own = word & (ends ^ (ends - 1));
        let part = |piece: u32| own >> piece & u64::from(payload) << (piece * (width - 1));
        (0..PIECES).fold(0, |value, piece| value | part(piece))
    }

    #[inline(always)]
    pub(super) fn char6(&mut self) -> u64 {
        CHAR6[self.fixed(6) as usize].into()
    }

    pub(super) fn align(&mut self) {
        self.position = self.position.next_multiple_of(32);
    }

    pub(super) fn left(&self) -> usize {
        (8 * self.bytes.len()).saturating_sub(self.position)
    }
}

#[cold]
fn last_word(bytes: &[u8], start: usize) -> u64 {
    bytes.iter().skip(start).rfold(0, |word, &byte| word << 8 | u64::from(byte))
}

#[cfg(test)]
mod tests {
    use super::Bits;

    /// Six bits a piece, after so many bits of something else.
    fn written(skipped: usize, numbers: &[u64]) -> Vec<bool> {
        let mut bits = vec![true; skipped];
        for &number in numbers {
            let pieces = number.checked_ilog(32).unwrap_or(0) + 1;
            for piece in 0..pieces {
                bits.extend((0..5).map(|bit| number >> (5 * piece) >> bit & 1 != 0));
                bits.push(piece + 1 < pieces);
            }
        }
        bits
    }

    #[test]
    fn operands_of_every_length_are_read_wherever_they_start() {
        let edges = (0..u64::BITS).flat_map(|bit| [1 << bit, u64::MAX >> bit]);
        for (number, skipped) in edges.flat_map(|edge| (0..8).map(move |bits| (edge, bits))) {
            for place in 0..6 {
                let mut numbers = [1023, 1023, 1023, 1023, 0, 31];
                numbers[place] = number;
                let written = written(skipped, &numbers);
                let byte =
                    |bits: &[bool]| bits.iter().rfold(0, |all, &bit| all << 1 | u8::from(bit));
                let bytes: Vec<u8> = written.chunks(8).map(byte).collect();

                let mut bits = Bits { bytes: &bytes, position: skipped };
                let mut read = Vec::new();
                bits.operands(numbers.len() as u64, &mut read);
                assert_eq!((&read[..], bits.position), (&numbers[..], written.len()));
            }
        }
    }
}
