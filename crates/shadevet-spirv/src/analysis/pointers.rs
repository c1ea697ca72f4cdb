//! Access chains, and the pointers that instructions read and write through.

use crate::grammar::op;
use crate::limits::POINTER_CHAIN;
use crate::module::{Decorations, Inst, Operand, Operands, Ty, view};

/// Any access chain, typed or not.
#[derive(Clone)]
pub(crate) struct Chain<'m> {
    /// For an untyped chain, the type that it reads its base as.
    pub(crate) base_type: Option<Operand<'m>>,
    pub(crate) base: Operand<'m>,
    /// The step over whole elements that an `OpPtrAccessChain` takes first.
    pub(crate) element: Option<Operand<'m>>,
    pub(crate) indexes: Operands<'m>,
}

/// One index of an access chain.
pub(crate) struct Step<'m> {
    pub(crate) index: Operand<'m>,
    /// The composite that it selects from.
    pub(crate) from: Ty<'m>,
    pub(crate) to: Ty<'m>,
    /// The decorations of the member that it selects, if it selects one.
    pub(crate) member: Decorations<'m>,
}

impl<'m> Chain<'m> {
    #[inline(always)]
    pub(crate) fn of(inst: &Inst<'m>) -> Option<Self> {
        Some(match inst.opcode {
            op::AccessChain
            | op::InBoundsAccessChain
            | op::PtrAccessChain
            | op::InBoundsPtrAccessChain => Self::typed(inst),
            op::UntypedAccessChainKHR | op::UntypedInBoundsAccessChainKHR => {
                let view::UntypedAccessChainKHR { base_type, base, indexes } = inst.view();
                Chain { base_type: Some(base_type), base, element: None, indexes }
            }
            op::UntypedPtrAccessChainKHR | op::UntypedInBoundsPtrAccessChainKHR => {
                let view::UntypedPtrAccessChainKHR { base_type, base, element, indexes } =
                    inst.view();
                Chain { base_type: Some(base_type), base, element: Some(element), indexes }
            }
            _ => return None,
        })
    }

    /// For an instruction that is known to be one of the four whose base is a typed pointer.
    #[inline(always)]
    pub(crate) fn typed(inst: &Inst<'m>) -> Self {
        if matches!(inst.opcode, op::AccessChain | op::InBoundsAccessChain) {
            let view::AccessChain { base, indexes } = inst.view();
            return Chain { base_type: None, base, element: None, indexes };
        }
        let view::PtrAccessChain { base, element, indexes } = inst.view();
        Chain { base_type: None, base, element: Some(element), indexes }
    }

    /// One whose base is a typed pointer, with its indexes right after it.
    #[inline]
    pub(crate) fn plain(inst: &Inst<'m>) -> Option<Self> {
        Self::of(inst).filter(|chain| chain.base_type.is_none() && chain.element.is_none())
    }

    /// The type that the indexes start from.
    pub(crate) fn start(&self) -> Ty<'m> {
        self.base_type.map_or(self.base.ty().pointee(), Operand::as_type)
    }

    pub(crate) fn steps(&self) -> impl Iterator<Item = Step<'m>> + use<'m> {
        let mut to = self.start();
        self.indexes.clone().map(move |index| {
            let from = to;
            let member =
                index.constant().map_or(from.count, |member| member.min(from.count.into()) as u32);
            to = from.part(member);
            Step { index, from, to, member: from.member_decorations(member) }
        })
    }
}

/// Where a pointer comes from, through access chains and copies.
pub(crate) fn root(pointer: Operand<'_>) -> Inst<'_> {
    let mut origin = pointer.definition();
    for _ in 0..POINTER_CHAIN {
        origin = match Chain::of(&origin) {
            Some(chain) => chain.base.definition(),
            None if origin.opcode == op::CopyObject => origin.inputs().at(0).definition(),
            None => break,
        };
    }
    origin
}

/// The pointer of an atomic instruction. Its scope and its semantics follow it.
#[inline]
pub(crate) fn atomic_pointer<'m>(inst: &Inst<'m>) -> Option<Operand<'m>> {
    match inst.opcode {
        op::AtomicStore | op::AtomicFlagClear => Some(inst.arguments().at(0)),
        op::AtomicLoad..=op::AtomicXor
        | op::AtomicFlagTestAndSet
        | op::AtomicFAddEXT
        | op::AtomicFMinEXT
        | op::AtomicFMaxEXT => Some(inst.inputs().at(0)),
        _ => None,
    }
}

/// The pointer that an instruction writes through.
pub(crate) fn written_pointer<'m>(inst: &Inst<'m>) -> Option<Operand<'m>> {
    match inst.opcode {
        op::Store | op::CopyMemory | op::CopyMemorySized | op::CooperativeMatrixStoreKHR => {
            Some(inst.arguments().at(0))
        }
        op::AtomicLoad => None,
        _ => atomic_pointer(inst),
    }
}

/// The pointer that an instruction reads through.
pub(crate) fn read_pointer<'m>(inst: &Inst<'m>) -> Option<Operand<'m>> {
    match inst.opcode {
        op::Load | op::CooperativeMatrixLoadKHR => Some(inst.inputs().at(0)),
        op::CopyMemory | op::CopyMemorySized => Some(inst.view::<view::CopyMemory<'m>>().source),
        op::AtomicStore | op::AtomicFlagClear => None,
        _ => atomic_pointer(inst),
    }
}

/// The image whose texels an instruction samples, reads or writes.
#[inline]
pub(crate) fn accessed_image<'m>(inst: &Inst<'m>) -> Option<Operand<'m>> {
    match inst.opcode {
        op::ImageWrite => Some(inst.arguments().at(0)),
        op::ImageSampleImplicitLod..=op::ImageRead
        | op::ImageSparseSampleImplicitLod..=op::ImageSparseDrefGather
        | op::ImageSparseRead => Some(inst.inputs().at(0)),
        _ => None,
    }
}
