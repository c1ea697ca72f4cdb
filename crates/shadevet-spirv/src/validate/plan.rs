//! What the two passes need to know of each opcode, worked out at compile time from the grammar and the rule tables.

use super::index::{Section, flag, is_recorded};
use super::rules::{CHAPTERS, gives_logical_pointers, takes_logical_pointers};
use super::signature::Row;
use crate::grammar::{self, CORE, Instruction, Kind, NEVER, Operand, Quantifier, op};

#[derive(Clone, Copy)]
pub(crate) struct Plan {
    pub(crate) row: Option<&'static Row>,
    /// The operands that are left when the leading ids are done, for the grammar's interpreter.
    pub(crate) tail: &'static [Operand],
    /// The shortest that the instruction can be.
    pub(crate) min_words: u16,
    /// The word after the last leading id.
    pub(crate) ids_end: u16,
    /// The flags of an operand that need a closer look when this instruction uses it.
    pub(crate) notices: u16,
    /// The same for its result type.
    pub(crate) type_notices: u16,
    /// The flags of its result.
    pub(crate) result_flags: u16,
    /// 0 without a result, 1 for a result without a type, and otherwise 2.
    pub(crate) result_word: u8,
    /// The first word that may name an id defined later; 0 for none.
    pub(crate) forward_from: u8,
    /// The word of the tail's first operand that is not a plain number: it decides what follows.
    pub(crate) key_word: u8,
    pub(crate) section: Section,
    /// Whether the first pass notes it.
    pub(crate) is_recorded: bool,
    /// Whether the tail can be left out.
    pub(crate) tail_is_optional: bool,
    /// Whether it needs a capability, an extension or a version.
    pub(crate) is_gated: bool,
}

const _: () = assert!(size_of::<Plan>() <= 48);

#[inline]
pub(crate) const fn of(opcode: u16) -> &'static Plan {
    if (opcode as usize) < CORE_PLANS.len() {
        &CORE_PLANS[opcode as usize]
    } else if grammar::row(opcode) < CORE.len() {
        &PLANS[grammar::row(opcode)]
    } else {
        &UNKNOWN
    }
}

/// Calls a method that is generic over the opcode, for the opcodes that make up most of compilers' output.
macro_rules! match_common_opcodes {
    ($opcode:expr, $this:ident.$method:ident $arguments:tt, $otherwise:expr) => {
        match_common_opcodes!(
            $opcode, $this.$method $arguments, $otherwise,
            Name MemberName String Line Decorate MemberDecorate TypePointer TypeStruct TypeVector TypeArray
            Constant ConstantComposite SpecConstantOp Variable Function FunctionParameter FunctionEnd FunctionCall
            ExtInst Load Store AccessChain InBoundsPtrAccessChain CompositeExtract CompositeConstruct VectorShuffle
            Bitcast UConvert IAdd ISub IMul FAdd FSub FMul BitwiseAnd ShiftRightLogical IEqual ULessThan
            Phi Label Branch BranchConditional SelectionMerge LoopMerge Return ReturnValue
        )
    };
    ($opcode:expr, $this:ident.$method:ident $arguments:tt, $otherwise:expr, $($common:ident)+) => {
        match $opcode {
            $(op::$common => $this.$method::<{ op::$common }> $arguments,)+
            _ => $otherwise,
        }
    };
}
pub(super) use match_common_opcodes;

/// The plans of the opcodes that no extension adds, by opcode, to spare the usual instruction a lookup.
static CORE_PLANS: [Plan; op::PtrDiff as usize + 1] = {
    let mut plans = [UNKNOWN; _];
    let mut opcode = 0;
    while opcode < plans.len() {
        if grammar::row(opcode as u16) < CORE.len() {
            plans[opcode] = PLANS[grammar::row(opcode as u16)];
        }
        opcode += 1;
    }
    plans
};

/// Parallel to the grammar's instructions.
static PLANS: [Plan; CORE.len()] = {
    let mut plans = [UNKNOWN; _];
    let mut index = 0;
    while index < CORE.len() {
        plans[index] = plan(&CORE[index]);
        index += 1;
    }
    let mut chapters = CHAPTERS;
    while let [chapter, rest @ ..] = chapters {
        let mut rows = chapter.rows;
        while let [row, rest @ ..] = rows {
            let mut opcodes = row.numbers;
            while let [opcode, rest @ ..] = opcodes {
                assert!(plans[grammar::row(*opcode)].row.replace(row).is_none(), "an opcode has two rows");
                opcodes = rest;
            }
            rows = rest;
        }
        chapters = rest;
    }
    plans
};

const UNKNOWN: Plan = Plan {
    row: None,
    tail: &[],
    min_words: u16::MAX,
    ids_end: 0,
    notices: 0,
    type_notices: 0,
    result_flags: 0,
    result_word: 0,
    forward_from: 0,
    key_word: 0,
    section: Section::Unknown,
    is_recorded: false,
    tail_is_optional: true,
    is_gated: false,
};

