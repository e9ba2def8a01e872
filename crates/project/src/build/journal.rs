//! What earlier builds made, and from what. A line is added as each job ends, so a build that is stopped resumes.
//!
//! It is only a cache: lines that cannot be read, or that another compiler wrote, count for nothing.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs::{self, File};
use std::hash::Hash;
use std::io::Write;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

use super::Folder;
use crate::inputs::Evidence;
use crate::{Failure, Inputs};
use shadewright_base::CompactSort;

/// A file's name within its job, and its name in the store.
pub(super) type Stored = (String, String);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Line {
    /// The lines after it are this compiler's.
    Compiler(String),
    /// By its hash. Most permutations share theirs.
    Evidence(u128, Evidence),
    /// A job's key, the hash of its evidence, and its files.
    Job(u128, u128, Vec<Stored>),
    /// The files outside the store that a build has written.
    Published(BTreeSet<String>),
}

impl Line {
    fn text(&self) -> String {
        serde_json::to_string(self).expect("it has no maps") + "\n"
    }
}

pub(super) struct Journal {
    path: PathBuf,
    /// Opened for the first job that ends.
    appender: Option<File>,
    /// Each with whether it still holds, once that is known.
    evidence: HashMap<u128, (Evidence, Option<bool>)>,
    jobs: HashMap<u128, (u128, Vec<Stored>)>,
    published: BTreeSet<String>,
    /// How many lines of jobs the file has.
    lines: usize,
}

const FILE_NAME: &str = "journal";

/// The version alone would not tell two builds of the compiler apart.
fn compiler() -> String {
    let program = std::env::current_exe().and_then(fs::metadata).ok().map(|it| (it.len(), it.modified().ok()));
    format!("{} {program:?}", env!("CARGO_PKG_VERSION"))
}

impl Journal {
    pub(super) fn open(folder: &Folder) -> Self {
        let (path, compiler, mut is_ours) = (folder.path(&Folder::private_path(FILE_NAME)), compiler(), false);
        let bytes = fs::read(&path).unwrap_or_default();
        let (evidence, jobs, published) = Default::default();
        let mut journal = Self { path, appender: None, evidence, jobs, published, lines: 0 };
        for line in bytes.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()) {
            journal.lines += matches!(line, Line::Job(..)) as usize;
            match line {
                Line::Compiler(name) => is_ours = name == compiler,
                Line::Published(paths) => journal.published = paths,
                _ if !is_ours => {}
                Line::Evidence(hash, evidence) => _ = journal.evidence.insert(hash, (evidence, None)),
                Line::Job(key, evidence, files) => _ = journal.jobs.insert(key, (evidence, files)),
            }
        }
        journal
    }

    /// Whether a job was built from the files as they are now, and all that it made is still there.
    pub(super) fn is_current(&mut self, key: u128, inputs: &Inputs, folder: &Folder) -> bool {
        let Some((hash, files)) = self.jobs.get(&key) else { return false };
        let holds = self
            .evidence
            .get_mut(hash)
            .is_some_and(|(evidence, holds)| *holds.get_or_insert_with(|| inputs.confirm(evidence)));
        holds && files.iter().all(|(_, stored)| folder.has(stored))
    }

    pub(super) fn record(&mut self, key: u128, evidence: Evidence, files: Vec<Stored>) -> Result<(), Failure> {
        let mut hasher = Xxh3Default::new();
        evidence.hash(&mut hasher);
        let hash = hasher.digest128();
        // The line end closes whatever a build that was stopped had begun.
        let mut text =
            if self.appender.is_none() { format!("\n{}", Line::Compiler(compiler()).text()) } else { String::new() };
        if self.evidence.insert(hash, (evidence.clone(), Some(true))).is_none() {
            text += &Line::Evidence(hash, evidence).text();
        }
        text += &Line::Job(key, hash, files.clone()).text();
        self.jobs.insert(key, (hash, files));
        let appender =
            self.appender.take().map_or_else(|| File::options().create(true).append(true).open(&self.path), Ok);
        appender
            .and_then(|file| self.appender.insert(file).write_all(text.as_bytes()))
            .map_err(|error| Failure::cannot("write", &self.path, &error))
    }

    pub(super) fn files(&self, key: u128) -> &[Stored] {
        self.jobs.get(&key).map_or(&[], |(_, files)| files)
    }

    pub(super) fn is_published(&self, path: &str) -> bool {
        self.published.contains(path)
    }

    /// Keeps only the jobs with these keys, and returns the paths that were published before and are not now.
    pub(super) fn close(
        &mut self,
        keys: &[u128],
        published: BTreeSet<String>,
        folder: &Folder,
    ) -> Result<Vec<String>, Failure> {
        let mut keys = keys.to_vec();
        keys.compact_sort();
        keys.dedup();
        let gone = self.published.difference(&published).cloned().collect();
        if self.appender.take().is_some() || self.lines != keys.len() || self.published != published {
            let (mut text, mut written) =
                (Line::Compiler(compiler()).text() + &Line::Published(published).text(), HashSet::new());
            for (key, (hash, files)) in keys.into_iter().filter_map(|key| self.jobs.remove_entry(&key)) {
                if let Some((evidence, _)) = self.evidence.get(&hash).filter(|_| written.insert(hash)) {
                    text += &Line::Evidence(hash, evidence.clone()).text();
                }
                text += &Line::Job(key, hash, files).text();
            }
            folder.update(&Folder::private_path(FILE_NAME), text.as_bytes())?;
        }
        Ok(gone)
    }
}
