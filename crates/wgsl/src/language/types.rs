//! The predeclared types, and the words that their template lists take.

use shadewright_ir::{Dim, Format, Image, Memory, Scalar, Space, Type};

use super::words;

words! {
    enum AddressSpace {
        Function = "function", Private = "private", Workgroup = "workgroup", Uniform = "uniform", Storage = "storage",
        Immediate = "immediate",
    }
}

impl AddressSpace {
    pub(crate) fn in_ir(self) -> Space {
        match self {
            Self::Function => Space::Function,
            Self::Private => Space::Private,
            Self::Workgroup => Space::Workgroup,
            Self::Uniform => Space::Uniform,
            Self::Storage => Space::Storage,
            Self::Immediate => Space::PushConstant,
        }
    }

    pub(crate) fn is_host_shareable(self) -> bool {
        matches!(self, Self::Uniform | Self::Storage | Self::Immediate)
    }

    pub(crate) fn default_access(self) -> Access {
        if self.is_host_shareable() { Access::Read } else { Access::ReadWrite }
    }
}

words! {
    enum Access {
        Read = "read", Write = "write", ReadWrite = "read_write",
    }
}

impl Access {
    pub(crate) fn in_ir(self) -> Memory {
        match self {
            Self::Read => Memory::READ_ONLY,
            Self::Write => Memory::WRITE_ONLY,
            Self::ReadWrite => Memory::empty(),
        }
    }
}

/// The format of a storage texture. `bgra8unorm` has none in the IR: the image that is bound says it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TexelFormat(pub(crate) Option<Format>);

macro_rules! formats {
    ($($format:ident = $word:literal,)*) => {
        impl TexelFormat {
            pub(crate) fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($word => Some(Self(Some(Format::$format))),)*
                    "bgra8unorm" => Some(Self(None)),
                    _ => None,
                }
            }

            pub(crate) fn name(self) -> &'static str {
                match self.0 { $(Some(Format::$format) => $word,)* _ => "bgra8unorm" }
            }
        }
    };
}

formats! {
    Rgba8 = "rgba8unorm", Rgba8Snorm = "rgba8snorm", Rgba8ui = "rgba8uint", Rgba8i = "rgba8sint",
    Rgba16 = "rgba16unorm", Rgba16Snorm = "rgba16snorm", Rgba16ui = "rgba16uint", Rgba16i = "rgba16sint",
    Rgba16f = "rgba16float", Rg8 = "rg8unorm", Rg8Snorm = "rg8snorm", Rg8ui = "rg8uint", Rg8i = "rg8sint",
    Rg16 = "rg16unorm", Rg16Snorm = "rg16snorm", Rg16ui = "rg16uint", Rg16i = "rg16sint", Rg16f = "rg16float",
    R32ui = "r32uint", R32i = "r32sint", R32f = "r32float", Rg32ui = "rg32uint", Rg32i = "rg32sint",
    Rg32f = "rg32float", Rgba32ui = "rgba32uint", Rgba32i = "rgba32sint", Rgba32f = "rgba32float", R8 = "r8unorm",
    R8Snorm = "r8snorm", R8ui = "r8uint", R8i = "r8sint", R16 = "r16unorm", R16Snorm = "r16snorm", R16ui = "r16uint",
    R16i = "r16sint", R16f = "r16float", Rgb10A2 = "rgb10a2unorm", Rgb10A2ui = "rgb10a2uint",
    R11fG11fB10f = "rg11b10ufloat",
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Texture {
    pub(crate) image: Image,
    pub(crate) access: Access,
    pub(crate) is_external: bool,
}

impl Texture {
    /// Without its template list.
    pub(crate) fn name(self) -> String {
        let Image { dim, arrayed, multisampled, depth, storage, .. } = self.image;
        let part = |is_there, word| if is_there { word } else { "" };
        let dim = match dim {
            _ if self.is_external => "external",
            Dim::D1 => "1d",
            Dim::D2 => "2d",
            Dim::D3 => "3d",
            _ => "cube",
        };
        let kind = [part(depth, "depth_"), part(storage, "storage_"), part(multisampled, "multisampled_")].concat();
        format!("texture_{kind}{dim}{}", part(arrayed, "_array"))
    }

    /// From what follows `texture_`. The template list, if it takes one, is yet to be filled in.
    fn named(name: &str) -> Option<Self> {
        let (storage, name) = name.strip_prefix("storage_").map_or((false, name), |rest| (true, rest));
        let (depth, name) = name.strip_prefix("depth_").map_or((false, name), |rest| (true, rest));
        let (dim, arrayed) = match name {
            _ if depth && storage => return None,
            "1d" if !depth => (Dim::D1, false),
            "2d" => (Dim::D2, false),
            "2d_array" => (Dim::D2, true),
            "3d" if !depth => (Dim::D3, false),
            "cube" if !storage => (Dim::Cube, false),
            "cube_array" if !storage => (Dim::Cube, true),
            "multisampled_2d" if !storage => (Dim::D2, false),
            "external" if !storage && !depth => (Dim::D2, false),
            _ => return None,
        };
        let multisampled = name == "multisampled_2d";
        let image = Image { dim, texel: Scalar::F32, arrayed, multisampled, depth, storage, format: None };
        Some(Self { image, access: Access::Read, is_external: name == "external" })
    }
}

/// A predeclared type, or what makes one from a template list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Generator {
    Numeric(Type),
    /// `vecN` or `matCxR`, as that shape made of `f32`.
    Shape(Type),
    Array,
    Atomic,
    Pointer,
    Buffer,
    Sampler {
        comparison: bool,
    },
    Texture(Texture),
}

pub(crate) fn predeclared_type(name: &str) -> Option<Generator> {
    let size = |digit: u8| u32::from(digit - b'0');
    let (shape, suffix) = match name.as_bytes() {
        [b'v', b'e', b'c', rows @ b'2'..=b'4', suffix @ ..] => (Type::vector(Scalar::F32, size(*rows)), suffix),
        [b'm', b'a', b't', columns @ b'2'..=b'4', b'x', rows @ b'2'..=b'4', suffix @ ..] => {
            (Type::matrix(Scalar::F32, size(*columns), size(*rows)), suffix)
        }
        _ => return other_type(name),
    };
    let scalar = match suffix {
        b"" => return Some(Generator::Shape(shape)),
        b"f" => Scalar::F32,
        b"h" => Scalar::F16,
        b"i" if shape.is_vector() => Scalar::I32,
        b"u" if shape.is_vector() => Scalar::U32,
        _ => return None,
    };
    Some(Generator::Numeric(shape.with_component(scalar)))
}

fn other_type(name: &str) -> Option<Generator> {
    Some(match name {
        "bool" => Generator::Numeric(Type::BOOL),
        "i32" => Generator::Numeric(Type::I32),
        "u32" => Generator::Numeric(Type::U32),
        "f32" => Generator::Numeric(Type::F32),
        "f16" => Generator::Numeric(Type::scalar(Scalar::F16)),
        "array" => Generator::Array,
        "atomic" => Generator::Atomic,
        "ptr" => Generator::Pointer,
        "buffer" => Generator::Buffer,
        "sampler" => Generator::Sampler { comparison: false },
        "sampler_comparison" => Generator::Sampler { comparison: true },
        _ => Generator::Texture(Texture::named(name.strip_prefix("texture_")?)?),
    })
}
