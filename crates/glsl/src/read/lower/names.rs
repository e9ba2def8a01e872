//! Declaring names and finding them again, with the index of definitions and uses kept in step.

use shadewright_base::index::{DefinitionId, DefinitionKind};
use shadewright_base::{Diagnostic, Span, Symbol, closest};
use shadewright_front::syntax::Name;
use shadewright_ir::{Memory, Type, Value};

use super::Lowering;
use super::declare::OverloadSetId;
use crate::language::{Entry, GateId, Meaning, Word};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Binding {
    pub(super) entity: Entity,
    pub(super) span: Span,
    pub(super) definition: Option<DefinitionId>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Entity {
    Variable(Variable),
    /// A constant, a parameter that is never written, or a variable whose declaration is in error.
    Value(Value),
    Type(Type),
    Functions(OverloadSetId),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Variable {
    pub(super) pointer: Value,
    /// For a member of a block that has no instance name.
    pub(super) member: Option<u32>,
    pub(super) memory: Memory,
}

impl Variable {
    pub(super) fn new(pointer: impl Into<Value>, memory: Memory) -> Self {
        Self { pointer: pointer.into(), member: None, memory }
    }
}

/// What a name was expected to be, for the message and the suggestions if it is unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Wanted {
    Value,
    Type,
    Function,
}

impl Wanted {
    fn noun(self) -> &'static str {
        match self {
            Self::Value => "variable",
            Self::Type => "type",
            Self::Function => "function",
        }
    }
}

/// Looking for a near name takes time in proportion to all names, so only the first few mistakes get it.
const SUGGESTIONS: usize = 20;

impl Lowering<'_> {
    /// Declares a name in the innermost scope, and enters it in the index.
    pub(super) fn declare(&mut self, name: Name, entity: Entity, kind: DefinitionKind, ty: Type) {
        let definition = if self.index.is_some() { self.define_entity(name, entity, kind, ty) } else { None };
        self.bind(name, entity, definition);
    }

    pub(super) fn bind(&mut self, name: Name, entity: Entity, definition: Option<DefinitionId>) {
        let block = || self.interface.block_spans.get(&name.symbol).copied().filter(|_| self.scopes.is_outermost());
        if let Some(earlier) = self.scopes.find_here(name.symbol).map(|earlier| earlier.span).or_else(block) {
            self.redeclared(name, earlier);
        }
        self.check_name(name);
        self.scopes.declare(name.symbol, Binding { entity, span: name.span, definition });
    }

    #[cold]
    pub(super) fn redeclared(&mut self, name: Name, earlier: Span) {
        let error = Diagnostic::error(name.span, format!("`{}` is declared twice", self.text(name.symbol)));
        self.report(error.label(earlier, "first declared here"));
    }

    pub(super) fn is_reserved(&self, name: Name) -> bool {
        self.text(name.symbol).starts_with("gl_")
    }

    pub(super) fn check_name(&mut self, name: Name) {
        if self.is_reserved(name) {
            self.fail(name.span, format!("`{}` starts with `gl_`, which is reserved", self.text(name.symbol)));
        }
    }

    /// What the user declared under this name.
    #[inline]
    pub(super) fn entity(&self, symbol: Symbol) -> Option<Entity> {
        self.scopes.find(symbol).map(|binding| binding.entity)
    }

    /// As [`entity`](Self::entity), for a use that the index is to know of.
    #[inline]
    pub(super) fn resolve(&mut self, name: Name) -> Option<Entity> {
        let binding = *self.scopes.find(name.symbol)?;
        self.refer(name.span, binding.definition);
        Some(binding.entity)
    }

    /// Reports a name that is declared, but is not what is wanted.
    #[cold]
    pub(super) fn misused(&mut self, name: Name, wanted: Wanted) -> Value {
        let Some(&Binding { entity, span, .. }) = self.scopes.find(name.symbol) else { return self.error };
        let what = match entity {
            Entity::Value(value) if value == self.error => return value,
            Entity::Variable(_) | Entity::Value(_) => Wanted::Value,
            Entity::Type(_) => Wanted::Type,
            Entity::Functions(_) => Wanted::Function,
        };
        let message = format!("`{}` is a {}, not a {}", self.text(name.symbol), what.noun(), wanted.noun());
        self.report(Diagnostic::error(name.span, message).label(span, "declared here"))
    }

    /// Reports a name that means nothing here: with the version that has it, or with the name that was meant.
    #[cold]
    pub(super) fn unknown(&mut self, name: Name, wanted: Wanted) -> Value {
        if !self.excused.insert(name.symbol) {
            return self.error;
        }
        let (dialect, word) = (self.dialect, self.word(name.symbol));
        let gates = self.meanings(name.symbol).iter().flat_map(|meaning| match *meaning {
            Meaning::Word(gate, Word::Type(_) | Word::Keyword(_)) => vec![gate],
            Meaning::Variable(gate, _) if wanted == Wanted::Value => vec![gate],
            Meaning::Function(rows) if wanted == Wanted::Function => rows.get().iter().map(|row| row.gate).collect(),
            _ => Vec::new(),
        });
        let closed: Vec<GateId> = gates.filter(|&gate| !dialect.opens(gate)).collect();
        let quoted = format!("`{}`", self.text(name.symbol));
        let error = |message| Diagnostic::error(name.span, message);
        let error = match (word, closed.iter().find(|&&gate| dialect.is_near(gate)).or(closed.first())) {
            (Word::Type(_), _) => error(format!("{quoted} is a type, not a {}", wanted.noun())),
            (Word::Keyword(_), _) | (Word::Reserved, None) => error(format!("{quoted} is a reserved word")),
            (_, Some(&gate)) => dialect.refusal(gate, &quoted, name.span),
            (_, None) => {
                error(format!("unknown {} {quoted}", wanted.noun())).did_you_mean(self.near_name(name.symbol, wanted))
            }
        };
        self.report(error)
    }

    fn near_name(&self, symbol: Symbol, wanted: Wanted) -> Option<&str> {
        if self.diagnostics.error_count() > SUGGESTIONS {
            return None;
        }
        let own = self.scopes.visible().filter(|(_, binding)| match binding.entity {
            Entity::Variable(_) | Entity::Value(_) => wanted == Wanted::Value,
            Entity::Type(_) => wanted != Wanted::Value,
            Entity::Functions(_) => wanted == Wanted::Function,
        });
        let opens = |gate| self.dialect.opens(gate);
        let fits = |meaning: &Meaning| match *meaning {
            Meaning::Word(gate, Word::Type(_)) => wanted != Wanted::Value && opens(gate),
            Meaning::Variable(gate, _) => wanted == Wanted::Value && opens(gate),
            Meaning::Function(rows) => wanted == Wanted::Function && rows.get().iter().any(|row| opens(row.gate)),
            _ => false,
        };
        let builtin = Entry::all().iter().filter(|entry| entry.meanings().iter().any(fits)).map(|entry| entry.name());
        closest(self.text(symbol), own.map(|(name, _)| self.text(name)).chain(builtin))
    }
}
