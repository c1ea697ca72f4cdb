//! What the bitcode says: an LLVM 3.7 module in flat tables. It knows no rule, and nothing of DXIL.

pub(crate) mod attributes;
pub(crate) mod instruction;
pub(crate) mod table;
pub(crate) mod types;

use self::attributes::Attributes;
pub(crate) use self::instruction::{Binary, Cast, Instruction, Op, SourcePosition};
pub(crate) use self::table::{
    FunctionId, GlobalId, Id, InstructionId, MetadataId, Span, Table, TypeId, ValueId,
};
pub(crate) use self::types::{Type, Types, space};

#[derive(Clone, Copy)]
pub(crate) struct Value {
    pub(crate) ty: TypeId,
    pub(crate) kind: ValueKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ValueKind {
    Global(GlobalId),
    Function(FunctionId),
    Argument,
    Instruction(InstructionId),
    /// An argument of a debug intrinsic.
    Metadata(MetadataId),
    Undef,
    /// Of a pointer or an aggregate.
    Null,
    /// Its low 64 bits, without a sign.
    Integer(u64),
    /// Its bits.
    Float(u64),
    Aggregate(Span),
    /// An array or a vector of numbers.
    Data(Span),
    Expression(Op, Span),
}

impl ValueId {
    /// Marks an operand that is metadata, and so has no row among the values.
    pub(crate) const METADATA_BIT: u32 = 1 << 31;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Linkage {
    External,
    ExternalWeak,
    Internal,
    Private,
    Appending,
    Common,
    /// One of the weak kinds, by its name.
    Other(&'static str),
}

impl Linkage {
    pub(crate) fn is_local(self) -> bool {
        matches!(self, Linkage::Internal | Linkage::Private)
    }
}

impl Function {
    pub(crate) fn operands(&self) -> impl Iterator<Item = ValueId> {
        [self.prologue, self.prefix, self.personality].into_iter().flatten()
    }
}

pub(crate) struct Global {
    pub(crate) name: Span,
    pub(crate) value: ValueId,
    /// Of its content.
    pub(crate) ty: TypeId,
    pub(crate) space: u32,
    pub(crate) is_constant: bool,
    pub(crate) linkage: Linkage,
    pub(crate) initializer: Option<ValueId>,
}

pub(crate) struct Function {
    pub(crate) name: Span,
    pub(crate) value: ValueId,
    pub(crate) ty: TypeId,
    pub(crate) linkage: Linkage,
    /// One more than the number of its attribute list, or 0.
    pub(crate) attributes: u32,
    pub(crate) is_defined: bool,
    /// What LLVM can hang on a function, and DXIL has no use for.
    pub(crate) prologue: Option<ValueId>,
    pub(crate) prefix: Option<ValueId>,
    pub(crate) personality: Option<ValueId>,
    pub(crate) instructions: Span,
    /// Its arguments, constants and results.
    pub(crate) values: Span,
    pub(crate) blocks: u32,
}

#[derive(Clone, Copy)]
pub(crate) enum Metadata {
    String(Span),
    Value(ValueId),
    Node {
        operands: Span,
        is_distinct: bool,
    },
    /// A node of debug information: its record's code and words.
    Debug {
        code: u32,
        words: Span,
    },
}

pub(crate) struct NamedMetadata {
    pub(crate) name: Span,
    pub(crate) operands: Span,
}

#[derive(Clone, Copy)]
pub(crate) struct Attachment {
    pub(crate) owner: Item,
    /// The name of its kind.
    pub(crate) kind: Span,
    pub(crate) node: MetadataId,
}

/// A part of a module that has a line in its listing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Item {
    Module,
    Global(GlobalId),
    Function(FunctionId),
    Instruction(InstructionId),
    /// By its position among the instruction's operands.
    Operand(InstructionId, usize),
    Node(MetadataId),
    /// By its position among the named nodes.
    Named(usize),
}

#[derive(Default)]
pub(crate) struct Module {
    pub(crate) triple: Span,
    pub(crate) data_layout: Span,
    pub(crate) types: Types,
    pub(crate) values: Table<ValueId, Value>,
    pub(crate) globals: Table<GlobalId, Global>,
    pub(crate) functions: Table<FunctionId, Function>,
    pub(crate) instructions: Table<InstructionId, Instruction>,
    /// The instructions that are calls, which many questions are about.
    pub(crate) calls: Vec<InstructionId>,
    /// Those that end blocks.
    pub(crate) terminators: Vec<InstructionId>,
    pub(crate) attributes: Attributes,
    pub(crate) metadata: Table<MetadataId, Metadata>,
    pub(crate) named_metadata: Vec<NamedMetadata>,
    /// In the order of their owners.
    pub(crate) attachments: Vec<Attachment>,
    /// In the order of their instructions.
    pub(crate) positions: Vec<(InstructionId, SourcePosition)>,
    /// The names of arguments and results.
    pub(crate) value_names: Vec<(ValueId, Span)>,
    pub(crate) block_names: Vec<((FunctionId, u32), Span)>,

