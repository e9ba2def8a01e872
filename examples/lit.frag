// A textured surface under point lights, with a GGX highlight. Define ALPHA_TEST to cut out what is transparent.
#version 450
#extension GL_GOOGLE_include_directive : require

#include "scene.glsl"

layout(constant_id = 0) const float AMBIENT = 0.03;

layout(set = 1, binding = 0) uniform sampler2D albedoMap;

layout(location = 0) in Surface {
    vec3 position;
    vec3 normal;
    vec2 uv;
} surface;

layout(location = 0) out vec4 color;

const float PI = 3.14159265;

float distribution(float nh, float alpha) {
    float spread = nh * nh * (alpha * alpha - 1.0) + 1.0;
    return alpha * alpha / (PI * spread * spread);
}

float visibility(float nl, float nv, float alpha) {
    return 0.5 / max(mix(2.0 * nl * nv, nl + nv, alpha), 1e-5);
}

// Inverse-square, and smoothly zero at the light's radius.
float falloff(float range, float radius) {
    float window = clamp(1.0 - pow(range / radius, 4.0), 0.0, 1.0);
    return window * window / (range * range + 1.0);
}

vec3 shade(Light light, vec3 albedo, vec3 n, vec3 v) {
    vec3 toLight = light.position - surface.position;
    vec3 l = normalize(toLight);
    vec3 h = normalize(l + v);
    float nl = max(dot(n, l), 0.0);
    float nv = max(dot(n, v), 0.0);
    float alpha = max(object.roughness * object.roughness, 1e-3);

    vec3 headOn = mix(vec3(0.04), albedo, object.metalness);
    vec3 fresnel = headOn + (1.0 - headOn) * pow(clamp(1.0 - dot(v, h), 0.0, 1.0), 5.0);
    vec3 specular = fresnel * distribution(max(dot(n, h), 0.0), alpha) * visibility(nl, nv, alpha);
    vec3 diffuse = albedo * (1.0 - object.metalness) / PI;
    return (diffuse + specular) * light.color * light.intensity * falloff(length(toLight), light.radius) * nl;
}

void main() {
    vec4 albedo = texture(albedoMap, surface.uv) * object.tint;
#ifdef ALPHA_TEST
    if (albedo.a < 0.5) {
        discard;
    }
#endif
    vec3 n = normalize(gl_FrontFacing ? surface.normal : -surface.normal);
    vec3 v = normalize(scene.eye - surface.position);
    vec3 radiance = AMBIENT * albedo.rgb;
    for (uint i = 0; i < min(scene.lightCount, MAX_LIGHTS); i++) {
        radiance += shade(scene.lights[i], albedo.rgb, n, v);
    }
    color = vec4(radiance / (radiance + 1.0), albedo.a);
}
