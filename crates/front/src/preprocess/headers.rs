//! Finding the file that an `#include` names, and remembering it so that it is read once.

use std::io;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use shadewright_base::{
    CompactSort, Diagnostic, Files, Id, IdVec, Span, Symbol, decode, define_id, has_byte_order_mark,
};

use super::Input;
use super::includes::OpenFile;

/// How many spellings of one path are followed at a time. Only links that form a loop lead to more.
const SPELLINGS: usize = 16;

define_id! {
    pub(super) HeaderId
}

/// A file, by whatever paths it is reached.
#[derive(Clone)]
pub(super) struct Header {
    pub(super) text: Arc<str>,
    pub(super) has_byte_order_mark: bool,
    pub(super) is_once: bool,
    /// While this macro is defined, including the file does nothing.
    pub(super) guard: Option<Symbol>,
}

impl Header {
    fn new(text: Arc<str>) -> Self {
        Self { text, has_byte_order_mark: false, is_once: false, guard: None }
    }
}

pub(super) enum Failure {
    Missing { folders: Vec<String> },
    Ambiguous { paths: Vec<String> },
    Unreadable { path: String, error: io::Error },
}

impl Failure {
    pub(super) fn diagnostic(self, name: &str, span: Span) -> Diagnostic {
        let quoted = |paths: Vec<String>| paths.iter().map(|path| format!("`{path}`")).collect::<Vec<_>>().join(", ");
        match self {
            Self::Missing { folders } => {
                let error = Diagnostic::error(span, format!("cannot find the included file `{name}`"));
                if folders.is_empty() {
                    error.help("name its folder with `-I`, or put the path in quotes if it is beside this file")
                } else {
                    error.note(format!("searched in {}", quoted(folders))).help("name its folder with `-I`")
                }
            }
            Self::Ambiguous { paths } => {
                let message = format!("`{name}` matches several files that differ in letter case: {}", quoted(paths));
                Diagnostic::error(span, message).help("spell the path as the file has it")
            }
            Self::Unreadable { path, error } => Diagnostic::error(span, format!("cannot read `{path}`: {error}")),
        }
    }
}

#[derive(Default)]
pub(super) struct Headers {
    pub(super) all: IdVec<HeaderId, Header>,
    /// Every path that was tried.
    by_path: FxHashMap<String, Option<HeaderId>>,
    by_identity: FxHashMap<String, HeaderId>,
    listings: FxHashMap<String, Vec<String>>,
}

impl Headers {
    pub(super) fn new(main: &OpenFile) -> Self {
        let mut headers = Self::default();
        headers.all.push(Header::new(main.lexer.text().clone()));
        headers
    }

    pub(super) fn main() -> HeaderId {
        HeaderId::from_index(0)
    }

    /// Looks for `name` in each folder as it is spelt and then, as Windows would find it, in any letter case.
    pub(super) fn find<'f>(
        &mut self,
        input: &Input<'_>,
        folders: impl Iterator<Item = &'f str> + Clone,
        name: &'f str,
    ) -> Result<(String, HeaderId), Failure> {
        let files = input.files;
        if self.by_identity.is_empty() {
            self.by_identity.insert(identity(files, input.path), Self::main());
        }
        let (root, relative) = split_root(name);
        let folders = folders.filter(|_| root.is_empty()).chain((!root.is_empty()).then_some(root));
        for folder in folders.clone() {
            if let Some(found) = self.load(files, join(folder, relative))? {
                return Ok(found);
            }
        }
        let mut searched: Vec<String> = Vec::new();
        for folder in folders {
            let mut paths = self.spellings(files, folder, relative);
            if paths.len() > 1 {
                return Err(Failure::Ambiguous { paths });
            }
            if let Some(found) = paths.pop().map(|path| self.load(files, path)).transpose()?.flatten() {
                return Ok(found);
            }
            let folder = if folder.is_empty() { "." } else { folder };
            if !searched.iter().any(|earlier| earlier == folder) {
                searched.push(folder.into());
            }
        }
        Err(Failure::Missing { folders: searched })
    }

    /// The `..` of a path is first left to the file system, where it may leave a linked folder.
    fn load(&mut self, files: &dyn Files, path: String) -> Result<Option<(String, HeaderId)>, Failure> {
        if let Some(id) = self.load_exactly(files, &path)? {
            return Ok(Some((path, id)));
        }
        let path = normalize(&path);
        Ok(self.load_exactly(files, &path)?.map(|id| (path, id)))
    }

    fn load_exactly(&mut self, files: &dyn Files, path: &str) -> Result<Option<HeaderId>, Failure> {
        if let Some(&known) = self.by_path.get(path) {
            return Ok(known);
        }
        let identity = identity(files, path);
        let id = match self.by_identity.get(&identity) {
            Some(&id) => Some(id),
            None => match files.read(path) {
                Ok(bytes) => {
                    let has_byte_order_mark = has_byte_order_mark(&bytes);
                    let id = self.all.push(Header { has_byte_order_mark, ..Header::new(decode(&bytes).into()) });
                    self.by_identity.insert(identity, id);
                    Some(id)
                }
                Err(error) if error.kind() == io::ErrorKind::NotFound => None,
                Err(error) => return Err(Failure::Unreadable { path: path.into(), error }),
            },
        };
        self.by_path.insert(path.into(), id);
        Ok(id)
    }

    /// The paths under `folder` that differ from `name` in letter case at most.
    fn spellings(&mut self, files: &dyn Files, folder: &str, name: &str) -> Vec<String> {
        let mut paths = vec![join(folder, "")];
        for part in normalize(name).split('/') {
            let (wanted, mut longer) = (part.to_lowercase(), Vec::new());
            for path in paths {
                if part == ".." {
                    longer.push(join(&path, part));
                    continue;
                }
                let listing = self.listings.entry(path.clone()).or_insert_with(|| list(files, &path));
                longer.extend(listing.iter().filter(|it| it.to_lowercase() == wanted).map(|it| join(&path, it)));
            }
            longer.compact_sort();
            longer.dedup();
            longer.truncate(SPELLINGS);
            paths = longer;
        }
        paths
    }
}

fn list(files: &dyn Files, folder: &str) -> Vec<String> {
    let names = files.list(folder);
    if names.is_empty() && folder.contains("..") { files.list(&normalize(folder)) } else { names }
}

fn identity(files: &dyn Files, path: &str) -> String {
    files.identity(path).unwrap_or_else(|| normalize(path))
}

/// With its last `/`, so that the root is a folder too.
pub(super) fn folder_of(path: &str) -> &str {
    &path[..path.rfind('/').map_or(0, |slash| slash + 1)]
}

/// Splits off the `/`, `//` or `C:/` that starts an absolute path.
fn split_root(path: &str) -> (&str, &str) {
    path.split_at(match path.as_bytes() {
        [b'/', b'/', ..] => 2,
        [b'/', ..] => 1,
        [drive, b':', b'/', ..] if drive.is_ascii_alphabetic() => 3,
        _ => 0,
    })
}

fn parts(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter(|part| !matches!(*part, "" | "."))
}

fn join(folder: &str, name: &str) -> String {
    let (root, folder) = split_root(folder);
    root.to_owned() + &parts(folder).chain(parts(name)).collect::<Vec<_>>().join("/")
}

/// Takes out each `.` and `folder/..`.
fn normalize(path: &str) -> String {
    let (root, path) = split_root(path);
    let mut kept = Vec::new();
    for part in parts(path) {
        if part != ".." || kept.pop_if(|last| *last != "..").is_none() {
            kept.push(part);
        }
    }
    root.to_owned() + &kept.join("/")
}
