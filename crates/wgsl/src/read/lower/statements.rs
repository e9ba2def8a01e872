//! Blocks, and the statements that do not branch.

use shadewright_base::{Diagnostic, Id, Span};
use shadewright_ir::{Flags, Op, Space, Stage, Type};

use super::Lowerer;
use super::control::Behavior;
use super::expr::{Operand, Phase, Place, Term};
use crate::language::{Access, AddressSpace};
use crate::read::syntax::tree::{
    Block, ExprId, ExprKind, LocalId, Name, Operator, Statement, StatementId, StatementKind, Variable,
};
use crate::read::types::{ABSTRACT_INT, Pointer, Traits, Ty};

impl Lowerer<'_> {
    pub(super) fn block(&mut self, block: Block) -> Behavior {
        let (mut behavior, mut statements) = (Behavior::NEXT, self.tree.statement_lists[block].iter());
        while behavior.contains(Behavior::NEXT) {
            let Some(&statement) = statements.next() else { return behavior };
            behavior = (behavior - Behavior::NEXT) | self.statement(statement);
        }
        if statements.len() > 0 {
            // What cannot be reached is checked all the same, and then dropped.
            let open = self.builder.open();
            statements.for_each(|&statement| _ = self.statement(statement));
            self.builder.close(open);
        }
        behavior
    }

    pub(super) fn statement(&mut self, id: StatementId) -> Behavior {
        let Statement { kind, span } = self.tree.statements[id];
        self.builder.span = span;
        match kind {
            _ if !self.has_room() => Behavior::NEXT,
            StatementKind::Block(block) => self.block(block),
            StatementKind::If { branches, otherwise } => {
                self.if_statement(&self.tree.branches[branches], otherwise, span)
            }
            StatementKind::Switch { selector, clauses } => self.switch(selector, &self.tree.clauses[clauses], span),
            StatementKind::Loop { init, test, body, continuing } => {
                self.loop_statement(init, test, [body, continuing], span)
            }
            StatementKind::BreakIf(condition) => self.break_if(condition),
            StatementKind::Break => self.break_statement(span),
            StatementKind::Continue => self.continue_statement(span),
            StatementKind::Return(value) => {
                self.return_statement(value, span);
                Behavior::RETURN
            }
            _ => {
                self.simple_statement(kind, span);
                Behavior::NEXT
            }
        }
    }

    #[inline(never)]
    fn simple_statement(&mut self, kind: StatementKind, span: Span) -> Option<()> {
        let (local, term) = match kind {
            StatementKind::Variable(local, variable) => (local, self.local_variable(local, variable)),
            StatementKind::Let(local, variable) => (local, self.let_value(local, variable).map(Term::Value)),
            StatementKind::Const(local, variable) => {
                (local, self.constant(self.tree.locals[local].name, variable).map(Term::Value))
            }
            StatementKind::Assign { target, operator, value } => return self.assign(target, operator, value, span),
            StatementKind::Step { target, operator } => return self.step(target, operator, span),
            StatementKind::Ignore(value) => return self.ignore(value),
            StatementKind::Call(call) => return self.call(call, false).map(drop),
            StatementKind::Assert(condition) => return self.assert(condition),
            _ => {
                self.bar_stages(&[Stage::Vertex, Stage::Compute], span);
                self.builder.push(Op::Demote, Type::VOID, &[], 0);
                return Some(());
            }
        };
        self.locals[local] = term;
        self.body.as_mut()?.next_local = local.index() + 1;
        Some(())
    }

    /// The first value of a declaration, as the type that it states, if it states one.
    pub(super) fn initializer(&mut self, ty: Option<ExprId>, initializer: ExprId) -> Option<Operand> {
        let ty = ty.map(|ty| self.ty(ty));
        let value = self.value(initializer)?;
        match ty {
            Some(ty) => self.coerce(value, ty?, self.span(initializer), "the initial value"),
            None => Some(value),
        }
    }

    /// The type of a `var` or an `override`, and its first value if it has one.
    pub(super) fn type_and_value(&mut self, variable: Variable) -> Option<(Ty, Option<Operand>)> {
        let Some(initializer) = variable.initializer else { return Some((self.ty(variable.ty?)?, None)) };
        let value = self.initializer(variable.ty, initializer)?;
        let value = self.concretize(value, self.span(initializer))?;
        Some((value.ty, Some(value)))
    }

    fn local_variable(&mut self, local: LocalId, variable: Variable) -> Option<Term> {
        let name = self.tree.locals[local].name;
        if self.stated_space(variable)?.is_some_and(|(space, _)| space != AddressSpace::Function) {
            return self.error(name.span, "a variable in a function is in the `function` address space");
        }
        let (store, value) = self.type_and_value(variable)?;
        if !self.types.is_constructible(store) {
            return self.error(name.span, format!("a variable in a function cannot hold {}", self.type_name(store)));
        }
        self.check_counts(store, name.span)?;
        self.record_use(store, AddressSpace::Function);
        let in_ir = self.types.in_ir(store);
        let value = value.map_or_else(|| self.builder.module.constants.zero(in_ir).into(), |operand| operand.value);
        self.builder.span = name.span;
        let id = self.builder.variable(in_ir, Some(value));
        self.builder.module.origins[id].name = Some(name.symbol);
        Some(Term::Place(Place::at(
            id.into(),
            Pointer { store, space: AddressSpace::Function, access: Access::ReadWrite },
        )))
    }

    fn let_value(&mut self, local: LocalId, variable: Variable) -> Option<Operand> {
        let (name, operand) = (self.tree.locals[local].name, self.type_and_value(variable)?.1?);
        if self.types.has(operand.ty, Traits::POINTER | Traits::HANDLE) {
            return Some(operand);
        }
        self.builder.span = name.span;
        let value = self.builder.module.as_const(operand.value).map_or(operand.value, Into::into);
        let id = self.builder.push(Op::Let, self.types.in_ir(operand.ty), &[value], 0);
        self.builder.module.origins[id].name = Some(name.symbol);
        Some(Operand::runtime(operand.ty, id))
    }

    /// A `const`, in a function or outside. The IR has no name for an abstract one.
    pub(super) fn constant(&mut self, name: Name, variable: Variable) -> Option<Operand> {
        let operand = self.initializer(variable.ty, variable.initializer?)?;
        self.check_phase(operand, Phase::Const, self.span(variable.initializer?), "the value of a `const`")?;
        if self.types.has(operand.ty, Traits::ABSTRACT) {
            return Some(operand);
        }
        self.builder.span = name.span;
        let value = self.builder.name_value(name.symbol, operand.value, Flags::empty(), self.body.is_none());
        Some(Operand { value, ..operand })
    }

    pub(super) fn assert(&mut self, condition: ExprId) -> Option<()> {
        let (operand, span) = (self.early_value(condition, Phase::Const, "an assertion")?, self.span(condition));
        let operand = self.coerce(operand, Ty::BOOL, span, "an assertion")?;
        if self.known_number(operand)?.bits == 0 { self.error(span, "this assertion fails") } else { Some(()) }
    }

    fn ignore(&mut self, value: ExprId) -> Option<()> {
        let operand = self.value(value)?;
        // A resource that is only named is still part of the interface, so something must refer to it.
        match operand.value.as_global().map(|id| &self.builder.module.globals[id]) {
            Some(global) if global.space == Space::Handle => _ = self.builder.load(operand.value),
            Some(global) if global.space.is_resource() => {
                let first = self.builder.i32(0);
                shadewright_passes::tools::part_of(&mut self.builder, operand.value, &[first]);
            }
            _ => {}
        }
        Some(())
    }

    fn target(&mut self, target: ExprId) -> Option<Place> {
        let span = self.span(target);
        match self.term(target)? {
            Term::Place(place) if place.access == Access::Read => self.read_only(place, span),
            Term::Place(place) => self.check_copy(place, span, "assigned").map(|()| place),
            Term::Value(operand) => self.not_assignable(target, operand),
        }
    }

    #[cold]
    fn read_only(&mut self, place: Place, span: Span) -> Option<Place> {
        let error =
            Diagnostic::error(span, format!("this is in `{}` memory that can only be read", place.space.name()));
        self.report(if place.space == AddressSpace::Storage {
            error.help("declare it as `<storage, read_write>`")
        } else {
            error
        })
    }

    #[cold]
    fn not_assignable(&mut self, target: ExprId, operand: Operand) -> Option<Place> {
        let error = Diagnostic::error(self.span(target), "only a variable, or a part of one, can be assigned to");
        let is_swizzle = operand.value.as_inst().is_some_and(|id| self.builder.module[id].op == Op::Swizzle);
        let root = match self.tree.exprs[target].kind {
            ExprKind::Path { base, .. } => self.tree.exprs[base].kind,
            kind => kind,
        };
        self.report(match root {
            _ if self.types.as_pointer(operand.ty).is_some() => {
                error.fix("assign to what it points to", self.span(target).before(), "*")
            }
            ExprKind::Local(local) if let Some(Term::Value(_)) = self.locals[local] => {
                error.label(self.tree.locals[local].name.span, "this is not declared with `var`")
            }
            _ if is_swizzle => error.help("assign to the whole vector, or to one component at a time"),
            _ => error,
        })
    }

    fn assign(&mut self, target: ExprId, operator: Option<Operator>, value: ExprId, span: Span) -> Option<()> {
        let place = self.target(target);
        let old = place.filter(|_| operator.is_some()).and_then(|place| self.load(place, self.span(target)));
        let (mut new, place) = (self.value(value)?, place?);
        if let Some(operator) = operator {
            new = self.binary(operator, old?, new, [self.span(target), self.span(value)])?;
        }
        let new = self.coerce(new, place.store, self.span(value), "the value that is assigned")?;
        self.store(place, new.value, span)
    }

    fn step(&mut self, target: ExprId, operator: Operator, span: Span) -> Option<()> {
        let place = self.target(target)?;
        if !place.store.is_integer() {
            let message =
                format!("`{0}{0}` applies to `i32` and `u32`, not {1}", operator.name(), self.type_name(place.store));
            return self.error(span, message);
        }
        let (old, one) = (self.load(place, self.span(target))?, self.filled(Type::scalar(ABSTRACT_INT), 1));
        let new = self.binary(operator, old, one, [span; 2])?;
        self.store(place, new.value, span)
    }
}
