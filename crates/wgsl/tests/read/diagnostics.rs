//! Diagnostics as users see them.

use expect_test::{Expect, expect};
use shadewright::Source;

#[track_caller]
fn check(text: &str, expected: Expect) {
    let error = shadewright::check(&Source::new("test.wgsl", text.trim_start_matches('\n'))).unwrap_err();
    expected.assert_eq(&error.to_string());
}

#[test]
fn a_uniformity_error_leads_back_to_its_cause() {
    let text = "
var<workgroup> total: u32;
fn is_done() -> bool { return total > 9; }
fn sync() { workgroupBarrier(); }
@compute @workgroup_size(8) fn main() {
    var stop = false;
    stop = is_done();
    if stop { return; }
    sync();
}";
    check(
        text,
        expect![[r#"
        error: `sync` must be called from uniform control flow
         --> test.wgsl:8:5
          |
        8 |     sync();
          |     ^^^^^^
          |
         ::: test.wgsl:3:13
          |
        3 | fn sync() { workgroupBarrier(); }
          |             ------------------ because of this `workgroupBarrier`
          |
         ::: test.wgsl:7:5
          |
        7 |     if stop { return; }
          |     ------- 1: the control flow depends on this condition
          |
         ::: test.wgsl:6:5
          |
        6 |     stop = is_done();
          |     ----------------
          |     |      |
          |     |      3: that depends on what `is_done` gives
          |     2: that depends on a variable which is set here
          |
         ::: test.wgsl:2:31
          |
        2 | fn is_done() -> bool { return total > 9; }
          |                               ----- 4: `total` can be written by other invocations
          |
          = help: every invocation of the workgroup must come here; `workgroupUniformLoad` gives a value that all share"#]],
    );
}

#[test]
fn a_layout_error_draws_the_struct() {
    let text = "
struct Particle { mass: f32, @align(4) position: vec3f, speed: vec2f }
@group(0) @binding(0) var<storage> particles: array<Particle>;";
    check(
        text,
        expect![[r#"
            error: `vec3<f32>` needs an alignment of 16, not 4
             --> test.wgsl:1:30
              |
            1 | struct Particle { mass: f32, @align(4) position: vec3f, speed: vec2f }
              |                              ^^^^^^^^^
              |
              = note: with each member aligned, the struct is:
              = note: offset  size  struct Particle {
              = note:      0     4    mass: f32,
              = note:      4    12    // padding
              = note:     16    12    position: vec3<f32>,
              = note:     28     4    // padding
              = note:     32     8    speed: vec2<f32>,
              = note:     40     8    // padding
              = note:     48        }
            help: align it as its type needs
              |
            1 - struct Particle { mass: f32, @align(4) position: vec3f, speed: vec2f }
            1 + struct Particle { mass: f32, @align(16) position: vec3f, speed: vec2f }
              |"#]],
    );
}

#[test]
fn reading_goes_on_after_syntax_errors() {
    let text = "
struct Light { power: f32; }
fn first(light: Light) -> f32 {
    let a = (1 + ;
    let b = a * light.powr
    return b;
}
fn second(n: i32) -> float {
    let x: f32 = n;
    return first(Light(x));
}";
    check(
        text,
        expect![[r#"
        error: members are separated by `,`
         --> test.wgsl:1:26
          |
        1 | struct Light { power: f32; }
          |                          ^
          |
        help: use a comma
          |
        1 - struct Light { power: f32; }
        1 + struct Light { power: f32, }
          |

        error: expected an expression, found `;`
         --> test.wgsl:3:18
          |
        3 |     let a = (1 + ;
          |                  ^

        error: expected `;`
         --> test.wgsl:4:27
          |
        4 |     let b = a * light.powr
          |                           ^
          |
        help: add it
          |
        4 |     let b = a * light.powr;
          |                           +

        error: `float` is not declared
         --> test.wgsl:7:22
          |
        7 | fn second(n: i32) -> float {
          |                      ^^^^^
          |
        help: did you mean `f32`?
          |
        7 - fn second(n: i32) -> float {
        7 + fn second(n: i32) -> f32 {
          |

        error: the initial value must be `f32`, not `i32`
         --> test.wgsl:8:18
          |
        8 |     let x: f32 = n;
          |                  ^
          |
        help: convert it
          |
        8 -     let x: f32 = n;
        8 +     let x: f32 = f32(n);
          |"#]],
    );
}

#[test]
fn a_call_that_fits_no_overload_shows_what_would() {
    let text = "
@group(0) @binding(0) var image: texture_2d_array<f32>;
fn f(uv: vec2f) {
    _ = textureLoad(image, uv, 0);
    _ = mix(uv, 1, 0.5);
}";
    check(
        text,
        expect![[r#"
        error: `textureLoad` cannot take `(texture_2d_array<f32>, vec2<f32>, abstract-int)`
         --> test.wgsl:3:9
          |
        3 |     _ = textureLoad(image, uv, 0);
          |         ^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = note: for this texture it takes (t, coords: vec2<i32 or u32>, array_index: i32 or u32, level: i32 or u32)

        error: `mix` cannot take `(vec2<f32>, abstract-int, abstract-float)`
         --> test.wgsl:4:9
          |
        4 |     _ = mix(uv, 1, 0.5);
          |         ^^^^^^^^^^^^^^^
          |
          = note: there is mix(T, T, T or its scalar), where T is a scalar or vector of floats"#]],
    );
}
