//! Which decorations each id and each struct member has, with decoration groups applied.

use std::fmt;

use shadevet_graph::refill;

use super::{Flags, Id, Member, Module, Operand, Place, Ty, TypeIndex, view};
use crate::grammar::{BuiltIn, Decoration, built_in, decoration, op};

/// In place of a member's index: the decoration is on the id itself.
const WHOLE: u32 = u32::MAX;

/// The decorations of extensions that rules look up. Those of the core have the bits below these.
const INDEXED: [Decoration; 16] = [
    decoration::NoSignedWrap,
    decoration::NoUnsignedWrap,
    decoration::WeightTextureQCOM,
    decoration::BlockMatchTextureQCOM,
    decoration::BlockMatchSamplerQCOM,
    decoration::ArrayStrideIdEXT,
    decoration::OffsetIdEXT,
    decoration::ViewportRelativeNV,
    decoration::PerPrimitiveEXT,
    decoration::PerViewNV,
    decoration::PerTaskNV,
    decoration::PerVertexKHR,
    decoration::RestrictPointer,
    decoration::AliasedPointer,
    decoration::CooperativeMatrixTransposeEXT,
    decoration::PassthroughNV,
];

/// A decoration's bit in a set; none for those that no rule looks up.
#[inline]
const fn bit(kind: Decoration) -> u64 {
    const CORE: u32 = u64::BITS - INDEXED.len() as u32;
    if kind.word() < CORE {
        return 1 << kind.word();
    }

    let mut index = 0;
    while index < INDEXED.len() {
        if INDEXED[index].word() == kind.word() {
            return 1 << (CORE + index as u32);
        }
        index += 1;
    }
    0
}

/// An id, or a member of the struct that it names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Target {
    pub(crate) id: Id,
    member: u32,
}

impl Target {
    #[inline]
    pub(crate) fn member(self) -> Option<u32> {
        (self.member != WHOLE).then_some(self.member)
    }

    #[inline]
    pub(crate) fn is_member(self) -> bool {
        self.member != WHOLE
    }

    pub(crate) fn decorations<'m>(self, m: &'m Module<'m>) -> Decorations<'m> {
        self.member().map_or_else(
            || m.decorations(self.id),
            |member| m.ty(self.id).member_decorations(member),
        )
    }

    /// The type of the member, if it is one.
    pub(crate) fn member_type<'m>(self, m: &'m Module<'m>) -> Option<Ty<'m>> {
        self.member().map(|member| m.ty(self.id).member(member))
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(index) = self.member() {
            write!(f, "member {} of ", Member { structure: self.id, index })?;
        }
        self.id.fmt(f)
    }
}

/// One decoration on one target.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Annotation {
    pub(crate) kind: Decoration,
    /// Its first operand; 0 if it has none.
    pub(crate) value: u32,
    pub(crate) target: Target,
    /// The offset of the instruction that names the decoration.
    pub(crate) at: u32,
    /// Whether it comes through a decoration group.
    pub(crate) is_from_group: bool,
    /// Whether an earlier instruction gives the target this kind, and neither through a group.
    pub(crate) is_repeat: bool,
    /// The index of the target's previous decoration.
    previous: u32,
}

impl Annotation {
    pub(crate) fn built_in(&self) -> Option<BuiltIn> {
        (self.kind == decoration::BuiltIn).then(|| self.value.into())
    }

    /// The operand of its instruction that names the decoration.
    pub(crate) fn operand<'m>(&self, m: &'m Module<'m>) -> Operand<'m, Decoration> {
        let inst = m.inst(self.at);
        match inst.opcode {
            op::Decorate | op::DecorateId => inst.view::<view::Decorate<'m>>().decoration,
            _ => inst.view::<view::MemberDecorate<'m>>().decoration,
        }
    }
}

impl From<&Annotation> for Place {
    fn from(annotation: &Annotation) -> Self {
        Place::instruction(annotation.at)
    }
}

/// The decorations of one target. Only the first of each kind is linked, so a lookup takes bounded
/// time.
#[derive(Clone, Copy, Default)]
struct Set {
    kinds: u64,
    /// Those that do not come through a group.
    direct_kinds: u64,
    last: u32,
}

