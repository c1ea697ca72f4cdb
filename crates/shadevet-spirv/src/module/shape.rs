//! What the grammar says of each opcode's form and place, worked out at compile time.

use super::Flags;
use crate::grammar::{self, CORE, Instruction, Kind, Operand, Quantifier, op};

#[derive(Clone, Copy)]
pub(crate) struct Shape {
    /// How many words there are up to the last of the leading ids.
    pub(crate) words: Count,
    pub(crate) result_flags: Flags,
    /// 0 without a result, 1 for a result without a type, and otherwise 2.
    pub(crate) result_word: u8,
    pub(crate) section: Section,
    /// Whether the index lists instructions of its kind.
    pub(super) is_recorded: bool,
}

impl Shape {
    pub(crate) const UNKNOWN: Shape = Shape {
        words: Count::exactly(u16::MAX),
        result_flags: Flags::empty(),
        result_word: 0,
        section: Section::Unknown,
        is_recorded: false,
    };

    #[inline(always)]
    pub(crate) const fn has_result_type(&self) -> bool {
        self.result_word == 2
    }

    /// An instruction's shape, and its operands after the leading ids.
    pub(crate) const fn with_tail(instruction: &'static Instruction) -> (Self, &'static [Operand]) {
        let opcode = instruction.opcode;
        let (result_word, operands) = match instruction.operands {
            [Operand { kind: Kind::IdResultType, .. }, _, rest @ ..] => (2, rest),
            [Operand { kind: Kind::IdResult, .. }, rest @ ..] => (1, rest),
            all => (0, all),
        };
        let (words, tail) = Count::exactly(result_word + 1).and_ids(operands);

        let is_type = result_word == 1 && instruction.is_named("OpType");
        let is_specialized = instruction.is_named("OpSpecConstant");
        let is_constant = result_word > 0 && (instruction.is_named("OpConstant") || is_specialized);
        let section = Section::of(opcode, is_type || is_constant);

        let result_flags = match opcode {
            op::Function => Flags::FUNCTION,
            op::TypeFunction => Flags::TYPE.union(Flags::RESTRICTED),
            op::DecorationGroup => Flags::UNTYPED.union(Flags::RESTRICTED),
            op::SampledImage => Flags::RESTRICTED,
            op::ConstantPipeStorage => Flags::empty(),
            _ if is_type => Flags::TYPE,
            _ => {
                let untyped = if result_word == 1 { Flags::UNTYPED } else { Flags::empty() };
                match (is_constant, is_specialized) {
                    (true, true) => untyped.union(Flags::CONSTANT).union(Flags::SPECIALIZED),
                    (true, false) => untyped.union(Flags::CONSTANT),
                    (false, _) => untyped,
                }
            }
        };

        let is_recorded = is_recorded(opcode, section);
        (Shape { words, result_flags, result_word: result_word as u8, section, is_recorded }, tail)
    }
}

#[inline]
pub(crate) const fn of(opcode: u16) -> &'static Shape {
    /// Parallel to the grammar's instructions.
    static SHAPES: [Shape; CORE.len()] = {
        let mut shapes = [Shape::UNKNOWN; _];
        let mut row = 0;
        while row < CORE.len() {
            shapes[row] = Shape::with_tail(&CORE[row]).0;
            row += 1;
        }
        shapes
    };

    let row = grammar::row(opcode);
    if row < SHAPES.len() { &SHAPES[row] } else { &Shape::UNKNOWN }
}

/// Whether the index lists instructions of a kind.
const fn is_recorded(opcode: u16, section: Section) -> bool {
    matches!(
        section,
        Section::Capabilities
            | Section::Extensions
            | Section::MemoryModel
            | Section::EntryPoints
            | Section::ExecutionModes
            | Section::Annotations
    ) || matches!(
        opcode,
        op::FunctionCall
            | op::SetMeshOutputsEXT
            | op::TypeForwardPointer
            | op::Variable
            | op::UntypedVariableKHR
    )
}

