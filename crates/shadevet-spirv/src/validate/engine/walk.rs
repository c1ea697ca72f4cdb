//! The second pass: each instruction's operands are walked once, and then its row of rules is
//! applied.

use std::ops::Range;

use shadevet_core::Severity;

use super::enumerants::Enumerants;
use super::glance::Snag;
use super::plan::{self, Plan};
use super::{Checker, Stop};
use crate::analysis::control_flow::Flow;
use crate::analysis::usage::{self, Usage};
use crate::grammar::{self, CORE, HEADER_WORDS, op};
use crate::module::shape::copies_by_opcode;
use crate::module::{Class, Flags, Function, GLOBAL_BLOCK, Id, Inst, Module, Section};
use crate::validate::rules::binary::requirements;
use crate::validate::rules::control_flow::GraphRules;
use crate::validate::rules::entry_points::stages::has_stage_limit;

pub(super) struct Walker<'w, 'm> {
    pub(super) cx: &'w Checker<'m>,
    /// The checker's module, one step nearer.
    pub(super) m: &'m Module<'m>,
    pub(super) flow: &'w mut Flow,
    pub(super) usage: &'w mut Usage,
    pub(super) structure: &'w mut GraphRules,
    /// The current block's number in the dominator tree.
    pub(super) position: u32,
    /// Whether every operand of the current instruction so far is free of reported faults.
    pub(super) is_sound: bool,
    /// The opcodes whose capabilities and versions have been checked.
    seen: [bool; CORE.len()],
    pub(super) enumerants: Enumerants,
}

pub(super) fn walk(
    cx: &Checker<'_>,
    flow: &mut Flow,
    usage: &mut Usage,
    structure: &mut GraphRules,
) {
    let m = cx.m;
    flow.reset(m);
    usage.reset();
    let mut walker = Walker {
        cx,
        m,
        flow,
        usage,
        structure,
        position: 0,
        is_sound: true,
        seen: [false; _],
        enumerants: Enumerants::default(),
    };

    let limited = m.types().filter(|ty| ty.is(Class::POINTER) && has_stage_limit(ty.storage));
    usage::watched(m).chain(limited.map(|pointer| pointer.id)).for_each(|id| walker.watch(id));

    let mut at = HEADER_WORDS as u32;
    for (number, function) in (1..).zip(m.functions()) {
        walker.range(at..function.words.start);
        walker.function(number, function);
        at = function.words.end;
    }
    walker.range(at..m.index.end);
}

#[derive(PartialEq)]
enum Progress {
    Done,
    /// It was the function's first to use a global, and may be a usual instruction now.
    Again,
}

/// Whether two opcodes have one row, and the same ids and nothing else for operands.
const fn are_alike(first: u16, other: u16) -> bool {
    let a = plan::of(first);
    let b = plan::of(other);
    let (Some(a_row), Some(b_row), [], []) = (a.row, b.row, a.tail, b.tail) else { return false };
    a_row.numbers[0] == b_row.numbers[0]
        && a.shape.words.least == b.shape.words.least
        && a.shape.words.most == b.shape.words.most
        && a.shape.result_word == b.shape.result_word
        && a.shape.section as u8 == b.shape.section as u8
        && a.forward_from == b.forward_from
        && a.notices.bits() == b.notices.bits()
        && a.type_notices.bits() == b.type_notices.bits()
        && a.is_gated == b.is_gated
}

