//! The built-in types that are not numbers: resources, ray queries, patches, streams and buffer pointers.

use shadewright_base::Span;
use shadewright_front::syntax::Name;
use shadewright_ir::{Dim, Format, Image, Primitive, Scalar};

use super::templates::Given;
use super::{Base, Num, Qualified, Shape, Ty};
use crate::read::lower::Lowering;
use crate::read::words::{Access, BufferKind, TextureKind, TypeWord};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Object {
    Texture(Texture),
    Sampler {
        comparison: bool,
    },
    /// With its element, which is `uint` for a byte-address buffer.
    Buffer(BufferKind, Ty),
    Scene,
    /// With its flags.
    Query(u32),
    Patch {
        is_output: bool,
        element: Ty,
        count: u32,
    },
    Stream(Primitive, Ty),
    /// With its alignment, or zero for that of the pointee.
    Pointer(Ty, u32),
    /// A descriptor heap, or with an index one of its descriptors, whose type its use will give.
    Heap {
        of_samplers: bool,
        is_indexed: bool,
    },
}

impl Object {
    pub(crate) fn is_resource(self) -> bool {
        matches!(self, Self::Texture(_) | Self::Sampler { .. } | Self::Buffer(..) | Self::Scene)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Texture {
    pub(crate) kind: TextureKind,
    pub(crate) texel: Ty,
    /// The scalars of `texel`, as a vector.
    pub(crate) lanes: Num,
    pub(crate) samples: u32,
    /// Whether the texels are `unorm` or `snorm`, which does not say how many bits they have.
    is_normalized: bool,
}

impl Texture {
    pub(crate) fn image(self) -> Image {
        let TextureKind { dim, arrayed, multisampled, access, .. } = self.kind;
        let texel = match self.lanes.base.scalar() {
            Scalar::F16 | Scalar::F32 | Scalar::F64 => Scalar::F32,
            Scalar::I16 => Scalar::I32,
            Scalar::Bool | Scalar::U16 => Scalar::U32,
            other => other,
        };
        let storage = access != Access::Read || dim == Dim::Subpass;
        Image { dim, texel, arrayed, multisampled, depth: false, storage, format: None }
    }

    /// The format that a writable texture has if it states none.
    pub(crate) fn inferred_format(self) -> Option<Format> {
        use Format::*;
        let formats = match self.lanes.base.scalar() {
            _ if self.kind.access == Access::Read || self.is_normalized => return None,
            _ if matches!(self.lanes.base, Base::F16 | Base::Half | Base::MinFloat) => [R16f, Rg16f, Rgba16f],
            _ if matches!(self.lanes.base, Base::I16 | Base::MinInt) => [R16i, Rg16i, Rgba16i],
            _ if matches!(self.lanes.base, Base::U16 | Base::MinUint) => [R16ui, Rg16ui, Rgba16ui],
            Scalar::F32 => [R32f, Rg32f, Rgba32f],
            Scalar::I32 => [R32i, Rg32i, Rgba32i],
            Scalar::U32 | Scalar::Bool => [R32ui, Rg32ui, Rgba32ui],
            Scalar::I64 => [R64i; 3],
            Scalar::U64 => [R64ui; 3],
            _ => return None,
        };
        [1, 2, 4].iter().position(|&lanes| lanes == self.lanes.lanes()).map(|position| formats[position])
    }
}

impl Lowering<'_> {
    /// What a built-in type's name and arguments come to.
    pub(super) fn builtin_type(&mut self, word: TypeWord, name: Name, given: &[Given]) -> Option<Qualified> {
        use Given::{Number, Type};
        let (span, float4) = (name.span, Ty::vector(Base::F32, 4));
        let object = match (word, given) {
            (TypeWord::Void, []) => return Some(Ty::Void.into()),
            (TypeWord::String, []) => return Some(Ty::String.into()),
            (TypeWord::Numeric(base, shape), []) => {
                return Some(Ty::Num(Num { base: self.sized(base, name)?, shape }).into());
            }
            (TypeWord::Vector, [] | [Type(_)] | [Type(_), Number(..)])
            | (TypeWord::Matrix, [] | [Type(_)] | [Type(_), Number(..)] | [Type(_), Number(..), Number(..)]) => {
                return self.shaped(word == TypeWord::Matrix, given, span);
            }
            (TypeWord::RayDesc | TypeWord::TriangleAttributes, []) => return Some(self.builtin_record(word).into()),
            (TypeWord::Texture(kind), []) => self.texture(kind, float4.into(), 0, span)?,
            (TypeWord::Texture(kind), &[Type(texel)]) => self.texture(kind, texel, 0, span)?,
            (TypeWord::Texture(kind), &[Type(texel), Number(samples)]) if kind.multisampled => {
                self.texture(kind, texel, samples as u32, span)?
            }
            (TypeWord::Buffer(kind @ BufferKind::Bytes(_)), []) => Object::Buffer(kind, Ty::UINT),
            (TypeWord::Buffer(kind), &[Type(element)]) if !matches!(kind, BufferKind::Bytes(_)) => {
                let ty = self.data_type(element.ty, name)?;
                if matches!(kind, BufferKind::Constant | BufferKind::Texture) && !matches!(ty, Ty::Struct(_)) {
                    return self.refuse(span, format!("`{}` needs a struct", self.text(name.symbol)));
                }
                Object::Buffer(kind, ty)
            }
            (TypeWord::Sampler { comparison }, []) => Object::Sampler { comparison },
            (TypeWord::Scene, []) => Object::Scene,
            (TypeWord::RayQuery, &[Number(flags)] | &[Number(flags), Number(..)]) => Object::Query(flags as u32),
            (TypeWord::Patch { is_output }, &[Type(element), Number(count)]) => {
                if !(1..=32).contains(&count) {
                    return self.refuse(span, format!("a patch has 1 to 32 control points, not {count}"));
                }
                Object::Patch { is_output, element: self.data_type(element.ty, name)?, count: count as u32 }
            }
            (TypeWord::Stream(primitive), &[Type(element)]) => {
                Object::Stream(primitive, self.data_type(element.ty, name)?)
            }
            (TypeWord::Pointer, &[Type(pointee)]) => Object::Pointer(pointee.ty, 0),
            (TypeWord::Pointer, &[Type(pointee), Number(align)]) => {
                Object::Pointer(pointee.ty, self.alignment(align, span)?)
            }
            (TypeWord::Unsupported(what), _) => return self.refuse(span, what.message(self.text(name.symbol))),
            _ if given.is_empty() => {
                return self.refuse(span, format!("`{}` needs template arguments", self.text(name.symbol)));
            }
            _ => {
                return self
                    .refuse(span, format!("`{}` does not take these template arguments", self.text(name.symbol)));
            }
        };
        Some(self.types.add_object(object).into())
    }

    pub(crate) fn alignment(&mut self, align: i64, span: Span) -> Option<u32> {
        let fitting = u32::try_from(align).ok().filter(|align| align.is_power_of_two());
        fitting.or_else(|| self.refuse(span, format!("an alignment must be a power of two, and {align} is not")))
    }

    /// What `--enable-16bit-types` makes of a scalar's name.
    pub(crate) fn sized(&mut self, base: Base, name: Name) -> Option<Base> {
        match (base, self.settings.has_16_bit_types) {
            (Base::Half | Base::MinFloat, true) => Some(Base::F16),
            (Base::MinInt, true) => Some(Base::I16),
            (Base::MinUint, true) => Some(Base::U16),
            (Base::F16 | Base::I16 | Base::U16, false) => {
                self.refuse(name.span, format!("`{}` needs `--enable-16bit-types`", self.text(name.symbol)))
            }
            _ => Some(base),
        }
    }

    fn shaped(&mut self, is_matrix: bool, given: &[Given], span: Span) -> Option<Qualified> {
        let element = if let Some(&Given::Type(element)) = given.first() { element } else { Ty::FLOAT.into() };
        let Some(Num { base, shape: Shape::Scalar }) = element.ty.num() else {
            return self.refuse(
                span,
                format!("a vector or matrix is made of scalars, not of `{}`", self.type_name(element.ty)),
            );
        };
        let mut sizes = [4; 2];
        for (size, given) in sizes.iter_mut().zip(given.iter().skip(1)) {
            match *given {
                Given::Number(stated @ 1..=4) => *size = stated as u8,
                _ => return self.refuse(span, "a vector or matrix has sizes from 1 to 4"),
            }
        }
        let shape = if is_matrix { Shape::Matrix(sizes[0], sizes[1]) } else { Shape::Vector(sizes[0]) };
        Some(Qualified { is_normalized: element.is_normalized, ..Ty::Num(Num { base, shape }).into() })
    }

    /// The type, if it is only data.
    pub(crate) fn data_type(&mut self, ty: Ty, holder: Name) -> Option<Ty> {
        let (ty, facts) = (self.complete(ty, holder.span), self.types.facts(ty));
        if facts.has_resources || facts.has_queries || ty == Ty::String || self.types.is_unsized(ty) {
            return self
                .refuse(holder.span, format!("`{}` cannot hold `{}`", self.text(holder.symbol), self.type_name(ty)));
        }
        (ty != Ty::Error).then_some(ty)
    }

    fn texture(&mut self, kind: TextureKind, texel: Qualified, samples: u32, span: Span) -> Option<Object> {
        let Qualified { ty: texel, is_normalized, .. } = texel;
        let (mut first, count) = (texel, self.types.facts(texel).components);
        while let (Ty::Struct(id), Dim::Buffer) = (first, kind.dim) {
            first = self.types.records[id].fields.first().map_or(Ty::Void, |field| field.ty);
        }
        match self.types.arithmetic(first) {
            Some(Num { base: Base::F64, .. }) => self.refuse(span, "Vulkan has no textures of `double`"),
            Some(num) if (1..=4).contains(&count) && (kind.dim == Dim::Buffer || !num.shape.is_matrix()) => {
                Some(Object::Texture(Texture {
                    kind,
                    texel,
                    lanes: Ty::vector(num.base, count as u32).num()?,
                    samples,
                    is_normalized,
                }))
            }
            _ => self.refuse(span, format!("a texel is a scalar or a vector, not `{}`", self.type_name(texel))),
        }
    }
}
