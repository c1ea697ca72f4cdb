//! What each handle refers to.

use foldhash::HashMap;

use super::calls::{Argument, Call, Calls};
use super::layout::Layout;
use super::uses::{User, Uses};
use crate::dxil::module::{Cast, InstructionId, Module, Op, ValueId};
use crate::dxil::shader::resources::sampler_mode;
use crate::dxil::shader::{Resource, Shader};
use crate::dxil::tables::{Component, Dimension, Opcode, ResourceClass};
use crate::limits;

/// What operations need to know of a resource.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Properties {
    pub(crate) dimension: Dimension,
    pub(crate) class: ResourceClass,
    pub(crate) component: Component,
    pub(crate) components: u8,
    /// Of a constant buffer.
    pub(crate) bytes: u32,
    /// Whether a sampler compares, or a UAV has a counter.
    pub(crate) compares_or_counts: bool,
    pub(crate) is_reorder_coherent: bool,
}

impl Properties {
    /// From the two words of `annotateHandle`.
    fn decode(first: u32, second: u32) -> Option<Self> {
        const UAV: u32 = 1 << 12;
        const COMPARES_OR_COUNTS: u32 = 1 << 15;
        const REORDER_COHERENT: u32 = 1 << 16;

        let dimension = Dimension(first & 0xFF);
        let [component, components, ..] = second.to_le_bytes();
        let class = match dimension {
            Dimension(0) => return None,
            Dimension::CBUFFER => ResourceClass::CBV,
            Dimension::SAMPLER => ResourceClass::SAMPLER,
            _ if first & UAV != 0 => ResourceClass::UAV,
            _ => ResourceClass::SRV,
        };
        Some(Properties {
            dimension,
            class,
            component: Component(component.into()),
            components,
            bytes: second,
            compares_or_counts: first & COMPARES_OR_COUNTS != 0,
            is_reorder_coherent: first & REORDER_COHERENT != 0,
        })
    }

    pub(crate) fn of_record(resource: &Resource, module: &Module, layout: &Layout) -> Option<Self> {
        let details = &resource.details;
        let element = module.types.part(layout[resource.ty].innermost, 0);
        let is_typed = resource.dimension.is_typed();
        let decoded = Properties::decode(resource.dimension.0 & 0xFF, 0)
            .filter(|_| details.sampler_mode != sampler_mode::INVALID)?;

        let is_uav = resource.class == ResourceClass::UAV && decoded.class == ResourceClass::SRV;
        Some(Properties {
            class: if is_uav { ResourceClass::UAV } else { decoded.class },
            component: if is_typed { details.component } else { Component::default() },
            components: element
                .filter(|_| is_typed)
                .map_or(0, |element| layout[element].scalars as u8),
            bytes: details.bytes,
            compares_or_counts: details.has_counter
                || details.sampler_mode == sampler_mode::COMPARISON,
            is_reorder_coherent: details.is_reorder_coherent,
            ..decoded
        })
    }
}

/// A resource by its class and its position in that class's list.
pub(crate) type ResourceKey = (ResourceClass, usize);

/// In a library, how the symbols of resources are used.
#[derive(Default)]
pub(crate) struct Symbols {
    /// The resource of each symbol, and of what is loaded or made from one.
    origins: HashMap<ValueId, ResourceKey>,
    /// A resource, and an earlier one of another kind with the same symbol.
    pub(crate) shared: Vec<(ResourceKey, ResourceKey)>,
    /// What uses a symbol other than to make a handle.
    pub(crate) strays: Vec<(ResourceKey, User)>,
    pending: Vec<ValueId>,
}

impl Symbols {
    pub(crate) fn analyse(&mut self, module: &Module, shader: &Shader, uses: &Uses) {
        self.origins.clear();
        self.shared.clear();
        self.strays.clear();
        if !shader.is_library() {
            return;
        }

        for class in
            [ResourceClass::CBV, ResourceClass::UAV, ResourceClass::SRV, ResourceClass::SAMPLER]
        {
            for (index, resource) in shader.resources(class).iter().enumerate() {
                let Some(&first) = self.origins.get(&resource.symbol) else {
                    self.follow(module, uses, resource.symbol, (class, index));
                    continue;
                };
                let earlier = &shader.resources(first.0)[first.1];
                if (earlier.class, earlier.dimension, &earlier.details)
                    != (class, resource.dimension, &resource.details)
                {
                    self.shared.push(((class, index), first));
                }
            }
        }
    }

