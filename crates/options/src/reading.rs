//! The options for reading a shader.

use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use shadewright::{Api, Environment, Files, HlslOptions, HlslVersion, Language, Packing, RegisterClass, Source, Stage};

use crate::{choice, languages, library_path, option, switch, value};

/// All that the flags say about reading.
#[derive(Clone, Debug)]
pub struct Reading {
    pub language: Option<Language>,
    pub stage: Option<Stage>,
    pub entry: Option<String>,
    pub api: Option<Api>,
    pub prefers_opengl: bool,
    pub defines: Vec<(String, String)>,
    pub overrides: Vec<(String, String)>,
    pub include_folders: Vec<String>,
    pub hlsl: Hlsl,
    pub warnings_as_errors: bool,
}

#[derive(Clone, Debug)]
pub struct Hlsl {
    pub version: HlslVersion,
    pub has_16_bit_types: bool,
    pub packing: Packing,
    pub shifts: Vec<Shift>,
    pub is_row_major: bool,
    pub has_dx_position_w: bool,
    pub flattens_resource_arrays: bool,
}

/// A class, an amount and a space.
type Shift = (RegisterClass, u32, Option<u32>);

impl Reading {
    pub fn new(matches: &ArgMatches) -> Self {
        let define =
            |text: &String| text.split_once('=').map_or((text.clone(), "1".into()), |it| (it.0.into(), it.1.into()));
        Self {
            language: value(matches, "from"),
            stage: value(matches, "stage"),
            entry: matches.get_one("entry").cloned(),
            api: value(matches, "input-api"),
            prefers_opengl: value(matches, "env") == Some(Environment::OpenGl),
            defines: matches.get_many("defines").into_iter().flatten().map(define).collect(),
            overrides: matches.get_many("overrides").into_iter().flatten().cloned().collect(),
            include_folders: matches
                .get_many::<PathBuf>("include")
                .into_iter()
                .flatten()
                .map(|it| library_path(it).into())
                .collect(),
            hlsl: Hlsl {
                version: value(matches, "hlsl-version").unwrap_or(HlslVersion::V2021),
                has_16_bit_types: matches.get_flag("enable-16bit-types"),
                packing: value(matches, "layout").unwrap_or(Packing::Vulkan),
                shifts: matches.get_many("shift").into_iter().flatten().copied().collect(),
                is_row_major: matches.get_flag("row-major"),
                has_dx_position_w: matches.get_flag("dx-position-w"),
                flattens_resource_arrays: matches.get_flag("flatten-resource-arrays"),
            },
            warnings_as_errors: matches.contains_id("warnings"),
        }
    }

    pub fn source<'a>(&self, path: &'a str, bytes: &'a [u8], files: &'a dyn Files) -> Source<'a> {
        let source = Source::new(path, bytes).files(files).hlsl(self.hlsl.options());
        let source = source.prefer_opengl(self.prefers_opengl).warnings_as_errors(self.warnings_as_errors);
        let source = self.language.into_iter().fold(source, Source::language);
        let source = self.stage.into_iter().fold(source, Source::stage);
        let source = self.entry.iter().fold(source, Source::entry);
        let source = self.api.into_iter().fold(source, Source::api);
        let source = self.defines.iter().fold(source, |source, (name, value)| source.define(name, value));
        let source = self.overrides.iter().fold(source, |source, (name, value)| source.fix_override(name, value));
        self.include_folders.iter().fold(source, Source::include_folder)
    }
}

impl Hlsl {
    pub(crate) fn options(&self) -> HlslOptions {
        let options = HlslOptions::new()
            .version(self.version)
            .enable_16bit_types(self.has_16_bit_types)
            .packing(self.packing)
            .row_major(self.is_row_major)
            .dx_position_w(self.has_dx_position_w)
            .flatten_resource_arrays(self.flattens_resource_arrays);
        self.shifts.iter().fold(options, |options, &(class, amount, space)| options.shift(class, amount, space))
    }
}

pub const ENVIRONMENTS: &[(&str, Environment)] = {
    use Environment::{OpenGl, Vulkan1_0, Vulkan1_1, Vulkan1_2, Vulkan1_3, Vulkan1_4};
    &[
        ("vulkan1.0", Vulkan1_0),
        ("vulkan1.1", Vulkan1_1),
        ("vulkan1.2", Vulkan1_2),
        ("vulkan1.3", Vulkan1_3),
        ("vulkan1.4", Vulkan1_4),
        ("opengl", OpenGl),
    ]
};

