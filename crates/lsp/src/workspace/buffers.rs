//! The files as the compiler sees them: the editor's buffers first, and then the disk.

use std::sync::{Arc, Mutex};
use std::time::SystemTime;
use std::{fs, io};

use rustc_hash::FxHashMap;
use shadewright::{DiskFiles, Files};
use shadewright_base::decode;

use super::Text;

/// One name for all the paths that lead to a file.
pub(crate) type Key = Arc<str>;

pub(crate) fn key_of(path: &str) -> Key {
    let real = |path: &str| {
        let real = fs::canonicalize(path).ok()?.into_os_string().into_string().ok()?;
        Some(if cfg!(windows) { real.trim_start_matches(r"\\?\").replace('\\', "/") } else { real })
    };
    // A buffer need not have been saved yet.
    let in_real_folder = || path.rsplit_once('/').and_then(|(folder, name)| Some(format!("{}/{name}", real(folder)?)));
    real(path).or_else(in_real_folder).unwrap_or_else(|| without_dots(path)).into()
}

/// Takes out each `.` and `folder/..`.
pub(crate) fn without_dots(path: &str) -> String {
    let mut kept = Vec::new();
    for part in path.split('/').filter(|&part| part != ".") {
        if part != ".." || kept.pop_if(|last| !matches!(*last, ".." | "")).is_none() {
            kept.push(part);
        }
    }
    kept.join("/")
}

/// The state of a file, by which a change is noticed.
#[derive(Clone, Debug)]
pub(crate) enum Stamp {
    Buffer(Arc<Text>),
    /// Nothing if there is no such file.
    Disk(Option<(SystemTime, u64)>),
}

impl PartialEq for Stamp {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Buffer(one), Self::Buffer(other)) => Arc::ptr_eq(one, other),
            (Self::Disk(one), Self::Disk(other)) => one == other,
            _ => false,
        }
    }
}

impl Stamp {
    pub(crate) fn on_disk(path: &str) -> Self {
        Self::Disk(fs::metadata(path).ok().and_then(|it| Some((it.modified().ok()?, it.len()))))
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Buffers(pub(super) FxHashMap<Key, Arc<Text>>);

impl Buffers {
    pub(crate) fn set(&mut self, key: Key, text: Arc<Text>) {
        self.0.insert(key, text);
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Arc<Text>> {
        self.0.get(key)
    }

    pub(crate) fn has(&self, key: &str) -> bool {
        self.stamp(key) != Stamp::Disk(None)
    }

    pub(crate) fn stamp(&self, key: &str) -> Stamp {
        self.get(key).map_or_else(|| Stamp::on_disk(key), |text| Stamp::Buffer(text.clone()))
    }

    pub(crate) fn text(&self, key: &str) -> Option<Arc<Text>> {
        self.get(key).cloned().or_else(|| Some(Text::new(decode(&DiskFiles::new().read(key).ok()?))))
    }

    /// The files for one reading, which notes all that it looks at.
    pub(crate) fn watched(&self) -> Watched<'_> {
        Watched { buffers: self, seen: Mutex::default() }
    }
}

pub(crate) struct Watched<'a> {
    buffers: &'a Buffers,
    seen: Mutex<Vec<(Key, Stamp)>>,
}

impl Watched<'_> {
    /// With the files that were looked for and are not there.
    pub(crate) fn into_seen(self) -> Vec<(Key, Stamp)> {
        self.seen.into_inner().expect("no holder panics")
    }
}

impl Files for Watched<'_> {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let key = key_of(path);
        self.seen.lock().expect("no holder panics").push((key.clone(), self.buffers.stamp(&key)));
        let Some(text) = self.buffers.get(&key) else { return DiskFiles::new().read(path) };
        // A byte order mark would be taken off, and every offset would then be three too small.
        Ok(text
            .as_str()
            .strip_prefix('\u{feff}')
            .map_or_else(|| text.as_str().into(), |rest| format!("   {rest}").into()))
    }

    fn list(&self, folder: &str) -> Vec<String> {
        DiskFiles::new().list(folder)
    }

    fn identity(&self, path: &str) -> Option<String> {
        Some(key_of(path).to_string())
    }
}
