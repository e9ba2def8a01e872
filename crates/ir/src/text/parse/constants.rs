//! Reads operands, and the constants among them.

use shadewright_base::{Diagnostic, limits};

use super::items::Meaning;
use super::{Failed, Parsed, Parser};
use crate::text::lexer::{CONSTANT, GLOBAL, Kind, TYPE, Token, VALUE};
use crate::text::type_name;
use crate::{Const, Number, Scalar, Type, Value};

impl Parser<'_> {
    pub(super) fn value(&mut self) -> Parsed<Value> {
        match self.peek().kind {
            VALUE => {
                if let (_, Meaning::Value(id)) = self.resolve(VALUE, "a value")? {
                    Ok(id.into())
                } else {
                    Err(Failed)
                }
            }
            GLOBAL => self.global_label().map(Value::from),
            _ => self.constant().map(Value::from),
        }
    }

    /// A constant that states its type.
    pub(super) fn constant(&mut self) -> Parsed<Const> {
        let token = self.peek();
        match (token.kind, self.spelling(token)) {
            (CONSTANT, _) => self.shared_constant(),
            (Kind::Word, "true" | "false") => self.part(Type::BOOL),
            (Kind::Number, spelling) => match split_suffix(spelling) {
                (_, Some(scalar)) => self.part(Type::scalar(scalar)),
                _ => {
                    let error = Diagnostic::error(self.span(token), "this number needs a type");
                    self.report(error.help("put one after it, as in `1i32` or `0.5f32`"))
                }
            },
            (Kind::Word, word @ ("zero" | "undefined")) => {
                self.bump();
                self.expect(b'<')?;
                let ty = self.plain_type()?;
                self.expect(b'>').map(|()| self.blank(word, ty))
            }
            (Kind::Word | TYPE, _) => self.plain_type().and_then(|ty| self.parts(ty)),
            _ => self.expected("a value"),
        }
    }

    fn shared_constant(&mut self) -> Parsed<Const> {
        if let (_, Meaning::Constant(id)) = self.resolve(CONSTANT, "a constant")? { Ok(id) } else { Err(Failed) }
    }

    fn blank(&mut self, word: &str, ty: Type) -> Const {
        if word == "zero" { self.module.constants.zero(ty) } else { self.module.constants.undefined(ty) }
    }

    /// The brackets after a type. This recurs no deeper than the type does.
    fn parts(&mut self, ty: Type) -> Parsed<Const> {
        let (open, count) = (self.peek(), self.module.types.part_count(ty));
        self.expect(b'(')?;
        if ty.is_scalar() {
            return self.number(ty).and_then(|number| self.expect(b')').map(|()| number));
        }
        let mismatch = |parser: &mut Self, token| {
            let (name, span) = (type_name(parser.module, ty), parser.span(token));
            match count.filter(|&count| count as usize <= limits::ELEMENTS) {
                Some(count) => parser.fail(span, format!("`{name}` has {count} parts")),
                None => parser.fail(span, format!("a constant of type `{name}` cannot list its parts")),
            }
        };
        let (mut parts, most) = (Vec::new(), count.filter(|&count| count as usize <= limits::ELEMENTS));
        self.list_until(b')', |parser| {
            let index = parts.len() as u32;
            match parser.module.types.part(ty, index).filter(|_| Some(index) < most) {
                Some(part) => parser.part(part).map(|part| parts.push(part)),
                None => mismatch(parser, parser.peek()),
            }
        })?;
        if Some(parts.len() as u32) != most {
            mismatch(self, self.since(open))?;
        }
        Ok(self.module.constants.composite(ty, &parts))
    }

    /// A constant whose type is known.
    fn part(&mut self, ty: Type) -> Parsed<Const> {
        let token = self.peek();
        match (token.kind, self.spelling(token)) {
            (CONSTANT, _) => {
                let constant = self.shared_constant()?;
                if self.module.constants.ty(constant) == ty { Ok(constant) } else { self.not_of_type(token, ty) }
            }
            (Kind::Word, word @ ("zero" | "undefined")) => {
                self.bump();
                Ok(self.blank(word, ty))
            }
            _ if ty.is_scalar() => self.number(ty),
            _ => self.parts(ty),
        }
    }

    fn number(&mut self, ty: Type) -> Parsed<Const> {
        let (Some(scalar), Kind::Number | Kind::Word) = (ty.component(), self.peek().kind) else {
            return self.expected("a number");
        };
        let token = self.bump();
        let (digits, suffix) = split_suffix(self.spelling(token));
        match read_number(digits, scalar).filter(|_| suffix.is_none_or(|suffix| suffix == scalar)) {
            Some(number) => Ok(self.module.constants.number(number)),
            None => self.not_of_type(token, ty),
        }
    }

    fn not_of_type(&mut self, token: Token, ty: Type) -> Parsed<Const> {
        let message = format!("`{}` is no value of type `{}`", self.spelling(token), type_name(self.module, ty));
        self.fail(self.span(token), message)
    }
}

/// In a hexadecimal number, `f32` and the like are digits.
fn split_suffix(spelling: &str) -> (&str, Option<Scalar>) {
    let scalars = Scalar::ALL.iter().filter(|scalar| !(scalar.is_float() && spelling.starts_with("0x")));
    let mut splits = scalars.filter_map(|&scalar| Some((spelling.strip_suffix(scalar.name())?, Some(scalar))));
    splits.next().unwrap_or((spelling, None))
}

fn read_number(digits: &str, scalar: Scalar) -> Option<Number> {
    if let Some(digits) = digits.strip_prefix("0x") {
        let bits = u64::from_str_radix(digits, 16).ok()?;
        return Some(Number::from_bits(scalar, bits)).filter(|number| number.bits == bits);
    }
    let float = match scalar {
        Scalar::Bool => return Some(Number::from_bits(scalar, digits.parse::<bool>().ok()?.into())),
        // By way of 64 bits, it would be rounded twice.
        Scalar::F32 => digits.parse::<f32>().ok()?.into(),
        Scalar::F16 | Scalar::F64 => digits.parse().ok()?,
        _ => {
            let value: i128 = digits.parse().ok()?;
            return Some(Number::from_bits(scalar, value as u64)).filter(|number| number.integer() == value);
        }
    };
    Some(Number::from_float(scalar, float))
        .filter(|number| number.float().is_finite() || matches!(digits, "inf" | "-inf"))
}
