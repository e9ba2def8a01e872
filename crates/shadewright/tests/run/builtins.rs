//! Operators and built-in functions, each both folded and computed by the driver.

use crate::{check, check_floats};

/// `Z` is 0, first as a constant and then as a value that is known only when the shader runs.
fn both_ways(body: &str) -> [String; 2] {
    ["0", "zero"].map(|z| format!("#define Z {z}\n#define U uint(Z)\n#define F float(Z)\nvoid main() {{\n{body}\n}}"))
}

#[track_caller]
fn integers(body: &str, expected: &[i32]) {
    for code in both_ways(body) {
        check(&code, expected);
    }
}

#[track_caller]
fn floats(body: &str, expected: &[f32]) {
    for code in both_ways(body) {
        check_floats(&code, expected);
    }
}

#[test]
fn integer_operators_respect_signedness() {
    let body = "put((Z - 7) / 2); put((U + 0xFFFFFFF9u) / 2u); put((Z + 7) % 3);
        put((Z - 8) >> 1); put((U + 0x80000000u) >> 28); put((Z + 3) << 4u);
        put(Z - 1 < 1); put(Z - 1 < 1u); put(~(Z + 5)); put(Z + 0x7FFFFFFF + 1);";
    integers(body, &[-3, 0x7FFF_FFFC, 1, -4, 8, 48, 1, 0, -6, i32::MIN]);
}

#[test]
fn common_functions_respect_signedness() {
    let body = "put(abs(Z - 3)); put(sign(Z - 3)); put(min(Z - 1, 1)); put(min(U - 1u, 1u));
        put(clamp(ivec4(-5, 0, 5, 9) + Z, -1, 6));
        put(mix(ivec4(1), ivec4(2), lessThan(ivec4(-1, 1, -1, 1), ivec4(Z))));
        put(int(F - 2.75)); put(bool(F + 0.5));";
    integers(body, &[3, -1, -1, 1, -1, 0, 5, 6, 2, 1, 2, 1, -2, 1]);
}

#[test]
fn bit_functions() {
    let body = "put(bitCount(Z + 0xF0F1)); put(bitfieldReverse(U + 0xC0000001u));
        put(findLSB(Z + 40)); put(findLSB(Z)); put(findMSB(Z + 40)); put(findMSB(Z - 40)); put(findMSB(U - 40u));
        put(findMSB(Z - 1));
        put(bitfieldExtract(Z + 0xAB0, 4, 8)); put(bitfieldExtract(U + 0xAB0u, 4, 8));
        put(bitfieldInsert(Z + 0xFFFF, 0x12, 4, 4));";
    integers(body, &[9, 0x8000_0003_u32.cast_signed(), 3, -1, 5, 5, 31, -1, -85, 0xAB, 0xFF2F]);
}

#[test]
fn extended_arithmetic_fills_its_out_parameters() {
    let body = "uint carry, high, low; int signedHigh, signedLow;
        put(uaddCarry(U - 1u, 3u, carry)); put(carry);
        put(usubBorrow(U + 1u, 3u, carry)); put(carry);
        umulExtended(U + 0x80000001u, 6u, high, low); put(high); put(low);
        imulExtended(Z - 2, 3, signedHigh, signedLow); put(signedHigh); put(signedLow);";
    integers(body, &[2, 1, -2, 1, 3, 6, -1, -6]);
}

#[test]
fn packing_puts_the_first_component_in_the_low_bits() {
    let body = "put(packUnorm4x8(vec4(F + 1.0, 0.0, 0.2, -3.0))); put(packSnorm2x16(vec2(F - 1.0, 1.0)));
        put(packHalf2x16(vec2(F + 1.0, 2.0))); put(floatBitsToInt(F + 1.5));
        put(int(unpackHalf2x16(U + 0x44004200u).y));";
    integers(body, &[0x0033_00FF, 0x7FFF_8001, 0x4000_3C00, 0x3FC0_0000, 4]);
}

#[test]
fn float_functions_take_scalars_for_vectors() {
    let body = "put(mod(F - 1.0, 4.0)); put(mod(vec2(F + 5.5), 2.0).y); put(fract(F - 0.25)); put(roundEven(F + 2.5));
        put(mix(vec2(F), vec2(2.0, 8.0), 0.25).y); put(step(1.0, vec2(F, 2.0)).y); put(smoothstep(0.0, 4.0, F + 2.0));
        put(length(vec2(F + 3.0, 4.0))); put(cross(vec3(F + 1.0, 0.0, 0.0), vec3(0.0, 2.0, 0.0)).z);
        float whole; put(modf(F - 2.5, whole)); put(whole);
        int exponent; put(frexp(F + 12.0, exponent)); put(float(exponent));";
    floats(body, &[3.0, 1.5, 0.75, 2.0, 2.0, 1.0, 0.5, 5.0, 2.0, -0.5, -2.0, 0.75, 4.0]);
}

#[test]
fn matrices_are_columns() {
    let body = "
        #define A mat2x3(F + 1.0, 2, 3, 4, 5, 6)
        #define B mat2(F + 1.0, 2, 3, 4)
        put((A * vec2(1, 10)).z); put((vec3(1, 10, 100) * A).y); put((A * B)[1][2]); put(transpose(A)[2][0]);
        put(matrixCompMult(B, B)[1][0]); put(outerProduct(vec3(1, 2, 3), vec2(F + 10.0, 20))[1][2]);
        put(determinant(B)); put(inverse(B)[1][0]); put((B + 1.0)[0][1]); put((12.0 / B)[1][0]); put((-B)[1][1]);";
    floats(body, &[63.0, 654.0, 33.0, 3.0, 9.0, 60.0, -2.0, 1.5, 3.0, 4.0, -4.0]);
}

#[test]
fn matrix_constructors_fill_from_the_identity_and_assignments_multiply_on_the_right() {
    let body = "put(mat3(F + 2.0)[1][1]); put(mat3(F + 2.0)[1][0]);
        put(mat3(mat2(F + 5.0, 6, 7, 8))[1][0]); put(mat3(mat2(F + 5.0))[2][2]); put(mat2(vec3(1, 2, F + 3.0), 4)[1][0]);
        mat2 m = mat2(F + 1.0, 2, 3, 4); vec2 v = vec2(1, 10);
        v *= m; put(v.x);
        m *= mat2(0, 1, 1, 0); put(m[0][0]);";
    floats(body, &[2.0, 0.0, 7.0, 1.0, 3.0, 21.0, 3.0]);
}

#[test]
fn atomics_return_what_was_there_before() {
    let code = "shared int cell;
    void main() {
        cell = zero + 5;
        put(atomicAdd(cell, 2)); put(atomicMin(cell, -1)); put(atomicCompSwap(cell, 0, 9));
        put(atomicCompSwap(cell, -1, 12)); put(atomicXor(cell, 10)); put(cell);
    }";
    check(code, &[5, 7, -1, -1, 12, 6]);
}
