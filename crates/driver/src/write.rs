//! From a valid module to the code of a target.

use std::borrow::Cow;

use shadewright_base::{Diagnostics, Span};
use shadewright_ir::text::{self, PrintOptions};
use shadewright_ir::{Flags, Module};
use shadewright_passes::{ClipSpace, change_clip_space};

use crate::{Api, Language, debug, not_supported};

/// How much of the source the output tells of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DebugInfo {
    None,
    Names,
    Full,
}

/// What becomes of uniform blocks in GLSL for OpenGL.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UniformBlocks {
    /// They stay, if the version has them.
    Keep,
    Plain,
    Flattened,
}

/// What to write, with every default chosen that does not depend on the module.
#[derive(Clone, Debug)]
pub struct Target {
    pub language: Language,
    pub api: Option<Api>,
    /// Major and minor.
    pub spirv_version: (u8, u8),
    /// The number after `#version`.
    pub glsl_version: Option<u32>,
    pub uniform_blocks: UniformBlocks,
    /// Major and minor.
    pub shader_model: Option<(u8, u8)>,
    pub read_only_views: bool,
    pub clip_space: ClipSpace,
    /// For WGSL: how far above its texture's binding a sampler is bound, and where push constants are.
    pub sampler_offset: u32,
    pub push_constants: (u32, u32),
    pub debug_info: DebugInfo,
    /// Prefixes of the paths in debug information, and what takes their place.
    pub path_map: Vec<(String, String)>,
    pub optimize: bool,
    pub keep_unused: bool,
    /// Whether the indices that WGSL keeps in bounds are taken on trust.
    pub trusts_indices: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Code {
    Words(Vec<u32>),
    Text(String),
}

impl Target {
    /// Whether GLSL that suits both APIs is to be read under OpenGL's rules.
    pub fn prefers_opengl(&self) -> bool {
        self.api.map_or(self.language == Language::Glsl, |api| api == Api::OpenGl)
    }

    /// What this asks for that is not built, if anything.
    fn missing_feature(&self) -> Option<String> {
        Some(match (self.language, self.debug_info) {
            _ if self.optimize => "optimization".into(),
            (Language::Glsl | Language::Hlsl | Language::Wgsl, DebugInfo::Full) => {
                format!("debug information in {}", self.language.name())
            }
            _ => return None,
        })
    }

