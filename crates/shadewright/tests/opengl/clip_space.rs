//! Changing the conventions of clip space.

use shadewright::GlslVersion::V450;
use shadewright::{Api, ClipDepth, Target};
use shadewright_testing::opengl::Draw;

use crate::{check_draw, fragment, opengl, refusal, translate};

#[test]
fn depth_is_moved_between_its_two_ranges() {
    let vertex = "#version 450
        void main() { gl_Position = vec4(0, 0, 1.5, 2); if (gl_VertexIndex == 0) return; gl_Position.z = 0.0; }";
    let fragment = fragment("void main() { color = vec4(gl_FragCoord.z); }");
    // OpenGL takes -1 to 1 to the window's 0 to 1.
    let cases = [(None, 0.875), (Some(ClipDepth::MinusOneToOne), 0.75), (Some(ClipDepth::ZeroToOne), 0.9375)];
    for (depth, expected) in cases {
        let target = depth.into_iter().fold(opengl(V450), Target::clip_depth);
        check_draw([vertex, &fragment], Api::Vulkan, &target, &Draw::default(), [expected; 4]);
    }
}

#[test]
fn y_is_flipped_where_a_position_leaves_its_stage() {
    let flipped =
        |path, code: &str| translate(path, &format!("#version 450\n{code}"), Api::Vulkan, &Target::glsl().flip_y(true));
    let vertex = flipped("a.vert", "void main() { gl_Position = vec4(1); }");
    assert_eq!(vertex.matches("-gl_Position.y").count(), 1, "{vertex}");
    assert!(!flipped("a.vert", "void main() {}").contains("gl_Position"));

    let geometry = "layout(points) in; layout(points, max_vertices = 2) out;
        void main() { gl_Position = gl_in[0].gl_Position; EmitVertex(); EmitVertex(); }";
    let geometry = flipped("a.geom", geometry);
    assert_eq!(geometry.matches("EmitVertex();\n    gl_Position = temp").count(), 2, "{geometry}");

    let mesh = "#extension GL_EXT_mesh_shader : require
        layout(local_size_x = 1) in; layout(points, max_vertices = 1, max_primitives = 1) out;
        void main() { gl_MeshVerticesEXT[0].gl_Position = vec4(1, 2, 3, 4); }";
    assert!(flipped("a.mesh", mesh).contains("vec4(1.0, -2.0, 3.0, 4.0)"));
    let by_parts = format!("#version 450\n{}", mesh.replace(" = vec4(1, 2, 3, 4)", ".y = 2.0"));
    let (line, message) = refusal("a.mesh", &by_parts, Api::Vulkan, &Target::glsl().flip_y(true));
    assert!(line == 4 && message.contains("whole"), "{line}: {message}");
}
