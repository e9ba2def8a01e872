//! Rewrites from IR to IR. Each pass is a plain function that keeps the module's meaning, and returns at once if the
//! module has nothing for it to do. A target lists those that it needs, in order.
//!
//! This crate is internal and promises no stable API. Use the `shadewright` crate.

mod apis;
mod arguments;
mod build;
mod clip_space;
mod comparisons;
mod dead_code;
mod demotes;
mod exits;
mod expand;
mod fallthrough;
mod flags;
mod functions;
mod guarantees;
mod handles;
mod indexing;
mod integer_matrices;
mod io;
mod legalize;
mod link;
mod matrices;
mod non_uniform;
mod opengl;
mod optimize;
mod places;
mod precise;
mod residency;
mod rewrite;
mod specialize;
mod split_samplers;
mod storage;
mod textures;
mod vertices;
mod views;
mod vulkan;
mod widths;

pub use apis::{Stop, prepare_for_opengl, prepare_for_vulkan};
pub use arguments::copy_arguments;
pub use clip_space::{ClipDepth, ClipSpace, change_clip_space};
pub use comparisons::expand_comparisons;
pub use dead_code::remove_dead_code;
pub use demotes::defer_demotes;
pub use exits::{Reach, relay_far_exits};
pub use expand::{Operation, expand};
pub use fallthrough::remove_fallthrough;
pub use guarantees::spell_out_guarantees;
pub use handles::bind_pointer_parameters;
pub use indexing::index_through_variables;
pub use integer_matrices::lower_integer_matrices;
pub use io::{Carry, gather_stage_io, shared_stage_variables, sizes_points, split_stage_blocks};
pub use legalize::{bind_counters, legalize};
pub use link::{remove_outputs, remove_variables, widen_inputs};
pub use matrices::{split_matrix_operations, split_matrix_selects};
pub use non_uniform::spread_non_uniform;
pub use opengl::*;
pub use optimize::{Audience, optimize};
pub use precise::spread_precise;
pub use residency::ignore_residency;
pub use rewrite::TooLarge;
pub use specialize::specialize_pointer_parameters;
pub use split_samplers::{infer_comparisons, split_samplers};
pub use storage::{Buffer, BufferRules, Majors, Offsets, fit_buffers, fits, separate_block_types};
pub use textures::read_as_textures;
pub use views::resolve_views;
pub use vulkan::*;
pub use widths::compute_in_32_bits;

/// What a target builds its own passes from.
pub mod tools {
    pub use crate::build::{prepend, push_if};
    pub use crate::functions::{reached_code, remove_uncalled};
    pub use crate::handles::bind_handle_parameters;
    pub use crate::places::{Path, builtin_input, locate, part_of, part_type, set_operand, with_innermost};
    pub use crate::rewrite::{Outcome, append_first, operands_of, replace_each, rewrite};
    pub use crate::split_samplers::retype_handles;
}
