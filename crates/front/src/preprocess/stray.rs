//! Explaining characters that start no token.

use shadewright_base::Diagnostic;

use super::{Preprocessor, Step, Stop, stop};
use crate::Token;

/// What a stray token is, in words that are safe to print.
pub(super) fn describe(text: &str) -> String {
    let character = text.chars().next().unwrap_or_default();
    let code = u32::from(character);
    match character {
        '"' => "a string with no closing quote".into(),
        '`' => "a backtick".into(),
        char::REPLACEMENT_CHARACTER => "bytes that are not UTF-8".into(),
        '\u{A0}' | '\u{202F}' => format!("a no-break space (U+{code:04X})"),
        '\u{2018}'..='\u{201F}' => format!("the curly quote `{character}` (U+{code:04X})"),
        _ if character.is_ascii_graphic() => format!("the character `{character}`"),
        _ if character.is_whitespace() => format!("an unusual space (U+{code:04X})"),
        _ if character.escape_debug().len() > 1 => format!("an invisible character (U+{code:04X})"),
        _ => format!("the character `{character}` (U+{code:04X})"),
    }
}

impl Preprocessor<'_> {
    #[cold]
    pub(super) fn report_stray(&mut self, token: Token) -> Step {
        self.check_is_text()?;
        let (text, span) = (token.text(self.names), token.span);
        let error = Diagnostic::error(span, format!("{} cannot stand in code", describe(text)));
        self.diagnostics.push(match text.chars().next().unwrap_or_default() {
            '"' => Diagnostic::error(span, "this string has no closing quote"),
            '\\' => error.help("a backslash joins two lines only if nothing, not even a space, follows it"),
            '\u{2018}'..='\u{201F}' => error.help("word processors put these in place of the plain quote `\"`"),
            '\u{2010}'..='\u{2015}' | '\u{2212}' => error.fix("use a plain minus sign", span, "-"),
            space if space.is_whitespace() => {
                error.note("text that is copied from a web page often has these").fix("use a plain space", span, " ")
            }
            other if !other.is_ascii() => error.help("only comments and strings may hold more than ASCII"),
            _ => error,
        });
        if self.diagnostics.is_full() { Err(Stop) } else { Ok(()) }
    }

    /// After a sign of nonsense, stops if the file has a NUL in it: one error says more than a hundred.
    pub(super) fn check_is_text(&mut self) -> Step {
        let Some(at) = memchr::memchr(0, self.file.lexer.text().as_bytes()) else { return Ok(()) };
        let message = "this file has a NUL byte: it looks like a binary file, or UTF-16 without a byte order mark";
        let error = Diagnostic::error(self.file.lexer.span(at, at + 1), message);
        Err(stop(self.diagnostics, error.help("save shaders as UTF-8")))
    }
}
