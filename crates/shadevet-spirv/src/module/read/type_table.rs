//! Works out each type's traits from its declaration and those before it.

use crate::grammar::{Capability, capability, decoration, fp_encoding, op, storage_class};
use crate::module::{Class, Flags, Holds, Index, Inst, Module, Operand, Ty, Type, TypeIndex, view};

/// The types without parts: their class, and what they count as when another type holds them.
fn leaf(opcode: u16) -> (Class, Holds) {
    const DESCRIPTOR: Holds = Holds::DESCRIPTOR.union(Holds::NOT_NULLABLE);
    const OPAQUE: Holds = Holds::OTHER_OPAQUE.union(Holds::NOT_NULLABLE);
    match opcode {
        op::TypeVoid => (Class::VOID, Holds::NOT_NULLABLE),
        op::TypeImage => (Class::IMAGE, DESCRIPTOR),
        op::TypeSampler => (Class::SAMPLER, DESCRIPTOR),
        op::TypeAccelerationStructureKHR => (Class::ACCELERATION_STRUCTURE, DESCRIPTOR),
        op::TypeBufferEXT => (Class::BUFFER, DESCRIPTOR),
        op::TypeTensorARM => (Class::TENSOR, Holds::DESCRIPTOR),
        op::TypeSampledImage => (Class::SAMPLED_IMAGE, Holds::SAMPLED_IMAGE | Holds::NOT_NULLABLE),
        op::TypeEvent => (Class::EVENT, Holds::OTHER_OPAQUE),
        op::TypeDeviceEvent => (Class::DEVICE_EVENT, Holds::OTHER_OPAQUE),
        op::TypeReserveId => (Class::RESERVE_ID, Holds::OTHER_OPAQUE),
        op::TypeQueue => (Class::QUEUE, Holds::OTHER_OPAQUE),
        op::TypePipe => (Class::PIPE, OPAQUE),
        op::TypePipeStorage => (Class::PIPE_STORAGE, OPAQUE),
        op::TypeNamedBarrier => (Class::NAMED_BARRIER, OPAQUE),
        op::TypeOpaque => (Class::OTHER, OPAQUE),
        op::TypeRayQueryKHR => (Class::RAY_QUERY, OPAQUE),
        op::TypeHitObjectNV => (Class::NV_HIT_OBJECT, OPAQUE),
        op::TypeHitObjectEXT => (Class::EXT_HIT_OBJECT, OPAQUE),
        op::TypeTensorLayoutNV => (Class::TENSOR_LAYOUT, Holds::NOT_NULLABLE),
        op::TypeTensorViewNV => (Class::TENSOR_VIEW, Holds::NOT_NULLABLE),
        op::TypeGraphARM => (Class::GRAPH, Holds::NOT_NULLABLE),
        op::TypeNodePayloadArrayAMDX => (Class::NODE_PAYLOADS, Holds::NOT_NULLABLE),
        _ => (Class::OTHER, Holds::NOT_NULLABLE),
    }
}

#[inline(never)]
pub(super) fn fill(m: &mut Module<'_>) {
    // Pointers first, as far as they go without their pointee: a struct may hold one that is
    // declared after it.
    for number in 0..m.index.forward_pointers.len() {
        let (pointer, _) = m.index.forward_pointers[number];
        let def = m.def(pointer);
        if matches!(def.opcode, op::TypePointer | op::TypeUntypedPointerKHR) {
            describe_as(m, def.as_type(), describe_pointer);
        }
    }

    let mut has_small_types = false;
    for index in (1..m.index.types.len() as u32).map(TypeIndex) {
        describe(m, index);
        has_small_types |= m.index.types[index].is_storage_only;
    }

    let Index { defs, sparse_defs, types, .. } = &mut m.index;
    if has_small_types {
        for defs in [defs, sparse_defs] {
            let small = defs.iter_mut().filter(|def| types[def.value_type].is_storage_only);
            small.for_each(|def| def.add(Flags::SMALL));
        }
    }
}

#[inline(always)]
fn describe(m: &mut Module<'_>, index: TypeIndex) {
    match m.index.types[index].opcode {
        op::TypePointer | op::TypeUntypedPointerKHR => describe_as(m, index, describe_pointer),
        op::TypeBool | op::TypeInt | op::TypeFloat => describe_as(m, index, describe_scalar),
        op::TypeVector
        | op::TypeVectorIdEXT
        | op::TypeMatrix
        | op::TypeCooperativeMatrixKHR
        | op::TypeCooperativeMatrixNV => describe_as(m, index, describe_components),
        op::TypeArray | op::TypeRuntimeArray => describe_as(m, index, describe_array),
        op::TypeStruct => describe_as(m, index, describe_struct),
        op::TypeFunction => describe_as(m, index, describe_function),
        _ => describe_as(m, index, describe_opaque),
    }
}

