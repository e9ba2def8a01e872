//! Making the stages of one pipeline agree. docs/linking.md states the rules for users.
//!
//! Each module here has one entry point, its globals are stamped with their [ancestry](shadewright_ir::Ancestry), and a
//! stage is known by its index in the pipeline. The steps, which the driver orders:
//!
//! 1. [`Joint::between`] pairs the outputs of a stage with the inputs of the next. Passes then reshape both, and
//!    [`Joint::number`] gives each pair its location.
//! 2. [`Resources::share`] finds which declarations are one resource, and gives each resource a binding of its own.
//! 3. A target settles each module, which may make up resources and renumber others. [`Resources::reconcile`] and
//!    [`Joint::reconcile`] make those agree too.

mod agreement;
mod bindings;
mod compare;
mod joint;
mod judge;
mod locations;
mod names;
mod pairing;
mod resources;
mod stages;

use shadewright_base::{Diagnostic, Span, limits};

pub use joint::Joint;
pub use resources::Resources;
pub use stages::check_stages;

/// An error or warning about one stage, which may point into another too.
#[derive(Clone, Debug)]
pub struct Finding {
    pub stage: usize,
    pub diagnostic: Diagnostic,
    /// The other stage, a place in it, and the label.
    pub other: Option<(usize, Span, String)>,
}

#[derive(Debug, Default)]
pub struct Findings {
    pub list: Vec<Finding>,
    has_errors: bool,
}

impl Findings {
    pub fn has_errors(&self) -> bool {
        self.has_errors
    }

    fn push(&mut self, stage: usize, diagnostic: Diagnostic, other: Option<(usize, Span, String)>) {
        let is_error = diagnostic.severity == shadewright_base::Severity::Error;
        if self.list.len() < limits::DIAGNOSTICS || is_error && !self.has_errors {
            self.list.push(Finding { stage, diagnostic, other });
        }
        self.has_errors |= is_error;
    }
}
