//! Statements, and the state of the function body that they stand in.

use shadewright_base::index::DefinitionId;
use shadewright_base::{Diagnostic, Id, List, Span, limits};
use shadewright_front::flow::{Flow, Lower, Parts};
use shadewright_front::syntax::{Attribute, Condition, ExprId, Name, StmtId, StmtKind};
use shadewright_ir::eval::Fault;
use shadewright_ir::{Const, ConstructId, Hint, Op, Region, Stage, Type, Value};

use super::Lowering;
use super::declare::SignatureId;
use crate::language::{Feature, Keyword};
use crate::read::syntax::{DeclarationId, DeclarationKind};

#[derive(Debug, Default)]
pub(super) struct Body {
    pub(super) function: Option<SignatureId>,
    pub(super) definition: Option<DefinitionId>,
    /// The statement whose scope is the innermost.
    pub(super) scope: Span,
    /// Where that scope's default precisions start.
    pub(super) precision_mark: usize,
    pub(super) flow: Flow,
    pub(super) has_returned: bool,
    /// The expression that is a whole statement, and so may end the invocation.
    pub(super) statement: Option<ExprId>,
    is_too_large: bool,
}

impl Lowering<'_> {
    /// False once the module has passed a limit or no more errors would be shown.
    #[inline]
    pub(super) fn may_go_on(&mut self) -> bool {
        if self.b.module.insts.len() > limits::INSTRUCTIONS {
            self.give_up(format!("the shader has more than the limit of {} instructions", limits::INSTRUCTIONS));
        }
        !self.body.is_too_large && !self.diagnostics.is_full()
    }

    /// Runs `lower` in a scope that ends with `span`.
    pub(super) fn scoped<T>(&mut self, span: Span, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (self.body.scope, self.body.precision_mark);
        (self.body.scope, self.body.precision_mark) = (span, self.precisions.defaults.len());
        self.scopes.enter();
        let result = lower(self);
        self.scopes.leave();
        self.precisions.defaults.truncate(self.body.precision_mark);
        (self.body.scope, self.body.precision_mark) = outer;
        result
    }

    pub(super) fn statements(&mut self, list: List<StmtId>) {
        let unit = self.unit;
        unit.tree.stmt_lists[list].iter().for_each(|&id| self.statement(id));
    }

    /// GLSL defines how integers wrap, and leaves the other faults undefined without making them errors.
    pub(super) fn report_faults(&mut self) {
        for (span, _) in self.b.faults.drain(..).filter(|fault| fault.1 == Fault::DivisionByZero) {
            self.diagnostics.push(Diagnostic::warning(span, "division by zero"));
        }
    }

    fn for_regions(
        &mut self,
        id: ConstructId,
        init: Option<StmtId>,
        condition: Condition,
        step: Option<ExprId>,
        body: StmtId,
    ) -> [Region; 4] {
        let (init, ()) = self.region(|this| init.into_iter().for_each(|init| this.loop_init(init)));
        let (test, ()) = self.region(|this| {
            if let Some(go_on) = this.loop_condition(condition) {
                this.b.push(Op::Yield, Type::VOID, &[go_on], 0);
            }
        });
        // The step cannot see the body's variables, though the two share a scope.
        let (continuing, _) = self.region(|this| step.map(|step| this.operand(step)));
        let body = self.loop_body(id, |this| match this.unit.tree.stmts[body].kind {
            StmtKind::Block(list) if !this.dialect.has(Feature::LoopBodyScope) => this.statements(list),
            _ => this.statement(body),
        });
        [init, test, body, continuing]
    }

    fn loop_init(&mut self, id: StmtId) {
        match self.unit.tree.stmts[id].kind {
            StmtKind::Expr(expr) => _ = self.operand(expr),
            _ => self.statement(id),
        }
        if self.b.is_terminated() {
            self.fail(self.unit.tree.stmts[id].span, "a loop must start with a declaration or an expression");
        }
    }

    fn loop_condition(&mut self, condition: Condition) -> Option<Value> {
        match condition {
            Condition::None => None,
            Condition::Expr(expr) => Some(self.condition(expr)),
            Condition::Own(index) => {
                let id = DeclarationId::from_index(index as usize);
                self.declaration(id);
                let DeclarationKind::Variables(_, declarators) = self.unit.declarations[id].kind else { return None };
                let name = self.unit.declarators[declarators].first()?.name;
                let variable = self.name(name);
                let value = self.read(variable, name.span);
                Some(self.check_condition(value, name.span))
            }
        }
    }

    fn return_statement(&mut self, expr: Option<ExprId>, span: Span) {
        let result = self.result_type();
        let value = expr.map(|expr| (self.value(expr), self.span_of(expr)));
        self.body.has_returned = true;
        let value = match (value, result) {
            (None, Type::VOID | Type::ERROR) => None,
            (None, _) => Some(self.fail(span, format!("this function must return `{}`", self.type_name(result)))),
            (Some((value, _)), Type::VOID) if value == self.error => None,
            (Some((_, span)), Type::VOID) => Some(self.fail(span, "a `void` function cannot return a value")),
            (Some((value, span)), _) => {
                let converted = self.coerce(value, result, span);
                if converted != value && converted != self.error {
                    self.require(Feature::ReturnConversions, span);
                }
                Some(converted)
            }
        };
        self.b.span = span;
        self.b.push(Op::Return, Type::VOID, value.as_slice(), 0);
    }

    pub(super) fn jump(&mut self, keyword: Keyword, span: Span) {
        let (op, stage) = match keyword {
            Keyword::Demote => (Op::Demote, Stage::Fragment),
            Keyword::TerminateInvocation => (Op::Terminate, Stage::Fragment),
            Keyword::IgnoreIntersection => (Op::IgnoreIntersection, Stage::AnyHit),
            Keyword::TerminateRay => (Op::TerminateRay, Stage::AnyHit),
            _ => (Op::Discard, Stage::Fragment),
        };
        if self.dialect.stage != stage {
            self.fail(span, format!("this statement is only for {} shaders", stage.description()));
        }
        self.b.span = span;
        self.b.push(op, Type::VOID, &[], 0);
    }

    fn hint(&mut self, name: Name, is_loop: bool) -> Option<Hint> {
        self.require(Feature::ControlFlowAttributes, name.span).then_some(())?;
        let hint = match self.text(name.symbol) {
            "branch" => Some(Hint::DontFlatten),
            "loop" => Some(Hint::DontUnroll),
            word => Hint::from_name(word),
        };
        let hint = hint.filter(|hint| hint.is_for_loops() == is_loop);
        if hint.is_none() {
            let message = format!("`{}` is no attribute of this statement, and is ignored", self.text(name.symbol));
            self.diagnostics.push(Diagnostic::warning(name.span, message));
        }
        hint
    }
}

