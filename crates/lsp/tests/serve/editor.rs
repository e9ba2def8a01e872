//! A small client, with the server on threads of this process.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, PipeReader, PipeWriter, Read, Write};
use std::thread::JoinHandle;

use serde_json::{Value, json};

pub(crate) struct Editor {
    folder: tempfile::TempDir,
    input: PipeWriter,
    output: BufReader<PipeReader>,
    pub(crate) server: JoinHandle<std::io::Result<bool>>,
    pub(crate) is_utf8: bool,
    /// The open buffers.
    pub(crate) texts: BTreeMap<String, String>,
    pub(crate) diagnostics: BTreeMap<String, Value>,
    /// What the server has sent other than responses and diagnostics, and the responses that nobody waited for.
    pub(crate) others: Vec<Value>,
    count: i64,
}

pub(crate) fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

pub(crate) fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

impl Editor {
    pub(crate) fn new(files: &[(&str, &str)]) -> Self {
        let capabilities = json!({
            "textDocument": {
                "hover": { "contentFormat": ["markdown"] },
                "documentSymbol": { "hierarchicalDocumentSymbolSupport": true },
            },
        });
        Self::with(files, capabilities)
    }

    pub(crate) fn with(files: &[(&str, &str)], capabilities: Value) -> Self {
        let ((from_editor, input), (output, to_editor)) = (std::io::pipe().unwrap(), std::io::pipe().unwrap());
        let server = std::thread::spawn(move || shadewright_lsp::serve(from_editor, to_editor));
        let (folder, output) = (tempfile::Builder::new().prefix("shaders").tempdir().unwrap(), BufReader::new(output));
        let (is_utf8, texts, diagnostics, others, count) = Default::default();
        let mut editor = Self { folder, input, output, server, is_utf8, texts, diagnostics, others, count };
        files.iter().for_each(|(name, text)| editor.save(name, text));
        let greeting = editor.request("initialize", json!({ "rootUri": editor.uri(""), "capabilities": capabilities }));
        editor.is_utf8 = greeting.unwrap()["capabilities"]["positionEncoding"] == "utf-8";
        editor.notify("initialized", json!({}));
        editor
    }

