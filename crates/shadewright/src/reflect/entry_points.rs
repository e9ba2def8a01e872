//! Entry points, and what passes into and out of them.

use super::Type;
use crate::{Direction, Stage};

/// A function that a stage starts at.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct EntryPoint {
    /// Its name in the target.
    pub name: String,
    /// The stage that it runs in.
    pub stage: Stage,
    /// The path of its source.
    pub file: String,
    /// The size of its workgroups, unless the host specializes it.
    pub workgroup_size: Option<[u32; 3]>,
    /// For each of those three, the id of the specialization constant that it is, if it is one.
    pub workgroup_size_ids: Option<[Option<u32>; 3]>,
    /// Its inputs that are not built in, in order of declaration. Each member of a block is listed by itself.
    pub inputs: Vec<Variable>,
    /// Its outputs, likewise.
    pub outputs: Vec<Variable>,
    /// The built-in variables that it uses.
    pub builtins: Vec<Builtin>,
    /// If the target is SPIR-V, the capabilities that it needs, by their names there.
    pub capabilities: Vec<String>,
    /// The buffers that capture its outputs.
    pub transform_feedback: Vec<FeedbackBuffer>,
}

/// An input or output of a stage.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Variable {
    /// Its name in SPIR-V or GLSL.
    pub name: Option<String>,
    /// Its name in the source.
    pub declared_name: Option<String>,
    /// The name of the block that it is a member of.
    pub block: Option<String>,
    /// Its type, for one vertex if it has a value for each.
    #[cfg_attr(feature = "json", serde(rename = "type"))]
    pub ty: Type,
    /// That type as the source writes it.
    pub type_name: String,
    /// Its first location. In GLSL for OpenGL it may have none, and goes by its name.
    pub location: Option<u32>,
    /// How many locations it takes.
    pub locations: u32,
    /// Its first component in that location.
    pub component: u32,
    /// Which source of dual-source blending it is.
    pub blend_source: Option<u32>,
    /// How its values spread over a primitive.
    pub interpolation: Interpolation,
    /// Where in a pixel that is worked out.
    pub sampling: Sampling,
    /// What has a value of it.
    pub rate: Rate,
    /// Whether the same code must give it the same value in every shader.
    pub is_invariant: bool,
    /// Its semantic, in capitals and with its index, if the source or the target is HLSL.
    pub semantic: Option<String>,
    /// Whether the entry point's code reaches it.
    pub is_used: bool,
}

/// A built-in input or output.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Builtin {
    /// As in the text IR: `position`, `vertex_index`, `frag_coord`. OpenGL's fixed-function state has its name in GLSL.
    pub name: String,
    /// Whether it is an input or an output.
    pub direction: Direction,
    /// Whether the same code must give it the same value in every shader.
    pub is_invariant: bool,
}

/// How the values at a primitive's vertices give the value at a pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub enum Interpolation {
    /// With perspective.
    Perspective,
    /// Without perspective.
    Linear,
    /// One vertex gives it.
    Flat,
    /// The fragment shader gets the value of each vertex.
    None,
}

/// Where in a pixel a value is interpolated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub enum Sampling {
    /// At its center.
    Center,
    /// Inside the part that the primitive covers.
    Centroid,
    /// At each sample.
    Sample,
}

/// What has its own value of a stage variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub enum Rate {
    /// Each vertex or fragment.
    Vertex,
    /// Each patch.
    Patch,
    /// Each primitive.
    Primitive,
}

/// A buffer of transform feedback.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct FeedbackBuffer {
    /// Its number.
    pub buffer: u32,
    /// The bytes that each vertex takes.
    pub stride: u32,
    /// What it captures, in order of offset.
    pub captures: Vec<Capture>,
}

/// An output that transform feedback captures.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Capture {
    /// The output's name.
    pub name: Option<String>,
    /// Where it lies among a vertex's bytes.
    pub offset: u32,
    /// Its type. Its parts follow one another with no padding but what aligns a scalar.
    #[cfg_attr(feature = "json", serde(rename = "type"))]
    pub ty: Type,
    /// The stream of a geometry shader that it belongs to.
    pub stream: u32,
}
