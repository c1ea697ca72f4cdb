//! Reads the body of a function, and tables of names.

use super::builder::{Builder, too_short};
use super::codes::{block, function as code, name};
use super::instructions::Decoder;
use super::stream::{Entry, Read, Record, Stream, refuse};
use crate::dxil::module::{
    FunctionId, Id, Instruction, InstructionId, Op, SourcePosition, Span, TypeId, ValueId,
    ValueKind,
};

impl Builder<'_> {
    pub(super) fn read_body(&mut self, stream: &mut Stream<'_>, function: FunctionId) -> Read<()> {
        let first_value = self.module.values.len();
        let first_instruction = self.module.instructions.len();
        let ty = self.module.functions[function].ty;
        for index in 0..self.module.types.signature(ty).1.len() {
            self.add_value(self.module.types.signature(ty).1[index], ValueKind::Argument);
        }

        let mut ended_blocks = 0;
        loop {
            let instructions = Span::new(first_instruction, self.module.instructions.len());
            match stream.next()? {
                Entry::Record => {
                    let record = stream.last_record();
                    match (record.code, record.operands) {
                        (code::BLOCKS, &[count, ..]) if instructions.is_empty() => {
                            self.module.functions[function].blocks =
                                count.try_into().unwrap_or(u32::MAX);
                        }
                        (code::POSITION | code::SAME_POSITION, _) => {
                            self.place(&stream.last_record(), instructions)?
                        }
                        _ => {
                            let op = self.instruction(record, function, ended_blocks)?;
                            ended_blocks += u32::from(op.is_terminator());
                        }
                    }
                }
                Entry::Block(block::CONSTANTS) => self.read_constants(stream)?,
                Entry::Block(block::METADATA) => self.read_metadata(stream)?,
                Entry::Block(block::ATTACHMENTS) => {
                    self.module.functions[function].instructions = instructions;
                    self.read_attachments(stream, function)?
                }
                Entry::Block(block::NAMES) => self.read_names(stream, Some(function))?,
                Entry::Block(block::USE_LISTS) => while stream.record()?.is_some() {},
                Entry::Block(kind) => {
                    return refuse(format_args!("a function has a block of kind {kind}"));
                }
                Entry::End => break,
            }
        }

        let values = Span::new(first_value, self.module.values.len());
        let instructions = Span::new(first_instruction, self.module.instructions.len());
        let function = &mut self.module.functions[function];
        (function.values, function.instructions) = (values, instructions);
        if ended_blocks != function.blocks || ended_blocks == 0 {
            return refuse(format_args!(
                "a function declares {} blocks, but {ended_blocks} have a terminator",
                function.blocks
            ));
        }
        self.keep_promises()
    }

    #[inline(always)]
    fn instruction(&mut self, record: Record<'_>, function: FunctionId, block: u32) -> Read<Op> {
        let blocks = self.module.functions[function].blocks;
        if block == blocks {
            return refuse("an instruction comes after the function's last block");
        }

        let first_operand = self.module.operands.len();
        let first_number = self.module.numbers.len();
        let mut decoder =
            Decoder { builder: self, words: record.operands, blocks, flags: 0, alignment: 0 };
        let (op, ty) = decoder.decode(record.code)?;
        let Decoder { flags, alignment, .. } = decoder;

        let id = self.module.instructions.push(Instruction {
            op,
            flags,
            alignment,
            ty,
            result: ValueId::new(self.module.values.len()),
            operands: Span::new(first_operand, self.module.operands.len()),
            numbers: Span::new(first_number, self.module.numbers.len()),
            function,
            block,
            offset: record.offset as u32,
        });
        if op == Op::Call {
            self.module.calls.push(id);
        } else if op.is_terminator() {
            self.module.terminators.push(id);
        }
        if ty != TypeId::VOID {
            self.add_value(ty, ValueKind::Instruction(id));
        }
        Ok(op)
    }

    /// Gives the last instruction its place in the source.
    fn place(&mut self, record: &Record<'_>, body: Span) -> Read<()> {
        let Some(last) = body.ids::<InstructionId>().next_back() else {
            return refuse("a source position comes before any instruction");
        };
        let position = match (record.code, record.operands) {
            (code::SAME_POSITION, _) => self.module.positions.last().map(|&(_, position)| position),
            (_, &[line, column, scope, _, ..]) => Some(SourcePosition {
                line: line as u32,
                column: column as u32,
                scope: scope.checked_sub(1).map(|scope| self.metadata_id(scope)),
            }),
            _ => return too_short("a source position"),
        };
        self.module.positions.extend(position.map(|position| (last, position)));
        Ok(())
    }

    pub(super) fn read_names(
        &mut self,
        stream: &mut Stream<'_>,
        function: Option<FunctionId>,
    ) -> Read<()> {
        while let Some(record) = stream.record()? {
            let &[number, ref characters @ ..] = record.operands else {
                return too_short("a name");
            };
            let number = number as u32;
            let text = self.text(characters);

            let value = self.earlier_value(number).map(|(id, _)| id);
            let holder =
                function.filter(|&function| number < self.module.functions[function].blocks);
            match (record.code, value, holder) {
                (name::VALUE, Some(value), _) => match self.module.values[value].kind {
                    ValueKind::Global(global) => self.module.globals[global].name = text,
                    ValueKind::Function(function) => self.module.functions[function].name = text,
                    _ => self.module.value_names.push((value, text)),
                },
                (name::BLOCK, _, Some(function)) => {
                    self.module.block_names.push(((function, number), text))
                }
                (name::VALUE | name::BLOCK, ..) => {
                    return refuse("a name is given to something that does not exist");
                }
                _ => {}
            }
        }
        Ok(())
    }
}
