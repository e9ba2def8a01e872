//! Gathers the entries of each table as Rust expressions, and prints them.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;

use crate::names::Names;

#[derive(Default)]
pub(crate) struct Tables {
    pub(crate) names: Names,
    /// Without `GL_`, in the order of their bits.
    pub(crate) extensions: Vec<String>,
    /// Items other than tables.
    pub(crate) code: String,
    /// By `NAME: Type`.
    tables: BTreeMap<&'static str, Vec<String>>,
    runs: HashMap<(&'static str, Vec<String>), usize>,
}

impl Tables {
    pub(crate) fn push(&mut self, table: &'static str, entry: String) -> usize {
        let entries = self.tables.entry(table).or_default();
        entries.push(entry);
        entries.len() - 1
    }

    /// The index of an entry, which is added unless an equal one was interned before.
    pub(crate) fn intern(&mut self, table: &'static str, entry: String) -> usize {
        self.intern_all(table, vec![entry])
    }

    /// Interns consecutive entries, and gives a `Run` of them.
    pub(crate) fn run(&mut self, table: &'static str, entries: Vec<String>) -> String {
        let len = entries.len();
        format!("Run {{ start: {}, len: {len} }}", self.intern_all(table, entries))
    }

    fn intern_all(&mut self, table: &'static str, entries: Vec<String>) -> usize {
        let all = self.tables.entry(table).or_default();
        *self.runs.entry((table, entries)).or_insert_with_key(|(_, entries)| {
            all.extend_from_slice(entries);
            all.len() - entries.len()
        })
    }

    pub(crate) fn finish(mut self) -> String {
        std::mem::take(&mut self.names).finish(&mut self);
        for (table, entries) in &self.tables {
            let (name, ty) = table.split_once(": ").expect("a table is named with its type");
            let _ = writeln!(self.code, "static {name}: [{ty}; {}] = [\n{}];", entries.len(), entries.join(",\n"));
        }
        self.code
    }
}
