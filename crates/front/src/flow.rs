//! Branches, loops and switches, from the shared tree into the IR's regions.

use rustc_hash::FxHashMap;
use shadewright_base::{Diagnostic, Diagnostics, Id, List, Span, limits};
use shadewright_ir::{Builder, Case, Const, ConstructId, InstId, Op, OpenRegion, Region, Type, Value};
use smallvec::SmallVec;

use crate::syntax::{Arm, Attribute, ExprId, StmtId, StmtKind, Tree};

/// Where in a function's control flow the statement at hand is.
#[derive(Debug, Default)]
pub struct Flow {
    /// How many constructs are open.
    pub depth: usize,
    /// Set for a declaration that a later label of its switch can see: it gathers what must stand before the switch.
    pub hoisted: Option<Vec<InstId>>,
    break_target: Option<ConstructId>,
    continue_target: Option<ConstructId>,
}

/// What a language's lowering lends to the shared code.
pub struct Parts<'p, 'a> {
    pub b: &'p mut Builder<'a>,
    pub flow: &'p mut Flow,
    pub tree: &'a Tree,
    pub diagnostics: &'p mut Diagnostics,
}

#[derive(Default)]
struct Cases {
    regions: Vec<Region>,
    cases: Vec<Case>,
    seen: FxHashMap<Option<Const>, Span>,
    /// The variables and constants that later regions can see.
    hoisted: Vec<InstId>,
}

/// A language gives the first seven, and gets the rest.
pub trait Lower<'a>: Sized {
    /// Whether the branch that a constant condition rules out is dropped, so that it may hold what its stage lacks.
    const DROPS_DEAD_BRANCHES: bool = false;

    fn parts(&mut self) -> Parts<'_, 'a>;

    /// Reports that a limit was passed, and lowers no more.
    fn give_up(&mut self, message: String);

    fn statement(&mut self, id: StmtId);

    /// The statement of a branch, which has a scope of its own even without braces.
    fn branch(&mut self, id: StmtId);

    /// A condition, as a `bool` or a value in error.
    fn test(&mut self, id: ExprId) -> Value;

    /// A label's value, in the type of the selector.
    fn label(&mut self, id: ExprId, selector: Type) -> Option<Const>;

    /// A new construct, with the hints that its attributes give.
    fn hinted(&mut self, attributes: List<Attribute>, is_loop: bool) -> ConstructId;

    fn open_region(&mut self) -> OpenRegion {
        self.parts().flow.depth += 1;
        if self.parts().flow.depth >= limits::CONTROL_FLOW_DEPTH {
            self.give_up(format!("control flow is deeper than the limit of {} levels", limits::CONTROL_FLOW_DEPTH));
        }
        self.parts().b.open()
    }

    fn close_region(&mut self, open: OpenRegion) -> Region {
        let Parts { b, flow, .. } = self.parts();
        flow.depth -= 1;
        b.close(open)
    }

    fn region<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> (Region, T) {
        let open = self.open_region();
        let result = lower(self);
        (self.close_region(open), result)
    }

    fn if_chain(&mut self, arms: List<Arm>, otherwise: Option<StmtId>) {
        let tree = self.parts().tree;
        let mut open = SmallVec::<[_; 4]>::new();
        for arm in &tree.arms[arms] {
            let condition = self.test(arm.condition);
            let (then, ()) = self.region(|this| this.branch(arm.body));
            open.push((arm, condition, then, self.open_region()));
        }
        if let Some(otherwise) = otherwise {
            self.branch(otherwise);
        }
        while let Some((arm, condition, then, rest)) = open.pop() {
            let (mut regions, id) = ([then, self.close_region(rest)], self.hinted(arm.attributes, false));
            let b = self.parts().b;
            if let Some(number) = b.module.as_number(condition).filter(|_| Self::DROPS_DEAD_BRANCHES) {
                regions[usize::from(number.bits != 0)] = Region::EMPTY;
            }
            b.span = tree.exprs[arm.condition].span;
            b.push_construct(Op::If, Type::VOID, &[condition], id, &regions);
        }
    }

    fn do_while(&mut self, attributes: List<Attribute>, body: StmtId, condition: ExprId, span: Span) {
        let id = self.hinted(attributes, true);
        let body = self.loop_body(id, |this| this.branch(body));
        let (continuing, ()) = self.region(|this| {
            let (go_on, b) = (this.test(condition), this.parts().b);
            let stop = if b.type_of(go_on) == Type::ERROR { go_on } else { b.emit(Op::Not, Type::BOOL, &[go_on]) };
            b.push(Op::BreakIf, Type::VOID, &[stop], 0);
        });
        let b = self.parts().b;
        b.span = span;
        b.push_construct(Op::Loop, Type::VOID, &[], id, &[Region::EMPTY, Region::EMPTY, body, continuing]);
    }

    fn loop_body(&mut self, id: ConstructId, lower: impl FnOnce(&mut Self)) -> Region {
        let flow = self.parts().flow;
        let outer = (flow.break_target.replace(id), flow.continue_target.replace(id));
        let (region, ()) = self.region(lower);
        let flow = self.parts().flow;
        (flow.break_target, flow.continue_target) = outer;
        region
    }

    /// `break` or `continue`.
    fn leave(&mut self, op: Op, span: Span) {
        let Parts { b, flow, diagnostics, .. } = self.parts();
        b.span = span;
        match if op == Op::Break { flow.break_target } else { flow.continue_target } {
            Some(target) => _ = b.push(op, Type::VOID, &[], target.index() as u32),
            None if op == Op::Break => diagnostics.error(span, "`break` must stand in a loop or `switch`"),
            None => diagnostics.error(span, "`continue` must stand in a loop"),
        }
    }

    /// Turns a switch's flat list of labels and statements into a region for each group of labels.
    fn switch_on(&mut self, id: ConstructId, selector: Value, body: List<StmtId>, span: Span) {
        let Parts { b, flow, tree, .. } = self.parts();
        let (ty, outer) = (b.type_of(selector), flow.break_target.replace(id));
        let cases = switch_body(self, &tree.stmt_lists[body], ty);
        let Parts { b, flow, diagnostics, .. } = self.parts();
        flow.break_target = outer;
        if cases.cases.len() > limits::SWITCH_CASES {
            diagnostics.error(span, format!("a `switch` has more than the limit of {} labels", limits::SWITCH_CASES));
        }
        cases.hoisted.into_iter().for_each(|inst| b.append(inst));
        if !cases.regions.is_empty() {
            b.module.constructs[id].cases = cases.cases;
            b.span = span;
            b.push_construct(Op::Switch, Type::VOID, &[selector], id, &cases.regions);
        }
    }
}

