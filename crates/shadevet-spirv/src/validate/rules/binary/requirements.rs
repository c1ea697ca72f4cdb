//! Capabilities, extensions and versions: what enables an instruction or an operand.

use std::fmt::Display;

use super::environments::MEMORY_MODEL;
use crate::analysis::needs::{self, STORAGE_16_BIT, is_available};
use crate::module::Module;
use crate::validate::prelude::*;

shadevet_core::rules! {
    Error MISSING_CAPABILITY = "spirv/missing-capability" {
        "A module declares the capabilities that its instructions, operands and types need."
        spec: "SPIR-V, 2.1 Language Capabilities",
        codes: [
            "VUID-StandaloneSpirv-TileAttachmentQCOM-10689",
            "VUID-StandaloneSpirv-NonCoherentTileAttachmentReadQCOM-10690",
            "VUID-StandaloneSpirv-TileShadingRateQCOM-10691",
        ],
        wrong: "OpCapability Int64\n\
                %x = OpAtomicIIncrement %ulong %workgroup_ulong %uint_2 %uint_0",
        right: "OpCapability Int64Atomics\n\
                %x = OpAtomicIIncrement %ulong %workgroup_ulong %uint_2 %uint_0",
    }
    Error MISSING_EXTENSION = "spirv/missing-extension" {
        "A module declares the extensions that it uses, unless its version of SPIR-V has taken \
         them in."
        spec: "SPIR-V, 2.1 Language Capabilities",
        options: "--target-env spv1.0",
        wrong: "OpCapability DrawParameters",
        right: "OpCapability DrawParameters\nOpExtension \"SPV_KHR_shader_draw_parameters\"",
    }
    Error VERSION = "spirv/version" {
        "An instruction, operand or extension is used only in the versions of SPIR-V that have it."
        spec: "SPIR-V, 2.22 Unified SPIR-V",
        options: "--target-env spv1.3",
        wrong: "%S = OpTypeStruct %int\n%T = OpTypeStruct %int\n%y = OpCopyLogical %S %some_T",
        right: "%S = OpTypeStruct %int\n%y = OpCopyObject %S %some_S",
    }
}

pub(crate) const ROWS: &[Row] = &[
    irregular(&[op::Extension], extension_version),
    irregular(&[op::SamplerImageAddressingModeNV], handle_width),
];

/// The extensions that build on a later version than 1.0.
const EXTENSION_VERSIONS: &[(u8, &[Extension])] = &[
    (
        3,
        &[
            extension::SPV_KHR_vulkan_memory_model,
            extension::SPV_QCOM_cooperative_matrix_conversion,
        ],
    ),
    (
        4,
        &[extension::SPV_KHR_workgroup_memory_explicit_layout, extension::SPV_KHR_opacity_micromap],
    ),
    (4, &[extension::SPV_EXT_mesh_shader, extension::SPV_EXT_shader_invocation_reorder]),
    (
        4,
        &[
            extension::SPV_NV_shader_invocation_reorder,
            extension::SPV_NV_cluster_acceleration_structure,
        ],
    ),
    (4, &[extension::SPV_NV_linear_swept_spheres]),
    (4, &[extension::SPV_QCOM_image_processing, extension::SPV_QCOM_image_processing2]),
];

fn extension_version(cx: &Checker<'_>, inst: &Inst<'_>) -> Checked {
    let view::Extension { name } = inst.view();
    for &(since, extensions) in EXTENSION_VERSIONS.iter().filter(|(since, _)| cx.minor < *since) {
        for extension in extensions.iter().filter(|&&extension| cx.has_extension(extension)) {
            ensure!(
                cx,
                !name.bytes().eq(extension.name().bytes()),
                name,
                VERSION,
                "{extension} needs SPIR-V 1.{since}, but the module is 1.{}",
                cx.minor
            );
        }
    }
    Ok(())
}

fn handle_width(cx: &Checker<'_>, inst: &Inst<'_>) -> Checked {
    let view::SamplerImageAddressingModeNV { bit_width } = inst.view();
    ensure!(
        cx,
        matches!(bit_width.get(), 32 | 64),
        bit_width,
        MEMORY_MODEL,
        "handles have {bit_width} bits, but must have 32 or 64"
    );
    Ok(())
}

pub(crate) fn check_module(cx: &Checker<'_>) {
    let lacks_width = cx.has(capability::BindlessTextureNV) && cx.handle_width().is_none();
    check!(
        cx,
        !lacks_width,
        Place::MODULE,
        MEMORY_MODEL,
        "BindlessTextureNV needs an OpSamplerImageAddressingModeNV after OpMemoryModel"
    );
}

impl Checker<'_> {
    /// Reports, once, that the module has none of the capabilities. `what` names what needs them.
    #[inline]
    pub(crate) fn needs(
        &self,
        place: impl Into<Place>,
        capabilities: &[Capability],
        what: impl Display,
    ) {
        if !self.has_any(capabilities) {
            report_capability(self, place.into(), capabilities, &what, None);
        }
    }
}

