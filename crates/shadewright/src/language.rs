//! The languages that are read and written, and how a file's name tells them.

use std::path::Path;

use shadewright_driver as driver;

use crate::Stage;

/// A language to read or write.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub enum Language {
    /// GLSL and ESSL.
    Glsl,
    /// HLSL.
    Hlsl,
    /// WGSL.
    Wgsl,
    /// Binary SPIR-V.
    #[cfg_attr(feature = "json", serde(rename = "spv"))]
    SpirV,
    /// The text form of Shadewright's own IR.
    Ir,
}

impl Language {
    /// The language that a file's extension stands for. An extension that names a [`Stage`] is GLSL's.
    ///
    /// ```
    /// # use shadewright::Language;
    /// assert_eq!(Language::from_path("sky.frag"), Some(Language::Glsl));
    /// assert_eq!(Language::from_path("sky.frag.spv"), Some(Language::SpirV));
    /// assert_eq!(Language::from_path("sky.txt"), None);
    /// ```
    pub fn from_path(path: impl AsRef<Path>) -> Option<Self> {
        match path.as_ref().extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "glsl" | "essl" => Some(Self::Glsl),
            "hlsl" | "hlsli" | "fx" | "fxh" => Some(Self::Hlsl),
            "wgsl" => Some(Self::Wgsl),
            "spv" => Some(Self::SpirV),
            "swir" => Some(Self::Ir),
            other => Stage::from_name(other).map(|_| Self::Glsl),
        }
    }

    /// The usual extension of its files, without the dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Glsl => "glsl",
            Self::Hlsl => "hlsl",
            Self::Wgsl => "wgsl",
            Self::SpirV => "spv",
            Self::Ir => "swir",
        }
    }

    /// The language that a file's first bytes declare.
    pub(crate) fn from_magic(bytes: &[u8]) -> Option<Self> {
        const SPIRV: u32 = 0x0723_0203;
        match *bytes.first_chunk()? {
            word if word == SPIRV.to_le_bytes() || word == SPIRV.to_be_bytes() => Some(Self::SpirV),
            _ => bytes.starts_with(b"swir ").then_some(Self::Ir),
        }
    }

    pub(crate) fn inner(self) -> driver::Language {
        match self {
            Self::Glsl => driver::Language::Glsl,
            Self::Hlsl => driver::Language::Hlsl,
            Self::Wgsl => driver::Language::Wgsl,
            Self::SpirV => driver::Language::SpirV,
            Self::Ir => driver::Language::Ir,
        }
    }
}
