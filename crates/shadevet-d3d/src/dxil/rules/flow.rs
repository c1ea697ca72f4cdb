//! Loops, recursion, and what may follow `OutputComplete`.

use shadevet_core::report;
use shadevet_core::sink::At;

use super::context::Context;
use super::stages::NODE;
use crate::dxil::analysis::flow::Flow;
use crate::dxil::module::FunctionId;
use crate::dxil::tables::Opcode;

shadevet_core::rules! {
    Error FLOW = "d3d/dxil-control-flow" {
        "Control flow must be what a GPU can run. Every loop has one way in and some way out, and \
         no function calls itself. Recursion that no entry point reaches is a warning."
        spec: "DXIL.rst, Control flow restrictions",
        codes: ["Flow.DeadLoop", "Flow.Reducible", "Flow.NoRecursion"],
        wrong: "cs_6_0\nbr %again\nagain:\nbr %again\ndone:",
        right: "cs_6_0\nbr %again\nagain:\nbr true, %again, %done\ndone:",
    }
}

pub(super) fn check_recursion(cx: Context<'_>) {
    for &(call, can_run) in &cx.analysis.walk.recursions {
        let Some(callee) = cx.module.callee(call) else { continue };
        report!(
            cx.sink,
            FLOW.at(call).code("Flow.NoRecursion").tolerated_if(!can_run),
            "{} calls itself, through this call",
            cx.function_name(callee)
        );
    }
}

pub(super) fn check(cx: Context<'_>, function: FunctionId, flow: &Flow) {
    if let Some(branch) = flow.irreducible_branch() {
        report!(
            cx.sink,
            FLOW.at(branch).code("Flow.Reducible"),
            "this closes a loop that has more than one way in"
        );
    } else if let Some(branch) = flow.endless_branch() {
        report!(cx.sink, FLOW.at(branch), "this closes a loop that has no way out");
    }
    if cx.minor() >= 8 {
        check_completed_records(cx, function, flow);
    }
}

fn check_completed_records(cx: Context<'_>, function: FunctionId, flow: &Flow) {
    let module = cx.module;
    let completed = |id| {
        cx.call(id)
            .filter(|call| call.opcode == Opcode::OutputComplete)
            .map(|call| call.argument("output").value)
    };
    let mut records: Vec<_> = module
        .calls_in(function)
        .iter()
        .copied()
        .filter_map(completed)
        .filter(|&record| module.definition(record).is_some())
        .collect();
    records.sort_unstable();
    records.dedup();

    for record in records {
        let mut users: Vec<_> = cx.analysis.uses.instructions(record).collect();
        users.sort_unstable_by_key(|&id| flow.tree_order(module, id));

        // In this order, all that an instruction dominates comes straight after it.
        let mut completion = None;
        for user in users {
            match completion.filter(|&completion| flow.precedes(module, completion, user)) {
                Some(completion) => {
                    _ = report!(
                        cx.sink,
                        NODE.at(user).code("Instr.NodeRecordHandleUseAfterComplete"),
                        "a record is used after OutputComplete"
                    )
                    .related(completion, "completed here")
                }
                None if completed(user).is_some() => completion = Some(user),
                None => {}
            }
        }
    }
}
