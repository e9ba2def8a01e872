//! The integer expressions of `#if` and `#line`, in 64 bits that wrap, signed or unsigned as in C.

use std::cmp::Ordering;
use std::num::IntErrorKind;

use shadewright_base::{Diagnostic, Interner, limits};

use super::{expected, past_limit};
use crate::{Token, TokenKind};

type Evaluated<T = Value> = Result<T, Box<Diagnostic>>;

#[derive(Clone, Copy)]
struct Value {
    bits: i64,
    is_unsigned: bool,
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self { bits: truth.into(), is_unsigned: false }
    }
}

/// Evaluates the expression at the start of `tokens`, and leaves them at what follows it. They are expanded already,
/// and end with [`TokenKind::End`].
pub(super) fn evaluate(tokens: &mut &[Token], names: &Interner, is_strict: bool) -> Evaluated<i64> {
    let mut evaluator = Evaluator { tokens, names, is_strict, depth: 0 };
    let value = evaluator.conditional(true)?;
    *tokens = evaluator.tokens;
    Ok(value.bits)
}

/// `is_used` is false in the operands that `&&`, `||` and `?:` pass over, where division by zero is no error.
struct Evaluator<'t, 'n> {
    tokens: &'t [Token],
    names: &'n Interner,
    is_strict: bool,
    depth: usize,
}

impl Evaluator<'_, '_> {
    fn advance(&mut self) {
        self.tokens = &self.tokens[1..];
    }

    fn expect(&mut self, kind: TokenKind) -> Evaluated<()> {
        if self.tokens[0].kind != kind {
            return Err(expected(&format!("`{}`", kind.punctuation()), self.tokens[0], self.names).into());
        }
        self.advance();
        Ok(())
    }

    fn nested(&mut self, parse: fn(&mut Self, bool) -> Evaluated, is_used: bool) -> Evaluated {
        if self.depth == limits::NESTING {
            return Err(past_limit(self.tokens[0].span, "this expression is nested too deeply", limits::NESTING).into());
        }
        self.depth += 1;
        let value = parse(self, is_used);
        self.depth -= 1;
        value
    }

    fn conditional(&mut self, is_used: bool) -> Evaluated {
        let condition = self.binary(1, is_used)?;
        if self.tokens[0].kind != TokenKind::Question {
            return Ok(condition);
        }
        self.advance();
        let is_true = condition.bits != 0;
        let yes = self.nested(Self::conditional, is_used && is_true)?;
        self.expect(TokenKind::Colon)?;
        let no = self.nested(Self::conditional, is_used && !is_true)?;
        Ok(Value { bits: if is_true { yes.bits } else { no.bits }, is_unsigned: yes.is_unsigned || no.is_unsigned })
    }

    fn binary(&mut self, loosest: u8, is_used: bool) -> Evaluated {
        let mut left = self.unary(is_used)?;
        loop {
            let operator = self.tokens[0];
            let precedence = precedence(operator.kind);
            if precedence < loosest {
                return Ok(left);
            }
            self.advance();
            let is_decided =
                matches!((operator.kind, left.bits != 0), (TokenKind::AndAnd, false) | (TokenKind::OrOr, true));
            let right = self.binary(precedence + 1, is_used && !is_decided)?;
            if is_used && right.bits == 0 && matches!(operator.kind, TokenKind::Slash | TokenKind::Percent) {
                return Err(Diagnostic::error(operator.span, "division by zero in a directive").into());
            }
            left = apply(operator.kind, left, right);
        }
    }

    fn unary(&mut self, is_used: bool) -> Evaluated {
        let token = self.tokens[0];
        let operation: fn(Value) -> Value = match token.kind {
            TokenKind::Plus => |value| value,
            TokenKind::Minus => |value| Value { bits: value.bits.wrapping_neg(), ..value },
            TokenKind::Tilde => |value| Value { bits: !value.bits, ..value },
            TokenKind::Not => |value| (value.bits == 0).into(),
            TokenKind::OpenParen => {
                self.advance();
                let value = self.nested(Self::conditional, is_used)?;
                return self.expect(TokenKind::CloseParen).map(|()| value);
            }
            _ => return self.operand(is_used),
        };
        self.advance();
        self.nested(Self::unary, is_used).map(operation)
    }

