//! What an entry point lists, and the built-ins among it.

use std::ops::Range;

use crate::grammar::storage_class::{Input, Output};
use crate::grammar::{Kind, StorageClass, decoration};
use crate::module::{
    Annotation, ByType, Class, EntryPoint, Holds, Module, Operand, Stages, Ty, Variable, stages,
};

/// Each variable that an entry point lists, with the operand that lists it.
#[inline]
pub(crate) fn listed<'m>(
    m: &'m Module<'m>,
    entry: &EntryPoint,
) -> impl Iterator<Item = (Operand<'m>, Variable<'m>)> + Clone + use<'m> {
    listed_in(m, entry, |_| true)
}

/// The same, for only some storage classes.
#[inline]
pub(crate) fn listed_in<'m, F: Fn(StorageClass) -> bool + Clone>(
    m: &'m Module<'m>,
    entry: &EntryPoint,
    is_wanted: F,
) -> impl Iterator<Item = (Operand<'m>, Variable<'m>)> + Clone + use<'m, F> {
    entry.interface(m).filter_map(
        #[inline(always)]
        move |listed| {
            listed.def().as_variable().filter(|&storage| is_wanted(storage))?;
            Some((listed, m.variable(listed.id())?))
        },
    )
}

/// Whether a stage gives an input or output an outer array, over its vertices or primitives.
pub(crate) fn is_arrayed(stage: Stages, variable: &Variable<'_>) -> bool {
    let decorations = variable.decorations();
    match (stage, variable.storage) {
        (stages::TESS_CONTROL, _) | (stages::TESS_EVALUATION, Input) => {
            !decorations.has(decoration::Patch)
        }
        (stages::GEOMETRY, Input) => true,
        (stages::MESH_EXT | stages::MESH_NV, Output) => !decorations.has(decoration::PerTaskNV),
        _ => decorations.has(decoration::PerVertexKHR),
    }
}

/// The built-in members of each struct. Of one built-in only the first two are kept, which is
/// enough to show that it repeats, and keeps every list short.
#[derive(Default)]
pub(crate) struct BuiltInMembers {
    all: Vec<Annotation>,
    of_type: ByType<Range<u32>>,
}

impl BuiltInMembers {
    pub(crate) fn find(&mut self, m: &Module<'_>) {
        self.all.clear();
        self.of_type.clear();

        for ty in m.types().filter(|ty| ty.holds(Holds::BUILT_IN) && ty.is(Class::STRUCT)) {
            let start = self.all.len() as u32;
            let mut times = [0_u8; Kind::BuiltIn.spec().enumerants.len()];
            for found in (0..ty.count)
                .filter_map(|index| ty.member_decorations(index).get(decoration::BuiltIn))
            {
                if let Some(position) = Kind::BuiltIn.position(found.value)
                    && times[position] < 2
                {
                    times[position] += 1;
                    self.all.push(*found);
                }
            }

            self.of_type.resize(m.index.types.len(), 0..0);
            self.of_type[ty.index()] = start..self.all.len() as u32;
        }
    }

    pub(crate) fn of(&self, ty: Ty<'_>) -> &[Annotation] {
        if self.of_type.is_empty() {
            return &[];
        }
        let Range { start, end } = self.of_type[ty.index()];
        &self.all[start as usize..end as usize]
    }

    /// The built-ins that a variable is or holds.
    pub(crate) fn in_variable<'a>(
        &'a self,
        variable: &Variable<'a>,
    ) -> impl Iterator<Item = &'a Annotation> + Clone + use<'a> {
        variable
            .decorations()
            .get(decoration::BuiltIn)
            .into_iter()
            .chain(self.of(variable.data.without_arrays()))
    }
}
