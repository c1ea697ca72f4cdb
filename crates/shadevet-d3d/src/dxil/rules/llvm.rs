//! What LLVM asks of any function's instructions, and the reader has not checked.

use shadevet_core::report;
use shadevet_core::sink::At;

use crate::dxil::analysis::flow::Flow;
use crate::dxil::analysis::layout::Layout;
use crate::dxil::analysis::uses::Uses;
use crate::dxil::module::instruction::{
    FIRST_INTEGER_PREDICATE, FLOAT_PREDICATES, INTEGER_PREDICATES,
};
use crate::dxil::module::{
    Cast, FunctionId, Id, InstructionId, Item, Module, Op, Type, TypeId, ValueId, ValueKind,
};
use crate::dxil::print::type_text;
use crate::limits::LONGEST_VECTOR;
use crate::place::{Place, Sink};

shadevet_core::rules! {
    Error BITCODE = "d3d/dxil-bitcode" {
        "A DXIL program must be one whole module of LLVM 3.7 bitcode. Bitcode from a later LLVM \
         does not load, since it has other blocks and records."
        spec: "DirectXShaderCompiler, docs/BitCodeFormat.rst",
        codes: ["Bitcode.Valid"],
        wrong: "cs_6_0\n.set DXIL 24 0",
        right: "cs_6_0",
    }
    Error LLVM = "d3d/dxil-llvm" {
        "A module must be well-formed LLVM. Operands have the types that their instructions need, \
         each value is defined on every path to its uses, a `phi` has one value for each \
         predecessor, and linkages and attributes make sense."
        spec: "DirectXShaderCompiler, docs/LangRef.rst",
        codes: ["Bitcode.Valid"],
        wrong: "cs_6_0\n%a = add i32 %b, 1\n%b = add i32 2, 3",
        right: "cs_6_0\n%b = add i32 2, 3\n%a = add i32 %b, 1",
    }
}

/// The orderings that suit a `cmpxchg` that fails: `monotonic`, `acquire` and `seq_cst`.
const READING_ORDERS: [u32; 3] = [2, 3, 6];

#[derive(Default)]
pub(super) struct Buffers {
    /// A block's predecessors, once for each branch to it, and a `phi`'s.
    branches: Vec<(u32, u32)>,
    incoming: Vec<(u32, ValueId)>,
    cases: Vec<u64>,
}

pub(super) struct Verifier<'a> {
    pub(super) module: &'a Module,
    pub(super) layout: &'a Layout,
    pub(super) uses: &'a Uses,
    pub(super) flow: &'a Flow,
    pub(super) sink: &'a Sink<'a>,
    pub(super) buffers: &'a mut Buffers,
}

