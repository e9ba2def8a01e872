//! Positions, bad messages, stale work and the end of a session.

use serde_json::{Value, json};

use crate::editor::Editor;

#[test]
fn positions_are_right_in_both_encodings_and_with_any_line_end() {
    for (encodings, character) in [(json!(["utf-16"]), 22), (json!(["utf-16", "utf-8"]), 27)] {
        let mut editor = Editor::with(&[], json!({ "general": { "positionEncodings": encodings } }));
        editor.open("a.wgsl", "\u{feff}/* 😀 é */ const /**/k = 1;\r\nconst /* 😀 */ j = wrong;\r\n");
        assert_eq!(editor.problems(), "a.wgsl:2:19 `wrong` error: `wrong` is not declared\n");
        editor.replace("a.wgsl", "wrong", "k");
        let found = editor.ask("definition", "a.wgsl", "k;");
        assert_eq!(found[0]["range"]["start"], json!({ "line": 0, "character": character }));
    }
    let mut editor = Editor::new(&[]);
    editor.open("a.wgsl", "const k = 1;\rconst j = k;");
    let params = json!({ "textDocument": { "uri": editor.uri("a.wgsl") }, "position": { "line": 1, "character": 10 } });
    assert_eq!(editor.request("textDocument/definition", params).unwrap()[0]["range"]["start"]["character"], 6);
}

#[test]
fn a_header_in_another_encoding_has_the_positions_that_an_editor_gives_it() {
    let mut editor = Editor::new(&[]);
    editor.save("h.glsl", "\u{feff}/* é */ int n;".encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>());
    editor.open("a.vert", "#version 450\n#include \"h.glsl\"\nvoid main() { n++; }");
    assert_eq!(editor.ask("definition", "a.vert", "n++")[0]["range"]["start"], json!({ "line": 0, "character": 12 }));
}

#[test]
fn a_bad_message_fails_alone() {
    let mut editor = Editor::new(&[]);
    editor.open("a.wgsl", "const k = 1;");
    let bad = [
        Editor::frame("{ not json"),
        Editor::frame("[1, 2]"),
        Editor::frame(r#"{"id": "x", "method": 7}"#),
        Editor::frame("[".repeat(100_000)),
        "Content-Length: many\r\n\r\n{}".into(),
        "Content-Length: 99999999999999999\r\n\r\n".into(),
        "Content-Length: 2\r\n\r\n{\"too\": \"long\"}".into(),
    ];
    bad.iter().for_each(|bytes| editor.send_bytes(bytes.as_bytes()));
    editor.notify(
        "textDocument/didChange",
        json!({ "textDocument": { "uri": editor.uri("a.wgsl") }, "contentChanges": [{ "text": "" }, 7] }),
    );
    assert_eq!(editor.request("textDocument/hover", json!([])).unwrap_err(), "`/position` must be a position");
    let replies: Vec<String> = editor.others.iter().map(|it| format!("{} {}", it["id"], it["error"]["code"])).collect();
    assert_eq!(
        replies,
        [
            "null -32700",
            "null -32600",
            "\"x\" -32600",
            "null -32700",
            "null -32700",
            "null -32700",
            "null -32700",
            "null null"
        ]
    );

    let mut params = editor.at("a.wgsl", "k");
    assert!(editor.request("textDocument/hover", params.clone()).unwrap().is_object());
    params["position"] = json!({ "line": 1u64 << 40, "character": 99 });
    assert_eq!(editor.request("textDocument/hover", params.clone()), Ok(Value::Null));
    params["textDocument"]["uri"] = editor.uri("nowhere.frag").into();
    assert!(editor.request("textDocument/hover", params).unwrap_err().ends_with("is not open, and cannot be read"));
}

#[test]
fn stale_work_is_dropped() {
    let mut editor = Editor::new(&[]);
    // The server cannot go on until this test reads the response, which is larger than a pipe holds.
    editor.open("a.wgsl", &(0..2000).map(|n| format!("const k{n} = 1;\n")).collect::<String>());
    let request = |id: &str, editor: &Editor| {
        Editor::frame(json!({ "id": id, "method": "textDocument/documentSymbol", "params": editor.document("a.wgsl") }))
    };
    let requests = request("first", &editor) + &request("second", &editor);
    editor.send_bytes(requests.as_bytes());
    (0..50).for_each(|_| editor.edit("a.wgsl", 0..0, "x"));
    editor.notify("$/cancelRequest", json!({ "id": "second" }));
    // Once this has been taken, all before it has been read.
    editor.notify("test/padding", "x".repeat(1 << 20).into());
    let messages: Vec<Value> =
        std::iter::repeat_with(|| editor.receive()).take_while(|it| it["params"]["version"] != 51).collect();
    assert_eq!(messages.iter().find(|it| it["id"] == "second").unwrap()["error"]["code"], -32800);
    assert!(messages.iter().all(|it| it["params"]["version"].as_i64().unwrap_or(0) == 0));
}

#[test]
fn a_session_ends_with_shutdown_and_exit() {
    let mut editor = Editor::new(&[]);
    assert_eq!(editor.request("shutdown", Value::Null), Ok(Value::Null));
    assert_eq!(editor.request("workspace/symbol", json!({ "query": "" })).unwrap_err(), "the server is shut down");
    editor.notify("exit", Value::Null);
    assert!(editor.server.join().unwrap().unwrap());
}
