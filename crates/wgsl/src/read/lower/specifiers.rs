//! Type specifiers: the types that names and their template lists make.

use shadewright_base::{Span, limits};
use shadewright_ir::{Format, Image, Length, Op, Scalar, Type};

use super::Lowerer;
use super::names::Meaning;
use crate::language::{Access, AddressSpace, Extensions, Generator, TexelFormat, Texture};
use crate::read::syntax::tree::ExprId;
use crate::read::types::{Kind, Pointer, Traits, Ty};

impl Lowerer<'_> {
    pub(super) fn ty(&mut self, expr: ExprId) -> Option<Ty> {
        let (name, arguments) = self.split_template(expr);
        match self.meaning(name)? {
            Meaning::Type(ty) => self.count_template(name, arguments, 0, 0).map(|()| ty),
            Meaning::Generator(generator) => self.generate(generator, name, arguments),
            other => self.misused(name, other, "a type"),
        }
    }

    #[inline]
    pub(super) fn count_template(&mut self, name: ExprId, given: &[ExprId], least: usize, most: usize) -> Option<()> {
        if (least..=most).contains(&given.len()) { Some(()) } else { self.miscounted(name, least, most) }
    }

    #[cold]
    fn miscounted(&mut self, name: ExprId, least: usize, most: usize) -> Option<()> {
        let count = match (least, most) {
            (0, 0) => "no template arguments".into(),
            (1, 1) => "one template argument".into(),
            _ if least == most => format!("{most} template arguments"),
            _ => format!("{least} or {most} template arguments"),
        };
        self.error(self.span(name), format!("{} takes {count}", self.quote(self.span(name))))
    }

    pub(super) fn intern(&mut self, kind: Kind) -> Ty {
        self.types.intern(self.builder.module, kind)
    }

    pub(super) fn generate(&mut self, generator: Generator, name: ExprId, arguments: &[ExprId]) -> Option<Ty> {
        use Scalar::*;
        let (least, most) = match generator {
            Generator::Numeric(_) | Generator::Sampler { .. } => (0, 0),
            Generator::Texture(texture) if texture.image.depth || texture.is_external => (0, 0),
            Generator::Texture(texture) if texture.image.storage => (2, 2),
            Generator::Shape(_) | Generator::Atomic | Generator::Texture(_) => (1, 1),
            Generator::Array => (1, 2),
            Generator::Pointer => (2, 3),
            Generator::Buffer => (0, 1),
        };
        self.count_template(name, arguments, least, most)?;
        let kind = match generator {
            Generator::Numeric(ty) => {
                if ty.component() == Some(F16) {
                    self.require(Extensions::F16, self.span(name))?;
                }
                return Some(ty.into());
            }
            Generator::Shape(shape) => {
                let allowed: &[Scalar] = if shape.is_matrix() { &[F32, F16] } else { &[F32, I32, U32, F16, Bool] };
                return Some(shape.with_component(self.scalar_argument(name, arguments[0], allowed)?).into());
            }
            Generator::Array => {
                let element = self.ty(arguments[0])?;
                let length = arguments.get(1).map_or(Some(Length::Runtime), |&count| self.length(count))?;
                return self.array(element, length, self.span(arguments[0]));
            }
            Generator::Buffer => return self.buffer(arguments.first().copied()),
            Generator::Atomic => Kind::Atomic(self.scalar_argument(name, arguments[0], &[I32, U32])?),
            Generator::Pointer => Kind::Pointer(self.pointer(arguments)?),
            Generator::Sampler { comparison } => Kind::Sampler { comparison },
            Generator::Texture(texture) => Kind::Texture(self.texture(texture, name, arguments)?),
        };
        Some(self.intern(kind))
    }

    fn scalar_argument(&mut self, name: ExprId, argument: ExprId, allowed: &[Scalar]) -> Option<Scalar> {
        let ty = self.ty(argument)?;
        allowed.iter().copied().find(|&scalar| ty == Type::scalar(scalar).into()).or_else(|| {
            let names: Vec<_> = allowed.iter().map(|scalar| format!("`{}`", scalar.name())).collect();
            let (name, (last, others)) = (self.quote(self.span(name)), names.split_last()?);
            let message = format!("{name} holds {} or {last}, not {}", others.join(", "), self.type_name(ty));
            self.error(self.span(argument), message)
        })
    }

    fn texture(&mut self, texture: Texture, name: ExprId, arguments: &[ExprId]) -> Option<Texture> {
        Some(match *arguments {
            [texel] => {
                let texel = self.scalar_argument(name, texel, &[Scalar::F32, Scalar::I32, Scalar::U32])?;
                Texture { image: Image { texel, ..texture.image }, ..texture }
            }
            [format, access] => {
                let format = match self.meaning(format)? {
                    Meaning::Format(TexelFormat(format)) => format,
                    other => return self.misused(format, other, "a texel format"),
                };
                let image = Image { texel: format.map_or(Scalar::F32, Format::texel), format, ..texture.image };
                Texture { image, access: self.access(access)?, ..texture }
            }
            _ => texture,
        })
    }

    fn access(&mut self, name: ExprId) -> Option<Access> {
        match self.meaning(name)? {
            Meaning::Access(access) => Some(access),
            other => self.misused(name, other, "an access mode"),
        }
    }

    /// The address space of a variable or pointer, and its access mode.
    pub(super) fn space(&mut self, name: ExprId, access: Option<ExprId>) -> Option<(AddressSpace, Access)> {
        let space = match self.meaning(name)? {
            Meaning::Space(space) => space,
            other => return self.misused(name, other, "an address space"),
        };
        let Some(stated) = access else { return Some((space, space.default_access())) };
        match self.access(stated)? {
            _ if space != AddressSpace::Storage => self.error(self.span(stated), "only `storage` takes an access mode"),
            Access::Write => self.error(self.span(stated), "`storage` is either `read` or `read_write`"),
            access => Some((space, access)),
        }
    }

    fn pointer(&mut self, arguments: &[ExprId]) -> Option<Pointer> {
        let (space, access) = self.space(arguments[0], arguments.get(2).copied())?;
        let pointer = Pointer { store: self.ty(arguments[1])?, space, access };
        self.check_memory(pointer, self.span(arguments[1])).map(|()| pointer)
    }

    pub(super) fn array(&mut self, element: Ty, length: Length, span: Span) -> Option<Ty> {
        let kind = Kind::Array { element, length };
        if let Some(known) = self.types.get(kind) {
            return Some(known);
        }
        if self.types.has(element, Traits::OPAQUE | Traits::UNSIZED) {
            let why = if self.types.has(element, Traits::OPAQUE) { "" } else { ", whose size is not constant" };
            return self.error(span, format!("an array cannot hold {}{why}", self.type_name(element)));
        }
        self.check_depth(element, span)?;
        let in_ir = self.builder.module.types.array(self.types.in_ir(element), length);
        self.layout(in_ir, span)?;
        Some(self.types.add(kind, in_ir))
    }

    /// That a type can be a part of another.
    pub(super) fn check_depth(&mut self, part: Ty, span: Span) -> Option<()> {
        // One level is kept for the block that a buffer's contents lie in.
        let most = limits::TYPE_DEPTH - 1;
        if self.builder.module.types.depth(self.types.in_ir(part)) < most {
            return Some(());
        }
        self.error(span, format!("types are nested more than {most} deep, which is the limit"))
    }

    /// In the IR, a buffer is an array of words.
    fn buffer(&mut self, size: Option<ExprId>) -> Option<Ty> {
        let bytes = size.map_or(Some(Length::Runtime), |size| self.length(size))?;
        if let Some(known) = self.types.get(Kind::Buffer(bytes)) {
            return Some(known);
        }
        let unit = if self.tree.extensions.contains(Extensions::F16) { 2 } else { 4 };
        let words = match bytes {
            Length::Fixed(bytes) if bytes % unit != 0 => {
                return self.error(self.span(size?), format!("the size of a buffer is a multiple of {unit}"));
            }
            Length::Fixed(bytes) => Length::Fixed(bytes.div_ceil(4)),
            Length::Specialized(id) => {
                let ty = self.builder.module[id].ty;
                let [three, four] = [3, 4].map(|number| self.builder.filled(ty, number));
                let rounded = self.builder.emit(Op::Add, ty, &[id.into(), three]);
                let words = self.builder.emit(Op::Div, ty, &[rounded, four]);
                self.builder.module.as_u32(words).map(Length::Fixed).or(words.as_inst().map(Length::Specialized))?
            }
            Length::Runtime => Length::Runtime,
        };
        let in_ir = self.builder.module.types.array(Type::U32, words);
        Some(self.types.add(Kind::Buffer(bytes), in_ir))
    }
}
