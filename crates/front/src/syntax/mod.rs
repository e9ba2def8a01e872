//! The expressions and statements of C-like languages, parsed into a flat, untyped [`Tree`].
//!
//! A language brings its own declarations and keywords through [`Grammar`]. Parsing never fails: a mistake is reported
//! once and leaves an error node, and the parser is silent until it finds its feet at the end of a statement.

mod attribute;
mod braces;
mod expression;
mod parser;
mod statement;
mod tree;

pub use braces::{Unpaired, close_braces, unpaired_brace};
pub use parser::{ControlWord, Grammar, Parser};
pub use tree::{
    Arm, Attribute, BinaryOp, Condition, Expr, ExprId, ExprKind, Name, Stmt, StmtId, StmtKind, Tree, UnaryOp,
};
