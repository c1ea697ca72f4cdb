//! What each operand of each debug instruction must be.

use self::Demand::*;
use super::{Call, DEBUG_OPERAND};
use crate::grammar::shader_debug_info::*;
use crate::validate::prelude::*;

/// What an operand must be.
#[derive(Clone, Copy)]
pub(super) enum Demand {
    Any,
    Text,
    Constant,
    /// A constant, or `DebugInfoNone`.
    Size,
    /// A literal, or in the shader set a 32-bit unsigned `OpConstant`.
    Number,
    /// The same, or a specialization constant.
    Specializable,
    /// A debug type, or `DebugInfoNone`.
    Type,
    /// The same, or a template's parameter.
    TypeOrParameter,
    /// One of these debug instructions.
    Of(&'static [u32]),
    /// One of these core instructions, or else `DebugInfoNone` if the flag says so.
    Core(&'static [u16], bool),
    /// The operands from here on repeat the last so many.
    Repeat(usize),
}

const SOURCE: Demand = Of(&[DebugSource]);
const SCOPE: Demand =
    Of(&[DebugCompilationUnit, DebugFunction, DebugLexicalBlock, DebugTypeComposite]);
const BASIC: Demand = Of(&[DebugTypeBasic]);
const COMPOSITE: Demand = Of(&[DebugTypeComposite]);
const SIGNATURE: Demand = Of(&[DebugTypeFunction]);
const DECLARATION: Demand = Of(&[DebugFunctionDeclaration]);
const INLINED: Demand = Of(&[DebugInlinedAt]);
const LOCAL: Demand = Of(&[DebugLocalVariable]);
const EXPRESSION: Demand = Of(&[DebugExpression]);
const MEMBER: Demand = Of(&[DebugTypeMember, DebugFunction, DebugTypeInheritance]);
const PARAMETERS: &[u32] = &[DebugTypeTemplateParameter, DebugTypeTemplateTemplateParameter];
const STORAGE: Demand = Core(&[op::Variable, op::FunctionParameter, op::UntypedVariableKHR], false);
const GLOBAL: &[u16] = &[
    op::Variable,
    op::UntypedVariableKHR,
    op::Constant,
    op::ConstantTrue,
    op::ConstantFalse,
    op::ConstantComposite,
    op::ConstantSampler,
    op::ConstantNull,
    op::SpecConstant,
    op::SpecConstantTrue,
    op::SpecConstantFalse,
    op::SpecConstantComposite,
    op::SpecConstantOp,
];

#[inline(always)]
fn signature(number: u32, is_shader: bool) -> &'static [Demand] {
    match number {
        DebugSource => &[Text, Text],
        DebugCompilationUnit => &[Number, Number, SOURCE, Number],
        DebugTypeBasic => &[Text, Constant, Number, Number, Number],
        DebugTypePointer => &[Type, Number, Number],
        DebugTypeQualifier => &[Type, Number],
        DebugTypeArray => &[Type],
        DebugTypeVector => &[BASIC, Number],
        DebugTypedef => &[Text, BASIC, SOURCE, Number, Number, SCOPE],
        DebugTypeFunction => &[Number, Any, TypeOrParameter, Repeat(1)],
        DebugTypeEnum => &[
            Text,
            Type,
            SOURCE,
            Number,
            Number,
            SCOPE,
            Constant,
            Number,
            Constant,
            Text,
            Repeat(2),
        ],
        DebugTypeComposite => {
            &[Text, Any, SOURCE, Number, Number, SCOPE, Text, Size, Number, MEMBER, Repeat(1)]
        }
        DebugTypeMember if is_shader => {
            &[Text, TypeOrParameter, SOURCE, Number, Number, Constant, Constant, Number, Constant]
        }
        DebugTypeMember => &[
            Text,
            TypeOrParameter,
            SOURCE,
            Number,
            Number,
            COMPOSITE,
            Constant,
            Constant,
            Number,
            Constant,
        ],
        DebugTypeInheritance if is_shader => &[COMPOSITE, Constant, Constant, Number],
        DebugTypeInheritance => &[COMPOSITE, COMPOSITE, Constant, Constant],
        DebugTypeTemplate => &[Of(&[DebugTypeComposite, DebugFunction]), Of(PARAMETERS), Repeat(1)],
        DebugTypeTemplateParameter => &[Text, Type, Size, SOURCE, Number, Number],
        DebugGlobalVariable => &[
            Text,
            Type,
            SOURCE,
            Number,
            Number,
            SCOPE,
            Text,
            Core(GLOBAL, true),
            Any,
            Of(&[DebugTypeMember]),
        ],
        DebugFunctionDeclaration => &[Text, SIGNATURE, SOURCE, Number, Number, SCOPE, Text, Number],
        DebugFunction if is_shader => {
            &[Text, SIGNATURE, SOURCE, Number, Number, SCOPE, Text, Number, Number, DECLARATION]
        }
        DebugFunction => &[
            Text,
            SIGNATURE,
            SOURCE,
            Number,
            Number,
            SCOPE,
            Text,
            Number,
            Number,
            Core(&[op::Function], true),
            DECLARATION,
        ],
        DebugLexicalBlock => &[SOURCE, Number, Number, SCOPE, Text],
        DebugScope => &[SCOPE, INLINED],
        DebugInlinedAt => &[Number, SCOPE, INLINED],
        DebugLocalVariable => {
            &[Text, TypeOrParameter, SOURCE, Number, Number, SCOPE, Number, Number]
        }
        DebugDeclare => &[LOCAL, STORAGE, EXPRESSION],
        DebugValue => &[LOCAL, Any, EXPRESSION],
        DebugOperation => &[Number, Repeat(1)],
        DebugExpression => &[Of(&[DebugOperation]), Repeat(1)],
        _ if !is_shader => &[],
        DebugFunctionDefinition => &[Of(&[DebugFunction]), Core(&[op::Function], false)],
        DebugSourceContinued | DebugStoragePath => &[Text],
        DebugLine => &[SOURCE, Number, Number, Number, Number],
        DebugBuildIdentifier => &[Text, Number],
        DebugEntryPoint => &[Of(&[DebugFunction]), Of(&[DebugCompilationUnit]), Text, Text],
        DebugTypeMatrix => &[Of(&[DebugTypeVector]), Number],
        DebugTypeVectorIdEXT => &[BASIC, Specializable],
        DebugTypeCooperativeMatrixKHR => {
            &[BASIC, Specializable, Specializable, Specializable, Specializable]
        }
        _ => &[],
    }
}

/// Unlike a slice's own search, this folds to a bit test where the list is a constant.
#[inline(always)]
fn is_among<T: PartialEq + Copy>(wanted: T, list: &[T]) -> bool {
    list.iter().fold(false, |is_found, &item| is_found | (item == wanted))
}

fn is_debug_type(number: u32) -> bool {
    matches!(
        number,
        DebugInfoNone
            | DebugTypeBasic..=DebugTypeTemplate
            | DebugTypeMatrix..=DebugTypeCooperativeMatrixKHR
    )
}

impl<'m> Call<'_, 'm> {
    /// For an instruction whose number is not known at compile time.
    #[inline(always)]
    pub(super) fn check_any_signature(&self) -> Checked {
        let (fixed, repeated) = match signature(self.number, self.is_shader()) {
            [fixed @ .., Repeat(count)] => (fixed, &fixed[fixed.len() - count..]),
            fixed => (fixed, &[][..]),
        };
        let mut demands = fixed;
        for operand in self.inst.inputs() {
            if demands.is_empty() {
                demands = repeated;
            }
            let Some(&demand) = demands.split_off_first() else { break };
            self.expect(operand, demand)?;
        }
        Ok(())
    }

