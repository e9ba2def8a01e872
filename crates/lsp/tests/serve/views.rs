//! Semantic tokens, folding and translations.

use expect_test::expect;
use serde_json::json;

use crate::editor::{Editor, items, string};

#[test]
fn semantic_tokens_go_by_meaning() {
    const TYPES: &str = "comment decorator enumMember function keyword macro method modifier namespace number parameter property string struct type variable";
    let text = "#version 450\n/* é\n😀 */ #define N 2\nstruct S { float sin; };\nfloat f(S s) { const int k = N; return sin(s.sin); }\nvoid main() {}";
    let mut editor = Editor::new(&[]);
    editor.open("a.frag", text);
    let tokens = editor.request("textDocument/semanticTokens/full", editor.document("a.frag")).unwrap();
    let numbers: Vec<u64> = items(&tokens["data"]).iter().map(|it| it.as_u64().unwrap()).collect();
    let (mut line, mut start, mut shown) = (0, 0, String::new());
    for token in numbers.chunks(5) {
        (line, start) = (line + token[0], if token[0] == 0 { start + token[1] } else { token[1] });
        let [from, to] = [start, start + token[2]]
            .map(|character| editor.offset("a.frag", &json!({ "line": line, "character": character })));
        let color = TYPES.split(' ').nth(token[3] as usize).unwrap();
        shown += &format!("{}{}:{color}/{}", if token[0] > 0 { "\n" } else { " " }, &text[from..to], token[4]);
    }
    expect![[r#"
        #version:keyword/0 450:number/0
        /* é:comment/0
        😀 */:comment/0 #define:keyword/0 N:macro/1 2:number/0
        struct:keyword/0 S:struct/1 float:type/4 sin:property/1
        float:type/4 f:function/1 S:struct/0 s:parameter/1 const:keyword/0 int:type/4 k:variable/3 N:macro/0 return:keyword/0 sin:function/4 s:parameter/0 sin:property/0
        void:type/4 main:function/1"#]].assert_eq(shown.trim());
}

#[test]
fn folds_hold_in_a_file_that_is_not_finished() {
    let mut editor = Editor::new(&[]);
    editor
        .open("a.hlsl", "// a\n// b\n#if A\nint a;\n#else\nint b;\n#endif\nvoid f() {\n  if (true) {\n    // }\n  }\n");
    let folds = editor.request("textDocument/foldingRange", editor.document("a.hlsl")).unwrap();
    let folds: Vec<String> = items(&folds)
        .iter()
        .map(|it| format!("{}-{}{}", it["startLine"], it["endLine"], string(&it["kind"])))
        .collect();
    assert_eq!(folds, ["0-1comment", "2-3region", "4-5region", "8-9"]);
}

const TWO_STAGES: &str = "float4 vs() : SV_Position { return 0.25; }\nfloat4 ps() : SV_Target { return 0.75; }\n";

#[test]
fn the_buffer_is_translated_to_every_target() {
    let mut editor = Editor::new(&[("a.hlsl", "")]);
    editor.open("a.hlsl", TWO_STAGES);
    for (target, mark) in [
        ("glsl", "#version 460"),
        ("hlsl", "SV_Target"),
        ("wgsl", "@fragment"),
        ("spv", "OpEntryPoint"),
        ("ir", "0.75"),
    ] {
        let mut params = editor.at("a.hlsl", "0.75");
        params["options"] = json!({ "to": target });
        let text = editor.request("shadewright/translate", params).unwrap()["text"].take();
        assert!(string(&text).contains(mark) && !string(&text).contains("0.25"), "{text}");
    }
    let mut params = editor.document("a.hlsl");
    params["options"] = json!({ "to": "glsl", "glsl-version": "300es", "entry": "ps" });
    let translation = editor.request("shadewright/translate", params.clone()).unwrap();
    assert!(
        string(&translation["text"]).starts_with("#version 300 es") && string(&translation["text"]).contains("0.75")
    );
    params["options"]["to"] = "metal".into();
    assert_eq!(editor.request("shadewright/translate", params).unwrap_err(), "`to`: it cannot be `metal`");

    editor.replace("a.hlsl", "0.25", "nothing");
    let refusal = editor.request(
        "shadewright/translate",
        json!({ "textDocument": { "uri": editor.uri("a.hlsl") }, "options": { "to": "glsl" } }),
    );
    assert!(refusal.unwrap_err().contains("unknown variable `nothing`"));
}

#[test]
fn a_code_action_opens_the_translation() {
    let mut editor = Editor::with(&[], json!({ "window": { "showDocument": { "support": true } } }));
    editor.open("a.hlsl", TWO_STAGES);
    let actions = editor.request("textDocument/codeAction", editor.document("a.hlsl")).unwrap();
    let action = items(&actions).iter().find(|it| it["title"] == "Show as WGSL").unwrap();
    editor.request("workspace/executeCommand", action["command"].clone()).unwrap();
    let shown = &editor.others[0];
    assert_eq!(shown["method"], "window/showDocument");
    let path = std::path::PathBuf::from(string(&shown["params"]["uri"]).strip_prefix("file://").unwrap());
    assert!(std::fs::read_to_string(&path).unwrap().contains("@vertex"));
    editor.notify("exit", json!(null));
    assert!(!editor.server.join().unwrap().unwrap() && !path.exists());
}