/// The words of an `OpExtInst` before the operands of what it calls.
pub(crate) const BEFORE_EXTENDED: usize = 5;

/// How many opcodes no extension adds. Tables by opcode have this length.
pub(crate) const CORE_OPCODES: usize = op::PtrDiff as usize + 1;

/// Calls the copy of a method that is made for an opcode, in which the compiler folds its shape
/// away. The copy for a `shared` opcode also serves each other that `$are_alike` says it may.
macro_rules! copies_by_opcode {
    (
        $owner:ident.$method:ident $arguments:tt for $opcode:expr,
        alone: [$($alone:ident),+ $(,)?],
        shared: [$($shared:ident),+ $(,)?] if $are_alike:ident,
        otherwise: $otherwise:expr $(,)?
    ) => {{
        #[derive(Clone, Copy)]
        enum Copy {
            $($alone,)+
            $($shared,)+
            Otherwise,
        }
        // With a row for every number, the lookup needs no test. Few rows are ever read.
        static COPIES: [Copy; 1 << u16::BITS] = {
            let mut copies = [Copy::Otherwise; _];
            let mut instructions = $crate::grammar::CORE;
            while let [instruction, rest @ ..] = instructions {
                copies[instruction.opcode as usize] = match instruction.opcode {
                    $(op::$alone => Copy::$alone,)+
                    $(opcode if $are_alike(op::$shared, opcode) => Copy::$shared,)+
                    _ => Copy::Otherwise,
                };
                instructions = rest;
            }
            copies
        };
        match COPIES[usize::from($opcode)] {
            $(Copy::$alone => $owner.$method::<{ op::$alone }, true> $arguments,)+
            $(Copy::$shared => $owner.$method::<{ op::$shared }, false> $arguments,)+
            Copy::Otherwise => $otherwise,
        }
    }};
}

pub(crate) use copies_by_opcode;

/// How many there may be of something.
#[derive(Clone, Copy)]
pub(crate) struct Count {
    pub(crate) least: u16,
    pub(crate) most: u16,
}

impl Count {
    pub(crate) const fn exactly(count: u16) -> Self {
        Count { least: count, most: count }
    }

    /// Adds a word for each of the leading operands that are ids, and gives the rest.
    pub(crate) const fn and_ids(mut self, mut operands: &[Operand]) -> (Self, &[Operand]) {
        while let [operand, rest @ ..] = operands
            && is_id(operand.kind)
        {
            self = self.and(operand.quantifier);
            operands = rest;
        }
        (self, operands)
    }

    /// The same for plain numbers.
    pub(crate) const fn and_numbers(mut self, mut operands: &[Operand]) -> (Self, &[Operand]) {
        while let [operand @ Operand { kind: Kind::LiteralInteger, .. }, rest @ ..] = operands {
            self = self.and(operand.quantifier);
            operands = rest;
        }
        (self, operands)
    }

    const fn and(self, quantifier: Quantifier) -> Self {
        let Count { least, most } = self;
        match quantifier {
            Quantifier::One => Count { least: least + 1, most: most.saturating_add(1) },
            Quantifier::Optional => Count { least, most: most.saturating_add(1) },
            Quantifier::Many => Count { least, most: u16::MAX },
        }
    }

    #[inline(always)]
    pub(crate) fn admits(self, count: usize) -> bool {
        (self.least.into()..=self.most.into()).contains(&count)
    }
}

pub(crate) const fn is_id(kind: Kind) -> bool {
    matches!(kind, Kind::IdRef | Kind::IdScope | Kind::IdMemorySemantics | Kind::PairIdRefIdRef)
}

/// Where an instruction belongs. Up to `Graphs` these are the module's sections, in order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Section {
    #[default]
    Capabilities,
    Extensions,
    Imports,
    MemoryModel,
    AddressingMode,
    EntryPoints,
    ExecutionModes,
    Sources,
    Names,
    Processes,
    Annotations,
    Globals,
    Functions,
    Graphs,
    /// Anywhere in a block.
    Block,
    /// In a function, at a place that matters.
    Structure,
    /// Among the globals or in a function.
    Either,
    Unknown,
}

