//! How a step ended, and that as the header's `shadewright_result`.

use std::ffi::{c_char, c_void};
use std::panic::{self, AssertUnwindSafe};
use std::ptr;

use shadewright::{Error, Severity, Stage, Style, reflect};

use crate::numbers;
use crate::reflection::{self, Reflection};
use crate::store::{List, Store};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u32)]
pub(crate) enum Status {
    #[default]
    Success = 0,
    Refused = 1,
    Misused = 2,
    Bug = 70,
}

#[derive(Default)]
pub(crate) struct Outcome {
    pub(crate) diagnostics: Vec<shadewright::Diagnostic>,
    pub(crate) outputs: Vec<(Option<Stage>, shadewright::Output)>,
    pub(crate) reflection: Option<reflect::Reflection>,
}

pub(crate) struct Failure(pub(crate) Status, pub(crate) Vec<shadewright::Diagnostic>);

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(Status::Refused, error.diagnostics().to_vec())
    }
}

/// A mistake in a flag or an argument.
impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self(Status::Misused, vec![shadewright::Diagnostic::error(message)])
    }
}

/// Runs a step so that no panic leaves it, since one cannot cross into C.
pub(crate) fn contain<T>(step: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
    panic::catch_unwind(AssertUnwindSafe(step)).unwrap_or_else(|payload| {
        let said = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        let message = format!("a bug in Shadewright stopped it; please report it: {}", said.unwrap_or("no message"));
        Err(Failure(Status::Bug, vec![shadewright::Diagnostic::error(message)]))
    })
}

/// C sees all but the last field.
#[repr(C)]
pub(crate) struct Answer {
    status: Status,
    log: *const c_char,
    diagnostics: List<Diagnostic>,
    outputs: List<Output>,
    reflection: *const Reflection,
    store: Store,
}

#[repr(C)]
struct Diagnostic {
    is_error: u32,
    message: *const c_char,
    path: *const c_char,
    /// The line and column of its start, and of its end.
    place: [u32; 4],
    text: *const c_char,
}

#[repr(C)]
struct Output {
    code: *const c_void,
    size: usize,
    stage: u32,
    dependencies: List<c_char>,
}

impl Answer {
    pub(crate) fn of(step: impl FnOnce() -> Result<Outcome, Failure>) -> Box<Self> {
        let failed = |Failure(status, diagnostics)| Self::new(status, &Outcome { diagnostics, ..Outcome::default() });
        let attempt = || Ok(step().map_or_else(failed, |outcome| Self::new(Status::Success, &outcome)));
        Box::new(contain(attempt).unwrap_or_else(failed))
    }

    fn new(status: Status, outcome: &Outcome) -> Self {
        let mut store = Store::default();
        let texts: Vec<String> = outcome.diagnostics.iter().map(|it| it.render(Style::Human) + "\n").collect();
        let reflection = outcome.reflection.as_ref().map(|it| reflection::lay_out(&mut store, it));
        Self {
            status,
            log: store.text(&texts.join("\n")),
            diagnostics: store
                .list(outcome.diagnostics.iter().zip(&texts), |store, (it, text)| diagnostic(store, it, text)),
            outputs: store.list(&outcome.outputs, output),
            reflection: reflection.map_or(ptr::null(), |it| store.array(vec![it])),
            store,
        }
    }
}

fn diagnostic(store: &mut Store, diagnostic: &shadewright::Diagnostic, text: &str) -> Diagnostic {
    let location = diagnostic.location.as_ref();
    Diagnostic {
        is_error: (diagnostic.severity == Severity::Error).into(),
        message: store.text(&diagnostic.message),
        path: store.name(&location.map(|at| at.path.clone()).or_else(|| diagnostic.input.clone())),
        place: location.map_or([0; 4], |at| [at.line, at.column, at.end_line, at.end_column]),
        text: store.text(text),
    }
}

fn output(store: &mut Store, (stage, output): &(Option<Stage>, shadewright::Output)) -> Output {
    let (code, size) = match (output.words(), output.text().unwrap_or_default()) {
        (Some(words), _) => (store.array(words.to_vec()).cast(), size_of_val(words)),
        (None, text) => (store.array([text.as_bytes(), b"\0"].concat()).cast(), text.len()),
    };
    Output { code, size, stage: stage.map_or(0, numbers::stage), dependencies: store.texts(output.dependencies()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status() {
        assert_eq!(Answer::of(|| panic!("a fault for the test")).status, Status::Bug);
    }
}
