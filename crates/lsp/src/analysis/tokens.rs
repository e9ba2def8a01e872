//! A file's words, comments and punctuation as they stand, before any preprocessing.
//!
//! This knows no grammar. It serves what the readers drop: comments, code that is left out, and the text at the cursor.

use std::ops::{Deref, Range};
use std::sync::Arc;

use shadewright::Language;

use crate::workspace::Text;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TokenKind {
    Word,
    Number,
    String,
    /// One character of punctuation, or the first byte of any other.
    Mark(u8),
    /// A `#` with the name after it.
    Directive,
}

/// What kind of line a token is part of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Line {
    Code,
    Define,
    /// `#if` and its kin, and `#undef`: all their names are those of macros.
    Condition,
    Include,
    OtherDirective,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub(crate) kind: TokenKind,
    pub(crate) line: Line,
    pub(crate) start: u32,
    pub(crate) end: u32,
}

impl Token {
    pub(crate) fn range(self) -> Range<u32> {
        self.start..self.end
    }

    pub(crate) fn is_any_of(self, marks: &str) -> bool {
        matches!(self.kind, TokenKind::Mark(mark) if marks.as_bytes().contains(&mark))
    }
}

pub(crate) struct Tokens {
    text: Arc<Text>,
    pub(crate) language: Language,
    tokens: Vec<Token>,
    pub(crate) comments: Vec<Range<u32>>,
}

impl Deref for Tokens {
    type Target = [Token];

    fn deref(&self) -> &[Token] {
        &self.tokens
    }
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || matches!(character, '\u{300}'..='\u{36f}')
}

fn length_while(text: &str, goes_on: impl Fn(char) -> bool) -> usize {
    text.find(|it| !goes_on(it)).unwrap_or(text.len())
}

fn rest_of_line(text: &str) -> usize {
    length_while(text, |it| it != '\n' && it != '\r')
}

/// The length of the comment that starts the text, if one does. WGSL's nest.
fn comment(text: &str, language: Language) -> Option<usize> {
    let (bytes, mut at, mut depth) = (text.as_bytes(), 2, 1);
    match bytes {
        [b'/', b'/', ..] => return Some(rest_of_line(text)),
        [b'/', b'*', ..] => {}
        _ => return None,
    }
    while depth > 0 && at < bytes.len() {
        (depth, at) = match bytes[at..] {
            [b'*', b'/', ..] => (depth - 1, at + 2),
            [b'/', b'*', ..] if language == Language::Wgsl => (depth + 1, at + 2),
            _ => (depth, at + 1),
        };
    }
    Some(at)
}

/// Up to and with `closing`, or to the end of the line.
fn string(text: &str, closing: u8) -> usize {
    let (bytes, mut at) = (text.as_bytes(), 1);
    while !matches!(bytes.get(at), None | Some(b'\n' | b'\r')) {
        if bytes[at] == closing {
            return at + 1;
        }
        at += if matches!(bytes[at..], [b'\\', b'"' | b'\\', ..]) { 2 } else { 1 };
    }
    at
}

/// A `.` after a whole literal starts a swizzle.
fn number(text: &str) -> usize {
    let (bytes, mut has_point) = (text.as_bytes(), false);
    let is_end = |&at: &usize| match bytes[at] {
        b'.' => std::mem::replace(&mut has_point, true),
        b'+' | b'-' => bytes[at - 1] | 0x20 != b'e' || text.starts_with("0x"),
        byte => !byte.is_ascii_alphanumeric(),
    };
    (0..bytes.len()).find(is_end).unwrap_or(bytes.len())
}

/// A label of the text IR, with its sigil and any number that tells it from its namesakes.
fn label(text: &str) -> usize {
    let name =
        1 + if text[1..].starts_with('"') { string(&text[1..], b'"') } else { length_while(&text[1..], is_in_word) };
    let digits = text[name..].strip_prefix('.').map_or(0, |rest| length_while(rest, |it| it.is_ascii_digit()));
    if digits > 0 { name + 1 + digits } else { name }
}

fn directive(text: &str) -> (usize, Line) {
    let name = text[1..].trim_start_matches([' ', '\t']);
    let length = length_while(name, is_in_word);
    let line = match &name[..length] {
        "define" => Line::Define,
        "if" | "ifdef" | "ifndef" | "elif" | "undef" => Line::Condition,
        "include" => Line::Include,
        _ => Line::OtherDirective,
    };
    (if length == 0 { 1 } else { text.len() - name.len() + length }, line)
}