impl Verifier<'_> {
    pub(super) fn check(&mut self, function: FunctionId) {
        let module = self.module;
        if let Some(block) = self.flow.graph.predecessors(0).next() {
            report!(
                self.sink,
                LLVM.at(self.flow.terminators[block as usize]),
                "this branches to the function's first block"
            );
        }

        self.buffers.branches.clear();
        for (from, &terminator) in (0..).zip(&self.flow.terminators) {
            self.buffers.branches.extend(module.numbers(terminator).iter().map(|&to| (to, from)));
        }
        self.buffers.branches.sort_unstable();

        let mut may_be_phi = true;
        for id in module.body(function) {
            let op = module.instructions[id].op;
            if op == Op::Phi || self.uses.summary(id).has_distant_result {
                self.check_dominance(id);
            }
            if let Some(problem) = self.problem(id) {
                report!(self.sink, LLVM.at(id), "this `{}` {problem}", module.op_name(id));
            }

            match op {
                Op::Phi if !may_be_phi => {
                    _ = report!(
                        self.sink,
                        LLVM.at(id),
                        "a `phi` comes after another kind of instruction"
                    )
                }
                Op::Phi => self.check_phi(id),
                Op::Cast(cast) => check_cast(
                    module,
                    self.sink,
                    id.into(),
                    cast,
                    module.operands(id)[0],
                    module.instructions[id].ty,
                ),
                _ => {}
            }
            may_be_phi = op.is_terminator() || (may_be_phi && op == Op::Phi);
        }
    }

    #[inline]
    fn check_dominance(&self, id: InstructionId) {
        let module = self.module;
        let is_phi = module.instructions[id].op == Op::Phi;
        for (position, &operand) in module.operands(id).iter().enumerate() {
            let Some(definition) = module.definition(operand) else { continue };
            let is_defined = if is_phi {
                self.flow
                    .dominates(module.instructions[definition].block, module.numbers(id)[position])
            } else {
                self.flow.precedes(module, definition, id)
            };
            if !is_defined {
                report!(
                    self.sink,
                    LLVM.at(Item::Operand(id, position)),
                    "a value is used where some path has not defined it"
                )
                .related(definition, "defined here");
            }
        }
    }

    fn check_phi(&mut self, id: InstructionId) {
        let module = self.module;
        let Buffers { branches, incoming, .. } = &mut *self.buffers;
        incoming.clear();
        incoming
            .extend(module.numbers(id).iter().copied().zip(module.operands(id).iter().copied()));
        incoming.sort_unstable();

        let block = module.instructions[id].block;
        let first = branches.partition_point(|&(to, _)| to < block);
        let predecessors =
            branches[first..].iter().take_while(|&&(to, _)| to == block).map(|&(_, from)| from);
        let disagree = |[a, b]: &[(u32, ValueId); 2]| a.0 == b.0 && a.1 != b.1;

        if incoming.is_empty()
            || !predecessors.eq(incoming.iter().map(|&(from, _)| from))
            || incoming.array_windows().any(disagree)
        {
            report!(
                self.sink,
                LLVM.at(id),
                "this `phi` does not have exactly one value for each branch to its block"
            );
        }
    }

    #[inline]
    fn problem(&mut self, id: InstructionId) -> Option<&'static str> {
        let module = self.module;
        let types = &module.types;
        let instruction = &module.instructions[id];
        let operands = || module.operands(id);
        let type_at = |position: usize| module.type_of(operands()[position]);
        let is_integer = |ty| matches!(types[ty], Type::Integer(_));
        let unless = |is_right: bool, problem| (!is_right).then_some(problem);

        match instruction.op {
            Op::Compare(predicate) if types.has_floats(type_at(0)) => unless(
                usize::from(predicate) < FLOAT_PREDICATES.len(),
                "has no predicate for floats",
            ),
            Op::Compare(predicate) => {
                let is_known = usize::from(predicate.wrapping_sub(FIRST_INTEGER_PREDICATE))
                    < INTEGER_PREDICATES.len();
                let is_comparable =
                    types.has_integers(type_at(0)) || types.pointee(type_at(0)).is_some();
                unless(
                    is_known && is_comparable,
                    "needs integers or pointers, and a predicate for them",
                )
            }
            Op::Select => {
                let has_lanes_alike = types
                    .lanes(type_at(0))
                    .is_none_or(|lanes| types.lanes(instruction.ty) == Some(lanes));
                unless(
                    types.scalar(type_at(0)) == TypeId::I1 && has_lanes_alike,
                    "needs a condition of i1",
                )
            }
            Op::ExtractElement | Op::InsertElement => {
                unless(is_integer(type_at(operands().len() - 1)), "needs an integer as its index")
            }
            Op::ShuffleVector => unless(
                self.is_shuffle_mask(operands()[2], type_at(0)),
                "needs a constant vector of i32 that names lanes of its operands",
            ),
            Op::GetElementPtr => {
                let has_integers =
                    (1..operands().len()).all(|position| is_integer(type_at(position)));
                unless(
                    has_integers && self.layout[types.dereferenced(type_at(0))].is_sized,
                    "needs integer indices into a type that has a size",
                )
            }
            Op::Alloca => unless(
                is_integer(type_at(0)) && self.layout[types.dereferenced(instruction.ty)].is_sized,
                "needs an integer count of a type that has a size",
            ),
            Op::CmpXchg | Op::AtomicRmw(_) => {
                let is_whole = match types[type_at(1)] {
                    Type::Integer(width @ 8..) => width.is_power_of_two(),
                    _ => false,
                };
                let is_ordered = match *module.numbers(id) {
                    [on_success, on_failure] => {
                        on_failure <= on_success && READING_ORDERS.contains(&on_failure)
                    }
                    _ => true,
                };
                unless(
                    is_whole && is_ordered,
                    "needs an integer of whole bytes, and orderings that fit each other",
                )
            }
            Op::Ret => {
                let (result, _) = types.signature(module.functions[instruction.function].ty);
                unless(
                    operands().first().map_or(TypeId::VOID, |&value| module.type_of(value))
                        == result,
                    "does not give the function's result type",
                )
            }
            Op::Switch => {
                let cases = &mut self.buffers.cases;
                cases.clear();
                cases.extend(operands()[1..].iter().filter_map(|&case| module.integer(case)));
                cases.sort_unstable();
                cases.dedup();
                unless(
                    is_integer(type_at(0)) && cases.len() == operands().len() - 1,
                    "needs cases that are different integer constants",
                )
            }
            Op::Call => {
                const MUST_BE_TAIL: u32 = 1 << 14;
                let is_last = || {
                    module
                        .instructions
                        .get(InstructionId::new(id.index() + 1))
                        .is_some_and(|next| next.op == Op::Ret)
                };
                unless(
                    module.numbers(id)[1] & MUST_BE_TAIL == 0 || is_last(),
                    "is `musttail`, but no `ret` follows",
                )
            }
            _ => None,
        }
    }

    fn is_shuffle_mask(&self, mask: ValueId, source: TypeId) -> bool {
        let module = self.module;
        let limit = 2 * u64::from(module.types.lanes(source).unwrap_or(0));
        let mask = module.value(mask);
        let is_lane = |&lane: &ValueId| {
            module.is_undef(lane) || module.integer(lane).is_some_and(|lane| lane < limit)
        };

        matches!(module.types[mask.ty], Type::Vector { element: TypeId::I32, .. })
            && match mask.kind {
                ValueKind::Undef | ValueKind::Null => true,
                ValueKind::Data(lanes) => {
                    lanes.of(&module.words).iter().take(LONGEST_VECTOR).all(|&lane| lane < limit)
                }
                ValueKind::Aggregate(lanes) => {
                    lanes.of(&module.operands).iter().take(LONGEST_VECTOR).all(is_lane)
                }
                _ => false,
            }
    }
}

