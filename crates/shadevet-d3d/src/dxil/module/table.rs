//! Flat tables, each indexed by an id of its own type.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut, Range};

pub(crate) trait Id: Copy {
    fn new(index: usize) -> Self;
    fn index(self) -> usize;
}

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) struct $name(pub(crate) u32);

        impl Id for $name {
            fn new(index: usize) -> Self {
                $name(index as u32)
            }

            fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids! {
    TypeId,
    /// Unlike the file's numbers, these go on from one function to the next.
    ValueId,
    GlobalId,
    FunctionId,
    InstructionId,
    MetadataId,
}

pub(crate) struct Table<I, T>(Vec<T>, PhantomData<I>);

impl<I, T> Default for Table<I, T> {
    fn default() -> Self {
        Table(Vec::new(), PhantomData)
    }
}

impl<I: Id, T> Table<I, T> {
    pub(crate) fn clear(&mut self) {
        self.0.clear();
    }

    pub(crate) fn refill(&mut self, len: usize, row: T)
    where
        T: Clone,
    {
        shadevet_graph::refill(&mut self.0, len, row);
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, row: T) -> I {
        self.0.push(row);
        I::new(self.0.len() - 1)
    }

    pub(crate) fn get(&self, id: I) -> Option<&T> {
        self.0.get(id.index())
    }

    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = (I, &T)> + Clone {
        self.0.iter().enumerate().map(|(index, row)| (I::new(index), row))
    }
}

impl<I: Id, T> Index<I> for Table<I, T> {
    type Output = T;

    #[inline]
    fn index(&self, id: I) -> &T {
        &self.0[id.index()]
    }
}

impl<I: Id, T> IndexMut<I> for Table<I, T> {
    #[inline]
    fn index_mut(&mut self, id: I) -> &mut T {
        &mut self.0[id.index()]
    }
}

/// Some adjacent rows of a pool.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Span {
    start: u32,
    end: u32,
}

impl Span {
    pub(crate) fn new(start: usize, end: usize) -> Self {
        Span { start: start as u32, end: end as u32 }
    }

    /// Adds rows to a pool.
    pub(crate) fn push<T>(pool: &mut Vec<T>, rows: impl IntoIterator<Item = T>) -> Self {
        let start = pool.len();
        pool.extend(rows);
        Span::new(start, pool.len())
    }

    #[inline]
    pub(crate) fn of<T>(self, pool: &[T]) -> &[T] {
        &pool[self.range()]
    }

    pub(crate) fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub(crate) fn ids<I: Id>(self) -> impl DoubleEndedIterator<Item = I> + Clone + use<I> {
        self.range().map(I::new)
    }

    pub(crate) fn len(self) -> usize {
        self.range().len()
    }

    pub(crate) fn is_empty(self) -> bool {
        self.start == self.end
    }
}
