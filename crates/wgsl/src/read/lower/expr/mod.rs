//! Expressions. Each gives a value, or a place that has not been read.

mod calls;
mod constructors;
mod conversions;
mod evaluate;
mod operators;
mod places;

pub(super) use calls::Call;
pub(super) use places::Place;
use shadewright_base::{Diagnostic, Id, Span};
use shadewright_ir::{Const, Number, Value};

use super::Lowerer;
use super::names::Meaning;
use crate::read::syntax::tree::{Expr, ExprId, ExprKind, LocalId};
use crate::read::types::Ty;
use crate::read::uniformity::{Collective, Role};

/// When a value is known. A `let` is never known early, whatever it was given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Phase {
    Const,
    Override,
    Runtime,
}

/// The value of a texture or sampler is the pointer to its handle.
#[derive(Clone, Copy, Debug)]
pub(super) struct Operand {
    pub(super) ty: Ty,
    pub(super) value: Value,
    pub(super) phase: Phase,
}

impl Operand {
    #[inline]
    pub(super) fn runtime(ty: impl Into<Ty>, value: impl Into<Value>) -> Self {
        Self { ty: ty.into(), value: value.into(), phase: Phase::Runtime }
    }

    #[inline]
    pub(super) fn constant(ty: impl Into<Ty>, value: Const) -> Self {
        Self { ty: ty.into(), value: value.into(), phase: Phase::Const }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Term {
    Value(Operand),
    Place(Place),
}

impl Lowerer<'_> {
    #[inline]
    pub(super) fn value(&mut self, expr: ExprId) -> Option<Operand> {
        match self.term(expr)? {
            Term::Value(operand) => Some(operand),
            Term::Place(place) => self.load(place, self.span(expr)),
        }
    }

    pub(super) fn term(&mut self, expr: ExprId) -> Option<Term> {
        let Expr { kind, span } = self.tree.exprs[expr];
        let operand = match kind {
            ExprKind::Literal(value) => Operand::constant(self.builder.module.constants.ty(value), value),
            ExprKind::Local(local) => return self.local(local, span),
            ExprKind::Path { base, steps } => return self.path(base, &self.tree.steps[steps], span),
            ExprKind::Prefix(prefix, operand) => return self.prefix(prefix, operand, span),
            ExprKind::Chain { first, rest } => self.chain(first, &self.tree.operations[rest])?,
            ExprKind::Call { .. } => self.call(expr, true)?,
            _ => return self.named(expr, span),
        };
        Some(Term::Value(operand))
    }

    #[inline]
    fn local(&mut self, local: LocalId, span: Span) -> Option<Term> {
        let mut skipped = self.body.iter().flat_map(|body| &body.skipped);
        match skipped.find(|(locals, _)| locals.contains(&local.index())) {
            None => self.locals[local],
            Some(&(_, jump)) => self.used_after_skip(local, span, jump),
        }
    }

    #[cold]
    fn used_after_skip(&mut self, local: LocalId, used: Span, jump: Span) -> Option<Term> {
        let name = self.tree.locals[local].name;
        let error = Diagnostic::error(jump, format!("this skips the declaration of `{}`", self.text(name.symbol)));
        self.report(error.label(name.span, "declared here").label(used, "and used in the `continuing` block"))
    }

    fn named(&mut self, expr: ExprId, span: Span) -> Option<Term> {
        let (name, arguments) = self.split_template(expr);
        let meaning = self.meaning(name)?;
        if matches!(meaning, Meaning::Value(_) | Meaning::Computed(..) | Meaning::Variable(_) | Meaning::Other) {
            self.count_template(name, arguments, 0, 0)?;
        }
        match meaning {
            Meaning::Value(operand) => Some(Term::Value(operand)),
            Meaning::Variable(global) => self.use_variable(global, span),
            Meaning::Computed(global, ty) => {
                self.builder.span = span;
                let value = self.builder.load(global.into());
                let name = self.builder.module.globals[global].name?;
                self.collectives.insert(value.as_inst()?, Collective::free(Role::Override, name));
                let default = self.defaults.get(&global.into()).copied();
                self.defaults.extend(default.map(|default| (value, default)));
                Some(Term::Value(Operand { ty, value, phase: Phase::Override }))
            }
            other => self.misused(name, other, "a value"),
        }
    }

    /// The value of an expression that must be known by a phase. `what` is the subject of the error.
    pub(super) fn early_value(&mut self, expr: ExprId, phase: Phase, what: &str) -> Option<Operand> {
        let operand = self.value(expr)?;
        self.check_phase(operand, phase, self.span(expr), what).map(|()| operand)
    }

    pub(super) fn check_phase(&mut self, operand: Operand, phase: Phase, span: Span, what: &str) -> Option<()> {
        let why = match operand.phase {
            known if known <= phase => return Some(()),
            Phase::Override => "depends on an `override`",
            _ => "is known only when the shader runs",
        };
        self.error(span, format!("{what} must be a constant expression, and this {why}"))
    }

    /// The value of an operand, if the language counts it as known: it is constant, or its overrides are fixed.
    #[inline]
    pub(super) fn known(&self, operand: Operand) -> Option<Const> {
        if operand.phase == Phase::Runtime { None } else { self.builder.module.as_const(operand.value) }
    }

    #[inline]
    pub(super) fn known_number(&self, operand: Operand) -> Option<Number> {
        self.builder.module.constants.as_number(self.known(operand)?)
    }
}
