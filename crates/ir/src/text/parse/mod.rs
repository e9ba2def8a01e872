//! Reads the text form. The tokens are first cut into items, which declares every module-level label; then each item
//! is read after those that it is made from, so that a label may be used before its definition.

mod attributes;
mod code;
mod constants;
mod cursor;
mod declarations;
mod items;
mod types;

use rustc_hash::FxHashMap;
use shadewright_base::index::DefinitionId;
use shadewright_base::{CompactSort, Diagnostic, Diagnostics, Index, Span, limits};

use super::lexer::{Kind, Lexer, Token};
use super::{MAGIC, VERSION};
use crate::verify::Terms;
use crate::{LayoutId, Module};
pub(super) use items::keywords;
use items::{Item, ItemKind, Meaning};

/// Reads text into an empty module, folding nothing. After an error the module is fit only for showing diagnostics;
/// otherwise [`verify`](crate::verify) says whether it keeps the rules.
pub fn parse(path: &str, text: &str, module: &mut Module, diagnostics: &mut Diagnostics, index: Option<&mut Index>) {
    if text.len() > limits::SOURCE_BYTES {
        return diagnostics.error(Span::NONE, format!("`{path}` is longer than {} bytes", limits::SOURCE_BYTES));
    }
    module.is_from_text = true;
    let tokens: Vec<Token> = Lexer::new(text).collect();
    let mut found = if diagnostics.is_forgiving() { Diagnostics::forgiving() } else { Diagnostics::default() };
    let mut parser = Parser {
        text,
        tokens: &tokens,
        at: 0,
        end: tokens.len(),
        base: 0,
        module,
        diagnostics: &mut found,
        index,
        items: Vec::new(),
        labels: FxHashMap::default(),
        locals: FxHashMap::default(),
        layout_depths: FxHashMap::default(),
        terms: Terms::default(),
    };
    if let Some(index) = &mut parser.index {
        index.vocabulary = Some(std::sync::Arc::new(super::editing::TextVocabulary));
    }
    // Every failure has been reported.
    let _ = parser.file(path);
    // Items are read in the order that they need one another, but people read from the top.
    let mut found = found.into_vec();
    let shown = found.len().min(limits::DIAGNOSTICS);
    found[..shown].compact_sort_by_key(|error| error.span);
    found.into_iter().for_each(|error| diagnostics.push(error));
}

/// A mistake that has been reported, or that follows from one.
#[derive(Clone, Copy, Debug)]
struct Failed;

type Parsed<T = ()> = Result<T, Failed>;

/// What a label stands for.
#[derive(Clone, Copy, Debug)]
struct Binding {
    meaning: Meaning,
    span: Span,
    definition: Option<DefinitionId>,
    /// The item that defines it, unless it is a function's own.
    item: Option<usize>,
}

struct Parser<'p> {
    text: &'p str,
    tokens: &'p [Token],
    /// The next token, and the first after the item that is being read.
    at: usize,
    end: usize,
    /// The address of the text in the module's sources.
    base: u32,
    module: &'p mut Module,
    diagnostics: &'p mut Diagnostics,
    index: Option<&'p mut Index>,
    items: Vec<Item>,
    /// By their spelling, with the sigil.
    labels: FxHashMap<&'p str, Binding>,
    locals: FxHashMap<&'p str, Binding>,
    layout_depths: FxHashMap<LayoutId, u32>,
    terms: Terms,
}

impl Parser<'_> {
    fn file(&mut self, path: &str) -> Parsed {
        self.cut_items();
        self.add_sources(path)?;
        (self.at, self.end) = (0, self.tokens.len());
        self.header()?;
        self.declare_items();
        self.read_in_dependency_order(|kind| kind.is_term() && kind != ItemKind::Prelude);
        self.read_in_order(|kind| kind == ItemKind::Reference);
        self.read_in_dependency_order(|kind| kind == ItemKind::Prelude);
        self.read_in_order(|_| true);
        Ok(())
    }

    /// The sources that the text carries come before the text itself, so that they keep their ids. Until the text has
    /// an address no mistake can be shown, so a faulty source is left to be read again.
    fn add_sources(&mut self, path: &str) -> Parsed {
        let shown = std::mem::take(self.diagnostics);
        let sources = (0..self.items.len()).filter(|&item| self.items[item].kind == ItemKind::Source);
        let mut failed = None;
        for item in sources.collect::<Vec<_>>() {
            if failed.is_none() && self.read_item(item).is_err() {
                failed = Some(item);
            }
        }
        *self.diagnostics = shown;
        let Some(file) = self.module.sources.add_file(path.into(), self.text.into(), Span::NONE) else {
            return self.fail(Span::NONE, "there is too much source text");
        };
        self.base = self.module.sources.files[file].start;
        let Some(item) = failed else { return Ok(()) };
        (self.at, self.end) = (0, self.tokens.len());
        self.header()?;
        self.read_item(item).and(Err(Failed))
    }

    fn header(&mut self) -> Parsed {
        if !self.eat_word(MAGIC) {
            let error = Diagnostic::error(self.span(self.peek()), "this is not Shadewright's text IR");
            return self.report(error.help(format!("such a file starts with the line `{MAGIC} {VERSION}`")));
        }
        let span = self.span(self.peek());
        match self.count()? {
            0 => self.fail(span, "the versions of the text IR start at 1"),
            1..=VERSION if self.peek().kind == Kind::End || self.peek().starts_line => Ok(()),
            1..=VERSION => self.expected("the end of the line"),
            version => {
                let message = format!("this is version {version} of the text IR, and the newest known is {VERSION}");
                self.report(Diagnostic::error(span, message).help("read it with a newer Shadewright"))
            }
        }
    }
}
