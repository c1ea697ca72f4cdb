//! Functions, their parameters, and calls.

use crate::analysis::matching::Likeness;
use crate::analysis::needs::has_variable_pointers;
use crate::grammar::storage_class::{
    AtomicCounter, Function, PhysicalStorageBuffer, Private, ShaderRecordBufferKHR, StorageBuffer,
    TileImageEXT, UniformConstant, Workgroup,
};
use crate::validate::prelude::*;

shadevet_core::rules! {
    Error FUNCTION_TYPE = "spirv/function-type" {
        "A function's result and parameters are those of its function type."
        spec: "SPIR-V, Function Instructions",
        codes: ["VUID-StandaloneSpirv-None-04633"],
        wrong: "%t = OpTypeFunction %void %float\n%f = OpFunction %void None %t\n\
                %p = OpFunctionParameter %uint\n%l = OpLabel\nOpReturn\nOpFunctionEnd",
        right: "%t = OpTypeFunction %void %float\n%f = OpFunction %void None %t\n\
                %p = OpFunctionParameter %float\n%l = OpLabel\nOpReturn\nOpFunctionEnd",
    }
    Error CALL = "spirv/call" {
        "A call names a function that is not an entry point, and has its result type and one \
         argument of the right type for each parameter."
        spec: "SPIR-V, OpFunctionCall",
        wrong: "%x = OpFunctionCall %void %f %float_1\n%f = OpFunction %void None %fn\n\
                %l = OpLabel\nOpReturn\nOpFunctionEnd",
        right: "%x = OpFunctionCall %void %f\n%f = OpFunction %void None %fn\n%l = OpLabel\n\
                OpReturn\nOpFunctionEnd",
    }
    Error POINTER_ARGUMENT = "spirv/pointer-argument" {
        "Under logical addressing, a pointer argument is a whole variable or parameter, and only \
         some storage classes may be passed or returned. Variable pointers relax this for \
         StorageBuffer and Workgroup."
        spec: "SPIR-V, 2.16.1 Universal Validation Rules",
        wrong: "%t = OpTypeFunction %void %_ptr_Private_float\n\
                %x = OpAccessChain %_ptr_Private_float %private_v2float %uint_0\n\
                %r = OpFunctionCall %void %f %x\n%f = OpFunction %void None %t\n\
                %p = OpFunctionParameter %_ptr_Private_float\n%l = OpLabel\nOpReturn\n\
                OpFunctionEnd",
        right: "%t = OpTypeFunction %void %_ptr_Private_float\n\
                %r = OpFunctionCall %void %f %private_float\n%f = OpFunction %void None %t\n\
                %p = OpFunctionParameter %_ptr_Private_float\n%l = OpLabel\nOpReturn\n\
                OpFunctionEnd",
    }
    Error LINKAGE = "spirv/linkage" {
        "A function without a body is imported, and one with a body is not. An imported variable \
         has no initializer."
        spec: "SPIR-V, 2.16.1 Universal Validation Rules",
        options: "--target-env spv1.6",
        wrong: "OpCapability Linkage\n%f = OpFunction %void None %fn\nOpFunctionEnd",
        right: "OpCapability Linkage\nOpDecorate %f LinkageAttributes \"f\" Import\n\
                %f = OpFunction %void None %fn\nOpFunctionEnd",
    }
}

pub(crate) const ROWS: &[Row] =
    &[irregular(&[op::Function], function), irregular(&[op::FunctionCall], call)];

pub(crate) fn is_imported(cx: &Checker<'_>, id: Id) -> bool {
    let linkage = cx.decorations(id).get(decoration::LinkageAttributes);
    linkage.is_some_and(|linkage| {
        cx.inst(linkage.at).words.last() == Some(&linkage_type::Import.word())
    })
}

