//! Entry points, stage variables and shader models.

use expect_test::expect;
use shadewright::{ShaderModel, Target};

use crate::{check, written};

#[test]
fn a_vertex_shader_takes_a_struct_and_returns_one() {
    let source = "
        layout(location = 0) in vec3 position;
        layout(location = 1) in mat2 turn;
        layout(location = 1) out Varyings { noperspective vec2 uv; flat int number; };
        invariant gl_Position;
        void main() {
            uv = turn * position.xy;
            number = gl_VertexIndex;
            if (number == 0) return;
            gl_Position = vec4(position, 1);
            gl_ClipDistance[1] = position.z;
        }";
    check("a.vert", source, expect![]);
}

#[test]
fn a_fragment_shader_shares_its_inputs_and_inverts_w() {
    let source = "
        layout(location = 0) centroid in vec2 uv;
        layout(location = 0, index = 0) out vec4 color;
        layout(location = 0, index = 1) out vec4 weight;
        vec2 shifted() { return interpolateAtOffset(uv, vec2(0.25)); }
        void main() {
            color = vec4(shifted(), gl_FragCoord.x, gl_FragCoord.w);
            weight = gl_FragCoord;
            gl_SampleMask[0] = gl_FrontFacing ? 1 : 2;
        }";
    check("a.frag", source, expect![]);
}

#[test]
fn the_stream_follows_the_functions_that_emit() {
    let source = "
        layout(triangles, invocations = 2) in;
        layout(line_strip, max_vertices = 2) out;
        void corner(int i) { gl_Position = gl_in[i].gl_Position; gl_Layer = gl_InvocationID; EmitVertex(); }
        void main() { corner(0); corner(1); EndPrimitive(); }";
    check("a.geom", source, expect![]);
}

#[test]
fn every_entry_point_keeps_its_name() {
    let source = "
        @vertex fn place(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f { return vec4f(f32(i)); }
        @fragment fn paint() -> @location(2) vec4f { return vec4f(1); }";
    check("a.wgsl", source, expect![]);
}

#[test]
fn indices_count_from_the_start_of_the_draw_where_the_model_tells_it() {
    let source = "void main() { gl_Position = vec4(gl_VertexIndex, gl_InstanceIndex, 0, 1); }";
    expect![].assert_eq(&written("a.vert", source, &Target::hlsl().shader_model(ShaderModel::V6_8)));
}

#[test]
fn the_model_is_the_lowest_that_suits_or_else_a_limit() {
    let source = "
        #extension GL_KHR_shader_subgroup_arithmetic : require
        layout(set = 1, binding = 0) buffer Data { int data[]; };
        void main() { data[0] = subgroupInclusiveAdd(data[1]) + subgroupOr(data[2]); }";
    check("a.comp", source, expect![]);
    expect![].assert_eq(&written("a.comp", source, &Target::hlsl().shader_model(ShaderModel::V5_0)));
}

#[test]
fn what_direct3d_lacks_is_refused() {
    check("a.tesc", "layout(vertices = 3) out; void main() {}", expect![]);
    check("a.comp", "shared uvec3 n; void main() { n = gl_NumWorkGroups; }", expect![]);
    check("a.comp", "shared double d; void main() { d = sqrt(d); }", expect![]);
    check("a.vert", "layout(location = 0) in dvec4 d; void main() { gl_Position = vec4(d); }", expect![]);
}
