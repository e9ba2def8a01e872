//! Running a task for each input, on several threads, with the outcomes reported in the order of the inputs.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;

use shadewright_project::parallel;

use crate::outcome::{Outcome, Status};
use crate::report::Reporter;

/// Runs `task` on the index of each input, and returns the rules of the dependency file.
pub(crate) fn run(
    inputs: &[&Path],
    jobs: Option<NonZeroUsize>,
    reporter: &mut Reporter,
    task: &(dyn Fn(usize) -> Result<Outcome, Outcome> + Sync),
) -> String {
    let attempt = |index: usize| match panic::catch_unwind(AssertUnwindSafe(|| task(index))) {
        Ok(Ok(outcome) | Err(outcome)) => outcome,
        Err(_) => {
            let message = format!("a bug in Shadewright stopped it on `{}`; please report it", inputs[index].display());
            Outcome::failure(Status::Internal, message)
        }
    };
    let threads = parallel::threads(inputs.len(), jobs);
    if threads > 1 {
        reporter.start_progress(inputs.len());
    }
    let (mut rules, mut early, mut reported) = (String::new(), BTreeMap::new(), 0);
    parallel::run(inputs.len(), threads, &attempt, |index, outcome| {
        reporter.advance();
        early.insert(index, outcome);
        while let Some(outcome) = early.remove(&reported) {
            reporter.report(&outcome);
            rules += &outcome.rule;
            reported += 1;
        }
    });
    reporter.end_progress();
    rules
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_an_internal_fault_and_spares_the_other_inputs() {
        let inputs = ["a", "b", "c"].map(Path::new);
        let task = |index: usize| {
            assert_ne!(index, 1, "a fault for the test");
            Ok(Outcome { rule: index.to_string(), ..Outcome::default() })
        };
        for jobs in [1, 3] {
            let mut reporter = Reporter::default();
            assert_eq!(run(&inputs, NonZeroUsize::new(jobs), &mut reporter, &task), "02");
            assert_eq!(reporter.status, Status::Internal);
        }
    }
}
