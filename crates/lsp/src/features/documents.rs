//! The notifications by which the editor tells of its buffers, folders and settings.

use serde_json::{Value, json};

use crate::protocol::{Failure, Params, Reply, Session, uri};
use crate::workspace::{Document, Key, Text, key_of};

type Listener = fn(&mut Session, &Value) -> Reply<()>;

pub(crate) fn listener(method: &str) -> Option<Listener> {
    Some(match method {
        "textDocument/didOpen" => open,
        "textDocument/didChange" => change,
        "textDocument/didClose" => close,
        "textDocument/didSave" | "workspace/didChangeWatchedFiles" => touch,
        "workspace/didChangeConfiguration" => |session, params| configure(session, &params["settings"]),
        "workspace/didChangeWorkspaceFolders" => change_folders,
        _ => return None,
    })
}

/// Takes the parameters of `initialize`.
pub(crate) fn start(session: &mut Session, params: &Value) -> Reply<()> {
    let mut folders = paths(&params["workspaceFolders"]);
    if folders.is_empty() {
        folders.extend(params["rootUri"].as_str().map(uri::to_path));
    }
    session.workspace.change_folders(folders.into_iter(), &[]);
    configure(session, &params["initializationOptions"])
}

fn paths(folders: &Value) -> Vec<String> {
    folders.as_array().into_iter().flatten().filter_map(|folder| folder["uri"].as_str()).map(uri::to_path).collect()
}

fn key(params: &Value) -> Reply<Key> {
    Ok(key_of(&uri::to_path(params.text("/textDocument/uri")?)))
}

fn open(session: &mut Session, params: &Value) -> Reply<()> {
    let (uri, text) = (params.text("/textDocument/uri")?, Text::new(params.text("/textDocument/text")?));
    let (version, language) =
        (params["textDocument"]["version"].as_i64(), params.text("/textDocument/languageId").unwrap_or(""));
    session
        .workspace
        .open(Document { uri: uri.into(), path: uri::to_path(uri), version, language: language.into() }, text);
    Ok(())
}

/// If any of the changes is malformed, none is made.
fn change(session: &mut Session, params: &Value) -> Reply<()> {
    let (key, encoding, workspace) = (key(params)?, session.client.encoding, &mut session.workspace);
    let mut text = workspace.buffers.get(&key).cloned().ok_or_else(|| Failure::invalid("the document is not open"))?;
    for change in
        params["contentChanges"].as_array().ok_or_else(|| Failure::invalid("there are no `contentChanges`"))?
    {
        let offset = |field| change.position(field).map(|position| text.offset(position, encoding));
        let (start, end) =
            if change["range"].is_null() { (0, u32::MAX) } else { (offset("/range/start")?, offset("/range/end")?) };
        text = text.edited([(start.min(end)..start.max(end), change.text("/text")?)]);
    }
    workspace.documents.entry(key.clone()).and_modify(|it| it.version = params["textDocument"]["version"].as_i64());
    workspace.change(&key, text);
    Ok(())
}

fn close(session: &mut Session, params: &Value) -> Reply<()> {
    session.workspace.close(&key(params)?);
    Ok(())
}

fn touch(session: &mut Session, _: &Value) -> Reply<()> {
    session.workspace.forget_files();
    Ok(())
}

fn configure(session: &mut Session, settings: &Value) -> Reply<()> {
    // Some editors say that the settings have changed without sending them.
    if settings.as_object().is_some_and(|all| !all.is_empty()) {
        for wrong in session.workspace.configure(settings) {
            session.notify("window/showMessage", json!({ "type": 2, "message": format!("shadewright: {wrong}") }));
        }
    }
    Ok(())
}

fn change_folders(session: &mut Session, params: &Value) -> Reply<()> {
    session.workspace.change_folders(paths(&params["event"]["added"]).into_iter(), &paths(&params["event"]["removed"]));
    Ok(())
}
