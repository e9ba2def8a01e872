//! Globals, blocks, constants and the modes of a stage.

use expect_test::expect;
use shadewright::{Environment, Target};

use crate::{ir, run, spirv};

#[test]
fn blocks_take_their_layout_from_defaults_and_qualifiers() {
    let text = "layout(row_major) uniform;
        layout(set = 1, binding = 2) uniform U { float a; mat2 m; layout(offset = 64) vec3 v; } u;
        layout(binding = 0) readonly buffer B { float head; vec2 tail[]; };
        layout(push_constant) uniform P { layout(align = 16) int i; };
        void main() {}";
    ir(
        "comp",
        text,
        expect![[r#"
        struct $U [block] {
          a: f32
          m: mat2x2<f32>
          v: vec3<f32> [offset = 64]
        }
        struct $B [block] {
          head: f32
          tail: array<vec2<f32>>
        }
        struct $P [block] {
          i: i32 [align = 16]
        }
        layout &0 = plain [size = 4, align = 4]
        layout &1 = matrix(16, row_major) [size = 32, align = 16]
        layout &2 = plain [size = 12, align = 16]
        layout &3 = struct(0: &0, 16: &1, 64: &2) [size = 76, padded_size = 80, align = 16]
        layout &4 = plain [size = 8, align = 8]
        layout &5 = array(8, &4) [size = 0, align = 8]
        layout &6 = struct(0: &0, 8: &5) [size = 8, align = 8]
        layout &7 = struct(0: &0) [size = 4, padded_size = 16, align = 16]
        global @u: uniform $U [set = 1, binding = 2, layout = &3]
        global @0: storage $B [binding = 0, layout = &6, read_only]
        global @1: push_constant $P [layout = &7]
        fn @main() {
        }
        entry comp "main" = @main [workgroup_size = (1u32, 1u32, 1u32)]
    "#]],
    );
}

#[test]
fn an_array_of_no_stated_size_takes_one_from_its_uses_or_the_stage() {
    let text = "layout(triangles) in;
        layout(points, max_vertices = 1) out;
        layout(location = 0) in float weights[];
        float scratch[];
        void main() { scratch[4] = weights[0]; }";
    ir(
        "geom",
        text,
        expect![[r#"
        global @weights: input array<f32, 3> [location = 0]
        global @scratch: private array<f32, 5>
        fn @main() {
          %0: ptr<input, f32> = access @weights, 0i32
          %1: f32 = load %0
          %2: ptr<private, f32> = access @scratch, 4i32
          store %2, %1
        }
        entry geom "main" = @main [variables = (@weights), input_primitive = triangles, output_primitive = points, output_vertices = 1]
    "#]],
    );
}

#[test]
fn expressions_of_specialization_constants_stay_open() {
    let text = "layout(constant_id = 3) const int N = 4;
        layout(local_size_x_id = 5) in;
        const int twice = N * 2;
        shared float cache[twice + 1];
        void main() { cache[0] = float(gl_WorkGroupSize.x); }";
    ir(
        "comp",
        text,
        expect![[r#"
        %N: i32 = spec_constant(3) 4i32
        %0: i32 = mul %N, 2i32
        %twice: i32 = let %0
        %1: i32 = add %twice, 1i32
        %2: u32 = spec_constant(5) 1u32
        %3: vec3<u32> = construct %2, 1u32, 1u32
        %4: u32 = extract(0) %3
        global @cache: workgroup array<f32, %1>
        fn @main() {
          %5: f32 = convert %4
          %6: ptr<workgroup, f32> = access @cache, 0i32
          store %6, %5
        }
        entry comp "main" = @main [workgroup_size = (%2, 1u32, 1u32)]
    "#]],
    );
}

#[test]
fn a_built_in_limit_can_be_specialized() {
    let text = "layout(constant_id = 7) gl_MaxImageUnits;
        void main() { int units = gl_MaxImageUnits; }";
    ir(
        "comp",
        text,
        expect![[r#"
        %gl_MaxImageUnits: i32 = spec_constant(7) 8i32
        fn @main() {
          %units: ptr<function, i32> = var %gl_MaxImageUnits
        }
        entry comp "main" = @main [workgroup_size = (1u32, 1u32, 1u32)]
    "#]],
    );
}

#[test]
fn globals_that_are_not_constant_are_set_up_before_the_entry_point() {
    let text = "layout(location = 0) in float x;
        float known = 2.0, late = x * 2.0;
        void main() {}";
    ir(
        "vert",
        text,
        expect![[r#"
        global @x: input f32 [location = 0]
        global @known: private f32 = 2f32
        global @late: private f32
        fn @main() {
        }
        fn @initialize_globals() {
          %0: f32 = load @x
          %1: f32 = mul %0, 2f32
          store @late, %1
        }
        setup @initialize_globals
        entry vert "main" = @main [variables = (@x)]
    "#]],
    );
}

#[test]
fn precision_comes_from_defaults_and_operands() {
    let text = "#version 310 es
        precision mediump float;
        layout(location = 0) in highp float x;
        layout(location = 1) in float y;
        layout(location = 0) out float color;
        void main() { color = y * y + x; }";
    ir(
        "frag",
        text,
        expect![[r#"
        global @x: input f32 [location = 0, highp]
        global @y: input f32 [location = 1, mediump]
        global @color: output f32 [location = 0, mediump]
        fn @main() {
          %0: f32 = load @y [mediump]
          %1: f32 = load @y [mediump]
          %2: f32 = mul %0, %1 [mediump]
          %3: f32 = load @x [highp]
          %4: f32 = add %2, %3 [highp]
          store @color, %4
        }
        entry frag "main" = @main [variables = (@x, @y, @color)]
    "#]],
    );
}

#[test]
fn uniform_blocks_and_reference_variables_take_memory_qualifiers() {
    let text = "#extension GL_EXT_buffer_reference : require
        layout(buffer_reference) buffer R { float x; };
        layout(binding = 0) restrict readonly uniform U { readonly R first; };
        restrict R kept;
        restrict R pass(restrict R r) { return r; }
        void main() { readonly R local = first; kept = local; local = kept; pass(local).x = 1.0; }";
    spirv("comp", text);
}

#[test]
fn a_sampler_of_a_buffer_is_valid_in_every_version() {
    let text = "layout(binding = 0) uniform samplerBuffer texels;
        layout(binding = 1) uniform usamplerBuffer many[2];
        layout(location = 0) out vec4 color;
        vec4 fetch(samplerBuffer from) { return texelFetch(from, textureSize(from) - 1); }
        void main() { color = fetch(texels) + texelFetch(many[1], 0); }";
    for (environment, name) in [(Environment::Vulkan1_0, "vulkan1.0"), (Environment::Vulkan1_3, "vulkan1.3")] {
        let output = run("frag", text, &Target::spirv().environment(environment)).unwrap();
        shadewright_testing::validate(output.words().unwrap(), name);
    }
}

#[test]
fn storing_narrow_numbers_needs_no_capability_to_compute_with_them() {
    let text = "#extension GL_EXT_shader_16bit_storage : require
        #extension GL_EXT_shader_8bit_storage : require
        layout(binding = 0) buffer B { float16_t a, b; f16vec2 v; uint16_t u; int8_t i; };
        void main() {
            a = b;
            b = float16_t(float(a) * 2.0);
            a = float16_t(1.0);
            v = f16vec2(vec2(0.5));
            u = uint16_t(3u);
            i = int8_t(4);
        }";
    let Some(code) = spirv("comp", text) else { return };
    let capabilities: Vec<_> = code.lines().filter_map(|line| line.strip_prefix("OpCapability ")).collect();
    expect!["Shader StorageBuffer8BitAccess StorageBuffer16BitAccess"].assert_eq(&capabilities.join(" "));
}

#[test]
fn an_array_may_be_empty_until_it_is_specialized() {
    let text = "layout(constant_id = 0) const uint n = 2; const uint quarter = n / 4;
shared float a[quarter], b[quarter];
void f(float x[quarter]) {}
void main() { a[gl_LocalInvocationIndex] = 1.0; f(b); }";
    assert_eq!(crate::diagnostics_of("comp", text)[0].message, "this size is 0 unless the host specializes it");
    assert!(crate::spirv("comp", text).is_none_or(|code| code.matches("OpSpecConstantOp %uint Select").count() == 1));
}

#[test]
fn updating_a_writeonly_buffer_takes_its_promise_away() {
    let text =
        "writeonly buffer A { float a; }; buffer B { writeonly uint b[]; };\nvoid main() { a *= 2.0; b[0] |= 1; }";
    assert_eq!(crate::diagnostics_of("comp", text).len(), 2);
    assert!(crate::spirv("comp", text).is_none_or(|code| !code.contains("NonReadable")));
}
