//! Diagnostics, their fixes, and how a file comes by its settings.

use expect_test::expect;
use serde_json::json;

use crate::editor::{Editor, items};

#[test]
fn mistakes_come_and_go_with_edits_and_fixes() {
    let mut editor = Editor::new(&[]);
    editor.open(
        "a.frag",
        "#version 450\n#define HALF(x) (x * scal)\nfloat scale; int scale;\nvoid main() { HALF(1); }\n",
    );
    editor.open("a.hlsl", "float4 main(float4 color : COLOR) : SV_Target { return colour; }\n");
    editor.open("a.wgsl", "fn f() -> f32 {\n  let x = 1.0\n  return x;\n}\n");
    editor.open("a.swir", "swir 1\nglobal @g: private $Missing\n");
    expect![[r#"
        a.frag:3:18 `scale` error: `scale` is declared twice
          a.frag:3:7 `scale` first declared here
        a.frag:4:15 `HALF(1)` error: unknown variable `scal`
        help: did you mean `scale`?
          a.frag:2:22 `scal` in the macro `HALF`
        a.hlsl:1:56 `colour` error: unknown variable `colour`
        a.swir:2:20 `$Missing` error: `$Missing` is not defined here
        a.wgsl:2:14 `` error: expected `;`
    "#]]
    .assert_eq(&editor.problems());

    for (name, context) in [("a.hlsl", "colour"), ("a.wgsl", "1.0")] {
        let mut params = editor.at(name, context);
        params["range"] = json!({ "start": params["position"], "end": params["position"] });
        let actions = editor.request("textDocument/codeAction", params).unwrap();
        assert_eq!(items(&actions).len(), 1);
        editor.apply(&actions[0]["edit"]);
    }
    editor.replace("a.frag", " int scale;", " float scal;");
    editor.notify("textDocument/didClose", editor.document("a.swir"));
    assert_eq!(editor.problems(), "");
}

#[test]
fn a_header_is_read_in_its_includer_and_refreshes_it() {
    let shader = "#version 450\n#define COUNT 2\n#include \"lib/light.glsl\"\nvoid main() { shade(); }\n";
    let header = "uniform Lights { vec4 colors[COUNT]; };\nvec4 shade() { return colors[0] * gl_FragCoord; }\n";
    let mut editor = Editor::new(&[("a.frag", shader), ("lib/light.glsl", header)]);
    editor.open("lib/light.glsl", header);
    assert_eq!(editor.problems(), "");

    editor.open("a.frag", shader);
    editor.replace("lib/light.glsl", "shade()", "shadow()");
    editor.replace("lib/light.glsl", "[0]", "[2]");
    expect![[r#"
        a.frag:3:1 `#include "lib/light.glsl"` error: lib/light.glsl:2:31: the index 2 is out of the range of `vec4[2]`
          lib/light.glsl:2:31 `2` the index 2 is out of the range of `vec4[2]`
        a.frag:4:15 `shade` error: unknown function `shade`
        lib/light.glsl:2:31 `2` error: the index 2 is out of the range of `vec4[2]`
          a.frag:3:1 `#include "lib/light.glsl"` included from here
    "#]]
    .assert_eq(&editor.problems());

    // The file on the disk counts again.
    editor.notify("textDocument/didClose", editor.document("lib/light.glsl"));
    assert_eq!(editor.problems(), "");
}

#[test]
fn a_header_is_read_in_an_effect_that_has_no_main() {
    let header = "float3 fog() { return FogColor; }\n";
    let mut editor = Editor::new(&[("a.fx", "float3 FogColor;\n#include \"fog.fxh\"\n"), ("fog.fxh", header)]);
    editor.open("fog.fxh", header);
    assert_eq!(editor.problems(), "");
}

#[test]
fn a_header_that_appears_on_the_disk_is_found() {
    let mut editor = Editor::new(&[]);
    editor.open("a.comp", "#version 450\n#include \"size.glsl\"\nvoid main() {}\n");
    assert!(editor.problems().contains("cannot find the included file `size.glsl`"));
    editor.save("size.glsl", "layout(local_size_x = 8) in;\n");
    editor.notify("workspace/didChangeWatchedFiles", json!({ "changes": [] }));
    assert_eq!(editor.problems(), "");
}

#[test]
fn with_no_settings_the_language_stage_and_folders_are_worked_out() {
    let mut editor = Editor::new(&[("include/engine/size.h", "const uint SIZE = 8;\n")]);
    editor.open(
        "src/blur.glsl",
        "#version 450\n#include <engine/size.h>\nlayout(local_size_x = SIZE) in;\nvoid main() { barrier(); }\n",
    );
    editor.open("old.glsl", "varying vec2 uv;\nvoid main() { gl_FragColor = uv.xyxy; }\n");
    editor.open("alone.glsl", "layout(set = 1, binding = 0) buffer B { uint n; };\nuint next() { return n + 1u; }\n");
    editor.open("ported.vert", "float4 main() : SV_Position { return 0; }\n");
    editor.open("ported.rmiss", "struct P { float3 c; };\n[shader(\"miss\")] void main(inout P p) { p.c = 0; }\n");
    editor.open("both.hlsl", "float4 vs() : SV_Position { return 0; }\nfloat4 ps() : SV_Target { return 1; }\n");
    assert_eq!(editor.problems(), "");
}

#[test]
fn a_header_that_nothing_includes_is_of_the_newest_version_with_a_stage_in_the_settings_too() {
    let mut editor = Editor::new(&[]);
    editor.notify("workspace/didChangeConfiguration", json!({ "settings": { "stage": "vert" } }));
    editor.open("alone.glsl", "mediump uint next() { return uint(gl_VertexIndex); }\n");
    assert_eq!(editor.problems(), "");
}

#[test]
fn settings_choose_the_stage_and_defines_and_what_is_left_out_is_dimmed() {
    let mut editor = Editor::new(&[("one/x.glsl", "#error the wrong one\n"), ("two/x.glsl", "")]);
    editor.open(
        "a.glsl",
        "#version 450\n#include <x.glsl>\n#if LEVEL > 1\nvoid main() { discard; }\n#else\nvoid main() {}\n#endif\n",
    );
    let own = json!({ "a.glsl": { "stage": "vert", "defines": ["LEVEL=2"] } });
    let settings = json!({ "defines": { "LEVEL": 1 }, "include": ["two"], "files": own, "stage": "pixels" });
    editor.notify("workspace/didChangeConfiguration", json!({ "settings": { "shadewright": settings } }));
    expect![[r#"
        a.glsl:4:15 `discard;` error: this statement is only for fragment shaders
        a.glsl:6:1 `void main() {}` hint: the preprocessor leaves this out
    "#]]
    .assert_eq(&editor.problems());
    assert_eq!(editor.diagnostics["a.glsl"][1]["tags"], json!([1]));
    assert_eq!(editor.others[0]["params"]["message"], "shadewright: `stage`: it cannot be `pixels`");
}

#[test]
fn a_header_that_is_included_twice_is_dimmed_only_where_both_leave_it_out() {
    let header = "#ifdef FIRST\nint a;\n#else\nint b;\n#endif\n#if 0\nint c;\n#endif\n";
    let shader =
        "#version 450\n#define FIRST\n#include \"h.glsl\"\n#undef FIRST\n#include \"h.glsl\"\nvoid main() {}\n";
    let mut editor = Editor::new(&[("a.vert", shader), ("h.glsl", header)]);
    editor.open("h.glsl", header);
    assert_eq!(editor.problems(), "h.glsl:7:1 `int c;` hint: the preprocessor leaves this out\n");
}

#[test]
fn a_project_counts_before_the_editors_settings_and_is_read_again_when_it_changes() {
    let project = "version = 1\ninclude = [\"lib\"]\n[targets.vk]\n[shaders.a]\nfile = \"a.hlsl\"\nstage = \"vert\"\nentry = \"run\"\ndefines = { ONE = 1 }\n";
    let mut editor = Editor::new(&[("shadewright.toml", project), ("lib/h.hlsli", "static const float HALF = 0.5;")]);
    let settings = json!({ "stage": "comp", "defines": ["ONE=wrong", "TWO=2"] });
    editor.notify("workspace/didChangeConfiguration", json!({ "settings": settings }));
    editor.open("a.hlsl", "#include <h.hlsli>\nfloat4 run() : SV_Position { return ONE + TWO + HALF; }\n");
    assert_eq!(editor.problems(), "");

    editor.save("shadewright.toml", project.replace("run", "other"));
    editor.notify("workspace/didChangeWatchedFiles", json!({ "changes": [] }));
    assert!(editor.problems().contains("the shader has no entry point `other`"));
    editor.save("shadewright.toml", project.replace("entry", "enrty"));
    editor.notify("workspace/didChangeWatchedFiles", json!({ "changes": [] }));
    assert!(editor.problems().contains("shadewright.toml:7:1 `enrty` error: there is no key `enrty` here"));
}
