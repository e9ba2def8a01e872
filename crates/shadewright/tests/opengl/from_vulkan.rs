//! Vulkan's GLSL, run on OpenGL.

use shadewright::Api;
use shadewright::GlslVersion::{Es100, Es300, Es310, V120, V330, V450};
use shadewright_testing::opengl::{Draw, PIXEL, Uniform};

use crate::{check_draw, check_fragment, compile, fragment, opengl, refusal};

#[test]
fn push_constants_become_uniforms() {
    let named = "layout(push_constant) uniform Push { vec4 tint; float gain; } push;
        void main() { color = push.tint * push.gain; }";
    let bare = "layout(push_constant) uniform Push { vec4 tint; float gain; };\nvoid main() { color = tint * gain; }";
    for (code, [tint, gain]) in [(named, ["push.tint", "push.gain"]), (bare, ["tint", "gain"])] {
        let uniforms = vec![(tint, Uniform::Vec4(vec![1.0, 2.0, 3.0, 4.0])), (gain, Uniform::Float(2.0))];
        let draw = Draw { uniforms, ..Draw::default() };
        for version in [V450, V120, Es300, Es100] {
            check_fragment(code, &opengl(version), &draw, [2.0, 4.0, 6.0, 8.0]);
        }
    }
}

#[test]
fn each_set_starts_eight_bindings_on() {
    let code = "layout(set = 1, binding = 2) uniform Late { float late; };
        layout(set = 0, binding = 2) uniform Early { float early; };
        layout(set = 0, binding = 3) uniform sampler2D near;
        layout(set = 2, binding = 3) uniform sampler2D far;
        void main() { color = vec4(early, late, texture(near, vec2(0)).r, texture(far, vec2(0)).r); }";
    let buffer = |value: f32| vec![value.to_bits(); 4];
    let buffers = vec![(2, buffer(1.0)), (10, buffer(2.0))];
    let draw = Draw { buffers, textures: vec![(3, 3.0), (19, 4.0)], ..Draw::default() };
    for version in [V450, Es310] {
        check_fragment(code, &opengl(version), &draw, [1.0, 2.0, 3.0, 4.0]);
    }
}

#[test]
fn a_binding_that_an_array_covers_moves_past_the_rest() {
    let code = "layout(binding = 0) uniform sampler2D maps[2];
        layout(binding = 1) uniform sampler2D covered;
        layout(binding = 4) uniform sampler2D last;
        float red(sampler2D map) { return texture(map, vec2(0)).r; }
        void main() { color = vec4(red(maps[1]), red(covered), red(last), 0); }";
    let draw = Draw { textures: vec![(1, 1.0), (5, 2.0), (4, 3.0)], ..Draw::default() };
    check_fragment(code, &opengl(V450), &draw, [1.0, 2.0, 3.0, 0.0]);
    let output = compile("test.frag", &fragment(code), Api::Vulkan, &opengl(V450));
    assert!(matches!(output.warnings(), [only] if only.message.ends_with("binding 5")), "{:?}", output.warnings());
}

#[test]
fn textures_are_combined_with_each_of_their_samplers() {
    let code = "#extension GL_EXT_samplerless_texture_functions : require
        layout(binding = 0) uniform texture2D albedo;
        layout(binding = 1) uniform texture2D layers[2];
        layout(binding = 3) uniform sampler soft;
        layout(binding = 4) uniform sampler hard[2];
        float look(texture2D map, sampler how) { return texture(sampler2D(map, how), vec2(0)).r; }
        float twice(texture2D map, sampler how) { return 2.0 * look(map, how); }
        void main() {
            color = vec4(look(albedo, soft), twice(albedo, hard[1]), look(layers[1], soft), 0);
            color.a = texelFetch(albedo, ivec2(3, 0), 0).g;
        }";
    let units = [("albedo_soft", 5), ("albedo_hard_1", 6), ("layers_soft[1]", 7)];
    let uniforms = units.map(|(name, unit)| (name, Uniform::Int(unit))).into();
    let draw = Draw { uniforms, textures: vec![(5, 10.0), (6, 20.0), (7, 30.0)], ..Draw::default() };
    for version in [V450, V330, Es300] {
        check_fragment(code, &opengl(version), &draw, [10.0, 40.0, 30.0, 3.0]);
    }
}

#[test]
fn a_texture_may_have_a_variable_index_but_a_sampler_may_not() {
    let code = "layout(binding = 2) uniform texture2D layers[2];
        layout(binding = 0) uniform sampler samplers[2];
        layout(push_constant) uniform Push { int which; };
        vec4 look(texture2D map, sampler how) { return texture(sampler2D(map, how), vec2(0)); }
        void main() { color = look(layers[which], samplers[0]); }";
    let draw =
        Draw { uniforms: vec![("which", Uniform::Int(1))], textures: vec![(2, 5.0), (3, 6.0)], ..Draw::default() };
    check_fragment(code, &opengl(V450), &draw, [6.0, 0.0, 0.0, 1.0]);
    let (line, message) =
        refusal("test.frag", &fragment(&code.replace("samplers[0]", "samplers[which]")), Api::Vulkan, &opengl(V450));
    assert!(line == 4 && message.contains("constant index"), "{line}: {message}");
}

#[test]
fn specialization_constants_take_their_defaults() {
    let code = "layout(constant_id = 0) const int COUNT = 3;
        layout(constant_id = 1) const float SCALE = 0.5;
        layout(constant_id = 2) const bool IS_ON = true;
        const int MORE = COUNT * 2;
        void main() {
            float values[MORE + 1];
            for (int i = 0; i <= MORE; i++) values[i] = float(i);
            color = vec4(values[MORE], COUNT, SCALE, IS_ON ? 7 : 8);
        }";
    for version in [V450, V120, Es300, Es100] {
        check_fragment(code, &opengl(version), &Draw::default(), [6.0, 3.0, 0.5, 7.0]);
    }
}

#[test]
fn vertex_and_instance_indices_count_from_their_bases() {
    let vertex = "#version 450\nlayout(location = 0) out vec2 indices;
        void main() { gl_Position = vec4(0, 0, 0, 1); indices = vec2(gl_VertexIndex, gl_InstanceIndex); }";
    let fragment = fragment("layout(location = 0) in vec2 indices;\nvoid main() { color = vec4(indices, 0, 0); }");
    let draw = Draw { first_vertex: 5, earlier_instances: 2, ..Draw::default() };
    check_draw([vertex, &fragment], Api::Vulkan, &opengl(Es300), &draw, [5.0, 2.0, 0.0, 0.0]);
    let draw = Draw { base_instance: 10, ..draw };
    check_draw([vertex, &fragment], Api::Vulkan, &opengl(V450), &draw, [5.0, 12.0, 0.0, 0.0]);
}

#[test]
fn a_subpass_input_is_fetched_at_the_pixel() {
    let code = "layout(input_attachment_index = 0, binding = 2) uniform subpassInput earlier;
        vec4 read(subpassInput from) { return subpassLoad(from); }
        void main() { color = read(earlier); }";
    let draw = Draw { textures: vec![(2, 9.0)], ..Draw::default() };
    check_fragment(code, &opengl(V450), &draw, [9.0, PIXEL.0 as f32, PIXEL.1 as f32, 1.0]);
}
