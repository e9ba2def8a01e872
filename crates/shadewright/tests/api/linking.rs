//! Linking: what is paired, moved and removed, and what is refused.

use shadewright::reflect::Variable;
use shadewright::{Diagnostic, HlslOptions, Module, Pipeline, Source, Stage, Target};

use crate::assert_has;

fn try_link(stages: &[(&str, &str)], target: &Target) -> Result<Pipeline, shadewright::Error> {
    let read = |&(path, text): &(&str, &str)| {
        let text = if path.ends_with("sl") { text.into() } else { format!("#version 450\n#line 1\n{text}") };
        Module::read(&Source::new(path, &text).hlsl(HlslOptions::new().allow_overlaps(true))).unwrap()
    };
    shadewright::link(&stages.iter().map(read).collect::<Vec<_>>(), target)
}

#[track_caller]
fn link(stages: &[(&str, &str)], target: &Target) -> Pipeline {
    let pipeline = try_link(stages, target).unwrap_or_else(|error| panic!("{error}"));
    let modules = pipeline.stages.iter().filter_map(|stage| stage.output.words());
    modules.for_each(|words| shadewright_testing::validate(words, "vulkan1.2"));
    pipeline
}

/// The first error, which must show a place in each of the two files.
#[track_caller]
fn refusal(stages: [(&str, &str); 2]) -> String {
    let error = try_link(&stages, &Target::spirv()).expect_err("it is refused");
    let Diagnostic { message, location, labels, .. } = &error.diagnostics()[0];
    let paths = [&*labels[0].location.path, &location.as_ref().unwrap().path];
    assert_eq!(paths, stages.map(|(path, _)| path), "{error}");
    message.clone()
}

fn locations(variables: &[Variable]) -> Vec<(&str, u32)> {
    variables.iter().map(|it| (it.semantic.as_deref().or(it.name.as_deref()).unwrap(), it.location.unwrap())).collect()
}

fn bindings(pipeline: &Pipeline) -> Vec<(&str, u32, &[usize])> {
    let resources = pipeline.reflection.resources.iter();
    resources.map(|it| (it.name.as_deref().unwrap(), it.binding.unwrap(), &*it.used_by)).collect()
}

#[test]
fn semantics_pair_in_any_order_and_stages_come_in_any() {
    let vertex =
        "float4 main(out float3 n : NORMAL, out float2 t : TEXCOORD) : SV_Position { n = 1; t = 2; return 0; }";
    let pixel = "float4 main(float2 uv : texcoord0, float3 normal : Normal) : SV_Target { return uv.x + normal.x; }";
    let pipeline = link(&[("a.ps.hlsl", pixel), ("a.vs.hlsl", vertex)], &Target::spirv());
    assert_eq!(pipeline.stages[0].stage, Stage::Vertex);
    assert_eq!(locations(&pipeline.reflection.entry_points[0].outputs), [("NORMAL0", 0), ("TEXCOORD0", 1)]);
    assert_eq!(locations(&pipeline.reflection.entry_points[1].inputs), [("TEXCOORD0", 1), ("NORMAL0", 0)]);
    assert_has(&pipeline.stages[1].output, &["Location 1"]);
}

const WASTEFUL: [(&str, &str); 2] = [
    (
        "a.vert",
        "uniform sampler2D heights;
        out float height; out vec2 uv; layout(xfb_offset = 0) out float captured;
        void main() { height = sinh(texture(heights, vec2(0)).x); uv = vec2(1); captured = 2; }",
    ),
    ("a.frag", "in vec2 uv; in float height; out vec4 color; void main() { color = uv.xyxy; }"),
];

#[test]
fn an_output_that_is_not_read_goes_with_its_code() {
    let pipeline = link(&WASTEFUL, &Target::spirv());
    assert_eq!(locations(&pipeline.reflection.entry_points[0].outputs), [("uv", 0), ("captured", 1)]);
    assert_eq!(locations(&pipeline.reflection.entry_points[1].inputs), [("uv", 0)]);
    assert_eq!(pipeline.reflection.resources[0].used_by, [0usize; 0]);
    let text = shadewright_testing::disassemble(pipeline.stages[0].output.words().unwrap());
    assert!(text.is_none_or(|text| !text.contains("Sinh")));
}

#[test]
fn it_stays_on_request() {
    let pipeline = link(&WASTEFUL, &Target::spirv().keep_unused(true));
    assert_eq!(pipeline.reflection.entry_points[0].outputs.len(), 3);
    assert_has(&pipeline.stages[0].output, &["Sinh"]);
}

