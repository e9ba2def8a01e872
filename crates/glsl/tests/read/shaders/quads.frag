#version 460
#extension GL_ARB_post_depth_coverage : require
#extension GL_EXT_shader_quad_control : require
#extension GL_EXT_maximal_reconvergence : require
#extension GL_EXT_subgroup_uniform_control_flow : require

layout(early_fragment_tests, post_depth_coverage) in;
layout(full_quads) in;
layout(quad_derivatives) in;
layout(location = 0) out float color;

void main() [[maximally_reconverges]] [[subgroup_uniform_control_flow]] {
    color = float(subgroupQuadAll(gl_FrontFacing) || subgroupQuadAny(gl_HelperInvocation));
}
