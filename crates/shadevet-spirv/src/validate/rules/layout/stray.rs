//! Layout decorations in memory that the implementation lays out.

use super::STRAY_LAYOUT;
use crate::grammar::decoration::Block;
use crate::grammar::{op, storage_class as storage};
use crate::validate::inst::storage_name;
use crate::validate::rules::variables::Variable;
use crate::validate::types::holds;

/// Whether a variable's type may have layout decorations.
fn may_be_laid_out(variable: &Variable<'_>) -> bool {
    let m = variable.inst.m;
    match variable.storage {
        storage::Function | storage::Private => m.minor <= 4,
        storage::Workgroup => variable.data.decorations().has(Block),
        storage::UniformConstant => variable.is_heap(),
        _ => true,
    }
}

/// Called for each variable in Vulkan.
pub(in crate::validate::rules) fn check_stray_layout(variable: &Variable<'_>) {
    if variable.inst.opcode == op::UntypedVariableKHR && variable.storage == storage::Workgroup {
        check!(
            variable.data.decorations().has(Block),
            variable.spot(),
            STRAY_LAYOUT[10684],
            "{} is an untyped Workgroup variable, so it must hold a struct decorated Block",
            variable.id
        );
    } else if variable.data.holds(holds::LAYOUT) && !may_be_laid_out(variable) {
        report!(
            variable.inst.spot(1),
            STRAY_LAYOUT[10684],
            "{} is in {}, but its type has Block, Offset or stride decorations",
            variable.id,
            storage_name(variable.storage)
        )
        .related(variable.data.spot(), "its type")
        .help("give the variable a copy of the type without them");
    }
}
