#version 460

layout(vertices = 3) out;
layout(location = 0) in Corner { vec3 normal; } corners[];
layout(location = 0) out vec3 normals[];
layout(location = 1) patch out float bulge;

void main() {
    gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
    normals[gl_InvocationID] = corners[gl_InvocationID].normal;
    barrier();
    bulge = normals[0].x + gl_PatchVerticesIn + gl_PrimitiveID;
    gl_TessLevelOuter = float[](1.0, 2.0, 3.0, 4.0);
    gl_TessLevelInner[0] = 2.0;
}
