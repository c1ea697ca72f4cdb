//! Which operation each call is, if it fits the operation's declaration.

use std::fmt;

use foldhash::HashMap;

use crate::dxil::module::{FunctionId, InstructionId, Module, Table, Type, TypeId, ValueId};
use crate::dxil::tables::Opcode;
use crate::dxil::tables::classes::{FUNCTION_PREFIX, Shape, TYPE_PREFIX};
use crate::dxil::tables::operations::{self, Overloads};

/// Why a call of a `dx.op` function is no operation.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Misuse {
    VariableOpcode,
    UnknownOpcode(u64),
    ExperimentalOpcode(u64),
    /// The operation does not exist for this type.
    Overload(Opcode, TypeId),
    /// The function is not the one for the operation and this type.
    Name(Opcode, TypeId),
    Signature(Opcode),
}

/// A call that has the arguments of its operation.
#[derive(Clone, Copy)]
pub(crate) struct Call<'a> {
    pub(crate) id: InstructionId,
    pub(crate) opcode: Opcode,
    /// With the opcode, and without the callee.
    arguments: &'a [ValueId],
}

#[derive(Clone, Copy)]
pub(crate) struct Argument {
    pub(crate) call: InstructionId,
    pub(crate) position: usize,
    pub(crate) value: ValueId,
    pub(crate) name: &'static str,
    pub(crate) shape: Shape,
}

impl<'a> Call<'a> {
    pub(crate) fn name(self) -> &'static str {
        self.opcode.operation().name
    }

    #[inline(always)]
    pub(crate) fn arguments(self) -> impl Iterator<Item = Argument> + Clone + use<'a> {
        let parameters = self.opcode.operation().class.parameters.iter().zip(1..);
        parameters.map(move |(&(shape, name), position)| Argument {
            call: self.id,
            position,
            value: self.arguments[position],
            name,
            shape,
        })
    }

    #[inline(always)]
    pub(crate) fn find(self, name: &str) -> Option<Argument> {
        let parameters = self.opcode.operation().class.parameters;
        let index = parameters.iter().position(|parameter| parameter.1 == name)?;
        let (shape, name) = parameters[index];
        let position = index + 1;
        Some(Argument { call: self.id, position, value: self.arguments[position], name, shape })
    }

    /// An argument that the table gives to the operation.
    #[inline(always)]
    pub(crate) fn argument(self, name: &str) -> Argument {
        self.find(name).expect("the operation has a parameter of this name")
    }

    /// Those such as `coord0` and `coord1`.
    #[inline]
    pub(crate) fn numbered(
        self,
        stem: &'static str,
    ) -> impl Iterator<Item = Argument> + Clone + use<'a> {
        self.arguments().filter(move |argument| argument.name.starts_with(stem))
    }
}

#[derive(Default)]
pub(crate) struct Calls {
    opcodes: Table<InstructionId, Option<Opcode>>,
    /// In the order of the instructions.
    pub(crate) misuses: Vec<(InstructionId, Misuse)>,
    /// Whether each function is declared as one of the operations.
    are_operations: Table<FunctionId, bool>,
    verdicts: HashMap<(FunctionId, Opcode), Option<Misuse>>,
}

pub(crate) fn is_operation(module: &Module, function: FunctionId) -> bool {
    module.function_name(function).starts_with(FUNCTION_PREFIX.as_bytes())
}

/// A struct's name without the prefix of DXIL's own, if it has that.
pub(crate) fn own_struct(module: &Module, ty: TypeId) -> Option<&[u8]> {
    module.type_name(ty).strip_prefix(TYPE_PREFIX.as_bytes())
}

impl Calls {
    pub(crate) fn analyse(&mut self, module: &Module, has_minimum_precision: bool) {
        self.opcodes.refill(module.instructions.len(), None);
        self.misuses.clear();
        self.verdicts.clear();
        self.are_operations.clear();
        for (id, function) in module.functions.iter() {
            self.are_operations.push(!function.is_defined && is_operation(module, id));
        }

        let matcher = Matcher { module, has_minimum_precision };
        for &id in &module.calls {
            let Some(callee) = module.callee(id) else { continue };
            let &[number, _, ..] = module.operands(id) else { continue };
            if !self.are_operations[callee] {
                continue;
            }

            let number = module.integer(number);
            let misuse = match (number, number.and_then(Opcode::of_number)) {
                (_, Some(opcode)) => {
                    let verdict = *self
                        .verdicts
                        .entry((callee, opcode))
                        .or_insert_with(|| matcher.misuse(callee, opcode));
                    self.opcodes[id] = verdict.is_none().then_some(opcode);
                    verdict
                }
                (None, _) => Some(Misuse::VariableOpcode),
                (Some(number), _) if operations::is_experimental(number) => {
                    Some(Misuse::ExperimentalOpcode(number))
                }
                (Some(number), _) => Some(Misuse::UnknownOpcode(number)),
            };
            self.misuses.extend(misuse.map(|misuse| (id, misuse)));
        }
    }

