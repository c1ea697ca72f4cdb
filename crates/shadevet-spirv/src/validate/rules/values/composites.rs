//! Composite instructions.

use crate::analysis::matching::Likeness;
use crate::limits::COMPOSITE_INDEXES;
use crate::validate::prelude::*;
use crate::validate::rules::types::LIMIT;

shadevet_core::rules! {
    Error CONSTRUCT = "spirv/composite-construct" {
        "A composite is built from one constituent for each of its parts, of that part's type. A \
         vector may also be built from smaller vectors."
        spec: "SPIR-V, OpCompositeConstruct",
        wrong: "%x = OpCompositeConstruct %v4float %some_v2float %float_1",
        right: "%x = OpCompositeConstruct %v4float %some_v2float %float_1 %float_2",
    }
    Error INDEX = "spirv/composite-index" {
        "Each index selects a part that exists, and the part reached has the type of the object \
         that is extracted or inserted."
        spec: "SPIR-V, OpCompositeExtract and OpCompositeInsert",
        wrong: "%x = OpCompositeExtract %float %some_v2float 2",
        right: "%x = OpCompositeExtract %float %some_v2float 1",
    }
    Error VECTOR_ACCESS = "spirv/vector-operation" {
        "A shuffle or a dynamic access works on vectors of the result's component type. A shuffle \
         names one existing component for each of the result's."
        spec: "SPIR-V, Composite Instructions",
        wrong: "%x = OpVectorShuffle %v2float %some_v2float %some_v2float 0 4",
        right: "%x = OpVectorShuffle %v2float %some_v2float %some_v2float 0 3",
    }
    Error COPY = "spirv/copy" {
        "OpCopyObject keeps the type. OpCopyLogical goes between different types that have the \
         same structure. OpTranspose swaps a matrix's rows and columns."
        spec: "SPIR-V, Composite Instructions",
        wrong: "%x = OpCopyObject %uint %int_1",
        right: "%x = OpCopyObject %int %int_1",
    }
}

const VECTOR: Want = want(Class::VECTOR);
const LIKE_RESULT: Want = VECTOR.tied(Tie::COMPONENT);
const SCALAR: Want = want(Class::SCALAR);
const BUILT: Want = want(Class::COMPOSITE.difference(Class::RUNTIME_ARRAY));
const COMPONENTS: Want =
    want(Class::SCALAR.union(Class::VECTOR).union(Class::POINTER)).tied(Tie::COMPONENT);

pub(crate) const ROWS: &[Row] = &[
    row(&[op::VectorExtractDynamic], &VECTOR_ACCESS)
        .gives(SCALAR, &[LIKE_RESULT, INT])
        .then(|cx, inst| cx.computable(inst.result())),
    row(&[op::VectorInsertDynamic], &VECTOR_ACCESS)
        .gives(VECTOR, &[SAME, SCALAR.tied(Tie::COMPONENT), INT])
        .then(|cx, inst| cx.computable(inst.result())),
    row(&[op::VectorShuffle], &VECTOR_ACCESS)
        .gives(VECTOR, &[LIKE_RESULT, LIKE_RESULT])
        .then(shuffle),
    irregular(&[op::CompositeConstruct, op::CompositeConstructReplicateEXT], construct),
    irregular(&[op::CompositeExtract], extract),
    row(&[op::CompositeInsert], &INDEX).gives(ANY, &[ANY, SAME]).then(insert),
    row(&[op::CopyObject], &COPY).gives(ANY, &[SAME]).then(copy),
    row(&[op::FreezeKHR], &COPY).gives(ANY, &[SAME]).then(copy).overlooked(&quirks::FREEZE),
    irregular(&[op::CopyLogical], copy_logical),
    row(&[op::Transpose], &COPY)
        .gives(want(Class::MATRIX), &[want(Class::MATRIX).tied(Tie::COMPONENT)])
        .then(transpose),
];

