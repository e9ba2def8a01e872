//! Turns a module's lines and columns into spans, in the text that it carries or in a stand-in for text that it lacks.

use std::ops::Range;

use rustc_hash::FxHashMap;
use shadewright_base::{CompactSort, File, FileId, Interner, Sources, Span};

use super::Columns;
use super::directives::Numbering;
use super::table::{Place, Table};
use crate::binary::Binary;

/// The last column that a stand-in has room for.
const STAND_IN_COLUMNS: u32 = 512;
/// How far the start of a line is searched for more than blanks.
const INDENT_BYTES: usize = 256;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// The span of each instruction.
#[derive(Default)]
pub(crate) struct Spans {
    marks: Vec<(u32, Span)>,
    declarations: FxHashMap<u32, Span>,
}

impl Spans {
    /// Adds the module's files to `sources`.
    pub(crate) fn new(binary: &Binary, sources: &mut Sources, names: &mut Interner) -> Self {
        let table = Table::new(binary);
        if table.files.is_empty() {
            return Self::default();
        }
        let (lines, columns, functions, calls) = Default::default();
        let mut resolver = Resolver { binary, sources, names, lines, columns, functions, calls };
        resolver.add_files(&table);
        for &call in &table.calls {
            let span = resolver.span(call);
            resolver.calls.push(span);
        }
        let mut span = |place: Option<Place>| place.map_or(Span::NONE, |place| resolver.span(place));
        let marks = table.marks.iter().map(|&(at, place)| (at, span(place))).collect();
        Self { marks, declarations: table.declarations.iter().map(|&(at, place)| (at, span(Some(place)))).collect() }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.marks.is_empty() && self.declarations.is_empty()
    }

    /// The span of the instruction at a position.
    #[inline]
    pub(crate) fn at(&self, at: u32) -> Span {
        if self.is_empty() {
            return Span::NONE;
        }
        let marked = || self.marks[..self.marks.partition_point(|mark| mark.0 <= at)].last().map(|mark| mark.1);
        self.declarations.get(&at).copied().or_else(marked).unwrap_or(Span::NONE)
    }
}

struct Resolver<'a> {
    binary: &'a Binary,
    sources: &'a mut Sources,
    names: &'a mut Interner,
    /// For a file of the table and a line's number, the file that has that line, and its index there.
    lines: FxHashMap<(usize, u32), (FileId, usize)>,
    columns: FxHashMap<FileId, Columns>,
    functions: FxHashMap<Option<u32>, shadewright_base::Symbol>,
    calls: Vec<Span>,
}

impl Resolver<'_> {
    fn add_files(&mut self, table: &Table) {
        let mut numbering = Numbering::default();
        for (path, bytes) in table.files.iter().filter_map(|file| Some((&file.path, file.text.as_ref()?))) {
            let text = String::from_utf8_lossy(bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes));
            if let Some(file) = self.sources.add_file(path.clone(), text.into(), Span::NONE) {
                self.sources.files[file].has_byte_order_mark = bytes.starts_with(BYTE_ORDER_MARK);
                // This compiler, which has no registered number, counts lines as they stand in the file.
                numbering.add(self.sources, file, self.binary.generator() != 0);
            }
        }
        // The lines that no text has, by file and number, with their widths.
        let mut missing = FxHashMap::<(usize, u32), u32>::default();
        let marked = table.marks.iter().filter_map(|mark| mark.1.as_ref());
        for place in marked.chain(&table.calls).chain(table.declarations.iter().map(|it| &it.1)) {
            let (file, (line, column)) = (place.file, place.start);
            if self.lines.contains_key(&(file, line)) {
                continue;
            }
            if let Some(found) = numbering.find(&table.files[file].path, line) {
                self.lines.insert((file, line), found);
            } else {
                let width = missing.entry((file, line)).or_default();
                *width = column.min(STAND_IN_COLUMNS).max(*width);
            }
        }
        let mut missing: Vec<_> = missing.into_iter().map(|((file, line), width)| (file, line, width)).collect();
        missing.compact_sort();
        for lines in missing.chunk_by(|a, b| a.0 == b.0) {
            self.add_stand_in(&table.files[lines[0].0].path, lines);
        }
    }

    /// Blank lines, each with the number of one that is missing.
    fn add_stand_in(&mut self, path: &str, lines: &[(usize, u32, u32)]) {
        let text: String = lines.iter().map(|&(.., width)| " ".repeat(width as usize) + "\n").collect();
        let Some(added) = self.sources.add_file(path.into(), text.into(), Span::NONE) else { return };
        self.sources.files[added].is_stand_in = true;
        for (index, &(file, line, _)) in lines.iter().enumerate() {
            self.sources.renumber(added, self.sources.files[added].line_starts()[index], line, None);
            self.lines.insert((file, line), (added, index));
        }
    }

    fn span(&mut self, place: Place) -> Span {
        let span = self.plain_span(place).unwrap_or(Span::NONE);
        let Some(inlined) = place.inlined else { return span };
        let function = *self.functions.entry(inlined.function).or_insert_with(|| {
            let mut buffer = Vec::new();
            let name = inlined.function.map(|at| self.binary.at(at).operands.skip(1).text(&mut buffer));
            self.names.intern(&name.unwrap_or_default())
        });
        self.sources.inline(span, function, self.calls[inlined.call])
    }

    /// With no column, it is all of the line but its indentation.
    fn plain_span(&mut self, Place { file, start, end, .. }: Place) -> Option<Span> {
        let (id, index) = *self.lines.get(&(file, start.0))?;
        let file = &self.sources.files[id];
        let (line, columns) =
            (line_range(file, index)?, self.columns.entry(id).or_insert_with(|| Columns::new(&file.text)));
        let (first, last) = if start.1 == 0 {
            let text = file.text[line.start as usize..line.end as usize].bytes().take(INDENT_BYTES);
            let indent =
                if file.is_stand_in { 0 } else { text.take_while(|byte| matches!(byte, b' ' | b'\t')).count() };
            (line.start + indent as u32, line.end)
        } else {
            let first = columns.offset(line, start.1);
            let last = end.0.checked_sub(start.0).and_then(|more| line_range(file, index + more as usize));
            (first, last.map_or(first, |line| columns.offset(line, end.1.max(1)).max(first)))
        };
        Some(Span::new(file.start + first, file.start + if file.is_stand_in { first } else { last }))
    }
}

/// A line without its end.
fn line_range(file: &File, index: usize) -> Option<Range<u32>> {
    let (starts, text) = (file.line_starts(), &*file.text);
    let (start, next) = (*starts.get(index)?, starts.get(index + 1).map_or(text.len(), |&next| next as usize));
    Some(start..start + text[start as usize..next].trim_end_matches(['\r', '\n']).len() as u32)
}
