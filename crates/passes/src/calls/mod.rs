//! Passes over calls and parameters, for targets that cannot pass all that the IR can.

pub(crate) mod arguments;
pub(crate) mod bind;
pub(crate) mod specialize;
