//! Types as the module's own language writes them, for messages and reflection.

use shadewright_ir::{Language, Length, Module, Scalar, Type, TypeKind};

/// GLSL's words serve for SPIR-V too.
pub fn type_name(module: &Module, ty: Type) -> String {
    let name = |name: Option<_>, otherwise: &str| name.map_or(otherwise, |name| &module.names[name]).to_owned();
    match module.types.kind(ty) {
        _ if let Some(scalar) = ty.component() => numeric_name(module.language, ty, scalar),
        TypeKind::Array { .. } => array_name(module, ty),
        TypeKind::Struct(id) => name(module.types.structs[id].name, "struct"),
        TypeKind::Reference(id) => name(module.types.references[id].name, "pointer"),
        TypeKind::Image(image) => if image.storage { "image" } else { "texture" }.into(),
        TypeKind::SampledImage(_) | TypeKind::Sampler { .. } => "sampler".into(),
        TypeKind::AtomicCounter => "atomic_uint".into(),
        _ => "handle".into(),
    }
}

fn array_name(module: &Module, ty: Type) -> String {
    let dimensions = std::iter::successors(module.types.as_array(ty), |&(element, _)| module.types.as_array(element));
    let lengths: Vec<Length> = dimensions.map(|(_, length)| length).collect();
    let (counts, inner) = (lengths.into_iter().map(|length| module.default_length(length)), module.types.innermost(ty));
    if module.language == Language::Wgsl {
        return counts.rfold(type_name(module, inner), |element, count| match count {
            Some(count) => format!("array<{element}, {count}>"),
            None => format!("array<{element}>"),
        });
    }
    counts.fold(type_name(module, inner), |name, count| count.map_or(format!("{name}[]"), |it| format!("{name}[{it}]")))
}

fn numeric_name(language: Language, ty: Type, scalar: Scalar) -> String {
    let (columns, rows) = (ty.columns(), ty.rows());
    let (word, prefix) = match scalar {
        Scalar::Bool => ("bool".into(), "b"),
        Scalar::I32 => ("int".into(), "i"),
        Scalar::U32 => ("uint".into(), "u"),
        Scalar::F32 => ("float".into(), ""),
        Scalar::F64 => ("double".into(), "d"),
        Scalar::F16 => ("float16_t".into(), scalar.name()),
        _ => (format!("{}int{}_t", if scalar.is_signed() { "" } else { "u" }, scalar.bits()), scalar.name()),
    };
    match language {
        Language::Wgsl if ty.is_scalar() => scalar.name().into(),
        Language::Wgsl if ty.is_vector() => format!("vec{rows}<{}>", scalar.name()),
        Language::Wgsl => format!("mat{columns}x{rows}<{}>", scalar.name()),
        _ if ty.is_scalar() => word,
        Language::Hlsl(_) if ty.is_vector() => format!("{word}{rows}"),
        Language::Hlsl(_) => format!("{word}{columns}x{rows}"),
        _ if ty.is_vector() => format!("{prefix}vec{rows}"),
        _ if columns == rows => format!("{prefix}mat{rows}"),
        _ => format!("{prefix}mat{columns}x{rows}"),
    }
}
