//! Where included files come from: the caller's trait, and its two stock implementations.

use std::fs;
use std::io::{self, ErrorKind, Read};

use shadewright_base::{self as base, CompactSort};

use crate::Source;

/// Finds included files. The compiler reaches no file in any other way.
///
/// A path is the `#include`'s name, joined with `/` to the including file's folder or to an include folder. Shaders
/// choose these names, so an implementation that serves untrusted ones must confine them.
///
/// ```
/// # use std::io;
/// # use shadewright::{Files, Module, Source};
/// struct Engine;
///
/// impl Files for Engine {
///     fn read(&self, path: &str) -> io::Result<Vec<u8>> {
///         match path {
///             "engine/group.glsl" => Ok("layout(local_size_x = 64) in;".into()),
///             _ => Err(io::ErrorKind::NotFound.into()),
///         }
///     }
/// }
///
/// let source = Source::new("a.comp", "#version 450\n#include \"engine/group.glsl\"\nvoid main() {}");
/// assert!(Module::read(&source.files(&Engine)).is_ok());
/// ```
pub trait Files: Sync {
    /// The bytes of a file.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::NotFound`] lets the search go on in the next folder. Any other error is reported at the `#include`.
    fn read(&self, path: &str) -> io::Result<Vec<u8>>;

    /// The names in a folder (`""` is the current one), by which an include in another letter case is found.
    fn list(&self, folder: &str) -> Vec<String> {
        let _ = folder;
        Vec::new()
    }

    /// A name that is the same for every path to one file, for `#pragma once`. With `None`, the path stands for it.
    fn identity(&self, path: &str) -> Option<String> {
        let _ = path;
        None
    }
}

/// The regular files of this machine, relative to the current folder. A shader can include any that the process may
/// read.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct DiskFiles {}

impl DiskFiles {
    /// The whole file system.
    pub const fn new() -> Self {
        Self {}
    }
}

impl Files for DiskFiles {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        // Asked before opening, because opening a pipe can wait for ever.
        let metadata = match fs::metadata(path) {
            Ok(metadata) if metadata.is_file() => metadata,
            Ok(metadata) if metadata.is_dir() => return Err(ErrorKind::NotFound.into()),
            Ok(_) => return Err(io::Error::other("it is not a regular file")),
            Err(error) if error.kind() == ErrorKind::NotADirectory => return Err(ErrorKind::NotFound.into()),
            Err(error) => return Err(error),
        };
        if metadata.len() > Source::MAX_BYTES as u64 {
            let message = format!("it is larger than the limit of {} MiB", Source::MAX_BYTES >> 20);
            return Err(io::Error::new(ErrorKind::FileTooLarge, message));
        }
        // A file may outgrow its stated length. One byte past the limit is enough for the compiler to refuse it.
        let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
        fs::File::open(path)?.take(Source::MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(if folder.is_empty() { "." } else { folder }).into_iter().flatten().flatten();
        let mut names: Vec<String> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        names.compact_sort();
        names
    }

    fn identity(&self, path: &str) -> Option<String> {
        fs::canonicalize(path).ok()?.into_os_string().into_string().ok()
    }
}

/// Files held in memory, by their paths.
///
/// ```
/// # use shadewright::{MemoryFiles, Module, Source};
/// let files = MemoryFiles::new().with("lib/size.glsl", "layout(local_size_x = 64) in;");
/// let source = Source::new("a.comp", "#version 450\n#include <size.glsl>\nvoid main() {}");
/// let module = Module::read(&source.include_folder("lib").files(&files))?;
/// assert_eq!(module.dependencies(), ["a.comp", "lib/size.glsl"]);
/// # Ok::<(), shadewright::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct MemoryFiles(base::MemoryFiles);

impl MemoryFiles {
    /// No files.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a file, or replaces the one of that path.
    pub fn insert(&mut self, path: impl Into<String>, contents: impl Into<Vec<u8>>) {
        self.0.0.insert(path.into(), contents.into());
    }

    /// [`insert`](Self::insert), for chains.
    #[must_use]
    pub fn with(mut self, path: impl Into<String>, contents: impl Into<Vec<u8>>) -> Self {
        self.insert(path, contents);
        self
    }
}

impl Files for MemoryFiles {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        base::Files::read(&self.0, path)
    }

    fn list(&self, folder: &str) -> Vec<String> {
        base::Files::list(&self.0, folder)
    }
}

/// The caller's files, if any, as the inner crates see them.
pub(crate) struct Adapter<'a>(pub(crate) Option<&'a dyn Files>);

impl base::Files for Adapter<'_> {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.0.ok_or_else(|| io::Error::other("no files were given; see `Source::files`"))?.read(path)
    }

    fn list(&self, folder: &str) -> Vec<String> {
        self.0.map(|files| files.list(folder)).unwrap_or_default()
    }

    fn identity(&self, path: &str) -> Option<String> {
        self.0?.identity(path)
    }
}
