//! Columns count characters and spans count bytes. This converts either way at a cost that no line's length bears on.

use std::ops::Range;

/// The offsets of the bytes of a text that do not start a character.
pub(crate) struct Columns(Vec<u32>);

impl Columns {
    pub(crate) fn new(text: &str) -> Self {
        let inner = (0..).zip(text.bytes()).filter(|&(_, byte)| byte & 0xC0 == 0x80).map(|(offset, _)| offset);
        Self(if text.is_ascii() { Vec::new() } else { inner.collect() })
    }

    fn characters_before(&self, offset: u32) -> u32 {
        offset - self.0.partition_point(|&inner| inner < offset) as u32
    }

    /// The column of an offset, from one.
    pub(crate) fn column(&self, line_start: u32, offset: u32) -> u32 {
        self.characters_before(offset) - self.characters_before(line_start) + 1
    }

    /// The offset of a column or, if the line is too short, of its end.
    pub(crate) fn offset(&self, line: Range<u32>, column: u32) -> u32 {
        // The last offset that has no more characters before it is the start of the next.
        let (mut low, mut high) = (line.start, line.end);
        while low < high {
            let middle = low + (high - low).div_ceil(2);
            (low, high) = if self.column(line.start, middle) <= column { (middle, high) } else { (low, middle - 1) };
        }
        low
    }
}
