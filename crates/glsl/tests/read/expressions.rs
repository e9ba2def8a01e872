//! What expressions mean: conversions, folding, calls and the order of evaluation.

use expect_test::expect;

use crate::{ir, spirv};

#[test]
fn operands_are_converted_to_the_wider_type() {
    let text = "vec2 f(int i, uint u, vec2 v) { return (i + u) * v + 1; }
        void main() { f(1, 2, ivec2(3)); }";
    ir(
        "comp",
        text,
        expect![[r#"
        fn @f(%i: i32, %u: u32, %v: vec2<f32>) -> vec2<f32> {
          %0: u32 = convert %i
          %1: u32 = add %0, %u
          %2: f32 = convert %1
          %3: vec2<f32> = scale %v, %2
          %4: vec2<f32> = add %3, vec2<f32>(1, 1)
          return %4
        }
        fn @main() {
          %0: vec2<f32> = call @f(1i32, 2u32, vec2<f32>(3, 3))
        }
        entry comp "main" = @main [workgroup_size = (1u32, 1u32, 1u32)]
    "#]],
    );
}

#[test]
fn products_of_matrices_have_the_shapes_of_linear_algebra() {
    let text = "vec2 f(mat2x3 m, mat3x2 n, vec2 v) { return (m * v) * (m * n) * (2.0 * m); }
        void main() {}";
    ir(
        "comp",
        text,
        expect![[r#"
        fn @f(%m: mat2x3<f32>, %n: mat3x2<f32>, %v: vec2<f32>) -> vec2<f32> {
          %0: vec3<f32> = matrix_product %m, %v
          %1: mat3x3<f32> = matrix_product %m, %n
          %2: vec3<f32> = matrix_product %0, %1
          %3: mat2x3<f32> = scale %m, 2f32
          %4: vec2<f32> = matrix_product %2, %3
          return %4
        }
        fn @main() {
        }
        entry comp "main" = @main [workgroup_size = (1u32, 1u32, 1u32)]
    "#]],
    );
}

#[test]
fn constructors_fill_columns_in_order() {
    let text = "mat2 pour(vec3 v, int i) { return mat2(v, i); }
        mat3 grow(mat2 m) { return mat3(m); }
        void main() { const mat2 diagonal = mat2(3); const bvec2 flags = bvec2(vec3(0.0, -2.0, 1.0)); }";
    ir(
        "comp",
        text,
        expect![[r#"
        fn @pour(%v: vec3<f32>, %i: i32) -> mat2x2<f32> {
          %0: vec2<f32> = swizzle(xy) %v
          %1: f32 = extract(2) %v
          %2: f32 = convert %i
          %3: vec2<f32> = construct %1, %2
          %4: mat2x2<f32> = construct %0, %3
          return %4
        }
        fn @grow(%m: mat2x2<f32>) -> mat3x3<f32> {
          %0: vec2<f32> = extract(0) %m
          %1: vec3<f32> = construct %0, 0f32
          %2: vec2<f32> = extract(1) %m
          %3: vec3<f32> = construct %2, 0f32
          %4: mat3x3<f32> = construct %1, %3, vec3<f32>(0, 0, 1)
          return %4
        }
        fn @main() {
          %diagonal: mat2x2<f32> = let mat2x2<f32>((3, 0), (0, 3))
          %flags: vec2<bool> = let vec2<bool>(false, true)
        }
        entry comp "main" = @main [workgroup_size = (1u32, 1u32, 1u32)]
    "#]],
    );
}

#[test]
fn constants_fold_through_calls_members_and_indices() {
    let text = "struct S { int a; vec2 b; };
        const S table[] = { S(1, vec2(3, 4)), { 2, { 6, 8 } } };
        const float ten = length(table[1].b);
        const uint wrapped = 0xFFFFFFFFu + 010u;
        const int chosen = table.length() > 1 ? -7 / 2 : 0;
        shared float row[int(ten) + (1 << 2)];
        void main() {}";
    ir(
        "comp",
        text,
        expect![[r#"
        struct $S {
          a: i32
          b: vec2<f32>
        }
        %table: array<$S, 2> = let array<$S, 2>((1, (3, 4)), (2, (6, 8)))
        %ten: f32 = let 10f32
        %wrapped: u32 = let 7u32
        %chosen: i32 = let -3i32
        global @row: workgroup array<f32, 14>
        fn @main() {
        }
        entry comp "main" = @main [workgroup_size = (1u32, 1u32, 1u32)]
    "#]],
    );
}

#[test]
fn an_operand_that_may_be_skipped_stands_in_a_branch() {
    let text = "int f(bool a, bool b, int i) { return a && b || ++i > 0 ? i : 7; }
        void main() {}";
    ir(
        "comp",
        text,
        expect![[r#"
        fn @f(%a: bool, %b: bool, %i: i32) -> i32 {
          %i.1: ptr<function, i32> = var %i
          %0: bool = and %a, %b
          %1: bool = if %0 {
            yield true
          } else {
            %2: i32 = load %i.1
            %3: i32 = add %2, 1i32
            store %i.1, %3
            %4: bool = greater %3, 0i32
            yield %4
          }
          %5: i32 = if %1 {
            %6: i32 = load %i.1
            yield %6
          } else {
            yield 7i32
          }
          return %5
        }
        fn @main() {
        }
        entry comp "main" = @main [workgroup_size = (1u32, 1u32, 1u32)]
    "#]],
    );
}

#[test]
fn arguments_are_evaluated_from_left_to_right() {
    let text = "void f(int a, int b) {}
        void main() { int i = 1; f(i, i++); }";
    ir(
        "comp",
        text,
        expect![[r#"
        fn @f(%a: i32, %b: i32) {
        }
        fn @main() {
          %i: ptr<function, i32> = var 1i32
          %0: i32 = load %i
          %1: i32 = load %i
          %2: i32 = add %1, 1i32
          store %i, %2
          call @f(%0, %1)
        }
        entry comp "main" = @main [workgroup_size = (1u32, 1u32, 1u32)]
    "#]],
    );
}

#[test]
fn an_out_argument_is_swizzled_and_converted_after_the_call() {
    let text = "void f(out ivec2 v) { v = ivec2(1, 2); }
        void main() { vec3 v; f(v.zx); }";
    ir(
        "comp",
        text,
        expect![[r#"
        fn @f(%v: ptr<function, vec2<i32>> [out]) {
          store %v, vec2<i32>(1, 2)
        }
        fn @main() {
          %v: ptr<function, vec3<f32>> = var
          %0: ptr<function, vec2<i32>> = var
          call @f(%0)
          %1: vec2<i32> = load %0
          %2: vec2<f32> = convert %1
          store(zx) %v, %2
        }
        entry comp "main" = @main [workgroup_size = (1u32, 1u32, 1u32)]
    "#]],
    );
}

#[test]
fn the_target_of_a_compound_assignment_is_evaluated_once() {
    ir(
        "comp",
        "void main() { vec4 a[2]; int i = 0; a[i++].wzy.xz *= 2.0; }",
        expect![[r#"
        fn @main() {
          %a: ptr<function, array<vec4<f32>, 2>> = var
          %i: ptr<function, i32> = var 0i32
          %0: i32 = load %i
          %1: i32 = add %0, 1i32
          store %i, %1
          %2: ptr<function, vec4<f32>> = access %a, %0
          %3: vec4<f32> = load %2
          %4: vec2<f32> = swizzle(wy) %3
          %5: vec2<f32> = scale %4, 2f32
          %6: ptr<function, vec4<f32>> = access %a, %0
          store(wy) %6, %5
        }
        entry comp "main" = @main [workgroup_size = (1u32, 1u32, 1u32)]
    "#]],
    );
}

#[test]
fn the_overload_with_the_best_conversions_is_called() {
    let text = "float f(float x) { return x; }
        double f(double x) { return x; }
        void main() { f(1); f(1.0lf); }";
    ir(
        "comp",
        text,
        expect![[r#"
        fn @f(%x: f32) -> f32 {
          return %x
        }
        fn @f.1(%x: f64) -> f64 {
          return %x
        }
        fn @main() {
          %0: f32 = call @f(1f32)
          %1: f64 = call @f.1(1f64)
        }
        entry comp "main" = @main [workgroup_size = (1u32, 1u32, 1u32)]
    "#]],
    );
}

#[test]
fn an_address_made_of_constants_gives_the_size_of_a_reference() {
    let text = "#extension GL_EXT_buffer_reference2 : require
        #extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
        layout(buffer_reference, buffer_reference_align = 16) buffer T { vec4 a; float b; };
        const uint64_t size = uint64_t(T(uint64_t(0)) + 1);
        shared float words[uint(size) / 4];
        void main() {}";
    ir(
        "comp",
        text,
        expect![[r#"
        struct $T [block] {
          a: vec4<f32>
          b: f32
        }
        reference $T.1 -> $T [layout = &2, align = 16]
        layout &0 = plain [size = 16, align = 16]
        layout &1 = plain [size = 4, align = 4]
        layout &2 = struct(0: &0, 16: &1) [size = 20, padded_size = 32, align = 16]
        %size: u64 = let 32u64
        global @words: workgroup array<f32, 8>
        fn @main() {
        }
        fn @initialize_globals() {
          %0: $T.1 = bitcast 0u64
          %1: $T.1 = bitcast 32i64
        }
        setup @initialize_globals
        entry comp "main" = @main [workgroup_size = (1u32, 1u32, 1u32)]
    "#]],
    );
}

#[test]
fn bit_functions_take_narrow_integers() {
    for ty in ["int8_t", "uint8_t", "int16_t", "u16vec3"] {
        let text = format!(
            "#extension GL_EXT_shader_explicit_arithmetic_types : require
            layout(binding = 0) buffer B {{ {ty} x; }};
            void main() {{
                x = bitfieldInsert(bitfieldReverse(x), bitfieldExtract(x, 1, 2), 3, 4);
                x = {ty}(bitCount(x) + findLSB(x) + findMSB(x));
            }}"
        );
        spirv("comp", &text);
    }
}

#[test]
fn a_resource_that_is_marked_non_uniform_can_be_used_as_any_other() {
    let text = "#extension GL_EXT_nonuniform_qualifier : require
        layout(binding = 0) buffer B { int i; } buffers[];
        layout(binding = 1) uniform sampler2D textures[];
        layout(location = 0) flat in int n;
        vec4 fetch(sampler2D from) { return texture(from, vec2(0)); }
        void main() { nonuniformEXT(buffers[n]).i = int(fetch(nonuniformEXT(textures[n])).x); }";
    let Some(code) = spirv("frag", text) else { return };
    assert!(code.contains("StorageBufferArrayNonUniformIndexing"), "{code}");
    assert!(code.contains("SampledImageArrayNonUniformIndexing"), "{code}");
}
