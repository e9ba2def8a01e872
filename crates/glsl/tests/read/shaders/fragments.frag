#version 460
#extension GL_ARB_fragment_shader_interlock : require
#extension GL_ARB_shader_stencil_export : require
#extension GL_EXT_fragment_shader_barycentric : require
#extension GL_EXT_fragment_shading_rate : require
#extension GL_EXT_fragment_invocation_density : require
#extension GL_EXT_demote_to_helper_invocation : require
#extension GL_EXT_terminate_invocation : require

layout(pixel_interlock_ordered) in;
layout(depth_greater) out float gl_FragDepth;
layout(location = 0) pervertexEXT in float corners[];
layout(location = 1) noperspective sample in vec2 uv;
layout(location = 0, index = 1) out vec2 blend;
layout(binding = 0, r32ui) coherent uniform uimage2D heads;

void main() {
    beginInvocationInterlockARB();
    imageAtomicExchange(heads, gl_FragSizeEXT, uint(gl_ShadingRateEXT));
    endInvocationInterlockARB();
    if (corners[2] * gl_BaryCoordEXT.z > 0.5) demote;
    if (helperInvocationEXT()) terminateInvocation;
    blend = interpolateAtOffset(uv, gl_SamplePosition) + interpolateAtSample(uv, gl_SampleID);
    gl_FragStencilRefARB = gl_SampleMask[0] = gl_SampleMaskIn[0];
    gl_FragDepth = 1.0;
}
