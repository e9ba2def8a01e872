//! The passes that bring a module into the form that the writer prints, in their order.

mod entries;
mod memory_model;
mod uniforms;

use shadewright_base::Diagnostics;
use shadewright_ir::{Language, Module, Space};
use shadewright_passes::{self as passes, Stop};

use crate::{Options, Version};

/// Gives the module the resources and numbers that its host will see.
pub fn settle(module: &mut Module, options: &Options, diagnostics: &mut Diagnostics) -> Result<(), Stop> {
    let prepare = if options.is_for_opengl { prepare_for_opengl } else { passes::prepare_for_vulkan };
    passes::spell_out_guarantees(module)?;
    prepare(module, diagnostics)
}

fn prepare_for_opengl(module: &mut Module, diagnostics: &mut Diagnostics) -> Result<(), Stop> {
    passes::remove_fixed_function(module, diagnostics)?;
    passes::make_plain_uniforms(module, &[Space::PushConstant], diagnostics)?;
    Stop::if_refused(diagnostics)?;
    passes::declare_fragment_outputs(module);
    passes::bind_counter_parameters(module)?;
    passes::prepare_for_opengl(module, true, diagnostics)?;
    shadewright_interface::opengl::assign(module, diagnostics);
    shadewright_interface::assign(module, diagnostics);
    Stop::if_refused(diagnostics)
}

/// Rewrites all else that SPIR-V cannot say in a settled module.
pub fn raise(module: &mut Module, options: &Options, diagnostics: &mut Diagnostics) -> Result<(), Stop> {
    entries::report_rivals(module, diagnostics);
    entries::report_excess(module, diagnostics);
    // GLSL and WGSL have only matrices of floats. GLSL refuses a stray index, and WGSL clamps it.
    let is_lax =
        module.is_from_text || !matches!(module.language, Language::Glsl(_) | Language::Essl(_) | Language::Wgsl);
    if is_lax {
        passes::hide_stray_indices(module)?;
    }
    uniforms::split_narrow_matrices(module, diagnostics)?;
    passes::relay_far_exits(module, passes::Reach::Spirv)?;
    if is_lax {
        passes::lower_integer_matrices(module)?;
    }
    passes::narrow_shadow_lookups(module)?;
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
