//! GLSL as a target, and the version and API that it has by default.

use shadewright_base::{Diagnostics, MemoryFiles, Severity, Span};
use shadewright_glsl::{self as glsl, Version};
use shadewright_interface::{Choices, Host};
use shadewright_ir::{Language, Module};
use shadewright_passes::Stop;

use super::{BLOCKS_STAY, Backend};
use crate::{Api, Code, Target, UniformBlocks, debug_verify};

pub(super) struct Glsl(glsl::WriteOptions, glsl::UniformBlocks);

impl Glsl {
    pub(super) fn new(module: &Module, target: &Target, diagnostics: &mut Diagnostics) -> Option<Self> {
        let (version, api) = dialect(module, target);
        if api == glsl::Api::Vulkan && !version.suits_vulkan() {
            diagnostics
                .error(Span::NONE, format!("Vulkan has no GLSL {version}; its versions start at 140 and 310 es"));
        } else if api == glsl::Api::Vulkan && target.uniform_blocks != UniformBlocks::Keep {
            diagnostics.error(Span::NONE, BLOCKS_STAY);
        }
        let blocks = match target.uniform_blocks {
            _ if diagnostics.has_errors() => return None,
            UniformBlocks::Keep => glsl::UniformBlocks::Keep,
            UniformBlocks::Plain => glsl::UniformBlocks::Plain,
            UniformBlocks::Flattened => glsl::UniformBlocks::Flattened,
        };
        let is_compatibility = api == glsl::Api::OpenGl && !version.is_es && glsl::needs_compatibility(module);
        Some(Self(
            glsl::WriteOptions { version, api, is_compatibility, keep_unused: target.keeps_unused(module) },
            blocks,
        ))
    }

    /// What was GLSL is written back on trust, which text that anyone may have edited must earn.
    fn read_back(&self, module: &Module, text: &str, diagnostics: &mut Diagnostics) {
        let entry = &module.entry_points[0];
        let input = glsl::Input { path: "", text, defines: &[], include_folders: &[], files: &MemoryFiles::default() };
        let options =
            glsl::Options { stage: Some(entry.stage), api: Some(self.0.api), is_unlinked: true, ..Default::default() };
        let mut faults = Diagnostics::default();
        glsl::read(&input, &options, &mut Module::default(), &mut faults, None);
        if let Some(fault) = faults.as_slice().iter().find(|it| it.severity == Severity::Error) {
            diagnostics.error(
                entry.span,
                format!("this module says that it was GLSL, but breaks a rule of that: {}", fault.message),
            );
        }
    }
}

/// The version and API to write. Where the target leaves them open, they stay the source's.
fn dialect(module: &Module, target: &Target) -> (Version, glsl::Api) {
    let own = match module.language {
        Language::Glsl(number) | Language::Essl(number) => Version::from_number(number),
        _ => None,
    };
    let version = match (target.glsl_version.and_then(Version::from_number), own) {
        (Some(asked), _) => asked,
        (None, Some(own)) if own.suits_vulkan() || target.api != Some(Api::Vulkan) => own,
        (None, Some(own)) if own.is_es => Version { number: 310, is_es: true },
        (None, _) => Version { number: 460, is_es: false },
    };
    let is_opengl = target.api.map_or(module.api_is_opengl || !version.suits_vulkan(), |api| api == Api::OpenGl);
    (version, if is_opengl { glsl::Api::OpenGl } else { glsl::Api::Vulkan })
}

/// One dialect for all stages of a pipeline: OpenGL's if any is, and the version of the GLSL stage that has the latest.
pub(super) fn for_pipeline(modules: &[Module], target: &Target) -> Target {
    let dialects = modules.iter().map(|module| (module.language, dialect(module, target)));
    let is_opengl = dialects.clone().any(|(_, (_, api))| api == glsl::Api::OpenGl);
    let own = dialects.filter(|(language, _)| matches!(language, Language::Glsl(_) | Language::Essl(_)));
    let latest = own.map(|(_, (version, _))| version).max_by_key(|version| (!version.is_es, version.number));
    let api = target.api.or(is_opengl.then_some(Api::OpenGl));
    Target { api, glsl_version: target.glsl_version.or(latest.map(|version| version.number)), ..target.clone() }
}

impl Backend for Glsl {
    fn host(&self) -> Host {
        if self.0.api == glsl::Api::OpenGl { Host::OpenGl } else { Host::Vulkan }
    }

    fn settle(&self, module: &mut Module, diagnostics: &mut Diagnostics) -> Result<(), Stop> {
        glsl::settle(module, &self.0, self.1, diagnostics)
    }

    fn write(
        &self,
        module: &mut Module,
        choices: Option<&mut Choices>,
        diagnostics: &mut Diagnostics,
    ) -> Result<Code, Stop> {
        glsl::raise(module, &self.0, diagnostics)?;
        Stop::if_refused(diagnostics)?;
        debug_verify(module, "the passes for GLSL");
        let text = glsl::write(module, &self.0, choices, diagnostics).ok_or(Stop::Refused)?;
        if module.is_from_text && matches!(module.language, Language::Glsl(_) | Language::Essl(_)) {
            self.read_back(module, &text, diagnostics);
        }
        Ok(Code::Text(text))
    }
}
