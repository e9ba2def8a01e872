//! Calls: finding what is called, evaluating the arguments in order, and calling the user's functions.

use shadewright_base::{Diagnostic, Id, List, Span, Symbol};
use shadewright_front::syntax::{ExprId, ExprKind, Name};
use shadewright_ir::{Flags, Memory, Op, Passing, Space, Type, Value};
use smallvec::SmallVec;

use super::overloads::Callee;
use super::{Operand, Place};
use crate::language::{Action, Feature, Keyword, Meaning, Overload, Word};
use crate::read::lower::Lowering;
use crate::read::lower::declare::SignatureId;
use crate::read::lower::names::{Entity, Wanted};
use crate::read::syntax::Size;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Argument {
    pub(crate) expr: ExprId,
    pub(crate) ty: Type,
    /// A place is not read until it is known whether the parameter wants its value.
    pub(crate) operand: Operand,
    /// What the place held in its turn, if a later argument may change that.
    snapshot: Option<Value>,
}

impl Lowering<'_> {
    pub(super) fn call(&mut self, call: ExprId, callee: ExprId, arguments: List<ExprId>) -> Operand {
        let tree = &self.unit.tree;
        let (arguments, span) = (&tree.expr_lists[arguments], tree.exprs[call].span);
        Operand::Value(match tree.exprs[callee].kind {
            _ if !self.may_go_on() => self.error,
            ExprKind::Name(symbol) if !self.names_struct(Name { symbol, span }) => {
                self.call_function(call, Name { symbol, span: tree.exprs[callee].span }, arguments)
            }
            ExprKind::Own(word)
                if self.word(Symbol::from_index(word as usize)) == Word::Keyword(Keyword::Nonuniform) =>
            {
                return self.non_uniform(arguments, span);
            }
            ExprKind::Member(base, name) => match self.text(name.symbol) {
                "length" if arguments.is_empty() => self.length(base, span),
                _ => self.fail(name.span, "the only method is `length()`"),
            },
            _ => {
                let ty = self.callee_type(callee);
                self.construct(ty, arguments, span)
            }
        })
    }

    fn names_struct(&mut self, name: Name) -> bool {
        match self.entity(name.symbol) {
            Some(entity) => matches!(entity, Entity::Type(_)),
            None => !self.dialect.is_vulkan() && self.builtin_type(name).is_some(),
        }
    }

    /// The type that a constructor names.
    fn callee_type(&mut self, mut id: ExprId) -> Type {
        let exprs = &self.unit.tree.exprs;
        let mut sizes = SmallVec::<[Size; 2]>::new();
        while let ExprKind::Index(base, length) = exprs[id].kind {
            sizes.insert(0, Size { length, span: exprs[id].span });
            id = base;
        }
        let span = exprs[id].span;
        let symbol = match exprs[id].kind {
            ExprKind::Name(symbol) => symbol,
            ExprKind::Own(word) => Symbol::from_index(word as usize),
            ExprKind::Error => return Type::ERROR,
            _ => {
                self.fail(span, "only a function or a type can be called");
                return Type::ERROR;
            }
        };
        let element = match self.word(symbol) {
            Word::Type(ty) => ty.get().intern(&mut self.b.module.types),
            _ => self.named_type(Name { symbol, span }),
        };
        self.array_of(element, &sizes)
    }

    fn non_uniform(&mut self, arguments: &[ExprId], span: Span) -> Operand {
        let &[argument] = arguments else { return self.fail(span, "`nonuniformEXT` takes one argument").into() };
        let operand = self.operand(argument);
        self.b.span = span;
        match operand {
            // A resource stays a place, so that it can still be passed to a function or have its members named.
            Operand::Place(place) if place.space == Space::Handle || self.is_block(place.ty) => {
                Operand::Place(self.with_non_uniform_index(place))
            }
            _ => {
                let value = self.read(operand, self.span_of(argument));
                self.non_uniform_value(value).into()
            }
        }
    }

    pub(super) fn non_uniform_value(&mut self, value: Value) -> Value {
        if self.b.module.is_specializable(value) || self.b.type_of(value) == Type::VOID {
            return value;
        }
        let copy = self.b.push(Op::Let, self.b.type_of(value), &[value], 0);
        self.b.module.insts[copy].flags = Flags::NON_UNIFORM | self.b.module.flags_of(value).precision();
        copy.into()
    }

    /// The built-in function of this name, in every version.
    #[inline]
    pub(crate) fn builtin_overloads(&mut self, symbol: Symbol) -> &'static [Overload] {
        let rows = self.meanings(symbol).iter().find_map(|meaning| match meaning {
            Meaning::Function(overloads) => Some(overloads.get()),
            _ => None,
        });
        rows.unwrap_or(&[])
    }

    fn call_function(&mut self, call: ExprId, name: Name, exprs: &[ExprId]) -> Value {
        let own = match self.entity(name.symbol) {
            Some(Entity::Functions(set)) => Some(set),
            Some(_) => return self.abandon_call(exprs, |this| this.misused(name, Wanted::Function)),
            None => None,
        };
        let is_hidden = own.is_some() && self.dialect.has(Feature::HiddenBuiltins);
        let builtin = if is_hidden { &[] } else { self.builtin_overloads(name.symbol) };
        if own.is_none() && !builtin.iter().any(|row| self.dialect.opens(row.gate)) {
            return self.abandon_call(exprs, |this| this.unknown(name, Wanted::Function));
        }
        if own.is_none() && builtin[0].action() == Action::Printf {
            return self.debug_printf(exprs, self.span_of(call));
        }
        let mut arguments = SmallVec::<[Argument; 4]>::new();
        self.evaluate(exprs, &mut arguments);
        if arguments.iter().any(|argument| argument.ty == Type::ERROR) {
            return self.error;
        }
        match self.resolve_overload(name, own, builtin, &arguments) {
            Some(Callee::Own(id)) => self.call_own(id, name, &arguments, self.span_of(call)),
            Some(Callee::Builtin(overload)) => {
                self.note_builtin_call(name, overload);
                self.call_builtin(overload, &arguments, call)
            }
            None => self.error,
        }
    }

    /// Reports what is wrong with the callee, and still checks the arguments.
    #[cold]
    fn abandon_call(&mut self, exprs: &[ExprId], report: impl FnOnce(&mut Self) -> Value) -> Value {
        report(self);
        for &expr in exprs {
            if !matches!(self.unit.tree.exprs[expr].kind, ExprKind::String(_)) {
                self.operand(expr);
            }
        }
        self.error
    }

    fn evaluate(&mut self, exprs: &[ExprId], arguments: &mut SmallVec<[Argument; 4]>) {
        let last_writer = (1..exprs.len()).rfind(|&position| self.may_write(exprs[position])).unwrap_or(0);
        for (position, &expr) in exprs.iter().enumerate() {
            let operand = self.operand(expr);
            let snapshot = match operand {
                Operand::Place(place) if position < last_writer && self.may_change(&place) => {
                    Some(self.load(&place, self.span_of(expr)))
                }
                _ => None,
            };
            arguments.push(Argument { expr, ty: self.type_of(&operand), operand, snapshot });
        }
    }

    fn may_change(&self, place: &Place) -> bool {
        let is_readable = !place.memory.contains(Memory::WRITE_ONLY) && !self.is_unsized(place.ty);
        !place.space.is_read_only() && is_readable && !self.b.module.types.is_opaque(place.ty)
    }

    /// Whether evaluating the expression may change a variable. The parser counts every call; most built-ins do not.
    fn may_write(&mut self, id: ExprId) -> bool {
        let tree = &self.unit.tree;
        if !tree.exprs[id].may_write {
            return false;
        }
        let mut pending = SmallVec::<[ExprId; 8]>::from_slice(&[id]);
        // A search that gives up is still right, and keeps nested calls from costing the square of their size.
        for _ in 0..32 {
            let Some(id) = pending.pop() else { return false };
            match tree.exprs[id].kind {
                _ if !tree.exprs[id].may_write => {}
                ExprKind::Call(callee, arguments) if arguments.len() <= 16 && !self.callee_may_write(callee, false) => {
                    pending.extend_from_slice(&tree.expr_lists[arguments]);
                }
                ExprKind::Binary(_, left, right) | ExprKind::Index(left, Some(right)) => pending.extend([left, right]),
                ExprKind::Member(base, _) => pending.push(base),
                ExprKind::Unary(op, operand) if !op.writes() => pending.push(operand),
                _ => return true,
            }
        }
        true
    }

    /// Whether a call may write its arguments or, unless `only_arguments`, anything else.
    pub(crate) fn callee_may_write(&mut self, callee: ExprId, only_arguments: bool) -> bool {
        let ExprKind::Name(symbol) = self.unit.tree.exprs[callee].kind else {
            return self.unit.tree.exprs[callee].may_write;
        };
        // Either all the overloads of a built-in function write, or none does.
        let writes = |row: &Overload| {
            row.params().iter().any(|param| param.role.is_out()) || !only_arguments && row.action().has_effects()
        };
        let builtin_writes = self.builtin_overloads(symbol).first().map(writes);
        match self.entity(symbol) {
            Some(Entity::Type(_)) => false,
            Some(Entity::Functions(set)) if only_arguments => {
                self.functions.has_outputs(set) || builtin_writes == Some(true)
            }
            Some(_) => true,
            None => builtin_writes.unwrap_or(true),
        }
    }

    /// The argument for a parameter of type `ty` that takes a value.
    #[inline]
    pub(crate) fn argument_value(&mut self, argument: &Argument, ty: Type) -> Value {
        let span = self.span_of(argument.expr);
        let value = argument.snapshot.unwrap_or_else(|| self.read(argument.operand, span));
        if ty.is_numeric() { self.coerce(value, ty, span) } else { value }
    }

    /// Writes a result to an `out` argument.
    pub(crate) fn write_back(&mut self, argument: &Argument, value: Value) {
        if let Some(place) = self.writable(argument.operand, argument.expr) {
            let value = self.coerce(value, argument.ty, self.span_of(argument.expr));
            self.store(&place, value);
        }
    }

    fn call_own(&mut self, id: SignatureId, name: Name, arguments: &[Argument], span: Span) -> Value {
        let function = self.note_call(id, name);
        let mut values = SmallVec::<[Value; 8]>::new();
        let mut copies = SmallVec::<[(&Argument, Value); 1]>::new();
        for (position, argument) in arguments.iter().enumerate() {
            let param = self.b.module.functions[function].params[position];
            let ty = self.b.module[param.inst].ty.pointee();
            let value = match param.passing {
                Passing::Value => Some(self.argument_value(argument, ty)),
                Passing::Pointer => self.handle_argument(argument, param.memory, ty),
                Passing::Out | Passing::InOut => self.writable(argument.operand, argument.expr).map(|place| {
                    if param.passing == Passing::InOut && place.memory.contains(Memory::WRITE_ONLY) {
                        return self.load(&place, self.span_of(argument.expr));
                    } else if place.swizzle.is_empty() && place.ty == ty {
                        return self.pointer(&place);
                    }
                    // No pointer can say a swizzle or a conversion.
                    let first =
                        (param.passing == Passing::InOut).then(|| self.load(&place, self.span_of(argument.expr)));
                    let copy = self.b.variable(ty, first);
                    self.b.module.insts[copy].flags = self.b.module[param.inst].flags.precision();
                    copies.push((argument, copy.into()));
                    copy.into()
                }),
            };
            values.push(value.unwrap_or(self.error));
        }
        self.b.span = span;
        self.runtime_marks += 1;
        let (result, flags) = (self.b.module.functions[function].result, self.b.module.functions[function].flags);
        if let Some(text) = self.functions.verbatim(id) {
            return self.call_verbatim(text, result, arguments, &values, span);
        }
        let call = self.b.push(Op::Call, result, &values, function.index() as u32);
        self.b.module.insts[call].flags = flags - Flags::PRECISE;
        for (argument, copy) in copies {
            let value = self.b.load(copy);
            self.write_back(argument, value);
        }
        if result == Type::ERROR || values.contains(&self.error) { self.error } else { call.into() }
    }

    fn handle_argument(&mut self, argument: &Argument, memory: Memory, ty: Type) -> Option<Value> {
        let span = self.span_of(argument.expr);
        let Operand::Place(place) = argument.operand else {
            let error = Diagnostic::error(span, "only a variable of this type can be passed to a function");
            self.report(error.help("pass its parts, and put it together where it is used"));
            return None;
        };
        if let Some((name, _)) = (place.memory - memory - Memory::RESTRICT).iter_names().next() {
            self.fail(
                span,
                format!("the argument is `{}`, so the parameter must be too", name.replace('_', "").to_lowercase()),
            );
        }
        let types = &self.b.module.types;
        let format = |ty| types.as_image(types.innermost(ty)).and_then(|image| image.format);
        if format(ty).is_some_and(|wanted| format(place.ty) != Some(wanted)) {
            self.fail(span, "the image's format is not that of the parameter");
        }
        Some(self.pointer(&place))
    }
}
