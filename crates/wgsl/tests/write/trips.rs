//! WGSL comes back as it was written, if that is how the writer puts it.

use shadewright::Target;

use crate::wgsl_for;

#[track_caller]
fn check(text: &str) {
    assert_eq!(wgsl_for("a.wgsl", text, &Target::wgsl()), text);
}

#[test]
fn entry_points_keep_their_signatures() {
    check(
        "struct Varyings {
    @builtin(position) @invariant position: vec4f,
    @location(1) @interpolate(flat) kind: u32,
}

@vertex
fn place(@builtin(vertex_index) index: u32, @location(0) corner: vec4f) -> Varyings {
    if index == 0u {
        return Varyings();
    }
    return Varyings(corner, index);
}

@fragment
fn cover(varyings: Varyings, @builtin(sample_mask) mask: u32) -> @builtin(sample_mask) u32 {
    return mask >> varyings.kind;
}
",
    );
}

#[test]
fn the_host_sees_the_same_overrides_and_resources() {
    check(
        "struct Padded {
    @size(32) first: f32,
    @size(16) last: f32,
}

override gain: f32 = 2.0;
@id(7) override size: u32 = 4u;

@group(0) @binding(0) var video: texture_external;
@group(0) @binding(1) var plain: sampler;
@group(0) @binding(2) var<storage, read_write> padded: Padded;
@group(0) @binding(3) var<storage, read> idle: array<f32>;

override twice: f32 = gain * 2.0;
var<private> scale: vec2f = vec2f(gain) * 3.0;
var<workgroup> tile: array<f32, size * 2u>;

@compute @workgroup_size(size, 2)
fn main() {
    _ = &idle;
    let first = workgroupUniformLoad(&tile[0]);
    padded.last = textureSampleBaseClampToEdge(video, plain, scale).x * twice + first;
}
",
    );
}

#[test]
fn functions_gain_no_helpers_or_conversions() {
    check(
        "@group(0) @binding(0) var<storage, read_write> words: array<atomic<u32>>;
@group(0) @binding(1) var depths: texture_depth_2d_array;
@group(0) @binding(2) var colors: texture_2d<f32>;
@group(0) @binding(3) var plain: sampler;

fn halve(value: ptr<function, u32>, by: u32) {
    *value /= by;
}

@fragment
fn main(@location(0) uv: vec2f) {
    var count = countOneBits(textureNumLayers(depths));
    let parts = modf(textureSampleLevel(depths, plain, uv, count, 1) + textureSampleBias(colors, plain, uv, uv.x).w);
    loop {
        let attempt = atomicCompareExchangeWeak(&words[count], 1u, u32(parts.whole));
        continuing {
            halve(&count, attempt.old_value);
            break if attempt.exchanged;
        }
    }
    atomicSub(&words[0], count);
}
",
    );
}
