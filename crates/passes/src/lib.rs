//! Rewrites from IR to IR. Each pass is a plain function that keeps the module's meaning, and returns at once if the
//! module has nothing for it to do. A target lists those that it needs, in order.
//!
//! Each folder is one family of passes. The files beside this one are what they share, and [`tools`] is the part of that
//! from which a target builds passes of its own.
//!
//! This crate is internal and promises no stable API. Use the `shadewright` crate.

mod apis;
mod build;
mod calls;
mod control;
mod dead_code;
mod expand;
mod flags;
mod functions;
mod globals;
mod guarantees;
mod io;
mod legalize;
mod link;
mod marks;
mod opengl;
mod optimize;
mod places;
mod resources;
mod rewrite;
mod storage;
mod values;
mod vulkan;

pub use apis::{Stop, prepare_for_opengl, prepare_for_vulkan};
pub use calls::arguments::{copy_arguments, copy_arguments_from};
pub use calls::bind::bind_pointer_parameters;
pub use calls::specialize::specialize_pointer_parameters;
pub use control::demotes::defer_demotes;
pub use control::exits::{Reach, relay_far_exits};
pub use control::fallthrough::remove_fallthrough;
pub use dead_code::remove_dead_code;
pub use expand::{Operation, expand};
pub use guarantees::spell_out_guarantees;
pub use io::clip_space::{ClipDepth, ClipSpace, change_clip_space};
pub use io::{Carry, gather_stage_io, shared_stage_variables, sizes_points, split_stage_blocks};
pub use legalize::{bind_counters, legalize};
pub use link::{remove_outputs, remove_variables, widen_inputs};
pub use marks::non_uniform::spread_non_uniform;
pub use marks::precise::spread_precise;
pub use opengl::*;
pub use optimize::{Audience, optimize};
pub use resources::access::correct_access;
pub use resources::depth::infer_comparisons;
pub use resources::residency::ignore_residency;
pub use resources::samplers::split_samplers;
pub use resources::textures::read_as_textures;
pub use resources::views::resolve_views;
pub use rewrite::TooLarge;
pub use storage::{Buffer, BufferRules, Majors, Offsets, fit_buffers, fits, separate_block_types};
pub use values::comparisons::expand_comparisons;
pub use values::indexing::index_through_variables;
pub use values::integer_matrices::lower_integer_matrices;
pub use values::matrices::{split_matrix_operations, split_matrix_selects};
pub use values::strays::hide_stray_indices;
pub use values::widths::compute_in_32_bits;
pub use vulkan::*;

/// What a target builds its own passes from.
pub mod tools {
    pub use crate::build::{prepend, push_if};
    pub use crate::calls::bind::bind_handle_parameters;
    pub use crate::functions::{reached_code, remove_uncalled};
    pub use crate::globals::{builtin_input, load_builtin};
    pub use crate::places::{Path, locate, part_of, part_type, set_operand, with_innermost};
    pub use crate::resources::handles::retype_handles;
    pub use crate::rewrite::{Outcome, append_first, operands_of, replace_each, rewrite};
}
