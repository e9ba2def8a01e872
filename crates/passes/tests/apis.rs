//! The passes between OpenGL and Vulkan, on modules in the text IR.

use expect_test::{Expect, expect};
use shadewright_base::Diagnostics;
use shadewright_ir::text::{PrintOptions, parse, print};
use shadewright_ir::{Module, Space, verify};
use shadewright_passes::{self as passes, TooLarge};

/// Compares the verified result, without its layouts, or else the errors.
#[track_caller]
fn check(pass: fn(&mut Module, &mut Diagnostics) -> Result<(), TooLarge>, text: &str, expected: Expect) {
    let (mut module, mut diagnostics) = (Module::default(), Diagnostics::default());
    parse("test.swir", &format!("swir 1\n{text}"), &mut module, &mut diagnostics, None);
    assert_eq!(diagnostics.as_slice(), []);
    verify(&module, &mut diagnostics);
    assert_eq!(diagnostics.as_slice(), []);
    pass(&mut module, &mut diagnostics).unwrap();
    let mut found: String = diagnostics.as_slice().iter().map(|diagnostic| diagnostic.message.clone() + "\n").collect();
    if !diagnostics.has_errors() {
        verify(&module, &mut diagnostics);
        assert!(!diagnostics.has_errors(), "{:?}", diagnostics.as_slice());
        let printed = print(&module, &PrintOptions::default());
        let lines = printed.lines().skip(1).filter(|line| !line.is_empty() && !line.starts_with("layout"));
        found.extend(lines.flat_map(|line| [line, "\n"]));
    }
    expected.assert_eq(&found);
}

