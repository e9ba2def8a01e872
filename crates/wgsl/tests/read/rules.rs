//! Shaders on either side of each rule.

use crate::{accepts, rejects};

#[track_caller]
fn body_accepts(body: &str) {
    accepts(&format!("fn f(c: bool, n: i32) {{ {body} }}"));
}

#[track_caller]
fn body_rejects(body: &str, words: &str) {
    rejects(&format!("fn f(c: bool, n: i32) {{ {body} }}"), words);
}

#[test]
fn words_and_comments() {
    accepts("/* a /* b */ c */ const größe = 1; // d\u{2028}const 名前 = größe;");
    rejects("/* /* */ const a = 1;", "never closed");
    rejects("const __a = 1;", "cannot start with `__`");
    rejects("const filter = 1; const b = filter;", "reserved word");
    rejects("#define A 1\nconst a = 1;", "no preprocessor");
}

#[test]
fn numbers_fit_their_types() {
    accepts(
        "const a = 2147483647i; const b = 4294967295u; const c = 0x1p-149f; const d = -2147483648; const e: i32 = d;",
    );
    rejects("const a = 2147483648i;", "cannot be represented as `i32`");
    rejects("const a = 0x1.0000001p0f;", "cannot be represented as `f32`");
    rejects("const a: f32 = 1e39;", "cannot be represented as `f32`");
    rejects("const a = 012;", "cannot start with `0`");
    rejects("const a = 1h;", "enable f16");
}

#[test]
fn some_operators_need_parentheses() {
    body_accepts("_ = n + 1 < n * 2 && c && n << 1 == n; _ = n & 1 & n;");
    for expression in ["c && c || c", "n & 1 == 1", "n << 1 + 1", "n + 1 << 1", "n < 1 == c", "n & n | n"] {
        body_rejects(&format!("_ = {expression};"), "without parentheses");
    }
}

#[test]
fn constant_expressions_have_exact_errors() {
    accepts("const a = 2147483647i + 1; const b = false && 1 / 0 == 0; const d = 0 << 99;");
    rejects("const a = 9223372036854775807 + 1;", "cannot be represented as `abstract-int`");
    rejects("const a = (-2147483647i - 1) / -1;", "cannot be represented as `i32`");
    rejects("const a = 1i << 31;", "cannot be represented as `i32`");
    rejects("const a = pow(-2.0, 2);", "outside the domain");
    rejects("const a = length(vec2(1e20f));", "a step on the way");
    rejects("const a = sqrt(-1.0);", "outside the domain");
    rejects("const a = bitcast<f32>(0x7f800000);", "cannot be represented as `f32`");
    rejects("const_assert 1 > 2;", "this assertion fails");
}

#[test]
fn a_constant_operand_is_checked_beside_one_that_is_not() {
    body_rejects("_ = n / 0;", "divides by zero");
    body_rejects("_ = n << 32;", "less than 32 bits");
    body_rejects("_ = clamp(n, 2, 1);", "above the upper one");
    body_rejects("_ = extractBits(n, 30, 3);", "more than 32 bits");
    body_rejects("var a: array<i32, 2>; _ = a[2];", "out of the bounds");
    body_rejects("let a = 1; const b = a;", "known only when the shader runs");
    body_rejects("let x: u32 = select(1, 2, c);", "must be `u32`, not `i32`");
}

#[test]
fn nothing_depends_on_itself() {
    rejects("fn a() { b(); } fn b() { a(); }", "no recursion");
    rejects("struct S { s: array<S, 2> }", "in terms of itself");
    accepts("const a = b(); alias b = i32; fn c() { let c = 1; _ = c; }");
    body_rejects("let n = 1;", "already declared");
}

#[test]
fn behaviours() {
    accepts("fn f(c: bool) -> i32 { loop { if c { return 1; } } }");
    rejects("fn f() -> i32 { while true { return 1; } }", "without a `return`");
    body_rejects("loop { }", "never ends");
    body_rejects("loop { if c { break; } continuing { return; } }", "`return` cannot stand");
    body_rejects("loop { if c { continue; } let a = c; continuing { break if a; } }", "skips the declaration of `a`");
    body_accepts("loop { if c { continue; } let a = c; continuing { let a = c; break if a; } }");
    body_rejects("switch n { case 1, 1 {} default {} }", "this case twice");
    body_rejects("switch n { case 1u {} default {} }", "must be `i32`");
}

#[test]
fn references_and_pointers() {
    body_rejects("var v: vec2f; _ = &v.x;", "has no address");
    body_rejects("var v: vec3f; v.xy = vec2f();", "can be assigned to");
    rejects("@group(0) @binding(0) var<storage> a: f32; fn f() { a = 1; }", "can only be read");
    rejects("var<workgroup> a: atomic<u32>; fn f() { _ = a; }", "cannot be read as a whole");
}

