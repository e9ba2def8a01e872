//! The grammar of the command line, and what its flags ask of the library.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use shadewright::{
    Api, Bounds, ClipDepth, DebugInfo, DiskFiles, Environment, GlslVersion, HlslOptions, HlslVersion, Language,
    Packing, RegisterClass, ShaderModel, Source, SpirvVersion, Stage, Target, UniformBlocks,
};

use crate::input::library_path;
use crate::report::{Color, Format};

const READING: &str = "Reading";
const WRITING: &str = "Writing";
const MESSAGES: &str = "Messages";
const HLSL: &str = "Reading HLSL";

/// A subcommand's flags are built only if it is the one that runs.
pub(crate) fn command() -> Command {
    let unbuilt = ["reflect", "link", "build"].map(|name| {
        Command::new(name).hide(true).defer(|command| {
            let anything = Arg::new("arguments").num_args(0..).allow_hyphen_values(true);
            command.disable_help_flag(true).arg(anything.value_parser(value_parser!(PathBuf)))
        })
    });
    Command::new("shadewright")
        .about("A shader compiler: GLSL, HLSL, WGSL and SPIR-V, in and out")
        .version(env!("CARGO_PKG_VERSION"))
        .subcommand_required(true)
        .arg_required_else_help(true)
        .args_override_self(true)
        .subcommand(Command::new("compile").about("Translate shaders").defer(|it| writing(common(it))))
        .subcommand(Command::new("check").about("Report errors and warnings, and write nothing").defer(common))
        .subcommands(crate::debug::commands())
        .subcommand(Command::new("lsp").about("Serve an editor over standard input and output").defer(|command| {
            // Some editors pass it unasked.
            command.arg(switch("stdio", "").hide(true))
        }))
        .subcommands(unbuilt)
}

fn common(command: Command) -> Command {
    let inputs = Arg::new("inputs").value_name("INPUT").required(true).action(ArgAction::Append);
    let command =
        command.arg(inputs.value_parser(value_parser!(PathBuf)).help("The shaders; - is standard input")).arg(
            option("jobs", "N", "Threads for several inputs [default: all cores]")
                .short('j')
                .value_parser(value_parser!(NonZeroUsize)),
        );
    hlsl(messages(reading(command)))
}

fn reading(command: Command) -> Command {
    use Environment::{OpenGl, Vulkan1_0, Vulkan1_1, Vulkan1_2, Vulkan1_3, Vulkan1_4};
    let environments = choice(&[
        ("vulkan1.0", Vulkan1_0),
        ("vulkan1.1", Vulkan1_1),
        ("vulkan1.2", Vulkan1_2),
        ("vulkan1.3", Vulkan1_3),
        ("vulkan1.4", Vulkan1_4),
        ("opengl", OpenGl),
    ]);
    let apis = choice(&[("vulkan", Api::Vulkan), ("opengl", Api::OpenGl)]);
    let define =
        Arg::new("define").short('D').value_name("NAME[=VALUE]").help("Define a macro, as 1 if it has no value");
    let include = Arg::new("include").short('I').value_name("DIR").help("Search a folder for includes");
    command
        .next_help_heading(READING)
        .arg(
            option("from", "LANGUAGE", "The input's language [default: by magic number or extension]")
                .value_parser(languages()),
        )
        .arg(
            option("stage", "STAGE", "vert, frag, comp and so on [default: by #pragma shader_stage or extension]")
                .value_parser(stage),
        )
        .arg(option("entry", "NAME", "The entry point [default: main]"))
        .arg(define.action(ArgAction::Append))
        .arg(include.action(ArgAction::Append).value_parser(value_parser!(PathBuf)))
        .arg(
            option("override", "NAME=VALUE", "Fix an override of WGSL, by its name or id")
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
            .value_parser(environments),
        )
        .arg(switch("keep-unused", "Keep the resources and stage variables that nothing uses"))
}

fn messages(command: Command) -> Command {
    let formats = choice(&[("human", Format::Human), ("short", Format::Short), ("json", Format::Json)]);
    let colors = choice(&[("auto", Color::Auto), ("always", Color::Always), ("never", Color::Never)]);
    command
        .next_help_heading(MESSAGES)
        .arg(option("message-format", "FORMAT", "How diagnostics are shown [default: human]").value_parser(formats))
        .arg(option("color", "WHEN", "Whether they have colour [default: auto]").value_parser(colors))
        .arg(
            Arg::new("warnings")
                .short('W')
                .value_name("error")
                .value_parser(["error"])
                .hide_possible_values(true)
                .help("Treat warnings as errors"),
        )
}

