//! GLSL's type names, as expressions of `BuiltinType`.

use crate::tables::Tables;

/// The variant of `Scalar`, the scalar's name, and the prefix of its vectors.
const SCALARS: [(&str, &str, &str); 16] = [
    ("Bool", "bool", "b"),
    ("I32", "int", "i"),
    ("U32", "uint", "u"),
    ("F32", "float", ""),
    ("F64", "double", "d"),
    ("I8", "int8_t", "i8"),
    ("U8", "uint8_t", "u8"),
    ("I16", "int16_t", "i16"),
    ("U16", "uint16_t", "u16"),
    ("I32", "int32_t", "i32"),
    ("U32", "uint32_t", "u32"),
    ("I64", "int64_t", "i64"),
    ("U64", "uint64_t", "u64"),
    ("F16", "float16_t", "f16"),
    ("F32", "float32_t", "f32"),
    ("F64", "float64_t", "f64"),
];

/// The shape of an image, such as `2DArrayShadow`.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    dim: &'static str,
    pub(crate) axes: u32,
    pub(crate) multisampled: bool,
    arrayed: bool,
    pub(crate) shadow: bool,
}

impl Shape {
    pub(crate) fn parse(word: &str) -> Option<Shape> {
        let strip = |word: &mut &str, suffix| word.strip_suffix(suffix).map(|rest| *word = rest).is_some();
        let mut word = word;
        let (shadow, arrayed, multisampled) =
            (strip(&mut word, "Shadow"), strip(&mut word, "Array"), strip(&mut word, "MS"));
        let (dim, axes) = match word {
            "1D" => ("D1", 1),
            "2D" => ("D2", 2),
            "3D" => ("D3", 3),
            "Cube" => ("Cube", 3),
            "2DRect" => ("Rect", 2),
            "Buffer" => ("Buffer", 1),
            "Subpass" => ("Subpass", 2),
            _ => return None,
        };
        Some(Shape { dim, axes, multisampled, arrayed, shadow })
    }

    pub(crate) fn coordinates(self, storage: bool) -> u32 {
        self.axes + u32::from(self.arrayed && !(storage && self.dim == "Cube"))
    }

    pub(crate) fn extents(self) -> u32 {
        self.axes - u32::from(self.dim == "Cube") + u32::from(self.arrayed)
    }

    /// `kind` is `sampler`, `texture` or `image`.
    pub(crate) fn of(self, kind: &str, texel: &str) -> String {
        let Shape { dim, multisampled, arrayed, shadow, .. } = self;
        let (variant, storage) = (if kind == "sampler" { "SampledImage" } else { "Image" }, kind == "image");
        format!(
            "BuiltinType::{variant}(Image {{ dim: Dim::{dim}, texel: Scalar::{texel}, arrayed: {arrayed}, \
             multisampled: {multisampled}, depth: {shadow}, storage: {storage}, format: None }})"
        )
    }
}

pub(crate) fn vector(scalar: &str, size: u32) -> String {
    format!("BuiltinType::Plain(Type::vector(Scalar::{scalar}, {size}))")
}

pub(crate) fn matrix(scalar: &str, columns: u32, rows: u32) -> String {
    format!("BuiltinType::Plain(Type::matrix(Scalar::{scalar}, {columns}, {rows}))")
}

pub(crate) fn named(name: &str) -> Option<String> {
    if let Some((element, length)) = name.strip_suffix(']').and_then(|name| name.split_once('[')) {
        return Some(named(element)?.replace("Plain(", &format!("Array({length}, ")));
    }
    let plain = match name {
        "void" => "VOID",
        "sampler" => "SAMPLER",
        "samplerShadow" => "COMPARISON_SAMPLER",
        "accelerationStructureEXT" => "ACCELERATION_STRUCTURE",
        "rayQueryEXT" => "RAY_QUERY",
        "atomic_uint" => "ATOMIC_COUNTER",
        _ => return SCALARS.iter().find_map(|&(scalar, own, prefix)| made_of(name, scalar, own, prefix)),
    };
    Some(format!("BuiltinType::Plain(Type::{plain})"))
}

fn made_of(name: &str, scalar: &str, own_name: &str, prefix: &str) -> Option<String> {
    if name == own_name {
        return Some(vector(scalar, 1));
    }
    let rest = name.strip_prefix(prefix)?.replace("subpassInput", "imageSubpass");
    if let Some(size) = rest.strip_prefix("vec") {
        return Some(vector(scalar, size.parse().ok()?));
    }
    if let Some(sizes) = rest.strip_prefix("mat") {
        let (columns, rows) = sizes.split_once('x').unwrap_or((sizes, sizes));
        return Some(matrix(scalar, columns.parse().ok()?, rows.parse().ok()?));
    }
    ["sampler", "texture", "image"]
        .iter()
        .find_map(|kind| Some(Shape::parse(rest.strip_prefix(kind)?)?.of(kind, scalar)))
}

pub(crate) fn type_id(ty: String, tables: &mut Tables) -> String {
    format!("TypeId({})", tables.intern("TYPES: BuiltinType", ty))
}
