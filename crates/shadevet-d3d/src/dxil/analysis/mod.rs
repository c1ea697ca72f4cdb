//! What follows from a module and its metadata. Each fact is worked out once, and nothing here
//! reports.

pub(crate) mod barriers;
pub(crate) mod calls;
mod features;
pub(crate) mod flow;
pub(crate) mod handles;
pub(crate) mod io;
pub(crate) mod layout;
pub(crate) mod needs;
pub(crate) mod packing;
pub(crate) mod uses;

use self::calls::{Calls, Matcher};
use self::flow::CallWalk;
use self::handles::{Handles, Made, Symbols};
use self::io::Io;
use self::layout::Layout;
use self::needs::Needs;
use self::uses::Uses;
use super::module::{FunctionId, Module, space};
use super::shader::{Resource, Shader};
use super::tables::ResourceClass;

#[derive(Default)]
pub(crate) struct Analysis {
    pub(crate) layout: Layout,
    pub(crate) uses: Uses,
    pub(crate) calls: Calls,
    pub(crate) symbols: Symbols,
    made: Made,
    pub(crate) needs: Needs,
    pub(crate) walk: CallWalk,
    /// By entry point.
    pub(crate) io: Vec<Io>,
}

impl Analysis {
    /// Finds what does not depend on the metadata.
    pub(crate) fn of_module(&mut self, module: &Module) {
        self.layout.analyse(module);
        self.uses.analyse(module);
    }

    /// Finds the rest.
    pub(crate) fn of_shader(&mut self, module: &Module, shader: &Shader) {
        self.calls.analyse(module, shader.has_minimum_precision());
        self.symbols.analyse(module, shader, &self.uses);
        self.io = io::analyse(module, shader, &self.calls);

        let Analysis { layout, calls, symbols, made, needs, uses, .. } = self;
        let handles = Handles { module, shader, layout, calls, symbols, made: &Made::default() };
        handles.find_made(made);
        needs.analyse(Handles { made, ..handles }, uses);

        let is_root = |&id: &FunctionId| match shader.main() {
            Some(main) => main.function == Some(id),
            None => !module.functions[id].linkage.is_local(),
        };
        let patch_function = shader.main().and_then(|main| main.patch_function);
        self.walk.start(module);
        self.walk.walk(module, module.defined_functions().filter(is_root), true, true);
        self.walk.walk(module, patch_function.into_iter(), true, false);
        self.walk.walk(module, module.defined_functions(), false, false);
    }
}

/// All that is known of a shader.
#[derive(Clone, Copy)]
pub(crate) struct Facts<'a> {
    pub(crate) module: &'a Module,
    pub(crate) shader: &'a Shader,
    pub(crate) analysis: &'a Analysis,
}

impl<'a> Facts<'a> {
    pub(crate) fn handles(self) -> Handles<'a> {
        let Analysis { layout, calls, symbols, made, .. } = self.analysis;
        Handles { module: self.module, shader: self.shader, layout, calls, symbols, made }
    }

    pub(crate) fn matcher(self) -> Matcher<'a> {
        Matcher { module: self.module, has_minimum_precision: self.shader.has_minimum_precision() }
    }

    pub(crate) fn group_shared_bytes(self) -> u64 {
        let shared =
            self.module.globals.iter().filter(|(_, global)| global.space == space::GROUP_SHARED);
        shared.fold(0, |bytes, (_, global)| {
            bytes.saturating_add(self.analysis.layout[global.ty].size)
        })
    }

    pub(crate) fn has_wide_atomics(self, resource: &Resource) -> bool {
        let is_used_so = self.analysis.needs.wide_atomic_uavs.contains(&resource.id);
        resource.class == ResourceClass::UAV && (resource.details.has_wide_atomics || is_used_so)
    }
}
