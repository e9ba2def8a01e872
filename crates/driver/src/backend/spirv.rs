//! SPIR-V as a target.

use shadewright_base::Diagnostics;
use shadewright_interface::{Choices, Host};
use shadewright_ir::Module;
use shadewright_passes::Stop;
use shadewright_spirv as spirv;

use super::Backend;
use crate::{Api, Code, DebugInfo, Target, debug_verify};

pub(super) struct SpirV(spirv::Options);

impl SpirV {
    pub(super) fn new(module: &Module, target: &Target) -> Self {
        Self(spirv::Options {
            version: spirv::Version(target.spirv_version.0, target.spirv_version.1),
            names: target.debug_info != DebugInfo::None,
            debug_info: target.debug_info >= DebugInfo::Lines,
            lines_only: target.debug_info == DebugInfo::Lines,
            keep_unused: target.keeps_unused(module),
            makes_phis: target.optimize,
            is_for_opengl: target.api == Some(Api::OpenGl),
        })
    }
}

impl Backend for SpirV {
    fn host(&self) -> Host {
        if self.0.is_for_opengl { Host::OpenGlSpirV } else { Host::Vulkan }
    }

    fn settle(&self, module: &mut Module, diagnostics: &mut Diagnostics) -> Result<(), Stop> {
        spirv::settle(module, &self.0, diagnostics)
    }

    fn write(
        &self,
        module: &mut Module,
        choices: Option<&mut Choices>,
        diagnostics: &mut Diagnostics,
    ) -> Result<Code, Stop> {
        spirv::raise(module, &self.0, diagnostics)?;
        Stop::if_refused(diagnostics)?;
        debug_verify(module, "the passes for SPIR-V");
        spirv::write(module, &self.0, choices, diagnostics).map(Code::Words).ok_or(Stop::Refused)
    }
}