    fn follow(&mut self, module: &Module, uses: &Uses, symbol: ValueId, key: ResourceKey) {
        self.pending.push(symbol);
        while let Some(value) = self.pending.pop() {
            if self.origins.insert(value, key).is_some() {
                continue;
            }
            for user in uses.of(value) {
                let (op, result) = match user {
                    User::Instruction(id) => {
                        (Some(module.instructions[id].op), module.instructions[id].result)
                    }
                    User::Constant(id) => (module.computation(id).map(|(op, _)| op), id),
                };
                match op {
                    Some(Op::GetElementPtr | Op::Load) => self.pending.push(result),
                    Some(Op::Call) => {}
                    Some(Op::Cast(Cast::Bits)) if !uses.is_used(result) => {}
                    _ => self.strays.push((key, user)),
                }
            }
        }
    }

    pub(crate) fn is_symbol(&self, value: ValueId) -> bool {
        self.origins.contains_key(&value)
    }
}

/// Why `createHandle` names no resource.
pub(crate) enum BadHandle<'a> {
    NotConstant,
    NoRecord(ResourceClass, u64),
    VariableIndex(&'a Resource),
    Outside(&'a Resource, u32),
}

#[derive(Clone, Copy)]
pub(crate) struct Handles<'a> {
    pub(crate) module: &'a Module,
    pub(crate) shader: &'a Shader,
    pub(crate) layout: &'a Layout,
    pub(crate) calls: &'a Calls,
    pub(crate) symbols: &'a Symbols,
    pub(crate) made: &'a Made,
}

/// What the handle that each operation makes refers to, where that is known.
pub(crate) type Made = HashMap<InstructionId, Properties>;

impl<'a> Handles<'a> {
    /// The operation whose result a value is.
    pub(crate) fn maker(self, handle: ValueId) -> Option<Call<'a>> {
        self.calls.get(self.module, self.module.definition(handle)?)
    }

    /// Of a handle that is chosen among several, the operation that makes the first.
    pub(crate) fn first_maker(self, mut handle: ValueId) -> Option<Call<'a>> {
        for _ in 0..limits::FOLLOWED_VALUES {
            match self.module.computation(handle)? {
                (Op::Phi, &[first, ..]) | (Op::Select, &[_, first, _]) => handle = first,
                _ => break,
            }
        }
        self.maker(handle)
    }

    /// The record that a `createHandle` names.
    pub(crate) fn named_record(self, call: Call<'_>) -> Result<&'a Resource, BadHandle<'a>> {
        let constant = |argument: Argument| self.module.integer(argument.value);
        let class = constant(call.argument("resourceClass")).ok_or(BadHandle::NotConstant)?;
        let class = ResourceClass(class as u32);
        let id = constant(call.argument("rangeId")).ok_or(BadHandle::NotConstant)?;
        let resource =
            self.shader.resources(class).get(id as usize).ok_or(BadHandle::NoRecord(class, id))?;

        match constant(call.argument("index")).map(|index| index as u32) {
            None if !self.module.types.is_array(resource.ty) => {
                Err(BadHandle::VariableIndex(resource))
            }
            Some(index) if index < resource.first || index > resource.last() => {
                Err(BadHandle::Outside(resource, index))
            }
            _ => Ok(resource),
        }
    }

    /// The record of a handle that is made from one.
    pub(crate) fn record(self, call: Call<'_>) -> Option<&'a Resource> {
        match call.opcode {
            Opcode::CreateHandle if !self.shader.is_library() => self.named_record(call).ok(),
            Opcode::CreateHandleForLib => {
                let &(class, index) = self.symbols.origins.get(&call.argument("resource").value)?;
                Some(&self.shader.resources(class)[index])
            }
            _ => None,
        }
    }

    pub(crate) fn made_by(self, call: Call<'_>) -> Option<Properties> {
        self.made.get(&call.id).copied()
    }

    /// Fills the table that [`Self::made_by`] reads. Its own is not read.
    pub(super) fn find_made(self, made: &mut Made) {
        use Opcode::{AnnotateHandle, CreateHandle, CreateHandleForLib};
        let calls = self.module.calls.iter().filter_map(|&id| self.calls.get(self.module, id));
        let makers = calls.filter(|call| {
            matches!(call.opcode, AnnotateHandle | CreateHandle | CreateHandleForLib)
        });
        made.clear();
        made.extend(makers.filter_map(|call| Some((call.id, self.describe(call)?))));
    }

    /// From Shader Model 6.6 the annotation is believed, and not compared with the record.
    fn describe(self, call: Call<'_>) -> Option<Properties> {
        if call.opcode != Opcode::AnnotateHandle {
            return Properties::of_record(self.record(call)?, self.module, self.layout);
        }
        let words = call.argument("props").value;
        let word = |index| self.module.integer_member(words, index);
        Properties::decode(word(0)? as u32, word(1)? as u32)
    }

    pub(crate) fn properties(self, handle: ValueId) -> Option<Properties> {
        self.made_by(self.maker(handle)?)
    }
}
