//! The language server. It has no front end of its own: it runs the compiler's readers on the editor's buffers, and
//! answers from their diagnostics and their index of definitions and uses. docs/editors.md describes it for users.
//!
//! `protocol` carries messages, `workspace` knows the files and how each is to be read, `analysis` holds one reading of
//! one shader, and each module of `features` answers a kind of request.
//!
//! This crate is internal and promises no stable API. Run `shadewright lsp`.

mod analysis;
mod features;
mod protocol;
mod workspace;

pub use protocol::serve;