    pub(crate) fn save(&self, name: &str, text: impl AsRef<[u8]>) {
        let path = self.folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    pub(crate) fn uri(&self, name: &str) -> String {
        format!("file://{}/{name}", self.folder.path().display())
    }

    pub(crate) fn name(&self, uri: &Value) -> String {
        string(uri).replace(&self.uri(""), "")
    }

    pub(crate) fn text(&self, name: &str) -> String {
        self.texts.get(name).cloned().unwrap_or_else(|| std::fs::read_to_string(self.folder.path().join(name)).unwrap())
    }

    pub(crate) fn send_bytes(&mut self, bytes: &[u8]) {
        self.input.write_all(bytes).unwrap();
    }

    pub(crate) fn frame(body: impl ToString) -> String {
        let body = body.to_string();
        format!("Content-Length: {}\r\n\r\n{body}", body.len())
    }

    pub(crate) fn notify(&mut self, method: &str, params: Value) {
        self.send_bytes(Self::frame(json!({ "jsonrpc": "2.0", "method": method, "params": params })).as_bytes());
    }

    pub(crate) fn receive(&mut self) -> Value {
        let mut header = String::new();
        (0..2).for_each(|_| _ = self.output.read_line(&mut header).unwrap());
        let mut body =
            vec![0; header.trim().strip_prefix("Content-Length: ").expect("the server ended").parse().unwrap()];
        self.output.read_exact(&mut body).unwrap();
        serde_json::from_slice(&body).unwrap()
    }

    /// The result, or the error's message.
    pub(crate) fn request(&mut self, method: &str, params: Value) -> Result<Value, String> {
        self.count += 1;
        self.send_bytes(
            Self::frame(json!({ "jsonrpc": "2.0", "id": self.count, "method": method, "params": params })).as_bytes(),
        );
        loop {
            let mut message = self.receive();
            if message["method"] == "textDocument/publishDiagnostics" {
                self.diagnostics.insert(self.name(&message["params"]["uri"]), message["params"]["diagnostics"].take());
            } else if message["id"] != self.count || !message["method"].is_null() {
                self.others.push(message);
            } else {
                return message["error"]["message"]
                    .as_str()
                    .map(String::from)
                    .map_or(Ok(message["result"].take()), Err);
            }
        }
    }

    pub(crate) fn open(&mut self, name: &str, text: &str) {
        self.texts.insert(name.into(), text.into());
        let document = json!({ "uri": self.uri(name), "languageId": "", "version": 0, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    /// Replaces a range of bytes.
    pub(crate) fn edit(&mut self, name: &str, range: std::ops::Range<usize>, text: &str) {
        let change = json!({ "range": { "start": self.position(name, range.start), "end": self.position(name, range.end) }, "text": text });
        self.texts.get_mut(name).unwrap().replace_range(range, text);
        self.count += 1;
        let document = json!({ "uri": self.uri(name), "version": self.count });
        self.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": [change] }));
    }

    pub(crate) fn replace(&mut self, name: &str, old: &str, new: &str) {
        let start = self.texts[name].find(old).unwrap();
        self.edit(name, start..start + old.len(), new);
    }

    fn width(&self, text: &str) -> usize {
        if self.is_utf8 { text.len() } else { text.encode_utf16().count() }
    }

    pub(crate) fn position(&self, name: &str, offset: usize) -> Value {
        let before = &self.text(name)[..offset];
        json!({ "line": before.matches('\n').count(), "character": self.width(before.rsplit('\n').next().unwrap()) })
    }

    pub(crate) fn offset(&self, name: &str, position: &Value) -> usize {
        let (text, number) = (self.text(name), |field: &str| position[field].as_u64().unwrap() as usize);
        let start: usize = text.split_inclusive('\n').take(number("line")).map(str::len).sum();
        (start..=text.len())
            .find(|&end| text.get(start..end).is_some_and(|it| self.width(it) == number("character")))
            .unwrap()
    }

    pub(crate) fn document(&self, name: &str) -> Value {
        json!({ "textDocument": { "uri": self.uri(name) } })
    }

    /// The parameters for a place. `context` is some of the file's text, with a `|` in it unless the place is its start.
    pub(crate) fn at(&self, name: &str, context: &str) -> Value {
        let start =
            self.text(name).find(&context.replacen('|', "", 1)).unwrap_or_else(|| panic!("there is no `{context}`"));
        json!({ "textDocument": { "uri": self.uri(name) }, "position": self.position(name, start + context.find('|').unwrap_or(0)) })
    }

    pub(crate) fn ask(&mut self, method: &str, name: &str, context: &str) -> Value {
        self.request(&format!("textDocument/{method}"), self.at(name, context)).unwrap()
    }

    /// `LINE:COLUMN text`, counting from one.
    pub(crate) fn range(&self, name: &str, range: &Value) -> String {
        let (text, start, end) =
            (self.text(name), self.offset(name, &range["start"]), self.offset(name, &range["end"]));
        let column = text[..start].rsplit('\n').next().unwrap().chars().count();
        format!(
            "{}:{} `{}`",
            text[..start].matches('\n').count() + 1,
            column + 1,
            text[start..end].replace('\n', "\\n")
        )
    }

    pub(crate) fn location(&self, location: &Value) -> String {
        let name = self.name(&location["uri"]);
        format!("{name}:{}", self.range(&name, &location["range"]))
    }

    pub(crate) fn locations(&self, list: &Value) -> String {
        items(list).iter().map(|it| self.location(it)).collect::<Vec<_>>().join(", ")
    }

    /// Makes the edits of a `WorkspaceEdit`, in the buffers or else on the disk.
    pub(crate) fn apply(&mut self, edit: &Value) {
        for (uri, edits) in edit["changes"].as_object().unwrap() {
            let name = self.name(&uri.as_str().into());
            for edit in items(edits).iter().rev() {
                let (range, mut text) = (
                    self.offset(&name, &edit["range"]["start"])..self.offset(&name, &edit["range"]["end"]),
                    self.text(&name),
                );
                if self.texts.contains_key(&name) {
                    self.edit(&name, range, string(&edit["newText"]));
                } else {
                    text.replace_range(range, string(&edit["newText"]));
                    self.save(&name, text);
                }
            }
        }
    }

    /// All the diagnostics that stand now, one to a line.
    pub(crate) fn problems(&mut self) -> String {
        // Whatever is due is published before a request is answered.
        self.request("test/wait", Value::Null).unwrap_err();
        let mut lines = String::new();
        for (name, diagnostic) in
            self.diagnostics.iter().flat_map(|(name, all)| items(all).iter().map(move |it| (name, it)))
        {
            let severity = ["error", "warning", "", "hint"][diagnostic["severity"].as_u64().unwrap() as usize - 1];
            lines += &format!(
                "{name}:{} {severity}: {}\n",
                self.range(name, &diagnostic["range"]),
                string(&diagnostic["message"])
            );
            for related in items(&diagnostic["relatedInformation"]) {
                lines += &format!("  {} {}\n", self.location(&related["location"]), string(&related["message"]));
            }
        }
        lines
            .replace(&format!("{}/", self.folder.path().display()), "")
            .replace(&self.folder.path().display().to_string(), ".")
    }

    pub(crate) fn labels(&mut self, name: &str, context: &str) -> Vec<String> {
        items(&self.ask("completion", name, context)).iter().map(|it| string(&it["label"]).into()).collect()
    }
}
