//! What expressions, statements and declarations compute.

use shadewright::{HlslOptions, HlslVersion, Target};

use crate::{computes, computes_with, run};

#[test]
fn literals_take_the_type_that_they_meet() {
    let body = "put(1 / 2); put(1 / 2.0 * 10); put(-1 < 1u); put(-1 < 1); put((1 << 40) >> 38); put(0x10 + 010);
        double third = given[1] ? 0.1 : 0.2; put(third == 0.1L); put(dot(2.xxx, 0.5f.xxx));";
    computes("", body, &[0, 5, 0, 1, 4, 24, 1, 3]);
}

#[test]
fn shift_counts_are_masked_and_remainders_follow_the_dividend() {
    computes(
        "",
        "put(given[1] << 33); put(-8 >> given[1]); put(fmod(-5.5, given[2]) * 2); put(-7.0 % given[4]);",
        &[2, -4, -3, -3],
    );
}

#[test]
fn shapes_are_cut_and_spread() {
    let body =
        "float4 v = float4(1, 2, 3, 4); float2 cut = (float2)v; put(cut.y); int3x3 m = {1, 2, 3, 4, 5, 6, 7, 8, 9};
        int2x2 corner = (int2x2)m; put(corner._22); put(((int4)corner).z); float2x2 same = (float2x2)v; put(same[1][0]);
        put(((int2x3)7)._23);";
    computes("", body, &[2, 5, 4, 3, 7]);
}

#[test]
fn initializers_and_casts_go_scalar_by_scalar() {
    let top = "struct S { int a; float2 b; bool c[2]; };";
    let body = "S s = {float2(1, 2), {3, 4}, 0}; put(s.b.y); put(s.c[0] + s.c[1]); int all[] = {s, 9}; put(all[5]);
        put(((int3)s).z); S filled = (S)given[2]; put(filled.b.x + filled.c[1]); put(sizeof(all));";
    computes(top, body, &[3, 1, 9, 3, 3, 24]);
}

#[test]
fn swizzles_of_vectors_and_matrices_are_places() {
    let body = "int4 v = 0; v.wy.yx = int2(1, 2); put(v.y * 10 + v.w); v.zyx[given[2]] = 7; put(v.x);
        float2x3 m = 0; m._m01_m12 = float2(3, 4); m[1].x++; put(m._12 * 100 + m._23 * 10 + m._21);
        float1x3 thin = {1, 2, 3}; thin[0][2] = 5; put(thin._13);";
    computes("", body, &[12, 7, 341, 5]);
}

#[test]
fn products_are_those_of_rows_and_columns() {
    for scalar in ["float", "int"] {
        let body = format!(
            "{scalar}2x3 a = {{given[1], 2, 3, 4, 5, 6}}; {scalar}3x2 b = transpose(a);
            put(mul(a, {scalar}3(1, 0, 2)).y); put(mul({scalar}2(1, 2), a).z); put(mul(a, b)._12); put((a * a)._23);
            put(mul({scalar}2x1(1, 2), {scalar}1x2(3, given[4]))._22); put(mul(a, {scalar}1(10)).y);"
        );
        computes("", &body, &[16, 15, 32, 36, 8, 40]);
    }
}

#[test]
fn overloads_prefer_widening_to_narrowing_and_spreading_to_cutting() {
    let top = "int f(int) { return 1; } int f(float) { return 2; } int f(uint2) { return 3; }
        int g(double) { return 4; } int g(int) { return 5; } int h(float2) { return 6; } int h(float4) { return 7; }
        float abs(float x) { return 8; }";
    let body = "put(f(1)); put(f(1.0)); put(f(int2(1, 2))); put(g(1.0f)); put(h(float4(1, 2, 3, 4))); put(abs(-1.0f)); put(abs(-given[9]));";
    computes(top, body, &[1, 2, 3, 4, 7, 8, 9]);
}

#[test]
fn arguments_are_copied_in_and_out() {
    let top =
        "void both(inout int a, inout int b) { a += 1; b += 10; } void cut(out float x, int by = 2) { x = 2.75 * by; }
        int own(int x) { x++; return x; } int pair(int a, int b) { return a * 10 + b; }";
    let body = "int x = 0; both(x, x); put(x); int2 v = 0; cut(v.y); put(v.y); put(own(x) + x); put(pair(x, ++x));";
    computes(top, body, &[10, 5, 21, 111]);
}

