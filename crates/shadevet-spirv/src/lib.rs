//! Validates, assembles and disassembles SPIR-V.

#![forbid(unsafe_code)]
#![allow(dead_code, unused_imports, reason = "the engine that reads the tables is being built")]

mod environment;
mod finding;
#[doc(hidden)]
pub mod grammar;
mod limits;
mod options;
mod validator;

pub use environment::Environment;
pub use limits::Limits;
pub use options::{DescriptorLayout, Options};
pub use validator::{Validator, recognise, rules};
