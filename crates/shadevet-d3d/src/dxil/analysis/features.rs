//! The shader flags that a function's own code and signatures call for.

use foldhash::{HashMap, HashSet};

use super::barriers;
use super::calls::{Call, is_operation};
use super::handles::{Handles, Properties};
use super::uses::{Traits, Uses};
use crate::dxil::module::{Binary, Cast, FunctionId, InstructionId, Op, ValueId};
use crate::dxil::shader::{Entry, Resource};
use crate::dxil::tables::{Flags, Opcode, ResourceClass, Semantic, Stage, Stages, Version};
use crate::signature::Side;

/// Works through the functions of one module.
pub(super) struct Collector<'a> {
    handles: Handles<'a>,
    /// By their space and their first and last registers.
    uavs_by_binding: HashMap<[u32; 3], &'a Resource>,
    /// What every function has, because the module declares it.
    declared: Flags,
    /// The ids of the UAVs that 64-bit atomics are used on.
    pub(super) wide_atomic_uavs: HashSet<u32>,
    flags: Flags,
}

impl<'a> Collector<'a> {
    pub(super) fn new(handles: Handles<'a>) -> Self {
        let shader = handles.shader;
        let uavs = shader.resources(ResourceClass::UAV);
        let chosen = Flags::NATIVE_16_BIT | Flags::NO_OPTIMISATION | Flags::ALL_RESOURCES_BOUND;
        let mut declared = shader.flags & chosen;
        if !shader.is_for_validator(8) {
            declared.set(Flags::RESOURCES_DO_NOT_ALIAS, !uavs.is_empty());
            declared
                .set(Flags::WRITABLE_MSAA, uavs.iter().any(|uav| uav.dimension.is_multisampled()));
        }

        Collector {
            handles,
            uavs_by_binding: HashMap::default(),
            declared,
            wide_atomic_uavs: HashSet::default(),
            flags: declared,
        }
    }

    pub(super) fn collect(&mut self, function: FunctionId, uses: &Uses) -> Flags {
        let Handles { module, shader, calls, .. } = self.handles;
        self.flags = self.declared;
        let is_ordinary_call = |id| {
            module.instructions[id].op == Op::Call
                && !module.callee(id).is_some_and(|callee| is_operation(module, callee))
        };
        for id in module.body(function) {
            let of_types = self.of_types(id, uses);
            if !of_types.is_empty() && !is_ordinary_call(id) {
                self.flags |= of_types;
            }
        }
        for call in calls.in_function(module, function) {
            self.operation(call, uses);
        }

        let mut flags = self.flags;
        if let Some(entry) = shader.entry(function) {
            flags |= self.of_signatures(entry);
            let counts_as_mesh = shader.is_for_validator(8) || !shader.is_library();
            let has_derivatives = flags.contains(Flags::USES_DERIVATIVES);
            flags.set(
                Flags::MESH_DERIVATIVES,
                has_derivatives && counts_as_mesh && entry.stage.is(Stages::MESHES),
            );
        }

        if !shader.is_for_validator(6) {
            flags -= Flags::BARYCENTRICS;
        }
        if !shader.is_for_validator(8) {
            flags -= Flags::LOCAL;
        }

        // A module that declares no flag at all is taken to keep its resources apart.
        let may_alias =
            !shader.flags.is_empty() && !shader.flags.contains(Flags::RESOURCES_DO_NOT_ALIAS);
        if may_alias || shader.dxil_version < Version(1, 7) {
            flags -= Flags::RESOURCES_DO_NOT_ALIAS;
        }
        flags
    }

