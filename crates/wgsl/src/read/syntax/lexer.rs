//! Bytes to tokens, finding the template lists on the way.

use shadewright_base::{Diagnostic, Diagnostics, Id, IdVec, Interner, Span, Symbol, limits};

use super::tree::Operator;
use crate::language::{Keyword, is_reserved};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Name,
    /// Spelt as a name, but not allowed as one.
    Reserved,
    Keyword(Keyword),
    Number,
    Operator(Operator),
    /// An operator and `=`.
    Update(Operator),
    Equals,
    Increment,
    Decrement,
    Bang,
    Tilde,
    Arrow,
    At,
    Colon,
    Comma,
    Dot,
    Semicolon,
    Underscore,
    OpenParen,
    CloseParen,
    OpenBracket,
    CloseBracket,
    OpenBrace,
    CloseBrace,
    OpenTemplate,
    CloseTemplate,
    /// It has been reported.
    Invalid,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub(super) kind: Kind,
    pub(super) span: Span,
    /// Of a word.
    pub(super) symbol: Symbol,
}

/// The tokens of a text whose first byte has the address `base`. The last is [`Kind::End`].
pub(super) fn tokens(text: &str, base: u32, names: &mut Interner, diagnostics: &mut Diagnostics) -> Vec<Token> {
    let tokens = Vec::with_capacity(text.len() / 4 + 1);
    let (kinds, candidates) = Default::default();
    let mut lexer = Lexer { text, base, names, diagnostics, tokens, kinds, candidates, depth: 0 };
    let mut at = 0;
    while at < text.len() {
        at = lexer.step(at);
    }
    if lexer.tokens.len() > limits::TOKENS {
        let message = format!("the shader has more than {} tokens, which is the limit", limits::TOKENS);
        lexer.diagnostics.error(lexer.tokens[limits::TOKENS].span, message);
        lexer.tokens.clear();
    }
    lexer.push(Kind::End, text.len(), text.len());
    lexer.tokens
}

struct Lexer<'a> {
    text: &'a str,
    base: u32,
    names: &'a mut Interner,
    diagnostics: &'a mut Diagnostics,
    tokens: Vec<Token>,
    /// What each word that has been seen is.
    kinds: IdVec<Symbol, Option<Kind>>,
    /// Each `<` that may yet open a template list: its token, and the depth of brackets at it.
    candidates: Vec<(usize, u32)>,
    depth: u32,
}

const IN_WORD: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < 128 {
        table[byte] = (byte as u8).is_ascii_alphanumeric() || byte as u8 == b'_';
        byte += 1;
    }
    table
};

