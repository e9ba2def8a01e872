//! The pure instructions that need more than a row: conversions, products, and what the IR says in several steps.

use shadewright_ir::{Number, Op, Scalar, Swizzle, Type, Value};
use smallvec::SmallVec;
use spirv::Op as Spv;

use super::Reader;
use super::operations;
use crate::binary::{Operands, Outcome};

/// The least normal number of 16 bits.
const LEAST_HALF: f64 = 1.0 / 16384.0;

impl Reader<'_> {
    /// In a function, or on specialization constants.
    pub(super) fn pure(&mut self, op: Spv, ty: Type, operands: Operands<'_>) -> Outcome<Value> {
        if let Some(row) = operations::core(op) {
            return self.typed(row, ty, operands.0, 0);
        }
        let direct = match op {
            Spv::VectorTimesMatrix | Spv::MatrixTimesVector | Spv::MatrixTimesMatrix => Op::MatrixProduct,
            Spv::OuterProduct => Op::OuterProduct,
            Spv::Transpose => Op::Transpose,
            Spv::ConvertFToS | Spv::ConvertFToU | Spv::ConvertSToF | Spv::ConvertUToF => {
                return self.convert(op, ty, operands);
            }
            Spv::SConvert | Spv::UConvert | Spv::FConvert => return self.convert(op, ty, operands),
            Spv::Bitcast | Spv::ConvertPtrToU | Spv::ConvertUToPtr => return self.bitcast(op, ty, operands),
            Spv::FUnordLessThan => return self.not_ordered(Op::GreaterEqual, ty, operands),
            Spv::FUnordLessThanEqual => return self.not_ordered(Op::Greater, ty, operands),
            Spv::FUnordGreaterThan => return self.not_ordered(Op::LessEqual, ty, operands),
            Spv::FUnordGreaterThanEqual => return self.not_ordered(Op::Less, ty, operands),
            Spv::FOrdNotEqual | Spv::FUnordEqual => {
                let pair = self.values(operands.first::<2>()?)?;
                let sides = [self.op(Op::Less, ty, &pair)?, self.op(Op::Greater, ty, &pair)?];
                let differs = self.op(Op::Or, ty, &sides)?;
                return if op == Spv::FOrdNotEqual { Ok(differs) } else { self.op(Op::Not, ty, &[differs]) };
            }
            Spv::QuantizeToF16 => return self.quantize(ty, operands),
            Spv::SDot | Spv::UDot | Spv::SUDot => return self.integer_dot(op, ty, operands),
            Spv::SDotAccSat | Spv::UDotAccSat | Spv::SUDotAccSat => return self.saturating_dot(op, ty, operands),
            _ => return self.composite_operation(op, ty, operands),
        };
        let operands = self.value_list(operands.0)?;
        self.op(direct, ty, &operands)
    }

    fn convert(&mut self, op: Spv, ty: Type, operands: Operands<'_>) -> Outcome<Value> {
        let value = self.value(operands.word(0)?)?;
        let Some(scalar) = ty.component() else { fail!("the result is not a number") };
        match op {
            Spv::ConvertFToS | Spv::ConvertFToU => {
                self.op(Op::Convert, ty.with_component(scalar.to_integer(op == Spv::ConvertFToS)), &[value])
            }
            Spv::FConvert => self.cast(value, scalar),
            _ => {
                let value = self.with_sign(value, matches!(op, Spv::ConvertSToF | Spv::SConvert))?;
                if scalar.is_float() { self.op(Op::Convert, ty, &[value]) } else { self.cast(value, scalar) }
            }
        }
    }

    fn bitcast(&mut self, op: Spv, ty: Type, operands: Operands<'_>) -> Outcome<Value> {
        let mut value = self.value(operands.word(0)?)?;
        if op == Spv::ConvertUToPtr {
            value = self.with_sign(value, false)?;
            value = self.cast(value, Scalar::U64)?;
        }
        let (from, ty) = (self.type_of(value), if op == Spv::ConvertPtrToU { Type::U64 } else { ty });
        let is_alike = |(from, to): (Scalar, Scalar)| from.is_integer() && to.is_integer() && from.bits() == to.bits();
        if from == ty || from.component().zip(ty.component()).is_some_and(is_alike) {
            return self.conform(value, ty);
        }
        self.op(Op::Bitcast, ty, &[value])
    }

    /// A comparison that is true of a NaN, from its opposite.
    fn not_ordered(&mut self, opposite: Op, ty: Type, operands: Operands<'_>) -> Outcome<Value> {
        let pair = self.values(operands.first::<2>()?)?;
        let ordered = self.op(opposite, ty, &pair)?;
        self.op(Op::Not, ty, &[ordered])
    }

    /// Rounds by packing. What is too small to be normal becomes zero.
    fn quantize(&mut self, ty: Type, operands: Operands<'_>) -> Outcome<Value> {
        let (value, pair) = (self.value(operands.word(0)?)?, Type::vector(Scalar::F32, 2));
        ensure!(ty.component() == Some(Scalar::F32) && !ty.is_matrix(), "the result is not of 32-bit floats");
        let mut parts = SmallVec::<[Value; 2]>::new();
        for first in (0..ty.rows()).step_by(2) {
            let last = (first + 1).min(ty.rows() - 1);
            let two = self.swizzle(value, Swizzle::from_iter([first, last]))?;
            let packed = self.op(Op::PackHalf2x16, Type::U32, &[two])?;
            let rounded = self.op(Op::UnpackHalf2x16, pair, &[packed])?;
            parts.push(self.first_lanes(rounded, last - first + 1)?);
        }
        let rounded = if let [only] = parts[..] { only } else { self.op(Op::Construct, ty, &parts)? };
        let least = [Number::from_float(Scalar::F32, LEAST_HALF); 4];
        let least = self.builder.module.constants.from_lanes(ty, &least[..ty.rows() as usize]).into();
        let (size, zero) = (self.op(Op::Abs, ty, &[rounded])?, self.builder.filled(ty, 0));
        let is_small = self.op(Op::Less, ty.with_component(Scalar::Bool), &[size, least])?;
        self.op(Op::Select, ty, &[is_small, zero, rounded])
    }

    fn integer_dot(&mut self, op: Spv, ty: Type, operands: Operands<'_>) -> Outcome<Value> {
        let Some(scalar) = ty.component().filter(|_| ty.is_scalar()) else { fail!("the result is not a scalar") };
        let mut vectors = self.values(operands.first::<2>()?)?;
        for (vector, is_signed) in vectors.iter_mut().zip([op != Spv::UDot, op == Spv::SDot]) {
            *vector = self.with_sign(*vector, is_signed)?;
            let own = self.type_of(*vector);
            if own.is_scalar() {
                let bytes = [0, 8, 16, 24].map(|offset| {
                    let operands = [*vector, self.builder.i32(offset), self.builder.i32(8)];
                    self.op(Op::ExtractBits, own, &operands)
                });
                *vector = self.op(Op::Construct, own.with_size(4), &bytes.into_iter().collect::<Outcome<Vec<_>>>()?)?;
            }
            *vector = self.cast(*vector, scalar)?;
        }
        let products = self.op(Op::Mul, self.type_of(vectors[0]), &vectors)?;
        (1..self.type_of(products).rows()).try_fold(self.extract(products, 0)?, |sum, lane| {
            let term = self.extract(products, lane)?;
            self.op(Op::Add, ty, &[sum, term])
        })
    }

    fn saturating_dot(&mut self, op: Spv, ty: Type, operands: Operands<'_>) -> Outcome<Value> {
        let mut values = self.values(operands.first::<3>()?)?;
        for (value, is_signed) in
            values.iter_mut().zip([op != Spv::UDotAccSat, op == Spv::SDotAccSat, op != Spv::UDotAccSat])
        {
            *value = self.with_sign(*value, is_signed)?;
        }
        let bits = |ty: Type| ty.component().map_or(0, Scalar::bits);
        if bits(ty) != bits(self.type_of(values[0])).max(32) {
            fail!("a saturating dot product is supported only at 32 bits, or at 64 for vectors of that width");
        }
        self.op(Op::IntegerDotAdd, self.type_of(values[2]), &values)
    }

    /// `min` or `max`, but a NaN gives way to the other operand.
    pub(super) fn ignoring_nan(&mut self, op: Op, ty: Type, operands: [Value; 2]) -> Outcome<Value> {
        let mut result = self.op(op, ty, &operands)?;
        for (operand, other) in [(operands[0], operands[1]), (operands[1], operands[0])] {
            let bools = ty.with_component(Scalar::Bool);
            let is_typed = self.type_of(operand) == ty && ty.component().is_some_and(Scalar::is_float);
            let known = self.module().as_const(operand).filter(|_| is_typed);
            let known = known
                .and_then(|_| self.fold(Op::IsNan, bools, &[operand], 0))
                .and_then(|it| self.module().as_const(it));
            if !known.is_some_and(|is_nan| self.module().constants.is_zero(is_nan)) {
                let is_nan = self.op(Op::IsNan, bools, &[operand])?;
                result = self.op(Op::Select, ty, &[is_nan, other, result])?;
            }
        }
        Ok(result)
    }
}
