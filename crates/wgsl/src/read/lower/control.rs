//! Branches, loops and jumps, and the behaviours that say where each statement can go on.

use rustc_hash::FxHashMap;
use shadewright_base::{Diagnostic, Id, Span, limits};
use shadewright_ir::{Case, ConstructId, Op, Region, Type, Value};
use smallvec::SmallVec;

use super::Lowerer;
use super::expr::{Operand, Phase};
use crate::read::syntax::tree::{Block, Branch, Clause, ExprId, ExprKind, StatementId};
use crate::read::types::Ty;

bitflags::bitflags! {
    /// The ways in which a statement can end. Conditions are not looked at.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(super) struct Behavior: u8 {
        const NEXT = 1 << 0;
        const BREAK = 1 << 1;
        const CONTINUE = 1 << 2;
        const RETURN = 1 << 3;
    }
}

impl Behavior {
    /// That of a loop or switch whose inside has this one.
    fn after_break(self) -> Behavior {
        if self.contains(Self::BREAK) { (self - Self::BREAK) | Self::NEXT } else { self }
    }
}

/// An open loop or switch.
#[derive(Clone, Copy, Debug)]
pub(super) struct Target {
    construct: ConstructId,
    is_loop: bool,
    is_continuing: bool,
    /// The first `continue`, and the first local that is declared after it.
    first_continue: Option<(Span, usize)>,
}

