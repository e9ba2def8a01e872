//! The arguments of `glslang`, which was once called `glslangValidator`.

use shadewright::{Api, DebugInfo, Environment, GlslVersion, HlslVersion, Language, Stage};
use shadewright_options::{GLSL_VERSIONS, named};

use super::{Parsed, VERSION, identifier, language_of, spirv_version, vulkan};
use crate::Tool;
use crate::bindings::{Class, Shift};
use crate::forms::Form;
use crate::request::{Job, Request, Rule, Step};
use crate::words::{Usage, Words, invalid, unknown, unsupported};

/// The release whose flags these are, in its own notation. Builds compare it with the least that they need.
const RELEASE: &str = "11:16.6.0";

/// What the request cannot be told until all arguments are known.
#[derive(Default)]
struct Flags<'a> {
    inputs: Vec<&'a str>,
    is_hlsl: bool,
    stage: Option<Stage>,
    entry: Option<&'a str>,
    source_entry: Option<&'a str>,
    /// The API that SPIR-V is written for, if any is.
    client: Option<Api>,
    environment: Option<Environment>,
    links: bool,
    preprocesses: bool,
    assumes_desktop: bool,
    debug_info: DebugInfo,
    output: Option<&'a str>,
    form: Option<Form>,
    rule_file: Option<&'a str>,
    /// A flag that holds for HLSL anyway, and is not supported for GLSL.
    only_for_hlsl: Option<&'a str>,
}

pub(super) fn parse(mut words: Words<'_>) -> Usage<Parsed> {
    let (mut request, mut flags) = (Request::new(Tool::Glslang), Flags::default());
    request.hlsl(|hlsl| hlsl.version(HlslVersion::V2018));
    (request.bindings.shifts_stated, request.messages.names_inputs) = (true, true);
    while let Some(word) = words.next() {
        match word {
            "-h" | "--help" => return Ok(Parsed::Answer(include_str!("../../help/glslang.txt").into())),
            "-v" | "--version" => {
                return Ok(Parsed::Answer(format!(
                    "Glslang Version: {RELEASE}\n{VERSION} stands in for that release.\n"
                )));
            }
            "-dumpversion" | "-dumpfullversion" => return Ok(Parsed::Answer(format!("{RELEASE}\n"))),
            _ if word.starts_with("--") => long_flag(word, &mut words, &mut request, &mut flags)?,
            _ if word.starts_with('-') => short_flag(word, &mut words, &mut request, &mut flags)?,
            _ => flags.inputs.push(word),
        }
    }
    if let Some(path) = words.only_input {
        flags.inputs = vec![path];
    }
    flags.finish(&mut request)?;
    Ok(Parsed::Request(request.into()))
}

fn short_flag<'a>(word: &'a str, words: &mut Words<'a>, request: &mut Request, flags: &mut Flags<'a>) -> Usage {
    match word {
        "-V" | "-V100" => flags.client = Some(Api::Vulkan),
        "-G" | "-G100" => flags.client = Some(Api::OpenGl),
        "-D" => flags.is_hlsl = true,
        "-E" => flags.preprocesses = true,
        "-l" => flags.links = true,
        "-d" => flags.assumes_desktop = true,
        "-e" => flags.entry = Some(words.value(word)?),
        "-o" => flags.output = Some(words.value(word)?),
        "-S" => {
            let name = words.value(word)?;
            flags.stage = Some(Stage::from_name(name).ok_or_else(|| invalid(word, name))?);
        }
        "-x" => _ = flags.form.get_or_insert(Form::IndentedNumbers),
        "-O" | "-Os" | "-Od" => request.target(|target| target.optimize(word != "-Od")),
        "-g" if flags.debug_info == DebugInfo::Full => {}
        "-g" => flags.debug_info = DebugInfo::Lines,
        "-gV" | "-gVS" => flags.debug_info = DebugInfo::Full,
        "-g0" => flags.debug_info = DebugInfo::None,
        "-w" => request.messages.hides_warnings = true,
        "-s" => request.messages.is_silent = true,
        // They change no result.
        "-C" | "-r" | "-t" => {}
        "-H" | "-R" | "-c" | "-i" | "-m" | "-q" => return Err(unsupported(word)),
        _ if let Some(text) = word.strip_prefix("-D") => request.define(text, ""),
        _ if let Some(rest) = word.strip_prefix("-U") => request.undefine(words.joined_or_next("-U", rest)?),
        _ if let Some(rest) = word.strip_prefix("-I") => request.include_folder(words.joined_or_next("-I", rest)?),
        _ if let Some(rest) = word.strip_prefix("-P") => {
            request.preamble.push(words.joined_or_next("-P", rest)?.into())
        }
        _ => return Err(unknown(word)),
    }
    Ok(())
}

