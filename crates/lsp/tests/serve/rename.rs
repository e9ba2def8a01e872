//! What rename changes, and what it refuses.

use expect_test::expect;

use crate::editor::Editor;
use crate::navigation::IR;

fn rename(editor: &mut Editor, name: &str, context: &str, new: &str) -> Result<(), String> {
    let mut params = editor.at(name, context);
    params["newName"] = new.into();
    let edit = editor.request("textDocument/rename", params)?;
    editor.apply(&edit);
    Ok(())
}

/// Every `@` in the text is one name, and a rename from any of them must change exactly those.
#[track_caller]
fn renames(name: &str, marked: &str) {
    let (mut editor, old) = (Editor::new(&[]), marked.replace('@', "old"));
    editor.open(name, &old);
    for (count, (offset, _)) in marked.match_indices('@').enumerate() {
        rename(&mut editor, name, &format!("{}|", &old[..offset + 2 * count]), "fresh").unwrap();
        assert_eq!(editor.text(name), marked.replace('@', "fresh"));
        editor.edit(name, 0..editor.text(name).len(), &old);
    }
}

#[test]
fn one_overload_with_its_prototype() {
    renames(
        "a.frag",
        "#version 450\nint @(int);\nvec2 old(vec2 v) { return v; }\nvoid main() { @(1); old(vec2(1)); }\nint @(int i) { return i; }",
    );
}

#[test]
fn a_macro_with_its_guard_and_in_macros_that_are_never_used() {
    renames(
        "a.frag",
        "#version 450\n#ifndef @\n#define @ 1\n#endif\n#define TWICE (2 * @)\n#define DROP(x)\n#if 1\n#elif @\n#endif\nvoid main() { DROP(@); }",
    );
    renames("a.frag", "#version 450\n#define @(x) x\n#define ALIAS @\nvoid main() {}");
}

#[test]
fn locals_that_one_macro_names_go_together() {
    renames(
        "a.frag",
        "#version 450\n#define NEXT (@ + 1)\nint f(int @) { return NEXT; }\nint g(int old) { return old; }\nvoid main() { int @; NEXT; }",
    );
}

#[test]
fn a_local_is_free_of_what_is_left_out_elsewhere() {
    renames(
        "a.frag",
        "#version 450\n#if 0\nint f(int old) { return old; }\n#endif\nint g;\nvoid main() { int @; @++; }",
    );
}

#[test]
fn hlsl_names_in_templates_attributes_and_strings() {
    renames(
        "a.hlsl",
        "struct S { int @; };\ntemplate <typename T> int get(T t) { return t.@; }\nint f(S s) { return get(s) + s.@; }",
    );
    renames("a.hlsl", "static const int @ = 4;\nint f(int n = @) { return n; }\n[numthreads(@, 1, 1)] void run() {}");
    renames("a.hlsl", "struct @;\nstruct @ { int a; };\ntypedef @ T;");
    renames("a.hlsl", "float4 @() : SV_TessFactor { return 0; }\n[patchconstantfunc(\"@\")] void hull() {}");
}

#[test]
fn wgsl_and_the_text_ir() {
    renames("a.wgsl", "fn f(s: S) -> f32 { let old = s.@; return old; }\nstruct S { @: f32 }");
    let mut editor = Editor::new(&[]);
    editor.open("a.swir", IR);
    rename(&mut editor, "a.swir", "@later", "sooner").unwrap();
    rename(&mut editor, "a.swir", "%sum", "%total").unwrap();
    assert_eq!(editor.text("a.swir"), IR.replace("@later", "@sooner").replace("%sum", "%total"));
}

#[test]
fn a_header_takes_all_its_includers_along_even_through_code_that_one_leaves_out() {
    let header = "float gain;\n#ifdef LOUD\nfloat loud() { return gain; }\n#endif\n";
    let quiet = "#version 450\n#include \"../h.glsl\"\nvoid main() { gain = 1.0; }\n";
    let loud = "#version 450\n#define LOUD\n#include \"h.glsl\"\nvoid main() { gain++; }\n";
    let mut editor = Editor::new(&[("h.glsl", header), ("in/a.frag", quiet), ("b.vert", loud)]);
    editor.open("in/a.frag", quiet);
    rename(&mut editor, "in/a.frag", "gain", "volume").unwrap();
    for (name, text) in [("h.glsl", header), ("in/a.frag", quiet), ("b.vert", loud)] {
        assert_eq!(editor.text(name), text.replace("gain", "volume"));
    }
}