    // The pools that spans refer to.
    pub(crate) text: Vec<u8>,
    pub(crate) operands: Vec<ValueId>,
    pub(crate) numbers: Vec<u32>,
    pub(crate) words: Vec<u64>,
    pub(crate) node_operands: Vec<Option<MetadataId>>,
}

impl Module {
    /// Empties it, and keeps its memory.
    pub(crate) fn reset(&mut self) {
        self.triple = Span::default();
        self.data_layout = Span::default();
        self.types.reset();
        self.values.clear();
        self.globals.clear();
        self.functions.clear();
        self.instructions.clear();
        self.calls.clear();
        self.terminators.clear();
        self.attributes.clear();
        self.metadata.clear();
        self.named_metadata.clear();
        self.attachments.clear();
        self.positions.clear();
        self.value_names.clear();
        self.block_names.clear();
        self.text.clear();
        self.operands.clear();
        self.numbers.clear();
        self.words.clear();
        self.node_operands.clear();
    }

    pub(crate) fn text(&self, span: Span) -> &[u8] {
        span.of(&self.text)
    }

    #[inline]
    pub(crate) fn value(&self, id: ValueId) -> Value {
        self.values.get(id).copied().unwrap_or(Value {
            ty: TypeId::METADATA,
            kind: ValueKind::Metadata(MetadataId(id.0 & !ValueId::METADATA_BIT)),
        })
    }

    #[inline]
    pub(crate) fn type_of(&self, id: ValueId) -> TypeId {
        self.value(id).ty
    }

    #[inline]
    pub(crate) fn is_undef(&self, id: ValueId) -> bool {
        self.value(id).kind == ValueKind::Undef
    }

    pub(crate) fn is_constant(&self, id: ValueId) -> bool {
        use ValueKind::{Argument, Instruction, Metadata};
        !matches!(self.value(id).kind, Argument | Instruction(_) | Metadata(_))
    }

    #[inline]
    pub(crate) fn integer(&self, id: ValueId) -> Option<u64> {
        match self.value(id).kind {
            ValueKind::Integer(value) => Some(value),
            _ => None,
        }
    }

    pub(crate) fn signed(&self, id: ValueId) -> Option<i64> {
        let Type::Integer(width) = self.types[self.type_of(id)] else { return None };
        let unused = u64::BITS.saturating_sub(width);
        Some((self.integer(id)? << unused) as i64 >> unused)
    }

    pub(crate) fn float(&self, id: ValueId) -> Option<f64> {
        let Value { ty, kind: ValueKind::Float(bits) } = self.value(id) else { return None };
        match ty {
            TypeId::HALF => Some(half::f16::from_bits(bits as u16).into()),
            TypeId::FLOAT => Some(f32::from_bits(bits as u32).into()),
            TypeId::DOUBLE => Some(f64::from_bits(bits)),
            _ => None,
        }
    }

    /// An integer member of a constant struct.
    pub(crate) fn integer_member(&self, id: ValueId, index: usize) -> Option<u64> {
        match self.value(id).kind {
            ValueKind::Null => Some(0),
            ValueKind::Aggregate(members) => self.integer(*members.of(&self.operands).get(index)?),
            _ => None,
        }
    }

    /// The instruction whose result a value is.
    #[inline]
    pub(crate) fn definition(&self, id: ValueId) -> Option<InstructionId> {
        match self.value(id).kind {
            ValueKind::Instruction(instruction) => Some(instruction),
            _ => None,
        }
    }

