//! Recipes for the functions of floats, and for those that floats share with integers.

use std::f64::consts::PI;

use shadewright_ir::{Op, Scalar, Value};

use super::Recipe::{self, Function, Inline, Pair};
use super::terms::scalar_of;
use super::{Expander, Operation};

pub(super) fn recipe(it: &Operation) -> Option<Recipe> {
    use Op::*;
    let scalar = it.operand.component()?;
    Some(match it.op {
        Abs => Function(&["x"], |e, it, x| {
            let (zero, opposite) = (e.builder.filled(it.ty, 0), e.unary(Negate, x[0]));
            let is_negative = e.binary(Less, x[0], zero);
            e.select(is_negative, opposite, x[0])
        }),
        Sign => Function(&["x"], |e, it, x| {
            let zero = e.builder.filled(it.ty, 0);
            let [above, below] = [Greater, Less].map(|op| {
                let holds = e.binary(op, x[0], zero);
                e.convert(holds, scalar_of(it.ty))
            });
            e.binary(Sub, above, below)
        }),
        Min | Max => Function(&["x", "y"], |e, it, x| {
            let is_second = e.binary(if it.op == Min { Less } else { Greater }, x[1], x[0]);
            e.select(is_second, x[1], x[0])
        }),
        Clamp => Inline(|e, _, x| e.chain(x[0], &[(Max, x[1]), (Min, x[2])])),
        Mod | Rem => Function(&["x", "y"], |e, it, x| {
            let quotient = e.binary(Div, x[0], x[1]);
            let whole = e.unary(if it.op == Mod { Floor } else { Trunc }, quotient);
            let product = e.binary(Mul, x[1], whole);
            e.binary(Sub, x[0], product)
        }),
        Trunc => Function(&["x"], |e, _, x| odd(e, x[0], |e, size| e.unary(Floor, size))),
        Round => Inline(|e, _, x| e.unary(RoundEven, x[0])),
        RoundEven => Function(&["x"], |e, _, x| round_to_even(e, x[0])),
        Modf => Pair(|e, x| {
            let whole = e.unary(Trunc, x[0]);
            [e.binary(Sub, x[0], whole), whole]
        }),
        Frexp => Pair(|e, x| split_exponent(e, x[0])),
        Ldexp => Function(&["x", "exponent"], load_exponent),
        Fma => Inline(|e, _, x| e.chain(x[0], &[(Mul, x[1]), (Add, x[2])])),
        Radians => Inline(|e, _, x| e.binary(Mul, x[0], PI / 180.0)),
        Degrees => Inline(|e, _, x| e.binary(Mul, x[0], 180.0 / PI)),
        SmoothStep => Function(&["low", "high", "x"], smooth_step),
        Sinh | Cosh | Tanh | Asinh | Acosh | Atanh => Function(&["x"], hyperbolic),
        IsNan | IsInf if scalar == Scalar::F16 => Inline(|e, it, x| {
            let wide = e.convert(x[0], Scalar::F32);
            e.emit(it.op, it.ty, &[wide])
        }),
        IsNan | IsInf => Function(&["x"], classify),
        Fwidth => Inline(|e, _, x| width(e, [Ddx, Ddy], x[0])),
        FwidthFine => Inline(|e, _, x| width(e, [DdxFine, DdyFine], x[0])),
        FwidthCoarse => Inline(|e, _, x| width(e, [DdxCoarse, DdyCoarse], x[0])),
        _ => return None,
    })
}

/// An odd function, from its values for what is not negative.
fn odd(e: &mut Expander<'_, '_>, x: Value, of_size: impl FnOnce(&mut Expander<'_, '_>, Value) -> Value) -> Value {
    let (sign, size) = (e.unary(Op::Sign, x), e.unary(Op::Abs, x));
    let result = of_size(e, size);
    e.binary(Op::Mul, sign, result)
}

fn round_to_even(e: &mut Expander<'_, '_>, x: Value) -> Value {
    use Op::*;
    let below = e.unary(Floor, x);
    let fraction = e.binary(Sub, x, below);
    let half = e.binary(Mul, below, 0.5);
    let parity = e.unary(Fract, half);
    let (is_tie, is_odd) = (e.binary(Equal, fraction, 0.5), e.binary(NotEqual, parity, 0.0));
    let (is_past, is_odd_tie) = (e.binary(Greater, fraction, 0.5), e.binary(And, is_tie, is_odd));
    let goes_up = e.binary(Or, is_past, is_odd_tie);
    let step = e.convert(goes_up, scalar_of(e.type_of(x)));
    e.named("below", below);
    e.named("fraction", fraction);
    e.binary(Add, below, step)
}

