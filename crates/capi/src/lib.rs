//! The C library, whose manual is `include/shadewright.h`.
//!
//! `boundary` has the exported functions, and all the `unsafe` that taking C's pointers needs. Behind it the code is safe:
//! `steps` and `module` call the library, and `result` and `reflection` lay its answers out as the header's structs, in a
//! `store` that owns all that they point to.

#[expect(unsafe_code, reason = "C's callers hand over raw pointers, and exported names are unmangled")]
mod boundary;
mod module;
mod numbers;
mod reflection;
mod result;
mod steps;
mod store;
