//! Running many tasks on a few threads.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;

/// As much as a main thread commonly has, so that a shader compiles alike on both.
const STACK_BYTES: usize = 8 << 20;

/// How many threads suit `count` tasks, if the user asked for `jobs`.
pub fn threads(count: usize, jobs: Option<NonZeroUsize>) -> usize {
    match count {
        0 | 1 => 1,
        _ => jobs.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get).min(count),
    }
}

/// Runs `task` on each index below `count`, and hands each result to `receive`, on this thread, as it comes.
pub fn run<T: Send>(
    count: usize,
    threads: usize,
    task: &(dyn Fn(usize) -> T + Sync),
    mut receive: impl FnMut(usize, T),
) {
    let next = &AtomicUsize::new(0);
    let claims = move || {
        std::iter::repeat_with(move || next.fetch_add(1, Ordering::Relaxed)).take_while(move |&index| index < count)
    };
    if threads > 1 {
        let (sender, results) = mpsc::channel();
        thread::scope(|scope| {
            for sender in std::iter::repeat_n(sender, threads) {
                let work = move || claims().try_for_each(|index| sender.send((index, task(index))).ok());
                if thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).is_err() {
                    break;
                }
            }
            results.into_iter().for_each(|(index, result)| receive(index, result));
        });
    }
    // All of them, if no thread was wanted or none could be started.
    claims().for_each(|index| receive(index, task(index)));
}
