//! Expressions. Each gives an [`Operand`]: a value, or a place that has not been read yet.

mod calls;
mod choices;
mod constructors;
mod conversions;
mod literals;
mod members;
mod operators;
mod overloads;
mod places;
mod references;

use shadewright_base::{Diagnostic, Span};
use shadewright_front::syntax::{ExprId, ExprKind, Name};
use shadewright_ir::{Number, Scalar, Type, Value};

pub(super) use calls::Argument;
pub(super) use places::{Place, Step};

use super::Lowering;
use super::names::{Entity, Wanted};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Operand {
    Value(Value),
    Place(Place),
}

impl From<Value> for Operand {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

impl Lowering<'_> {
    #[inline]
    pub(super) fn span_of(&self, id: ExprId) -> Span {
        self.unit.tree.exprs[id].span
    }

    #[inline]
    pub(super) fn type_of(&self, operand: &Operand) -> Type {
        match operand {
            Operand::Value(value) => self.b.type_of(*value),
            Operand::Place(place) => place.value_type(),
        }
    }

    pub(super) fn operand(&mut self, id: ExprId) -> Operand {
        let expr = &self.unit.tree.exprs[id];
        let span = expr.span;
        Operand::Value(match expr.kind {
            ExprKind::Name(symbol) => return self.name(Name { symbol, span }),
            ExprKind::Member(base, name) => return self.member(base, name, span),
            ExprKind::Index(base, Some(index)) => return self.subscript(base, index, span),
            ExprKind::Number(text) => self.number(text, span),
            ExprKind::Bool(value) => self.b.bool(value),
            ExprKind::Call(callee, arguments) => return self.call(id, callee, arguments),
            ExprKind::Binary(..) => self.binary_chain(id),
            ExprKind::Unary(op, operand) => self.unary(op, operand, span),
            ExprKind::Assign(op, target, value) => self.assignment(op, target, value, span),
            ExprKind::Conditional(condition, then, otherwise) => self.conditional(condition, then, otherwise, span),
            ExprKind::Error => self.error,
            ExprKind::Index(_, None) => self.fail(span, "expected an index between the brackets"),
            ExprKind::Own(_) => self.fail(span, "expected a value, found a type"),
            ExprKind::String(_) => self.fail(span, "a string can only be the format of `debugPrintfEXT`"),
            ExprKind::List(_) => self.fail(span, "braces can only stand in an initializer"),
        })
    }

    #[inline]
    pub(super) fn value(&mut self, id: ExprId) -> Value {
        let operand = self.operand(id);
        self.read(operand, self.span_of(id))
    }

    #[inline]
    pub(super) fn read(&mut self, operand: Operand, span: Span) -> Value {
        match operand {
            Operand::Value(value) => value,
            Operand::Place(place) => self.load(&place, span),
        }
    }

    #[inline]
    pub(super) fn name(&mut self, name: Name) -> Operand {
        match self.resolve(name) {
            Some(Entity::Variable(variable)) => Operand::Place(self.place_of(variable)),
            Some(Entity::Value(value)) => {
                self.runtime_marks += u32::from(!self.b.module.is_specializable(value));
                value.into()
            }
            Some(_) => self.misused(name, Wanted::Value).into(),
            None => self.builtin_variable(name).unwrap_or_else(|| self.unknown(name, Wanted::Value).into()),
        }
    }

    pub(super) fn condition(&mut self, id: ExprId) -> Value {
        let value = self.value(id);
        self.check_condition(value, self.span_of(id))
    }

    pub(super) fn check_condition(&mut self, value: Value, span: Span) -> Value {
        let ty = self.b.type_of(value);
        if ty == Type::BOOL || ty == Type::ERROR {
            return value;
        }
        let error = Diagnostic::error(span, format!("expected `bool`, found `{}`", self.type_name(ty)));
        self.report(match ty.component() {
            Some(Scalar::Bool) => error.help("use `any` or `all`"),
            Some(_) if ty.is_scalar() => error.help("compare it with zero"),
            _ => error,
        })
    }

    /// Lowers an expression, and says whether it is made of constants and specialization constants alone.
    pub(super) fn constant(&mut self, lower: impl FnOnce(&mut Self) -> Value) -> (Value, bool) {
        let marks = self.runtime_marks;
        let value = lower(self);
        (value, self.runtime_marks == marks)
    }

    /// `None` after an error. `what` is as in "a label".
    pub(super) fn constant_integer(&mut self, id: ExprId, what: &str) -> Option<Number> {
        let (value, is_constant) = self.constant(|this| this.value(id));
        let number = self.b.module.as_number(value).filter(|number| is_constant && number.scalar.is_integer());
        if number.is_none() && value != self.error {
            let is_specialized = self.b.module.is_specializable(value) && self.b.module.as_const(value).is_none();
            let must =
                if is_specialized { "cannot be a specialization constant" } else { "must be a constant integer" };
            self.fail(self.span_of(id), format!("{what} {must}"));
        }
        number
    }

    pub(super) fn constant_u32(&mut self, id: ExprId, what: &str) -> Option<u32> {
        let number = self.constant_integer(id, what)?.integer();
        let value = u32::try_from(number).ok().filter(|&value| value <= i32::MAX as u32);
        if value.is_none() {
            self.fail(self.span_of(id), format!("{what} cannot be {number}"));
        }
        value
    }
}
