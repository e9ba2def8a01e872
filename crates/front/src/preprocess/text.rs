//! Preprocessing alone: the tokens, and the directives that were left to the language, as text with their own lines.

use std::fmt::Write;

use shadewright_base::{FileId, FileRange, Interner, Sources, Span};

use super::{Context, Dialect, Directive, Input, mark, preprocess, scan, spell};
use crate::Token;

/// The most blank lines that stand for what was skipped, where a `#line` could.
const BLANK_LINES: u32 = 32;

/// Preprocesses a file. The text is of use only if no error is reported.
///
/// `naming` is a line that lets `#line` name files, for a language that needs one. It follows the `#version`.
pub fn preprocess_to_text(input: &Input<'_>, dialect: &mut dyn Dialect, naming: &str, context: Context<'_>) -> String {
    let Context { names, sources, diagnostics, index } = context;
    let mut recorder = Recorder { dialect, directives: Vec::new() };
    let tokens = preprocess(input, &mut recorder, Context { names, sources, diagnostics, index }).tokens;
    let mut page = Page {
        sources,
        text: String::new(),
        line_offset: u32::from(!recorder.line_names_next_line()),
        presumed: (input.path, 1),
        physical: None,
    };
    let mut directives = recorder.directives.into_iter().peekable();
    if let Some((_, _, version)) = directives.next_if(|(_, _, text)| text.starts_with("#version")) {
        page.text = version;
        if !naming.is_empty() && sources.files.iter().any(|file| !file.included_at.is_none()) {
            page.text = format!("{}\n{naming}", page.text);
            page.presumed.1 = u32::MAX;
        }
    }
    let mut previous = None;
    for (position, &token) in tokens.iter().enumerate() {
        while let Some((_, span, text)) = directives.next_if(|directive| directive.0 <= position) {
            page.start_line(sources.expanded(span));
            page.text += &text;
            (previous, page.physical) = (None, None);
        }
        if position + 1 < tokens.len() {
            page.put(previous.replace(token), token, names);
        }
    }
    page.end_line();
    page.text
}

/// A dialect that keeps what it is told: each directive's position among the tokens, its place and its text.
struct Recorder<'a> {
    dialect: &'a mut dyn Dialect,
    directives: Vec<(usize, Span, String)>,
}

impl Dialect for Recorder<'_> {
    fn directive(&mut self, directive: Directive<'_>) -> bool {
        let text = format!("#{} {}", directive.name, spell(directive.arguments, directive.names));
        self.directives.push((directive.position, directive.span, text));
        self.dialect.directive(directive)
    }

    fn predefined(&self, name: &str) -> Option<i64> {
        self.dialect.predefined(name)
    }

    fn reserved_macro(&self, name: &str) -> Option<&'static str> {
        self.dialect.reserved_macro(name)
    }

    fn line_names_next_line(&self) -> bool {
        self.dialect.line_names_next_line()
    }

    fn is_strict(&self) -> bool {
        self.dialect.is_strict()
    }

    fn preamble(&self) -> &str {
        self.dialect.preamble()
    }
}

struct Page<'a> {
    sources: &'a Sources,
    text: String,
    /// How much less than the next line's number a `#line` says.
    line_offset: u32,
    /// The path and number that a reader of the text gives its last line.
    presumed: (&'a str, u32),
    /// The file and line that the last line's tokens are from.
    physical: Option<(FileId, usize)>,
}

impl Page<'_> {
    fn put(&mut self, previous: Option<Token>, token: Token, names: &Interner) {
        let place = self.sources.expanded(token.span);
        let line = place.map(|place| (place.file, self.sources.files[place.file].line_index(place.start)));
        // What follows a macro's arguments is placed at its call, which may be on an earlier line.
        let is_new_line = |(file, line)| self.physical.is_none_or(|last| last.0 != file || last.1 < line);
        match previous.filter(|_| !line.is_some_and(is_new_line)) {
            Some(last) if token.marks & mark::SPACED != 0 || would_join(last, token, names) => self.text.push(' '),
            Some(_) => {}
            None => {
                self.start_line(place);
                self.physical = line;
                if let Some((file, line)) = line {
                    let file = &self.sources.files[file];
                    let rest = file.text[file.line_starts()[line] as usize..].chars();
                    self.text.extend(rest.take_while(|c| matches!(c, ' ' | '\t')));
                }
            }
        }
        self.text += token.text(names);
    }

    fn end_line(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with('\n') {
            self.text.push('\n');
            self.presumed.1 = self.presumed.1.saturating_add(1);
        }
    }

    /// Starts a line that a reader of the text will take to be at `place`.
    fn start_line(&mut self, place: Option<FileRange>) {
        self.end_line();
        let Some(place) = place else { return };
        let file = &self.sources.files[place.file];
        let (path, line) = file.presumed_line(place.start);
        // The preamble has no place worth telling of.
        if file.included_at.is_none() && path.starts_with('<') && path != self.presumed.0 {
            return;
        }
        match line.checked_sub(self.presumed.1).filter(|&gap| gap <= BLANK_LINES && path == self.presumed.0) {
            Some(gap) => self.text.extend((0..gap).map(|_| '\n')),
            None => {
                let _ = write!(self.text, "#line {}", line.saturating_sub(self.line_offset));
                if path != self.presumed.0 {
                    let is_plain = |c: char| c != '"' && !c.is_control();
                    let _ = write!(self.text, " \"{}\"", path.replace('\\', "\\\\").replace(|c| !is_plain(c), "_"));
                }
                self.text.push('\n');
            }
        }
        self.presumed = (path, line);
    }
}

/// Whether two tokens would be read as others if nothing stood between them.
fn would_join(first: Token, second: Token, names: &Interner) -> bool {
    let (left, right) = (first.text(names), second.text(names));
    first.span.end != second.span.start
        && (left == "/" && right.starts_with(['/', '*'])
            || left == "." && right == "."
            || scan::token(&format!("{left}{right}"), 0).1 != left.len())
}
