//! All that a build learns from the file system. Each question is asked once, so every job sees the same files, and a
//! job's record can hold the very answers that it was built from.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, RwLock};
use std::time::{Duration, SystemTime};
use std::{fs, io, thread};

use serde::{Deserialize, Serialize};
use shadewright::{Diagnostic, DiskFiles, Files, Location};
use shadewright_options::library_path;
use xxhash_rust::xxh3::xxh3_128;

/// How often a watcher looks. It polls, since some of what it waits for is files in folders that do not exist yet.
const POLL: Duration = Duration::from_millis(200);

/// A question about a path. A file that was looked for and not found counts too: it would be included if it appeared.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Probe {
    Read(String),
    List(String),
    Identity(String),
}

/// The probes of one job, each with the hash of its answer.
pub(crate) type Evidence = Vec<(Probe, u128)>;

struct Answer {
    /// A file's contents, or names with a zero after each.
    bytes: Result<Vec<u8>, (io::ErrorKind, String)>,
    hash: u128,
    /// Taken before the question was asked, so that no change goes unseen.
    stamp: Stamp,
}

type Stamp = Option<(Option<SystemTime>, u64)>;

fn stamp(path: &Path) -> Stamp {
    fs::metadata(path).ok().map(|it| (it.modified().ok(), it.len()))
}

/// The files of one build.
pub struct Inputs {
    folder: PathBuf,
    answers: RwLock<HashMap<Probe, Arc<Answer>>>,
}

impl Inputs {
    /// Paths are relative to the folder of this project file.
    pub fn beside(file: &Path) -> Self {
        Self { folder: file.parent().unwrap_or(Path::new("")).into(), answers: RwLock::default() }
    }

    fn path(&self, probe: &Probe) -> PathBuf {
        let (Probe::Read(path) | Probe::List(path) | Probe::Identity(path)) = probe;
        let path = self.folder.join(path);
        if path.as_os_str().is_empty() { ".".into() } else { path }
    }

    fn answer(&self, probe: &Probe) -> Arc<Answer> {
        if let Some(known) = self.answers.read().expect("no holder panics").get(probe) {
            return known.clone();
        }
        let (path, disk) = (self.path(probe), DiskFiles::new());
        let (stamp, path) = (stamp(&path), library_path(&path));
        let joined = |names: Vec<String>| Ok(names.into_iter().flat_map(|name| (name + "\0").into_bytes()).collect());
        let bytes = match probe {
            Probe::Read(_) => disk.read(&path).map_err(|error| (error.kind(), error.to_string())),
            Probe::List(_) => joined(disk.list(&path)),
            Probe::Identity(_) => joined(disk.identity(&path).into_iter().collect()),
        };
        let answer = Arc::new(Answer { hash: bytes.as_ref().map_or(0, |bytes| xxh3_128(bytes)), bytes, stamp });
        self.answers.write().expect("no holder panics").entry(probe.clone()).or_insert(answer).clone()
    }

    pub(crate) fn recorder(&self) -> Recorder<'_> {
        Recorder { inputs: self, seen: Mutex::default() }
    }

    /// Whether every answer is still the same.
    pub(crate) fn confirm(&self, evidence: &Evidence) -> bool {
        evidence.iter().all(|(probe, hash)| self.answer(probe).hash == *hash)
    }

    /// The files that have been read, by the paths that they have whatever links lead to them.
    pub(crate) fn files(&self) -> Vec<PathBuf> {
        let answers = self.answers.read().expect("no holder panics");
        answers
            .keys()
            .filter(|it| matches!(it, Probe::Read(_)))
            .filter_map(|it| self.path(it).canonicalize().ok())
            .collect()
    }

    /// Returns once something that was looked at may have changed.
    pub fn wait_for_change(&self) {
        let answers = self.answers.read().expect("no holder panics");
        while answers.iter().all(|(probe, answer)| stamp(&self.path(probe)) == answer.stamp) {
            thread::sleep(POLL);
        }
    }

    /// Makes a diagnostic's paths lead from where the user is.
    pub(crate) fn anchor(&self, diagnostic: &mut Diagnostic) {
        let anchor = |path: &mut String| {
            if !path.starts_with('<') {
                *path = library_path(&self.folder.join(&*path)).into();
            }
        };
        let labels = diagnostic.labels.iter_mut().map(|it| &mut it.location);
        let others = diagnostic
            .chain
            .iter_mut()
            .map(|it| &mut it.location)
            .chain(diagnostic.fix.iter_mut().map(|it| &mut it.location));
        for Location { path, file, .. } in diagnostic.location.iter_mut().chain(labels).chain(others) {
            // A path that `#line` gives stays as it is.
            if path == file {
                anchor(path);
            }
            anchor(file);
        }
        diagnostic.input.iter_mut().for_each(anchor);
    }
}

/// Serves one job, and remembers what it asked.
pub(crate) struct Recorder<'a> {
    inputs: &'a Inputs,
    seen: Mutex<BTreeMap<Probe, u128>>,
}

impl Recorder<'_> {
    fn ask(&self, probe: Probe) -> io::Result<Vec<u8>> {
        let answer = self.inputs.answer(&probe);
        self.seen.lock().expect("no holder panics").insert(probe, answer.hash);
        answer.bytes.clone().map_err(|(kind, message)| io::Error::new(kind, message))
    }

    fn names(&self, probe: Probe) -> Vec<String> {
        String::from_utf8_lossy(&self.ask(probe).unwrap_or_default()).split_terminator('\0').map(String::from).collect()
    }

    pub(crate) fn evidence(self) -> Evidence {
        self.seen.into_inner().expect("no holder panics").into_iter().collect()
    }
}

impl Files for Recorder<'_> {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.ask(Probe::Read(path.into()))
    }

    fn list(&self, folder: &str) -> Vec<String> {
        self.names(Probe::List(folder.into()))
    }

    fn identity(&self, path: &str) -> Option<String> {
        self.names(Probe::Identity(path.into())).pop()
    }
}