/// These are checked, and mean nothing to the languages that are read today.
fn hlsl(command: Command) -> Command {
    let versions = choice(&[("2018", HlslVersion::V2018), ("2021", HlslVersion::V2021)]);
    let packings = choice(&[("dx", Packing::DirectX), ("gl", Packing::OpenGl), ("scalar", Packing::Scalar)]);
    command
        .next_help_heading(HLSL)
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

fn writing(command: Command) -> Command {
    use SpirvVersion::{V1_0, V1_1, V1_2, V1_3, V1_4, V1_5, V1_6};
    let versions = choice(&[
        ("1.0", V1_0),
        ("1.1", V1_1),
        ("1.2", V1_2),
        ("1.3", V1_3),
        ("1.4", V1_4),
        ("1.5", V1_5),
        ("1.6", V1_6),
    ]);
    let output = option("output", "FILE|DIR", "Where to write; - is standard output [default: INPUT.spv]");
    command
        .next_help_heading(WRITING)
        .arg(output.short('o').value_parser(value_parser!(PathBuf)))
        .arg(
            option("to", "LANGUAGE", "The output's language [default: by the extension of -o, else spv]")
                .value_parser(languages()),
        )
        .arg(option("spirv-version", "VERSION", "The version of SPIR-V [default: by --env]").value_parser(versions))
        .arg(
            option("glsl-version", "VERSION", "The version of GLSL [default: the source's, else 460]")
                .value_parser(glsl_versions()),
        )
        .arg(switch("plain-uniforms", "Make uniform blocks plain uniforms, in GLSL for OpenGL"))
        .arg(
            switch("flatten-blocks", "Make each uniform block one array of vectors, in GLSL for OpenGL")
                .conflicts_with("plain-uniforms"),
        )
        .arg(
            option("shader-model", "VERSION", "The shader model of HLSL [default: the lowest that suits, from 5.1]")
                .value_parser(shader_models()),
        )
        .arg(switch("read-only-srv", "Make read-only storage buffers and images shader resource views, in HLSL"))
        .arg(switch("flip-y", "Negate the y of the position that the shader gives"))
        .arg(
            option("clip-depth", "RANGE", "Move that position's depth into this range, from the other")
                .allow_hyphen_values(true)
                .value_parser(choice(&[("0..1", ClipDepth::ZeroToOne), ("-1..1", ClipDepth::MinusOneToOne)])),
        )
        .arg(
            option("sampler-offset", "N", "In WGSL, bind each split sampler this far above its texture [default: 500]")
                .value_parser(value_parser!(u32)),
        )
        .arg(
            option("push-constants", "GROUP:BINDING", "In WGSL, where push constants are bound [default: 0:999]")
                .value_parser(group_and_binding),
        )
        .arg(
            option("bounds", "POLICY", "What becomes of an index of WGSL that is out of bounds [default: clamp]")
                .value_parser(choice(&[("clamp", Bounds::Clamp), ("unchecked", Bounds::Unchecked)])),
        )
        .arg(switch("debug", "Carry the sources, lines and variables, in SPIR-V or the text IR").long(None).short('g'))
        .arg(
            option("remap-path", "FROM=TO", "With -g, make the paths that start with FROM start with TO")
                .action(ArgAction::Append)
                .value_parser(path_pair),
        )
        .arg(switch("optimize", "Optimize (not supported yet)").long(None).short('O'))
        .arg(switch("strip", "Write no names and no debug information"))
        .arg(
            option("depfile", "FILE", "List the files that were read, for Make and Ninja")
                .value_parser(value_parser!(PathBuf)),
        )
}

fn option(name: &'static str, value_name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).value_name(value_name).help(help)
}

fn switch(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).action(ArgAction::SetTrue).help(help)
}

fn choice<T: Copy + Send + Sync>(table: &'static [(&'static str, T)]) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(table.iter().map(|&(word, _)| word))
        .map(|given| table.iter().find(|&&(word, _)| word == given).expect("only listed words are parsed").1)
}

fn languages() -> impl TypedValueParser<Value = Language> {
    use Language::{Glsl, Hlsl, Ir, SpirV, Wgsl};
    choice(&[("glsl", Glsl), ("hlsl", Hlsl), ("wgsl", Wgsl), ("spv", SpirV), ("ir", Ir)])
}

fn stage(word: &str) -> Result<Stage, String> {
    Stage::from_name(word).ok_or_else(|| {
        format!("the stages are {}", Stage::ALL.iter().map(|stage| stage.name()).collect::<Vec<_>>().join(", "))
    })
}

fn path_pair(word: &str) -> Result<(String, String), &'static str> {
    let (from, to) = word.rsplit_once('=').ok_or("expected two paths, as in /home/me/game=game")?;
    Ok((library_path(from.as_ref()).into(), to.into()))
}

/// A class, an amount and a space.
type Shift = (RegisterClass, u32, Option<u32>);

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

fn group_and_binding(word: &str) -> Result<(u32, u32), &'static str> {
    let numbers = word.split_once(':').and_then(|(group, binding)| group.parse().ok().zip(binding.parse().ok()));
    numbers.ok_or("expected a group and a binding, as in 3:0")
}

