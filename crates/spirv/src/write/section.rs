//! A run of encoded instructions.

use spirv::{Op as Spv, Word};

/// The most words that an instruction can have.
pub(super) const INSTRUCTION_WORDS: usize = 0xffff;

#[derive(Default)]
pub(super) struct Section {
    pub(super) words: Vec<Word>,
    /// Whether an instruction was too long to encode, which makes the words useless.
    pub(super) has_overflowed: bool,
}

impl Section {
    pub(super) fn with_capacity(words: usize) -> Self {
        Self { words: Vec::with_capacity(words), has_overflowed: false }
    }

    pub(super) fn push(&mut self, op: Spv, operands: &[Word]) {
        self.start(op, operands.len());
        self.add(operands);
    }

    pub(super) fn push_parts(&mut self, op: Spv, head: &[Word], tail: &[Word]) {
        self.start(op, head.len() + tail.len());
        self.add(head);
        self.add(tail);
    }

    /// An instruction whose opcode the compiler need not know.
    pub(super) fn push_numbered(&mut self, opcode: u16, operands: &[Word]) {
        let first = self.words.len();
        self.push(Spv::Nop, operands);
        self.words[first] |= Word::from(opcode);
    }

    /// An instruction with a string between its other operands.
    pub(super) fn push_text(&mut self, op: Spv, head: &[Word], text: &str, tail: &[Word]) {
        self.start(op, head.len() + text.len() / 4 + 1 + tail.len());
        self.add(head);
        let (whole, rest) = text.as_bytes().as_chunks::<4>();
        self.words.extend(whole.iter().map(|&bytes| Word::from_le_bytes(bytes)));
        self.words.push(rest.iter().rev().fold(0, |word, &byte| word << 8 | Word::from(byte)));
        self.add(tail);
    }

    /// Moves the instructions of `other` to the end of this one.
    pub(super) fn append(&mut self, other: &mut Section) {
        self.words.append(&mut other.words);
        self.has_overflowed |= other.has_overflowed;
    }

    /// There are seldom more than four, and then a loop is quicker than the calls that `extend_from_slice` makes.
    #[inline(always)]
    fn add(&mut self, words: &[Word]) {
        for &word in words {
            self.words.push(word);
        }
    }

    #[inline(always)]
    fn start(&mut self, op: Spv, operands: usize) {
        self.has_overflowed |= operands >= INSTRUCTION_WORDS;
        self.words.push((operands as Word + 1) << 16 | op as Word);
    }
}
