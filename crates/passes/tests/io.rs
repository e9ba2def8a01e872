//! Gathering stage variables into blocks, on modules in the text IR.

use expect_test::{Expect, expect};
use shadewright_base::Diagnostics;
use shadewright_ir::text::{PrintOptions, parse, print};
use shadewright_ir::{Builtin, Module, Space, Stage, Type, verify};
use shadewright_passes::{Carry, gather_stage_io, shared_stage_variables};

fn carry(_: Stage, _: Space, builtin: Builtin, ty: Type) -> Carry {
    match builtin {
        Builtin::VertexIndex | Builtin::SampleMask => Carry::As(Type::U32),
        Builtin::ClipDistance => Carry::Vectors,
        Builtin::PointSize => Carry::Dropped,
        _ => Carry::As(ty),
    }
}

/// Compares the verified result and the number of shared variables, or else the errors.
#[track_caller]
fn check(text: &str, expected: Expect) {
    let (mut module, mut diagnostics) = (Module::default(), Diagnostics::default());
    parse("test.swir", &format!("swir 1\n{text}"), &mut module, &mut diagnostics, None);
    verify(&module, &mut diagnostics);
    assert_eq!(diagnostics.as_slice(), []);
    if gather_stage_io(&mut module, &carry, &mut diagnostics).is_err() {
        return expected.assert_eq(&diagnostics.as_slice()[0].message);
    }
    verify(&module, &mut diagnostics);
    assert_eq!(diagnostics.as_slice(), []);
    let printed = print(&module, &PrintOptions::default());
    let lines: Vec<&str> = printed.lines().skip(1).filter(|line| !line.is_empty()).collect();
    expected.assert_eq(&format!("{}\n{} shared\n", lines.join("\n"), shared_stage_variables(&module).len()));
}

