//! Which language is written, and to which file for each input. All is settled before any work starts.

use std::collections::HashMap;
use std::path::{self, Path, PathBuf};

use shadewright::Language;

use crate::depfile;
use crate::input::is_stream;
use crate::outcome::Outcome;

pub(crate) struct Destinations {
    pub(crate) language: Language,
    /// One for each input. `-` is standard output.
    pub(crate) paths: Vec<PathBuf>,
    /// The folder that `-o` named, which may not exist yet.
    pub(crate) folder: Option<PathBuf>,
}

impl Destinations {
    pub(crate) fn new(inputs: &[&Path], output: Option<&Path>, to: Option<Language>) -> Result<Self, Outcome> {
        let is_single = inputs.len() == 1;
        let (file, folder) = match output {
            None => (None, None),
            Some(path) if !is_stream(path) && names_folder(path) => (None, Some(path)),
            Some(path) if is_single => (Some(path), None),
            Some(path) if is_stream(path) || Language::from_path(path).is_some() || path.exists() => {
                return Err(Outcome::usage(format!(
                    "with several inputs -o must name a folder, not `{}`",
                    path.display()
                )));
            }
            Some(path) => (None, Some(path)),
        };
        let language = to.or_else(|| Language::from_path(file?)).unwrap_or(Language::SpirV);
        let destination = |&input: &&Path| match (file, folder) {
            (Some(file), _) => Ok(file.into()),
            (_, Some(folder)) => match input.file_name().filter(|_| !is_stream(input)) {
                Some(name) => Ok(folder.join(name).with_added_extension(language.extension())),
                None => Err(Outcome::usage(format!("`{}` has no file name for its output to take", input.display()))),
            },
            _ if is_stream(input) || (is_single && language != Language::SpirV) => Ok("-".into()),
            _ => Ok(input.with_added_extension(language.extension())),
        };
        let paths = inputs.iter().map(destination).collect::<Result<Vec<PathBuf>, _>>()?;
        if !is_single {
            check_distinct(inputs, &paths)?;
        }
        Ok(Self { language, paths, folder: folder.map(PathBuf::from) })
    }

    /// Checks that a dependency file can name every output, and is none of them.
    pub(crate) fn check_depfile(&self, depfile: &Path) -> Result<(), Outcome> {
        if self.paths.iter().any(|path| is_stream(path)) {
            return Err(Outcome::usage(depfile::NEEDS_OUTPUT));
        }
        let whole = |path: &Path| path::absolute(path).unwrap_or_else(|_| path.into());
        let mut namesakes = self.paths.iter().filter(|path| path.file_name() == depfile.file_name());
        if namesakes.any(|path| whole(path) == whole(depfile)) {
            return Err(Outcome::usage(format!("`{}` is both an output and the dependency file", depfile.display())));
        }
        Ok(())
    }
}

fn names_folder(path: &Path) -> bool {
    path.to_string_lossy().ends_with(path::is_separator) || path.is_dir()
}

fn check_distinct(inputs: &[&Path], outputs: &[PathBuf]) -> Result<(), Outcome> {
    let mut writers = HashMap::with_capacity(inputs.len());
    for (input, output) in inputs.iter().zip(outputs) {
        if let Some(first) = writers.insert(output.strip_prefix(".").unwrap_or(output), input) {
            let (first, second, output) = (first.display(), input.display(), output.display());
            return Err(Outcome::usage(format!("`{first}` and `{second}` would both be written to `{output}`")));
        }
    }
    Ok(())
}