    fn operand(&mut self, is_used: bool) -> Evaluated {
        let token = self.tokens[0];
        let text = token.text(self.names);
        let value = match token.kind {
            TokenKind::Number => integer(text).map_err(|why| format!("`{text}` {why}")),
            TokenKind::Identifier if self.tokens[1].kind == TokenKind::OpenParen => {
                Err(format!("`{text}` is not a macro that takes arguments"))
            }
            TokenKind::Identifier if self.is_strict && is_used => Err(format!("`{text}` is not defined")),
            TokenKind::Identifier => Ok(false.into()),
            _ => return Err(expected("an expression", token, self.names).into()),
        };
        self.advance();
        value.map_err(|message| Diagnostic::error(token.span, message).into())
    }
}

fn integer(text: &str) -> Result<Value, &'static str> {
    let digits = text.trim_end_matches(['u', 'U', 'l', 'L']);
    let suffix = &text[digits.len()..];
    let (digits, radix) = match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&digits[2..], 16),
        [b'0', ..] => (digits, 8),
        _ => (digits, 10),
    };
    let length = suffix.strip_prefix(['u', 'U']).or_else(|| suffix.strip_suffix(['u', 'U'])).unwrap_or(suffix);
    match u64::from_str_radix(digits, radix) {
        Ok(bits) if matches!(length, "" | "l" | "L" | "ll" | "LL") => {
            Ok(Value { bits: bits.cast_signed(), is_unsigned: length != suffix || bits.cast_signed() < 0 })
        }
        Err(error) if *error.kind() == IntErrorKind::PosOverflow => Err("does not fit in 64 bits"),
        _ => Err("is not an integer, and the preprocessor has no other numbers"),
    }
}

/// Zero for what is no binary operator.
fn precedence(operator: TokenKind) -> u8 {
    use TokenKind::*;
    match operator {
        OrOr => 1,
        AndAnd => 2,
        Or => 3,
        Xor => 4,
        And => 5,
        EqualEqual | NotEqual => 6,
        Less | Greater | LessEqual | GreaterEqual => 7,
        ShiftLeft | ShiftRight => 8,
        Plus | Minus => 9,
        Star | Slash | Percent => 10,
        _ => 0,
    }
}

fn apply(operator: TokenKind, left: Value, right: Value) -> Value {
    use TokenKind::*;
    let is_shift = matches!(operator, ShiftLeft | ShiftRight);
    let is_unsigned = left.is_unsigned || (right.is_unsigned && !is_shift);
    // In 128 bits, one operation serves both signednesses.
    let widen = |value: Value| if is_unsigned { value.bits.cast_unsigned().into() } else { i128::from(value.bits) };
    let (a, b) = (widen(left), widen(right));
    let (order, distance) = (a.cmp(&b), right.bits.cast_unsigned().min(64));
    let wide = match operator {
        Or => a | b,
        Xor => a ^ b,
        And => a & b,
        ShiftLeft => a << distance,
        ShiftRight => a >> distance,
        Plus => a + b,
        Minus => a - b,
        Star => a.wrapping_mul(b),
        Slash => a.checked_div(b).unwrap_or(0),
        Percent => a.checked_rem(b).unwrap_or(0),
        OrOr => return (a != 0 || b != 0).into(),
        AndAnd => return (a != 0 && b != 0).into(),
        _ => {
            return Value::from(match order {
                Ordering::Less => matches!(operator, Less | LessEqual | NotEqual),
                Ordering::Equal => matches!(operator, LessEqual | GreaterEqual | EqualEqual),
                Ordering::Greater => matches!(operator, Greater | GreaterEqual | NotEqual),
            });
        }
    };
    Value { bits: wide as i64, is_unsigned }
}
