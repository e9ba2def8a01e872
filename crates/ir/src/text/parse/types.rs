//! Reads types. Only what a [`Type`] can encode gets past here.

use shadewright_base::limits;

use super::items::Meaning;
use super::{Failed, Parsed, Parser};
use crate::text::lexer::{Kind, TYPE, Token, VALUE};
use crate::text::{PLAIN_TYPES, attributes};
use crate::{Dim, Image, Length, Scalar, Space, Type, TypeKind};

/// The words that take arguments, for suggestions.
const FAMILIES: [&str; 12] =
    ["vec2", "vec3", "vec4", "mat2x2", "mat3x3", "mat4x4", "ptr", "array", "pair", "alias", "image", "sampled_image"];

impl Parser<'_> {
    pub(super) fn ty(&mut self) -> Parsed<Type> {
        self.any_type(0)
    }

    fn any_type(&mut self, depth: u32) -> Parsed<Type> {
        if !self.eat_word("ptr") {
            return self.nested_type(depth);
        }
        self.expect(b'<')?;
        let space = self.keyword("an address space", Space::ALL, Space::name)?;
        self.expect(b',')?;
        let pointee = self.nested_type(depth)?;
        self.expect(b'>').map(|()| pointee.pointer(space))
    }

    /// A type that is not a pointer.
    pub(super) fn plain_type(&mut self) -> Parsed<Type> {
        self.nested_type(0)
    }

    fn nested_type(&mut self, depth: u32) -> Parsed<Type> {
        if self.peek().kind == TYPE {
            return if let (_, Meaning::Type(ty)) = self.resolve(TYPE, "a type")? { Ok(ty) } else { Err(Failed) };
        }
        let token = self.take(Kind::Word, "a type")?;
        let word = self.spelling(token);
        let plain = || PLAIN_TYPES.iter().find(|(plain, _)| *plain == word).map(|&(_, ty)| ty);
        if let Some(ty) = Scalar::from_name(word).map(Type::scalar).or_else(plain) {
            return Ok(ty);
        }
        let digit = |byte: u8| u32::from(byte - b'0');
        let kind = match *word.as_bytes() {
            _ if depth > limits::TYPE_DEPTH => return self.too_deep(token),
            [b'v', b'e', b'c', size @ b'2'..=b'4'] => {
                TypeKind::Vector { scalar: self.scalar(b'<')?, size: digit(size) }
            }
            [b'm', b'a', b't', columns @ b'2'..=b'4', b'x', rows @ b'2'..=b'4'] => {
                TypeKind::Matrix { scalar: self.scalar(b'<')?, columns: digit(columns), rows: digit(rows) }
            }
            _ => self.family(token, depth + 1)?,
        };
        self.expect(b'>')?;
        let ty = self.module.types.intern(kind);
        self.within_depth(ty, token)
    }

    /// A type with arguments, up to its closing bracket.
    fn family(&mut self, token: Token, depth: u32) -> Parsed<TypeKind> {
        let word = self.spelling(token);
        let mut type_after = |mark| self.expect(mark).and_then(|()| self.nested_type(depth));
        match word {
            "array" => Ok(TypeKind::Array { element: type_after(b'<')?, length: self.length()? }),
            "pair" => Ok(TypeKind::Pair(type_after(b'<')?, type_after(b',')?)),
            "alias" => self.expect(b'<').and_then(|()| self.any_type(depth)).map(TypeKind::Alias),
            "image" => self.image().map(TypeKind::Image),
            "sampled_image" => self.image().map(TypeKind::SampledImage),
            "ptr" => self.fail(self.span(token), "only an instruction or a parameter can have a pointer's type"),
            _ => {
                let scalars = Scalar::ALL.iter().map(|scalar| scalar.name());
                self.unknown(token, "a type", scalars.chain(FAMILIES).chain(PLAIN_TYPES.map(|(word, _)| word)))
            }
        }
    }

    fn length(&mut self) -> Parsed<Length> {
        if !self.eat(b',') {
            return Ok(Length::Runtime);
        }
        if self.peek().kind != VALUE {
            return self.count().map(Length::Fixed);
        }
        match self.resolve(VALUE, "a length")? {
            (label, _) if self.locals.contains_key(self.spelling(label)) => {
                self.fail(self.span(label), "an array's length is a number, or a value from outside all functions")
            }
            (_, Meaning::Value(id)) => Ok(Length::Specialized(id)),
            _ => Err(Failed),
        }
    }

    fn image(&mut self) -> Parsed<Image> {
        self.expect(b'<')?;
        let (dim, texel) = (self.keyword("a dimension", Dim::ALL, Dim::name)?, self.scalar(b',')?);
        let (arrayed, multisampled, depth, storage, format) = Default::default();
        let mut image = Image { dim, texel, arrayed, multisampled, depth, storage, format };
        if self.eat(b',') {
            self.fields_until(b'>', attributes::of_image(&mut image))?;
            // The caller reads the bracket.
            self.at -= 1;
        }
        Ok(image)
    }

    fn scalar(&mut self, after: u8) -> Parsed<Scalar> {
        self.expect(after)?;
        self.keyword("a scalar type", Scalar::ALL, Scalar::name)
    }

    pub(super) fn within_depth(&mut self, ty: Type, token: Token) -> Parsed<Type> {
        if self.module.types.depth(ty) > limits::TYPE_DEPTH { self.too_deep(token) } else { Ok(ty) }
    }

    fn too_deep<T>(&mut self, token: Token) -> Parsed<T> {
        self.fail(self.span(token), format!("types are nested more than {} deep", limits::TYPE_DEPTH))
    }
}
