#version 450
#extension GL_ARB_shader_draw_parameters : require
#extension GL_ARB_shader_viewport_layer_array : require
#extension GL_EXT_multiview : require
#extension GL_EXT_device_group : require
#extension GL_EXT_fragment_shading_rate : require

layout(location = 0) in dvec4 wide;
layout(location = 2) in mat2x3 frame;
layout(location = 0, xfb_buffer = 1, xfb_offset = 8) out double captured;
layout(location = 1, component = 2) flat out ivec2 ids;
out gl_PerVertex { invariant vec4 gl_Position; float gl_ClipDistance[2]; float gl_CullDistance[1]; };

void main() {
    captured = wide.w;
    ids = ivec2(gl_BaseVertexARB + gl_BaseInstanceARB + gl_DrawIDARB, gl_VertexIndex + gl_InstanceIndex);
    gl_Position = vec4(frame[1], 1.0);
    gl_ClipDistance[1] = gl_CullDistance[0] = 1.0;
    gl_Layer = gl_ViewIndex;
    gl_ViewportIndex = gl_DeviceIndex;
    gl_PrimitiveShadingRateEXT = gl_ShadingRateFlag2VerticalPixelsEXT;
}
