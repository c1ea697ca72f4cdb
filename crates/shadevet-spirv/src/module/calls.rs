//! Entry points, their execution modes, and the functions that they reach.
//!
//! Each function learns the stages that reach it before its body is checked, so a stage limit is
//! one mask test.

use std::collections::VecDeque;

use shadevet_graph::refill;

use super::{Function, Id, Inst, Module, Operand, Operands, Stages, Text, stages, view};
use crate::grammar::{ExecutionMode, ExecutionModel, execution_mode as mode, op};

#[derive(Clone, Copy, Debug)]
pub(crate) struct EntryPoint {
    pub(crate) at: u32,
    /// The id of its function.
    pub(crate) id: Id,
    /// The index of its function; 0 if the id is something else.
    pub(crate) function: u32,
    /// Its one stage.
    pub(crate) stage: Stages,
    /// Its stage and its traits.
    pub(crate) traits: Stages,
    /// The words where its execution model and its interface start.
    model_word: u16,
    interface_word: u16,
}

impl EntryPoint {
    pub(crate) fn model<'m>(&self, m: &'m Module<'m>) -> Operand<'m, ExecutionModel> {
        m.inst(self.at).operand_at(self.model_word.into())
    }

    pub(crate) fn function_operand<'m>(&self, m: &'m Module<'m>) -> Operand<'m> {
        self.model(m).following()
    }

    pub(crate) fn name<'m>(&self, m: &'m Module<'m>) -> Operand<'m, Text> {
        self.function_operand(m).following()
    }

    /// The words of its name, found without a search.
    pub(crate) fn name_words<'m>(&self, m: &'m Module<'m>) -> &'m [u32] {
        let name = self.name(m);
        name.inst.words.get(name.word..self.interface_word.into()).unwrap_or_default()
    }

    pub(crate) fn interface<'m>(&self, m: &'m Module<'m>) -> Operands<'m> {
        Operands::new(&m.inst(self.at), self.interface_word.into())
    }
}

/// An `OpExecutionMode` or `OpExecutionModeId`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct GivenMode {
    pub(crate) function: Id,
    pub(crate) mode: ExecutionMode,
    pub(crate) at: u32,
}

impl GivenMode {
    /// The operand that names the mode. Its parameters follow it.
    pub(crate) fn operand<'m>(&self, m: &'m Module<'m>) -> Operand<'m, ExecutionMode> {
        m.inst(self.at).view::<view::ExecutionMode<'m>>().mode
    }
}

#[derive(Default)]
pub(crate) struct CallGraph {
    pub(crate) entry_points: Vec<EntryPoint>,
    /// The same, sorted by function and then by name.
    pub(crate) by_function: Vec<EntryPoint>,
    /// Sorted.
    pub(crate) modes: Vec<GivenMode>,
    /// The id, and after linking the index, of the function that each call names.
    callees: Vec<u32>,
    reach: Reach,
}

impl CallGraph {
    pub(super) fn reset(&mut self) {
        self.entry_points.clear();
        self.modes.clear();
        self.callees.clear();
    }

    pub(super) fn add_call(&mut self, callee: Id) {
        self.callees.push(callee.0);
    }

    pub(super) fn call_count(&self) -> u32 {
        self.callees.len() as u32
    }

    /// The indexes of the functions that a function calls; 0 for a call of something else.
    pub(crate) fn callees(&self, function: &Function) -> &[u32] {
        &self.callees[function.calls.start as usize..function.calls.end as usize]
    }
}

/// What an `OpEntryPoint` or `OpConditionalEntryPointINTEL` says, if it names a function.
pub(super) fn entry_point(inst: Inst<'_>) -> Option<EntryPoint> {
    let (model, function, interface) = if inst.opcode == op::EntryPoint {
        let view::EntryPoint { execution_model, entry_point, interfaces, .. } = inst.view();
        (execution_model, entry_point, interfaces)
    } else {
        let view::ConditionalEntryPointINTEL { execution_model, entry_point, interfaces, .. } =
            inst.view();
        (execution_model, entry_point, interfaces)
    };

    let stage = Stages::of(model.get());
    function.exists().then(|| EntryPoint {
        at: inst.at,
        id: function.id(),
        function: 0,
        stage,
        traits: stage,
        model_word: model.word as u16,
        interface_word: interface.at(0).word as u16,
    })
}

/// Spreads bits from some functions to all that they call.
#[derive(Default)]
pub(crate) struct Reach {
    /// For each function, the bits that have come to it.
    pub(crate) bits: Vec<u64>,
    /// The functions that have any.
    pub(crate) reached: Vec<u32>,
    queue: VecDeque<u32>,
    is_queued: Vec<bool>,
}

impl Reach {
    pub(crate) fn reset(&mut self, functions: usize) {
        refill(&mut self.bits, functions, 0);
        refill(&mut self.is_queued, functions, false);
        self.reached.clear();
    }

    /// Forgets the last spread. A function is visited once for each bit at most, and usually once
    /// in all.
    pub(crate) fn spread(
        &mut self,
        functions: &[Function],
        graph: &CallGraph,
        seeds: impl Iterator<Item = (u32, u64)>,
    ) {
        self.reached.drain(..).for_each(|function| self.bits[function as usize] = 0);
        seeds.for_each(|(function, bits)| self.give(function, bits));

        while let Some(caller) = self.queue.pop_front() {
            self.is_queued[caller as usize] = false;
            let bits = self.bits[caller as usize];
            for &callee in graph.callees(&functions[caller as usize]) {
                self.give(callee, bits);
            }
        }
    }

