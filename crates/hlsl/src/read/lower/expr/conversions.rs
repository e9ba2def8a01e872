//! Conversions: which are implicit, what each costs when overloads compete, and the code that they make.

use shadewright_base::{Diagnostic, Span, limits};
use shadewright_ir::{Op, Type, Value};
use smallvec::SmallVec;

use super::{At, Operand};
use crate::read::lower::Lowering;
use crate::read::lower::types::{Base, Num, Object, Shape, Ty};
use crate::read::words::BufferKind;

/// The costs of the steps of a conversion. Each outweighs the one before it in any likely number of arguments.
mod cost {
    const STEP: u32 = 5;
    pub(super) const LITERAL: u64 = 1;
    pub(super) const SHAPE: u64 = 1 << STEP;
    pub(super) const SPLAT: u64 = SHAPE << STEP;
    /// To a wider type of the same kind.
    pub(super) const PROMOTION: u64 = SPLAT << STEP;
    pub(super) const SIGN: u64 = PROMOTION << STEP;
    pub(super) const KIND: u64 = SIGN << STEP;
    /// What a step is multiplied by if it goes against arithmetic's own direction.
    pub(super) const NARROWING: u64 = 1 << (3 * STEP);
    pub(super) const TRUNCATION: u64 = (KIND * NARROWING) << STEP;
}

/// What arithmetic on two kinds of number is done in.
pub(crate) fn common_base(left: Base, right: Base) -> Base {
    match (left.min(right), left.max(right)) {
        (Base::Bool, Base::LiteralInt) => Base::I32,
        (other, Base::LiteralFloat) if !other.is_literal() => Base::F32,
        (_, larger) => larger,
    }
}

fn is_thin(shape: Shape) -> bool {
    matches!(shape, Shape::Matrix(1, _) | Shape::Matrix(_, 1))
}

fn shape_cost(from: Shape, to: Shape) -> Option<u64> {
    let (have, want) = (from.lanes(), to.lanes());
    let fits = match (from, to) {
        _ if from == to => return Some(0),
        _ if have == 1 && want > 1 => return Some(cost::SPLAT),
        _ if want == 1 => true,
        (Shape::Matrix(rows, columns), Shape::Matrix(fewer_rows, fewer_columns)) => {
            fewer_rows <= rows && fewer_columns <= columns
        }
        (Shape::Vector(_), Shape::Vector(_)) => want < have,
        _ => want == have || want < have && (is_thin(from) || is_thin(to)),
    };
    fits.then_some(if want < have { cost::TRUNCATION } else { cost::SHAPE })
}

/// The shape that two operands are brought to: a single component spreads, and otherwise the larger is cut.
pub(crate) fn common_shape(left: Shape, right: Shape) -> Option<Shape> {
    match (left.lanes(), right.lanes()) {
        (1, 1) if left == Shape::Scalar => Some(right),
        (_, 1) => Some(left),
        (1, _) => Some(right),
        _ => shape_cost(right, left).map(|_| left).or_else(|| shape_cost(left, right).map(|_| right)),
    }
}

fn base_cost(from: Base, to: Base) -> u64 {
    let step = |lower: Base, higher: Base| match (lower.is_integer() && higher.is_integer(), lower.is_float()) {
        _ if lower == higher => 0,
        (true, _) if lower.scalar().is_signed() != higher.scalar().is_signed() => cost::SIGN,
        (true, _) | (_, true) => cost::PROMOTION,
        _ if higher.is_integer() => cost::SIGN,
        _ => cost::KIND,
    };
    let common = common_base(from, to);
    if from.is_literal() && from.concrete() == to {
        cost::LITERAL
    } else {
        step(from, common) + step(to, common) * cost::NARROWING
    }
}

