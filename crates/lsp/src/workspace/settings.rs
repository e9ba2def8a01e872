//! How a file is to be read, by its project and by the editor's settings.
//!
//! A setting is the flag of its name, as a key of a project file is, and that flag's own parser reads it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use clap::error::ContextKind;
use clap::{ArgMatches, Command};
use serde_json::{Map, Value};
use shadewright::{Diagnostic, Language, Target};
use shadewright_base::CompactSort;
use shadewright_options::{Reading, library_path, reading_flags, target, value, writing_flags};
use shadewright_project::Project;

use super::{Stamp, without_dots};

/// A project file as it was when it was read.
pub(super) type ProjectState = Option<(PathBuf, Stamp)>;

type Loaded = Result<Project, Vec<Diagnostic>>;

pub(super) struct Settings {
    general: Reading,
    /// For single files and folders, with the general settings included. A folder comes before what is in it.
    particular: Vec<(String, Reading)>,
    projects: RefCell<BTreeMap<PathBuf, (Stamp, Loaded)>>,
}

impl Default for Settings {
    fn default() -> Self {
        Self::new(&Value::Null).0
    }
}

/// The flags that a setting stands for.
fn flags(key: &str, value: &Value) -> Vec<String> {
    let start = match key {
        "defines" => "-D".into(),
        "include" => "-I".into(),
        "overrides" => "--override".into(),
        "warnings-as-errors" => "-Werror".into(),
        "debug" => "-g".into(),
        "optimize" => "-O".into(),
        _ => format!("--{key}"),
    };
    let word = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    match value {
        // Editors send what is left unset like this.
        Value::Null | Value::Bool(false) => Vec::new(),
        _ if value == "" => Vec::new(),
        Value::Bool(true) => vec![start],
        Value::Array(items) => items.iter().map(|item| format!("{start}={}", word(item))).collect(),
        Value::Object(table) => table.iter().map(|(name, value)| format!("{start}={name}={}", word(value))).collect(),
        _ => vec![format!("{start}={}", word(value))],
    }
}

fn parse(add_flags: fn(Command) -> Command, flags: &[String]) -> Result<ArgMatches, String> {
    let command = Command::new("settings").no_binary_name(true).disable_help_flag(true).args_override_self(true);
    add_flags(command).try_get_matches_from(flags).map_err(|error| match error.get(ContextKind::InvalidValue) {
        Some(given) => format!("it cannot be `{given}`"),
        None => error
            .kind()
            .as_str()
            .unwrap_or("it is wrong")
            .replace("unexpected argument found", "there is no such setting"),
    })
}

/// The flags of the settings that are right. What is wrong with each of the others is added to `wrong`.
fn sound_flags(table: &Map<String, Value>, add_flags: fn(Command) -> Command, wrong: &mut Vec<String>) -> Vec<String> {
    // The last two are VS Code's own.
    let settings = table.iter().filter(|(key, _)| !matches!(key.as_str(), "files" | "path" | "trace"));
    let mut checked = |(key, value): (&String, &Value)| {
        let flags = flags(key, value);
        parse(add_flags, &flags).map(|_| flags).map_err(|why| wrong.push(format!("`{key}`: {why}"))).ok()
    };
    settings.filter_map(&mut checked).flatten().collect()
}

/// The target that a table of options describes, and its language.
pub(crate) fn target_of(options: &Value) -> Result<(Target, Language), String> {
    let (add_flags, mut wrong) = (|command| writing_flags(reading_flags(command)), Vec::new());
    let flags = options.as_object().map(|table| sound_flags(table, add_flags, &mut wrong)).unwrap_or_default();
    let matches = wrong.pop().map_or_else(|| parse(add_flags, &flags), Err)?;
    let language = value(&matches, "to").unwrap_or(Language::SpirV);
    Ok((target(&matches, language), language))
}