/// A logarithm finds the exponent to within one, and a comparison settles it.
fn split_exponent(e: &mut Expander<'_, '_>, x: Value) -> [Value; 2] {
    use Op::*;
    let (ty, size) = (e.type_of(x), e.unary(Abs, x));
    let is_zero = e.binary(Equal, x, 0.0);
    let size = e.select(is_zero, 0.5, size);
    let logarithm = e.unary(Log2, size);
    let rounded = e.binary(Add, logarithm, 0.5);
    let nearest = e.unary(Floor, rounded);
    let guess = e.convert(nearest, Scalar::I32);
    let down = e.unary(Negate, guess);
    let scaled = e.emit(Ldexp, ty, &[size, down]);
    let is_low = e.binary(GreaterEqual, scaled, 1.0);
    let correction = e.convert(is_low, Scalar::I32);
    let exponent = e.binary(Add, guess, correction);
    let down = e.unary(Negate, exponent);
    [e.emit(Ldexp, ty, &[x, down]), exponent]
}

/// In two steps, since the power itself may be out of range where the product is not.
fn load_exponent(e: &mut Expander<'_, '_>, it: Operation, x: &[Value]) -> Value {
    let half = e.binary(Op::Div, x[1], 2);
    let rest = e.binary(Op::Sub, x[1], half);
    [half, rest].into_iter().fold(x[0], |product, exponent| {
        let exponent = e.convert(exponent, scalar_of(it.ty));
        let power = e.unary(Op::Exp2, exponent);
        e.binary(Op::Mul, product, power)
    })
}

fn smooth_step(e: &mut Expander<'_, '_>, it: Operation, x: &[Value]) -> Value {
    use Op::*;
    let range = e.binary(Sub, x[1], x[0]);
    let operands = [e.chain(x[2], &[(Sub, x[0]), (Div, range)]), e.constant(it.ty, 0.0), e.constant(it.ty, 1.0)];
    let t = e.emit(Clamp, it.ty, &operands);
    let twice = e.reversed(Mul, 2.0, t);
    let rest = e.reversed(Sub, 3.0, twice);
    e.named("t", t);
    e.join(Mul, &[t, t, rest])
}

fn hyperbolic(e: &mut Expander<'_, '_>, it: Operation, operands: &[Value]) -> Value {
    use Op::*;
    let x = operands[0];
    let area = |e: &mut Expander<'_, '_>, x: Value, sign: Op| {
        let square = e.binary(Mul, x, x);
        let radicand = e.binary(sign, square, 1.0);
        let root = e.unary(Sqrt, radicand);
        let sum = e.binary(Add, x, root);
        e.unary(Log, sum)
    };
    match it.op {
        Sinh | Cosh => {
            let opposite = e.unary(Negate, x);
            let (up, down) = (e.unary(Exp, x), e.unary(Exp, opposite));
            let twice = e.binary(if it.op == Sinh { Sub } else { Add }, up, down);
            e.binary(Mul, twice, 0.5)
        }
        // The power of what is not positive cannot overflow.
        Tanh => odd(e, x, |e, size| {
            let exponent = e.reversed(Mul, -2.0, size);
            let power = e.unary(Exp, exponent);
            let (difference, sum) = (e.reversed(Sub, 1.0, power), e.reversed(Add, 1.0, power));
            e.binary(Div, difference, sum)
        }),
        Asinh => odd(e, x, |e, size| area(e, size, Add)),
        Acosh => area(e, x, Sub),
        _ => {
            let (sum, difference) = (e.reversed(Add, 1.0, x), e.reversed(Sub, 1.0, x));
            let ratio = e.binary(Div, sum, difference);
            let twice = e.unary(Log, ratio);
            e.binary(Mul, twice, 0.5)
        }
    }
}

/// By the bits where they can be had, since a driver may assume that floats are finite.
fn classify(e: &mut Expander<'_, '_>, it: Operation, x: &[Value]) -> Value {
    use Op::*;
    if scalar_of(it.operand) == Scalar::F32 && !e.lacks(Bitcast, it.operand.with_component(Scalar::U32), it.operand) {
        let bits = e.bitcast(x[0], Scalar::U32);
        return e.chain(bits, &[(BitAnd, 0x7FFF_FFFF), (if it.op == IsNan { Greater } else { Equal }, 0x7F80_0000)]);
    }
    if it.op == IsNan {
        return e.binary(NotEqual, x[0], x[0]);
    }
    let (twice, is_not_zero) = (e.binary(Mul, x[0], 2.0), e.binary(NotEqual, x[0], 0.0));
    let is_unmoved = e.binary(Equal, twice, x[0]);
    e.binary(And, is_not_zero, is_unmoved)
}

fn width(e: &mut Expander<'_, '_>, derivatives: [Op; 2], x: Value) -> Value {
    let sizes = derivatives.map(|op| {
        let slope = e.unary(op, x);
        e.unary(Op::Abs, slope)
    });
    e.join(Op::Add, &sizes)
}
