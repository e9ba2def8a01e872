//! The text of a file, and how its byte offsets map to the protocol's lines and characters.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use serde_json::{Value, json};

/// What a position's character counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Encoding {
    Utf8,
    #[default]
    Utf16,
}

impl Encoding {
    pub(crate) fn width(self, text: &str) -> u32 {
        (if self == Self::Utf8 || text.is_ascii() { text.len() } else { text.encode_utf16().count() }) as u32
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Position {
    pub(crate) line: u32,
    pub(crate) character: u32,
}

impl From<Position> for Value {
    fn from(Position { line, character }: Position) -> Value {
        json!({ "line": line, "character": character })
    }
}

#[derive(Debug)]
pub(crate) struct Text {
    string: Arc<str>,
    line_starts: OnceLock<Vec<u32>>,
}

impl Text {
    pub(crate) fn new(string: impl Into<Arc<str>>) -> Arc<Self> {
        Arc::new(Self { string: string.into(), line_starts: OnceLock::new() })
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.string
    }

    /// Offsets inside a character or past the end move to the boundary before.
    pub(crate) fn slice(&self, range: Range<u32>) -> &str {
        let [start, end] = [range.start, range.end].map(|at| self.string.floor_char_boundary(at as usize));
        &self.string[start.min(end)..end]
    }

    /// The text with each range replaced. The ranges are in order and apart.
    pub(crate) fn edited<'a>(&self, edits: impl IntoIterator<Item = (Range<u32>, &'a str)>) -> Arc<Self> {
        let (mut string, mut kept) = (String::with_capacity(self.string.len() + 64), 0);
        for (range, replacement) in edits {
            string.extend([self.slice(kept..range.start), replacement]);
            kept = range.end;
        }
        Self::new(string + self.slice(kept..u32::MAX))
    }

    /// A line ends in LF, CR LF or CR.
    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let bytes = self.string.as_bytes();
            let ends = memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|&at| !bytes[at..].starts_with(b"\r\n"));
            [0].into_iter().chain(ends.map(|at| at as u32 + 1)).collect()
        })
    }

    pub(crate) fn line_of(&self, offset: u32) -> u32 {
        self.line_starts().partition_point(|&start| start <= offset) as u32 - 1
    }

    /// Without its line end. Past the last line it is empty.
    pub(crate) fn line(&self, line: u32) -> Range<u32> {
        let start_of = |line: usize| self.line_starts().get(line).copied().unwrap_or(self.string.len() as u32);
        let start = start_of(line as usize);
        start..start + self.slice(start..start_of(line as usize + 1)).trim_end_matches(['\n', '\r']).len() as u32
    }

    pub(crate) fn position(&self, offset: u32, encoding: Encoding) -> Position {
        let line = self.line_of(offset);
        Position { line, character: encoding.width(self.slice(self.line_starts()[line as usize]..offset)) }
    }

    /// A position past the end of its line stands for that end.
    pub(crate) fn offset(&self, position: Position, encoding: Encoding) -> u32 {
        let (line, mut width) = (self.line(position.line), 0);
        let is_past = |&(_, character): &(usize, char)| {
            width += if encoding == Encoding::Utf8 { character.len_utf8() } else { character.len_utf16() };
            width > position.character as usize
        };
        self.slice(line.clone()).char_indices().find(is_past).map_or(line.end, |(at, _)| line.start + at as u32)
    }

    pub(crate) fn range(&self, range: Range<u32>, encoding: Encoding) -> Value {
        let [start, end] = [range.start, range.end].map(|offset| Value::from(self.position(offset, encoding)));
        Value::Object([("start".into(), start), ("end".into(), end)].into_iter().collect())
    }
}
