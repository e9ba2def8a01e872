//! HLSL as a target.

use shadewright_base::Diagnostics;
use shadewright_hlsl as hlsl;
use shadewright_interface::{Choices, Host};
use shadewright_ir::Module;
use shadewright_passes::Stop;

use super::Backend;
use crate::{Code, Target, debug_verify};

pub(super) struct Hlsl(hlsl::WriteOptions);

impl Hlsl {
    pub(super) fn new(target: &Target) -> Self {
        let &Target { read_only_views, keep_unused, .. } = target;
        let model = target.shader_model.map(|(major, minor)| hlsl::ShaderModel(major, minor));
        Self(hlsl::WriteOptions { model, read_only_views, keep_unused })
    }
}

impl Backend for Hlsl {
    fn host(&self) -> Host {
        Host::Direct3D { read_only_views: self.0.read_only_views }
    }

    fn settle(&self, module: &mut Module, diagnostics: &mut Diagnostics) -> Result<(), Stop> {
        hlsl::settle(module, &self.0, diagnostics)
    }

    fn write(
        &self,
        module: &mut Module,
        choices: Option<&mut Choices>,
        diagnostics: &mut Diagnostics,
    ) -> Result<Code, Stop> {
        let buffers = hlsl::raise(module, &self.0, diagnostics)?;
        debug_verify(module, "the passes for HLSL");
        hlsl::write(module, &buffers, &self.0, choices, diagnostics).map(Code::Text).ok_or(Stop::Refused)
    }
}
