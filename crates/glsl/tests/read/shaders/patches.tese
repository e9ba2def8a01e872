#version 310 es
#extension GL_EXT_tessellation_shader : require
#extension GL_OES_tessellation_point_size : require
#extension GL_EXT_gpu_shader5 : require

layout(triangles, fractional_odd_spacing, cw, point_mode) in;
layout(location = 1) patch in float bulge;
precise gl_Position;

void main() {
    gl_Position = fma(gl_in[0].gl_Position, gl_TessCoord.xxxx, vec4(bulge * gl_TessLevelOuter[1]));
    gl_PointSize = gl_in[1].gl_PointSize;
}
