//! 8- and 16-bit types that a shader may store, but has not declared the capability to compute
//! with.

use crate::analysis::needs::small_storage;
use crate::limits::POINTER_CHAIN;
use crate::validate::prelude::*;

shadevet_core::rules! {
    Error SMALL_TYPE = "spirv/storage-only-type" {
        "Without Int8, Int16 or Float16, a shader can only load, store and widen such a type, and \
         only in the storage classes that its storage capabilities name."
        spec: "SPV_KHR_8bit_storage; SPV_KHR_16bit_storage",
        wrong: "OpCapability StorageBuffer16BitAccess\n%x = OpFConvert %half %float_1\n\
                %y = OpFNegate %half %x",
        right: "OpCapability Float16\n%x = OpFConvert %half %float_1\n%y = OpFNegate %half %x",
    }
}

impl Checker<'_> {
    /// Checks that a result or an operand is of a type that the module can compute with. The
    /// instruction's other rules are not affected.
    #[inline(always)]
    pub(crate) fn computable(&self, operand: Operand<'_>) -> Checked {
        if operand.ty().is_storage_only {
            seldom(move || self.report_small(operand, operand.ty()));
        }
        Ok(())
    }

    #[cold]
    pub(crate) fn report_small(&self, operand: Operand<'_>, ty: Ty<'_>) {
        let Some((_, needed)) = self.uncomputable_parts(&ty).next() else { return };
        report!(
            self,
            operand,
            SMALL_TYPE.once(needed),
            "{} works on {ty}, which this module can only load, store and widen",
            operand.inst.name()
        )
        .help(format_args!("add `OpCapability {needed}`"));
    }
}

pub(crate) fn check_variable(cx: &Checker<'_>, variable: &Variable<'_>) {
    let Variable { id, mut storage, mut data, .. } = *variable;
    if !cx.has(capability::Shader)
        || !variable.is_typed()
        || cx.uncomputable_parts(&data).next().is_none()
    {
        return;
    }

    // What matters is where the small type itself lies.
    for _ in 0..POINTER_CHAIN {
        if !data.is(Class::TYPED_POINTER) || data.element().at >= data.at {
            break;
        }
        storage = data.storage;
        data = data.element();
    }
    let is_buffer_block = storage == storage_class::Uniform
        && data.without_array().decorations().has(decoration::BufferBlock);
    let counts_as = if is_buffer_block { storage_class::StorageBuffer } else { storage };

    for (width, computing) in cx.uncomputable_parts(&data) {
        let storing = small_storage(counts_as, width);
        if !storing.is_some_and(|storing| cx.has(storing)) {
            report!(
                cx,
                variable.inst.result(),
                SMALL_TYPE.once(computing),
                "{id} keeps {width}-bit values in {storage}, which no declared capability allows"
            )
            .help(format_args!("add `OpCapability {}`", storing.unwrap_or(computing)));
        }
    }
}
