//! One face for all targets: each turns the caller's options into its writer's, and runs that writer's steps.

#[cfg(feature = "glsl-out")]
mod glsl;
#[cfg(feature = "hlsl-out")]
mod hlsl;
mod ir;
#[cfg(feature = "spv-out")]
mod spirv;
#[cfg(feature = "wgsl-out")]
mod wgsl;

use shadewright_base::{Diagnostics, Span};
use shadewright_interface::{Choices, Host};
use shadewright_ir::Module;
use shadewright_passes::Stop;

use crate::{Code, Language, Target, UniformBlocks};

const BLOCKS_STAY: &str = "only in GLSL for OpenGL can uniform blocks be flattened or become plain uniforms";

pub(crate) trait Backend {
    fn host(&self) -> Host;

    /// Gives the module the resources and numbers that its host will see. Reflection and the linker look at it then.
    fn settle(&self, module: &mut Module, diagnostics: &mut Diagnostics) -> Result<(), Stop>;

    /// Runs the other passes on a settled module, and prints it.
    fn write(
        &self,
        module: &mut Module,
        choices: Option<&mut Choices>,
        diagnostics: &mut Diagnostics,
    ) -> Result<Code, Stop>;
}

/// The backend for a module, unless `diagnostics` has or gains an error.
#[cfg_attr(not(any(feature = "glsl-out", feature = "spv-out")), expect(unused_variables))]
pub(crate) fn choose(module: &Module, target: &Target, diagnostics: &mut Diagnostics) -> Option<Box<dyn Backend>> {
    if let Some(feature) = target.missing_feature() {
        diagnostics.error(Span::NONE, format!("{feature} is not supported yet"));
    }
    if target.uniform_blocks != UniformBlocks::Keep && target.language != Language::Glsl {
        diagnostics.error(Span::NONE, BLOCKS_STAY);
    }
    match target.language {
        _ if diagnostics.has_errors() => None,
        Language::Ir => Some(Box::new(ir::Ir::new(target))),
        #[cfg(feature = "glsl-out")]
        Language::Glsl => Some(Box::new(glsl::Glsl::new(module, target, diagnostics)?)),
        #[cfg(feature = "hlsl-out")]
        Language::Hlsl => Some(Box::new(hlsl::Hlsl::new(target))),
        #[cfg(feature = "spv-out")]
        Language::SpirV => Some(Box::new(spirv::SpirV::new(module, target))),
        #[cfg(feature = "wgsl-out")]
        Language::Wgsl => Some(Box::new(wgsl::Wgsl::new(target))),
        #[allow(unreachable_patterns, reason = "it is reached only where a feature is off")]
        language => {
            let feature = if language == Language::SpirV { "spv".into() } else { language.name().to_lowercase() };
            diagnostics
                .error(Span::NONE, format!("writing {} needs the Cargo feature `{feature}-out`", language.name()));
            None
        }
    }
}

/// The target with what it leaves open chosen alike for all stages of a pipeline.
#[cfg_attr(not(feature = "glsl-out"), expect(unused_variables))]
pub(crate) fn for_pipeline(modules: &[Module], target: &Target) -> Target {
    match target.language {
        #[cfg(feature = "glsl-out")]
        Language::Glsl => glsl::for_pipeline(modules, target),
        _ => target.clone(),
    }
}
