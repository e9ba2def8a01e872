//! What lies between tokens and inside them: line ends, line splices and comments.

use memchr::{memchr_iter, memchr2};

use super::scan::peek;

/// The offset after the line end at `at`, if there is one.
#[inline]
pub(super) fn after_line_end(bytes: &[u8], at: usize) -> Option<usize> {
    match peek(bytes, at) {
        b'\r' if peek(bytes, at + 1) == b'\n' => Some(at + 2),
        b'\r' | b'\n' => Some(at + 1),
        _ => None,
    }
}

/// The first offset from `at` on where no splice starts.
#[inline]
pub(super) fn after_splices(bytes: &[u8], mut at: usize) -> usize {
    while peek(bytes, at) == b'\\'
        && let Some(next) = after_line_end(bytes, at + 1)
    {
        at = next;
    }
    at
}

/// The characters from `at` on as if there were no splices, each with the offset after it.
pub(super) fn unspliced(text: &str, mut at: usize) -> impl Iterator<Item = (char, usize)> {
    std::iter::from_fn(move || {
        at = after_splices(text.as_bytes(), at);
        let character = text[at..].chars().next()?;
        at += character.len_utf8();
        Some((character, at))
    })
}

/// The end of the `//` comment whose text starts at `body`, and the first backslash that carried it over a line end.
pub(super) fn line_comment(bytes: &[u8], body: usize) -> (usize, Option<usize>) {
    let (mut at, mut backslash) = (body, None);
    while let Some(len) = memchr2(b'\n', b'\r', &bytes[at..]) {
        let end = at + len;
        match after_line_end(bytes, end) {
            Some(next) if bytes[end - 1] == b'\\' => at = next,
            _ => return (end, backslash),
        }
        backslash = backslash.or(Some(end - 1));
    }
    (bytes.len(), backslash)
}

/// The end of the `/*` comment whose text starts at `body`, unless it is left open.
pub(super) fn block_comment(bytes: &[u8], body: usize) -> Option<usize> {
    let text = &bytes[body..];
    let closes = |&slash: &usize| {
        let mut before = &text[..slash];
        while let [rest @ .., b'\\', b'\n' | b'\r'] | [rest @ .., b'\\', b'\r', b'\n'] = before {
            before = rest;
        }
        before.ends_with(b"*")
    };
    memchr_iter(b'/', text).find(closes).map(|slash| body + slash + 1)
}

/// The offset after the string whose text starts at `body`, or of the line end if it is left open.
pub(super) fn after_string(text: &str, body: usize) -> usize {
    let mut is_escaped = false;
    for (character, after) in unspliced(text, body) {
        match character {
            '"' if !is_escaped => return after,
            '\n' | '\r' => return after - 1,
            _ => is_escaped = character == '\\' && !is_escaped,
        }
    }
    text.len()
}
