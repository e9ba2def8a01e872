//! WGSL: the words of the language (`language`), and reading it into the IR (`read`).
//!
//! This crate is internal and promises no stable API. Use the `shadewright` crate.

mod language;
mod read;

pub use read::{Input, read};
