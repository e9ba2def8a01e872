//! The table of macros, indexed by symbol.

use shadewright_base::index::DefinitionId;
use shadewright_base::{IdVec, Interner, List, Pool, Span, Symbol, define_id};

use super::Dialect;
use crate::Token;

define_id! {
    pub(super) MacroId
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum MacroKind {
    Object,
    Function,
    /// A function macro whose last parameter takes all the arguments that are left.
    Variadic,
    Line,
    File,
    /// A value that the language gives.
    Predefined(i64),
}

#[derive(Clone, Copy)]
pub(super) struct Macro {
    pub(super) name: Symbol,
    pub(super) kind: MacroKind,
    /// The name in the `#define`, or [`Span::NONE`] if there is none.
    pub(super) span: Span,
    pub(super) parameters: List<Symbol>,
    pub(super) body: List<Piece>,
    pub(super) body_span: Span,
    /// Whether its expansion is being read, where its name is no macro.
    pub(super) is_active: bool,
    pub(super) definition: Option<DefinitionId>,
    /// Kept only for the index.
    pub(super) was_expanded: bool,
}

impl Macro {
    pub(super) fn new(name: Symbol, kind: MacroKind, span: Span) -> Self {
        let (parameters, body) = (List::EMPTY, List::EMPTY);
        let (body_span, is_active, definition, was_expanded) = Default::default();
        Self { name, kind, span, parameters, body, body_span, is_active, definition, was_expanded }
    }
}

/// A token of a macro's body. The operators `#` and `##` are folded into their operands.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub(super) token: Token,
    pub(super) role: Role,
    /// Whether `##` comes before it.
    pub(super) is_pasted: bool,
}

/// What takes the place of a piece. The numbers are those of parameters.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Itself,
    Expanded(u8),
    /// An operand of `##`.
    Unexpanded(u8),
    /// The operand of `#`.
    Quoted(u8),
}

#[derive(Clone, Copy, Default)]
enum Meaning {
    /// It may yet turn out to be predefined.
    #[default]
    Unknown,
    Plain,
    Macro(MacroId),
}

/// Macros are never removed from `all`, so one can be undefined in the middle of its own arguments.
#[derive(Default)]
pub(super) struct Macros {
    pub(super) all: IdVec<MacroId, Macro>,
    pub(super) parameters: Pool<Symbol>,
    pub(super) pieces: Pool<Piece>,
    meanings: IdVec<Symbol, Meaning>,
    /// The names that the dialect has been asked about.
    asked: Vec<Symbol>,
}

impl Macros {
    pub(super) fn new(likely_names: usize) -> Self {
        Self { meanings: IdVec::filled(Meaning::Unknown, likely_names), ..Self::default() }
    }

    /// Whether a name is already known to be no macro.
    #[inline(always)]
    pub(super) fn is_plain(&self, name: Symbol) -> bool {
        matches!(self.meanings.get(name), Some(Meaning::Plain))
    }

    #[inline]
    pub(super) fn is_active(&self, name: Symbol) -> bool {
        matches!(self.meanings.get(name), Some(&Meaning::Macro(id)) if self.all[id].is_active)
    }

    #[inline]
    pub(super) fn find(&mut self, name: Symbol, names: &Interner, dialect: &dyn Dialect) -> Option<MacroId> {
        match *self.meanings.entry(name) {
            Meaning::Plain => None,
            Meaning::Macro(id) => Some(id),
            Meaning::Unknown => self.first_meeting(name, &names[name], dialect),
        }
    }

    fn first_meeting(&mut self, name: Symbol, text: &str, dialect: &dyn Dialect) -> Option<MacroId> {
        self.meanings[name] = Meaning::Plain;
        if !matches!(text.as_bytes(), [b'A'..=b'Z' | b'_', ..]) {
            return None;
        }
        let kind = match text {
            "__LINE__" => MacroKind::Line,
            "__FILE__" => MacroKind::File,
            _ => {
                self.asked.push(name);
                MacroKind::Predefined(dialect.predefined(text)?)
            }
        };
        Some(self.define(Macro::new(name, kind, Span::NONE)))
    }

    pub(super) fn define(&mut self, definition: Macro) -> MacroId {
        let id = self.all.push(definition);
        *self.meanings.entry(definition.name) = Meaning::Macro(id);
        id
    }

    pub(super) fn undefine(&mut self, name: Symbol) {
        *self.meanings.entry(name) = Meaning::Plain;
    }

    /// Drops the dialect's answers, which depend on the version.
    pub(super) fn forget_predefined(&mut self) {
        for name in self.asked.drain(..) {
            if !matches!(self.meanings[name], Meaning::Macro(id) if !self.all[id].span.is_none()) {
                self.meanings[name] = Meaning::Unknown;
            }
        }
    }
}
