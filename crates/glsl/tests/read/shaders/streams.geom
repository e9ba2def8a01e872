#version 460

layout(lines_adjacency, invocations = 2) in;
layout(points, max_vertices = 4) out;
layout(location = 0, stream = 1) out float side;

void main() {
    for (int i = 0; i < gl_in.length(); i++) {
        gl_Position = gl_in[i].gl_Position;
        gl_Layer = gl_InvocationID;
        gl_PrimitiveID = gl_PrimitiveIDIn;
        EmitStreamVertex(0);
    }
    side = 1.0;
    EmitStreamVertex(1);
    EndStreamPrimitive(1);
}
