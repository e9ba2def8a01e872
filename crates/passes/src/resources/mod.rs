//! Passes that change what kind of thing a texture, sampler or buffer is.

pub(crate) mod access;
pub(crate) mod depth;
pub(crate) mod handles;
pub(crate) mod residency;
pub(crate) mod samplers;
pub(crate) mod textures;
pub(crate) mod views;
