//! GLSL as a target, and the version and API that it has by default.

use shadewright_base::{Diagnostics, Span};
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
        glsl::write(module, &self.0, choices, diagnostics).map(Code::Text).ok_or(Stop::Refused)
    }
}
