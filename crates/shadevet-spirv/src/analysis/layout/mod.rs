//! Explicit layout: the sizes and alignments of types in memory that the outside sees.
//!
//! A type's parts are declared before it. So one pass backwards over the types hands down which of
//! them are laid out, and one pass forwards measures each once, however often it is nested.

mod memory;

use std::marker::PhantomData;

pub(crate) use self::memory::{Reasons, Root, Roots, is_laid_out};
use crate::grammar::decoration::{
    ArrayStride, ArrayStrideIdEXT, MatrixStride, Offset, OffsetIdEXT, RowMajor,
};
use crate::grammar::{Decoration, capability, op};
use crate::module::{ByType, Class, Decorations, Id, Module, Ty, view};
use crate::{DescriptorLayout, Options};

/// The bytes within which a vector must lie, under the relaxed rules.
pub(crate) const LINE: u32 = 16;

/// The sets of alignment rules, from the strictest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd)]
pub(crate) enum Rules {
    /// std140.
    Extended,
    /// std430.
    Base,
    Scalar,
}

impl Rules {
    pub(crate) const ALL: [Rules; 3] = [Rules::Extended, Rules::Base, Rules::Scalar];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Rules::Extended => "std140",
            Rules::Base => "std430",
            Rules::Scalar => "scalar",
        }
    }
}

/// The few sums that a consumer might do otherwise. The defaults are the specification's.
pub(crate) trait Arithmetic {
    /// Whether nothing may lie between a matrix's end and the next multiple of its alignment.
    const PADS_MATRICES: bool = true;

    /// The bytes from the start of a matrix's last row or column to the matrix's end.
    fn last_line(line_size: u64, _matrices: Matrices) -> u64 {
        line_size
    }

    /// The alignment that a vector gives its struct, where its own offset needs only its scalar's.
    fn vector_share(alignment: u32, _of_scalar: u32) -> u32 {
        alignment
    }

    /// A count of bytes, as it is compared with an offset or a stride.
    fn compared(bytes: u64) -> u64 {
        bytes
    }

    /// Whether an offset or a stride is looked at.
    fn is_checked(_number: u32) -> bool {
        true
    }
}

pub(crate) struct Specified;

impl Arithmetic for Specified {}

#[derive(Clone, Copy, Default)]
pub(crate) struct Measure {
    /// Up to its last byte, without the padding after that. 0 if that is not known.
    pub(crate) size: u64,
    pub(crate) alignment: u32,
    /// Bit `n` is set if a vector in it would straddle 16 bytes when it starts at `n` modulo 16.
    pub(crate) straddles: u16,
}

impl Measure {
    fn plain(size: u64, alignment: u32) -> Self {
        Measure { size, alignment: alignment.max(1), straddles: 0 }
    }

    pub(crate) fn straddles_at(self, start: u32) -> bool {
        self.straddles >> (start % LINE) & 1 != 0
    }
}

/// How a member's matrices lie, which their own type does not say.
#[derive(Clone, Copy, Default)]
pub(crate) struct Matrices {
    pub(crate) is_row_major: bool,
    pub(crate) stride: u32,
}

impl Matrices {
    pub(crate) fn of(member: Decorations<'_>) -> Self {
        Matrices {
            is_row_major: member.has(RowMajor),
            stride: member.value(MatrixStride).unwrap_or(0),
        }
    }

    /// How many rows or columns a matrix has in memory, and how many components each has.
    pub(crate) fn lines(self, matrix: Ty<'_>) -> (u32, u32) {
        let rows = matrix.element().count;
        if self.is_row_major { (rows, matrix.count) } else { (matrix.count, rows) }
    }
}

/// An offset or a stride.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Given {
    Missing,
    /// It is the size of a descriptor, or a specialization constant.
    Later,
    Bytes(u32),
}

impl Given {
    pub(crate) fn bytes(self) -> Option<u32> {
        if let Given::Bytes(bytes) = self { Some(bytes) } else { None }
    }
}

/// What a layout depends on, besides the module.
#[derive(Clone, Copy)]
pub(crate) struct Settings<'m> {
    pub(crate) rules: Rules,
    /// Whether vectors are aligned as in `VK_KHR_relaxed_block_layout`.
    pub(crate) is_relaxed: bool,
    pub(crate) options: &'m Options,
}

/// Where a member of a struct lies.
#[derive(Clone, Copy)]
pub(crate) struct Placed {
    pub(crate) offset: Given,
    pub(crate) size: u64,
    /// What its own offset needs.
    pub(crate) alignment: u32,
}

#[derive(Default)]
pub(crate) struct Measures {
    /// For an array of matrices, the size is that before its last matrix: the rest depends on the
    /// member that holds it.
    of_types: ByType<Measure>,
    /// For a struct, where its members start.
    first_members: ByType<u32>,
    members: Vec<Placed>,
}

