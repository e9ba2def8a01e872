//! Definitions, references, highlights and symbols.

use expect_test::{Expect, expect};
use serde_json::{Value, json};

use crate::editor::{Editor, items, string};

#[track_caller]
fn leads(editor: &mut Editor, name: &str, contexts: &[&str], expected: Expect) {
    let mut line = |context: &&str| {
        let found = editor.ask("definition", name, context);
        format!("{context} -> {}\n", editor.locations(&found))
    };
    expected.assert_eq(&contexts.iter().map(&mut line).collect::<String>());
}

const HEADER: &str = "#ifndef LIGHT\n#define LIGHT\nstruct Light { vec3 color; };\nfloat dim(float x);\n#endif\n";
const SHADER: &str = "#version 450
#include \"light.glsl\"
#define GAIN 2.0
#define UNUSED(x) (x * GAIN)
#define DECLARE(n) float n##_2
DECLARE(made);
vec3 dim(vec3 v) { return v; }
float dim(float x) { return x * made_2; }
void main() { Light l; l.color = dim(l.color) * dim(GAIN); }
#if 0
Light off;
#endif
";

#[test]
fn glsl_across_files() {
    let mut editor = Editor::new(&[("light.glsl", HEADER)]);
    editor.open("a.frag", SHADER);
    let contexts = [
        "light.glsl",
        "Light l",
        "l.|color",
        "dim(l",
        "dim(GAIN",
        "dim(|GAIN",
        "x * |GAIN",
        "(|x * GAIN",
        "made_2;",
        "Light off",
    ];
    leads(
        &mut editor,
        "a.frag",
        &contexts,
        expect![[r#"
        light.glsl -> light.glsl:1:1 ``
        Light l -> light.glsl:3:8 `Light`
        l.|color -> light.glsl:3:21 `color`
        dim(l -> a.frag:7:6 `dim`
        dim(GAIN -> a.frag:8:7 `dim`
        dim(|GAIN -> a.frag:3:9 `GAIN`
        x * |GAIN -> a.frag:3:9 `GAIN`
        (|x * GAIN -> a.frag:4:16 `x`
        made_2; -> a.frag:6:1 `DECLARE(made)`
        Light off -> light.glsl:3:8 `Light`
    "#]],
    );
    let declaration = editor.ask("declaration", "a.frag", "dim(GAIN");
    assert_eq!(editor.locations(&declaration), "light.glsl:4:7 `dim`");
}

#[test]
fn hlsl_scopes_templates_and_attributes() {
    let text = "namespace n { struct Base { float a; float get() { return a; } }; enum Mode { Fast }; }
struct S : n::Base { uint b; };
typedef S Alias;
using n::Fast;
static const uint WIDTH = 8;
template <typename T> T twice(T value) { return value * WIDTH; }
template <typename T> T never(T item) { return item + WIDTH; }
float4 patch() : SV_TessFactor { return 0; }
[patchconstantfunc(\"patch\")] void hull() {}
[numthreads(WIDTH, 1, 1)] void other() { Alias s; s.b = twice(s.get()) + s.a + Fast; }
";
    let mut editor = Editor::new(&[]);
    editor.open("a.hlsl", text);
    let contexts = [
        "n::|Base", "n::Base", "n::|Fast", "T value", "item +", "+ |WIDTH", "\"|patch", "(|WIDTH", "Alias s",
        "twice(s", "s.|get", "s.|a", "Fast; }",
    ];
    leads(
        &mut editor,
        "a.hlsl",
        &contexts,
        expect![[r#"
        n::|Base -> a.hlsl:1:22 `Base`
        n::Base -> a.hlsl:1:11 `n`
        n::|Fast -> a.hlsl:1:79 `Fast`
        T value -> a.hlsl:6:20 `T`
        item + -> a.hlsl:7:33 `item`
        + |WIDTH -> a.hlsl:5:19 `WIDTH`
        "|patch -> a.hlsl:8:8 `patch`
        (|WIDTH -> a.hlsl:5:19 `WIDTH`
        Alias s -> a.hlsl:3:11 `Alias`
        twice(s -> a.hlsl:6:25 `twice`
        s.|get -> a.hlsl:1:44 `get`
        s.|a -> a.hlsl:1:35 `a`
        Fast; } -> a.hlsl:1:79 `Fast`
    "#]],
    );
}

#[test]
fn wgsl_and_the_text_ir_before_the_definition() {
    let mut editor = Editor::new(&[]);
    editor.open(
        "a.wgsl",
        "fn f(s: S) -> f32 { let größe = s.x; return größe * k; }\nstruct S { x: f32 }\nconst k = 2;\n",
    );
    leads(
        &mut editor,
        "a.wgsl",
        &["S)", "s.|x", "größe *", "k;"],
        expect![[r#"
        S) -> a.wgsl:2:8 `S`
        s.|x -> a.wgsl:2:12 `x`
        größe * -> a.wgsl:1:25 `größe`
        k; -> a.wgsl:3:7 `k`
    "#]],
    );
    editor.open("a.swir", IR);
    assert_eq!(editor.problems(), "");
    leads(
        &mut editor,
        "a.swir",
        &["call |@later", "store |@g", ", |%sum", "private |$S"],
        expect![[r#"
        call |@later -> a.swir:6:4 `@later`
        store |@g -> a.swir:9:8 `@g`
        , |%sum -> a.swir:3:3 `%sum`
        private |$S -> a.swir:11:8 `$S`
    "#]],
    );
}

pub(crate) const IR: &str = "swir 1
fn @main() {
  %sum: f32 = call @later()
  store @g, %sum
}
fn @later() -> f32 {
  return 1f32
}
global @g: private f32
global @s: private $S
struct $S {
  a: f32
}
";

#[test]
fn references_reach_shaders_that_are_not_open() {
    let other = "#version 450\n#include \"light.glsl\"\nLight sun;\nvoid main() { sun.color.x = 1.0; }\n";
    let stranger = "#version 450\nstruct Light { vec3 color; };\nvoid main() {}\n";
    let mut editor = Editor::new(&[("light.glsl", HEADER), ("b.vert", other), ("c.vert", stranger)]);
    editor.open("a.frag", SHADER);
    let mut references = |context, has_declaration: bool| {
        let mut params = editor.at("a.frag", context);
        params["context"] = json!({ "includeDeclaration": has_declaration });
        let found = editor.request("textDocument/references", params).unwrap();
        editor.locations(&found) + "\n"
    };
    let all = [references("l.|color", true), references("dim(GAIN", false), references("light.glsl", true)];
    expect![[r#"
        a.frag:9:26 `color`, a.frag:9:40 `color`, b.vert:4:19 `color`, light.glsl:3:21 `color`
        a.frag:9:49 `dim`
        a.frag:2:10 `"light.glsl"`, b.vert:2:10 `"light.glsl"`
    "#]]
    .assert_eq(&all.concat());

    let highlights = editor.ask("documentHighlight", "a.frag", "l.|color");
    let shown: Vec<String> = items(&highlights)
        .iter()
        .map(|it| format!("{} {}", editor.range("a.frag", &it["range"]), it["kind"]))
        .collect();
    assert_eq!(shown, ["9:26 `color` 3", "9:40 `color` 2"]);
}

fn outline(symbols: &Value) -> String {
    let one = |it: &Value| match outline(&it["children"]) {
        inner if inner.is_empty() => format!("{}/{}", string(&it["name"]), it["kind"]),
        inner => format!("{}/{} {{ {inner} }}", string(&it["name"]), it["kind"]),
    };
    items(symbols).iter().map(one).collect::<Vec<_>>().join(" ")
}

#[test]
fn symbols_of_a_file_and_of_the_workspace() {
    let mut editor =
        Editor::new(&[("light.glsl", HEADER), ("b.wgsl", "fn lighten() {}"), ("Game.cs", "class Lighting {}")]);
    let text = "#define N 2\nnamespace n { struct S { int a, b; int f() { int local; return 0; } }; }\ncbuffer C { float x; };\nenum E { One };\n";
    editor.open("a.hlsl", text);
    let symbols = editor.request("textDocument/documentSymbol", editor.document("a.hlsl")).unwrap();
    expect!["N/14 n/3 { S/23 { a/8 b/8 f/6 } } C/23 { x/13 } E/10 { One/22 }"].assert_eq(&outline(&symbols));
    assert_eq!(editor.range("a.hlsl", &symbols[2]["range"]), "3:1 `cbuffer C { float x; }`");

    let found = editor.request("workspace/symbol", json!({ "query": "lght" })).unwrap();
    let found: Vec<String> = items(&found).iter().map(|it| editor.location(&it["location"])).collect();
    assert_eq!(found, ["light.glsl:2:9 `LIGHT`", "light.glsl:3:8 `Light`", "b.wgsl:1:4 `lighten`"]);
}