#[test]
fn blocks_matrices_and_builtins_become_plain_members() {
    let text = r#"
        struct $gl_PerVertex [block] {
          gl_Position: vec4<f32> [builtin = position]
          gl_PointSize: f32 [builtin = point_size]
          gl_ClipDistance: array<f32, 5> [builtin = clip_distance]
          gl_CullDistance: array<f32, 1> [builtin = cull_distance]
        }
        global @0: output $gl_PerVertex
        global @turn: input mat2x2<f32> [location = 3]
        global @gl_VertexIndex: input i32 [builtin = vertex_index]
        global @id: output i32 [location = 0, flat]
        fn @main() {
          %m: mat2x2<f32> = load @turn
          %i: i32 = load @gl_VertexIndex
          store @id, %i
          %size: ptr<output, f32> = access @0, 1i32
          store %size, 1f32
          %clip: ptr<output, f32> = access @0, 2i32, 2i32
          store %clip, 2f32
        }
        entry vert "main" = @main [variables = (@0, @turn, @gl_VertexIndex, @id)]"#;
    check(
        text,
        expect![[r#"
        struct $gl_PerVertex [block] {
          gl_Position: vec4<f32> [builtin = position]
          gl_PointSize: f32 [builtin = point_size]
          gl_ClipDistance: array<f32, 5> [builtin = clip_distance]
          gl_CullDistance: array<f32, 1> [builtin = cull_distance]
        }
        struct $VertexInput [block] {
          turn_0: vec2<f32> [location = 3]
          turn_1: vec2<f32> [location = 4]
          vertex_index: u32 [builtin = vertex_index]
        }
        struct $VertexOutput [block] {
          id: i32 [location = 0, flat]
          position: vec4<f32> [builtin = position]
          clip_distance: vec4<f32> [builtin = clip_distance, index = 0]
          clip_distance_1: f32 [builtin = clip_distance, index = 1]
        }
        global @input: input $VertexInput
        global @output: output $VertexOutput
        fn @main() {
          %0: ptr<input, vec2<f32>> = access @input, 0i32
          %1: vec2<f32> = load %0
          %2: ptr<input, vec2<f32>> = access @input, 1i32
          %3: vec2<f32> = load %2
          %4: mat2x2<f32> = construct %1, %3
          %turn: ptr<function, mat2x2<f32>> = var %4
          %m: mat2x2<f32> = load %turn
          %5: ptr<input, u32> = access @input, 2i32
          %6: u32 = load %5
          %7: i32 = convert %6
          %8: ptr<output, i32> = access @output, 0i32
          store %8, %7
          %9: ptr<output, f32> = access @output, 2i32, 2i32
          store %9, 2f32
          return
        }
        entry vert "main" = @main [variables = (@input, @output)]
        0 shared
    "#]],
    );
}

#[test]
fn copies_are_emptied_at_each_return_and_components_share_a_member() {
    let text = r#"
        global @a: input vec2<f32> [location = 0, component = 1]
        global @b: input i32 [location = 1, flat]
        global @c: input f32 [location = 0]
        global @colors: output array<f32, 2> [location = 0]
        fn @paint() {
          %i: i32 = load @b
          %p: ptr<output, f32> = access @colors, %i
          %c: f32 = load @c
          store %p, %c
        }
        fn @main() {
          %a: vec2<f32> = load @a
          if true { return }
          call @paint()
        }
        entry frag "main" = @main [variables = (@a, @b, @c, @colors)]"#;
    check(
        text,
        expect![[r#"
        struct $FragmentInput [block] {
          a_c: vec3<f32> [location = 0]
          b: i32 [location = 1, flat]
        }
        struct $FragmentOutput [block] {
          colors_0: f32 [location = 0]
          colors_1: f32 [location = 1]
        }
        global @input: input $FragmentInput
        global @output: output $FragmentOutput
        global @colors: private array<f32, 2>
        fn @paint() {
          %0: ptr<input, i32> = access @input, 1i32
          %i: i32 = load %0
          %1: ptr<input, f32> = access @input, 0i32, 0i32
          %c: f32 = load %1
          %2: ptr<private, f32> = access @colors, %i
          store %2, %c
        }
        fn @main() {
          %0: ptr<input, vec3<f32>> = access @input, 0i32
          %1: vec3<f32> = load %0
          %2: vec2<f32> = swizzle(yz) %1
          if true {
            %3: ptr<private, f32> = access @colors, 0i32
            %4: f32 = load %3
            %5: ptr<output, f32> = access @output, 0i32
            store %5, %4
            %6: ptr<private, f32> = access @colors, 1i32
            %7: f32 = load %6
            %8: ptr<output, f32> = access @output, 1i32
            store %8, %7
            return
          }
          call @paint()
          %9: ptr<private, f32> = access @colors, 0i32
          %10: f32 = load %9
          %11: ptr<output, f32> = access @output, 0i32
          store %11, %10
          %12: ptr<private, f32> = access @colors, 1i32
          %13: f32 = load %12
          %14: ptr<output, f32> = access @output, 1i32
          store %14, %13
          return
        }
        entry frag "main" = @main [variables = (@input, @output)]
        1 shared
    "#]],
    );
}

#[test]
fn a_geometry_shader_takes_an_array_of_blocks() {
    let text = r#"
        struct $Data [block] { uv: vec2<f32>, depth: f32 }
        global @data: input array<$Data, 2> [location = 1]
        global @number: input i32 [builtin = primitive_id]
        global @uv: output vec2<f32> [location = 0]
        fn @main() {
          %i: i32 = load @number
          %p: ptr<input, $Data> = access @data, %i
          %whole: $Data = load %p
          %uv: vec2<f32> = extract(0) %whole
          store @uv, %uv
          emit_vertex(0)
        }
        entry geom "main" = @main [variables = (@data, @number, @uv), input_primitive = lines,
          output_primitive = points, output_vertices = 1]"#;
    check(
        text,
        expect![[r#"
        struct $Data [block] {
          uv: vec2<f32>
          depth: f32
        }
        struct $GeometryInput [block] {
          uv: vec2<f32> [location = 1]
          depth: f32 [location = 2]
        }
        struct $GeometryOutput [block] {
          uv: vec2<f32> [location = 0]
        }
        global @input: input array<$GeometryInput, 2>
        global @number: input i32 [builtin = primitive_id]
        global @output: output $GeometryOutput
        fn @main() {
          %i: i32 = load @number
          %0: ptr<input, vec2<f32>> = access @input, %i, 0i32
          %1: vec2<f32> = load %0
          %2: ptr<input, f32> = access @input, %i, 1i32
          %3: f32 = load %2
          %4: $Data = construct %1, %3
          %uv: vec2<f32> = extract(0) %4
          %5: ptr<output, vec2<f32>> = access @output, 0i32
          store %5, %uv
          emit_vertex(0)
          return
        }
        entry geom "main" = @main [variables = (@input, @number, @output), input_primitive = lines, output_primitive = points, output_vertices = 1]
        0 shared
    "#]],
    );
}

#[test]
fn entry_points_cannot_share_a_variable() {
    let text = r#"
        global @color: output f32 [location = 0]
        fn @main() { }
        entry frag "a" = @main [variables = (@color)]
        entry frag "b" = @main [variables = (@color)]"#;
    check(text, expect!["two entry points share this stage variable, which the target cannot say"]);
}