pub fn reading_flags(command: Command) -> Command {
    let apis = choice(&[("vulkan", Api::Vulkan), ("opengl", Api::OpenGl)]);
    let define =
        Arg::new("defines").short('D').value_name("NAME[=VALUE]").help("Define a macro, as 1 if it has no value");
    let include = Arg::new("include").short('I').value_name("DIR").help("Search a folder for includes");
    let warnings =
        Arg::new("warnings").short('W').value_name("error").value_parser(["error"]).hide_possible_values(true);
    let command = command
        .next_help_heading("Reading")
        .arg(
            option("from", "LANGUAGE", "The input's language [default: by magic number or extension]")
                .value_parser(languages()),
        )
        .arg(
            option("stage", "STAGE", "vert, frag, comp and so on [default: by #pragma shader_stage or extension]")
                .value_parser(stage),
        )
        .arg(option("entry", "NAME", "The entry point [default: all that the source marks, else main]"))
        .arg(define.action(ArgAction::Append))
        .arg(include.action(ArgAction::Append).value_parser(value_parser!(PathBuf)))
        .arg(
            option("override", "NAME=VALUE", "Fix an override of WGSL, by its name or id")
                .id("overrides")
                .action(ArgAction::Append)
                .value_parser(assignment),
        )
        .arg(option("input-api", "API", "The rules that GLSL is read under").value_parser(apis))
        .arg(
            option(
                "env",
                "API",
                "The API that the shader is for [default: vulkan1.2, or for GLSL output that of the source]",
            )
            .value_parser(choice(ENVIRONMENTS)),
        )
        .arg(switch("keep-unused", "Keep the resources and stage variables that nothing uses"))
        .arg(warnings.help("Treat warnings as errors"));
    hlsl_flags(command)
}

fn hlsl_flags(command: Command) -> Command {
    let versions = choice(&[("2018", HlslVersion::V2018), ("2021", HlslVersion::V2021)]);
    let packings = choice(&[("dx", Packing::DirectX), ("gl", Packing::OpenGl), ("scalar", Packing::Scalar)]);
    command
        .next_help_heading("Reading HLSL")
        .arg(option("hlsl-version", "YEAR", "The version of HLSL [default: 2021]").value_parser(versions))
        .arg(switch("enable-16bit-types", "Make half and int16_t 16 bits wide"))
        .arg(option("layout", "RULES", "How buffers are packed").value_parser(packings))
        .arg(
            option("shift", "b|t|s|u=N[@SPACE]", "Add to register numbers")
                .action(ArgAction::Append)
                .value_parser(shift),
        )
        .arg(switch("row-major", "Make matrices row_major unless they say otherwise"))
        .arg(switch("dx-position-w", "Give a pixel shader Direct3D's SV_Position.w"))
        .arg(switch("flatten-resource-arrays", "Give each element of an array of resources its own binding"))
}

pub(crate) fn stage(word: &str) -> Result<Stage, String> {
    Stage::from_name(word).ok_or_else(|| {
        format!("the stages are {}", Stage::ALL.iter().map(|stage| stage.name()).collect::<Vec<_>>().join(", "))
    })
}

fn assignment(word: &str) -> Result<(String, String), &'static str> {
    let (name, value) = word.split_once('=').ok_or("expected a name and a value, as in size=64")?;
    Ok((name.into(), value.into()))
}

fn shift(word: &str) -> Result<Shift, &'static str> {
    use RegisterClass::{B, S, T, U};
    let parse = || {
        let (class, rest) = word.split_once('=')?;
        let (_, class) = [("b", B), ("t", T), ("s", S), ("u", U)].into_iter().find(|known| known.0 == class)?;
        let (amount, space) = rest.split_once('@').map_or((rest, None), |(amount, space)| (amount, Some(space)));
        Some((class, amount.parse().ok()?, space.map(str::parse).transpose().ok()?))
    };
    parse().ok_or("expected a class and a number, as in t=16 or t=16@1")
}
