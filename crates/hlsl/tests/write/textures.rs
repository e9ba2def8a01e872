//! Textures, samplers and images.

use expect_test::expect;
use shadewright::Target;

use crate::{check, written};

#[test]
fn samplers_are_split_and_comparisons_get_their_own_kind() {
    let source = "
        #extension GL_EXT_nonuniform_qualifier : require
        layout(binding = 0) uniform sampler2DShadow shadows;
        layout(set = 1, binding = 0) uniform sampler2D maps[];
        layout(input_attachment_index = 0, binding = 1) uniform subpassInput previous;
        layout(location = 0) in vec4 uv;
        layout(location = 0) out vec4 color;
        vec4 blur(sampler2D map) { return textureGather(map, uv.xy / vec2(textureSize(map, 1)), 2); }
        void main() {
            color = blur(maps[0]) + subpassLoad(previous);
            color += texelFetchOffset(maps[nonuniformEXT(int(uv.w))], ivec2(uv), 2, ivec2(1, -1));
            color *= textureProj(shadows, uv) + textureLod(shadows, uv.xyz, 0.0);
        }";
    check(
        "a.frag",
        source,
        expect![[r#"
            // -T ps_5_1 -E main

            struct FragmentInput {
                float4 frag_coord : SV_Position;
                float4 uv : TEXCOORD0;
            };

            struct FragmentOutput {
                float4 color : SV_Target0;
            };

            Texture2D<float4> shadows : register(t0);
            SamplerComparisonState shadows_sampler : register(s0);
            Texture2D<float4> maps[] : register(t0, space1);
            SamplerState maps_sampler[] : register(s0, space1);
            Texture2D<float4> previous : register(t1);

            static FragmentInput input;

            int2 texture_size(Texture2D<float4> image, uint level) {
                uint3 size;
                image.GetDimensions(level, size.x, size.y, size.z);
                return int2(size.xy);
            }

            float4 blur(Texture2D<float4> map, SamplerState map_sampler) {
                return map.GatherBlue(map_sampler, input.uv.xy / float2(texture_size(map, 1)));
            }

            FragmentOutput main(FragmentInput input_parameter) {
                input = input_parameter;
                FragmentOutput output = (FragmentOutput)0;
                output.color = blur(maps[0], maps_sampler[0]) + previous.Load(int3(int2(input.frag_coord.xy), 0));
                output.color += maps[NonUniformResourceIndex(int(input.uv.w))].Load(int3(int2(input.uv.xy), 2), int2(1, -1));
                float3 temp = input.uv.xyw;
                float temp_1 = temp.z;
                float temp_2 = shadows.SampleCmp(shadows_sampler, temp.xy / temp_1, input.uv.z / temp_1);
                float3 temp_3 = input.uv.xyz;
                output.color *= temp_2 + shadows.SampleCmpLevelZero(shadows_sampler, temp_3.xy, temp_3.z);
                return output;
            }
        "#]],
    );
}

#[test]
fn a_stage_without_derivatives_samples_the_top_level() {
    let source = "layout(binding = 0) uniform sampler2D map; void main() { gl_Position = texture(map, vec2(0.5)); }";
    check(
        "a.vert",
        source,
        expect![[r#"
        // -T vs_5_1 -E main

        struct VertexOutput {
            float4 position : SV_Position;
        };

        Texture2D<float4> map : register(t0);
        SamplerState map_sampler : register(s0);

        VertexOutput main() {
            VertexOutput output = (VertexOutput)0;
            output.position = map.SampleLevel(map_sampler, float2(0.5f, 0.5f), 0.0f);
            return output;
        }
    "#]],
    );
}

#[test]
fn an_image_has_the_components_of_its_format() {
    let source = "
        layout(binding = 0, rg8) uniform image2D flow;
        layout(binding = 1, r32i) uniform iimage3D counts;
        void main() {
            imageStore(flow, ivec2(0), imageLoad(flow, imageSize(flow) - 1));
            imageAtomicMin(counts, ivec3(1), -2);
        }";
    check(
        "a.comp",
        source,
        expect![[r#"
        // -T cs_5_1 -E main

        RWTexture2D<unorm float2> flow : register(u0);
        RWTexture3D<int> counts : register(u1);

        int2 texture_size(RWTexture2D<unorm float2> image) {
            uint2 size;
            image.GetDimensions(size.x, size.y);
            return int2(size);
        }

        [numthreads(1, 1, 1)]
        void main() {
            flow[int2(0, 0)] = float4(flow[texture_size(flow) - 1], 0, 1).xy;
            InterlockedMin(counts[int3(1, 1, 1)], int(-2));
        }
    "#]],
    );
}

#[test]
fn an_array_that_reaches_the_next_binding_is_warned_of() {
    let source = "
        #extension GL_EXT_samplerless_texture_functions : require
        layout(binding = 0) uniform texture2D layers[2];
        layout(binding = 1) uniform texture2D mask;
        void main() { gl_Position = texelFetch(layers[1], ivec2(0), 0) + texelFetch(mask, ivec2(0), 0); }";
    check(
        "a.vert",
        source,
        expect![[r#"
        two resources take the register t1, which Direct3D refuses
        // -T vs_5_1 -E main

        struct VertexOutput {
            float4 position : SV_Position;
        };

        Texture2D<float4> layers[2] : register(t0);
        Texture2D<float4> mask : register(t1);

        VertexOutput main() {
            VertexOutput output = (VertexOutput)0;
            output.position = layers[1].Load(int3(int2(0, 0), 0)) + mask.Load(int3(int2(0, 0), 0));
            return output;
        }
    "#]],
    );
}

#[test]
fn a_mark_on_a_combined_sampler_reaches_its_indices() {
    let source = "#extension GL_EXT_nonuniform_qualifier : require
        uniform texture2D maps[4]; uniform sampler plain; layout(set = 1) uniform sampler2D both[4];
        flat in int i; out vec4 color;
        void main() {
            color = texture(nonuniformEXT(sampler2D(maps[i], plain)), vec2(0)) + texture(nonuniformEXT(both[i]), vec2(0));
        }";
    let text = written("a.frag", source, &Target::hlsl());
    for array in ["maps", "both", "both_sampler"] {
        assert!(text.contains(&format!("{array}[NonUniformResourceIndex(")), "{text}");
    }
}
