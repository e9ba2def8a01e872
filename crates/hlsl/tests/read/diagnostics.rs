//! Each mistake gets one message, at its place.

use crate::diagnostics_of;

/// Checks that the only diagnostic stands at the `$` and has this in its message.
#[track_caller]
fn reports(marked: &str, expected: &str) {
    let main = if marked.contains("main(") { "" } else { "\n[numthreads(1, 1, 1)] void main() {}" };
    let found = diagnostics_of(&(marked.replace('$', "") + main));
    let found: Vec<_> =
        found.iter().map(|it| (it.location.as_ref().map(|at| at.column as usize - 1), &it.message)).collect();
    assert!(
        matches!(found[..], [(at, message)] if at == marked.find('$') && message.contains(expected)),
        "{found:?} for {marked}"
    );
}

#[test]
fn of_types_and_conversions() {
    reports("void f(float2 v) { float3 w = $v; }", "cannot convert `float2` to `float3`");
    reports("void f(float4 v) { float3 w = $v; }", "implicit truncation from `float4` to `float3`");
    reports("static float3 v = $float3(1, 2);", "needs 3 components, not 2");
    reports("void f(float2 v) { v.$xz; }", "a component that is not there");
    reports("void f(float2x2 m) { $m._11_11 = 0; }", "names a component twice");
    reports("void f(float2 v) { if ($v) {} }", "must be a scalar");
    reports("bool2 f(bool2 a) { return $a && true; }", "needs a scalar in HLSL 2021");
    reports("void f() { $unsigned min12int2 x; }", "cannot be `unsigned`");
    reports("void f() { $unsigned min16float3 x; }", "cannot be `unsigned`");
    reports("$signed min16int x;", "HLSL has no `signed`");
    reports("$int16_t x;", "needs `--enable-16bit-types`");
    reports("float x; void f() { $x = 1; }", "is a uniform");
    reports("static int a[2]; int f() { return a[$2]; }", "out of bounds");
}

#[test]
fn of_names_and_calls() {
    reports("float f(float x) { return $satrate(x); }", "unknown function `satrate`");
    reports("struct S { int count; }; int f(S s) { return s.$cuont; }", "`S` has no member `cuont`");
    reports("void f(int, float) {} void f(float, int) {} void g(int i) { $f(i, i); }", "ambiguous");
    reports("float f(float3 v) { return $dot(v); }", "`dot` does not take `(float3)`");
    reports("void f() { $f(); } [numthreads(1, 1, 1)] void main() { f(); }", "cannot recurse");
    reports("void $f(); [numthreads(1, 1, 1)] void main() { f(); }", "has no body");
    reports("RWByteAddressBuffer b; void f() { b.$InterlockedAddFloat(0, 1.5); }", "has no member");
    reports("groupshared uint g; void f() { $InterlockedCompareExchange(g, 1, 2); }", "does not take");
    reports("groupshared uint g; void f(out uint old) { $InterlockedCompareStore(g, 1, 2, old); }", "does not take");
    reports("int $f() {}", "never returns");
}

#[test]
fn of_entry_points() {
    reports("float4 main(float2 $uv) : SV_Target { return 0; }", "needs a semantic");
    reports("float4 main(float a : A, float b : $A0) : SV_Target { return 0; }", "used twice");
    reports("float4 main(uint id : $SV_VertexID) : SV_Target { return 0; }", "not an input of pixel shaders");
    reports("float4 main(float4 p : P) : SV_Position { return $ddx(p); }", "needs derivatives");
    let mesh = r#"struct V { float4 p : SV_Position; void set() { p = 1; } }; [outputtopology("point")] [numthreads(1, 1, 1)]"#;
    reports(
        &format!("{mesh} void main(out vertices V v[1], out indices uint i[1]) {{ $v[0].set(); }}"),
        "cannot read its outputs",
    );
    let hull = r#"void patch() {} [domain("tri")] [outputtopology("point")] [patchconstantfunc("patch")]"#;
    reports(&format!("{hull} [outputcontrolpoints(33)] void $main() {{}}"), "at most 32 control points");
    reports(r#"[shader("compute")] void $main() {}"#, "`[numthreads]`");
}

#[test]
fn of_resources() {
    let main = "float4 main(int i : I) : SV_Target";
    reports(
        &format!("Texture2D a : register(t0); Buffer<float4> $b : register(u0); {main} {{ return a[0] + b[0]; }}"),
        "taken twice",
    );
    reports(&format!("Texture2D a, b; {main} {{ Texture2D t = a; if (i) t = b; return $t[0]; }}"), "cannot choose");
}

#[test]
fn of_what_is_not_supported() {
    reports("$sampler2D old;", "not supported");
    reports("$technique10 T { pass P {} }", "effects are not supported");
    reports("void f($EmptyNodeOutput next) {}", "work graphs");
    reports("[[vk::$ext_instruction(1)]] void f();", "inline SPIR-V");
}

#[test]
fn reading_goes_on_after_a_mistake() {
    let text = "struct S { int a }\nvoid f() { int x = ; y = 1; }\n[numthreads(1, 1, 1)] void main() { break; }";
    let lines: Vec<_> = diagnostics_of(text).into_iter().map(|found| found.location.unwrap().line).collect();
    assert_eq!(lines, [1, 1, 2, 2, 3]);
}
