//! Says each error or warning once, with the permutations that have it.

use std::collections::HashMap;

use shadewright::{Diagnostic, Severity};
use shadewright_base::CompactSort;

use crate::job::Job;

/// The units that one diagnostic names. The rest are counted.
const UNITS_SHOWN: usize = 3;

/// The same message at the same place is one mistake.
type Identity = (Severity, String, Option<(String, usize)>);

#[derive(Default)]
pub(super) struct Repeats(HashMap<Identity, Repeat>);

struct Repeat {
    /// As the first job that has it gave it, and its position among that job's.
    first: (usize, usize),
    diagnostic: Diagnostic,
    jobs: Vec<usize>,
}

impl Repeats {
    /// Jobs may come in any order.
    pub(super) fn add(&mut self, job: usize, diagnostics: Vec<Diagnostic>) {
        for (position, diagnostic) in diagnostics.into_iter().enumerate() {
            let place = diagnostic.location.as_ref().map(|it| (it.file.clone(), it.range.start));
            let identity =
                (diagnostic.severity, diagnostic.message.clone(), place.or(diagnostic.input.clone().map(|it| (it, 0))));
            let repeat = self.0.entry(identity).or_insert_with(|| Repeat {
                first: (job, position),
                diagnostic: diagnostic.clone(),
                jobs: Vec::new(),
            });
            if (job, position) < repeat.first {
                (repeat.first, repeat.diagnostic) = ((job, position), diagnostic);
            }
            repeat.jobs.push(job);
        }
    }

    pub(super) fn summarize(self, jobs: &[Job<'_>]) -> Vec<Diagnostic> {
        let mut repeats: Vec<Repeat> = self.0.into_values().collect();
        repeats.compact_sort_by_key(|repeat| repeat.first);
        let summarize = |Repeat { mut diagnostic, jobs: mut own, .. }| {
            own.compact_sort();
            own.dedup();
            let units: Vec<&[usize]> = own.chunk_by(|&a, &b| jobs[a].owner == jobs[b].owner).collect();
            diagnostic.notes.extend(units.iter().take(UNITS_SHOWN).map(|own| describe(own, jobs)));
            diagnostic
                .notes
                .extend((units.len() > UNITS_SHOWN).then(|| format!("and in {} more", units.len() - UNITS_SHOWN)));
            diagnostic
        };
        repeats.into_iter().map(summarize).collect()
    }
}

/// Says which of one unit's jobs these are.
fn describe(own: &[usize], jobs: &[Job<'_>]) -> String {
    let first = &jobs[own[0]];
    let (unit, total) = (
        first.unit,
        jobs.partition_point(|it| it.owner <= first.owner) - jobs.partition_point(|it| it.owner < first.owner),
    );
    let whole = format!("`{}` for `{}`", unit.name, unit.target_name);
    let values: Vec<String> =
        unit.matrix.values(&first.permutation).map(|(name, value)| format!("{name}={}", value.text())).collect();
    let is_shared = |&axis: &usize| {
        unit.matrix.axes[axis].1.len() > 1
            && own.iter().all(|&it| jobs[it].permutation[axis] == first.permutation[axis])
    };
    let shared: Vec<&str> = (0..values.len()).filter(is_shared).map(|axis| &*values[axis]).collect();
    match own.len() {
        _ if values.is_empty() => format!("in {whole}"),
        1 => format!("in {whole}, with {}", values.join(" ")),
        count if count == total => format!("in all {total} permutations of {whole}"),
        count if shared.is_empty() => {
            format!("in {count} of the {total} permutations of {whole}, such as {}", values.join(" "))
        }
        count => format!("in {count} of the {total} permutations of {whole}, all with {}", shared.join(" ")),
    }
}
