//! SPIR-V for OpenGL, which the validator judges.

use shadewright::{Api, Environment, Target};
use shadewright_testing::{disassemble, validate};

use crate::{compile, fragment};

#[track_caller]
fn check(path: &str, text: &str, api: Api, expected: &[&str]) {
    let output = compile(path, text, api, &Target::spirv().environment(Environment::OpenGl));
    validate(output.words().unwrap(), "opengl4.5");
    let Some(listing) = disassemble(output.words().unwrap()) else { return };
    for line in expected {
        assert!(listing.contains(line), "no `{line}` in\n{listing}");
    }
    assert!(!listing.contains("DescriptorSet"), "{listing}");
}

#[test]
fn loose_uniforms_keep_their_initializers_and_get_locations() {
    let text = "#version 430
        struct Light { vec3 color; float gains[2]; sampler2D map; };
        layout(location = 1) uniform float gain = 2.0;
        uniform Light light;
        uniform bool is_on;
        uniform sampler2DRect maps[2];
        uniform sampler2D last;
        out vec4 color;
        void main() {
            color = texture(maps[1], gl_FragCoord.xy) + texture(last, vec2(0));
            if (is_on) color = gain * texture(light.map, light.color.xy);
        }";
    let expected = [
        "UniformConstant %float_2",
        "%gain Location 1",
        "%light Location 2",
        "%is_on Location 0",
        "%maps Binding 1",
        "%last Binding 3",
        "OriginLowerLeft",
    ];
    check("test.frag", text, Api::OpenGl, &expected);
}

#[test]
fn counters_and_vertex_ids_are_opengls_own() {
    let text = "#version 460
        layout(binding = 2, offset = 8) uniform atomic_uint counts[2];
        uint drop(atomic_uint counter) { return atomicCounterDecrement(counter); }
        void main() {
            gl_Position = vec4(gl_VertexID, gl_InstanceID, drop(counts[1]), atomicCounterCompSwap(counts[0], 1u, 2u));
            memoryBarrierAtomicCounter();
        }";
    let expected = [
        "%counts Binding 2",
        "%counts Offset 8",
        "OpAtomicIDecrement",
        "OpISub",
        "%uint_2 %uint_1",
        "BuiltIn VertexId",
        "BuiltIn InstanceId",
    ];
    check("test.vert", text, Api::OpenGl, &expected);
}

#[test]
fn old_shaders_get_outputs_and_narrow_comparisons() {
    let text = "#version 110\nuniform sampler2DShadow map;\nvoid main() { gl_FragColor = shadow2D(map, vec3(0)); }";
    check("test.frag", text, Api::OpenGl, &["%fragColor Location 0", "OpImageSampleDrefImplicitLod %float"]);
    let text = "#version 150 compatibility\nlayout(points) in;\nlayout(points, max_vertices = 1) out;
        void main() { gl_Position = gl_in[0].gl_Position; EmitVertex(); }";
    check("test.geom", text, Api::OpenGl, &["BuiltIn Position"]);
}

#[test]
fn vulkans_resources_become_opengls() {
    let code = "layout(push_constant) uniform Push { vec2 place; } push;
        layout(set = 1, binding = 1) uniform texture2D map;
        layout(set = 1, binding = 2) uniform sampler how;
        void main() { color = texture(sampler2D(map, how), push.place); }";
    check("test.frag", &fragment(code), Api::Vulkan, &["%push Location 0", "%map_how Binding 9"]);
}
