#version 310 es
#extension GL_OES_sample_variables : require
#extension GL_OES_shader_multisample_interpolation : require
#extension GL_OES_shader_image_atomic : require
#extension GL_EXT_shader_io_blocks : require
#extension GL_EXT_texture_buffer : require
#extension GL_EXT_texture_cube_map_array : require
#extension GL_EXT_shader_non_constant_global_initializers : require

precision mediump float;
layout(location = 0) in Surface { vec4 direction; } surface;
layout(location = 1) sample in float shade;
layout(binding = 0) uniform lowp samplerCubeArray probes;
layout(binding = 1) uniform highp samplerBuffer table;
layout(binding = 2, r32i) uniform highp iimage2D counts;
layout(location = 0) out vec4 color;
float twice = shade * 2.0;

void main() {
    color = texture(probes, surface.direction) * twice + texelFetch(table, imageAtomicAdd(counts, ivec2(0), gl_SampleID));
}
