//! What every use of an id must meet: the id is defined, in time, where the use can see it, and is
//! the right kind of thing. The usual use passes at a glance (`glance.rs`); a flag or a block that
//! is out of sight sends the rest here.

use std::ops::Range;

use super::glance::{Snag, is_alias_scope};
use super::plan::{self, Plan};
use super::walk::Walker;
use super::{Breaks, Bypass};
use crate::grammar::{InstructionSet, debug_info, op};
use crate::module::view::opencl_debug_info as debug;
use crate::module::{Flags, GLOBAL_BLOCK, Id, Inst, Operand, Place, Section, view};
use crate::validate::rules::binary::restricted;
use crate::validate::rules::entry_points::stages::check_storage_stage;
use crate::validate::rules::memory::pointers;

shadevet_core::rules! {
    Error UNDEFINED_ID = "spirv/undefined-id" {
        "Every id that an instruction uses is the result of some instruction."
        spec: "SPIR-V, 2.16.1 Universal Validation Rules",
        wrong: "%y = OpFNegate %float %x",
        right: "%x = OpUndef %float\n%y = OpFNegate %float %x",
    }
    Error FORWARD_REFERENCE = "spirv/forward-reference" {
        "An id is defined before it is used. The exceptions are labels, called functions, the \
         operands of OpPhi, the targets of names, annotations and modes, and pointer types \
         declared with OpTypeForwardPointer."
        spec: "SPIR-V, 2.4 Logical Layout",
        wrong: "%y = OpFNegate %float %x\n%x = OpFNegate %float %float_1",
        right: "%x = OpFNegate %float %float_1\n%y = OpFNegate %float %x",
    }
    Error ID_KIND = "spirv/id-kind" {
        "A result type is a type, and an operand that stands for a value is a value: not a type, a \
         label, a string or the result of a non-semantic instruction."
        spec: "SPIR-V, 2.16.1 Universal Validation Rules",
        wrong: "%x = OpFNegate %float %float",
        right: "%x = OpFNegate %float %float_1",
    }
    Error DOMINANCE = "spirv/dominance" {
        "A definition dominates its uses: every path from the function's start to a use goes \
         through the definition. For OpPhi, the use counts as being at the end of the parent \
         block."
        spec: "SPIR-V, 2.16.1 Universal Validation Rules",
        wrong: "OpSelectionMerge %end None\nOpBranchConditional %true %then %end\n\
                %then = OpLabel\n%x = OpFNegate %float %float_1\nOpBranch %end\n%end = OpLabel\n\
                %y = OpFNegate %float %x",
        right: "%x = OpFNegate %float %float_1\nOpSelectionMerge %end None\n\
                OpBranchConditional %true %then %end\n%then = OpLabel\nOpBranch %end\n\
                %end = OpLabel\n%y = OpFNegate %float %x",
    }
}