    /// What computes a value, be it an instruction or a constant expression, and from what.
    pub(crate) fn computation(&self, id: ValueId) -> Option<(Op, &[ValueId])> {
        match self.value(id).kind {
            ValueKind::Instruction(id) => Some((self.instructions[id].op, self.operands(id))),
            ValueKind::Expression(op, operands) => Some((op, operands.of(&self.operands))),
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn operands(&self, id: InstructionId) -> &[ValueId] {
        self.instructions[id].operands.of(&self.operands)
    }

    pub(crate) fn numbers(&self, id: InstructionId) -> &[u32] {
        self.instructions[id].numbers.of(&self.numbers)
    }

    pub(crate) fn op_name(&self, id: InstructionId) -> &'static str {
        let first = self.operands(id).first();
        let has_floats = first.is_some_and(|&first| self.types.has_floats(self.type_of(first)));
        self.instructions[id].op.name(has_floats)
    }

    /// The function that an instruction calls by its name.
    #[inline]
    pub(crate) fn callee(&self, id: InstructionId) -> Option<FunctionId> {
        if self.instructions[id].op != Op::Call {
            return None;
        }
        match self.value(*self.operands(id).last()?).kind {
            ValueKind::Function(function) => Some(function),
            _ => None,
        }
    }

    pub(crate) fn function_name(&self, id: FunctionId) -> &[u8] {
        self.text(self.functions[id].name)
    }

    pub(crate) fn body(
        &self,
        id: FunctionId,
    ) -> impl Iterator<Item = InstructionId> + Clone + use<> {
        self.functions[id].instructions.ids()
    }

    pub(crate) fn calls_in(&self, id: FunctionId) -> &[InstructionId] {
        self.part_in(id, &self.calls)
    }

    pub(crate) fn terminators_in(&self, id: FunctionId) -> &[InstructionId] {
        self.part_in(id, &self.terminators)
    }

    /// Those of some sorted instructions that are in a function.
    fn part_in<'a>(&self, id: FunctionId, all: &'a [InstructionId]) -> &'a [InstructionId] {
        let body = self.functions[id].instructions.range();
        let before = |end: usize| all.partition_point(|other| other.index() < end);
        &all[before(body.start)..before(body.end)]
    }

    pub(crate) fn defined_functions(&self) -> impl Iterator<Item = FunctionId> + Clone {
        self.functions.iter().filter(|(_, function)| function.is_defined).map(|(id, _)| id)
    }

    /// Empty for any type but a named struct.
    pub(crate) fn type_name(&self, ty: TypeId) -> &[u8] {
        match self.types[ty] {
            Type::Struct { name, .. } => self.text(name),
            _ => &[],
        }
    }

    /// The operands of metadata that is a node.
    pub(crate) fn node(&self, id: MetadataId) -> Option<&[Option<MetadataId>]> {
        match *self.metadata.get(id)? {
            Metadata::Node { operands, .. } => Some(operands.of(&self.node_operands)),
            _ => None,
        }
    }

    pub(crate) fn metadata_string(&self, id: Option<MetadataId>) -> Option<&[u8]> {
        match *self.metadata.get(id?)? {
            Metadata::String(text) => Some(self.text(text)),
            _ => None,
        }
    }

    pub(crate) fn metadata_value(&self, id: Option<MetadataId>) -> Option<ValueId> {
        match *self.metadata.get(id?)? {
            Metadata::Value(value) => Some(value),
            _ => None,
        }
    }

    pub(crate) fn metadata_integer(&self, id: Option<MetadataId>) -> Option<u64> {
        self.integer(self.metadata_value(id)?)
    }

    /// A named node, and its operands.
    pub(crate) fn named(&self, name: &str) -> Option<(Item, &[Option<MetadataId>])> {
        let is_it = |named: &NamedMetadata| self.text(named.name) == name.as_bytes();
        let index = self.named_metadata.iter().position(is_it)?;
        Some((Item::Named(index), self.named_metadata[index].operands.of(&self.node_operands)))
    }

    pub(crate) fn attachments_of(&self, owner: Item) -> impl Iterator<Item = &Attachment> {
        let first = self.attachments.partition_point(|attachment| attachment.owner < owner);
        self.attachments[first..].iter().take_while(move |attachment| attachment.owner == owner)
    }
}
