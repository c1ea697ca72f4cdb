//! LLVM's types. Equal ones have one id, except that every named struct is a type of its own.

use std::hash::BuildHasher;

use foldhash::HashMap;

use super::table::{Span, Table, TypeId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Type {
    Void,
    Label,
    Metadata,
    Integer(u32),
    /// By its width in bits.
    Float(u32),
    Pointer {
        pointee: TypeId,
        space: u32,
    },
    Array {
        element: TypeId,
        length: u64,
    },
    Vector {
        element: TypeId,
        length: u32,
    },
    /// A struct without a name.
    Tuple {
        members: Span,
        is_packed: bool,
    },
    /// An opaque one has no members.
    Struct {
        name: Span,
        members: Option<Span>,
        is_packed: bool,
    },
    Function {
        result: TypeId,
        parameters: Span,
        is_variadic: bool,
    },
}

/// Address spaces.
pub(crate) mod space {
    pub(crate) const THREAD: u32 = 0;
    pub(crate) const GROUP_SHARED: u32 = 3;
    pub(crate) const GENERIC: u32 = 4;
    pub(crate) const NODE_RECORD: u32 = 6;
}

impl TypeId {
    pub(crate) const VOID: TypeId = TypeId(0);
    pub(crate) const METADATA: TypeId = TypeId(1);
    pub(crate) const I1: TypeId = TypeId(2);
    pub(crate) const I8: TypeId = TypeId(3);
    pub(crate) const I16: TypeId = TypeId(4);
    pub(crate) const I32: TypeId = TypeId(5);
    pub(crate) const I64: TypeId = TypeId(6);
    pub(crate) const HALF: TypeId = TypeId(7);
    pub(crate) const FLOAT: TypeId = TypeId(8);
    pub(crate) const DOUBLE: TypeId = TypeId(9);
    pub(crate) const FIRST_OTHER: TypeId = TypeId(PREDEFINED.len() as u32);
}

/// In the order of the constants above.
const PREDEFINED: [Type; 10] = {
    use Type::*;
    [
        Void,
        Metadata,
        Integer(1),
        Integer(8),
        Integer(16),
        Integer(32),
        Integer(64),
        Float(16),
        Float(32),
        Float(64),
    ]
};

#[derive(Default)]
pub(crate) struct Types {
    table: Table<TypeId, Type>,
    lists: Vec<TypeId>,
    known: HashMap<Type, TypeId>,
    known_lists: HashMap<u64, Span>,
    /// In the order in which they were completed, which puts members first.
    completed: Vec<TypeId>,
}

impl std::ops::Index<TypeId> for Types {
    type Output = Type;

    #[inline]
    fn index(&self, id: TypeId) -> &Type {
        &self.table[id]
    }
}

impl Types {
    pub(crate) fn reset(&mut self) {
        self.table.clear();
        self.lists.clear();
        self.known.clear();
        self.known_lists.clear();
        self.completed.clear();
        for ty in PREDEFINED {
            self.intern(ty);
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.table.len()
    }

    pub(crate) fn members_first(&self) -> &[TypeId] {
        &self.completed
    }

    pub(crate) fn intern(&mut self, ty: Type) -> TypeId {
        *self.known.entry(ty).or_insert_with(|| {
            let id = self.table.push(ty);
            self.completed.push(id);
            id
        })
    }

    /// Equal lists get equal spans, so that the types that hold them compare equal.
    pub(crate) fn intern_list(&mut self, list: &[TypeId]) -> Span {
        let mut key = self.known_lists.hasher().hash_one(list);
        loop {
            let add = || Span::push(&mut self.lists, list.iter().copied());
            let span = *self.known_lists.entry(key).or_insert_with(add);
            if span.of(&self.lists) == list {
                return span;
            }
            key = key.wrapping_add(1);
        }
    }

    /// A named struct that is opaque until it is [defined](Self::define).
    pub(crate) fn declare(&mut self) -> TypeId {
        self.table.push(Type::Struct { name: Span::default(), members: None, is_packed: false })
    }

    pub(crate) fn define(&mut self, id: TypeId, definition: Type) {
        self.table[id] = definition;
        self.completed.push(id);
    }

    pub(crate) fn pointer(&mut self, pointee: TypeId, space: u32) -> TypeId {
        self.intern(Type::Pointer { pointee, space })
    }

    pub(crate) fn list(&self, span: Span) -> &[TypeId] {
        span.of(&self.lists)
    }

    /// Of a struct, with or without a name.
    #[inline(always)]
    pub(crate) fn members(&self, id: TypeId) -> Option<&[TypeId]> {
        match self[id] {
            Type::Tuple { members, .. } => Some(self.list(members)),
            Type::Struct { members, .. } => Some(self.list(members.unwrap_or_default())),
            _ => None,
        }
    }

    /// The result and the parameters of a function.
    pub(crate) fn signature(&self, id: TypeId) -> (TypeId, &[TypeId]) {
        match self[id] {
            Type::Function { result, parameters, .. } => (result, self.list(parameters)),
            _ => (TypeId::VOID, &[]),
        }
    }

    pub(crate) fn pointee(&self, id: TypeId) -> Option<TypeId> {
        match self[id] {
            Type::Pointer { pointee, .. } => Some(pointee),
            _ => None,
        }
    }

    /// What a pointer points to, or any other type itself.
    pub(crate) fn dereferenced(&self, id: TypeId) -> TypeId {
        self.pointee(id).unwrap_or(id)
    }

    #[inline]
    pub(crate) fn space(&self, id: TypeId) -> Option<u32> {
        match self[id] {
            Type::Pointer { space, .. } => Some(space),
            _ => None,
        }
    }

    /// The element of a vector, or any other type itself.
    pub(crate) fn scalar(&self, id: TypeId) -> TypeId {
        match self[id] {
            Type::Vector { element, .. } => element,
            _ => id,
        }
    }

    pub(crate) fn lanes(&self, id: TypeId) -> Option<u32> {
        match self[id] {
            Type::Vector { length, .. } => Some(length),
            _ => None,
        }
    }

    /// What an index selects in a struct, an array or a vector.
    #[inline(always)]
    pub(crate) fn part(&self, id: TypeId, index: u64) -> Option<TypeId> {
        match self[id] {
            Type::Array { element, .. } | Type::Vector { element, .. } => Some(element),
            _ => self.members(id)?.get(usize::try_from(index).ok()?).copied(),
        }
    }

    /// How many parts a struct, an array or a vector has.
    #[inline(always)]
    pub(crate) fn part_count(&self, id: TypeId) -> Option<u64> {
        match self[id] {
            Type::Array { length, .. } => Some(length),
            Type::Vector { length, .. } => Some(length.into()),
            _ => self.members(id).map(|members| members.len() as u64),
        }
    }

    pub(crate) fn is_struct(&self, id: TypeId) -> bool {
        self.members(id).is_some()
    }

    pub(crate) fn is_array(&self, id: TypeId) -> bool {
        matches!(self[id], Type::Array { .. })
    }

    /// Also true of a vector of them.
    pub(crate) fn has_integers(&self, id: TypeId) -> bool {
        matches!(self[self.scalar(id)], Type::Integer(_))
    }

    /// Also true of a vector of them.
    pub(crate) fn has_floats(&self, id: TypeId) -> bool {
        matches!(self[self.scalar(id)], Type::Float(_))
    }

    /// Whether it can be a member, an element or a variable.
    pub(crate) fn is_data(&self, id: TypeId) -> bool {
        !matches!(self[id], Type::Void | Type::Label | Type::Metadata | Type::Function { .. })
    }
}
