//! Mutations of text.

use std::ops::Range;

use fastrand::Rng;

const NUMBERS: &str = "0 1 2 3 4 5 7 16 31 32 33 64 255 65536 2147483647 2147483648 4294967295 4294967296 -1 0.0 1e39";

/// What a token starts with.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Name,
    Digit,
    Operator,
    Other,
}

fn kind(byte: u8) -> Kind {
    match byte {
        b'0'..=b'9' => Kind::Digit,
        b'a'..=b'z' | b'A'..=b'Z' | b'_' => Kind::Name,
        _ if b"+-*/%&|^<>=!~".contains(&byte) => Kind::Operator,
        _ => Kind::Other,
    }
}

/// The ranges of the runs of bytes that `joins` keeps together.
fn runs(text: &[u8], joins: fn(u8, u8) -> bool) -> Vec<Range<usize>> {
    let mut end = 0;
    let range = |run: &[u8]| {
        end += run.len();
        end - run.len()..end
    };
    text.chunk_by(|&a, &b| joins(a, b)).map(range).collect()
}

fn tokens(text: &[u8]) -> Vec<Range<usize>> {
    let mut tokens = runs(text, |a, b| match (kind(a), kind(b)) {
        (Kind::Name, Kind::Digit) => true,
        (a, b) => a == b && a != Kind::Other,
    });
    tokens.retain(|token| !text[token.start].is_ascii_whitespace());
    tokens
}

fn statements(text: &[u8]) -> Vec<Range<usize>> {
    runs(text, |last, _| !matches!(last, b';' | b'\n'))
}

/// A token and, if a bracket opens right after it, all up to where that closes.
fn phrase(text: &[u8], token: Range<usize>) -> Range<usize> {
    let mut depth = 0;
    for (at, byte) in text.iter().enumerate().skip(token.end) {
        match (byte, depth) {
            (b'(' | b'[' | b'{', _) => depth += 1,
            (_, 0) => return token.start..at,
            (b')' | b']' | b'}', _) => depth -= 1,
            _ => {}
        }
    }
    token
}

pub fn mutate(rng: &mut Rng, input: &[u8], donor: &[u8]) -> Option<Vec<u8>> {
    let token = rng.choice(tokens(input))?;
    let mut alike = tokens(donor);
    alike.retain(|other| kind(donor[other.start]) == kind(input[token.start]));
    let (old, new) = match rng.u32(0..12) {
        0..3 if kind(input[token.start]) == Kind::Digit => {
            (token, rng.choice(NUMBERS.split(' ').collect::<Vec<_>>())?.as_bytes())
        }
        0..5 => (token, &donor[rng.choice(alike)?]),
        5 | 6 => (phrase(input, token), &donor[phrase(donor, rng.choice(alike)?)]),
        7 => (token.start..token.start, &donor[rng.choice(tokens(donor))?.start..][..1]),
        8 => (phrase(input, token), &[][..]),
        9 => (rng.choice(statements(input))?, &[][..]),
        _ => {
            let at = rng.choice(statements(input))?.end;
            (at..at, &donor[rng.choice(statements(donor))?])
        }
    };
    Some([&input[..old.start], new, &input[old.end..]].concat())
}