#[test]
fn loose_uniforms_are_gathered_under_a_free_name() {
    let text = "
        global @gain: handle f32 = 2.0f32
        global @DefaultUniforms: handle sampler
        global @list: handle array<vec2<f32>, 2> [location = 3, mediump]
        fn @main() {
          %p: ptr<handle, vec2<f32>> = access @list, 1i32
          %v: vec2<f32> = load %p
        }";
    check(
        passes::gather_loose_uniforms,
        text,
        expect![[r#"
        in Vulkan, the uniform `gain` cannot keep its initializer
        struct $DefaultUniforms_3 [block] {
          gain: f32
          list: array<vec2<f32>, 2> [mediump]
        }
        global @0: uniform $DefaultUniforms_3 [layout = &3]
        global @DefaultUniforms: handle sampler
        fn @main() {
          %0: ptr<uniform, vec2<f32>> = access @0, 1i32, 1i32
          %v: vec2<f32> = load %0
        }
    "#]],
    );
}

#[test]
fn handles_leave_structs_and_their_functions_are_bound() {
    let text = "
        struct $Light { map: sampler, gain: f32 }
        global @lights: handle array<$Light, 2>
        fn @shade(%light: ptr<handle, $Light> [pointer]) {
          %p: ptr<handle, sampler> = access %light, 0i32
          %map: sampler = load %p
          %q: ptr<handle, f32> = access %light, 1i32
          %gain: f32 = load %q
        }
        fn @main(%i: i32) {
          %light: ptr<handle, $Light> = access @lights, %i
          call @shade(%light)
        }";
    check(
        passes::split_out_handles,
        text,
        expect![[r#"
        struct $Light {
          map: sampler
          gain: f32
        }
        struct $Light.1 {
          gain: f32
        }
        global @lights: handle array<$Light.1, 2>
        global @lights_map: handle array<sampler, 2>
        fn @shade(%light: i32) {
          %0: ptr<handle, sampler> = access @lights_map, %light
          %map: sampler = load %0
          %1: ptr<handle, f32> = access @lights, %light, 0i32
          %gain: f32 = load %1
        }
        fn @main(%i: i32) {
          call @shade(%i)
        }
    "#]],
    );
}

#[test]
fn counters_keep_their_offsets_in_a_buffer() {
    let text = "
        global @late: handle atomic_counter [binding = 1, offset = 8]
        global @early: handle atomic_counter [binding = 1, offset = 0]
        fn @main() {
          %new: u32 = counter(decrement) @late
        }";
    check(
        passes::buffer_atomic_counters,
        text,
        expect![[r#"
        struct $AtomicCounters1 [block] {
          early: u32 [offset = 0]
          late: u32 [offset = 8]
        }
        global @0: storage $AtomicCounters1 [layout = &1]
        fn @main() {
          %0: ptr<storage, u32> = access @0, 1i32
          %1: u32 = atomic_add %0, 4294967295u32, 1u32, 0u32
          %2: u32 = sub %1, 1u32
        }
    "#]],
    );
}

#[test]
fn instance_numbers_lose_the_base() {
    let text = "
        api opengl
        global @id: input i32 [builtin = instance_number]
        fn @main() {
          %id: i32 = load @id
        }
        entry vert \"main\" = @main [variables = (@id)]";
    check(
        |module, _| passes::use_vulkan_builtins(module),
        text,
        expect![[r#"
        api opengl
        global @gl_InstanceIndex: input i32 [builtin = instance_index]
        global @gl_BaseInstance: input i32 [builtin = base_instance]
        fn @main() {
          %0: i32 = load @gl_InstanceIndex
          %1: i32 = load @gl_BaseInstance
          %2: i32 = sub %0, %1
        }
        entry vert "main" = @main [variables = (@gl_InstanceIndex, @gl_BaseInstance)]
    "#]],
    );
}

#[test]
fn fixed_function_members_go_if_nothing_uses_them() {
    let text = "
        struct $Vertex [block] { color: vec4<f32> [builtin = legacy], size: f32 [builtin = point_size] }
        global @out: output $Vertex
        global @fog: handle f32 [builtin = legacy]
        fn @unused() {
          %fog: f32 = load @fog
        }
        fn @main() {
          %p: ptr<output, f32> = access @out, 1i32
          store %p, 1.0f32
        }
        entry vert \"main\" = @main [variables = (@out)]";
    check(
        passes::remove_fixed_function,
        text,
        expect![[r#"
        struct $Vertex [block] {
          color: vec4<f32> [builtin = legacy]
          size: f32 [builtin = point_size]
        }
        struct $Vertex.1 [block] {
          size: f32 [builtin = point_size]
        }
        global @out: output $Vertex.1
        fn @main() {
          %0: ptr<output, f32> = access @out, 0i32
          store %0, 1f32
        }
        entry vert "main" = @main [variables = (@out)]
    "#]],
    );
}

#[test]
fn wide_comparisons_are_narrowed() {
    let text = "
        global @map: handle sampled_image<d1, f32, depth>
        fn @main() {
          %map: sampled_image<d1, f32, depth> = load @map
          %lit: vec4<f32> = sample(compare) %map, 0.0f32, 1.0f32
        }";
    check(
        |module, _| passes::narrow_shadow_lookups(module),
        text,
        expect![[r#"
        global @map: handle sampled_image<d1, f32, depth>
        fn @main() {
          %map: sampled_image<d1, f32, depth> = load @map
          %0: f32 = sample(compare) %map, 0f32, 1f32
          %1: vec4<f32> = construct %0, %0, %0, 1f32
        }
    "#]],
    );
}

#[test]
fn each_pair_is_combined_once() {
    let text = "
        global @map: handle image<d1, f32> [binding = 3]
        global @how: handle sampler [binding = 4]
        global @idle: handle image<d1, f32> [binding = 5]
        fn @main() {
          %map: image<d1, f32> = load @map
          %how: sampler = load @how
          %a: sampled_image<d1, f32> = combine %map, %how
          %b: sampled_image<d1, f32> = combine %map, %how
          %levels: i32 = image_levels %map
        }";
    check(
        passes::combine_samplers,
        text,
        expect![[r#"
            global @map_how: handle sampled_image<d1, f32> [binding = 3]
            global @idle: handle sampled_image<d1, f32> [binding = 5]
            fn @main() {
              %0: sampled_image<d1, f32> = load @map_how
              %1: sampled_image<d1, f32> = load @map_how
              %2: sampled_image<d1, f32> = load @map_how
              %levels: i32 = image_levels %2
            }
        "#]],
    );
}

#[test]
fn specialization_is_frozen() {
    let text = "
        %count: i32 = spec_constant(0) 3i32
        %twice: i32 = mul %count, 2i32
        global @list: private array<f32, %twice>";
    check(
        |module, _| {
            passes::freeze_specialization(module, &mut Default::default());
            Ok(())
        },
        text,
        expect![[r#"
            %count: i32 = let 3i32
            %twice: i32 = let 6i32
            global @list: private array<f32, %twice>
        "#]],
    );
}

#[test]
fn a_block_that_is_read_whole_cannot_be_spread() {
    let text = "
        struct $Data [block] { gain: f32 }
        layout &0 = plain [size = 4, align = 4]
        layout &1 = struct(0: &0) [size = 4, align = 4]
        global @data: uniform $Data [layout = &1]
        fn @main() {
          %all: $Data = load @data
        }";
    check(
        |module, diagnostics| passes::make_plain_uniforms(module, &[Space::Uniform], diagnostics),
        text,
        expect![[r#"
            a block that is read as a whole cannot become plain uniforms
        "#]],
    );
}

#[test]
fn a_vector_that_straddles_is_read_from_two() {
    let text = "
        struct $Data [block] { pair: vec2<f32> }
        layout &0 = plain [size = 8, align = 4]
        layout &1 = struct(12: &0) [size = 20, align = 4]
        global @data: uniform $Data [layout = &1]
        fn @main() {
          %all: $Data = load @data
        }";
    check(
        passes::flatten_blocks,
        text,
        expect![[r#"
        struct $Data [block] {
          pair: vec2<f32>
        }
        global @Data: handle array<vec4<f32>, 2>
        fn @main() {
          %0: ptr<handle, vec4<f32>> = access @Data, 0i32
          %1: vec4<f32> = load %0
          %2: f32 = extract(3) %1
          %3: ptr<handle, vec4<f32>> = access @Data, 1i32
          %4: vec4<f32> = load %3
          %5: f32 = extract(0) %4
          %6: vec2<f32> = construct %2, %5
          %7: $Data = construct %6
        }
    "#]],
    );
}
