//! HLSL: reading it into the IR (`read`), and writing the IR as HLSL (`raise`, then `write`).
//!
//! This crate is internal and promises no stable API. Use the `shadewright` crate.

#[cfg(feature = "write")]
mod raise;
#[cfg(feature = "read")]
mod read;
mod settings;
#[cfg(feature = "write")]
mod write;

#[cfg(feature = "write")]
pub use raise::{Buffers, raise, settle};
#[cfg(feature = "read")]
pub use read::{Options, preprocess, read};
pub use settings::{Packing, Settings, Shift};
#[cfg(feature = "read")]
pub use shadewright_front::preprocess::Input;
#[cfg(feature = "write")]
pub use write::{ShaderModel, WriteOptions, write};
