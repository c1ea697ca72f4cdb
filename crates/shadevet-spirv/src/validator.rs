//! The public way in.

use shadevet_core::{Language, Report, Rule};

use crate::Options;
use crate::grammar::MAGIC;

/// Checks one module after another, keeping its buffers.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Validator {}

impl Validator {
    /// A validator with empty buffers.
    pub fn new() -> Self {
        Self::default()
    }

    /// Checks a module. No rule is connected yet.
    pub fn validate(&mut self, _input: &[u8], _options: &Options) -> Report {
        Report::new(Language::Spirv)
    }
}

/// Whether the content shows itself to be SPIR-V.
pub fn recognise(input: &[u8]) -> bool {
    input.starts_with(&MAGIC.to_le_bytes()) || input.starts_with(&MAGIC.to_be_bytes())
}

/// Every rule.
pub fn rules() -> Vec<&'static Rule> {
    Vec::new()
}
