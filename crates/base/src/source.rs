//! Source files, and spans that point into them.
//!
//! All text of a compilation lies in one 32-bit address space. Each inclusion of a file takes a segment of it, and so
//! does each expansion of a macro, whose segment mirrors the macro's body and remembers the call. A [`Span`] is thus
//! two plain numbers, joining two is free, and the chain of macros and includes is worked out only when someone asks.
//! The span of inlined code is a segment of its own, which remembers the code and the call.

use std::sync::{Arc, OnceLock};

use crate::{IdVec, Symbol, define_id, limits};

/// A range of addresses in [`Sources`]. Its two ends may lie in different segments.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// No place: what the compiler made up, or a mistake in the options.
    pub const NONE: Span = Span { start: 0, end: 0 };

    #[inline]
    pub fn new(start: u32, end: u32) -> Span {
        Span { start, end }
    }

    #[inline]
    pub fn is_none(self) -> bool {
        self.start == 0
    }

    /// From the start of this span to the end of `last`.
    #[inline]
    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end }
    }

    /// The empty span just after this one, where a fix inserts text.
    pub fn after(self) -> Span {
        Span { start: self.end, end: self.end }
    }

    /// The empty span just before this one.
    pub fn before(self) -> Span {
        Span { start: self.start, end: self.start }
    }
}

define_id! {
    /// One inclusion of a file. A header that is read twice has two.
    pub FileId
}

#[derive(Clone, Debug)]
pub struct File {
    /// As the user or the `#include` spelt it.
    pub path: String,
    pub text: Arc<str>,
    /// The address of the first byte.
    pub start: u32,
    /// The `#include` that brought it in, or [`Span::NONE`].
    pub included_at: Span,
    /// Whether the file had one before its text, in UTF-8.
    pub has_byte_order_mark: bool,
    /// Whether the real text is not known. `text` is then blanks, which only give spans their lines and columns.
    pub is_stand_in: bool,
    line_starts: OnceLock<Vec<u32>>,
    renumberings: Vec<Renumbering>,
}

/// The effect of a `#line` directive.
#[derive(Clone, Debug)]
struct Renumbering {
    offset: u32,
    line: u32,
    path: Option<Arc<str>>,
}

impl File {
    /// The byte offset of each line. A line ends in LF, CR LF or CR.
    pub fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let ends_line =
                |&at: &usize| bytes[at] == b'\n' || (bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'));
            [0].into_iter().chain((0..bytes.len()).filter(ends_line).map(|at| at as u32 + 1)).collect()
        })
    }

    /// The line that a byte offset stands on, from zero, whatever `#line` says.
    pub fn line_index(&self, offset: u32) -> usize {
        self.line_starts().partition_point(|&start| start <= offset) - 1
    }

    /// The path and line that a byte offset has for the user, after `#line`.
    pub fn presumed_line(&self, offset: u32) -> (&str, u32) {
        let index = self.line_index(offset);
        match self.renumberings[..self.renumberings.partition_point(|mark| mark.offset <= offset)].last() {
            Some(mark) => (
                mark.path.as_deref().unwrap_or(&self.path),
                mark.line.saturating_add((index - self.line_index(mark.offset)) as u32),
            ),
            None => (&self.path, index as u32 + 1),
        }
    }

    pub fn position(&self, offset: u32) -> Position<'_> {
        let (path, line) = self.presumed_line(offset);
        let before = &self.text.as_bytes()[self.line_starts()[self.line_index(offset)] as usize..offset as usize];
        let column = before.iter().filter(|&&byte| byte & 0xC0 != 0x80).count() as u32 + 1;
        Position { path, line, column }
    }
}

/// Byte offsets in one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileRange {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

/// A place as the user is told it. Lines and columns count from one, columns in characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position<'a> {
    pub path: &'a str,
    pub line: u32,
    pub column: u32,
}

impl std::fmt::Display for Position<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}:{}", self.path, self.line, self.column)
    }
}

/// One step of how a span came to be where it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    pub kind: FrameKind,
    pub range: FileRange,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameKind {
    /// The range is in the body of this macro.
    Macro(Symbol),
    /// The range is an `#include`.
    Include,
    /// The range is a call to this function, which was inlined.
    Inlined(Symbol),
}

/// Code that has taken the place of a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Inlining {
    pub function: Symbol,
    /// The code, where it stands in that function.
    pub code: Span,
    /// This may be inlined code itself.
    pub call: Span,
}

#[derive(Clone, Copy, Debug)]
struct Segment {
    start: u32,
    origin: Origin,
}

