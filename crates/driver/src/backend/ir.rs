//! The text IR as a target.

use shadewright_base::Diagnostics;
use shadewright_interface::{Choices, Host};
use shadewright_ir::Module;
use shadewright_ir::text::{self, PrintOptions};
use shadewright_passes::Stop;

use super::Backend;
use crate::{Code, DebugInfo, Target};

pub(super) struct Ir(PrintOptions);

impl Ir {
    pub(super) fn new(target: &Target) -> Self {
        Self(PrintOptions { locations: target.debug_info >= DebugInfo::Lines })
    }
}

impl Backend for Ir {
    fn host(&self) -> Host {
        Host::Vulkan
    }

    /// The text keeps only the bindings and locations that were explicit, so none is assigned.
    fn settle(&self, _: &mut Module, _: &mut Diagnostics) -> Result<(), Stop> {
        Ok(())
    }

    fn write(&self, module: &mut Module, _: Option<&mut Choices>, _: &mut Diagnostics) -> Result<Code, Stop> {
        Ok(Code::Text(text::print(module, &self.0)))
    }
}
