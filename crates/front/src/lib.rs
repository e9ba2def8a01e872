//! What the readers of C-like languages share: tokens, the preprocessor, the syntax of expressions and statements, the
//! lowering of control flow, and the check of calls.
//!
//! This crate is internal and promises no stable API. Use the `shadewright` crate.

pub mod calls;
pub mod flow;
pub mod preprocess;
mod scopes;
pub mod syntax;
mod token;

pub use scopes::Scopes;
pub use token::{Token, TokenKind};
