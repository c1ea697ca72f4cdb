//! NonSemantic.Shader.DebugInfo and OpenCL.DebugInfo.100. They number their instructions alike, and
//! differ mainly in that the first passes numbers as constants where the second has literals.

mod positions;
mod signatures;

use self::signatures::Demand;
use crate::grammar::InstructionSet::ShaderDebugInfo;
use crate::grammar::shader_debug_info::*;
use crate::module::Module;
use crate::module::view::{opencl_debug_info as opencl_view, shader_debug_info as shader_view};
use crate::validate::prelude::*;

shadevet_core::rules! {
    Error DEBUG_OPERAND = "spirv/debug-operand" {
        "A debug instruction gives void, and each operand is what the set says: a string, a \
         constant, a debug type, a scope or a particular debug instruction."
        spec: "NonSemantic.Shader.DebugInfo.100; OpenCL.DebugInfo.100",
        wrong: "%debug = OpExtInstImport \"NonSemantic.Shader.DebugInfo.100\"\n\
                %s = OpExtInst %void %debug DebugSource %uint_1",
        right: "%debug = OpExtInstImport \"NonSemantic.Shader.DebugInfo.100\"\n\
                %file = OpString \"a.comp\"\n%s = OpExtInst %void %debug DebugSource %file",
    }
    Error DEBUG_POSITION = "spirv/debug-position" {
        "Lines count from 1, a range runs forward, and a position lies within the source text, \
         where that is embedded."
        spec: "NonSemantic.Shader.DebugInfo.100, DebugLine",
        wrong: "%debug = OpExtInstImport \"NonSemantic.Shader.DebugInfo.100\"\n\
                %file = OpString \"a.comp\"\n%s = OpExtInst %void %debug DebugSource %file\n\
                %l = OpExtInst %void %debug DebugLine %s %uint_2 %uint_1 %uint_0 %uint_0",
        right: "%debug = OpExtInstImport \"NonSemantic.Shader.DebugInfo.100\"\n\
                %file = OpString \"a.comp\"\n%s = OpExtInst %void %debug DebugSource %file\n\
                %l = OpExtInst %void %debug DebugLine %s %uint_1 %uint_2 %uint_0 %uint_0",
    }
}

/// One debug instruction under check.
struct Call<'a, 'm> {
    cx: &'a Checker<'m>,
    inst: Inst<'m>,
    set: InstructionSet,
    number: u32,
}

#[inline(always)]
pub(super) fn check<'m>(
    cx: &Checker<'m>,
    inst: &Inst<'m>,
    set: InstructionSet,
    number: u32,
) -> Checked {
    // The commonest get a copy each, in which their demands are constants.
    let copy = match (set, number) {
        (ShaderDebugInfo, DebugLine) => check_shader::<DebugLine>,
        (ShaderDebugInfo, DebugScope) => check_shader::<DebugScope>,
        (ShaderDebugInfo, DebugDeclare) => check_shader::<DebugDeclare>,
        (ShaderDebugInfo, DebugLocalVariable) => check_shader::<DebugLocalVariable>,
        (ShaderDebugInfo, DebugGlobalVariable) => check_shader::<DebugGlobalVariable>,
        (ShaderDebugInfo, DebugTypeMember) => check_shader::<DebugTypeMember>,
        _ => return check_any(cx, inst.m, inst.words, inst.at, set, number),
    };
    copy(cx, inst.m, inst.words, inst.at)
}

/// Given an instruction in parts, the compiler knows that they do not change.
#[inline(never)]
fn check_shader<'m, const NUMBER: u32>(
    cx: &Checker<'m>,
    m: &'m Module<'m>,
    words: &'m [u32],
    at: u32,
) -> Checked {
    let inst = Inst::with_opcode(m, words, at, op::ExtInst).embedded();
    Call { cx, inst, set: ShaderDebugInfo, number: NUMBER }.check::<true>()
}

#[inline(never)]
fn check_any<'m>(
    cx: &Checker<'m>,
    m: &'m Module<'m>,
    words: &'m [u32],
    at: u32,
    set: InstructionSet,
    number: u32,
) -> Checked {
    let inst = Inst::with_opcode(m, words, at, op::ExtInst).embedded();
    Call { cx, inst, set, number }.check::<false>()
}

fn is_debug_variable(operand: Operand<'_>) -> bool {
    matches!(operand.def().as_debug_instruction(), Some(DebugGlobalVariable | DebugLocalVariable))
}

