//! Resources: their blocks, their bindings, and how their descriptors are chosen.

pub(crate) mod heaps;
pub(crate) mod indexing;

use crate::analysis::descriptors::DescriptorKind;
use crate::grammar::decoration::{Binding, Block, BufferBlock, DescriptorSet};
use crate::grammar::storage_class::{PushConstant, StorageBuffer, Uniform, UniformConstant};
use crate::validate::prelude::*;
use crate::validate::rules::memory::uniform_block;

shadevet_core::rules! {
    Error RESOURCE = "spirv/resource-decoration" {
        "In Vulkan, a buffer or push-constant variable holds a struct decorated Block (or, in \
         Uniform, BufferBlock), and a resource has a DescriptorSet and a Binding."
        spec: "Vulkan, Standalone SPIR-V Validation",
        codes: [
            "VUID-StandaloneSpirv-PushConstant-06675",
            "VUID-StandaloneSpirv-Uniform-06676",
            "VUID-StandaloneSpirv-UniformConstant-06677",
        ],
        wrong: "OpMemberDecorate %S 0 Offset 0\n%S = OpTypeStruct %float\n\
                %p = OpTypePointer PushConstant %S\n%v = OpVariable %p PushConstant",
        right: "OpDecorate %S Block\nOpMemberDecorate %S 0 Offset 0\n%S = OpTypeStruct %float\n\
                %p = OpTypePointer PushConstant %S\n%v = OpVariable %p PushConstant",
    }
    Warning BUFFER_BLOCK = "spirv/buffer-block" {
        "A module declares its storage buffers either in StorageBuffer or as BufferBlocks in \
         Uniform, not both ways. An atomic works on Uniform memory only in a BufferBlock."
        spec: "SPIR-V, 2.16.1 Universal Validation Rules",
        options: "--target-env vulkan1.1",
        wrong: "OpDecorate %S Block\nOpMemberDecorate %S 0 Offset 0\n\
                OpDecorate %v DescriptorSet 0\nOpDecorate %v Binding 0\n%S = OpTypeStruct %uint\n\
                %v = OpVariable %_ptr_Uniform_S Uniform\n\
                %p = OpAccessChain %_ptr_Uniform_uint %v %uint_0\n\
                %x = OpAtomicIIncrement %uint %p %uint_1 %uint_0",
        right: "OpDecorate %S BufferBlock\nOpMemberDecorate %S 0 Offset 0\n\
                OpDecorate %v DescriptorSet 0\nOpDecorate %v Binding 0\n%S = OpTypeStruct %uint\n\
                %v = OpVariable %_ptr_Uniform_S Uniform\n\
                %p = OpAccessChain %_ptr_Uniform_uint %v %uint_0\n\
                %x = OpAtomicIIncrement %uint %p %uint_1 %uint_0",
    }
    Warning SHARED_BINDING = "spirv/shared-binding" {
        "Resources that one entry point uses at one set and binding can all be served by one \
         descriptor. Two views of a buffer can, and so can an image and a sampler; a buffer and an \
         image cannot."
        spec: "Vulkan, DescriptorSet and Binding Assignment",
        wrong: "OpDecorate %a DescriptorSet 0\nOpDecorate %a Binding 0\n\
                OpDecorate %b DescriptorSet 0\nOpDecorate %b Binding 0\n\
                OpEntryPoint Vertex %main \"main\" %a %b\n\
                %a = OpVariable %_ptr_UniformConstant_sampler UniformConstant\n\
                %b = OpVariable %_ptr_StorageBuffer_Floats StorageBuffer\n\
                %s = OpLoad %sampler %a\n%n = OpArrayLength %uint %b 0",
        right: "OpDecorate %a DescriptorSet 0\nOpDecorate %a Binding 0\n\
                OpDecorate %b DescriptorSet 0\nOpDecorate %b Binding 1\n\
                OpEntryPoint Vertex %main \"main\" %a %b\n\
                %a = OpVariable %_ptr_UniformConstant_sampler UniformConstant\n\
                %b = OpVariable %_ptr_StorageBuffer_Floats StorageBuffer\n\
                %s = OpLoad %sampler %a\n%n = OpArrayLength %uint %b 0",
    }
}

pub(super) fn check_module(cx: &Checker<'_>) {
    if !cx.is_vulkan() {
        return;
    }
    let is_resource =
        |storage| matches!(storage, Uniform | StorageBuffer | UniformConstant | PushConstant);
    for variable in cx.variables().filter(|variable| is_resource(variable.storage)) {
        check_block(cx, &variable);
        // Before legalization, HLSL compilers keep resources that nothing uses and nothing binds.
        if !cx.options.before_hlsl_legalization {
            check_binding(cx, &variable);
        }
    }
}

