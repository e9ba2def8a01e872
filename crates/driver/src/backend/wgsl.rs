//! WGSL as a target.

use shadewright_base::Diagnostics;
use shadewright_interface::{Choices, Host};
use shadewright_ir::Module;
use shadewright_passes::Stop;
use shadewright_wgsl as wgsl;

use super::Backend;
use crate::{Code, Target, debug_verify};

pub(super) struct Wgsl(wgsl::WriteOptions);

impl Wgsl {
    pub(super) fn new(&Target { sampler_offset, push_constants, keep_unused, .. }: &Target) -> Self {
        Self(wgsl::WriteOptions { sampler_offset, push_constants, keep_unused })
    }
}

impl Backend for Wgsl {
    fn host(&self) -> Host {
        Host::WebGpu
    }

    fn settle(&self, module: &mut Module, diagnostics: &mut Diagnostics) -> Result<(), Stop> {
        wgsl::settle(module, &self.0, diagnostics)
    }

    fn write(
        &self,
        module: &mut Module,
        choices: Option<&mut Choices>,
        diagnostics: &mut Diagnostics,
    ) -> Result<Code, Stop> {
        wgsl::raise(module, &self.0, diagnostics)?;
        Stop::if_refused(diagnostics)?;
        debug_verify(module, "the passes for WGSL");
        wgsl::write(module, &self.0, choices, diagnostics).map(Code::Text).ok_or(Stop::Refused)
    }
}