#[test]
fn aliases_are_not_written_through() {
    let functions = "var<private> g: i32; fn copy(a: ptr<private, i32>, b: ptr<private, i32>) { *a = *b; }
        fn sum(a: ptr<private, i32>, b: ptr<private, i32>) -> i32 { return *a + *b + g; }
        fn clear() { g = 0; } fn far(a: ptr<private, i32>) -> i32 { clear(); return sum(a, a); }";
    accepts(&format!("{functions} fn f() {{ _ = sum(&g, &g); }}"));
    rejects(&format!("{functions} fn f() {{ copy(&g, &g); }}"), "two pointers into one variable");
    rejects(&format!("{functions} fn f() {{ _ = far(&g); }}"), "also uses this variable");
}

#[test]
fn address_spaces_limit_their_types() {
    accepts(
        "struct S { a: array<f32, 3>, @align(8) b: vec2f } var<private> s: S; @group(0) @binding(0) var<uniform> u: array<f32, 3>;",
    );
    rejects("@group(0) @binding(0) var<uniform> u: bool;", "cannot be in the `uniform`");
    rejects("@group(0) @binding(0) var<storage> u: atomic<i32>;", "cannot be in the `storage`");
    rejects("var<workgroup> a: array<f32>;", "whose size is not fixed");
    rejects("struct S { a: array<f32>, b: f32 }", "only the last member");
    rejects("struct S { @size(8) a: vec3f }", "takes 12 bytes");
    rejects("var<private> a: array<f32, 65536>;", "at most 65535 elements");
    let view =
        "fn f(p: ptr<workgroup, buffer>) { _ = bufferView<vec4f>(p, 16); } fn g(p: ptr<workgroup, buffer>) { f(p); }";
    rejects(&format!("{view} var<workgroup> b: buffer<16>; fn h() {{ g(&b); }}"), "a view needs 32 bytes");
    rejects("var<uniform> u: f32;", "needs both `@group` and `@binding`");
}

#[test]
fn entry_points_and_what_they_reach() {
    let shared = "@group(0) @binding(0) var<uniform> a: f32; @group(0) @binding(0) var<uniform> b: f32;";
    accepts(&format!("{shared} @fragment fn f() {{ _ = a; }} @fragment fn g() {{ _ = b; }}"));
    rejects(&format!("{shared} fn g() {{ _ = b; }} @fragment fn f() {{ _ = a; g(); }}"), "two resources of one shader");
    rejects("fn g() { discard; } @compute @workgroup_size(1) fn f() { g(); }", "a compute shader cannot use `discard`");
    rejects("@vertex fn f() {}", "must return `@builtin(position)`");
    rejects("@fragment fn f(@location(0) a: i32) {}", "must be flat");
    rejects("@fragment fn f(@location(0) a: f32, @location(0) b: f32) {}", "location 0 is used twice");
    rejects("@fragment fn f(@builtin(vertex_index) a: u32) {}", "cannot be an input of a fragment shader");
    rejects("@compute @workgroup_size(1i, 1u) fn f() {}", "must be `i32`");
    rejects("@fragment fn f() {} fn g() { f(); }", "cannot be called");
}

#[test]
fn textures_decide_their_arguments() {
    let with = |body| {
        format!(
            "@group(0) @binding(0) var t: texture_depth_2d_array; @group(0) @binding(1) var s: sampler;
        fn f(uv: vec2f, o: vec2i) {{ {body} }}"
        )
    };
    accepts(&with("let u = t; let x: f32 = textureSampleLevel(u, s, uv, 1u, 2, vec2(-8, 7));"));
    rejects(&with("_ = textureSample(t, s, uv);"), "cannot take");
    rejects(&with("_ = textureSample(t, s, uv, 0, o);"), "the offset must be a constant");
    rejects(&with("_ = textureSample(t, s, uv, 0, vec2(8));"), "from -8 to 7");
    rejects(&with("textureStore(t, o, 0, vec4f());"), "does not apply");
    rejects(&with("textureNumLayers(t);"), "must be used");
}

#[test]
fn extensions_are_asked_for() {
    accepts("enable f16, subgroups,; requires buffer_view; fn f() -> f16 { return subgroupAdd(1h); }");
    rejects("fn f() { _ = subgroupElect(); }", "needs the extension `subgroups`");
    rejects("requires f16;", "named by `enable`");
    rejects("const a = 1; enable f16;", "directives come before");
}
