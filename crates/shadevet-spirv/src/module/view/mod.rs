//! Each instruction's operands under the names that the specification gives them: `let view::Store
//! { pointer, object, .. } = inst.view();`
//!
//! A view stops at the first enumerant that may have parameters. [`Operand::following`] goes on
//! from there.

use super::{Id, Inst, Operand, Operands, Text};

pub(crate) trait View<'m> {
    fn of(inst: &Inst<'m>) -> Self;
}

/// A field of a view, which takes its words from the front of those that are left.
trait Field<'m> {
    fn take(rest: &mut Operands<'m>, is_last: bool) -> Self;
}

impl<'m, T: From<u32>> Field<'m> for Operand<'m, T> {
    #[inline(always)]
    fn take(rest: &mut Operands<'m>, _: bool) -> Self {
        let operand = rest.at(0);
        *rest = operand.rest();
        operand.cast()
    }
}

impl<'m> Field<'m> for Operand<'m, Text> {
    #[inline(always)]
    fn take(rest: &mut Operands<'m>, is_last: bool) -> Self {
        let text = rest.at(0).cast::<Text>();
        // The compiler would not drop the search for its end.
        if !is_last {
            *rest = Operands::new(&text.inst, text.word + text.words().len());
        }
        text
    }
}

impl<'m, T> Field<'m> for Operands<'m, T> {
    #[inline(always)]
    fn take(rest: &mut Operands<'m>, _: bool) -> Self {
        let first = rest.at(0);
        Operands::new(&first.inst, first.word)
    }
}

macro_rules! view {
    ($name:ident, $first_word:literal, $($field:ident: $shape:ident<$holds:ty>),+) => {
        pub(crate) struct $name<'m> {
            $(pub(crate) $field: $shape<'m, $holds>),+
        }

        impl<'m> View<'m> for $name<'m> {
            #[inline(always)]
            fn of(inst: &Inst<'m>) -> Self {
                let rest = &mut inst.operands_from($first_word);
                let mut later = [$(stringify!($field)),+].len();
                $name { $($field: { later -= 1; Field::take(rest, later == 0) }),+ }
            }
        }
    };
}

#[rustfmt::skip]
#[allow(dead_code, reason = "every instruction has a view, whether or not a rule needs it")]
mod generated;

pub(crate) use generated::*;
