//! The lines and columns of debug instructions.

use super::{Call, DEBUG_POSITION};
use crate::grammar::shader_debug_info::*;
use crate::module::view::shader_debug_info as shader_view;
use crate::validate::prelude::*;

impl<'m> Call<'_, 'm> {
    #[inline(always)]
    pub(super) fn check_position(&self) -> Checked {
        let (source, line, column) = match self.number {
            DebugLine if self.is_shader() => return self.check_range(),
            DebugLexicalBlock => {
                let shader_view::DebugLexicalBlock { source, line, column, .. } = self.inst.view();
                (source, line, column)
            }
            DebugTypeTemplateParameter => {
                let shader_view::DebugTypeTemplateParameter { source, line, column, .. } =
                    self.inst.view();
                (source, line, column)
            }
            DebugTypedef
            | DebugTypeEnum
            | DebugTypeComposite
            | DebugTypeMember
            | DebugGlobalVariable
            | DebugLocalVariable
            | DebugFunction
            | DebugFunctionDeclaration => {
                let shader_view::DebugTypedef { source, line, column, .. } = self.inst.view();
                (source, line, column)
            }
            _ => return Ok(()),
        };

        // A declaration that the compiler made up is at line 0.
        if self.value(line) == 0 { Ok(()) } else { self.check_within(source, line, column) }
    }

    #[inline(always)]
    fn check_range(&self) -> Checked {
        let cx = self.cx;
        let shader_view::DebugLine { source, line_start, line_end, column_start, column_end } =
            self.inst.view();

        let [first, last] = [self.value(line_start), self.value(line_end)];
        ensure!(
            cx,
            first != 0,
            line_start,
            DEBUG_POSITION,
            "the line is 0, but lines count from 1"
        );
        ensure!(
            cx,
            first <= last,
            line_end,
            DEBUG_POSITION,
            "the range ends at line {last}, before its start at line {first}"
        );

        let [from, to] = [self.value(column_start), self.value(column_end)];
        ensure!(
            cx,
            first < last || from <= to,
            column_end,
            DEBUG_POSITION,
            "the range ends at column {to}, before its start at column {from}"
        );

        self.check_within(source, line_end, column_end)?;
        if first < last { self.check_within(source, line_start, column_start) } else { Ok(()) }
    }

    /// Checks that a position, whose line is not 0, lies in the text of a source that has one.
    #[inline(always)]
    fn check_within(&self, source: Operand<'m>, line: Operand<'m>, column: Operand<'m>) -> Checked {
        let cx = self.cx;
        let [line_number, column_number] = [self.value(line), self.value(column)];
        let mut scratch = cx.scratch();
        let lengths = scratch.source_lines.of(cx, source.id());
        let lines = lengths.len();
        match lengths.get(line_number as usize - 1) {
            Some(&length) if column_number <= length => Ok(()),
            Some(&length) => report!(
                cx,
                column,
                DEBUG_POSITION,
                "the column is {column_number}, but line {line_number} of the source ends at \
                 column {length}"
            )
            .stop(),
            None if lines == 0 => Ok(()),
            None => report!(
                cx,
                line,
                DEBUG_POSITION,
                "the line is {line_number}, but the source has {}",
                counted(lines, "line")
            )
            .related(source.definition(), "the source")
            .stop(),
        }
    }
}
