//! The walk that frames instructions and records each definition.

use super::sections::{Layout, Section};
use super::{Def, GLOBAL_BLOCK, def_mut, flag};
use crate::finding::Id;
use crate::grammar::{HEADER_WORDS, InstructionSet, op, storage_class};
use crate::validate::module::Module;
use crate::validate::plan::{self, match_common_opcodes};
use crate::validate::types::Type;

shadevet_core::rules! {
    Error FRAMING = "spirv/framing" {
        "Each instruction starts with its word count, which is at least 1 and stays inside the module. \
         Nothing after a wrong count can be read."
        spec: "SPIR-V, 2.3 Physical Layout",
        wrong: "!0",
        right: "OpNop",
    }
    Error ID_BOUND = "spirv/id-bound" {
        "Every id is greater than 0 and less than the bound in the header."
        spec: "SPIR-V, 2.3 Physical Layout",
        wrong: "!0x00030001 %float !9999 ; OpUndef, with the result 9999",
        right: "%x = OpUndef %float",
    }
    Error ID_REDEFINED = "spirv/id-redefined" {
        "Each id is the result of exactly one instruction."
        spec: "SPIR-V, 2.16.1 Universal Validation Rules",
        wrong: "%x = OpFNegate %float %float_1\n!0x0004007f %float %x %float_2 ; OpFNegate again",
        right: "%x = OpFNegate %float %float_1\n%y = OpFNegate %float %float_2",
    }
}

#[inline(never)]
pub(super) fn scan(m: &mut Module<'_>, bound: u32) {
    let words = m.words;
    let mut scanner = Scanner { layout: Layout::default(), bound };
    let (mut at, mut count) = (HEADER_WORDS, 0);
    while let Some(&first) = words.get(at) {
        let len = (first >> 16) as usize;
        let Some(inst) = words.get(at..at + len).filter(|_| len > 0) else {
            report_framing(m, at, len);
            break;
        };
        match_common_opcodes!(
            first as u16,
            scanner.common_instruction(m, at as u32, inst),
            scanner.instruction(m, at as u32, inst, first as u16)
        );
        at += len;
        count += 1;
    }
    (m.index.end, m.index.instructions) = (at as u32, count);
    scanner.layout.finish(m);
}

struct Scanner {
    layout: Layout,
    bound: u32,
}

impl Scanner {
    #[inline(always)]
    fn common_instruction<const OPCODE: u16>(&mut self, m: &mut Module<'_>, at: u32, inst: &[u32]) {
        self.instruction(m, at, inst, OPCODE);
    }

    #[inline(always)]
    fn instruction(&mut self, m: &mut Module<'_>, at: u32, inst: &[u32], opcode: u16) {
        let plan = plan::of(opcode);
        if !self.layout.is_unchanged_by(plan.section) {
            self.layout.place(m, at, inst, plan.section);
        }
        if plan.result_word != 0 {
            define(m, at, inst, opcode, self.layout.block, self.bound);
        }
        if plan.is_recorded {
            record(m, at, inst, opcode, self.layout.block);
        }
    }
}

#[cold]
fn report_framing(m: &Module<'_>, at: usize, len: usize) {
    let (spot, left) = (m.findings.at(at as u32, 0), m.words.len() - at);
    match len {
        0 => report!(spot, FRAMING, "the instruction has a word count of 0, so the rest of the module cannot be read"),
        _ => report!(spot, FRAMING, "the instruction has {len} words, but the module ends after {left} of them")
            .help("the file may have been cut short"),
    };
}

#[inline(always)]
fn define(m: &mut Module<'_>, at: u32, inst: &[u32], opcode: u16, block: u32, bound: u32) {
    let plan = plan::of(opcode);
    let Some(&id) = inst.get(usize::from(plan.result_word)) else { return };
    let mut slot = id as usize;
    if id == 0 || m.index.defs.get(slot).is_none_or(|def| def.at != 0) {
        let Some(free) = unusual_slot(m, at, plan.result_word, id, bound) else { return };
        slot = free;
    }
    let index = &mut m.index;
    let (mut flags, mut block) = (plan.result_flags, block);
    let (mut value_type, mut detail) = (0, 0);
    if plan.result_word == 2 {
        let ty = index.def(inst[1]);
        if ty.has(flag::TYPE) {
            value_type = ty.detail;
        } else {
            flags |= flag::BROKEN;
        }
    }
    if plan.section != Section::Block {
        match opcode {
            _ if flags & flag::TYPE != 0 => {
                detail = index.types.len() as u32;
                index.types.push(Type { id, at, opcode, ..Type::default() });
            }
            op::Label => (detail, block) = (block, index.functions[index.functions.len() - 1].blocks.start),
            op::Function => (detail, block) = (index.functions.len() as u32 - 1, GLOBAL_BLOCK),
            op::ExtInstImport => {
                detail = index.imports.len() as u32;
                index.imports.push(with_name(&inst[2..], InstructionSet::named));
            }
            op::ExtInst | op::ExtInstWithForwardRefsKHR => {
                let set = inst.get(3).and_then(|&set| index.imported_set(set));
                flags |= if set.is_some_and(InstructionSet::is_non_semantic) { flag::NON_SEMANTIC } else { 0 };
                let is_debug = matches!(set, Some(InstructionSet::ShaderDebugInfo | InstructionSet::OpenClDebugInfo));
                detail = inst.get(4).filter(|_| is_debug).map_or(u32::MAX, |&number| number);
            }
            _ => {}
        }
        // A misplaced declaration has been reported; its uses should not be.
        if plan.section.is_before_functions() {
            block = GLOBAL_BLOCK;
        }
    }
    *def_mut(&mut index.defs, &mut index.sparse_defs, slot) =
        Def { at, value_type, block: block.into(), detail, decorations: 0, opcode, flags: flags.into() };
}

