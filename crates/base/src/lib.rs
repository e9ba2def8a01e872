//! What every part of Shadewright stands on: typed indices, interned names, source positions, diagnostics, the index
//! of definitions and uses, the limits on input, and a compact sort. It knows nothing of shaders.
//!
//! This crate is internal and promises no stable API. Use the `shadewright` crate.

mod diagnostic;
mod files;
mod id;
pub mod index;
pub mod limits;
mod sort;
mod source;
mod suggest;
mod symbol;

pub use diagnostic::{Diagnostic, Diagnostics, Fix, Label, Severity};
pub use files::{Files, MemoryFiles, decode, has_byte_order_mark, little_endian};
pub use id::{Id, IdVec, List, Pool};
pub use index::Index;
pub use sort::CompactSort;
pub use source::{File, FileId, FileRange, Frame, FrameKind, Inlining, Position, Sources, Span};
pub use suggest::closest;
pub use symbol::{Interner, Symbol};
