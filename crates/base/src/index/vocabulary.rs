//! The names that a language has of its own, for an editor to offer and explain.

use std::fmt::Debug;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WordKind {
    Keyword,
    Type,
    Function,
    Variable,
    Constant,
    Member,
    Method,
    /// What follows `@` or `[`.
    Attribute,
    Semantic,
    /// A word that means something only in a list, such as a layout qualifier or an address space.
    Qualifier,
    /// What `@builtin` names.
    BuiltinValue,
    Extension,
}

#[derive(Clone, Debug)]
pub struct Word {
    pub name: &'static str,
    pub kind: WordKind,
    /// Its first declaration, or nothing.
    pub signature: String,
    /// The stages that have it, with spaces between. Nothing if all do, or if the vocabulary is that of one stage.
    pub stages: &'static str,
}

impl Word {
    pub fn plain(name: &'static str, kind: WordKind) -> Self {
        Self { name, kind, signature: String::new(), stages: "" }
    }

    pub fn is_in(&self, stage: &str) -> bool {
        self.stages.is_empty() || self.stages.split(' ').any(|it| it == stage)
    }
}

/// A language's own names, as far as one shader's version and stage have them.
pub trait Vocabulary: Debug + Send + Sync {
    fn words(&self) -> Vec<Word>;

    /// The first `most` declarations of a function, variable or attribute.
    fn signatures(&self, name: &str, most: usize) -> Vec<String>;
}

/// A vocabulary from text, for a language whose reader has rules in place of tables.
///
/// A line `@ KIND TAG…` starts a section. Each line of that lists names and, after `: `, may give their signature, with
/// `$` for the name. The tags are the stages that have the names or, for methods, the kinds of object. Lines that start
/// with `#` are comments.
#[derive(Clone, Copy, Debug)]
pub struct Glossary {
    pub text: &'static str,
    /// With none, the names of all stages count.
    pub stage: Option<&'static str>,
}

#[derive(Clone, Copy)]
struct Row {
    name: &'static str,
    kind: WordKind,
    tags: &'static str,
    signature: &'static str,
}

impl Row {
    fn has_tag(self, wanted: &str) -> bool {
        self.tags.split(' ').any(|tag| tag == wanted)
    }

    fn signature(self) -> String {
        self.signature.replace('$', self.name)
    }
}

impl Glossary {
    /// The methods of a kind of object, each with its signature.
    pub fn methods(self, tag: &str) -> impl Iterator<Item = (&'static str, String)> {
        let methods = self.rows().filter(move |row| row.kind == WordKind::Method && row.has_tag(tag));
        methods.map(|row| (row.name, row.signature()))
    }

    fn rows(self) -> impl Iterator<Item = Row> {
        let rows = self.text.split("\n@ ").skip(1).flat_map(|section| {
            let mut lines = section.lines().filter(|line| !line.starts_with('#'));
            let head = lines.next().unwrap_or_default();
            let (kind, tags) = head.split_once(' ').unwrap_or((head, ""));
            let kind = kind_named(kind);
            lines.flat_map(move |line| {
                let (names, signature) = line.split_once(": ").unwrap_or((line, ""));
                names.split_whitespace().map(move |name| Row { name, kind, tags, signature })
            })
        });
        rows.filter(move |row| {
            row.kind == WordKind::Method || row.tags.is_empty() || self.stage.is_none_or(|stage| row.has_tag(stage))
        })
    }
}

fn kind_named(name: &str) -> WordKind {
    match name {
        "keyword" => WordKind::Keyword,
        "type" => WordKind::Type,
        "function" => WordKind::Function,
        "constant" => WordKind::Constant,
        "method" => WordKind::Method,
        "attribute" => WordKind::Attribute,
        "semantic" => WordKind::Semantic,
        "qualifier" => WordKind::Qualifier,
        "builtin" => WordKind::BuiltinValue,
        "extension" => WordKind::Extension,
        _ => unreachable!("a glossary has no section `{name}`"),
    }
}

impl Vocabulary for Glossary {
    fn words(&self) -> Vec<Word> {
        let word = |row: Row| {
            let stages = if row.kind == WordKind::Method || self.stage.is_some() { "" } else { row.tags };
            Word { name: row.name, kind: row.kind, signature: row.signature(), stages }
        };
        self.rows().map(word).collect()
    }

    fn signatures(&self, name: &str, most: usize) -> Vec<String> {
        self.rows().filter(|row| row.name == name && !row.signature.is_empty()).take(most).map(Row::signature).collect()
    }
}
