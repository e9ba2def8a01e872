//! Compiling shaders from a Cargo build script.
//!
//! ```no_run
//! // build.rs
//! use shadewright::{Target, build};
//!
//! fn main() -> Result<(), shadewright::Error> {
//!     build::compile("shaders/sky.frag", "sky.spv", &Target::spirv(), |source| source.define("CLOUDS", "1"))?;
//!     Ok(())
//! }
//! ```
//!
//! The crate then has the shader as `include_bytes!(concat!(env!("OUT_DIR"), "/sky.spv"))`. Cargo runs the script again
//! when the shader or a file that it includes has changed, and shows its warnings. An [`Error`] that `main` returns is
//! shown with excerpts of the source.

use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::{Diagnostic, DiskFiles, Error, Files, Module, Source, Target};

/// Reads the shader at `path`, which starts at the package's folder, and writes it to the file `name` in `OUT_DIR`.
///
/// `options` may set what a [`Source`] takes; `|source| source` sets nothing. The module is given back, to be reflected or
/// written again.
///
/// # Errors
///
/// As [`read`], [`Module::write`] and [`save`].
pub fn compile(
    path: &str,
    name: impl AsRef<Path>,
    target: &Target,
    options: impl FnOnce(Source<'_>) -> Source<'_>,
) -> Result<Module, Error> {
    let module = read(path, target, options)?;
    let output = module.write(target)?;
    warn(output.warnings());
    save(name, output.to_bytes())?;
    Ok(module)
}

/// Only reads a shader for a target, and tells Cargo of its files and warnings. That suits one that is to be changed or
/// [linked](crate::link) before it is written.
///
/// # Errors
///
/// If the file cannot be read, the shader is in error, or a path has a line end in it, which Cargo cannot be told.
pub fn read(path: &str, target: &Target, options: impl FnOnce(Source<'_>) -> Source<'_>) -> Result<Module, Error> {
    let files = DiskFiles::new();
    let code = files.read(path).map_err(|error| failure(format!("cannot read `{path}`: {error}")))?;
    // After a failure Cargo runs the script again whatever has changed.
    let module = Module::read_for(&options(Source::new(path, &code).files(&files)), target)?;
    for path in module.dependencies() {
        if path.contains(['\n', '\r']) {
            return Err(failure(format!("Cargo cannot watch {path:?}")));
        }
        println!("cargo::rerun-if-changed={path}");
    }
    warn(module.warnings());
    Ok(module)
}

/// Writes the file `name` in `OUT_DIR`, with any folders that it needs, and gives its path.
///
/// # Errors
///
/// If this is no build script, or the file cannot be written.
pub fn save(name: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> Result<PathBuf, Error> {
    let folder =
        env::var_os("OUT_DIR").ok_or_else(|| failure("`OUT_DIR` is not set; call this from a build script".into()))?;
    let path = Path::new(&folder).join(name);
    let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&path, contents));
    written.map_err(|error| failure(format!("cannot write `{}`: {error}", path.display())))?;
    Ok(path)
}

fn warn(warnings: &[Diagnostic]) {
    warnings.iter().for_each(|warning| println!("cargo::warning={warning}"));
}

fn failure(message: String) -> Error {
    Error { diagnostics: vec![Diagnostic::error(message)] }
}
