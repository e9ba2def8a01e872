//! Projects: what a `shadewright.toml` says, and building all of it again only where a file has changed.
//!
//! This crate is internal and promises no stable API. Use the `shadewright` crate.
//!
//! A project is a list of [`Unit`]s, each a shader or a pipeline for one target. A unit has one job for each of its
//! permutations. Paths are relative to the project's folder until a diagnostic is shown, so that no output depends on
//! where a build is started. docs/projects.md describes the file and the output for users.

mod build;
mod file;
mod inputs;
mod job;
mod manifest;
mod matrix;
mod ninja;
pub mod parallel;

use std::io;
use std::path::{Path, PathBuf};

use shadewright::reflect::HostOptions;
use shadewright::{Diagnostic, Language, Target};
use shadewright_options::{HostLanguage, Reading, StageFile, library_path};

pub use build::{Progress, Summary, build};
pub use inputs::Inputs;
use matrix::Matrix;
pub use ninja::emit_ninja;

#[derive(Debug)]
pub struct Project {
    /// The project file, as the user named it.
    file: PathBuf,
    /// The folder for all that is built.
    output: String,
    /// How a file is read that no unit names.
    reading: Reading,
    units: Vec<Unit>,
}

/// A shader or a pipeline, for one target.
#[derive(Debug)]
struct Unit {
    name: String,
    target_name: String,
    is_pipeline: bool,
    /// A shader has one.
    stages: Vec<StageFile>,
    matrix: Matrix,
    /// Its options for reading and writing as flags, and then those for host structs.
    flags: Vec<String>,
    host_flags: Vec<String>,
    reading: Reading,
    language: Language,
    target: Target,
    has_reflection: bool,
    hosts: Vec<HostLanguage>,
    host_options: HostOptions,
}

/// Why nothing was built.
#[derive(Debug)]
pub struct Failure {
    pub cause: Cause,
    pub diagnostics: Vec<Diagnostic>,
}

/// From the least grave to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    /// A shader is in error, or a target cannot express it.
    Shader,
    /// The project file is in error, or a file cannot be read or written.
    Files,
    Bug,
}

impl Failure {
    fn cannot(verb: &str, path: &Path, error: &io::Error) -> Self {
        let diagnostics = vec![Diagnostic::error(format!("cannot {verb} `{}`: {error}", path.display()))];
        Self { cause: Cause::Files, diagnostics }
    }
}

impl Project {
    pub const FILE_NAME: &str = "shadewright.toml";

    /// The nearest project file in the folder of `file`, or above it.
    pub fn find(file: &Path) -> Option<PathBuf> {
        let (whole, here) =
            (std::path::absolute(file).ok()?, std::env::current_dir().ok().filter(|_| file.is_relative()));
        let found = whole.ancestors().skip(1).map(|folder| folder.join(Self::FILE_NAME)).find(|it| it.is_file())?;
        Some(here.and_then(|here| found.strip_prefix(here).ok()).unwrap_or(&found).into())
    }

    pub fn load(file: &Path) -> Result<Self, Failure> {
        Self::read(file, &Inputs::beside(file))
    }

    /// As [`load`](Self::load), and `inputs` remembers that the file was read.
    pub fn read(file: &Path, inputs: &Inputs) -> Result<Self, Failure> {
        let name = library_path(file.file_name().unwrap_or_default().as_ref());
        let bytes = shadewright::Files::read(&inputs.recorder(), &name)
            .map_err(|error| Failure::cannot("read", file, &error))?;
        file::parse(file, &shadewright_base::decode(&bytes))
            .map_err(|diagnostics| Failure { cause: Cause::Files, diagnostics })
    }

    /// How the first permutation that names a file reads it, or else how the project reads any file. Include folders
    /// start with the project's folder.
    pub fn settings_for(&self, file: &Path) -> Reading {
        let identity = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
        let (wanted, folder) = (identity(file), self.folder());
        let mut stages = self.units.iter().flat_map(|unit| unit.stages.iter().map(move |stage| (unit, stage)));
        let is_namesake = |stage: &StageFile| Path::new(&stage.path).file_name() == file.file_name();
        let found = stages.find(|(_, stage)| is_namesake(stage) && identity(&folder.join(&stage.path)) == wanted);
        let mut reading = found.map_or(self.reading.clone(), |(unit, stage)| {
            stage.reading(
                &unit.matrix.permutations().next().map_or(unit.reading.clone(), |first| unit.reading_of(&first)),
            )
        });
        reading.include_folders.iter_mut().for_each(|it| *it = library_path(&folder.join(&*it)).into());
        reading
    }

    /// Builds into another folder than the file says. A relative path starts where the user is.
    pub fn set_output(&mut self, folder: &Path) {
        let whole = std::path::absolute(folder).ok().filter(|_| self.folder() != Path::new(""));
        self.output = library_path(whole.as_deref().unwrap_or(folder)).trim_end_matches('/').into();
    }

    fn folder(&self) -> &Path {
        self.file.parent().unwrap_or(Path::new(""))
    }
}
