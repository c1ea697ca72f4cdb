//! Validates, assembles and disassembles SPIR-V.

#![forbid(unsafe_code)]
