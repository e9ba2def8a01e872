//! Shaders that are run, against values that were worked out from the specification.

use shadewright::{Source, Target};
use shadewright_testing::vulkan::{Buffer, Dispatch};

use crate::{FOOTER, computes, computes_with};

#[test]
fn declarations_come_in_any_order() {
    let declarations = "const a = b * 2; fn f() -> T { return T(a); } alias T = S; struct S { x: i32 } const b = 21;";
    computes(declarations, "put(f().x);", &[42]);
}

#[test]
fn a_declaration_hides_a_predeclared_name_and_a_local_hides_both() {
    computes("fn min(a: i32) -> i32 { return a + 1; }", "put(min(1)); let min = min(2); put(min);", &[2, 3]);
}

#[test]
fn abstract_numbers_keep_64_bits() {
    let body =
        "put(0x7fffffffffff >> 40); put(i32((1 + 1e-12 - 1) * 1e12 + 0.5)); put(1 / 2 * 4); put(i32(1 / 2.0 * 4));
        const table = array(1, 2.5, 3); put(i32(table[zero + 1] * 2)); put(-9 >> 70); put(frexp(8.0).exp);";
    computes("", body, &[127, 1, 0, 2, 5, -1, 4]);
}

#[test]
fn literals_have_every_form() {
    let body = "put(0x1F); put(i32(0x1.8p3)); put(i32(.5e1f)); put(i32(2.)); put(i32(0X.4P+4f)); put(0x1f); put(3--2);";
    computes("", body, &[31, 12, 5, 2, 4, 31, 5]);
}

#[test]
fn angle_brackets_are_told_apart() {
    let body = "let a = 1; let b = 2; var c: array<vec2<i32>, (4 >> 1)>= array<vec2<i32>,2>(vec2(3), vec2(4));
        put(select(0, 1, a < b || b > a)); put(i32(a<(b>>1))); put(c[1].y);";
    computes("", body, &[1, 0, 4]);
}

#[test]
fn operands_are_evaluated_from_left_to_right_and_a_target_once() {
    let declarations = "var<private> n = 0; fn bump() -> i32 { n++; return n; }";
    let body = "put(n + bump() + n); var a: array<i32, 4>; a[bump()] += 10 * bump(); put(a[2]); put(n);
        _ = n > 9 && bump() > 0; _ = n < 9 || bump() > 0; put(n);";
    computes(declarations, body, &[2, 30, 3, 3]);
}

#[test]
fn loops_continue_and_break() {
    let body = "var i = 0; loop { let twice = 2 * i; if i == 1 { continue; } put(i); continuing { i++; break if twice >= 4; } }
        for (var j = 0; j < 4; j++) { switch j { case 0, 2 { continue; } case 1, default { if j == 3 { break; } put(9); } } put(j); }
        while i > 1 { var fresh: i32; fresh += i; put(fresh); i--; }";
    computes("", body, &[0, 2, 9, 1, 3, 3, 2]);
}

#[test]
fn code_after_a_jump_is_dropped() {
    computes("", "loop { put(1); break; let x = 2; continuing { put(x); } } if zero == 0 { return; put(3); }", &[1]);
}

#[test]
fn pointers_reach_parts_of_every_kind_of_variable() {
    let declarations = "struct S { a: array<i32, 3> } var<private> p: S; var<workgroup> w: array<S, 2>;
        fn local(x: ptr<function, i32>) { *x += 1; }
        fn own(x: ptr<private, i32>) { *x += 2; }
        fn inner(x: ptr<workgroup, i32>) { *x += 3; }
        fn outer(s: ptr<workgroup, S>, i: i32) { inner(&s.a[i]); }
        fn count(a: ptr<storage, array<i32>, read_write>) -> i32 { return i32(arrayLength(a)); }";
    let body = "var s: S; var i = 1; let q = &s.a[i]; i = 2; local(q); put(s.a[1]); own(&p.a[i]); put(p.a[2]);
        outer(&w[zero + 1], i); outer(&w[1], 2); put(w[1].a[2]); put(w[0].a[2]); put(count(&results));";
    computes(declarations, body, &[1, 2, 6, 0, 6]);
}