#[test]
fn effects_shaders_with_no_version_and_headers_that_nothing_includes_go_along() {
    let hlsl = [("h.fxh", "float gain;"), ("a.fx", "#include \"h.fxh\"\nfloat paint() : SV_Target { return gain; }")];
    let glsl = [
        ("h.glsl", "uniform float gain;"),
        ("a.glsl", "#include \"h.glsl\"\nvoid main() { gl_FragDepth = gain; }"),
        ("spare.glsl", "#include \"h.glsl\"\nfloat twice() { return 2.0 * gain; }"),
    ];
    for files in [&hlsl[..], &glsl] {
        let mut editor = Editor::new(files);
        editor.open(files[0].0, files[0].1);
        rename(&mut editor, files[0].0, "gain", "volume").unwrap();
        files.iter().for_each(|(name, text)| assert_eq!(editor.text(name), text.replace("gain", "volume")));
    }
}

#[test]
fn a_header_that_is_included_only_under_other_defines_is_left_out_too() {
    let shader = "#version 450\nfloat gain, pitch;\n#ifdef LOUD\n#include \"lib/a.h\"\n#endif\nvoid main() {}\n";
    let inner = "#include \"a.h\"\nfloat loud(S s) { return gain * s.pitch; }";
    let mut editor = Editor::new(&[("lib/a.h", "#include \"b.h\"\n"), ("lib/b.h", inner)]);
    editor.open("a.frag", shader);
    expect!["cannot rename `gain`: the name also stands at lib/b.h:2:26, in a header that the preprocessor leaves out"]
        .assert_eq(&rename(&mut editor, "a.frag", "gain", "volume").unwrap_err());
    assert_eq!(rename(&mut editor, "a.frag", "pitch", "tone"), Ok(()));
}

#[test]
fn a_builtin_that_is_declared_again_is_not_offered() {
    let mut editor = Editor::new(&[]);
    editor.open("a.vert", "#version 450\nout gl_PerVertex { vec4 gl_Position; };\nvoid main() {}");
    let refusal = editor.request("textDocument/prepareRename", editor.at("a.vert", "gl_Position"));
    assert_eq!(refusal.unwrap_err(), "only a name that the shader declares can be renamed");
}

#[test]
fn refusals_name_the_place() {
    let text = "#version 450
#define JOIN(a, b) a##b
float hidden, speed_x, outer, taken;
float mine(float x) { return x; }
void main() {
    float inner = JOIN(speed, _x);
    inner = outer + sin(1.0);
#ifdef DEBUG
    hidden = 1.0;
#endif
}
";
    let mut editor = Editor::new(&[]);
    editor.open("a.frag", text);
    let cases = [
        ("hidden", "a"),
        ("speed_x", "a"),
        ("outer", "inner"),
        ("outer", "taken"),
        ("mine", "sin"),
        ("outer", "if"),
        ("outer", "1a"),
        ("sin", "a"),
    ];
    let refusals: String =
        cases.iter().map(|(old, new)| rename(&mut editor, "a.frag", old, new).unwrap_err() + "\n").collect();
    expect![[r#"
        cannot rename `hidden`: the name also stands at a.frag:9:5, in code that the preprocessor leaves out
        cannot rename `speed_x`: `##` makes the name at a.frag:2:20, for the call at a.frag:6:19
        cannot rename `outer`: with `inner`, the name at a.frag:7:13 would mean something else
        cannot rename `outer`: with `taken` there would be an error at a.frag:3:31: `taken` is declared twice
        cannot rename `mine`: with `sin`, the name at a.frag:7:21 would mean something else
        cannot rename `outer`: with `if` there would be an error at a.frag:3:24: `if` is a reserved word
        `1a` is not a name
        only a name that the shader declares can be renamed
    "#]]
    .assert_eq(&refusals);

    editor.replace("a.frag", "sin(1.0)", "* taken");
    expect!["cannot rename `taken`: the name also stands at a.frag:7:23, in code with an error"]
        .assert_eq(&rename(&mut editor, "a.frag", "taken", "a").unwrap_err());
    assert_eq!(rename(&mut editor, "a.frag", "mine", "ours"), Ok(()));
}
