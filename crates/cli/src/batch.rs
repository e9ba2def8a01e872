//! Running a task for each input, on several threads, with the outcomes reported in the order of the inputs.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;

use crate::outcome::{Outcome, Status};
use crate::report::Reporter;

/// As much as a main thread commonly has, so that a shader compiles alike on both.
const STACK_BYTES: usize = 8 << 20;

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
    let threads = match inputs.len() {
        1 => 1,
        count => jobs.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get).min(count),
    };
    let (mut rules, mut reported) = (String::new(), 0);
    let mut take = |reporter: &mut Reporter, outcome: Outcome| {
        reporter.report(&outcome);
        rules += &outcome.rule;
    };
    if threads > 1 {
        reporter.start_progress(inputs.len());
        let mut early = BTreeMap::new();
        in_parallel(inputs.len(), threads, &attempt, |index, outcome| {
            reporter.advance();
            early.insert(index, outcome);
            while let Some(outcome) = early.remove(&reported) {
                take(reporter, outcome);
                reported += 1;
            }
        });
        reporter.end_progress();
    }
    // All of them, if no thread was wanted or none could be started.
    for index in reported..inputs.len() {
        take(reporter, attempt(index));
    }
    rules
}

/// Hands each outcome to `receive`, on this thread, as it comes.
fn in_parallel(
    count: usize,
    threads: usize,
    attempt: &(dyn Fn(usize) -> Outcome + Sync),
    mut receive: impl FnMut(usize, Outcome),
) {
    let next = &AtomicUsize::new(0);
    let (sender, outcomes) = mpsc::channel();
    thread::scope(|scope| {
        for sender in std::iter::repeat_n(sender, threads) {
            let work = move || {
                let claims = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
                claims.take_while(|&index| index < count).try_for_each(|index| sender.send((index, attempt(index))))
            };
            if thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).is_err() {
                break;
            }
        }
        outcomes.into_iter().for_each(|(index, outcome)| receive(index, outcome));
    });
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
