//! Conversion instructions.

use crate::validate::prelude::*;
use crate::validate::rules::cooperative::matrices;

shadevet_core::rules! {
    Error NUMERIC = "spirv/numeric-conversion" {
        "A conversion takes and gives the kinds of number that its name says, with as many \
         components. One that only changes the width does change it."
        spec: "SPIR-V, Conversion Instructions",
        codes: [
            "VUID-StandaloneSpirv-OpConvertFToU-12465",
            "VUID-StandaloneSpirv-OpFConvert-12466",
            "VUID-StandaloneSpirv-Result-12468",
            "VUID-StandaloneSpirv-Base-12469",
        ],
        wrong: "%x = OpConvertFToU %int %float_1",
        right: "%x = OpConvertFToS %int %float_1",
    }
    Error POINTER_CONVERSION = "spirv/pointer-conversion" {
        "Only physical pointers convert to and from integers, which in Vulkan have 64 bits. A cast \
         to or from a generic pointer keeps the pointee."
        spec: "SPIR-V, Conversion Instructions",
        codes: ["VUID-StandaloneSpirv-PhysicalStorageBuffer64-04710"],
        wrong: "OpCapability PhysicalStorageBufferAddresses\n\
                OpMemoryModel PhysicalStorageBuffer64 GLSL450\n\
                %p = OpConvertUToPtr %_ptr_PhysicalStorageBuffer_float %uint_0",
        right: "OpCapability PhysicalStorageBufferAddresses\nOpCapability Int64\n\
                OpMemoryModel PhysicalStorageBuffer64 GLSL450\n\
                %p = OpConvertUToPtr %_ptr_PhysicalStorageBuffer_float %ulong_0",
    }
    Error BITCAST = "spirv/bitcast" {
        "OpBitcast goes between numbers with as many bits in all, or between a pointer and a \
         pointer or integers."
        spec: "SPIR-V, OpBitcast",
        wrong: "%x = OpBitcast %v2uint %float_1",
        right: "%x = OpBitcast %uint %float_1",
    }
}

const FROM_FLOATS: &[Want] = &[FLOATS.tied(Tie::COUNT)];
const FROM_INTS: &[Want] = &[INTS.tied(Tie::COUNT)];
const GENERIC: Want = POINTER.stored_in(&[storage_class::Generic]);

const SPECIFIC: Want = POINTER.stored_in(&[
    storage_class::Workgroup,
    storage_class::CrossWorkgroup,
    storage_class::Function,
    storage_class::CodeSectionINTEL,
]);

const POINTERS: Want = want(Class::POINTER.union(Class::POINTER_VECTOR));
const CASTABLE: Want = want(Class::NUMBERS.union(Class::POINTER));

pub(crate) const ROWS: &[Row] = &[
    row(&[op::ConvertFToU], &NUMERIC)
        .gives(UINTS, FROM_FLOATS)
        .on_matrices(matrices::convert)
        .then(numeric),
    row(&[op::ConvertFToS], &NUMERIC)
        .gives(INTS, FROM_FLOATS)
        .on_matrices(matrices::convert)
        .then(numeric),
    row(&[op::ConvertSToF, op::ConvertUToF], &NUMERIC)
        .gives(FLOATS, FROM_INTS)
        .on_matrices(matrices::convert)
        .then(numeric),
    row(&[op::UConvert], &NUMERIC)
        .gives(UINTS, FROM_INTS)
        .on_matrices(matrices::convert)
        .then(resize),
    row(&[op::SConvert], &NUMERIC)
        .gives(INTS, FROM_INTS)
        .on_matrices(matrices::convert)
        .then(resize),
    row(&[op::FConvert], &NUMERIC)
        .gives(FLOATS, FROM_FLOATS)
        .on_matrices(matrices::convert)
        .then(resize),
    row(&[op::QuantizeToF16], &NUMERIC).gives(FLOATS.bits(32), &[SAME]),
    row(&[op::SatConvertSToU, op::SatConvertUToS], &NUMERIC).gives(INTS, FROM_INTS),
    row(&[op::BitcastExtractEXT], &NUMERIC)
        .gives(NUMBERS, &[NUMBERS.tied(Tie::COUNT), INT])
        .then(bitcast_extract),
    row(&[op::ConvertPtrToU], &POINTER_CONVERSION).gives(UINTS, &[POINTERS]).then(address),
    row(&[op::ConvertUToPtr], &POINTER_CONVERSION).gives(POINTERS, &[INTS]).then(address),
    row(&[op::PtrCastToGeneric], &POINTER_CONVERSION).gives(GENERIC, &[SPECIFIC]).then(cast),
    row(&[op::GenericCastToPtr, op::GenericCastToPtrExplicit], &POINTER_CONVERSION)
        .gives(SPECIFIC, &[GENERIC])
        .then(cast),
    row(&[op::Bitcast], &BITCAST)
        .gives(CASTABLE, &[CASTABLE])
        .on_matrices(matrices::convert)
        .then(bitcast),
    row(&[op::ConvertUToAccelerationStructureKHR], &POINTER_CONVERSION)
        .gives(want(Class::ACCELERATION_STRUCTURE), &[])
        .then(acceleration_structure),
];

