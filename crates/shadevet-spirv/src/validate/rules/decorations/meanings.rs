//! What each decoration means for its target, whether it is given directly or through a group.

use std::fmt::Arguments;

use super::annotations::{TARGET, VALUE};
use crate::analysis::descriptors::DescriptorKind;
use crate::analysis::locations::{COMPONENTS, components_of};
use crate::analysis::marks::Marks;
use crate::analysis::usage::{Usage, Users};
use crate::grammar::decoration::*;
use crate::module::{Annotation, Image};
use crate::validate::prelude::*;
use crate::validate::rules::synchronization::execution_scope;

shadevet_core::rules! {
    Error CONFLICT = "spirv/decoration-conflict" {
        "A target has each of some decorations once at most, and not two that contradict each \
         other. Coherent and Volatile are not used under the Vulkan memory model."
        spec: "SPIR-V, 2.16.1 Universal Validation Rules",
        codes: ["VUID-StandaloneSpirv-Location-04915"],
        wrong: "OpMemberDecorate %S 0 RowMajor\nOpMemberDecorate %S 0 ColMajor\n\
                %S = OpTypeStruct %mat4v4float",
        right: "OpMemberDecorate %S 0 RowMajor\n%S = OpTypeStruct %mat4v4float",
    }
    Error COMPONENT = "spirv/component" {
        "Component goes on an input or output scalar or vector, which then fits in the four \
         components of its location. A 64-bit value takes two, and starts at 0 or 2."
        spec: "Vulkan, Standalone SPIR-V Validation",
        codes: [
            "VUID-StandaloneSpirv-Component-04920",
            "VUID-StandaloneSpirv-Component-04921",
            "VUID-StandaloneSpirv-Component-04922",
            "VUID-StandaloneSpirv-Component-04923",
            "VUID-StandaloneSpirv-Component-07703",
            "VUID-StandaloneSpirv-Component-10583",
        ],
        wrong: "OpDecorate %input_v3float Component 2",
        right: "OpDecorate %input_v3float Component 1",
    }
}

/// Decorations that rule each other out.
const EXCLUSIVE: &[(Decoration, Decoration)] = &[
    (Block, BufferBlock),
    (RowMajor, ColMajor),
    (Offset, OffsetIdEXT),
    (ArrayStride, ArrayStrideIdEXT),
    (Restrict, Aliased),
    (RestrictPointer, AliasedPointer),
    (FPFastMathMode, NoContraction),
    (NoPerspective, Flat),
    (Centroid, Sample),
    (Patch, Centroid),
    (Patch, Sample),
];

const MAY_REPEAT: [Decoration; 4] =
    [FuncParamAttr, UserSemantic, CacheControlLoadINTEL, CacheControlStoreINTEL];

pub(crate) fn check_module(cx: &Checker<'_>, usage: &mut Usage, marks: &mut Vec<u32>) {
    let table = &cx.index.decorations;
    if cx.has(capability::FloatControls2) {
        let users = usage.by_stage(cx);
        table.all().iter().for_each(|annotation| {
            Applied { cx, annotation }.check_against_fast_math_default(&users)
        });
    }

    let mut buffers = None;
    if table.uses(NonWritable) || table.uses(NonReadable) {
        let pointers = buffers.insert(Marks::new(cx, marks));
        cx.variables()
            .filter(is_buffer)
            .for_each(|buffer| pointers.set(buffer.inst.result().id(), 1));
    }

    for annotation in
        table.all().iter().filter(|found| found.is_repeat || has_rules(cx, found.kind))
    {
        Applied { cx, annotation }.check(buffers.as_ref());
    }
    for annotation in table.unindexed() {
        Applied { cx, annotation }.check_repeat();
    }
}

