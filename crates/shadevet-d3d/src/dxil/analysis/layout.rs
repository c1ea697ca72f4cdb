//! What follows from each type: its size under the module's data layout, and what it holds.

use crate::dxil::module::{Module, Table, Type, TypeId, ValueId};
use crate::dxil::tables::classes::TYPE_PREFIX;

#[derive(Clone, Copy, Default)]
pub(crate) struct Facts {
    /// With the padding after it. Sizes saturate.
    pub(crate) size: u64,
    alignment: u64,
    pub(crate) is_sized: bool,
    /// How many numbers it holds.
    pub(crate) scalars: u64,
    /// What is left of it without its array dimensions, and how many of those it holds.
    pub(crate) innermost: TypeId,
    pub(crate) elements: u64,
    /// A resource or another of HLSL's objects that it is, holds, points to, takes or returns.
    pub(crate) object: Option<TypeId>,
    /// Where its members' offsets start.
    first_offset: usize,
}

#[derive(Default)]
pub(crate) struct Layout {
    facts: Table<TypeId, Facts>,
    offsets: Vec<u64>,
}

/// What the data layout string says, in bytes.
struct Alignments {
    pointer_size: u64,
    pointer: u64,
    /// Of 1, 8, 16, 32 and 64 bits.
    integers: [u64; 5],
    floats: [u64; 5],
}

const WIDTHS: [u32; 5] = [1, 8, 16, 32, 64];

impl Alignments {
    fn parse(text: &[u8]) -> Self {
        let mut all = Alignments {
            pointer_size: 8,
            pointer: 8,
            integers: [1, 1, 2, 4, 4],
            floats: [1, 1, 2, 4, 8],
        };
        // Unlike a lone `char`, a list of them is looked for without a call for each short item.
        for item in str::from_utf8(text).unwrap_or_default().split(['-']) {
            let Some((kind, numbers)) = item.split_at_checked(1) else { continue };
            let mut numbers = numbers.split([':']).map(|number| number.parse().unwrap_or(0_u32));
            let [width, second, third] = std::array::from_fn(|_| numbers.next().unwrap_or(0));
            let bytes = |bits: u32| u64::from(bits / 8).max(1);

            match (kind, WIDTHS.iter().position(|&known| known == width)) {
                ("p", _) if width == 0 => {
                    all.pointer_size = bytes(second);
                    all.pointer = bytes(third);
                }
                ("i", Some(index)) => all.integers[index] = bytes(second),
                ("f", Some(index)) => all.floats[index] = bytes(second),
                _ => {}
            }
        }
        all
    }
}

fn aligned(size: u64, alignment: u64) -> u64 {
    size.checked_next_multiple_of(alignment.max(1)).unwrap_or(u64::MAX)
}

impl std::ops::Index<TypeId> for Layout {
    type Output = Facts;

    fn index(&self, ty: TypeId) -> &Facts {
        &self.facts[ty]
    }
}

impl Layout {
    pub(crate) fn analyse(&mut self, module: &Module) {
        let alignments = Alignments::parse(module.text(module.data_layout));
        self.facts.refill(module.types.len(), Facts::default());
        self.offsets.clear();

        for &ty in module.types.members_first() {
            let mut facts = self.measure(module, ty, &alignments);
            facts.size = aligned(facts.size, facts.alignment);
            self.facts[ty] = facts;
        }
    }