impl<'m> Checker<'m> {
    /// Checks a type that belongs to an operand, and must be an unsigned integer of 64 bits, whole
    /// or in two halves.
    pub(crate) fn expect_64_bits(
        &self,
        operand: Operand<'m>,
        ty: Ty<'m>,
        rule: &'static Rule,
    ) -> Checked {
        let wanted = if ty.is(Class::VECTOR) { uvec(2) } else { UINT.bits(64) };
        self.expect_type(operand, ty, &wanted, rule).map(drop)
    }
}

fn acceleration_structure(cx: &Checker<'_>, inst: &Inst<'_>) -> Checked {
    let [address] = inst.first_inputs();
    cx.expect_64_bits(address, address.ty(), &POINTER_CONVERSION)
}

/// Whether it is one of the OCP microscaling formats, which Vulkan can only widen.
fn is_microscaling(ty: Ty<'_>) -> bool {
    ty.encoding().is_some_and(|encoding| {
        !matches!(
            encoding,
            fp_encoding::BFloat16KHR | fp_encoding::Float8E4M3EXT | fp_encoding::Float8E5M2EXT
        )
    })
}

#[inline(always)]
fn numeric(cx: &Checker<'_>, inst: &Inst<'_>) -> Checked {
    let [value] = inst.first_inputs();
    let has_microscaling = is_microscaling(inst.result().ty()) || is_microscaling(value.ty());
    ensure!(
        cx,
        !(has_microscaling && cx.is_vulkan()),
        inst,
        NUMERIC.vuid(vuid::OpConvertFToU_12465),
        "in Vulkan, {} may not take or give a microscaling float",
        inst.name()
    );
    cx.computable(inst.result())
}

#[inline(always)]
fn resize(cx: &Checker<'_>, inst: &Inst<'_>) -> Checked {
    let [value] = inst.first_inputs();
    let result = inst.result().ty();
    let changes = if inst.opcode == op::FConvert {
        result.scalar != value.ty().scalar
    } else {
        result.width != value.ty().width
    };
    ensure!(
        cx,
        changes,
        value,
        NUMERIC,
        "{} must change the components' width, but both sides have {} bits",
        inst.name(),
        result.width
    );
    ensure!(
        cx,
        !(is_microscaling(result) && cx.is_vulkan()),
        inst.result(),
        NUMERIC.vuid(vuid::OpFConvert_12466),
        "in Vulkan, OpFConvert may not give a microscaling float"
    );
    Ok(())
}

fn bitcast_extract(cx: &Checker<'_>, inst: &Inst<'_>) -> Checked {
    let view::BitcastExtractEXT { base, .. } = inst.view();
    let result = inst.result().ty();
    let source = base.ty();
    if cx.is_vulkan() {
        ensure!(
            cx,
            result.is(Class::FLOATS) && result.width < 8,
            inst.result(),
            NUMERIC.vuid(vuid::Result_12468),
            "the result is {result}, but Vulkan needs floats of 4 or 6 bits"
        );
        ensure!(
            cx,
            source.is(Class::INTS),
            base,
            NUMERIC.vuid(vuid::Base_12469),
            "the base is {source}, but Vulkan needs integers"
        );
    }
    ensure!(
        cx,
        source.width > result.width,
        base,
        NUMERIC,
        "the base has {} bits, but needs more than the result's {}",
        source.width,
        result.width
    );
    Ok(())
}