#[test]
fn statics_start_at_zero_and_are_initialized_once() {
    let top = "static int zero; static int later = given[3] * 2; int next() { static int n = given[5]; return n++; }";
    computes(top, "put(zero); put(later); put(next()); put(next());", &[0, 6, 5, 6]);
}

#[test]
fn only_hlsl_2021_short_circuits() {
    let top = "bool say(int x) { put(x); return x != 0; }";
    let body = "say(0) && say(1); put(given[1] ? say(2) : say(3));";
    computes(top, body, &[0, 2, 1]);
    let old = || HlslOptions::new().version(HlslVersion::V2018);
    computes_with(old(), top, body, &[0, 1, 2, 3, 1]);
    computes_with(
        old(),
        "",
        "int2 v = int2(given[0], 1) ? 5 : int2(6, 7); put(v.x); put(v.y); for (int i = 0; i < 3; i++); put(i);",
        &[6, 5, 3],
    );
}

#[test]
fn an_old_loop_keeps_its_initializer_unless_later_code_uses_it() {
    let old = || HlslOptions::new().version(HlslVersion::V2018);
    let text = "float4 main(float x : X) : SV_Target {
        for (int i = 0; i < 4; i++) x *= x;
        for (int i = 1; i < 3; i++) x += 1;
        int k;
        for (k = 2; k < 5; k++) x *= x;
        return x + i + k;
    }";
    let output = run(text, old(), &Target::glsl()).unwrap();
    for expected in ["for (int i = 0; i < 4; i++)", "int i = 1;\n    for (; i < 3; i++)", "for (k = 2; k < 5; k++)"] {
        assert!(output.text().unwrap().contains(expected), "{expected} not in\n{}", output.text().unwrap());
    }
    let body = "for (int i = 0; i < 2; i++) { for (int j = i, k = 7; j < 3; j++) k++; put(k); }
        for (int i = i + 1; i < 4; i++) put(i);
        if (given[1]) { for (const int n = given[5]; false;); put(n); }
        switch (given[0]) { case 0: for (int c = 1; c < given[4]; c++); case 1: put(c); }";
    computes_with(old(), "", body, &[10, 9, 3, 5, 4]);
}

#[test]
fn structs_have_methods_bases_and_operators() {
    let top = "namespace n { struct Base { int a; int twice() { return a * 2; } static const int one = 1; };
        struct Derived : Base { int b; void grow(); Derived operator+(int by) { Derived d = this; d.b += by; return d; }
            int operator[](int i) { return i ? b : a; } };
        void Derived::grow() { a += one; b = twice(); } int sum(Derived d) { return d.a + d.b; } }";
    let body = "n::Derived d = {3, 0}; d.grow(); put(d.b); put((d + 2)[1]); put(sum(d)); put(((n::Base)d).twice());";
    computes(top, body, &[8, 10, 12, 8]);
}

#[test]
fn enums_and_bit_fields() {
    let top = "enum E { A, B = 5, C }; enum class F : uint { X = B + 1 }; struct Bits { uint low : 3; uint high : 5; int signed_ : 4; };";
    let body = "put(C); put((int)F::X); Bits b = {9, 2, -3}; put(b.low); b.high += given[4]; put(b.high); put(b.signed_); put(sizeof(Bits));";
    computes(top, body, &[6, 6, 1, 6, -3, 8]);
}

#[test]
fn templates_are_deduced_and_specialized() {
    let top = "template <int N> struct Factorial { static const int value = N * Factorial<N - 1>::value; };
        template <> struct Factorial<0> { static const int value = 1; };
        template <bool B, typename T = int> struct If {}; template <typename T> struct If<true, T> { typedef T type; };
        template <typename T> typename If<sizeof(T) == 4>::type kind(T) { return 1; }
        template <typename T> typename If<sizeof(T) != 4>::type kind(T) { return 2; }
        template <typename T, int N> int width(vector<T, N>) { return N; }
        template <typename T> int name() { return 0; } template <> int name<float>() { return 7; }
        template <typename T> struct Box { T held; T get(); }; template <typename U> U Box<U>::get() { return held; }";
    let body = "put(Factorial<5>::value); put(kind(1.0f)); put(kind(int2(1, 2))); put(width(float3(1, 2, 3)));
        put(name<float>() + name<int>()); Box<Box<int>> box = {4}; put(box.get().get());";
    computes(top, body, &[120, 1, 2, 3, 7, 4]);
}

