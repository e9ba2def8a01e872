//! WGSL: the words of the language (`language`), reading it into the IR (`read`), the passes that prepare a module for
//! it (`raise`), and writing it (`write`).
//!
//! This crate is internal and promises no stable API. Use the `shadewright` crate.

mod language;
mod raise;
mod read;
mod write;

pub use raise::{raise, settle};
pub use read::{Input, read};
pub use write::{WriteOptions, write};