fn is_line_break(c: char) -> bool {
    matches!(c, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

impl Lexer<'_> {
    /// Takes the token or comment after any blanks, and tells where it ends.
    #[inline]
    fn step(&mut self, mut at: usize) -> usize {
        let bytes = self.text.as_bytes();
        while matches!(bytes.get(at), Some(b' ' | b'\t'..=b'\r')) {
            at += 1;
        }
        match bytes.get(at) {
            None => at,
            Some(b'a'..=b'z' | b'A'..=b'Z' | b'_') => self.word(at),
            Some(b'0'..=b'9') => self.number(at),
            Some(0x80..) => self.beyond_ascii(at),
            Some(&first) => self.punctuation(at, first),
        }
    }

    #[inline]
    fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(0)
    }

    fn span(&self, start: usize, end: usize) -> Span {
        Span::new(self.base + start as u32, self.base + end as u32)
    }

    #[inline]
    fn push(&mut self, kind: Kind, start: usize, end: usize) -> usize {
        self.tokens.push(Token { kind, span: self.span(start, end), symbol: Symbol::from_index(0) });
        if self.tokens.len() > limits::TOKENS { self.text.len() } else { end }
    }

    #[cold]
    fn refuse(&mut self, start: usize, end: usize, message: String) -> usize {
        self.diagnostics.error(self.span(start, end), message);
        let end = self.push(Kind::Invalid, start, end);
        if self.diagnostics.is_full() { self.text.len() } else { end }
    }

    #[inline]
    fn word(&mut self, start: usize) -> usize {
        let mut end = start;
        while IN_WORD[usize::from(self.byte(end))] {
            end += 1;
        }
        if self.byte(end) >= 0x80 {
            let rest = &self.text[end..];
            end += rest.find(|c| !unicode_ident::is_xid_continue(c)).unwrap_or(rest.len());
        }
        if end - start > limits::TOKEN_BYTES {
            return self.refuse(start, end, format!("a name is at most {} bytes long", limits::TOKEN_BYTES));
        }
        let word = &self.text[start..end];
        let symbol = self.names.intern(word);
        let kind = *self.kinds.entry(symbol).get_or_insert_with(|| match Keyword::from_name(word) {
            Some(keyword) => Kind::Keyword(keyword),
            None if word == "_" => Kind::Underscore,
            None if word.starts_with("__") || is_reserved(word) => Kind::Reserved,
            None => Kind::Name,
        });
        self.tokens.push(Token { kind, span: self.span(start, end), symbol });
        end
    }

    /// Takes what has the form of a number. The parser judges its value.
    fn number(&mut self, start: usize) -> usize {
        let is_hex = self.byte(start) == b'0' && self.byte(start + 1) | 0x20 == b'x';
        let digits = |mut at: usize, is_hex: bool| {
            while self.byte(at).is_ascii_digit() || (is_hex && self.byte(at).is_ascii_hexdigit()) {
                at += 1;
            }
            at
        };
        let mut end = digits(if is_hex { start + 2 } else { start }, is_hex);
        let has_point = self.byte(end) == b'.';
        if has_point {
            end = digits(end + 1, is_hex);
        }
        let exponent = if matches!(self.byte(end + 1), b'+' | b'-') { end + 2 } else { end + 1 };
        let mark = if is_hex { b'p' } else { b'e' };
        let has_exponent = self.byte(end) | 0x20 == mark && self.byte(exponent).is_ascii_digit();
        if has_exponent {
            end = digits(exponent, false);
        }
        match self.byte(end) {
            b'i' | b'u' if !has_point && !has_exponent => end += 1,
            b'f' | b'h' if !is_hex || has_exponent => end += 1,
            _ => {}
        }
        if end - start > limits::TOKEN_BYTES {
            return self.refuse(start, end, format!("a number is at most {} bytes long", limits::TOKEN_BYTES));
        }
        self.push(Kind::Number, start, end)
    }

    #[cold]
    fn beyond_ascii(&mut self, at: usize) -> usize {
        let c = self.text[at..].chars().next().unwrap_or_default();
        match c {
            '\u{200e}' | '\u{200f}' => at + c.len_utf8(),
            _ if is_line_break(c) => at + c.len_utf8(),
            _ if unicode_ident::is_xid_start(c) => self.word(at),
            '\u{fffd}' => self.refuse(at, at + c.len_utf8(), "these bytes are not UTF-8".into()),
            _ => self.refuse(at, at + c.len_utf8(), format!("WGSL has no use for the character U+{:04X}", c as u32)),
        }
    }

    #[inline]
    fn punctuation(&mut self, at: usize, first: u8) -> usize {
        use Operator::*;
        let second = self.byte(at + 1);
        let (kind, length) = match (first, second) {
            (b'(', _) => (self.open(Kind::OpenParen), 1),
            (b'[', _) => (self.open(Kind::OpenBracket), 1),
            (b')', _) => (self.close(Kind::CloseParen), 1),
            (b']', _) => (self.close(Kind::CloseBracket), 1),
            (b'{', _) => (self.end_expression(Kind::OpenBrace), 1),
            (b'}', _) => (Kind::CloseBrace, 1),
            (b';', _) => (self.end_expression(Kind::Semicolon), 1),
            (b':', _) => (self.end_expression(Kind::Colon), 1),
            (b',', _) => (Kind::Comma, 1),
            (b'.', b'0'..=b'9') => return self.number(at),
            (b'.', _) => (Kind::Dot, 1),
            (b'@', _) => (Kind::At, 1),
            (b'~', _) => (Kind::Tilde, 1),
            (b'/', b'/') => return self.line_comment(at),
            (b'/', b'*') => return self.block_comment(at),
            (b'=', b'=') => (Kind::Operator(Equal), 2),
            (b'=', _) => (self.end_expression(Kind::Equals), 1),
            (b'!', b'=') => (Kind::Operator(NotEqual), 2),
            (b'!', _) => (Kind::Bang, 1),
            (b'-', b'>') => (Kind::Arrow, 2),
            (b'-', b'-') => (Kind::Decrement, 2),
            (b'+', b'+') => (Kind::Increment, 2),
            (b'&', b'&') => (self.drop_candidates(Kind::Operator(AndAlso)), 2),
            (b'|', b'|') => (self.drop_candidates(Kind::Operator(OrElse)), 2),
            (b'<', b'<') => self.operator(ShiftLeft, at, 2),
            (b'<', b'=') => (Kind::Operator(LessEqual), 2),
            (b'<', _) => (self.less(), 1),
            (b'>', _) if self.closes_template() => (Kind::CloseTemplate, 1),
            (b'>', b'>') => self.operator(ShiftRight, at, 2),
            (b'>', b'=') => (Kind::Operator(GreaterEqual), 2),
            (b'>', _) => (Kind::Operator(Greater), 1),
            (b'+', _) => self.operator(Add, at, 1),
            (b'-', _) => self.operator(Subtract, at, 1),
            (b'*', _) => self.operator(Multiply, at, 1),
            (b'/', _) => self.operator(Divide, at, 1),
            (b'%', _) => self.operator(Remainder, at, 1),
            (b'&', _) => self.operator(And, at, 1),
            (b'|', _) => self.operator(Or, at, 1),
            (b'^', _) => self.operator(Xor, at, 1),
            _ => return self.stray(at, first),
        };
        self.push(kind, at, at + length)
    }

    #[cold]
    fn stray(&mut self, at: usize, byte: u8) -> usize {
        match byte {
            b'#' => {
                // The whole line is some other tool's, so one error is enough.
                let line = self.text[at..].find(is_line_break).map_or(self.text.len(), |length| at + length);
                self.diagnostics.error(self.span(at, line), "WGSL has no preprocessor");
                if self.diagnostics.is_full() { self.text.len() } else { line }
            }
            b'?' => self.refuse(at, at + 1, "WGSL has no `?:`; it has `select(if_false, if_true, condition)`".into()),
            b'!'..=b'~' => self.refuse(at, at + 1, format!("WGSL has no use for the character `{}`", byte as char)),
            _ => self.refuse(at, at + 1, format!("WGSL has no use for the character U+{byte:04X}")),
        }
    }

    #[inline]
    fn operator(&mut self, operator: Operator, at: usize, length: usize) -> (Kind, usize) {
        match self.byte(at + length) {
            b'=' => (self.end_expression(Kind::Update(operator)), length + 1),
            _ => (Kind::Operator(operator), length),
        }
    }

    fn less(&mut self) -> Kind {
        let last = self.tokens.last().map(|token| token.kind);
        if matches!(last, Some(Kind::Name | Kind::Reserved | Kind::Keyword(Keyword::Var))) {
            self.candidates.push((self.tokens.len(), self.depth));
        }
        Kind::Operator(Operator::Less)
    }

    fn closes_template(&mut self) -> bool {
        let Some((opening, _)) = self.candidates.pop_if(|&mut (_, depth)| depth == self.depth) else { return false };
        self.tokens[opening].kind = Kind::OpenTemplate;
        true
    }

    fn open(&mut self, kind: Kind) -> Kind {
        self.depth += 1;
        kind
    }

    fn close(&mut self, kind: Kind) -> Kind {
        self.drop_candidates(kind);
        self.depth = self.depth.saturating_sub(1);
        kind
    }

    /// No template list that starts inside the current brackets can hold this token.
    fn drop_candidates(&mut self, kind: Kind) -> Kind {
        while self.candidates.pop_if(|&mut (_, depth)| depth >= self.depth).is_some() {}
        kind
    }

    fn end_expression(&mut self, kind: Kind) -> Kind {
        self.candidates.clear();
        self.depth = 0;
        kind
    }

    fn line_comment(&mut self, start: usize) -> usize {
        let mut at = start + 2;
        loop {
            let rest = &self.text.as_bytes()[at..];
            // As a signed byte, all that is not ASCII is below the line breaks too.
            let Some(skipped) = rest.iter().position(|&byte| byte as i8 <= b'\r' as i8) else { return self.text.len() };
            at += skipped;
            match self.text[at..].chars().next() {
                Some(c) if c != '\0' && !is_line_break(c) => at += c.len_utf8(),
                _ => return at,
            }
        }
    }

    fn block_comment(&mut self, start: usize) -> usize {
        let (mut at, mut depth) = (start + 2, 1u32);
        while depth > 0 {
            match (self.byte(at), self.byte(at + 1)) {
                (b'/', b'*') => (at, depth) = (at + 2, depth + 1),
                (b'*', b'/') => (at, depth) = (at + 2, depth - 1),
                (0, _) if at < self.text.len() => at = self.stray(at, 0),
                (0, _) => {
                    let error = Diagnostic::error(self.span(start, start + 2), "this comment is never closed");
                    self.diagnostics.push(error.note("comments nest, so each `/*` inside it needs its own `*/`"));
                    return self.push(Kind::Invalid, at, at);
                }
                _ => at += 1,
            }
        }
        at
    }
}