    #[inline(always)]
    pub(crate) fn get<'a>(&self, module: &'a Module, id: InstructionId) -> Option<Call<'a>> {
        let opcode = self.opcodes[id]?;
        Some(Call { id, opcode, arguments: module.operands(id).split_last()?.1 })
    }

    pub(crate) fn in_function<'a>(
        &'a self,
        module: &'a Module,
        function: FunctionId,
    ) -> impl Iterator<Item = Call<'a>> + Clone {
        module.calls_in(function).iter().filter_map(|&id| self.get(module, id))
    }

    pub(crate) fn is_misuse(&self, id: InstructionId) -> bool {
        self.misuses.binary_search_by_key(&id, |&(id, _)| id).is_ok()
    }
}

const SCALARS: [(TypeId, Shape, Overloads, &str); 8] = [
    (TypeId::HALF, Shape::F16, Overloads::F16, "f16"),
    (TypeId::FLOAT, Shape::F32, Overloads::F32, "f32"),
    (TypeId::DOUBLE, Shape::F64, Overloads::F64, "f64"),
    (TypeId::I1, Shape::I1, Overloads::I1, "i1"),
    (TypeId::I8, Shape::I8, Overloads::I8, "i8"),
    (TypeId::I16, Shape::I16, Overloads::I16, "i16"),
    (TypeId::I32, Shape::I32, Overloads::I32, "i32"),
    (TypeId::I64, Shape::I64, Overloads::I64, "i64"),
];

/// How an overload is spelt in the names of functions and structs: `.f32`, `.v4i16`.
pub(crate) fn suffix(module: &Module, overload: TypeId) -> impl fmt::Display {
    let scalar = SCALARS.iter().find(|row| row.0 == module.types.scalar(overload));
    let lanes = module.types.lanes(overload);
    fmt::from_fn(move |f| match (scalar, lanes) {
        (Some(scalar), Some(lanes)) => write!(f, ".v{lanes}{}", scalar.3),
        (Some(scalar), None) => write!(f, ".{}", scalar.3),
        (None, _) => Ok(()),
    })
}

/// Whether bytes are some text, which is never built.
fn spells(mut bytes: &[u8], text: fmt::Arguments<'_>) -> bool {
    struct Rest<'a, 'b>(&'a mut &'b [u8]);

    impl fmt::Write for Rest<'_, '_> {
        fn write_str(&mut self, piece: &str) -> fmt::Result {
            *self.0 = self.0.strip_prefix(piece.as_bytes()).ok_or(fmt::Error)?;
            Ok(())
        }
    }
    fmt::write(&mut Rest(&mut bytes), text).is_ok() && bytes.is_empty()
}

/// Compares functions and structs with what the tables say of them.
pub(crate) struct Matcher<'a> {
    pub(crate) module: &'a Module,
    pub(crate) has_minimum_precision: bool,
}