#[derive(Clone, Copy, Debug)]
enum Origin {
    File(FileId),
    Expansion { name: Symbol, body: u32, call: Span },
    Inlined(Inlining),
}

#[derive(Clone, Debug, Default)]
pub struct Sources {
    pub files: IdVec<FileId, File>,
    segments: Vec<Segment>,
    used: u32,
}

impl Sources {
    /// Adds one inclusion of a file. Fails if the address space is full.
    pub fn add_file(&mut self, path: String, text: Arc<str>, included_at: Span) -> Option<FileId> {
        let start = self.allocate(text.len(), Origin::File(self.files.next_id()))?;
        let (has_byte_order_mark, is_stand_in, line_starts, renumberings) = Default::default();
        let file = File { path, text, start, included_at, has_byte_order_mark, is_stand_in, line_starts, renumberings };
        Some(self.files.push(file))
    }

    /// Adds one expansion of the macro `name`, whose body is spelt at `body` in a file. A token at `body.start + n`
    /// gets the returned address plus `n`. Fails if the address space is full.
    #[inline]
    pub fn add_expansion(&mut self, name: Symbol, body: Span, call: Span) -> Option<u32> {
        self.allocate((body.end - body.start) as usize, Origin::Expansion { name, body: body.start, call })
    }

    /// The span of code from `function`, once that is inlined at `call`. It stays as it is if there is no room for more.
    pub fn inline(&mut self, span: Span, function: Symbol, call: Span) -> Span {
        let mut chain: Vec<Inlining> = self.inlinings(span).take(limits::INLINED_FRAMES).collect();
        if span.is_none() || call.is_none() || chain.len() == limits::INLINED_FRAMES {
            return span;
        }
        chain.push(Inlining { function, code: chain.last().map_or(span, |outermost| outermost.call), call });
        let add = |call, inlining| {
            self.allocate(0, Origin::Inlined(Inlining { call, ..inlining })).map(|at| Span::new(at, at))
        };
        chain.into_iter().rev().try_fold(call, add).unwrap_or(span)
    }

    /// The calls that a span was inlined through, innermost first.
    pub fn inlinings(&self, span: Span) -> impl Iterator<Item = Inlining> {
        let inlining = |span: Span| match self.segment(span.start)?.origin {
            Origin::Inlined(inlining) => Some(inlining),
            _ => None,
        };
        std::iter::successors(inlining(span), move |inner| inlining(inner.call))
    }

    /// Records a `#line`: the line that starts at `offset` has the number `line`. Offsets must come in order.
    pub fn renumber(&mut self, file: FileId, offset: u32, line: u32, path: Option<&str>) {
        let marks = &mut self.files[file].renumberings;
        let path = path.map(Arc::from).or_else(|| marks.last()?.path.clone());
        marks.push(Renumbering { offset, line, path });
    }

    /// Where the user sees the span: its own text or, if a macro made it, the outermost call.
    pub fn expanded(&self, span: Span) -> Option<FileRange> {
        let (file, start) = self.climb(span.start, |call| call.start)?;
        let end = match self.climb(span.end, |call| call.end) {
            Some((end_file, end)) if end_file == file && end >= start => end,
            _ => start,
        };
        Some(FileRange { file, start, end })
    }

    /// Where the span's text is written, which may be in a macro's body.
    pub fn spelt(&self, span: Span) -> Option<FileRange> {
        let segment = self.segment(span.start)?;
        let len = if self.segment(span.end)?.start == segment.start { span.end.saturating_sub(span.start) } else { 0 };
        let address = match segment.origin {
            Origin::File(_) => span.start,
            Origin::Expansion { body, .. } if body != 0 => body + (span.start - segment.start),
            Origin::Expansion { .. } => return None,
            Origin::Inlined(inlining) => return self.spelt(inlining.code),
        };
        let (file, start) = self.climb(address, |call| call.start)?;
        Some(FileRange { file, start, end: start + len })
    }

