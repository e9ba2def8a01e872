//! Each pass on a module in the text IR: what comes out is verified, and compared with what is expected.

use expect_test::{Expect, expect};
use shadewright_base::Diagnostics;
use shadewright_ir::text::{PrintOptions, parse, print};
use shadewright_ir::{Module, Op, eval, verify};
use shadewright_passes as passes;

#[track_caller]
fn read(text: &str) -> Module {
    let (mut module, mut diagnostics) = (Module::default(), Diagnostics::default());
    parse("test.swir", &format!("swir 1\n{text}"), &mut module, &mut diagnostics, None);
    assert_eq!(diagnostics.as_slice(), []);
    assert_valid(&module);
    module
}

#[track_caller]
fn assert_valid(module: &Module) {
    let mut diagnostics = Diagnostics::default();
    verify(module, &mut diagnostics);
    assert_eq!(diagnostics.as_slice(), []);
}

#[track_caller]
fn check<T>(pass: fn(&mut Module) -> T, text: &str, expected: Expect) {
    let mut module = read(text);
    pass(&mut module);
    assert_valid(&module);
    expected.assert_eq(print(&module, &PrintOptions::default()).trim_start_matches("swir 1\n").trim_start());
}

#[test]
fn arguments_are_copied_unless_that_cannot_be_told() {
    let text = "
        global @g: private f32
        fn @f(%a: ptr<function, f32> [inout], %b: ptr<function, f32> [out]) {
        }
        fn @main() {
          %x: ptr<function, f32> = var
          %low: ptr<function, f32> = var [mediump]
          call @f(@g, %x)
          call @f(%x, %x)
          call @f(%x, %low)
        }";
    check(
        passes::copy_arguments,
        text,
        expect![[r#"
        global @g: private f32

        fn @f(%a: ptr<function, f32> [inout], %b: ptr<function, f32> [out]) {
        }

        fn @main() {
          %x: ptr<function, f32> = var
          %low: ptr<function, f32> = var [mediump]
          %0: f32 = load @g
          %1: ptr<function, f32> = var %0
          call @f(%1, %x)
          %2: f32 = load %1
          store @g, %2
          %3: f32 = load %x
          %4: ptr<function, f32> = var %3
          %5: ptr<function, f32> = var
          call @f(%4, %5)
          %6: f32 = load %4
          store %x, %6
          %7: f32 = load %5
          store %x, %7
          %8: ptr<function, f32> = var
          call @f(%x, %8)
          %9: f32 = load %8
          store %low, %9
        }
    "#]],
    );
}

#[test]
fn exits_that_go_too_far_are_relayed_by_flags() {
    let text = "
        fn @f(%n: i32) {
          loop ^outer body {
            switch %n {
              case 0i32 { break ^outer }
              case default { loop body { continue ^outer } }
            }
          }
        }";
    check(
        |module| passes::relay_far_exits(module, passes::Reach::Spirv),
        text,
        expect![[r#"
        fn @f(%n: i32) {
          loop ^0 body {
            %skipping: ptr<function, bool> = var false
            switch %n {
              case 0i32 {
                break ^0
              }
              case default {
                loop ^1 body {
                  store %skipping, true
                  break ^1
                }
                %0: bool = load %skipping
                if %0 {
                  continue ^0
                }
              }
            }
          }
        }
    "#]],
    );
    check(
        |module| passes::relay_far_exits(module, passes::Reach::C),
        text,
        expect![[r#"
        fn @f(%n: i32) {
          loop ^0 body {
            %leaving: ptr<function, bool> = var false
            %skipping: ptr<function, bool> = var false
            switch ^1 %n {
              case 0i32 {
                store %leaving, true
                break ^1
              }
              case default {
                loop ^2 body {
                  store %skipping, true
                  break ^2
                }
                %0: bool = load %skipping
                if %0 {
                  continue ^0
                }
              }
            }
            %1: bool = load %leaving
            if %1 {
              break ^0
            }
          }
        }
    "#]],
    );
}

#[test]
fn an_indexed_value_is_copied_once() {
    let text = "
        fn @f(%a: array<mat2x2<f32>, 2>, %i: i32) -> f32 {
          %0: mat2x2<f32> = index %a, %i
          %1: vec2<f32> = extract(1) %0
          %2: f32 = index %1, %i
          %3: mat2x2<f32> = index %a, 0i32
          %4: f32 = determinant %3
          %5: f32 = index array<f32, 2>(1, 2), %i
          %6: f32 = index array<f32, 2>(1, 2), %i
          %7: f32 = fma %2, %5, %6
          return %7
        }";
    check(
        passes::index_through_variables,
        text,
        expect![[r#"
        global @0: private array<f32, 2> = array<f32, 2>(1, 2)

        fn @f(%a: array<mat2x2<f32>, 2>, %i: i32) -> f32 {
          %0: ptr<function, array<mat2x2<f32>, 2>> = var %a
          %1: ptr<function, mat2x2<f32>> = access %0, %i
          %2: ptr<function, vec2<f32>> = access %1, 1i32
          %3: vec2<f32> = load %2
          %4: f32 = index %3, %i
          %5: ptr<function, mat2x2<f32>> = access %0, 0i32
          %6: mat2x2<f32> = load %5
          %7: f32 = determinant %6
          %8: ptr<private, f32> = access @0, %i
          %9: f32 = load %8
          %10: ptr<private, f32> = access @0, %i
          %11: f32 = load %10
          %12: f32 = fma %4, %9, %11
          return %12
        }
    "#]],
    );
}

#[test]
fn matrices_are_computed_by_columns() {
    let text = "
        fn @f(%m: mat2x2<f32>, %x: f32) -> mat2x2<f32> {
          %0: mat2x2<f32> = splat %x
          %1: mat2x2<f32> = add %m, %0 [mediump]
          return %1
        }";
    check(
        passes::split_matrix_operations,
        text,
        expect![[r#"
        fn @f(%m: mat2x2<f32>, %x: f32) -> mat2x2<f32> {
          %0: vec2<f32> = splat %x
          %1: mat2x2<f32> = construct %0, %0
          %2: vec2<f32> = extract(0) %m [mediump]
          %3: vec2<f32> = add %2, %0 [mediump]
          %4: vec2<f32> = extract(1) %m [mediump]
          %5: vec2<f32> = add %4, %0 [mediump]
          %6: mat2x2<f32> = construct %3, %5 [mediump]
          return %6
        }
    "#]],
    );
}

#[test]
fn composites_are_compared_by_parts() {
    let text = "
        struct $S { x: f32, v: vec2<i32> }
        fn @f(%a: $S, %b: $S) -> bool {
          %0: bool = different %a, %b
          return %0
        }";
    check(
        passes::expand_comparisons,
        text,
        expect![[r#"
        struct $S {
          x: f32
          v: vec2<i32>
        }

        fn @f(%a: $S, %b: $S) -> bool {
          %0: f32 = extract(0) %a
          %1: f32 = extract(0) %b
          %2: bool = not_equal %0, %1
          %3: vec2<i32> = extract(1) %a
          %4: vec2<i32> = extract(1) %b
          %5: vec2<bool> = not_equal %3, %4
          %6: bool = any %5
          %7: bool = or %2, %6
          return %7
        }
    "#]],
    );
}

#[test]
fn non_uniformity_reaches_the_resources_that_it_picks() {
    let text = "
        global @t: handle array<image<d2, f32>>
        global @s: handle sampler
        fn @f(%i: i32 [non_uniform], %j: i32) {
          %0: i32 = add %i, 1i32
          %1: ptr<handle, image<d2, f32>> = access @t, %0
          %2: image<d2, f32> = load %1
          %3: sampler = load @s
          %4: sampled_image<d2, f32> = combine %2, %3
          %5: ptr<handle, image<d2, f32>> = access @t, %j
          %6: image<d2, f32> = load %5
          %7: image<d2, f32> = let %6 [non_uniform]
          %8: ptr<handle, image<d2, f32>> = access @t, %j
        }";
    check(
        passes::spread_non_uniform,
        text,
        expect![[r#"
        global @t: handle array<image<d2, f32>>
        global @s: handle sampler

        fn @f(%i: i32 [non_uniform], %j: i32) {
          %0: i32 = add %i, 1i32
          %1: ptr<handle, image<d2, f32>> = access @t, %0 [non_uniform]
          %2: image<d2, f32> = load %1 [non_uniform]
          %3: sampler = load @s
          %4: sampled_image<d2, f32> = combine %2, %3 [non_uniform]
          %5: ptr<handle, image<d2, f32>> = access @t, %j [non_uniform]
          %6: image<d2, f32> = load %5 [non_uniform]
          %7: image<d2, f32> = let %6 [non_uniform]
          %8: ptr<handle, image<d2, f32>> = access @t, %j
        }
    "#]],
    );
}

#[test]
fn precise_reaches_back_through_variables_and_branches() {
    let text = "
        struct $S { exact: f32 [precise], loose: f32 }
        global @g: private $S
        fn @f(%x: f32, %c: bool) {
          %0: f32 = mul %x, %x
          %v: ptr<function, f32> = var %0
          %1: f32 = if %c {
            %2: f32 = load %v
            %3: f32 = add %2, %x
            yield %3
          } else {
            yield %x
          }
          %4: ptr<private, f32> = access @g, 0i32
          store %4, %1
          %5: f32 = sub %x, %1
          %6: ptr<private, f32> = access @g, 1i32
          store %6, %5
        }";
    check(
        passes::spread_precise,
        text,
        expect![[r#"
        struct $S {
          exact: f32 [precise]
          loose: f32
        }

        global @g: private $S

        fn @f(%x: f32, %c: bool) {
          %0: f32 = mul %x, %x [precise]
          %v: ptr<function, f32> = var %0
          %1: f32 = if %c {
            %2: f32 = load %v
            %3: f32 = add %2, %x [precise]
            yield %3
          } else {
            yield %x
          }
          %4: ptr<private, f32> = access @g, 0i32
          store %4, %1
          %5: f32 = sub %x, %1
          %6: ptr<private, f32> = access @g, 1i32
          store %6, %5
        }
    "#]],
    );
}

#[test]
fn a_function_is_copied_once_for_each_image_format() {
    let text = "
        global @a: handle image<d1, f32, storage, r32f>
        fn @inner(%i: ptr<handle, image<d1, f32, storage>> [pointer]) {
          loop ^l body {
            %0: image<d1, f32, storage> = load %i
            break ^l
          }
        }
        fn @outer(%i: ptr<handle, image<d1, f32, storage>> [pointer]) {
          call @inner(%i)
        }
        fn @main() {
          call @outer(@a)
          call @inner(@a)
        }";
    check(
        passes::specialize_pointer_parameters,
        text,
        expect![[r#"
        global @a: handle image<d1, f32, storage, r32f>

        fn @inner(%i: ptr<handle, image<d1, f32, storage>> [pointer]) {
          loop ^0 body {
            %0: image<d1, f32, storage> = load %i
            break ^0
          }
        }

        fn @outer(%i: ptr<handle, image<d1, f32, storage>> [pointer]) {
          call @inner(%i)
        }

        fn @main() {
          call @outer.1(@a)
          call @inner.1(@a)
        }

        fn @outer.1(%i: ptr<handle, image<d1, f32, storage, r32f>> [pointer]) {
          call @inner.1(%i)
        }

        fn @inner.1(%i: ptr<handle, image<d1, f32, storage, r32f>> [pointer]) {
          loop ^0 body {
            %0: image<d1, f32, storage, r32f> = load %i
            break ^0
          }
        }
    "#]],
    );
}

/// The builder folds what the pass makes of constants, so the evaluator can judge each expansion by the operation.
#[test]
fn bit_operations_keep_their_results_at_every_width() {
    let patterns = [0, 1, 0x80, 0x8000, 1 << 32, 1 << 63, u64::MAX, 0x0123_4567_89ab_cd70, 0xffff_fff0_0000_1234];
    for (ty, bits) in [("i8", 8), ("u8", 8), ("i16", 16), ("u16", 16), ("i64", 64), ("u64", 64)] {
        let literal = |pattern: u64| match pattern << (64 - bits) {
            raised if ty.starts_with('i') => format!("{}{ty}", raised as i64 >> (64 - bits)),
            raised => format!("{}{ty}", raised >> (64 - bits)),
        };
        for (value, other) in patterns.map(|pattern| (literal(pattern), literal(!pattern ^ 0x55))) {
            let mut cases = vec![(ty, format!("reverse_bits {value}"))];
            cases.extend(["count_bits", "find_lsb", "find_msb"].map(|op| ("i32", format!("{op} {value}"))));
            for (offset, count) in [(0, 0), (3, 0), (0, bits), (2, 5), (bits / 2 - 1, bits / 2 + 1)] {
                cases.push((ty, format!("extract_bits {value}, {offset}i32, {count}i32")));
                cases.push((ty, format!("insert_bits {value}, {other}, {offset}i32, {count}i32")));
            }
            for (result, operation) in cases {
                assert_expands_to_its_result(result, &operation);
            }
        }
    }
}

fn assert_expands_to_its_result(ty: &str, operation: &str) {
    let mut module = read(&format!("fn @f() -> {ty} {{\n%0: {ty} = {operation}\nreturn %0\n}}"));
    let first = |module: &Module| module.regions[module.functions.first().unwrap().body][0];
    let inst = module[first(&module)];
    let operands: Vec<_> = module.operands[inst.operands].iter().filter_map(|&it| module.as_const(it)).collect();
    let expected = eval::fold(&module.types, &mut module.constants, inst.op, inst.ty, &operands, 0).unwrap().value;
    passes::compute_in_32_bits(&mut module).unwrap();
    assert_eq!(module[first(&module)].op, Op::Return, "{operation}");
    let actual = module.as_number(module.operands_of(first(&module))[0]);
    assert_eq!(actual, module.constants.as_number(expected), "{operation}");
}

#[test]
fn code_whose_results_go_nowhere_is_removed() {
    let text = "
        global @g: private f32
        fn @main(%c: bool) {
          %unread: ptr<function, f32> = var
          %read: ptr<function, f32> = var
          %0: f32 = load @g
          if %c { store %unread, %0 }
          %1: f32 = if %c { yield 1f32 } else { yield 2f32 }
          if %c { store %read, %1 }
          %2: f32 = load %read
          store @g, %2
        }";
    check(
        passes::remove_dead_code,
        text,
        expect![[r#"
        global @g: private f32

        fn @main(%c: bool) {
          %read: ptr<function, f32> = var
          %0: f32 = if %c {
            yield 1f32
          } else {
            yield 2f32
          }
          if %c {
            store %read, %0
          }
          %1: f32 = load %read
          store @g, %1
        }
    "#]],
    );
}

#[test]
fn a_demoted_invocation_copies_nothing_out_to_a_buffer() {
    let text = "
        struct $Block [block] {
          count: u32
        }
        layout &0 = plain [size = 4, align = 4]
        layout &1 = struct(0: &0) [size = 4, align = 4]
        global @block: storage $Block [layout = &1]
        fn @f(%x: ptr<function, u32> [out]) {
          store %x, 7u32
        }
        fn @main() {
          demote
          %count: ptr<storage, u32> = access @block, 0i32
          call @f(%count)
        }
        entry frag \"main\" = @main";
    check(
        passes::defer_demotes,
        text,
        expect![[r#"
        struct $Block [block] {
          count: u32
        }

        layout &0 = plain [size = 4, align = 4]
        layout &1 = struct(0: &0) [size = 4, align = 4]

        global @block: storage $Block [layout = &1]
        global @is_discarded: private bool = false

        fn @f(%x: ptr<function, u32> [out]) {
          store %x, 7u32
        }

        fn @main() {
          store @is_discarded, true
          %count: ptr<storage, u32> = access @block, 0i32
          %0: ptr<function, u32> = var
          call @f(%0)
          %1: u32 = load %0
          %2: bool = load @is_discarded
          %3: bool = not %2
          if %3 {
            store %count, %1
          }
          %4: bool = load @is_discarded
          if %4 {
            discard
          }
        }

        entry frag "main" = @main
    "#]],
    );
}
