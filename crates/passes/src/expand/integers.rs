//! Recipes for remainders, wide arithmetic and operations on bits.

use shadewright_ir::{Op, Scalar, Value};

use super::Recipe::{self, Function, Inline, Pair};
use super::terms::scalar_of;
use super::{Expander, Operation};

pub(super) fn recipe(it: &Operation) -> Option<Recipe> {
    use Op::*;
    let scalar = it.operand.component().filter(|scalar| scalar.is_integer())?;
    Some(match it.op {
        Mod if scalar.is_unsigned() => Inline(|e, _, x| e.binary(Rem, x[0], x[1])),
        Mod => Function(&["x", "y"], |e, _, x| floored_remainder(e, x[0], x[1])),
        Rem => Function(&["x", "y"], |e, _, x| {
            let whole = e.chain(x[0], &[(Div, x[1]), (Mul, x[1])]);
            e.binary(Sub, x[0], whole)
        }),
        AddCarry => Pair(|e, x| {
            let sum = e.binary(Add, x[0], x[1]);
            [sum, one_if_less(e, sum, x[0])]
        }),
        SubBorrow => Pair(|e, x| [e.binary(Sub, x[0], x[1]), one_if_less(e, x[0], x[1])]),
        MulExtended => Pair(|e, x| {
            let ty = e.type_of(x[0]);
            let operation = Operation { op: MulExtended, ty, operand: ty, immediate: 0 };
            [e.binary(Mul, x[0], x[1]), e.call(operation, x, &["x", "y"], high_product)]
        }),
        ExtractBits => Function(&["value", "offset", "count"], extract_bits),
        InsertBits => Function(&["base", "bits", "offset", "count"], insert_bits),
        ReverseBits => Function(&["value"], reverse_bits),
        CountBits => Function(&["value"], count_bits),
        FindLsb => Function(&["value"], |e, it, x| {
            let opposite = e.unary(BitNot, x[0]);
            let below = e.chain(x[0], &[(Sub, 1)]);
            let trailing = e.binary(BitAnd, opposite, below);
            let (count, is_zero) = (e.emit(CountBits, it.ty, &[trailing]), e.binary(Equal, x[0], 0));
            e.select(is_zero, -1, count)
        }),
        FindMsb => Function(&["value"], find_msb),
        IntegerDot => Function(&["x", "y"], integer_dot),
        IntegerDotAdd => Function(&["x", "y", "addend"], |e, it, x| {
            let product = e.emit(IntegerDot, it.ty, &x[..2]);
            saturating_sum(e, product, x[2])
        }),
        _ => return None,
    })
}

fn width(e: &Expander<'_, '_>, value: Value) -> i64 {
    scalar_of(e.type_of(value)).bits().into()
}

fn one_if_less(e: &mut Expander<'_, '_>, left: Value, right: Value) -> Value {
    let is_less = e.binary(Op::Less, left, right);
    e.convert(is_less, scalar_of(e.type_of(left)))
}

fn integer_dot(e: &mut Expander<'_, '_>, it: Operation, factors: &[Value]) -> Value {
    let [x, y] = [factors[0], factors[1]].map(|mut factor| {
        let ty = e.type_of(factor);
        if ty.is_scalar() {
            let packed = factor;
            factor = e.construct(ty.with_size(4), |e, at| {
                e.chain(packed, &[(Op::ShiftLeft, i64::from(24 - 8 * at)), (Op::ShiftRight, 24)])
            });
        }
        // Widening goes by the factor's own sign.
        let wide = e.convert(factor, scalar_of(it.ty).to_integer(scalar_of(ty).is_signed()));
        e.convert(wide, scalar_of(it.ty))
    });
    let products = e.binary(Op::Mul, x, y);
    e.named("products", products);
    let terms: Vec<Value> = (0..e.type_of(products).rows()).map(|at| e.part(products, at)).collect();
    e.join(Op::Add, &terms)
}

fn saturating_sum(e: &mut Expander<'_, '_>, x: Value, y: Value) -> Value {
    let scalar = scalar_of(e.type_of(x));
    if scalar.is_unsigned() {
        let room = e.unary(Op::BitNot, x);
        let step = e.binary(Op::Min, y, room);
        return e.binary(Op::Add, x, step);
    }
    // The room on each side is worked out so that nothing overflows.
    let greatest = i64::MAX >> (64 - scalar.bits());
    let [low, high] = [(Op::Min, -greatest - 1), (Op::Max, greatest)].map(|(op, bound)| {
        let towards = e.binary(op, x, 0);
        e.reversed(Op::Sub, bound, towards)
    });
    let step = e.chain(y, &[(Op::Max, low), (Op::Min, high)]);
    e.binary(Op::Add, x, step)
}

fn floored_remainder(e: &mut Expander<'_, '_>, dividend: Value, divisor: Value) -> Value {
    let remainder = e.binary(Op::Rem, dividend, divisor);
    e.named("remainder", remainder);
    let [first, second] = [remainder, divisor].map(|value| e.binary(Op::Less, value, 0));
    let (signs_differ, is_inexact) = (e.binary(Op::NotEqual, first, second), e.binary(Op::NotEqual, remainder, 0));
    let (is_short, moved) = (e.binary(Op::And, signs_differ, is_inexact), e.binary(Op::Add, remainder, divisor));
    e.select(is_short, moved, remainder)
}

