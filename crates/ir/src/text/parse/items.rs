//! The module-level items: where each lies, what their labels stand for, and the order in which they are read.

use std::ops::Range;

use shadewright_base::index::{DefinitionId, DefinitionKind};
use shadewright_base::{CompactSort, Diagnostic, List, Span, closest};

use super::{Binding, Failed, Parsed, Parser};
use crate::text::lexer::{CONSTANT, GLOBAL, Kind, LAYOUT, TYPE, Token, VALUE};
use crate::{
    Const, ConstructId, Flags, Function, FunctionId, Global, GlobalId, Inst, InstId, LayoutId, Memory, Op, Origin,
    Reference, Space, Type,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ItemKind {
    Language,
    Api,
    MemoryModel,
    Source,
    Struct,
    Reference,
    Layout,
    Constant,
    Prelude,
    Global,
    Function,
    Setup,
    Entry,
    Unknown,
}

const KEYWORDS: [(&str, ItemKind); 12] = [
    ("language", ItemKind::Language),
    ("api", ItemKind::Api),
    ("memory_model", ItemKind::MemoryModel),
    ("source", ItemKind::Source),
    ("struct", ItemKind::Struct),
    ("reference", ItemKind::Reference),
    ("layout", ItemKind::Layout),
    ("const", ItemKind::Constant),
    ("global", ItemKind::Global),
    ("fn", ItemKind::Function),
    ("setup", ItemKind::Setup),
    ("entry", ItemKind::Entry),
];

/// The words that start declarations.
pub(in crate::text) fn keywords() -> impl Iterator<Item = &'static str> {
    KEYWORDS.into_iter().map(|(word, _)| word)
}

impl ItemKind {
    /// Whether it is made from others, which must be whole by then.
    pub(super) fn is_term(self) -> bool {
        matches!(self, Self::Struct | Self::Layout | Self::Constant | Self::Prelude)
    }

    /// The kind of label that it defines, with an example, and what the index calls it.
    fn label(self) -> Option<(Kind, &'static str, DefinitionKind)> {
        Some(match self {
            Self::Struct | Self::Reference => (TYPE, "a label such as `$Light`", DefinitionKind::Type),
            Self::Layout => (LAYOUT, "a label such as `&0`", DefinitionKind::Constant),
            Self::Constant => (CONSTANT, "a label such as `#0`", DefinitionKind::Constant),
            Self::Prelude => (VALUE, "a label such as `%count`", DefinitionKind::Constant),
            Self::Global => (GLOBAL, "a label such as `@color`", DefinitionKind::Global),
            Self::Function => (GLOBAL, "a label such as `@main`", DefinitionKind::Function),
            _ => return None,
        })
    }
}