/// The measures of some types, under one set of rules.
pub(crate) struct Layout<'m, A = Specified> {
    m: &'m Module<'m>,
    pub(crate) settings: Settings<'m>,
    measures: &'m mut Measures,
    arithmetic: PhantomData<A>,
}

impl<'m, A: Arithmetic> Layout<'m, A> {
    /// Measures the arrays and structs that are laid out.
    pub(crate) fn new(
        m: &'m Module<'m>,
        settings: Settings<'m>,
        reasons: &Reasons,
        measures: &'m mut Measures,
    ) -> Self {
        measures.of_types.refill(m, Measure::plain(0, 1));
        measures.first_members.refill(m, 0);
        measures.members.clear();
        let mut layout = Layout { m, settings, measures, arithmetic: PhantomData };
        for (ty, _) in reasons.types(m) {
            let measure = if ty.is(Class::STRUCT) {
                layout.measure_struct(ty)
            } else {
                layout.measure_array(ty)
            };
            layout.measures.of_types[ty.index()] = measure;
        }
        layout
    }

    pub(crate) fn offset(&self, ty: Ty<'_>, member: u32) -> Given {
        self.number(ty.member_decorations(member), Offset, OffsetIdEXT)
    }

    /// For a struct that is laid out.
    pub(crate) fn members(&self, ty: Ty<'_>) -> &[Placed] {
        let first = self.measures.first_members[ty.index()];
        &self.measures.members[first as usize..][..ty.count as usize]
    }

    pub(crate) fn stride(&self, array: Ty<'_>) -> Given {
        self.number(array.decorations(), ArrayStride, ArrayStrideIdEXT)
    }

    pub(crate) fn measure(&self, ty: Ty<'_>, matrices: Matrices) -> Measure {
        let scalar = (ty.width / 8).max(1);
        match ty.class() {
            Class::ARRAY | Class::RUNTIME_ARRAY if ty.without_arrays().is(Class::MATRIX) => {
                let last = self.measure(ty.without_arrays(), matrices);
                let before = self.measures.of_types[ty.index()];
                // An alignment of 0 marks an array whose length or stride is not known.
                Measure {
                    size: if before.alignment == 0 {
                        0
                    } else {
                        before.size.saturating_add(last.size)
                    },
                    ..last
                }
            }
            Class::STRUCT | Class::ARRAY | Class::RUNTIME_ARRAY => {
                self.measures.of_types[ty.index()]
            }
            Class::MATRIX => {
                let (lines, along) = matrices.lines(ty);
                let before_last = u64::from(lines.saturating_sub(1)) * u64::from(matrices.stride);
                let size = before_last
                    .saturating_add(A::last_line(u64::from(along) * u64::from(scalar), matrices));
                Measure::plain(size, self.aggregate_alignment(self.vector_alignment(scalar, along)))
            }
            _ if ty.is(Class::VECTOR) => Measure::plain(
                u64::from(scalar) * u64::from(ty.count),
                self.vector_alignment(scalar, ty.count),
            ),
            _ if ty.is(Class::SCALAR) => Measure::plain(scalar.into(), scalar),
            _ if ty.is(Class::POINTER) => Measure::plain(ty.widest.into(), ty.widest.into()),
            Class::IMAGE | Class::SAMPLER | Class::SAMPLED_IMAGE
                if self.m.has(capability::BindlessTextureNV) =>
            {
                let bytes = self.m.handle_width().unwrap_or(0) / 8;
                Measure::plain(bytes.into(), bytes)
            }
            _ => self.descriptor(ty).map_or(Measure::plain(0, 1), |layout| {
                Measure::plain(layout.size.into(), layout.alignment)
            }),
        }
    }

    /// An array's element, with the alignment that the array gives it.
    pub(crate) fn measure_element(&self, array: Ty<'_>, matrices: Matrices) -> Measure {
        let element = self.measure(array.element(), matrices);
        Measure { alignment: self.aggregate_alignment(element.alignment), ..element }
    }

    /// A member's measure, and the alignment that its own offset needs.
    #[inline(always)]
    pub(crate) fn measure_member(&self, ty: Ty<'_>, index: u32) -> (Measure, u32) {
        let member = ty.member(index);
        let measure = self.measure(member, Matrices::of(ty.member_decorations(index)));
        if !member.is(Class::VECTOR)
            || !self.settings.is_relaxed
            || self.settings.rules == Rules::Scalar
        {
            return (measure, measure.alignment);
        }

        let line = u64::from(LINE);
        let fitting_starts =
            if measure.size <= line { (line + 1 - measure.size).min(line) } else { 1 };
        let of_scalar = (member.width / 8).max(1);
        let straddles = (u32::MAX << fitting_starts) as u16;
        (
            Measure {
                alignment: A::vector_share(measure.alignment, of_scalar),
                straddles,
                ..measure
            },
            of_scalar,
        )
    }

