//! The limits on input. Register counts are in the register table.

pub(crate) use shadevet_core::MAX_INPUT_BYTES;

/// How far into a text a log's first shader is looked for, when the language is not given.
pub(crate) const RECOGNITION_BYTES: usize = 1 << 20;
/// How many bytes the `*` lines of a log may stand for, beyond the log's own length.
pub(crate) const REPEATED_BYTES: usize = 1 << 20;
/// After this many malformed groups in a row, the bytes are taken not to be code.
pub(crate) const MALFORMED_RUN: usize = 4;
/// How many unfinished fenced operations are followed at once. Compilers leave one or two.
pub(crate) const PENDING_OPERATIONS: usize = 16;
/// A longer line is cut short in a diagnostic.
pub(crate) const EXCERPT_BYTES: usize = 400;
