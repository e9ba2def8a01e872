//! What the client can do, and what the server tells it that it can.

use serde_json::{Value, json};

use super::Params;
use crate::features::{semantic_tokens, translation};
use crate::workspace::Encoding;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Client {
    pub(crate) encoding: Encoding,
    pub(crate) has_markdown: bool,
    pub(crate) has_outlines: bool,
    pub(crate) shows_documents: bool,
    pub(super) watches_files: bool,
    pub(super) refreshes_tokens: bool,
    pub(super) refreshes_hints: bool,
}

impl Client {
    pub(super) fn new(capabilities: &Value) -> Self {
        let lists = |field, item: &str| {
            capabilities.pointer(field).and_then(Value::as_array).is_some_and(|all| all.iter().any(|it| it == item))
        };
        Self {
            encoding: if lists("/general/positionEncodings", "utf-8") { Encoding::Utf8 } else { Encoding::Utf16 },
            has_markdown: lists("/textDocument/hover/contentFormat", "markdown"),
            has_outlines: capabilities.is_set("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport"),
            shows_documents: capabilities.is_set("/window/showDocument/support"),
            watches_files: capabilities.is_set("/workspace/didChangeWatchedFiles/dynamicRegistration"),
            refreshes_tokens: capabilities.is_set("/workspace/semanticTokens/refreshSupport"),
            refreshes_hints: capabilities.is_set("/workspace/inlayHint/refreshSupport"),
        }
    }

    /// The result of `initialize`.
    pub(super) fn greeting(self) -> Value {
        let legend = json!({ "tokenTypes": semantic_tokens::TYPES, "tokenModifiers": semantic_tokens::MODIFIERS });
        json!({
            "serverInfo": { "name": "shadewright", "version": env!("CARGO_PKG_VERSION") },
            "capabilities": {
                "positionEncoding": if self.encoding == Encoding::Utf8 { "utf-8" } else { "utf-16" },
                "textDocumentSync": { "openClose": true, "change": 2, "save": true },
                "codeActionProvider": { "codeActionKinds": ["quickfix", "source"] },
                "completionProvider": { "triggerCharacters": [".", ":", "@", "#", "[", "/", "\""] },
                "declarationProvider": true,
                "definitionProvider": true,
                "documentHighlightProvider": true,
                "documentSymbolProvider": true,
                "executeCommandProvider": { "commands": translation::commands() },
                "foldingRangeProvider": true,
                "hoverProvider": true,
                "inlayHintProvider": true,
                "referencesProvider": true,
                "renameProvider": { "prepareProvider": true },
                "semanticTokensProvider": { "legend": legend, "full": true, "range": true },
                "signatureHelpProvider": { "triggerCharacters": ["(", ","] },
                "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
                "workspaceSymbolProvider": true,
            },
        })
    }
}