fn check_cast(
    module: &Module,
    sink: &Sink<'_>,
    place: Place,
    cast: Cast,
    value: ValueId,
    to: TypeId,
) {
    let types = &module.types;
    let from = module.type_of(value);
    let bits = |ty| match types[types.scalar(ty)] {
        Type::Integer(width) | Type::Float(width) => {
            Some(u64::from(width) * u64::from(types.lanes(ty).unwrap_or(1)))
        }
        _ => None,
    };

    use Type::{Float, Integer, Pointer};
    let has_lanes_alike = types.lanes(from) == types.lanes(to);
    let is_valid = match (cast, types[types.scalar(from)], types[types.scalar(to)]) {
        (Cast::Bits, Pointer { space: a, .. }, Pointer { space: b, .. }) => {
            a == b && has_lanes_alike
        }
        (Cast::Bits, ..) => bits(from).is_some() && bits(from) == bits(to),
        _ if !has_lanes_alike => false,
        (Cast::Trunc, Integer(a), Integer(b)) | (Cast::FpTrunc, Float(a), Float(b)) => a > b,
        (Cast::ZExt | Cast::SExt, Integer(a), Integer(b)) | (Cast::FpExt, Float(a), Float(b)) => {
            a < b
        }
        (Cast::AddrSpace, Pointer { space: a, .. }, Pointer { space: b, .. }) => a != b,
        (Cast::FpToUi | Cast::FpToSi, Float(_), Integer(_))
        | (Cast::UiToFp | Cast::SiToFp, Integer(_), Float(_))
        | (Cast::PtrToInt, Pointer { .. }, Integer(_))
        | (Cast::IntToPtr, Integer(_), Pointer { .. }) => true,
        _ => false,
    };
    if !is_valid {
        let [from, to] = [from, to].map(|ty| type_text(module, ty));
        report!(
            sink,
            LLVM.at(place),
            "`{}` cannot turn {from} into {to}",
            Op::Cast(cast).name(false)
        );
    }
}
