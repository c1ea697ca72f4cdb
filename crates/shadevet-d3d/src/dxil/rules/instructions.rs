//! What DXIL asks of LLVM's own instructions.

use shadevet_core::report;
use shadevet_core::sink::At;

use super::availability::needs_model;
use super::context::Context;
use super::llvm_globals::is_lifetime_marker;
use super::types::{Flaws, PRECISION, TYPE};
use crate::dxil::analysis::calls::{is_operation, own_struct};
use crate::dxil::analysis::uses::Traits;
use crate::dxil::module::attributes::Kinds;
use crate::dxil::module::{
    Binary, Cast, Id, InstructionId, Item, Op, Type, TypeId, ValueId, ValueKind, space,
};
use crate::dxil::tables::Stages;
use crate::limits;

shadevet_core::rules! {
    Error INSTRUCTION = "d3d/dxil-instruction" {
        "DXIL has only some of LLVM's instructions. It lacks `fence`, `insertvalue`, casts between \
         pointers and integers, and indirect calls; `extractvalue` takes only the results of \
         operations and of `cmpxchg`. Vector instructions need Shader Model 6.9, a library, or a \
         mesh or an amplification shader."
        spec: "DXIL.rst, Instructions",
        codes: ["Instr.Allowed", "Instr.ExtractValue"],
        wrong: "cs_6_8\n%a = extractelement <2 x i32> zeroinitializer, i32 0",
        right: "cs_6_9\n%a = extractelement <2 x i32> zeroinitializer, i32 0",
    }
    Error UNDEFINED = "d3d/dxil-undefined" {
        "A shader must not compute with `undef`, divide by a constant zero, or give infinity to a \
         function that has no value there. An `undef` usually comes from a variable that is read \
         before it is set. Where Microsoft's validator overlooks it, this is a warning."
        spec: "DXIL.rst, Undef; Instructions",
        codes: [
            "Instr.NoReadingUninitialized", "Instr.NoIDivByZero", "Instr.NoUDivByZero",
            "Instr.NoIndefiniteLog", "Instr.NoIndefiniteAsin", "Instr.NoIndefiniteAcos",
            "Instr.NoIndefiniteDsxy", "Instr.UndefHitObject",
            "Instr.MayReorderThreadUndefCoherenceHintParam",
        ],
        wrong: "cs_6_0\n%a = add i32 undef, 1",
        right: "cs_6_0\n%a = add i32 0, 1",
    }
    Error POINTER = "d3d/dxil-pointer" {
        "A driver must be able to see what each pointer points to. Constant indices stay inside \
         their array, a cast keeps the size and changes the address space only to or from the \
         generic one, and a pointer to group-shared memory comes straight from its variable. \
         Atomic instructions work on such memory, or on a node's record."
        spec: "DXIL.rst, Memory accesses",
        codes: [
            "Instr.InBoundsAccess", "Instr.PtrBitCast", "Instr.StructBitCast",
            "Instr.NoGenericPtrAddrSpaceCast", "Instr.FailToResloveTGSMPointer",
            "Instr.AtomicOpNonGroupsharedOrRecord", "Instr.AtomicConst",
        ],
        wrong: "cs_6_0\n%a = alloca [4 x i32]\n%b = getelementptr %a, 0, 4",
        right: "cs_6_0\n%a = alloca [4 x i32]\n%b = getelementptr %a, 0, 3",
    }
}