    /// For one whose number is, and whose operands do not repeat.
    #[inline(always)]
    pub(super) fn check_signature(&self) -> Checked {
        let demands = signature(self.number, self.is_shader());
        let operands = self.inst.inputs();

        // Spelt out, so that the compiler folds each operand's demand.
        macro_rules! expect_each {
            ($($index:literal)+) => {$(
                if let Some(&demand) = demands.get($index).filter(|_| operands.at($index).exists()) {
                    self.expect(operands.at($index), demand)?;
                }
            )+};
        }
        debug_assert!(demands.len() <= 10 && !matches!(demands.last(), Some(Repeat(_))));
        expect_each!(0 1 2 3 4 5 6 7 8 9);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn expect(&self, operand: Operand<'m>, demand: Demand) -> Checked {
        if self.admits(operand, demand) {
            Ok(())
        } else {
            let set = self.set;
            let cx = self.cx;
            seldom(move || refuse(cx, set, operand, demand))
        }
    }

    #[inline(always)]
    fn admits(&self, operand: Operand<'m>, demand: Demand) -> bool {
        let def = operand.def();
        let (origin, kind) = (def.opcode, def.as_debug_instruction());
        let is_uint32 = || UINT32.admits(operand.inst.m.type_at(def.value_type));
        let is_none = kind == Some(DebugInfoNone);

        match demand {
            Any | Repeat(_) => true,
            Text => origin == op::String,
            Constant => origin == op::Constant,
            Size => origin == op::Constant || is_none,
            Number if !self.is_shader() => true,
            Number => origin == op::Constant && is_uint32(),
            Specializable => def.has(Flags::CONSTANT) && is_uint32(),
            Type => kind.is_some_and(is_debug_type),
            TypeOrParameter => {
                kind.is_some_and(|kind| is_debug_type(kind) || is_among(kind, PARAMETERS))
            }
            Of(kinds) => kind.is_some_and(|kind| is_among(kind, kinds)),
            Core(opcodes, or_none) => is_among(origin, opcodes) || (or_none && is_none),
        }
    }

    #[cold]
    pub(super) fn wrong_origin(&self, operand: Operand<'m>, wanted: &str) -> Checked {
        self.cx.wrong_origin(operand, wanted, &DEBUG_OPERAND).stop()
    }
}

#[cold]
fn refuse<'m>(
    cx: &Checker<'m>,
    set: InstructionSet,
    operand: Operand<'m>,
    demand: Demand,
) -> Checked {
    let name_of = |&kind: &u32| Some(set.instruction(kind)?.name);
    let wanted = match demand {
        Any | Repeat(_) | Text => "an OpString".to_owned(),
        Constant => "an OpConstant".to_owned(),
        Size => "an OpConstant or DebugInfoNone".to_owned(),
        Number => "a 32-bit unsigned OpConstant".to_owned(),
        Specializable => "a 32-bit unsigned constant".to_owned(),
        Type | TypeOrParameter => "a debug type".to_owned(),
        Of(kinds) => either(kinds.iter().filter_map(name_of)),
        Core(GLOBAL, _) => "a variable, a constant or DebugInfoNone".to_owned(),
        Core(opcodes, _) => either(opcodes.iter().map(|&opcode| opcode_name(opcode))),
    };
    cx.wrong_origin(operand, &wanted, &DEBUG_OPERAND).stop()
}