impl Tokens {
    pub(crate) fn new(text: Arc<Text>, language: Language) -> Self {
        let (mut tokens, mut comments, all) = (Vec::new(), Vec::new(), text.as_str());
        let has_directives = matches!(language, Language::Glsl | Language::Hlsl);
        let (mut at, mut line, mut starts_line) = (0, Line::Code, true);
        while let Some(first) = all[at..].chars().next() {
            let rest = &all[at..];
            let (kind, length) = match first {
                '\n' | '\r' => {
                    (line, starts_line) = (Line::Code, true);
                    (None, 1)
                }
                '\\' if rest[1..].starts_with(['\n', '\r']) => {
                    (None, if rest[1..].starts_with("\r\n") { 3 } else { 2 })
                }
                _ if first.is_whitespace() || first == '\u{feff}' => (None, first.len_utf8()),
                '/' if let Some(length) = comment(rest, language) => {
                    comments.push(at as u32..(at + length) as u32);
                    (None, length)
                }
                '#' if has_directives && starts_line => {
                    let length;
                    (length, line) = directive(rest);
                    (Some(TokenKind::Directive), length)
                }
                '"' => (Some(TokenKind::String), string(rest, b'"')),
                '<' if line == Line::Include => (Some(TokenKind::String), string(rest, b'>')),
                '%' | '@' | '$' | '^' | '#' | '&' if language == Language::Ir => (Some(TokenKind::Word), label(rest)),
                '0'..='9' => (Some(TokenKind::Number), number(rest)),
                '.' if rest[1..].starts_with(|it: char| it.is_ascii_digit()) => (Some(TokenKind::Number), number(rest)),
                _ if is_in_word(first) => (Some(TokenKind::Word), length_while(rest, is_in_word)),
                _ => (Some(TokenKind::Mark(rest.as_bytes()[0])), first.len_utf8()),
            };
            tokens.extend(kind.map(|kind| Token { kind, line, start: at as u32, end: (at + length) as u32 }));
            starts_line &= kind.is_none();
            at += length;
        }
        Self { text, language, tokens, comments }
    }

    /// Empty past either end.
    pub(crate) fn spelling(&self, at: usize) -> &str {
        self.get(at).map_or("", |token| self.text.slice(token.range()))
    }

    /// How many tokens start before an offset.
    pub(crate) fn before(&self, offset: u32) -> usize {
        self.partition_point(|token| token.start < offset)
    }

    /// The word that an offset is in, or at either end of.
    pub(crate) fn word_at(&self, offset: u32) -> Option<usize> {
        let next = self.before(offset + 1);
        (next.saturating_sub(2)..next).rfind(|&at| self[at].kind == TokenKind::Word && offset <= self[at].end)
    }

    /// The words that start in a range.
    pub(crate) fn words_in(&self, range: Range<u32>) -> impl Iterator<Item = usize> {
        (self.before(range.start)..self.before(range.end)).filter(|&at| self[at].kind == TokenKind::Word)
    }

    /// What each `#include` names, without its delimiters.
    pub(crate) fn included_names(&self) -> impl Iterator<Item = &str> {
        let names = (0..self.len()).filter(|&at| (self[at].kind, self[at].line) == (TokenKind::String, Line::Include));
        names.map(|at| self.spelling(at).trim_matches(['"', '<', '>']))
    }

    pub(crate) fn follows(&self, at: usize, marks: &str) -> bool {
        at > 0 && self[at - 1].is_any_of(marks)
    }

    fn line_of(&self, at: usize) -> u32 {
        self.text.line_of(self[at].start)
    }

    /// The first token of the declaration whose name is at a token, with any attributes on the lines above.
    pub(crate) fn declaration_start(&self, name: usize) -> usize {
        let (mut start, mut depth) = (name, 0);
        while start > 0 && name - start < 256 && self[start].kind != TokenKind::Directive {
            let (before, is_on_line) = (self[start - 1], self.line_of(start - 1) == self.line_of(start));
            depth += i32::from(before.is_any_of(")]>")) - i32::from(before.is_any_of("([<"));
            let is_boundary = before.is_any_of(";{}") || depth < 0 || depth == 0 && before.is_any_of(",");
            if is_boundary || before.line != self[name].line || self.language == Language::Ir && !is_on_line {
                break;
            }
            start -= 1;
        }
        start
    }

    /// The last token of the declaration whose name is at a token, short of any `;` or `,`. With `has_body`, braces are
    /// part of it; otherwise it ends before them.
    pub(crate) fn declaration_end(&self, name: usize, has_body: bool) -> usize {
        let (mut depth, mut angles, own) = (0, 0, self[name].line);
        let mut may_have_angles = self.language == Language::Wgsl || self.language == Language::Ir;
        for (at, token) in self.iter().enumerate().skip(name + 1) {
            let is_outside = depth == 0 && (token.is_any_of(";)]}") || angles == 0 && token.is_any_of(","));
            let is_next_line = self.language == Language::Ir && depth == 0 && self.line_of(at) != self.line_of(at - 1);
            let is_past_directive = own != Line::Code && (token.line != own || token.kind == TokenKind::Directive);
            if is_past_directive
                || own == Line::Code && (is_outside || is_next_line || !has_body && token.is_any_of("{"))
            {
                return at - 1;
            } else if token.line == Line::Code {
                may_have_angles &= !token.is_any_of("=");
                depth += i32::from(token.is_any_of("([{")) - i32::from(token.is_any_of(")]}"));
                angles = 0
                    .max(angles + i32::from(may_have_angles && token.is_any_of("<")) - i32::from(token.is_any_of(">")));
                if depth == 0 && token.is_any_of("}") {
                    return at;
                }
            }
        }
        self.len() - 1
    }
}
