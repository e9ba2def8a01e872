//! Linked pipelines, whose stages OpenGL pairs by name.

use shadewright::GlslVersion::{Es100, Es300};
use shadewright::{GlslVersion, Module, Source};
use shadewright_testing::opengl::{self, Draw};

#[track_caller]
fn check(stages: [(&str, &str); 2], versions: &[GlslVersion], draw: &Draw, expected: [f32; 4]) {
    let modules = stages.map(|(path, text)| Module::read(&Source::new(path, text)).unwrap());
    for &version in versions {
        let pipeline = shadewright::link(&modules, &crate::opengl(version)).unwrap_or_else(|error| panic!("{error}"));
        let [vertex, fragment] = [0, 1].map(|it| pipeline.stages[it].output.text().unwrap());
        if let Some(color) = opengl::run(vertex, fragment, draw) {
            assert_eq!(color, expected, "from\n{vertex}\n{fragment}");
        }
    }
}

#[test]
fn hlsl_is_paired_by_semantic_and_may_read_part_of_a_vector() {
    let vertex =
        "struct Out { float4 wide : COLOR; float idle : FOG; float4 clip : SV_Position; float2 uv : TEXCOORD3; };
        Out main() { Out o = { 1, 2, 3, 4, 5, 0, 0, 0, 1, 6, 7 }; return o; }";
    let pixel = "float4 main(float2 st : TEXCOORD3, float2 narrow : COLOR0) : SV_Target { return float4(st, narrow); }";
    check([("a.vs.hlsl", vertex), ("a.ps.hlsl", pixel)], &[Es100, Es300], &Draw::default(), [6.0, 7.0, 1.0, 2.0]);
}

#[test]
fn two_languages_are_paired_by_location() {
    let vertex = "#version 450
        layout(location = 2) out Block { vec2 first; float idle; vec2 second; } block;
        void main() { block.first = vec2(1, 2); block.idle = 9; block.second = vec2(3, 4); gl_Position = vec4(0, 0, 0, 1); }";
    let fragment = "@fragment fn shade(@location(4) b: vec2f, @location(2) a: vec2f) -> @location(0) vec4f {
        return vec4f(b, a);
    }";
    check([("a.vert", vertex), ("a.wgsl", fragment)], &[Es100, Es300], &Draw::default(), [3.0, 4.0, 1.0, 2.0]);
}

#[test]
fn a_removed_output_can_still_be_read_by_its_own_stage() {
    let vertex = "#version 450
        layout(location = 0) out vec4 idle;
        layout(location = 1) out vec4 kept;
        void grow() { for (int i = 0; i < 3; i++) idle[i] += i; }
        void main() { idle = vec4(1); grow(); kept = idle * 2; gl_Position = vec4(0, 0, 0, 1); }";
    let fragment = "#version 450\nlayout(location = 1) in vec4 other;\nlayout(location = 0) out vec4 color;
        void main() { color = other; }";
    check([("a.vert", vertex), ("a.frag", fragment)], &[Es300], &Draw::default(), [2.0, 4.0, 6.0, 2.0]);
}

#[test]
fn blocks_of_one_name_and_two_bindings_stay_apart() {
    let vertex = "#version 450
        layout(binding = 0) uniform Data { vec2 value; } data;
        layout(location = 0) out vec2 passed;
        void main() { passed = data.value; gl_Position = vec4(0, 0, 0, 1); }";
    let fragment = "#version 450
        layout(binding = 1) uniform Data { float x, y; } data;
        layout(location = 0) in vec2 taken;
        layout(location = 0) out vec4 color;
        void main() { color = vec4(taken, data.x, data.y); }";
    let words = |values: [f32; 4]| values.map(f32::to_bits).to_vec();
    let buffers = vec![(0, words([1.0, 2.0, 0.0, 0.0])), (1, words([3.0, 4.0, 0.0, 0.0]))];
    let draw = Draw { buffers, ..Draw::default() };
    check([("a.vert", vertex), ("a.frag", fragment)], &[GlslVersion::V450], &draw, [1.0, 2.0, 3.0, 4.0]);
}
