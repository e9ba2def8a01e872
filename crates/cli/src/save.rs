//! Writing a file, so that no input is lost and a failure leaves an earlier output whole.

use std::collections::HashSet;
use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::process;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::input::is_stream;
use crate::outcome::Outcome;

const IS_INPUT: &str = "it is an input";

pub(crate) struct Saver<'a> {
    inputs: &'a [&'a Path],
    /// Looked up only when a file is about to be replaced.
    input_identities: OnceLock<HashSet<Identity>>,
    temporaries: AtomicUsize,
}

impl<'a> Saver<'a> {
    pub(crate) fn new(inputs: &'a [&'a Path]) -> Self {
        Self { inputs, input_identities: OnceLock::new(), temporaries: AtomicUsize::new(0) }
    }

    /// Writes to a file or to standard output. Neither an input nor one of `includes` is ever overwritten.
    pub(crate) fn save(&self, path: &Path, bytes: &[u8], includes: &[String]) -> Result<(), Outcome> {
        let result = if is_stream(path) { print(bytes) } else { self.save_file(path, bytes, includes) };
        result.map_err(|error| Outcome::cannot("write", path, &error))
    }

    /// Fails if [`save`](Self::save) would refuse the path.
    pub(crate) fn check(&self, path: &Path, includes: &[String]) -> Result<(), Outcome> {
        let is_input = fs::metadata(path).is_ok_and(|old| self.is_input(path, &old, includes));
        if is_input { Err(Outcome::cannot("write", path, &io::Error::other(IS_INPUT))) } else { Ok(()) }
    }

    fn save_file(&self, path: &Path, bytes: &[u8], includes: &[String]) -> io::Result<()> {
        match create(path, bytes) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            result => return result,
        }
        let link = fs::symlink_metadata(path)?;
        let is_link = link.is_symlink();
        let old = if is_link { fs::metadata(path).ok() } else { Some(link) };
        // A device, a pipe or a link to nothing has no contents to keep.
        let Some(old) = old.filter(Metadata::is_file) else { return fs::write(path, bytes) };
        if self.is_input(path, &old, includes) {
            return Err(io::Error::other(IS_INPUT));
        }
        if !is_link {
            self.replace(path, bytes, &old)
        } else if path.starts_with("/dev") || path.starts_with("/proc") {
            // Such a link stands for a file that is already open, as /dev/stdout does.
            File::options().append(true).open(path)?.write_all(bytes)
        } else {
            self.replace(&fs::canonicalize(path)?, bytes, &old)
        }
    }

    fn is_input(&self, path: &Path, metadata: &Metadata, includes: &[String]) -> bool {
        let look_up = |path: &Path| identity(path, &fs::metadata(path).ok()?);
        let inputs =
            self.input_identities.get_or_init(|| self.inputs.iter().filter_map(|path| look_up(path)).collect());
        identity(path, metadata).is_some_and(|target| {
            inputs.contains(&target) || includes.iter().any(|path| look_up(path.as_ref()).as_ref() == Some(&target))
        })
    }

    fn replace(&self, path: &Path, bytes: &[u8], old: &Metadata) -> io::Result<()> {
        loop {
            let number = self.temporaries.fetch_add(1, Ordering::Relaxed);
            let temporary = path.with_file_name(format!(".shadewright-{}-{number}.tmp", process::id()));
            let mut file = match File::create_new(&temporary) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => continue,
                file => file?,
            };
            // Some file systems have no permissions to set, and that is no failure.
            let _ = file.set_permissions(old.permissions());
            let written = file.write_all(bytes);
            drop(file);
            return written.and_then(|()| fs::rename(&temporary, path)).inspect_err(|_| discard(&temporary));
        }
    }
}

fn create(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let written = File::create_new(path)?.write_all(bytes);
    written.inspect_err(|_| discard(path))
}

/// Removes what a failed write left. The write's error is the one to report.
fn discard(path: &Path) {
    let _ = fs::remove_file(path);
}

fn print(bytes: &[u8]) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        // The reader, such as `head`, has seen enough.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

/// What is the same for every path to one file.
#[cfg(unix)]
type Identity = (u64, u64);
#[cfg(not(unix))]
type Identity = std::path::PathBuf;

#[cfg(unix)]
fn identity(_: &Path, metadata: &Metadata) -> Option<Identity> {
    use std::os::unix::fs::MetadataExt;
    Some((metadata.dev(), metadata.ino()))
}

#[cfg(not(unix))]
fn identity(path: &Path, _: &Metadata) -> Option<Identity> {
    fs::canonicalize(path).ok()
}
