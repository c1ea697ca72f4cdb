//! The walk that frames instructions and records each definition.

use super::sections::{Here, Layout};
use crate::grammar::{HEADER_WORDS, InstructionSet, op, storage_class};
use crate::module::shape::{self, Shape, copies_by_opcode};
use crate::module::{
    Def, Flags, Flaw, GLOBAL_BLOCK, GivenMode, Id, Import, Module, Place, Section, Type, TypeIndex,
    calls, text_bytes,
};

#[inline(never)]
pub(super) fn scan(m: &mut Module<'_>, bound: u32) {
    let mut rest = &m.words[HEADER_WORDS..];
    let mut scanner = Scanner { m, layout: Layout::new(), bound };
    let mut at = HEADER_WORDS as u32;
    let mut count = 0;

    while let Some(&first) = rest.first() {
        let words = (first >> 16) as usize;
        let Some((inst @ [_, ..], next)) = rest.split_at_checked(words) else {
            scanner.m.index.flaws.push((Place::instruction(at), Flaw::Framing { words }));
            break;
        };
        scanner.step(inst, at);
        rest = next;
        at += words as u32;
        count += 1;
    }

    let Scanner { m, mut layout, .. } = scanner;
    m.index.end = at;
    m.index.instructions = count;
    layout.finish(m);
}

struct Scanner<'s, 'm> {
    m: &'s mut Module<'m>,
    layout: Layout,
    bound: u32,
}

const fn are_alike(first: u16, other: u16) -> bool {
    let a = shape::of(first);
    let b = shape::of(other);
    a.section as u8 == b.section as u8
        && a.result_word == b.result_word
        && a.result_flags.bits() == b.result_flags.bits()
        && a.is_recorded == b.is_recorded
}

impl Scanner<'_, '_> {
    /// The commonest opcodes have a step of their own.
    #[inline(always)]
    fn step(&mut self, inst: &[u32], at: u32) {
        copies_by_opcode!(
            self.step_for(inst, at) for inst[0] as u16,
            alone: [
                Capability, String, SourceExtension, ModuleProcessed, Line, Decorate,
                MemberDecorate, TypePointer, TypeFunction, Constant, Variable, ExtInst,
                Function, FunctionParameter, FunctionEnd, FunctionCall,
                Label, Phi, SelectionMerge, LoopMerge, Branch, BranchConditional, Return,
                ReturnValue,
            ],
            shared: [
                Load, Store, Name, TypeInt, ConstantComposite, SpecConstant, AliasScopeDeclINTEL,
            ] if are_alike,
            otherwise: self.unusual_instruction(inst, at),
        );
    }

    // Without optimisation, each copy would keep its own room on the stack. For WebAssembly, one
    // function of them all takes the compiler tens of gigabytes.
    #[cfg_attr(not(any(debug_assertions, target_family = "wasm")), inline(always))]
    fn step_for<const OPCODE: u16, const IS_ALONE: bool>(&mut self, inst: &[u32], at: u32) {
        let opcode = if IS_ALONE { OPCODE } else { inst[0] as u16 };
        self.instruction(inst, at, opcode, const { shape::of(OPCODE) });
    }

    /// The usual instruction is in place, has a small new id and a type, and so needs no call.
    #[inline(always)]
    fn instruction(&mut self, inst: &[u32], at: u32, opcode: u16, shape: &Shape) {
        let index = &self.m.index;
        let here = Here::new(opcode, inst, at);
        let is_new = |id: u32| id != 0 && index.dense_def(Id(id)).is_some_and(|def| !def.exists());
        let (id, ty) = match (shape.result_word, inst) {
            (0, _) => (0, None),
            (1, &[_, id, ..]) if is_new(id) => (id, None),
            (2, &[_, ty, id, ..]) if is_new(id) => {
                match index.dense_def(Id(ty)).and_then(ResultType::of) {
                    None => return self.bail_out(inst, at),
                    ty => (id, ty),
                }
            }
            _ => return self.bail_out(inst, at),
        };

        if shape.section.has_structure() {
            self.layout.place(self.m, here, inst, shape.section);
        } else if !self.layout.is_unchanged_by(opcode, shape.section) {
            return self.bail_out(inst, at);
        }

        if shape.result_word != 0 {
            let def = define(self.m, here, inst, shape, ty, &self.layout);
            self.m.index.defs[id as usize] = def;
        }
        if shape.is_recorded {
            record(self.m, at, inst, opcode, self.layout.block);
        }
    }

