//! How a command ends.

use std::io::{self, Write};
use std::process::ExitCode;

use crate::output::printable;

/// The exit codes, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Exit {
    Success = 0,
    /// Some input has an error.
    Invalid = 1,
    /// Bad usage, or a file that cannot be read, recognised or written.
    Trouble = 2,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        ExitCode::from(exit as u8)
    }
}

/// Why a job could not be done at all, as a sentence for the user.
#[derive(Clone, Debug)]
pub(crate) struct Failure(pub(crate) String);

impl Failure {
    /// Tells the user.
    pub(crate) fn report(&self) -> Exit {
        tell(&format!("error: {}\n", printable(&self.0)));
        Exit::Trouble
    }
}

/// Writes to standard error. Unlike `eprint!`, it does not panic when nobody is listening.
pub(crate) fn tell(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}
