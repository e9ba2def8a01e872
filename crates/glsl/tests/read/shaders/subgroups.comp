#version 460
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_rotate : require
#extension GL_EXT_shader_subgroup_extended_types_float16 : require
#extension GL_ARB_shader_ballot : require
#extension GL_ARB_shader_group_vote : require

layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { vec2 v; uint u; float16_t h; uint64_t mask; };

void main() {
    if (subgroupElect() && subgroupAllEqual(v)) u = gl_NumSubgroups + gl_SubgroupID;
    subgroupBarrier();
    v = subgroupInclusiveAdd(v) + subgroupShuffleXor(v, 1) + subgroupShuffleUp(v, u) + subgroupClusteredMax(v, 4);
    v = subgroupQuadSwapDiagonal(v) + subgroupRotate(v, 2) + subgroupBroadcast(v, 3);
    u = subgroupBallotExclusiveBitCount(subgroupBallot(u > 0) & gl_SubgroupLtMask) + subgroupXor(u);
    h = subgroupMin(h);
    mask = ballotARB(anyInvocationARB(u > 1)) & gl_SubGroupEqMaskARB;
    v = readFirstInvocationARB(v);
}
