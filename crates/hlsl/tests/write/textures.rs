//! Textures, samplers and images.

use expect_test::expect;

use crate::check;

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
    check("a.frag", source, expect![]);
}

#[test]
fn a_stage_without_derivatives_samples_the_top_level() {
    let source = "layout(binding = 0) uniform sampler2D map; void main() { gl_Position = texture(map, vec2(0.5)); }";
    check("a.vert", source, expect![]);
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
    check("a.comp", source, expect![]);
}

#[test]
fn an_array_that_reaches_the_next_binding_is_warned_of() {
    let source = "
        #extension GL_EXT_samplerless_texture_functions : require
        layout(binding = 0) uniform texture2D layers[2];
        layout(binding = 1) uniform texture2D mask;
        void main() { gl_Position = texelFetch(layers[1], ivec2(0), 0) + texelFetch(mask, ivec2(0), 0); }";
    check("a.vert", source, expect![]);
}
