//! Stands in for the tools that builds call: it takes their arguments, and answers with their files, messages and exit
//! statuses.
//!
//! This crate is internal and promises no stable API. Use the `shadewright` crate.
//!
//! Each of the `tools` turns its own arguments into one kind of `request`. The rest is shared: `compile` does a job,
//! `forms` and `messages` spell what came of it, and `run` joins them to a [`Host`]. A flag that would change the result
//! and that has no counterpart is refused, never ignored. docs/migrating.md lists the flags for users.

mod bindings;
mod compile;
mod forms;
mod messages;
mod request;
mod run;
mod tools;
mod words;

use std::path::Path;

use shadewright::{Diagnostic, Files, Output};

pub use run::{Host, Stream, run};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Glslc,
    Glslang,
    Dxc,
}

impl Tool {
    /// The names of their programs.
    pub const NAMES: [(&str, Self); 4] =
        [("glslc", Self::Glslc), ("glslang", Self::Glslang), ("glslangValidator", Self::Glslang), ("dxc", Self::Dxc)];

    pub fn from_name(name: &str) -> Option<Self> {
        Self::NAMES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|&(_, tool)| tool)
    }

    /// The tool that a program of this path stands in for.
    pub fn from_program(path: &Path) -> Option<Self> {
        Self::from_name(path.file_stem()?.to_str()?)
    }
}

/// What came of one shader.
#[derive(Debug, Default)]
pub struct Compiled {
    /// There is none after an error, or if the shader was only checked.
    pub output: Option<Output>,
    /// The errors, and those warnings that the tool would give.
    pub diagnostics: Vec<Diagnostic>,
}

/// Compiles a shader that is in memory as a tool's arguments say. The files that they name are neither read nor written.
///
/// # Errors
///
/// With a message, if the arguments are wrong.
pub fn compile(tool: Tool, arguments: &[&str], path: &str, code: &[u8], files: &dyn Files) -> Result<Compiled, String> {
    match tools::parse(tool, words::Words::new(arguments, Some(path)))? {
        tools::Parsed::Request(request) => Ok(compile::compile(&request, &request.jobs[0], path, code, files)),
        tools::Parsed::Answer(_) => Err("the arguments ask for help or a version, and for no compilation".into()),
    }
}
