//! Hovers and inlay hints.

use expect_test::{Expect, expect};

use crate::editor::{Editor, items, string};

/// Checks the hovers at some places, without their fences, and then the file's hints.
#[track_caller]
fn shows(name: &str, text: &str, contexts: &[&str], expected: Expect) {
    let (mut editor, mut shown) = (Editor::new(&[]), String::new());
    editor.open(name, text);
    assert_eq!(editor.problems(), "");
    for context in contexts {
        let hover = editor.ask("hover", name, context);
        let lines =
            string(&hover["contents"]["value"]).lines().filter(|line| !line.is_empty() && !line.starts_with("```"));
        shown += &format!("{context}\n{}", lines.map(|line| format!("    {line}\n")).collect::<String>());
    }
    for hint in items(&editor.request("textDocument/inlayHint", editor.document(name)).unwrap()) {
        let before = text[..editor.offset(name, &hint["position"])].rsplit(' ').next().unwrap();
        shown += &format!("{before} «{}»\n", string(&hint["label"]));
    }
    expected.assert_eq(&shown);
}

#[test]
fn glsl() {
    let text = "#version 450
#define SQUARE(x) ((x) * (x))
#define AREA SQUARE(SIDE)
const int SIDE = 1 << 2;
const vec2 HALF = vec2(1) / 2.0; // of a pixel
// A light.
// It has a colour.
struct Light { vec3 color; float weights[2]; };
struct Local { float a; vec3 b; };
layout(binding = 0) uniform Scene { float time; Light light; } scene;
/** The picture. */
layout(set = 0)
uniform sampler2D image;
layout(location = 0) in vec2 uv;
in vec3 normal;
void main() { texture(image, uv) * AREA * gl_FragCoord; }
";
    let contexts = [
        "SIDE =",
        "HALF",
        "Light {",
        "weights",
        "Local",
        "time",
        "scene;",
        "image,",
        "uv)",
        "* |AREA",
        "texture",
        "gl_FragCoord",
    ];
    shows(
        "a.frag",
        text,
        &contexts,
        expect![[r#"
        SIDE =
            const int SIDE = 4
        HALF
            const vec2 HALF = (0.5, 0.5)
            of a pixel
        Light {
            struct Light {
                vec3 color;
                float weights[2];
            }
            size 48, alignment 16, padding 4 (in scene)
            A light.
            It has a colour.
        weights
            float weights[2]
            offset 16, size 32, stride 16, alignment 16, padding 0 (in scene)
        Local
            struct Local {
                float a;
                vec3 b;
            }
            size 32, alignment 16, padding 16 (as in std430)
        time
            float time
            offset 0, size 4, alignment 4, padding 12 (in scene)
        scene;
            Scene scene
            set 0, binding 0
        image,
            sampler2D image
            set 0, binding 1 (automatic)
            The picture.
        uv)
            vec2 uv
            input: location 0
        * |AREA
            #define AREA SQUARE(SIDE)
            // expands to
            ((SIDE) * (SIDE))
        texture
            vec4 texture(sampler2D, vec2)
        gl_FragCoord
            in vec4 gl_FragCoord
        color; «offset 0, padding 4»
        weights[2]; «offset 16»
        time; «offset 0, padding 12»
        light; «offset 16»
        image; «set 0, binding 1»
        normal; «location 1»
    "#]],
    );
}

#[test]
fn hlsl() {
    let text = "struct Item { float3 position; float2 size; };
StructuredBuffer<Item> items : register(t3, space1);
cbuffer Frame { float2 jitter; float3 eye; }
Texture2D image; SamplerState smooth;
static const uint COUNT = 3 * 4;
struct Input { float4 place : SV_Position; float2 uv : TEXCOORD; };
// Shades.
float4 shade(Input input) : SV_Target { return lerp(image.Sample(smooth, input.uv), eye.x, items[0].size.x); }
";
    let contexts = ["Item {", "size;", "items :", "Frame", "eye;", "COUNT", "place", "shade(", "lerp", "Sample("];
    shows(
        "a.hlsl",
        text,
        &contexts,
        expect![[r#"
            Item {
                struct Item {
                    float3 position;
                    float2 size;
                }
                size 32, alignment 16, padding 12 (in items)
            size;
                float2 size
                offset 16, size 8, alignment 8, padding 8 (in items)
            items :
                StructuredBuffer<Item> items
                set 1, binding 3
            Frame
                cbuffer Frame
                set 0, binding 0 (automatic)
            eye;
                float3 eye
                offset 16, size 12, alignment 16, padding 4 (in Frame)
            COUNT
                const uint COUNT = 12
            place
                float4 place
                input: built-in frag_coord
            shade(
                float4 shade(Input input)
                output: location 0
                Shades.
            lerp
                float4 lerp(float4, float, float)
                T lerp(T from, T to, T amount)
            Sample(
                float4 Sample(SamplerState, float2)
                T Sample(SamplerState s, floatN location, intN offset = 0)
            position; «offset 0, padding 4»
            size; «offset 16, padding 8»
            Frame «set 0, binding 0»
            jitter; «offset 0, padding 8»
            eye; «offset 16, padding 4»
            image; «set 0, binding 1»
            smooth; «set 0, binding 2»
            TEXCOORD; «location 0»
        "#]],
    );
}

#[test]
fn wgsl() {
    let text = "struct Params { scale: f32, tint: vec3f, }
@group(1) @binding(2) var<uniform> params: Params;
const LIMIT = 1u << 3;
override gain: f32 = 0.5;
/// Runs for each pixel.
@fragment
fn shade(@location(3) uv: vec2f) -> @location(0) vec4f { let level = dot(uv, uv); return vec4(level); }
";
    shows(
        "a.wgsl",
        text,
        &["Params {", "scale", "params:", "LIMIT", "gain", "shade", "uv:", "level)", "dot"],
        expect![[r#"
            Params {
                struct Params { // uniform, shared with the host
                    scale: f32,
                    tint: vec3f,
                }
                size 32, alignment 16, padding 16 (in params)
            scale
                scale: f32
                offset 0, size 4, alignment 4, padding 12 (in params)
            params:
                params: Params
                group 1, binding 2
            LIMIT
                LIMIT: u32 = 8
            gain
                gain: f32 = 0.5
            shade
                fn shade(uv: vec2f) -> vec4f
                Runs for each pixel.
            uv:
                uv: vec2<f32>
                input: location 3
            level)
                level: f32
            dot
                fn dot(vec2<f32>, vec2<f32>) -> f32
                fn dot(a: T, b: T) -> S
            f32, «offset 0, padding 12»
            vec3f, «offset 16, padding 4»
        "#]],
    );
}

#[test]
fn text_from_a_shader_cannot_leave_its_fence() {
    let mut editor = Editor::new(&[]);
    editor.open("a.wgsl", "// ```\n// [run](command:evil) <img src=x> \u{1b}[2J\nconst k = 1i;");
    let hover = editor.ask("hover", "a.wgsl", "k =");
    let expected = "```wgsl\nk: i32 = 1\n```\n\n````text\n```\n[run](command:evil) <img src=x> \u{fffd}[2J\n````";
    assert_eq!(hover["contents"]["value"], expected);
}

#[test]
fn a_stated_alignment_counts_and_a_runtime_array_has_no_padding() {
    let mut editor = Editor::new(&[]);
    editor.open(
        "a.wgsl",
        "struct S { a: f32, @align(16) b: f32, c: array<f32> }\n@group(0) @binding(0) var<storage> s: S;",
    );
    for (context, expected) in [
        ("S {", "size 20, alignment 16, padding 12"),
        ("b:", "offset 16, size 4, alignment 16, padding 0"),
        ("c:", "offset 20, size 0, stride 4, alignment 4, padding 0"),
    ] {
        let shown = editor.ask("hover", "a.wgsl", context).to_string();
        assert!(shown.contains(expected), "{shown}");
    }
}

#[test]
fn the_length_of_an_array_is_not_taken_for_the_function() {
    let mut editor = Editor::new(&[]);
    editor.open("a.frag", "#version 450\nint a[2];\nvoid main() { a.length(); }");
    assert!(editor.ask("hover", "a.frag", "length").is_null());
}
