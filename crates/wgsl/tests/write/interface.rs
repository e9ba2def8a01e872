//! Stage variables, resources and overrides.

use expect_test::expect;
use shadewright::{Module, Source, Target};

use crate::{check, wgsl_for};

#[test]
fn stage_variables_are_taken_apart_and_unused_inputs_dropped() {
    let text = "layout(location = 0) in mat2 turn; layout(location = 2) in vec4 unused;
        layout(location = 0) out Block { int id; noperspective centroid vec2 uv[2]; } block;
        invariant gl_Position;
        void main() { block.id = gl_VertexIndex; block.uv[1] = turn[1]; gl_PointSize = 1.0; }";
    check(
        "a.vert",
        text,
        expect![[r#"
        struct VertexInput {
            @location(0) turn_0: vec2f,
            @location(1) turn_1: vec2f,
            @builtin(vertex_index) vertex_index: u32,
        }

        struct VertexOutput {
            @location(0) @interpolate(flat) id: i32,
            @location(1) @interpolate(linear, centroid) uv_0: vec2f,
            @location(2) @interpolate(linear, centroid) uv_1: vec2f,
            @builtin(position) @invariant position: vec4f,
        }

        @vertex
        fn main(input: VertexInput) -> VertexOutput {
            var output: VertexOutput;
            output.id = i32(input.vertex_index);
            output.uv_1 = input.turn_1;
            return output;
        }
    "#]],
    );
}

#[test]
fn textures_are_declared_and_called_as_they_are_used() {
    let text = "layout(binding = 0) uniform sampler2DArrayShadow shadows;
        layout(binding = 1) uniform texture2D depth; layout(binding = 2) uniform sampler compare;
        layout(binding = 3, rgba8) uniform image2D written;
        layout(binding = 4, input_attachment_index = 0) uniform subpassInput behind;
        layout(location = 0) in vec4 p; layout(location = 0) out vec4 color;
        void main() {
            color = subpassLoad(behind) * texture(shadows, p) * textureProj(sampler2DShadow(depth, compare), p);
            color += texelFetchOffset(sampler2D(depth, compare), ivec2(p), 0, ivec2(1));
            imageStore(written, textureSize(shadows, 0).xy, color);
        }";
    check(
        "a.frag",
        text,
        expect![[r#"
            struct FragmentInput {
                @location(0) p: vec4f,
                @builtin(position) frag_coord: vec4f,
            }

            struct FragmentOutput {
                @location(0) color: vec4f,
            }

            @group(0) @binding(0) var shadows: texture_depth_2d_array;
            @group(0) @binding(500) var shadows_sampler: sampler_comparison;
            @group(0) @binding(1) var depth: texture_depth_2d;
            @group(0) @binding(2) var compare: sampler_comparison;
            @group(0) @binding(3) var written: texture_storage_2d<rgba8unorm, write>;
            @group(0) @binding(4) var behind: texture_2d<f32>;

            @fragment
            fn main(input: FragmentInput) -> FragmentOutput {
                var output: FragmentOutput;
                let temp = textureSampleCompare(shadows, shadows_sampler, input.p.xy, i32(round(input.p.z)), input.p.w);
                let temp_1 = input.p.xyw;
                let temp_2 = temp_1.z;
                output.color = textureLoad(behind, vec2i(input.frag_coord.xy), 0) * temp
                        * textureSampleCompare(depth, compare, temp_1.xy / temp_2, input.p.z / temp_2);
                output.color += vec4f(textureLoad(depth, vec2i(input.p.xy) + 1, 0), 0.0, 0.0, 1.0);
                textureStore(written, vec2i(textureDimensions(shadows)), output.color);
                return output;
            }
        "#]],
    );
}

#[test]
fn what_is_used_atomically_is_atomic_only_where_it_is() {
    let text = "struct Cell { uint hits; float weight; };
        buffer Grid { uvec2 bounds; Cell cells[]; };
        void main() { Cell copy = cells[1]; atomicAdd(cells[0].hits, copy.hits); atomicMax(bounds.y, bounds.x); }";
    check(
        "a.comp",
        text,
        expect![[r#"
        struct Cell_1 {
            hits: atomic<u32>,
            weight: f32,
        }

        struct Cell {
            hits: u32,
            weight: f32,
        }

        struct Grid {
            bounds: array<atomic<u32>, 2>,
            cells: array<Cell_1>,
        }

        @group(0) @binding(0) var<storage, read_write> grid: Grid;

        @compute @workgroup_size(1)
        fn main() {
            let temp = atomicLoad(&grid.cells[1].hits);
            let copy = Cell(temp, grid.cells[1].weight);
            atomicAdd(&grid.cells[0].hits, copy.hits);
            atomicMax(&grid.bounds[1], atomicLoad(&grid.bounds[0]));
        }
    "#]],
    );
}

#[test]
fn members_keep_their_offsets() {
    let text = "struct Small { float x; };
        uniform Settings { Small smalls[2]; layout(offset = 64) float late; };
        buffer Data { float result; };
        void main() { result = smalls[1].x + late; }";
    check(
        "a.comp",
        text,
        expect![[r#"
        struct Small {
            @size(16) x: f32,
        }

        struct Settings {
            @size(64) smalls: array<Small, 2>,
            late: f32,
        }

        struct Data {
            result: f32,
        }

        @group(0) @binding(0) var<uniform> settings: Settings;
        @group(0) @binding(1) var<storage, read_write> data: Data;

        @compute @workgroup_size(1)
        fn main() {
            data.result = settings.smalls[1].x + settings.late;
        }
    "#]],
    );
}

#[test]
fn a_specialization_constant_is_an_override_unless_it_must_be_constant() {
    let text = "layout(local_size_x_id = 0) in;
        layout(constant_id = 1) const int SHARED = 4; layout(constant_id = 2) const int OWN = 2;
        const int REST = SHARED % -3;
        shared int common_[SHARED];
        void main() { int own[OWN]; own[1] = REST; common_[0] = own[1]; }";
    check(
        "a.comp",
        text,
        expect![[r#"
            @id(1) override SHARED: i32 = 4;
            override REST: i32 = SHARED % -3 + -3 * i32(sign(SHARED % -3) == -sign(-3));
            @id(0) override constant_0: u32 = 1u;

            var<workgroup> common_: array<i32, SHARED>;

            @compute @workgroup_size(constant_0)
            fn main() {
                var own: array<i32, 2>;
                own[1] = REST;
                common_[0] = own[1];
            }
        "#]],
    );
}

const BOUND: &str = "#version 450
    layout(set = 1, binding = 2) uniform sampler2D map; layout(push_constant) uniform Push { vec2 uv; };
    layout(location = 0) out vec4 color;
    void main() { color = texture(map, uv); }";

fn bindings(text: &str) -> String {
    text.lines().filter(|line| line.starts_with("@group")).flat_map(|line| [line, "\n"]).collect()
}

#[test]
fn samplers_and_push_constants_have_fixed_bindings_that_options_move() {
    let moved = Target::wgsl().sampler_offset(1).push_constant_binding(3, 0);
    let both = [Target::wgsl(), moved].map(|target| bindings(&wgsl_for("a.frag", BOUND, &target)));
    expect![[r#"
        @group(1) @binding(2) var map: texture_2d<f32>;
        @group(1) @binding(502) var map_sampler: sampler;
        @group(0) @binding(999) var<uniform> push: Push;
        @group(1) @binding(2) var map: texture_2d<f32>;
        @group(1) @binding(3) var map_sampler: sampler;
        @group(3) @binding(0) var<uniform> push: Push;
    "#]]
    .assert_eq(&both.concat());
}

#[test]
fn a_caller_can_choose_the_sampler() {
    let mut module = Module::read(&Source::new("a.frag", BOUND)).unwrap();
    let [map, push] = [0, 1].map(|index| module.resources()[index].id);
    module.set_split_sampler(map, Some("linear"), Some(0), Some(7)).unwrap();
    assert!(module.set_split_sampler(push, None, None, None).is_err());
    expect![[r#"
        @group(1) @binding(2) var map: texture_2d<f32>;
        @group(0) @binding(7) var linear: sampler;
        @group(0) @binding(999) var<uniform> push: Push;
    "#]]
    .assert_eq(&bindings(module.write(&Target::wgsl()).unwrap().text().unwrap()));
}

#[test]
fn constants_that_share_an_id_are_one_override() {
    let text = "layout(constant_id = 0) const int WIDTH = 8; layout(local_size_x = 8, local_size_x_id = 0) in;
        void main() {}";
    check(
        "a.comp",
        text,
        expect![[r#"
        @id(0) override WIDTH: i32 = 8;

        @compute @workgroup_size(WIDTH)
        fn main() {}
    "#]],
    );
}

#[test]
fn a_sparse_lookup_whose_residency_is_never_asked_is_a_plain_one() {
    let text = "#extension GL_ARB_sparse_texture2 : require
        uniform sampler2D map; out vec4 color;
        void main() { sparseTexelFetchARB(map, ivec2(1), 0, color); color.x = color.y; }";
    assert!(wgsl_for("a.frag", text, &Target::wgsl()).contains("output.color = textureLoad(map, vec2i(1), 0);"));
}

#[test]
fn an_input_array_whose_length_is_fixed_can_be_passed_whole() {
    let text = "layout(constant_id = 0) const int COUNT = 2; layout(location = 0) in vec4 points[COUNT];
        vec4 last(vec4 all[COUNT]) { return all[1]; }
        void main() { gl_Position = last(points); }";
    check(
        "a.vert",
        text,
        expect![[r#"
        struct VertexInput {
            @location(0) points_0: vec4f,
            @location(1) points_1: vec4f,
        }

        struct VertexOutput {
            @builtin(position) position: vec4f,
        }

        fn last(all: array<vec4f, 2>) -> vec4f {
            return all[1];
        }

        @vertex
        fn main(input: VertexInput) -> VertexOutput {
            var output: VertexOutput;
            var points: array<vec4f, 2>;
            points[0] = input.points_0;
            points[1] = input.points_1;
            output.position = last(points);
            return output;
        }
    "#]],
    );
}

#[test]
fn hlsl_keeps_the_names_that_its_author_knows() {
    let text = "cbuffer frame : register(b0) { uint at; };
        StructuredBuffer<float4> colors : register(t1);
        Texture2D unread : register(t2);
        float4 main(float2 uv : TEXCOORD0) : SV_Target { float4 dead = unread.Load(0); return colors[at] * uv.x; }";
    let source = Source::new("a.hlsl", text).stage(shadewright::Stage::Fragment);
    expect![[r#"
        struct Frame {
            at: u32,
        }

        struct FragmentInput {
            @location(0) TEXCOORD0: vec2f,
        }

        struct FragmentOutput {
            @location(0) SV_Target0: vec4f,
        }

        @group(0) @binding(0) var<uniform> frame: Frame;
        @group(0) @binding(1) var<storage, read> colors: array<vec4f>;

        fn main_body(uv: vec2f) -> vec4f {
            return colors[frame.at] * uv.x;
        }

        @fragment
        fn main(input: FragmentInput) -> FragmentOutput {
            var output: FragmentOutput;
            output.SV_Target0 = main_body(input.TEXCOORD0);
            return output;
        }
    "#]]
    .assert_eq(shadewright::compile(&source, &Target::wgsl()).unwrap().text().unwrap());
}
