//! Finds what is wrong with the types that are laid out, under one set of rules.

use std::collections::HashSet;

use super::checks_numbers;
use crate::analysis::layout::{
    Arithmetic, Given, LINE, Layout, Matrices, Measure, Placed, Reasons, Root,
};
use crate::grammar::decoration::{ColMajor, RowMajor};
use crate::limits::ARRAY_LEVELS;
use crate::validate::prelude::*;

#[derive(Clone, Copy)]
pub(super) struct Fault<'m> {
    /// The array or the struct.
    pub(super) ty: Ty<'m>,
    pub(super) member: Option<u32>,
    pub(super) problem: Problem,
}

#[derive(Clone, Copy)]
pub(super) enum Problem {
    /// The decoration that is not there.
    Missing(&'static str),
    ZeroStride,
    MisalignedStride {
        stride: u32,
        alignment: u32,
    },
    ShortStride {
        stride: u32,
        size: u64,
    },
    MisalignedOffset {
        offset: u32,
        alignment: u32,
    },
    FollowedRuntimeArray {
        offset: u32,
    },
    Overlap {
        offset: u32,
        previous: u32,
        free: u64,
    },
    Straddle {
        start: u32,
    },
}

impl Fault<'_> {
    pub(super) fn place(&self) -> Place {
        self.member.map_or(self.ty.into(), |index| self.ty.member_operand(index).into())
    }
}

type Found<'f, 'm, A> = &'f mut dyn FnMut(&Finder<'m, A>, Fault<'m>);

pub(super) struct Finder<'m, A> {
    pub(super) cx: &'m Checker<'m>,
    pub(super) layout: Layout<'m, A>,
    pub(super) reasons: &'m Reasons,
}

impl<'m, A: Arithmetic> Finder<'m, A> {
    pub(super) fn find(
        &self,
        roots: impl Iterator<Item = Root>,
        members: &mut Vec<(u32, u32)>,
        found: Found<'_, 'm, A>,
    ) {
        for (ty, root) in self.reasons.types(self.cx).filter(|&(ty, _)| !self.cx.is_unsound(ty)) {
            if ty.is(Class::STRUCT) {
                self.check_struct(ty, members, found)
            } else {
                self.check_array(ty, root, found)
            }
        }

        let mut searched = HashSet::new();
        for ty in roots.filter(|_| checks_numbers(self.cx)).map(|root| self.cx.m.type_at(root.ty)) {
            if self.layout.measure(ty, Matrices::default()).straddles_at(0)
                && let Some(fault) = self.find_straddle(ty, &mut searched)
            {
                found(self, fault);
            }
        }
    }

    fn check_array(&self, array: Ty<'m>, root: Root, found: Found<'_, 'm, A>) {
        let has_bytes = root.storage == storage_class::UniformConstant
            || !array.element().is(Class::DESCRIPTOR);
        if self.layout.stride(array) == Given::Missing && has_bytes {
            found(
                self,
                Fault { ty: array, member: None, problem: Problem::Missing("ArrayStride") },
            );
        }
        // Arrays of matrices are checked with the member that says how the matrices lie.
        if !array.without_arrays().is(Class::MATRIX) {
            self.check_stride(array, Matrices::default(), found);
        }
    }

    fn check_stride(&self, array: Ty<'m>, matrices: Matrices, found: Found<'_, 'm, A>) {
        let Some(stride) = self
            .layout
            .stride(array)
            .bytes()
            .filter(|&stride| checks_numbers(self.cx) && A::is_checked(stride))
        else {
            return;
        };
        let Measure { size, alignment, .. } = self.layout.measure_element(array, matrices);
        if let Some(problem) = stride_problem(stride, alignment, A::compared(size)) {
            found(self, Fault { ty: array, member: None, problem });
        }
    }

    fn check_struct(&self, ty: Ty<'m>, members: &mut Vec<(u32, u32)>, found: Found<'_, 'm, A>) {
        members.clear();
        for (index, placed) in (0..).zip(self.layout.members(ty)) {
            match placed.offset {
                Given::Bytes(offset) => members.push((offset, index)),
                Given::Later => {}
                Given::Missing => found(
                    self,
                    Fault { ty, member: Some(index), problem: Problem::Missing("Offset") },
                ),
            }
            if ty.holds(Holds::MATRIX) && ty.member(index).without_arrays().is(Class::MATRIX) {
                self.check_matrices(ty, index, found);
            }
        }
        if checks_numbers(self.cx) {
            members.sort_unstable();
            self.check_offsets(ty, members, found);
        }
    }