impl Matcher<'_> {
    fn misuse(&self, callee: FunctionId, opcode: Opcode) -> Option<Misuse> {
        let module = self.module;
        let operation = opcode.operation();
        let class = operation.class;
        let (result, parameters) = module.types.signature(module.functions[callee].ty);
        let shapes =
            std::iter::once(Shape::I32).chain(class.parameters.iter().map(|parameter| parameter.0));
        let pairs = shapes.zip(parameters.iter().copied()).chain([(class.result, result)]);

        let only = SCALARS.iter().find(|row| row.2 == operation.overloads).map(|row| row.0);
        let bound = pairs.clone().find_map(|(shape, ty)| self.bind(shape, ty));
        let overload =
            bound.or(only).filter(|_| !operation.overloads.is_empty()).unwrap_or(TypeId::VOID);

        // The names of structs are not stable, so a function for one may have any.
        let is_for_structs = operation.overloads.intersects(Overloads::POINTER | Overloads::OBJECT);
        let name = format_args!("{FUNCTION_PREFIX}{}{}", class.name, suffix(module, overload));
        let is_variadic = matches!(
            module.types[module.functions[callee].ty],
            Type::Function { is_variadic: true, .. }
        );
        let has_arity = parameters.len() == class.parameters.len() + 1 && !is_variadic;

        if !is_for_structs && !spells(module.function_name(callee), name) {
            Some(Misuse::Name(opcode, overload))
        } else if has_arity && !self.allows(operation.overloads, overload) {
            Some(Misuse::Overload(opcode, overload))
        } else if !has_arity || !pairs.clone().all(|(shape, ty)| self.fits(shape, ty, overload)) {
            Some(Misuse::Signature(opcode))
        } else {
            None
        }
    }

    /// The overload that a type implies at a place of this shape.
    fn bind(&self, shape: Shape, ty: TypeId) -> Option<TypeId> {
        match shape {
            Shape::T => Some(ty),
            Shape::Fetched | Shape::Row | Shape::Four => self.module.types.part(ty, 0),
            _ => None,
        }
    }

    fn allows(&self, overloads: Overloads, ty: TypeId) -> bool {
        let types = &self.module.types;
        let is_listed =
            SCALARS.iter().any(|row| row.0 == types.scalar(ty) && overloads.contains(row.2));
        match types[ty] {
            Type::Void => overloads.is_empty(),
            Type::Pointer { pointee, .. } => {
                overloads.contains(Overloads::POINTER) && types.is_struct(pointee)
            }
            Type::Struct { .. } => overloads.contains(Overloads::OBJECT),
            Type::Vector { .. } => is_listed && overloads.contains(Overloads::VECTORS),
            _ => is_listed && !overloads.contains(Overloads::ONLY_VECTORS),
        }
    }

    /// A struct is known by its name alone.
    pub(crate) fn fits(&self, shape: Shape, ty: TypeId, overload: TypeId) -> bool {
        let types = &self.module.types;
        let is_struct = |name: fmt::Arguments<'_>| {
            own_struct(self.module, ty).is_some_and(|own| spells(own, name))
        };
        let is_like =
            |scalar| types.scalar(ty) == scalar && types.lanes(ty) == types.lanes(overload);
        let suffix = suffix(self.module, overload);

        match shape {
            Shape::Void => ty == TypeId::VOID,
            Shape::T => ty == overload,
            Shape::BoolsLikeT => is_like(TypeId::I1),
            Shape::IntsLikeT => is_like(TypeId::I32),
            Shape::ElementOfT => ty == types.scalar(overload),
            Shape::FloatPointer => types.pointee(ty) == Some(TypeId::FLOAT),
            Shape::Fetched => is_struct(format_args!("ResRet{suffix}")),
            Shape::Four => is_struct(format_args!(
                "four{}",
                if overload == TypeId::I16 { "i16" } else { "i32" }
            )),
            Shape::Row => {
                let has_eight =
                    !self.has_minimum_precision && matches!(overload, TypeId::HALF | TypeId::I16);
                is_struct(format_args!("CBufRet{suffix}{}", if has_eight { ".8" } else { "" }))
            }
            _ => match shape.struct_name() {
                Some(name) => own_struct(self.module, ty) == Some(name.as_bytes()),
                None => SCALARS.iter().any(|row| (row.0, row.1) == (ty, shape)),
            },
        }
    }

    /// Whether a struct is what operations return, and the only kind that `extractvalue` may take.
    pub(crate) fn is_result(&self, ty: TypeId) -> bool {
        use Shape::*;
        let Some(members @ &[first, ..]) = self.module.types.members(ty) else { return false };
        let is_fetched =
            members.len() == if self.module.types.lanes(first).is_some() { 2 } else { 5 };
        let by_overload = if is_fetched { Fetched } else { Row };

        let fixed = [FourI32, TwoI32, WithCarry, SplitDouble, Dimensions, SamplePos, Handle];
        (matches!(members.len(), 2 | 4 | 5 | 8) && self.fits(by_overload, ty, first))
            || self.fits(Four, ty, TypeId::I16)
            || fixed.into_iter().any(|shape| self.fits(shape, ty, first))
    }
}