impl Lowerer<'_> {
    /// After an error it is some `bool`, so that the statement can still be checked.
    fn condition(&mut self, expr: ExprId) -> Value {
        let operand = self.value(expr).and_then(|it| self.coerce(it, Ty::BOOL, self.span(expr), "a condition"));
        operand.map_or_else(|| self.builder.bool(true), |operand| operand.value)
    }

    fn region(&mut self, block: Block) -> (Region, Behavior) {
        let open = self.builder.open();
        let behavior = self.block(block);
        (self.builder.close(open), behavior)
    }

    fn deepen(&mut self, levels: isize, span: Span) {
        // The rest is for `&&` and `||`, of which an expression nests at most so many.
        const MOST: usize = limits::CONTROL_FLOW_DEPTH - limits::NESTING;
        let Some(body) = &mut self.body else { return };
        body.depth = body.depth.saturating_add_signed(levels);
        if levels > 0 && body.depth == MOST {
            self.diagnostics
                .error(span, format!("control flow, with each `else if`, is nested {MOST} deep, which is the limit"));
        }
    }

    pub(super) fn if_statement(&mut self, branches: &[Branch], otherwise: Block, span: Span) -> Behavior {
        let (mut open, mut behavior) = (SmallVec::<[_; 2]>::new(), Behavior::empty());
        for (position, branch) in branches.iter().enumerate() {
            let span = if position == 0 { span } else { self.span(branch.condition) };
            self.deepen(1, span);
            let condition = self.condition(branch.condition);
            let (then, ends) = self.region(branch.body);
            behavior |= ends;
            open.push((span.to(self.span(branch.condition)), condition, then, self.builder.open()));
        }
        behavior |= self.block(otherwise);
        self.deepen(-(branches.len() as isize), span);
        while let Some((span, condition, then, otherwise)) = open.pop() {
            let (regions, construct) = ([then, self.builder.close(otherwise)], self.builder.new_construct());
            self.builder.span = span;
            self.builder.push_construct(Op::If, Type::VOID, &[condition], construct, &regions);
        }
        behavior
    }

    fn enter(&mut self, is_loop: bool, span: Span) -> ConstructId {
        self.deepen(1, span);
        let construct = self.builder.new_construct();
        if let Some(body) = &mut self.body {
            body.targets.push(Target { construct, is_loop, is_continuing: false, first_continue: None });
        }
        construct
    }

    fn leave(&mut self, span: Span) {
        self.deepen(-1, span);
        self.body.as_mut().and_then(|body| body.targets.pop());
        self.builder.span = span;
    }

    pub(super) fn switch(&mut self, selector: ExprId, clauses: &[Clause], span: Span) -> Behavior {
        let labels = self.labels(selector, clauses, span);
        let construct = self.enter(false, span);
        let (regions, ends): (Vec<Region>, Vec<Behavior>) =
            clauses.iter().map(|clause| self.region(clause.body)).unzip();
        self.leave(span.to(self.span(selector)));
        if let Some((selector, cases)) = labels {
            self.builder.module.constructs[construct].cases = cases;
            self.builder.push_construct(Op::Switch, Type::VOID, &[selector], construct, &regions);
        }
        if clauses.is_empty() { Behavior::NEXT } else { ends.into_iter().collect::<Behavior>().after_break() }
    }

    /// The selector and the labels, all of one type.
    #[inline(never)]
    fn labels(&mut self, selector: ExprId, clauses: &[Clause], span: Span) -> Option<(Value, Vec<Case>)> {
        let operand = self.value(selector)?;
        if !operand.ty.is_integer() {
            return self.error(
                self.span(selector),
                format!("a switch is on an `i32` or a `u32`, not {}", self.type_name(operand.ty)),
            );
        }
        let (mut ty, mut labels) = (operand.ty, Vec::<(u32, Span, Option<Operand>)>::new());
        for (clause, region) in clauses.iter().zip(0..) {
            for &label in &self.tree.expr_lists[clause.selectors] {
                let value = match self.tree.exprs[label].kind {
                    ExprKind::Default => None,
                    _ => Some(self.early_value(label, Phase::Const, "a case")?),
                };
                ty = value.map(|it| it.ty).filter(|&it| it.is_integer() && self.types.converts(ty, it)).unwrap_or(ty);
                labels.push((region, self.span(label), value));
            }
        }
        if labels.len() > limits::SWITCH_CASES {
            return self.error(span, format!("a switch has at most {} cases", limits::SWITCH_CASES));
        }
        let operand = self.coerce(operand, ty, self.span(selector), "the selector")?;
        let operand = self.concretize(operand, self.span(selector))?;
        let (mut seen, mut cases) = (FxHashMap::default(), Vec::with_capacity(labels.len()));
        for (region, span, label) in labels {
            let value = match label {
                Some(label) => Some(self.coerce(label, operand.ty, span, "this case").and_then(|it| self.known(it))?),
                None => None,
            };
            if let Some(first) = seen.insert(value, span) {
                return self
                    .report(Diagnostic::error(span, "the switch has this case twice").label(first, "first here"));
            }
            cases.push(Case { value, region });
        }
        if !seen.contains_key(&None) {
            return self.report(Diagnostic::error(span, "this switch has no `default`").help("add `default: {}`"));
        }
        Some((operand.value, cases))
    }

    pub(super) fn loop_statement(
        &mut self,
        init: Option<StatementId>,
        test: Option<ExprId>,
        [body, continuing]: [Block; 2],
        span: Span,
    ) -> Behavior {
        let construct = self.enter(true, span);
        let open = self.builder.open();
        init.map(|init| self.statement(init));
        let init = self.builder.close(open);
        let open = self.builder.open();
        if let Some(test) = test {
            let condition = self.condition(test);
            self.builder.push(Op::Yield, Type::VOID, &[condition], 0);
        }
        let test_region = self.builder.close(open);
        let (body, mut behavior) = self.region(body);
        let (continuing, ends) = self.continuing(continuing);
        let repeats = behavior.intersects(Behavior::NEXT | Behavior::CONTINUE);
        self.leave(test.map_or(span, |test| span.to(self.span(test))));
        // One that is never reached could use values that were dropped with the end of the body.
        let continuing = if repeats { continuing } else { Region::EMPTY };
        self.builder.push_construct(Op::Loop, Type::VOID, &[], construct, &[init, test_region, body, continuing]);
        behavior |= if behavior == Behavior::RETURN { Behavior::empty() } else { ends };
        behavior |= if test.is_some() { Behavior::BREAK } else { Behavior::empty() };
        let behavior = (behavior - Behavior::NEXT - Behavior::CONTINUE).after_break();
        if behavior.is_empty() && self.body.as_ref().is_some_and(|body| body.is_whole) {
            self.diagnostics
                .push(Diagnostic::error(span, "this loop never ends").help("it needs a `break` or a `return`"));
        }
        if behavior.is_empty() { Behavior::NEXT | Behavior::RETURN } else { behavior }
    }

    fn continuing(&mut self, block: Block) -> (Region, Behavior) {
        let Some(body) = &mut self.body else { return (Region::EMPTY, Behavior::NEXT) };
        let outer = body.skipped.len();
        if let Some(target) = body.targets.last_mut() {
            target.is_continuing = true;
            body.skipped.extend(target.first_continue.map(|(jump, first)| (first..body.next_local, jump)));
        }
        let lowered = self.region(block);
        self.body.iter_mut().for_each(|body| body.skipped.truncate(outer));
        lowered
    }

    pub(super) fn break_if(&mut self, condition: ExprId) -> Behavior {
        let value = self.condition(condition);
        self.builder.span = self.span(condition);
        self.builder.push(Op::BreakIf, Type::VOID, &[value], 0);
        Behavior::BREAK | Behavior::NEXT
    }

    fn jump(&mut self, op: Op, target: Target) {
        self.builder.push(op, Type::VOID, &[], target.construct.index() as u32);
    }

    pub(super) fn break_statement(&mut self, span: Span) -> Behavior {
        match self.body.as_ref().and_then(|body| body.targets.last().copied()) {
            Some(target) if !target.is_continuing => self.jump(Op::Break, target),
            Some(_) => self.diagnostics.error(span, "only `break if`, at its end, can leave a `continuing` block"),
            None => self.diagnostics.error(span, "`break` can stand only in a loop or a switch"),
        }
        Behavior::BREAK
    }

    pub(super) fn continue_statement(&mut self, span: Span) -> Behavior {
        let Some(body) = &mut self.body else { return Behavior::CONTINUE };
        match body.targets.iter_mut().rfind(|target| target.is_loop) {
            Some(target) if !target.is_continuing => {
                target.first_continue.get_or_insert((span, body.next_local));
                let target = *target;
                self.jump(Op::Continue, target);
            }
            Some(_) => self.diagnostics.error(span, "`continue` cannot stand in a `continuing` block"),
            None => self.diagnostics.error(span, "`continue` can stand only in a loop"),
        }
        Behavior::CONTINUE
    }

    pub(super) fn return_statement(&mut self, value: Option<ExprId>, span: Span) -> Option<()> {
        let body = self.body.as_ref()?;
        if body.targets.iter().any(|target| target.is_continuing) {
            return self.error(span, "`return` cannot stand in a `continuing` block");
        }
        let (result, is_entry) = (body.result, self.functions[body.function].stage.is_some());
        let operand = match value {
            None if result? == Ty::VOID => None,
            None => return self.error(span, format!("this function must return {}", self.type_name(result?))),
            Some(value) => {
                let operand = self.value(value)?;
                if result? == Ty::VOID {
                    return self.error(self.span(value), "this function has no `->`, so it returns no value");
                }
                Some(self.coerce(operand, result?, self.span(value), "the value that is returned")?)
            }
        };
        self.builder.span = span;
        if let Some(operand) = operand.filter(|_| is_entry) {
            self.write_outputs(operand)?;
        }
        self.builder.push(Op::Return, Type::VOID, operand.filter(|_| !is_entry).map(|it| it.value).as_slice(), 0);
        Some(())
    }
}