/// For an instruction that lists the parts of its result. With `is_replicated`, one constituent
/// stands for every part.
pub(crate) fn check_parts(
    cx: &Checker<'_>,
    inst: &Inst<'_>,
    is_replicated: bool,
    rule: &'static Rule,
) -> Checked {
    let ty = cx.expect(inst.result(), &BUILT, rule)?;
    let constituents = inst.inputs();
    if !is_replicated {
        check_count(cx, inst, constituents.len() as u64, "constituent", rule)?;
    }

    if !ty.is(Class::STRUCT) {
        let element = ty.element();
        for part in constituents {
            cx.expect_exactly(part, element, "each part of the result", rule)?;
        }
        return Ok(());
    }
    if is_replicated && ty.count > 0 {
        // What fits these two fits every member.
        return [0, ty.unlike_member.into()].into_iter().try_for_each(|index| {
            cx.expect_exactly(constituents.at(0), ty.member(index), "the member", rule)
        });
    }
    constituents
        .zip(ty.members())
        .try_for_each(|(part, member)| cx.expect_exactly(part, member, "the member", rule))
}

#[inline(always)]
fn check_count(
    cx: &Checker<'_>,
    inst: &Inst<'_>,
    found: u64,
    noun: &'static str,
    rule: &'static Rule,
) -> Checked {
    let ty = inst.result().ty();
    let wanted = if ty.is(Class::COOPERATIVE_MATRIX) { 1 } else { ty.count };
    let is_specialized = wanted == 0 && !ty.is(Class::STRUCT);
    if found == u64::from(wanted) || is_specialized {
        return Ok(());
    }

    let is_overlooked =
        ty.is(Class::ARRAY) && ty.length().ty().width > 32 && inst.opcode != op::CompositeConstruct;
    report!(
        cx,
        inst,
        rule.overlooked_if(is_overlooked, &quirks::WIDE_ARRAY_LENGTH),
        "{} has {}, but {ty} needs {wanted}",
        inst.name(),
        counted(found, noun)
    )
    .origin(inst.result());
    if is_overlooked { Ok(()) } else { Err(Stop) }
}

#[inline(always)]
fn construct(cx: &Checker<'_>, inst: &Inst<'_>) -> Checked {
    let is_replicated = inst.opcode == op::CompositeConstructReplicateEXT;
    let ty = inst.result().ty();
    if is_replicated && ty.is(Class::TENSOR) {
        return replicate_tensor(cx, inst);
    }

    if ty.is(Class::VECTOR) && !is_replicated {
        construct_vector(cx, inst)?;
    } else {
        check_parts(cx, inst, is_replicated, &CONSTRUCT)?;
    }
    cx.computable(inst.result())
}

fn replicate_tensor(cx: &Checker<'_>, inst: &Inst<'_>) -> Checked {
    let tensor = inst.result().ty();
    let view::TypeTensorARM { shape, .. } = tensor.view();
    ensure!(
        cx,
        shape.exists(),
        inst.result(),
        CONSTRUCT,
        "a tensor can be built only if its type has a shape"
    );

    let view::CompositeConstructReplicateEXT { value } = inst.view();
    cx.expect_exactly(value, tensor.element(), "the tensor's element", &CONSTRUCT)
}

#[inline(always)]
fn construct_vector(cx: &Checker<'_>, inst: &Inst<'_>) -> Checked {
    let view::CompositeConstruct { constituents } = inst.view();
    let needs_two =
        || inst.result().ty().opcode == op::TypeVector && !cx.has(capability::LongVectorEXT);
    ensure!(
        cx,
        constituents.len() >= 2 || !needs_two(),
        inst,
        CONSTRUCT,
        "a vector must be built from at least two constituents"
    );

    let mut components = 0;
    let mut is_known = true;
    for constituent in constituents {
        let count = cx.expect(constituent, &COMPONENTS, &CONSTRUCT)?.count;
        components += u64::from(count);
        is_known &= count != 0;
    }
    if is_known { check_count(cx, inst, components, "component", &CONSTRUCT) } else { Ok(()) }
}

