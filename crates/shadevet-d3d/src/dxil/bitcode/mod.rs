//! Reads LLVM 3.7 bitcode into a [`Module`]. No count or size in the file decides an allocation.

mod bits;
mod body;
mod builder;
pub(crate) mod codes;
mod constants;
mod instructions;
mod metadata;
mod stream;
mod types;

use self::builder::{Builder, alignment, too_short};
use self::codes::{block, module as code};
pub(crate) use self::stream::MAGIC;
use self::stream::{Entry, Read, Record, Stream, refuse};
use super::module::{
    Function, FunctionId, Global, GlobalId, Id, Linkage, Module, Span, Type, ValueId, ValueKind,
    space,
};
use crate::limits;

/// Why there is no module.
pub(crate) struct Unreadable {
    /// In the bitcode, in bytes.
    pub(crate) offset: usize,
    pub(crate) reason: Box<str>,
}

/// The buffers that are kept between modules.
#[derive(Default)]
pub(crate) struct Reader {
    stream: stream::Buffers,
    builder: builder::Buffers,
}

impl Reader {
    pub(crate) fn read(&mut self, bitcode: &[u8], module: &mut Module) -> Result<(), Unreadable> {
        let mut stream = Stream::new(bitcode, &mut self.stream);
        let mut reader = ModuleReader {
            builder: Builder::new(module, &mut self.builder),
            bits: 8 * bitcode.len(),
            sections: 0,
            collectors: 0,
            comdats: 0,
            next_body: None,
        };

        let read = match bitcode.len() {
            _ if !bitcode.starts_with(MAGIC) => {
                refuse("it does not start with `BC`, 0xc0 and 0xde")
            }
            length if length % 4 != 0 => {
                refuse(format_args!("its size, {length}, is no multiple of 4"))
            }
            length if length > limits::BITCODE_BYTES => {
                refuse("it is larger than the limit of 128 MiB")
            }
            _ => reader.read_file(&mut stream),
        };
        read.map_err(|reason| Unreadable { offset: stream.offset(), reason })
    }
}

struct ModuleReader<'a> {
    builder: Builder<'a>,
    bits: usize,
    sections: u64,
    collectors: u64,
    comdats: u64,
    /// Where the search for the next body's function starts, once there has been a body.
    next_body: Option<usize>,
}