    /// Keeps the code that leads here out of the usual instruction's way.
    #[inline(always)]
    fn bail_out(&mut self, inst: &[u32], at: u32) {
        std::hint::cold_path();
        self.unusual_instruction(inst, at);
    }

    #[inline(never)]
    fn unusual_instruction(&mut self, inst: &[u32], at: u32) {
        let m = &mut *self.m;
        let here = Here::new(inst[0] as u16, inst, at);
        let shape = shape::of(here.opcode);
        self.layout.place(m, here, inst, shape.section);

        let result = Place { at, word: shape.result_word.into() };
        if shape.result_word != 0
            && let Some(&id) = inst.get(usize::from(shape.result_word))
            && let Some(slot) = new_slot(m, result, Id(id), self.bound)
        {
            let ty = ResultType::of(m.def(Id(inst[1]))).filter(|_| shape.has_result_type());
            *m.index.def_in_slot(slot) = define(m, here, inst, shape, ty, &self.layout);
        }
        record(m, at, inst, here.opcode, self.layout.block);
    }
}

/// What a value takes from its type.
#[derive(Clone, Copy)]
struct ResultType {
    index: TypeIndex,
    flags: Flags,
}

impl ResultType {
    #[inline(always)]
    fn of(def: &Def) -> Option<Self> {
        def.has(Flags::TYPE)
            .then(|| ResultType { index: def.as_type(), flags: def.flags() & Flags::POINTER })
    }
}

/// The record of an instruction's result.
#[inline(always)]
fn define(
    m: &mut Module<'_>,
    here: Here,
    inst: &[u32],
    shape: &Shape,
    ty: Option<ResultType>,
    layout: &Layout,
) -> Def {
    let block = layout.block;
    let Here { opcode, at, .. } = here;
    let mut def = Def { at, block, opcode, ..Def::default() };
    let flags = def.flags.get_mut();
    *flags = shape.result_flags;
    match ty {
        Some(ty) => {
            def.value_type = ty.index;
            *flags |= ty.flags;
        }
        None if shape.has_result_type() => *flags |= Flags::UNRESOLVED,
        None => {}
    }

    let is_logical = m.is_logical();
    let index = &mut m.index;
    match opcode {
        _ if shape.section == Section::Block => {}
        _ if shape.result_flags.contains(Flags::TYPE) => {
            let is_pointer = matches!(opcode, op::TypePointer | op::TypeUntypedPointerKHR);
            let is_address = inst.get(2) == Some(&storage_class::PhysicalStorageBuffer.word());
            flags.set(Flags::POINTER, is_pointer && is_logical && !is_address);
            def.detail = index.types.len() as u32;
            index.types.push(Type { id: Id(inst[1]), at, opcode, ..Type::default() });
        }
        // A label is visible in the whole of its function.
        op::Label => {
            def.detail = block;
            def.block = layout.function_block;
        }
        op::Function => {
            def.detail = index.functions.len() as u32 - 1;
            def.block = GLOBAL_BLOCK;
        }
        op::Constant | op::Variable | op::UntypedVariableKHR => {
            def.detail = inst.get(3).copied().unwrap_or(0)
        }
        op::ExtInstImport => {
            def.detail = index.imports.len() as u32;
            index.imports.push(import(&inst[2..]));
        }
        op::ExtInst | op::ExtInstWithForwardRefsKHR => {
            let set = inst.get(3).and_then(|&set| index.imported_set(Id(set)));
            let is_debug = matches!(
                set,
                Some(InstructionSet::ShaderDebugInfo | InstructionSet::OpenClDebugInfo)
            );
            flags.set(Flags::NON_SEMANTIC, set.is_some_and(InstructionSet::is_non_semantic));
            def.detail =
                inst.get(4).filter(|_| is_debug).map_or(Def::NOT_DEBUG_INFO, |&number| number);
        }
        _ => {}
    }

    // A misplaced declaration is one flaw. Its uses are not more of them.
    if shape.section.is_before_functions() {
        def.block = GLOBAL_BLOCK;
    }
    def
}

