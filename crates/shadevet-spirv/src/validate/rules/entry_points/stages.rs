//! The stages that instructions and storage classes suit.

use std::fmt::Display;

use crate::analysis::reach::FirstCallers;
use crate::grammar::storage_class::*;
use crate::module::stages::*;
use crate::validate::prelude::*;

shadevet_core::rules! {
    Error STAGE = "spirv/instruction-stage" {
        "Some instructions work only in some stages, or need an execution mode. This holds for \
         every entry point that can reach them."
        spec: "SPIR-V, 3.3 Instructions",
        codes: [
            "VUID-StandaloneSpirv-None-04637",
            "VUID-StandaloneSpirv-None-04640",
            "VUID-StandaloneSpirv-OpControlBarrier-04682",
            "VUID-StandaloneSpirv-HitAttributeKHR-04703",
            "VUID-StandaloneSpirv-MeshEXT-07107",
            "VUID-StandaloneSpirv-ExecutionModel-07320",
            "VUID-StandaloneSpirv-None-07321",
            "VUID-StandaloneSpirv-MaximallyReconvergesKHR-09565",
            "VUID-StandaloneSpirv-TileShadingQCOM-10686",
            "VUID-StandaloneSpirv-SplitBarrierEXT-13552",
        ],
        wrong: "OpEntryPoint Vertex %main \"main\"\n%x = OpDPdx %float %float_1",
        right: "OpEntryPoint Fragment %main \"main\"\nOpExecutionMode %main OriginUpperLeft\n\
                %x = OpDPdx %float %float_1",
    }
    Error STORAGE_STAGE = "spirv/storage-class-stage" {
        "Some storage classes exist only in some stages. This holds for every entry point that can \
         reach a use."
        spec: "SPIR-V, Storage Class; Vulkan, Standalone SPIR-V Validation",
        codes: [
            "VUID-StandaloneSpirv-None-04644",
            "VUID-StandaloneSpirv-None-04645",
            "VUID-StandaloneSpirv-RayPayloadKHR-04698",
            "VUID-StandaloneSpirv-IncomingRayPayloadKHR-04699",
            "VUID-StandaloneSpirv-HitAttributeKHR-04701",
            "VUID-StandaloneSpirv-CallableDataKHR-04704",
            "VUID-StandaloneSpirv-IncomingCallableDataKHR-04705",
            "VUID-StandaloneSpirv-ShaderRecordBufferKHR-07119",
            "VUID-StandaloneSpirv-None-08720",
        ],
        wrong: "OpEntryPoint Vertex %main \"main\" %workgroup_float\n\
                OpStore %workgroup_float %float_1",
        right: "OpEntryPoint Vertex %main \"main\" %private_float\nOpStore %private_float %float_1",
    }
}

struct StageLimit {
    storage: StorageClass,
    stages: Stages,
    vuid: Option<Vuid>,
    is_only_vulkans: bool,
}

const fn limit(storage: StorageClass, stages: Stages) -> StageLimit {
    StageLimit { storage, stages, vuid: None, is_only_vulkans: false }
}

impl StageLimit {
    const fn named(self, vuid: Vuid) -> Self {
        StageLimit { vuid: Some(vuid), ..self }
    }

    const fn in_vulkan(self, vuid: Vuid) -> Self {
        StageLimit { is_only_vulkans: true, ..self.named(vuid) }
    }
}

const HIT: Stages = ANY_HIT.union(CLOSEST_HIT);

const STAGE_LIMITS: &[StageLimit] = &[
    limit(Output, ALL.difference(COMPUTE.union(RAY_TRACING))).in_vulkan(vuid::None_04644),
    limit(Workgroup, WORKGROUPS).in_vulkan(vuid::None_04645),
    limit(TileImageEXT, FRAGMENT).in_vulkan(vuid::None_08720),
    limit(CallableDataKHR, TRACING.union(CALLABLE)).named(vuid::CallableDataKHR_04704),
    limit(IncomingCallableDataKHR, CALLABLE).named(vuid::IncomingCallableDataKHR_04705),
    limit(RayPayloadKHR, TRACING).named(vuid::RayPayloadKHR_04698),
    limit(HitAttributeKHR, HIT.union(INTERSECTION)).named(vuid::HitAttributeKHR_04701),
    limit(IncomingRayPayloadKHR, HIT.union(MISS)).named(vuid::IncomingRayPayloadKHR_04699),
    limit(ShaderRecordBufferKHR, RAY_TRACING).named(vuid::ShaderRecordBufferKHR_07119),
    limit(TaskPayloadWorkgroupEXT, TASK_EXT.union(MESH_EXT)),
    limit(HitObjectAttributeNV, TRACING),
    limit(HitObjectAttributeEXT, TRACING),
];

pub(crate) fn has_stage_limit(storage: StorageClass) -> bool {
    STAGE_LIMITS.iter().any(|limit| limit.storage == storage)
}

