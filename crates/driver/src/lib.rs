//! Orders the steps of a compilation: which reader runs, what is checked after it, and what precedes a writer.
//!
//! This crate is internal and promises no stable API. Use the `shadewright` crate.

mod backend;
mod debug;
mod link;
mod preprocess;
mod read;
mod trace;
mod write;

use shadewright_base::Diagnostics;
use shadewright_ir::Module;

pub use debug::{locate, sources};
pub use link::{Linked, link};
pub use preprocess::preprocess;
pub use read::{Api, Input, read};
pub use shadewright_hlsl as hlsl;
pub use shadewright_interface::check as check_interface;
pub use shadewright_passes::{ClipDepth, ClipSpace};
pub use trace::{Trace, trace};
pub use write::{Code, DebugInfo, Target, UniformBlocks, write};

/// What is read or written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Glsl,
    Hlsl,
    Wgsl,
    SpirV,
    Ir,
}

impl Language {
    fn name(self) -> &'static str {
        match self {
            Self::Glsl => "GLSL",
            Self::Hlsl => "HLSL",
            Self::Wgsl => "WGSL",
            Self::SpirV => "SPIR-V",
            Self::Ir => "the text IR",
        }
    }
}

/// In debug builds, panics if the compiler's own `step` has left the module invalid.
fn debug_verify(module: &Module, step: &str) {
    if cfg!(debug_assertions) {
        let mut faults = Diagnostics::default();
        shadewright_ir::verify(module, &mut faults);
        if let Some(fault) = faults.as_slice().first().filter(|_| faults.has_errors()) {
            let place = module.sources.position(fault.span).map(|at| format!(" at {at}")).unwrap_or_default();
            panic!("the IR is invalid after {step}: {}{place}", fault.message);
        }
    }
}
