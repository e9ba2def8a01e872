//! Reading the parameters of a message, and the ways in which a request can fail.

use lsp_server::ErrorCode;
use serde_json::Value;

use crate::workspace::Position;

#[derive(Debug)]
pub(crate) struct Failure {
    pub(super) code: ErrorCode,
    pub(crate) message: String,
}

impl Failure {
    pub(crate) fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::InvalidParams, message)
    }

    /// The request is sound, and the user is told why it cannot be done.
    pub(crate) fn refused(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::RequestFailed, message)
    }
}

pub(crate) type Reply<T = Value> = Result<T, Failure>;

/// Fields are named by JSON pointers, such as `/textDocument/uri`.
pub(crate) trait Params {
    fn text(&self, field: &str) -> Reply<&str>;
    fn position(&self, field: &str) -> Reply<Position>;
    fn is_set(&self, field: &str) -> bool;
}

impl Params for Value {
    fn text(&self, field: &str) -> Reply<&str> {
        self.pointer(field)
            .and_then(Value::as_str)
            .ok_or_else(|| Failure::invalid(format!("`{field}` must be a string")))
    }

    fn position(&self, field: &str) -> Reply<Position> {
        let number = |name| Some(self.pointer(field)?.get(name)?.as_u64()?.try_into().unwrap_or(u32::MAX));
        let position = number("line").zip(number("character")).map(|(line, character)| Position { line, character });
        position.ok_or_else(|| Failure::invalid(format!("`{field}` must be a position")))
    }

    fn is_set(&self, field: &str) -> bool {
        self.pointer(field) == Some(&Value::Bool(true))
    }
}
