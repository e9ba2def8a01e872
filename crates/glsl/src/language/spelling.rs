//! How GLSL spells the IR's types.

use std::fmt::Write;

use shadewright_ir::{Dim, Image, Length, Module, Scalar, Type, TypeKind};

use super::BuiltinType;

/// A scalar's name, and the prefix of the types that are made of it.
fn scalar_words(scalar: Scalar) -> (&'static str, &'static str) {
    match scalar {
        Scalar::Bool => ("bool", "b"),
        Scalar::I8 => ("int8_t", "i8"),
        Scalar::U8 => ("uint8_t", "u8"),
        Scalar::I16 => ("int16_t", "i16"),
        Scalar::U16 => ("uint16_t", "u16"),
        Scalar::I32 => ("int", "i"),
        Scalar::U32 => ("uint", "u"),
        Scalar::I64 => ("int64_t", "i64"),
        Scalar::U64 => ("uint64_t", "u64"),
        Scalar::F16 => ("float16_t", "f16"),
        Scalar::F32 => ("float", ""),
        Scalar::F64 => ("double", "d"),
    }
}

fn image_name(image: Image, kind: &str) -> String {
    let (kind, dim) = match image.dim {
        Dim::D1 => (kind, "1D"),
        Dim::D2 => (kind, "2D"),
        Dim::D3 => (kind, "3D"),
        Dim::Cube => (kind, "Cube"),
        Dim::Rect => (kind, "2DRect"),
        Dim::Buffer => (kind, "Buffer"),
        Dim::Subpass => ("subpassInput", ""),
    };
    let word = |is_there, word| if is_there { word } else { "" };
    let shadow = word(image.depth && kind == "sampler", "Shadow");
    [scalar_words(image.texel).1, kind, dim, word(image.multisampled, "MS"), word(image.arrayed, "Array"), shadow]
        .concat()
}

pub(crate) fn builtin_type_name(ty: BuiltinType) -> String {
    let ty = match ty {
        BuiltinType::Plain(ty) => ty,
        BuiltinType::Array(length, element) => {
            return format!("{}[{length}]", builtin_type_name(BuiltinType::Plain(element)));
        }
        BuiltinType::Image(image) => return image_name(image, if image.storage { "image" } else { "texture" }),
        BuiltinType::SampledImage(image) => return image_name(image, "sampler"),
    };
    match (ty, ty.component().map(scalar_words)) {
        (_, Some((name, _))) if ty.is_scalar() => name.into(),
        (_, Some((_, prefix))) if ty.is_vector() => format!("{prefix}vec{}", ty.rows()),
        (_, Some((_, prefix))) if ty.columns() == ty.rows() => format!("{prefix}mat{}", ty.rows()),
        (_, Some((_, prefix))) => format!("{prefix}mat{}x{}", ty.columns(), ty.rows()),
        (Type::VOID, _) => "void".into(),
        (Type::SAMPLER, _) => "sampler".into(),
        (Type::COMPARISON_SAMPLER, _) => "samplerShadow".into(),
        (Type::ACCELERATION_STRUCTURE, _) => "accelerationStructureEXT".into(),
        (Type::RAY_QUERY, _) => "rayQueryEXT".into(),
        (Type::ATOMIC_COUNTER, _) => "atomic_uint".into(),
        _ => "?".into(),
    }
}

/// A type as a message names it, with its array sizes after it.
pub(crate) fn type_name(module: &Module, ty: Type) -> String {
    let types = &module.types;
    let named = |name: Option<_>, otherwise: &str| name.map_or(otherwise, |name| &module.names[name]).to_string();
    let mut text = match types.kind(types.innermost(ty)) {
        TypeKind::Struct(id) => named(types.structs[id].name, "struct"),
        TypeKind::Reference(id) => named(types.references[id].name, "buffer"),
        _ => builtin_type_name(BuiltinType::of(types.innermost(ty), types)),
    };
    let mut rest = ty;
    while let Some((element, length)) = types.as_array(rest) {
        let _ = match length {
            Length::Fixed(count) => write!(text, "[{count}]"),
            Length::Specialized(id) => write!(text, "[{}]", named(module.origins[id].name, "…")),
            Length::Runtime => write!(text, "[]"),
        };
        rest = element;
    }
    text
}