#[test]
fn what_else_the_code_of_a_removed_output_does_stays() {
    let vertex = "buffer Count { uint count; };
        out float ticket; out float half_;
        void main() { ticket = atomicAdd(count, 1); half_ = ticket / 2; gl_Position = vec4(half_); }";
    let pipeline = link(&[("a.vert", vertex), ("a.frag", "void main() {}")], &Target::spirv());
    assert!(pipeline.reflection.entry_points[0].outputs.is_empty());
    assert_has(&pipeline.stages[0].output, &["OpAtomicIAdd", "OpFDiv"]);
}

#[test]
fn a_stage_in_the_middle_passes_on_only_what_is_read() {
    let stages = [
        ("a.vert", "out float a, b; void main() { a = 1; b = 2; }"),
        (
            "a.geom",
            "layout(points) in; layout(points, max_vertices = 1) out;
            in float a[], b[]; out float c, d;
            void main() { c = a[0]; d = b[0]; EmitVertex(); }",
        ),
        ("a.frag", "in float d; out vec4 color; void main() { color = vec4(d); }"),
    ];
    assert_eq!(locations(&link(&stages, &Target::spirv()).reflection.entry_points[0].outputs), [("b", 0)]);
}

const REGISTERS: [(&str, &str); 2] = [
    ("a.vs.hlsl", "cbuffer Frame : register(b0) { float4 shift; }; float4 main() : SV_Position { return shift; }"),
    (
        "a.ps.hlsl",
        "SamplerState soft : register(s0); Texture2D map : register(t0); cbuffer Frame : register(b0) { float4 shift; };
        float4 main() : SV_Target { return map.Sample(soft, shift.xy); }",
    ),
];

#[test]
fn registers_that_collide_are_moved_apart() {
    let pipeline = link(&REGISTERS, &Target::spirv());
    assert_eq!(bindings(&pipeline), [("Frame", 0, &[0, 1][..]), ("soft", 2, &[1]), ("map", 1, &[1])]);
    assert_eq!(pipeline.reflection.resources[1].declared.as_ref().unwrap().binding, Some(0));
    assert_has(&pipeline.stages[1].output, &["%soft Binding 2", "%map Binding 1"]);
}

#[test]
fn direct3d_keeps_them() {
    let resources = link(&REGISTERS, &Target::hlsl()).reflection.resources;
    assert_eq!(resources.iter().map(|it| it.register.as_deref().unwrap()).collect::<Vec<_>>(), ["b0", "s0", "t0"]);
}

#[test]
fn automatic_bindings_agree() {
    let vertex = "uniform A { vec4 a; }; uniform B { vec4 b; }; void main() { gl_Position = a + b; }";
    let fragment = "uniform C { vec4 c; }; uniform B { vec4 b; }; out vec4 color; void main() { color = b + c; }";
    let pipeline = link(&[("a.vert", vertex), ("a.frag", fragment)], &Target::spirv());
    assert_eq!(bindings(&pipeline), [("A", 0, &[0][..]), ("B", 1, &[0, 1]), ("C", 2, &[1])]);
}

#[test]
fn a_mismatch_shows_both_declarations() {
    let fragment = |input: &str| format!("{input} out vec4 color; void main() {{ color = vec4(uv.x); }}");
    for (output, input, message) in [
        ("out vec2 uv0;", "in vec2 uv;", "`uv` is read, but the vertex shader has no output of that name"),
        ("out vec3 uv;", "in vec2 uv;", "`uv` is `vec2`, but the vertex shader's output is `vec3`"),
        (
            "flat out vec2 uv;",
            "in vec2 uv;",
            "`uv` is interpolated with perspective, but the vertex shader's output is flat",
        ),
        (
            "layout(location = 0) out vec2 uv;",
            "layout(location = 1) in vec2 uv;",
            "`uv` is read, but the vertex shader has no output at location 1",
        ),
    ] {
        assert_eq!(refusal([("a.vert", &format!("{output} void main() {{}}")), ("a.frag", &fragment(input))]), message);
    }
}

#[test]
fn so_does_a_block_with_two_layouts() {
    let vertex = "layout(binding = 0) uniform U { vec3 a; float b; }; void main() { gl_Position = vec4(a, b); }";
    let fragment = "layout(binding = 0) uniform U { float b; vec3 a; }; out vec4 c; void main() { c = vec4(a, b); }";
    expect_test::expect![
        "the buffer `U` has `b`, a `float` at offset 0, where the vertex shader has `b`, a `float` at offset 12"
    ]
    .assert_eq(&refusal([("a.vert", vertex), ("a.frag", fragment)]));
}

#[test]
fn stages_must_make_a_pipeline() {
    let stages = [("a.vert", "void main() {}"), ("b.vert", "void main() {}")];
    assert_eq!(refusal(stages), "a pipeline has only one vertex shader");
}