    #[inline]
    fn of_types(&self, id: InstructionId, uses: &Uses) -> Flags {
        const BY_TRAITS: [(Traits, Flags); 4] = [
            (Traits::DOUBLE, Flags::DOUBLES),
            (Traits::I64, Flags::INT64),
            (Traits::HALF.union(Traits::I16), Flags::LOW_PRECISION),
            (Traits::SHARED, Flags::NEEDS_GROUP),
        ];
        let summary = uses.summary(id);
        let traits = summary.operands | summary.result;
        if !traits.intersects(BY_TRAITS.iter().map(|row| row.0).collect()) {
            return Flags::empty();
        }

        let rows = BY_TRAITS.iter().filter(|row| traits.intersects(row.0));
        let flags: Flags = rows.map(|row| row.1).collect();
        match self.handles.module.instructions[id].op {
            Op::ExtractElement | Op::InsertElement => Flags::empty(),
            Op::Binary(Binary::SDiv)
            | Op::Cast(Cast::UiToFp | Cast::SiToFp | Cast::FpToUi | Cast::FpToSi)
                if flags.contains(Flags::DOUBLES) =>
            {
                flags | Flags::DOUBLE_EXTENSIONS
            }
            Op::CmpXchg | Op::AtomicRmw(_) if flags.contains(Flags::INT64) => {
                flags | Flags::ATOMIC64_GROUPSHARED
            }
            _ => flags,
        }
    }

    fn operation(&mut self, call: Call<'_>, uses: &Uses) {
        use Opcode::*;
        let module = self.handles.module;
        let is_variable = |value| !module.is_constant(value);
        let when = |condition: bool, flags| if condition { flags } else { Flags::empty() };
        let offsets = || {
            when(
                call.numbered("offset").any(|offset| is_variable(offset.value)),
                Flags::ADVANCED_TEXTURE_OPERATIONS,
            )
        };

        let flags = match call.opcode {
            _ if call.opcode.operation().is_wave => Flags::WAVE_OPERATIONS,
            CheckAccessFullyMapped => Flags::TILED_RESOURCES,
            Msad => Flags::MSAD,
            Fma => when(
                self.of_types(call.id, uses).contains(Flags::DOUBLES),
                Flags::DOUBLE_EXTENSIONS,
            ),
            InnerCoverage => Flags::INNER_COVERAGE,
            ViewID => Flags::VIEW_ID,
            AllocateRayQuery | AllocateRayQuery2 | GeometryIndex => Flags::RAYTRACING_1_1,
            AttributeAtVertex => Flags::BARYCENTRICS,
            StartVertexLocation | StartInstanceLocation => Flags::START_LOCATIONS,
            TextureLoad | BufferLoad => {
                offsets() | when(self.loads_many_formats(call), Flags::TYPED_UAV_LOAD_FORMATS)
            }
            AtomicBinOp | AtomicCompareExchange
                if self.of_types(call.id, uses).contains(Flags::INT64) =>
            {
                self.wide_atomic(call.argument("resource").value)
            }
            SampleLevel | SampleCmpLevelZero => offsets(),
            Sample | SampleBias | SampleGrad | SampleCmp | SampleCmpBias | SampleCmpGrad => {
                // Only the last of these samples decides the flag.
                self.flags.set(
                    Flags::SAMPLE_COMPARE_GRADIENT_OR_BIAS,
                    matches!(call.opcode, SampleCmpBias | SampleCmpGrad),
                );
                let clamp = call.argument("clamp").value;
                let is_clamped = !module.is_undef(clamp) && module.float(clamp) != Some(0.0);
                offsets()
                    | when(
                        is_clamped && self.handles.shader.is_for_validator(8),
                        Flags::TILED_RESOURCES,
                    )
                    | when(
                        !matches!(call.opcode, SampleGrad | SampleCmpGrad),
                        Flags::USES_DERIVATIVES,
                    )
            }
            DerivCoarseX | DerivCoarseY | DerivFineX | DerivFineY | CalculateLOD => {
                Flags::USES_DERIVATIVES
            }
            SampleCmpLevel | TextureGatherRaw => Flags::ADVANCED_TEXTURE_OPERATIONS,
            TextureStoreSample => Flags::ADVANCED_TEXTURE_OPERATIONS | Flags::WRITABLE_MSAA,
            CreateHandleFromHeap => match module.integer(call.argument("samplerHeap").value) {
                Some(0) => Flags::RESOURCE_HEAP,
                _ => Flags::SAMPLER_HEAP,
            },
            CreateHandle | CreateHandleForLib | AnnotateHandle => match self.uav(call) {
                Some(uav) => {
                    let is_multisampled =
                        uav.dimension.is_multisampled() && self.handles.shader.is_for_validator(8);
                    Flags::RESOURCES_DO_NOT_ALIAS | when(is_multisampled, Flags::WRITABLE_MSAA)
                }
                None => Flags::empty(),
            },
            _ => when(
                barriers::Barrier::of(module, call).is_some_and(|barrier| barrier.needs_group),
                Flags::NEEDS_GROUP,
            ),
        };
        self.flags |= flags;
    }

