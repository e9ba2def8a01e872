//! Passes that carry what the source marks to all the instructions that a driver must see marked.

pub(crate) mod non_uniform;
pub(crate) mod precise;
