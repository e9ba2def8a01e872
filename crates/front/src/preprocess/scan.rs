//! Where a token ends and what kind it is. Nothing here keeps state or reads across a line splice.

use crate::TokenKind;

#[derive(Clone, Copy)]
pub(super) enum Class {
    Letter,
    Digit,
    Space,
    LineEnd,
    /// A punctuator that starts no longer one.
    Single(TokenKind),
    Slash,
    Operator,
    Quote,
    /// What starts no token.
    Other,
}

static CLASSES: [Class; 256] = {
    let mut classes = [Class::Other; 256];
    let mut byte = 0;
    while byte < classes.len() {
        classes[byte] = match byte as u8 {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => Class::Letter,
            b'0'..=b'9' => Class::Digit,
            b' ' | b'\t' | 0x0B | 0x0C => Class::Space,
            b'\n' | b'\r' => Class::LineEnd,
            b'(' => Class::Single(TokenKind::OpenParen),
            b')' => Class::Single(TokenKind::CloseParen),
            b'[' => Class::Single(TokenKind::OpenBracket),
            b']' => Class::Single(TokenKind::CloseBracket),
            b'{' => Class::Single(TokenKind::OpenBrace),
            b'}' => Class::Single(TokenKind::CloseBrace),
            b',' => Class::Single(TokenKind::Comma),
            b';' => Class::Single(TokenKind::Semicolon),
            b'?' => Class::Single(TokenKind::Question),
            b'~' => Class::Single(TokenKind::Tilde),
            b'/' => Class::Slash,
            b'.' | b':' | b'#' | b'+' | b'-' | b'*' | b'%' | b'&' | b'|' | b'^' | b'!' | b'<' | b'>' | b'=' => {
                Class::Operator
            }
            b'"' => Class::Quote,
            _ => Class::Other,
        };
        byte += 1;
    }
    classes
};

/// A table of its own, as the loop over a name is the hottest of all.
static IN_NAME: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < table.len() {
        table[byte] = matches!(CLASSES[byte], Class::Letter | Class::Digit);
        byte += 1;
    }
    table
};

#[inline(always)]
pub(super) fn class(byte: u8) -> Class {
    CLASSES[usize::from(byte)]
}

/// The byte at an offset, or NUL past the end.
#[inline(always)]
pub(super) fn peek(bytes: &[u8], at: usize) -> u8 {
    bytes.get(at).copied().unwrap_or(0)
}

/// The kind and the end of the token that starts at `start`. A token that runs into a splice ends there.
pub(super) fn token(text: &str, start: usize) -> (TokenKind, usize) {
    let bytes = text.as_bytes();
    match class(bytes[start]) {
        Class::Letter => (TokenKind::Identifier, name(bytes, start)),
        Class::Digit => (TokenKind::Number, number(bytes, start)),
        Class::Single(kind) => (kind, start + 1),
        Class::Slash | Class::Operator => operator(bytes, start),
        Class::Quote => string(bytes, start),
        Class::Space | Class::LineEnd | Class::Other => (TokenKind::Stray, text.ceil_char_boundary(start + 1)),
    }
}

#[inline(always)]
pub(super) fn name(bytes: &[u8], start: usize) -> usize {
    let mut at = start + 1;
    while at < bytes.len() && IN_NAME[usize::from(bytes[at])] {
        at += 1;
    }
    at
}

/// C's preprocessing number, except that `0xE+1` is a sum, and that a `.` after a whole literal starts a swizzle.
#[inline]
pub(super) fn number(bytes: &[u8], start: usize) -> usize {
    let is_hex = bytes[start] == b'0' && peek(bytes, start + 1) | 0x20 == b'x';
    let exponent = if is_hex { b'p' } else { b'e' };
    let mut takes_point = true;
    let mut at = start;
    loop {
        match peek(bytes, at) {
            b'0'..=b'9' => {}
            b'.' if takes_point => takes_point = false,
            b'+' | b'-' if bytes[at - 1] | 0x20 == exponent => {}
            byte if IN_NAME[usize::from(byte)] => {
                takes_point &= is_hex && (at == start + 1 || byte.is_ascii_hexdigit());
            }
            _ => return at,
        }
        at += 1;
    }
}

#[inline(always)]
pub(super) fn operator(bytes: &[u8], start: usize) -> (TokenKind, usize) {
    use TokenKind::*;
    let third = || peek(bytes, start + 2);
    let (kind, len) = match (bytes[start], peek(bytes, start + 1)) {
        (b'.', b'0'..=b'9') => return (Number, number(bytes, start)),
        (b'.', b'.') if third() == b'.' => (Ellipsis, 3),
        (b'.', _) => (Dot, 1),
        (b':', b':') => (ColonColon, 2),
        (b':', _) => (Colon, 1),
        (b'#', b'#') => (HashHash, 2),
        (b'#', _) => (Hash, 1),
        (b'+', b'+') => (PlusPlus, 2),
        (b'+', b'=') => (PlusAssign, 2),
        (b'+', _) => (Plus, 1),
        (b'-', b'-') => (MinusMinus, 2),
        (b'-', b'=') => (MinusAssign, 2),
        (b'-', _) => (Minus, 1),
        (b'*', b'=') => (StarAssign, 2),
        (b'*', _) => (Star, 1),
        (b'/', b'=') => (SlashAssign, 2),
        (b'/', _) => (Slash, 1),
        (b'%', b'=') => (PercentAssign, 2),
        (b'%', _) => (Percent, 1),
        (b'&', b'&') => (AndAnd, 2),
        (b'&', b'=') => (AndAssign, 2),
        (b'&', _) => (And, 1),
        (b'|', b'|') => (OrOr, 2),
        (b'|', b'=') => (OrAssign, 2),
        (b'|', _) => (Or, 1),
        (b'^', b'^') => (XorXor, 2),
        (b'^', b'=') => (XorAssign, 2),
        (b'^', _) => (Xor, 1),
        (b'!', b'=') => (NotEqual, 2),
        (b'!', _) => (Not, 1),
        (b'<', b'<') if third() == b'=' => (ShiftLeftAssign, 3),
        (b'<', b'<') => (ShiftLeft, 2),
        (b'<', b'=') => (LessEqual, 2),
        (b'<', _) => (Less, 1),
        (b'>', b'>') if third() == b'=' => (ShiftRightAssign, 3),
        (b'>', b'>') => (ShiftRight, 2),
        (b'>', b'=') => (GreaterEqual, 2),
        (b'>', _) => (Greater, 1),
        (b'=', b'=') => (EqualEqual, 2),
        (b'=', _) => (Assign, 1),
        _ => (Stray, 1),
    };
    (kind, start + len)
}

/// A string that is left open is one stray token, up to the end of its line.
fn string(bytes: &[u8], start: usize) -> (TokenKind, usize) {
    let mut is_escaped = false;
    for at in start + 1..bytes.len() {
        match bytes[at] {
            b'"' if !is_escaped => return (TokenKind::String, at + 1),
            b'\n' | b'\r' => return (TokenKind::Stray, at),
            b'\\' if matches!(peek(bytes, at + 1), b'\n' | b'\r') => return (TokenKind::Stray, at),
            byte => is_escaped = byte == b'\\' && !is_escaped,
        }
    }
    (TokenKind::Stray, bytes.len())
}

/// Whether the text of a token is in its symbol.
#[inline(always)]
pub(super) fn has_symbol(kind: TokenKind) -> bool {
    matches!(kind, TokenKind::Identifier | TokenKind::Number | TokenKind::String | TokenKind::Stray)
}