#[cold]
fn report_capability(
    cx: &Checker<'_>,
    place: Place,
    capabilities: &[Capability],
    what: &dyn Display,
    vuid: Option<Vuid>,
) {
    let first = capabilities[0];
    let unavailable =
        first.spec().map(|known| &known.requires).filter(|requires| !is_available(cx, requires));

    let draft = report!(
        cx,
        place,
        MISSING_CAPABILITY.vuid(vuid).once(first),
        "{what} needs the {} capability",
        any_of(capabilities)
    );
    match unavailable.and_then(|requires| requires.extensions.first()) {
        Some(extension) => {
            draft.help(format_args!("add `OpCapability {first}` and `OpExtension \"{extension}\"`"))
        }
        None => draft.help(format_args!("add `OpCapability {first}`")),
    };
}

#[cold]
fn report_unavailable(
    cx: &Checker<'_>,
    place: Place,
    name: &'static str,
    requires: &'static Requirements,
) {
    let minor = cx.minor;
    let Requirements { since, until, extensions, .. } = *requires;
    if minor > until {
        report!(
            cx,
            place,
            VERSION.once(name),
            "{name} was removed after SPIR-V 1.{until}, and the module is 1.{minor}"
        );
        return;
    }
    let Some(first) = extensions.first() else {
        report!(
            cx,
            place,
            VERSION.once(name),
            "{name} needs SPIR-V 1.{since}, but the module is 1.{minor}"
        );
        return;
    };

    let breach = MISSING_EXTENSION.once(first);
    let draft = if since == NEVER {
        report!(cx, place, breach, "{name} needs the extension {}", either(extensions))
    } else {
        report!(
            cx,
            place,
            breach,
            "{name} needs SPIR-V 1.{since} or the extension {}, but the module is 1.{minor}",
            either(extensions)
        )
    };
    draft.help(format_args!("add `OpExtension \"{first}\"`"));
}

/// Called for the first instruction with each opcode.
#[cold]
pub(crate) fn check_opcode(cx: &Checker<'_>, opcode: u16, place: Place) {
    let Some(Instruction { name, requires, .. }) = instruction(opcode) else { return };
    let is_amd_group = (op::GroupIAddNonUniformAMD..=op::GroupSMaxNonUniformAMD).contains(&opcode);
    if is_amd_group && cx.has_extension(extension::SPV_AMD_shader_ballot) {
        return;
    }

    let has_capability = !requires.capabilities.is_empty();
    if has_capability {
        cx.needs(place, requires.capabilities, name);
    }

    // An instruction's own capability vouches for its version. OpTerminateInvocation needs only
    // Shader.
    let is_vouched_for =
        has_capability && opcode != op::TerminateInvocation && cx.minor <= requires.until;
    if !is_vouched_for && !is_available(cx, requires) {
        report_unavailable(cx, place, name, requires);
    }
}

/// Whether the module has all that the grammar asks for an enumerant, and the environment asks no
/// more.
#[inline(always)]
pub(crate) fn is_enabled(m: &Module<'_>, kind: Kind, enumerant: &Enumerant) -> bool {
    needs::are_met(m, &enumerant.requires) && !asks_more_than_grammar(kind as usize, enumerant)
}

/// Whether some environment asks more of an enumerant than the grammar does. The kind is given by
/// its number.
pub(crate) const fn asks_more_than_grammar(kind: usize, enumerant: &Enumerant) -> bool {
    kind == Kind::Decoration as usize && enumerant.value == decoration::FPRoundingMode.word()
}

fn is<T: Enumerated>(kind: Kind, enumerant: &Enumerant, value: T) -> bool {
    kind == T::KIND && enumerant.value == value.into()
}

pub(crate) fn check_enumerant(
    cx: &Checker<'_>,
    operand: Operand<'_, u32>,
    kind: Kind,
    enumerant: &'static Enumerant,
) {
    // Compilers declare whole blocks of built-ins, of which a shader uses only some.
    let is_declared_anyway = [built_in::PointSize, built_in::ClipDistance, built_in::CullDistance]
        .into_iter()
        .any(|value| is(kind, enumerant, value));
    let is_plain_group_operation =
        kind == Kind::GroupOperation && enumerant.value <= group_operation::ExclusiveScan.word();
    if is_declared_anyway
        || (is_plain_group_operation && cx.has_extension(extension::SPV_AMD_shader_ballot))
    {
        return;
    }

    let capabilities = match kind {
        _ if cx.is_vulkan() && is(kind, enumerant, decoration::FPRoundingMode) => STORAGE_16_BIT,
        // A capability brings those that it lists.
        Kind::Capability => &[],
        _ => enumerant.requires.capabilities,
    };

    if !capabilities.is_empty() && !cx.has_any(capabilities) {
        let vuid = match () {
            () if is(kind, enumerant, storage_class::TileAttachmentQCOM) => {
                Some(vuid::TileAttachmentQCOM_10689)
            }
            () if is(kind, enumerant, execution_mode::NonCoherentTileAttachmentReadQCOM) => {
                Some(vuid::NonCoherentTileAttachmentReadQCOM_10690)
            }
            () if is(kind, enumerant, execution_mode::TileShadingRateQCOM) => {
                Some(vuid::TileShadingRateQCOM_10691)
            }
            () => None,
        };
        report_capability(
            cx,
            operand.into(),
            capabilities,
            &format_args!("{} {}", kind.spec().name, enumerant.name),
            vuid,
        );
    } else if !is_available(cx, &enumerant.requires) {
        report_unavailable(cx, operand.into(), enumerant.name, &enumerant.requires);
    }
}
