//! The one hash table from a name to all that it can mean, and the text that other tables point into.

use std::collections::BTreeMap;
use std::fmt::Write;

use crate::hash::hash;
use crate::tables::Tables;

#[derive(Default)]
pub(crate) struct Names {
    meanings: BTreeMap<String, Vec<String>>,
    text: String,
    starts: BTreeMap<String, usize>,
}

impl Names {
    /// Adds a `Meaning` of the name, after those that it has.
    pub(crate) fn define(&mut self, name: &str, meaning: String) {
        self.meanings.entry(name.into()).or_default().push(meaning);
    }

    /// A `Text`.
    pub(crate) fn text(&mut self, text: &str) -> String {
        let start = *self.starts.entry(text.into()).or_insert_with(|| {
            self.text.push_str(text);
            self.text.len() - text.len()
        });
        format!("Text(Run {{ start: {start}, len: {} }})", text.len())
    }

    pub(crate) fn finish(mut self, tables: &mut Tables) {
        let mut slots = vec![0; (self.meanings.len() * 3).next_power_of_two()];
        for (name, meanings) in std::mem::take(&mut self.meanings) {
            let entry = format!(
                "Entry {{ name: {}, meanings: {} }}",
                self.text(&name),
                tables.run("MEANINGS: Meaning", meanings)
            );
            let mut slot = hash(&name) % slots.len();
            while slots[slot] != 0 {
                slot = (slot + 1) % slots.len();
            }
            slots[slot] = tables.push("ENTRIES: Entry", entry) + 1;
        }
        let _ = writeln!(tables.code, "static SLOTS: [u16; {}] = {slots:?};", slots.len());
        let _ = writeln!(tables.code, "const TEXT: &str = {:?};", self.text);
    }
}
