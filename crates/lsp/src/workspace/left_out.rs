//! The headers that a shader would include under other defines.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Key, Text, Workspace, key_of, without_dots};
use crate::analysis::{Tokens, Unit};

pub(crate) struct Header {
    pub(crate) key: Key,
    pub(crate) path: String,
    pub(crate) text: Arc<Text>,
    pub(crate) tokens: Tokens,
}

impl Workspace {
    /// The files that a shader's `#include`s lead to, directly or not, and that were not read with it.
    pub(crate) fn headers_left_out(&mut self, unit: &Unit) -> Vec<Header> {
        let includes = |path: &str, tokens: &Tokens| -> Vec<(String, String)> {
            tokens.included_names().map(|name| (path.into(), name.replace('\\', "/"))).collect()
        };
        let mut pending: Vec<_> = unit.files.iter().flat_map(|file| includes(&file.path, file.tokens())).collect();
        let mut seen: FxHashSet<Key> = unit.files.iter().map(|file| file.key.clone()).collect();
        let mut headers = Vec::new();
        while let Some((includer, name)) = pending.pop() {
            let Some(path) = self.find_include(unit, &includer, &name) else { continue };
            let key = key_of(&path);
            if let Some(text) = seen.insert(key.clone()).then(|| self.buffers.text(&key)).flatten() {
                let tokens = Tokens::new(text.clone(), unit.recipe.language);
                pending.extend(includes(&path, &tokens));
                headers.push(Header { key, path, text, tokens });
            }
        }
        headers
    }

    fn find_include(&mut self, unit: &Unit, includer: &str, name: &str) -> Option<String> {
        let beside = includer.rsplit_once('/').map(|(folder, _)| folder);
        let mut paths = beside.into_iter().chain(unit.recipe.include_folders()).map(|it| format!("{it}/{name}"));
        let path = paths.find(|path| self.buffers.has(&key_of(path)));
        let path = path.or_else(|| Some(format!("{}/{name}", self.listing.folder_with(name, includer)?)))?;
        Some(without_dots(&path))
    }
}
