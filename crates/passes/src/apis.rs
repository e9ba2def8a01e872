//! What every target of an API does first, whatever its language.

use shadewright_base::Diagnostics;
use shadewright_interface as interface;
use shadewright_ir::{Module, Space};

use crate::opengl::{
    buffer_atomic_counters, declare_fragment_outputs, gather_loose_uniforms, remove_fixed_function, split_out_handles,
    use_vulkan_builtins,
};
use crate::rewrite::TooLarge;
use crate::vulkan::{combine_samplers, use_opengl_builtins};

/// Why a list of passes stopped. The module is then of no further use.
#[derive(Clone, Copy, Debug)]
pub enum Stop {
    TooLarge(TooLarge),
    /// An error has been reported.
    Refused,
}

impl From<TooLarge> for Stop {
    fn from(too_large: TooLarge) -> Self {
        Self::TooLarge(too_large)
    }
}

impl Stop {
    /// Stops if a pass has reported an error.
    pub fn if_refused(diagnostics: &Diagnostics) -> Result<(), Stop> {
        if diagnostics.has_errors() { Err(Self::Refused) } else { Ok(()) }
    }

    pub fn report(self, diagnostics: &mut Diagnostics) {
        if let Self::TooLarge(too_large) = self {
            diagnostics.push(too_large.into());
        }
    }
}

/// Removes what only OpenGL has, and numbers all that Vulkan needs numbered.
pub fn prepare_for_vulkan(module: &mut Module, diagnostics: &mut Diagnostics) -> Result<(), Stop> {
    remove_fixed_function(module, diagnostics)?;
    Stop::if_refused(diagnostics)?;
    declare_fragment_outputs(module);
    use_vulkan_builtins(module)?;
    split_out_handles(module, diagnostics)?;
    Stop::if_refused(diagnostics)?;
    gather_loose_uniforms(module, diagnostics)?;
    buffer_atomic_counters(module, diagnostics)?;
    Stop::if_refused(diagnostics)?;
    if module.api_is_opengl {
        module.globals.iter_mut().filter(|it| it.space == Space::Handle).for_each(|it| it.io.location = None);
        interface::opengl::merge_binding_kinds(module, diagnostics);
    }
    interface::assign(module, diagnostics);
    Stop::if_refused(diagnostics)
}

/// Removes the samplers, built-in variables and sets that only Vulkan has. Blocks are left to the target.
pub fn prepare_for_opengl(
    module: &mut Module,
    has_base_instance: bool,
    diagnostics: &mut Diagnostics,
) -> Result<(), Stop> {
    use_opengl_builtins(module, has_base_instance)?;
    if !module.api_is_opengl {
        split_out_handles(module, diagnostics)?;
        Stop::if_refused(diagnostics)?;
        combine_samplers(module, diagnostics)?;
        interface::opengl::flatten_sets(module, diagnostics);
    }
    Stop::if_refused(diagnostics)
}
