//! Rewrites from IR to IR. Each pass is a plain function that keeps the module's meaning, and returns at once if the
//! module has nothing for it to do. A target lists those that it needs, in order.
//!
//! This crate is internal and promises no stable API. Use the `shadewright` crate.

mod arguments;
mod comparisons;
mod flags;
mod indexing;
mod matrices;
mod non_uniform;
mod precise;
mod rewrite;
mod specialize;
mod widths;

pub use arguments::copy_arguments;
pub use comparisons::expand_comparisons;
pub use indexing::index_through_variables;
pub use matrices::{split_matrix_operations, split_matrix_selects};
pub use non_uniform::spread_non_uniform;
pub use precise::spread_precise;
pub use rewrite::TooLarge;
pub use specialize::specialize_pointer_parameters;
pub use widths::compute_in_32_bits;