#[test]
fn switches_fall_through_and_conditions_declare() {
    let body = "switch (given[1]) { case 1: int x; x = 4; put(1); default: x = 5; put(x); break; case 2: put(2); }
        if (int y = given[3]) put(y);";
    computes("", body, &[1, 5, 3]);
}

#[test]
fn intrinsics_of_bits() {
    let body = "put(firstbithigh(given[8])); put(countbits(given[7])); put(f16tof32(f32tof16(given[3] * 0.5)) * 2);
        put(unpack_s8s32(pack_clamp_s8(int4(1, -300, 3, given[4]))).y); put(dot4add_u8packed(0x01020304, 0x01010101, given[5]));
        uint low, high; asuint((double)given[1], low, high); put(high); put(asdouble(low, high));
        put(msad4(0x00000201, uint2(0x04030201, 0), uint4(0, 0, 0, 10)).w); put(AddUint64(uint2(-1, 0), uint2(given[1], 0)).y);";
    computes("", body, &[3, 3, 3, -128, 15, 0x3FF0_0000, 1, 15, 1]);
}

#[test]
fn the_least_of_a_nan_and_a_number_is_the_number() {
    computes(
        "",
        "float nan = asfloat(0x7FC00000 + given[0]); put(min(nan, 2)); put(max(3, nan)); put(saturate(nan));",
        &[2, 3, 0],
    );
}

#[test]
fn byte_address_buffers_hold_any_type() {
    let top = "struct S { float a; double b; int2x2 m; };";
    let body = "S s = {1, 2, 3, 4, 5, 6}; bytes.Store<S>(8, s); put(bytes.Load<float>(8)); put(bytes.Load<double>(16));
        put(bytes.Load2(24).y); put(bytes.Load<S>(8).m._12); int old; bytes.InterlockedMin(24, -given[2], old);
        put(old); put(bytes.Load(24)); uint size; bytes.GetDimensions(size); put(size);";
    computes(top, body, &[1, 2, 5, 4, 3, -2, 128]);
}

#[test]
fn buffers_pass_through_structs_parameters_and_results() {
    let top = "struct Holder { RWStructuredBuffer<int> buffer; int at; int get() { return buffer[at]; } };
        RWStructuredBuffer<int> same(RWStructuredBuffer<int> b) { return b; }";
    computes(top, "Holder h = {same(given), 6}; put(h.get()); InterlockedAdd(h.buffer[6], 2); put(given[6]);", &[6, 8]);
}

#[test]
fn an_out_argument_keeps_what_is_not_assigned() {
    let top =
        "struct S { int a, b; }; void first(out S s) { s.a = 1; } void maybe(out int x, bool c) { if (c) x = 9; }";
    computes(top, "S s[1] = {5, 6}; first(s[0]); put(s[0].b); int2 v = 3; maybe(v.y, given[0]); put(v.y);", &[6, 3]);
}

#[test]
fn shared_arrays_are_passed_in_place() {
    let top = "groupshared int all[2]; void set(inout int a[2]) { a[0] = 1; all[1] = 2; }";
    computes(top, "all[1] = 0; set(all); put(all[0]); put(all[1]);", &[1, 2]);
}

#[test]
fn the_pattern_that_spells_out_most_wins() {
    let top = "template <typename T> struct W {}; template <typename T, typename U> struct P {};
        template <typename T> struct S { static const int v = 0; }; template <typename T> struct S<W<T> > { static const int v = 1; };
        template <typename T, typename U> struct S<W<P<T, U> > > { static const int v = 2; };
        template <typename T> struct S<const T> { static const int v = 3; };
        template <typename T, int N> int f(vector<T, N>) { return 4; } template <typename T> int f(vector<T, 3>) { return 5; }";
    computes(
        top,
        "put(S<W<P<int, int> > >::v); put(S<const int>::v); put(S<int>::v); put(f(int3(1, 2, 3)));",
        &[2, 3, 0, 5],
    );
}

#[test]
fn a_choice_of_literals_takes_the_type_beside_it() {
    computes("", "double one = given[1]; put(one * (given[1] ? 0.1 : 0.2) == 0.1L);", &[1]);
}
