//! Looks for faults in the compiler, in two ways that docs/testing.md describes.
//!
//! A seed gives a [`Program`] and the buffers that it must leave; `check` takes it through every writer and reader, with
//! and without the optimizer, and runs what comes out on a Vulkan driver. And [`withstand`] says what must hold of any
//! input at all, for the fuzz targets.

mod inputs;
mod program;
#[cfg(feature = "tools")]
mod routes;

pub use inputs::{Rigor, source, withstand};
pub use program::Program;
#[cfg(feature = "tools")]
pub use routes::check;

use shadewright::Language;

/// Each is both read and written.
pub const LANGUAGES: [Language; 5] = [Language::SpirV, Language::Glsl, Language::Hlsl, Language::Wgsl, Language::Ir];
