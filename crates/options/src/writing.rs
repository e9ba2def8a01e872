//! The options for writing a shader.

use clap::{ArgAction, ArgMatches, Command, value_parser};
use shadewright::{
    Bounds, ClipDepth, DebugInfo, GlslVersion, Language, ShaderModel, SpirvVersion, Target, UniformBlocks,
};

use crate::{choice, languages, library_path, option, switch, value};

pub fn writing_flags(command: Command) -> Command {
    command
        .next_help_heading("Writing")
        .arg(
            option("to", "LANGUAGE", "The output's language [default: by the extension of -o, else spv]")
                .value_parser(languages()),
        )
        .arg(
            option("spirv-version", "VERSION", "The version of SPIR-V [default: by --env]")
                .value_parser(choice(SPIRV_VERSIONS)),
        )
        .arg(
            option("glsl-version", "VERSION", "The version of GLSL [default: the source's, else 460]")
                .value_parser(choice(GLSL_VERSIONS)),
        )
        .arg(switch("plain-uniforms", "Make uniform blocks plain uniforms, in GLSL for OpenGL"))
        .arg(
            switch("flatten-blocks", "Make each uniform block one array of vectors, in GLSL for OpenGL")
                .conflicts_with("plain-uniforms"),
        )
        .arg(
            option("shader-model", "VERSION", "The shader model of HLSL [default: the lowest that suits, from 5.1]")
                .value_parser(choice(SHADER_MODELS)),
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
        .arg(switch("optimize", "Optimize").long(None).short('O'))
        .arg(switch("strip", "Write no names and no debug information"))
}

fn path_pair(word: &str) -> Result<(String, String), &'static str> {
    let (from, to) = word.rsplit_once('=').ok_or("expected two paths, as in /home/me/game=game")?;
    Ok((library_path(from.as_ref()).into(), to.into()))
}

fn group_and_binding(word: &str) -> Result<(u32, u32), &'static str> {
    let numbers = word.split_once(':').and_then(|(group, binding)| group.parse().ok().zip(binding.parse().ok()));
    numbers.ok_or("expected a group and a binding, as in 3:0")
}

pub const SPIRV_VERSIONS: &[(&str, SpirvVersion)] = {
    use SpirvVersion::*;
    &[("1.0", V1_0), ("1.1", V1_1), ("1.2", V1_2), ("1.3", V1_3), ("1.4", V1_4), ("1.5", V1_5), ("1.6", V1_6)]
};

pub const GLSL_VERSIONS: &[(&str, GlslVersion)] = {
    use GlslVersion::*;
    &[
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
    ]
};

pub const SHADER_MODELS: &[(&str, ShaderModel)] = {
    use ShaderModel::*;
    &[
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
    ]
};

/// All that the flags say about writing.
pub fn target(matches: &ArgMatches, language: Language) -> Target {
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
