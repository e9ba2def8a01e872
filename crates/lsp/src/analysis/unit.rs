//! Running a reader, and turning its spans into places in the user's files.

use std::cell::OnceCell;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use shadewright::{Files, Language, Source};
use shadewright_base::CompactSort;
use shadewright_base::index::{Definition, DefinitionId, Word};
use shadewright_base::{Diagnostic, Diagnostics, FileId, FileRange, IdVec, Index, Severity, Span};
use shadewright_ir::Module;
use shadewright_options::Reading;

use super::names::Names;
use super::{Facts, Tokens};
use crate::workspace::{Buffers, Key, Stamp, Text, key_of, without_dots};

/// How a shader is read.
#[derive(Clone, Debug)]
pub(crate) struct Recipe {
    pub(crate) path: String,
    pub(crate) language: Language,
    pub(crate) options: Reading,
    pub(crate) guessed_folders: Vec<String>,
    /// Whether it is a header of GLSL that is read inside a shader made for it.
    pub(crate) is_wrapped: bool,
}

impl Recipe {
    pub(crate) fn include_folders(&self) -> impl Iterator<Item = &str> {
        self.options.include_folders.iter().chain(&self.guessed_folders).map(String::as_str)
    }

    pub(crate) fn with_source<T>(&self, files: &dyn Files, work: impl FnOnce(Source<'_>) -> T) -> T {
        let (path, bytes) = match self.is_wrapped {
            true => ("<shader>", format!("#version 460\n#include \"{}\"\nvoid main() {{}}\n", self.path).into_bytes()),
            false => (self.path.as_str(), files.read(&self.path).unwrap_or_default()),
        };
        let source = self.options.source(path, &bytes, files).language(self.language);
        work(self.guessed_folders.iter().fold(source, Source::include_folder))
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Manner {
    pub(crate) is_forgiving: bool,
    /// See [`Index::focus`].
    pub(crate) focus: Span,
}

impl Manner {
    pub(crate) const FORGIVING: Self = Self { is_forgiving: true, focus: Span::NONE };
}

/// A range of bytes in one of [`Unit::files`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Place {
    pub(crate) file: usize,
    pub(crate) start: u32,
    pub(crate) end: u32,
}

impl Place {
    pub(crate) fn new(file: usize, range: Range<u32>) -> Self {
        Self { file, start: range.start, end: range.end }
    }

    pub(crate) fn range(self) -> Range<u32> {
        self.start..self.end
    }
}

/// A file of the user's, however often it is included.
pub(crate) struct File {
    pub(crate) key: Key,
    pub(crate) path: String,
    pub(crate) text: Arc<Text>,
    /// Its first inclusion.
    pub(crate) id: FileId,
    language: Language,
    tokens: OnceCell<Tokens>,
}

impl File {
    pub(crate) fn tokens(&self) -> &Tokens {
        self.tokens.get_or_init(|| Tokens::new(self.text.clone(), self.language))
    }
}

pub(crate) struct Unit {
    pub(crate) recipe: Recipe,
    pub(crate) manner: Manner,
    pub(crate) module: Module,
    pub(crate) index: Index,
    pub(crate) diagnostics: Vec<Diagnostic>,
    pub(crate) has_errors: bool,
    pub(crate) files: Vec<File>,
    /// Nothing for text that is no file, such as the defines.
    file_of: IdVec<FileId, Option<usize>>,
    seen: Vec<(Key, Stamp)>,
    pub(super) names: OnceCell<Names>,
    pub(super) facts: OnceCell<Facts>,
    words: OnceCell<Vec<Word>>,
}

impl Unit {
    pub(crate) fn read(recipe: Recipe, buffers: &Buffers, manner: Manner) -> Self {
        let mut diagnostics = if manner.is_forgiving { Diagnostics::forgiving() } else { Diagnostics::default() };
        let (watched, mut index) = (buffers.watched(), Index { focus: manner.focus, ..Index::default() });
        let module = recipe.with_source(&watched, |source| source.read_for_editor(&mut diagnostics, &mut index));
        let (mut files, mut file_of, mut by_path) = (Vec::<File>::new(), IdVec::default(), FxHashMap::default());
        for (id, file) in module.sources.files.entries() {
            // The text IR may carry the sources that it was made from, and comes after them.
            let is_carried = recipe.language == Language::Ir && Some(id) != module.sources.files.ids().next_back();
            let add = || {
                let (key, plain) = (key_of(&file.path), without_dots(&file.path));
                files.iter().position(|known| known.key == key).unwrap_or_else(|| {
                    let text = buffers.get(&key).cloned().unwrap_or_else(|| Text::new(file.text.clone()));
                    let path = if plain == file.path || key_of(&plain) == key { plain } else { key.to_string() };
                    files.push(File { key, path, text, id, language: recipe.language, tokens: OnceCell::new() });
                    files.len() - 1
                })
            };
            file_of.push(
                (!is_carried && !file.path.starts_with('<')).then(|| *by_path.entry(&file.path).or_insert_with(add)),
            );
        }
        let (has_errors, seen, (names, facts, words)) =
            (diagnostics.has_errors(), watched.into_seen(), Default::default());
        let mut diagnostics = diagnostics.into_vec();
        for warning in
            diagnostics.iter_mut().filter(|it| recipe.options.warnings_as_errors && it.severity == Severity::Warning)
        {
            warning.severity = Severity::Error;
            warning.notes.push("warnings are treated as errors".into());
        }
        Self { recipe, manner, module, index, diagnostics, has_errors, files, file_of, seen, names, facts, words }
    }

    pub(crate) fn is_current(&self, buffers: &Buffers) -> bool {
        self.seen.iter().all(|(key, stamp)| buffers.stamp(key) == *stamp)
    }

    pub(crate) fn file(&self, key: &str) -> Option<usize> {
        self.files.iter().position(|file| &*file.key == key)
    }

    pub(crate) fn missing_include(&self) -> Option<&str> {
        self.index.includes.iter().find(|include| include.path.is_none()).map(|include| include.name.as_str())
    }

    pub(crate) fn place(&self, range: FileRange) -> Option<Place> {
        Some(Place { file: self.file_of[range.file]?, start: range.start, end: range.end })
    }

    /// Where a span's text is written, which may be in a macro's body.
    pub(crate) fn spelt(&self, span: Span) -> Option<Place> {
        self.place(self.module.sources.spelt(span)?)
    }

    /// Where the user sees a span: its own text or, if a macro made it, the outermost call.
    pub(crate) fn expanded(&self, span: Span) -> Option<Place> {
        self.place(self.module.sources.expanded(span)?)
    }

    /// The span of a place in its file's first inclusion.
    pub(crate) fn span(&self, place: Place) -> Span {
        let base = self.module.sources.files[self.files[place.file].id].start;
        Span::new(base + place.start, base + place.end)
    }

    pub(crate) fn text(&self, place: Place) -> &str {
        self.files[place.file].text.slice(place.range())
    }

    pub(crate) fn definition(&self, id: DefinitionId) -> &Definition {
        &self.index.definitions[id]
    }

    pub(crate) fn name(&self, id: DefinitionId) -> &str {
        &self.module.names[self.definition(id).name]
    }

    /// The language's own words, in order of name.
    pub(crate) fn words(&self) -> &[Word] {
        self.words.get_or_init(|| {
            let mut words = self.index.vocabulary.as_ref().map(|vocabulary| vocabulary.words()).unwrap_or_default();
            words.compact_sort_by_key(|word| word.name);
            words
        })
    }

    pub(crate) fn words_named(&self, name: &str) -> impl Iterator<Item = &Word> {
        let words = self.words();
        words[words.partition_point(|word| word.name < name)..].iter().take_while(move |word| word.name == name)
    }

    /// The parts of a file that the preprocessor left out each time that it was included, in order.
    pub(crate) fn left_out(&self, file: usize) -> Vec<Range<u32>> {
        let ranges = self.index.skipped.iter().filter_map(|&span| self.place(self.module.sources.expanded(span)?));
        let mut edges: Vec<(u32, i32)> =
            ranges.filter(|it| it.file == file).flat_map(|it| [(it.start, 1), (it.end, -1)]).collect();
        edges.compact_sort();
        let (inclusions, mut depth) = (self.file_of.iter().filter(|&&it| it == Some(file)).count() as i32, 0);
        let pairs = edges.windows(2).filter(|pair| {
            depth += pair[0].1;
            depth == inclusions
        });
        pairs.map(|pair| pair[0].0..pair[1].0).collect()
    }
}
