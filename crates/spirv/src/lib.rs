//! The SPIR-V writer: [`raise`] rewrites what SPIR-V cannot say, and [`write`] prints the rest.
//!
//! This crate is internal and promises no stable API. Use the `shadewright` crate.

use shadewright_base::{Diagnostics, Span};
use shadewright_ir::Module;

/// A version of SPIR-V, from 1.0 to 1.6.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version(pub u8, pub u8);

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub version: Version,
    /// Whether to write the names of functions, variables and types.
    pub names: bool,
    /// Whether to write the globals and specialization constants that nothing uses.
    pub keep_unused: bool,
}

pub fn raise(_module: &mut Module, _options: &Options, _diagnostics: &mut Diagnostics) {}

pub fn write(_module: &Module, _options: &Options, diagnostics: &mut Diagnostics) -> Option<Vec<u32>> {
    diagnostics.error(Span::NONE, "writing SPIR-V is not built yet");
    None
}
