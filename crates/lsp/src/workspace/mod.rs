//! The open documents, the files around them, and the shader that each is read in.
//!
//! A reading is kept while every file that it looked at is as it was, so nothing has to be told of a change.

mod buffers;
mod clues;
mod left_out;
mod listing;
mod settings;
mod text;

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

pub(crate) use buffers::{Buffers, Key, Stamp, key_of, without_dots};
use listing::{Listing, nearness};
use rustc_hash::FxHashMap;
use serde_json::Value;
pub(crate) use settings::target_of;
use settings::{ProjectState, Settings};
use shadewright::{Diagnostic, Language, Stage};
use shadewright_base::CompactSort;
use shadewright_options::Reading;
pub(crate) use text::{Encoding, Position, Text};

use crate::analysis::{Manner, Recipe, Unit};
use crate::protocol::uri;

pub(crate) const WATCHED_EXTENSIONS: &str = "toml,wgsl,swir,glsl,essl,hlsl,hlsli,fx,fxh,h,inc,vert,tesc,tese,geom,frag,comp,task,\
    mesh,rgen,rint,rahit,rchit,rmiss,rcall,vs,fs,gs,vsh,fsh";
/// How many shaders are tried as the one to read a header in.
const HOSTS_TRIED: usize = 32;
/// How many include folders are worked out for one shader.
const FOLDERS_GUESSED: usize = 8;

pub(crate) struct Document {
    pub(crate) uri: String,
    pub(crate) path: String,
    pub(crate) version: Option<i64>,
    /// The editor's name for its language.
    pub(crate) language: String,
}

/// Whether a file is a shader or a header.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Whole,
    Either,
    Part,
}

/// A shader that has been read.
pub(crate) struct Shader {
    /// As `check` reads it.
    pub(crate) checked: Rc<Unit>,
    forgiven: OnceCell<Rc<Unit>>,
    project: ProjectState,
    /// It differs for each reading.
    pub(crate) serial: u64,
}

#[derive(Default)]
pub(crate) struct Workspace {
    pub(crate) documents: BTreeMap<Key, Document>,
    pub(crate) buffers: Buffers,
    folders: Vec<String>,
    settings: Settings,
    listing: Listing,
    shaders: FxHashMap<Key, Rc<Shader>>,
    /// The path of the shader that each header is read in, or that there is none.
    hosts: FxHashMap<Key, Option<String>>,
    readings: u64,
}

impl Workspace {
    pub(crate) fn open(&mut self, document: Document, text: Arc<Text>) {
        let key = key_of(&document.path);
        self.buffers.set(key.clone(), text);
        self.documents.insert(key, document);
        self.forget_files();
    }

    pub(crate) fn change(&mut self, key: &Key, text: Arc<Text>) {
        self.buffers.set(key.clone(), text);
        // It may have gained an `#include`.
        self.hosts.retain(|header, host| host.is_some() || header == key);
    }

    pub(crate) fn close(&mut self, key: &str) {
        self.buffers.0.remove(key);
        self.documents.remove(key);
        self.forget_files();
    }

    /// Gives what is wrong with the settings.
    pub(crate) fn configure(&mut self, value: &Value) -> Vec<String> {
        let wrong;
        (self.settings, wrong) = Settings::new(value);
        self.shaders.clear();
        self.hosts.clear();
        wrong
    }

    pub(crate) fn change_folders(&mut self, added: impl Iterator<Item = String>, removed: &[String]) {
        self.folders.retain(|folder| !removed.contains(folder));
        self.folders.extend(added);
        self.shaders.clear();
        self.forget_files();
    }

    /// To be called when files may have come or gone. Around a document outside all folders, little is searched.
    pub(crate) fn forget_files(&mut self) {
        let mut roots: Vec<(String, usize)> = self.folders.iter().map(|folder| (folder.clone(), usize::MAX)).collect();
        for path in self.documents.values().map(|it| it.path.as_str()).filter(|path| self.folder_of(path).is_none()) {
            let folders = std::iter::successors(Some(path), |path| path.rsplit_once('/').map(|(folder, _)| folder));
            roots.extend(folders.skip(1).zip([1, 0]).map(|(folder, depth)| (folder.into(), depth)));
        }
        roots.compact_sort();
        roots.dedup();
        self.listing.set_roots(roots);
        self.hosts.clear();
        // What was not found may be there now.
        self.shaders.retain(|_, shader| shader.checked.missing_include().is_none());
    }

