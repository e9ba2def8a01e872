//! Passes that say control flow with what a target has.

pub(crate) mod demotes;
pub(crate) mod exits;
pub(crate) mod fallthrough;