impl<'m> Walker<'_, 'm> {
    fn function(&mut self, number: u32, function: &Function) {
        self.cx.function.set(number);
        self.usage.begin_function();
        self.flow.analyse(self.m, function);
        self.structure.check(self.cx, self.flow);
        self.enter_block(function.blocks.start);

        self.range(function.words.clone());

        self.usage.of_function(number).iter().for_each(|used| self.watch(used.id));
        self.cx.function.set(0);
        self.enter_block(GLOBAL_BLOCK);
    }

    #[inline(always)]
    fn enter_block(&mut self, block: u32) {
        self.cx.block.set(block);
        self.position = self.flow.position(block);
    }

    fn range(&mut self, range: Range<u32>) {
        let words = &self.m.words[range.start as usize..range.end as usize];
        self.instructions(self.m, words, range.start);
    }

    /// As arguments, the module and the words are known to the compiler not to change.
    #[inline(never)]
    fn instructions(&mut self, m: &'m Module<'m>, mut rest: &'m [u32], mut at: u32) {
        while let Some(&first) = rest.first() {
            let (words, next) = rest.split_at((first >> 16) as usize);
            if self.step(m, words, at, first as u16) == Progress::Done {
                rest = next;
                at += first >> 16;
            }
        }
    }

    /// The opcodes that make up most of compilers' output have a step of their own.
    #[inline(always)]
    fn step(&mut self, m: &'m Module<'m>, words: &'m [u32], at: u32, opcode: u16) -> Progress {
        copies_by_opcode!(
            self.step_for(m, words, at, opcode) for opcode,
            alone: [
                Capability, Extension, ExtInstImport, MemoryModel, EntryPoint, ExecutionMode,
                Source, SourceExtension, String, Line, Name, MemberName, ModuleProcessed,
                Decorate, MemberDecorate,
                TypeVoid, TypeBool, TypeInt, TypeFloat, TypeVector, TypeMatrix, TypeArray,
                TypeRuntimeArray, TypeStruct, TypePointer, TypeFunction,
                Constant, ConstantNull, ConstantComposite, SpecConstant, SpecConstantOp,
                Function, FunctionParameter, FunctionEnd, FunctionCall, ExtInst,
                Variable, Load, Store, AccessChain, PtrAccessChain, InBoundsPtrAccessChain,
                LifetimeStart, LifetimeStop, ControlBarrier,
                CompositeExtract, CompositeInsert, CompositeConstruct, VectorShuffle, Select,
                Bitcast, UConvert, SConvert, FConvert, ConvertFToS, ConvertFToU, ConvertUToPtr,
                PtrCastToGeneric,
                UDiv, UMod, FNegate, LogicalNot, Dot, VectorTimesScalar, MatrixTimesVector,
                Phi, Label, Branch, BranchConditional, SelectionMerge, LoopMerge,
                Return, ReturnValue, Unreachable,
                AliasDomainDeclINTEL, AliasScopeDeclINTEL, AliasScopeListDeclINTEL,
            ],
            shared: [
                ConstantTrue, IAdd, FAdd, BitwiseAnd, ShiftLeftLogical, IEqual, FOrdEqual,
                LogicalAnd, ConvertSToF,
            ] if are_alike,
            otherwise: self.any_step(m, words, at),
        )
    }

    // Without optimisation, each copy would keep its own room on the stack. For WebAssembly, one
    // function of them all takes the compiler tens of gigabytes.
    #[cfg_attr(not(any(debug_assertions, target_family = "wasm")), inline(always))]
    fn step_for<const OPCODE: u16, const IS_ALONE: bool>(
        &mut self,
        m: &'m Module<'m>,
        words: &'m [u32],
        at: u32,
        opcode: u16,
    ) -> Progress {
        let inst = Inst::with_opcode(m, words, at, if IS_ALONE { OPCODE } else { opcode });
        self.instruction(&inst, const { plan::of(OPCODE) })
    }

    #[inline(never)]
    fn any_step(&mut self, m: &'m Module<'m>, words: &'m [u32], at: u32) -> Progress {
        let inst = Inst::new(m, words, at);
        self.instruction(&inst, plan::of(inst.opcode))
    }

    /// The usual instruction gets to its rules without a call, so they can reuse its lookups.
    #[inline(always)]
    fn instruction(&mut self, inst: &Inst<'m>, plan: &Plan) -> Progress {
        if plan.shape.section == Section::Structure && inst.opcode == op::Label {
            self.follow_label(inst);
        }
        match self.glance_at_operands(inst, plan) {
            Ok(()) => self.apply_rules(inst, plan),
            // Only among the first operands, or a long instruction would start again for each.
            Err(Snag::Watched(word @ ..=8)) if self.cx.is_in_function() => {
                let global = inst.operand_at::<Id>(word.into());
                self.use_watched(global.id(), global.into());
                return Progress::Again;
            }
            Err(_) => self.unusual_instruction(inst.words, inst.at),
        }
        Progress::Done
    }

    #[inline(never)]
    fn unusual_instruction(&mut self, words: &'m [u32], at: u32) {
        let inst = &Inst::new(self.m, words, at);
        let plan = plan::of(inst.opcode);
        self.is_sound = true;

        match self.operands(inst, plan) {
            Ok(()) if self.is_sound => return self.apply_rules(inst, plan),
            Ok(()) => self.check_opcode(inst, plan),
            Err(Stop) => {}
        }
        if !self.is_sound && plan.row.is_some() {
            self.cx.skip(inst, "the rules of an instruction whose operand is at fault");
        }
        self.give_up(words, at);
    }

    #[inline(always)]
    fn check_opcode(&mut self, inst: &Inst<'m>, plan: &Plan) {
        if plan.is_gated && !self.seen[grammar::row(inst.opcode)] {
            self.seen[grammar::row(inst.opcode)] = true;
            requirements::check_opcode(self.cx, inst.opcode, inst.into());
        }
    }

    #[inline(always)]
    fn apply_rules(&mut self, inst: &Inst<'m>, plan: &Plan) {
        self.check_opcode(inst, plan);
        if matches!(plan.row, Some(row) if row.apply(self.cx, inst).is_err()) {
            self.give_up(inst.words, inst.at);
        } else if plan.shape.section == Section::Structure && inst.opcode == op::Phi {
            self.structure.check_phi(self.cx, self.flow, inst);
        }
    }

    #[inline(always)]
    fn follow_label(&mut self, inst: &Inst<'m>) {
        let block = self.cx.block() + 1;
        if self.m.index.blocks.get(block as usize).is_some_and(|next| next.label == inst.at) {
            self.enter_block(block);
        }
    }

    /// After an instruction whose checks stopped. A faulty value keeps its declared type, but
    /// nothing can be said of what is made from a faulty declaration.
    #[cold]
    #[inline(never)]
    fn give_up(&self, words: &'m [u32], at: u32) {
        let inst = Inst::new(self.m, words, at);
        let last = self.cx.findings.last_at(at);
        if last.is_some_and(|last| last.severity == Severity::Warning) {
            return;
        }
        if last.is_some_and(|last| last.is_excused) {
            self.cx.skip(inst, "the rest of an instruction after an error that is allowed");
        }

        if let Some(result) = inst.any_result().filter(|result| result.def().at == at) {
            let is_declaration = result.def().has(Flags::TYPE)
                || matches!(inst.opcode, op::Function | op::ExtInstImport | op::Constant);
            result.def().note(if is_declaration { Flags::BROKEN } else { Flags::SUSPECT }, true);
        }
    }
}
