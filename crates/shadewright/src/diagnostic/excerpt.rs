//! The little of a file that a diagnostic shows, and how users' text is made safe for a terminal.

use std::ops::Range;

use shadewright_base::File;

/// A run of more lines than this shows only its first.
const MOST_LINES: usize = 4;
/// Of a longer line only a window is kept. The renderer fits shorter ones to its width by itself.
const LINE_BYTES: usize = 500;
const WINDOW_BYTES: usize = 120;
/// How much of a window stands before the place.
const LEAD_BYTES: usize = 40;
/// A longer message or path is cut.
const MESSAGE_BYTES: usize = 2000;
const CUT: &str = "...";

/// The lines of a place or, where they are long, a window on the first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Excerpt {
    text: String,
    /// The offset of `text` in its file.
    start: usize,
    pub(super) is_cut_before: bool,
    is_cut_after: bool,
    /// Whether the file's text is not known.
    pub(super) is_missing: bool,
}

impl Excerpt {
    pub(super) fn new(file: &File, range: &Range<usize>) -> Self {
        let (text, starts) = (&*file.text, file.line_starts());
        let line = |index: usize| {
            let (start, next) = (starts[index] as usize, starts.get(index + 1).map_or(text.len(), |&at| at as usize));
            start..start + text[start..next].trim_end_matches(['\r', '\n']).len()
        };
        let first = file.line_index(range.start as u32);
        let last = file.line_index(range.end.saturating_sub(1).max(range.start) as u32);
        let fits = last - first < MOST_LINES && (first..=last).all(|index| line(index).len() <= LINE_BYTES);
        let whole = line(first).start..line(if fits { last } else { first }).end;
        let mut shown = whole.clone();
        if !fits && whole.len() > LINE_BYTES {
            let start = range.start.saturating_sub(LEAD_BYTES).clamp(whole.start, whole.end - WINDOW_BYTES);
            shown = text.ceil_char_boundary(start)..text.floor_char_boundary(start + WINDOW_BYTES);
        }
        Self {
            start: shown.start,
            is_cut_before: shown.start > whole.start,
            is_cut_after: shown.end < whole.end,
            is_missing: file.is_stand_in,
            text: text[shown].into(),
        }
    }

    /// Whether a place that starts at this offset of the file can be marked here.
    pub(super) fn holds(&self, offset: usize) -> bool {
        (self.start..=self.start + self.text.len()).contains(&offset)
    }

    /// The text to show.
    pub(super) fn shown(&self) -> String {
        self.shown_up_to(self.text.len()) + if self.is_cut_after { CUT } else { "" }
    }

    /// Where a range of the file lies in [`shown`](Self::shown).
    pub(super) fn place(&self, range: &Range<usize>) -> Range<usize> {
        let map = |offset: usize| self.shown_up_to(offset.saturating_sub(self.start)).len();
        map(range.start)..map(range.end)
    }

    fn shown_up_to(&self, end: usize) -> String {
        let text = self.text[..self.text.floor_char_boundary(end)].replace("\r\n", "\n").replace('\r', "\n");
        let lead = if self.is_cut_before { CUT } else { "" };
        lead.chars().chain(text.chars().map(|c| if matches!(c, '\n' | '\t') { c } else { printable(c) })).collect()
    }
}

/// A message or path as one line of bounded length.
pub(crate) fn printable_line(text: &str) -> String {
    let kept = &text[..text.floor_char_boundary(MESSAGE_BYTES)];
    kept.chars().map(printable).chain(if kept.len() < text.len() { CUT } else { "" }.chars()).collect()
}

/// A stand-in for a character that would steer a terminal, break the line or reorder the text.
fn printable(c: char) -> char {
    match c {
        '\t' => ' ',
        '\0'..='\x1f' => char::from_u32(0x2400 + c as u32).unwrap_or(char::REPLACEMENT_CHARACTER),
        '\x7f'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        _ => c,
    }
}
