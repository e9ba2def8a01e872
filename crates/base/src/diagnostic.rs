//! Errors and warnings as data. A message is one lower-case sentence with no full stop; the span does the quoting.

use crate::{Span, limits};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Warning,
    Error,
}

/// Another place that bears on a diagnostic.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub span: Span,
    pub message: String,
}

/// An edit that mends the mistake: `replacement` takes the place of `span`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub message: String,
    pub span: Span,
    pub replacement: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    /// What tells it from others, for the few that callers look for.
    pub name: Option<&'static str>,
    pub span: Span,
    pub labels: Vec<Label>,
    /// Facts, such as the candidates of a call.
    pub notes: Vec<String>,
    /// Advice that is no exact edit.
    pub help: Option<String>,
    pub fix: Option<Fix>,
}

impl Diagnostic {
    #[cold]
    pub fn error(span: Span, message: impl Into<String>) -> Self {
        let (severity, message) = (Severity::Error, message.into());
        Self { severity, message, name: None, span, labels: Vec::new(), notes: Vec::new(), help: None, fix: None }
    }

    #[cold]
    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(span, message) }
    }

    pub fn named(self, name: &'static str) -> Self {
        Self { name: Some(name), ..self }
    }

    /// Shows another place too, unless it is [`Span::NONE`].
    pub fn label(mut self, span: Span, message: impl Into<String>) -> Self {
        if !span.is_none() {
            self.labels.push(Label { span, message: message.into() });
        }
        self
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    pub fn fix(mut self, message: impl Into<String>, span: Span, replacement: impl Into<String>) -> Self {
        self.fix = Some(Fix { message: message.into(), span, replacement: replacement.into() });
        self
    }

    /// Offers `name`, if there is one, in place of the diagnostic's own span.
    pub fn did_you_mean(self, name: Option<&str>) -> Self {
        let span = self.span;
        match name {
            Some(name) => self.fix(format!("did you mean `{name}`?"), span, name),
            None => self,
        }
    }
}

/// The diagnostics of one compilation. Past [`limits::DIAGNOSTICS`] of a severity, the rest are only counted.
#[derive(Clone, Debug, Default)]
pub struct Diagnostics {
    list: Vec<Diagnostic>,
    errors: usize,
    warnings: usize,
    is_forgiving: bool,
}

impl Diagnostics {
    /// For a reading of half-typed text whose only purpose is the index. Readers then guess what is missing and keep
    /// what is broken, so what they report is not fit to be shown. It counts as failed from the start.
    pub fn forgiving() -> Self {
        Self { errors: 1, is_forgiving: true, ..Self::default() }
    }

    #[inline]
    pub fn is_forgiving(&self) -> bool {
        self.is_forgiving
    }

    #[cold]
    pub fn push(&mut self, diagnostic: Diagnostic) {
        let (count, what) = match diagnostic.severity {
            Severity::Error => (&mut self.errors, "errors"),
            Severity::Warning => (&mut self.warnings, "warnings"),
        };
        *count += 1;
        if *count <= limits::DIAGNOSTICS {
            self.list.push(diagnostic);
        } else if *count == limits::DIAGNOSTICS + 1 {
            let message = format!("more than {} {what}; the rest are not shown", limits::DIAGNOSTICS);
            self.list.push(Diagnostic { severity: diagnostic.severity, ..Diagnostic::error(diagnostic.span, message) });
        }
    }

    #[cold]
    pub fn error(&mut self, span: Span, message: impl Into<String>) {
        self.push(Diagnostic::error(span, message));
    }

    #[inline]
    pub fn error_count(&self) -> usize {
        self.errors
    }

    #[inline]
    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    /// Whether further errors would go unseen, so that work on them can stop.
    #[inline]
    pub fn is_full(&self) -> bool {
        self.errors > limits::DIAGNOSTICS && (!self.is_forgiving || self.errors > limits::FORGIVEN_ERRORS)
    }

    pub fn as_slice(&self) -> &[Diagnostic] {
        &self.list
    }

    pub fn into_vec(self) -> Vec<Diagnostic> {
        self.list
    }
}
