//! Interned names. Each identifier is hashed once; from then on it is a dense index.

use std::hash::Hasher;
use std::ops::Index;

use hashbrown::HashTable;
use rustc_hash::FxHasher;

use crate::{IdVec, define_id};

define_id! {
    /// A string in an [`Interner`]. Symbols count up from zero, so a vector can stand in for a map.
    pub Symbol
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    start: u32,
    end: u32,
}

impl Entry {
    #[inline]
    fn bytes(self, text: &str) -> &[u8] {
        &text.as_bytes()[self.start as usize..self.end as usize]
    }
}

#[derive(Clone, Debug, Default)]
pub struct Interner {
    text: String,
    entries: IdVec<Symbol, Entry>,
    table: HashTable<Symbol>,
}

#[inline]
fn hash(bytes: &[u8]) -> u64 {
    let mut hasher = FxHasher::default();
    hasher.write(bytes);
    hasher.finish()
}

impl Interner {
    /// Makes room for `names` more, so that the table need not be rehashed as it fills.
    pub fn reserve(&mut self, names: usize) {
        let Self { text, entries, table } = self;
        table.reserve(names, |&symbol| hash(entries[symbol].bytes(text)));
        entries.reserve(names);
        text.reserve(names * 8);
    }

    #[inline]
    pub fn intern(&mut self, name: &str) -> Symbol {
        let hash = hash(name.as_bytes());
        self.find(hash, name).unwrap_or_else(|| self.insert(hash, name))
    }

    /// The symbol of a name that was interned before.
    pub fn get(&self, name: &str) -> Option<Symbol> {
        self.find(hash(name.as_bytes()), name)
    }

    /// How many symbols there are.
    pub fn count(&self) -> usize {
        self.entries.len()
    }

    #[inline]
    fn find(&self, hash: u64, name: &str) -> Option<Symbol> {
        self.table.find(hash, |&symbol| self.entries[symbol].bytes(&self.text) == name.as_bytes()).copied()
    }

    fn insert(&mut self, name_hash: u64, name: &str) -> Symbol {
        let Self { text, entries, table } = self;
        let start = text.len() as u32;
        text.push_str(name);
        let symbol = entries.push(Entry { start, end: text.len() as u32 });
        table.insert_unique(name_hash, symbol, |&symbol| hash(entries[symbol].bytes(text)));
        symbol
    }
}

impl Index<Symbol> for Interner {
    type Output = str;

    #[inline]
    fn index(&self, symbol: Symbol) -> &str {
        let Entry { start, end } = self.entries[symbol];
        &self.text[start as usize..end as usize]
    }
}
