//! The readers' errors and warnings, their fixes, and the dimming of code that is left out.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use shadewright::Location;
use shadewright_base::{Diagnostic, FrameKind, Severity};

use super::translation;
use crate::analysis::{Place, Unit};
use crate::protocol::{Reply, Session};
use crate::workspace::{Buffers, key_of};

/// How many of the macros and includes that led to a mistake are shown.
const FRAMES_SHOWN: usize = 8;
const ERROR: u8 = 1;
const WARNING: u8 = 2;
const HINT: u8 = 4;
/// The tag that makes an editor dim a range.
const UNNECESSARY: u8 = 1;

/// What the client has been told, by URI.
pub(crate) type Published = BTreeMap<String, Report>;

#[derive(Default, PartialEq)]
pub(crate) struct Report {
    diagnostics: Vec<Value>,
    version: Option<i64>,
    /// Of an open document: the reading that it comes from.
    serial: Option<u64>,
}

impl Report {
    fn add(&mut self, diagnostic: Value) {
        let is_same =
            |known: &Value| known["range"] == diagnostic["range"] && known["message"] == diagnostic["message"];
        if !self.diagnostics.iter().any(is_same) {
            self.diagnostics.push(diagnostic);
        }
    }
}

/// The diagnostics of all open documents, and of the files that they are read with.
pub(crate) fn gather(session: &mut Session) -> Published {
    let documents = session.workspace.documents.values().map(|it| (it.uri.clone(), it.path.clone(), it.version));
    let mut reports = Published::new();
    for (uri, path, version) in documents.collect::<Vec<_>>() {
        reports.entry(uri.clone()).or_default().version = version;
        if let Err(failure) = session.guarded(|session| gather_for(session, &uri, &path, &mut reports)) {
            reports.entry(uri).or_default().add(at_the_top(&failure.message));
        }
    }
    reports
}

fn at_the_top(message: &str) -> Value {
    let start = json!({ "line": 0, "character": 0 });
    json!({ "range": { "start": start, "end": start }, "severity": ERROR, "source": "shadewright", "message": message })
}

fn gather_for(session: &mut Session, uri: &str, path: &str, reports: &mut Published) -> Reply<()> {
    gather_project(session, path, reports);
    let shader = session.workspace.shader_for(path);
    let (unit, file) = (&*shader.checked, shader.checked.file(&key_of(path)));
    reports.entry(uri.into()).or_default().serial = Some(shader.serial);
    for diagnostic in &unit.diagnostics {
        let Some(place) = unit.expanded(diagnostic.span) else {
            let place = unit.module.sources.position(diagnostic.span).filter(|it| it.path != "<shader>");
            let mut shown =
                at_the_top(&(place.map(|it| format!("{it}: ")).unwrap_or_default() + &message(unit, diagnostic)));
            shown["severity"] = severity(diagnostic).into();
            reports.entry(uri.into()).or_default().add(shown);
            continue;
        };
        reports.entry(session.uri(&unit.files[place.file])).or_default().add(to_json(session, unit, diagnostic, place));
        // An error in a header shows at the `#include` too, or a shader that does not compile would look sound.
        let includes = unit.module.sources.frames(diagnostic.span).filter(|frame| frame.kind == FrameKind::Include);
        let include = includes.filter_map(|frame| unit.place(frame.range)).find(|it| Some(it.file) == file);
        if let Some(include) = include.filter(|_| diagnostic.severity == Severity::Error) {
            let (range, report) = (session.range(unit, include), reports.entry(uri.into()).or_default());
            if report.diagnostics.iter().all(|known| known["range"] != range) {
                let related = json!([{ "location": session.location(unit, place), "message": diagnostic.message }]);
                let message = format!("{}: {}", session.describe(unit, place), diagnostic.message);
                report.add(json!({ "range": range, "severity": ERROR, "source": "shadewright", "message": message, "relatedInformation": related }));
            }
        }
    }
    for (file, range) in
        file.into_iter().flat_map(|file| unit.left_out(file).into_iter().map(move |range| (file, range)))
    {
        let length = unit.text(Place::new(file, range.clone())).trim_end().len() as u32;
        let (range, message) = (
            session.range(unit, Place::new(file, range.start..range.start + length)),
            "the preprocessor leaves this out",
        );
        let dimmed = json!({ "range": range, "severity": HINT, "tags": [UNNECESSARY], "source": "shadewright", "message": message });
        reports.entry(uri.into()).or_default().diagnostics.extend((length > 0).then_some(dimmed));
    }
    Ok(())
}

/// The mistakes in a file's project, as that is on the disk.
fn gather_project(session: &Session, path: &str, reports: &mut Published) {
    let Some((project, errors)) = session.workspace.project_errors(path) else { return };
    let key = key_of(&project);
    let (report, text) =
        (reports.entry(session.workspace.uri(&key, &project)).or_default(), Buffers::default().text(&key));
    for error in errors {
        let mut shown =
            at_the_top(&error.help.map_or(error.message.clone(), |help| format!("{}\nhelp: {help}", error.message)));
        if let Some((Location { range, .. }, text)) = error.location.zip(text.as_ref()) {
            shown["range"] = text.range(range.start as u32..range.end as u32, session.client.encoding);
        }
        report.add(shown);
    }
}

