//! Passes for targets that lack an operation on some types of values, or the types themselves.

pub(crate) mod comparisons;
pub(crate) mod indexing;
pub(crate) mod integer_matrices;
pub(crate) mod matrices;
pub(crate) mod strays;
pub(crate) mod widths;
