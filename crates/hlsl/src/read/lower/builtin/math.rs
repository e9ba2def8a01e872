//! The functions of each scalar that are more than one operation.

use shadewright_ir::{Number, Op, Scalar, Type, TypeKind, Value};

use super::{Call, Domain};
use crate::read::lower::Lowering;
use crate::read::lower::expr::Operand;
use crate::read::lower::types::{Base, Num, Shape, Ty};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Math {
    Abs,
    Sign,
    Saturate,
    Reciprocal,
    MultiplyAdd,
    Log10,
    Ldexp,
    Frexp,
    Modf,
    SinCos,
    Test(Op),
    IsFinite,
    IsNormal,
    Reduce(Op),
    Select,
    Lit,
    Dst,
    Derivative(Op),
}

impl Lowering<'_> {
    pub(super) fn math(&mut self, which: Math, call: Call<'_>) -> Option<Operand> {
        let (num, value) = match which {
            Math::Abs => {
                let (num, [x]) = self.unified(call, Domain::Number)?;
                (num, if num.base.scalar().is_unsigned() { x } else { self.apply(Op::Abs, &[x]) })
            }
            Math::Sign => {
                let (num, [x]) = self.unified(call, Domain::Number)?;
                let sign = if num.base.scalar().is_unsigned() {
                    self.apply_with(Op::Min, x, 1)
                } else {
                    self.apply(Op::Sign, &[x])
                };
                (num.with(Base::I32), self.b.convert(sign, Scalar::I32))
            }
            Math::Saturate => {
                let (num, [x]) = self.unified(call, Domain::AnyFloat)?;
                let [zero, one] = [0, 1].map(|number| self.b.filled(num.ir(), number));
                (num, self.apply(Op::Clamp, &[x, zero, one]))
            }
            Math::Reciprocal => {
                let (num, [x]) = self.unified(call, Domain::AnyFloat)?;
                let one = self.b.filled(num.ir(), 1);
                (num, self.apply(Op::Div, &[one, x]))
            }
            Math::MultiplyAdd => {
                let (num, [x, y, z]) = self.unified(call, Domain::Number)?;
                let product = self.apply(Op::Mul, &[x, y]);
                (num, self.apply(Op::Add, &[product, z]))
            }
            Math::Log10 => {
                let (num, [x]) = self.unified(call, Domain::Float)?;
                let factors = [self.apply(Op::Log2, &[x]), self.float(num.ir(), std::f64::consts::LOG10_2)];
                (num, self.apply(Op::Mul, &factors))
            }
            Math::Ldexp => {
                let (num, [x, exponent]) = self.unified(call, Domain::Float)?;
                let power = self.apply(Op::Exp2, &[exponent]);
                (num, self.apply(Op::Mul, &[x, power]))
            }
            Math::Frexp | Math::Modf => return self.split_float(matches!(which, Math::Frexp), call),
            Math::SinCos => {
                let [angle, sine, cosine] = call.exactly()?;
                let (num, x) = self.unify(&[angle], Domain::Float)?;
                for (op, target) in [(Op::Sin, sine), (Op::Cos, cosine)] {
                    let result = Operand::value(num, self.apply(op, &x));
                    self.write_back(target, result);
                }
                return Some(self.void());
            }
            Math::Test(_) | Math::IsFinite | Math::IsNormal => return self.classify(which, call),
            Math::Reduce(op) => {
                let (_, [x]) = self.unified(call, Domain::Bool)?;
                return Some(Operand::value(Ty::BOOL, self.reduce(op, x)));
            }
            Math::Select => {
                let [condition, then, otherwise] = call.exactly()?;
                return Some(self.select(condition, [then, otherwise], None, call.span));
            }
            Math::Lit => return self.lit(call),
            Math::Dst => {
                let num = Num { shape: Shape::Vector(4), ..self.common_type(&call.exactly::<2>()?, Domain::Number)? };
                let (both, one) = (self.all_as(call.arguments, num)?, self.b.filled(num.ir().with_size(1), 1));
                let [first, second, z, w] =
                    [(0, 1), (1, 1), (0, 2), (1, 3)].map(|(which, lane)| self.b.extract(both[which], lane));
                let y = self.apply(Op::Mul, &[first, second]);
                (num, self.b.emit(Op::Construct, num.ir(), &[one, y, z, w]))
            }
            Math::Derivative(op) => {
                let (num, [x]) = self.unified(call, Domain::Float)?;
                let x = self.b.convert(x, Scalar::F32);
                let derivative = self.apply(op, &[x]);
                (num, self.b.convert(derivative, num.base.scalar()))
            }
        };
        Some(Operand::value(num, value))
    }

    /// A constant of a float type with one value in every lane.
    pub(super) fn float(&mut self, ty: Type, value: f64) -> Value {
        let number = Number::from_float(ty.component().unwrap_or(Scalar::F32), value);
        self.b.module.constants.from_lanes(ty, &[number; 16][..ty.lanes() as usize]).into()
    }

    /// `any` or `all`, of any shape.
    pub(super) fn reduce(&mut self, op: Op, value: Value) -> Value {
        let ty = self.b.type_of(value);
        if !ty.is_matrix() {
            return if ty.is_scalar() { value } else { self.b.emit(op, Type::BOOL, &[value]) };
        }
        let first = self.b.extract(value, 0);
        let merged = (1..ty.columns()).fold(first, |merged, row| {
            let row = self.b.extract(value, row);
            self.apply(if op == Op::All { Op::And } else { Op::Or }, &[merged, row])
        });
        self.reduce(op, merged)
    }

    fn split_float(&mut self, is_frexp: bool, call: Call<'_>) -> Option<Operand> {
        let [argument, target] = call.exactly()?;
        let (num, x) = self.unify(&[argument], Domain::Float)?;
        let [first, second] = [0, 1].map(|index| {
            self.by_rows(num.ir(), &x, |this, ty, row| {
                let pair = this
                    .b
                    .module
                    .types
                    .intern(TypeKind::Pair(ty, if is_frexp { ty.with_component(Scalar::I32) } else { ty }));
                let pair = this.b.emit(if is_frexp { Op::Frexp } else { Op::Modf }, pair, row);
                let part = this.b.extract(pair, index);
                this.b.convert(part, num.base.scalar())
            })
        });
        self.write_back(target, Operand::value(num, second));
        Some(Operand::value(num, first))
    }

    fn classify(&mut self, which: Math, call: Call<'_>) -> Option<Operand> {
        let (num, [x]) = self.unified(call, Domain::Float)?;
        let bools = num.with(Base::Bool);
        if let Math::Test(op) = which {
            return Some(Operand::value(bools, self.lanewise(op, bools.ir(), &[x])));
        }
        let tests = [Op::IsNan, Op::IsInf].map(|op| self.lanewise(op, bools.ir(), &[x]));
        let mut is_odd = self.apply(Op::Or, &tests);
        if let Math::IsNormal = which {
            let least = if num.base == Base::F16 { 1.0 / 16384.0 } else { f32::MIN_POSITIVE.into() };
            let (size, least) = (self.apply(Op::Abs, &[x]), self.float(num.ir(), least));
            let is_tiny = self.compare(Op::Less, size, least);
            is_odd = self.apply(Op::Or, &[is_odd, is_tiny]);
        }
        Some(Operand::value(bools, self.apply(Op::Not, &[is_odd])))
    }

    fn lit(&mut self, call: Call<'_>) -> Option<Operand> {
        let (num, [light, half, power]) = self.unified(call, Domain::Float).filter(|unified| unified.0.lanes() == 1)?;
        let [zero, one] = [0, 1].map(|number| self.b.filled(num.ir(), number));
        let (diffuse, least) = (self.apply(Op::Max, &[light, zero]), self.apply(Op::Min, &[light, half]));
        let (is_dark, highlight) = (self.compare(Op::Less, least, zero), self.apply(Op::Pow, &[half, power]));
        let specular = self.b.emit(Op::Select, num.ir(), &[is_dark, zero, highlight]);
        Some(Operand::value(
            Ty::vector(num.base, 4),
            self.b.emit(Op::Construct, num.ir().with_size(4), &[one, diffuse, specular, one]),
        ))
    }
}
