//! Completion and signature help, in files that are half typed.

use expect_test::expect;

use crate::editor::{Editor, items, string};

/// The labels at the `|`.
fn offered(name: &str, marked: &str) -> Vec<String> {
    let mut editor = Editor::new(&[("lib/a.glsl", ""), ("lib/b.glsl", "")]);
    editor.open(name, &marked.replace('|', ""));
    editor.labels(name, marked)
}

#[track_caller]
fn offers(name: &str, marked: &str, present: &str, absent: &str) {
    let labels = offered(name, marked);
    present.split(' ').for_each(|it| assert!(labels.iter().any(|label| label == it), "no `{it}` in {labels:?}"));
    absent.split(' ').for_each(|it| assert!(labels.iter().all(|label| label != it), "`{it}` is offered"));
}

#[test]
fn members_wherever_the_expression_has_got_to() {
    let glsl = "#version 450\n#define TWICE(x) (x + x)\nstruct S { vec2 a; int b; };\nS make();\nvoid main() {\n    S s[2];\n    ";
    let hlsl = "#define TWICE(x) (x + x)\nstruct S { float2 a; int b; };\nS make();\nvoid main() {\n    S s[2];\n    ";
    let wgsl =
        "struct S { a: vec2f, b: i32 }\nfn make() -> S { return S(); }\nfn main() {\n    var s: array<S, 2>;\n    ";
    let starts = [
        "s[0].|",
        "s[0].b = max(1, (make().|",
        "if (s[1].|",
        "while (s[0].b < unknown + s[1].|",
        "if (true) { return s[0].|b",
        "TWICE(s[0].|",
    ];
    for (name, head) in [("a.frag", glsl), ("a.hlsl", hlsl), ("a.wgsl", wgsl)] {
        for (start, rest) in
            starts.iter().flat_map(|start| ["", "\n}\n", "\n    s[1].b = 2;\n}\n"].map(|rest| (start, rest)))
        {
            assert_eq!(offered(name, &format!("{head}{start}{rest}")), ["a", "b"], "{name}: {start}{rest}");
        }
    }
}

#[test]
fn swizzles_and_the_members_of_builtins() {
    assert_eq!(offered("a.wgsl", "fn f(v: vec2f) { let x = v.|").join(" "), "x y xy r g rg");
    assert_eq!(offered("a.wgsl", "fn f() { modf(1.5).|").join(" "), "fract whole");
    offers("a.frag", "#version 450\nvoid main() { gl_FragCoord.xyz.|", "x xyz rgb s length", "w");
    offers("a.tesc", "#version 450\nvoid main() { gl_in[0].|", "gl_Position", "x");
    offers("a.hlsl", "void f(float2x3 m) { m.|", "_m12 _23", "_m22 x");
    offers("a.hlsl", "TextureCube t; void f() { t.|", "Sample Gather GetDimensions", "Load Store");
    offers(
        "a.hlsl",
        "struct B { int a; }; struct S : B { int f(); }; ConstantBuffer<S> c; void g() { c.|",
        "a f",
        "base",
    );
    assert!(offered("a.frag", "#version 450\nfloat x = 1.|").is_empty() && offered("a.frag", "// a.|").is_empty());
}

#[test]
fn names_in_scope() {
    let glsl = "#version 450\n#define M 1\nstruct S { int field; };\nuniform B { int loose; };\nvoid f(int p) {\n  { int gone; }\n  int near = |\n}\nint later;";
    offers("a.frag", glsl, "M S loose f p vec3 return", "field gone later B");
    assert_eq!(offered("a.frag", "#version 450\nint far;\nvoid main() {\n  int near;\n  |")[0], "near");
    offers("a.wgsl", "fn f(p: i32) { { let gone = 1; } let x = |", "f p vec3f textureSample", "gone vertex");
    offers("a.wgsl", "fn f() { |\n}\nconst later = 1;", "later", "uniform");
    let hlsl = "namespace n { static int inner; }\nstruct S { int own; void f(int p) { | } int after; };";
    offers("a.hlsl", hlsl, "n S own after f p float3 lerp", "inner");
    assert_eq!(offered("a.hlsl", "namespace n { static int inner; }\nvoid f() { n::|"), ["inner"]);
    offers("a.swir", &crate::navigation::IR.replace(", %sum", ", %|"), "%sum @later", "x");
}

#[test]
fn builtins_are_those_of_the_stage_and_version() {
    offers(
        "a.frag",
        "#version 450\nvoid main() { |",
        "gl_FragCoord dFdx textureGather",
        "gl_Position gl_FragColor barrier",
    );
    offers("a.vert", "#version 100\nvoid main() { |", "gl_Position texture2D attribute", "gl_FragCoord texture uint");
    offers(
        "a.comp",
        "#version 450\n#extension GL_KHR_shader_subgroup_vote : require\nvoid main() { |",
        "subgroupAll",
        "subgroupAdd",
    );
    offers("a.vs.hlsl", "void main() { |", "mul", "clip ddx");
}

