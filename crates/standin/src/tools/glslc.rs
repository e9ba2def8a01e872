//! The arguments of shaderc's `glslc`.

use std::path::Path;

use shadewright::{Api, DebugInfo, Environment, GlslVersion, HlslVersion, Language, Stage};
use shadewright_options::{GLSL_VERSIONS, named};

use super::{Parsed, VERSION, language_of, spirv_version, vulkan};
use crate::Tool;
use crate::bindings::{Class, Shift};
use crate::forms::Form;
use crate::request::{Job, Request, Rule, Step};
use crate::words::{Usage, Words, invalid, unknown, unsupported};

/// What the request cannot be told until all arguments are known, or that counts only for the inputs after it.
#[derive(Default)]
struct Flags<'a> {
    language: Option<Language>,
    stage: Option<Stage>,
    entry: Option<&'a str>,
    /// `-c`: each input has an output of its own.
    is_separate: bool,
    output: Option<&'a str>,
    form: Option<Form>,
    optimizes: bool,
    debugs: bool,
    /// `-M` and `-MD`.
    only_lists: bool,
    also_lists: bool,
    rule_file: Option<&'a str>,
    rule_target: Option<&'a str>,
    /// A flag that holds for HLSL anyway, and is not supported for GLSL.
    only_for_hlsl: Option<&'a str>,
}

pub(super) fn parse(mut words: Words<'_>) -> Usage<Parsed> {
    let (mut request, mut flags) = (Request::new(Tool::Glslc), Flags::default());
    request.hlsl(|hlsl| hlsl.version(HlslVersion::V2018));
    request.bindings.shifts_stated = true;
    while let Some(word) = words.next() {
        match word {
            "-h" | "--help" => return Ok(Parsed::Answer(include_str!("../../help/glslc.txt").into())),
            "--version" => return Ok(Parsed::Answer(format!("{VERSION}, standing in for glslc\n"))),
            _ if word.starts_with("-f") => language_flag(word, &mut words, &mut request, &mut flags)?,
            _ if word.starts_with('-') && word != "-" => flag(word, &mut words, &mut request, &mut flags)?,
            _ if words.only_input.is_none() => request.jobs.push(flags.job(word)?),
            _ => {}
        }
    }
    request.jobs.extend(words.only_input.map(|path| flags.job(path)).transpose()?);
    flags.finish(&mut request)?;
    Ok(Parsed::Request(request.into()))
}

fn flag<'a>(word: &'a str, words: &mut Words<'a>, request: &mut Request, flags: &mut Flags<'a>) -> Usage {
    match word {
        "-c" => flags.is_separate = true,
        "-E" => request.step = Step::Preprocess,
        "-g" => flags.debugs = true,
        "-O" | "-Os" | "-O0" => flags.optimizes = word != "-O0",
        "-w" => request.messages.hides_warnings = true,
        "-Werror" => request.messages.warnings_are_errors = true,
        "-M" | "-MM" => flags.only_lists = true,
        "-MD" => flags.also_lists = true,
        "-mfmt=bin" => flags.form = None,
        "-mfmt=c" => flags.form = Some(Form::Initializer),
        "-mfmt=num" => flags.form = Some(Form::Numbers),
        "-S" | "--show-limits" => return Err(unsupported(word)),
        _ if let Some(rest) = word.strip_prefix("-MF") => flags.rule_file = Some(words.joined_or_next("-MF", rest)?),
        _ if let Some(rest) = word.strip_prefix("-MT") => flags.rule_target = Some(words.joined_or_next("-MT", rest)?),
        _ if let Some(rest) = word.strip_prefix("-o") => flags.output = Some(words.joined_or_next("-o", rest)?),
        _ if let Some(rest) = word.strip_prefix("-D") => request.define(words.joined_or_next("-D", rest)?, ""),
        _ if let Some(rest) = word.strip_prefix("-I") => request.include_folder(words.joined_or_next("-I", rest)?),
        _ if let Some(rest) = word.strip_prefix("-x") => {
            let name = words.joined_or_next("-x", rest)?;
            let language = named(&[("glsl", Language::Glsl), ("hlsl", Language::Hlsl)], name);
            flags.language = Some(language.ok_or_else(|| invalid("-x", name))?);
        }
        _ if let Some(name) = word.strip_prefix("-std=") => {
            request.glsl_version = Some(glsl_version(name).ok_or_else(|| invalid("-std", name))?);
        }
        _ if let Some(name) = word.strip_prefix("--target-env=") => request.environment(match name {
            "vulkan" => Environment::Vulkan1_0,
            "opengl" | "opengl4.5" => Environment::OpenGl,
            _ => vulkan(name).ok_or_else(|| invalid("--target-env", name))?,
        }),
        _ if let Some(name) = word.strip_prefix("--target-spv=") => {
            let version = spirv_version("spv", name).ok_or_else(|| invalid("--target-spv", name))?;
            request.target(|target| target.spirv_version(version));
        }
        _ => return Err(unknown(word)),
    }
    Ok(())
}

