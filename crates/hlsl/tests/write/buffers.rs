//! Buffers, which keep their bytes.

use expect_test::expect;
use shadewright::{ShaderModel, Target};

use crate::{check, written};

#[test]
fn uniforms_state_their_offsets_only_where_packing_would_give_others() {
    let source = "
        layout(binding = 0) uniform Camera { mat4 view; layout(row_major) mat4x3 model; } camera;
        layout(binding = 2) uniform Loose { float a; vec3 b; float c[2]; float d; };
        layout(push_constant) uniform Push { float weights[2]; } push;
        void main() { gl_Position = camera.view * vec4(camera.model[0] + b, a + c[1] + d + push.weights[1]); }";
    check("a.vert", source, expect![]);
}

#[test]
fn a_list_is_a_structured_buffer() {
    let source = "
        struct Particle { vec3 position; vec3 speed; };
        layout(binding = 0) buffer Particles { Particle particles[]; };
        layout(binding = 1) readonly buffer Joints { mat4 joints[]; };
        void main() {
            for (int i = 0; i < particles.length(); i++) particles[i].position += mat3(joints[i]) * particles[i].speed;
        }";
    expect![].assert_eq(&written("a.comp", source, &Target::hlsl().read_only_views(true)));
}

#[test]
fn other_storage_is_bytes() {
    let source = "
        layout(binding = 0) coherent buffer State {
            int count;
            bool is_done;
            layout(row_major) mat2 turn;
            float history[20];
            vec3 points[];
        } state;
        void twice(inout float x) { x *= 2.0; }
        void main() {
            int slot = atomicAdd(state.count, 1);
            state.points[slot].zx = state.turn[1];
            state.is_done = slot == state.points.length();
            float old[20] = state.history;
            twice(state.points[0].y);
            state.history[0] += old[slot];
        }";
    check("a.comp", source, expect![]);
}

#[test]
fn before_5_1_every_block_is_a_cbuffer() {
    let source = "layout(binding = 3) uniform Light { vec4 color; } light; void main() { gl_Position = light.color; }";
    expect![].assert_eq(&written("a.vert", source, &Target::hlsl().shader_model(ShaderModel::V4_0)));
}

#[test]
fn shared_memory_is_cleared_and_barriers_keep_their_reach() {
    let source = "
        var<workgroup> total: atomic<u32>;
        @group(0) @binding(0) var<storage, read_write> result: u32;
        @compute @workgroup_size(8) fn main() {
            atomicMax(&total, 3u);
            workgroupBarrier();
            result = atomicLoad(&total);
            storageBarrier();
        }";
    check("a.wgsl", source, expect![]);
}
