//! `switch`: its flat list of labels and statements becomes a region for each group of labels.

use rustc_hash::FxHashMap;
use shadewright_base::{Diagnostic, List, Span, limits};
use shadewright_front::syntax::{Attribute, ExprId, StmtId, StmtKind};
use shadewright_ir::{Case, Const, InstId, Number, Op, Region, Scalar, Type};

use super::Lowering;
use crate::language::Feature;

#[derive(Default)]
struct Cases {
    regions: Vec<Region>,
    cases: Vec<Case>,
    seen: FxHashMap<Option<Const>, Span>,
    /// The variables and constants that later regions can see.
    hoisted: Vec<InstId>,
}

impl Lowering<'_> {
    pub(super) fn switch(&mut self, attributes: List<Attribute>, selector: ExprId, body: List<StmtId>, span: Span) {
        let (unit, id) = (self.unit, self.hinted(attributes, false));
        let mut value = self.value(selector);
        let ty = self.b.type_of(value);
        if ty != Type::ERROR && !(ty.is_scalar() && ty.component().is_some_and(Scalar::is_integer)) {
            value =
                self.fail(self.span_of(selector), format!("a `switch` needs an integer, not `{}`", self.type_name(ty)));
        }
        let outer = self.body.break_target.replace(id);
        let cases = self.scoped(span, |this| this.switch_body(&unit.tree.stmt_lists[body], this.b.type_of(value)));
        self.body.break_target = outer;
        if cases.cases.len() > limits::SWITCH_CASES {
            self.fail(span, format!("a `switch` has more than the limit of {} labels", limits::SWITCH_CASES));
        }
        cases.hoisted.into_iter().for_each(|inst| self.b.append(inst));
        if !cases.regions.is_empty() {
            self.b.module.constructs[id].cases = cases.cases;
            self.b.span = span;
            self.b.push_construct(Op::Switch, Type::VOID, &[value], id, &cases.regions);
        }
    }

    fn switch_body(&mut self, statements: &[StmtId], selector: Type) -> Cases {
        let stmts = &self.unit.tree.stmts;
        let is_label = |&id: &StmtId| matches!(stmts[id].kind, StmtKind::Label(_));
        let last_label = statements.iter().rposition(is_label).unwrap_or(0);
        let (mut cases, mut open) = (Cases::default(), None);
        for (position, &id) in statements.iter().enumerate() {
            match stmts[id].kind {
                StmtKind::Label(value) => {
                    if position == 0 || !is_label(&statements[position - 1]) {
                        if let Some(region) = open.take() {
                            self.b.push(Op::Fallthrough, Type::VOID, &[], 0);
                            cases.regions.push(self.close_region(region));
                        }
                        open = Some(self.open_region());
                    }
                    self.label(value, selector, stmts[id].span, &mut cases);
                }
                StmtKind::Error => {}
                _ if position == 0 => _ = self.fail(stmts[id].span, "a `switch` must start with a label"),
                StmtKind::Own(_) if position < last_label => {
                    self.body.hoisted = Some(cases.hoisted);
                    self.statement(id);
                    cases.hoisted = self.body.hoisted.take().unwrap_or_default();
                }
                _ => self.statement(id),
            }
        }
        if let Some(last) = statements.last().filter(|last| is_label(last)) {
            self.require(Feature::TrailingLabels, stmts[*last].span);
        }
        cases.regions.extend(open.map(|region| self.close_region(region)));
        cases
    }

    fn label(&mut self, expr: Option<ExprId>, selector: Type, span: Span, cases: &mut Cases) {
        let value = match expr.map(|expr| self.label_value(expr, selector)) {
            Some(None) => return,
            value => value.flatten(),
        };
        if let Some(earlier) = cases.seen.insert(value, span) {
            self.report(
                Diagnostic::error(span, "this label stands twice in the `switch`").label(earlier, "first here"),
            );
        }
        cases.cases.push(Case { value, region: cases.regions.len() as u32 });
    }

    fn label_value(&mut self, expr: ExprId, selector: Type) -> Option<Const> {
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