/// The type of the part that literal indexes select.
#[inline(always)]
fn select_part<'m>(
    cx: &Checker<'_>,
    composite: Operand<'m>,
    indexes: Operands<'m, u32>,
) -> Checked<Ty<'m>> {
    let inst = &composite.inst;
    let count = indexes.len();
    ensure!(cx, count > 0, inst, INDEX, "{} needs at least one index", inst.name());
    ensure!(
        cx,
        count <= COMPOSITE_INDEXES,
        inst,
        LIMIT,
        "{} has {count} indexes, but the limit is {COMPOSITE_INDEXES}",
        inst.name()
    );

    let mut ty = composite.ty();
    for index in indexes {
        ensure!(
            cx,
            ty.is(Class::COMPOSITE | Class::NODE_PAYLOADS),
            index,
            INDEX,
            "the index {index} is applied to {ty}, which has no parts"
        );
        let is_unsized = ty.count == 0 && !ty.is(Class::STRUCT);
        ensure!(
            cx,
            index.get() < ty.count || is_unsized,
            index,
            INDEX,
            "the index {index} is out of range for {ty}, which has {}",
            counted(ty.count, "part")
        );
        ty = ty.part(index.get());
    }
    Ok(ty)
}

#[inline(always)]
fn extract(cx: &Checker<'_>, inst: &Inst<'_>) -> Checked {
    let view::CompositeExtract { composite, indexes } = inst.view();
    cx.expect_exactly(
        inst.result(),
        select_part(cx, composite, indexes)?,
        "the part extracted",
        &INDEX,
    )?;
    cx.computable(inst.result())
}

fn insert(cx: &Checker<'_>, inst: &Inst<'_>) -> Checked {
    let view::CompositeInsert { object, composite, indexes } = inst.view();
    cx.expect_exactly(object, select_part(cx, composite, indexes)?, "the part replaced", &INDEX)?;
    cx.computable(inst.result())
}

#[inline(always)]
fn shuffle(cx: &Checker<'_>, inst: &Inst<'_>) -> Checked {
    const UNDEFINED: u32 = u32::MAX;

    let view::VectorShuffle { vector_1, vector_2, components } = inst.view();
    let found = components.len();
    let wanted = inst.result().ty().count;
    ensure!(
        cx,
        found == wanted as usize,
        inst.result(),
        VECTOR_ACCESS,
        "the shuffle selects {}, but the result has {wanted}",
        counted(found, "component")
    );

    let vectors = [vector_1.ty(), vector_2.ty()];
    let available: u64 = vectors.iter().map(|vector| u64::from(vector.count)).sum();
    for component in components {
        if u64::from(component.get()) >= available && component.get() != UNDEFINED {
            report_component(cx, component, vectors, available)?;
        }
    }
    cx.computable(inst.result())
}

#[cold]
fn report_component(
    cx: &Checker<'_>,
    component: Operand<'_, u32>,
    vectors: [Ty<'_>; 2],
    available: u64,
) -> Checked {
    let is_overlooked = quirks::is_within_length_words(component.get(), vectors);
    report!(
        cx,
        component,
        VECTOR_ACCESS.overlooked_if(is_overlooked, &quirks::ID_VECTOR_SHUFFLE),
        "component {component} is out of range: the two vectors have {available} in all"
    );
    if is_overlooked { Ok(()) } else { Err(Stop) }
}

fn copy(cx: &Checker<'_>, inst: &Inst<'_>) -> Checked {
    ensure!(
        cx,
        !inst.result().ty().is(Class::VOID),
        inst.result(),
        COPY,
        "{} may not give void",
        inst.name()
    );
    Ok(())
}

fn copy_logical(cx: &Checker<'_>, inst: &Inst<'_>) -> Checked {
    let [operand] = inst.first_inputs();
    let result = inst.result().ty();
    ensure!(
        cx,
        result != operand.ty(),
        operand,
        COPY,
        "the operand already has the result's type; use OpCopyObject"
    );

    let is_alike = cx.scratch().matcher.matches(cx, Likeness::Structure, result, operand.ty());
    ensure!(
        cx,
        is_alike,
        operand,
        COPY,
        "the operand is {}, which does not have the structure of {result}",
        operand.ty()
    );
    cx.computable(inst.result())
}

fn transpose(cx: &Checker<'_>, inst: &Inst<'_>) -> Checked {
    let [operand] = inst.first_inputs();
    let matrix = operand.ty();
    let result = inst.result().ty();
    let is_swapped =
        result.count == matrix.element().count && matrix.count == result.element().count;
    ensure!(
        cx,
        is_swapped,
        inst.result(),
        COPY,
        "the result is {result}, which is not the transpose of {matrix}"
    );
    cx.computable(inst.result())
}
