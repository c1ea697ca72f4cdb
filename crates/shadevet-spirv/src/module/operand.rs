//! An operand: an instruction and a word of it, which the compiler folds away.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;

use wide::u8x32;

use super::shape::BEFORE_EXTENDED;
use super::{Decorations, Def, Flags, Id, Inst, Place, Ty};
use crate::grammar::{self, Kind};
use crate::limits::QUOTED_BYTES;

/// Holds an id, a number, an enumerant or [`Text`]. One that is absent reads as 0.
pub(crate) struct Operand<'m, T = Id> {
    pub(crate) inst: Inst<'m>,
    pub(crate) word: usize,
    is_result_type: bool,
    holds: PhantomData<T>,
}

impl<T> Clone for Operand<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Operand<'_, T> {}

impl<'m, T> Operand<'m, T> {
    #[inline(always)]
    pub(super) fn new(inst: &Inst<'m>, word: usize) -> Self {
        Operand { inst: *inst, word, is_result_type: false, holds: PhantomData }
    }

    #[inline(always)]
    pub(crate) fn exists(self) -> bool {
        self.word < self.inst.words.len()
    }

    #[inline(always)]
    pub(crate) fn if_present(self) -> Option<Self> {
        self.exists().then_some(self)
    }

    #[inline(always)]
    pub(crate) fn raw(self) -> u32 {
        self.inst.words.get(self.word).copied().unwrap_or(0)
    }

    #[inline(always)]
    pub(crate) fn get(self) -> T
    where
        T: From<u32>,
    {
        self.raw().into()
    }

    /// The same word, read as something else.
    #[inline(always)]
    pub(crate) fn cast<U>(self) -> Operand<'m, U> {
        Operand::new(&self.inst, self.word)
    }

    /// The next word: an enumerant's parameter, or the operand after this one.
    #[inline(always)]
    pub(crate) fn following<U>(self) -> Operand<'m, U> {
        self.rest().at(0)
    }

    /// All the words after it.
    #[inline(always)]
    pub(crate) fn rest<U>(self) -> Operands<'m, U> {
        Operands::new(&self.inst, self.word + 1)
    }

    /// What the specification calls it, ready for a message.
    #[cold]
    pub(crate) fn name(self) -> Cow<'static, str> {
        let inst = self.inst;
        let extended = inst.extended().filter(|_| self.word >= BEFORE_EXTENDED);
        let (operands, index) = match extended.and_then(|(set, number)| set.instruction(number)) {
            Some(found) => (found.operands, self.word - BEFORE_EXTENDED),
            None => {
                let operands =
                    grammar::instruction(inst.opcode).map_or(&[][..], |found| found.operands);
                (operands, self.word.saturating_sub(1 + usize::from(inst.shift)))
            }
        };

        match operands.get(index).or(operands.last()) {
            Some(operand) if operand.kind == Kind::IdResultType => "the result".into(),
            Some(operand) if !operand.name.is_empty() && !operand.name.contains(',') => {
                format!("`{}`", operand.name).into()
            }
            _ => format!("operand {}", Id(self.raw())).into(),
        }
    }
}

impl<'m> Operand<'m> {
    #[inline(always)]
    pub(super) fn into_result_type(self) -> Self {
        Operand { is_result_type: true, ..self }
    }

    pub(crate) fn is_result_type(self) -> bool {
        self.is_result_type
    }

    #[inline(always)]
    pub(crate) fn id(self) -> Id {
        self.get()
    }

    #[inline(always)]
    pub(crate) fn def(self) -> &'m Def {
        self.inst.m.def(self.id())
    }

    /// The instruction that defines it.
    #[inline(always)]
    pub(crate) fn definition(self) -> Inst<'m> {
        self.inst.m.definition(self.id())
    }

    /// The opcode of that instruction.
    #[inline(always)]
    pub(crate) fn origin(self) -> u16 {
        self.def().opcode
    }

    /// The type of the value: of the operand or, for [`Inst::result`], of the result.
    #[inline(always)]
    pub(crate) fn ty(self) -> Ty<'m> {
        if self.is_result_type { self.as_type() } else { self.inst.m.type_of(self.id()) }
    }

    /// The type that it names.
    #[inline(always)]
    pub(crate) fn as_type(self) -> Ty<'m> {
        self.inst.m.ty(self.id())
    }

    #[inline]
    pub(crate) fn decorations(self) -> Decorations<'m> {
        self.inst.m.decorations(self.id())
    }

    /// Whether it comes from a constant instruction, specialized or not.
    #[inline]
    pub(crate) fn is_constant(self) -> bool {
        self.def().has(Flags::CONSTANT)
    }

    #[inline(always)]
    pub(crate) fn constant(self) -> Option<u64> {
        self.inst.m.constant(self.id())
    }

    /// The value of a 32-bit constant, as a number or an enumerant.
    pub(crate) fn constant32<T: From<u32>>(self) -> Option<T> {
        self.inst.m.constant32(self.id()).map(T::from)
    }

    pub(crate) fn signed_constant(self) -> Option<i64> {
        self.inst.m.signed_constant(self.id())
    }
}

impl<T: From<u32> + fmt::Display> fmt::Display for Operand<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.get().fmt(f)
    }
}