impl<'m> Walker<'_, 'm> {
    #[inline(always)]
    pub(super) fn use_ids(
        &mut self,
        inst: &Inst<'m>,
        words: Range<usize>,
        plan: &Plan,
        notices: Flags,
    ) {
        for word in words {
            let operand: Operand<'m> = inst.operand_at(word);
            match self.glance(operand.def(), operand, plan, notices) {
                Ok(()) => {}
                Err(Snag::Watched(_)) => self.use_watched(operand.id(), operand.into()),
                Err(Snag::Other) => self.use_unusual_id(inst.operand_at(word), notices),
            }
        }
    }

    #[inline]
    pub(super) fn use_result_type(&mut self, inst: &Inst<'m>, notices: Flags) {
        let result = inst.result();
        match Self::glance_at_type(result.def(), result, notices) {
            Ok(()) => {}
            Err(Snag::Watched(_)) => self.use_watched(result.id(), result.into()),
            Err(Snag::Other) => self.use_unusual_result_type(inst, notices),
        }
    }

    #[inline(never)]
    fn use_unusual_result_type(&mut self, inst: &Inst<'m>, notices: Flags) {
        let result = inst.result();
        let def = result.def();
        if !def.exists() || def.at >= inst.at {
            self.report_unavailable(result);
        } else if def.has(Flags::TYPE) {
            self.use_unusual_id(result, notices);
            if def.has(notices & Flags::POINTER) {
                pointers::check_result(self.cx, inst);
            }
        } else {
            let origin = result.definition();
            report!(
                self.cx,
                result,
                ID_KIND,
                "the result type {result} comes from {}, so it is not a type",
                origin.name()
            )
            .related(origin, "defined here");
            self.is_sound = false;
        }

        if !self.is_sound && inst.defined().def().at == inst.at {
            self.cx.mark_broken(inst.defined().id());
        }
    }

    #[inline(never)]
    fn use_unusual_id(&mut self, operand: Operand<'m>, notices: Flags) {
        let def = operand.def();
        let is_forward = def.at >= operand.inst.at;
        if !def.exists() || (is_forward && !may_refer_forward(operand)) {
            return self.report_unavailable(operand);
        }

        if self.cx.is_broken(operand.id()) {
            self.is_sound = false;
        } else if def.has(notices) {
            self.check_flags(operand, def.flags() & notices, is_forward);
        }

        if def.has(Flags::UNUSED) {
            self.use_watched(operand.id(), operand.into());
        } else if !self.is_visible(def)
            && self.cx.is_in_function()
            && operand.inst.opcode != op::Phi
        {
            self.report_invisible(operand);
        }
    }

    fn check_flags(&mut self, operand: Operand<'m>, flags: Flags, is_forward: bool) {
        let is_no_value = flags.intersects(Flags::TYPE | Flags::UNTYPED | Flags::NON_SEMANTIC);
        if is_no_value && !is_forward && !is_alias_scope(operand.inst.opcode, operand.def()) {
            return self.report_kind(operand, flags);
        }

        if flags.intersects(Flags::RESTRICTED | Flags::FUNCTION) {
            restricted::check_use(self.cx, operand);
        }
        if flags.contains(Flags::SMALL) {
            self.cx.report_small(operand, operand.ty());
        }
        if flags.contains(Flags::POINTER) && !operand.def().has(Flags::TYPE) {
            pointers::check_operand(self.cx, operand);
        }
    }

    /// Has the first use of a global in each function noted.
    #[inline]
    pub(super) fn watch(&self, id: Id) {
        let def = self.m.def(id);
        if def.block == GLOBAL_BLOCK {
            def.note(Flags::UNUSED, true);
        }
    }

    /// Records a function's first use of a global, or that one global is made from another.
    #[inline(never)]
    pub(super) fn use_watched(&mut self, id: Id, place: Place) {
        let at = place.at;
        if self.cx.is_in_function() {
            self.m.def(id).note(Flags::UNUSED, false);
            self.usage.add_use(id, at);
            check_storage_stage(self.cx, id, place);
        } else if let Some(result) = self.m.inst(at).any_result().filter(|own| own.def().at == at) {
            self.watch(result.id());
            self.usage.add_link(result.id(), id);
        }
    }

    #[cold]
    fn report_unavailable(&mut self, operand: Operand<'m>) {
        self.is_sound = false;
        let id = operand.id();
        if operand.def().exists() {
            report!(
                self.cx,
                operand,
                FORWARD_REFERENCE.once(id),
                "{id} is used before it is defined"
            )
            .related(operand.definition(), "defined here");
        } else if self.m.is_whole() {
            report!(self.cx, operand, UNDEFINED_ID.once(id), "{id} is never defined")
                .label("no instruction has this result");
        }
    }

    #[cold]
    fn report_kind(&mut self, operand: Operand<'m>, flags: Flags) {
        self.is_sound = false;
        let inst = operand.inst;
        // Several such operands in one instruction most likely mean one wrong opcode.
        if self.cx.findings.last_at(inst.at).is_some_and(|last| last.rule == &ID_KIND) {
            return;
        }

        let kind = move || match flags {
            _ if flags.contains(Flags::TYPE) => "is a type".to_owned(),
            _ if flags.contains(Flags::UNTYPED) => {
                format!("comes from {}", operand.definition().name())
            }
            _ => "comes from a non-semantic instruction".to_owned(),
        };
        report!(
            self.cx,
            operand,
            ID_KIND.once(operand.id()),
            "{operand} {}, but {} needs a value here",
            kind(),
            inst.name()
        )
        .origin(operand);
    }

    #[cold]
    fn report_invisible(&mut self, operand: Operand<'m>) {
        let cx = self.cx;
        let block = operand.def().block;
        let label = |block: u32| cx.inst(cx.index.blocks[block as usize].label);
        let defined_in = label(block);
        let used_in = label(cx.block());

        let is_in_dead_code = defined_in.exists() && !self.flow.is_reachable(cx.block());
        let is_misplaced = plan::of(operand.inst.opcode).shape.section < Section::Globals;
        if is_in_dead_code
            || is_misplaced
            || cx.function().is_malformed
            || self.structure.excuses(cx, operand)
        {
            return;
        }

        let breach = DOMINANCE.once(operand.id());
        let draft = if cx.function().blocks.contains(&block) {
            let (from, to) = (defined_in.declared(), used_in.declared());
            report!(
                cx,
                operand,
                breach,
                "{operand} is defined in block {from}, which does not dominate its use in \
                 block {to}"
            )
            .help(
                "define the value where every path to the use passes, or merge its versions \
                 with OpPhi",
            )
            .related(used_in, "a path reaches this block without the definition")
        } else {
            report!(cx, operand, breach, "{operand} belongs to another function")
        };
        let bypass = Bypass { avoided: block, target: cx.block(), stray: None };
        cx.findings.note_bypass(draft.origin(operand), bypass);
    }
}

