//! What the host supplies: resources and push constants.

use super::{Scalar, Type};
use crate::ResourceKind;

/// A buffer, image, sampler or the like, as the target has it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Resource {
    /// The variable's name in the target or, if it has none, its block's.
    pub name: Option<String>,
    /// The name before a buffer's braces, in the target. OpenGL knows it by this.
    pub block_name: Option<String>,
    /// What it is or, if it is an array, what its elements are.
    pub kind: ResourceKind,
    /// Its descriptor set, bind group or register space. OpenGL has none.
    pub set: Option<u32>,
    /// Its binding or register number. In GLSL for OpenGL it may have none, and goes by its name.
    pub binding: Option<u32>,
    /// If the target is HLSL, its register, such as `t3`.
    pub register: Option<String>,
    /// If the target is HLSL, whether a storage buffer is a byte address buffer and not a structured one.
    pub is_raw: Option<bool>,
    /// A plain uniform's location.
    pub location: Option<u32>,
    /// Where an atomic counter lies in its buffer.
    pub offset: Option<u32>,
    /// An input attachment's index.
    pub attachment: Option<u32>,
    /// How many there are: 1 unless it is an array, and none if the array has no length.
    pub count: Option<u32>,
    /// What it is declared to allow.
    pub access: Access,
    /// Whether any entry point reads it.
    pub is_read: bool,
    /// Whether any entry point writes it.
    pub is_written: bool,
    /// The entry points whose code reaches it. A host need not supply one that has none.
    pub used_by: Vec<usize>,
    /// The struct that has a buffer's bytes.
    pub block: Option<usize>,
    /// For each member of that struct, the entry points whose code reaches it.
    pub members_used_by: Vec<Vec<usize>>,
    /// A plain uniform's type.
    #[cfg_attr(feature = "json", serde(rename = "type"))]
    pub ty: Option<Type>,
    /// What an image or a combined sampler holds.
    pub image: Option<Image>,
    /// Whether a sampler or a combined sampler compares depths.
    pub compares: bool,
    /// What the source declared it as. A buffer that the target made up has none.
    pub declared: Option<Declaration>,
}

/// A resource as the source declares it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Declaration {
    /// The variable's name or, if it has none, its block's.
    pub name: Option<String>,
    /// What it is.
    pub kind: ResourceKind,
    /// Its set, if one is stated.
    pub set: Option<u32>,
    /// Its binding, if one is stated.
    pub binding: Option<u32>,
}

/// What a shader may do to a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub enum Access {
    /// Only read it.
    Read,
    /// Only write it.
    Write,
    /// Both.
    ReadWrite,
}

/// The shape and contents of an image.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Image {
    /// Its shape.
    pub dimension: Dimension,
    /// Whether it has layers.
    pub is_arrayed: bool,
    /// Whether each texel has several samples.
    pub is_multisampled: bool,
    /// What reading a texel yields.
    pub sample_type: Scalar,
    /// A storage image's format, named as in GLSL: `rgba8`, `r32ui`.
    pub format: Option<String>,
    /// Whether it is declared to hold depths, or is compared as if it did.
    pub is_depth: bool,
}

/// The shape of an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub enum Dimension {
    /// A row.
    #[cfg_attr(feature = "json", serde(rename = "1d"))]
    D1,
    /// A plane.
    #[cfg_attr(feature = "json", serde(rename = "2d"))]
    D2,
    /// A volume.
    #[cfg_attr(feature = "json", serde(rename = "3d"))]
    D3,
    /// The faces of a cube.
    Cube,
    /// OpenGL's rectangle, whose coordinates are in texels.
    Rectangle,
    /// The texels of a buffer.
    Buffer,
    /// The attachment of a subpass.
    Subpass,
}

/// A block of push constants. In a pipeline, it has the members of all stages.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct PushConstants {
    /// The variable's name or, if it has none, its block's.
    pub name: Option<String>,
    /// The struct that has its bytes.
    pub block: usize,
    /// The bytes that each entry point which uses it declares.
    pub ranges: Vec<PushConstantRange>,
    /// For each member of the struct, the entry points whose code reaches it.
    pub members_used_by: Vec<Vec<usize>>,
}

/// The push constants of one entry point.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct PushConstantRange {
    /// The entry point.
    pub entry_point: usize,
    /// The first byte, rounded down to a multiple of 4.
    pub offset: u32,
    /// How many there are, rounded up to one.
    pub size: u32,
}

/// A combined sampler that has become two resources.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct SplitSampler {
    /// The resource that is its texture.
    pub texture: usize,
    /// The resource that is its sampler.
    pub sampler: usize,
}

/// A texture that has become a combined sampler.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct CombinedSampler {
    /// The resource that it has become, whose declaration is the texture's.
    pub resource: usize,
    /// The sampler that it is combined with. With none, any state will do.
    pub sampler: Option<Declaration>,
    /// The element of that sampler, if it is an array.
    pub element: Option<u32>,
}
