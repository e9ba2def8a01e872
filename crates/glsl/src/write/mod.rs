//! Writing the IR as GLSL.

use shadewright_base::{Diagnostics, Span};
use shadewright_ir::Module;

use crate::{Api, Version};

#[derive(Clone, Copy, Debug)]
pub struct WriteOptions {
    pub version: Version,
    pub api: Api,
    /// For desktop GLSL from 150 on: use the compatibility profile if the module needs it.
    pub is_compatibility: bool,
    /// Write the functions and variables that the entry point does not use, too.
    pub keep_unused: bool,
}

/// Writes the module's one entry point. The result is `None` after an error.
pub fn write(_: &Module, _: &WriteOptions, diagnostics: &mut Diagnostics) -> Option<String> {
    diagnostics.error(Span::NONE, "writing GLSL is not supported yet");
    None
}
