//! What a tool's arguments ask for, in terms that are the same for all tools.

use shadewright::{Api, Environment, GlslVersion, HlslOptions, Language, Stage, Target};
use shadewright_options::library_path;

use crate::Tool;
use crate::bindings::Bindings;
use crate::forms::Form;
use crate::messages::Messages;

pub(crate) struct Request {
    pub(crate) tool: Tool,
    pub(crate) step: Step,
    /// There is at least one.
    pub(crate) jobs: Vec<Job>,
    pub(crate) defines: Vec<(String, String)>,
    pub(crate) include_folders: Vec<String>,
    pub(crate) api: Api,
    pub(crate) preamble: Vec<String>,
    /// Overrides `#version`.
    pub(crate) glsl_version: Option<GlslVersion>,
    /// Counts if there is no `#version`.
    pub(crate) default_glsl_version: Option<GlslVersion>,
    pub(crate) hlsl: HlslOptions,
    pub(crate) target: Target,
    pub(crate) bindings: Bindings,
    /// The only extensions of SPIR-V that the output may use, unless there are none.
    pub(crate) permitted_extensions: Vec<String>,
    pub(crate) messages: Messages,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Step {
    Preprocess,
    /// Gives a verdict on each shader, which may be one part of a stage.
    Check,
    /// Gives a verdict on each as a whole stage.
    CheckWhole,
    Compile,
}

/// One shader, and the files that are made of it. The path `-` is standard input or output.
#[derive(Clone)]
pub(crate) struct Job {
    pub(crate) input: String,
    pub(crate) language: Language,
    pub(crate) stage: Option<Stage>,
    pub(crate) entry: Option<String>,
    /// What the entry point is called in the output, if not as in the source.
    pub(crate) entry_name: Option<String>,
    pub(crate) outputs: Vec<(String, Form)>,
    pub(crate) rule: Option<Rule>,
}

/// A rule for a dependency file.
#[derive(Clone)]
pub(crate) struct Rule {
    pub(crate) file: String,
    pub(crate) target: String,
    /// Whether the target is already in Make's syntax.
    pub(crate) is_spelt: bool,
}

impl Request {
    /// With the defaults that all the tools share.
    pub(crate) fn new(tool: Tool) -> Self {
        Self {
            tool,
            step: Step::Compile,
            jobs: Vec::new(),
            defines: Vec::new(),
            include_folders: Vec::new(),
            api: Api::Vulkan,
            preamble: Vec::new(),
            glsl_version: None,
            default_glsl_version: None,
            hlsl: HlslOptions::new(),
            target: Target::spirv().environment(Environment::Vulkan1_0),
            bindings: Bindings::default(),
            permitted_extensions: Vec::new(),
            messages: Messages::default(),
        }
    }

    /// Takes `NAME[=VALUE]`. A later definition takes the place of an earlier one.
    pub(crate) fn define(&mut self, text: &str, default: &str) {
        let (name, value) = text.split_once('=').unwrap_or((text, default));
        self.undefine(name);
        self.defines.push((name.into(), value.into()));
    }

    pub(crate) fn undefine(&mut self, name: &str) {
        self.defines.retain(|(defined, _)| defined != name);
    }

    pub(crate) fn include_folder(&mut self, folder: &str) {
        self.include_folders.push(library_path(folder.as_ref()).into());
    }

    pub(crate) fn environment(&mut self, environment: Environment) {
        self.api = if environment == Environment::OpenGl { Api::OpenGl } else { Api::Vulkan };
        self.target(|target| target.environment(environment));
    }

    pub(crate) fn target(&mut self, change: impl FnOnce(Target) -> Target) {
        self.target = change(self.target.clone());
    }

    pub(crate) fn hlsl(&mut self, change: impl FnOnce(HlslOptions) -> HlslOptions) {
        self.hlsl = change(std::mem::take(&mut self.hlsl));
    }
}

impl Job {
    pub(crate) fn new(input: &str, language: Language, stage: Option<Stage>) -> Self {
        Self { input: input.into(), language, stage, entry: None, entry_name: None, outputs: Vec::new(), rule: None }
    }
}