fn function<'m>(cx: &Checker<'m>, inst: &Inst<'m>) -> Checked {
    let view::Function { function_type, .. } = inst.view();
    let id = inst.defined();
    let has_body = cx.function().blocks.len() > 1;
    if has_body == is_imported(cx, id.id()) && !cx.function().is_malformed {
        let fault = if has_body {
            "has a body, so it may not be imported"
        } else {
            "has no body, so it must be imported with LinkageAttributes"
        };
        report!(cx, id, LINKAGE, "{id} {fault}");
    }

    let ty = function_type.as_type();
    if !ty.is(Class::FUNCTION) {
        let entry = cx.entry_points_of(id.id()).first();
        let draft = cx.wrong_origin(
            function_type,
            "a function type",
            FUNCTION_TYPE.vuid(entry.map(|_| vuid::None_04633)),
        );
        return entry
            .map_or(draft, |entry| draft.related(cx.inst(entry.at), "this makes it an entry point"))
            .stop();
    }
    cx.expect_exactly(
        inst.result(),
        ty.element(),
        "the function type's return type",
        &FUNCTION_TYPE,
    )?;

    let mut found = 0;
    let wanted = ty.parameters();
    for parameter in cx.parameters_of(cx.function()) {
        ensure!(
            cx,
            found < ty.count,
            parameter,
            FUNCTION_TYPE,
            "the function's type has only {}",
            counted(ty.count, "parameter")
        );
        if parameter.result().ty().exists() {
            cx.expect_exactly(
                parameter.result(),
                wanted.at(found as usize).as_type(),
                "the function type's parameter",
                &FUNCTION_TYPE,
            )?;
        }
        found += 1;
    }

    check!(
        cx,
        found == ty.count || cx.function().is_malformed,
        function_type,
        FUNCTION_TYPE.overlooked(&quirks::MISSING_PARAMETERS),
        "the function has {}, but its type has {}",
        counted(found, "parameter"),
        ty.count
    );
    Ok(())
}

fn call<'m>(cx: &Checker<'m>, inst: &Inst<'m>) -> Checked {
    let view::FunctionCall { function, arguments } = inst.view();
    let callee = function.definition();
    ensure!(
        cx,
        callee.opcode == op::Function,
        function,
        CALL,
        "{function} comes from {}, not OpFunction",
        callee.name()
    );
    if !cx.stages_of(function.id()).is_empty() {
        report!(cx, function, CALL, "{function} is an entry point, so it may not be called")
            .origin(function);
    }

    let ty = callee.view::<view::Function<'m>>().function_type.as_type();
    let result = callee.result().ty();
    if !ty.is(Class::FUNCTION) || cx.is_unsound(ty) || result != ty.element() {
        return Ok(());
    }
    cx.expect_exactly(inst.result(), result, "the function's return type", &CALL)?;
    let found = arguments.len();
    if found != ty.count as usize {
        return report!(
            cx,
            function,
            CALL,
            "the call has {}, but {function} takes {}",
            counted(found, "argument"),
            ty.count
        )
        .origin(function)
        .stop();
    }

    if result.is(Class::POINTER)
        && cx.restricts_pointers()
        && result.storage != PhysicalStorageBuffer
        && !has_variable_pointers(cx, result.storage)
    {
        report!(
            cx,
            inst.result(),
            POINTER_ARGUMENT,
            "a function may not return a pointer into {}",
            result.storage
        )
        .offer_variable_pointers(result.storage);
    }
    for (argument, parameter) in arguments.zip(ty.parameters().map(Operand::as_type)) {
        if argument.ty() != parameter
            && !(cx.options.before_hlsl_legalization
                && pointees_match(cx, argument.ty(), parameter))
        {
            cx.expect_exactly(argument, parameter, "the parameter", &CALL)?;
        }
        if parameter.is(Class::POINTER) && cx.restricts_pointers() {
            check_pointer_argument(cx, argument, parameter.storage);
        }
    }
    Ok(())
}

fn pointees_match<'m>(cx: &Checker<'m>, a: Ty<'m>, b: Ty<'m>) -> bool {
    a.is(Class::TYPED_POINTER)
        && b.is(Class::TYPED_POINTER)
        && Likeness::Decorations.holds(a, b)
        && cx.scratch().matcher.matches(cx.m, Likeness::Decorations, a.pointee(), b.pointee())
}

fn check_pointer_argument(cx: &Checker<'_>, argument: Operand<'_>, storage: StorageClass) {
    let may_be_passed = match storage {
        PhysicalStorageBuffer | UniformConstant => return,
        Function | Private | Workgroup | AtomicCounter | TileImageEXT | ShaderRecordBufferKHR => {
            true
        }
        StorageBuffer => cx.has(capability::VariablePointersStorageBuffer),
        _ => false,
    };
    let is_whole = argument.def().is_variable() || argument.origin() == op::FunctionParameter;

    if !may_be_passed {
        report!(
            cx,
            argument,
            POINTER_ARGUMENT,
            "{argument} points into {storage}, which may not be passed to a function"
        )
        .offer_variable_pointers(storage);
    } else if !is_whole && !has_variable_pointers(cx, storage) {
        report!(
            cx,
            argument,
            POINTER_ARGUMENT,
            "{argument} comes from {}, but a pointer argument must be a variable or a parameter",
            argument.definition().name()
        )
        .origin(argument)
        .help("copy the value to a variable of its own, and pass that");
    }
}