    /// The position of [`expanded`](Self::expanded).
    pub fn position(&self, span: Span) -> Option<Position<'_>> {
        let range = self.expanded(span)?;
        Some(self.files[range.file].position(range.start))
    }

    /// The text of [`expanded`](Self::expanded).
    pub fn text(&self, span: Span) -> Option<&str> {
        let range = self.expanded(span)?;
        self.files[range.file].text.get(range.start as usize..range.end as usize)
    }

    /// The macros that made the span, the includes that led to it and the calls that it was inlined through, each
    /// innermost first.
    pub fn frames(&self, mut span: Span) -> impl Iterator<Item = Frame> {
        let call = |it: Inlining| Some(Frame { kind: FrameKind::Inlined(it.function), range: self.expanded(it.call)? });
        let calls = self.inlinings(span).filter_map(call);
        let text = std::iter::from_fn(move || {
            loop {
                let (kind, range) = match self.segment(span.start)?.origin {
                    Origin::Expansion { name, call, .. } => {
                        (FrameKind::Macro(name), self.spelt(std::mem::replace(&mut span, call)))
                    }
                    Origin::File(file) => {
                        span = self.files[file].included_at;
                        (FrameKind::Include, self.expanded(span))
                    }
                    Origin::Inlined(inlining) => {
                        span = inlining.code;
                        continue;
                    }
                };
                if let Some(range) = range {
                    return Some(Frame { kind, range });
                }
            }
        });
        text.chain(calls)
    }

    /// Segments stand one address apart, so that the end of a span belongs to the segment of its last byte.
    #[inline]
    fn allocate(&mut self, len: usize, origin: Origin) -> Option<u32> {
        let start = self.used.checked_add(1)?;
        self.used = start.checked_add(u32::try_from(len).ok()?)?;
        self.segments.push(Segment { start, origin });
        Some(start)
    }

    fn segment(&self, address: u32) -> Option<Segment> {
        self.segments[..self.segments.partition_point(|segment| segment.start <= address)].last().copied()
    }

    fn climb(&self, mut address: u32, end_of: impl Fn(Span) -> u32) -> Option<(FileId, u32)> {
        loop {
            let segment = self.segment(address)?;
            match segment.origin {
                Origin::File(file) => return Some((file, address - segment.start)),
                Origin::Expansion { call, .. } => address = end_of(call),
                Origin::Inlined(inlining) => address = end_of(inlining.code),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Interner;

    fn span_of(sources: &Sources, file: FileId, text: &str) -> Span {
        let start = sources.files[file].start + sources.files[file].text.rfind(text).unwrap() as u32;
        Span::new(start, start + text.len() as u32)
    }

    #[test]
    fn every_line_end_counts_once_and_columns_are_characters() {
        let mut sources = Sources::default();
        let file = sources.add_file("a".into(), "1\r\n2\r3\né x".into(), Span::NONE).unwrap();
        assert_eq!(sources.position(span_of(&sources, file, "x")).unwrap().to_string(), "a:4:3");
        assert_eq!(sources.position(Span::NONE), None);
    }

    #[test]
    fn a_line_directive_keeps_the_earlier_path() {
        let mut sources = Sources::default();
        let file = sources.add_file("a".into(), "1\n2\n3\nx".into(), Span::NONE).unwrap();
        sources.renumber(file, 2, 10, Some("b"));
        sources.renumber(file, 4, 20, None);
        assert_eq!(sources.position(span_of(&sources, file, "x")).unwrap().to_string(), "b:21:1");
    }

    #[test]
    fn inlined_code_stays_where_it_is_and_remembers_each_call() {
        let (mut sources, mut names) = (Sources::default(), Interner::default());
        let file = sources.add_file("a".into(), "x f() g()".into(), Span::NONE).unwrap();
        let [x, f, g] = ["x", "f()", "g()"].map(|text| span_of(&sources, file, text));
        let once = sources.inline(x, names.intern("f"), f);
        let twice = sources.inline(once, names.intern("g"), g);
        assert_eq!(sources.text(twice), Some("x"));
        let calls: Vec<_> = sources.inlinings(twice).map(|it| (&names[it.function], sources.text(it.call))).collect();
        assert_eq!(calls, [("f", Some("f()")), ("g", Some("g()"))]);
        assert_eq!(sources.frames(twice).count(), 2);
    }

    #[test]
    fn a_span_from_a_macro_is_spelt_in_the_body_and_seen_at_the_call() {
        let mut sources = Sources::default();
        let file = sources.add_file("a".into(), "#define M p + q\nM * r".into(), Span::NONE).unwrap();
        let name = Interner::default().intern("M");
        let (body, call) = (span_of(&sources, file, "p + q"), span_of(&sources, file, "M"));
        let start = sources.add_expansion(name, body, call).unwrap();
        let q = Span::new(start + 4, start + 5);
        assert_eq!(sources.text(q.to(span_of(&sources, file, "r"))), Some("M * r"));
        let spelt = FileRange { file, start: 14, end: 15 };
        assert_eq!(sources.frames(q).collect::<Vec<_>>(), [Frame { kind: FrameKind::Macro(name), range: spelt }]);
    }
}