fn address(cx: &Checker<'_>, inst: &Inst<'_>) -> Checked {
    ensure!(
        cx,
        cx.addressing_model() != addressing_model::Logical,
        inst,
        POINTER_CONVERSION,
        "{} needs a physical addressing model",
        inst.name()
    );

    let [value] = inst.first_inputs();
    let result = inst.result();
    let [pointer, integer] =
        if inst.opcode == op::ConvertPtrToU { [value, result] } else { [result, value] };
    if pointer.ty().count != integer.ty().count {
        let is_overlooked =
            !result.ty().is(Class::VECTOR) && cx.has(capability::MaskedGatherScatterINTEL);
        report!(
            cx,
            value,
            POINTER_CONVERSION.overlooked_if(is_overlooked, &quirks::ADDRESS_VECTOR),
            "{} and {} differ in their numbers of components",
            pointer.ty(),
            integer.ty()
        );
    }
    if cx.addressing_model() != addressing_model::PhysicalStorageBuffer64 {
        return Ok(());
    }

    let storage = if pointer.ty().is(Class::VECTOR) {
        pointer.ty().element().storage
    } else {
        pointer.ty().storage
    };
    ensure!(
        cx,
        storage == storage_class::PhysicalStorageBuffer,
        pointer,
        POINTER_CONVERSION,
        "only PhysicalStorageBuffer pointers have addresses, not {storage} ones"
    );
    let width = integer.ty().width;
    ensure!(
        cx,
        !cx.is_vulkan() || width == 64,
        integer,
        POINTER_CONVERSION.vuid(vuid::PhysicalStorageBuffer64_04710),
        "the address has {width} bits, but Vulkan needs 64"
    );
    Ok(())
}

fn cast(cx: &Checker<'_>, inst: &Inst<'_>) -> Checked {
    let view::GenericCastToPtrExplicit { pointer, storage } = inst.view();
    let result = inst.result().ty();
    ensure!(
        cx,
        !storage.exists() || storage.get() == result.storage,
        storage,
        POINTER_CONVERSION,
        "the cast is to {storage}, but the result is {result}"
    );
    ensure!(
        cx,
        result.pointee() == pointer.ty().pointee(),
        pointer,
        POINTER_CONVERSION,
        "the cast is from {} to {result}, but must keep the pointee",
        pointer.ty()
    );
    Ok(())
}

#[inline(always)]
fn bitcast(cx: &Checker<'_>, inst: &Inst<'_>) -> Checked {
    let [operand] = inst.first_inputs();
    let result = inst.result();
    match [result.ty(), operand.ty()].map(|side| side.is(Class::POINTER)) {
        [true, true] => {}
        [true, false] => seldom(move || check_pointer_bits(cx, operand))?,
        [false, true] => seldom(move || check_pointer_bits(cx, result))?,
        [false, false] => {
            let [to, from] =
                [result.ty(), operand.ty()].map(|ty| u64::from(ty.width) * u64::from(ty.count));
            ensure!(
                cx,
                to == from,
                operand,
                BITCAST,
                "the operand has {from} bits in all, but the result has {to}"
            );
        }
    }

    // A pointer to a small type is not itself computed with.
    if result.ty().is(Class::POINTER) { Ok(()) } else { cx.computable(result) }
}

/// For the side of a bitcast that stands for a pointer.
fn check_pointer_bits(cx: &Checker<'_>, bits: Operand<'_>) -> Checked {
    let allows_halves =
        cx.minor >= 5 || cx.has_extension(extension::SPV_KHR_physical_storage_buffer);
    let wanted = if allows_halves && bits.ty().is(Class::VECTOR) {
        want(Class::INT_VECTOR).bits(32)
    } else {
        INT
    };
    cx.expect(bits, &wanted, &BITCAST).map(drop)
}