/// Called for a function's first use of a global variable or a pointer type.
pub(crate) fn check_storage_stage(cx: &Checker<'_>, used: Id, place: Place) {
    let pointer = if cx.def(used).is_variable() { cx.type_of(used) } else { cx.ty(used) };
    let applies = |limit: &&StageLimit| {
        pointer.points_into(limit.storage) && (cx.is_vulkan() || !limit.is_only_vulkans)
    };
    let Some(&StageLimit { storage, stages, vuid, .. }) = STAGE_LIMITS.iter().find(applies) else {
        return;
    };

    let wrong = cx.function().stages.outside(stages);
    if !wrong.is_empty() {
        let breach = STORAGE_STAGE
            .vuid(vuid)
            .once(storage)
            .overlooked_if(pointer.is(Class::UNTYPED_POINTER), &quirks::UNTYPED_POINTER_STAGE);
        let draft = report!(
            cx,
            place,
            breach,
            "the {storage} storage class is used in a {wrong} entry point"
        )
        .help(format_args!("it exists only in {stages}"));
        cx.show_entry_point(draft, cx.function_index(), wrong);
    }
}

impl<'m> Checker<'m> {
    /// Reports an instruction if an entry point of another stage reaches it.
    #[inline]
    pub(crate) fn only_in(&self, inst: &Inst<'_>, allowed: Stages) {
        self.limit_stages(inst, allowed, None, std::fmt::from_fn(|f| f.write_str(inst.name())));
    }

    /// The same for some feature of an instruction, which `what` names.
    #[inline]
    pub(crate) fn limit_stages(
        &self,
        place: impl Into<Place>,
        allowed: Stages,
        vuid: Option<Vuid>,
        what: impl Display,
    ) {
        let wrong = self.function().stages.outside(allowed);
        if !wrong.is_empty() {
            self.report_stage(
                place.into(),
                wrong,
                vuid,
                None,
                format_args!(
                    "{what} is used in a {wrong} entry point, but works only in {allowed}"
                ),
            );
        }
    }

    /// Reports an instruction if an entry point with one of some stages or traits reaches it.
    #[inline(always)]
    pub(crate) fn not_under(
        &self,
        inst: &Inst<'_>,
        refused: Stages,
        vuid: Option<Vuid>,
        fault: &str,
    ) {
        if self.function().stages.intersects(refused) {
            let inst = *inst;
            seldom(move || {
                let message = format_args!("{} {fault}", inst.name());
                self.report_stage(inst.into(), refused, vuid, None, message)
            });
        }
    }

    /// For an instruction that takes derivatives. The quirk is about its need for a derivative
    /// group.
    #[inline]
    pub(crate) fn needs_derivatives(&self, inst: &Inst<'_>, quirk: Option<&'static quirks::Quirk>) {
        const FAULT: &str = "takes derivatives, so a compute, task or mesh entry point needs the \
                             DerivativeGroupQuadsKHR or DerivativeGroupLinearKHR execution mode";
        self.only_in(inst, FRAGMENT | COMPUTE | TASK_EXT | MESH_EXT);
        if self.function().stages.contains(NO_DERIVATIVE_GROUP) {
            self.report_stage(
                inst.into(),
                NO_DERIVATIVE_GROUP,
                None,
                quirk,
                format_args!("{} {FAULT}", inst.name()),
            );
        }
    }

    #[cold]
    fn report_stage(
        &self,
        place: Place,
        wrong: Stages,
        vuid: Option<Vuid>,
        quirk: Option<&'static quirks::Quirk>,
        fault: std::fmt::Arguments<'_>,
    ) {
        // One wrong execution model should not be told for every instruction that it does not suit.
        let breach =
            STAGE.vuid(vuid).overlooked(quirk).once((self.function().stages & wrong, vuid));
        self.show_entry_point(
            report!(self, place, breach, "{fault}"),
            self.function_index(),
            wrong,
        );
    }

    /// Shows how a function comes to run with one of some stages or traits.
    #[cold]
    pub(crate) fn show_entry_point(
        &self,
        draft: Draft<'m>,
        function: u32,
        any_of: Stages,
    ) -> Draft<'m> {
        draft.if_kept(|draft| {
            let around = &self.index.functions[function as usize];
            let wanted = (around.stages & any_of).first();
            let mut scratch = self.scratch();
            let callers = scratch.witnesses.entry(wanted).or_insert_with(|| {
                let mut callers = FirstCallers::default();
                callers.find(
                    self,
                    self.entry_points()
                        .iter()
                        .copied()
                        .filter(|entry| entry.traits.intersects(wanted)),
                );
                callers
            });

            let entry = callers.of(function).map_or(0, |entry| entry.at);
            draft
                .related(Place::instruction(entry), "this entry point reaches it")
                .related(Place::instruction(around.words.start), "in this function")
        })
    }
}
