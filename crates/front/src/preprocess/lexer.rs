//! A position in one file, from which tokens are read or lines are skipped.

use std::sync::Arc;

use shadewright_base::{Diagnostic, Diagnostics, File, Interner, Span, Symbol, limits};

use super::scan::{self, Class, peek};
use super::{Step, mark, past_limit, stop, trivia};
use crate::{Token, TokenKind};

/// DOS editors end a file with it.
const CONTROL_Z: char = '\x1A';
const BYTE_ORDER_MARK: char = '\u{FEFF}';

pub(super) struct Lexer {
    text: Arc<str>,
    /// The address of the first byte.
    base: u32,
    at: usize,
    /// The marks that the next token has so far.
    marks: u8,
    /// Where the white space at the end of the file starts.
    tail: usize,
}

impl Lexer {
    pub(super) fn new(file: &File) -> Self {
        let tail = file.text.trim_end_matches([CONTROL_Z, ' ', '\t', '\r', '\n']).len();
        Self { text: file.text.clone(), base: file.start, at: 0, marks: mark::STARTS_FILE | mark::STARTS_LINE, tail }
    }

    pub(super) fn text(&self) -> &Arc<str> {
        &self.text
    }

    #[inline(always)]
    pub(super) fn span(&self, start: usize, end: usize) -> Span {
        Span::new(self.base + start as u32, self.base + end as u32)
    }

    pub(super) fn here(&self) -> Span {
        self.span(self.at, self.at)
    }

    pub(super) fn end(&self) -> Span {
        self.span(self.text.len(), self.text.len())
    }

    /// The offset of the next line, once this one has been read to its end.
    pub(super) fn next_line(&self) -> usize {
        trivia::after_line_end(self.text.as_bytes(), self.at).unwrap_or(self.at)
    }

    #[inline(never)]
    pub(super) fn next(&mut self, names: &mut Interner, diagnostics: &mut Diagnostics) -> Step<Token> {
        self.lex::<false>(names, diagnostics)
    }

    /// The next token of a directive. At the end of the line it is [`TokenKind::End`], however often it is asked for.
    #[inline(never)]
    pub(super) fn next_in_line(&mut self, names: &mut Interner, diagnostics: &mut Diagnostics) -> Step<Token> {
        self.lex::<true>(names, diagnostics)
    }

    #[inline(always)]
    pub(super) fn lex<const IN_LINE: bool>(
        &mut self,
        names: &mut Interner,
        diagnostics: &mut Diagnostics,
    ) -> Step<Token> {
        let text = &*self.text;
        let bytes = text.as_bytes();
        let (mut start, mut marks) = (self.at, std::mem::take(&mut self.marks));
        let (kind, end) = loop {
            let Some(&byte) = bytes.get(start) else { break (TokenKind::End, start) };
            start = match scan::class(byte) {
                Class::Letter => break (TokenKind::Identifier, scan::name(bytes, start)),
                Class::Single(kind) => {
                    self.at = start + 1;
                    return Ok(Token { kind, marks, symbol: None, span: self.span(start, start + 1) });
                }
                Class::Operator => break scan::operator(bytes, start),
                Class::Digit => break (TokenKind::Number, scan::number(bytes, start)),
                Class::Space => after_indent(bytes, start + 1),
                Class::LineEnd if IN_LINE => break (TokenKind::End, start),
                Class::LineEnd => {
                    marks |= mark::STARTS_LINE;
                    after_indent(bytes, start + 1)
                }
                Class::Slash | Class::Quote | Class::Other => match self.after_blank(start, true, diagnostics)? {
                    // A splice alone is no white space.
                    Some(after) if byte == b'\\' => {
                        start = after;
                        continue;
                    }
                    Some(after) => after,
                    None => break scan::token(text, start),
                },
            };
            marks |= mark::SPACED;
        };
        if peek(bytes, end) == b'\\' || (kind == TokenKind::Dot && peek(bytes, end + 1) == b'\\') {
            return self.spliced_token(start, marks, names, diagnostics);
        }
        self.at = end;
        let span = self.span(start, end);
        let symbol = if scan::has_symbol(kind) {
            Some(intern(kind, &text[start..end], span, names, diagnostics)?)
        } else {
            None
        };
        Ok(Token { kind, marks, symbol, span })
    }

    /// Reads a token that may have splices in it, from a copy without them.
    #[cold]
    fn spliced_token(
        &mut self,
        start: usize,
        marks: u8,
        names: &mut Interner,
        diagnostics: &mut Diagnostics,
    ) -> Step<Token> {
        let mut window = 8;
        let (kind, mut copy, len) = loop {
            let copy: String = trivia::unspliced(&self.text, start).take(window).map(|(first, _)| first).collect();
            let (kind, len) = scan::token(&copy, 0);
            if len + 2 < copy.len() || copy.len() < window {
                break (kind, copy, len);
            }
            window *= 2;
        };
        copy.truncate(len);
        self.at = trivia::unspliced(&self.text, start).take(copy.chars().count()).last().map_or(start, |(_, end)| end);
        let span = self.span(start, self.at);
        let symbol = if scan::has_symbol(kind) { Some(intern(kind, &copy, span, names, diagnostics)?) } else { None };
        Ok(Token { kind, marks, symbol, span })
    }

