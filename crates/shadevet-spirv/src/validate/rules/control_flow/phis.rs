//! The parents of an `OpPhi`, against the graph.

use shadevet_graph::{Graph, NONE};

use super::PHI_PARENTS;
use super::structure::Structure;
use crate::analysis::control_flow::{Blocks, Flow};
use crate::validate::prelude::*;
use crate::validate::rules::uses::DOMINANCE;

#[derive(Clone, Copy)]
struct Mark {
    /// The last block with an `OpPhi` that it is a predecessor of.
    precedes: u32,
    /// The last `OpPhi` that named it.
    named_by: u32,
}

#[derive(Default)]
pub(super) struct PhiMarks {
    marks: Vec<Mark>,
    /// The block whose predecessors are marked.
    block: u32,
    predecessors: usize,
}

impl PhiMarks {
    pub(super) fn reset(&mut self) {
        self.block = NONE;
        self.marks.clear();
    }

    /// The instruction's own rules have found its parents to be labels.
    #[inline(always)]
    pub(super) fn check(
        &mut self,
        cx: &Checker<'_>,
        flow: &Flow,
        phi: Inst<'_>,
        structure: &Structure,
    ) {
        let Some(block) = flow.own_number(cx.block()) else { return };
        if self.block != block {
            self.mark_predecessors(&flow.graph, block);
        }

        let view::Phi { variables } = phi.view();
        let parents = variables.len() / 2;
        let mut stranger = None;
        let marks = &mut self.marks[..];
        for (value, label) in variables.whole_pairs() {
            let Some(parent) = label
                .def()
                .as_block()
                .and_then(|parent| flow.own_number(parent))
                .filter(|&parent| marks[parent as usize].precedes == block)
            else {
                stranger = stranger.or(Some(label.word));
                continue;
            };
            if std::mem::replace(&mut marks[parent as usize].named_by, phi.at) == phi.at {
                report!(cx, label, PHI_PARENTS, "block {label} is named twice");
                return;
            }

            let end = flow.first + parent;
            if !flow.dominates(value.def().block, flow.position(end)) {
                seldom(move || report_unseen(cx, flow.is_reachable(end), value, structure));
            }
        }

        if stranger.is_some() || parents != self.predecessors {
            let stranger = stranger.map(|word| phi.operand_at(word));
            seldom(move || self.report_parents(cx, flow, &phi, stranger, parents));
        }
    }

    #[inline(never)]
    fn mark_predecessors(&mut self, graph: &Graph, block: u32) {
        self.block = block;
        self.marks.resize(graph.blocks(), Mark { precedes: NONE, named_by: 0 });
        self.predecessors = graph
            .predecessors(block)
            .inspect(|&from| self.marks[from as usize].precedes = block)
            .count();
    }

    #[cold]
    fn report_parents(
        &self,
        cx: &Checker<'_>,
        flow: &Flow,
        phi: &Inst<'_>,
        stranger: Option<Operand<'_>>,
        parents: usize,
    ) {
        let blocks = Blocks::of(cx, cx.function());
        let draft = match stranger {
            Some(label) => report!(
                cx,
                label,
                PHI_PARENTS,
                "block {label} does not branch to this block, {}",
                blocks.id(self.block)
            ),
            None => report!(
                cx,
                phi,
                PHI_PARENTS,
                "OpPhi has {}, but its block has {}",
                counted(parents, "parent"),
                counted(self.predecessors, "predecessor")
            ),
        };

        draft.if_kept(|draft| {
            let Some(missing) = flow
                .graph
                .predecessors(self.block)
                .find(|&from| self.marks[from as usize].named_by != phi.at)
            else {
                return draft;
            };
            draft
                .related(blocks.terminator(missing), "this branches here")
                .help(format_args!("block {} branches here, and is not named", blocks.id(missing)))
        });
    }
}

/// For a value whose definition does not dominate the parent that it comes from.
fn report_unseen(cx: &Checker<'_>, is_reachable: bool, value: Operand<'_>, structure: &Structure) {
    let label = value.following::<Id>();
    let is_judged = is_reachable || value.origin() == op::FunctionParameter;
    if is_judged && !structure.excuses(cx, value) {
        report!(
            cx,
            value,
            DOMINANCE,
            "the definition of {value} does not dominate {label}, the block that it comes from"
        )
        .origin(value);
    }
}
