//! A cursor over a tool's arguments. Their grammars are too irregular for a parser of the usual kind: a value may be
//! joined, separate or optional, and some flags count only for the files after them.

use std::str::FromStr;

/// Why the arguments are refused.
pub(crate) type Usage<T = ()> = Result<T, String>;

pub(crate) struct Words<'a> {
    rest: &'a [&'a str],
    /// The path of a shader in memory, which takes the place of all inputs.
    pub(crate) only_input: Option<&'a str>,
}

impl<'a> Words<'a> {
    pub(crate) fn new(arguments: &'a [&'a str], only_input: Option<&'a str>) -> Self {
        Self { rest: arguments, only_input }
    }

    /// The next word. Scripts pass an empty one for a flag that they leave out.
    pub(crate) fn next(&mut self) -> Option<&'a str> {
        std::iter::from_fn(|| self.rest.split_off_first()).find(|word| !word.is_empty()).copied()
    }

    /// Takes the next word if `parse` does.
    pub(crate) fn next_if<T>(&mut self, parse: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        let value = parse(self.rest.first()?)?;
        self.rest = &self.rest[1..];
        Some(value)
    }

    /// The word after `flag`.
    pub(crate) fn value(&mut self, flag: &str) -> Usage<&'a str> {
        self.next_if(Some).ok_or_else(|| format!("`{flag}` needs a value"))
    }

    /// What is joined to `flag` or, if nothing is, the word after it.
    pub(crate) fn joined_or_next(&mut self, flag: &str, joined: &'a str) -> Usage<&'a str> {
        if joined.is_empty() { self.value(flag) } else { Ok(joined) }
    }

    pub(crate) fn number<T: FromStr>(&mut self, flag: &str) -> Usage<T> {
        let word = self.value(flag)?;
        word.parse().map_err(|_| invalid(flag, word))
    }
}

pub(crate) fn invalid(flag: &str, value: &str) -> String {
    format!("`{value}` is no value for `{flag}`")
}

/// For a flag of the tool's that has no counterpart.
pub(crate) fn unsupported(flag: &str) -> String {
    format!("Shadewright does not support `{flag}`")
}

/// For a word that may or may not be a flag of the tool's.
pub(crate) fn unknown(flag: &str) -> String {
    format!("`{flag}` is unknown, or Shadewright does not support it; `--help` lists what it takes")
}

/// The words of a response file. Double quotes keep spaces, and a backslash keeps a quote.
pub(crate) fn split(text: &str) -> Vec<String> {
    let (mut words, mut word, mut is_quoted) = (Vec::new(), None::<String>, false);
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '"' => is_quoted = !is_quoted,
            '\\' if characters.next_if_eq(&'"').is_some() => word.get_or_insert_default().push('"'),
            _ if character.is_whitespace() && !is_quoted => words.extend(word.take()),
            _ => word.get_or_insert_default().push(character),
        }
    }
    words.extend(word);
    words
}
