// A textured, lit mesh. This one source runs on Vulkan, WebGL 2 and WebGPU.

struct Light {
    float3 direction;
    float3 color;
};

cbuffer Scene : register(b0) {
    float4x4 viewProjection;
    float3x3 rotation;
    float3 eye;
    float shininess;
    Light lights[2];
    bool isTextured;
};

Texture2D pattern : register(t0);
SamplerState smooth : register(s0);

struct Varyings {
    float4 clip : SV_Position;
    float3 position : POSITION;
    float3 normal : NORMAL;
    float2 uv : TEXCOORD0;
};

[shader("vertex")]
Varyings place(float3 position : POSITION, float3 normal : NORMAL, float2 uv : TEXCOORD0) {
    Varyings result;
    result.position = mul(rotation, position);
    result.normal = mul(rotation, normal);
    result.uv = uv;
    result.clip = mul(viewProjection, float4(result.position, 1));
    return result;
}

[shader("pixel")]
float4 shade(Varyings surface) : SV_Target {
    float3 texel = pattern.Sample(smooth, surface.uv).rgb;
    float3 albedo = isTextured ? texel : 0.8;
    float3 normal = normalize(surface.normal);
    float3 toEye = normalize(eye - surface.position);
    float3 color = 0.04 * albedo;
    for (int i = 0; i < 2; i++) {
        float diffuse = saturate(dot(normal, lights[i].direction));
        float highlight = pow(saturate(dot(normal, normalize(lights[i].direction + toEye))), shininess);
        color += lights[i].color * diffuse * (albedo + highlight);
    }
    return float4(pow(color, 1 / 2.2), 1);
}
