//! A shader compiler in pure Rust: GLSL, HLSL, WGSL and SPIR-V, in and out.
//!
//! ```
//! use shadewright::{Source, Target};
//!
//! let text = "#version 450\nlayout(location = 0) out vec4 color;\nvoid main() { color = vec4(1); }";
//! let output = shadewright::compile(&Source::new("white.frag", text), &Target::spirv())?;
//! assert_eq!(output.words().unwrap()[0], 0x0723_0203);
//! # Ok::<(), shadewright::Error>(())
//! ```
//!
//! - A [`Source`] says what to read and how, and a [`Target`] what to write.
//! - [`compile`] does both at once. A [`Module`] is read once, can be listed and changed, and is written many times.
//! - [`Module::reflect`] tells a host what to supply, and [`link`] makes the stages of a pipeline agree.
//! - A failure is an [`Error`], which holds every [`Diagnostic`]. A success keeps its warnings.
//! - The [`build`] module compiles from a build script, and the crate `shadewright-macros` has `include_shader!`.
//! - Includes come only from the [`Files`] that the caller gives.
//!
//! There is no global state and nothing to initialize, and every type is [`Send`] and [`Sync`].
//!
//! The Cargo features `glsl-in`, `glsl-out`, `hlsl-in`, `hlsl-out`, `spv-in`, `spv-out`, `wgsl-in` and `wgsl-out`, all on
//! by default, each add one direction. The text IR is always there. The feature `json`, also on by default,
//! reads and writes reflection as JSON.

#![warn(missing_docs)]

pub mod build;
mod debug;
mod diagnostic;
mod edit;
mod error;
mod files;
mod hlsl;
mod interface;
mod language;
mod module;
mod output;
mod pipeline;
pub mod reflect;
mod source;
mod stage;
mod target;

pub use debug::{SourceFile, SourceLine, locate, sources};
pub use diagnostic::{Diagnostic, Fix, Frame, FrameKind, Label, Location, Severity, Style};
pub use error::Error;
pub use files::{DiskFiles, Files, MemoryFiles};
pub use hlsl::{HlslOptions, HlslVersion, Packing, RegisterClass};
pub use interface::{Block, Direction, EntryPoint, ItemId, Member, Resource, ResourceKind, StageVariable};
pub use language::Language;
pub use module::Module;
pub use output::Output;
pub use pipeline::{LinkedStage, Pipeline, link};
pub use source::{Api, Source};
pub use stage::Stage;
pub use target::{
    Bounds, ClipDepth, DebugInfo, Environment, GlslVersion, ShaderModel, SpirvVersion, Target, UniformBlocks,
};

/// Reads a source and writes it for one target. The output has the warnings of both steps.
///
/// ```
/// # use shadewright::{Source, Target};
/// let hlsl = "float4 main(float4 color : COLOR) : SV_Target { return saturate(color); }";
/// let output = shadewright::compile(&Source::new("flat.hlsl", hlsl), &Target::wgsl())?;
/// assert!(output.text().unwrap().contains("@fragment"));
/// # Ok::<(), shadewright::Error>(())
/// ```
///
/// # Errors
///
/// If the shader is in error, or the target cannot express it.
pub fn compile(source: &Source<'_>, target: &Target) -> Result<Output, Error> {
    module::compile(source, target)
}

/// Checks a source and returns its warnings. Under OpenGL's rules the verdict is `glCompileShader`'s, so the source may
/// be one part of a stage, with no `main`, say.
///
/// ```
/// # use shadewright::Source;
/// let warnings = shadewright::check(&Source::new("a.vert", "#version 330\nint half_of_nothing = 1 / 0;").prefer_opengl(true))?;
/// assert_eq!(warnings[0].to_string(), "a.vert:2:23: warning: division by zero");
/// # Ok::<(), shadewright::Error>(())
/// ```
///
/// # Errors
///
/// If the shader is in error.
pub fn check(source: &Source<'_>) -> Result<Vec<Diagnostic>, Error> {
    module::check(source)
}

/// Only preprocesses GLSL or HLSL, with the macros that [`compile`] would predefine for the target. The output is text
/// with no comments or includes, whose `#line` directives keep every token at its source's line.
///
/// ```
/// # use shadewright::{Source, Target};
/// let source = Source::new("a.comp", "#version 450\nshared float sums[WIDTH];").define("WIDTH", "64");
/// let output = shadewright::preprocess(&source, &Target::spirv())?;
/// assert_eq!(output.text(), Some("#version 450\nshared float sums[64];\n"));
/// # Ok::<(), shadewright::Error>(())
/// ```
///
/// # Errors
///
/// If a directive is in error, or the language has no preprocessor.
pub fn preprocess(source: &Source<'_>, target: &Target) -> Result<Output, Error> {
    module::preprocess(source, target)
}

/// Runs the examples of the README and the manual as tests.
#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
#[doc = include_str!("../../../docs/library.md")]
struct Manual;
