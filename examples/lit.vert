// Places a mesh in the world, for lit.frag.
#version 450
#extension GL_GOOGLE_include_directive : require

#include "scene.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;

layout(location = 0) out Surface {
    vec3 position;
    vec3 normal;
    vec2 uv;
} surface;

void main() {
    vec4 world = object.model * vec4(position, 1.0);
    surface.position = world.xyz;
    surface.normal = transpose(inverse(mat3(object.model))) * normal;
    surface.uv = uv;
    gl_Position = scene.viewProjection * world;
}
