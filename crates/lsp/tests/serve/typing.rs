//! Whole shaders typed in, and typed into.

use serde_json::Value;

use crate::editor::{Editor, items};

const REQUESTS: [&str; 10] = [
    "completion",
    "signatureHelp",
    "hover",
    "documentHighlight",
    "documentSymbol",
    "semanticTokens/full",
    "foldingRange",
    "inlayHint",
    "references",
    "codeAction",
];

/// Types a shader word by word. Each name must lead where it does in the whole file, and each `.` offer what follows it.
fn type_in(name: &str, text: &str, others: &[(&str, &str)]) {
    let mut editor = Editor::new(others);
    let ask = |editor: &mut Editor, method: &str, offset: usize| {
        let mut params = editor.document(name);
        params["position"] = editor.position(name, offset);
        editor
            .request(&format!("textDocument/{method}"), params)
            .unwrap_or_else(|why| panic!("{method}: {why}\n{}", editor.text(name)))
    };
    let is_letter = |it: char| it.is_alphanumeric() || it == '_';
    let is_end = |&at: &usize| {
        !(text[at..].starts_with(is_letter) && text[..at].ends_with(is_letter) || text[..at].ends_with(' '))
    };
    let ends: Vec<usize> = (1..=text.len()).filter(is_end).collect();
    editor.open(name, text);
    let definitions: Vec<Value> = ends.iter().map(|&end| ask(&mut editor, "definition", end - 1)).collect();
    editor.edit(name, 0..text.len(), "");
    let (mut typed, mut members) = (0, 0);
    for (step, (&end, definition)) in ends.iter().zip(&definitions).enumerate() {
        editor.edit(name, typed..typed, &text[typed..end]);
        typed = end;
        ask(&mut editor, REQUESTS[step % REQUESTS.len()], end);
        let is_earlier = |it: &Value| {
            editor.name(&it["uri"]) != name
                || it["range"]["end"]["line"].as_u64() < editor.position(name, end)["line"].as_u64()
        };
        let is_code = !text[..end].rsplit('\n').next().unwrap().starts_with("#include");
        if is_code && text[..end].ends_with(is_letter) && items(definition).iter().any(is_earlier) {
            assert!(
                items(&ask(&mut editor, "definition", end - 1)).contains(&definition[0]),
                "at the end of\n{}",
                &text[..end]
            );
        }
        if text[..end].ends_with('.')
            && text[end..].starts_with(is_letter)
            && !items(&definitions[step + 1]).is_empty()
            && is_code
        {
            let member = text[end..].split(|it| !is_letter(it)).next().unwrap();
            assert!(
                items(&ask(&mut editor, "completion", end)).iter().any(|it| it["label"] == member),
                "at the end of\n{}",
                &text[..end]
            );
            members += 1;
        }
    }
    assert!(members > 0 && !editor.problems().contains("error"));
}

#[test]
fn glsl() {
    type_in(
        "lit.frag",
        include_str!("../../../../examples/lit.frag"),
        &[("scene.glsl", include_str!("../../../../examples/scene.glsl"))],
    );
}

#[test]
fn hlsl() {
    type_in("sprite.hlsl", include_str!("../../../../examples/sprite.hlsl"), &[]);
}

#[test]
fn wgsl() {
    let text = "struct Item { weight: f32, next: u32 }
@group(0) @binding(0) var<storage> items: array<Item>;
fn total(first: Item) -> f32 {
    var sum = first.weight;
    for (var i = first.next; i < items[i].next; i = items[i].next) {
        switch items[i].next { case 0u: { sum += items[i].weight; } default: { break; } }
    }
    return sum;
}
";
    type_in("a.wgsl", text, &[]);
}

#[test]
fn a_macro_resolves_before_its_arguments_are_typed() {
    let mut editor = Editor::new(&[]);
    editor.open("a.frag", "#version 450\n#define HALF(x) (x / 2)\nvoid main() { int n = HALF");
    let found = editor.ask("definition", "a.frag", "= |HALF");
    assert_eq!(editor.locations(&found), "a.frag:2:9 `HALF`");
}

#[test]
fn what_follows_a_half_typed_line_still_resolves() {
    let c = "#version 450\nstruct S { int a; };\nvoid f(S s) {\n    LINE\n    int next = s.a;\n    next++;\n}\nint g() { return 1; }\nvoid main() { g(); }\n";
    let wgsl = "struct S { a: i32 }\nfn f(s: S) {\n    LINE\n    var next = s.a;\n    next++;\n}\n@must_use fn g() -> i32 { return 1; }\nfn main() { g(); }\n";
    for (name, text) in [("a.frag", c), ("a.hlsl", &c[13..]), ("a.wgsl", wgsl)] {
        for line in
            ["s.", "s", "f(s,", "if (s.a > 0) {", "if (s.a", "s.a =", "#include \"missing", "for (;;) { if (true) {"]
        {
            let mut editor = Editor::new(&[]);
            editor.open(name, &text.replace("LINE", line));
            for (context, expected) in [("next++", "`next`"), ("g();", "`g`"), ("= s.|a;", "`a`")] {
                let found = editor.ask("definition", name, context);
                assert!(editor.locations(&found).ends_with(expected), "{name}: `{context}` after `{line}`");
            }
        }
    }
}
