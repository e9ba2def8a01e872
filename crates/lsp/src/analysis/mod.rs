//! One reading of one shader, and what is worked out from it on demand.

mod cursor;
mod interface;
mod names;
mod tokens;
mod unit;

pub(crate) use cursor::{Call, Context};
pub(crate) use interface::{Fact, Facts};
pub(crate) use names::Occurrence;
pub(crate) use tokens::{Line, TokenKind, Tokens};
pub(crate) use unit::{File, Manner, Place, Recipe, Unit};
