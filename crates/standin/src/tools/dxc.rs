//! The arguments of the DirectX Shader Compiler's `dxc`, for SPIR-V.

use std::path::Path;

use shadewright::{
    DebugInfo, Environment, HlslVersion, Language, Packing, RegisterClass, ShaderModel, SpirvVersion, Stage,
};
use shadewright_options::{SHADER_MODELS, named};

use super::{Parsed, VERSION, identifier, vulkan};
use crate::Tool;
use crate::bindings::{Class, Shift};
use crate::forms::Form;
use crate::messages::Level;
use crate::request::{Job, Request, Rule, Step};
use crate::words::{Usage, Words, invalid, unknown, unsupported};

/// The flags that take a value, joined or as the next word. No earlier one starts a later one.
const VALUED: [&str; 12] = ["Fo", "Fh", "Fi", "Fe", "Vn", "MF", "HV", "E", "T", "D", "I", "encoding"];

/// The first only says in another way what Vulkan 1.0 has. HLSL gets the others only by inline SPIR-V, which names them.
const NEED_NO_PERMISSION: [&str; 3] =
    ["SPV_KHR_storage_buffer_storage_class", "SPV_KHR_ray_tracing_position_fetch", "SPV_KHR_ray_cull_mask"];

/// What the request cannot be told until all arguments are known.
#[derive(Default)]
struct Flags<'a> {
    inputs: Vec<&'a str>,
    is_for_spirv: bool,
    /// A library has none.
    stage: Option<Option<Stage>>,
    entry: Option<&'a str>,
    entry_name: Option<&'a str>,
    environment: Option<&'a str>,
    skips_optimizer: bool,
    debug_info: Option<DebugInfo>,
    shifts_automatic: bool,
    object: Option<&'a str>,
    header: Option<&'a str>,
    array_name: Option<&'a str>,
    /// After `-P`: how many inputs came before it.
    preprocesses: Option<usize>,
    preprocessed: Option<&'a str>,
    /// `-M` and `-MD`.
    only_lists: bool,
    also_lists: bool,
    rule_file: Option<&'a str>,
}

pub(super) fn parse(mut words: Words<'_>) -> Usage<Parsed> {
    let (mut request, mut flags) = (Request::new(Tool::Dxc), Flags::default());
    request.bindings.is_by_register = true;
    while let Some(word) = words.next() {
        // A flag may start with a slash, and so may a path.
        let slashed = word.strip_prefix('/').filter(|_| !Path::new(word).exists());
        match word.strip_prefix('-').or(slashed) {
            Some("help" | "-help" | "?") => return Ok(Parsed::Answer(include_str!("../../help/dxc.txt").into())),
            Some("-version") => return Ok(Parsed::Answer(format!("{VERSION}, standing in for dxc -spirv\n"))),
            Some(name) if name.starts_with("fspv-") || name.starts_with("fvk-") => {
                spirv_flag(word, name, &mut words, &mut request, &mut flags)?;
            }
            Some(name) if !name.is_empty() => match flag(word, name, &mut words, &mut request, &mut flags) {
                Err(_) if slashed.is_some_and(|path| path.contains('/')) => flags.inputs.push(word),
                result => result?,
            },
            _ => flags.inputs.push(word),
        }
    }
    flags.finish(&mut request, words.only_input)?;
    Ok(Parsed::Request(request.into()))
}

/// `name` is `word` without its first character.
fn flag<'a>(word: &str, name: &'a str, words: &mut Words<'a>, request: &mut Request, flags: &mut Flags<'a>) -> Usage {
    match name {
        "spirv" => flags.is_for_spirv = true,
        "Od" | "O0" | "O1" | "O2" | "O3" => flags.skips_optimizer = matches!(name, "Od" | "O0"),
        "Zi" => _ = flags.debug_info.get_or_insert(DebugInfo::Lines),
        "Zpr" | "Zpc" => request.hlsl(|hlsl| hlsl.row_major(name == "Zpr")),
        "enable-16bit-types" => request.hlsl(|hlsl| hlsl.enable_16bit_types(true)),
        "P" => flags.preprocesses = Some(flags.inputs.len()),
        "M" => flags.only_lists = true,
        "MD" => flags.also_lists = true,
        "WX" | "Werror" => request.messages.warnings_are_errors = true,
        "no-warnings" | "w" => request.messages.hides_warnings = true,
        // They change nothing in SPIR-V.
        "nologo" | "Vd" | "Ges" | "Gfa" | "Gfp" | "Zsb" | "Zss" | "Qembed_debug" | "Qstrip_debug"
        | "Qunused-arguments" => {}
        "auto-binding-space" if words.next_if(|space| (space == "0").then_some(())).is_some() => {}
        "all-resources-bound" | "all_resources_bound" | "res-may-alias" | "res_may_alias" | "pack-prefix-stable" => {}
        "enable-payload-qualifiers" | "disable-payload-qualifiers" | "ffinite-math-only" | "fno-finite-math-only" => {}
        "fdiagnostics-show-option"
        | "fno-diagnostics-show-option"
        | "fdiagnostics-format=clang"
        | "export-shaders-only" => {}
        _ if let Some(warning) = name.strip_prefix('W') => {
            let levels = [("no-error=", Level::Warning), ("no-", Level::Ignored), ("error=", Level::Error)];
            let level = levels.iter().find_map(|&(prefix, level)| Some((warning.strip_prefix(prefix)?.into(), level)));
            request.messages.levels.extend(level);
        }
        _ if let Some((flag, rest)) = VALUED.iter().find_map(|&flag| Some((flag, name.strip_prefix(flag)?))) => {
            valued_flag(flag, words.joined_or_next(word, rest)?, request, flags)?;
        }
        _ => return Err(unknown(word)),
    }
    Ok(())
}

