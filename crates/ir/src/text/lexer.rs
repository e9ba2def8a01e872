//! The tokens of the text form, and the spelling of its names and strings.

use shadewright_base::limits;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Word,
    Number,
    String,
    /// A name after this sigil.
    Label(u8),
    Arrow,
    Mark(u8),
    Invalid(Flaw),
    End,
}

pub(super) const VALUE: Kind = Kind::Label(b'%');
/// A global or a function.
pub(super) const GLOBAL: Kind = Kind::Label(b'@');
pub(super) const TYPE: Kind = Kind::Label(b'$');
pub(super) const CONSTRUCT: Kind = Kind::Label(b'^');
pub(super) const CONSTANT: Kind = Kind::Label(b'#');
pub(super) const LAYOUT: Kind = Kind::Label(b'&');

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Flaw {
    Stray,
    OpenString,
    NoName,
    TooLong,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub kind: Kind,
    pub starts_line: bool,
    pub start: u32,
    pub end: u32,
}

/// The most bytes that a label takes, if every byte of its name needs an escape.
const LABEL_BYTES: usize = 8 * limits::STRING_BYTES;

pub(super) struct Lexer<'t> {
    text: &'t str,
    at: usize,
    starts_line: bool,
}

impl<'t> Lexer<'t> {
    pub(super) fn new(text: &'t str) -> Self {
        Self { text, at: text.len() - text.strip_prefix('\u{feff}').unwrap_or(text).len(), starts_line: true }
    }

    fn byte(&self, ahead: usize) -> Option<u8> {
        self.text.as_bytes().get(self.at + ahead).copied()
    }

    fn skip_while(&mut self, wanted: impl Fn(u8) -> bool) {
        self.at += self.text.as_bytes()[self.at..].iter().take_while(|&&byte| wanted(byte)).count();
    }

    fn skip_trivia(&mut self) {
        loop {
            match self.byte(0) {
                Some(b'/') if self.byte(1) == Some(b'/') => self.skip_while(|byte| !is_line_end(byte)),
                Some(byte) if byte.is_ascii_whitespace() => {
                    self.starts_line |= is_line_end(byte);
                    self.at += 1;
                }
                _ => return,
            }
        }
    }

    /// From after the opening quote.
    fn string(&mut self) -> Kind {
        loop {
            self.skip_while(|byte| byte != b'"' && byte != b'\\' && !is_line_end(byte));
            match self.byte(0) {
                Some(b'"') => break,
                Some(b'\\') => self.at += 1 + usize::from(matches!(self.byte(1), Some(b'"' | b'\\'))),
                _ => return Kind::Invalid(Flaw::OpenString),
            }
        }
        self.at += 1;
        Kind::String
    }

    /// From after the sigil.
    fn label(&mut self, sigil: u8) -> Kind {
        match self.byte(0) {
            Some(b'"') => {
                self.at += 1;
                if let open @ Kind::Invalid(_) = self.string() {
                    return open;
                }
            }
            Some(byte) if byte.is_ascii_digit() => self.skip_while(|byte| byte.is_ascii_digit()),
            Some(byte) if is_word_byte(byte) => self.skip_while(is_word_byte),
            _ => return Kind::Invalid(Flaw::NoName),
        }
        if self.byte(0) == Some(b'.') && self.byte(1).is_some_and(|byte| byte.is_ascii_digit()) {
            self.at += 1;
            self.skip_while(|byte| byte.is_ascii_digit());
        }
        Kind::Label(sigil)
    }

    fn number(&mut self) -> Kind {
        loop {
            self.skip_while(|byte| is_word_byte(byte) || byte == b'.');
            if !matches!(&self.text.as_bytes()[self.at - 1..], [b'e' | b'E', b'+' | b'-', ..]) {
                return Kind::Number;
            }
            self.at += 1;
        }
    }
}

impl Iterator for Lexer<'_> {
    type Item = Token;

    fn next(&mut self) -> Option<Token> {
        self.skip_trivia();
        let (start, first) = (self.at, self.text[self.at..].chars().next()?);
        self.at += first.len_utf8();
        let kind = match first {
            '"' => self.string(),
            '%' | '@' | '$' | '^' | '#' | '&' => self.label(first as u8),
            '-' if self.byte(0) == Some(b'>') => {
                self.at += 1;
                Kind::Arrow
            }
            '-' | '0'..='9' => self.number(),
            'a'..='z' | 'A'..='Z' | '_' => {
                self.skip_while(is_word_byte);
                Kind::Word
            }
            '(' | ')' | '[' | ']' | '{' | '}' | '<' | '>' | ',' | ':' | '=' => Kind::Mark(first as u8),
            _ => Kind::Invalid(Flaw::Stray),
        };
        let kind = match kind {
            Kind::Word | Kind::Number if self.at - start > limits::TOKEN_BYTES => Kind::Invalid(Flaw::TooLong),
            Kind::Label(_) if self.at - start > LABEL_BYTES => Kind::Invalid(Flaw::TooLong),
            _ => kind,
        };
        Some(Token {
            kind,
            starts_line: std::mem::take(&mut self.starts_line),
            start: start as u32,
            end: self.at as u32,
        })
    }
}

fn is_line_end(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// Whether a name can be written without quotes.
pub(super) fn is_word(name: &str) -> bool {
    let is_short = name.len() <= limits::TOKEN_BYTES;
    is_short && name.bytes().next().is_some_and(|first| !first.is_ascii_digit()) && name.bytes().all(is_word_byte)
}

/// Appends a string in quotes. Only ASCII, letters and digits stand for themselves, so nothing in it is invisible.
pub(super) fn quote(text: &str, out: &mut String) {
    out.push('"');
    for character in text.chars() {
        match character {
            '"' | '\\' | '\n' | '\r' | '\t' => out.extend(character.escape_default()),
            ' '..='~' => out.push(character),
            _ if character.is_alphanumeric() => out.push(character),
            _ => out.extend(character.escape_unicode()),
        }
    }
    out.push('"');
}

/// The text between the quotes of a string, or the offset of its first unknown escape.
pub(super) fn unescape(inside: &str) -> Result<String, usize> {
    let (mut text, mut rest) = (String::with_capacity(inside.len()), inside);
    while let Some((plain, escape)) = rest.split_once('\\') {
        text.push_str(plain);
        let (character, after) = escaped(escape).ok_or(inside.len() - escape.len() - 1)?;
        text.push(character);
        rest = after;
    }
    Ok(text + rest)
}

fn escaped(escape: &str) -> Option<(char, &str)> {
    let character = match escape.bytes().next()? {
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        byte @ (b'"' | b'\\') => byte.into(),
        _ => {
            let (digits, after) = escape.strip_prefix("u{")?.split_once('}')?;
            return Some((char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, after));
        }
    };
    Some((character, &escape[1..]))
}