fn glsl_versions() -> impl TypedValueParser<Value = GlslVersion> {
    use GlslVersion::*;
    choice(&[
        ("100", Es100),
        ("300es", Es300),
        ("310es", Es310),
        ("320es", Es320),
        ("110", V110),
        ("120", V120),
        ("130", V130),
        ("140", V140),
        ("150", V150),
        ("330", V330),
        ("400", V400),
        ("410", V410),
        ("420", V420),
        ("430", V430),
        ("440", V440),
        ("450", V450),
        ("460", V460),
    ])
}

fn shader_models() -> impl TypedValueParser<Value = ShaderModel> {
    use ShaderModel::*;
    choice(&[
        ("4.0", V4_0),
        ("4.1", V4_1),
        ("5.0", V5_0),
        ("5.1", V5_1),
        ("6.0", V6_0),
        ("6.1", V6_1),
        ("6.2", V6_2),
        ("6.3", V6_3),
        ("6.4", V6_4),
        ("6.5", V6_5),
        ("6.6", V6_6),
        ("6.7", V6_7),
        ("6.8", V6_8),
    ])
}

pub(crate) fn value<T: Copy + Send + Sync + 'static>(matches: &ArgMatches, name: &str) -> Option<T> {
    matches.get_one(name).copied()
}

/// One input, with all that the flags say about reading.
pub(crate) fn source<'a>(matches: &ArgMatches, path: &'a str, bytes: &'a [u8]) -> Source<'a> {
    static DISK: DiskFiles = DiskFiles::new();
    let mut source = Source::new(path, bytes).files(&DISK).warnings_as_errors(matches.contains_id("warnings"));
    if let Some(language) = value(matches, "from") {
        source = source.language(language);
    }
    if let Some(stage) = value(matches, "stage") {
        source = source.stage(stage);
    }
    if let Some(entry) = matches.get_one::<String>("entry") {
        source = source.entry(entry);
    }
    if let Some(api) = value(matches, "input-api") {
        source = source.api(api);
    }
    source = source.prefer_opengl(value(matches, "env") == Some(Environment::OpenGl));
    for define in matches.get_many::<String>("define").into_iter().flatten() {
        let (name, value) = define.split_once('=').unwrap_or((define, "1"));
        source = source.define(name, value);
    }
    for (name, value) in matches.get_many::<(String, String)>("override").into_iter().flatten() {
        source = source.fix_override(name, value);
    }
    for folder in matches.get_many::<PathBuf>("include").into_iter().flatten() {
        source = source.include_folder(library_path(folder));
    }
    source = source.hlsl(hlsl_options(matches));
    source
}

fn hlsl_options(matches: &ArgMatches) -> HlslOptions {
    let options = HlslOptions::new()
        .version(value(matches, "hlsl-version").unwrap_or(HlslVersion::V2021))
        .enable_16bit_types(matches.get_flag("enable-16bit-types"))
        .packing(value(matches, "layout").unwrap_or(Packing::Vulkan))
        .row_major(matches.get_flag("row-major"))
        .dx_position_w(matches.get_flag("dx-position-w"))
        .flatten_resource_arrays(matches.get_flag("flatten-resource-arrays"));
    let shifts = matches.get_many::<Shift>("shift").into_iter().flatten();
    shifts.fold(options, |options, &(class, amount, space)| options.shift(class, amount, space))
}

/// All that the flags say about writing.
pub(crate) fn target(matches: &ArgMatches, language: Language) -> Target {
    let debug_info = match (matches.get_flag("strip"), matches.get_flag("debug")) {
        (true, _) => DebugInfo::None,
        (false, true) => DebugInfo::Full,
        (false, false) => DebugInfo::Names,
    };
    let blocks = match (matches.get_flag("flatten-blocks"), matches.get_flag("plain-uniforms")) {
        (true, _) => UniformBlocks::Flattened,
        (false, true) => UniformBlocks::Plain,
        (false, false) => UniformBlocks::Keep,
    };
    let mut target = Target::new(language)
        .uniform_blocks(blocks)
        .read_only_views(matches.get_flag("read-only-srv"))
        .flip_y(matches.get_flag("flip-y"))
        .bounds(value(matches, "bounds").unwrap_or_default())
        .debug_info(debug_info)
        .optimize(matches.get_flag("optimize"))
        .keep_unused(matches.get_flag("keep-unused"));
    if let Some(range) = value(matches, "clip-depth") {
        target = target.clip_depth(range);
    }
    for (from, to) in matches.get_many::<(String, String)>("remap-path").into_iter().flatten() {
        target = target.remap_path(from, to);
    }
    if let Some(environment) = value(matches, "env") {
        target = target.environment(environment);
    }
    if let Some(version) = value(matches, "spirv-version") {
        target = target.spirv_version(version);
    }
    if let Some(model) = value(matches, "shader-model") {
        target = target.shader_model(model);
    }
    if let Some(offset) = value(matches, "sampler-offset") {
        target = target.sampler_offset(offset);
    }
    if let Some((group, binding)) = value(matches, "push-constants") {
        target = target.push_constant_binding(group, binding);
    }
    if let Some(version) = value(matches, "glsl-version") {
        target = target.glsl_version(version);
    }
    target
}
