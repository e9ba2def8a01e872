//! Expressions, statements and names.

use expect_test::{Expect, expect};
use shadewright::{ShaderModel, Target};

use crate::{check, written};

fn shader(body: &str) -> String {
    format!(
        "layout(location = 0) out vec4 color;
        int count; uint bits; float x; vec3 v; mat3 m; mat2x3 narrow;
        bool bump() {{ return count++ > 0; }}
        bool is_even(int n) {{ return (n & 1) == 0; }}
        void main() {{ {body} }}"
    )
}

/// Checks the statements of `main`, in a shader with a few things for them to use.
#[track_caller]
fn check_for(target: &Target, body: &str, expected: Expect) {
    let text = written("a.frag", &shader(body), target);
    expected.assert_eq(&text[text.find(" main(").unwrap_or(0)..]);
}

#[track_caller]
fn check_body(body: &str, expected: Expect) {
    check_for(&Target::hlsl(), body, expected);
}

#[test]
fn matrices_multiply_as_in_the_source() {
    check_body(
        "v = m * v; v *= m; narrow = m * narrow; m = matrixCompMult(m, m); x = narrow[1][2];",
        expect![[r#"
         main() {
            FragmentOutput output = (FragmentOutput)0;
            v = mul(v, m);
            v = mul(m, v);
            narrow = mul(narrow, m);
            m *= m;
            x = narrow[1].z;
            return output;
        }
    "#]],
    );
}

#[test]
fn functions_keep_their_meanings() {
    let body = "
        x = mod(x, 2.0) + sign(x) + clamp(x, 0.0, 1.0) + 1.0 / 0.0;
        v = mix(v, -v, lessThan(v, vec3(x)));
        count = findMSB(count) + bitCount(count) + (1 << count);
        bits = packHalf2x16(v.xy * 2.0);";
    check_body(
        body,
        expect![[r#"
         main() {
            FragmentOutput output = (FragmentOutput)0;
            x = mod_f32(x, 2.0f) + float(sign(x)) + saturate(x) + asfloat(0x7F800000u);
            float3 temp = -v;
            bool3 temp_1 = v < x;
            v = float3(temp_1.x ? temp.x : v.x, temp_1.y ? temp.y : v.y, temp_1.z ? temp.z : v.z);
            count = int(firstbithigh(count)) + int(countbits(uint(count))) + (int(1) << count);
            float2 temp_2 = v.xy * 2.0f;
            bits = f32tof16(temp_2.x) | (f32tof16(temp_2.y) << 16u);
            return output;
        }
    "#]],
    );
}

#[test]
fn what_may_be_skipped_is_a_branch_if_it_has_effects() {
    check_body(
        "if (x > 0.0 && is_even(count)) x = 1.0; if (x > 1.0 || bump()) x = 2.0;",
        expect![[r#"
         main() {
            FragmentOutput output = (FragmentOutput)0;
            if (x > 0.0f && is_even(count)) {
                x = 1.0f;
            }
            bool temp;
            if (x > 1.0f) {
                temp = true;
            } else {
                temp = bump();
            }
            if (temp) {
                x = 2.0f;
            }
            return output;
        }
    "#]],
    );
}

#[test]
fn loop_variables_differ_since_they_outlast_their_loops() {
    let body = "for (int i = 0; i < 2; i++) x++; for (int i = 0; i < 3; i++) x--;";
    let text = written("a.frag", &shader(body), &Target::hlsl());
    assert!(
        text.contains("for (int i = 0; i < 2; i++)") && text.contains("for (int i_1 = 0; i_1 < 3; i_1++)"),
        "{text}"
    );
}

#[test]
fn a_helper_leaves_the_loop_in_which_it_was_discarded() {
    check_body(
        "while (true) { if (bump()) discard; }",
        expect![[r#"
         main() {
            FragmentOutput output = (FragmentOutput)0;
            while (true) {
                if (bump()) {
                    discard;
                    return output;
                }
            }
            return output;
        }
    "#]],
    );
}

#[test]
fn fxc_gets_plain_switches_and_fixed_lanes() {
    let body = "
        for (; count < 9; count++) switch (count) { case 0: x++; case 1: x--; break; case 2: continue; }
        switch (count) { default: v[count] = x; }";
    check_for(
        &Target::hlsl().shader_model(ShaderModel::V5_0),
        body,
        expect![[r#"
             main() {
                FragmentOutput output = (FragmentOutput)0;
                for (; count < 9; count++) {
                    int temp = count;
                    bool skipping = false;
                    switch (temp) {
                        case 0:
                        case 1:
                            if (temp == 0) {
                                x += 1.0f;
                            }
                            x -= 1.0f;
                            break;
                        case 2:
                            skipping = true;
                            break;
                    }
                    if (skipping) {
                        continue;
                    }
                }
                float temp = x;
                switch (count) {
                    case 0:
                        v.x = temp;
                        break;
                    case 1:
                        v.y = temp;
                        break;
                    case 2:
                        v.z = temp;
                        break;
                }
                return output;
            }
        "#]],
    );
    check_for(
        &Target::hlsl().shader_model(ShaderModel::V6_0),
        body,
        expect![[r#"
         main() {
            FragmentOutput output = (FragmentOutput)0;
            for (; count < 9; count++) {
                switch (count) {
                    case 0:
                        x += 1.0f;
                    case 1:
                        x -= 1.0f;
                        break;
                    case 2:
                        continue;
                }
            }
            switch (count) {
                default:
                    v[count] = x;
                    break;
            }
            return output;
        }
    "#]],
    );
}

#[test]
fn arrays_and_structs_are_made_in_declarations() {
    let source = "
        layout(constant_id = 0) const int COUNT = 2;
        struct Pair { float near; float[2] far; };
        shared float result[COUNT];
        float[2] both(float x) { return float[](x, -x); }
        float sum(Pair pair) { return pair.near + pair.far[1]; }
        void main() {
            Pair first = Pair(result[0], float[](result[1], 1.0));
            result[0] = sum(first) + sum(Pair(1.0, both(2.0))) + sum(Pair(1.0, float[](2.0, 3.0)));
        }";
    check(
        "a.comp",
        source,
        expect![[r#"
        // -T cs_5_1 -E main

        static const int COUNT = 2;
        typedef float float_array_2[2];

        struct Pair {
            float near;
            float far[2];
        };

        static const Pair constant = { 1.0f, { 2.0f, 3.0f } };

        groupshared float result[COUNT];

        float_array_2 both(float x) {
            float temp[2] = { x, -x };
            return temp;
        }

        float sum(Pair pair) {
            return pair.near + pair.far[1];
        }

        [numthreads(1, 1, 1)]
        void main() {
            Pair first = { result[0], { result[1], 1.0f } };
            Pair temp = { 1.0f, both(2.0f) };
            result[0] = sum(first) + sum(temp) + sum(constant);
        }
    "#]],
    );
}

#[test]
fn reserved_names_change_and_overloads_part() {
    let source = "
        struct Light { float linear; float linear_1; };
        shared Light point;
        float saturate(float x) { float lerp = 0.5; return mix(x, 1.0, lerp); }
        vec2 saturate(vec2 float2) { float frac = 1.0; return float2 * frac; }
        void main() { point.linear = saturate(point.linear_1) + saturate(vec2(1)).x; }";
    check(
        "a.comp",
        source,
        expect![[r#"
        // -T cs_5_1 -E main

        struct Light {
            float linear_2;
            float linear_1;
        };

        groupshared Light point_1;

        float saturate_1(float x) {
            float lerp_1 = 0.5f;
            return lerp(x, 1.0f, lerp_1);
        }

        float2 saturate_2(float2 float2_1) {
            float frac = 1.0f;
            return float2_1 * frac;
        }

        [numthreads(1, 1, 1)]
        void main() {
            point_1.linear_2 = saturate_1(point_1.linear_1) + saturate_2(float2(1.0f, 1.0f)).x;
        }
    "#]],
    );
}

#[test]
fn bits_are_cast_between_widths() {
    let source = "
        #extension GL_EXT_shader_explicit_arithmetic_types : require
        shared double d; shared uint64_t wide; shared f16vec2 halves;
        void main() { wide = doubleBitsToUint64(d); d = packDouble2x32(uvec2(packFloat2x16(halves), 1)); }";
    check(
        "a.comp",
        source,
        expect![[r#"
        // -T cs_6_2 -E main -enable-16bit-types

        groupshared double d;
        groupshared uint64_t wide;
        groupshared float16_t2 halves;

        [numthreads(1, 1, 1)]
        void main() {
            uint2 temp;
            asuint(d, temp.x, temp.y);
            wide = uint64_t(temp.x) | (uint64_t(temp.y) << 32u);
            float16_t2 temp_1 = halves;
            uint2 temp_2 = uint2(uint(asuint16(temp_1.x)) | (uint(asuint16(temp_1.y)) << 16u), 1u);
            d = asdouble(temp_2.x, temp_2.y);
        }
    "#]],
    );
}

#[test]
fn long_chains_and_deep_branches_fit_a_small_stack() {
    let body = format!("x = x{};{} x = 0.0;", " + x".repeat(20_000), " if (bump()) x++; else".repeat(900));
    let write = move || written("a.frag", &shader(&body), &Target::hlsl());
    let text = std::thread::Builder::new().stack_size(2 << 20).spawn(write).unwrap().join().unwrap();
    assert_eq!((text.matches(" + x").count(), text.matches("else if").count()), (20_000, 899));
}