fn switch_body<'a>(this: &mut impl Lower<'a>, statements: &[StmtId], selector: Type) -> Cases {
    let stmts = &this.parts().tree.stmts;
    let is_label = |&id: &StmtId| matches!(stmts[id].kind, StmtKind::Label(_));
    let last_label = statements.iter().rposition(is_label).unwrap_or(0);
    let (mut cases, mut open) = (Cases::default(), None);
    for (position, &id) in statements.iter().enumerate() {
        match stmts[id].kind {
            StmtKind::Label(value) => {
                if position == 0 || !is_label(&statements[position - 1]) {
                    if let Some(region) = open.take() {
                        this.parts().b.push(Op::Fallthrough, Type::VOID, &[], 0);
                        cases.regions.push(this.close_region(region));
                    }
                    open = Some(this.open_region());
                }
                add_label(this, value, selector, stmts[id].span, &mut cases);
            }
            StmtKind::Error => {}
            _ if position == 0 => this.parts().diagnostics.error(stmts[id].span, "a `switch` must start with a label"),
            StmtKind::Own(_) if position < last_label => {
                this.parts().flow.hoisted = Some(cases.hoisted);
                this.statement(id);
                cases.hoisted = this.parts().flow.hoisted.take().unwrap_or_default();
            }
            _ => this.statement(id),
        }
    }
    cases.regions.extend(open.map(|region| this.close_region(region)));
    cases
}

fn add_label<'a>(this: &mut impl Lower<'a>, expr: Option<ExprId>, selector: Type, span: Span, cases: &mut Cases) {
    let value = match expr.map(|expr| this.label(expr, selector)) {
        Some(None) => return,
        value => value.flatten(),
    };
    if let Some(earlier) = cases.seen.insert(value, span) {
        let error = Diagnostic::error(span, "this label stands twice in the `switch`");
        this.parts().diagnostics.push(error.label(earlier, "first here"));
    }
    cases.cases.push(Case { value, region: cases.regions.len() as u32 });
}