/// The flags that start with `-f`.
fn language_flag<'a>(word: &'a str, words: &mut Words<'a>, request: &mut Request, flags: &mut Flags<'a>) -> Usage {
    match word {
        "-fauto-bind-uniforms" => request.bindings.prefers_used = true,
        "-fauto-map-locations" => {}
        "-fhlsl-iomap" => request.bindings.is_by_register = true,
        "-fhlsl-16bit-types" => request.hlsl(|hlsl| hlsl.enable_16bit_types(true)),
        "-fhlsl-offsets" | "-fnan-clamp" => flags.only_for_hlsl = Some(word),
        "-finvert-y" => request.target(|target| target.flip_y(true)),
        "-fpreserve-bindings" => request.target(|target| target.keep_unused(true)),
        _ if let Some(name) = word.strip_prefix("-fentry-point=") => flags.entry = Some(name),
        _ if let Some(name) = word.strip_prefix("-fshader-stage=") => {
            flags.stage = Some(Stage::from_name(name).ok_or_else(|| invalid("-fshader-stage", name))?);
        }
        _ if let Some(class) = word.strip_suffix("-binding-base").and_then(|kind| class(&kind[2..])) => {
            let stage = words.next_if(Stage::from_name);
            request.bindings.shifts.push(Shift { class, amount: words.number(word)?, stage, set: None });
        }
        _ => return Err(unknown(word)),
    }
    Ok(())
}

fn class(kind: &str) -> Option<Class> {
    Some(match kind {
        "sampler" => Class::Sampler,
        "texture" => Class::Texture,
        "image" => Class::Image,
        "ubo" | "cbuffer" => Class::UniformBuffer,
        "ssbo" => Class::StorageBuffer,
        "uav" => Class::UnorderedAccess,
        _ => return None,
    })
}

/// `450`, `450core` or `310es`.
fn glsl_version(name: &str) -> Option<GlslVersion> {
    named(GLSL_VERSIONS, name.strip_suffix("core").unwrap_or(name))
}

/// What `-c` calls the output: in the current folder, with `.spv` after a stage's extension or in place of another.
fn own_output(input: &str) -> String {
    let name = Path::new(Path::new(input).file_name().unwrap_or_default());
    let names_stage = name.extension().is_some_and(|it| Stage::ALL.iter().any(|stage| it == stage.name()));
    if names_stage { name.with_added_extension("spv") } else { name.with_extension("spv") }.to_string_lossy().into()
}

impl Flags<'_> {
    fn job(&self, input: &str) -> Usage<Job> {
        if input.ends_with(".spvasm") {
            return Err("Shadewright does not read SPIR-V's assembly language".into());
        }
        let language = self.language.unwrap_or_else(|| language_of(input));
        let entry = (language == Language::Hlsl).then(|| self.entry.unwrap_or("main").into());
        Ok(Job { entry, ..Job::new(input, language, self.stage) })
    }

    fn finish(&self, request: &mut Request) -> Usage {
        if self.only_lists {
            (request.step, request.messages.hides_warnings) = (Step::Preprocess, true);
        }
        self.check(request)?;
        let debug_info = match (self.debugs, self.optimizes) {
            (true, _) => DebugInfo::Lines,
            (false, true) => DebugInfo::None,
            (false, false) => DebugInfo::Names,
        };
        request.target(|target| target.optimize(self.optimizes).debug_info(debug_info));
        if request.api == Api::OpenGl {
            request.define("GL_SPIRV", "100");
        }
        for job in &mut request.jobs {
            let (own, is_compiled) = (own_output(&job.input), request.step == Step::Compile);
            let default = if !is_compiled {
                "-"
            } else if self.is_separate {
                &own
            } else {
                "a.spv"
            };
            let (output, target) = (self.output.unwrap_or(default), self.output.unwrap_or(&own));
            let rule = |file: &str, target: &str| Rule {
                file: self.rule_file.unwrap_or(file).into(),
                target: self.rule_target.unwrap_or(target).into(),
                is_spelt: self.rule_target.is_some(),
            };
            if self.only_lists {
                job.rule = Some(rule(output, target));
            } else {
                job.rule = self.also_lists.then(|| rule(&format!("{target}.d"), target));
                job.outputs.push((output.into(), self.form.clone().unwrap_or(Form::Plain)));
            }
        }
        Ok(())
    }

    fn check(&self, request: &Request) -> Usage {
        let has_several = request.jobs.len() > 1;
        Err(match self.only_for_hlsl {
            _ if request.jobs.is_empty() => "no input files".into(),
            Some(flag) if request.jobs.iter().any(|job| job.language == Language::Glsl) => {
                unsupported(flag) + " for GLSL"
            }
            _ if has_several && request.step == Step::Compile && !self.is_separate => {
                "several inputs are not linked; compile each by itself with `-c`".into()
            }
            _ if has_several && self.output.or(self.rule_file).or(self.rule_target).is_some() => {
                "`-o`, `-MF` and `-MT` cannot serve several inputs".into()
            }
            _ if self.only_lists && self.also_lists => "`-M` and `-MD` exclude each other".into(),
            _ => return Ok(()),
        })
    }
}
