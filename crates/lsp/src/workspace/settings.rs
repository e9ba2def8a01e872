//! The options for reading a file, and how the editor's settings state them.

use serde_json::{Map, Value};
use shadewright::{Api, HlslOptions, HlslVersion, Language, Packing, RegisterClass, Stage};

#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    pub(crate) language: Option<Language>,
    pub(crate) stage: Option<Stage>,
    pub(crate) entry: Option<String>,
    pub(crate) api: Option<Api>,
    pub(crate) defines: Vec<(String, String)>,
    pub(crate) include_folders: Vec<String>,
    pub(crate) hlsl: HlslOptions,
}

/// The editor's settings: those for all files, and under `files` those for a file or folder.
#[derive(Debug, Default)]
pub(super) struct Settings(Map<String, Value>);

pub(crate) fn language_named(name: &str) -> Option<Language> {
    use Language::{Glsl, Hlsl, Ir, SpirV, Wgsl};
    choice(name, &[("glsl", Glsl), ("hlsl", Hlsl), ("wgsl", Wgsl), ("spv", SpirV), ("ir", Ir)])
}

fn choice<T: Copy>(name: &str, choices: &[(&str, T)]) -> Option<T> {
    choices.iter().find(|choice| choice.0 == name).map(|choice| choice.1)
}

fn is_absolute(path: &str) -> bool {
    matches!(path.as_bytes(), [b'/', ..] | [_, b':', b'/', ..])
}

fn under(base: &str, path: &str) -> String {
    let path = path.replace('\\', "/");
    super::without_dots(&if is_absolute(&path) { path } else { format!("{}/{path}", base.trim_end_matches('/')) })
}

impl Settings {
    /// Gives what is wrong with them too. Each setting that is right still counts.
    pub(super) fn new(value: &Value) -> (Self, Vec<String>) {
        let settings = Self(value.get("shadewright").unwrap_or(value).as_object().cloned().unwrap_or_default());
        let tables = [&settings.0].into_iter().chain(settings.files().map(|(_, table)| table));
        let is_wrong = |&(name, value): &(&String, &Value)| apply(&mut Options::default(), name, value, "").is_none();
        let wrong = tables.flatten().filter(is_wrong).map(|(name, value)| format!("`{name}` cannot be set to {value}"));
        let wrong = wrong.collect();
        (settings, wrong)
    }

    /// In order, so that a folder comes before what is in it.
    fn files(&self) -> impl Iterator<Item = (&String, &Map<String, Value>)> {
        let files = self.0.get("files").and_then(Value::as_object).into_iter().flatten();
        files.filter_map(|(path, table)| Some((path, table.as_object()?)))
    }

    /// Relative paths start at `base`.
    pub(super) fn options_for(&self, path: &str, base: &str) -> Options {
        let is_for_it = |name: &str| {
            path.strip_prefix(under(base, name).trim_end_matches('/'))
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        let own = self.files().filter(|(name, _)| is_for_it(name)).map(|(_, table)| table);
        let mut options = Options::default();
        for (name, value) in [&self.0].into_iter().chain(own).flatten() {
            apply(&mut options, name, value, base);
        }
        options
    }
}

/// Gives nothing if the name is unknown or the value does not suit it.
fn apply(options: &mut Options, name: &str, value: &Value, base: &str) -> Option<()> {
    let hlsl = options.hlsl.clone();
    let strings = || value.as_array()?.iter().map(Value::as_str).collect::<Option<Vec<&str>>>();
    match name {
        // Editors send what is left unset like this. Lua writes an empty table as a list.
        _ if value.is_null() || value == "" || value.as_array().is_some_and(Vec::is_empty) => {}
        "files" => _ = value.as_object()?,
        // VS Code's own.
        "path" | "trace" => {}
        "language" => options.language = Some(language_named(value.as_str()?).filter(|&it| it != Language::SpirV)?),
        "stage" => options.stage = Some(Stage::from_name(value.as_str()?)?),
        "entry" => options.entry = Some(value.as_str()?.into()),
        "inputApi" => options.api = Some(choice(value.as_str()?, &[("vulkan", Api::Vulkan), ("opengl", Api::OpenGl)])?),
        "includeFolders" => options.include_folders.extend(strings()?.into_iter().map(|folder| under(base, folder))),
        "defines" => {
            for (name, value) in strings()?.into_iter().map(|it| it.split_once('=').unwrap_or((it, "1"))) {
                options.defines.retain(|earlier| earlier.0 != name);
                options.defines.push((name.into(), value.into()));
            }
        }
        "hlslVersion" => {
            let versions = [("2018", HlslVersion::V2018), ("2021", HlslVersion::V2021)];
            options.hlsl = hlsl.version(choice(value.to_string().trim_matches('"'), &versions)?);
        }
        "enable16BitTypes" => options.hlsl = hlsl.enable_16bit_types(value.as_bool()?),
        "rowMajor" => options.hlsl = hlsl.row_major(value.as_bool()?),
        "layout" => {
            let packings = [("dx", Packing::DirectX), ("gl", Packing::OpenGl), ("scalar", Packing::Scalar)];
            options.hlsl = hlsl.packing(choice(value.as_str()?, &packings)?);
        }
        "shifts" => options.hlsl = strings()?.into_iter().try_fold(hlsl, shifted)?,
        _ => return None,
    }
    Some(())
}

/// `t=16`, or `t=16@1` for one space.
fn shifted(options: HlslOptions, shift: &str) -> Option<HlslOptions> {
    use RegisterClass::{B, S, T, U};
    let (class, rest) = shift.split_once('=')?;
    let (amount, space) = match rest.split_once('@') {
        Some((amount, space)) => (amount, Some(space.parse().ok()?)),
        None => (rest, None),
    };
    Some(options.shift(choice(class, &[("b", B), ("t", T), ("s", S), ("u", U)])?, amount.parse().ok()?, space))
}
