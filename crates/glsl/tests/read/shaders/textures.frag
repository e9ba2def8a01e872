#version 460
#extension GL_ARB_sparse_texture2 : require
#extension GL_ARB_sparse_texture_clamp : require
#extension GL_EXT_texture_shadow_lod : require
#extension GL_EXT_samplerless_texture_functions : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_shader_image_load_formatted : require

layout(binding = 0) uniform texture2D textures[];
layout(binding = 1) uniform sampler linear;
layout(binding = 2) uniform sampler2DArrayShadow shadows;
layout(binding = 3) uniform isampler2DMS samples;
layout(binding = 4) uniform image2D unformatted;
layout(binding = 5) uniform sampler2D plain;
layout(binding = 6, input_attachment_index = 1) uniform subpassInput before;
layout(location = 0) in vec4 uv;
layout(location = 1) flat in int material;
layout(location = 0) out vec4 color;

void main() {
    color = texture(nonuniformEXT(sampler2D(textures[material], linear)), uv.xy, 0.5);
    color += texelFetch(textures[nonuniformEXT(material)], textureSize(textures[0], 0) / 2, 0);
    color += textureLod(shadows, uv, 1.0) + textureGather(shadows, uv.xyz, uv.w);
    color += texelFetch(samples, ivec2(gl_FragCoord), textureSamples(samples) - 1);
    color += imageLoad(unformatted, imageSize(unformatted) - 1) + subpassLoad(before);
    color += textureProjGradOffset(plain, uv, dFdxFine(uv.xy), dFdyCoarse(uv.xy), ivec2(1, -1));
    color += textureGatherOffsets(plain, uv.xy, ivec2[](ivec2(0), ivec2(1), ivec2(2), ivec2(3)), 2);
    color += textureClampARB(plain, textureQueryLod(plain, uv.xy), 2.0);
    vec4 texel;
    if (sparseTexelsResidentARB(sparseTextureARB(plain, uv.xy, texel))) color += texel;
}
