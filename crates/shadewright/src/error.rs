//! What a failed step yields.

use std::fmt;

use crate::{Diagnostic, Style};

/// Why a shader could not be read, changed or written.
///
/// It displays as [`Style::Human`] does. So does its `Debug` form, which is what `unwrap` and `main` print.
///
/// ```
/// # use shadewright::{Module, Source};
/// let error = Module::read(&Source::new("a.comp", "#version 450\nvoid main() { x = 1; }")).unwrap_err();
/// let location = error.diagnostics()[0].location.as_ref().unwrap();
/// assert_eq!(location.to_string(), "a.comp:2:15");
/// ```
#[derive(Clone)]
pub struct Error {
    pub(crate) diagnostics: Vec<Diagnostic>,
}

impl Error {
    /// The errors, of which there is at least one, and the warnings, in source order.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let texts: Vec<String> = self.diagnostics.iter().map(|diagnostic| diagnostic.render(Style::Human)).collect();
        f.write_str(&texts.join("\n\n"))
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for Error {}
