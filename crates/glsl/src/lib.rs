//! GLSL and ESSL: reading them into the IR.
//!
//! This crate is internal and promises no stable API. Use the `shadewright` crate.

use shadewright_base::{Diagnostics, Files, Index, Span};
use shadewright_ir::{Module, Stage};

pub struct Input<'a> {
    pub path: &'a str,
    pub text: &'a str,
    pub defines: &'a [(String, String)],
    pub include_folders: &'a [String],
    pub files: &'a dyn Files,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    Vulkan,
    OpenGl,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    pub stage: Option<Stage>,
    pub default_stage: Option<Stage>,
    pub entry: Option<&'a str>,
    pub api: Option<Api>,
}

pub fn read(_: &Input<'_>, _: &Options<'_>, _: &mut Module, diagnostics: &mut Diagnostics, _: Option<&mut Index>) {
    diagnostics.error(Span::NONE, "reading GLSL is not supported yet");
}