    /// The record that a library's handle is made from, unless it is one of an array.
    fn whole_symbol(&self, maker: Call<'_>) -> Option<&'a Resource> {
        let loaded = self.handles.module.computation(maker.find("resource")?.value);
        self.handles.record(maker).filter(|record| loaded == Some((Op::Load, &[record.symbol][..])))
    }

    fn uav(&self, maker: Call<'_>) -> Option<Properties> {
        if maker.opcode == Opcode::CreateHandleForLib {
            self.whole_symbol(maker)?;
        }
        self.handles.made_by(maker).filter(|properties| properties.class == ResourceClass::UAV)
    }

    fn loads_many_formats(&self, load: Call<'_>) -> bool {
        let uav = self
            .handles
            .first_maker(load.argument("resource").value)
            .and_then(|maker| self.uav(maker));
        let has_many = |uav: Properties| uav.dimension.is_typed() && uav.components > 1;
        uav.is_some_and(|uav| has_many(uav) || self.handles.shader.validator == Version(1, 0))
    }

    fn wide_atomic(&mut self, handle: ValueId) -> Flags {
        let maker = self.handles.first_maker(handle);
        let is_typed =
            maker.and_then(|maker| self.uav(maker)).is_some_and(|uav| uav.dimension.is_typed());
        let record = maker.and_then(|maker| self.annotated_record(maker));
        self.wide_atomic_uavs.extend(record.map(|record| record.id));

        let mut flags = Flags::empty();
        flags.set(Flags::ATOMIC64_TYPED, is_typed);
        flags.set(Flags::ATOMIC64_HEAP, record.is_none());
        flags
    }

    fn annotated_record(&mut self, annotation: Call<'_>) -> Option<&'a Resource> {
        let maker = self.handles.maker(annotation.find("res")?.value)?;
        if maker.opcode != Opcode::CreateHandleFromBinding {
            return self.whole_symbol(maker).filter(|record| record.class == ResourceClass::UAV);
        }

        if self.uavs_by_binding.is_empty() {
            let uavs = self.handles.shader.resources(ResourceClass::UAV).iter();
            self.uavs_by_binding.extend(uavs.map(|uav| ([uav.space, uav.first, uav.last()], uav)));
        }
        let member =
            |index| self.handles.module.integer_member(maker.argument("bind").value, index);
        let [first, last, space, class] =
            [0, 1, 2, 3].map(|index| member(index).map(|number| number as u32));
        self.uavs_by_binding
            .get(&[space?, first?, last?])
            .copied()
            .filter(|_| class == Some(ResourceClass::UAV.0))
    }

    fn of_signatures(&self, entry: &Entry) -> Flags {
        let picks_layer = |side| {
            entry.has(side, Semantic::ViewportArrayIndex)
                || entry.has(side, Semantic::RenderTargetArrayIndex)
        };
        let readers = if self.handles.shader.is_for_validator(4) {
            Stages::PATCHES
        } else {
            Stages::GEOMETRY
        };
        let reads_layer = entry.stage.is(readers) && picks_layer(Side::Input);
        let writes_layer =
            entry.stage.is(Stages::VERTEX | Stages::TESSELLATION) && picks_layer(Side::Output);
        let has_rate = entry.has(Side::Input, Semantic::ShadingRate)
            || entry.has(Side::Output, Semantic::ShadingRate);

        let mut flags = Flags::empty();
        flags.set(Flags::ARRAY_INDEX_BEFORE_RASTERISER, reads_layer || writes_layer);
        flags.set(Flags::SHADING_RATE, has_rate);
        flags.set(Flags::BARYCENTRICS, entry.has(Side::Input, Semantic::Barycentrics));
        flags.set(
            Flags::STENCIL_REF,
            entry.stage == Stage::Pixel && entry.has(Side::Output, Semantic::StencilRef),
        );
        flags
    }
}
