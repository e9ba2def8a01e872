//! Each tool's own arguments, and the values that several of them share.

mod dxc;
mod glslang;
mod glslc;

use std::path::Path;

use shadewright::{Environment, Language, SpirvVersion};
use shadewright_options::{ENVIRONMENTS, SPIRV_VERSIONS, named};

use crate::Tool;
use crate::request::Request;
use crate::words::{Usage, Words};

const VERSION: &str = concat!("Shadewright ", env!("CARGO_PKG_VERSION"));

pub(crate) enum Parsed {
    Request(Box<Request>),
    /// The text that `--help` or `--version` asks for.
    Answer(String),
}

pub(crate) fn parse(tool: Tool, words: Words<'_>) -> Usage<Parsed> {
    match tool {
        Tool::Glslc => glslc::parse(words),
        Tool::Glslang => glslang::parse(words),
        Tool::Dxc => dxc::parse(words),
    }
}

/// `vulkan1.2` and so on.
fn vulkan(word: &str) -> Option<Environment> {
    named(ENVIRONMENTS, word).filter(|&environment| environment != Environment::OpenGl)
}

/// A version of SPIR-V after a prefix such as `spv`.
fn spirv_version(prefix: &str, word: &str) -> Option<SpirvVersion> {
    named(SPIRV_VERSIONS, word.strip_prefix(prefix)?)
}

/// glslc and glslang take all but `.hlsl` for GLSL.
fn language_of(path: &str) -> Language {
    if Path::new(path).extension().is_some_and(|it| it == "hlsl") { Language::Hlsl } else { Language::Glsl }
}

/// A name that goes into C source.
fn identifier(name: &str) -> Usage<String> {
    let is_sound = name.chars().all(|c| c.is_alphanumeric() || c == '_') && name.starts_with(|c: char| !c.is_numeric());
    if is_sound { Ok(name.into()) } else { Err(format!("`{name}` cannot name an array in C")) }
}
