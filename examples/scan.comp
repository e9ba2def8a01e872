// Replaces each value with the sum of those up to it, within each workgroup.
#version 450

layout(local_size_x = 64, local_size_x_id = 0) in;

layout(std430, binding = 0) buffer Values {
    uint values[];
};

shared uint sums[gl_WorkGroupSize.x];

void main() {
    uint lane = gl_LocalInvocationIndex;
    uint index = gl_GlobalInvocationID.x;
    bool inside = index < uint(values.length());
    sums[lane] = inside ? values[index] : 0;

    for (uint reach = 1; reach < gl_WorkGroupSize.x; reach *= 2) {
        barrier();
        uint earlier = lane >= reach ? sums[lane - reach] : 0;
        barrier();
        sums[lane] += earlier;
    }

    if (inside) {
        values[index] = sums[lane];
    }
}
