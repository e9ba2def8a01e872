//! OpenGL's GLSL, for Vulkan.

use shadewright::GlslVersion::{V330, V450};
use shadewright::{Api, Environment, Target};
use shadewright_testing::opengl::{Draw, Uniform};

use crate::{POINT, check_draw, compile, opengl, refusal, translate};

fn vulkan_glsl() -> Target {
    Target::glsl().environment(Environment::Vulkan1_2).glsl_version(V450)
}

/// Takes OpenGL's shaders to Vulkan's GLSL and from there to OpenGL, where the result can be drawn with.
#[track_caller]
fn check_there_and_back([vertex, fragment]: [&str; 2], back: &Target, draw: &Draw, expected: [f32; 4]) {
    let there = [("test.vert", vertex), ("test.frag", fragment)].map(|(path, text)| {
        shadewright_testing::validate(compile(path, text, Api::OpenGl, &Target::spirv()).words().unwrap(), "vulkan1.2");
        translate(path, text, Api::OpenGl, &vulkan_glsl())
    });
    check_draw([&there[0], &there[1]], Api::Vulkan, back, draw, expected);
}

#[test]
fn samplers_leave_their_structs() {
    let fragment = "#version 400
        struct Layer { sampler2D maps[2]; float gain; };
        struct Material { sampler2D base; Layer layers[2]; int which; };
        uniform Material material;
        out vec4 color;
        float red(sampler2D map) { return texture(map, vec2(0)).r; }
        float shade(Layer layer) { return red(layer.maps[1]) * layer.gain; }
        float second(sampler2D maps[2]) { return red(maps[1]); }
        void main() {
            color = vec4(red(material.base), shade(material.layers[0]), shade(material.layers[material.which]), 0);
            color.a = second(material.layers[1].maps);
        }";
    let mut words = vec![0; 12];
    (words[0], words[4], words[8]) = (2f32.to_bits(), 3f32.to_bits(), 1);
    let units = [("material_base", 5), ("material_layers_maps[1]", 6), ("material_layers_maps[3]", 7)];
    let uniforms = units.map(|(name, unit)| (name, Uniform::Int(unit))).into();
    let draw = Draw {
        uniforms,
        buffers: vec![(0, words)],
        textures: vec![(5, 1.0), (6, 10.0), (7, 100.0)],
        ..Draw::default()
    };
    check_there_and_back([POINT, fragment], &opengl(V450), &draw, [1.0, 20.0, 300.0, 100.0]);
}

#[test]
fn instance_ids_count_from_zero() {
    let vertex = "#version 330\nout vec2 ids;
        void main() { gl_Position = vec4(0, 0, 0, 1); ids = vec2(gl_VertexID, gl_InstanceID); }";
    let fragment = "#version 120\nvarying vec2 ids;\nvoid main() { gl_FragColor = vec4(ids, 0, 0); }";
    let draw = Draw { first_vertex: 5, base_instance: 10, earlier_instances: 2, ..Draw::default() };
    check_there_and_back([vertex, fragment], &opengl(V450), &draw, [5.0, 2.0, 0.0, 0.0]);
    // The way back to this version adds no base, which lays the subtraction bare.
    check_there_and_back([vertex, fragment], &opengl(V330), &draw, [5.0, -8.0, 0.0, 0.0]);
}

#[test]
fn frag_data_is_an_array_at_location_0() {
    let fragment = "#version 110\nvoid main() { gl_FragData[0] = vec4(1, 2, 3, 4); gl_FragData[1] = vec4(0); }";
    check_there_and_back([POINT, fragment], &opengl(V450), &Draw::default(), [1.0, 2.0, 3.0, 4.0]);
}

#[test]
fn what_vulkan_cannot_keep_is_warned_of() {
    let text = "#version 430\nuniform float gain = 2.0;\nlayout(binding = 0) uniform sampler2D map;
        layout(binding = 0) uniform Data { vec2 place; };
        out vec4 color;\nvoid main() { color = gain * texture(map, place); }";
    let output = compile("test.frag", text, Api::OpenGl, &Target::spirv());
    let lines: Vec<u32> = output.warnings().iter().map(|warning| warning.location.as_ref().unwrap().line).collect();
    assert_eq!(lines, [2, 4], "{:?}", output.warnings());
}

#[test]
fn what_vulkan_lacks_is_refused_where_it_is_used() {
    let fixed = "#version 120\nvec4 unused() { return gl_Color; }\nvoid main() {\ngl_Position = gl_Vertex; }";
    let rectangle = "#version 140\nuniform sampler2DRect map;\nvoid main() { gl_Position = texture(map, vec2(0)); }";
    for target in [Target::spirv(), vulkan_glsl()] {
        let (line, message) = refusal("test.vert", fixed, Api::OpenGl, &target);
        assert!(line == 4 && message.contains("`gl_Vertex`"), "{line}: {message}");
        let (line, message) = refusal("test.vert", rectangle, Api::OpenGl, &target);
        assert!(line > 1 && message.contains("rectangle"), "{line}: {message}");
    }
}

#[test]
fn an_old_version_names_the_extensions_for_its_numbers() {
    let text = "#version 330\nuniform vec2 corner;\nout vec2 place;\nvoid main() { place = corner; }";
    let output = translate("test.vert", text, Api::OpenGl, &vulkan_glsl().glsl_version(V330));
    for extension in ["GL_ARB_separate_shader_objects", "GL_ARB_shading_language_420pack"] {
        assert!(output.contains(extension), "{output}");
    }
}
