#version 460
#extension GL_EXT_ray_tracing : require
#extension GL_EXT_ray_tracing_position_fetch : require

layout(location = 0) rayPayloadInEXT vec3 color;
hitAttributeEXT vec2 weights;

void main() {
    color = gl_ObjectToWorldEXT * vec4(gl_HitTriangleVertexPositionsEXT[1] * weights.x, gl_HitTEXT);
    color += gl_WorldToObject3x4EXT[gl_InstanceID].xyz;
}
