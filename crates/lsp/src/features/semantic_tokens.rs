//! The colours of a file. Comments, numbers and keywords are among them, so an editor needs no grammar of its own.

use std::ops::Range;

use serde_json::{Value, json};
use shadewright_base::CompactSort;
use shadewright_base::index::{DefinitionKind, WordKind};

use super::View;
use crate::analysis::{Line, Occurrence, Place, TokenKind, Unit};
use crate::protocol::{Reply, Session};

macro_rules! colors {
    ($($variant:ident $name:literal)*) => {
        #[derive(Clone, Copy)]
        enum Color { $($variant),* }

        pub(crate) const TYPES: &[&str] = &[$($name),*];
    };
}

colors! {
    Comment "comment" Decorator "decorator" EnumMember "enumMember" Function "function" Keyword "keyword" Macro "macro"
    Method "method" Modifier "modifier" Namespace "namespace" Number "number" Parameter "parameter" Property "property"
    String "string" Struct "struct" Type "type" Variable "variable"
}

pub(crate) const MODIFIERS: &[&str] = &["declaration", "readonly", "defaultLibrary"];
const DECLARATION: u32 = 1;
const READ_ONLY: u32 = 2;
const BUILTIN: u32 = 4;

pub(super) fn tokens(session: &mut Session, params: &Value) -> Reply {
    let view = session.view(params)?;
    let (file, offsets, encoding) = (view.file(), session.offsets(view.file(), params), session.client.encoding);
    let (text, tokens) = (&file.text, file.tokens());
    let comments = tokens.comments.iter().filter(|it| it.start < offsets.end && offsets.start < it.end);
    let mut colored: Vec<(Range<u32>, (Color, u32))> = comments.map(|it| (it.clone(), (Color::Comment, 0))).collect();
    let within = tokens.before(offsets.start)..tokens.before(offsets.end);
    colored.extend(within.filter_map(|at| Some((tokens[at].range(), color(&view, at)?))));
    colored.compact_sort_by_key(|(range, _)| range.start);
    let (mut data, mut last_line, mut last_start) = (Vec::with_capacity(colored.len() * 5), 0, 0);
    for (range, (color, modifiers)) in colored {
        for line in text.line_of(range.start)..=text.line_of(range.end) {
            let whole = text.line(line);
            let part = range.start.max(whole.start)..range.end.min(whole.end);
            if !part.is_empty() {
                let gap = text.slice(last_start.max(whole.start)..part.start);
                data.extend([
                    line - last_line,
                    encoding.width(gap),
                    encoding.width(text.slice(part.clone())),
                    color as u32,
                    modifiers,
                ]);
                (last_line, last_start) = (line, part.start);
            }
        }
    }
    Ok(json!({ "data": data }))
}

fn color(View { unit, file }: &View, at: usize) -> Option<(Color, u32)> {
    let tokens = unit.files[*file].tokens();
    match (tokens[at].kind, unit.names().at(Place::new(*file, tokens[at].range()))) {
        (TokenKind::Mark(_), _) => None,
        (_, [first, ..]) => Some(of_occurrence(unit, first)),
        (TokenKind::Number, _) => Some((Color::Number, 0)),
        (TokenKind::String, _) => Some((Color::String, 0)),
        (TokenKind::Directive, _) => Some((Color::Keyword, 0)),
        _ if tokens[at].line == Line::Condition => {
            Some((if tokens.spelling(at) == "defined" { Color::Keyword } else { Color::Macro }, 0))
        }
        _ if tokens.follows(at, ".") => {
            Some((if tokens.spelling(at + 1) == "(" { Color::Method } else { Color::Property }, 0))
        }
        _ => {
            let is_attribute = tokens.follows(at, "@[:");
            let kinds = unit
                .words_named(tokens.spelling(at))
                .map(|word| word.kind)
                .filter(|&kind| kind != WordKind::Attribute || is_attribute);
            kinds.max_by_key(|&kind| kind == WordKind::Attribute).map(of_word)
        }
    }
}

fn of_occurrence(unit: &Unit, occurrence: &Occurrence) -> (Color, u32) {
    let definition = unit.definition(occurrence.definition);
    let is_in = |keyword| definition.parent.is_some_and(|parent| unit.definition(parent).detail.starts_with(keyword));
    let color = match definition.kind {
        DefinitionKind::Macro => Color::Macro,
        DefinitionKind::Type if definition.detail.starts_with("namespace ") => Color::Namespace,
        DefinitionKind::Type if definition.detail.starts_with("struct ") => Color::Struct,
        DefinitionKind::Type => Color::Type,
        DefinitionKind::Member => Color::Property,
        DefinitionKind::Function if is_in("struct ") => Color::Method,
        DefinitionKind::Function => Color::Function,
        DefinitionKind::Parameter => Color::Parameter,
        DefinitionKind::Constant if is_in("enum ") => Color::EnumMember,
        DefinitionKind::Global | DefinitionKind::Local | DefinitionKind::Constant => Color::Variable,
    };
    let constness = if definition.kind == DefinitionKind::Constant { READ_ONLY } else { 0 };
    (color, constness | if occurrence.is_declaration { DECLARATION } else { 0 })
}

fn of_word(kind: WordKind) -> (Color, u32) {
    match kind {
        WordKind::Keyword => (Color::Keyword, 0),
        WordKind::Qualifier => (Color::Modifier, 0),
        WordKind::Attribute | WordKind::Semantic => (Color::Decorator, 0),
        WordKind::Type => (Color::Type, BUILTIN),
        WordKind::Function | WordKind::Method => (Color::Function, BUILTIN),
        WordKind::Variable | WordKind::Member => (Color::Variable, BUILTIN),
        WordKind::Constant | WordKind::BuiltinValue | WordKind::Extension => (Color::Variable, BUILTIN | READ_ONLY),
    }
}