fn under(base: &str, path: &str) -> String {
    let path = path.replace('\\', "/");
    let is_absolute = matches!(path.as_bytes(), [b'/', ..] | [_, b':', b'/', ..]);
    without_dots(&if is_absolute { path } else { format!("{}/{path}", base.trim_end_matches('/')) })
}

fn holds(folder: &str, path: &str) -> bool {
    path.strip_prefix(folder.trim_end_matches('/')).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

impl Settings {
    /// Gives what is wrong with them too. Each setting that is right still counts.
    pub(super) fn new(value: &Value) -> (Self, Vec<String>) {
        let (value, mut wrong) = (value.get("shadewright").unwrap_or(value), Vec::new());
        let mut flags_of =
            |table: &Value| table.as_object().map(|it| sound_flags(it, reading_flags, &mut wrong)).unwrap_or_default();
        let general = flags_of(value);
        let mut own: Vec<_> =
            value["files"].as_object().into_iter().flatten().map(|(path, table)| (path, flags_of(table))).collect();
        own.compact_sort();
        let reading = |flags: &[String]| {
            let mut reading =
                Reading::new(&parse(reading_flags, flags).expect("each flag is sound, and none excludes another"));
            // Of two values for a macro the later counts.
            let defines = std::mem::take(&mut reading.defines).into_iter();
            let mut latest = BTreeMap::new();
            latest.extend(defines);
            reading.defines = latest.into_iter().collect();
            reading
        };
        let particular = own.iter().map(|&(path, _)| {
            let around = own.iter().filter(|(folder, _)| holds(folder, path)).flat_map(|(_, flags)| flags);
            (path.clone(), reading(&general.iter().chain(around).cloned().collect::<Vec<_>>()))
        });
        (Self { general: reading(&general), particular: particular.collect(), projects: RefCell::default() }, wrong)
    }

    pub(super) fn project_state(path: &str) -> ProjectState {
        let file = Project::find(Path::new(path)).filter(|_| Path::new(path).is_absolute())?;
        let stamp = Stamp::on_disk(&library_path(&file));
        Some((file, stamp))
    }

    fn with_project<T>(
        &self,
        path: &str,
        work: impl FnOnce(&Path, &Result<Project, Vec<Diagnostic>>) -> T,
    ) -> Option<T> {
        let ((file, stamp), mut projects) = (Self::project_state(path)?, self.projects.borrow_mut());
        if projects.get(&file).is_none_or(|(known, _)| *known != stamp) {
            projects.insert(file.clone(), (stamp, Project::load(&file).map_err(|failure| failure.diagnostics)));
        }
        Some(work(&file, &projects[&file].1))
    }

    /// The path of a file's project, and what is wrong with it.
    pub(super) fn project_errors(&self, path: &str) -> Option<(String, Vec<Diagnostic>)> {
        self.with_project(path, |file, project| Some((library_path(file).into(), project.as_ref().err()?.clone())))?
    }

    /// The project counts first, and the editor's settings, whose paths start at `base`, fill what it leaves open.
    pub(super) fn reading_for(&self, path: &str, base: &str) -> Reading {
        let particular = self.particular.iter().rfind(|(name, _)| holds(&under(base, name), path));
        let mut own = particular.map_or(&self.general, |(_, reading)| reading).clone();
        own.include_folders.iter_mut().for_each(|folder| *folder = under(base, folder));
        let of_project =
            self.with_project(path, |_, project| Some(project.as_ref().ok()?.settings_for(Path::new(path))));
        let Some(mut reading) = of_project.flatten() else { return own };
        own.defines.retain(|(name, _)| reading.defines.iter().all(|known| known.0 != *name));
        reading.defines.extend(own.defines);
        reading.include_folders.extend(own.include_folders);
        Reading {
            language: reading.language.or(own.language),
            stage: reading.stage.or(own.stage),
            entry: reading.entry.or(own.entry),
            api: reading.api.or(own.api),
            ..reading
        }
    }
}