fn valued_flag<'a>(name: &str, value: &'a str, request: &mut Request, flags: &mut Flags<'a>) -> Usage {
    match name {
        "Fo" => flags.object = Some(value),
        "Fh" => flags.header = Some(value),
        "Fi" => flags.preprocessed = Some(value),
        "Fe" => request.messages.file = Some(value.into()),
        "Vn" => flags.array_name = Some(value),
        "MF" => flags.rule_file = Some(value),
        "E" => flags.entry = Some(value),
        "D" => request.define(value, "1"),
        "I" => request.include_folder(value),
        "T" => {
            let (stage, model) = profile(value).ok_or_else(|| invalid("-T", value))?;
            flags.stage = Some(stage);
            request.hlsl(|hlsl| hlsl.shader_model(model));
        }
        "HV" if value == "2018" => request.hlsl(|hlsl| hlsl.version(HlslVersion::V2018)),
        "HV" if value == "2021" => request.hlsl(|hlsl| hlsl.version(HlslVersion::V2021)),
        "encoding" if value == "utf8" => {}
        _ => return Err(unsupported(&format!("-{name} {value}"))),
    }
    Ok(())
}

fn spirv_flag<'a>(
    word: &str,
    name: &'a str,
    words: &mut Words<'a>,
    request: &mut Request,
    flags: &mut Flags<'a>,
) -> Usage {
    match name.split_once('=').unwrap_or((name, "")) {
        ("fspv-target-env", name) => flags.environment = Some(name),
        ("fspv-extension", extension) => {
            if extension == "SPV_EXT_demote_to_helper_invocation" {
                request.hlsl(|hlsl| hlsl.discard_demotes(true));
            }
            request.permitted_extensions.push(extension.into());
        }
        ("fspv-debug", "file" | "source" | "line" | "tool") => _ = flags.debug_info.get_or_insert(DebugInfo::Lines),
        ("fspv-debug", "vulkan" | "vulkan-with-source") => flags.debug_info = Some(DebugInfo::Full),
        ("fspv-entrypoint-name", name) => flags.entry_name = Some(name),
        ("fspv-flatten-resource-arrays", "") => request.hlsl(|hlsl| hlsl.flatten_resource_arrays(true)),
        ("fspv-preserve-bindings" | "fspv-preserve-interface", "") => request.target(|target| target.keep_unused(true)),
        ("fspv-reduce-load-size", "") => {}
        ("fvk-use-dx-layout", "") => request.hlsl(|hlsl| hlsl.packing(Packing::DirectX)),
        ("fvk-use-gl-layout", "") => request.hlsl(|hlsl| hlsl.packing(Packing::OpenGl)),
        ("fvk-use-scalar-layout", "") => request.hlsl(|hlsl| hlsl.packing(Packing::Scalar)),
        ("fvk-use-dx-position-w", "") => request.hlsl(|hlsl| hlsl.dx_position_w(true)),
        ("fvk-support-nonzero-base-instance", "") => request.hlsl(|hlsl| hlsl.dx_instance_id(true)),
        ("fvk-invert-y", "") => request.target(|target| target.flip_y(true)),
        ("fvk-auto-shift-bindings", "") => flags.shifts_automatic = true,
        ("fvk-bind-globals", "") => request.bindings.globals = Some((words.number(word)?, words.number(word)?)),
        (name, "") if let Some((registers, class)) = shifted(name) => {
            let amount = words.number(word)?;
            let set =
                words.next_if(|it| (it == "all").then_some(None)).map_or_else(|| words.number(word).map(Some), Ok)?;
            request.hlsl(|hlsl| hlsl.shift(registers, amount, set));
            request.bindings.shifts.push(Shift { class, amount, stage: None, set });
        }
        _ => return Err(unknown(word)),
    }
    Ok(())
}