/// Adds what all types have to what one kind has. Each kind gets a copy, with its constants folded.
#[inline(always)]
fn describe_as(m: &mut Module<'_>, index: TypeIndex, describe_kind: fn(&Inst<'_>, &mut Type)) {
    let Type { id, at, opcode, first_member, .. } = m.index.types[index];
    let mut ty = Type { id, at, opcode, first_member, unarrayed: index, ..Type::default() };
    describe_kind(&m.inst(at), &mut ty);

    let is_pointer = ty.traits.intersects(Class::POINTER);
    let strides = [decoration::ArrayStride, decoration::ArrayStrideIdEXT, decoration::Offset];
    if !is_pointer && m.decorations(id).has_any(&strides) {
        ty.holds |= Holds::LAYOUT;
    }

    ty.traits |= Class::of_width(ty.width) | Class::of_count(ty.count);
    ty.reaches |= ty.holds;
    ty.is_storage_only =
        !is_pointer && m.uncomputable_parts(&ty).next().is_some() && m.has(capability::Shader);
    m.index.types[index] = ty;
}

#[inline(always)]
fn describe_function(inst: &Inst<'_>, ty: &mut Type) {
    let view::TypeFunction { return_type, parameter_types } = inst.view();
    ty.traits = Class::FUNCTION;
    ty.holds = Holds::NOT_NULLABLE;
    ty.element = part_index(return_type);
    ty.count = parameter_types.len() as u32;
}

/// The type that a declaration names. Only a pointer may be declared later, so types have no cycles
/// except through pointers.
#[inline(always)]
fn part_index(part: Operand<'_>) -> TypeIndex {
    let def = part.def();
    let is_forward_pointer = def.has(Flags::FORWARD)
        && matches!(def.opcode, op::TypePointer | op::TypeUntypedPointerKHR);
    if def.at < part.inst.at || is_forward_pointer { def.as_type() } else { TypeIndex::NOTHING }
}

/// Takes in what a part of the type holds.
#[inline(always)]
fn absorb(ty: &mut Type, part: Ty<'_>) {
    ty.holds |= part.holds;
    ty.reaches |= part.reaches;
    ty.depth = ty.depth.max(part.depth);
    ty.widest = ty.widest.max(part.widest);
}

#[inline(always)]
fn describe_opaque(inst: &Inst<'_>, ty: &mut Type) {
    (ty.traits, ty.holds) = leaf(inst.opcode);
    let view::TypeTensorARM { element_type, shape, .. } = inst.view();

    if inst.opcode == op::TypeTensorARM {
        ty.element = part_index(element_type);
        ty.holds.set(Holds::NOT_NULLABLE, !shape.exists());
    } else if ty.traits.intersects(Class::IMAGE | Class::SAMPLED_IMAGE | Class::NODE_PAYLOADS) {
        ty.element = part_index(element_type);
        ty.reaches = inst.m.type_at(ty.element).reaches;
    }
}

#[inline(always)]
fn describe_scalar(inst: &Inst<'_>, ty: &mut Type) {
    ty.count = 1;
    // What is no array is its own `unarrayed`.
    ty.scalar = ty.unarrayed;
    if inst.opcode == op::TypeBool {
        ty.traits = Class::BOOL;
        ty.width = 1;
        ty.holds = Holds::BOOL | Holds::PLAIN_BOOL;
        return;
    }

    let view::TypeInt { width, signedness } = inst.view();
    let view::TypeFloat { floating_point_encoding: encoding, .. } = inst.view();
    ty.width = width.get();
    ty.widest = (ty.width / 8).min(u16::MAX.into()) as u16;

    let is_int = inst.opcode == op::TypeInt;
    ty.traits = match is_int {
        true if signedness.get() == 0 => Class::UINT,
        true => Class::SINT,
        false if encoding.exists() => Class::FLOAT | Class::ENCODED,
        false => Class::FLOAT,
    };
    ty.holds = match (is_int, ty.width) {
        (true, 8) => Holds::INT8,
        (true, 16) => Holds::INT16,
        (false, 16) if encoding.exists() && encoding.get() == fp_encoding::BFloat16KHR => {
            Holds::BFLOAT16
        }
        (false, 16) => Holds::FLOAT16,
        (false, 8) => Holds::TINY_FLOAT,
        (false, 4 | 6) => Holds::TINY_FLOAT | Holds::SUB_BYTE_FLOAT,
        _ => Holds::empty(),
    };
}

