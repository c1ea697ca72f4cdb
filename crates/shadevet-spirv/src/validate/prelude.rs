//! What nearly every file of rules needs.

pub(super) use shadevet_core::Rule;

pub(super) use super::engine::signature::{row, *};
pub(super) use super::engine::{Breach, Breaks, Checked, Checker, Draft, Findings, Stop, seldom};
pub(super) use crate::Environment;
pub(super) use crate::compat::quirks;
pub(super) use crate::grammar::*;
pub(super) use crate::module::{
    Class, Flags, Holds, Id, Inst, Operand, Operands, Place, Stages, Ty, Variable, stages, view,
};
pub(super) use crate::wording::{counted, either};
