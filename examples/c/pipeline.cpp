// Reads a stage in GLSL and one in HLSL, chooses a binding, links them, and lists what a pipeline layout needs.

#include <shadewright.h>

#include <iostream>
#include <memory>
#include <stdexcept>
#include <string_view>

using Result = std::unique_ptr<shadewright_result, decltype(&shadewright_result_free)>;
using Module = std::unique_ptr<shadewright_module, decltype(&shadewright_module_free)>;

constexpr std::string_view vertex_shader = R"(#version 450
uniform Camera { mat4 view; vec3 eye; };
in vec3 position;
out vec2 uv;
void main() { uv = position.xy; gl_Position = view * vec4(position - eye, 1); })";

constexpr std::string_view pixel_shader = R"(
Texture2D albedo;
SamplerState smooth;
float4 main(float2 uv : TEXCOORD) : SV_Target { return albedo.Sample(smooth, uv); })";

static Result checked(shadewright_result *raw) {
    Result result(raw, shadewright_result_free);
    if (result->status != SHADEWRIGHT_SUCCESS) {
        throw std::runtime_error(result->log);
    }
    return result;
}

static Module load(const char *path, std::string_view code) {
    const shadewright_source source{path, code.data(), code.size(), nullptr, nullptr};
    shadewright_module *module = nullptr;
    checked(shadewright_module_read(&source, nullptr, 0, &module));
    return {module, shadewright_module_free};
}

int main() try {
    const Module vertex = load("mesh.vert", vertex_shader);
    const Module pixel = load("mesh.ps.hlsl", pixel_shader);

    const size_t albedo = shadewright_module_find(pixel.get(), "albedo");
    if (const char *refusal = shadewright_module_set_binding(pixel.get(), albedo, 1, 4)) {
        throw std::runtime_error(refusal);
    }

    const shadewright_module *const stages[] = {vertex.get(), pixel.get()};
    const char *const flags[] = {"--env=vulkan1.3", "-O"};
    const Result pipeline = checked(shadewright_link(stages, 2, flags, 2));

    for (size_t i = 0; i < pipeline->output_count; ++i) {
        std::cout << "stage " << pipeline->outputs[i]->stage << ": " << pipeline->outputs[i]->size << " bytes\n";
    }
    for (size_t i = 0; i < pipeline->reflection->resource_count; ++i) {
        const shadewright_resource &it = *pipeline->reflection->resources[i];
        std::cout << it.name << ": set " << it.set << ", binding " << it.binding << ", type " << it.kind << ", stages "
                  << it.stages << '\n';
    }
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
