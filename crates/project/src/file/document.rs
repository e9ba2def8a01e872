//! Takes values of the expected kinds out of TOML, and reports the others.

use std::ops::Range;

use shadewright::Diagnostic;
use shadewright_base::{CompactSort, closest, limits};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::matrix::Value;

pub(super) type Node<'i> = Spanned<DeValue<'i>>;

pub(super) struct Entry<'a, 'i> {
    pub(super) key: &'a str,
    /// That of the key.
    pub(super) span: Range<usize>,
    pub(super) value: &'a Node<'i>,
}

/// In the order in which they are written.
pub(super) fn entries<'a, 'i>(table: &'a DeTable<'i>) -> Vec<Entry<'a, 'i>> {
    let mut entries: Vec<_> =
        table.iter().map(|(key, value)| Entry { key: key.get_ref(), span: key.span(), value }).collect();
    entries.compact_sort_by_key(|entry| entry.span.start);
    entries
}

/// The elements of an array. Anything else is a list of one.
pub(super) fn list<'a, 'i>(node: &'a Node<'i>) -> Vec<&'a Node<'i>> {
    node.get_ref().as_array().map_or(vec![node], |array| array.iter().collect())
}

pub(super) struct Document<'a> {
    pub(super) path: &'a str,
    pub(super) text: &'a str,
    pub(super) errors: Vec<Diagnostic>,
}

impl Document<'_> {
    fn report(&mut self, span: Range<usize>, message: String, help: Option<String>) {
        if self.errors.len() < limits::DIAGNOSTICS {
            let mut error = Diagnostic::error_in(self.path, self.text, span, message);
            error.help = help;
            self.errors.push(error);
        }
    }

    pub(super) fn error(&mut self, span: Range<usize>, message: impl Into<String>) {
        self.report(span, message.into(), None);
    }

    pub(super) fn advise(&mut self, span: Range<usize>, message: impl Into<String>, help: impl Into<String>) {
        self.report(span, message.into(), Some(help.into()));
    }

    pub(super) fn unknown<'k, T>(
        &mut self,
        span: Range<usize>,
        what: &str,
        word: &str,
        known: impl Iterator<Item = &'k str>,
    ) -> Option<T> {
        let help = closest(word, known.take_while(|_| self.errors.len() < limits::DIAGNOSTICS))
            .map(|near| format!("did you mean `{near}`?"));
        self.report(span, format!("there is no {what} `{word}` here"), help);
        None
    }

    fn expected<T>(&mut self, node: &Node<'_>, what: &str) -> Option<T> {
        self.error(node.span(), format!("expected {what}, found a value of the type {}", node.get_ref().type_str()));
        None
    }

    pub(super) fn table<'a, 'i>(&mut self, node: &'a Node<'i>) -> Vec<Entry<'a, 'i>> {
        node.get_ref().as_table().or_else(|| self.expected(node, "a table")).map(entries).unwrap_or_default()
    }

    pub(super) fn string<'a>(&mut self, node: &'a Node<'_>) -> Option<&'a str> {
        let text = node.get_ref().as_str().or_else(|| self.expected(node, "a string"))?;
        if text.contains(char::is_control) {
            let help = r"write a path with `/`, since `\n` and `\t` are escapes";
            self.advise(node.span(), "this string has a control character", help);
            return None;
        }
        Some(text)
    }

    pub(super) fn boolean(&mut self, node: &Node<'_>) -> Option<bool> {
        node.get_ref().as_bool().or_else(|| self.expected(node, "`true` or `false`"))
    }

    /// A string, or a number with the digits that it is written with.
    pub(super) fn word(&mut self, node: &Node<'_>) -> Option<String> {
        match node.get_ref() {
            DeValue::String(_) => self.string(node).map(String::from),
            DeValue::Float(float) => Some(float.as_str().trim_start_matches('+').into()),
            DeValue::Integer(integer) => i128::from_str_radix(integer.as_str(), integer.radix())
                .ok()
                .map(|number| number.to_string())
                .or_else(|| self.expected(node, "a smaller number")),
            _ => self.expected(node, "a string or a number"),
        }
    }

    /// The value of a define.
    pub(super) fn value(&mut self, node: &Node<'_>) -> Option<Value> {
        match node.get_ref() {
            &DeValue::Boolean(on) => Some(Value::Switch(on)),
            DeValue::String(_) => self.word(node).map(Value::Text),
            DeValue::Float(_) | DeValue::Integer(_) => self.word(node).map(Value::Number),
            _ => self.expected(node, "a number, a string, `true` or `false`"),
        }
    }

    /// Checks that a key can be the name of a macro or an override.
    pub(super) fn name<'a>(&mut self, entry: &Entry<'a, '_>) -> Option<&'a str> {
        let is_name = !entry.key.is_empty() && entry.key.chars().all(|c| c.is_alphanumeric() || c == '_');
        if !is_name {
            self.error(entry.span.clone(), "this is no name: it must have only letters, digits and `_`");
        }
        is_name.then_some(entry.key)
    }
}
