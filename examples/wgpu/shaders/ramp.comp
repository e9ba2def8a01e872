#version 450
#include "size.h"

layout(local_size_x = GROUP_SIZE) in;

layout(binding = 0) buffer Numbers { uint numbers[]; };
layout(binding = 1) uniform Ramp { uint start; uint step; } ramp;

void main() {
    uint i = gl_GlobalInvocationID.x;
    numbers[i] = ramp.start + i * ramp.step;
}
