//! The output folder. Every file in it appears whole, by a rename, so a build that is stopped leaves none broken.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::SystemTime;

use xxhash_rust::xxh3::xxh3_128;

use crate::{Failure, Inputs, Project};

const STORE: &str = "store";
/// What only a build reads: its lock, its journal, and files that are not yet whole.
const PRIVATE: &str = ".shadewright";
const HASH_DIGITS: usize = 32;

pub(crate) struct Folder {
    root: PathBuf,
    /// The names in the store, and those that a thread is about to put there.
    stored: Mutex<HashSet<String>>,
    temporaries: AtomicUsize,
    _lock: File,
}

fn names(folder: &Path) -> impl Iterator<Item = String> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().filter_map(|entry| entry.file_name().into_string().ok())
}

impl Folder {
    /// Makes the folder if need be, and waits until no other build is using it.
    pub(crate) fn open(project: &Project) -> Result<Self, Failure> {
        let root = project.folder().join(&project.output);
        let private = root.join(PRIVATE);
        let prepare = || {
            fs::create_dir_all(&private)?;
            let lock = File::options().create(true).append(true).open(private.join("lock"))?;
            lock.lock()
                .or_else(|error| if error.kind() == io::ErrorKind::Unsupported { Ok(()) } else { Err(error) })?;
            names(&private)
                .filter(|name| name.ends_with(".tmp"))
                .try_for_each(|name| fs::remove_file(private.join(name)))?;
            Ok(lock)
        };
        let lock = prepare().map_err(|error| Failure::cannot("write in", &root, &error))?;
        Ok(Self {
            stored: Mutex::new(names(&root.join(STORE)).collect()),
            root,
            temporaries: AtomicUsize::new(0),
            _lock: lock,
        })
    }

    pub(crate) fn path(&self, relative: &str) -> PathBuf {
        self.root.join(relative)
    }

    pub(super) fn private_path(name: &str) -> String {
        format!("{PRIVATE}/{name}")
    }

    pub(super) fn stored_path(stored: &str) -> String {
        format!("{STORE}/{stored}")
    }

    pub(super) fn has(&self, stored: &str) -> bool {
        self.stored.lock().expect("no holder panics").contains(stored)
    }

    /// Puts a file in the store unless it is there, and returns its name there. That ends as `name` does.
    pub(super) fn store(&self, name: &str, bytes: &[u8]) -> Result<String, Failure> {
        let stored = format!("{:0HASH_DIGITS$x}.{}", xxh3_128(bytes), name.rsplit('.').next().unwrap_or(name));
        if self.stored.lock().expect("no holder panics").insert(stored.clone()) {
            self.write(&Self::stored_path(&stored), bytes)?;
        }
        Ok(stored)
    }

    fn replace(&self, relative: &str, make: impl FnOnce(&Path) -> io::Result<()>) -> Result<(), Failure> {
        let (path, number) = (self.path(relative), self.temporaries.fetch_add(1, Ordering::Relaxed));
        let temporary = self.path(&Self::private_path(&format!("{number}.tmp")));
        let rename = || fs::rename(&temporary, &path);
        let in_new_folder = |error| path.parent().map_or(Err(error), fs::create_dir_all).and_then(|()| rename());
        make(&temporary)
            .and_then(|()| rename().or_else(in_new_folder))
            .map_err(|error| Failure::cannot("write", &path, &error))
    }

    pub(crate) fn write(&self, relative: &str, bytes: &[u8]) -> Result<(), Failure> {
        self.replace(relative, |temporary| fs::write(temporary, bytes))
    }

    /// Writes a file, unless it already has these contents.
    pub(crate) fn update(&self, relative: &str, bytes: &[u8]) -> Result<(), Failure> {
        match fs::read(self.path(relative)) {
            Ok(old) if old == bytes => Ok(()),
            _ => self.write(relative, bytes),
        }
    }

    /// Gives a stored file a second name, by a hard link or, where there are none, a copy. It counts as new.
    pub(super) fn name(&self, relative: &str, stored: &str) -> Result<(), Failure> {
        let original = self.path(&Self::stored_path(stored));
        if fs::read(self.path(relative))
            .is_ok_and(|old| stored.starts_with(&format!("{:0HASH_DIGITS$x}", xxh3_128(&old))))
        {
            return Ok(());
        }
        self.replace(relative, |temporary| {
            fs::hard_link(&original, temporary).or_else(|_| fs::copy(&original, temporary).map(drop))?;
            File::options().append(true).open(temporary)?.set_modified(SystemTime::now())
        })
    }

    /// Fails if one of these paths leads to a file that the build has read.
    pub(crate) fn check_no_input<'a>(
        &self,
        paths: impl Iterator<Item = &'a str>,
        inputs: &Inputs,
    ) -> Result<(), Failure> {
        let mut read = None;
        for path in paths.map(|path| self.path(path)) {
            if path
                .canonicalize()
                .is_ok_and(|it| read.get_or_insert_with(|| HashSet::<PathBuf>::from_iter(inputs.files())).contains(&it))
            {
                return Err(Failure::cannot("write", &path, &io::Error::other("it is an input")));
            }
        }
        Ok(())
    }

    /// Removes an output of an earlier build, and the folders that this leaves empty. What stays does no harm.
    pub(super) fn remove(&self, relative: &str) {
        let is_inside = Path::new(relative).components().all(|part| matches!(part, std::path::Component::Normal(_)));
        if is_inside && fs::remove_file(self.path(relative)).is_ok() {
            let folders = Path::new(relative).ancestors().skip(1).filter(|it| !it.as_os_str().is_empty());
            _ = folders.map(|folder| self.root.join(folder)).try_for_each(fs::remove_dir);
        }
    }

    /// Removes the stored files that are not `live`.
    pub(super) fn sweep(&self, live: &HashSet<String>) {
        let is_ours = |name: &str| {
            name.split_once('.')
                .is_some_and(|(hash, _)| hash.len() == HASH_DIGITS && u128::from_str_radix(hash, 16).is_ok())
        };
        let stored = self.stored.lock().expect("no holder panics");
        stored
            .iter()
            .filter(|&name| !live.contains(name) && is_ours(name))
            .for_each(|name| self.remove(&Self::stored_path(name)));
    }
}