    fn give(&mut self, function: u32, bits: u64) {
        let held = &mut self.bits[function as usize];
        if function == 0 || bits & !*held == 0 {
            return;
        }

        if *held == 0 {
            self.reached.push(function);
        }
        *held |= bits;
        if !std::mem::replace(&mut self.is_queued[function as usize], true) {
            self.queue.push_back(function);
        }
    }
}

pub(crate) const INTERLOCKS: &[ExecutionMode] = &[
    mode::PixelInterlockOrderedEXT,
    mode::PixelInterlockUnorderedEXT,
    mode::SampleInterlockOrderedEXT,
    mode::SampleInterlockUnorderedEXT,
    mode::ShadingRateInterlockOrderedEXT,
    mode::ShadingRateInterlockUnorderedEXT,
];

fn traits(m: &Module<'_>, entry: &EntryPoint) -> Stages {
    let modes = m.modes(entry.id);
    let has = |mode: &ExecutionMode| modes.binary_search_by_key(mode, |given| given.mode).is_ok();
    let could_have_groups =
        entry.stage.intersects(stages::COMPUTE | stages::TASK_EXT | stages::MESH_EXT);
    let has_groups =
        || [mode::DerivativeGroupQuadsKHR, mode::DerivativeGroupLinearKHR].iter().any(has);

    let mut traits = entry.stage;
    traits.set(stages::NO_DERIVATIVE_GROUP, could_have_groups && !has_groups());
    traits.set(stages::NO_INTERLOCK, !INTERLOCKS.iter().any(has));
    traits.set(stages::NO_DEPTH_REPLACING, !has(&mode::DepthReplacing));
    traits.set(stages::MAXIMAL_RECONVERGENCE, has(&mode::MaximallyReconvergesKHR));
    traits.set(stages::FAST_MATH_DEFAULT, has(&mode::FPFastMathDefault));
    traits
}

/// Turns the ids of functions into their indexes, and hands the stages down the calls.
pub(super) fn link(m: &mut Module<'_>) {
    let function_index = |m: &Module<'_>, id: Id| m.def(id).as_function().unwrap_or(0);

    m.index.calls.modes.sort_unstable();
    for row in 0..m.index.calls.modes.len() as u32 {
        let function = function_index(m, m.index.calls.modes[row as usize].function);
        let modes = &mut m.index.functions[function as usize].modes;
        *modes = if modes.end == 0 { row } else { modes.start }..row + 1;
    }

    for call in 0..m.index.calls.callees.len() {
        m.index.calls.callees[call] = function_index(m, Id(m.index.calls.callees[call]));
    }

    for number in 0..m.index.calls.entry_points.len() {
        let entry = m.index.calls.entry_points[number];
        let function = function_index(m, entry.id);
        m.index.calls.entry_points[number] =
            EntryPoint { function, traits: traits(m, &entry), ..entry };
        if function != 0 {
            m.index.functions[function as usize].own_stages |= entry.stage;
        }
    }

    let mut by_function = std::mem::take(&mut m.index.calls.by_function);
    by_function.clone_from(&m.index.calls.entry_points);
    by_function.sort_unstable_by(|a, b| {
        a.id.cmp(&b.id).then_with(|| a.name(m).bytes().cmp(b.name(m).bytes())).then(a.at.cmp(&b.at))
    });
    m.index.calls.by_function = by_function;

    let functions = &mut m.index.functions;
    let graph = &mut m.index.calls;
    let mut reach = std::mem::take(&mut graph.reach);
    reach.reset(functions.len());
    reach.spread(
        functions,
        graph,
        graph.entry_points.iter().map(|entry| (entry.function, entry.traits.bits())),
    );
    for (function, &bits) in functions.iter_mut().zip(&reach.bits) {
        function.stages = Stages::from_bits_retain(bits);
    }
    graph.reach = reach;
}

/// The rows of a sorted table that have a key.
pub(crate) fn rows_with<T, K: Ord>(table: &[T], wanted: K, key: impl Fn(&T) -> K) -> &[T] {
    let rest = &table[table.partition_point(|row| key(row) < wanted)..];
    &rest[..rest.partition_point(|row| key(row) == wanted)]
}

impl Module<'_> {
    pub(crate) fn entry_points(&self) -> &[EntryPoint] {
        &self.index.calls.entry_points
    }

    /// The stages of the entry points that name a function.
    pub(crate) fn stages_of(&self, function: Id) -> Stages {
        self.function_named(function).map_or(stages::NONE, |function| function.own_stages)
    }

    /// The entry points that name a function, sorted by name.
    pub(crate) fn entry_points_of(&self, function: Id) -> &[EntryPoint] {
        rows_with(&self.index.calls.by_function, function, |entry| entry.id)
    }

    /// The execution modes of a function, sorted.
    #[inline]
    pub(crate) fn modes(&self, function: Id) -> &[GivenMode] {
        let all = &self.index.calls.modes;
        match self.function_named(function) {
            Some(Function { modes, .. }) => &all[modes.start as usize..modes.end as usize],
            None => rows_with(all, function, |given| given.function),
        }
    }

    /// Where a function is first given an execution mode. The mode's parameters follow.
    #[inline]
    pub(crate) fn mode(
        &self,
        function: Id,
        mode: ExecutionMode,
    ) -> Option<Operand<'_, ExecutionMode>> {
        let modes = self.modes(function);
        let first = modes.get(modes.partition_point(|given| given.mode < mode))?;
        (first.mode == mode).then(|| first.operand(self))
    }

    /// The first literal of one of a function's execution modes.
    pub(crate) fn mode_literal(&self, function: Id, mode: ExecutionMode) -> Option<u32> {
        self.mode(function, mode).map(|mode| mode.following().get())
    }
}
