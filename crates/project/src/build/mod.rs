//! Builds a project: finds the jobs whose inputs have changed, runs them on all cores, and then publishes everything.
//!
//! A job's files go into the store under the hashes of their contents, and so never replace anything. What a host reads
//! (the manifest, and the files with plain names) changes only once every job has succeeded.

mod folder;
mod journal;
mod repeats;

use std::collections::{BTreeMap, HashSet};
use std::num::NonZeroUsize;
use std::panic::{self, AssertUnwindSafe};

use shadewright::Diagnostic;

pub(crate) use self::folder::Folder;
use self::journal::{Journal, Stored};
use self::repeats::Repeats;
use crate::inputs::Evidence;
use crate::job::Job;
use crate::{Cause, Failure, Inputs, Project, manifest, parallel};

/// Is told how the jobs that must run are coming along.
pub trait Progress {
    fn start(&mut self, _count: usize) {}
    fn step(&mut self) {}
}

/// For a build that nobody watches.
impl Progress for () {}

#[derive(Debug)]
pub struct Summary {
    /// How many jobs ran, and how many had no need to.
    pub built: usize,
    pub kept: usize,
    /// How many different files all jobs have.
    pub stored: usize,
    /// Those of the jobs that ran.
    pub warnings: Vec<Diagnostic>,
}

pub fn build(
    project: &Project,
    inputs: &Inputs,
    threads: Option<NonZeroUsize>,
    progress: &mut dyn Progress,
) -> Result<Summary, Failure> {
    let folder = Folder::open(project)?;
    let mut journal = Journal::open(&folder);
    let (jobs, mut seen) = (project.jobs(), HashSet::new());
    let keys: Vec<u128> = jobs.iter().map(Job::key).collect();
    let stale: Vec<usize> =
        (0..jobs.len()).filter(|&it| !journal.is_current(keys[it], inputs, &folder) && seen.insert(keys[it])).collect();

    let (mut repeats, mut cause) = (Repeats::default(), None);
    progress.start(stale.len());
    let task = |position: usize| attempt(&jobs[stale[position]], inputs, &folder);
    parallel::run(stale.len(), parallel::threads(stale.len(), threads), &task, |position, result| {
        progress.step();
        let index = stale[position];
        let recorded = result
            .and_then(|(evidence, files, warnings)| journal.record(keys[index], evidence, files).map(|()| warnings));
        cause = cause.max(recorded.as_ref().err().map(|failure| failure.cause));
        repeats.add(index, recorded.unwrap_or_else(|failure| failure.diagnostics));
    });
    let mut diagnostics = repeats.summarize(&jobs);
    diagnostics.iter_mut().for_each(|diagnostic| inputs.anchor(diagnostic));
    if let Some(cause) = cause {
        return Err(Failure { cause, diagnostics });
    }
    let stored = publish(&jobs, &keys, &mut journal, inputs, &folder)?;
    Ok(Summary { built: stale.len(), kept: jobs.len() - stale.len(), stored, warnings: diagnostics })
}

fn attempt(
    job: &Job<'_>,
    inputs: &Inputs,
    folder: &Folder,
) -> Result<(Evidence, Vec<Stored>, Vec<Diagnostic>), Failure> {
    let recorder = inputs.recorder();
    let product = panic::catch_unwind(AssertUnwindSafe(|| job.run(&recorder))).unwrap_or_else(|_| {
        let diagnostics = vec![Diagnostic::error("a bug in Shadewright stopped it; please report it")];
        Err(Failure { cause: Cause::Bug, diagnostics })
    })?;
    let files = product.files.into_iter().map(|(name, bytes)| folder.store(&name, &bytes).map(|stored| (name, stored)));
    Ok((recorder.evidence(), files.collect::<Result<_, _>>()?, product.warnings))
}

/// Writes what a host reads, and removes what no job has any more. Returns how many files the store keeps.
fn publish(
    jobs: &[Job<'_>],
    keys: &[u128],
    journal: &mut Journal,
    inputs: &Inputs,
    folder: &Folder,
) -> Result<usize, Failure> {
    let files: Vec<&[Stored]> = keys.iter().map(|&key| journal.files(key)).collect();
    let (mut named, mut start) = (BTreeMap::new(), 0);
    for siblings in jobs.chunk_by(|a, b| a.owner == b.owner) {
        let own = &files[start..start + siblings.len()];
        let common = own[0].iter().filter(|file| own.iter().all(|other| other.contains(file)));
        named.extend(common.map(|(name, stored)| (siblings[0].unit.path_of(name), stored.clone())));
        start += siblings.len();
    }
    let paths =
        |files: &[Stored]| files.iter().map(|(name, stored)| (name.clone(), Folder::stored_path(stored))).collect();
    let manifest = manifest::write(jobs.iter().zip(files.iter().map(|own| paths(own))));
    let live: HashSet<String> = files.iter().flat_map(|own| own.iter().map(|(_, stored)| stored.clone())).collect();

    let new = named.keys().map(String::as_str).chain([manifest::FILE_NAME]).filter(|path| !journal.is_published(path));
    folder.check_no_input(new, inputs)?;
    named.iter().try_for_each(|(path, stored)| folder.name(path, stored))?;
    folder.update(manifest::FILE_NAME, manifest.as_bytes())?;
    let published = named.into_keys().chain([manifest::FILE_NAME.into()]).collect();
    journal.close(keys, published, folder)?.iter().for_each(|path| folder.remove(path));
    folder.sweep(&live);
    Ok(live.len())
}
