//! Reads WGSL.

use shadewright_base::{Diagnostics, Index, Span};
use shadewright_ir::Module;

/// Reads a shader into an empty module, which is sound only if no error is reported.
pub fn read(_: &str, _: &str, _: &mut Module, diagnostics: &mut Diagnostics, _: Option<&mut Index>) {
    diagnostics.error(Span::NONE, "reading WGSL is not supported yet");
}