    /// The offset after the comment, splice or unusual white space at `at`, if there is any.
    fn after_blank(&self, at: usize, is_live: bool, diagnostics: &mut Diagnostics) -> Step<Option<usize>> {
        let bytes = self.text.as_bytes();
        if peek(bytes, at) != b'/' {
            return Ok(match self.text[at..].chars().next() {
                Some('\\') => trivia::after_line_end(bytes, at + 1),
                Some(BYTE_ORDER_MARK) => Some(at + BYTE_ORDER_MARK.len_utf8()),
                Some(CONTROL_Z) if at >= self.tail => Some(at + 1),
                _ => None,
            });
        }
        let second = trivia::after_splices(bytes, at + 1);
        match peek(bytes, second) {
            b'/' => {
                let (end, backslash) = trivia::line_comment(bytes, second + 1);
                if let Some(backslash) = backslash.filter(|_| is_live) {
                    diagnostics.push(self.continued_comment(backslash));
                }
                Ok(Some(end))
            }
            b'*' => trivia::block_comment(bytes, second + 1).map(Some).ok_or_else(|| {
                let error = Diagnostic::error(self.span(at, second + 1), "this comment is never closed");
                stop(diagnostics, error.help("end it with `*/`"))
            }),
            _ => Ok(None),
        }
    }

    #[cold]
    fn continued_comment(&self, backslash: usize) -> Diagnostic {
        let message = "this comment ends in a backslash, so the next line is part of it";
        let warning = Diagnostic::warning(self.span(backslash, backslash + 1), message);
        if self.text[..backslash].ends_with(char::REPLACEMENT_CHARACTER) {
            warning.help("in Shift-JIS some characters end in the byte of a backslash; save the file as UTF-8")
        } else {
            warning.help("remove the backslash, or use a `/* */` comment")
        }
    }

    /// Moves to the next token or line end.
    fn skip_blanks(&mut self, is_live: bool, diagnostics: &mut Diagnostics) -> Step {
        loop {
            self.at = match scan::class(peek(self.text.as_bytes(), self.at)) {
                Class::Space => after_indent(self.text.as_bytes(), self.at + 1),
                Class::Slash | Class::Other => match self.after_blank(self.at, is_live, diagnostics)? {
                    Some(after) => after,
                    None => return Ok(()),
                },
                _ => return Ok(()),
            };
        }
    }

    /// Reads `"path"` or `<path>` with its delimiters, if that comes next. A backslash in it is no escape.
    pub(super) fn header_name(&mut self, diagnostics: &mut Diagnostics) -> Step<Option<(String, Span)>> {
        self.skip_blanks(true, diagnostics)?;
        let start = self.at;
        let (mut name, closer) = match peek(self.text.as_bytes(), start) {
            b'"' => (String::from('"'), '"'),
            b'<' => (String::from('<'), '>'),
            _ => return Ok(None),
        };
        for (character, after) in trivia::unspliced(&self.text, start + 1) {
            name.push(character);
            if character == closer {
                self.at = after;
                return Ok(Some((name, self.span(start, after))));
            } else if matches!(character, '\n' | '\r') {
                break;
            }
        }
        Ok(None)
    }

    /// Skips the rest of this line and then whole lines, up to a directive that has a name. Returns that name, with
    /// the span from the `#` on; at the end of the file, nothing.
    pub(super) fn skip_to_directive(
        &mut self,
        names: &mut Interner,
        diagnostics: &mut Diagnostics,
    ) -> Step<Option<(Symbol, Span)>> {
        loop {
            self.skip_line(diagnostics)?;
            if self.at == self.text.len() {
                return Ok(None);
            }
            self.at = self.next_line();
            self.skip_blanks(false, diagnostics)?;
            if peek(self.text.as_bytes(), self.at) != b'#' {
                continue;
            }
            let hash = self.here();
            self.at += 1;
            self.skip_blanks(false, diagnostics)?;
            if let Class::Letter = scan::class(peek(self.text.as_bytes(), self.at))
                && let Token { symbol: Some(name), span, .. } = self.next_in_line(names, diagnostics)?
            {
                return Ok(Some((name, hash.to(span))));
            }
        }
    }

    /// Moves to the end of the line, minding only what can hide one.
    pub(super) fn skip_line(&mut self, diagnostics: &mut Diagnostics) -> Step {
        let bytes = self.text.as_bytes();
        let matters = |&byte: &u8| matches!(byte, b'\n' | b'\r' | b'/' | b'"' | b'\\');
        while let Some(len) = bytes[self.at..].iter().position(matters) {
            self.at += len;
            self.at = match bytes[self.at] {
                b'\n' | b'\r' => return Ok(()),
                b'"' => trivia::after_string(&self.text, self.at + 1),
                _ => self.after_blank(self.at, false, diagnostics)?.unwrap_or(self.at + 1),
            };
        }
        self.at = bytes.len();
        Ok(())
    }
}

#[inline(always)]
fn after_indent(bytes: &[u8], mut at: usize) -> usize {
    while at < bytes.len() && bytes[at] == b' ' {
        at += 1;
    }
    at
}

/// Interns the text of a token, unless it is past the limit for its kind.
#[inline(always)]
pub(super) fn intern(
    kind: TokenKind,
    text: &str,
    span: Span,
    names: &mut Interner,
    diagnostics: &mut Diagnostics,
) -> Step<Symbol> {
    if text.len() > limits::TOKEN_BYTES {
        check_long_token(kind, text.len(), span, diagnostics)?;
    }
    Ok(names.intern(text))
}

#[cold]
fn check_long_token(kind: TokenKind, len: usize, span: Span, diagnostics: &mut Diagnostics) -> Step {
    let (what, limit) = match kind {
        TokenKind::Identifier => ("too many bytes in a name", limits::TOKEN_BYTES),
        TokenKind::Number => ("too many bytes in a number", limits::TOKEN_BYTES),
        _ => ("too many bytes in a string", limits::STRING_BYTES),
    };
    if len > limit { Err(stop(diagnostics, past_limit(span.before(), what, limit))) } else { Ok(()) }
}