#[derive(Default)]
pub(crate) struct DecorationTable {
    /// The offsets of the annotation instructions.
    pub(super) instructions: Vec<u32>,
    /// Whether anything is the `WorkgroupSize` built-in.
    pub(crate) has_workgroup_size: bool,
    /// Every kind that the module uses.
    kinds: u64,
    sets: Vec<Set>,
    all: Vec<Annotation>,
    /// Those that are given directly and that no rule looks up, sorted by target and kind.
    unindexed: Vec<Annotation>,
}

impl DecorationTable {
    pub(super) fn reset(&mut self) {
        self.instructions.clear();
        self.unindexed.clear();
        self.kinds = 0;
        self.has_workgroup_size = false;
        refill(&mut self.sets, 1, Set::default());
        refill(&mut self.all, 1, Annotation::default());
    }

    /// The decorations that rules look up, in the module's order, repeats included.
    pub(crate) fn all(&self) -> &[Annotation] {
        &self.all[1..]
    }

    /// The others, such as `NonUniform`, where they are given directly.
    pub(crate) fn unindexed(&self) -> &[Annotation] {
        &self.unindexed
    }

    /// Whether anything has a decoration of this kind.
    #[inline]
    pub(crate) fn uses(&self, kind: Decoration) -> bool {
        self.kinds & bit(kind) != 0
    }
}

/// The decorations of one id or member.
#[derive(Clone, Copy)]
pub(crate) struct Decorations<'m> {
    m: &'m Module<'m>,
    set: Set,
}

impl<'m> Decorations<'m> {
    #[inline]
    pub(crate) fn has(self, kind: Decoration) -> bool {
        debug_assert!(bit(kind) != 0, "{kind} is not indexed");
        self.set.kinds & bit(kind) != 0
    }

    #[inline(always)]
    pub(crate) fn has_any(self, kinds: &[Decoration]) -> bool {
        self.set.kinds & kinds.iter().fold(0, |bits, &kind| bits | bit(kind)) != 0
    }

    /// Whether there is more than one kind.
    #[inline]
    pub(crate) fn has_several(self) -> bool {
        self.set.kinds & self.set.kinds.wrapping_sub(1) != 0
    }

    /// The first of the kinds that the target has.
    #[inline(always)]
    pub(crate) fn any(self, kinds: &[Decoration]) -> Option<Decoration> {
        self.has_any(kinds).then(|| kinds.iter().copied().find(|&kind| self.has(kind)))?
    }

    #[inline]
    pub(crate) fn is_block(self) -> bool {
        self.has(decoration::Block) || self.has(decoration::BufferBlock)
    }

    #[inline]
    pub(crate) fn get(self, kind: Decoration) -> Option<&'m Annotation> {
        if self.has(kind) { self.iter().find(|found| found.kind == kind) } else { None }
    }

    /// The first of each kind that rules look up.
    #[inline]
    pub(crate) fn iter(self) -> impl Iterator<Item = &'m Annotation> {
        let all = &self.m.index.decorations.all;
        let linked = |index: u32| (index != 0).then(|| &all[index as usize]);
        std::iter::successors(linked(self.set.last), move |found| linked(found.previous))
    }

    /// The first operand of a decoration.
    #[inline]
    pub(crate) fn value(self, kind: Decoration) -> Option<u32> {
        self.get(kind).map(|found| found.value)
    }

    /// The instruction that gives a decoration; the module if there is none.
    pub(crate) fn place(self, kind: Decoration) -> Place {
        self.get(kind).map_or(Place::MODULE, Place::from)
    }
}

impl Module<'_> {
    #[inline]
    pub(crate) fn decorations(&self, id: Id) -> Decorations<'_> {
        self.decoration_set(self.def(id).decorations)
    }

    #[inline]
    pub(super) fn decoration_set(&self, index: u32) -> Decorations<'_> {
        Decorations { m: self, set: self.index.decorations.sets[index as usize] }
    }

    /// Whether an instruction of its own decorates an id `NonUniform`.
    pub(crate) fn is_non_uniform(&self, id: Id) -> bool {
        let wanted = (Target { id, member: WHOLE }, decoration::NonUniform);
        self.index
            .decorations
            .unindexed
            .binary_search_by_key(&wanted, |found| (found.target, found.kind))
            .is_ok()
    }
}

