//! Loading the shaders that the command line names.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use shadewright::{DiskFiles, Source};
use shadewright_options::library_path;

use crate::outcome::Outcome;

/// Room for most shaders, so that their size need not be asked for. Pages that stay empty cost nothing.
const USUAL_BYTES: usize = 32 << 10;

/// Where includes come from.
pub(crate) static DISK: DiskFiles = DiskFiles::new();

/// Whether a path stands for standard input or output.
pub(crate) fn is_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// The name and the bytes of an input. Reading stops just past the limit, which the library then reports.
pub(crate) fn load(path: &Path) -> Result<(Cow<'_, str>, Vec<u8>), Outcome> {
    let mut bytes = Vec::with_capacity(USUAL_BYTES);
    let mut read = |from: &mut dyn Read| from.take(Source::MAX_BYTES as u64 + 1).read_to_end(&mut bytes);
    let (name, result) = if is_stream(path) {
        ("<stdin>".into(), read(&mut io::stdin()))
    } else {
        (library_path(path), File::open(path).and_then(|mut file| read(&mut file)))
    };
    result.map_err(|error| Outcome::cannot("read", path, &error))?;
    Ok((name, bytes))
}
