//! What uses each value, and what each instruction uses.

use bitflags::bitflags;

use crate::dxil::module::{
    Id, InstructionId, Module, Op, TypeId, Value, ValueId, ValueKind, space,
};

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(crate) enum User {
    Instruction(InstructionId),
    /// An aggregate, an expression, or a global or a function that holds it.
    Constant(ValueId),
}

bitflags! {
    /// What is known of a value, or of some values together.
    #[derive(Clone, Copy, Default)]
    pub(crate) struct Traits: u16 {
        const I8 = 1 << TypeId::I8.0;
        const I16 = 1 << TypeId::I16.0;
        const I64 = 1 << TypeId::I64.0;
        const HALF = 1 << TypeId::HALF.0;
        const DOUBLE = 1 << TypeId::DOUBLE.0;
        /// Of a type that is not predefined.
        const OTHER_TYPE = 1 << TypeId::FIRST_OTHER.0;
        /// A pointer to group-shared memory.
        const SHARED = 1 << 11;
        /// `undef`, or a constant expression.
        const ODD_CONSTANT = 1 << 12;
        /// Its uses are listed.
        const LISTED = 1 << 13;
    }
}

impl Traits {
    #[inline]
    fn of_type(module: &Module, ty: TypeId) -> Self {
        let mut traits = Self::from_bits_retain(1 << ty.0.min(TypeId::FIRST_OTHER.0));
        traits.set(Self::SHARED, module.types.space(ty) == Some(space::GROUP_SHARED));
        traits
    }
}

/// What is known of an instruction's operands together, so that few rules need look at each.
#[derive(Clone, Copy)]
pub(crate) struct Summary {
    pub(crate) operands: Traits,
    /// Only those of its type.
    pub(crate) result: Traits,
    /// Whether an operand is a result, but no earlier one of the same block.
    pub(crate) has_distant_result: bool,
}

#[derive(Clone, Copy)]
struct Row {
    traits: Traits,
    /// The index of its instruction, if it is a result.
    definition: u32,
    last_use: u32,
}

impl Row {
    #[inline(always)]
    fn add_use(&mut self, user: User, uses: &mut Vec<(User, u32)>) {
        if self.traits.contains(Traits::LISTED) {
            let before = std::mem::replace(&mut self.last_use, uses.len() as u32);
            uses.push((user, before));
        }
    }
}

/// A linked list for each value. A number has one only if it is loaded or cast: rules follow no
/// other.
#[derive(Default)]
pub(crate) struct Uses {
    rows: Vec<Row>,
    /// Each use, and the one before it.
    uses: Vec<(User, u32)>,
    by_type: Vec<Traits>,
    summaries: Vec<Summary>,
}

impl Uses {
    pub(crate) fn analyse(&mut self, module: &Module) {
        self.uses.clear();
        self.describe_values(module);
        self.add_constants(module);
        self.add_instructions(module);
    }

    #[inline]
    pub(crate) fn summary(&self, id: InstructionId) -> Summary {
        self.summaries[id.index()]
    }

    fn describe_values(&mut self, module: &Module) {
        self.by_type.clear();
        let types = (0..module.types.len()).map(TypeId::new);
        self.by_type.extend(types.map(|ty| Traits::of_type(module, ty)));

        self.rows.clear();
        self.rows.extend(module.values.iter().map(|(_, value)| {
            let own = self.by_type[value.ty.index()];
            let (traits, definition) = match value.kind {
                ValueKind::Instruction(id) => {
                    let op = module.instructions[id].op;
                    let is_listed =
                        own.contains(Traits::OTHER_TYPE) | matches!(op, Op::Load | Op::Cast(_));
                    (if is_listed { own | Traits::LISTED } else { own }, id.0)
                }
                ValueKind::Integer(_) | ValueKind::Float(_) => (own, NONE),
                ValueKind::Undef => (own | Traits::ODD_CONSTANT, NONE),
                ValueKind::Expression(..) => (own | Traits::ODD_CONSTANT | Traits::LISTED, NONE),
                // Without its type, or else every call would have another.
                ValueKind::Function(_) => (Traits::LISTED, NONE),
                _ => (own | Traits::LISTED, NONE),
            };
            Row { traits, definition, last_use: NONE }
        }));
    }

    fn add_constants(&mut self, module: &Module) {
        let is_result = |value: &Value| matches!(value.kind, ValueKind::Instruction(_));
        for (id, value) in module.values.iter().filter(|(_, value)| !is_result(value)) {
            let mut add = |operand| self.add(operand, User::Constant(id));
            match value.kind {
                ValueKind::Aggregate(operands) | ValueKind::Expression(_, operands) => {
                    operands.of(&module.operands).iter().copied().for_each(add)
                }
                ValueKind::Global(global) => {
                    module.globals[global].initializer.into_iter().for_each(add)
                }
                ValueKind::Function(function) => {
                    module.functions[function].operands().for_each(&mut add)
                }
                _ => {}
            }
        }
    }

    fn add(&mut self, operand: ValueId, user: User) {
        if let Some(row) = self.rows.get_mut(operand.index()) {
            row.add_use(user, &mut self.uses);
        }
    }

    fn add_instructions(&mut self, module: &Module) {
        let Uses { rows, uses, by_type, summaries } = self;
        let rows = &mut rows[..];
        let mut block_start = 0;
        summaries.clear();
        summaries.extend(module.instructions.iter().map(|(id, instruction)| {
            let mut operands = Traits::empty();
            // Of the definitions. `NONE` is the last of all, and one more than it the first.
            let (mut first, mut end) = (NONE, 0);
            for operand in instruction.operands.of(&module.operands) {
                let Some(row) = rows.get_mut(operand.index()) else { continue };

                operands |= row.traits;
                first = first.min(row.definition);
                end = end.max(row.definition.wrapping_add(1));
                row.add_use(User::Instruction(id), uses);
            }
            let has_distant_result = (first < block_start) | (end > id.0);
            if instruction.op.is_terminator() {
                block_start = id.0 + 1;
            }
            Summary { operands, result: by_type[instruction.ty.index()], has_distant_result }
        }));
    }

    /// The last first, and each once for every operand that is the value.
    pub(crate) fn of(&self, value: ValueId) -> impl Iterator<Item = User> + Clone {
        let first =
            self.rows.get(value.index()).and_then(|row| self.uses.get(row.last_use as usize));
        std::iter::successors(first, |&&(_, before)| self.uses.get(before as usize))
            .map(|&(user, _)| user)
    }

    pub(crate) fn instructions(
        &self,
        value: ValueId,
    ) -> impl Iterator<Item = InstructionId> + Clone {
        self.of(value).filter_map(|user| match user {
            User::Instruction(instruction) => Some(instruction),
            User::Constant(_) => None,
        })
    }

    pub(crate) fn is_used(&self, value: ValueId) -> bool {
        self.of(value).next().is_some()
    }
}
