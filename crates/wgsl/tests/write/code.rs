//! Statements and expressions.

use expect_test::expect;

use crate::check;

#[test]
fn loops_take_the_form_that_fits() {
    let text = "buffer Data { int v[]; };
        void main() {
            for (int i = 0; i < 4; i++) v[i] <<= i;
            for (int i = 0, j = 9; i < j; i++, j--) { if (v[i] == 0) continue; v[j] = i; }
            while (v[0] > 0) v[0] /= 2;
            do v[1]++; while (v[1] < 3);
        }";
    check(
        "a.comp",
        text,
        expect![[r#"
            struct Data {
                v: array<i32>,
            }

            @group(0) @binding(0) var<storage, read_write> data: Data;

            @compute @workgroup_size(1)
            fn main() {
                for (var i = 0; i < 4; i++) {
                    data.v[i] <<= u32(i);
                }
                var i = 0;
                var j = 9;
                loop {
                    if i >= j {
                        break;
                    }
                    if data.v[i] == 0 {
                        continue;
                    }
                    data.v[j] = i;
                    continuing {
                        i++;
                        j--;
                    }
                }
                while data.v[0] > 0 {
                    data.v[0] /= 2;
                }
                loop {
                    data.v[1]++;
                    continuing {
                        break if data.v[1] >= 3;
                    }
                }
            }
        "#]],
    );
}

#[test]
fn choices_are_selects_unless_a_side_has_effects() {
    let text = "buffer Data { int v[]; };
        int next() { return v[0]++; }
        void main() {
            v[1] = v[2] > 0 ? v[3] : -1;
            v[2] = v[1] > 0 ? next() : 0;
            v[3] = int(any(bvec2(v[1] < v[2], v[2] > v[3])) && (v[4] == 1 || next() == 2));
        }";
    check(
        "a.comp",
        text,
        expect![[r#"
        struct Data {
            v: array<i32>,
        }

        @group(0) @binding(0) var<storage, read_write> data: Data;

        fn next() -> i32 {
            let temp = data.v[0];
            data.v[0] = temp + 1;
            return temp;
        }

        @compute @workgroup_size(1)
        fn main() {
            data.v[1] = select(-1, data.v[3], data.v[2] > 0);
            var temp: i32;
            if data.v[1] > 0 {
                temp = next();
            } else {
                temp = 0;
            }
            data.v[2] = temp;
            data.v[3] = i32(any(vec2<bool>((data.v[1] < data.v[2]), data.v[2] > data.v[3])) && (data.v[4] == 1 || next() == 2));
        }
    "#]],
    );
}

#[test]
fn a_store_to_several_components_touches_no_others_in_shared_memory() {
    let text = "buffer Data { vec4 stored; };
        void main() { vec4 own = stored; own.yz *= 2.0; stored.wx = own.xy; }";
    check(
        "a.comp",
        text,
        expect![[r#"
        struct Data {
            stored: vec4f,
        }

        @group(0) @binding(0) var<storage, read_write> data: Data;

        @compute @workgroup_size(1)
        fn main() {
            var own = data.stored;
            own = vec4f(own.x, own.yz * 2.0, own.w);
            let temp = own.xy;
            data.stored.w = temp.x;
            data.stored.x = temp.y;
        }
    "#]],
    );
}

#[test]
fn what_would_be_a_faulty_constant_expression_waits_for_run_time() {
    let text = "buffer Data { int i; float f; };
        float far = 1.0 / 0.0;
        void main() { if (i < 0) i = i / 0 + (i << 40); f = clamp(f, 2.0, 1.0) + far + 3.4028235e38; }";
    check(
        "a.comp",
        text,
        expect![[r#"
            struct Data {
                i: i32,
                f: f32,
            }

            @group(0) @binding(0) var<storage, read_write> data: Data;

            var<private> far: f32;

            fn float_from_bits(bits: u32) -> f32 {
                return bitcast<f32>(bits);
            }

            fn at_run_time(value: i32) -> i32 {
                return value;
            }

            fn at_run_time_1(value: f32) -> f32 {
                return value;
            }

            @compute @workgroup_size(1)
            fn main() {
                far = float_from_bits(0x7F800000u);
                if data.i < 0 {
                    data.i = data.i / at_run_time(0) + (data.i << u32(at_run_time(40)));
                }
                data.f = clamp(data.f, at_run_time_1(2.0), 1.0) + far + 3.4028234663852886e38;
            }
        "#]],
    );
}

#[test]
fn every_function_returns_and_every_loop_has_a_way_out() {
    let text = "layout(location = 0) in float x; layout(location = 0) out float y;
        float unsure() { if (x > 0.0) return 1.0; }
        void spin() { for (;;) {} }
        void main() { for (;;) { if (x < 0.0) discard; y = fwidth(unsure()); if (y > 1.0) break; spin(); } }";
    check(
        "a.frag",
        text,
        expect![[r#"
        diagnostic(off, derivative_uniformity);

        struct FragmentInput {
            @location(0) x: f32,
        }

        struct FragmentOutput {
            @location(0) y: f32,
        }

        var<private> input: FragmentInput;

        fn unsure() -> f32 {
            if input.x > 0.0 {
                return 1.0;
            }
            return 0.0;
        }

        fn spin() {
            loop {
                if false {
                    break;
                }
            }
        }

        @fragment
        fn main(stage_input: FragmentInput) -> FragmentOutput {
            input = stage_input;
            var output: FragmentOutput;
            loop {
                if input.x < 0.0 {
                    discard;
                    return output;
                }
                output.y = fwidth(unsure());
                if output.y > 1.0 {
                    break;
                }
                spin();
            }
            return output;
        }
    "#]],
    );
}

#[test]
fn names_give_way_to_wgsl_and_to_each_other() {
    let text = "buffer Data { float target, var; } let;
        float select(float f32) { f32 += 1.0; return f32; }
        float select(int a) { return float(a); }
        void main() { float saturate = select(let.target); let.var = clamp(saturate, 0.0, 1.0) + select(1); }";
    check(
        "a.comp",
        text,
        expect![[r#"
        struct Data {
            target_1: f32,
            var_1: f32,
        }

        @group(0) @binding(0) var<storage, read_write> let_1: Data;

        fn select_1(f32_in: f32) -> f32 {
            var f32 = f32_in;
            f32 += 1.0;
            return f32;
        }

        fn select_2(a: i32) -> f32 {
            return f32(a);
        }

        @compute @workgroup_size(1)
        fn main() {
            let saturate_1 = select_1(let_1.target_1);
            let_1.var_1 = saturate(saturate_1) + select_2(1);
        }
    "#]],
    );
}

#[test]
fn a_workgroup_agrees_on_a_branch_that_leads_to_a_barrier() {
    let text = "layout(local_size_x = 8) in;
        buffer Data { uint v[]; };
        shared uint count;
        void main() {
            if (gl_LocalInvocationIndex == 0u) { count = v[0]; memoryBarrierShared(); }
            memoryBarrierBuffer();
            barrier();
            for (uint i = 0u; i < count; i++) barrier();
            if (gl_WorkGroupID.x == 0u) barrier();
        }";
    check(
        "a.comp",
        text,
        expect![[r#"
        struct Data {
            v: array<u32>,
        }

        @group(0) @binding(0) var<storage, read_write> data: Data;

        var<workgroup> count: u32;
        var<workgroup> agreed: bool;
        var<private> local_invocation_index: u32;

        fn agree_on(value: bool) -> bool {
            if local_invocation_index == 0u {
                agreed = value;
            }
            let temp = workgroupUniformLoad(&agreed);
            return temp;
        }

        @compute @workgroup_size(8)
        fn main(
            @builtin(workgroup_id) workgroup_id: vec3u,
            @builtin(local_invocation_index) stage_local_invocation_index: u32,
        ) {
            local_invocation_index = stage_local_invocation_index;
            if local_invocation_index == 0u {
                count = data.v[0];
            }
            storageBarrier();
            workgroupBarrier();
            for (var i = 0u; agree_on(i < count); i++) {
                workgroupBarrier();
            }
            if workgroup_id.x == 0u {
                workgroupBarrier();
            }
        }
    "#]],
    );
}