/// For any instruction but the call of a declared function.
#[inline]
pub(super) fn check(cx: Context<'_>, flaws: &Flaws, id: InstructionId) {
    let module = cx.module;
    let instruction = &module.instructions[id];
    if !is_allowed(cx, id) {
        report!(
            cx.sink,
            INSTRUCTION.at(id),
            "{} has no `{}` like this",
            cx.shader.model,
            module.op_name(id)
        );
        return;
    }
    let summary = cx.analysis.uses.summary(id);
    if summary.operands.contains(Traits::ODD_CONSTANT) {
        check_constants(cx, id);
    }
    if summary.operands.contains(Traits::I8)
        || summary.result.intersects(Traits::I8 | Traits::OTHER_TYPE)
    {
        check_bytes(cx, id);
    }

    let item = Item::Instruction(id);
    let operands = || module.operands(id);
    let is_sound = match instruction.op {
        Op::Alloca => flaws.check(cx, item, module.types.dereferenced(instruction.ty)),
        Op::Load => flaws.check(cx, item, instruction.ty),
        Op::Store => flaws.check(cx, item, module.type_of(operands()[0])),
        Op::GetElementPtr => {
            flaws.check(cx, item, module.types.dereferenced(instruction.ty))
                && check_bounds(cx, item, operands(), instruction.ty, false)
        }
        Op::Cast(Cast::Bits) => check_bitcast(cx, id),
        _ => {
            check_other(cx, flaws, id);
            true
        }
    };
    if is_sound && summary.result.contains(Traits::SHARED) {
        check_shared_pointer(cx, id);
    }
}

fn is_allowed(cx: Context<'_>, id: InstructionId) -> bool {
    let module = cx.module;
    let is_linkable = || cx.shader.model.stage.is(Stages::LIBRARY | Stages::MESHES);
    match module.instructions[id].op {
        Op::Fence | Op::InsertValue | Op::Cast(Cast::PtrToInt | Cast::IntToPtr) => false,
        Op::ExtractElement | Op::InsertElement | Op::ShuffleVector => {
            cx.minor() >= 9 || is_linkable()
        }
        Op::Call => module.callee(id).is_some(),
        Op::Unreachable => {
            let before = id
                .index()
                .checked_sub(1)
                .and_then(|before| module.callee(InstructionId::new(before)));
            let never_returns = |callee| {
                module
                    .attributes
                    .function_kinds(module.functions[callee].attributes)
                    .common(Kinds::named("noreturn"))
                    != Kinds::default()
            };
            is_linkable()
                && before
                    .is_some_and(|callee| is_operation(module, callee) && never_returns(callee))
        }
        _ => true,
    }
}

fn check_constants(cx: Context<'_>, id: InstructionId) {
    let module = cx.module;
    let instruction = &module.instructions[id];
    let operands = module.operands(id);
    let may_be_undef = |operand: ValueId| match instruction.op {
        Op::Phi => true,
        Op::InsertElement | Op::Store => {
            module.is_undef(operands[0]) && module.type_of(operand) == module.type_of(operands[0])
        }
        Op::ShuffleVector => {
            module.is_undef(operands[1]) && module.type_of(operand) == module.type_of(operands[1])
        }
        _ => false,
    };

    for (position, &operand) in operands.iter().enumerate() {
        let value = module.value(operand);
        let place = Item::Operand(id, position);
        let is_undefined = match value.kind {
            ValueKind::Undef => !may_be_undef(operand),
            ValueKind::Expression(op, parts) => {
                let parts = &parts.of(&module.operands)[..parts.len().min(limits::FOLLOWED_VALUES)];
                if op == Op::GetElementPtr {
                    check_bounds(cx, place, parts, value.ty, true);
                }
                parts.iter().any(|&part| module.is_undef(part))
            }
            _ => false,
        };
        if is_undefined {
            report!(
                cx.sink,
                UNDEFINED.at(place),
                "`{}` reads an undefined value",
                module.op_name(id)
            )
            .help("give the variable a value on every path");
        }
    }
}

#[inline]
fn check_bytes(cx: Context<'_>, id: InstructionId) {
    let module = cx.module;
    let instruction = &module.instructions[id];
    let has_byte = cx.analysis.uses.summary(id).operands.contains(Traits::I8);
    let gives_bytes =
        cx.analysis.layout[module.types.dereferenced(instruction.ty)].innermost == TypeId::I8;
    if has_byte || (gives_bytes && !only_marks_lifetime(cx, id)) {
        report!(
            cx.sink,
            TYPE.at(id).code("Types.I8"),
            "`{}` works on i8, which is only for the arguments of operations",
            module.op_name(id)
        );
    }
}

