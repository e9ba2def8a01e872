//! What WGSL defines and other languages do not, in the output.

use shadewright::{Bounds, GlslVersion, Language, Source, Target};
use shadewright_testing::vulkan::Dispatch;

use crate::{computes, computes_with};

fn glsl(text: &str, target: Target) -> String {
    shadewright::compile(&Source::new("test.wgsl", text), &target).unwrap().text().unwrap().into()
}

#[test]
fn division_is_total() {
    let body = "let least = zero - 2147483647 - 1; put(7 / zero); put(7 % zero); put(least / (zero - 1));
        put(least % (zero - 1)); put(i32(7u / u32(zero))); put((zero - 7) % 3); put((vec2(8, 9) / vec2(zero, 2)).y);
        let none = 0; put(5 / none);";
    computes("", body, &[7, 0, i32::MIN, 0, 7, -1, 4, 5]);
}

#[test]
fn shifts_and_bit_ranges_stay_within_the_width() {
    let body = "let n = u32(zero); put(1 << (n + 33)); put(-8 >> (n + 65)); put(extractBits(-1 << 28, n + 28, 9));
        put(insertBits(0, -1, n + 30, 9)); put(extractBits(-1, n + 40, 1)); put(clamp(5, zero + 9, 2));";
    computes("", body, &[2, -4, -1, -1 << 30, 0, 2]);
}

#[test]
fn conversions_saturate_when_run_and_when_folded() {
    for zero in ["f32(zero)", "0f"] {
        let body = format!(
            "put(i32({zero} + 1e20)); put(i32({zero} - 1e20)); put(i32(u32({zero} - 3))); put(i32(u32({zero} + 1e20)));"
        );
        computes("", &body, &[2147483520, i32::MIN, 0, -256]);
    }
}

#[test]
fn an_index_out_of_bounds_picks_the_last_element() {
    let body = "var a = array(1, 2, 3); var v = vec2(4, 5); let m = mat2x2(6, 7, 8, 9); let far = 100;
        put(a[zero + 3]); put(a[zero - 1]); put(v[far]); put(i32(m[zero + 2][zero + 2])); a[far] = 0; put(a[2]);
        put(results[1000] - results[6]);";
    computes("", body, &[3, 3, 5, 9, 0, 0]);
}

#[test]
fn indices_can_be_trusted() {
    let text = "var<private> a: array<f32, 4>;
        @fragment fn main(@location(0) @interpolate(flat) i: u32) -> @location(0) f32 { return a[i] + a[i & 3]; }";
    assert!(glsl(text, Target::new(Language::Glsl)).contains("a[min(i, 3u)] + a[i & 3u]"));
    assert!(glsl(text, Target::new(Language::Glsl).bounds(Bounds::Unchecked)).contains("a[i] + a[i & 3u]"));
}

#[test]
fn all_memory_starts_at_zero() {
    let code = "struct Big { grid: array<array<i32, 7>, 11>, one: atomic<i32> }
        var<workgroup> big: Big; var<workgroup> few: array<i32, 2>; var<private> own: vec2i;
        @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) {
            var sum: i32;
            for (var j = 0; j < 77; j++) { sum |= big.grid[j / 7][j % 7]; }
            results[i] = sum | atomicLoad(&big.one) | few[i & 1] | own.y;
        }";
    computes_with(|source| source, code, Dispatch::default(), &[0; 4]);
    let text = glsl(
        "var<workgroup> a: array<f32, 9>; @compute @workgroup_size(4) fn main() { a[0] += 1; }",
        Target::new(Language::Glsl),
    );
    assert!(text.contains("i < 9u; i += 4u) {\n        a[i] = 0.0;\n    }\n    barrier();"), "{text}");
}

#[test]
fn a_barrier_makes_the_memory_that_it_orders_coherent() {
    let shader = |barrier| {
        let text = "@group(0) @binding(0) var<storage, read_write> a: u32; @compute @workgroup_size(2) fn main()";
        glsl(&format!("{text} {{ a = 1; {barrier}(); }}"), Target::new(Language::Glsl))
    };
    assert!(shader("storageBarrier").contains("coherent"));
    assert!(!shader("workgroupBarrier").contains("coherent"));
}

#[test]
fn in_opengl_a_discarded_fragment_goes_on_but_writes_nothing() {
    let text = "@group(0) @binding(0) var<storage, read_write> seen: f32;
        @fragment fn main(@location(0) x: f32) -> @location(0) f32 { if x < 0 { discard; } seen = x; return dpdx(x); }";
    let target =
        Target::new(Language::Glsl).glsl_version(GlslVersion::Es310).environment(shadewright::Environment::OpenGl);
    let text = glsl(text, target);
    let places =
        ["is_discarded = true;", "if (!is_discarded)", "dFdx", "discard;"].map(|part| text.find(part).expect(&text));
    assert!(places.is_sorted(), "{text}");
}

#[test]
fn built_in_indices_stay_unsigned_in_glsl() {
    let text =
        "@vertex fn main(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f { return vec4(f32(i - 1)); }";
    assert!(
        glsl(text, Target::new(Language::Glsl).glsl_version(GlslVersion::Es300)).contains("uint(gl_VertexID) - 1u")
    );
}
