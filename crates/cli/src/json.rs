//! Diagnostics as JSON, one object to a line. docs/diagnostics.md describes the format.

use serde_json::{Value, json};
use shadewright::{Diagnostic, Frame, FrameKind, Location, Style};

/// Raised when a field is removed or changes its meaning, and not when one is added.
const VERSION: u32 = 1;

pub(crate) fn line(diagnostic: &Diagnostic) -> String {
    let labels =
        diagnostic.labels.iter().map(|it| json!({ "message": it.message, "location": location(&it.location) }));
    let fix = (diagnostic.fix.as_ref())
        .map(|it| json!({ "message": it.message, "location": location(&it.location), "replacement": it.replacement }));
    let object = json!({
        "version": VERSION,
        "severity": diagnostic.severity.to_string(),
        "message": diagnostic.message,
        "input": diagnostic.input,
        "location": diagnostic.location.as_ref().map(location),
        "labels": labels.collect::<Value>(),
        "notes": diagnostic.notes,
        "help": diagnostic.help,
        "fix": fix,
        "chain": diagnostic.chain.iter().map(frame).collect::<Value>(),
        "rendered": diagnostic.render(Style::Human),
    });
    // JSON lets DEL and the C1 controls stand as they are, but a terminal would obey them.
    let escape = |c: char| if c.is_control() { format!("\\u{:04x}", c as u32) } else { c.into() };
    object.to_string().chars().map(escape).collect()
}

fn location(location: &Location) -> Value {
    json!({
        "path": location.path,
        "line": location.line,
        "column": location.column,
        "end_line": location.end_line,
        "end_column": location.end_column,
        "file": location.file,
        "start": location.range.start,
        "end": location.range.end,
    })
}

fn frame(frame: &Frame) -> Value {
    let (kind, name) = match &frame.kind {
        FrameKind::Macro(name) => ("macro", Some(name)),
        FrameKind::Include => ("include", None),
        FrameKind::Inlined(name) => ("inlined", Some(name)),
        _ => ("other", None),
    };
    json!({ "kind": kind, "name": name, "location": location(&frame.location), "omitted_after": frame.omitted_after })
}
