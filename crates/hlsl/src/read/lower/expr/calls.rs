//! Calls of functions, methods, operators and types.

use shadewright_base::{Id, List, Span};
use shadewright_front::syntax::{ExprId, ExprKind, Name};
use shadewright_ir::{Op, Passing, Value};
use smallvec::SmallVec;

use super::overloads::Choice;
use super::{At, Operand, Place};
use crate::read::lower::Lowering;
use crate::read::lower::builtin::Intrinsic;
use crate::read::lower::declare::{Parameter, SignatureId};
use crate::read::lower::names::{Entity, ScopeId};
use crate::read::lower::types::{Object, Ty};
use crate::read::syntax::{Own, Segment};

/// An operand, with where it was written.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Arg {
    pub(crate) operand: Operand,
    pub(crate) span: Span,
}

type Args = SmallVec<[Arg; 6]>;

/// A variable that stands in for an `out` argument, and the place that it is copied to.
type Copies = SmallVec<[(Operand, Arg, Place); 2]>;

impl Lowering<'_> {
    pub(super) fn call(&mut self, callee: ExprId, arguments: List<ExprId>, span: Span) -> Operand {
        let unit = self.unit;
        match unit.tree.exprs[callee].kind {
            ExprKind::Member(base, name) => {
                return self.call_method(base, Some(None), Segment { name, arguments: None }, arguments, span);
            }
            ExprKind::Own(own) => match unit.owns[own as usize] {
                Own::Member(base, path) => {
                    let qualifier = self.qualifier(path);
                    return self.call_method(base, qualifier, unit.last(path), arguments, span);
                }
                Own::Type(id) => {
                    let ty = self.qualified_type(id).ty;
                    return self.call_type(ty, false, arguments, span);
                }
                _ => {}
            },
            _ => {}
        }
        let object = match self.as_name(callee) {
            None => self.operand(callee),
            Some(None) => self.invalid(),
            Some(Some((qualifier, segment))) => match self.resolve_callee(qualifier, segment) {
                Some(Entity::Type(qualified)) => return self.call_type(qualified.ty, true, arguments, span),
                None if let Some(word) = self.builtin_type_word(qualifier, segment) => {
                    let ty = self.builtin_type_at(word, segment).map_or(Ty::Error, |qualified| qualified.ty);
                    return self.call_type(ty, false, arguments, span);
                }
                None if self.text(segment.name.symbol) == "__has_feature" => return self.has_feature(arguments),
                Some(Entity::Functions(_)) | None => return self.call_function(qualifier, segment, arguments, span),
                Some(entity) => match self.entity_operand(entity, segment.name) {
                    object @ Operand { ty: Ty::Struct(_) | Ty::Error, .. } => object,
                    // A variable does not hide the intrinsic of its name.
                    _ if self.intrinsic(qualifier, segment.name).is_some() => {
                        return self.call_function(qualifier, segment, arguments, span);
                    }
                    _ => self.misused(segment.name, entity, "function"),
                },
            },
        };
        self.arguments(arguments, 0)
            .map_or(self.invalid(), |arguments| self.call_operator(object, "()", &arguments, span))
    }

    /// A function's use enters the index once its overload is known.
    fn resolve_callee(&mut self, qualifier: Option<ScopeId>, segment: Segment) -> Option<Entity> {
        self.offer_names(qualifier, segment.name);
        match self.names.find(qualifier, segment.name.symbol)?.entity {
            entity @ Entity::Functions(_) => Some(entity),
            _ => self.resolve(qualifier, segment),
        }
    }

    fn has_feature(&mut self, arguments: List<ExprId>) -> Operand {
        let tree = &self.unit.tree;
        let is_known = |&id: &ExprId| matches!(tree.exprs[id].kind, ExprKind::Name(name) if self.text(name) == "hlsl_vk_buffer_pointer");
        let has_it = tree.expr_lists[arguments].iter().any(is_known);
        Operand::value(Ty::BOOL, self.b.bool(has_it))
    }

    /// Evaluates arguments from left to right. The first `kept` are places that are not to be read. `None` after an error.
    fn arguments(&mut self, list: List<ExprId>, kept: usize) -> Option<Args> {
        let tree = &self.unit.tree;
        let last_write = tree.expr_lists[list].iter().rposition(|&id| tree.exprs[id].may_write).unwrap_or(0);
        let mut arguments = Args::new();
        for (position, &id) in tree.expr_lists[list].iter().enumerate() {
            let operand = self.operand(id);
            let operand = if (kept..last_write).contains(&position) { self.remembered(operand) } else { operand };
            arguments.push(Arg { operand, span: tree.exprs[id].span });
        }
        arguments.iter().all(|argument| argument.operand.ty != Ty::Error).then_some(arguments)
    }

    /// `is_alias` if the type was named by a `typedef` or a template's parameter, with which one argument makes a cast.
    fn call_type(&mut self, ty: Ty, is_alias: bool, arguments: List<ExprId>, span: Span) -> Operand {
        match (ty, self.types.object(ty), &self.unit.tree.expr_lists[arguments]) {
            (_, Some(Object::Query(_)), []) => Operand { ty, at: At::Resource(self.new_query(None)) },
            (Ty::Num(_), _, &[_]) if !is_alias => self.construct(ty, arguments, span),
            (Ty::Num(_) | Ty::Enum(_) | Ty::Struct(_) | Ty::Object(_), _, &[only]) => {
                let operand = self.operand(only);
                self.cast_operand(operand, ty, span)
            }
            (Ty::Num(_) | Ty::Error, ..) => self.construct(ty, arguments, span),
            _ => {
                self.fail(span, format!("`{}` has no constructor: use a list in braces, or a cast", self.type_name(ty)))
            }
        }
    }

    fn call_function(
        &mut self,
        qualifier: Option<ScopeId>,
        segment: Segment,
        arguments: List<ExprId>,
        span: Span,
    ) -> Operand {
        let intrinsic = self.intrinsic(qualifier, segment.name);
        let kept = usize::from(intrinsic.is_some_and(Intrinsic::takes_place));
        let Some(arguments) = self.arguments(arguments, kept) else { return self.invalid() };
        let sets = self.overloads(qualifier, segment, &arguments);
        let choice = self.best_overload(&sets, segment, &arguments);
        self.b.span = span;
        match (choice, intrinsic) {
            (_, Some(intrinsic))
                if choice.is_none_or(|choice| self.prefers(intrinsic, choice, segment, &arguments)) =>
            {
                self.call_intrinsic(intrinsic, segment, &arguments, span)
            }
            (Some(Choice { signature, rival: None, .. }), _) => {
                self.invoke(signature, None, segment.name, &arguments, span)
            }
            _ if sets.is_empty() => self.unknown(segment.name, "function"),
            _ => {
                self.no_overload(&sets, segment, &arguments, choice);
                self.invalid()
            }
        }
    }

    /// An intrinsic has an overload for every type that it takes, so it beats a function that needs a conversion.
    fn prefers(&mut self, intrinsic: Intrinsic, choice: Choice, segment: Segment, arguments: &[Arg]) -> bool {
        let signature = &self.functions.signatures[choice.signature];
        let is_exact =
            choice.cost <= arguments.len() as u64 || signature.home != crate::read::lower::names::Names::root();
        let fits = |this: &mut Self| Some(this.call_intrinsic(intrinsic, segment, arguments, segment.name.span));
        !is_exact && self.unevaluated(|this| this.quietly(fits)).is_some()
    }

    fn call_method(
        &mut self,
        base: ExprId,
        qualifier: Option<Option<ScopeId>>,
        segment: Segment,
        arguments: List<ExprId>,
        span: Span,
    ) -> Operand {
        let object = self.operand(base);
        let object = self.contents(object);
        self.offer_members(object.ty, segment.name);
        let (Some(arguments), Some(qualifier)) = (self.arguments(arguments, 0), qualifier) else {
            return self.invalid();
        };
        self.b.span = span;
        match object.ty {
            Ty::Error => object,
            Ty::Object(_) => self.call_builtin_method(object, segment, &arguments, span),
            Ty::Struct(id) => {
                self.call_member(object, qualifier.unwrap_or(self.types.records[id].scope), segment, &arguments, span)
            }
            _ => self.no_member(object.ty, segment.name),
        }
    }

    fn call_member(
        &mut self,
        object: Operand,
        scope: ScopeId,
        segment: Segment,
        arguments: &[Arg],
        span: Span,
    ) -> Operand {
        let sets = self.overloads(Some(scope), segment, &[]);
        if sets.is_empty() {
            let member = self.member(object, Some(scope), segment);
            return self.call_operator(member, "()", arguments, span);
        }
        match self.best_overload(&sets, segment, arguments) {
            Some(Choice { signature, rival: None, .. }) => {
                self.invoke(signature, Some(object), segment.name, arguments, span)
            }
            choice => {
                self.no_overload(&sets, segment, arguments, choice);
                self.invalid()
            }
        }
    }

    pub(super) fn call_operator(&mut self, object: Operand, operator: &str, arguments: &[Arg], span: Span) -> Operand {
        let symbol = self.intern(&format!("operator{operator}"));
        match object.ty {
            _ if object.ty == Ty::Error || arguments.iter().any(|argument| argument.operand.ty == Ty::Error) => {
                self.invalid()
            }
            Ty::Struct(id) if self.names.find(Some(self.types.records[id].scope), symbol).is_some() => {
                let segment = Segment { name: Name { symbol, span }, arguments: None };
                self.call_member(object, self.types.records[id].scope, segment, arguments, span)
            }
            _ => self.fail(span, format!("`{}` has no `operator{operator}`", self.type_name(object.ty))),
        }
    }

    fn invoke(
        &mut self,
        id: SignatureId,
        object: Option<Operand>,
        name: Name,
        arguments: &[Arg],
        span: Span,
    ) -> Operand {
        let (mut operands, mut copies) = (SmallVec::<[Value; 8]>::new(), Copies::new());
        let signature = &self.functions.signatures[id];
        let (result, scope, count) = (signature.result, signature.scope, signature.parameters.len());
        if let Some(record) = signature.record {
            match object.or_else(|| self.this()) {
                Some(object @ Operand { ty: Ty::Struct(own), .. }) if self.types.derives(own, record) => {
                    let object = self.upcast(object, record);
                    operands.push(self.receiver(Arg { operand: object, span }, &mut copies));
                }
                _ => return self.fail(name.span, format!("the method `{}` needs an object", self.text(name.symbol))),
            }
        }
        for position in 0..count {
            let parameter = self.functions.signatures[id].parameters[position];
            let argument = arguments.get(position).copied().or_else(|| {
                let default = parameter.default.filter(|_| self.may_go_on())?;
                Some(Arg { operand: self.within(scope, |this| this.initializer(default, parameter.ty)), span })
            });
            operands.push(argument.map_or(self.error, |argument| self.pass(argument, parameter, &mut copies)));
        }
        if operands.contains(&self.error) || result == Ty::Error {
            return self.invalid();
        }
        let (function, ir) = (self.note_call(id, name), self.ir(result));
        self.b.span = span;
        let call = self.b.push(Op::Call, ir, &operands, function.index() as u32);
        for (variable, target, place) in copies {
            let value = self.coerce(variable, target.operand.ty, target.span);
            self.write(target.operand.ty, place, value);
        }
        Operand::value(result, call.into())
    }

    /// The pointer that a method's `this` is. What is not in memory that may be written is copied.
    fn receiver(&mut self, object: Arg, copies: &mut Copies) -> Value {
        let place =
            if let At::Place(place @ Place { is_const: false, .. }) = object.operand.at { Some(place) } else { None };
        if place.is_some()
            && let Some(pointer) = self.pointer_to(object.operand)
        {
            return pointer;
        }
        let (value, ty) = (self.read(object.operand), self.ir(object.operand.ty));
        let pointer = self.b.variable(ty, Some(value)).into();
        copies.extend(place.map(|place| (self.variable(object.operand.ty, pointer, false), object, place)));
        pointer
    }

    fn pass(&mut self, mut argument: Arg, parameter: Parameter, copies: &mut Copies) -> Value {
        match parameter.passing {
            Passing::Value => return self.coerce(argument.operand, parameter.ty, argument.span),
            Passing::Pointer => return self.resource(argument.operand),
            Passing::Out | Passing::InOut => {}
        }
        if let Ty::Struct(base) = parameter.ty {
            argument.operand = self.upcast(argument.operand, base);
        }
        // A resource that is named outright cannot be replaced, so nothing is copied back.
        let place = match argument.operand.at {
            At::Resource(_) | At::Value(_) if self.types.is_resource(parameter.ty) => None,
            _ => match self.writable(argument.operand, argument.span) {
                None => return self.error,
                place => place,
            },
        };
        let ty = self.ir(parameter.ty);
        if place.is_some_and(|place| place.stored == ty)
            && let Some(pointer) = self.pointer_to(argument.operand)
        {
            return pointer;
        }
        let has_value = self.conversion_cost(argument.operand.ty, parameter.ty).is_some();
        let first = match parameter.passing {
            Passing::InOut => Some(self.coerce(argument.operand, parameter.ty, argument.span)),
            _ => has_value.then(|| self.cast(argument.operand, parameter.ty, argument.span)),
        };
        let pointer = self.b.variable(ty, first).into();
        let variable = self.variable(parameter.ty, pointer, false);
        copies.extend(place.map(|place| (variable, argument, place)));
        pointer
    }

    /// Gives an intrinsic's `out` argument its value.
    pub(crate) fn write_back(&mut self, target: Arg, result: Operand) {
        if let Some(place) = self.writable(target.operand, target.span) {
            let value = self.coerce(result, target.operand.ty, target.span);
            self.write(target.operand.ty, place, value);
        }
    }
}
