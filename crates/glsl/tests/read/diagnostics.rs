//! Each mistake is reported once, with what helps to mend it, and hides no other.

use expect_test::expect;

use crate::reports;

#[test]
fn a_forgotten_semicolon_hides_nothing() {
    let text = "struct S { int a; }
void main() {
    S s = S(1)
    s.a = true;
}";
    reports(
        "comp",
        text,
        expect![[r#"
            1:20 Error: expected `;`, found `void`
              fix: ;
            3:15 Error: expected `;`, found `s`
              fix: ;
            4:11 Error: expected `int`, found `bool`
              fix: int(true)
        "#]],
    );
}

#[test]
fn brackets_that_are_not_closed_show_where_they_open() {
    let text = "void main() {
    float x = sin(1.0;
    if (x > 0.0 { x = 1.0; }
    x = missing;
}";
    reports(
        "comp",
        text,
        expect![[r#"
            2:22 Error: expected `)`, found `;`
              2:18 to match this
            3:17 Error: expected `)`, found `{`
              3:8 to match this
            4:9 Error: unknown variable `missing`
        "#]],
    );
}

#[test]
fn a_misspelt_name_is_reported_once_with_the_one_that_was_meant() {
    let text = "struct Light { vec3 color; };
void main() {
    Light light;
    Ligth other;
    light.colour = normalise(lihgt.color) + lihgt.color + other.color;
    gl_Positon = vec4(0);
}";
    reports(
        "vert",
        text,
        expect![[r#"
        4:5 Error: unknown type `Ligth`
          fix: Light
        5:11 Error: `Light` has no member `colour`
          fix: color
        5:20 Error: unknown function `normalise`
          fix: normalize
        5:30 Error: unknown variable `lihgt`
          fix: light
        6:5 Error: unknown variable `gl_Positon`
          fix: gl_Position
    "#]],
    );
}

#[test]
fn a_failed_call_lists_the_candidates() {
    let text = "void f(int a, float b) {}
void f(float a, int b) {}
void main() {
    f(true, 1);
    f(1, 1);
    cross(vec2(0), vec2(1));
}";
    reports(
        "comp",
        text,
        expect![[r#"
        4:5 Error: no function fits the call `f(bool, int)`
          2:6 candidate: `void f(float a, int b)`
          1:6 candidate: `void f(int a, float b)`
        5:5 Error: the call `f(int, int)` is ambiguous
          1:6 candidate: `void f(int a, float b)`
          2:6 candidate: `void f(float a, int b)`
        6:5 Error: no function fits the call `cross(vec2, vec2)`
          candidate: `vec3 cross(vec3, vec3)`
          candidate: `dvec3 cross(dvec3, dvec3)`
    "#]],
    );
}

#[test]
fn types_that_do_not_fit_say_how_to_convert() {
    let text = "void main() {
    int i = 1.5;
    vec3 v = vec4(0);
    if (i) v = vec3(1, 2);
    float r = 5.0 % 2.0;
    v.xw = v.xy;
}";
    reports(
        "comp",
        text,
        expect![[r#"
        2:13 Error: expected `int`, found `float`
          fix: int(1.5)
        3:14 Error: expected `vec3`, found `vec4`
          fix: vec3(vec4(0))
        4:9 Error: expected `bool`, found `int`
          compare it with zero
        4:16 Error: `vec3` needs 3 components, but gets 2
        5:15 Error: `%` cannot take `float` and `float`
          for floats, use `mod`
        6:7 Error: `vec3` has no member `xw`
          the swizzle goes past its last component
    "#]],
    );
}

#[test]
fn what_cannot_be_written_says_why() {
    let text = "layout(location = 0) in float a;
layout(binding = 0) uniform U { float b; };
layout(binding = 1) readonly buffer B { float c; };
const float d = 1.0;
void main() { a = 0.0; b++; c *= 2.0; modf(1.0, d); vec2 v; v.xx = v; }";
    reports(
        "vert",
        text,
        expect![[r#"
        5:15 Error: this cannot be written, because it is an input
          1:31 declared here
        5:24 Error: this cannot be written, because it is uniform
          2:39 declared here
        5:29 Error: this cannot be written, because it is `readonly`
          3:47 declared here
        5:49 Error: this cannot be written, because it is constant
          4:13 declared here
        5:61 Error: this cannot be written, because its swizzle names a component twice
          5:58 declared here
    "#]],
    );
}

#[test]
fn what_another_version_or_stage_has_says_which() {
    let text = "#version 330
void main() {
    float x = fma(1.0, 2.0, 3.0) + gl_FragCoord.x;
    subgroupBarrier();
    int i = gl_VertexID;
    discard;
}";
    reports(
        "vert",
        text,
        expect![[r#"
            3:15 Error: `fma` is not available in GLSL 330
              use `#version 400` or `#extension GL_ARB_gpu_shader5 : require`
            3:36 Error: `gl_FragCoord` is not available in vertex shaders
              it belongs to these stages: fragment
            4:5 Error: `subgroupBarrier` is not available in GLSL 330
              use `#extension GL_KHR_shader_subgroup_basic : require`
            5:13 Error: `gl_VertexID` is not available under Vulkan's rules
            6:5 Error: this statement is only for fragment shaders
        "#]],
    );
}

#[test]
fn an_unknown_extension_is_refused_in_the_words_that_scripts_look_for() {
    let text = "#extension GL_XYZ_wanted : enable\n#extension GL_XYZ_needed : require\nxyz_t x;\nvoid main() {}";
    reports(
        "comp",
        text,
        expect![[r#"
        1:12 Warning: extension not supported: GL_XYZ_wanted
        2:12 Error: extension not supported: GL_XYZ_needed
    "#]],
    );
}

#[test]
fn overlaps_show_both_declarations() {
    let text = "layout(location = 0) out mat2 m;
layout(location = 1) out vec2 v;
layout(binding = 0) uniform U { vec4 a; layout(offset = 8) float b; };
float twice; int twice;
void main() {}";
    reports(
        "vert",
        text,
        expect![[r#"
        2:31 Error: `v` overlaps `m` at location 1
          1:31 `m` takes locations 0 to 1
          move one of them; the first location after `m` is 2
        3:66 Error: `b` overlaps `a` at offset 8
          3:38 `a` takes bytes 0 to 15
          give `b` an offset of 16 or more
        4:18 Error: `twice` is declared twice
          4:7 first declared here
    "#]],
    );
}

#[test]
fn functions_must_be_defined_and_must_not_recurse() {
    let text = "void absent();
void ping();
void pong() { ping(); }
void ping() { pong(); absent(); }
int silent() {}
void main() { ping(); }";
    reports(
        "comp",
        text,
        expect![[r#"
        1:6 Error: `absent` is called, but has no body
          4:23 called here
        3:15 Error: `ping` calls itself, and shaders cannot recurse
          2:6 declared here
        5:5 Error: this function has a result, but no `return`
    "#]],
    );
}

#[test]
fn jumps_and_labels_must_stand_in_their_constructs() {
    let text = "void main() {
    break;
    switch (1) { case 1: continue; case 1: break; }
    case 2: return 1;
}";
    reports(
        "comp",
        text,
        expect![[r#"
        2:5 Error: `break` must stand in a loop or `switch`
        3:26 Error: `continue` must stand in a loop
        3:36 Error: this label stands twice in the `switch`
          3:18 first here
        4:5 Error: a label must stand directly in a `switch`
        4:20 Error: a `void` function cannot return a value
    "#]],
    );
}

#[test]
fn a_missing_brace_is_one_error_that_points_at_the_likely_place() {
    let text = "void later();
int early() { later(); return true; }
void f(bool b) {
    if (b) {
        b = false;
}
void later() {}
void main() { f(true); }";
    reports(
        "comp",
        text,
        expect![[r#"
        2:31 Error: expected `int`, found `bool`
          fix: int(true)
        3:16 Error: this `{` is never closed
          4:12 this one may lack its `}`
    "#]],
    );
    let text = "void main() {
    for (int i = 0; i < 2; i++)
        int j = i;
    }
    return;
}";
    reports(
        "comp",
        text,
        expect![[r#"
        6:1 Error: this `}` closes nothing
          4:5 this one may lack its `{`
    "#]],
    );
    reports(
        "frag",
        "uniform U { float a;\nlayout(location = 0) in vec4 p;\nvoid main() {}",
        expect![[r#"
        1:11 Error: this `{` is never closed
    "#]],
    );
}

#[test]
fn nothing_follows_from_a_broken_declaration() {
    let text = "layout(binding = 0) unifrom U { float a; } u;
layout(location = 0 in vec4 p;
struct S { float a, float b; };
f(float x) { return x; }
float g(float x); { return x; }
void main() { S s = S(f(u.a), g(p.x)); }";
    reports(
        "frag",
        text,
        expect![[r#"
        1:21 Error: unknown qualifier `unifrom`
          fix: uniform
        2:21 Error: expected `)`, found `in`
          2:7 to match this
        3:21 Error: expected a name, found `float`
        4:2 Error: expected a name, found `(`
        5:19 Error: expected a type, found `{`
    "#]],
    );
}

#[test]
fn nothing_follows_from_a_broken_statement() {
    let text = "void main() {
    for (int i = 0, i < 3, i++) { i; }
    if (true) {} elseif (false) {} else {}
    float x = (float)1;
    x = true;
}";
    reports(
        "comp",
        text,
        expect![[r#"
        2:23 Error: expected `;`, found `<`
        3:33 Error: expected `;`, found `{`
        4:16 Error: GLSL has no casts
          use a constructor: `float(value)`
        5:9 Error: expected `float`, found `bool`
          fix: float(true)
    "#]],
    );
}

#[test]
fn references_are_compared_by_their_addresses() {
    let text = "#extension GL_EXT_buffer_reference : require
layout(buffer_reference) buffer R { int i; };
void main() { R r, list[2]; r == r; list != list; }";
    reports(
        "comp",
        text,
        expect![[r#"
        3:29 Error: `==` cannot take `R` and `R`
          compare their addresses, as `uint64_t` or `uvec2`
        3:37 Error: `!=` cannot take `R[2]` and `R[2]`
    "#]],
    );
}

#[test]
fn what_would_be_ignored_gets_a_warning() {
    let text = "#extension GL_EXT_control_flow_attributes2 : require
layout(local_size_x = 64) vec4;
void main() {
    [[unroll, dont_unroll, unroll, iteration_multiple(0)]] while (false) {}
    [[peel_count(2), dont_unroll]] while (false) {}
}";
    reports(
        "comp",
        text,
        expect![[r#"
        2:27 Warning: no variable is named, so the qualifiers have no effect
        4:15 Warning: this attribute repeats or contradicts another, and is ignored
        4:28 Warning: this attribute repeats or contradicts another, and is ignored
        4:36 Warning: this attribute needs a count above zero, and is ignored
        5:22 Warning: this attribute repeats or contradicts another, and is ignored
    "#]],
    );
}

#[test]
fn a_scope_must_exist_in_the_stage() {
    let text = "#extension GL_KHR_memory_scope_semantics : require
layout(binding = 0) buffer B { uint count; };
void main() {
    controlBarrier(gl_ScopeWorkgroup, gl_ScopeDevice, 0, 0);
    controlBarrier(gl_ScopeDevice, gl_ScopeDevice, 0, 0);
    controlBarrier(gl_ScopeSubgroup, gl_ScopeDevice, 0, 0);
    atomicAdd(count, 1, gl_ScopeWorkgroup, 0, 0);
}";
    reports(
        "vert",
        text,
        expect![[r#"
        4:5 Error: this stage has no workgroups
        5:5 Error: only a workgroup or a subgroup can wait at a barrier
        7:5 Error: this stage has no workgroups
    "#]],
    );
}

#[test]
fn the_parts_of_a_shader_must_agree() {
    let text = "#extension GL_EXT_mesh_shader : require
#extension GL_EXT_shared_memory_block : require
#extension GL_KHR_compute_shader_derivatives : require
layout(local_size_x = 2, local_size_y = 3, derivative_group_quadsKHR) in;
layout(lines, max_vertices = 2, max_primitives = 0) out;
shared Block { int a; };
shared int b;
void main() {
    gl_PrimitiveTriangleIndicesEXT[0] = uvec3(0);
    gl_MeshVerticesEXT[0].gl_Position.y *= -1.0;
}";
    reports(
        "mesh",
        text,
        expect![[r#"
        4:44 Error: this needs a workgroup with an even width and height
        5:33 Error: this must be at least 1
        7:12 Error: where there is a `shared` block, all that is shared must be in one
          6:8 the block
        9:5 Error: these are indices of triangles, but the shader emits lines
        10:5 Warning: Vulkan does not let a mesh shader read its outputs
          work the value out in a variable, and write it once
    "#]],
    );
}

#[test]
fn nothing_follows_from_a_broken_layout_or_a_stray_parenthesis() {
    let text = "layout(binding = 0 r32ui) uniform uimage2D heads;
layout(binding = 1) uniform sampler2D colors(;
void main() { imageAtomicAdd(heads, textureSize(colors, 0), 1); }";
    reports(
        "frag",
        text,
        expect![[r#"
        1:20 Error: expected `)`, found `r32ui`
          1:7 to match this
        2:46 Error: expected a type, found `;`
    "#]],
    );
}
