//! Recipes that pack floats into a word, and unpack them.

use shadewright_ir::{Op, Scalar, Type, Value};

use super::Recipe::{self, Function};
use super::terms::Values;
use super::{Expander, Operation};

pub(super) fn recipe(it: &Operation) -> Option<Recipe> {
    use Op::*;
    Some(match it.op {
        PackSnorm4x8 | PackUnorm4x8 | PackSnorm2x16 | PackUnorm2x16 => Function(&["value"], pack_normalized),
        UnpackSnorm4x8 | UnpackUnorm4x8 | UnpackSnorm2x16 | UnpackUnorm2x16 => Function(&["word"], unpack_normalized),
        PackHalf2x16 => Function(&["value"], |e, _, x| pack_halves(e, x[0])),
        UnpackHalf2x16 => Function(&["word"], |e, it, x| unpack_halves(e, it.ty, x[0])),
        _ => return None,
    })
}

/// The bits in each field, whether it has a sign, and the integer that stands for one.
fn format(op: Op, vector: Type) -> (i64, bool, f64) {
    let is_signed = matches!(op, Op::PackSnorm4x8 | Op::PackSnorm2x16 | Op::UnpackSnorm4x8 | Op::UnpackSnorm2x16);
    let bits = 32 / i64::from(vector.rows());
    (bits, is_signed, ((1 << if is_signed { bits - 1 } else { bits }) - 1).into())
}

fn join_fields(e: &mut Expander<'_, '_>, fields: Value) -> Value {
    let count = e.type_of(fields).rows();
    e.named("fields", fields);
    let placed = (0..count).map(|index| {
        let field = e.part(fields, index);
        if index == 0 { field } else { e.binary(Op::ShiftLeft, field, i64::from(32 / count * index)) }
    });
    let placed: Values = placed.collect();
    e.join(Op::BitOr, &placed)
}

/// The fields of a word, widened with their signs if it has one.
fn split_fields(e: &mut Expander<'_, '_>, word: Value, count: u32) -> Value {
    let bits = i64::from(32 / count);
    let above = e.construct(Type::vector(Scalar::U32, count), |e, index| {
        e.constant(Type::U32, 32 - bits * i64::from(index + 1))
    });
    let raised = e.reversed(Op::ShiftLeft, word, above);
    e.binary(Op::ShiftRight, raised, 32 - bits)
}

fn pack_normalized(e: &mut Expander<'_, '_>, it: Operation, x: &[Value]) -> Value {
    let (bits, is_signed, one) = format(it.op, it.operand);
    let operands = [x[0], e.constant(it.operand, if is_signed { -1.0 } else { 0.0 }), e.constant(it.operand, 1.0)];
    let clamped = e.emit(Op::Clamp, it.operand, &operands);
    let scaled = e.binary(Op::Mul, clamped, one);
    let rounded = e.unary(Op::Round, scaled);
    let integers = e.convert(rounded, Scalar::I32.to_integer(is_signed));
    let fields = e.unsigned(integers);
    let fields = if is_signed { e.binary(Op::BitAnd, fields, (1 << bits) - 1) } else { fields };
    join_fields(e, fields)
}

fn unpack_normalized(e: &mut Expander<'_, '_>, it: Operation, x: &[Value]) -> Value {
    let (_, is_signed, one) = format(it.op, it.ty);
    let word = e.convert(x[0], Scalar::I32.to_integer(is_signed));
    let fields = split_fields(e, word, it.ty.rows());
    let floats = e.convert(fields, Scalar::F32);
    let scaled = e.binary(Op::Div, floats, one);
    if is_signed { e.binary(Op::Max, scaled, -1.0) } else { scaled }
}

/// What moves an exponent from the bias of a half to that of a single.
const REBIAS: i64 = (127 - 15) << 23;
/// The reciprocal of the least half.
const DENORMAL_SCALE: f64 = (1 << 24) as f64;

/// Rounds to the nearest half, and a tie to the even one.
fn pack_halves(e: &mut Expander<'_, '_>, value: Value) -> Value {
    use Op::*;
    let bits = e.bitcast(value, Scalar::U32);
    let size = e.binary(BitAnd, bits, 0x7FFF_FFFF);
    let (odd, biased) = (e.chain(size, &[(ShiftRight, 13), (BitAnd, 1)]), e.binary(Sub, size, REBIAS - 0xFFF));
    let rounded = e.binary(Add, biased, odd);
    let normal = e.chain(rounded, &[(ShiftRight, 13), (Min, 0x7C00)]);
    let magnitude = e.unary(Abs, value);
    let scaled = e.binary(Mul, magnitude, DENORMAL_SCALE);
    let units = e.unary(RoundEven, scaled);
    let (is_small, denormal) = (e.binary(Less, size, REBIAS + (1 << 23)), e.convert(units, Scalar::U32));
    let (is_nan, number) = (e.binary(Greater, size, 0x7F80_0000), e.select(is_small, denormal, normal));
    let (sign, rest) = (e.chain(bits, &[(ShiftRight, 16), (BitAnd, 0x8000)]), e.select(is_nan, 0x7E00, number));
    let fields = e.binary(BitOr, sign, rest);
    for (name, value) in [("bits", bits), ("size", size), ("normal", normal), ("denormal", denormal)] {
        e.named(name, value);
    }
    join_fields(e, fields)
}

fn unpack_halves(e: &mut Expander<'_, '_>, ty: Type, word: Value) -> Value {
    use Op::*;
    let fields = split_fields(e, word, ty.rows());
    let size = e.binary(BitAnd, fields, 0x7FFF);
    let normal = e.chain(size, &[(ShiftLeft, 13), (Add, REBIAS)]);
    let (is_special, special) = (e.binary(GreaterEqual, size, 0x7C00), e.binary(Add, normal, REBIAS));
    let units = e.convert(size, Scalar::F32);
    let scaled = e.binary(Div, units, DENORMAL_SCALE);
    let (is_small, denormal) = (e.binary(Less, size, 0x400), e.bitcast(scaled, Scalar::U32));
    let large = e.select(is_special, special, normal);
    let (sign, rest) = (e.chain(fields, &[(BitAnd, 0x8000), (ShiftLeft, 16)]), e.select(is_small, denormal, large));
    let bits = e.binary(BitOr, sign, rest);
    for (name, value) in [("fields", fields), ("size", size), ("normal", normal), ("denormal", denormal)] {
        e.named(name, value);
    }
    e.bitcast(bits, Scalar::F32)
}
