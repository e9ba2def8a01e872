//! A module as words: its header, and the instructions that follow.

use std::borrow::Cow;

use spirv::{Op as Spv, Word};

const HEADER_WORDS: usize = 5;

/// What is wrong with a module, as a diagnostic's message. It is boxed to keep results small.
#[derive(Debug)]
#[expect(clippy::box_collection)]
pub(crate) struct Fault(pub(crate) Box<String>);

impl Fault {
    #[cold]
    pub(crate) fn new(message: std::fmt::Arguments<'_>) -> Self {
        Self(Box::new(message.to_string()))
    }
}

pub(crate) type Outcome<T = ()> = Result<T, Fault>;

/// Leaves the function with a [`Fault`].
macro_rules! fail {
    ($($message:tt)+) => { return Err($crate::binary::Fault::new(format_args!($($message)+))) };
}

/// Fails unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            fail!($($message)+);
        }
    };
}

/// Words in this machine's order, whose instructions are known to tile them.
pub(crate) struct Binary {
    pub(crate) words: Vec<Word>,
}

impl Binary {
    pub(crate) fn new(bytes: &[u8]) -> Outcome<Self> {
        let (chunks, rest) = bytes.as_chunks::<4>();
        let words: Vec<Word> = match chunks.first().map(|&first| Word::from_le_bytes(first)) {
            Some(spirv::MAGIC_NUMBER) => chunks.iter().map(|&word| Word::from_le_bytes(word)).collect(),
            Some(first) if first.swap_bytes() == spirv::MAGIC_NUMBER => {
                chunks.iter().map(|&word| Word::from_be_bytes(word)).collect()
            }
            _ => fail!("this is not binary SPIR-V: it does not start with the magic number"),
        };
        ensure!(rest.is_empty(), "the module is cut short: its {} bytes are not whole words", bytes.len());
        ensure!(words.len() >= HEADER_WORDS, "the module is cut short in its header");
        let [_, major, minor, _] = words[1].to_be_bytes();
        ensure!(major == 1 && minor <= 6, "SPIR-V {major}.{minor} is not supported; the versions are 1.0 to 1.6");
        let mut at = HEADER_WORDS;
        while let Some(&first) = words.get(at) {
            let count = (first >> 16) as usize;
            ensure!(count > 0, "{} at word {at} has a length of zero", opcode_name(first));
            ensure!(count <= words.len() - at, "the module is cut short in {} at word {at}", opcode_name(first));
            at += count;
        }
        Ok(Self { words })
    }

    /// The registered number of the tool that made the module.
    pub(crate) fn generator(&self) -> u32 {
        self.words[2] >> 16
    }

    pub(crate) fn bound(&self) -> Word {
        self.words[3]
    }

    /// The instruction that starts at this word.
    #[inline]
    pub(crate) fn at(&self, at: u32) -> Instruction<'_> {
        let first = self.words[at as usize];
        let operands = Operands(&self.words[at as usize + 1..at as usize + (first >> 16) as usize]);
        Instruction { op: Spv::from_u32(first & 0xffff).unwrap_or(Spv::Nop), at, operands }
    }

    pub(crate) fn instructions(&self) -> impl Iterator<Item = Instruction<'_>> {
        self.from(HEADER_WORDS as u32)
    }

    /// The instructions from the one that starts at this word.
    #[inline]
    pub(crate) fn from(&self, mut at: u32) -> impl Iterator<Item = Instruction<'_>> {
        std::iter::from_fn(move || {
            let instruction = ((at as usize) < self.words.len()).then(|| self.at(at))?;
            at = instruction.end();
            Some(instruction)
        })
    }

    /// As in "`OpLoad` at word 120".
    pub(crate) fn describe(&self, at: u32) -> String {
        format!("{} at word {at}", opcode_name(self.words[at as usize]))
    }
}

fn opcode_name(first_word: Word) -> String {
    let opcode = first_word & 0xffff;
    Spv::from_u32(opcode).map_or_else(|| format!("opcode {opcode}"), |op| format!("`Op{op:?}`"))
}

#[derive(Clone, Copy)]
pub(crate) struct Instruction<'a> {
    /// [`Spv::Nop`] also stands for an opcode that is not known.
    pub(crate) op: Spv,
    /// The index of its first word.
    pub(crate) at: u32,
    pub(crate) operands: Operands<'a>,
}

impl Instruction<'_> {
    /// Where the next one starts.
    #[inline]
    pub(crate) fn end(self) -> u32 {
        self.at + 1 + self.operands.0.len() as u32
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Operands<'a>(pub(crate) &'a [Word]);

impl<'a> Operands<'a> {
    #[inline]
    pub(crate) fn word(self, index: usize) -> Outcome<Word> {
        self.0.get(index).copied().ok_or_else(too_few)
    }

    #[inline]
    pub(crate) fn first<const N: usize>(self) -> Outcome<[Word; N]> {
        self.0.first_chunk().copied().ok_or_else(too_few)
    }

    #[inline]
    pub(crate) fn get(self, index: usize) -> Option<Word> {
        self.0.get(index).copied()
    }

    /// Those after the first `count`, if there are any.
    #[inline]
    pub(crate) fn skip(self, count: usize) -> Self {
        Self(self.0.get(count..).unwrap_or_default())
    }

    /// Adds the bytes of the string that they start with to a buffer, and returns the operands after it.
    pub(crate) fn append_text(self, bytes: &mut Vec<u8>) -> Self {
        for (index, word) in self.0.iter().enumerate() {
            let chunk = word.to_le_bytes();
            if let Some(end) = chunk.iter().position(|&byte| byte == 0) {
                bytes.extend_from_slice(&chunk[..end]);
                return self.skip(index + 1);
            }
            bytes.extend_from_slice(&chunk);
        }
        Self(&[])
    }

    /// The string that they start with, by way of a buffer.
    pub(crate) fn text(self, buffer: &mut Vec<u8>) -> Cow<'_, str> {
        buffer.clear();
        self.append_text(buffer);
        String::from_utf8_lossy(buffer)
    }
}

#[cold]
fn too_few() -> Fault {
    Fault::new(format_args!("the instruction has too few operands"))
}