fn may_refer_forward(operand: Operand<'_>) -> bool {
    let inst = operand.inst;
    let plan = plan::of(inst.opcode);
    if plan.forward_from != 0 {
        return plan.may_refer_forward(operand.word);
    }

    let [first, second, third] = inst.first_inputs();
    let function = match inst.opcode {
        op::FunctionCall
        | op::GetKernelWorkGroupSize
        | op::GetKernelPreferredWorkGroupSizeMultiple
        | op::GetKernelMaxNumSubgroups => first,
        op::GetKernelNDrangeSubGroupCount
        | op::GetKernelNDrangeMaxSubGroupSize
        | op::GetKernelLocalSizeForSubgroupCount
        | op::CooperativeMatrixPerElementOpEXT => second,
        op::CooperativeMatrixReduceEXT => third,
        op::EnqueueKernel => inst.view::<view::EnqueueKernel<'_>>().invoke,
        // Its decode functions come after two masks.
        op::CooperativeMatrixLoadTensorNV => {
            return operand.word
                > inst.view::<view::CooperativeMatrixLoadTensorNV<'_>>().memory_operand.word + 1;
        }
        op::ExtInstWithForwardRefsKHR => return operand.word > second.word,
        op::ExtInst => return is_later_debug_part(operand),
        _ => {
            let is_announced =
                inst.m.index.forward_declaration(operand.id()).is_some_and(|at| at < inst.at);
            return plan.shape.result_flags.contains(Flags::TYPE)
                && is_announced
                && operand.def().at != inst.at;
        }
    };
    operand.word == function.word
}

/// The debug sets that predate forward references let a function and a composite's members come
/// later.
fn is_later_debug_part(operand: Operand<'_>) -> bool {
    let inst = operand.inst.embedded();
    let debug::DebugTypeComposite { members, .. } = inst.view();
    match inst.extended() {
        Some((
            InstructionSet::DebugInfo | InstructionSet::OpenClDebugInfo,
            debug_info::DebugFunction,
        )) => operand.word == inst.view::<debug::DebugFunction<'_>>().function.word,
        Some((InstructionSet::OpenClDebugInfo, debug_info::DebugTypeComposite)) => {
            operand.word >= members.at(0).word
        }
        // The older set's composites have no linkage name.
        Some((InstructionSet::DebugInfo, debug_info::DebugTypeComposite)) => {
            operand.word + 1 >= members.at(0).word
        }
        _ => false,
    }
}
