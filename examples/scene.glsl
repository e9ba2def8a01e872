// What lit.vert and lit.frag share.
#pragma once

#ifndef MAX_LIGHTS
#define MAX_LIGHTS 4
#endif

struct Light {
    vec3 position;
    float radius;
    vec3 color;
    float intensity;
};

layout(set = 0, binding = 0) uniform Scene {
    mat4 viewProjection;
    vec3 eye;
    uint lightCount;
    Light lights[MAX_LIGHTS];
} scene;

layout(push_constant) uniform Object {
    mat4 model;
    vec4 tint;
    float roughness;
    float metalness;
} object;
