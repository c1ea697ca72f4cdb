//! One line for each finding, as compilers print them and editors read them.

use shadevet_core::Report;

use super::{binary_position, left_out, printable, source_position};

pub(super) fn file(path: &str, report: &Report) -> String {
    let findings = report.diagnostics.iter().map(|diagnostic| {
        match (binary_position(&diagnostic.location), source_position(path, &diagnostic.location)) {
            (Some(binary), Some(source)) => format!("{source}: {diagnostic} ({path}, {binary})"),
            (Some(binary), None) => format!("{path}: {binary}: {diagnostic}"),
            (None, Some(source)) => format!("{source}: {diagnostic}"),
            (None, None) => format!("{path}: {diagnostic}"),
        }
    });
    let rest = left_out(report).map(|sentence| format!("{path}: note: {sentence}"));
    findings.chain(rest).map(|line| format!("{}\n", printable(&line))).collect()
}
