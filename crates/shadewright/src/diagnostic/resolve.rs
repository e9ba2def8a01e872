//! From the compiler's diagnostics, whose spans are bare numbers, to public ones with paths, lines and excerpts.

use std::ops::Range;

use shadewright_base::{self as base, CompactSort, FileRange, Id, Interner, Sources, Span, limits};

use super::{Diagnostic, Excerpt, Fix, Frame, FrameKind, Label, Location, Severity};

/// The frames that a long chain keeps at each end.
const CHAIN_END: usize = 3;

/// The diagnostics in source order: those with no place first, and word that more were left out last.
#[cold]
pub(crate) fn resolve(found: base::Diagnostics, sources: &Sources, names: &Interner, input: &str) -> Vec<Diagnostic> {
    let mut counts = [0; 2];
    let mut keyed: Vec<_> = (found.into_vec().into_iter())
        .map(|diagnostic| {
            let count = &mut counts[diagnostic.severity as usize];
            *count += 1;
            ((*count > limits::DIAGNOSTICS, reading_order(sources, diagnostic.span)), diagnostic)
        })
        .collect();
    keyed.compact_sort_by(|a, b| a.0.cmp(&b.0));
    keyed.into_iter().map(|(_, diagnostic)| resolve_one(diagnostic, sources, names).about(input)).collect()
}

/// The outermost file, the offset of each `#include` on the way in, and the span's own offset.
fn reading_order(sources: &Sources, mut span: Span) -> Vec<u32> {
    let mut key = Vec::new();
    while let Some(range) = sources.expanded(span) {
        key.push(range.start);
        span = sources.files[range.file].included_at;
        key.extend(span.is_none().then_some(range.file.index() as u32));
    }
    key.reverse();
    key
}

fn resolve_one(diagnostic: base::Diagnostic, sources: &Sources, names: &Interner) -> Diagnostic {
    let base::Diagnostic { severity, message, name, span, labels, notes, mut help, fix } = diagnostic;
    let seen = |span| sources.expanded(span).map(|range| locate(sources, range));
    let label = |base::Label { span, message }| label(sources, span, message);
    let fix = fix.and_then(|base::Fix { message, span, replacement }| match seen(span) {
        Some(location) if sources.spelt(span) == sources.expanded(span) => Some(Fix { message, location, replacement }),
        // Text that a macro made has no one place where the edit would be right.
        _ => {
            help.get_or_insert(message);
            None
        }
    });
    Diagnostic {
        severity: match severity {
            base::Severity::Warning => Severity::Warning,
            base::Severity::Error => Severity::Error,
        },
        message,
        name,
        input: None,
        location: seen(span),
        labels: labels.into_iter().filter_map(label).collect(),
        notes,
        help,
        fix,
        chain: chain(sources, names, span),
    }
}

/// A label in another module than its diagnostic's.
pub(crate) fn label(sources: &Sources, span: Span, message: String) -> Option<Label> {
    Some(Label { message, location: locate(sources, sources.expanded(span)?) })
}

pub(super) fn in_text(path: &str, text: &str, range: Range<usize>) -> Option<Location> {
    let mut sources = Sources::default();
    let file = sources.add_file(path.into(), text.into(), Span::NONE)?;
    let [start, end] = [range.start, range.end.max(range.start)].map(|offset| offset.min(text.len()) as u32);
    Some(locate(&sources, FileRange { file, start, end }))
}

fn chain(sources: &Sources, names: &Interner, span: Span) -> Vec<Frame> {
    let mut frames: Vec<base::Frame> = sources.frames(span).collect();
    let omitted =
        if frames.len() > 2 * CHAIN_END + 1 { frames.drain(CHAIN_END..frames.len() - CHAIN_END).len() } else { 0 };
    let describe = |(index, frame): (usize, base::Frame)| Frame {
        kind: match frame.kind {
            base::FrameKind::Macro(name) => FrameKind::Macro(names[name].into()),
            base::FrameKind::Include => FrameKind::Include,
            base::FrameKind::Inlined(name) => FrameKind::Inlined(names[name].into()),
        },
        location: locate(sources, frame.range),
        omitted_after: if index + 1 == CHAIN_END { omitted } else { 0 },
    };
    frames.into_iter().enumerate().map(describe).collect()
}

fn locate(sources: &Sources, FileRange { file, start, end }: FileRange) -> Location {
    let file = &sources.files[file];
    let range = file.text.floor_char_boundary(start as usize)..file.text.ceil_char_boundary(end as usize);
    let (first, last) = (file.position(range.start as u32), file.position(range.end as u32));
    Location {
        path: first.path.into(),
        line: first.line,
        column: first.column,
        end_line: last.line,
        end_column: last.column,
        file: file.path.clone(),
        excerpt: Excerpt::new(file, &range),
        range,
    }
}