/// The slot for an id that is large, out of bounds or already defined.
#[cold]
fn unusual_slot(m: &mut Module<'_>, at: u32, word: u8, id: u32, bound: u32) -> Option<usize> {
    let spot = m.findings.at(at, word.into());
    if id == 0 {
        report!(spot, ID_BOUND, "the result id is 0, but ids start at 1");
        return None;
    }
    if m.def(id).at != 0 {
        report!(spot, ID_REDEFINED, "{} is defined twice", Id(id))
            .related(m.definition(id).spot(0), "first defined here");
        return None;
    }
    if id >= bound && m.findings.is_new(&ID_BOUND, 0u32) {
        report!(spot, ID_BOUND, "the result id {id} is not less than the header's id bound, {bound}")
            .help("set the bound to one more than the largest id");
    }
    m.index.sparse_ids.insert(id, m.index.sparse_defs.len() as u32);
    m.index.sparse_defs.push(Def::default());
    Some(m.index.slots() - 1)
}

/// Whether `record` has anything to note of an instruction.
pub(crate) const fn is_recorded(opcode: u16, section: Section) -> bool {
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
        op::FunctionCall | op::SetMeshOutputsEXT | op::TypeForwardPointer | op::Variable | op::UntypedVariableKHR
    )
}

/// Notes the instructions that later steps look up.
#[inline(always)]
fn record(m: &mut Module<'_>, at: u32, inst: &[u32], opcode: u16, block: u32) {
    let index = &mut m.index;
    match (opcode, &inst[1..]) {
        (op::Capability, [capability, ..]) | (op::ConditionalCapabilityINTEL, [_, capability, ..]) => {
            index.features.add_capability(*capability);
        }
        (op::Extension, name) | (op::ConditionalExtensionINTEL, [_, name @ ..]) => {
            with_name(name, |name| index.features.add_extension(name));
        }
        (op::MemoryModel, &[addressing, memory, ..]) if index.features.memory_model_at == 0 => {
            let features = &mut index.features;
            (features.addressing_model, features.memory_model, features.memory_model_at) = (addressing, memory, at);
        }
        (op::EntryPoint | op::ConditionalEntryPointINTEL, _) => index.calls.add_entry_point(at, inst),
        (op::ExecutionMode | op::ExecutionModeId, &[function, mode, ..]) => index.calls.add_mode(function, mode, at),
        (op::FunctionCall, &[_, _, callee, ..]) if block != GLOBAL_BLOCK => index.calls.add_call(callee),
        (op::SetMeshOutputsEXT, _) => index.mesh_outputs.push((index.functions.len() as u32 - 1, at)),
        (op::TypeForwardPointer, _) => index.decorations.forward_pointers.push(at),
        (op::Variable | op::UntypedVariableKHR, &[_, id, storage, ..]) => {
            if storage == storage_class::Function {
                index.local_variables += 1;
            } else {
                index.globals.push(at);
                index.def(id).track();
            }
        }
        (opcode, _) if plan::of(opcode).section == Section::Annotations => index.decorations.annotations.push(at),
        _ => {}
    }
}

/// Calls `look_up` with the bytes of a literal string, cut to a length that no name we know exceeds.
fn with_name<T>(words: &[u32], look_up: impl FnOnce(&[u8]) -> T) -> T {
    let mut name = [0; 96];
    name.as_chunks_mut().0.iter_mut().zip(words).for_each(|(bytes, word)| *bytes = word.to_le_bytes());
    look_up(name.split(|&byte| byte == 0).next().unwrap_or_default())
}
