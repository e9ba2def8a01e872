//! `debugPrintfEXT`, the one function that takes a string, and any number of arguments.

use shadewright_base::{Id, Span, limits};
use shadewright_front::syntax::{ExprId, ExprKind};
use shadewright_ir::{Op, Type, Value};

use crate::read::lower::Lowering;

impl Lowering<'_> {
    pub(crate) fn debug_printf(&mut self, arguments: &[ExprId], span: Span) -> Value {
        let Some(ExprKind::String(format)) = arguments.first().map(|&first| self.unit.tree.exprs[first].kind) else {
            return self.fail(span, "the first argument of `debugPrintfEXT` must be a string");
        };
        if arguments.len() > limits::PARAMETERS {
            return self.fail(span, format!("a call is limited to {} arguments", limits::PARAMETERS));
        }
        let format = unescape(self.text(format));
        let format = self.b.module.names.intern(&format);
        let mut values = Vec::new();
        for &argument in &arguments[1..] {
            let value = self.value(argument);
            let ty = self.b.type_of(value);
            if !ty.is_scalar() && !ty.is_vector() && ty != Type::ERROR {
                self.fail(
                    self.span_of(argument),
                    format!("only scalars and vectors can be printed, not `{}`", self.type_name(ty)),
                );
            }
            values.push(value);
        }
        self.b.span = span;
        self.b.emit_with(Op::DebugPrintf, Type::VOID, &values, format.index() as u32)
    }
}

/// The text of a string literal. As in a string of SPIR-V, its bytes are UTF-8 and end at a zero.
fn unescape(literal: &str) -> String {
    let mut rest = literal[1..].strip_suffix('"').unwrap_or(&literal[1..]).chars().peekable();
    let mut bytes = Vec::new();
    while let Some(first) = rest.next() {
        let escaped = if first == '\\' { rest.next() } else { None };
        let mut code = |radix, start| {
            let digits = std::iter::from_fn(|| rest.next_if(|digit| digit.is_digit(radix))?.to_digit(radix));
            digits.take(2).fold(start, |code, digit| code * radix + digit) as u8
        };
        match escaped {
            Some('x') => bytes.push(code(16, 0)),
            Some(digit @ '0'..='7') => bytes.push(code(8, digit as u32 - '0' as u32)),
            Some(letter) if let Some(at) = "abfnrtv".find(letter) => bytes.push(b"\x07\x08\x0c\n\r\t\x0b"[at]),
            _ => bytes.extend(escaped.unwrap_or(first).encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into()
}

#[cfg(test)]
mod tests {
    #[test]
    fn numbers_are_bytes_of_utf_8() {
        assert_eq!(super::unescape(r#""\303\251 \xc3\xa9 é""#), "é é é");
    }

    #[test]
    fn escapes_are_those_of_c() {
        assert_eq!(super::unescape(r#""a\tb\x41\101\"\\\0c""#), "a\tbAA\"\\");
    }
}