impl<'a> Lower<'a> for Lowering<'a> {
    fn parts(&mut self) -> Parts<'_, 'a> {
        Parts { b: &mut self.b, flow: &mut self.body.flow, tree: &self.unit.tree, diagnostics: self.diagnostics }
    }

    #[cold]
    fn give_up(&mut self, message: String) {
        if !std::mem::replace(&mut self.body.is_too_large, true) {
            self.fail(self.b.span, message);
        }
    }

    fn statement(&mut self, id: StmtId) {
        let statement = &self.unit.tree.stmts[id];
        if !self.may_go_on() {
            return;
        }
        self.steps.clear();
        let span = statement.span;
        match statement.kind {
            StmtKind::Error | StmtKind::Empty => {}
            StmtKind::Expr(expr) => {
                self.body.statement = Some(expr);
                self.operand(expr);
            }
            StmtKind::Own(index) => self.declaration(DeclarationId::from_index(index as usize)),
            StmtKind::Block(list) => self.scoped(span, |this| this.statements(list)),
            StmtKind::If { arms, otherwise } => self.if_chain(arms, otherwise),
            StmtKind::Switch { attributes, selector, body } => self.switch(attributes, selector, body, span),
            StmtKind::Label(_) => _ = self.fail(span, "a label must stand directly in a `switch`"),
            StmtKind::For { attributes, init, condition, step, body } => {
                let id = self.hinted(attributes, true);
                let regions = self.scoped(span, |this| this.for_regions(id, init, condition, step, body));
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
            StmtKind::Own(_) => self.scoped(self.unit.tree.stmts[id].span, |this| this.statement(id)),
            _ => self.statement(id),
        }
    }

    fn test(&mut self, id: ExprId) -> Value {
        self.condition(id)
    }

    fn label(&mut self, id: ExprId, selector: Type) -> Option<Const> {
        self.label_value(id, selector)
    }

    fn hinted(&mut self, attributes: List<Attribute>, is_loop: bool) -> ConstructId {
        let (unit, id) = (self.unit, self.b.new_construct());
        for &Attribute { name, arguments, .. } in &unit.tree.attributes[attributes] {
            let Some(hint) = self.hint(name, is_loop) else { continue };
            let count = match unit.tree.expr_lists[arguments] {
                [] if !hint.has_count() => Some(0),
                [count] if hint.has_count() => self.constant_u32(count, "a count"),
                _ => {
                    let takes = if hint.has_count() { "one argument" } else { "no argument" };
                    let message = format!("`{}` takes {takes}, and is ignored", self.text(name.symbol));
                    self.diagnostics.push(Diagnostic::warning(name.span, message));
                    None
                }
            };
            let hints = &mut self.b.module.constructs[id].hints;
            let why = match count {
                Some(0) if hint == Hint::IterationMultiple => "needs a count above zero",
                Some(_) if hints.iter().any(|earlier| earlier.0.excludes(hint)) => "repeats or contradicts another",
                _ => {
                    hints.extend(count.map(|count| (hint, count)));
                    continue;
                }
            };
            self.diagnostics.push(Diagnostic::warning(name.span, format!("this attribute {why}, and is ignored")));
        }
        id
    }
}
