//! The only way in which the compiler reaches files, and how their bytes stand for text and words.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io;

/// Finds included files. Paths use `/`, and are relative to whatever the main file's path is relative to.
pub trait Files {
    /// The bytes of a file. [`io::ErrorKind::NotFound`] lets the search go on; any other error ends it.
    fn read(&self, path: &str) -> io::Result<Vec<u8>>;

    /// The names in a folder (`""` is the current one), for includes that are spelt in another letter case.
    fn list(&self, folder: &str) -> Vec<String>;

    /// A name that is the same for every path to one file, for `#pragma once`. `None` lets the path stand for it.
    fn identity(&self, _path: &str) -> Option<String> {
        None
    }
}

/// Files by their paths, held in memory.
#[derive(Clone, Debug, Default)]
pub struct MemoryFiles(pub BTreeMap<String, Vec<u8>>);

impl<const N: usize> From<[(&str, &str); N]> for MemoryFiles {
    fn from(files: [(&str, &str); N]) -> Self {
        Self(files.into_iter().map(|(path, text)| (path.into(), text.into())).collect())
    }
}

impl Files for MemoryFiles {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.0.get(path).cloned().ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn list(&self, folder: &str) -> Vec<String> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{}/", folder.trim_end_matches('/')) };
        let inside = self.0.keys().filter_map(|path| path.strip_prefix(&prefix)?.split('/').next());
        let mut names: Vec<String> = inside.map(String::from).collect();
        names.dedup();
        names
    }
}

/// Whether a file starts with UTF-8's byte order mark, which [`decode`] takes off.
pub fn has_byte_order_mark(bytes: &[u8]) -> bool {
    encoding_rs::Encoding::for_bom(bytes).is_some_and(|(encoding, _)| encoding == encoding_rs::UTF_8)
}

/// UTF-8, or whatever a byte order mark says. Bytes of another encoding become U+FFFD, which only comments may hold.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// The bytes of a file of 32-bit words. It stands in this crate, which is built for speed, to become one copy.
#[inline(never)]
pub fn little_endian(words: &[u32]) -> Vec<u8> {
    words.iter().map(|word| word.to_le_bytes()).collect::<Vec<_>>().into_flattened()
}
