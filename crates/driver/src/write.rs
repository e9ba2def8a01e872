//! From a valid module to the code of a target.

use std::borrow::Cow;

use shadewright_base::Diagnostics;
use shadewright_interface::Choices;
use shadewright_ir::{Flags, Module};
use shadewright_passes::{Audience, ClipSpace, change_clip_space, correct_access, optimize};

use crate::backend::{self, Backend};
use crate::{Api, Language, debug, debug_verify};

/// How much of the source the output tells of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DebugInfo {
    None,
    Names,
    Lines,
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
    pub(crate) fn missing_feature(&self) -> Option<String> {
        Some(match (self.language, self.debug_info) {
            (Language::Glsl | Language::Hlsl | Language::Wgsl, DebugInfo::Lines | DebugInfo::Full) => {
                format!("debug information in {}", self.language.name())
            }
            _ => return None,
        })
    }

    fn audience(&self) -> Audience {
        match (self.language, self.debug_info) {
            (Language::Glsl | Language::Hlsl | Language::Wgsl, _) => Audience::People,
            (_, DebugInfo::Full) => Audience::Debugger,
            _ => Audience::Driver,
        }
    }

    /// Hosts of GLSL build their layouts from what is declared, used or not.
    #[cfg(any(feature = "glsl-out", feature = "spv-out"))]
    pub(crate) fn keeps_unused(&self, module: &Module) -> bool {
        use shadewright_ir::Language::{Essl, Glsl, Spirv};

        // What one entry point of several does not use may be another's.
        let is_whole_spirv = matches!(module.language, Spirv { .. }) && module.entry_points.len() == 1;
        self.keep_unused || (!self.optimize && (is_whole_spirv || matches!(module.language, Glsl(_) | Essl(_))))
    }
}

/// Writes a module, unless `diagnostics` has or gains an error. A target's passes rewrite the module, so a borrowed one
/// is cloned for them.
pub fn write(module: &mut Cow<'_, Module>, target: &Target, diagnostics: &mut Diagnostics) -> Option<Code> {
    let backend = backend::choose(module, target, diagnostics)?;
    settle(module.to_mut(), &*backend, target, diagnostics)?;
    finish(module.to_mut(), &*backend, target, None, diagnostics)
}

/// The first half of writing. After it, the module has the resources and numbers that its host will see.
pub(crate) fn settle(
    module: &mut Module,
    backend: &dyn Backend,
    target: &Target,
    diagnostics: &mut Diagnostics,
) -> Option<()> {
    if target.clip_space != ClipSpace::default() {
        change_clip_space(module, target.clip_space, diagnostics).map_err(|stop| stop.report(diagnostics)).ok()?;
    }
    (!diagnostics.has_errors()).then_some(())?;
    if target.trusts_indices {
        module.insts.iter_mut().for_each(|inst| inst.flags -= Flags::CHECKED);
    }
    if module.is_unchecked() && matches!(target.language, Language::Glsl | Language::Hlsl | Language::Wgsl) {
        correct_access(module);
    }
    if target.debug_info == DebugInfo::None && target.language != Language::SpirV {
        debug::strip_names(module);
    }
    backend.settle(module, diagnostics).map_err(|stop| stop.report(diagnostics)).ok()?;
    (!diagnostics.has_errors()).then_some(())?;
    // Every number has been given by now, so none depends on what the optimizer finds to be unused.
    if target.optimize {
        optimize(module, target.audience()).map_err(|too_large| diagnostics.push(too_large.into())).ok()?;
        debug_verify(module, "the optimizer");
    }
    Some(())
}

/// The second half.
pub(crate) fn finish(
    module: &mut Module,
    backend: &dyn Backend,
    target: &Target,
    choices: Option<&mut Choices>,
    diagnostics: &mut Diagnostics,
) -> Option<Code> {
    let is_remapped = target.debug_info >= DebugInfo::Lines && !target.path_map.is_empty();
    let paths = if is_remapped { debug::remap_paths(module, &target.path_map) } else { Vec::new() };
    let code = backend.write(module, choices, diagnostics).map_err(|stop| stop.report(diagnostics));
    // Diagnostics and dependencies name the real files.
    module.sources.files.iter_mut().zip(paths).for_each(|(file, path)| file.path = path);
    code.ok().filter(|_| !diagnostics.has_errors())
}
