//! The tables themselves. Record 0 of each is blank, and stands for "none".

use std::collections::HashMap;
use std::ops::Range;

use shadevet_graph::refill;

use super::decorations::DecorationTable;
use super::features::Features;
use super::{ByType, CallGraph, Def, Flaw, Id, Module, Place, Stages, Type};
use crate::grammar::{InstructionSet, op};

/// The block of module-level definitions, which is visible everywhere. Block 0 is visible nowhere,
/// and undefined ids are in it.
pub(crate) const GLOBAL_BLOCK: u32 = 1;

/// The offsets of a block's label, merge instruction and terminator; 0 for those that it lacks.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Block {
    pub(crate) label: u32,
    pub(crate) merge: u32,
    pub(crate) terminator: u32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Function {
    /// From its `OpFunction` to the word after its `OpFunctionEnd`.
    pub(crate) words: Range<u32>,
    /// The first of these holds the parameters and stands for the whole function; the second is the
    /// entry block.
    pub(crate) blocks: Range<u32>,
    /// Its parameters in [`Index::parameters`].
    pub(super) parameters: Range<u32>,
    /// Its calls in the [`CallGraph`].
    pub(crate) calls: Range<u32>,
    /// Its execution modes in the [`CallGraph`].
    pub(super) modes: Range<u32>,
    /// The stages and traits of the entry points that reach it.
    pub(crate) stages: Stages,
    /// The stages of the entry points that name it.
    pub(crate) own_stages: Stages,
    /// Its blocks could not be told apart.
    pub(crate) is_malformed: bool,
}

/// An `OpExtInstImport`.
#[derive(Clone, Copy)]
pub(crate) struct Import {
    /// `None` for a name that we do not know.
    pub(crate) set: Option<InstructionSet>,
    /// The number after the last dot of its name.
    pub(crate) revision: Option<u32>,
}

#[derive(Default)]
pub(crate) struct Index {
    /// Indexed by id, and never longer than the file could fill.
    pub(super) defs: Vec<Def>,
    /// The ids past those, and where each is.
    pub(super) sparse_defs: Vec<Def>,
    pub(super) sparse_ids: HashMap<Id, u32>,
    pub(super) imports: Vec<Import>,
    pub(crate) types: ByType<Type>,
    pub(crate) blocks: Vec<Block>,
    pub(crate) functions: Vec<Function>,
    /// The offsets of the functions' parameters. Debug instructions may stand between them.
    pub(super) parameters: Vec<u32>,
    pub(crate) features: Features,
    pub(crate) decorations: DecorationTable,
    pub(crate) calls: CallGraph,
    /// The offsets of the variables outside functions.
    pub(crate) globals: Vec<u32>,
    pub(crate) local_variables: u32,
    /// The pointer type and the offset of each `OpTypeForwardPointer`, sorted.
    pub(crate) forward_pointers: Vec<(Id, u32)>,
    /// The offsets of the `OpGraphEndARM` instructions.
    pub(crate) graph_ends: Vec<u32>,
    /// The function and the offset of each `OpSetMeshOutputsEXT`.
    pub(crate) mesh_outputs: Vec<(u32, u32)>,
    /// Where the words are not in the form of a module, in the order that they were met.
    pub(crate) flaws: Vec<(Place, Flaw)>,
    pub(crate) instructions: usize,
    /// Where decoding ended: before the last word, if the framing broke.
    pub(crate) end: u32,
}

impl Index {
    /// The position of an id's record, for tables that run parallel to the ids; 0 if it has none.
    #[inline]
    pub(crate) fn slot(&self, id: Id) -> usize {
        if (id.0 as usize) < self.defs.len() { id.0 as usize } else { self.sparse_slot(id) }
    }

    #[cold]
    #[inline(never)]
    fn sparse_slot(&self, id: Id) -> usize {
        self.sparse_ids.get(&id).map_or(0, |&index| self.defs.len() + index as usize)
    }

    pub(crate) fn slots(&self) -> usize {
        self.defs.len() + self.sparse_defs.len()
    }

