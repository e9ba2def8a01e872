//! Steps through the tokens of an item, and words the mistakes in them.

use shadewright_base::{Diagnostic, Span, Symbol, closest, limits};

use super::{Failed, Parsed, Parser};
use crate::text::lexer::{Flaw, Kind, Token, unescape};

impl<'p> Parser<'p> {
    pub(super) fn peek(&self) -> Token {
        self.peek_at(0)
    }

    pub(super) fn peek_at(&self, ahead: usize) -> Token {
        self.tokens[..self.end].get(self.at + ahead).copied().unwrap_or_else(|| {
            let end = self.tokens[..self.end].last().map_or(0, |last| last.end);
            Token { kind: Kind::End, starts_line: true, start: end, end }
        })
    }

    pub(super) fn bump(&mut self) -> Token {
        let token = self.peek();
        self.at = self.end.min(self.at + 1);
        token
    }

    pub(super) fn spelling(&self, token: Token) -> &'p str {
        &self.text[token.start as usize..token.end as usize]
    }

    pub(super) fn span(&self, token: Token) -> Span {
        Span::new(self.base + token.start, self.base + token.end)
    }

    /// From `first` to the token that was just read.
    pub(super) fn since(&self, first: Token) -> Token {
        Token { end: self.tokens[..self.at].last().map_or(0, |last| last.end).max(first.end), ..first }
    }

    pub(super) fn is_at(&self, mark: u8) -> bool {
        self.peek().kind == Kind::Mark(mark)
    }

    pub(super) fn eat(&mut self, mark: u8) -> bool {
        self.step_if(self.is_at(mark))
    }

    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        self.step_if(self.spelling(self.peek()) == word)
    }

    fn step_if(&mut self, is_there: bool) -> bool {
        if is_there {
            self.at += 1;
        }
        is_there
    }

    pub(super) fn expect(&mut self, mark: u8) -> Parsed {
        if self.eat(mark) { Ok(()) } else { self.expected(&format!("`{}`", char::from(mark))) }
    }

    pub(super) fn take(&mut self, kind: Kind, what: &str) -> Parsed<Token> {
        if self.peek().kind == kind { Ok(self.bump()) } else { self.expected(what) }
    }

    /// An instruction or member ends with its line, or before a closing brace.
    pub(super) fn is_at_line_end(&self) -> bool {
        self.peek().starts_line || self.is_at(b'}')
    }

    pub(super) fn end_line(&mut self) -> Parsed {
        if self.is_at_line_end() { Ok(()) } else { self.expected("the end of the line") }
    }

    /// After a mistake in the line that starts at the token `start`, skips the rest and any braces that it opens.
    pub(super) fn skip_line(&mut self, start: usize) {
        let mut depth = 0usize;
        self.at = start;
        while self.at < self.end && (self.at == start || depth > 0 || !self.is_at_line_end()) {
            match self.bump().kind {
                Kind::Mark(b'{') => depth += 1,
                Kind::Mark(b'}') => depth = depth.saturating_sub(1),
                _ => {}
            }
        }
    }

    /// Items between commas, up to and with `close`. The last may have a comma too.
    pub(super) fn list_until(&mut self, close: u8, mut each: impl FnMut(&mut Self) -> Parsed) -> Parsed {
        while !self.eat(close) {
            each(self)?;
            if !self.is_at(close) && !self.eat(b',') {
                return self.expected(&format!("`,` or `{}`", char::from(close)));
            }
        }
        Ok(())
    }

    /// A list in round brackets.
    pub(super) fn tuple<T>(&mut self, mut each: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        self.expect(b'(')?;
        self.list_until(b')', |parser| each(parser).map(|item| items.push(item)))?;
        Ok(items)
    }

    /// One of a set of words, which `what` names with its article.
    pub(super) fn keyword<K: Copy>(&mut self, what: &str, all: &[K], name: fn(K) -> &'static str) -> Parsed<K> {
        let token = self.take(Kind::Word, what)?;
        match all.iter().find(|&&keyword| name(keyword) == self.spelling(token)) {
            Some(&keyword) => Ok(keyword),
            None => self.unknown(token, what, all.iter().map(|&keyword| name(keyword))),
        }
    }

    /// A number with no type.
    pub(super) fn count(&mut self) -> Parsed<u32> {
        let token = self.take(Kind::Number, "a number")?;
        let message = "expected a whole number from 0 to 4294967295, with no type";
        self.spelling(token).parse().or_else(|_| self.fail(self.span(token), message))
    }

    pub(super) fn string(&mut self) -> Parsed<String> {
        let token = self.take(Kind::String, "a string")?;
        self.unquote(token)
    }

    fn unquote(&mut self, token: Token) -> Parsed<String> {
        let spelling = self.spelling(token);
        let inside = spelling.find('"').unwrap_or(0) + 1..spelling.rfind('"').unwrap_or(0);
        unescape(&spelling[inside.clone()]).or_else(|offset| {
            let start = self.span(token).start + (inside.start + offset) as u32;
            let error = Diagnostic::error(Span::new(start, start + 1), "unknown escape");
            self.report(error.help(r#"the escapes are `\"`, `\\`, `\n`, `\r`, `\t` and `\u{1f}`"#))
        })
    }

    /// The user's name in a label, word or string. A number stands for none.
    pub(super) fn name_in(&mut self, token: Token) -> Parsed<Option<Symbol>> {
        let spelling = &self.spelling(token)[usize::from(matches!(token.kind, Kind::Label(_)))..];
        let unquoted;
        let name = match spelling.as_bytes().first() {
            Some(b'0'..=b'9') | None => return Ok(None),
            Some(b'"') => {
                unquoted = self.unquote(token)?;
                &unquoted
            }
            Some(_) => spelling.split_once('.').map_or(spelling, |(name, _)| name),
        };
        if name.len() > limits::STRING_BYTES {
            return self.fail(self.span(token), format!("this is longer than {} bytes", limits::STRING_BYTES));
        }
        Ok(Some(self.module.names.intern(name)))
    }

    pub(super) fn symbol(&mut self) -> Parsed<Symbol> {
        let token = self.take(Kind::String, "a string")?;
        self.name_in(token)?.ok_or(Failed)
    }

    pub(super) fn report<T>(&mut self, error: Diagnostic) -> Parsed<T> {
        self.diagnostics.push(error);
        Err(Failed)
    }

    pub(super) fn fail<T>(&mut self, span: Span, message: impl Into<String>) -> Parsed<T> {
        self.report(Diagnostic::error(span, message))
    }

    pub(super) fn expected<T>(&mut self, what: &str) -> Parsed<T> {
        let token = self.peek();
        let (span, spelling) = (self.span(token), self.spelling(token));
        let message = match token.kind {
            Kind::Invalid(Flaw::Stray) => format!("stray character `{}`", spelling.escape_debug()),
            Kind::Invalid(Flaw::OpenString) => "this string does not end on its line".into(),
            Kind::Invalid(Flaw::NoName) => format!("expected a name or number after `{spelling}`"),
            Kind::Invalid(Flaw::TooLong) => "this name or number is too long".into(),
            Kind::End => format!("expected {what}"),
            Kind::String => format!("expected {what}, found a string"),
            _ => format!("expected {what}, found `{spelling}`"),
        };
        self.fail(span, message)
    }

    pub(super) fn unknown<'c, T>(
        &mut self,
        token: Token,
        what: &str,
        candidates: impl IntoIterator<Item = &'c str>,
    ) -> Parsed<T> {
        let word = self.spelling(token);
        let error = Diagnostic::error(self.span(token), format!("`{word}` is not {what}"));
        let nearest = if self.diagnostics.is_full() { None } else { closest(word, candidates) };
        self.report(error.did_you_mean(nearest))
    }
}