fn shifted(name: &str) -> Option<(RegisterClass, Class)> {
    Some(match name {
        "fvk-b-shift" => (RegisterClass::B, Class::UniformBuffer),
        "fvk-t-shift" => (RegisterClass::T, Class::Texture),
        "fvk-s-shift" => (RegisterClass::S, Class::Sampler),
        "fvk-u-shift" => (RegisterClass::U, Class::UnorderedAccess),
        _ => return None,
    })
}

/// The stage and model of `ps_6_0`. DXC raises older models to 6.0, and a newer one has all of the newest here.
fn profile(word: &str) -> Option<(Option<Stage>, ShaderModel)> {
    let (kind, model) = word.split_once('_')?;
    let stage = match kind {
        "lib" => None,
        "vs" | "hs" | "ds" | "gs" | "ps" | "cs" | "as" | "ms" => Stage::from_name(kind),
        _ => return None,
    };
    let is_newer = model.strip_prefix("6_").is_some_and(|minor| minor == "x" || minor.parse::<u8>().is_ok());
    let model = named(SHADER_MODELS, &model.replace('_', ".")).or(is_newer.then_some(ShaderModel::V6_8))?;
    Some((stage, model.max(ShaderModel::V6_0)))
}

impl Flags<'_> {
    fn finish(mut self, request: &mut Request, only_input: Option<&str>) -> Usage {
        // The older spelling is `-P OUTPUT`.
        if let Some(position) = self.preprocesses.filter(|&at| at < self.inputs.len() && self.inputs.len() == 2) {
            self.preprocessed = Some(self.inputs.remove(position));
        }
        let input = match (only_input, &self.inputs[..]) {
            (Some(input), _) | (_, &[input]) => input,
            (_, []) => return Err("no input file".into()),
            (_, several) => return Err(format!("there can be one input, not `{}`", several.join("`, `"))),
        };
        if !self.is_for_spirv {
            return Err("Shadewright writes SPIR-V, so pass `-spirv`; Direct3D's bytecode still needs DXC".into());
        }
        if self.preprocesses.is_some() || self.only_lists {
            request.step = Step::Preprocess;
        } else if self.stage.is_none() {
            return Err("the target profile is missing; pass `-T`".into());
        } else if only_input.or(self.object).or(self.header).is_none() {
            return Err("Shadewright prints no assembly, so name an output with `-Fo` or `-Fh`".into());
        }
        match self.environment {
            None => {}
            Some("vulkan1.1spirv1.4") => {
                request.target(|it| it.environment(Environment::Vulkan1_1).spirv_version(SpirvVersion::V1_4))
            }
            Some("universal1.5") => request.environment(Environment::Vulkan1_2),
            Some(name) => request.environment(vulkan(name).ok_or_else(|| invalid("-fspv-target-env", name))?),
        }
        let debug_info = self.debug_info.unwrap_or_default();
        request.target(|target| target.optimize(!self.skips_optimizer).debug_info(debug_info));
        if !request.permitted_extensions.is_empty() {
            request.permitted_extensions.extend(NEED_NO_PERMISSION.map(String::from));
            if debug_info == DebugInfo::Full {
                request.permitted_extensions.push("SPV_KHR_non_semantic_info".into());
            }
        }
        if !self.shifts_automatic {
            request.bindings.shifts.clear();
        }
        request.jobs.push(self.job(input)?);
        Ok(())
    }

    fn job(&self, input: &str) -> Usage<Job> {
        let mut job = Job::new(input, Language::Hlsl, self.stage.flatten());
        let entry = self.entry.unwrap_or("main");
        job.entry = job.stage.map(|_| entry.into());
        job.entry_name = self.entry_name.map(String::from);
        let renamed = |path: &str, extension| Path::new(path).with_extension(extension).to_string_lossy().into_owned();
        let target = self.object.or(self.header).unwrap_or(input);
        if self.only_lists || self.also_lists || self.rule_file.is_some() {
            let default = if self.only_lists { "-".into() } else { renamed(target, "d") };
            let file = self.rule_file.map_or(default, String::from);
            job.rule = Some(Rule { file, target: target.into(), is_spelt: false });
        }
        if self.preprocesses.is_some() {
            let output = self.preprocessed.or(self.object).map_or_else(|| renamed(input, "i"), String::from);
            job.outputs.push((output, Form::Plain));
        } else if !self.only_lists {
            job.outputs.extend(self.object.map(|path| (path.into(), Form::Plain)));
            if let Some(path) = self.header {
                let name = identifier(&self.array_name.map_or_else(|| format!("g_{entry}"), String::from))?;
                job.outputs.push((path.into(), Form::ByteArray(name)));
            }
        }
        Ok(job)
    }
}
