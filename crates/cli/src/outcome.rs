//! How a piece of work ended.

use std::io;
use std::path::Path;

use shadewright::{Diagnostic, Error};

/// An exit status. A run ends with the greatest that any of its inputs had.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Status {
    #[default]
    Success = 0,
    /// The shader is in error, the target cannot express it, or the feature is not built.
    Refused = 1,
    /// Wrong usage, or a file that cannot be read or written.
    Usage = 2,
    /// A fault of the compiler's own.
    Internal = 70,
}

#[derive(Debug, Default)]
pub(crate) struct Outcome {
    pub(crate) status: Status,
    pub(crate) diagnostics: Vec<Diagnostic>,
    /// The input's rule in the dependency file, if one was asked for.
    pub(crate) rule: String,
}

impl Outcome {
    pub(crate) fn success(warnings: &[Diagnostic]) -> Self {
        Self { diagnostics: warnings.to_vec(), ..Self::default() }
    }

    pub(crate) fn failure(status: Status, message: impl Into<String>) -> Self {
        Self { status, diagnostics: vec![Diagnostic::error(message)], ..Self::default() }
    }

    pub(crate) fn refused(diagnostics: Vec<Diagnostic>) -> Self {
        Self { status: Status::Refused, diagnostics, ..Self::default() }
    }

    pub(crate) fn usage(message: impl Into<String>) -> Self {
        Self::failure(Status::Usage, message)
    }

    pub(crate) fn cannot(verb: &str, path: &Path, error: &io::Error) -> Self {
        Self::usage(format!("cannot {verb} `{}`: {error}", path.display()))
    }
}

impl From<Error> for Outcome {
    fn from(error: Error) -> Self {
        Self::refused(error.diagnostics().to_vec())
    }
}