    /// Where the next member may start, after one that ends at a byte.
    pub(crate) fn free_after(&self, member: Ty<'_>, end: u64, alignment: u32) -> u64 {
        let is_aggregate = member.is(Class::ARRAYS | Class::STRUCT)
            || (A::PADS_MATRICES && member.is(Class::MATRIX));
        let alignment =
            if is_aggregate && self.settings.rules != Rules::Scalar { alignment.into() } else { 1 };
        end.div_ceil(alignment).saturating_mul(alignment)
    }

    fn measure_array(&self, array: Ty<'_>) -> Measure {
        let stride = self.stride(array).bytes();
        let before_last = stride
            .zip(array.count.checked_sub(1))
            .map(|(stride, rest)| u64::from(rest) * u64::from(stride));

        if array.without_arrays().is(Class::MATRIX) {
            let inner = if array.element().is(Class::ARRAYS) {
                self.measures.of_types[array.element().index()]
            } else {
                Measure::plain(0, 1)
            };
            return before_last.map_or(Measure::default(), |bytes| Measure {
                size: bytes.saturating_add(inner.size),
                ..inner
            });
        }

        let element = self.measure_element(array, Matrices::default());
        let starts = stride.into_iter().flat_map(|stride| {
            (0..array.count.clamp(1, LINE)).map(move |at| at.wrapping_mul(stride))
        });
        let straddles =
            starts.fold(0, |all, start| all | element.straddles.rotate_right(start % LINE));
        Measure {
            size: before_last.map_or(0, |bytes| bytes.saturating_add(element.size)),
            straddles,
            ..element
        }
    }

    fn measure_struct(&mut self, ty: Ty<'_>) -> Measure {
        let mut whole = Measure::default();
        let mut last_offset = 0;
        self.measures.first_members[ty.index()] = self.measures.members.len() as u32;
        for index in 0..ty.count {
            let offset = self.offset(ty, index);
            let (member, alignment) = self.measure_member(ty, index);
            self.measures.members.push(Placed { offset, size: member.size, alignment });
            if offset == Given::Missing {
                continue;
            }
            whole.alignment = whole.alignment.max(member.alignment);
            let Given::Bytes(offset) = offset else { continue };
            if offset >= last_offset {
                last_offset = offset;
                whole.size = u64::from(offset).saturating_add(member.size);
            }
            if A::is_checked(offset) {
                whole.straddles |= member.straddles.rotate_right(offset % LINE);
            }
        }
        Measure { alignment: self.aggregate_alignment(whole.alignment), ..whole }
    }

    /// A number that is given as a literal or, for descriptor heaps, as a constant.
    #[inline]
    fn number(
        &self,
        decorations: Decorations<'_>,
        literal: Decoration,
        by_id: Decoration,
    ) -> Given {
        match decorations.value(literal) {
            Some(bytes) => Given::Bytes(bytes),
            None => decorations.value(by_id).map_or(Given::Missing, |id| {
                self.evaluate(Id(id)).map_or(Given::Later, Given::Bytes)
            }),
        }
    }

    fn evaluate(&self, id: Id) -> Option<u32> {
        let constant = self.m.definition(id);
        if constant.opcode != op::ConstantSizeOfEXT {
            return self.m.constant32(id);
        }

        let view::ConstantSizeOfEXT { r#type } = constant.view();
        self.descriptor(r#type.as_type())
            .map(|layout| layout.size.div_ceil(layout.alignment).saturating_mul(layout.alignment))
    }

    fn descriptor(&self, ty: Ty<'_>) -> Option<DescriptorLayout> {
        let options = self.settings.options;
        match ty.class() {
            Class::SAMPLER => options.sampler_descriptor_layout,
            Class::IMAGE => options.image_descriptor_layout,
            Class::BUFFER | Class::ACCELERATION_STRUCTURE => options.buffer_descriptor_layout,
            Class::TENSOR => options.tensor_descriptor_layout,
            _ => None,
        }
    }

    fn aggregate_alignment(&self, of_parts: u32) -> u32 {
        let unit = if self.settings.rules == Rules::Extended { LINE } else { 1 };
        of_parts.max(1).div_ceil(unit).saturating_mul(unit)
    }

    fn vector_alignment(&self, scalar: u32, count: u32) -> u32 {
        match self.settings.rules {
            Rules::Scalar => scalar,
            _ => scalar.saturating_mul(count.clamp(1, 4).next_power_of_two()),
        }
    }
}