#[test]
fn where_a_file_has_many_stages_builtins_are_those_of_the_function() {
    let vertex = "@vertex fn v() -> @builtin(position) vec4f { if true { } return vec4f(); }\n";
    offers("a.wgsl", &vertex.replace("return", "|"), "textureSampleLevel", "dpdx textureSample discard atomicAdd");
    offers("a.wgsl", &format!("{vertex}fn helper() {{ |"), "dpdx workgroupBarrier", "vertex");
    offers("a.wgsl", &format!("{vertex}@compute @workgroup_size(1) fn c(@builtin(|"), "workgroup_id", "position");
    offers("a.hlsl", "[shader(\"miss\")] void m() { |", "WorldRayOrigin", "ReportHit ddx");
}

#[test]
fn semantics_attributes_and_directives() {
    offers("a.ps.hlsl", "struct S { float4 a : |", "SV_Target TEXCOORD", "SV_VertexID float");
    offers("a.hlsl", "int f(bool b, int n) { return b ? 1 : |", "n", "SV_Target");
    offers("a.hlsl", "cbuffer C { float a : packoffset(c0.|", "x y z w", "xy");
    offers("a.hlsl", "[|", "numthreads vk::binding", "float");
    offers("a.hlsl", "[[vk::|", "binding", "numthreads");
    offers("a.hlsl", "void f(int a[2], int n) { a[|", "n", "numthreads");
    offers("a.wgsl", "@|", "vertex workgroup_size", "f32");
    offers("a.wgsl", "fn f(@builtin(|", "position", "f32");
    offers("a.wgsl", "var<|", "storage", "vertex");
    offers("a.comp", "#version 450\nlayout(std430, |", "binding local_size_x", "vec3");
    offers("a.frag", "#version 450\n#ext|", "extension define", "vec3");
    offers("a.frag", "#version 450\n#extension GL_|", "GL_EXT_nonuniform_qualifier", "vec3");
    assert_eq!(offered("a.frag", "#version 450\n#include \"lib/|"), ["a.glsl", "b.glsl"]);
}

#[test]
fn signature_help_marks_the_overload_and_the_argument() {
    let cases = [
        ("a.frag", "#version 450\nvoid f(int a) {}\nvoid f(int a, out vec2 b) {}\nvoid main() { f(max(1, 2), |"),
        ("a.frag", "#version 450\nvoid main() { float x = 1.0 + cross((|"),
        ("a.frag", "#version 450\n#define M(a, b) a\nstruct S { int n; };\nvoid main() { M(S(1), |"),
        ("a.frag", "#version 450\nstruct S { int n; float m[2]; };\nvoid main() { S(1, |"),
        ("a.hlsl", "Texture2D t; SamplerState s;\nvoid f() { t.SampleLevel(s, 0, |"),
        ("a.hlsl", "struct S { int get(uint index); };\nvoid f(S s) { s.get(|); }"),
        ("a.wgsl", "fn f(a: array<f32, 2>, b: i32) {}\nfn g() { f(x, |"),
        ("a.wgsl", "fn g() { let x = clamp(1, |"),
    ];
    let active = |(name, marked): (&str, &str)| {
        let mut editor = Editor::new(&[]);
        editor.open(name, &marked.replace('|', ""));
        let help = editor.ask("signatureHelp", name, marked);
        let number = |value: &serde_json::Value| value.as_u64().unwrap() as usize;
        let signature = &help["signatures"][number(&help["activeSignature"])];
        let (label, range) =
            (string(&signature["label"]), &signature["parameters"][number(&help["activeParameter"])]["label"]);
        format!(
            "{label} at `{}`, of {}\n",
            &label[number(&range[0])..number(&range[1])],
            items(&help["signatures"]).len()
        )
    };
    expect![[r#"
        void f(int a, out vec2 b) at `out vec2 b`, of 2
        vec3 cross(vec3, vec3) at `vec3`, of 2
        M(a, b) at `b`, of 1
        S(int n, float m[2]) at `float m[2]`, of 1
        T SampleLevel(SamplerState s, floatN location, float level, intN offset = 0) at `float level`, of 1
        int get(uint index) at `uint index`, of 1
        fn f(a: array<f32, 2>, b: i32) at `b: i32`, of 1
        fn clamp(e: T, low: T, high: T) -> T at `low: T`, of 1
    "#]]
    .assert_eq(&cases.map(active).concat());
}