fn check_block(cx: &Checker<'_>, variable: &Variable<'_>) {
    let Variable { id, storage, data, .. } = *variable;
    let block = data.without_array();
    let decorations = block.decorations();
    let (is_marked, wanted, vuid) = match storage {
        _ if !block.is(Class::STRUCT) => return,
        Uniform => (decorations.is_block(), "Block or BufferBlock", vuid::Uniform_06676),
        StorageBuffer | PushConstant => (
            decorations.has(Block) && !decorations.has(BufferBlock),
            "Block",
            vuid::PushConstant_06675,
        ),
        _ => return,
    };

    if !is_marked {
        let has_inner_block = !block.is_block() && block.holds(Holds::BLOCK);
        let draft = report!(
            cx,
            variable,
            RESOURCE.vuid(vuid).overlooked_if(has_inner_block, &quirks::NESTED_BLOCK),
            "{id} is in {storage}, so its struct {} must be decorated {wanted}",
            block.id
        )
        .related(block, "the struct");
        if decorations.has(BufferBlock) {
            draft
                .related(decorations.place(BufferBlock), "decorated here")
                .help("decorate it Block in the place of BufferBlock");
        } else {
            draft.help(format_args!("add `OpDecorate {} Block`", block.id));
        }
    }
}

pub(super) fn check_binding(cx: &Checker<'_>, variable: &Variable<'_>) {
    let id = variable.id;
    let is_resource = matches!(variable.storage, Uniform | StorageBuffer | UniformConstant)
        && !variable.is_heap();
    if is_resource
        && let Some(missing) =
            [DescriptorSet, Binding].into_iter().find(|&kind| !variable.decorations().has(kind))
    {
        report!(
            cx,
            variable,
            RESOURCE.vuid(vuid::UniformConstant_06677).once(id),
            "{id} is a resource, but has no {missing} decoration"
        )
        .help(format_args!("add `OpDecorate {id} {missing} 0`"));
    }
}

#[derive(Clone, Copy)]
struct Bound {
    set_and_binding: (u32, u32),
    kind: DescriptorKind,
    id: Id,
    /// The entry points of a batch that use it.
    users: u64,
}

#[derive(Default)]
pub(crate) struct Bindings(Vec<Bound>);

impl Bindings {
    /// Checks the resources that a batch of entry points use, each with a bit for each of its
    /// users.
    pub(super) fn check<'m>(
        &mut self,
        cx: &Checker<'m>,
        used: impl Iterator<Item = (Variable<'m>, u64)>,
    ) {
        self.0.clear();
        self.0.extend(used.filter_map(|(variable, users)| {
            let decorations = variable.decorations();
            let set_and_binding = (decorations.value(DescriptorSet)?, decorations.value(Binding)?);
            Some(Bound {
                set_and_binding,
                kind: DescriptorKind::of(variable.data, variable.storage)?,
                id: variable.id,
                users,
            })
        }));
        self.0.sort_unstable_by_key(|bound| (bound.set_and_binding, bound.kind, bound.id));

        for shared in self.0.chunk_by(|a, b| a.set_and_binding == b.set_and_binding) {
            // There are few kinds, so comparing each variable with each kind is linear.
            for same_kind in shared.chunk_by(|a, b| a.kind == b.kind).skip(1) {
                let users = same_kind.iter().fold(0, |users, bound| users | bound.users);
                let clashes = |other: &&Bound| {
                    other.users & users != 0
                        && !other.kind.can_share_binding_with(same_kind[0].kind)
                };
                if let Some(other) =
                    shared.iter().take_while(|other| other.kind < same_kind[0].kind).find(clashes)
                    && let Some(own) = same_kind.iter().find(|own| own.users & other.users != 0)
                {
                    report_shared_binding(cx, own, other);
                }
            }
        }
    }
}

#[cold]
fn report_shared_binding(cx: &Checker<'_>, own: &Bound, other: &Bound) {
    let (set, binding) = own.set_and_binding;
    report!(
        cx,
        cx.definition(own.id).defined(),
        SHARED_BINDING.once(own.set_and_binding),
        "{} ({}) and {} ({}) are both used at set {set}, binding {binding}, but one descriptor \
         cannot serve both",
        own.id,
        own.kind.name(),
        other.id,
        other.kind.name()
    )
    .related(cx.definition(other.id).defined(), "the other resource")
    .help("give one of them a binding of its own");
}

pub(super) fn check_buffer_styles(cx: &Checker<'_>) {
    if !cx.has(capability::Shader) || !cx.index.decorations.uses(BufferBlock) {
        return;
    }

    let is_old = |found: &Variable<'_>| {
        found.storage == Uniform && found.data.without_arrays().decorations().has(BufferBlock)
    };
    if let Some(old) = cx.variables().find(is_old)
        && let Some(new) = cx.variables().find(|found| found.storage == StorageBuffer)
    {
        report!(
            cx,
            old,
            BUFFER_BLOCK,
            "{} is a BufferBlock in Uniform, but the module also uses StorageBuffer",
            old.id
        )
        .related(new, "in StorageBuffer")
        .help("decorate its struct Block, and put it in StorageBuffer");
    }
}

/// For an atomic instruction's pointer into `Uniform`.
pub(super) fn check_uniform_atomic(cx: &Checker<'_>, pointer: Operand<'_>) {
    if let Some(block) = uniform_block(pointer) {
        report!(
            cx,
            pointer,
            BUFFER_BLOCK,
            "{} works on the uniform buffer {}, which is not a BufferBlock",
            pointer.inst.name(),
            block.id
        )
        .related(block, "declared here");
    }
}