    fn check_offsets(&self, ty: Ty<'m>, members: &[(u32, u32)], found: Found<'_, 'm, A>) {
        let mut free = 0;
        let mut previous = 0;
        let placed = self.layout.members(ty);
        for (position, &(offset, index)) in members.iter().enumerate() {
            let member = ty.member(index);
            let Placed { size, alignment, .. } = placed[index as usize];
            let problem = if !offset.is_multiple_of(alignment) {
                Some(Problem::MisalignedOffset { offset, alignment })
            } else if member.is(Class::RUNTIME_ARRAY) && position + 1 < members.len() {
                Some(Problem::FollowedRuntimeArray { offset })
            } else {
                (u64::from(offset) < A::compared(free)).then_some(Problem::Overlap {
                    offset,
                    previous,
                    free,
                })
            };
            if let Some(problem) = problem.filter(|_| A::is_checked(offset)) {
                found(self, Fault { ty, member: Some(index), problem });
            }

            free =
                self.layout.free_after(member, u64::from(offset).saturating_add(size), alignment);
            previous = index;
        }
    }

    fn check_matrices(&self, ty: Ty<'m>, index: u32, found: Found<'_, 'm, A>) {
        let member = ty.member(index);
        let matrix = member.without_arrays();
        let decorations = ty.member_decorations(index);
        let matrices = Matrices::of(decorations);
        let fault = |problem: Problem| Fault { ty, member: Some(index), problem };
        if matrices.stride == 0 {
            return found(self, fault(Problem::Missing("MatrixStride")));
        }
        if decorations.any(&[RowMajor, ColMajor]).is_none() {
            return found(self, fault(Problem::Missing("RowMajor or ColMajor")));
        }

        let line = u64::from(matrices.lines(matrix).1) * u64::from(matrix.width / 8);
        let alignment = self.layout.measure(matrix, matrices).alignment;
        if let Some(problem) =
            stride_problem(matrices.stride, alignment, line).filter(|_| checks_numbers(self.cx))
        {
            found(self, fault(problem));
        }
        let levels = std::iter::successors(Some(member), |array| Some(array.element()))
            .take_while(|ty| ty.is(Class::ARRAYS));
        levels.take(ARRAY_LEVELS).for_each(|array| self.check_stride(array, matrices, found));
    }

    /// The vector that straddles, in a type that starts at an aligned address. `searched` has
    /// the types that earlier searches went through, each with its start within a line: they lead
    /// to a vector that has been found.
    #[cold]
    fn find_straddle(
        &self,
        mut ty: Ty<'m>,
        searched: &mut HashSet<(Id, u32)>,
    ) -> Option<Fault<'m>> {
        let mut start = 0_u32;
        while searched.insert((ty.id, start % LINE)) {
            if ty.is(Class::ARRAYS) {
                let stride = self.layout.stride(ty).bytes()?;
                let element = self.layout.measure(ty.element(), Matrices::default());
                start = (0..LINE)
                    .map(|at| start.wrapping_add(at.wrapping_mul(stride)))
                    .find(|&start| element.straddles_at(start))?;
                ty = ty.element();
                continue;
            }

            let mut starts = (0..ty.members().len() as u32).filter_map(|index| {
                Some((index, start.wrapping_add(self.layout.offset(ty, index).bytes()?)))
            });
            let (index, at) = starts
                .find(|&(index, at)| self.layout.measure_member(ty, index).0.straddles_at(at))?;
            if ty.member(index).is(Class::VECTOR) {
                return Some(Fault {
                    ty,
                    member: Some(index),
                    problem: Problem::Straddle { start: at },
                });
            }
            start = at;
            ty = ty.member(index);
        }
        None
    }
}

fn stride_problem(stride: u32, alignment: u32, size: u64) -> Option<Problem> {
    match stride {
        0 => Some(Problem::ZeroStride),
        _ if !stride.is_multiple_of(alignment) => {
            Some(Problem::MisalignedStride { stride, alignment })
        }
        _ => (u64::from(stride) < size).then_some(Problem::ShortStride { stride, size }),
    }
}