    /// Hosts of GLSL build their layouts from what is declared, used or not.
    #[cfg(any(feature = "glsl-out", feature = "spv-out"))]
    fn keeps_unused(&self, module: &Module) -> bool {
        use shadewright_ir::Language::{Essl, Glsl, Spirv};

        // What one entry point of several does not use may be another's.
        let is_whole_spirv = matches!(module.language, Spirv { .. }) && module.entry_points.len() == 1;
        self.keep_unused || is_whole_spirv || matches!(module.language, Glsl(_) | Essl(_))
    }
}

/// Writes a module, unless `diagnostics` has or gains an error. A target's passes rewrite the module, so a borrowed one
/// is cloned for them.
pub fn write(module: &mut Cow<'_, Module>, target: &Target, diagnostics: &mut Diagnostics) -> Option<Code> {
    if let Some(feature) = target.missing_feature() {
        not_supported(&feature, diagnostics);
    }
    if target.uniform_blocks != UniformBlocks::Keep && target.language != Language::Glsl {
        diagnostics.error(Span::NONE, BLOCKS_STAY);
    }
    if target.clip_space != ClipSpace::default()
        && let Err(stop) = change_clip_space(module.to_mut(), target.clip_space, diagnostics)
    {
        stop.report(diagnostics);
    }
    if diagnostics.has_errors() {
        return None;
    }
    if target.trusts_indices {
        module.to_mut().insts.iter_mut().for_each(|inst| inst.flags -= Flags::CHECKED);
    }
    if target.debug_info == DebugInfo::None && target.language != Language::SpirV {
        debug::strip_names(module.to_mut());
    }
    if target.debug_info != DebugInfo::Full || target.path_map.is_empty() {
        return write_code(module, target, diagnostics);
    }
    let paths = debug::remap_paths(module.to_mut(), &target.path_map);
    let code = write_code(module, target, diagnostics);
    // Diagnostics and dependencies name the real files.
    module.to_mut().sources.files.iter_mut().zip(paths).for_each(|(file, path)| file.path = path);
    code
}

fn write_code(module: &mut Cow<'_, Module>, target: &Target, diagnostics: &mut Diagnostics) -> Option<Code> {
    let code = match target.language {
        // The text keeps only the bindings and locations that were explicit, so none is assigned.
        Language::Ir => {
            Code::Text(text::print(module, &PrintOptions { locations: target.debug_info == DebugInfo::Full }))
        }
        Language::Glsl => Code::Text(write_glsl(module.to_mut(), target, diagnostics)?),
        Language::Hlsl => Code::Text(write_hlsl(module.to_mut(), target, diagnostics)?),
        Language::Wgsl => Code::Text(write_wgsl(module.to_mut(), target, diagnostics)?),
        _ => Code::Words(write_spirv(module.to_mut(), target, diagnostics)?),
    };
    (!diagnostics.has_errors()).then_some(code)
}

const BLOCKS_STAY: &str = "only in GLSL for OpenGL can uniform blocks be flattened or become plain uniforms";

#[cfg(feature = "spv-out")]
fn write_spirv(module: &mut Module, target: &Target, diagnostics: &mut Diagnostics) -> Option<Vec<u32>> {
    use shadewright_spirv as spirv;

    let options = spirv::Options {
        version: spirv::Version(target.spirv_version.0, target.spirv_version.1),
        names: target.debug_info != DebugInfo::None,
        debug_info: target.debug_info == DebugInfo::Full,
        keep_unused: target.keeps_unused(module),
        is_for_opengl: target.api == Some(Api::OpenGl),
    };
    spirv::raise(module, &options, diagnostics);
    if diagnostics.has_errors() {
        return None;
    }
    crate::debug_verify(module, "the passes for SPIR-V");
    spirv::write(module, &options, diagnostics)
}

#[cfg(not(feature = "spv-out"))]
fn write_spirv(_: &mut Module, _: &Target, diagnostics: &mut Diagnostics) -> Option<Vec<u32>> {
    diagnostics.error(Span::NONE, "writing SPIR-V needs the Cargo feature `spv-out`");
    None
}

#[cfg(feature = "hlsl-out")]
fn write_hlsl(module: &mut Module, target: &Target, diagnostics: &mut Diagnostics) -> Option<String> {
    use shadewright_hlsl as hlsl;

    let options = hlsl::WriteOptions {
        model: target.shader_model.map(|(major, minor)| hlsl::ShaderModel(major, minor)),
        read_only_views: target.read_only_views,
        keep_unused: target.keep_unused,
    };
    let buffers = hlsl::raise(module, &options, diagnostics)?;
    crate::debug_verify(module, "the passes for HLSL");
    hlsl::write(module, &buffers, &options, diagnostics)
}

#[cfg(not(feature = "hlsl-out"))]
fn write_hlsl(_: &mut Module, _: &Target, diagnostics: &mut Diagnostics) -> Option<String> {
    diagnostics.error(Span::NONE, "writing HLSL needs the Cargo feature `hlsl-out`");
    None
}

#[cfg(feature = "glsl-out")]
fn write_glsl(module: &mut Module, target: &Target, diagnostics: &mut Diagnostics) -> Option<String> {
    use shadewright_glsl as glsl;

    let (version, api) = glsl_dialect(module, target);
    if api == glsl::Api::Vulkan && !version.suits_vulkan() {
        diagnostics.error(Span::NONE, format!("Vulkan has no GLSL {version}; its versions start at 140 and 310 es"));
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
    let options = glsl::WriteOptions { version, api, is_compatibility, keep_unused: target.keeps_unused(module) };
    glsl::raise(module, &options, blocks, diagnostics);
    if diagnostics.has_errors() {
        return None;
    }
    crate::debug_verify(module, "the passes for GLSL");
    glsl::write(module, &options, diagnostics)
}

/// The version and API to write. Where the target leaves them open, they stay the source's.
#[cfg(feature = "glsl-out")]
fn glsl_dialect(module: &Module, target: &Target) -> (shadewright_glsl::Version, shadewright_glsl::Api) {
    use shadewright_glsl::{self as glsl, Version};
    use shadewright_ir::Language::{Essl, Glsl};

    let own = match module.language {
        Glsl(number) | Essl(number) => Version::from_number(number),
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

#[cfg(not(feature = "glsl-out"))]
fn write_glsl(_: &mut Module, _: &Target, diagnostics: &mut Diagnostics) -> Option<String> {
    diagnostics.error(Span::NONE, "writing GLSL needs the Cargo feature `glsl-out`");
    None
}

#[cfg(feature = "wgsl-out")]
fn write_wgsl(module: &mut Module, target: &Target, diagnostics: &mut Diagnostics) -> Option<String> {
    use shadewright_wgsl as wgsl;

    let &Target { sampler_offset, push_constants, keep_unused, .. } = target;
    let options = wgsl::WriteOptions { sampler_offset, push_constants, keep_unused };
    wgsl::raise(module, &options, diagnostics);
    if diagnostics.has_errors() {
        return None;
    }
    crate::debug_verify(module, "the passes for WGSL");
    wgsl::write(module, &options, diagnostics)
}

#[cfg(not(feature = "wgsl-out"))]
fn write_wgsl(_: &mut Module, _: &Target, diagnostics: &mut Diagnostics) -> Option<String> {
    diagnostics.error(Span::NONE, "writing WGSL needs the Cargo feature `wgsl-out`");
    None
}