impl Lowering<'_> {
    /// What an implicit conversion costs, if there is one.
    pub(crate) fn conversion_cost(&self, from: Ty, to: Ty) -> Option<u64> {
        let types = &self.types;
        match (from, to) {
            _ if from == to => Some(0),
            (Ty::Num(from), Ty::Num(to)) => Some(shape_cost(from.shape, to.shape)? + base_cost(from.base, to.base)),
            (Ty::Enum(id), Ty::Num(_)) if !types.enums[id].is_scoped => {
                Some(cost::SHAPE + self.conversion_cost(Ty::scalar(types.enums[id].base), to)?)
            }
            (Ty::Struct(derived), Ty::Struct(base)) if types.derives(derived, base) => {
                Some(cost::KIND + u64::from(types.facts(from).depth - types.facts(to).depth))
            }
            (Ty::Array(_), Ty::Array(_)) if types.is_resource(to) => {
                let (from, to) = (types.array(from)?, types.array(to)?);
                (from.element == to.element && to.length.is_none()).then_some(cost::SHAPE)
            }
            (Ty::Array(_) | Ty::Struct(_), Ty::Array(_) | Ty::Struct(_)) => {
                let is_loose =
                    self.settings.is_2018 || [from, to].iter().all(|&ty| types.innermost(ty).num().is_some());
                let count = types.facts(from).components;
                let is_alike = is_loose && count == types.facts(to).components && count <= limits::ELEMENTS as u64;
                (is_alike && self.can_flatten(from, to) && self.scalar_kinds(from) == self.scalar_kinds(to))
                    .then_some(cost::KIND)
            }
            _ => match (types.object(from)?, types.object(to)) {
                (Object::Buffer(BufferKind::Constant | BufferKind::Texture, element), None) => {
                    Some(cost::SHAPE + self.conversion_cost(element, to)?)
                }
                (Object::Heap { of_samplers, is_indexed: true }, Some(wanted)) if wanted.is_resource() => {
                    (of_samplers == matches!(wanted, Object::Sampler { .. })).then_some(cost::SHAPE)
                }
                (Object::Texture(from), Some(Object::Texture(to))) => {
                    (from.kind == to.kind && from.samples == to.samples && from.lanes.ir() == to.lanes.ir())
                        .then_some(cost::SHAPE)
                }
                (Object::Pointer(from, _), Some(Object::Pointer(to, _))) => (from == to).then_some(cost::SHAPE),
                _ => None,
            },
        }
    }

    /// What each scalar or object of a type is, in order.
    fn scalar_kinds(&self, ty: Ty) -> Vec<Ty> {
        match (ty, self.types.array(ty)) {
            _ if self.types.facts(ty).components == 0 => Vec::new(),
            (_, Some(array)) => self.scalar_kinds(array.element).repeat(array.length.unwrap_or(1) as usize),
            (Ty::Struct(id), _) => {
                self.types.records[id].fields.iter().flat_map(|field| self.scalar_kinds(field.ty)).collect()
            }
            (Ty::Num(num), _) => vec![Ty::scalar(Base::of(num.base.scalar())); num.lanes() as usize],
            _ => vec![ty],
        }
    }

    /// Converts implicitly.
    #[inline]
    pub(crate) fn coerce(&mut self, operand: Operand, ty: Ty, span: Span) -> Value {
        if operand.ty == ty && ty != Ty::Void {
            return self.read(operand);
        }
        match self.conversion_cost(operand.ty, ty).filter(|_| ty != Ty::Void) {
            _ if operand.ty == Ty::Error || ty == Ty::Error => self.error,
            Some(cost) => {
                if cost >= cost::TRUNCATION {
                    self.warn_of_truncation(operand.ty, ty, span);
                }
                self.cast(operand, ty, span)
            }
            None => {
                let message = format!("cannot convert `{}` to `{}`", self.type_name(operand.ty), self.type_name(ty));
                let error = Diagnostic::error(span, message);
                let has_cast = self.can_flatten(operand.ty, ty);
                self.report(if has_cast {
                    error.help(format!("a cast, `({})`, would do it", self.type_name(ty)))
                } else {
                    error
                });
                self.error
            }
        }
    }

    #[cold]
    fn warn_of_truncation(&mut self, from: Ty, to: Ty, span: Span) {
        if self.probe.is_none() {
            let message = format!("implicit truncation from `{}` to `{}`", self.type_name(from), self.type_name(to));
            self.diagnostics.push(Diagnostic::warning(span, message).named("conversion"));
        }
    }

    pub(crate) fn cast(&mut self, operand: Operand, ty: Ty, span: Span) -> Value {
        let operand = self.cast_operand(operand, ty, span);
        self.read(operand)
    }

    /// Converts explicitly. A cast to the same type, or to a base, stays a place.
    pub(crate) fn cast_operand(&mut self, operand: Operand, ty: Ty, span: Span) -> Operand {
        let numbers = self.types.arithmetic(operand.ty).zip(self.types.arithmetic(ty));
        self.b.span = span;
        match (operand.ty, ty, numbers) {
            (Ty::Error, ..) | (_, Ty::Error, _) => self.invalid(),
            (_, Ty::Void, _) => self.void(),
            _ if operand.ty == ty => operand,
            (_, _, Some((from, to))) if shape_cost(from.shape, to.shape).is_some() => {
                let value = self.read(operand);
                Operand::value(ty, self.convert(value, from, to))
            }
            (Ty::Struct(derived), Ty::Struct(base), _) if self.types.derives(derived, base) => {
                self.upcast(operand, base)
            }
            (Ty::Array(_), Ty::Array(_), _) if self.conversion_cost(operand.ty, ty) == Some(cost::SHAPE) => {
                match operand.at {
                    At::Resource(_) => Operand { ty, ..operand },
                    _ => self.fail(span, "only a global array of resources can lose its size"),
                }
            }
            (Ty::Object(_), ..) | (_, Ty::Object(_), _) if let Some(cast) = self.cast_object(operand, ty, span) => cast,
            _ if numbers.is_none() && self.can_flatten(operand.ty, ty) => self.flat_cast(operand, ty, span),
            _ => {
                self.fail(span, format!("cannot convert `{}` to `{}`", self.type_name(operand.ty), self.type_name(ty)))
            }
        }
    }

    fn cast_object(&mut self, operand: Operand, ty: Ty, span: Span) -> Option<Operand> {
        let (is_implicit, address) = (self.conversion_cost(operand.ty, ty).is_some(), Ty::scalar(Base::U64));
        Some(match (self.types.object(operand.ty), self.types.object(ty)) {
            (Some(Object::Buffer(BufferKind::Constant | BufferKind::Texture, _)), None) => {
                let contents = self.contents(operand);
                self.cast_operand(contents, ty, span)
            }
            (Some(Object::Heap { of_samplers, .. }), _) if is_implicit => {
                let index = self.read(operand);
                self.heap_descriptor(ty, of_samplers, index)
            }
            (Some(Object::Texture(_)), _) if is_implicit => Operand { ty, ..operand },
            (Some(Object::Pointer(..)), wanted) if is_implicit || wanted.is_none() && ty.num().is_some() => {
                let pointer = self.read(operand);
                let bits = self.b.emit(Op::Bitcast, Type::U64, &[pointer]);
                self.cast_operand(Operand::value(address, bits), ty, span)
            }
            (None, Some(Object::Pointer(..))) if operand.ty.num().is_some() => {
                let (bits, reference) = (self.cast(operand, address, span), self.ir(ty));
                Operand::value(ty, self.b.emit(Op::Bitcast, reference, &[bits]))
            }
            _ => return None,
        })
    }

    /// Converts a number whose shape can become the other.
    pub(crate) fn convert(&mut self, value: Value, from: Num, to: Num) -> Value {
        if value == self.error {
            return value;
        }
        if from.lanes() == 1 {
            let scalar = self.b.convert(value, to.base.scalar());
            return self.b.splat(to.ir(), scalar);
        }
        let lanes: SmallVec<[u8; 16]> = match (from.shape, to.shape) {
            _ if from.with(to.base).ir() == to.ir() => return self.b.convert(value, to.base.scalar()),
            (Shape::Matrix(_, width), Shape::Matrix(rows, columns)) => {
                (0..rows * columns).map(|lane| lane / columns * width + lane % columns).collect()
            }
            _ => (0..to.lanes() as u8).collect(),
        };
        let picked = self.pick(value, &lanes, to.with(from.base).ir());
        self.b.convert(picked, to.base.scalar())
    }
}
