//! The rules of a module. They only read what the analyses have found.

mod accesses;
mod addresses;
mod arguments;
mod availability;
pub(super) mod context;
mod declarations;
mod elements;
mod flow;
mod handles;
mod instructions;
mod io;
pub(super) mod llvm;
mod llvm_globals;
mod mesh;
pub(super) mod metadata;
mod resources;
mod signatures;
mod stages;
mod types;

use shadevet_core::Rule;

use self::context::Context;
use super::analysis::Analysis;
use super::analysis::flow::Flow;
use super::module::{FunctionId, Module};
use super::shader::Shader;
use super::tables::{Stage, Stages};
use crate::place::Sink;

pub(super) static RULE_SETS: &[&[&Rule]] = &[
    llvm::RULES,
    metadata::RULES,
    types::RULES,
    instructions::RULES,
    declarations::RULES,
    flow::RULES,
    availability::RULES,
    arguments::RULES,
    handles::RULES,
    accesses::RULES,
    addresses::RULES,
    resources::RULES,
    elements::RULES,
    signatures::RULES,
    io::RULES,
    stages::RULES,
    mesh::RULES,
];

/// The buffers that are kept between modules.
#[derive(Default)]
pub(super) struct Rules {
    flow: Flow,
    verifier: llvm::Buffers,
    flaws: types::Flaws,
    counters: handles::Counters,
}

impl Rules {
    /// Without a shader, checks only what LLVM asks.
    pub(super) fn check(
        &mut self,
        module: &Module,
        shader: Option<&Shader>,
        analysis: &Analysis,
        sink: &Sink<'_>,
    ) {
        let cx = shader.map(|shader| Context { module, shader, analysis, sink });
        llvm_globals::check(module, sink);
        if let Some(cx) = cx {
            self.check_declarations(cx);
        }

        for function in module.defined_functions() {
            self.flow.analyse(module, function);
            llvm::Verifier {
                module,
                layout: &analysis.layout,
                uses: &analysis.uses,
                flow: &self.flow,
                sink,
                buffers: &mut self.verifier,
            }
            .check(function);
            if let Some(cx) = cx {
                self.check_body(cx, function);
            }
        }
    }

    fn check_declarations(&mut self, cx: Context<'_>) {
        self.flaws.find(cx);
        self.counters.clear();

        metadata::check(cx);
        declarations::check(cx, &self.flaws);
        resources::check(cx);
        handles::check_symbols(cx);
        availability::check_misuses(cx);
        flow::check_recursion(cx);

        for (entry, io) in cx.shader.entries.iter().zip(&cx.analysis.io) {
            stages::check(cx, entry);
            signatures::check(cx, entry, io);
            io::check_entry(cx, entry, io);
            availability::check_needs(cx, entry);
            if entry.stage == Stage::Mesh {
                mesh::check_outputs(cx, entry);
            }
        }
    }

    fn check_body(&mut self, cx: Context<'_>, function: FunctionId) {
        let module = cx.module;
        let stage = cx.shader.stage_of(function);
        flow::check(cx, function, &self.flow);
        if stage.is(Stages::MESHES)
            || cx.shader.entry(function).is_some_and(|entry| entry.stage.is(Stages::MESHES))
        {
            mesh::check_calls(cx, function, &self.flow);
        }

        for id in module.body(function) {
            if module.callee(id).is_none_or(|callee| module.functions[callee].is_defined) {
                instructions::check(cx, &self.flaws, id);
                continue;
            }
            let Some(call) = cx.call(id) else { continue };

            handles::check_maker(cx, call);
            if availability::check(cx, call, stage) {
                arguments::check(cx, call, stage);
                io::check(cx, call);
                if handles::check_arguments(cx, call) {
                    accesses::check(cx, call, &mut self.counters);
                }
            }
        }
    }
}