    /// The record in each slot, defined or not.
    pub(crate) fn defs(&self) -> impl Iterator<Item = &Def> {
        self.defs.iter().chain(&self.sparse_defs)
    }

    /// The record of an id, unless it is one of the large ids that take a search.
    #[inline]
    pub(crate) fn dense_def(&self, id: Id) -> Option<&Def> {
        self.defs.get(id.0 as usize)
    }

    #[inline]
    pub(crate) fn def(&self, id: Id) -> &Def {
        self.dense_def(id).unwrap_or_else(|| self.sparse_def(id))
    }

    #[cold]
    #[inline(never)]
    fn sparse_def(&self, id: Id) -> &Def {
        self.sparse_ids.get(&id).map_or(&self.defs[0], |&index| &self.sparse_defs[index as usize])
    }

    #[inline]
    pub(super) fn def_in_slot(&mut self, slot: usize) -> &mut Def {
        let first_sparse = self.defs.len();
        self.defs.get_mut(slot).unwrap_or_else(|| &mut self.sparse_defs[slot - first_sparse])
    }

    /// `None` for an id that is not defined: all such ids share one record.
    #[inline]
    pub(super) fn def_mut(&mut self, id: Id) -> Option<&mut Def> {
        Some(self.def_in_slot(self.slot(id))).filter(|def| def.exists())
    }

    #[inline(always)]
    pub(crate) fn import(&self, id: Id) -> Option<Import> {
        let def = self.def(id);
        (def.opcode == op::ExtInstImport).then(|| self.imports[def.detail as usize])
    }

    /// The set that an id imports, if we know it.
    #[inline(always)]
    pub(crate) fn imported_set(&self, id: Id) -> Option<InstructionSet> {
        let def = self.def(id);
        if def.opcode == op::ExtInstImport { self.imports[def.detail as usize].set } else { None }
    }

    /// The offset of the first `OpTypeForwardPointer` that names a type.
    pub(crate) fn forward_declaration(&self, pointer: Id) -> Option<u32> {
        let first = self.forward_pointers.partition_point(|&(id, _)| id < pointer);
        self.forward_pointers.get(first).filter(|&&(id, _)| id == pointer).map(|&(_, at)| at)
    }

    pub(super) fn reset(&mut self, bound: u32, words: usize) {
        // Compilers that strip code leave gaps, so allow for more ids than instructions.
        const SPARE_IDS: usize = 256;
        refill(&mut self.defs, (bound as usize).clamp(1, words + SPARE_IDS), Def::default());
        self.sparse_defs.clear();
        self.sparse_ids.clear();

        self.types.clear();
        self.types.push(Type::nothing());
        refill(&mut self.blocks, GLOBAL_BLOCK as usize + 1, Block::default());
        refill(&mut self.functions, 1, Function::default());

        self.features = Features::default();
        self.decorations.reset();
        self.calls.reset();
        self.imports.clear();
        self.parameters.clear();
        self.globals.clear();
        self.forward_pointers.clear();
        self.graph_ends.clear();
        self.mesh_outputs.clear();
        self.flaws.clear();
        self.local_variables = 0;
    }
}

/// A value for each id, in a buffer that outlives the module.
pub(crate) struct ById<'t, T> {
    index: &'t Index,
    values: &'t mut Vec<T>,
}

impl<'t, T: Copy + Default> ById<'t, T> {
    /// Every id starts with the default.
    pub(crate) fn new(m: &'t Module<'_>, values: &'t mut Vec<T>) -> Self {
        refill(values, m.index.slots(), T::default());
        ById { index: &m.index, values }
    }

    #[inline]
    pub(crate) fn get(&self, id: Id) -> T {
        self.values[self.index.slot(id)]
    }

    /// Ids that are not defined keep the default.
    #[inline]
    pub(crate) fn set(&mut self, id: Id, value: T) {
        if self.index.def(id).exists() {
            self.values[self.index.slot(id)] = value;
        }
    }
}
