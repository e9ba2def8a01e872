//! The operators and built-in functions that work on each lane, in forms that are defined for all operands.

use super::types::Scalar;

/// Its text has `@` for each operand in turn, and `T` for their type.
#[derive(Clone, Copy)]
pub(super) struct Operator {
    pub text: &'static str,
    pub lane: fn(u32, u32) -> u32,
}

const fn operator(text: &'static str, lane: fn(u32, u32) -> u32) -> Operator {
    Operator { text, lane }
}

/// Those that can also assign, by their symbols.
pub(super) const ASSIGNING: [Operator; 6] = [
    operator("+", u32::wrapping_add),
    operator("-", u32::wrapping_sub),
    operator("*", u32::wrapping_mul),
    operator("&", |a, b| a & b),
    operator("|", |a, b| a | b),
    operator("^", |a, b| a ^ b),
];

const INTEGERS: &[Operator] = &[
    operator("(@ + @)", u32::wrapping_add),
    operator("(@ + @)", u32::wrapping_add),
    operator("(@ - @)", u32::wrapping_sub),
    operator("(@ * @)", u32::wrapping_mul),
    operator("(@ & @)", |a, b| a & b),
    operator("(@ | @)", |a, b| a | b),
    operator("(@ ^ @)", |a, b| a ^ b),
    operator("(~@)", |a, _| !a),
    operator("(-@)", |a, _| a.wrapping_neg()),
    operator("(@ << (@ & T(31)))", |a, b| a << (b & 31)),
    operator("((@ & T(65535)) % ((@ & T(7)) + T(1)))", |a, b| (a & 65535) % ((b & 7) + 1)),
];

const SIGNED: &[Operator] = &[
    operator("(@ >> (@ & 31))", |a, b| (a.cast_signed() >> (b & 31)).cast_unsigned()),
    operator("(@ / ((@ & 7) + 1))", |a, b| (a.cast_signed() / ((b & 7) + 1).cast_signed()).cast_unsigned()),
    operator("min(@, @)", |a, b| a.cast_signed().min(b.cast_signed()).cast_unsigned()),
    operator("clamp(@, -3, 9)", |a, _| a.cast_signed().clamp(-3, 9).cast_unsigned()),
    operator("bitCount(@)", |a, _| a.count_ones()),
    operator("bitfieldExtract(@, 3, 5)", |a, _| ((a << 24).cast_signed() >> 27).cast_unsigned()),
];

const UNSIGNED: &[Operator] = &[
    operator("(@ >> (@ & 31u))", |a, b| a >> (b & 31)),
    operator("(@ / (@ | 1u))", |a, b| a / (b | 1)),
    operator("max(@, @)", u32::max),
    operator("bitfieldInsert(@, @, 4, 8)", |a, b| a & !0xff0 | (b << 4) & 0xff0),
];

const FLOATS: &[Operator] = &[
    operator("min(@ + @, 255.0)", |a, b| (a + b).min(255)),
    operator("min(@ * @, 255.0)", |a, b| (a * b).min(255)),
    operator("abs(@ - @)", u32::abs_diff),
    operator("max(@, @)", u32::max),
    operator("floor(@ * 0.5)", |a, _| a / 2),
    operator("step(@, @)", |edge, a| u32::from(a >= edge)),
];

/// Those whose operands and result are all made of this scalar, which is a number.
pub(super) fn arithmetic(scalar: Scalar) -> Vec<Operator> {
    match scalar {
        Scalar::Int => [INTEGERS, SIGNED].concat(),
        Scalar::Uint => [INTEGERS, UNSIGNED].concat(),
        _ => FLOATS.to_vec(),
    }
}

/// The symbol, the function for vectors, and whether it holds if the first operand is less, equal or greater.
pub(super) const COMPARISONS: [(&str, &str, [bool; 3]); 6] = [
    ("<", "lessThan", [true, false, false]),
    ("<=", "lessThanEqual", [true, true, false]),
    (">", "greaterThan", [false, false, true]),
    (">=", "greaterThanEqual", [false, true, true]),
    ("==", "equal", [false, true, false]),
    ("!=", "notEqual", [true, false, true]),
];
