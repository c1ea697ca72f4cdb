//! Validates, assembles and disassembles SPIR-V.

#![forbid(unsafe_code)]

mod binary;
mod environment;
mod finding;
#[doc(hidden)]
pub mod grammar;
mod input;
mod limits;
mod options;
mod report;
mod text;
mod validate;
mod validator;

pub use environment::Environment;
pub use input::recognise;
pub use limits::Limits;
pub use options::{DescriptorLayout, Options};
#[doc(hidden)]
pub use report::{CompatibleError, CompatibleStyle};
pub use shadevet_core::{Diagnostic, Location, Policy, Report, Rule, Severity};
pub use text::{AssembleOptions, DisassembleOptions, assemble, disassemble};
pub use validator::{Validator, rules};
