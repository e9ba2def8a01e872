#version 460
#pragma use_vulkan_memory_model
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_shader_atomic_float2 : require
#extension GL_EXT_shader_image_int64 : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_shared_memory_block : require

layout(buffer_reference) buffer Node;
layout(buffer_reference, scalar, buffer_reference_align = 8) buffer Node { Node next; vec3 place; u8vec4 color; };
layout(push_constant) uniform Roots { uvec2 address; };
layout(binding = 0) devicecoherent buffer Totals { uint64_t count; float sum; uint flag; i16vec2 pair; };
layout(binding = 1, r64ui) uniform u64image2D depths;
shared Words { uint words[4]; };
shared Halves { float16_t halves[8]; };

void main() {
    Node node = (Node(address) + 2).next;
    atomicAdd(sum, node.place.z);
    atomicMin(sum, float(halves[1]));
    atomicMax(count, uint64_t(node));
    imageAtomicMax(depths, ivec2(pair), 1ul << 40);
    words[0] = pack32(node.color);
    controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsShared, gl_SemanticsAcquireRelease);
    atomicStore(flag, words[1], gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsRelease);
}
