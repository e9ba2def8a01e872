//! The files under the workspace's folders, and a quick guess at which of them include which.
//!
//! The guess goes by file names alone. It only chooses the shaders that are worth reading; the reading decides.

use std::collections::VecDeque;
use std::fs;

use rustc_hash::{FxHashMap, FxHashSet};

use shadewright_base::CompactSort;

use super::buffers::{Buffers, Stamp};
use super::{Key, clues, key_of};

/// The walk stops after so many files and folders, the deepest last.
const MOST_ENTRIES: usize = 100_000;

#[derive(Default)]
pub(super) struct Listing {
    /// The folders, each with how far down it is searched.
    roots: Vec<(String, usize)>,
    /// All paths, by their file names in lower case. It is made when it is first needed.
    by_name: Option<FxHashMap<String, Vec<String>>>,
    scans: FxHashMap<String, Scan>,
}

struct Scan {
    key: Key,
    stamp: Stamp,
    is_shader: bool,
    /// File names, in lower case.
    includes: Vec<String>,
}

fn name_of(path: &str) -> String {
    path.rsplit(['/', '\\']).next().unwrap_or(path).to_lowercase()
}

/// How much of their paths two files share.
pub(super) fn nearness(one: &str, other: &str) -> usize {
    one.split('/').zip(other.split('/')).take_while(|(one, other)| one == other).count()
}

impl Listing {
    pub(super) fn set_roots(&mut self, roots: Vec<(String, usize)>) {
        (self.roots, self.by_name) = (roots, None);
    }

    fn by_name(&mut self) -> &FxHashMap<String, Vec<String>> {
        self.by_name.get_or_insert_with(|| walk(&self.roots))
    }

    /// The folder nearest to `includer` from which `name` leads to a file.
    pub(super) fn folder_with(&mut self, name: &str, includer: &str) -> Option<String> {
        let ending = format!("/{name}");
        let folders = self.by_name().get(&name_of(name))?.iter().filter_map(|path| path.strip_suffix(&ending));
        folders.min_by_key(|folder| (usize::MAX - nearness(folder, includer), folder.len())).map(String::from)
    }

    /// The files that are shaders or headers by their names, in order.
    pub(super) fn shaders(&mut self, buffers: &Buffers) -> Vec<String> {
        let mut paths: Vec<String> =
            self.by_name().values().flatten().filter(|it| clues::has_shader_name(it)).cloned().collect();
        paths.retain(|path| self.scan(path, buffers).is_shader);
        paths.compact_sort();
        paths
    }

    /// The shaders and headers that may include a file, directly or not.
    pub(super) fn includers(&mut self, path: &str, buffers: &Buffers) -> Vec<String> {
        let shaders = self.shaders(buffers);
        let (mut pending, mut seen) = (shaders.clone(), FxHashSet::default());
        let mut includers: FxHashMap<String, Vec<String>> = FxHashMap::default();
        while let Some(includer) = pending.pop() {
            for name in self.scan(&includer, buffers).includes.clone() {
                if seen.insert(name.clone()) {
                    let named = self.by_name().get(&name).into_iter().flatten();
                    pending.extend(named.filter(|it| shaders.binary_search(it).is_err()).cloned());
                }
                includers.entry(name).or_default().push(includer.clone());
            }
        }
        let (mut pending, mut found) = (vec![name_of(path)], FxHashSet::default());
        while let Some(name) = pending.pop() {
            for includer in includers.remove(&name).unwrap_or_default() {
                pending.push(name_of(&includer));
                found.insert(includer);
            }
        }
        shaders.into_iter().filter(|it| found.contains(it)).collect()
    }

    fn scan(&mut self, path: &str, buffers: &Buffers) -> &Scan {
        if self.scans.get(path).is_none_or(|scan| scan.stamp != buffers.stamp(&scan.key)) {
            let key = key_of(path);
            let (stamp, text) = (buffers.stamp(&key), buffers.text(&key));
            let text = text.as_ref().map_or("", |text| text.as_str());
            let includes = text.split(['\n', '\r']).filter_map(included_name).collect();
            self.scans.insert(path.into(), Scan { key, stamp, is_shader: clues::is_shader(path, text), includes });
        }
        &self.scans[path]
    }
}

fn included_name(line: &str) -> Option<String> {
    let rest = line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("include")?;
    rest.split(['"', '<', '>']).nth(1).map(name_of)
}

/// Links to folders are not followed, so the walk cannot loop.
fn walk(roots: &[(String, usize)]) -> FxHashMap<String, Vec<String>> {
    let (mut pending, mut room) = (VecDeque::from(roots.to_vec()), MOST_ENTRIES);
    let mut by_name: FxHashMap<String, Vec<String>> = FxHashMap::default();
    while let Some((folder, depth)) = pending.pop_front() {
        for entry in fs::read_dir(&folder).into_iter().flatten().flatten().take(room) {
            room -= 1;
            let (Ok(name), Ok(kind)) = (entry.file_name().into_string(), entry.file_type()) else { continue };
            let path = format!("{}/{name}", folder.trim_end_matches('/'));
            if !kind.is_dir() {
                by_name.entry(name.to_lowercase()).or_default().push(path);
            } else if depth > 0 && !name.starts_with('.') && !matches!(name.as_str(), "node_modules" | "target") {
                pending.push_back((path, depth - 1));
            }
        }
    }
    for paths in by_name.values_mut() {
        paths.compact_sort();
        paths.dedup();
    }
    by_name
}