#[test]
fn integer_functions_agree_when_run_and_when_folded() {
    let calls = "put(countLeadingZeros(Z + 1)); put(countLeadingZeros(Z - 1)); put(countTrailingZeros(Z));
        put(i32(firstLeadingBit(u32(Z + 9)))); put(firstLeadingBit(Z - 2)); put(i32(countOneBits(u32(Z + 7))));
        put(dot(vec3(Z + 1, 2, 3), vec3(4, 5, -6))); put(dot4I8Packed(u32(Z + 0xff02), 0x0304));
        put(i32(pack4xI8Clamp(vec4(Z - 300, 300, 1, 0)))); put(unpack4xI8(u32(Z + 0x8000)).y);
        put(i32(quantizeToF16(f32(Z) + 2050))); put(i32(round(f32(Z) + 2.5))); put(i32(modf(f32(Z) - 3.5).whole));";
    for zero in ["zero", "0i"] {
        let calls = calls.replace("(Z", &format!("({zero}"));
        computes("", &calls, &[31, 0, 32, 3, 0, 3, -4, 5, 0x01_7f_80, -128, 2050, 2, -3]);
    }
}

#[test]
fn matrices_multiply_either_way() {
    let body = "let m = mat2x3(1, 2, 3, 4, 5, f32(zero + 6)); put(i32((m * vec2(1, 10)).z)); put(i32((vec3(1, 10, 100) * m).y));
        put(i32((transpose(m) * m)[1][0])); put(i32((2 * m - m)[1].y));";
    computes("", body, &[63, 654, 32, 5]);
}

#[test]
fn atomics_give_the_old_value() {
    let body = "atomicStore(&n, 5); put(i32(atomicSub(&n, 2))); let r = atomicCompareExchangeWeak(&n, 9, 1);
        put(i32(r.old_value)); put(i32(r.exchanged)); put(i32(workgroupUniformLoad(&n)));";
    computes("var<workgroup> n: atomic<u32>;", body, &[5, 3, 0, 3]);
}

#[test]
fn size_and_align_move_members() {
    let code =
        "struct Inner { a: i32, @size(12) b: i32 } struct Outer { x: array<Inner, 2>, @align(64) y: vec3i, z: i32 }
        @group(0) @binding(1) var<storage> data: Outer;
        @compute @workgroup_size(1) fn main() { let all = data; put(all.x[1].b); put(data.y.z); put(data.z); }";
    let dispatch = Dispatch { buffers: vec![Buffer::Storage((0..32).collect())], ..Dispatch::default() };
    computes_with(|source| source, code, dispatch, &[5, 18, 19]);
}

#[test]
fn a_uniform_matrix_of_two_rows_needs_no_feature_of_the_device() {
    let code = "struct Sprite { turns: array<mat2x2f, 2>, place: mat3x2f, depth: f32 }
        @group(0) @binding(1) var<uniform> sprite: Sprite;
        @compute @workgroup_size(1) fn main() {
            let one = opaque.zero + 1;
            put(i32(sprite.turns[one][one].x)); put(i32(sprite.place[one].y)); put(i32(sprite.depth));
        }";
    let output = shadewright::compile(&Source::new("test.wgsl", &format!("{code}{FOOTER}")), &Target::spirv()).unwrap();
    shadewright_testing::validate(output.words().unwrap(), "vulkan1.2");
    let words = (0..16u8).map(|index| f32::from(index).to_bits()).collect();
    let dispatch = Dispatch { buffers: vec![Buffer::Uniform(words)], ..Dispatch::default() };
    computes_with(|source| source, code, dispatch, &[6, 11, 14]);
}

#[test]
fn buffers_are_viewed_as_any_type() {
    let code =
        "struct S { head: vec2i, rest: array<vec3i> } @group(0) @binding(1) var<storage, read_write> bytes: buffer;
        var<workgroup> scratch: buffer<32>;
        fn size(p: ptr<workgroup, buffer>) -> i32 { return i32(bufferLength(p)); }
        fn last(p: ptr<storage, array<vec3i>, read_write>) -> i32 { return p[arrayLength(p) - 1].z; }
        @compute @workgroup_size(1) fn main() {
            let s = bufferArrayView<S>(&bytes, opaque.zero + 17, 48);
            put(s.head.y); put(last(&s.rest)); put(i32(bufferLength(&bytes))); put(size(&scratch));
            *bufferView<mat2x2f>(&scratch, 8) = mat2x2(1, 2, 3, 4); put(i32(*bufferView<f32>(&scratch, 16)));
            put(*bufferView<i32>(&bytes, opaque.zero + 4000));
        }";
    let dispatch = Dispatch { buffers: vec![Buffer::Storage((0..32).collect())], ..Dispatch::default() };
    computes_with(|source| source, code, dispatch, &[5, 14, 128, 32, 3, 31]);
}

#[test]
fn linear_indices_count_along_x_first() {
    let code = "@compute @workgroup_size(2, 3) fn main(@builtin(global_invocation_index) i: u32,
        @builtin(global_invocation_id) id: vec3u) { results[i] = i32(10 * id.y + id.x); }";
    computes_with(|source| source, code, Dispatch::default(), &[0, 1, 10, 11, 20, 21]);
}
