//! Turns a shader's names into identifiers of the host's language.

use std::collections::{HashMap, HashSet};

/// What a language allows.
pub(super) struct Rules {
    pub(super) is_reserved: fn(&str) -> bool,
    /// Whether a constant is a macro, which no member may then be named as.
    pub(super) has_macros: bool,
}

/// Gives out names that differ from one another.
pub(super) struct Scope {
    is_reserved: fn(&str) -> bool,
    taken: HashSet<String>,
    /// The last number that was tried after each stem.
    numbers: HashMap<String, usize>,
}

impl Scope {
    pub(super) fn new(rules: &Rules) -> Self {
        Self { is_reserved: rules.is_reserved, taken: HashSet::new(), numbers: HashMap::new() }
    }

    pub(super) fn exclude(&mut self, name: &str) {
        self.taken.insert(name.into());
    }

    /// The name itself if it will do. A reserved one gets `_` after it, and one that is taken a number.
    pub(super) fn name(&mut self, wanted: &str) -> String {
        let stem = identifier(wanted);
        let mut name = if (self.is_reserved)(&stem) { format!("{stem}_") } else { stem.clone() };
        while (self.is_reserved)(&name) || !self.taken.insert(name.clone()) {
            let number = self.numbers.entry(stem.clone()).or_default();
            *number += 1;
            name = format!("{}_{number}", stem.trim_end_matches('_'));
        }
        name
    }
}

/// Only ASCII's letters and digits stay, with single underscores, and never so that C would reserve the start.
fn identifier(text: &str) -> String {
    let mut name = String::new();
    for c in text.chars() {
        match c {
            _ if c.is_ascii_alphanumeric() => name.push(c),
            _ if c.is_alphanumeric() => name += &format!("u{:x}", c as u32),
            _ if name.ends_with('_') || name.is_empty() && c != '_' => {}
            _ => name.push('_'),
        }
    }
    match name.as_bytes() {
        [] | [b'_'] => "unnamed".into(),
        [b'0'..=b'9', ..] | [b'_', b'A'..=b'Z', ..] => format!("v{name}"),
        _ => name,
    }
}

/// `albedoMap` and `albedo_map` give `ALBEDO_MAP`.
pub(super) fn capitals(text: &str) -> String {
    let (name, mut result) = (identifier(text), String::new());
    for (before, c) in [' '].into_iter().chain(name.chars()).zip(name.chars()) {
        result.extend((c.is_ascii_uppercase() && before.is_ascii_lowercase()).then_some('_'));
        result.push(c.to_ascii_uppercase());
    }
    result.trim_matches('_').into()
}
