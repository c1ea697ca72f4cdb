//! What a rule is given: the module, what it is checked for, where the walk is, and a way to
//! report.

use std::cell::{Cell, RefCell, RefMut};
use std::ops::Deref;

use super::{Breach, Draft, Findings};
use crate::environment::Api;
use crate::module::{Flags, Function, GLOBAL_BLOCK, Id, Module, Place, Ty, Variable};
use crate::validate::rules::Scratch;
use crate::{Environment, Options};

/// Called `cx` everywhere. It dereferences to the module.
pub(crate) struct Checker<'m> {
    pub(crate) m: &'m Module<'m>,
    pub(crate) options: &'m Options,
    pub(crate) environment: Environment,
    pub(crate) findings: &'m Findings<'m>,
    scratch: &'m RefCell<Scratch>,
    /// The function that the walk is in, as an index into the functions; 0 outside.
    pub(super) function: Cell<u32>,
    pub(super) block: Cell<u32>,
}

impl<'m> Deref for Checker<'m> {
    type Target = Module<'m>;

    #[inline]
    fn deref(&self) -> &Module<'m> {
        self.m
    }
}

impl<'m> Checker<'m> {
    pub(super) fn new(
        m: &'m Module<'m>,
        options: &'m Options,
        environment: Environment,
        findings: &'m Findings<'m>,
        scratch: &'m RefCell<Scratch>,
    ) -> Self {
        Checker {
            m,
            options,
            environment,
            findings,
            scratch,
            function: Cell::new(0),
            block: Cell::new(GLOBAL_BLOCK),
        }
    }

    /// What `report!` calls.
    #[inline(always)]
    pub(crate) fn report(
        &self,
        place: Place,
        breach: Breach,
        message: impl Fn() -> String,
    ) -> Draft<'m> {
        self.findings.report(place, breach, message)
    }

    /// Notes that a fault keeps something from being checked.
    pub(crate) fn skip(&self, place: impl Into<Place>, what: &'static str) {
        self.findings.skip(place.into(), what);
    }

    #[inline]
    pub(crate) fn is_vulkan(&self) -> bool {
        self.environment.api == Api::Vulkan
    }

    #[inline]
    pub(crate) fn is_opencl(&self) -> bool {
        matches!(self.environment.api, Api::OpenCl | Api::OpenClEmbedded)
    }

    /// Whether the rules that only warn are on.
    #[inline]
    pub(crate) fn is_strict(&self) -> bool {
        self.findings.is_strict()
    }

    pub(crate) fn relaxes_pointers(&self) -> bool {
        self.options.relax_logical_pointer || self.options.before_hlsl_legalization
    }

    /// Whether the rules for logical pointers hold in full.
    pub(crate) fn restricts_pointers(&self) -> bool {
        self.is_logical() && !self.relaxes_pointers()
    }

    /// The index of the function that the walk is in; 0 outside.
    #[inline]
    pub(crate) fn function_index(&self) -> u32 {
        self.function.get()
    }

    #[inline]
    pub(crate) fn is_in_function(&self) -> bool {
        self.function_index() != 0
    }

    #[inline]
    pub(crate) fn function(&self) -> &'m Function {
        &self.m.index.functions[self.function_index() as usize]
    }

    /// The block that the walk is in, among all the module's.
    #[inline]
    pub(crate) fn block(&self) -> u32 {
        self.block.get()
    }

    /// Whether an id's fault has been reported, so that nothing more should be said of it.
    #[inline]
    pub(crate) fn is_broken(&self, id: Id) -> bool {
        self.def(id).has(Flags::BROKEN | Flags::UNRESOLVED)
    }

    pub(crate) fn is_suspect(&self, id: Id) -> bool {
        self.def(id).has(Flags::SUSPECT)
    }

    /// Whether a type is missing or broken.
    pub(crate) fn is_unsound(&self, ty: Ty<'_>) -> bool {
        !ty.exists() || self.is_broken(ty.id)
    }

    pub(crate) fn mark_broken(&self, id: Id) {
        self.def(id).note(Flags::BROKEN, true);
    }

    /// The global variables that are not broken.
    pub(crate) fn variables(&self) -> impl Iterator<Item = Variable<'m>> + Clone {
        self.m.globals().filter(|variable| !self.is_broken(variable.id))
    }

    /// Borrow it only briefly.
    pub(crate) fn scratch(&self) -> RefMut<'m, Scratch> {
        self.scratch.borrow_mut()
    }
}
