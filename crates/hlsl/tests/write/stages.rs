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
            gl_PointSize = 1.0;
            gl_ClipDistance[1] = position.z;
        }";
    check(
        "a.vert",
        source,
        expect![[r#"
            // -T vs_5_1 -E main

            struct VertexInput {
                float3 position : TEXCOORD0;
                float2 turn_0 : TEXCOORD1;
                float2 turn_1 : TEXCOORD2;
                uint vertex_index : SV_VertexID;
            };

            struct VertexOutput {
                precise float4 position : SV_Position;
                noperspective float2 uv : TEXCOORD1;
                nointerpolation int number : TEXCOORD2;
                float2 clip_distance : SV_ClipDistance0;
            };

            VertexOutput main(VertexInput input) {
                VertexOutput output = (VertexOutput)0;
                float2x2 turn = float2x2(input.turn_0, input.turn_1);
                output.uv = mul(input.position.xy, turn);
                output.number = int(input.vertex_index);
                if (output.number == 0) {
                    return output;
                }
                output.position = float4(input.position, 1.0f);
                output.clip_distance.y = input.position.z;
                return output;
            }
        "#]],
    );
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
    check(
        "a.frag",
        source,
        expect![[r#"
            // -T ps_5_1 -E main

            struct FragmentInput {
                float4 frag_coord : SV_Position;
                centroid float2 uv : TEXCOORD0;
                bool front_facing : SV_IsFrontFace;
            };

            struct FragmentOutput {
                float4 color : SV_Target0;
                float4 weight : SV_Target1;
                uint sample_mask : SV_Coverage;
            };

            static FragmentInput input;

            float2 shifted() {
                return EvaluateAttributeSnapped(input.uv, int2(floor(float2(0.25f, 0.25f) * 16.0f)));
            }

            FragmentOutput main(FragmentInput input_parameter) {
                input = input_parameter;
                FragmentOutput output = (FragmentOutput)0;
                output.color = float4(shifted(), input.frag_coord.x, 1.0f / input.frag_coord.w);
                output.weight = float4(input.frag_coord.xyz, 1.0f / input.frag_coord.w);
                output.sample_mask = uint(input.front_facing ? 1 : 2);
                return output;
            }
        "#]],
    );
}

#[test]
fn the_stream_follows_the_functions_that_emit() {
    let source = "
        layout(triangles, invocations = 2) in;
        layout(line_strip, max_vertices = 2) out;
        void corner(int i) { gl_Position = gl_in[i].gl_Position; gl_Layer = gl_InvocationID; EmitVertex(); }
        void main() { corner(0); corner(1); EndPrimitive(); }";
    check(
        "a.geom",
        source,
        expect![[r#"
            // -T gs_5_1 -E main

            struct GeometryInput {
                float4 position : SV_Position;
            };

            struct GeometryOutput {
                float4 position : SV_Position;
                uint layer : SV_RenderTargetArrayIndex;
            };

            static GeometryInput input[3];
            static uint invocation_id;
            static GeometryOutput output;

            void corner(int i, inout LineStream<GeometryOutput> stream) {
                output.position = input[i].position;
                output.layer = uint(int(invocation_id));
                stream.Append(output);
            }

            [maxvertexcount(2)]
            [instance(2)]
            void main(triangle GeometryInput input_parameter[3], uint invocation_id_parameter : SV_GSInstanceID,
                    inout LineStream<GeometryOutput> stream) {
                input = input_parameter;
                invocation_id = invocation_id_parameter;
                corner(0, stream);
                corner(1, stream);
                stream.RestartStrip();
            }
        "#]],
    );
}

#[test]
fn every_entry_point_keeps_its_name() {
    let source = "
        @vertex fn place(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f { return vec4f(f32(i)); }
        @fragment fn paint() -> @location(2) vec4f { return vec4f(1); }";
    check(
        "a.wgsl",
        source,
        expect![[r#"
            // -T vs_5_1 -E place
            // -T ps_5_1 -E paint

            struct VertexInput {
                uint i : SV_VertexID;
            };

            struct VertexOutput {
                float4 result : SV_Position;
            };

            struct FragmentOutput {
                float4 result : SV_Target2;
            };

            VertexOutput place(VertexInput input) {
                VertexOutput output = (VertexOutput)0;
                output.result = (float4)float(input.i);
                return output;
            }

            FragmentOutput paint() {
                FragmentOutput output = (FragmentOutput)0;
                output.result = float4(1.0f, 1.0f, 1.0f, 1.0f);
                return output;
            }
        "#]],
    );
}

#[test]
fn indices_count_from_the_start_of_the_draw_where_the_model_tells_it() {
    let source = "void main() { gl_Position = vec4(gl_VertexIndex, gl_InstanceIndex, 0, 1); }";
    expect![[r#"
        // -T vs_6_8 -E main

        struct VertexInput {
            uint vertex_index : SV_VertexID;
            uint instance_index : SV_InstanceID;
            int base_vertex : SV_StartVertexLocation;
            uint base_instance : SV_StartInstanceLocation;
        };

        struct VertexOutput {
            float4 position : SV_Position;
        };

        VertexOutput main(VertexInput input) {
            VertexOutput output = (VertexOutput)0;
            output.position = float4(float(int(input.vertex_index) + input.base_vertex),
                    float(int(input.instance_index) + int(input.base_instance)), 0.0f, 1.0f);
            return output;
        }
    "#]]
    .assert_eq(&written("a.vert", source, &Target::hlsl().shader_model(ShaderModel::V6_8)));
}

#[test]
fn the_model_is_the_lowest_that_suits_or_else_a_limit() {
    let source = "
        #extension GL_KHR_shader_subgroup_arithmetic : require
        layout(set = 1, binding = 0) buffer Data { int data[]; };
        void main() { data[0] = subgroupInclusiveAdd(data[1]) + subgroupOr(data[2]) + subgroupInclusiveXor(data[3]); }";
    check(
        "a.comp",
        source,
        expect![[r#"
            // -T cs_6_5 -E main

            RWStructuredBuffer<int> data : register(u0, space1);

            [numthreads(1, 1, 1)]
            void main() {
                int temp = data[1];
                int temp_1 = WavePrefixSum(temp);
                int temp_2 = int(WaveActiveBitOr(uint(data[2])));
                int temp_3 = data[3];
                data[0] = temp_1 + temp + temp_2 + (WaveMultiPrefixBitXor(temp_3, WaveActiveBallot(true)) ^ temp_3);
            }
        "#]],
    );
    expect![[r#"
        a resource outside set 0 needs shader model 5.1, and the output is for 5.0
        a subgroup operation needs shader model 6.0, and the output is for 5.0
        a scan of a subgroup's bits needs shader model 6.5, and the output is for 5.0
    "#]]
    .assert_eq(&written("a.comp", source, &Target::hlsl().shader_model(ShaderModel::V5_0)));
}

#[test]
fn an_input_array_may_have_a_specialized_length() {
    let source = "
        layout(constant_id = 0) const int COUNT = 2;
        layout(location = 0) in vec4 poses[COUNT];
        void main() { gl_Position = poses[gl_InstanceIndex]; }";
    check(
        "a.vert",
        source,
        expect![[r#"
        // -T vs_5_1 -E main

        struct VertexInput {
            float4 poses_0 : TEXCOORD0;
            float4 poses_1 : TEXCOORD1;
            uint instance_index : SV_InstanceID;
        };

        struct VertexOutput {
            float4 position : SV_Position;
        };

        static const int COUNT = 2;

        VertexOutput main(VertexInput input) {
            VertexOutput output = (VertexOutput)0;
            float4 poses[COUNT] = (float4[COUNT])0;
            poses[0] = input.poses_0;
            poses[1] = input.poses_1;
            output.position = poses[int(input.instance_index)];
            return output;
        }
    "#]],
    );
}

#[test]
fn a_source_in_hlsl_keeps_its_semantics_order_and_views() {
    let source = "
        struct Pixel { float2 uv[2] : UV3; float4 position : SV_Position; bool front : SV_IsFrontFace; };
        StructuredBuffer<float4> palette : register(t0);
        cbuffer Constants : register(b0) { float4x4 tint; };
        [shader(\"pixel\")] float4 paint(Pixel pixel) : SV_Target {
            return mul(tint, palette[pixel.uv[1].x]) * pixel.position.w;
        }";
    check(
        "a.hlsl",
        source,
        expect![[r#"
            binding 0 of set 0 is taken twice
            // -T ps_5_1 -E paint

            struct Pixel {
                float2 uv[2];
                float4 position;
                bool front;
            };

            struct FragmentInput {
                float2 in_var_UV3_0 : UV3;
                float2 in_var_UV3_1 : UV4;
                float4 position : SV_Position;
                bool front : SV_IsFrontFace;
            };

            struct FragmentOutput {
                float4 out_var_SV_Target0 : SV_Target0;
            };

            StructuredBuffer<float4> palette : register(t0);

            cbuffer Constants : register(b0) {
                column_major float4x4 tint;
            };

            float4 paint_body(Pixel pixel) {
                return mul(tint, palette[uint(pixel.uv[1].x)]) * pixel.position.w;
            }

            FragmentOutput paint(FragmentInput input) {
                FragmentOutput output = (FragmentOutput)0;
                float2 in_var_UV3[2] = { input.in_var_UV3_0, input.in_var_UV3_1 };
                Pixel temp = {
                    in_var_UV3,
                    input.position,
                    input.front
                };
                output.out_var_SV_Target0 = paint_body(temp);
                return output;
            }
        "#]],
    );
}

#[test]
fn what_direct3d_lacks_is_refused() {
    check(
        "a.vert",
        "void main() { gl_PointSize = 2.0; }",
        expect![[r#"
        HLSL cannot set the size of points
    "#]],
    );
    check(
        "a.tesc",
        "layout(vertices = 3) out; void main() {}",
        expect![[r#"
        writing tessellation control shaders as HLSL is not supported yet
    "#]],
    );
    check(
        "a.comp",
        "shared uvec3 n; void main() { n = gl_NumWorkGroups; }",
        expect![[r#"
        HLSL has nothing like `gl_NumWorkGroups`
    "#]],
    );
    check(
        "a.comp",
        "shared double d; void main() { d = sqrt(d); }",
        expect![[r#"
        HLSL has no `sqrt` of doubles
    "#]],
    );
    check(
        "a.vert",
        "layout(location = 0) in dvec4 d; void main() { gl_Position = vec4(d); }",
        expect![[r#"
        HLSL passes nothing of 64 bits between stages
    "#]],
    );
}
