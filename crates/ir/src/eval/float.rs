//! One lane of an operation on floats.
//!
//! An `f64` has more than twice the digits of the narrower types, so a sum, product, quotient or root that is rounded
//! to it first still ends up correctly rounded.

use super::{Fault, Outcome, boolean};
use crate::{Number, Op, Scalar};

/// Rounds a result to its type, and judges it by the operands that it came from.
pub(super) fn round(scalar: Scalar, value: f64, operands: &[f64]) -> Outcome {
    if value.is_nan() {
        // The sign and payload of a computed NaN differ between machines.
        let nan = Number::from_bits(scalar, Number::from_float(scalar, f64::INFINITY).bits | quiet_bit(scalar));
        return (nan, (!operands.iter().any(|operand| operand.is_nan())).then_some(Fault::Undefined));
    }
    let number = Number::from_float(scalar, value);
    let overflows = number.float().is_infinite() && operands.iter().all(|operand| operand.is_finite());
    (number, overflows.then_some(Fault::Overflow))
}

fn quiet_bit(scalar: Scalar) -> u64 {
    match scalar {
        Scalar::F16 => 1 << 9,
        Scalar::F32 => 1 << 22,
        _ => 1 << 51,
    }
}

pub(super) fn lane(op: Op, operands: &[Number]) -> Option<Outcome> {
    match *operands {
        [a] => unary(op, a),
        [a, exponent] if op == Op::Ldexp => {
            let exponent = exponent.integer().clamp(i32::MIN.into(), i32::MAX.into()) as i32;
            Some(round(a.scalar, libm::ldexp(a.float(), exponent), &[a.float()]))
        }
        [a, b] => binary(op, a, b),
        [a, b, c] => ternary(op, a, b, c),
        _ => None,
    }
}

fn unary(op: Op, a: Number) -> Option<Outcome> {
    let (x, sign) = (a.float(), 1 << (a.scalar.bits() - 1));
    let value = match op {
        Op::Negate => return Some((Number { bits: a.bits ^ sign, ..a }, None)),
        Op::Abs => return Some((Number { bits: a.bits & !sign, ..a }, None)),
        Op::IsNan => return Some(boolean(x.is_nan())),
        Op::IsInf => return Some(boolean(x.is_infinite())),
        Op::Sign => f64::from(i8::from(x > 0.0) - i8::from(x < 0.0)),
        Op::Floor => libm::floor(x),
        Op::Ceil => libm::ceil(x),
        Op::Trunc => libm::trunc(x),
        Op::Round | Op::RoundEven => libm::rint(x),
        Op::Fract => x - libm::floor(x),
        Op::Radians => x.to_radians(),
        Op::Degrees => x.to_degrees(),
        Op::Sin => libm::sin(x),
        Op::Cos => libm::cos(x),
        Op::Tan => libm::tan(x),
        Op::Asin => libm::asin(x),
        Op::Acos => libm::acos(x),
        Op::Atan => libm::atan(x),
        Op::Sinh => libm::sinh(x),
        Op::Cosh => libm::cosh(x),
        Op::Tanh => libm::tanh(x),
        Op::Asinh => libm::asinh(x),
        Op::Acosh if x < 1.0 => f64::NAN,
        Op::Acosh => libm::acosh(x),
        Op::Atanh => libm::atanh(x),
        Op::Exp => libm::exp(x),
        Op::Exp2 => libm::exp2(x),
        Op::Log => libm::log(x),
        Op::Log2 => libm::log2(x),
        Op::Sqrt => libm::sqrt(x),
        Op::InverseSqrt => 1.0 / libm::sqrt(x),
        _ => return None,
    };
    let is_pole = match op {
        Op::Log | Op::Log2 | Op::InverseSqrt => x == 0.0,
        Op::Atanh => x.abs() == 1.0,
        _ => false,
    };
    let (number, fault) = round(a.scalar, value, &[x]);
    Some((number, is_pole.then_some(Fault::Undefined).or(fault)))
}