/// The commonest decorations have no rule of their own, so there is nothing to do unless they
/// repeat.
#[inline]
fn has_rules(cx: &Checker<'_>, kind: Decoration) -> bool {
    match kind {
        Alignment | FuncParamAttr | LinkageAttributes | DescriptorSet | Binding | MatrixStride
        | ColMajor | SpecId | BuiltIn | NoContraction | Constant => false,
        Offset | ArrayStride => cx.has(capability::DescriptorHeapEXT),
        _ => true,
    }
}

fn is_buffer(variable: &Variable<'_>) -> bool {
    let block = variable.data.without_array();
    let is_marked = if variable.storage == storage_class::StorageBuffer {
        block.decorations().has(Block)
    } else {
        block.is_block()
    };
    is_marked
        && matches!(
            DescriptorKind::of(block, variable.storage),
            Some(DescriptorKind::UniformBuffer | DescriptorKind::StorageBuffer)
        )
}

/// A decoration on its target.
struct Applied<'m> {
    cx: &'m Checker<'m>,
    annotation: &'m Annotation,
}

impl<'m> Applied<'m> {
    fn target(&self) -> Inst<'m> {
        self.cx.m.definition(self.annotation.target.id)
    }

    #[cold]
    fn refuse(&self, breach: impl Breaks, fault: Arguments<'_>) -> Draft<'m> {
        let Annotation { kind, target, .. } = *self.annotation;
        report!(
            self.cx,
            self.annotation.operand(self.cx),
            breach,
            "{target} is decorated {kind}, {fault}"
        )
        .related(self.target(), "the target")
    }

    #[inline]
    fn require_target(&self, suits: bool, wanted: &str) -> bool {
        if !suits {
            self.refuse(&TARGET, format_args!("which goes only on {wanted}"));
        }
        suits
    }

    #[inline]
    fn check_repeat(&self) -> Draft<'m> {
        if !self.annotation.is_repeat || MAY_REPEAT.contains(&self.annotation.kind) {
            return Draft::DROPPED;
        }
        let takes_ids = self.cx.inst(self.annotation.at).opcode == op::DecorateId;
        self.refuse(
            CONFLICT.overlooked_if(takes_ids, &quirks::REPEATED_ID_DECORATION),
            format_args!("but already was"),
        )
    }

    /// `buffers` marks the pointer types of uniform and storage buffers.
    fn check(&self, buffers: Option<&Marks<'_>>) {
        let cx = self.cx;
        let Annotation { kind, target, .. } = *self.annotation;
        if cx.is_broken(target.id) {
            return;
        }

        let others = target.decorations(cx);
        self.check_repeat()
            .if_kept(|draft| draft.related(others.place(kind), "first decorated here"));
        let pairs = if others.has_several() { EXCLUSIVE } else { &[] };
        for &(_, other) in pairs.iter().filter(|&&(own, other)| own == kind && others.has(other)) {
            self.refuse(
                CONFLICT.overlooked(quirks::conflict_of(kind)),
                format_args!("which rules out its {other}"),
            )
            .related(others.place(other), "decorated here");
        }

        let def = cx.def(target.id);
        let is_built_in_variable = !target.is_member() && def.is_variable() && others.has(BuiltIn);
        match kind {
            _ if def.opcode == op::DecorationGroup => {}
            RelaxedPrecision => {
                _ = self.require_target(
                    target.is_member() || !def.has(Flags::TYPE),
                    "values and struct members, not types",
                )
            }
            Coherent | Volatile if cx.memory_model() == memory_model::Vulkan => {
                _ = self
                    .refuse(&CONFLICT, format_args!("which the Vulkan memory model does not have"))
            }
            Location | Component if cx.is_vulkan() && is_built_in_variable => {
                _ = self
                    .refuse(CONFLICT.vuid(vuid::Location_04915), format_args!("but is a built-in"))
            }
            Location => {
                _ = self.require_target(
                    target.is_member() || def.opcode == op::Variable,
                    "variables and struct members",
                )
            }
            Component => self.check_component(),
            Block | BufferBlock => {
                _ = self.require_target(def.opcode == op::TypeStruct, "struct types")
            }
            NonWritable | NonReadable if !target.is_member() => self.check_access(buffers),
            Uniform | UniformId => self.check_uniform(),
            NoSignedWrap | NoUnsignedWrap | FPRoundingMode if cx.is_suspect(target.id) => {}
            NoSignedWrap | NoUnsignedWrap => {
                let may_wrap = matches!(
                    def.opcode,
                    op::IAdd
                        | op::ISub
                        | op::IMul
                        | op::ShiftLeftLogical
                        | op::SNegate
                        | op::ExtInst
                        | op::ExtInstWithForwardRefsKHR
                );
                self.require_target(
                    may_wrap,
                    "additions, subtractions, multiplications, left shifts and negations of \
                     integers",
                );
            }
            FPRoundingMode => self.check_rounding(),
            _ => {}
        }
    }

    fn check_uniform(&self) {
        let is_value = !self.cx.type_of(self.annotation.target.id).is(Class::NOTHING | Class::VOID);
        if self.require_target(is_value, "values that are not void")
            && self.annotation.kind == UniformId
        {
            let _ = execution_scope(self.cx, self.annotation.operand(self.cx).following());
        }
    }

    fn check_component(&self) {
        let cx = self.cx;
        let Annotation { target, value, .. } = *self.annotation;
        let pointer = cx.type_of(target.id);
        let is_interface =
            pointer.points_into(storage_class::Input) || pointer.points_into(storage_class::Output);
        if !(is_interface || target.is_member() || self.target().opcode == op::FunctionParameter) {
            self.refuse(&COMPONENT, format_args!("which goes only on inputs and outputs"));
            return;
        }
        if !cx.is_vulkan() {
            return;
        }

        let data = target.member_type(cx).unwrap_or(pointer.pointee());
        let ty = if data.is(Class::RUNTIME_ARRAY) { data } else { data.without_arrays() };
        let is_wide = ty.width == 64;
        let runs_past = value.saturating_add(components_of(ty).unwrap_or(0)) > COMPONENTS;
        let (vuid, fault) = match () {
            () if !ty.is(Class::NUMBERS) => {
                (vuid::Component_10583, "is not a scalar or a vector of numbers")
            }
            () if value >= COMPONENTS => (vuid::Component_04920, "components go only up to 3"),
            () if is_wide && ty.count > 2 => {
                (vuid::Component_07703, "is too large for one location")
            }
            () if is_wide && value % 2 == 1 => {
                (vuid::Component_04923, "a 64-bit value must start at component 0 or 2")
            }
            () if runs_past => (
                if is_wide { vuid::Component_04922 } else { vuid::Component_04921 },
                "runs past the location's fourth component",
            ),
            () => return,
        };

        let is_narrow = vuid == vuid::Component_04921 && ty.width < 16;
        self.refuse(
            COMPONENT.vuid(vuid).overlooked_if(is_narrow, &quirks::NARROW_COMPONENT),
            format_args!("with the value {value} for {ty}, but {fault}"),
        );
    }

    fn check_access(&self, buffers: Option<&Marks<'_>>) {
        let target = self.target();
        let pointer = target.result().ty();
        let variable = Variable::declared_by(target);
        let is_variable = variable.is_some();
        let data = variable.map_or(pointer.pointee(), |variable| variable.data).without_array();
        let is_read_only = self.annotation.kind == NonWritable;
        let suits_own_variables = is_read_only && self.cx.minor >= 4;
        let is_memory_object =
            pointer.is(Class::POINTER) && (is_variable || target.opcode == op::FunctionParameter);

        let suits = match pointer.storage {
            _ if target.opcode == op::RawAccessChainNV => true,
            _ if target.opcode == op::BufferPointerEXT => {
                !is_read_only || pointer.storage != storage_class::Uniform
            }
            _ if !is_memory_object => false,
            storage_class::Function | storage_class::Private
                if is_variable && suits_own_variables =>
            {
                true
            }
            storage_class::TileAttachmentQCOM => is_variable,
            storage_class::UniformConstant if data.is(Class::IMAGE) => Image::of(data).is_storage(),
            storage_class::UniformConstant => data.is(Class::TENSOR),
            _ => buffers.is_some_and(|buffers| buffers.get(pointer.id) != 0),
        };
        let wanted = if suits_own_variables {
            "storage images, tensors and buffers, and Function and Private variables"
        } else {
            "storage images, tensors and buffers"
        };
        self.require_target(suits, wanted);
    }

    fn check_rounding(&self) {
        let cx = self.cx;
        let target = self.target();
        let is_divide_or_root = target.opcode == op::FDiv
            || target.extended() == Some((InstructionSet::OpenCl, opencl::sqrt));
        let converts = matches!(target.opcode, op::ConvertFToU..=op::ConvertUToF | op::FConvert);
        let rounds = converts || (is_divide_or_root && cx.has(capability::RoundedDivideSqrtINTEL));

        let suits = if cx.has(capability::Shader) {
            self.require_target(target.opcode == op::FConvert, "OpFConvert")
        } else {
            self.require_target(
                rounds || !cx.has(capability::Kernel),
                "conversions to or from floats",
            )
        };
        if suits
            && cx.is_vulkan()
            && !matches!(
                self.annotation.value.into(),
                fp_rounding_mode::RTE | fp_rounding_mode::RTZ
            )
        {
            self.refuse(
                VALUE.vuid(vuid::FPRoundingMode_04675),
                format_args!("but Vulkan has only RTE and RTZ"),
            );
        }
    }

    /// The default that an entry point sets rules out the older ways of asking for, or refusing,
    /// fast math.
    fn check_against_fast_math_default(&self, users: &Users<'_>) {
        let cx = self.cx;
        let Annotation { kind, value, target, .. } = *self.annotation;
        let asks_for_fast = kind == FPFastMathMode && value & fp_fast_math_mode::Fast.word() != 0;
        if kind != NoContraction && !asks_for_fast {
            return;
        }

        let def = cx.def(target.id);
        let functions = cx.functions();
        let around =
            functions.get(functions.partition_point(|function| function.words.end <= def.at));
        let reaching = around
            .filter(|found| found.words.contains(&def.at))
            .map_or(users.stages_of(target.id), |found| found.stages);
        if reaching.contains(stages::FAST_MATH_DEFAULT) && !def.has(Flags::TYPE) {
            self.refuse(
                &CONFLICT,
                format_args!("which an entry point with FPFastMathDefault may not use"),
            );
        }
    }
}

