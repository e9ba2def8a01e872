//! The source files, the places in them, and how the module was compiled.

use std::borrow::Cow;
use std::fmt::Write;

use rustc_hash::FxHashMap;
use shadewright_base::{File, Span};
use shadewright_ir::EntryPoint;
use spirv::{NonsemanticShaderDebuginfo100Op as Debug, Op as Spv, Word};

use super::super::Writer;
use super::super::section::INSTRUCTION_WORDS;
use crate::debug::Columns;

/// The most bytes of text that fit `OpSource`, which has the most other operands.
const PIECE_BYTES: usize = 4 * (INSTRUCTION_WORDS - 4) - 1;
/// The file that the preprocessor makes of the `-D` options.
const COMMAND_LINE: &str = "<command line>";
const SET_VERSION: u32 = 100;
const DWARF_VERSION: u32 = 4;

pub(super) struct Source {
    /// Its `DebugSource` or, without the instruction set, its path.
    id: Word,
    columns: Option<Columns>,
}

/// Lines and columns from one. The end is just past the last character.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Stretch {
    pub(super) source: Word,
    pub(super) start: (u32, u32),
    pub(super) end: (u32, u32),
}

/// A text as strings that fit an instruction, at least one. A string cannot hold a zero byte, so that becomes a space.
pub(super) fn pieces(text: &str) -> impl Iterator<Item = Cow<'_, str>> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let (piece, after) = rest?.split_at(rest?.floor_char_boundary(PIECE_BYTES));
        rest = Some(after).filter(|after| !after.is_empty());
        Some(if piece.contains('\0') { piece.replace('\0', " ").into() } else { piece.into() })
    })
}

impl Writer<'_> {
    /// Comes before all else.
    pub(in crate::write) fn begin_debug_info(&mut self) {
        let all = &self.module.sources.files;
        // The text IR comes after the sources that it carries.
        let is_carrier =
            |index: usize, file: &File| index > 0 && index + 1 == all.len() && file.text.starts_with("swir ");
        let mut files = all
            .entries()
            .enumerate()
            .filter(|&(index, (_, file))| file.path != COMMAND_LINE && !is_carrier(index, file))
            .peekable();
        if files.peek().is_none() {
            return;
        }
        self.debug.is_on = true;
        if !self.options.is_for_opengl && !self.options.lines_only {
            self.require_extension("SPV_KHR_non_semantic_info", 6);
            self.debug.set = self.import("NonSemantic.Shader.DebugInfo.100");
        }
        let mut written = FxHashMap::<&str, (Word, &File)>::default();
        for (_, (id, file)) in files {
            let &mut (source, first) = written.entry(&file.path).or_insert_with(|| (self.source(file), file));
            // Lines that are counted in one text mean nothing in another.
            if first.text == file.text {
                self.debug.sources.insert(id, Source { id: source, columns: None });
            }
            if self.debug.first_source == 0 {
                self.debug.first_source = source;
            }
        }
        if self.has_debug_set() {
            let [version, dwarf, language] =
                [SET_VERSION, DWARF_VERSION, self.source_language()[0]].map(|it| self.u32(it));
            self.debug.unit = self
                .debug_declaration(Debug::DebugCompilationUnit, &[version, dwarf, self.debug.first_source, language]);
            self.debug.expression = self.debug_declaration(Debug::DebugExpression, &[]);
        }
    }

    fn source(&mut self, file: &File) -> Word {
        let path = self.debug_string(&file.path);
        let text: Cow<'_, str> =
            if file.has_byte_order_mark { format!("\u{feff}{}", file.text).into() } else { (*file.text).into() };
        let mut id = path;
        for (number, piece) in pieces(&text).enumerate().filter(|_| !file.is_stand_in) {
            if !self.has_debug_set() {
                let [language, version] = self.source_language();
                let (op, head) = if number == 0 {
                    (Spv::Source, &[language, version, path][..])
                } else {
                    (Spv::SourceContinued, &[][..])
                };
                self.strings.push_text(op, head, &piece, &[]);
                continue;
            }
            let string = self.fresh();
            self.strings.push_text(Spv::String, &[string], &piece, &[]);
            match number {
                0 => id = self.debug_declaration(Debug::DebugSource, &[path, string]),
                _ => _ = self.debug_declaration(Debug::DebugSourceContinued, &[string]),
            }
        }
        if file.is_stand_in && self.has_debug_set() { self.debug_declaration(Debug::DebugSource, &[path]) } else { id }
    }

    /// Lines are counted as they stand in the text, whatever `#line` says: that text is what a debugger shows.
    pub(super) fn stretch(&mut self, span: Span) -> Option<Stretch> {
        let range = self.module.sources.expanded(span)?;
        let (file, source) = (&self.module.sources.files[range.file], self.debug.sources.get_mut(&range.file)?);
        let columns = source.columns.get_or_insert_with(|| Columns::new(&file.text));
        let position = |offset: u32| {
            let index = file.line_index(offset);
            let line = if file.is_stand_in { file.presumed_line(offset).1 } else { index as u32 + 1 };
            (line, columns.column(file.line_starts()[index], offset))
        };
        Some(Stretch { source: source.id, start: position(range.start), end: position(range.end) })
    }

    /// The source, line and column of a declaration, as operands. A line of zero is not known.
    pub(super) fn declared_at(&mut self, span: Span) -> [Word; 3] {
        let (source, (line, column)) =
            self.stretch(span).map_or((self.debug.first_source, (0, 0)), |it| (it.source, it.start));
        [source, self.u32(line), self.u32(column)]
    }

    /// Says how to compile an entry point again. `function` is its `DebugFunction`.
    pub(super) fn describe_entry_point(&mut self, entry: &EntryPoint, function: Word) {
        let (module, version) = (self.module, self.options.version);
        let (stage, name) = (entry.stage.name(), quoted(&module.names[entry.name]));
        let mut arguments = format!("--stage {stage} --entry {name} --spirv-version {}.{} -g", version.0, version.1);
        let lines =
            module.sources.files.iter().filter(|file| file.path == COMMAND_LINE).flat_map(|file| file.text.lines());
        for (name, value) in lines.filter_map(|line| line.strip_prefix("#define ")?.strip_suffix(' ')?.split_once(' '))
        {
            // Writing to a string cannot fail.
            let _ = write!(arguments, " {}", quoted(&format!("-D{name}={value}")));
        }
        let strings =
            [concat!("shadewright ", env!("CARGO_PKG_VERSION")), &arguments].map(|text| self.debug_string(text));
        self.debug_declaration(Debug::DebugEntryPoint, &[function, self.debug.unit, strings[0], strings[1]]);
    }
}

/// One argument, as a POSIX shell would take it.
fn quoted(argument: &str) -> String {
    let is_plain = argument.chars().all(|it| it.is_ascii_alphanumeric() || "-_=.".contains(it));
    if is_plain && !argument.is_empty() { argument.into() } else { format!("'{}'", argument.replace('\'', r"'\''")) }
}