fn binary(op: Op, a: Number, b: Number) -> Option<Outcome> {
    let (x, y) = (a.float(), b.float());
    let value = match op {
        Op::Equal => return Some(boolean(x == y)),
        Op::NotEqual => return Some(boolean(x != y)),
        Op::Less => return Some(boolean(x < y)),
        Op::LessEqual => return Some(boolean(x <= y)),
        Op::Greater => return Some(boolean(x > y)),
        Op::GreaterEqual => return Some(boolean(x >= y)),
        Op::Add => x + y,
        Op::Sub => x - y,
        Op::Mul | Op::Scale => x * y,
        Op::Div => x / y,
        Op::Rem => libm::fmod(x, y),
        Op::Mod => modulo(a.scalar, x, y),
        Op::Min => min(x, y),
        Op::Max => max(x, y),
        Op::Step => f64::from(1 - u8::from(y < x)),
        Op::Atan2 => libm::atan2(x, y),
        Op::Pow => libm::pow(x, y),
        _ => return None,
    };
    let outside_domain = match op {
        Op::Div | Op::Rem | Op::Mod if y == 0.0 => Some(Fault::DivisionByZero),
        Op::Atan2 if x == 0.0 && y == 0.0 => Some(Fault::Undefined),
        Op::Pow if x < 0.0 || (x == 0.0 && y <= 0.0) => Some(Fault::Undefined),
        _ => None,
    };
    let (number, fault) = round(a.scalar, value, &[x, y]);
    Some((number, outside_domain.or(fault)))
}

fn ternary(op: Op, a: Number, b: Number, c: Number) -> Option<Outcome> {
    let (x, y, z) = (a.float(), b.float(), c.float());
    let (value, is_undefined) = match op {
        Op::Clamp => (min(max(x, y), z), y > z),
        Op::Mix => (x * (1.0 - z) + y * z, false),
        Op::SmoothStep => {
            let t = ((z - x) / (y - x)).clamp(0.0, 1.0);
            (t * t * (3.0 - 2.0 * t), x >= y)
        }
        // Rounding twice could go wrong for `f32`. A sum of `f16`s that is anywhere near a tie is exact in `f64`.
        Op::Fma if a.scalar == Scalar::F32 => (libm::fmaf(x as f32, y as f32, z as f32).into(), false),
        Op::Fma => (libm::fma(x, y, z), false),
        _ => return None,
    };
    let (number, fault) = round(a.scalar, value, &[x, y, z]);
    Some((number, is_undefined.then_some(Fault::Undefined).or(fault)))
}

/// GLSL's definition, which settles what happens with a NaN or two zeros.
fn min(x: f64, y: f64) -> f64 {
    if y < x { y } else { x }
}

fn max(x: f64, y: f64) -> f64 {
    if x < y { y } else { x }
}

fn modulo(scalar: Scalar, x: f64, y: f64) -> f64 {
    let remainder = libm::fmod(x, y);
    // The exact `mod(1.0, 0.1)` is just under 0.1. Authors expect the zero that `x - y * floor(x / y)` rounds to.
    let is_rounded_multiple =
        || x.is_finite() && y != libm::trunc(y) && Number::from_float(scalar, y * libm::rint(x / y)).float() == x;
    if remainder == 0.0 || is_rounded_multiple() {
        0.0
    } else if (remainder < 0.0) != (y < 0.0) {
        remainder + y
    } else {
        remainder
    }
}

/// The fraction and the whole part, or the significand and the exponent.
pub(super) fn pair(op: Op, a: Number) -> [Number; 2] {
    let exact = |value| round(a.scalar, value, &[]).0;
    if op == Op::Modf {
        let (fraction, whole) = libm::modf(a.float());
        [exact(fraction), exact(whole)]
    } else {
        let (significand, exponent) = libm::frexp(a.float());
        [exact(significand), Number::whole(Scalar::I32, exponent)]
    }
}
