//! HLSL: reading it into the IR (`read`), and writing the IR as HLSL (`raise`, then `write`).
//!
//! This crate is internal and promises no stable API. Use the `shadewright` crate.
