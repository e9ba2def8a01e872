//! What the names that are not local stand for.

use shadewright_base::{Diagnostic, IdVec, Span, Symbol, closest};
use shadewright_ir::{FunctionId, GlobalId};

use super::Lowerer;
use super::expr::Operand;
use crate::language::{self, Access, AddressSpace, Generator, TexelFormat};
use crate::read::order::Order;
use crate::read::syntax::tree::{ExprId, ExprKind};
use crate::read::types::Ty;

#[derive(Clone, Copy, Debug)]
pub(super) enum Meaning {
    /// Its declaration is in error.
    Broken,
    Value(Operand),
    /// An override whose value takes code to work out, and so lies in a variable.
    Computed(GlobalId, Ty),
    Variable(GlobalId),
    Type(Ty),
    Function(FunctionId),
    Generator(Generator),
    Builtin(language::Function),
    Space(AddressSpace),
    Access(Access),
    Format(TexelFormat),
    /// A local, or an expression that is no name.
    Other,
}

impl Meaning {
    fn predeclared(name: &str) -> Option<Meaning> {
        (language::predeclared_type(name).map(Meaning::Generator))
            .or_else(|| language::function(name).map(Meaning::Builtin))
            .or_else(|| AddressSpace::from_name(name).map(Meaning::Space))
            .or_else(|| Access::from_name(name).map(Meaning::Access))
            .or_else(|| TexelFormat::from_name(name).map(Meaning::Format))
    }

    fn description(self) -> &'static str {
        match self {
            Meaning::Type(_) | Meaning::Generator(_) => "a type",
            Meaning::Function(_) | Meaning::Builtin(_) => "a function",
            Meaning::Variable(_) => "a variable",
            Meaning::Space(_) => "an address space",
            Meaning::Access(_) => "an access mode",
            Meaning::Format(_) => "a texel format",
            _ => "a value",
        }
    }
}

/// A module's own names hide the predeclared ones everywhere, even before they are lowered.
pub(super) fn declared(order: &Order) -> IdVec<Symbol, Option<Meaning>> {
    let mut meanings = IdVec::filled(None, order.by_name.len());
    for (symbol, _) in order.by_name.entries().filter(|(_, declaration)| declaration.is_some()) {
        meanings[symbol] = Some(Meaning::Broken);
    }
    meanings
}

impl<'a> Lowerer<'a> {
    /// Never [`Meaning::Broken`].
    #[inline]
    pub(super) fn meaning(&mut self, name: ExprId) -> Option<Meaning> {
        let ExprKind::Name(symbol) = self.tree.exprs[name].kind else { return Some(Meaning::Other) };
        match self.meanings[symbol] {
            Some(Meaning::Broken) => None,
            None => self.first_meaning(symbol, self.span(name)),
            known => known,
        }
    }

    fn first_meaning(&mut self, symbol: Symbol, span: Span) -> Option<Meaning> {
        self.meanings[symbol] = Meaning::predeclared(self.text(symbol));
        self.meanings[symbol].or_else(|| self.unknown(symbol, span))
    }

    #[cold]
    fn unknown(&mut self, symbol: Symbol, span: Span) -> Option<Meaning> {
        let name = self.text(symbol);
        let locals = self.tree.locals.iter().filter(|local| (local.scope.start..local.scope.end).contains(&span.start));
        let others = self.meanings.entries().filter(|(_, meaning)| meaning.is_some()).map(|(symbol, _)| symbol);
        let known = locals.map(|local| local.name.symbol).chain(others).map(|symbol| self.text(symbol));
        let near = language::counterpart(name).or_else(|| closest(name, known));
        self.report(Diagnostic::error(span, format!("`{name}` is not declared")).did_you_mean(near))
    }

    /// An expression as a name and its template list, which may be empty.
    #[inline]
    pub(super) fn split_template(&self, expr: ExprId) -> (ExprId, &'a [ExprId]) {
        match self.tree.exprs[expr].kind {
            ExprKind::Templated { name, arguments } => (name, &self.tree.expr_lists[arguments]),
            _ => (expr, &[]),
        }
    }

    #[cold]
    pub(super) fn misused<T>(&mut self, name: ExprId, meaning: Meaning, wanted: &str) -> Option<T> {
        let is_name = matches!(self.tree.exprs[name].kind, ExprKind::Name(_) | ExprKind::Local(_));
        let subject = if is_name { self.quote(self.span(name)) } else { "this".into() };
        self.error(self.span(name), format!("{subject} is {}, not {wanted}", meaning.description()))
    }

    pub(super) fn bind(&mut self, symbol: Symbol, meaning: Option<Meaning>) {
        self.meanings[symbol] = meaning.or(Some(Meaning::Broken));
    }
}