#[derive(Clone, Debug)]
pub(super) struct Item {
    pub kind: ItemKind,
    tokens: Range<usize>,
    is_read: bool,
    has_failed: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Meaning {
    /// Its definition is in error, or is yet to be read.
    Missing,
    Type(Type),
    Layout(LayoutId),
    Constant(Const),
    Value(InstId),
    Global(GlobalId),
    Function(FunctionId),
    Construct(ConstructId),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Visit {
    Waiting,
    Open,
    Done,
}

impl<'p> Parser<'p> {
    /// An item starts a line outside all brackets. A keyword starts one even inside them, so that a bracket that is
    /// left open spoils only its own item.
    pub(super) fn cut_items(&mut self) {
        let mut depth = 0usize;
        for (at, &token) in self.tokens.iter().enumerate().skip(2) {
            if token.starts_line {
                let is_key = matches!(self.tokens.get(at + 1).map(|next| next.kind), Some(Kind::Mark(_)));
                let keyword = KEYWORDS.iter().find(|(word, _)| *word == self.spelling(token) && !is_key);
                let goes_on = matches!(self.tokens[at - 1].kind, Kind::Mark(b',' | b'=' | b':') | Kind::Arrow)
                    || matches!(token.kind, Kind::Mark(b'{' | b'['));
                let other = if token.kind == VALUE { ItemKind::Prelude } else { ItemKind::Unknown };
                let is_outside = self.items.is_empty() || (depth == 0 && !goes_on);
                if let Some(kind) = keyword.map(|&(_, kind)| kind).or(is_outside.then_some(other)) {
                    self.items.push(Item { kind, tokens: at..at, is_read: false, has_failed: false });
                    depth = 0;
                }
            }
            match token.kind {
                Kind::Mark(b'(' | b'[' | b'{') => depth += 1,
                Kind::Mark(b')' | b']' | b'}') => depth = depth.saturating_sub(1),
                _ => {}
            }
            if let Some(item) = self.items.last_mut() {
                item.tokens.end = at + 1;
            }
        }
    }

    /// Moves to the item's label or, if it has none, past its keyword.
    fn enter(&mut self, item: usize) {
        let Item { kind, ref tokens, .. } = self.items[item];
        let has_keyword = !matches!(kind, ItemKind::Prelude | ItemKind::Unknown);
        (self.at, self.end) = (tokens.start + usize::from(has_keyword), tokens.end);
    }

    pub(super) fn declare_items(&mut self) {
        for item in 0..self.items.len() {
            if self.diagnostics.is_full() || self.declare(item).is_err() {
                (self.items[item].is_read, self.items[item].has_failed) = (true, true);
            }
        }
    }

    /// Binds the item's label. Whatever has an id before it has contents gets it now, in the order of the text.
    fn declare(&mut self, item: usize) -> Parsed {
        let Item { kind, ref tokens, .. } = self.items[item];
        let (Some((label_kind, what, definition_kind)), tokens) = (kind.label(), &self.tokens[tokens.clone()]) else {
            return Ok(());
        };
        self.enter(item);
        let label = self.take(label_kind, what)?;
        let (name, span) = (self.name_in(label)?, self.span(label));
        self.check_unused(label)?;
        let meaning = match kind {
            ItemKind::Reference => {
                let memory = Memory::empty();
                let reference = Reference { name, span, pointee: Type::VOID, layout: None, align: 16, memory };
                Meaning::Type(self.module.types.add_reference(reference))
            }
            ItemKind::Prelude => {
                // The module notes an instruction's operation when it is added.
                let word = tokens.iter().skip_while(|token| token.kind != Kind::Mark(b'=')).nth(1);
                let op = word.and_then(|&word| Op::from_name(self.spelling(word))).unwrap_or(Op::Let);
                let inst = Inst { op, flags: Flags::empty(), ty: Type::ERROR, immediate: 0, operands: List::EMPTY };
                Meaning::Value(self.module.add_inst(inst, Origin { span, name }))
            }
            ItemKind::Global => {
                Meaning::Global(self.module.globals.push(Global::new(name, span, Type::ERROR, Space::Private)))
            }
            ItemKind::Function => Meaning::Function(self.module.functions.push(Function::new(name, span, Type::ERROR))),
            _ => Meaning::Missing,
        };
        let head = tokens.iter().take_while(|token| token.kind != Kind::Mark(b'{')).last().unwrap_or(&label);
        let definition = self.define(label, definition_kind, None, Token { end: head.end, ..tokens[0] });
        self.set_scope(definition, Span::new(self.base, self.base + self.text.len() as u32));
        self.labels.insert(self.spelling(label), Binding { meaning, span, definition, item: Some(item) });
        Ok(())
    }

    pub(super) fn read_in_order(&mut self, wanted: impl Fn(ItemKind) -> bool) {
        for item in 0..self.items.len() {
            if wanted(self.items[item].kind) {
                self.read_once(item);
            }
        }
    }

    /// Reads the wanted items, each after those that it names. Chains may be long, so this keeps its own stack.
    pub(super) fn read_in_dependency_order(&mut self, wanted: impl Fn(ItemKind) -> bool) {
        let mut visits = vec![Visit::Waiting; self.items.len()];
        let mut stack = Vec::new();
        for root in 0..self.items.len() {
            if wanted(self.items[root].kind) && visits[root] == Visit::Waiting {
                stack.push((root, self.named_by(root)));
                visits[root] = Visit::Open;
            }
            while let Some((item, rest)) = stack.last_mut() {
                let (item, next) = (*item, rest.next());
                let Some(token) = next.map(|at| self.tokens[at]) else {
                    self.read_once(item);
                    visits[item] = Visit::Done;
                    stack.pop();
                    continue;
                };
                let label = matches!(token.kind, Kind::Label(_)).then(|| self.spelling(token));
                let Some(needed) = label.and_then(|label| self.labels.get(label)?.item) else { continue };
                // What was read earlier may yet lead to what is wanted: a struct, to the length of one of its arrays.
                let Item { kind, is_read, has_failed, .. } = self.items[needed];
                match visits[needed] {
                    _ if !kind.is_term() || has_failed || !(wanted(kind) || is_read) => {}
                    Visit::Waiting => {
                        stack.push((needed, self.named_by(needed)));
                        visits[needed] = Visit::Open;
                    }
                    Visit::Open => {
                        let message = format!("`{}` is defined in terms of itself", self.spelling(token));
                        self.diagnostics.error(self.span(token), message);
                        (self.items[item].is_read, self.items[item].has_failed) = (true, true);
                    }
                    Visit::Done => {}
                }
            }
        }
    }

    /// The tokens after an item's own label.
    fn named_by(&self, item: usize) -> Range<usize> {
        let Item { kind, ref tokens, .. } = self.items[item];
        tokens.start + if kind == ItemKind::Prelude { 1 } else { 2 }..tokens.end
    }

    fn read_once(&mut self, item: usize) {
        if !self.items[item].is_read && !self.diagnostics.is_full() {
            self.items[item].has_failed = self.read_item(item).is_err();
        }
    }

    pub(super) fn read_item(&mut self, item: usize) -> Parsed {
        self.items[item].is_read = true;
        self.enter(item);
        let (kind, label) = (self.items[item].kind, self.peek());
        let binding = kind.label().and_then(|_| self.labels.get(self.spelling(label))).copied();
        let (meaning, definition) = binding.map_or((Meaning::Missing, None), |it| (it.meaning, it.definition));
        self.at += usize::from(binding.is_some());
        let made = match (kind, meaning) {
            (ItemKind::Struct, _) => Meaning::Type(self.structure(label, definition)?),
            (ItemKind::Layout, _) => Meaning::Layout(self.layout()?),
            (ItemKind::Constant, _) => Meaning::Constant(self.expect(b'=').and_then(|()| self.constant())?),
            _ => self.fill(kind, meaning, label, definition).map(|()| meaning)?,
        };
        if binding.is_some() {
            self.labels.entry(self.spelling(label)).and_modify(|binding| binding.meaning = made);
        }
        if self.at < self.end { self.expected("the end of the line") } else { Ok(()) }
    }

    /// Reads an item that has its id already, or needs none.
    fn fill(&mut self, kind: ItemKind, meaning: Meaning, label: Token, definition: Option<DefinitionId>) -> Parsed {
        match (kind, meaning) {
            (_, Meaning::Type(ty)) => self.reference(ty),
            (_, Meaning::Value(id)) => self.prelude_inst(id, label),
            (_, Meaning::Global(id)) => self.global(id),
            (_, Meaning::Function(id)) => self.function(id, definition),
            (ItemKind::Language, _) => self.language(),
            (ItemKind::Api, _) => self.api(),
            (ItemKind::MemoryModel, _) => self.memory_model(),
            (ItemKind::Source, _) => self.source(),
            (ItemKind::Setup, _) => self.setup(),
            (ItemKind::Entry, _) => self.entry(),
            _ if label.kind == Kind::Word && KEYWORDS.iter().all(|(word, _)| *word != self.spelling(label)) => {
                self.unknown(label, "a kind of declaration", KEYWORDS.map(|(word, _)| word))
            }
            _ => self.expected("a declaration"),
        }
    }

    pub(super) fn check_unused(&mut self, label: Token) -> Parsed {
        let spelling = self.spelling(label);
        let Some(&Binding { span, .. }) = self.locals.get(spelling).or(self.labels.get(spelling)) else {
            return Ok(());
        };
        let error = Diagnostic::error(self.span(label), format!("`{spelling}` is defined twice"));
        let help = "things that share a name tell themselves apart by a number after it, as in `%sum.1`";
        self.report(error.label(span, "the other definition").help(help))
    }

    /// Reads a label of this kind, and gives what it stands for.
    pub(super) fn resolve(&mut self, kind: Kind, what: &str) -> Parsed<(Token, Meaning)> {
        let label = self.take(kind, what)?;
        let (spelling, span) = (self.spelling(label), self.span(label));
        let Some(&binding) = self.locals.get(spelling).or_else(|| self.labels.get(spelling)) else {
            return self.undefined(label);
        };
        if let (Some(index), Some(definition)) = (&mut self.index, binding.definition) {
            index.refer(span, definition);
        }
        if matches!(binding.meaning, Meaning::Missing) { Err(Failed) } else { Ok((label, binding.meaning)) }
    }

    fn undefined<T>(&mut self, label: Token) -> Parsed<T> {
        if self.diagnostics.is_full() {
            return Err(Failed);
        }
        let spelling = self.spelling(label);
        let known = self.locals.keys().chain(self.labels.keys()).copied();
        // One number is no likelier than another to be what was meant.
        let is_like = |other: &&str| other[..1] == spelling[..1] && !other.as_bytes()[1].is_ascii_digit();
        let mut known: Vec<&str> = known.filter(is_like).collect();
        known.compact_sort();
        let error = Diagnostic::error(self.span(label), format!("`{spelling}` is not defined here"));
        self.report(error.did_you_mean(closest(spelling, known)))
    }

    /// Adds a definition to the index, if there is one. `detail` covers the text that describes it.
    pub(super) fn define(
        &mut self,
        label: Token,
        kind: DefinitionKind,
        parent: Option<DefinitionId>,
        detail: Token,
    ) -> Option<DefinitionId> {
        let (spelling, span, detail) = (self.spelling(label), self.span(label), self.spelling(detail));
        let index = self.index.as_mut()?;
        let name = self.module.names.intern(spelling);
        let id = index.define(name, kind, span, detail.into());
        index.definitions[id].parent = parent;
        Some(id)
    }

    pub(super) fn set_scope(&mut self, definition: Option<DefinitionId>, scope: Span) {
        if let (Some(index), Some(definition)) = (&mut self.index, definition) {
            index.definitions[definition].scope = scope;
        }
    }
}