#[inline(never)]
pub(super) fn collect(m: &mut Module<'_>) {
    let words = m.words;
    let instruction = |at: u32| &words[at as usize..][..(words[at as usize] >> 16) as usize];

    let index = &mut m.index;
    for ty in index.types.iter_mut().filter(|ty| ty.opcode == op::TypeStruct) {
        let [_opcode, _result, members @ ..] = instruction(ty.at) else { continue };
        let sets = &mut index.decorations.sets;
        ty.first_member = sets.len() as u32;
        ty.count = members.len() as u32;
        // The one after the members' own has the kinds of them all.
        sets.resize(sets.len() + members.len() + 1, Set::default());
    }

    for number in 0..m.index.decorations.instructions.len() {
        let at = m.index.decorations.instructions[number];
        let [first, operands @ ..] = instruction(at) else { continue };
        let (id, member, kind, parameters) = match (*first as u16, operands) {
            (op::Decorate | op::DecorateId, &[id, kind, ref parameters @ ..]) => {
                (id, WHOLE, kind, parameters)
            }
            (
                op::MemberDecorate | op::MemberDecorateIdEXT,
                &[id, member, kind, ref parameters @ ..],
            ) if member != WHOLE => (id, member, kind, parameters),
            (op::GroupDecorate, &[group, ref targets @ ..]) => {
                targets.iter().for_each(|&id| {
                    apply_group(m, Id(group), Target { id: Id(id), member: WHOLE })
                });
                continue;
            }
            (op::GroupMemberDecorate, &[group, ref targets @ ..]) => {
                for &[id, member] in targets.as_chunks().0 {
                    apply_group(m, Id(group), Target { id: Id(id), member });
                }
                continue;
            }
            _ => continue,
        };

        let value = parameters.first().copied().unwrap_or(0);
        let target = Target { id: Id(id), member };
        add(m, Annotation { kind: kind.into(), value, target, at, ..Annotation::default() });
    }

    mark_repeats(&mut m.index.decorations.unindexed);
}

fn mark_repeats(unindexed: &mut [Annotation]) {
    unindexed.sort_unstable_by_key(|found| (found.target, found.kind, found.at));
    for same in unindexed.chunk_by_mut(|a, b| (a.target, a.kind) == (b.target, b.kind)) {
        same[1..].iter_mut().for_each(|again| again.is_repeat = true);
    }
}

fn apply_group(m: &mut Module<'_>, group: Id, target: Target) {
    if m.def(group).opcode != op::DecorationGroup {
        return;
    }

    let mut next = m.decorations(group).set.last;
    while next != 0 {
        let annotation = m.index.decorations.all[next as usize];
        add(m, Annotation { target, is_from_group: true, ..annotation });
        next = annotation.previous;
    }
}

#[inline(always)]
fn add(m: &mut Module<'_>, mut annotation: Annotation) {
    let Annotation { kind, target, is_from_group, .. } = annotation;
    let index = &mut m.index;
    let next_set = index.decorations.sets.len() as u32;
    let Some(def) = index.def_mut(target.id) else { return };

    // RelaxedPrecision on a value is very common, so a flag stands for it. Only a second one needs
    // a record.
    let is_relaxed = kind == decoration::RelaxedPrecision && def.value_type != TypeIndex::NOTHING;
    if is_relaxed && !is_from_group && !def.has(Flags::RELAXED) {
        def.add(Flags::RELAXED);
        return;
    }
    let bit = bit(kind);
    if bit == 0 || is_relaxed {
        annotation.is_repeat = is_relaxed;
        index.decorations.unindexed.extend((!is_from_group).then_some(annotation));
        return;
    }

    if kind == decoration::FPRoundingMode {
        def.add(Flags::RESTRICTED);
    }
    let set = match target.member() {
        None if def.decorations != 0 => def.decorations,
        None => {
            def.decorations = next_set;
            index.decorations.sets.push(Set::default());
            next_set
        }
        Some(member) => {
            let structure = def.as_type();
            let ty = &index.types[structure];
            if ty.opcode != op::TypeStruct || member >= ty.count {
                return;
            }
            index.decorations.sets[(ty.first_member + ty.count) as usize].kinds |= bit;
            ty.first_member + member
        }
    };

    let table = &mut index.decorations;
    let set = &mut table.sets[set as usize];
    annotation.previous = set.last;
    annotation.is_repeat = !is_from_group && set.direct_kinds & bit != 0;
    if set.kinds & bit == 0 {
        set.last = table.all.len() as u32;
    }
    set.kinds |= bit;
    set.direct_kinds |= if is_from_group { 0 } else { bit };

    table.all.push(annotation);
    table.kinds |= bit;
    table.has_workgroup_size |= annotation.built_in() == Some(built_in::WorkgroupSize);
}