fn long_flag<'a>(word: &'a str, words: &mut Words<'a>, request: &mut Request, flags: &mut Flags<'a>) -> Usage {
    match &word[2..].to_ascii_lowercase()[..] {
        "d" | "define-macro" => request.define(words.value(word)?, ""),
        "u" | "undef-macro" => request.undefine(words.value(word)?),
        "p" | "preamble-text" => request.preamble.push(words.value(word)?.into()),
        "entry-point" => flags.entry = Some(words.value(word)?),
        "source-entrypoint" | "sep" => flags.source_entry = Some(words.value(word)?),
        "stdin" => flags.inputs.push("-"),
        "depfile" => flags.rule_file = Some(words.value(word)?),
        "variable-name" | "vn" => flags.form = Some(Form::WordArray(identifier(words.value(word)?)?)),
        "client" => {
            let name = words.value(word)?;
            let client = named(&[("vulkan100", Api::Vulkan), ("opengl100", Api::OpenGl)], name);
            flags.client = Some(client.ok_or_else(|| invalid(word, name))?);
        }
        "target-env" => match words.value(word)? {
            "opengl" => flags.client = Some(Api::OpenGl),
            name if let Some(vulkan) = vulkan(name) => {
                (flags.client, flags.environment) = (Some(Api::Vulkan), Some(vulkan))
            }
            name if let Some(version) = spirv_version("spirv", name) => request.target(|it| it.spirv_version(version)),
            name => return Err(invalid(word, name)),
        },
        "glsl-version" => {
            let name = words.value(word)?;
            request.glsl_version = Some(named(GLSL_VERSIONS, name).ok_or_else(|| invalid(word, name))?);
        }
        "invert-y" | "iy" => request.target(|target| target.flip_y(true)),
        "hlsl-dx-position-w" => request.hlsl(|hlsl| hlsl.dx_position_w(true)),
        "hlsl-enable-16bit-types" => request.hlsl(|hlsl| hlsl.enable_16bit_types(true)),
        "flatten-uniform-array" | "flatten-uniform-arrays" | "fua" => {
            request.hlsl(|it| it.flatten_resource_arrays(true))
        }
        "hlsl-offsets" | "nan-clamp" => flags.only_for_hlsl = Some(word),
        "hlsl-iomap" | "hlsl-iomapper" | "hlsl-iomapping" => request.bindings.is_by_register = true,
        "auto-map-binding" | "auto-map-bindings" | "amb" => request.bindings.prefers_used = true,
        "quiet" => request.messages.names_inputs = false,
        "suppress-warnings" => request.messages.hides_warnings = true,
        "error-column" => request.messages.has_columns = true,
        "absolute-path" => request.messages.has_whole_paths = true,
        // They change no result, or ask for what is always done.
        "auto-map-locations" | "aml" | "enhanced-msgs" | "keep-uncalled" | "ku" | "relaxed-errors" | "spirv-val" => {}
        "relax-set-binding-limits" => {}
        name if let Some(class) = class(name) => shifts(word, class, words, &mut request.bindings.shifts)?,
        _ => return Err(unknown(word)),
    }
    Ok(())
}