    /// Drops the readings that no open document needs.
    pub(crate) fn tidy(&mut self) {
        self.hosts.retain(|header, _| self.documents.contains_key(header));
        let is_host = |path: &str| self.hosts.values().any(|host| host.as_deref() == Some(path));
        self.shaders.retain(|key, shader| self.documents.contains_key(key) || is_host(&shader.checked.recipe.path));
    }

    fn folder_of(&self, path: &str) -> Option<&str> {
        let holds_it = |folder: &&String| {
            path.strip_prefix(folder.trim_end_matches('/')).is_some_and(|rest| rest.starts_with('/'))
        };
        self.folders.iter().filter(holds_it).max_by_key(|folder| folder.len()).map(String::as_str)
    }

    /// As the user knows the file: within its workspace folder.
    pub(crate) fn short_name<'a>(&self, path: &'a str) -> &'a str {
        self.folder_of(path).map_or(path, |folder| path[folder.trim_end_matches('/').len()..].trim_start_matches('/'))
    }

    /// The editor's own URI for a file that it has open, and otherwise one that keeps the links in `path`.
    pub(crate) fn uri(&self, key: &str, path: &str) -> String {
        self.documents.get(key).map_or_else(|| uri::from_path(path), |document| document.uri.clone())
    }

    /// The shader that a file is read in: itself or, for a header, one that includes it.
    pub(crate) fn shader_for(&mut self, path: &str) -> Rc<Shader> {
        let key = key_of(path);
        if !self.may_be_header(path, &key) || self.hosts.get(&key) == Some(&None) {
            return self.shader(path);
        }
        let known = self.hosts.get(&key).cloned().flatten().and_then(|host| self.including(&host, &key));
        let found = known.or_else(|| {
            let wholes = self.candidates(path, &key).into_iter().filter(|(role, _)| *role != Role::Part);
            wholes.take(HOSTS_TRIED).find_map(|(_, it)| self.including(&it, &key))
        });
        self.hosts.insert(key, found.as_ref().map(|shader| shader.checked.recipe.path.clone()));
        found.unwrap_or_else(|| self.shader(path))
    }

    /// The reading with the best index: that of `check` or, after an error, a forgiving one.
    pub(crate) fn indexed(&self, shader: &Shader) -> Rc<Unit> {
        let checked = &shader.checked;
        let forgive = || Rc::new(Unit::read(checked.recipe.clone(), &self.buffers, Manner::FORGIVING));
        if checked.has_errors { shader.forgiven.get_or_init(forgive).clone() } else { checked.clone() }
    }

    /// All the shaders that a file is part of, and the headers that include it and are in none of those.
    pub(crate) fn units_with(&mut self, path: &str) -> Vec<Rc<Unit>> {
        let (key, mut shaders) = (key_of(path), vec![self.shader_for(path)]);
        if matches!(shaders[0].checked.recipe.language, Language::Glsl | Language::Hlsl) {
            for (role, includer) in self.candidates(path, &key) {
                let own = key_of(&includer);
                if role != Role::Part || shaders.iter().all(|shader| self.indexed(shader).file(&own).is_none()) {
                    shaders.extend(self.including(&includer, &key));
                }
            }
        }
        // A file that may be a header may be a shader as well.
        if Stage::from_path(path).is_some() {
            shaders.push(self.shader(path));
        }
        shaders.iter().map(|shader| self.indexed(shader)).collect()
    }

    /// The open documents, and then the shaders of the workspace. Headers come last.
    pub(crate) fn all_paths(&mut self) -> Vec<String> {
        let mut paths: Vec<String> = self.documents.values().map(|document| document.path.clone()).collect();
        paths.extend(self.listing.shaders(&self.buffers));
        let headers: Vec<_> = paths.extract_if(.., |path| self.may_be_header(path, &key_of(path))).collect();
        paths.extend(headers);
        paths
    }

    fn including(&mut self, path: &str, header: &str) -> Option<Rc<Shader>> {
        let shader = self.shader(path);
        (shader.checked.file(header).is_some() || self.indexed(&shader).file(header).is_some()).then_some(shader)
    }

    /// The files that may include a file: by their role, then the open ones, and then the nearest.
    fn candidates(&mut self, path: &str, key: &Key) -> Vec<(Role, String)> {
        let is_its_own = |it: &str| self.documents.get(&key_of(it)).is_some_and(|document| document.path != it);
        let mut paths = self.listing.includers(path, &self.buffers);
        paths.retain(|it| !is_its_own(it));
        paths.extend(self.documents.values().map(|document| document.path.clone()));
        let rank = |it: String| {
            let own = key_of(&it);
            let role = match self.may_be_header(&it, &own) {
                false => Role::Whole,
                true if clues::may_be_whole(&it, self.buffers.text(&own).as_ref().map_or("", |it| it.as_str())) => {
                    Role::Either
                }
                true => Role::Part,
            };
            (own != *key).then(|| (role, !self.documents.contains_key(&own), usize::MAX - nearness(&it, path), it))
        };
        let mut ranked: Vec<_> = paths.into_iter().filter_map(rank).collect();
        ranked.compact_sort();
        ranked.dedup();
        ranked.into_iter().map(|(role, .., path)| (role, path)).collect()
    }

    pub(crate) fn project_errors(&self, path: &str) -> Option<(String, Vec<Diagnostic>)> {
        self.settings.project_errors(path)
    }

    fn options(&self, path: &str) -> Reading {
        let beside = path.rsplit_once('/').map_or(".", |(folder, _)| folder);
        self.settings
            .reading_for(path, self.folder_of(path).or(self.folders.first().map(String::as_str)).unwrap_or(beside))
    }

    fn language(&self, path: &str, key: &str, options: &Reading, text: &str) -> Language {
        let stated = self.documents.get(key).map_or("", |document| &document.language);
        options.language.unwrap_or_else(|| clues::language(path, stated, text))
    }

    fn may_be_header(&self, path: &str, key: &str) -> bool {
        let text = self.buffers.text(key);
        let text = text.as_ref().map_or("", |text| text.as_str());
        let options = self.options(path);
        clues::may_be_header(path, self.language(path, key, &options, text), options.entry.as_deref(), text)
    }

    /// A file, read as a shader of its own.
    pub(crate) fn shader(&mut self, path: &str) -> Rc<Shader> {
        let (key, project) = (key_of(path), Settings::project_state(path));
        if let Some(shader) =
            self.shaders.get(&key).filter(|it| it.project == project && it.checked.is_current(&self.buffers))
        {
            return shader.clone();
        }
        // Freed first, so that the new reading takes its memory.
        let earlier = self.shaders.remove(&key).filter(|earlier| earlier.project == project);
        let guessed = earlier.map(|earlier| earlier.checked.recipe.guessed_folders.clone());
        let mut unit = self.read(path, &key, guessed.unwrap_or_default());
        while let Some(folder) = unit.missing_include().and_then(|name| self.listing.folder_with(name, path))
            && unit.recipe.guessed_folders.len() < FOLDERS_GUESSED
            && unit.recipe.options.include_folders.is_empty()
            && project.is_none()
            && !unit.recipe.guessed_folders.contains(&folder)
        {
            unit = self.read(path, &key, [unit.recipe.guessed_folders, vec![folder]].concat());
        }
        self.readings += 1;
        let shader =
            Rc::new(Shader { checked: Rc::new(unit), forgiven: OnceCell::new(), project, serial: self.readings });
        self.shaders.insert(key, shader.clone());
        shader
    }

    fn read(&self, path: &str, key: &str, guessed_folders: Vec<String>) -> Unit {
        let (mut options, text) = (self.options(path), self.buffers.text(key));
        let text = text.as_ref().map_or("", |text| text.as_str());
        let language = self.language(path, key, &options, text);
        // Nothing if the file states its stage, as only a whole shader does.
        let guessed_stage = (language == Language::Glsl).then(|| clues::glsl_stage(path, text)).flatten();
        options.stage = options.stage.or(guessed_stage);
        let recipe = Recipe { path: path.into(), language, options, guessed_folders, is_wrapped: false };
        let read = |recipe| Unit::read(recipe, &self.buffers, Manner::default());
        if guessed_stage.is_none() || clues::has_version(text) || clues::has_function(text, "main") {
            return read(recipe);
        }
        // A header of GLSL that nothing includes is of the newest version, unless it reads better as the oldest.
        let newest = read(Recipe { is_wrapped: true, ..recipe.clone() });
        let oldest = newest.has_errors.then(|| read(recipe));
        oldest.filter(|oldest| !oldest.has_errors).unwrap_or(newest)
    }
}