#[inline(always)]
fn describe_components(inst: &Inst<'_>, ty: &mut Type) {
    let view::TypeVector { component_type, component_count } = inst.view();
    ty.element = part_index(component_type);
    let element = inst.m.type_at(ty.element);
    absorb(ty, element);
    ty.holds -= Holds::LAYOUT;
    ty.width = element.width;
    ty.scalar = if element.is(Class::POINTER) { ty.element } else { element.scalar };

    let vector = element.traits.vector();
    let (class, count, holds) = match inst.opcode {
        op::TypeVector => (vector, component_count.get(), Holds::empty()),
        op::TypeVectorIdEXT => match length(component_count.cast()) {
            0 => (vector, 0, Holds::ID_VECTOR | Holds::SPECIALIZED_VECTOR),
            count => (vector, count, Holds::ID_VECTOR),
        },
        op::TypeMatrix => (Class::MATRIX, component_count.get(), Holds::MATRIX),
        op::TypeCooperativeMatrixKHR => (Class::KHR_MATRIX, 0, Holds::COOPERATIVE_MATRIX),
        _ => (Class::NV_MATRIX, 0, Holds::COOPERATIVE_MATRIX),
    };
    ty.traits = class | (element.traits & Class::ENCODED);
    ty.count = count;
    ty.holds |= holds;
    if class == vector && count > 4 {
        ty.holds |= Holds::LONG_VECTOR;
    }
}

/// The length of an array or vector, or 0 if it is not known yet.
#[inline(always)]
fn length(length: Operand<'_>) -> u32 {
    let is_earlier = length.def().at < length.inst.at;
    length.constant().filter(|_| is_earlier).map_or(0, |length| length.min(u32::MAX.into()) as u32)
}

#[inline(always)]
fn describe_array(inst: &Inst<'_>, ty: &mut Type) {
    let array: view::TypeArray<'_> = inst.view();
    ty.element = part_index(array.element_type);
    let element = inst.m.type_at(ty.element);
    absorb(ty, element);
    ty.unarrayed = element.unarrayed;

    if inst.opcode == op::TypeRuntimeArray {
        ty.traits = Class::RUNTIME_ARRAY;
        ty.holds |= Holds::RUNTIME_ARRAY | Holds::NOT_NULLABLE;
        return;
    }
    ty.traits = Class::ARRAY;
    ty.count = length(array.length);
    if array.length.def().has(Flags::SPECIALIZED) {
        ty.holds |= Holds::SPECIALIZED_ARRAY;
    }
}

#[inline(always)]
fn describe_struct(inst: &Inst<'_>, ty: &mut Type) {
    use decoration::{BuiltIn, ColMajor, MatrixStride, Offset, OffsetIdEXT, RowMajor};
    let m = inst.m;
    let view::TypeStruct { member_types } = inst.view();
    let first = member_types.at(0).id();
    ty.traits = Class::STRUCT;
    ty.count = member_types.len() as u32;

    for (index, member) in member_types.enumerate() {
        let part = m.type_at(part_index(member));
        absorb(ty, part);
        ty.has_runtime_member |= part.is(Class::RUNTIME_ARRAY);
        if ty.unlike_member == 0 && member.id() != first {
            ty.unlike_member = index as u16;
        }
    }
    ty.depth += 1;

    let on_members = m.decoration_set(ty.first_member + ty.count);
    if m.decorations(ty.id).is_block() {
        ty.holds |= Holds::BLOCK | Holds::LAYOUT;
    }
    if on_members.has_any(&[Offset, OffsetIdEXT, MatrixStride, RowMajor, ColMajor]) {
        ty.holds |= Holds::LAYOUT;
    }
    if on_members.has(BuiltIn) {
        ty.holds = (ty.holds - Holds::PLAIN_BOOL) | Holds::BUILT_IN;
    }
}

#[inline(always)]
fn describe_pointer(inst: &Inst<'_>, ty: &mut Type) {
    let view::TypePointer { storage_class: storage, r#type: pointee } = inst.view();
    ty.storage = storage.get();
    ty.count = 1;
    ty.widest = 8;
    ty.holds = match ty.storage {
        storage_class::PhysicalStorageBuffer => Holds::ADDRESS | Holds::NOT_NULLABLE,
        storage_class::StorageBuffer => Holds::BUFFER_POINTER,
        storage_class::Workgroup => Holds::WORKGROUP_POINTER,
        _ => Holds::OTHER_POINTER,
    };

    if inst.opcode == op::TypeUntypedPointerKHR {
        ty.traits = Class::UNTYPED_POINTER;
        return;
    }
    ty.traits = Class::TYPED_POINTER;
    ty.element = part_index(pointee);
    if !inst.m.def(ty.id).has(Flags::FORWARD) {
        ty.reaches = inst.m.type_at(ty.element).reaches;
    }
}

impl Module<'_> {
    /// The width of each 8- or 16-bit part of a type that the module lacks the capability to
    /// compute with, and that capability.
    #[inline]
    pub(crate) fn uncomputable_parts(
        &self,
        ty: &Type,
    ) -> impl Iterator<Item = (u32, Capability)> + use<'_> {
        const SMALL: [(Holds, u32, Capability); 3] = [
            (Holds::INT8, 8, capability::Int8),
            (Holds::INT16, 16, capability::Int16),
            (Holds::FLOAT16, 16, capability::Float16),
        ];
        let reaches = ty.reaches;
        let lacking = SMALL
            .iter()
            .filter(move |&&(part, _, needed)| reaches.contains(part) && !self.has(needed));
        lacking.map(|&(_, width, needed)| (width, needed))
    }
}