const fn plan(instruction: &'static Instruction) -> Plan {
    let (opcode, requires) = (instruction.opcode, &instruction.requires);
    let (result_word, mut tail) = match instruction.operands {
        [Operand { kind: Kind::IdResultType, .. }, _, rest @ ..] => (2, rest),
        [Operand { kind: Kind::IdResult, .. }, rest @ ..] => (1, rest),
        all => (0, all),
    };
    let (mut min_words, mut ids_end) = (result_word + 1, result_word + 1);
    while let [
        Operand {
            kind: Kind::IdRef | Kind::IdScope | Kind::IdMemorySemantics | Kind::PairIdRefIdRef, quantifier, ..
        },
        rest @ ..,
    ] = tail
    {
        match quantifier {
            Quantifier::One => (min_words, ids_end) = (min_words + 1, ids_end + 1),
            Quantifier::Optional => ids_end += 1,
            Quantifier::Many => ids_end = u16::MAX,
        }
        tail = rest;
    }
    let is_type = result_word == 1 && instruction.is_named("OpType");
    let is_constant = result_word > 0 && (instruction.is_named("OpConstant") || instruction.is_named("OpSpecConstant"));
    let section = Section::of(opcode, is_type || is_constant);
    let mut result_flags = match (is_type, result_word) {
        (true, _) => flag::TYPE,
        (false, 1) => flag::UNTYPED,
        _ => 0,
    };
    if is_constant && opcode != op::ConstantPipeStorage {
        result_flags |= flag::CONSTANT | if instruction.is_named("OpSpec") { flag::SPECIALIZED } else { 0 };
    }
    if matches!(opcode, op::Function | op::TypeFunction | op::DecorationGroup | op::SampledImage) {
        result_flags |= flag::RESTRICTED;
    }
    Plan {
        row: None,
        tail,
        min_words,
        ids_end,
        notices: flag::NOTICED & !tolerated(instruction, section, is_type),
        type_notices: flag::BROKEN | flag::RESTRICTED | if gives_logical_pointers(opcode) { 0 } else { flag::POINTER },
        result_flags,
        result_word: result_word as u8,
        forward_from: forward_from(opcode),
        key_word: key_word(ids_end, tail),
        section,
        is_recorded: is_recorded(opcode, section),
        tail_is_optional: !matches!(tail, [Operand { quantifier: Quantifier::One, .. }, ..]),
        is_gated: requires.since != 0 || requires.until != NEVER || !requires.capabilities.is_empty(),
    }
}

/// 0 if the tail has only plain numbers.
const fn key_word(start: u16, tail: &[Operand]) -> u8 {
    match tail {
        [] => 0,
        [Operand { kind: Kind::LiteralInteger, .. }, rest @ ..] => key_word(start.saturating_add(1), rest),
        _ => start as u8,
    }
}

/// The kinds of unusual operand that an instruction takes as a matter of course.
const fn tolerated(instruction: &Instruction, section: Section, is_type: bool) -> u16 {
    let opcode = instruction.opcode;
    let describes = matches!(section, Section::Sources | Section::Names | Section::Annotations);
    let types = match opcode {
        _ if is_type || describes => flag::TYPE | flag::UNTYPED,
        op::Function
        | op::Line
        | op::TypeForwardPointer
        | op::UntypedVariableKHR
        | op::UntypedAccessChainKHR
        | op::UntypedInBoundsAccessChainKHR
        | op::UntypedPtrAccessChainKHR
        | op::UntypedInBoundsPtrAccessChainKHR
        | op::UntypedArrayLengthKHR
        | op::UntypedImageTexelPointerEXT
        | op::CooperativeMatrixLengthKHR
        | op::CooperativeMatrixLengthNV
        | op::ConstantSizeOfEXT
        | op::AbortKHR
        | op::AsmINTEL
        | op::SizeOf
        | op::IsNodePayloadValidAMDX => flag::TYPE | flag::UNTYPED,
        op::Branch
        | op::BranchConditional
        | op::Switch
        | op::Phi
        | op::SelectionMerge
        | op::LoopMerge
        | op::ExtInst
        | op::ExtInstWithForwardRefsKHR
        | op::AliasScopeDeclINTEL
        | op::AliasScopeListDeclINTEL => flag::UNTYPED,
        _ => 0,
    };
    let small = match opcode {
        op::Decorate | op::DecorateId | op::CopyObject | op::Store | op::FConvert | op::UConvert | op::SConvert => {
            flag::SMALL
        }
        _ => 0,
    };
    let pointers = if describes || is_type || takes_logical_pointers(instruction) { flag::POINTER } else { 0 };
    types | small | pointers
}

/// Specification, 2.4: where a forward reference is allowed.
const fn forward_from(opcode: u16) -> u8 {
    match opcode {
        op::ExecutionMode
        | op::ExecutionModeId
        | op::EntryPoint
        | op::ConditionalEntryPointINTEL
        | op::ConditionalCapabilityINTEL
        | op::ConditionalExtensionINTEL
        | op::GraphEntryPointARM
        | op::Name
        | op::MemberName
        | op::Decorate
        | op::DecorateId
        | op::DecorateString
        | op::MemberDecorate
        | op::MemberDecorateIdEXT
        | op::MemberDecorateString
        | op::TypeForwardPointer
        | op::SelectionMerge
        | op::LoopMerge
        | op::Branch => 1,
        op::GroupDecorate | op::GroupMemberDecorate | op::BranchConditional | op::Switch => 2,
        op::Phi | op::ConstantFunctionPointerINTEL => 3,
        _ => 0,
    }
}
