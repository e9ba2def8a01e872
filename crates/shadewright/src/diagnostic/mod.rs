//! Errors and warnings as owned data, which outlives the compilation and can be shown in several styles.

mod excerpt;
mod render;
mod resolve;

use std::fmt;
use std::ops::Range;

use excerpt::Excerpt;
pub(crate) use excerpt::printable_line;
pub use render::Style;
pub(crate) use resolve::{label, resolve};

/// Whether a [`Diagnostic`] fails the compilation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// It does not.
    Warning,
    /// It does.
    Error,
}

/// An error or a warning. It displays as [`Style::Short`] does.
///
/// Its strings may quote the shader, control characters and all; [`render`](Self::render) makes them safe to print.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether it fails the compilation.
    pub severity: Severity,
    /// One lower-case sentence, with no full stop.
    pub message: String,
    /// A name that stays when the message is reworded. Only these have one: `#warnings`, `conversion` (HLSL's implicit
    /// truncation), `effects-syntax`, `extra-tokens`, `no-entry-point` (in GLSL) and `unsupported-extension`.
    pub name: Option<&'static str>,
    /// The path of the shader that was being compiled.
    pub input: Option<String>,
    /// Where the mistake is or, if a macro made it, the outermost call. One in the options has no place.
    pub location: Option<Location>,
    /// Other places that bear on it.
    pub labels: Vec<Label>,
    /// Facts, such as the candidates of a call.
    pub notes: Vec<String>,
    /// Advice that is no exact edit.
    pub help: Option<String>,
    /// An edit that mends the mistake.
    pub fix: Option<Fix>,
    /// The macros that made the mistaken code and then the includes that led to it, innermost first.
    pub chain: Vec<Frame>,
}

/// A run of source text. It displays as `PATH:LINE:COLUMN`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// The file's path, as `#line` has it.
    pub path: String,
    /// The line, from one, as `#line` has it.
    pub line: u32,
    /// The column, from one, in characters.
    pub column: u32,
    /// The line that it ends on.
    pub end_line: u32,
    /// The column just past its end.
    pub end_column: u32,
    /// The path of the file that was really read, whatever `#line` says.
    pub file: String,
    /// Byte offsets in the text of [`file`](Self::file), as UTF-8 with no byte order mark.
    pub range: Range<usize>,
    excerpt: Excerpt,
}

/// Another place that bears on a [`Diagnostic`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Label {
    /// What the place has to do with it.
    pub message: String,
    /// The place.
    pub location: Location,
}

/// An edit that mends a mistake.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fix {
    /// The edit in words.
    pub message: String,
    /// The text to replace, which is empty for an insertion.
    pub location: Location,
    /// What takes its place.
    pub replacement: String,
}

/// One step of how code came to be where it is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Frame {
    /// What kind of step it is.
    pub kind: FrameKind,
    /// The place in the macro's body, the `#include`, or the call.
    pub location: Location,
    /// How many steps after this one are left out. A long chain keeps only its two ends.
    pub omitted_after: usize,
}

/// What kind of step a [`Frame`] is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FrameKind {
    /// The expansion of the macro with this name.
    Macro(String),
    /// An `#include`.
    Include,
    /// An inlined call to the function with this name.
    Inlined(String),
}

impl Diagnostic {
    /// An error with no place, so that a tool can show its own in the same style.
    pub fn error(message: impl Into<String>) -> Self {
        let (name, input, location, labels, notes, help, fix, chain) = Default::default();
        Self {
            severity: Severity::Error,
            message: message.into(),
            name,
            input,
            location,
            labels,
            notes,
            help,
            fix,
            chain,
        }
    }

    /// An error at a range of bytes in a text, so that a tool can report on its own files in the same style.
    ///
    /// ```
    /// # use shadewright::Diagnostic;
    /// let error = Diagnostic::error_in("a.toml", "size = 1\ncolour = 2\n", 9..15, "unknown key");
    /// assert_eq!(error.to_string(), "a.toml:2:1: error: unknown key");
    /// ```
    pub fn error_in(path: &str, text: &str, range: Range<usize>, message: impl Into<String>) -> Self {
        Self { location: resolve::in_text(path, text, range), ..Self::error(message).about(path) }
    }

    pub(crate) fn about(self, input: &str) -> Self {
        Self { input: Some(input.into()), ..self }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(Style::Short))
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Warning => "warning",
            Self::Error => "error",
        })
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", excerpt::printable_line(&self.path), self.line, self.column)
    }
}
