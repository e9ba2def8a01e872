//! What the languages that follow C share: operators and their precedence, and statements.

mod expressions;
mod statements;

pub use expressions::{Expressions, Filling, Precedence, operator};
pub use statements::Statements;
