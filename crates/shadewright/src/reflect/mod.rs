//! What a host must know of a shader or a pipeline, as plain data.
//!
//! [`Module::reflect`](crate::Module::reflect) and [`link`](crate::link) give a [`Reflection`]. It can be shown as JSON,
//! as a table, or as structs in C or Rust. Its parts refer to one another by their positions in its lists. Offsets and
//! sizes are in bytes, and are the same in every target.

mod entry_points;
mod gather;
mod host;
#[cfg(feature = "json")]
mod json;
mod resources;
mod table;
mod types;

pub use entry_points::{Builtin, Capture, EntryPoint, FeedbackBuffer, Interpolation, Rate, Sampling, Variable};
pub(crate) use gather::gather;
pub use host::HostOptions;
pub use resources::{
    Access, CombinedSampler, Declaration, Dimension, Image, PushConstantRange, PushConstants, Resource, SplitSampler,
};
pub use types::{AddressSpace, Major, Member, Pointer, Scalar, Struct, Type};

use crate::Language;

/// What a host sees of a shader or a pipeline, in one target.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Reflection {
    /// The version of this format. It rises if a field is removed or changes its meaning, and not if one is added.
    pub version: u32,
    /// What was written.
    pub target: Dialect,
    /// In order of declaration or, in a pipeline, in the order in which they run.
    pub entry_points: Vec<EntryPoint>,
    /// Used or not, in order of declaration.
    pub resources: Vec<Resource>,
    /// Only Vulkan, and WGSL's immediate data, have these. Other targets make resources of them.
    pub push_constants: Vec<PushConstants>,
    /// The constants that the host can set when it makes a pipeline.
    pub specialization_constants: Vec<Constant>,
    /// Each comes after those that it holds. A struct that two buffers lay out differently is listed twice.
    pub structs: Vec<Struct>,
    /// The kinds of buffer that are reached by address.
    pub pointers: Vec<Pointer>,
    /// Each name of the interface that differs in the target.
    pub renamings: Vec<Renaming>,
    /// The combined samplers that the target has taken apart.
    pub split_samplers: Vec<SplitSampler>,
    /// The textures that the target has combined with samplers.
    pub combined_samplers: Vec<CombinedSampler>,
}

impl Reflection {
    /// The version of the format that this release writes.
    pub const VERSION: u32 = 1;
}

/// The language that was written.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Dialect {
    /// The language.
    pub language: Language,
    /// The version of SPIR-V or GLSL, or HLSL's shader model: `1.5`, `300 es`, `6.0`. In a pipeline, the latest.
    pub version: Option<String>,
    /// The extensions that the code asks for, in the language's own words.
    pub extensions: Vec<String>,
}

/// A specialization constant, or an override of WGSL.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Constant {
    /// Its name in the source.
    pub name: Option<String>,
    /// The number by which Vulkan sets it.
    pub id: u32,
    /// Whether the source states no number, so that WebGPU sets it by its name.
    pub is_set_by_name: bool,
    /// Its type.
    pub scalar: Scalar,
    /// Its value unless the host sets one. With none, the host must.
    pub default: Option<Value>,
}

/// The value of a scalar.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize), serde(untagged))]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub enum Value {
    /// A truth value.
    Bool(bool),
    /// An integer that is not negative.
    Unsigned(u64),
    /// A negative integer.
    Negative(i64),
    /// A finite float.
    Float(f64),
    /// A float that JSON has no number for: `inf`, `-inf` or `NaN`.
    NotFinite(String),
}

/// A name that the target reserves, or that it spells otherwise.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Renaming {
    /// What has the name.
    pub kind: NameKind,
    /// In a pipeline, the entry point in whose code this is so.
    pub entry_point: Option<usize>,
    /// For a member, the source's name for its struct.
    pub owner: Option<String>,
    /// The source's name, if it has one.
    pub from: Option<String>,
    /// The target's.
    pub to: String,
}

/// What a name belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub enum NameKind {
    /// An entry point.
    EntryPoint,
    /// A resource or a stage variable.
    Variable,
    /// A block, as the name before its braces.
    Block,
    /// A struct inside a resource.
    Struct,
    /// A member of either.
    Member,
    /// A specialization constant.
    Constant,
}
