//! Linear algebra. The IR's matrices are HLSL's transposed, so the operands of a product change places.

use shadewright_ir::{Op, Value};
use smallvec::SmallVec;

use super::{Call, Domain, Values};
use crate::read::lower::Lowering;
use crate::read::lower::expr::{Arg, Operand, common_base};
use crate::read::lower::types::{Num, Shape, Ty};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Linear {
    Mul,
    Dot,
    Cross,
    /// From so many vectors to a scalar.
    Measure(Op, usize),
    /// From so many vectors to a vector.
    Direction(Op, usize),
    Refract,
    Determinant,
    Transpose,
}

impl Lowering<'_> {
    pub(super) fn linear(&mut self, which: Linear, call: Call<'_>) -> Option<Operand> {
        let (op, num, operands) = match which {
            Linear::Mul => return self.mul(call),
            Linear::Dot => return self.dot(&call.exactly::<2>()?),
            Linear::Cross => {
                let num = Num { shape: Shape::Vector(3), ..self.common_type(&call.exactly::<2>()?, Domain::Float)? };
                (Op::Cross, num, self.all_as(call.arguments, num)?)
            }
            Linear::Measure(op, count) | Linear::Direction(op, count) => {
                let (num, values) =
                    self.vectors(Some(call.arguments).filter(|all| all.len() == count)?, Domain::Float)?;
                (op, if let Linear::Measure(..) = which { Num { shape: Shape::Scalar, ..num } } else { num }, values)
            }
            Linear::Refract => {
                let [incident, normal, ratio] = call.exactly()?;
                let (num, mut values) = self.vectors(&[incident, normal], Domain::Float)?;
                self.types.arithmetic(ratio.operand.ty).filter(|ratio| !ratio.shape.is_matrix())?;
                values.push(self.argument(ratio, Ty::scalar(num.base))?);
                (Op::Refract, num, values)
            }
            Linear::Determinant => {
                let num = self.common_type(&call.exactly::<1>()?, Domain::Float)?;
                let size = if let Shape::Matrix(rows, columns) = num.shape {
                    rows.min(columns)
                } else {
                    (num.shape == Shape::Scalar).then_some(1)?
                };
                let values = self.all_as(call.arguments, Num { shape: Shape::Matrix(size, size), ..num })?;
                if size == 1 {
                    return Some(Operand::value(Ty::scalar(num.base), values[0]));
                }
                (Op::Determinant, Num { shape: Shape::Scalar, ..num }, values)
            }
            Linear::Transpose => {
                let (num, [value]) = self.unified(call, Domain::Any)?;
                let shape = if let Shape::Matrix(rows, columns) = num.shape {
                    Shape::Matrix(columns, rows)
                } else {
                    (num.shape == Shape::Scalar).then_some(Shape::Matrix(1, 1))?
                };
                if !num.ir().is_matrix() {
                    return Some(Operand::value(Num { shape, ..num }, value));
                }
                (Op::Transpose, Num { shape, ..num }, Values::from_slice(&[value]))
            }
        };
        Some(Operand::value(num, self.b.emit(op, num.ir(), &operands)))
    }

    fn vectors(&mut self, arguments: &[Arg], domain: Domain) -> Option<(Num, Values)> {
        let num = self.common_type(arguments, domain).filter(|num| !num.shape.is_matrix())?;
        Some((num, self.all_as(arguments, num)?))
    }

    fn dot(&mut self, arguments: &[Arg]) -> Option<Operand> {
        let (num, values) = self.vectors(arguments, Domain::Number)?;
        Some(Operand::value(Ty::scalar(num.base), self.inner_product(values[0], values[1])))
    }

    pub(super) fn inner_product(&mut self, first: Value, second: Value) -> Value {
        let ty = self.b.type_of(first);
        if ty.is_vector() && ty.component().is_some_and(|scalar| scalar.is_float()) {
            return self.b.emit(Op::Dot, ty.with_size(1), &[first, second]);
        }
        let products = self.apply(Op::Mul, &[first, second]);
        self.fold_lanes(Op::Add, products)
    }

    /// Combines the components of a vector.
    pub(super) fn fold_lanes(&mut self, op: Op, vector: Value) -> Value {
        let first = self.lane(vector, 0);
        (1..self.b.type_of(vector).lanes()).fold(first, |total, lane| {
            let next = self.lane(vector, lane);
            self.apply(op, &[total, next])
        })
    }

    fn mul(&mut self, call: Call<'_>) -> Option<Operand> {
        let [left, right] = call.exactly()?;
        let (one, other) = (self.types.arithmetic(left.operand.ty)?, self.types.arithmetic(right.operand.ty)?);
        let base = Domain::Number.base(common_base(one.base, other.base))?;
        let (rows, inner, columns) = match (one.shape, other.shape) {
            (Shape::Scalar, shape) | (shape, Shape::Scalar) => {
                return Some(self.arithmetic(Op::Mul, Num { base, shape }, left, right, call.span));
            }
            (Shape::Vector(_), Shape::Vector(_)) => return self.dot(call.arguments),
            (Shape::Vector(size), Shape::Matrix(inner, columns)) => (1, inner.min(size), columns),
            (Shape::Matrix(rows, inner), Shape::Vector(size)) => (rows, inner.min(size), 1),
            (Shape::Matrix(rows, inner), Shape::Matrix(size, columns)) => (rows, inner.min(size), columns),
        };
        let fitted = |num: Num, rows, columns| Num {
            base,
            shape: if num.shape.is_matrix() { Shape::Matrix(rows, columns) } else { Shape::Vector(inner) },
        };
        let [first, second] =
            self.typed(call.arguments, [fitted(one, rows, inner).into(), fitted(other, inner, columns).into()])?;
        let is_matrix = one.shape.is_matrix() && other.shape.is_matrix();
        let result =
            Num { base, shape: if is_matrix { Shape::Matrix(rows, columns) } else { Shape::Vector(rows * columns) } };
        if base.is_float() && inner > 1 && result.lanes() > 1 {
            return Some(Operand::value(result, self.b.emit(Op::MatrixProduct, result.ir(), &[second, first])));
        }
        let line = result.ir().with_size(inner.into());
        let scalar = |lane: u8| {
            let row: SmallVec<[u8; 4]> = (0..inner).map(|step| lane / columns * inner + step).collect();
            let column: SmallVec<[u8; 4]> = (0..inner).map(|step| step * columns + lane % columns).collect();
            let (row, column) = (self.pick(first, &row, line), self.pick(second, &column, line));
            self.inner_product(row, column)
        };
        let scalars: SmallVec<[Value; 16]> = (0..rows * columns).map(scalar).collect();
        Some(Operand::value(result, self.of_scalars(result.ir(), &scalars)))
    }

    /// A numeric value from its scalars, row by row.
    pub(crate) fn of_scalars(&mut self, ty: shadewright_ir::Type, scalars: &[Value]) -> Value {
        if !ty.is_matrix() {
            return if let [only] = scalars { *only } else { self.b.emit(Op::Construct, ty, scalars) };
        }
        let rows: Values = scalars.chunks(ty.rows() as usize).map(|row| self.of_scalars(ty.column(), row)).collect();
        self.b.emit(Op::Construct, ty, &rows)
    }

    /// Applies `each` to the values' scalars, one position at a time.
    pub(super) fn by_scalars(
        &mut self,
        ty: shadewright_ir::Type,
        values: &[Value],
        mut each: impl FnMut(&mut Self, &[Value]) -> Value,
    ) -> Value {
        let scalar = |lane| {
            let scalars: Values = values.iter().map(|&value| self.lane(value, lane)).collect();
            each(self, &scalars)
        };
        let scalars: SmallVec<[Value; 16]> = (0..ty.lanes()).map(scalar).collect();
        self.of_scalars(ty, &scalars)
    }
}
