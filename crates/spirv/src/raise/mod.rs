//! The passes that bring a module into the form that the writer prints, in their order.

mod memory_model;

use shadewright_base::Diagnostics;
use shadewright_ir::Module;
use shadewright_passes as passes;

use crate::{Options, Version};

/// Rewrites all that SPIR-V for Vulkan cannot say. It fails only if the module grows past the limit on instructions.
pub fn raise(module: &mut Module, options: &Options, diagnostics: &mut Diagnostics) {
    shadewright_interface::assign(module, diagnostics);
    if let Err(too_large) = run_passes(module, options) {
        diagnostics.push(too_large.into());
    }
}

fn run_passes(module: &mut Module, options: &Options) -> Result<(), passes::TooLarge> {
    passes::specialize_pointer_parameters(module)?;
    passes::copy_arguments(module)?;
    passes::index_through_variables(module)?;
    passes::expand_comparisons(module)?;
    passes::split_matrix_operations(module)?;
    if options.version < Version(1, 4) {
        passes::split_matrix_selects(module)?;
    }
    passes::compute_in_32_bits(module)?;
    // These come last, to reach the instructions that the others make.
    passes::spread_non_uniform(module);
    passes::spread_precise(module);
    memory_model::adopt_if_needed(module);
    Ok(())
}
