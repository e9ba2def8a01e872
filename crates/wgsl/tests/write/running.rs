//! GLSL by way of WGSL to SPIR-V, run on a Vulkan driver against values that were worked out from GLSL's rules.

use shadewright::{Language, Source, Target};
use shadewright_testing::vulkan::{self, Buffer, Dispatch};

use crate::{translate, wgsl_for};

/// `put` appends to the results. `zero` is 0, but no compiler can know. Each word of binding 1 holds its index.
const HEADER: &str = "layout(binding = 0) buffer Results { int zero; int results[]; };
int next = 0;
void put(int value) { results[next++] = value; }
";

#[track_caller]
fn check(code: &str, expected: &[i32]) {
    check_wgsl(&wgsl_for("a.comp", &format!("{HEADER}{code}"), &Target::wgsl()), expected);
}

#[track_caller]
fn check_wgsl(wgsl: &str, expected: &[i32]) {
    let module = translate("a.wgsl", wgsl, &Target::spirv()).unwrap();
    let buffers = vec![Buffer::Storage(vec![0; expected.len() + 1]), Buffer::Uniform((0..64).collect())];
    let Some(buffers) = vulkan::run(module.words().unwrap(), &Dispatch { buffers, ..Dispatch::default() }) else {
        return;
    };
    assert_eq!(buffers[0][1..].iter().map(|word| word.cast_signed()).collect::<Vec<_>>(), expected, "{wgsl}");
}

#[test]
fn cases_fall_through_with_the_default_in_the_middle() {
    let code = "int score(int key) {
        int total = 0;
        switch (key) {
            case 0: total += 1;
            case 1: case 2: total += 10; if (key == 2) break;
            default: total += 100;
            case 4: total += 1000;
            case -1: total += 10000; break;
            case 5: total = 7;
        }
        return total;
    }
    void main() { for (int key = zero - 1; key < 6; key++) put(score(key)); }";
    check(code, &[10000, 11111, 11110, 10, 11100, 11000, 7]);
}

#[test]
fn continue_runs_the_steps_and_the_test_of_its_loop() {
    let code = "void main() {
        for (int i = zero, j = 10; i < 4; i++, j--) { switch (i) { case 1: continue; } put(j); }
        int n = zero;
        do { if (++n < 3) continue; put(n); } while (n < 4);
    }";
    check(code, &[10, 8, 7, 3, 4]);
}

#[test]
fn a_choice_sees_the_effects_of_its_condition() {
    let code = "int x = 1; bool bump() { x *= 2; return true; }
        void main() { put(bump() ? x : -x); put(zero == 0 ? x : (bump() ? 0 : 1)); put(x++ + x); }";
    check(code, &[2, 2, 5]);
}

#[test]
fn arguments_are_copied_in_and_out() {
    let code = "int g = 1;
        void twice(inout int a, inout int b) { a += 10; b += g; }
        void swap(inout ivec2 v) { v = v.yx; }
        void main() { twice(g, g); put(g); ivec3 v = ivec3(1, 2, 3); swap(v.zx); put(v.x); put(v.z); }";
    check(code, &[2, 3, 1]);
}

#[test]
fn integers_keep_their_signs_and_bits() {
    let code = "void main() {
        put(int(mod(float(zero - 7), 3.0))); put((zero - 8) >> 1u); put(int(-uint(zero + 5)));
        put(findMSB(uint(zero - 1))); put(findMSB(zero - 1)); put(bitCount(uvec2(zero + 7)).y);
        put(int(isinf(1.0 / 0.0 + zero))); put(int(inverse(mat2(zero + 0.5))[1][1]));
    }";
    check(code, &[2, -4, -5, 31, -1, 3, 1, 2]);
}

#[test]
fn buffers_keep_their_bytes() {
    let code =
        "layout(binding = 1) uniform Given { int list[2]; mat2 m; layout(row_major) mat2x3 r; bool flag; int last; };
        void main() {
            put(list[zero + 1]); put(floatBitsToInt(m[1].y)); put(floatBitsToInt(r[1].z)); put(int(flag)); put(last);
        }";
    check(code, &[4, 13, 25, 1, 29]);
}

#[test]
fn invocations_meet_through_atomics_and_barriers() {
    let code = "layout(local_size_x = 8) in;
        struct Tally { int sum; int winner; };
        shared Tally tally;
        void main() {
            int id = int(gl_LocalInvocationIndex);
            if (id == 0) tally = Tally(0, 0);
            barrier();
            if (atomicCompSwap(tally.winner, 0, 5) == 0) atomicAdd(tally.sum, 100);
            atomicAdd(tally.sum, -id);
            barrier();
            if (tally.winner != 5) return;
            barrier();
            Tally seen = tally;
            if (id == 7) { put(seen.sum); put(seen.winner); }
        }";
    check(code, &[72, 5]);
}

#[test]
fn a_store_to_a_rotation_of_components_is_not_taken_for_one_to_neighbors() {
    check("void main() { ivec4 v; v.zwxy = ivec4(1, 2, 3, 4) + zero; put(v.x); put(v.w); }", &[3, 2]);
}

#[test]
fn a_break_out_of_two_loops_leaves_both() {
    let code = "int find(int wanted) { for (int i = 0; i < 4; i++) if (i == wanted) return i; return 9; }
    void main() { put(find(zero + 2)); }";
    // Inlining makes such a break, which no source language has.
    let inlined = translate("a.comp", &format!("{HEADER}{code}"), &Target::new(Language::Ir).optimize(true)).unwrap();
    let wgsl = shadewright::compile(&Source::new("a.swir", &inlined.to_bytes()), &Target::wgsl()).unwrap();
    check_wgsl(wgsl.text().unwrap(), &[2]);
}