fn import(name: &[u32]) -> Import {
    with_name(name, |name| {
        let ending =
            name.rsplit(|&byte| byte == b'.').next().filter(|ending| ending.len() < name.len());
        let digits = ending.filter(|ending| ending.iter().all(u8::is_ascii_digit));
        Import {
            set: InstructionSet::named(name),
            revision: digits.and_then(|digits| str::from_utf8(digits).ok()?.parse().ok()),
        }
    })
}

/// The slot for a result, unless its id is 0 or already defined.
fn new_slot(m: &mut Module<'_>, place: Place, id: Id, bound: u32) -> Option<usize> {
    let index = &mut m.index;
    if id.0 == 0 || index.def(id).exists() {
        index.flaws.push((place, if id.0 == 0 { Flaw::ZeroId } else { Flaw::Redefinition }));
        return None;
    }
    if index.dense_def(id).is_some() {
        return Some(id.0 as usize);
    }

    if id.0 >= bound {
        index.flaws.push((place, Flaw::PastBound { bound }));
    }
    index.sparse_ids.insert(id, index.sparse_defs.len() as u32);
    index.sparse_defs.push(Def::default());
    Some(index.slots() - 1)
}

/// Notes the instructions that later steps look up.
#[inline(always)]
fn record(m: &mut Module<'_>, at: u32, inst: &[u32], opcode: u16, block: u32) {
    let index = &mut m.index;
    match (opcode, &inst[1..]) {
        (op::Capability, &[capability, ..])
        | (op::ConditionalCapabilityINTEL, &[_, capability, ..]) => {
            index.features.add_capability(capability.into())
        }
        (op::Extension, name) | (op::ConditionalExtensionINTEL, [_, name @ ..]) => {
            with_name(name, |name| index.features.add_extension(name))
        }
        (op::MemoryModel, &[addressing, memory, ..]) if index.features.memory_model_at == 0 => {
            index.features.addressing_model = addressing.into();
            index.features.memory_model = memory.into();
            index.features.memory_model_at = at;
        }
        (op::EntryPoint | op::ConditionalEntryPointINTEL, _) => {
            let entry = calls::entry_point(m.inst(at));
            m.index.calls.entry_points.extend(entry);
        }
        (op::ExecutionMode | op::ExecutionModeId, &[function, mode, ..]) => {
            index.calls.modes.push(GivenMode { function: Id(function), mode: mode.into(), at })
        }
        (op::FunctionCall, &[_, _, callee, ..]) if block != GLOBAL_BLOCK => {
            index.calls.add_call(Id(callee))
        }
        (op::SetMeshOutputsEXT, _) => {
            index.mesh_outputs.push((index.functions.len() as u32 - 1, at))
        }
        (op::TypeForwardPointer, &[pointer, ..]) => index.forward_pointers.push((Id(pointer), at)),
        (op::Variable | op::UntypedVariableKHR, &[_, _, storage, ..]) => {
            if storage == storage_class::Function.word() {
                index.local_variables += 1;
            } else {
                index.globals.push(at);
            }
        }
        (opcode, _) if shape::of(opcode).section == Section::Annotations => {
            index.decorations.instructions.push(at)
        }
        _ => {}
    }
}

/// Calls `look_up` with the bytes of a literal string.
fn with_name<T>(words: &[u32], look_up: impl FnOnce(&[u8]) -> T) -> T {
    let bytes = text_bytes(words);
    look_up(&bytes[..memchr::memchr(0, &bytes).unwrap_or(bytes.len())])
}
