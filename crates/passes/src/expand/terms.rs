//! The short words in which recipes are written.

use shadewright_ir::{Number, Op, Scalar, Type, Value};
use smallvec::SmallVec;

use super::{Expander, Operation};

/// An operand of a recipe: a value, or a number that takes the type of the other operand.
pub(super) trait Term: Copy {
    fn as_value(self, expander: &mut Expander<'_, '_>, ty: Type) -> Value;
}

impl Term for Value {
    fn as_value(self, expander: &mut Expander<'_, '_>, ty: Type) -> Value {
        let own = expander.type_of(self);
        if own.is_scalar() && ty.is_vector() { expander.builder.splat(own.with_size(ty.rows()), self) } else { self }
    }
}

impl Term for f64 {
    fn as_value(self, expander: &mut Expander<'_, '_>, ty: Type) -> Value {
        expander.filled(ty, Number::from_float(scalar_of(ty), self))
    }
}

impl Term for i64 {
    fn as_value(self, expander: &mut Expander<'_, '_>, ty: Type) -> Value {
        expander.filled(ty, Number::from_bits(scalar_of(ty), self as u64))
    }
}

pub(super) fn scalar_of(ty: Type) -> Scalar {
    ty.component().unwrap_or(Scalar::U32)
}

pub(super) type Values = SmallVec<[Value; 4]>;

impl Expander<'_, '_> {
    pub(super) fn type_of(&self, value: Value) -> Type {
        self.builder.type_of(value)
    }

    pub(super) fn lacks(&self, op: Op, ty: Type, operand: Type) -> bool {
        (self.lacks)(&Operation { op, ty, operand, immediate: 0 })
    }

    /// Names a value inside a helper function.
    pub(super) fn named(&mut self, name: &str, value: Value) -> Value {
        if let Some(id) = value.as_inst() {
            self.builder.module.origins[id].name = Some(self.builder.module.names.intern(name));
        }
        value
    }

    fn filled(&mut self, ty: Type, number: Number) -> Value {
        self.builder.module.constants.from_lanes(ty, &[number; 16][..ty.lanes() as usize]).into()
    }

    pub(super) fn constant(&mut self, ty: Type, number: impl Term) -> Value {
        number.as_value(self, ty)
    }

    pub(super) fn emit(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        self.emit_with(op, ty, operands, 0)
    }

    /// An operation whose result has the type of its operand.
    pub(super) fn unary(&mut self, op: Op, value: Value) -> Value {
        self.emit(op, self.type_of(value), &[value])
    }

    /// An operation on each lane, or a comparison. A scalar on the right fills every lane.
    pub(super) fn binary(&mut self, op: Op, left: Value, right: impl Term) -> Value {
        let ty = self.type_of(left);
        let right = right.as_value(self, ty);
        let is_comparison = (Op::Equal..=Op::GreaterEqual).contains(&op);
        self.emit(op, if is_comparison { ty.with_component(Scalar::Bool) } else { ty }, &[left, right])
    }

    /// [`binary`](Self::binary), with the type of the right operand.
    pub(super) fn reversed(&mut self, op: Op, left: impl Term, right: Value) -> Value {
        let left = left.as_value(self, self.type_of(right));
        self.binary(op, left, right)
    }

    /// Applies operations to a value, one after another.
    pub(super) fn chain<T: Term>(&mut self, first: Value, steps: &[(Op, T)]) -> Value {
        steps.iter().fold(first, |value, &(op, operand)| self.binary(op, value, operand))
    }

    /// Joins at least one value by an operation.
    pub(super) fn join(&mut self, op: Op, values: &[Value]) -> Value {
        values[1..].iter().fold(values[0], |so_far, &value| self.binary(op, so_far, value))
    }

    pub(super) fn select(&mut self, condition: Value, then: impl Term, otherwise: Value) -> Value {
        let ty = self.type_of(otherwise);
        let then = then.as_value(self, ty);
        self.emit(Op::Select, ty, &[condition, then, otherwise])
    }

    /// A scalar, vector or matrix times a scalar.
    pub(super) fn scale(&mut self, value: Value, factor: Value) -> Value {
        let ty = self.type_of(value);
        self.emit(if ty.is_scalar() { Op::Mul } else { Op::Scale }, ty, &[value, factor])
    }

    pub(super) fn dot(&mut self, left: Value, right: Value) -> Value {
        let ty = self.type_of(left);
        self.emit(if ty.is_scalar() { Op::Mul } else { Op::Dot }, ty.with_size(1), &[left, right])
    }

    pub(super) fn convert(&mut self, value: Value, scalar: Scalar) -> Value {
        self.retype(Op::Convert, value, scalar)
    }

    pub(super) fn bitcast(&mut self, value: Value, scalar: Scalar) -> Value {
        self.retype(Op::Bitcast, value, scalar)
    }

    fn retype(&mut self, op: Op, value: Value, scalar: Scalar) -> Value {
        let ty = self.type_of(value);
        if ty.component() == Some(scalar) { value } else { self.emit(op, ty.with_component(scalar), &[value]) }
    }

    /// An integer's bits, without a sign.
    pub(super) fn unsigned(&mut self, value: Value) -> Value {
        self.convert(value, scalar_of(self.type_of(value)).to_integer(false))
    }

    /// A component of a vector or a column of a matrix. A scalar is its own.
    pub(super) fn part(&mut self, whole: Value, index: u32) -> Value {
        let (module, ty) = (&*self.builder.module, self.type_of(whole));
        let listed = whole.as_inst().filter(|&id| module[id].op == Op::Construct && module.origins[id].name.is_none());
        match listed.map(|id| module.operands_of(id)) {
            Some(parts) if Some(parts.len() as u32) == module.types.part_count(ty) => parts[index as usize],
            _ if ty.is_scalar() => whole,
            _ => self.emit_with(Op::Extract, module.types.part(ty, index).unwrap_or(ty), &[whole], index),
        }
    }

    pub(super) fn swizzle(&mut self, vector: Value, components: impl IntoIterator<Item = u32>) -> Value {
        let (swizzle, flags) = (components.into_iter().collect(), self.flags);
        crate::flags::with_flags(self.builder, flags, |builder| builder.swizzle(vector, swizzle))
    }

    /// A vector or matrix from each of its parts in turn.
    pub(super) fn construct(&mut self, ty: Type, mut part: impl FnMut(&mut Self, u32) -> Value) -> Value {
        let count = if ty.is_matrix() { ty.columns() } else { ty.rows() };
        let parts: Values = (0..count).map(|index| part(self, index)).collect();
        self.emit(Op::Construct, ty, &parts)
    }
}