    fn measure(&mut self, module: &Module, ty: TypeId, alignments: &Alignments) -> Facts {
        let scalar =
            Facts { is_sized: true, scalars: 1, innermost: ty, elements: 1, ..Facts::default() };
        let number = |width: u32, table: &[u64; 5]| {
            let index = WIDTHS.iter().position(|&known| known >= width).unwrap_or(WIDTHS.len() - 1);
            Facts { size: width.div_ceil(8).into(), alignment: table[index], ..scalar }
        };

        match module.types[ty] {
            Type::Integer(width) => number(width, &alignments.integers),
            Type::Float(width) => number(width, &alignments.floats),
            Type::Pointer { pointee, .. } => Facts {
                size: alignments.pointer_size,
                alignment: alignments.pointer,
                object: self[pointee].object,
                ..scalar
            },
            Type::Array { element, length } => Facts {
                size: self[element].size.saturating_mul(length),
                scalars: self[element].scalars.saturating_mul(length),
                elements: self[element].elements.saturating_mul(length),
                ..self[element]
            },
            // Unlike LLVM's, DXIL's vectors are laid out like arrays.
            Type::Vector { element, length } => Facts {
                size: self[element].size.saturating_mul(length.into()),
                alignment: self[element].alignment,
                scalars: length.into(),
                ..scalar
            },
            Type::Tuple { members, is_packed }
            | Type::Struct { members: Some(members), is_packed, .. } => {
                let object = is_object(module.type_name(ty)).then_some(ty);
                let mut facts =
                    Facts { scalars: 0, object, first_offset: self.offsets.len(), ..scalar };
                for &member in module.types.list(members) {
                    self.append(&mut facts, member, is_packed);
                }
                facts
            }
            Type::Function { result, parameters, .. } => {
                let mut passed = module.types.list(parameters).iter().chain([&result]);
                Facts { is_sized: false, object: passed.find_map(|&ty| self[ty].object), ..scalar }
            }
            _ => Facts {
                is_sized: false,
                object: is_object(module.type_name(ty)).then_some(ty),
                ..scalar
            },
        }
    }

    fn append(&mut self, whole: &mut Facts, member: TypeId, is_packed: bool) {
        let member = self[member];
        let alignment = if is_packed { 1 } else { member.alignment };
        let offset = aligned(whole.size, alignment);
        self.offsets.push(offset);

        whole.size = offset.saturating_add(member.size);
        whole.alignment = whole.alignment.max(alignment);
        whole.scalars = whole.scalars.saturating_add(member.scalars);
        whole.is_sized &= member.is_sized;
        whole.object = whole.object.or(member.object);
    }

    /// In bytes, where the indices of a `getelementptr` are all constant. It wraps, as they do.
    pub(crate) fn offset(
        &self,
        module: &Module,
        mut ty: TypeId,
        indices: &[ValueId],
    ) -> Option<u64> {
        let Some((&first, rest)) = indices.split_first() else { return Some(0) };
        let mut offset = self[ty].size.wrapping_mul(module.signed(first)? as u64);
        for &index in rest {
            let index = module.signed(index)? as u64;
            let part = module.types.part(ty, index)?;
            let step = if module.types.is_struct(ty) {
                self.offsets[self[ty].first_offset + index as usize]
            } else {
                self[part].size.wrapping_mul(index)
            };
            offset = offset.wrapping_add(step);
            ty = part;
        }
        Some(offset)
    }
}

/// HLSL's objects are known by the names of their structs.
fn is_object(name: &[u8]) -> bool {
    #[rustfmt::skip]
    const PLAIN: [&str; 6] = [
        "SamplerState", "SamplerComparisonState", "RaytracingAccelerationStructure",
        "ByteAddressBuffer", "EmptyNodeInput", "EmptyNodeOutput",
    ];
    #[rustfmt::skip]
    const TEMPLATES: [&str; 27] = [
        "Buffer", "StructuredBuffer", "AppendStructuredBuffer", "ConsumeStructuredBuffer",
        "ConstantBuffer", "TextureBuffer", "Texture1D", "Texture1DArray", "Texture2D",
        "Texture2DArray", "Texture2DMS", "Texture2DMSArray", "Texture3D", "TextureCube",
        "TextureCubeArray", "FeedbackTexture2D", "FeedbackTexture2DArray", "PointStream",
        "LineStream", "TriangleStream", "DispatchNodeInputRecord", "GroupNodeInputRecords",
        "ThreadNodeInputRecord", "GroupNodeOutputRecords", "ThreadNodeOutputRecords", "NodeOutput",
        "NodeOutputArray",
    ];

    let name = str::from_utf8(name).unwrap_or_default();
    let prefixes = ["class.", "struct.", "RasterizerOrdered", "RW"];
    let bare = prefixes.iter().fold(name, |name, prefix| name.strip_prefix(prefix).unwrap_or(name));
    match bare.split_once('<') {
        _ if name.starts_with(TYPE_PREFIX) => true,
        Some((template, _)) => TEMPLATES.contains(&template) && !name.ends_with("_slice_type"),
        None => PLAIN.contains(&bare),
    }
}
