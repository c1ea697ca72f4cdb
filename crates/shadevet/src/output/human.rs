//! Each finding inside its listing, for people.

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use shadevet_core::{Diagnostic, Line, Location, Report, Severity};

use super::{binary_position, left_out, printable, printable_lines, source_position};

pub(super) fn file(path: &str, report: &Report, coloured: bool) -> String {
    let renderer = if coloured { Renderer::styled() } else { Renderer::plain() };
    let rest =
        left_out(report).map(|rest| Group::with_title(Level::NOTE.primary_title(safe(&format!("{path}: {rest}")))));
    let groups = report.diagnostics.iter().map(|diagnostic| finding(path, diagnostic)).chain(rest);
    groups.map(|group| renderer.render(&[group]) + "\n\n").collect()
}

fn finding(path: &str, diagnostic: &Diagnostic) -> Group<'static> {
    let level = if diagnostic.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
    let heading = place(path, &diagnostic.location, diagnostic.function.as_deref());
    let mut group =
        level.primary_title(safe(&diagnostic.message)).id(diagnostic.rule.id).element(Origin::path(heading));
    for (index, excerpt) in diagnostic.excerpts.iter().enumerate() {
        let is_named_above = index == 0 && (excerpt.file.is_none() || excerpt.file == diagnostic.location.file);
        if !is_named_above {
            group = group.element(Origin::path(safe(excerpt.file.as_deref().unwrap_or(path))));
        }
        group = group.elements(excerpt.lines.chunk_by(|above, below| above.number + 1 == below.number).map(snippet));
    }
    // An excerpt marks the related places itself.
    let undrawn = diagnostic.related.iter().filter(|_| diagnostic.excerpts.is_empty());
    let notes = undrawn
        .map(|related| format!("{}: {}", place(path, &related.location, None), safe(&related.message)))
        .chain(diagnostic.notes.iter().map(|note| printable_lines(note)))
        .chain((!diagnostic.codes.is_empty()).then(|| format!("also known as {}", diagnostic.codes.join(", "))));
    group
        .elements(notes.map(|note| Level::NOTE.message(note)))
        .elements(diagnostic.help.iter().map(|help| Level::HELP.message(printable_lines(help))))
}

fn place(path: &str, location: &Location, function: Option<&str>) -> String {
    let function = function.map(|name| format!(", in function `{name}`")).unwrap_or_default();
    safe(&match (binary_position(location), source_position(path, location)) {
        (Some(binary), Some(source)) => format!("{path}, {binary}{function} ({source})"),
        (Some(binary), None) => format!("{path}, {binary}{function}"),
        (None, Some(source)) => format!("{source}{function}"),
        (None, None) => format!("{path}{function}"),
    })
}

/// Lines that follow one another, with their marks.
fn snippet(lines: &[Line]) -> Snippet<'static, Annotation<'static>> {
    let mut text = String::new();
    let mut annotations = Vec::new();
    for line in lines {
        let escaped_offset = |offset: usize| text.len() + printable(&line.text[..offset]).len();
        annotations.extend(line.marks.iter().map(|mark| {
            let kind = if mark.primary { AnnotationKind::Primary } else { AnnotationKind::Context };
            let label = (!mark.label.is_empty()).then(|| safe(&mark.label));
            kind.span(escaped_offset(mark.range.start)..escaped_offset(mark.range.end)).label(label)
        }));
        text += &printable(&line.text);
        text.push('\n');
    }
    text.pop();
    Snippet::source(text).line_start(lines[0].number).fold(false).annotations(annotations)
}

fn safe(text: &str) -> String {
    printable(text).into_owned()
}
