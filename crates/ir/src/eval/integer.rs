//! One lane of an operation on integers or `bool`s. It is worked out exactly, in 128 bits, and then wrapped.

use super::{Fault, Outcome, boolean};
use crate::{Number, Op, Scalar};

pub(super) fn wrap(scalar: Scalar, exact: i128) -> Outcome {
    let number = Number::from_bits(scalar, exact as u64);
    (number, (number.integer() != exact).then_some(Fault::Overflow))
}

pub(super) fn lane(op: Op, operands: &[Number]) -> Option<Outcome> {
    match *operands {
        [a] => unary(op, a),
        [a, b] => binary(op, a, b),
        [value, low, high] if op == Op::Clamp => {
            let (low, high) = (low.integer(), high.integer());
            let (clamped, _) = wrap(value.scalar, value.integer().max(low).min(high));
            Some((clamped, (low > high).then_some(Fault::Undefined)))
        }
        [value, offset, count] if op == Op::ExtractBits => {
            let (offset, count, fault) = bit_range(value.scalar, offset, count);
            let field = value.integer() >> offset & ((1 << count) - 1);
            let is_negative = value.scalar.is_signed() && count > 0 && field >> (count - 1) != 0;
            Some((wrap(value.scalar, field - (i128::from(is_negative) << count)).0, fault))
        }
        [base, inserted, offset, count] if op == Op::InsertBits => {
            let (offset, count, fault) = bit_range(base.scalar, offset, count);
            let mask = ((1 << count) - 1) << offset;
            Some((wrap(base.scalar, base.integer() & !mask | inserted.integer() << offset & mask).0, fault))
        }
        _ => None,
    }
}

fn unary(op: Op, a: Number) -> Option<Outcome> {
    let (scalar, value) = (a.scalar, a.integer());
    Some(match op {
        Op::Negate => wrap(scalar, -value),
        Op::Abs => wrap(scalar, value.abs()),
        Op::Sign => wrap(scalar, value.signum()),
        Op::BitNot | Op::Not => (Number::from_bits(scalar, !a.bits), None),
        Op::ReverseBits => (Number::from_bits(scalar, a.bits.reverse_bits() >> (64 - scalar.bits())), None),
        Op::CountBits => wrap(Scalar::I32, a.bits.count_ones().into()),
        Op::FindLsb => wrap(Scalar::I32, if value == 0 { -1 } else { a.bits.trailing_zeros().into() }),
        Op::FindMsb => wrap(Scalar::I32, value.max(!value).checked_ilog2().map_or(-1, i128::from)),
        _ => return None,
    })
}

fn binary(op: Op, a: Number, b: Number) -> Option<Outcome> {
    let (scalar, x, y) = (a.scalar, a.integer(), b.integer());
    Some(match op {
        Op::Add => wrap(scalar, x + y),
        Op::Sub => wrap(scalar, x - y),
        // A product past 127 bits wraps to a negative number, which still shows as an overflow of a `u64`.
        Op::Mul => wrap(scalar, x.wrapping_mul(y)),
        Op::Div if y == 0 => {
            let greatest = u64::MAX >> (64 - scalar.bits() + u32::from(scalar.is_signed()));
            (Number::from_bits(scalar, greatest), Some(Fault::DivisionByZero))
        }
        Op::Rem | Op::Mod if y == 0 => (a, Some(Fault::DivisionByZero)),
        Op::Div => wrap(scalar, x / y),
        Op::Rem => (wrap(scalar, x % y).0, wrap(scalar, x / y).1),
        Op::Mod => (wrap(scalar, (x % y + y) % y).0, wrap(scalar, x / y).1),
        Op::BitAnd | Op::And => wrap(scalar, x & y),
        Op::BitOr | Op::Or => wrap(scalar, x | y),
        Op::BitXor => wrap(scalar, x ^ y),
        Op::ShiftLeft | Op::ShiftRight => {
            // Hardware keeps the low five or six bits of the count.
            let count = y as u32 % scalar.bits().max(32);
            let (shifted, fault) = wrap(scalar, if op == Op::ShiftLeft { x << count } else { x >> count });
            (shifted, if (0..scalar.bits().into()).contains(&y) { fault } else { Some(Fault::Undefined) })
        }
        Op::Min => wrap(scalar, x.min(y)),
        Op::Max => wrap(scalar, x.max(y)),
        Op::Equal => boolean(x == y),
        Op::NotEqual => boolean(x != y),
        Op::Less => boolean(x < y),
        Op::LessEqual => boolean(x <= y),
        Op::Greater => boolean(x > y),
        Op::GreaterEqual => boolean(x >= y),
        _ => return None,
    })
}

/// An offset and a count of bits, cut down to what the scalar has.
fn bit_range(scalar: Scalar, offset: Number, count: Number) -> (u32, u32, Option<Fault>) {
    let width = i128::from(scalar.bits());
    let start = offset.integer().clamp(0, width);
    let length = count.integer().clamp(0, width - start);
    (start as u32, length as u32, ((start, length) != (offset.integer(), count.integer())).then_some(Fault::Undefined))
}

/// The low half of a sum, difference or product, and its carry, borrow or high half.
pub(super) fn pair(op: Op, operands: &[Number]) -> Option<[Number; 2]> {
    let &[a, b] = operands else { return None };
    let (x, y, width) = (a.integer(), b.integer(), a.scalar.bits());
    let (low, high) = match op {
        Op::AddCarry => (x + y, (x + y) >> width),
        Op::SubBorrow => (x - y, (x < y).into()),
        _ => (x.wrapping_mul(y), x.wrapping_mul(y) >> width),
    };
    Some([low, high].map(|half| wrap(a.scalar, half).0))
}
