//! The three tables: rules for registers, for operands and for instructions.

pub(crate) mod backend;
pub(crate) mod control;
pub(crate) mod dump;
pub(crate) mod encoding;
pub(crate) mod instructions;
pub(crate) mod operands;
pub(crate) mod pipeline;
pub(crate) mod registers;