/// The high half of a product, by long multiplication of half words.
fn high_product(e: &mut Expander<'_, '_>, it: Operation, factors: &[Value]) -> Value {
    use Op::*;
    let half = width(e, factors[0]) / 2;
    let mask = (1 << half) - 1;
    let [(x_low, x_high), (y_low, y_high)] = [(factors[0], "x"), (factors[1], "y")].map(|(factor, name)| {
        let bits = e.unsigned(factor);
        let (low, high) = (e.binary(BitAnd, bits, mask), e.binary(ShiftRight, bits, half));
        (e.named(&format!("{name}_low"), low), e.named(&format!("{name}_high"), high))
    });
    let lowest = e.binary(Mul, x_low, y_low);
    let (carry, product) = (e.binary(ShiftRight, lowest, half), e.binary(Mul, x_high, y_low));
    let first = e.binary(Add, product, carry);
    let (product, carry) = (e.binary(Mul, x_low, y_high), e.binary(BitAnd, first, mask));
    let second = e.binary(Add, product, carry);
    e.named("first", first);
    e.named("second", second);
    let terms = [e.binary(Mul, x_high, y_high), e.binary(ShiftRight, first, half), e.binary(ShiftRight, second, half)];
    let sum = e.join(Add, &terms);
    let mut high = e.convert(sum, scalar_of(it.ty));
    if scalar_of(it.ty).is_signed() {
        // Read without its sign, a negative factor is too great by one whole word.
        for (factor, other) in [(factors[0], factors[1]), (factors[1], factors[0])] {
            let sign = e.binary(ShiftRight, factor, 2 * half - 1);
            let excess = e.binary(BitAnd, sign, other);
            high = e.binary(Sub, high, excess);
        }
    }
    high
}

fn extract_bits(e: &mut Expander<'_, '_>, _: Operation, x: &[Value]) -> Value {
    let (offset, count) = (e.convert(x[1], Scalar::U32), e.convert(x[2], Scalar::U32));
    let spare = e.reversed(Op::Sub, width(e, x[0]), count);
    let above = e.binary(Op::Sub, spare, offset);
    let field = e.chain(x[0], &[(Op::ShiftLeft, above), (Op::ShiftRight, spare)]);
    let is_empty = e.binary(Op::Equal, count, 0);
    e.select(is_empty, 0, field)
}

fn insert_bits(e: &mut Expander<'_, '_>, it: Operation, x: &[Value]) -> Value {
    use Op::*;
    let (offset, count, scalar) = (e.convert(x[2], Scalar::U32), e.convert(x[3], Scalar::U32), scalar_of(it.ty));
    let ones = e.constant(it.ty.with_component(scalar.to_integer(false)), -1);
    let spare = e.reversed(Sub, width(e, x[0]), count);
    let mask = e.chain(ones, &[(ShiftRight, spare), (ShiftLeft, offset)]);
    let mask = e.convert(mask, scalar);
    let outside = e.unary(BitNot, mask);
    let (kept, field) = (e.binary(BitAnd, x[0], outside), e.chain(x[1], &[(ShiftLeft, offset), (BitAnd, mask)]));
    let (is_empty, merged) = (e.binary(Equal, count, 0), e.binary(BitOr, kept, field));
    e.named("mask", mask);
    e.select(is_empty, x[0], merged)
}

/// Each size of a group of bits, from one to half the width, with a mask of every other group.
fn groups(width: i64) -> impl Iterator<Item = (i64, i64)> {
    (0..width.ilog2()).map(|power| (1 << power, (u64::MAX / ((1u64 << (1 << power)) + 1)) as i64))
}

fn reverse_bits(e: &mut Expander<'_, '_>, it: Operation, x: &[Value]) -> Value {
    use Op::*;
    let bits = groups(width(e, x[0])).fold(e.unsigned(x[0]), |bits, (size, mask)| {
        let up = e.chain(bits, &[(BitAnd, mask), (ShiftLeft, size)]);
        let down = e.chain(bits, &[(ShiftRight, size), (BitAnd, mask)]);
        e.binary(BitOr, up, down)
    });
    e.convert(bits, scalar_of(it.ty))
}

fn count_bits(e: &mut Expander<'_, '_>, _: Operation, x: &[Value]) -> Value {
    use Op::*;
    let count = groups(width(e, x[0])).fold(e.unsigned(x[0]), |sums, (size, mask)| {
        let (low, high) = (e.binary(BitAnd, sums, mask), e.chain(sums, &[(ShiftRight, size), (BitAnd, mask)]));
        e.binary(Add, low, high)
    });
    e.convert(count, Scalar::I32)
}

/// Fills all bits below the one that is sought, and counts them.
fn find_msb(e: &mut Expander<'_, '_>, it: Operation, x: &[Value]) -> Value {
    let (mut bits, width) = (x[0], width(e, x[0]));
    if scalar_of(it.operand).is_signed() {
        let sign = e.binary(Op::ShiftRight, bits, width - 1);
        bits = e.binary(Op::BitXor, bits, sign);
    }
    for (size, _) in groups(width) {
        let lower = e.binary(Op::ShiftRight, bits, size);
        bits = e.binary(Op::BitOr, bits, lower);
    }
    let count = e.emit(Op::CountBits, it.ty, &[bits]);
    e.binary(Op::Sub, count, 1)
}