/// Called for each use of an `OpFConvert` that has a rounding mode.
pub(crate) fn check_rounded_use(cx: &Checker<'_>, rounded: Operand<'_>) {
    use storage_class::{Input, Output, PhysicalStorageBuffer, PushConstant, StorageBuffer};
    let inst = rounded.inst;
    let is_exempt = inst.opcode == op::FConvert
        || inst.extended().is_some_and(|(set, _)| set.is_non_semantic());
    if is_exempt || !cx.has(capability::Shader) || !cx.is_in_function() {
        return;
    }

    let view::Store { pointer, object, .. } = inst.view();
    let is_stored = inst.opcode == op::Store && rounded.word == object.word;
    let is_shared = matches!(
        pointer.ty().storage,
        StorageBuffer
            | PhysicalStorageBuffer
            | storage_class::Uniform
            | PushConstant
            | Input
            | Output
    );
    let stored =
        if pointer.ty().is(Class::UNTYPED_POINTER) { object.ty() } else { pointer.ty().pointee() };
    if !(is_stored && is_shared && FLOATS.bits(16).admits(stored)) {
        report!(
            cx,
            rounded,
            TARGET,
            "{rounded} has an FPRoundingMode, so it may only be stored as 16-bit floats to a \
             buffer or an output"
        )
        .origin(rounded);
    }
}
