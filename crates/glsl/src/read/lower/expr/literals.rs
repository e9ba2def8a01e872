//! Numbers as they are written.

use shadewright_base::{Diagnostic, Span, Symbol};
use shadewright_front::syntax::{Expr, ExprId, ExprKind};
use shadewright_ir::{Number, Scalar, Type, Value};

use crate::language::Feature;
use crate::read::lower::Lowering;

struct Literal {
    number: Number,
    needs: Option<Feature>,
}

fn parse(text: &str) -> Result<Literal, &'static str> {
    let is_hex = matches!(text.as_bytes(), [b'0', b'x' | b'X', ..]);
    if !is_hex && text.bytes().any(|byte| matches!(byte, b'.' | b'e' | b'E')) {
        float(text)
    } else {
        integer(text, is_hex)
    }
}

fn float(text: &str) -> Result<Literal, &'static str> {
    let digits = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let (scalar, needs) = match &text[digits.len()..] {
        "" => (Scalar::F32, None),
        "f" | "F" => (Scalar::F32, Some(Feature::FloatSuffix)),
        "lf" | "LF" | "Lf" | "lF" => (Scalar::F64, Some(Feature::Float64)),
        "hf" | "HF" | "Hf" | "hF" => (Scalar::F16, Some(Feature::Float16)),
        _ => return Err("its suffix is unknown"),
    };
    // Rounding to 64 bits first would now and then give the other neighbour.
    let value = if scalar == Scalar::F32 { digits.parse::<f32>().map(f64::from) } else { digits.parse() };
    Ok(Literal { number: Number::from_float(scalar, value.map_err(|_| "it is malformed")?), needs })
}

fn integer(text: &str, is_hex: bool) -> Result<Literal, &'static str> {
    let digits = text.trim_end_matches(['u', 'U', 'l', 'L', 's', 'S']);
    let (scalar, needs) = match &text[digits.len()..] {
        "" => (Scalar::I32, None),
        "u" | "U" => (Scalar::U32, Some(Feature::UnsignedLiterals)),
        "l" | "L" => (Scalar::I64, Some(Feature::Int64)),
        "ul" | "UL" | "uL" | "Ul" => (Scalar::U64, Some(Feature::Int64)),
        "s" | "S" => (Scalar::I16, Some(Feature::Int16)),
        "us" | "US" | "uS" | "Us" => (Scalar::U16, Some(Feature::Int16)),
        _ => return Err("its suffix is unknown"),
    };
    let (digits, radix) =
        if is_hex { (&digits[2..], 16) } else { (digits, if digits.starts_with('0') { 8 } else { 10 }) };
    let bits = u64::from_str_radix(digits, radix).map_err(|error| match error.kind() {
        std::num::IntErrorKind::PosOverflow => "it is too large",
        _ if digits.ends_with(['f', 'F']) => "a float needs a `.` or an exponent",
        _ if radix == 8 && digits.bytes().all(|byte| byte.is_ascii_digit()) => "a leading 0 makes it octal",
        _ => "it is malformed",
    })?;
    let number = Number::from_bits(scalar, bits);
    match scalar {
        _ if number.bits == bits => Ok(Literal { number, needs }),
        Scalar::I32 => Ok(Literal { number, needs: Some(Feature::WrappingLiterals) }),
        _ => Err("it is too large for its type"),
    }
}

impl Lowering<'_> {
    #[inline]
    pub(super) fn number(&mut self, text: Symbol, span: Span) -> Value {
        self.literals[text].unwrap_or_else(|| self.new_number(text, span))
    }

    /// A literal is a `float` unless it says otherwise, even where it initializes a `double`.
    #[inline]
    pub(super) fn warn_of_lost_digits(&mut self, id: ExprId, ty: Type) {
        let Expr { kind: ExprKind::Number(text), span, .. } = self.unit.tree.exprs[id] else { return };
        if ty == Type::scalar(Scalar::F64)
            && let (Ok(wide), Ok(narrow)) = (self.text(text).parse::<f64>(), self.text(text).parse::<f32>())
            && self.text(text).contains('.')
            && narrow.to_string().parse() != Ok(wide)
        {
            let warning = Diagnostic::warning(span, "this literal is a `float`, so its last digits are lost");
            self.diagnostics.push(warning.fix("make it a `double`", span.after(), "lf"));
        }
    }

    fn new_number(&mut self, text: Symbol, span: Span) -> Value {
        let value = match parse(self.text(text)) {
            Ok(Literal { number, needs }) if needs.is_none_or(|feature| self.require(feature, span)) => {
                self.b.module.constants.number(number).into()
            }
            Ok(_) => self.error,
            Err(why) => self.fail(span, format!("`{}` is not a valid number: {why}", self.text(text))),
        };
        self.literals[text] = Some(value);
        value
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bits(text: &str) -> Result<(Scalar, u64), &'static str> {
        parse(text).map(|literal| (literal.number.scalar, literal.number.bits))
    }

    #[test]
    fn integers_take_their_radix_and_suffix() {
        assert_eq!(bits("017"), Ok((Scalar::I32, 15)));
        assert_eq!(bits("0xFEu"), Ok((Scalar::U32, 254)));
        assert_eq!(bits("4294967295"), Ok((Scalar::I32, 0xFFFF_FFFF)));
        assert_eq!(bits("0x100000000UL"), Ok((Scalar::U64, 1 << 32)));
        assert_eq!(bits("09"), Err("a leading 0 makes it octal"));
        assert_eq!(bits("4294967296u"), Err("it is too large for its type"));
    }

    #[test]
    fn a_float_is_rounded_once() {
        // Just above the midpoint of 1 and its successor, by less than a double can tell.
        assert_eq!(bits("1.00000005960464477539062500001"), Ok((Scalar::F32, 0x3F80_0001)));
        assert_eq!(bits("1.5hf"), Ok((Scalar::F16, 0x3E00)));
        assert_eq!(bits("1e"), Err("its suffix is unknown"));
    }
}
