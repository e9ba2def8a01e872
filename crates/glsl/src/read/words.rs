//! What each identifier is to GLSL itself. The static table is asked once for a symbol, not once for each use.

use shadewright_base::{IdVec, Interner, Symbol};

use crate::language::{Dialect, Entry, Meaning, Word};

#[derive(Clone, Copy, Debug, Default)]
struct Known {
    entry: Option<&'static Entry>,
    word: Word,
    /// The value of [`Words::epoch`] when `word` was worked out; zero if the table has not been asked.
    epoch: u32,
}

#[derive(Debug)]
pub(super) struct Words {
    known: IdVec<Symbol, Known>,
    epoch: u32,
}

impl Words {
    pub(super) fn new(symbols: usize) -> Self {
        Self { known: IdVec::filled(Known::default(), symbols), epoch: 1 }
    }

    /// To be called when an extension is turned on or off, which may change the keywords.
    pub(super) fn forget(&mut self) {
        self.epoch += 1;
    }

    #[inline]
    pub(super) fn word(&mut self, symbol: Symbol, names: &Interner, dialect: &Dialect) -> Word {
        match self.known.get(symbol) {
            Some(known) if known.epoch == self.epoch => known.word,
            _ => self.work_out(symbol, names, dialect).word,
        }
    }

    /// All that the name means in any version.
    #[inline]
    pub(super) fn meanings(&mut self, symbol: Symbol, names: &Interner, dialect: &Dialect) -> &'static [Meaning] {
        let entry = match self.known.get(symbol) {
            Some(known) if known.epoch != 0 => known.entry,
            _ => self.work_out(symbol, names, dialect).entry,
        };
        entry.map_or(&[], Entry::meanings)
    }

    fn work_out(&mut self, symbol: Symbol, names: &Interner, dialect: &Dialect) -> Known {
        let known = self.known.entry(symbol);
        let entry = if known.epoch == 0 { Entry::find(&names[symbol]) } else { known.entry };
        let word = entry.map_or(&[][..], Entry::meanings).iter().find_map(|meaning| match *meaning {
            Meaning::Word(gate, word) if dialect.opens(gate) => Some(word),
            _ => None,
        });
        *known = Known { entry, word: word.unwrap_or_default(), epoch: self.epoch };
        *known
    }
}
