// A horizontal box blur. Each workgroup reads its part of a row once, into shared memory.

override radius = 2;
const WIDTH = 64;

@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var blurred: texture_storage_2d<rgba8unorm, write>;

var<workgroup> row: array<vec4f, WIDTH + 2 * radius>;

@compute @workgroup_size(WIDTH)
fn blur(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let first = vec2i(group.xy) * vec2(WIDTH, 1);
    let last = vec2i(textureDimensions(source)) - 1;
    for (var i = i32(lane); i < WIDTH + 2 * radius; i += WIDTH) {
        row[i] = textureLoad(source, clamp(first + vec2(i - radius, 0), vec2(0), last), 0);
    }
    workgroupBarrier();

    var sum: vec4f;
    for (var i = 0; i <= 2 * radius; i++) {
        sum += row[i32(lane) + i];
    }
    textureStore(blurred, first + vec2(i32(lane), 0), sum / f32(2 * radius + 1));
}
