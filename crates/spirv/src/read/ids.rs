//! What each id stands for.

use shadewright_base::Symbol;
use shadewright_ir::{Flags, InstId, Type, Value};
use spirv::Word;

use super::Reader;
use super::extended::Set;
use crate::ID_BOUND;
use crate::binary::{Binary, Outcome};

/// Each `u32` is the position of an instruction, unless it is said to be something else.
#[derive(Clone, Copy, Default)]
pub(super) enum Slot {
    #[default]
    Empty,
    Type(Type, u32),
    /// With its reference, once it has one. Only pointers to physical memory are values.
    Pointer(Option<Type>, u32),
    Value(Value),
    /// The variable that holds a phi's value.
    Phi(InstId),
    /// A global that nothing has needed yet.
    Variable(u32),
    /// Its first and last instructions.
    Function(u32, u32),
    /// The index of a block in the function being read.
    Block(u32),
    Set(Set),
    Text(u32),
    /// Nothing that an instruction of the IR can take.
    Other,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Entry {
    pub(super) slot: Slot,
    /// The position of its `OpName`, or zero.
    pub(super) name: u32,
    /// One more than the index of its latest note, or zero.
    pub(super) notes: u32,
    /// The id of its type, if it is the result of an access chain.
    pub(super) ty: Word,
    pub(super) flags: Flags,
}

pub(super) struct Ids {
    entries: Vec<Entry>,
    bound: Word,
    /// Those that the function being read has defined.
    locals: Vec<Word>,
}

impl Ids {
    pub(super) fn new(binary: &Binary) -> Self {
        // The header's bound may be far above the ids that are used.
        let likely = (binary.bound() as usize).min(binary.words.len() / 2);
        Self { entries: vec![Entry::default(); likely], bound: binary.bound(), locals: Vec::with_capacity(likely / 2) }
    }

    #[inline]
    pub(super) fn get(&self, id: Word) -> Entry {
        self.entries.get(id as usize).copied().unwrap_or_default()
    }

    #[inline]
    pub(super) fn slot(&self, id: Word) -> Slot {
        self.entries.get(id as usize).map_or(Slot::Empty, |entry| entry.slot)
    }

    #[inline]
    pub(super) fn entry(&mut self, id: Word) -> Outcome<&mut Entry> {
        if id as usize >= self.entries.len() {
            ensure!(id < self.bound, "%{id} is not below the module's bound of {}", self.bound);
            ensure!(id < ID_BOUND, "%{id} is past the {ID_BOUND} ids that SPIR-V allows");
            self.entries.resize(id as usize + 1, Entry::default());
        }
        Ok(&mut self.entries[id as usize])
    }

    /// Ends a function, which may be read again.
    pub(super) fn forget_locals(&mut self) {
        self.locals.drain(..).for_each(|id| self.entries[id as usize].slot = Slot::Empty);
    }
}

impl Reader<'_> {
    /// Defines an id for the whole module.
    #[inline]
    pub(super) fn declare(&mut self, id: Word, slot: Slot) -> Outcome {
        let entry = self.ids.entry(id)?;
        ensure!(matches!(entry.slot, Slot::Empty), "%{id} is defined twice");
        entry.slot = slot;
        Ok(())
    }

    /// Defines an id until the function ends.
    #[inline]
    pub(super) fn define(&mut self, id: Word, slot: Slot) -> Outcome {
        self.declare(id, slot)?;
        self.ids.locals.push(id);
        Ok(())
    }

    #[inline]
    pub(super) fn name_of(&mut self, id: Word) -> Option<Symbol> {
        match self.ids.get(id).name {
            0 => None,
            at => self.symbol(at, 1),
        }
    }

    /// The string at an operand of the instruction at `at`, unless it is empty.
    pub(super) fn symbol(&mut self, at: u32, operand: usize) -> Option<Symbol> {
        let text = self.binary.at(at).operands.skip(operand).text(&mut self.text);
        (!text.is_empty()).then(|| self.builder.module.names.intern(&text))
    }
}
