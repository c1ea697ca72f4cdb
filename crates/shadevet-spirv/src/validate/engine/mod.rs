//! The passes of validation, and what rules are written with.

#[macro_use]
mod findings;

mod checker;
mod enumerants;
mod expect;
mod glance;
pub(crate) mod operands;
mod plan;
pub(super) mod signature;
mod tails;
pub(crate) mod uses;
mod walk;
mod want;

use std::cell::RefCell;

pub(super) use self::checker::Checker;
pub(super) use self::findings::{Breach, Breaks, Checked, Draft, Stop, seldom};
pub(crate) use self::findings::{Bypass, Client, Findings, Keep};
pub(super) use self::plan::row_of;
use super::rules::{self, Scratch, Workspace};
use crate::analysis::control_flow::Flow;
use crate::analysis::usage::Usage;
use crate::module::{Index, Module, Place};
use crate::{Environment, Options};

/// The buffers that validation needs. They are emptied between modules, but keep their memory.
#[derive(Default)]
pub(crate) struct Engine {
    /// Lent to the module under validation.
    index: Option<Index>,
    flow: Flow,
    usage: Usage,
    scratch: RefCell<Scratch>,
    workspace: Workspace,
}

/// What the engine says of a module, besides its findings.
pub(crate) struct Outcome {
    pub(crate) environment: Environment,
    /// Why the environment was chosen, where the options gave none.
    pub(crate) environment_note: Option<&'static str>,
    /// Up to where the framing breaks.
    pub(crate) instructions: usize,
    /// Whether every word was read.
    pub(crate) is_whole: bool,
}

impl Engine {
    /// Checks a module whose words are in this machine's byte order.
    pub(crate) fn run(
        &mut self,
        words: &[u32],
        options: &Options,
        findings: &Findings<'_>,
    ) -> Outcome {
        self.run_then(words, options, findings, |_, _| ()).0
    }

    /// The same, and then lends what was learnt of the module, unless it has no header.
    pub(crate) fn run_then<T>(
        &mut self,
        words: &[u32],
        options: &Options,
        findings: &Findings<'_>,
        read: impl FnOnce(&Module<'_>, &mut Usage) -> T,
    ) -> (Outcome, Option<T>) {
        let Ok(header) = rules::binary::header::check(findings, words, options) else {
            findings.skip(Place::MODULE, "the instructions after a faulty header");
            let environment = options.environment.unwrap_or(Environment::UNIVERSAL);
            return (
                Outcome { environment, environment_note: None, instructions: 0, is_whole: false },
                None,
            );
        };

        let m = Module::read(words, header, self.index.take().unwrap_or_default());
        let inference = options.environment.is_none().then(|| rules::binary::inference::infer(&m));
        let environment = inference
            .map(|inferred| inferred.environment)
            .or(options.environment)
            .unwrap_or(Environment::UNIVERSAL);
        findings.set_environment(environment);

        self.scratch.get_mut().reset();
        let cx = &Checker::new(&m, options, environment, findings, &self.scratch);
        rules::check_declarations(cx, inference);
        walk::walk(cx, &mut self.flow, &mut self.usage, &mut self.workspace.control_flow);
        if m.is_whole() {
            rules::check_module(cx, &mut self.usage, &mut self.workspace);
        } else {
            cx.skip(
                Place::instruction(m.index.end),
                "the rest of the module, and the rules about it as a whole",
            );
        }

        let outcome = Outcome {
            environment,
            environment_note: inference.map(|inferred| inferred.note),
            instructions: m.index.instructions,
            is_whole: m.is_whole(),
        };
        let facts = read(&m, &mut self.usage);
        self.index = Some(m.index);
        (outcome, Some(facts))
    }
}