/// An operand that is absent has the place of its whole instruction.
impl<T> From<Operand<'_, T>> for Place {
    #[inline]
    fn from(operand: Operand<'_, T>) -> Self {
        Place { at: operand.inst.at, word: if operand.exists() { operand.word as u32 } else { 0 } }
    }
}

/// A literal string.
pub(crate) struct Text;

impl<'m> Operand<'m, Text> {
    /// Its words, the terminator's included.
    pub(crate) fn words(self) -> &'m [u32] {
        let rest = self.inst.words.get(self.word..).unwrap_or_default();
        &rest[..self.word_count().unwrap_or(rest.len())]
    }

    /// How many words it takes; `None` if its instruction ends before its terminator.
    #[inline(always)]
    pub(crate) fn word_count(self) -> Option<usize> {
        let Inst { m, words, at, .. } = self.inst;
        let most = words.len().checked_sub(self.word)?;
        // Most strings are short, so reading on into the next instruction spares a loop.
        let last = first_with_zero_byte(m.words.get(at as usize + self.word..)?, most)?;
        (last < most).then_some(last + 1)
    }

    /// Its bytes, without the terminator.
    pub(crate) fn bytes(self) -> impl Iterator<Item = u8> + Clone + use<'m> {
        let rest = self.inst.words.get(self.word..).unwrap_or_default();
        rest.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0)
    }

    /// Its first bytes as text.
    pub(crate) fn start(self, bytes: usize) -> String {
        String::from_utf8_lossy(&self.bytes().take(bytes).collect::<Vec<_>>()).into_owned()
    }

    /// In quotes, and safe to put in a message.
    pub(crate) fn quoted(self) -> String {
        format!("{:?}", self.start(QUOTED_BYTES))
    }
}

/// Operands in a row.
pub(crate) struct Operands<'m, T = Id> {
    inst: Inst<'m>,
    words: Range<usize>,
    holds: PhantomData<T>,
}

impl<T> Clone for Operands<'_, T> {
    fn clone(&self) -> Self {
        Operands { inst: self.inst, words: self.words.clone(), holds: PhantomData }
    }
}

impl<'m, T> Operands<'m, T> {
    #[inline(always)]
    pub(crate) fn new(inst: &Inst<'m>, start: usize) -> Self {
        Operands { inst: *inst, words: start..inst.words.len(), holds: PhantomData }
    }

    /// Those that start before a word.
    pub(super) fn up_to(self, end: usize) -> Self {
        Operands { words: self.words.start..self.words.end.min(end), ..self }
    }

    /// One of them, which may be absent.
    #[inline(always)]
    pub(crate) fn at(&self, index: usize) -> Operand<'m, T> {
        Operand::new(&self.inst, self.words.start + index)
    }

    #[inline(always)]
    pub(crate) fn raw(&self) -> &'m [u32] {
        self.inst.words.get(self.words.clone()).unwrap_or_default()
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// Taken two at a time, without an odd one at the end.
    #[inline(always)]
    pub(crate) fn whole_pairs(&self) -> impl Iterator<Item = (Operand<'m, T>, Operand<'m, T>)> {
        let mut second = self.words.start + 1;
        std::iter::from_fn(
            #[inline(always)]
            move || {
                let pair = (Operand::new(&self.inst, second - 1), Operand::new(&self.inst, second));
                second += 2;
                pair.1.exists().then_some(pair)
            },
        )
    }

    /// Taken two at a time. The second of the last pair may be absent.
    #[inline]
    pub(crate) fn pairs<U>(self) -> impl Iterator<Item = (Operand<'m, T>, Operand<'m, U>)> + Clone {
        let mut rest = self;
        std::iter::from_fn(move || {
            let first = rest.next()?;
            rest.next();
            Some((first, first.following()))
        })
    }
}

impl<'m, T> Iterator for Operands<'m, T> {
    type Item = Operand<'m, T>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        self.words.next().map(|word| Operand::new(&self.inst, word))
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.words.size_hint()
    }
}

impl<T> ExactSizeIterator for Operands<'_, T> {}

/// The bytes of a string's words, in the order of its text.
pub(crate) fn text_bytes(words: &[u32]) -> Cow<'_, [u8]> {
    if cfg!(target_endian = "little") {
        bytemuck::cast_slice(words).into()
    } else {
        words.iter().flat_map(|word| word.to_le_bytes()).collect()
    }
}

/// The first word that has a zero byte. The search ends soon after the first `enough`.
#[inline(always)]
fn first_with_zero_byte(words: &[u32], enough: usize) -> Option<usize> {
    let mut passed = 0;
    while let Some(&chunk) = words.get(passed..).and_then(<[u32]>::first_chunk::<8>) {
        let zeros = bytemuck::cast::<_, u8x32>(chunk).simd_eq(u8x32::ZERO).to_bitmask();
        if zeros != 0 {
            return Some(passed + (zeros.trailing_zeros() / 4) as usize);
        }
        passed += chunk.len();
        if passed >= enough {
            return None;
        }
    }
    std::hint::cold_path();
    (passed..words.len()).find(|&word| words[word].to_le_bytes().contains(&0))
}
