//! Statements, and the state of the function body that they stand in.

use shadewright_base::index::DefinitionId;
use shadewright_base::{Diagnostic, Id, List, Span};
use shadewright_front::flow::{Flow, Lower, Parts};
use shadewright_front::syntax::{Attribute, Condition, ExprId, ExprKind, StmtId, StmtKind};
use shadewright_ir::{Const, Construct, ConstructId, Hint, Number, Op, Region, Type, Value};

use super::Lowering;
use super::declare::SignatureId;
use super::types::{Base, RecordId, Ty};
use crate::read::syntax::{DeclarationId, Own};

#[derive(Debug, Default)]
pub(super) struct Body {
    pub(super) function: Option<SignatureId>,
    pub(super) definition: Option<DefinitionId>,
    /// The struct of a method, and the pointer to it.
    pub(super) this: Option<(RecordId, Value)>,
    /// The statement whose scope is the innermost.
    pub(super) scope: Span,
    pub(super) flow: Flow,
    pub(super) has_returned: bool,
    pub(super) has_lasting_inits: bool,
}

impl Lowering<'_> {
    /// Runs `lower` in a scope that ends with `span`.
    pub(super) fn scoped<T>(&mut self, span: Span, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (std::mem::replace(&mut self.body.scope, span), self.names.context);
        self.names.context.is_in_block = true;
        self.names.locals.enter();
        let result = lower(self);
        self.names.locals.leave();
        (self.body.scope, self.names.context) = outer;
        result
    }

    pub(super) fn statements(&mut self, list: List<StmtId>) {
        let unit = self.unit;
        unit.tree.stmt_lists[list].iter().for_each(|&id| self.statement(id));
    }

    fn for_loop(
        &mut self,
        id: ConstructId,
        init: Option<StmtId>,
        condition: Condition,
        step: Option<ExprId>,
        body: StmtId,
    ) -> [Region; 4] {
        let (init, ()) = self.region(|this| init.into_iter().for_each(|init| this.statement(init)));
        let (test, ()) = self.region(|this| {
            if let Condition::Expr(condition) = condition {
                let go_on = this.test(condition);
                this.b.push(Op::Yield, Type::VOID, &[go_on], 0);
            }
        });
        let (continuing, _) = self.region(|this| step.map(|step| this.operand(step)));
        [init, test, self.loop_body(id, |this| this.branch(body)), continuing]
    }

    fn switch(&mut self, attributes: List<Attribute>, selector: ExprId, body: List<StmtId>, span: Span) {
        let (unit, id, operand) = (self.unit, self.hinted(attributes, false), self.operand(selector));
        let value = match self.types.arithmetic(operand.ty) {
            Some(num) if num.lanes() == 1 => {
                let base = if num.base.is_integer() { num.base.concrete() } else { Base::I32 };
                self.cast(operand, Ty::scalar(base), span)
            }
            _ if operand.ty == Ty::Error => self.error,
            _ => {
                self.fail(
                    self.span_of(selector),
                    format!("a `switch` needs an integer, not `{}`", self.type_name(operand.ty)),
                );
                self.error
            }
        };
        match unit.tree.stmt_lists[body].last().map(|&last| unit.tree.stmts[last]) {
            Some(last) if matches!(last.kind, StmtKind::Label(_)) => {
                _ = self.fail(last.span, "a label needs a statement after it")
            }
            None => _ = self.fail(span, "a `switch` needs a label"),
            _ => {}
        }
        self.scoped(span, |this| this.switch_on(id, value, body, span));
    }

    fn return_statement(&mut self, expr: Option<ExprId>, span: Span) {
        let result = self.body.function.map_or(Ty::Error, |id| self.functions.signatures[id].result);
        self.body.has_returned = true;
        let value = match (expr, result) {
            (None, Ty::Void | Ty::Error) => None,
            (None, _) => self.refuse(span, format!("this function must return `{}`", self.type_name(result))),
            (Some(expr), Ty::Void) => match self.operand(expr).ty {
                Ty::Void | Ty::Error => None,
                _ => self.refuse(self.span_of(expr), "a `void` function cannot return a value"),
            },
            (Some(expr), _) => Some(self.value_as(expr, result)),
        };
        self.b.span = span;
        self.b.push(Op::Return, Type::VOID, value.as_slice(), 0);
    }

    /// As DXC has it, a pixel goes on as a helper where Vulkan is sure to have those.
    pub(super) fn discard(&mut self) {
        let has_helpers = self.options.spirv_version >= (1, 6) || self.settings.discard_demotes;
        self.b.push(if has_helpers { Op::Demote } else { Op::Discard }, Type::VOID, &[], 0);
    }

    /// Appends `if (condition) { then }`.
    pub(super) fn when(&mut self, condition: Value, then: impl FnOnce(&mut Self)) {
        let ((region, ()), id) = (self.region(then), self.b.new_construct());
        self.b.push_construct(Op::If, Type::VOID, &[condition], id, &[region, Region::EMPTY]);
    }

    fn declares(&self, id: ExprId) -> bool {
        matches!(self.unit.tree.exprs[id].kind, ExprKind::Own(own) if matches!(self.unit.owns[own as usize], Own::Declared(..)))
    }
}

