// A tinted sprite: both of its stages, in one file.

struct Varyings {
    float4 position : SV_Position;
    float2 uv : TEXCOORD0;
};

cbuffer Sprite : register(b0) {
    float4x4 placement;
    float4 tint;
};

Texture2D image : register(t0);
SamplerState filter : register(s0);

template <typename T>
T premultiplied(T color) {
    return T(color.rgb * color.a, color.a);
}

[shader("vertex")]
Varyings place(uint corner : SV_VertexID) {
    Varyings result;
    result.uv = float2(corner & 1, corner >> 1);
    result.position = mul(placement, float4(result.uv, 0, 1));
    return result;
}

[shader("pixel")]
float4 paint(Varyings varyings) : SV_Target {
    float4 color = image.Sample(filter, varyings.uv) * tint;
    clip(color.a - 1.0 / 255);
    return premultiplied(color);
}
