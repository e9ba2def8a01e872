//! Buffers under each target's rules, and matrices of integers. What comes out is verified.

use expect_test::{Expect, expect};
use shadewright_base::Diagnostics;
use shadewright_interface::{Rules, lay_out};
use shadewright_ir::text::{PrintOptions, parse, print};
use shadewright_ir::{Layout, LayoutId, LayoutShape, Major, Module, Type, verify};
use shadewright_passes::{self as passes, BufferRules};

const STD140: BufferRules = BufferRules::glsl(&[Rules::Std140], false);
const STD430: BufferRules = BufferRules::glsl(&[Rules::Std430], false);

/// A module whose buffers are laid out by `rules`.
fn read(text: &str, rules: Rules) -> Module {
    let (mut module, mut diagnostics) = (Module::default(), Diagnostics::default());
    parse("test.swir", &format!("swir 1\n{text}"), &mut module, &mut diagnostics, None);
    for id in module.globals.ids() {
        let block = module.types.innermost(module.globals[id].ty);
        if module.globals[id].space.is_buffer() {
            module.globals[id].layout = lay_out(&mut module, block, rules, Major::Column, &mut diagnostics);
        }
    }
    verify(&module, &mut diagnostics);
    assert_eq!(diagnostics.as_slice(), []);
    module
}

/// The offset and width of every scalar.
fn scalars(module: &Module, ty: Type, layout: LayoutId, start: u32, found: &mut Vec<(u32, u32)>) {
    let part = |index| module.types.part(ty, index).unwrap();
    let (count, width) = (module.types.part_count(ty).unwrap_or(2), ty.component().map_or(0, |it| it.bits() / 8));
    match module.layouts[layout].shape {
        LayoutShape::Plain => found.extend((0..ty.rows()).map(|lane| (start + lane * width, width))),
        LayoutShape::Matrix { stride, major } => {
            let (count, lanes) = if major == Major::Row { (ty.rows(), count) } else { (count, ty.rows()) };
            found.extend((0..count * lanes).map(|at| (start + at / lanes * stride + at % lanes * width, width)));
        }
        LayoutShape::Array { stride, element } => {
            (0..count).for_each(|at| scalars(module, part(0), element, start + at * stride, found))
        }
        LayoutShape::Struct(ref places) => {
            (0..).zip(places).for_each(|(at, it)| scalars(module, part(at), it.layout, start + it.offset, found))
        }
    }
}

fn scalars_of(module: &Module, layout: LayoutId) -> Vec<(u32, u32)> {
    let mut found = Vec::new();
    scalars(module, module.types.innermost(module.globals.first().unwrap().ty), layout, 0, &mut found);
    found
}

#[track_caller]
fn fit(module: &mut Module, target: BufferRules) {
    let mut diagnostics = Diagnostics::default();
    let _ = passes::fit_buffers(module, &|_, _| Some(target), &mut diagnostics);
    verify(module, &mut diagnostics);
    assert_eq!(diagnostics.as_slice(), []);
}

#[track_caller]
fn assert_text(module: &Module, expected: Expect) {
    let text = print(module, &PrintOptions::default());
    let lines = text.lines().skip(1).filter(|line| !line.is_empty() && !line.starts_with("layout"));
    expected.assert_eq(&lines.map(|line| line.to_owned() + "\n").collect::<String>());
}

#[track_caller]
fn check(text: &str, rules: Rules, target: BufferRules, expected: Expect) {
    let mut module = read(text, rules);
    fit(&mut module, target);
    assert_text(&module, expected);
}