impl<'m> Call<'_, 'm> {
    /// Only where the instruction's number is a constant does its signature fold away.
    #[inline(always)]
    fn check<const IS_CONSTANT: bool>(&self) -> Checked {
        self.cx.expect(self.inst.result(), &want(Class::VOID), &DEBUG_OPERAND)?;
        if IS_CONSTANT {
            self.check_signature()?
        } else {
            self.check_any_signature()?
        }
        self.check_irregular()?;
        self.check_position()
    }

    #[inline(always)]
    fn is_shader(&self) -> bool {
        self.set == ShaderDebugInfo
    }

    /// The value of an operand that meets [`Demand::Number`].
    #[inline(always)]
    fn value(&self, number: Operand<'_>) -> u32 {
        if self.is_shader() { number.def().low_word() } else { number.raw() }
    }

    #[inline(always)]
    fn check_irregular(&self) -> Checked {
        match self.number {
            DebugTypeArray => {
                let shader_view::DebugTypeArray { mut component_counts, .. } = self.inst.view();
                component_counts.try_for_each(|length| self.array_length(length))
            }
            DebugTypeVector | DebugTypeMatrix => self.part_count(),
            DebugTypeFunction => self.return_type(),
            DebugTypeEnum => self.enum_size(),
            DebugTypeInheritance if !self.is_shader() => self.inheritance(),
            DebugValue => self.value_indexes(),
            DebugDeclare if self.is_shader() => {
                let shader_view::DebugDeclare { indexes, .. } = self.inst.view();
                self.cx.expect_all(indexes, &INT, &DEBUG_OPERAND)
            }
            DebugFunctionDefinition if self.is_shader() => self.definition(),
            DebugTypeVectorIdEXT | DebugTypeCooperativeMatrixKHR if self.is_shader() => {
                self.newer_type()
            }
            _ => Ok(()),
        }
    }

    fn array_length(&self, length: Operand<'m>) -> Checked {
        let is_valid = if is_debug_variable(length) {
            self.is_unsigned_variable(length)
        } else {
            // The shader set writes a runtime array's length as 0.
            let is_constant = if self.is_shader() {
                length.is_constant()
            } else {
                length.origin() == op::Constant && length.constant() != Some(0)
            };
            is_constant && INT.widths(&[32, 64]).admits(length.ty())
        };

        if is_valid {
            return Ok(());
        }
        self.wrong_origin(
            length,
            "a 32- or 64-bit integer constant, or a debug variable of such an unsigned type",
        )
    }

    fn is_unsigned_variable(&self, variable: Operand<'m>) -> bool {
        const UNSIGNED: u32 = 6;
        let shader_view::DebugLocalVariable { r#type: ty, .. } =
            variable.definition().embedded().view();
        let shader_view::DebugTypeBasic { size, encoding, .. } = ty.definition().embedded().view();

        ty.def().as_debug_instruction() == Some(DebugTypeBasic)
            && self.value(encoding) == UNSIGNED
            && matches!(size.constant(), Some(32 | 64))
    }

    /// A vector's components, or a matrix's vectors.
    fn part_count(&self) -> Checked {
        let shader_view::DebugTypeVector { component_count: operand, .. } = self.inst.view();
        let count = self.value(operand);
        ensure!(
            self.cx,
            matches!(count, 1..=4),
            operand,
            DEBUG_OPERAND,
            "{} is {count}, but must be 1 to 4",
            operand.name()
        );
        Ok(())
    }

    fn return_type(&self) -> Checked {
        let shader_view::DebugTypeFunction { return_type, .. } = self.inst.view();
        match return_type.origin() {
            op::TypeVoid => Ok(()),
            _ => self.expect(return_type, Demand::TypeOrParameter),
        }
    }

    fn enum_size(&self) -> Checked {
        let shader_view::DebugTypeEnum { size, .. } = self.inst.view();
        let is_positive = size.constant().is_some_and(|bits| bits != 0);
        ensure!(self.cx, is_positive, size, DEBUG_OPERAND, "the size must be a positive integer");
        Ok(())
    }

    fn inheritance(&self) -> Checked {
        const UNION: u32 = 2;
        let opencl_view::DebugTypeInheritance { child, parent, .. } = self.inst.view();

        for composite in [child, parent] {
            let opencl_view::DebugTypeComposite { tag, .. } =
                composite.definition().embedded().view();
            if tag.get() == UNION {
                return self.wrong_origin(composite, "a class or a struct, not a union");
            }
        }
        Ok(())
    }

    fn value_indexes(&self) -> Checked {
        let shader_view::DebugValue { mut indexes, .. } = self.inst.view();
        match indexes.find(|&index| !index.ty().is(Class::INT) && !is_debug_variable(index)) {
            Some(index) => self.wrong_origin(index, "an integer or a debug variable"),
            None => Ok(()),
        }
    }

    fn definition(&self) -> Checked {
        let Call { cx, inst, .. } = *self;
        let shader_view::DebugFunctionDefinition { definition, .. } = inst.view();
        let is_own = definition.def().as_function() == Some(cx.function_index());
        ensure!(
            cx,
            is_own,
            definition,
            DEBUG_OPERAND,
            "the definition must be the function that this instruction is in"
        );

        let function = cx.function();
        let is_in_entry_block = cx.block() == function.blocks.start + 1 || function.is_malformed;
        ensure!(
            cx,
            is_in_entry_block,
            inst,
            DEBUG_OPERAND,
            "DebugFunctionDefinition must be in the function's first block"
        );
        Ok(())
    }

    fn newer_type(&self) -> Checked {
        let Call { cx, inst, .. } = *self;
        ensure!(
            cx,
            super::revision(&inst) > Some(100),
            inst,
            DEBUG_OPERAND,
            "{} needs revision 101 of the set",
            inst.name()
        );
        Ok(())
    }
}
