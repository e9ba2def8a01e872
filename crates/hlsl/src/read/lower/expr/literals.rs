//! Numbers and strings as they are written.

use shadewright_base::{Id, Span, Symbol};
use shadewright_front::syntax::Name;
use shadewright_ir::Number;

use super::Operand;
use crate::read::lower::Lowering;
use crate::read::lower::types::{Base, Ty};

/// Splits off the swizzle of `1.xxx` or `0.5f.xx`, which the preprocessor takes for a part of the number.
fn split_swizzle(text: &str) -> (&str, Option<&str>) {
    match text.rsplit_once('.') {
        Some((number, swizzle)) if swizzle.starts_with(['x', 'r']) => (number, Some(swizzle)),
        _ => (text, None),
    }
}

fn parse(text: &str) -> Result<(Base, Number), &'static str> {
    let is_hex = matches!(text.as_bytes(), [b'0', b'x' | b'X', ..]);
    if is_hex || !text.contains(['.', 'e', 'E']) {
        return integer(text, is_hex);
    }
    let digits = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let base = match &text[digits.len()..] {
        "" => Base::LiteralFloat,
        "f" | "F" => Base::F32,
        "h" | "H" => Base::Half,
        "l" | "L" => Base::F64,
        _ => return Err("its suffix is unknown"),
    };
    // Rounding to 64 bits first would now and then give the other neighbour.
    let value = if base == Base::F32 { digits.parse::<f32>().map(f64::from) } else { digits.parse() };
    Ok((base, Number::from_float(shadewright_ir::Scalar::F64, value.map_err(|_| "it is malformed")?)))
}

fn integer(text: &str, is_hex: bool) -> Result<(Base, Number), &'static str> {
    let digits = text.trim_end_matches(['u', 'U', 'l', 'L']);
    let suffix = text[digits.len()..].to_ascii_lowercase();
    let (digits, radix) = match digits.as_bytes() {
        _ if is_hex => (&digits[2..], 16),
        [b'0', b'b' | b'B', ..] => (&digits[2..], 2),
        [b'0', ..] => (digits, 8),
        _ => (digits, 10),
    };
    let bits = u64::from_str_radix(digits, radix).map_err(|error| match error.kind() {
        std::num::IntErrorKind::PosOverflow => "it is too large",
        _ if digits.ends_with(['f', 'F', 'h', 'H']) => "a float needs a `.` or an exponent",
        _ if radix == 8 && digits.bytes().all(|byte| byte.is_ascii_digit()) => "a leading 0 makes it octal",
        _ => "it is malformed",
    })?;
    let base = match suffix.as_str() {
        "" | "l" | "ll" if bits > i64::MAX as u64 => Base::U64,
        "" => Base::LiteralInt,
        "u" if bits <= u32::MAX.into() => Base::U32,
        "l" | "ll" => Base::I64,
        "u" | "ul" | "ull" | "lu" | "llu" => Base::U64,
        _ => return Err("its suffix is unknown"),
    };
    Ok((base, Number::from_bits(base.scalar(), bits)))
}

impl Lowering<'_> {
    #[inline]
    pub(super) fn number(&mut self, text: Symbol, span: Span) -> Operand {
        match self.literals[text] {
            Some((ty, value)) => Operand::value(ty, value),
            None => self.new_number(text, span),
        }
    }

    fn new_number(&mut self, text: Symbol, span: Span) -> Operand {
        let (digits, swizzle) = split_swizzle(self.text(text));
        let (parsed, swizzle) = (parse(digits), swizzle.map(str::to_owned));
        let (base, number) = match parsed {
            Ok((Base::Half, number)) if self.settings.has_16_bit_types => (Base::F16, number),
            Ok(parsed) => parsed,
            Err(why) => return self.fail(span, format!("`{}` is not a valid number: {why}", self.text(text))),
        };
        let number = if base.is_float() { Number::from_float(base.scalar(), number.float()) } else { number };
        let mut operand = Operand::value(Ty::scalar(base), self.b.module.constants.number(number).into());
        for swizzle in swizzle.iter().flat_map(|all| all.split('.')) {
            let symbol = self.intern(swizzle);
            operand = self.swizzle(operand, Name { symbol, span });
        }
        self.literals[text] = (operand.ty != Ty::Error).then(|| (operand.ty, self.read(operand)));
        operand
    }

    /// A string is known only while compiling, by the symbol of its text.
    pub(super) fn string(&mut self, quoted: &[Symbol]) -> Operand {
        let inner =
            quoted.iter().map(|&quoted| self.text(quoted)).filter_map(|it| it.strip_prefix('"')?.strip_suffix('"'));
        let (mut text, mut rest) = (String::new(), inner.flat_map(str::chars));
        while let Some(next) = rest.next() {
            let escaped = if next == '\\' { rest.next() } else { None };
            text.push(match escaped {
                Some('n') => '\n',
                Some('t') => '\t',
                Some('r') => '\r',
                other => other.unwrap_or(next),
            });
        }
        let symbol = self.intern(&text);
        Operand::value(Ty::String, self.b.u32(symbol.index() as u32))
    }

    pub(crate) fn as_string(&mut self, operand: Operand, span: Span) -> Option<Symbol> {
        let value = self.read(operand);
        match self.b.module.as_u32(value) {
            Some(index) if operand.ty == Ty::String => Some(Symbol::from_index(index as usize)),
            _ if operand.ty == Ty::Error => None,
            _ => self.refuse(span, "expected a constant string"),
        }
    }
}