/// The layout is worked out again from the new type alone, as the target's own compiler would.
#[test]
fn every_scalar_stays_in_its_place_between_any_two_rules() {
    use Rules::*;
    let members = [
        "f32",
        "bool",
        "vec2<f32>",
        "vec3<f32>",
        "vec3<f64>",
        "mat2x2<f32>",
        "mat3x2<f32> [row_major]",
        "mat3x3<f32>",
        "array<f32, 3>",
        "array<vec3<f32>, 2>",
        "array<mat3x2<f32>, 2>",
        "$Inner",
        "array<$Inner, 2>",
        "array<array<vec2<f32>, 3>, 2>",
        "f32 [align = 64]",
    ];
    let targets: [&'static [Rules]; 5] = [&[Std140], &[Std430], &[Scalar], &[ConstantBuffer], &[Natural]];
    for (first, second) in members.iter().flat_map(|first| members.iter().map(move |second| (first, second))) {
        let text = format!(
            "struct $Inner {{ x: f32, y: vec2<f32> }}
            struct $B [block] {{ a: {first}, b: {second}, c: f32 }}
            global @b: storage $B
            fn @copy() {{\n%0: $B = load @b\nstore @b, %0\n}}"
        );
        for source in [Std140, Std430, Scalar, RelaxedStd140, ConstantBuffer, Natural] {
            let original = read(&text, source);
            let wanted = scalars_of(&original, original.globals.first().unwrap().layout.unwrap());
            for choices in targets {
                let mut module = original.clone();
                fit(&mut module, BufferRules { choices, is_optional: false, ..BufferRules::HLSL_STRUCTURED });
                let block = module.globals.first().unwrap().ty;
                let layout = lay_out(&mut module, block, choices[0], Major::Column, &mut Diagnostics::default());
                let found = scalars_of(&module, layout.unwrap());
                let is_kept = wanted.iter().all(|scalar| found.contains(scalar));
                assert!(is_kept, "{first} and {second}, from {source:?} to {choices:?}: {wanted:?} {found:?}");
            }
        }
    }
}

#[test]
fn a_vector_that_is_packed_too_tightly_is_spread() {
    let text = "
        struct $B [block] { w: f32, position: vec3<f32> }
        global @b: storage $B
        fn @f(%i: i32) {
          %0: ptr<storage, vec3<f32>> = access @b, 1i32
          %p: vec3<f32> = load %0
          %1: vec2<f32> = swizzle(xy) %p
          store(zx) %0, %1
          %2: ptr<storage, f32> = access %0, %i
          %3: f32 = load %2
          store %2, %3
        }";
    check(
        text,
        Rules::RelaxedStd430,
        STD430,
        expect![[r#"
        struct $B [block] {
          w: f32
          position: vec3<f32>
        }
        struct $B.1 [block] {
          w: f32
          position_x: f32
          position_y: f32
          position_z: f32
        }
        global @b: storage $B.1 [layout = &1]
        fn @f(%i: i32) {
          %0: ptr<storage, f32> = access @b, 1i32
          %1: f32 = load %0
          %2: ptr<storage, f32> = access @b, 2i32
          %3: f32 = load %2
          %4: ptr<storage, f32> = access @b, 3i32
          %5: f32 = load %4
          %p: vec3<f32> = construct %1, %3, %5
          %6: vec2<f32> = swizzle(xy) %p
          %7: f32 = extract(0) %6
          %8: ptr<storage, f32> = access @b, 3i32
          store %8, %7
          %9: f32 = extract(1) %6
          %10: ptr<storage, f32> = access @b, 1i32
          store %10, %9
          %11: ptr<storage, f32> = access @b, 1i32
          %12: f32 = load %11
          %13: ptr<storage, f32> = access @b, 2i32
          %14: f32 = load %13
          %15: ptr<storage, f32> = access @b, 3i32
          %16: f32 = load %15
          %17: vec3<f32> = construct %12, %14, %16
          %18: f32 = index %17, %i
          switch %i {
            case 0i32 {
              %19: ptr<storage, f32> = access @b, 1i32
              store %19, %18
            }
            case 1i32 {
              %20: ptr<storage, f32> = access @b, 2i32
              store %20, %18
            }
            case 2i32 {
              %21: ptr<storage, f32> = access @b, 3i32
              store %21, %18
            }
          }
        }
    "#]],
    );
}

#[test]
fn wgsl_gets_wrapped_elements_transposed_matrices_and_no_bool() {
    let text = "
        struct $B [block] { weights: array<f32, 40>, turn: mat2x2<f32>, rows: mat4x3<f32> [row_major], on: bool }
        global @b: uniform $B
        fn @f(%i: i32) {
          %0: ptr<uniform, array<f32, 40>> = access @b, 0i32
          %weights: array<f32, 40> = load %0
          %1: ptr<uniform, mat2x2<f32>> = access @b, 1i32
          %turn: mat2x2<f32> = load %1
          %2: ptr<uniform, mat4x3<f32>> = access @b, 2i32
          %rows: mat4x3<f32> = load %2
          %3: ptr<uniform, f32> = access %2, %i, 2i32
          %cell: f32 = load %3
          %4: ptr<uniform, bool> = access @b, 3i32
          %on: bool = load %4
        }";
    check(
        text,
        Rules::Std140,
        BufferRules::WGSL_UNIFORM,
        expect![[r#"
        struct $B [block] {
          weights: array<f32, 40>
          turn: mat2x2<f32>
          rows: mat4x3<f32> [row_major]
          on: bool
        }
        struct $Stored_f32 {
          value: f32
        }
        struct $Stored_f32x2 {
          value: vec2<f32>
        }
        struct $B.1 [block] {
          weights: array<$Stored_f32, 40>
          turn: array<$Stored_f32x2, 2>
          rows: mat3x4<f32>
          on: u32
        }
        global @b: uniform $B.1 [layout = &7]
        fn @f(%i: i32) {
          %0: ptr<function, array<f32, 40>> = var
          loop init {
            %i.1: ptr<function, i32> = var 0i32
          } test {
            %1: i32 = load %i.1
            %2: bool = less %1, 40i32
            yield %2
          } body {
            %3: i32 = load %i.1
            %4: ptr<uniform, f32> = access @b, 0i32, %3, 0i32
            %5: f32 = load %4
            %6: ptr<function, f32> = access %0, %3
            store %6, %5
          } continuing {
            %7: i32 = load %i.1
            %8: i32 = add %7, 1i32
            store %i.1, %8
          }
          %weights: array<f32, 40> = load %0
          %9: ptr<uniform, vec2<f32>> = access @b, 1i32, 0i32, 0i32
          %10: vec2<f32> = load %9
          %11: ptr<uniform, vec2<f32>> = access @b, 1i32, 1i32, 0i32
          %12: vec2<f32> = load %11
          %turn: mat2x2<f32> = construct %10, %12
          %13: ptr<uniform, mat3x4<f32>> = access @b, 2i32
          %14: mat3x4<f32> = load %13
          %rows: mat4x3<f32> = transpose %14
          %15: ptr<uniform, f32> = access @b, 2i32, 2i32, %i
          %cell: f32 = load %15
          %16: ptr<uniform, u32> = access @b, 3i32
          %17: u32 = load %16
          %on: bool = convert %17
        }
    "#]],
    );
}

#[test]
fn a_struct_has_one_placement_where_that_is_part_of_its_type() {
    let text = "
        struct $S { x: f32 }
        struct $A [block] { s: array<$S, 2> }
        struct $B [block] { s: array<$S, 2> }
        global @a: storage $A
        global @b: storage $B";
    let mut module = read(text, Rules::Std430);
    let last = module.globals.ids().last().unwrap();
    let block = module.globals[last].ty;
    module.globals[last].layout =
        lay_out(&mut module, block, Rules::Std140, Major::Column, &mut Diagnostics::default());
    fit(&mut module, BufferRules::WGSL_STORAGE);
    assert_text(
        &module,
        expect![[r#"
        struct $S {
          x: f32
        }
        struct $A [block] {
          s: array<$S, 2>
        }
        struct $B [block] {
          s: array<$S, 2>
        }
        struct $S_stored {
          x: f32
        }
        struct $B.1 [block] {
          s: array<$S_stored, 2>
        }
        global @a: storage $A [layout = &3]
        global @b: storage $B.1 [layout = &6]
    "#]],
    );
    let Layout { padded_size, .. } = module.layouts[module.globals[last].layout.unwrap()];
    assert_eq!(padded_size, 32);
}

#[test]
fn gaps_are_padded_and_atomics_calls_and_lengths_follow() {
    let text = "
        struct $B [block] { late: u32 [offset = 32], early: vec2<u32> [offset = 4], rest: array<vec3<f32>> [offset = 36] }
        global @b: storage array<$B, 2>
        fn @g(%v: ptr<function, vec3<f32>> [out]) {
        }
        fn @f(%i: i32) {
          %0: ptr<storage, $B> = access @b, %i
          %n: u32 = array_length %0
          %1: ptr<storage, u32> = access %0, 1i32, 1i32
          %2: u32 = atomic_add %1, %n, 1u32, 0u32
          %3: ptr<storage, vec3<f32>> = access %0, 2i32, %2
          call @g(%3)
        }";
    check(
        text,
        Rules::Scalar,
        STD430,
        expect![[r#"
        struct $B [block] {
          late: u32 [offset = 32]
          early: vec2<u32> [offset = 4]
          rest: array<vec3<f32>> [offset = 36]
        }
        struct $Stored_f32x3 {
          value_x: f32
          value_y: f32
          value_z: f32
        }
        struct $B.1 [block] {
          B_pad0: u32
          early_x: u32
          early_y: u32
          B_pad12: array<u32, 5>
          late: u32
          rest: array<$Stored_f32x3>
        }
        global @b: storage array<$B.1, 2> [layout = &4]
        fn @g(%v: ptr<function, vec3<f32>> [out]) {
        }
        fn @f(%i: i32) {
          %0: ptr<storage, $B.1> = access @b, %i
          %n: u32 = array_length %0
          %1: ptr<storage, u32> = access @b, %i, 2i32
          %2: u32 = atomic_add %1, %n, 1u32, 0u32
          %3: ptr<function, vec3<f32>> = var
          call @g(%3)
          %4: vec3<f32> = load %3
          %5: f32 = extract(0) %4
          %6: ptr<storage, f32> = access @b, %i, 5i32, %2, 0i32
          store %6, %5
          %7: f32 = extract(1) %4
          %8: ptr<storage, f32> = access @b, %i, 5i32, %2, 1i32
          store %8, %7
          %9: f32 = extract(2) %4
          %10: ptr<storage, f32> = access @b, %i, 5i32, %2, 2i32
          store %10, %9
        }
    "#]],
    );
}

#[test]
fn a_long_array_of_scalars_is_read_from_words() {
    let text = "
        struct $B [block] { scale: f32, table: array<f32, 100>, wide: f64 }
        global @b: uniform $B
        fn @f(%i: u32) {
          %0: ptr<uniform, f32> = access @b, 1i32, %i
          %x: f32 = load %0
          %1: ptr<uniform, f64> = access @b, 2i32
          %wide: f64 = load %1
        }";
    check(
        text,
        Rules::Std430,
        STD140,
        expect![[r#"
        struct $B [block] {
          scale: f32
          table: array<f32, 100>
          wide: f64
        }
        struct $B.1 [block] {
          B_words: array<vec4<u32>, 26>
        }
        global @b: uniform $B.1 [layout = &2]
        fn @f(%i: u32) {
          %0: ptr<uniform, array<vec4<u32>, 26>> = access @b, 0i32
          %1: i32 = convert %i
          %2: i32 = add %1, 1i32
          %3: i32 = shift_right %2, 2i32
          %4: ptr<uniform, vec4<u32>> = access %0, %3
          %5: vec4<u32> = load %4
          %6: i32 = bit_and %2, 3i32
          %7: u32 = index %5, %6
          %x: f32 = bitcast %7
          %8: ptr<uniform, array<vec4<u32>, 26>> = access @b, 0i32
          %9: ptr<uniform, vec4<u32>> = access %8, 25i32
          %10: vec4<u32> = load %9
          %11: vec2<u32> = swizzle(zw) %10
          %wide: f64 = bitcast %11
        }
    "#]],
    );
}

#[test]
fn matrices_of_integers_become_arrays() {
    let text = "
        struct $B [block] { columns: mat2x3<i32>, rows: mat2x3<i32> [row_major] }
        struct $S { m: mat2x2<u32> }
        %n: i32 = spec_constant(0) 4i32
        %all: mat2x3<i32> = splat %n
        global @b: storage $B
        global @s: private $S = $S(((1, 2), (3, 4)))
        fn @f(%i: i32) -> mat2x3<f32> {
          %0: ptr<storage, mat2x3<i32>> = access @b, 0i32
          %1: mat2x3<i32> = load %0
          %2: mat2x3<i32> = add %1, %all
          %3: ptr<storage, i32> = access @b, 1i32, %i, 2i32
          store %3, 7i32
          %4: mat2x3<f32> = convert %2
          return %4
        }
        fn @g(%m: mat2x2<bool>) -> mat2x2<bool> {
          %0: mat2x2<bool> = transpose %m
          return %0
        }";
    let mut module = read(text, Rules::Std140);
    passes::lower_integer_matrices(&mut module).unwrap();
    fit(&mut module, STD140);
    assert_text(
        &module,
        expect![[r#"
        struct $B [block] {
          columns: array<vec3<i32>, 2>
          rows: array<vec3<i32>, 2> [row_major]
        }
        struct $S {
          m: array<vec2<u32>, 2>
        }
        struct $B.1 [block] {
          columns: array<vec3<i32>, 2>
          rows: array<vec2<i32>, 3>
        }
        %n: i32 = spec_constant(0) 4i32
        %0: vec3<i32> = splat %n
        %all: array<vec3<i32>, 2> = construct %0, %0
        %1: vec3<i32> = extract(0) %all
        %2: vec3<i32> = extract(1) %all
        global @b: storage $B.1 [layout = &4]
        global @s: private $S = $S(((1, 2), (3, 4)))
        fn @f(%i: i32) -> mat2x3<f32> {
          %3: ptr<storage, vec3<i32>> = access @b, 0i32, 0i32
          %4: vec3<i32> = load %3
          %5: ptr<storage, vec3<i32>> = access @b, 0i32, 1i32
          %6: vec3<i32> = load %5
          %7: array<vec3<i32>, 2> = construct %4, %6
          %8: vec3<i32> = add %4, %1
          %9: vec3<i32> = add %6, %2
          %10: array<vec3<i32>, 2> = construct %8, %9
          %11: ptr<storage, i32> = access @b, 1i32, 2i32, %i
          store %11, 7i32
          %12: vec3<f32> = convert %8
          %13: vec3<f32> = convert %9
          %14: mat2x3<f32> = construct %12, %13
          return %14
        }
        fn @g(%m: array<vec2<bool>, 2>) -> array<vec2<bool>, 2> {
          %3: vec2<bool> = extract(0) %m
          %4: vec2<bool> = extract(1) %m
          %5: bool = extract(0) %3
          %6: bool = extract(0) %4
          %7: vec2<bool> = construct %5, %6
          %8: bool = extract(1) %3
          %9: bool = extract(1) %4
          %10: vec2<bool> = construct %8, %9
          %11: array<vec2<bool>, 2> = construct %7, %10
          return %11
        }
    "#]],
    );
}