pub(crate) fn publish(session: &mut Session, reports: Published) {
    let mut earlier = std::mem::take(&mut session.published);
    let mut has_changed_unedited = false;
    for (uri, report) in &reports {
        let before = earlier.remove(uri);
        has_changed_unedited |=
            before.as_ref().is_some_and(|it| it.version == report.version && it.serial != report.serial);
        if before.as_ref() != Some(report) {
            let mut params = json!({ "uri": uri, "diagnostics": report.diagnostics });
            report.version.into_iter().for_each(|version| params["version"] = version.into());
            session.notify("textDocument/publishDiagnostics", params);
        }
    }
    for uri in earlier.into_keys() {
        session.notify("textDocument/publishDiagnostics", json!({ "uri": uri, "diagnostics": [] }));
    }
    if has_changed_unedited {
        session.refresh();
    }
    session.published = reports;
}

fn severity(diagnostic: &Diagnostic) -> u8 {
    if diagnostic.severity == Severity::Error { ERROR } else { WARNING }
}

/// Text that a macro made has no one place where an edit would be right.
fn fix_place(unit: &Unit, diagnostic: &Diagnostic) -> Option<Place> {
    let span = diagnostic.fix.as_ref()?.span;
    unit.expanded(span).filter(|&place| unit.spelt(span) == Some(place))
}

fn message(unit: &Unit, diagnostic: &Diagnostic) -> String {
    let fix = diagnostic.fix.as_ref().filter(|_| fix_place(unit, diagnostic).is_none()).map(|fix| &fix.message);
    let notes = diagnostic.notes.iter().map(|note| format!("\nnote: {note}"));
    let help = diagnostic.help.as_ref().or(fix).map(|help| format!("\nhelp: {help}"));
    [diagnostic.message.clone()].into_iter().chain(notes).chain(help).collect()
}

fn to_json(session: &Session, unit: &Unit, diagnostic: &Diagnostic, place: Place) -> Value {
    let labels = diagnostic.labels.iter().filter_map(|label| Some((unit.expanded(label.span)?, label.message.clone())));
    let frames = unit.module.sources.frames(diagnostic.span).take(FRAMES_SHOWN).filter_map(|frame| {
        let message = match frame.kind {
            FrameKind::Macro(name) => format!("in the macro `{}`", &unit.module.names[name]),
            FrameKind::Include => "included from here".into(),
            FrameKind::Inlined(name) => format!("in this call of `{}`", &unit.module.names[name]),
        };
        Some((unit.place(frame.range)?, message))
    });
    let related = labels
        .chain(frames)
        .map(|(place, message)| json!({ "location": session.location(unit, place), "message": message }));
    json!({
        "range": session.range(unit, place),
        "severity": severity(diagnostic),
        "source": "shadewright",
        "message": message(unit, diagnostic),
        "relatedInformation": related.collect::<Value>(),
    })
}

/// The fixes of the diagnostics on the lines of a range, and the translations.
pub(super) fn actions(session: &mut Session, params: &Value) -> Reply {
    let (shader, path) = session.shader(params)?;
    let (unit, mut actions) = (&*shader.checked, Vec::new());
    let Some(file) = unit.file(&key_of(&path)) else { return Ok(json!([])) };
    let (text, offsets) = (&unit.files[file].text, session.offsets(&unit.files[file], params));
    let is_asked_for = |it: &Place| {
        it.file == file
            && text.line_of(it.start) <= text.line_of(offsets.end)
            && text.line_of(offsets.start) <= text.line_of(it.end)
    };
    for diagnostic in &unit.diagnostics {
        let (Some(place), Some(fix), Some(edited)) =
            (unit.expanded(diagnostic.span).filter(is_asked_for), &diagnostic.fix, fix_place(unit, diagnostic))
        else {
            continue;
        };
        let edits = json!([{ "range": session.range(unit, edited), "newText": fix.replacement }]);
        let is_named = fix.replacement.trim().is_empty() || fix.message.contains(fix.replacement.trim());
        actions.push(json!({
            "title": if is_named { fix.message.clone() } else { format!("{}: `{}`", fix.message, fix.replacement.trim()) },
            "kind": "quickfix",
            "isPreferred": true,
            "diagnostics": [to_json(session, unit, diagnostic, place)],
            "edit": { "changes": { session.uri(&unit.files[edited.file]): edits } },
        }));
    }
    if session.client.shows_documents && !unit.has_errors {
        actions.extend(translation::actions(params));
    }
    if let Some(kinds) = params["context"]["only"].as_array() {
        actions.retain(|action| kinds.contains(&action["kind"]));
    }
    Ok(actions.into())
}