fn only_marks_lifetime(cx: Context<'_>, id: InstructionId) -> bool {
    let instruction = &cx.module.instructions[id];
    let is_marker = |user| {
        cx.module
            .callee(user)
            .is_some_and(|callee| is_lifetime_marker(cx.module.function_name(callee)))
    };
    cx.minor() >= 6
        && instruction.op == Op::Cast(Cast::Bits)
        && cx.analysis.uses.instructions(instruction.result).all(is_marker)
}

/// Whether a `getelementptr` stays inside what its base points to.
fn check_bounds(
    cx: Context<'_>,
    item: Item,
    operands: &[ValueId],
    result: TypeId,
    is_expression: bool,
) -> bool {
    let types = &cx.module.types;
    let whole = types.dereferenced(cx.module.type_of(operands[0]));
    let Some(offset) = cx.analysis.layout.offset(cx.module, whole, &operands[1..]) else {
        return true;
    };

    // Pointers have 32 bits. An offset just below zero wraps to the start, and is overlooked.
    let size = cx.size_of(whole) as u32;
    let (end, is_before) =
        (offset as u32).overflowing_add(cx.size_of(types.dereferenced(result)) as u32);
    let is_unbounded = is_expression && size == 0;
    if (end > size || is_before) && !is_unbounded {
        let is_overlooked = is_expression || end <= size;
        report!(
            cx.sink,
            POINTER.at(item).tolerated_if(is_overlooked),
            "this points to byte {} of {}, which has {size}",
            offset as i32,
            cx.type_text(whole)
        );
    }
    end <= size
}

fn check_bitcast(cx: Context<'_>, id: InstructionId) -> bool {
    let Context { module, sink, .. } = cx;
    let types = &module.types;
    let pair = [module.type_of(module.operands(id)[0]), module.instructions[id].ty];
    if cx.minor() >= 6
        && types[pair[1]] == (Type::Pointer { pointee: TypeId::I8, space: space::THREAD })
    {
        return false;
    }

    let contents = pair.map(|ty| types.dereferenced(ty));
    let innermost = contents.map(|ty| cx.analysis.layout[ty].innermost);
    let [from, to] = contents.map(|ty| cx.type_text(ty));
    let is_narrow = |ty: TypeId| match types[ty] {
        Type::Integer(bits) | Type::Float(bits) => bits <= 24,
        _ => cx.size_of(ty) < 4,
    };

    if contents != pair && cx.size_of(contents[0]) != cx.size_of(contents[1]) {
        report!(
            sink,
            POINTER.at(id).code("Instr.PtrBitCast"),
            "a pointer to {from} is cast to one to {to}, which has another size"
        );
    } else if innermost.iter().any(|&ty| types.is_struct(ty)) && !cx.shader.is_library() {
        report!(
            sink,
            POINTER.at(id).code("Instr.StructBitCast"),
            "{from} is cast to {to}, but only a library may cast structs"
        );
    } else if innermost.into_iter().any(is_narrow) && cx.shader.has_minimum_precision() {
        report!(
            sink,
            PRECISION.at(id),
            "{from} is cast to {to}, but 16-bit types have only a minimum precision"
        )
        .help("compile with -enable-16bit-types");
    } else {
        return true;
    }
    false
}