impl Section {
    const fn of(opcode: u16, is_declaration: bool) -> Self {
        match opcode {
            op::Capability | op::ConditionalCapabilityINTEL => Self::Capabilities,
            op::Extension | op::ConditionalExtensionINTEL => Self::Extensions,
            op::ExtInstImport => Self::Imports,
            op::MemoryModel => Self::MemoryModel,
            op::SamplerImageAddressingModeNV => Self::AddressingMode,
            op::EntryPoint | op::ConditionalEntryPointINTEL => Self::EntryPoints,
            op::ExecutionMode | op::ExecutionModeId => Self::ExecutionModes,
            op::String | op::Source | op::SourceContinued | op::SourceExtension => Self::Sources,
            op::Name | op::MemberName => Self::Names,
            op::ModuleProcessed => Self::Processes,
            op::Decorate
            | op::DecorateId
            | op::DecorateString
            | op::MemberDecorate
            | op::MemberDecorateIdEXT
            | op::MemberDecorateString
            | op::DecorationGroup
            | op::GroupDecorate
            | op::GroupMemberDecorate => Self::Annotations,
            // Decorations name these.
            op::AliasDomainDeclINTEL | op::AliasScopeDeclINTEL | op::AliasScopeListDeclINTEL => {
                Self::Annotations
            }
            op::ConstantPipeStorage => Self::Block,
            _ if is_declaration => Self::Globals,
            op::TypeForwardPointer | op::GraphConstantARM | op::AsmTargetINTEL | op::AsmINTEL => {
                Self::Globals
            }
            op::GraphEntryPointARM
            | op::GraphARM
            | op::GraphInputARM
            | op::GraphSetOutputARM
            | op::GraphEndARM => Self::Graphs,
            op::Variable
            | op::UntypedVariableKHR
            | op::Undef
            | op::PoisonKHR
            | op::Line
            | op::NoLine
            | op::ExtInst
            | op::ExtInstWithForwardRefsKHR => Self::Either,
            op::Function
            | op::FunctionParameter
            | op::FunctionEnd
            | op::FunctionCall
            | op::SetMeshOutputsEXT
            | op::Label
            | op::Phi
            | op::SelectionMerge
            | op::LoopMerge => Self::Structure,
            _ if is_terminator(opcode) => Self::Structure,
            _ => Self::Block,
        }
    }

    #[inline]
    pub(crate) fn is_before_functions(self) -> bool {
        self as u8 <= Self::Globals as u8
    }

    /// Whether its instructions make up functions, or may stand in more than one place.
    #[inline]
    pub(super) fn has_structure(self) -> bool {
        matches!(self, Self::Structure | Self::Either)
    }

    /// What it holds, for a message.
    pub(crate) fn contents(self) -> &'static str {
        match self {
            Self::Capabilities => "capabilities",
            Self::Extensions => "extensions",
            Self::Imports => "imports",
            Self::MemoryModel | Self::AddressingMode => "memory model",
            Self::EntryPoints => "entry points",
            Self::ExecutionModes => "execution modes",
            Self::Sources => "strings and sources",
            Self::Names => "names",
            Self::Processes => "OpModuleProcessed instructions",
            Self::Annotations => "annotations",
            Self::Globals => "types, constants and global variables",
            Self::Graphs => "graphs",
            _ => "functions",
        }
    }
}

const fn is_terminator(opcode: u16) -> bool {
    matches!(
        opcode,
        op::Branch
            | op::BranchConditional
            | op::Switch
            | op::Return
            | op::ReturnValue
            | op::Kill
            | op::Unreachable
            | op::TerminateInvocation
            | op::IgnoreIntersectionKHR
            | op::TerminateRayKHR
            | op::EmitMeshTasksEXT
            | op::AbortKHR
    )
}
