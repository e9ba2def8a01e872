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
    check(
        "a.vert",
        source,
        expect![[r#"
            // -T vs_5_1 -E main

            struct Camera_t {
                row_major float4x4 view;
                column_major float4x3 model;
            };

            struct Push_t {
                float weights_0;
                float weights_1;
            };

            struct VertexOutput {
                float4 position : SV_Position;
            };

            cbuffer Camera : register(b0) {
                Camera_t camera;
            };

            cbuffer Loose : register(b2) {
                float a : packoffset(c0);
                float3 b : packoffset(c1);
                float c[2] : packoffset(c2);
                float d : packoffset(c4);
            };

            cbuffer Push : register(b1) {
                Push_t push;
            };

            VertexOutput main() {
                VertexOutput output = (VertexOutput)0;
                output.position = mul(float4(camera.model[0] + b, a + c[1] + d + push.weights_1), camera.view);
                return output;
            }
        "#]],
    );
}

#[test]
fn an_array_of_blocks_is_of_constant_buffers() {
    let source = "
        layout(binding = 0) uniform Pose { mat4 joints[2]; } poses[2];
        void main() { gl_Position = poses[1].joints[1][0]; }";
    let text = written("a.vert", source, &Target::hlsl());
    let declarations = [
        "typedef row_major float4x4 row_major_float4x4;",
        "    row_major_float4x4 joints[2];",
        "ConstantBuffer<Pose> poses[2] : register(b0);",
    ];
    assert!(declarations.iter().all(|line| text.contains(line)), "{text}");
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
    expect![[r#"
        // -T cs_5_1 -E main

        struct Particle_stored {
            float3 position;
            uint pad12;
            float3 speed;
            uint pad28;
        };

        struct MatrixElement {
            row_major float4x4 value;
        };

        RWStructuredBuffer<Particle_stored> particles : register(u0);
        StructuredBuffer<MatrixElement> joints : register(t1);

        uint array_length(RWStructuredBuffer<Particle_stored> buffer) {
            uint count, stride;
            buffer.GetDimensions(count, stride);
            return count;
        }

        [numthreads(1, 1, 1)]
        void main() {
            for (int i = 0; i < int(array_length(particles)); i++) {
                particles[i].position += mul(particles[i].speed, (float3x3)joints[i].value);
            }
        }
    "#]]
    .assert_eq(&written("a.comp", source, &Target::hlsl().read_only_views(true)));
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
    check(
        "a.comp",
        source,
        expect![[r#"
        // -T cs_5_1 -E main

        globallycoherent RWByteAddressBuffer state : register(u0);

        uint array_length(globallycoherent RWByteAddressBuffer buffer) {
            uint size;
            buffer.GetDimensions(size);
            return (size - 112) / 16;
        }

        void twice(inout float x) {
            x *= 2.0f;
        }

        [numthreads(1, 1, 1)]
        void main() {
            int slot;
            state.InterlockedAdd(0 /* count */, 1, slot);
            float2 temp = float2(asfloat(state.Load(12 /* turn */)), asfloat(state.Load(20 /* turn */)));
            state.Store(slot * 16 + 120 /* points */, asuint(temp.x));
            state.Store(slot * 16 + 112 /* points */, asuint(temp.y));
            state.Store(4 /* is_done */, uint(slot == int(array_length(state))));
            float temp_1[20];
            for (uint i = 0u; i < 20u; i++) {
                temp_1[i] = asfloat(state.Load(i * 4 + 24 /* history */));
            }
            float old[20] = temp_1;
            float temp_2 = asfloat(state.Load(116 /* points */));
            twice(temp_2);
            state.Store(116 /* points */, asuint(temp_2));
            state.Store(24 /* history */, asuint(asfloat(state.Load(24 /* history */)) + old[slot]));
        }
    "#]],
    );
}

#[test]
fn a_uniform_that_is_no_struct_is_the_only_member_of_its_cbuffer() {
    let source = "
        @group(0) @binding(3) var<uniform> turns: array<mat2x2f, 2>;
        @vertex fn main() -> @builtin(position) vec4f { return vec4f(turns[1][0], turns[0][1]); }";
    expect![[r#"
        // -T vs_4_0 -E main

        struct Stored {
            float2 value_0;
            float2 value_1;
        };

        struct VertexOutput {
            float4 result : SV_Position;
        };

        cbuffer turns_block : register(b3) {
            Stored turns[2];
        };

        VertexOutput main() {
            VertexOutput output = (VertexOutput)0;
            output.result = float4(turns[1].value_0, turns[0].value_1);
            return output;
        }
    "#]]
    .assert_eq(&written("a.wgsl", source, &Target::hlsl().shader_model(ShaderModel::V4_0)));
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
    check(
        "a.wgsl",
        source,
        expect![[r#"
            // -T cs_5_1 -E main

            globallycoherent RWByteAddressBuffer result : register(u0);

            groupshared uint total;

            [numthreads(8, 1, 1)]
            void main(uint local_invocation_index : SV_GroupIndex) {
                if (local_invocation_index == 0u) {
                    total = 0u;
                }
                GroupMemoryBarrierWithGroupSync();
                InterlockedMax(total, 3u);
                GroupMemoryBarrierWithGroupSync();
                uint original;
                InterlockedOr(total, 0, original);
                result.Store(0, original);
                DeviceMemoryBarrierWithGroupSync();
            }
        "#]],
    );
}