/// The class that a flag such as `--shift-ubo-binding` or `--sub` shifts.
fn class(name: &str) -> Option<Class> {
    let kind = name.strip_prefix("shift-").and_then(|it| it.trim_end_matches('s').strip_suffix("-binding"));
    Some(match kind.ok_or(name) {
        Ok("sampler") | Err("ssb") => Class::Sampler,
        Ok("texture") | Err("stb") => Class::Texture,
        Ok("combined-sampler") | Err("scsb") => Class::CombinedSampler,
        Ok("image") | Err("sib") => Class::Image,
        Ok("ubo" | "cbuffer") | Err("sub" | "scb") => Class::UniformBuffer,
        Ok("ssbo") | Err("sbb") => Class::StorageBuffer,
        Ok("uav") | Err("suavb") => Class::UnorderedAccess,
        Ok("as") | Err("sab") => Class::AccelerationStructure,
        _ => return None,
    })
}

/// Takes `[STAGE] AMOUNT`, or `[STAGE] AMOUNT SET [AMOUNT SET]...`.
fn shifts(flag: &str, class: Class, words: &mut Words<'_>, shifts: &mut Vec<Shift>) -> Usage {
    let number = |word: &str| word.parse().ok();
    let stage = words.next_if(Stage::from_name);
    shifts.push(Shift { class, amount: words.number(flag)?, stage, set: words.next_if(number) });
    while let Some(amount) = words.next_if(number) {
        shifts.push(Shift { class, amount, stage, set: Some(words.number(flag)?) });
    }
    Ok(())
}

impl Flags<'_> {
    fn finish(&self, request: &mut Request) -> Usage {
        request.step = match self.client {
            Some(_) if self.preprocesses => return Err("`-E` cannot be used with `-V` or `-G`".into()),
            Some(_) => Step::Compile,
            None if self.output.is_some() => return Err("no binary generation requested; pass `-V` or `-G`".into()),
            None if self.preprocesses => Step::Preprocess,
            None if self.links => Step::CheckWhole,
            None => Step::Check,
        };
        match self.client {
            Some(Api::Vulkan) => request.environment(self.environment.unwrap_or(Environment::Vulkan1_0)),
            _ => request.environment(Environment::OpenGl),
        }
        request.target(|target| target.debug_info(self.debug_info));
        if self.client == Some(Api::OpenGl) {
            request.define("GL_SPIRV", "100");
        }
        request.default_glsl_version = (self.client.is_none() && !self.assumes_desktop).then_some(GlslVersion::Es100);
        for input in &self.inputs {
            let job = self.job(input, request)?;
            if matches!(request.step, Step::Compile | Step::CheckWhole)
                && request.jobs.iter().any(|it| it.stage == job.stage)
            {
                return Err("Shadewright does not link several files into one stage; join them with `#include`".into());
            }
            request.jobs.push(job);
        }
        match request.jobs.len() {
            0 => Err("no input files".into()),
            2.. if self.output.is_some() => Err("`-o` cannot serve several stages".into()),
            _ => Ok(()),
        }
    }

    fn job(&self, input: &str, request: &Request) -> Usage<Job> {
        if input.ends_with(".conf") {
            return Err("Shadewright takes no file of limits".into());
        }
        let language = if self.is_hlsl { Language::Hlsl } else { language_of(input) };
        let stage = self.stage.or_else(|| Stage::from_path(input));
        let stage = stage.ok_or_else(|| format!("the stage of `{input}` is not known; pass `-S`"))?;
        let mut job = Job::new(input, language, Some(stage));
        match (language, self.only_for_hlsl) {
            (Language::Glsl, Some(flag)) => return Err(unsupported(flag) + " for GLSL"),
            (Language::Hlsl, _) if !request.preamble.is_empty() => return Err(unsupported("-P") + " for HLSL"),
            (Language::Hlsl, _) => job.entry = Some(self.source_entry.or(self.entry).unwrap_or("main").into()),
            _ => job.entry = self.source_entry.map(String::from),
        }
        job.entry_name = self.source_entry.and(self.entry).map(String::from);
        let output = self.output.map_or_else(|| format!("{}.spv", stage.name()), String::from);
        match request.step {
            Step::Preprocess => job.outputs.push(("-".into(), Form::Plain)),
            Step::Compile => {
                job.rule =
                    self.rule_file.map(|file| Rule { file: file.into(), target: output.clone(), is_spelt: false });
                job.outputs.push((output, self.form.clone().unwrap_or(Form::Plain)));
            }
            Step::Check | Step::CheckWhole => {}
        }
        Ok(job)
    }
}
