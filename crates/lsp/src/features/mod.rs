//! What the server does for each request and notification.

mod completion;
pub(crate) mod diagnostics;
pub(crate) mod documents;
mod folding;
mod hints;
mod hover;
mod navigation;
mod references;
mod rename;
pub(crate) mod semantic_tokens;
mod signatures;
mod symbols;
pub(crate) mod translation;

use std::rc::Rc;

use serde_json::{Value, json};

use crate::analysis::{File, Place, Unit};
use crate::protocol::{Failure, Params, Reply, Session, uri};
use crate::workspace::{Shader, Text, key_of};

type Handler = fn(&mut Session, &Value) -> Reply;

pub(crate) fn handler(method: &str) -> Option<Handler> {
    Some(match method {
        "textDocument/codeAction" => diagnostics::actions,
        "textDocument/completion" => completion::complete,
        "textDocument/declaration" => navigation::declaration,
        "textDocument/definition" => navigation::definition,
        "textDocument/documentHighlight" => references::highlights,
        "textDocument/documentSymbol" => symbols::in_document,
        "textDocument/foldingRange" => folding::ranges,
        "textDocument/hover" => hover::hover,
        "textDocument/inlayHint" => hints::hints,
        "textDocument/prepareRename" => rename::prepare,
        "textDocument/references" => references::references,
        "textDocument/rename" => rename::rename,
        "textDocument/semanticTokens/full" | "textDocument/semanticTokens/range" => semantic_tokens::tokens,
        "textDocument/signatureHelp" => signatures::help,
        "workspace/executeCommand" => translation::execute,
        "workspace/symbol" => symbols::in_workspace,
        "shadewright/translate" => translation::translate,
        _ => return None,
    })
}

/// The file that a request is about, in the shader that it is read in.
struct View {
    unit: Rc<Unit>,
    file: usize,
}

impl View {
    fn file(&self) -> &File {
        &self.unit.files[self.file]
    }
}

impl Session {
    fn shader(&mut self, params: &Value) -> Reply<(Rc<Shader>, String)> {
        let uri = params.text("/textDocument/uri")?;
        let path = uri::to_path(uri);
        if self.workspace.buffers.text(&key_of(&path)).is_none() {
            return Err(Failure::invalid(format!("`{uri}` is not open, and cannot be read")));
        }
        Ok((self.workspace.shader_for(&path), path))
    }

    fn view(&mut self, params: &Value) -> Reply<View> {
        let (shader, path) = self.shader(params)?;
        let unit = self.workspace.indexed(&shader);
        let why = || unit.diagnostics.first().map_or("the file cannot be read".into(), |it| it.message.clone());
        Ok(View { file: unit.file(&key_of(&path)).ok_or_else(|| Failure::refused(why()))?, unit })
    }

    /// With the offset of the request's position.
    fn spot(&mut self, params: &Value) -> Reply<(View, u32)> {
        let (position, view) = (params.position("/position")?, self.view(params)?);
        let offset = view.file().text.offset(position, self.client.encoding);
        Ok((view, offset))
    }

    /// The offsets of the request's range, or of the whole file.
    fn offsets(&self, file: &File, params: &Value) -> std::ops::Range<u32> {
        let offset = |field| params.position(field).ok().map(|it| file.text.offset(it, self.client.encoding));
        offset("/range/start").unwrap_or(0)..offset("/range/end").unwrap_or(u32::MAX)
    }

    fn range(&self, unit: &Unit, place: Place) -> Value {
        unit.files[place.file].text.range(place.range(), self.client.encoding)
    }

    fn uri(&self, file: &File) -> String {
        self.workspace.uri(&file.key, &file.path)
    }

    fn location(&self, unit: &Unit, place: Place) -> Value {
        json!({ "uri": self.uri(&unit.files[place.file]), "range": self.range(unit, place) })
    }

    /// `FILE:LINE:COLUMN`, for a message.
    fn describe(&self, unit: &Unit, place: Place) -> String {
        let file = &unit.files[place.file];
        self.describe_offset(&file.path, &file.text, place.start)
    }

    fn describe_offset(&self, path: &str, text: &Text, offset: u32) -> String {
        let line = text.line_of(offset);
        let column = text.slice(text.line(line).start..offset).chars().count();
        format!("{}:{}:{}", self.workspace.short_name(path), line + 1, column + 1)
    }
}