#[inline(always)]
fn check_other(cx: Context<'_>, flaws: &Flaws, id: InstructionId) {
    let Context { module, sink, .. } = cx;
    let instruction = &module.instructions[id];
    let operand = |position: usize| module.operands(id)[position];
    match instruction.op {
        Op::ExtractValue => {
            let ty = module.type_of(operand(0));
            let is_exchange = || matches!(module.computation(operand(0)), Some((Op::CmpXchg, _)));
            if !flaws.is_result(ty) && !is_exchange() && own_struct(module, ty) != Some(b"Handle") {
                report!(
                    sink,
                    INSTRUCTION.at(id).code("Instr.ExtractValue"),
                    "`extractvalue` takes apart {}, which is no result of an operation",
                    cx.type_text(ty)
                );
            }
        }
        Op::Binary(binary @ (Binary::SDiv | Binary::UDiv | Binary::SRem | Binary::URem))
            if module.integer(operand(1)) == Some(0) =>
        {
            let code = if matches!(binary, Binary::SDiv | Binary::SRem) {
                "Instr.NoIDivByZero"
            } else {
                "Instr.NoUDivByZero"
            };
            let is_overlooked = matches!(binary, Binary::SRem | Binary::URem);
            report!(
                sink,
                UNDEFINED.at(Item::Operand(id, 1)).code(code).tolerated_if(is_overlooked),
                "`{}` divides by zero",
                module.op_name(id)
            );
        }
        Op::Cast(Cast::AddrSpace) => {
            let spaces = [module.type_of(operand(0)), instruction.ty]
                .map(|ty| module.types.space(ty).unwrap_or(0));
            if !spaces.contains(&space::GENERIC) {
                report!(
                    sink,
                    POINTER.at(id).code("Instr.NoGenericPtrAddrSpaceCast"),
                    "a pointer is cast from address space {} to {}, and neither is the generic one",
                    spaces[0],
                    spaces[1]
                );
            }
        }
        Op::CmpXchg | Op::AtomicRmw(_) => check_atomic(cx, id, operand(0)),
        _ => {}
    }
}

fn check_atomic(cx: Context<'_>, id: InstructionId, pointer: ValueId) {
    let Context { module, sink, .. } = cx;
    let ty = module.type_of(pointer);
    if module.types.pointee(ty) == Some(TypeId::I64) {
        needs_model(cx, id, "Sm.OpcodeInInvalidFunction", "a 64-bit atomic", 6);
    }
    if !matches!(module.types.space(ty), Some(space::GROUP_SHARED | space::NODE_RECORD)) {
        report!(
            sink,
            POINTER.at(id).code("Instr.AtomicOpNonGroupsharedOrRecord"),
            "`{}` works on memory that is neither group-shared nor a node's record",
            module.op_name(id)
        );
    }

    let base_of = |&value: &ValueId| match module.computation(value) {
        Some((Op::GetElementPtr | Op::Cast(Cast::Bits), &[base, ..])) => Some(base),
        _ => None,
    };
    let root = std::iter::successors(Some(pointer), base_of).take(limits::FOLLOWED_VALUES).last();
    if let Some(ValueKind::Global(global)) = root.map(|root| module.value(root).kind)
        && module.globals[global].is_constant
    {
        report!(
            sink,
            POINTER.at(id).code("Instr.AtomicConst"),
            "`{}` changes a constant",
            module.op_name(id)
        )
        .related(global, "declared here");
    }
}

fn check_shared_pointer(cx: Context<'_>, id: InstructionId) {
    let module = cx.module;
    let op = module.instructions[id].op;
    let base = module.operands(id).first().map(|&base| match module.value(base).kind {
        ValueKind::Expression(Op::GetElementPtr, parts) => parts.of(&module.operands)[0],
        _ => base,
    });

    let is_traceable = match (op, base.map(|base| module.value(base).kind)) {
        (Op::GetElementPtr | Op::Cast(Cast::Bits), Some(ValueKind::Global(_))) => true,
        (Op::Cast(Cast::Bits), Some(ValueKind::Instruction(base))) => {
            module.instructions[base].op == Op::GetElementPtr
        }
        _ => false,
    };
    if !is_traceable {
        report!(
            cx.sink,
            POINTER.at(id).code("Instr.FailToResloveTGSMPointer"),
            "this pointer to group-shared memory does not come straight from its variable"
        )
        .help("choose among indices, and not among pointers");
    }
}