impl<'a> Lower<'a> for Lowering<'a> {
    const DROPS_DEAD_BRANCHES: bool = true;

    fn parts(&mut self) -> Parts<'_, 'a> {
        Parts { b: &mut self.b, flow: &mut self.body.flow, tree: &self.unit.tree, diagnostics: self.diagnostics }
    }

    #[cold]
    fn give_up(&mut self, message: String) {
        if !std::mem::replace(&mut self.is_too_large, true) {
            self.diagnostics.error(self.b.span, message);
        }
    }

    fn statement(&mut self, id: StmtId) {
        let (unit, statement) = (self.unit, self.unit.tree.stmts[id]);
        if !self.may_go_on() {
            return;
        }
        self.steps.clear();
        let span = statement.span;
        self.b.span = span;
        match statement.kind {
            StmtKind::Error | StmtKind::Empty => {}
            StmtKind::Expr(expr) => _ = self.operand(expr),
            StmtKind::Own(index) => self.declaration(DeclarationId::from_index(index as usize)),
            StmtKind::Block(list) => self.scoped(span, |this| this.statements(list)),
            StmtKind::If { arms, otherwise } if unit.tree.arms[arms].iter().any(|arm| self.declares(arm.condition)) => {
                self.scoped(span, |this| this.if_chain(arms, otherwise));
            }
            StmtKind::If { arms, otherwise } => self.if_chain(arms, otherwise),
            StmtKind::Switch { attributes, selector, body } => {
                self.scoped(span, |this| this.switch(attributes, selector, body, span))
            }
            StmtKind::Label(_) => _ = self.fail(span, "a label must stand directly in a `switch`"),
            StmtKind::For { attributes, mut init, condition, step, body } => {
                let id = self.hinted(attributes, true);
                let lasting = init.take_if(|_| self.settings.is_2018);
                let lasting = lasting.map(|init| self.region(|this| this.lasting_init(init, span)).0);
                let mut regions = self.scoped(span, |this| this.for_loop(id, init, condition, step, body));
                if let Some(init) = lasting {
                    regions[Construct::INIT] = init;
                    self.body.has_lasting_inits = true;
                }
                self.b.span = span;
                self.b.push_construct(Op::Loop, Type::VOID, &[], id, &regions);
            }
            StmtKind::DoWhile { attributes, body, condition } => self.do_while(attributes, body, condition, span),
            StmtKind::Break => self.leave(Op::Break, span),
            StmtKind::Continue => self.leave(Op::Continue, span),
            StmtKind::Return(value) => self.return_statement(value, span),
        }
    }

    fn branch(&mut self, id: StmtId) {
        match self.unit.tree.stmts[id].kind {
            StmtKind::Own(_) | StmtKind::For { .. } => {
                self.scoped(self.unit.tree.stmts[id].span, |this| this.statement(id))
            }
            _ => self.statement(id),
        }
    }

    fn test(&mut self, id: ExprId) -> Value {
        let (operand, span) = (self.operand(id), self.span_of(id));
        if operand.ty != Ty::Error && self.types.arithmetic(operand.ty).is_none_or(|num| num.lanes() != 1) {
            let error =
                Diagnostic::error(span, format!("a condition must be a scalar, not `{}`", self.type_name(operand.ty)));
            self.report(if operand.ty.num().is_some() { error.help("use `any` or `all`") } else { error });
            return self.error;
        }
        self.coerce(operand, Ty::BOOL, span)
    }

    fn label(&mut self, id: ExprId, selector: Type) -> Option<Const> {
        let number = self.constant_integer(id, "a label")?;
        Some(self.b.module.constants.number(Number::from_bits(selector.component()?, number as u64)))
    }

    fn hinted(&mut self, attributes: List<Attribute>, is_loop: bool) -> ConstructId {
        let (unit, id) = (self.unit, self.b.new_construct());
        for &Attribute { name, arguments, .. } in &unit.tree.attributes[attributes] {
            let hint = match (self.text(name.symbol).to_ascii_lowercase().as_str(), is_loop) {
                ("unroll", true) => Hint::Unroll,
                ("loop" | "fastopt", true) => Hint::DontUnroll,
                ("branch", false) => Hint::DontFlatten,
                ("flatten", false) => Hint::Flatten,
                ("allow_uav_condition", true) | ("forcecase" | "call", false) => continue,
                _ => {
                    self.warn(
                        name.span,
                        format!("`{}` is no attribute of this statement, and is ignored", self.text(name.symbol)),
                    );
                    continue;
                }
            };
            unit.tree.expr_lists[arguments].iter().for_each(|&count| _ = self.constant_integer(count, "a count"));
            match self.b.module.constructs[id].hints.first() {
                None => self.b.module.constructs[id].hints.push((hint, 0)),
                Some(earlier) if earlier.0 == hint => {}
                Some(_) => _ = self.fail(name.span, "this attribute contradicts the one before it"),
            }
        }
        id
    }
}
