//! GLSL and ESSL: what the language has in each version (`language`), and reading it into the IR (`read`).
//!
//! This crate is internal and promises no stable API. Use the `shadewright` crate.

mod language;
mod raise;
mod read;
mod write;

pub use language::{Api, Version};
pub use raise::{UniformBlocks, needs_compatibility, raise, settle};
pub use read::{Options, preprocess, read};
pub use shadewright_front::preprocess::Input;
pub use write::{WriteOptions, write};