impl ModuleReader<'_> {
    fn read_file(&mut self, stream: &mut Stream<'_>) -> Read<()> {
        if !matches!(stream.next()?, Entry::Block(block::MODULE)) {
            return refuse("it does not start with a module");
        }

        loop {
            let has_bodies = self.next_body.is_some();
            match stream.next()? {
                Entry::Block(block::FUNCTION) => self.read_body(stream)?,
                Entry::Block(block::NAMES) => self.builder.read_names(stream, None)?,
                Entry::Block(block::USE_LISTS) => while stream.record()?.is_some() {},
                Entry::End => break,
                _ if has_bodies => {
                    return refuse("the module's declarations go on after a function's body");
                }
                Entry::Record => self.record(&stream.last_record())?,
                Entry::Block(block::TYPES) => self.builder.read_types(stream)?,
                Entry::Block(block::CONSTANTS) => self.builder.read_constants(stream)?,
                Entry::Block(block::METADATA) => self.builder.read_metadata(stream)?,
                Entry::Block(block::ATTRIBUTE_GROUPS) => {
                    self.builder.read_attribute_groups(stream)?
                }
                Entry::Block(block::ATTRIBUTE_LISTS) => {
                    self.builder.read_attribute_lists(stream)?
                }
                Entry::Block(kind) => {
                    return refuse(format_args!("the module has a block of kind {kind}"));
                }
            }
        }

        if self.next_body.is_none() {
            self.end_declarations()?;
        }
        if self.function_without_body().is_some() {
            return refuse("a function is defined, but its body is missing");
        }
        if !stream.is_at_end() {
            return refuse("more bytes follow the module");
        }
        self.builder.module.attachments.sort_by_key(|attachment| attachment.owner);
        Ok(())
    }

    fn end_declarations(&mut self) -> Read<()> {
        let module = &*self.builder.module;
        let initializers = module.globals.iter().filter_map(|(_, global)| global.initializer);
        let operands = module.functions.iter().flat_map(|(_, function)| function.operands());
        if initializers
            .chain(operands)
            .max()
            .is_some_and(|value| value.index() >= module.values.len())
        {
            return refuse("a global or a function names a constant that is not defined");
        }
        self.builder.keep_promises()
    }

    fn function_without_body(&self) -> Option<FunctionId> {
        let functions = &self.builder.module.functions;
        let mut later = (self.next_body.unwrap_or(0)..functions.len()).map(FunctionId::new);
        later.find(|&id| functions[id].is_defined)
    }

    fn read_body(&mut self, stream: &mut Stream<'_>) -> Read<()> {
        let is_first = self.next_body.is_none();
        if is_first {
            self.end_declarations()?;
        }
        let Some(function) = self.function_without_body() else {
            return refuse("there are more bodies than functions");
        };
        self.next_body = Some(function.index() + 1);

        // Arguments are the only values that take no room in the file.
        let builder = &mut self.builder;
        if builder.module.values.len() > self.bits {
            return refuse(
                "its functions have more arguments than it has bits, which is the limit",
            );
        }
        builder.values.enter_function(builder.module.values.len(), is_first);
        builder.metadata.enter_function(builder.module.metadata.len(), is_first);
        builder.read_body(stream, function)
    }

    fn record(&mut self, record: &Record<'_>) -> Read<()> {
        match (record.code, record.operands) {
            (code::VERSION, [1, ..]) => {}
            (code::VERSION, _) => return refuse("the module's version is not 1"),
            (code::TRIPLE, text) => self.builder.module.triple = self.builder.text(text),
            (code::DATA_LAYOUT, text) => self.builder.module.data_layout = self.builder.text(text),
            (code::SECTION, _) => self.sections += 1,
            (code::COLLECTOR, _) => self.collectors += 1,
            (code::COMDAT, _) => self.comdats += 1,
            (code::GLOBAL, operands) => self.global(operands)?,
            (code::FUNCTION, operands) => self.function(operands)?,
            (code::ALIAS, _) => return refuse("DXIL has no aliases"),
            _ => {}
        }
        Ok(())
    }

    fn global(&mut self, operands: &[u64]) -> Read<()> {
        const CONSTANT: u64 = 1;
        const STATES_CONTENT: u64 = 2;
        let &[ty, flags, initializer, linkage, align, section, ref rest @ ..] = operands else {
            return too_short("a global");
        };
        let [_visibility, _thread_local, _unnamed, _set_outside, _dll, comdat] = padded(rest);
        alignment(align)?;
        self.check_tables(section, 0, comdat)?;

        let stated = self.builder.ty(ty)?;
        let module = &mut *self.builder.module;
        let (ty, space) = match module.types[stated] {
            _ if flags & STATES_CONTENT != 0 => (stated, (flags >> 2) as u32),
            Type::Pointer { pointee, space } => (pointee, space),
            _ => return refuse("the type of a global is no pointer"),
        };

        let pointer = module.types.pointer(ty, space);
        let kind = ValueKind::Global(GlobalId::new(module.globals.len()));
        let value = self.builder.add_value(pointer, kind);
        self.builder.module.globals.push(Global {
            name: Span::default(),
            value,
            ty,
            space,
            is_constant: flags & CONSTANT != 0,
            linkage: decode_linkage(linkage),
            initializer: optional_value(initializer),
        });
        Ok(())
    }

    fn function(&mut self, operands: &[u64]) -> Read<()> {
        let &[
            ty,
            _convention,
            is_declared,
            linkage,
            attributes,
            align,
            section,
            _visibility,
            ref rest @ ..,
        ] = operands
        else {
            return too_short("a function");
        };
        let [collector, _unnamed, prologue, _dll, comdat, prefix, personality] = padded(rest);
        alignment(align)?;
        self.check_tables(section, collector, comdat)?;

        let stated = self.builder.ty(ty)?;
        let module = &mut *self.builder.module;
        let ty = module.types.dereferenced(stated);
        if !matches!(module.types[ty], Type::Function { .. }) {
            return refuse("the type of a function is no function type");
        }

        let pointer = module.types.pointer(ty, space::THREAD);
        let kind = ValueKind::Function(FunctionId::new(module.functions.len()));
        let value = self.builder.add_value(pointer, kind);
        self.builder.module.functions.push(Function {
            name: Span::default(),
            value,
            ty,
            linkage: decode_linkage(linkage),
            attributes: attributes as u32,
            is_defined: is_declared == 0,
            prologue: optional_value(prologue),
            prefix: optional_value(prefix),
            personality: optional_value(personality),
            instructions: Span::default(),
            values: Span::default(),
            blocks: 0,
        });
        Ok(())
    }

    /// Each number counts from 1, and 0 is none.
    fn check_tables(&self, section: u64, collector: u64, comdat: u64) -> Read<()> {
        if section > self.sections || collector > self.collectors || comdat > self.comdats {
            return refuse(
                "a global or a function names a section, a collector or a comdat that is not \
                 defined",
            );
        }
        Ok(())
    }
}

fn optional_value(number: u64) -> Option<ValueId> {
    (number as u32).checked_sub(1).map(ValueId)
}

/// The optional fields at the end of a record.
fn padded<const N: usize>(fields: &[u64]) -> [u64; N] {
    std::array::from_fn(|index| fields.get(index).copied().unwrap_or(0))
}

fn decode_linkage(number: u64) -> Linkage {
    match number {
        1 | 16 => Linkage::Other("weak"),
        2 => Linkage::Appending,
        3 => Linkage::Internal,
        4 | 18 => Linkage::Other("linkonce"),
        7 => Linkage::ExternalWeak,
        8 => Linkage::Common,
        9 | 13 | 14 => Linkage::Private,
        10 | 17 => Linkage::Other("weak_odr"),
        11 | 19 => Linkage::Other("linkonce_odr"),
        12 => Linkage::Other("available_externally"),
        _ => Linkage::External,
    }
}
