//! What GLSL asks of a `switch`, its selector and its labels.

use shadewright_base::{List, Span};
use shadewright_front::flow::Lower;
use shadewright_front::syntax::{Attribute, ExprId, StmtId, StmtKind};
use shadewright_ir::{Const, Number, Type};

use super::Lowering;
use crate::language::Feature;

impl Lowering<'_> {
    pub(super) fn switch(&mut self, attributes: List<Attribute>, selector: ExprId, body: List<StmtId>, span: Span) {
        let (unit, id) = (self.unit, self.hinted(attributes, false));
        let mut value = self.value(selector);
        let ty = self.b.type_of(value);
        if ty != Type::ERROR && !ty.is_integer_scalar() {
            value =
                self.fail(self.span_of(selector), format!("a `switch` needs an integer, not `{}`", self.type_name(ty)));
        }
        let stmts = &unit.tree.stmts;
        if let Some(&last) =
            unit.tree.stmt_lists[body].last().filter(|&&id| matches!(stmts[id].kind, StmtKind::Label(_)))
        {
            self.require(Feature::TrailingLabels, stmts[last].span);
        }
        self.scoped(span, |this| this.switch_on(id, value, body, span));
    }

    pub(super) fn label_value(&mut self, expr: ExprId, selector: Type) -> Option<Const> {
        let number = self.constant_integer(expr, "a label")?;
        let scalar = selector.component()?;
        if !self.converts(number.scalar, scalar) && !self.converts(scalar, number.scalar) && !self.dialect.is_vulkan() {
            let (label, selector) = (self.type_name(Type::scalar(number.scalar)), self.type_name(selector));
            self.fail(self.span_of(expr), format!("the label is `{label}`, but the `switch` is on `{selector}`"));
        }
        let converted = Number::from_bits(scalar, number.integer() as u64);
        if scalar.bits() < number.scalar.bits() && converted.integer() != number.integer() {
            self.fail(self.span_of(expr), format!("the label is out of the range of `{}`", self.type_name(selector)));
        }
        Some(self.b.module.constants.number(converted))
    }
}
