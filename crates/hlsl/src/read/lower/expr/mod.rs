//! Expressions. Each becomes an [`Operand`]: a value, or a place that its user may still read, write or look into.

mod calls;
mod choices;
mod conversions;
mod flatten;
mod literals;
mod members;
mod operators;
mod overloads;
mod places;

use shadewright_base::Span;
use shadewright_front::syntax::{ExprId, ExprKind, Name};
use shadewright_ir::{Number, Scalar, Value};

pub(super) use self::calls::Arg;
pub(super) use self::conversions::{common_base, common_shape};
pub(super) use self::places::{Place, Root, Step, Texel};
use super::Lowering;
use super::names::{Entity, ScopeId};
use super::types::{Base, Qualified, Ty};
use crate::read::syntax::{Argument, Own, Segment};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Operand {
    pub(super) ty: Ty,
    pub(super) at: At,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum At {
    Value(Value),
    /// The pointer to a resource that is named outright, so that it needs no alias.
    Resource(Value),
    Place(Place),
}

impl Operand {
    #[inline]
    pub(super) fn value(ty: impl Into<Ty>, value: Value) -> Self {
        Self { ty: ty.into(), at: At::Value(value) }
    }
}

/// What a template's argument, or that of `sizeof`, turns out to be.
pub(super) enum Meaning {
    Type(Qualified),
    Operand(Operand, Span),
}

impl Lowering<'_> {
    pub(super) fn invalid(&self) -> Operand {
        Operand::value(Ty::Error, self.error)
    }

    pub(super) fn void(&self) -> Operand {
        Operand::value(Ty::Void, self.error)
    }

    #[inline]
    pub(super) fn operand(&mut self, id: ExprId) -> Operand {
        self.deeper(1, |this| this.unguarded_operand(id)).unwrap_or_else(|| self.invalid())
    }

    fn unguarded_operand(&mut self, id: ExprId) -> Operand {
        let expr = self.unit.tree.exprs[id];
        let span = expr.span;
        match expr.kind {
            ExprKind::Error => self.invalid(),
            ExprKind::Name(symbol) => self.name(None, Segment { name: Name { symbol, span }, arguments: None }),
            ExprKind::Number(text) => self.number(text, span),
            ExprKind::String(text) => self.string(&[text]),
            ExprKind::Bool(value) => Operand::value(Ty::BOOL, self.b.bool(value)),
            ExprKind::Own(own) => self.own(self.unit.owns[own as usize], span),
            ExprKind::Unary(op, operand) => self.unary(op, operand, span),
            ExprKind::Binary(..) => self.binary_chain(id),
            ExprKind::Assign(op, target, source) => self.assign(op, target, source, span),
            ExprKind::Conditional(condition, then, otherwise) => {
                self.conditional(condition, [then, otherwise], None, span)
            }
            ExprKind::Call(callee, arguments) => self.call(callee, arguments, span),
            ExprKind::Index(base, Some(index)) => self.index(base, index, span),
            ExprKind::Index(_, None) => self.fail(span, "the brackets need an index"),
            ExprKind::Member(base, name) => {
                let base = self.operand(base);
                self.member(base, None, Segment { name, arguments: None })
            }
            ExprKind::List(_) => self.fail(span, "a list in braces can only initialize a variable"),
        }
    }

    fn own(&mut self, node: Own, span: Span) -> Operand {
        match node {
            Own::Path(path) => match self.qualifier(path) {
                Some(qualifier) => self.name(qualifier, self.unit.last(path)),
                None => self.invalid(),
            },
            Own::Type(_) => self.fail(span, "expected an expression, found a type"),
            Own::Cast(ty, operand) => {
                let ty = self.qualified_type(ty).ty;
                let operand = self.operand_for(operand, ty);
                self.cast_operand(operand, ty, span)
            }
            Own::Member(base, path) => match (self.operand(base), self.qualifier(path)) {
                (base, Some(qualifier)) => self.member(base, qualifier, self.unit.last(path)),
                _ => self.invalid(),
            },
            Own::SizeOf(argument) => self.size_of(argument, span),
            Own::This => {
                self.this().unwrap_or_else(|| self.fail(span, "`this` is only for methods that are not `static`"))
            }
            Own::Strings(strings) => self.string(&self.unit.strings[strings]),
            Own::Infinity => {
                let infinity = self.b.module.constants.number(Number::from_float(Scalar::F64, f64::INFINITY));
                Operand::value(Ty::scalar(Base::LiteralFloat), infinity.into())
            }
            Own::Declared(declaration, name) => {
                self.declaration(declaration);
                self.name(None, Segment { name, arguments: None })
            }
        }
    }

    pub(super) fn this(&mut self) -> Option<Operand> {
        let (record, pointer) = self.body.this.filter(|_| self.names.context.is_in_block)?;
        Some(self.variable(Ty::Struct(record), pointer, false))
    }

    /// An expression that is about to become `ty`, whose literals may need all the digits of that.
    pub(super) fn operand_for(&mut self, id: ExprId, ty: Ty) -> Operand {
        match (self.unit.tree.exprs[id].kind, ty) {
            (ExprKind::Conditional(condition, then, otherwise), Ty::Num(num)) => {
                self.conditional(condition, [then, otherwise], Some(num.base), self.span_of(id))
            }
            _ => self.operand(id),
        }
    }

    /// The value of an expression, converted implicitly.
    pub(super) fn value_as(&mut self, id: ExprId, ty: Ty) -> Value {
        let operand = self.operand_for(id, ty);
        self.coerce(operand, ty, self.span_of(id))
    }

    #[inline]
    fn name(&mut self, qualifier: Option<ScopeId>, segment: Segment) -> Operand {
        match self.resolve(qualifier, segment) {
            Some(entity) => self.entity_operand(entity, segment.name),
            None => {
                self.builtin_value(qualifier, segment.name).unwrap_or_else(|| self.unknown(segment.name, "variable"))
            }
        }
    }

    #[inline]
    pub(super) fn entity_operand(&mut self, entity: Entity, name: Name) -> Operand {
        self.b.span = name.span;
        match entity {
            Entity::Value(ty, value) => Operand::value(ty, value),
            Entity::Variable { ty, pointer, is_const } => self.variable(ty, pointer, is_const),
            Entity::Resource(ty, pointer) => Operand { ty, at: At::Resource(pointer) },
            Entity::Uniform { ty, block, member, stored } => self.uniform(ty, block, member, stored),
            Entity::MeshOutput(ty, node) => self.rooted(ty, Root::Mesh(node, None)),
            Entity::Field(record, index) => match self.this() {
                Some(this @ Operand { ty: Ty::Struct(own), .. }) if self.types.derives(own, record) => {
                    self.inherited_field(this, record, index)
                }
                _ => self.fail(name.span, format!("the member `{}` needs an object here", self.text(name.symbol))),
            },
            _ => self.misused(name, entity, "variable"),
        }
    }

    /// The name that an expression is, if it is one. The inner `None` follows an error.
    fn as_name(&mut self, id: ExprId) -> Option<Option<(Option<ScopeId>, Segment)>> {
        let expr = self.unit.tree.exprs[id];
        match expr.kind {
            ExprKind::Name(symbol) => {
                Some(Some((None, Segment { name: Name { symbol, span: expr.span }, arguments: None })))
            }
            ExprKind::Own(own) if let Own::Path(path) = self.unit.owns[own as usize] => {
                Some(self.qualifier(path).map(|qualifier| (qualifier, self.unit.last(path))))
            }
            _ => None,
        }
    }

    pub(super) fn argument_meaning(&mut self, argument: Argument) -> Meaning {
        let id = match argument {
            Argument::Type(id) => return Meaning::Type(self.qualified_type(id)),
            Argument::Value(id) => id,
        };
        let operand = match self.as_name(id) {
            None => self.operand(id),
            Some(None) => self.invalid(),
            Some(Some((qualifier, segment))) => match self.resolve(qualifier, segment) {
                Some(Entity::Type(qualified)) => return Meaning::Type(qualified),
                Some(entity) => self.entity_operand(entity, segment.name),
                None if let Some(word) = self.builtin_type_word(qualifier, segment) => {
                    return Meaning::Type(self.builtin_type_at(word, segment).unwrap_or(Ty::Error.into()));
                }
                None => {
                    self.builtin_value(qualifier, segment.name).unwrap_or_else(|| self.unknown(segment.name, "name"))
                }
            },
        };
        let operand = self.loaded(operand);
        Meaning::Operand(operand, self.span_of(id))
    }

    fn size_of(&mut self, argument: Argument, span: Span) -> Operand {
        let (Meaning::Type(Qualified { ty, .. }) | Meaning::Operand(Operand { ty, .. }, _)) =
            self.unevaluated(|this| this.argument_meaning(argument));
        let name = Name { symbol: self.intern("sizeof"), span };
        if ty != ty.concrete() {
            return self.fail(span, "a literal has no size");
        }
        match self.data_type(ty, name).and_then(|ty| self.natural_layout(ty, span)) {
            Some(layout) => Operand::value(Ty::UINT, self.b.u32(self.b.module.layouts[layout].padded_size)),
            None => self.invalid(),
        }
    }

    /// The value of an expression that must be a constant integer. `what` names it in an error.
    pub(super) fn constant_integer(&mut self, id: ExprId, what: &str) -> Option<i64> {
        let operand = self.unevaluated(|this| this.operand(id));
        self.as_integer(operand, what, self.span_of(id))
    }

    pub(super) fn as_integer(&mut self, operand: Operand, what: &str, span: Span) -> Option<i64> {
        let number = if let At::Value(value) = operand.at { self.b.module.as_number(value) } else { None };
        match (self.types.arithmetic(operand.ty), number) {
            _ if operand.ty == Ty::Error => None,
            (Some(num), Some(number)) if num.shape == super::types::Shape::Scalar && !num.base.is_float() => {
                Some(number.integer() as i64)
            }
            _ => self.refuse(span, format!("{what} must be a constant integer")),
        }
    }
}
