//! The optimizer on modules in the text IR: what it does, and what it must leave alone.

use expect_test::{Expect, expect};
use shadewright_base::Diagnostics;
use shadewright_ir::text::{PrintOptions, parse, print};
use shadewright_ir::{Module, verify};
use shadewright_passes::{Audience, optimize};

/// What every module starts with. The expected text leaves it out.
const INTERFACE: &str = "swir 1
global @n: input i32 [location = 0, flat]
global @x: input f32 [location = 1]
global @v: input vec4<f32> [location = 2]
global @count: output i32 [location = 0]
global @level: output f32 [location = 1]
global @color: output vec4<f32> [location = 2]
entry frag \"main\" = @main [variables = (@n, @x, @v, @count, @level, @color)]
";

#[track_caller]
fn check_for(audience: Audience, text: &str, expected: Expect) {
    let (mut module, mut diagnostics) = (Module::default(), Diagnostics::default());
    parse("test.swir", &format!("{INTERFACE}{text}"), &mut module, &mut diagnostics, None);
    assert_eq!(diagnostics.as_slice(), []);
    verify(&module, &mut diagnostics);
    assert_eq!(diagnostics.as_slice(), []);
    optimize(&mut module, audience).unwrap();
    verify(&module, &mut diagnostics);
    assert_eq!(diagnostics.as_slice(), []);
    let printed = print(&module, &PrintOptions::default());
    let functions = &printed[printed.find("fn @").unwrap()..printed.find("\nentry ").unwrap()];
    expected.assert_eq(functions);
}

#[track_caller]
fn check(text: &str, expected: Expect) {
    check_for(Audience::Driver, text, expected);
}

#[test]
fn constants_pass_through_calls_and_variables_and_decide_branches() {
    let text = "
        fn @pick(%key: i32, %result: ptr<function, i32> [out]) -> bool {
          %0: bool = less %key, 0i32
          if %0 {
            store %result, 0i32
            return false
          }
          %1: i32 = mul %key, 6i32
          store %result, %1
          return true
        }
        fn @main() {
          %picked: ptr<function, i32> = var
          %0: bool = call @pick(7i32, %picked)
          if %0 {
            %1: i32 = load %picked
            store @count, %1
          } else {
            discard
          }
        }";
    check(
        text,
        expect![[r#"
        fn @main() {
          store @count, 42i32
        }
    "#]],
    );
}

#[test]
fn an_early_return_leaves_only_the_inlined_code() {
    let text = "
        fn @first(%limit: i32) -> i32 {
          %i: ptr<function, i32> = var 0i32
          loop body {
            %0: i32 = load %i
            %1: bool = greater %0, %limit
            if %1 { return %0 }
            %2: i32 = add %0, 3i32
            store %i, %2
          }
          unreachable
        }
        fn @main() {
          %0: i32 = load @n
          %1: i32 = call @first(%0)
          store @count, %1
        }";
    check(
        text,
        expect![[r#"
        fn @main() {
          %limit: i32 = load @n
          %0: ptr<function, i32> = var
          block ^0 {
            %i: ptr<function, i32> = var 0i32
            loop body {
              %1: i32 = load %i
              %2: bool = greater %1, %limit
              if %2 {
                store %0, %1
                break ^0
              }
              %i.1: i32 = add %1, 3i32
              store %i, %i.1
            }
            unreachable
          }
          %3: i32 = load %0
          store @count, %3
        }
    "#]],
    );
}

#[test]
fn a_struct_is_split_but_not_an_array_that_is_indexed_at_run_time() {
    let text = "
        struct $S { scale: f32, unused: f32, table: array<f32, 2> }
        fn @main() {
          %s: ptr<function, $S> = var $S(2, 3, (4, 5))
          %0: f32 = load @x
          %1: ptr<function, f32> = access %s, 1i32
          store %1, %0
          %2: i32 = load @n
          %3: ptr<function, f32> = access %s, 2i32, %2
          %4: f32 = load %3
          %5: ptr<function, f32> = access %s, 0i32
          %6: f32 = load %5
          %7: f32 = mul %4, %6
          store @level, %7
        }";
    check(
        text,
        expect![[r#"
        fn @main() {
          %"s.table": ptr<function, array<f32, 2>> = var array<f32, 2>(4, 5)
          %0: i32 = load @n
          %1: ptr<function, f32> = access %"s.table", %0
          %2: f32 = load %1
          %3: f32 = mul %2, 2f32
          store @level, %3
        }
    "#]],
    );
}

#[test]
fn equal_values_are_shared_but_not_what_depends_on_other_invocations() {
    let text = "
        fn @main() {
          %0: f32 = load @x
          %1: f32 = sin %0
          %2: f32 = subgroup_add(reduce) %1
          %3: bool = less %2, 1f32
          if %3 {
            %4: f32 = load @x
            %5: f32 = sin %4
            %6: f32 = subgroup_add(reduce) %5
            store @level, %6
          }
        }";
    check(
        text,
        expect![[r#"
        fn @main() {
          %0: f32 = load @x
          %1: f32 = sin %0
          %2: f32 = subgroup_add(reduce) %1
          %3: bool = less %2, 1f32
          if %3 {
            %4: f32 = subgroup_add(reduce) %1
            store @level, %4
          }
        }
    "#]],
    );
}

#[test]
fn floats_keep_their_nans_their_zeros_and_their_order() {
    let text = "
        fn @main() {
          %x: f32 = load @x
          %0: f32 = mul %x, 0f32
          %1: f32 = add %x, 0f32
          %2: f32 = add %x, 1f32
          %3: f32 = add %2, 2f32
          %4: f32 = div 0f32, 0f32
          %5: vec4<f32> = construct %0, %1, %3, %4
          store @color, %5
          %6: bool = less %x, 1f32
          %7: bool = not %6
          %8: i32 = convert %7
          store @count, %8
        }";
    check(
        text,
        expect![[r#"
        fn @main() {
          %x: f32 = load @x
          %0: f32 = mul %x, 0f32
          %1: f32 = add %x, 0f32
          %2: f32 = add %x, 1f32
          %3: f32 = add %2, 2f32
          %4: f32 = div 0f32, 0f32
          %5: vec4<f32> = construct %0, %1, %3, %4
          store @color, %5
          %6: bool = less %x, 1f32
          %7: bool = not %6
          %8: i32 = convert %7
          store @count, %8
        }
    "#]],
    );
}

#[test]
fn integers_obey_the_laws_of_algebra_and_wrap() {
    let text = "
        fn @main() {
          %n: i32 = load @n
          %0: i32 = mul %n, 0i32
          %1: i32 = bit_or %0, %n
          %2: i32 = add %1, 2147483647i32
          %3: i32 = add %2, 2i32
          store @count, %3
        }";
    check(
        text,
        expect![[r#"
        fn @main() {
          %n: i32 = load @n
          %0: i32 = add %n, -2147483647i32
          store @count, %0
        }
    "#]],
    );
}

#[test]
fn what_is_precise_keeps_its_mark() {
    let text = "
        fn @square(%a: f32) -> f32 [precise] {
          %0: f32 = mul %a, %a
          return %0
        }
        fn @main() {
          %0: f32 = load @x
          %1: f32 = call @square(%0)
          %2: f32 = mul %1, 1f32 [precise]
          store @level, %2
        }";
    check(
        text,
        expect![[r#"
        fn @main() {
          %a: f32 = load @x
          %0: ptr<function, f32> = var [precise]
          %1: f32 = mul %a, %a
          store %0, %1
          %2: f32 = load %0
          %3: f32 = mul %2, 1f32 [precise]
          store @level, %3
        }
    "#]],
    );
}

#[test]
fn a_vector_that_is_filled_lane_by_lane_is_made_at_once() {
    let text = "
        fn @main() {
          %result: ptr<function, vec4<f32>> = var
          %0: vec4<f32> = load @v
          %1: vec2<f32> = swizzle(wz) %0
          store(xy) %result, %1
          %2: f32 = extract(1) %0
          %3: ptr<function, f32> = access %result, 2i32
          store %3, %2
          %4: ptr<function, f32> = access %result, 3i32
          store %4, %2
          %5: vec4<f32> = load %result
          store @color, %5
        }";
    check(
        text,
        expect![[r#"
        fn @main() {
          %0: vec4<f32> = load @v
          %result: vec4<f32> = swizzle(wzyy) %0
          store @color, %result
        }
    "#]],
    );
}

const SUM: &str = "
    fn @main() {
      %sum: ptr<function, f32> = var 1f32
      loop HINT init {
        %i: ptr<function, i32> = var 0i32
      } test {
        %0: i32 = load %i
        %1: bool = less %0, 2i32
        yield %1
      } body {
        %2: vec4<f32> = load @v
        %3: f32 = index %2, %0
        %4: f32 = load %sum
        %5: f32 = add %4, %3
        store %sum, %5
      } continuing {
        %6: i32 = add %0, 1i32
        store %i, %6
      }
      %7: f32 = load %sum
      store @level, %7
    }";

#[test]
fn only_a_loop_that_asks_is_unrolled() {
    check(
        &SUM.replace("HINT", "[unroll]"),
        expect![[r#"
        fn @main() {
          %0: vec4<f32> = load @v
          %1: f32 = extract(0) %0
          %sum: f32 = add 1f32, %1
          %2: f32 = extract(1) %0
          %sum.1: f32 = add %sum, %2
          store @level, %sum.1
        }
    "#]],
    );
    check(
        &SUM.replace("HINT", ""),
        expect![[r#"
        fn @main() {
          %sum: ptr<function, f32> = var 1f32
          loop init {
            %i: ptr<function, i32> = var 0i32
          } test {
            %0: i32 = load %i
            %1: bool = less %0, 2i32
            yield %1
          } body {
            %2: vec4<f32> = load @v
            %3: f32 = index %2, %0
            %4: f32 = load %sum
            %sum.1: f32 = add %4, %3
            store %sum, %sum.1
          } continuing {
            %i.1: i32 = add %0, 1i32
            store %i, %i.1
          }
          %5: f32 = load %sum
          store @level, %5
        }
    "#]],
    );
}

#[test]
fn a_cheap_branch_becomes_a_select_but_not_one_that_guards_a_division() {
    let text = "
        fn @main() {
          %n: i32 = load @n
          %0: bool = greater %n, 0i32
          %1: i32 = if %0 {
            %2: i32 = negate %n
            yield %2
          } else {
            yield 4i32
          }
          %3: i32 = if %0 {
            %4: i32 = div %1, %n
            yield %4
          } else {
            yield 5i32
          }
          store @count, %3
        }";
    check(
        text,
        expect![[r#"
        fn @main() {
          %n: i32 = load @n
          %0: bool = greater %n, 0i32
          %1: i32 = negate %n
          %2: i32 = select %0, %1, 4i32
          %3: i32 = if %0 {
            %4: i32 = div %2, %n
            yield %4
          } else {
            yield 5i32
          }
          store @count, %3
        }
    "#]],
    );
}

#[test]
fn a_specialization_constant_is_not_taken_for_its_default() {
    let text = "
        %on: bool = spec_constant(0) false
        fn @main() {
          %copy: ptr<function, bool> = var %on
          %0: bool = load %copy
          if %0 { discard }
        }";
    check(
        text,
        expect![[r#"
        fn @main() {
          if %on {
            discard
          }
        }
    "#]],
    );
}

#[test]
fn what_can_change_is_loaded_again() {
    let text = "
        fn @main() {
          %0: f32 = load @level
          store @level, 1f32
          %1: f32 = load @level
          %2: f32 = add %0, %1
          store @level, %2
        }";
    check(
        text,
        expect![[r#"
        fn @main() {
          %0: f32 = load @level
          store @level, 1f32
          %1: f32 = load @level
          %2: f32 = add %0, %1
          store @level, %2
        }
    "#]],
    );
}

#[test]
fn an_index_that_turns_out_to_be_past_the_end_does_not_become_a_constant() {
    let text = "
        fn @main() {
          %at: ptr<function, i32> = var 4i32
          %0: i32 = load @n
          %1: bool = equal %0, 9i32
          if %1 {
            %2: i32 = load %at
            %3: ptr<output, f32> = access @color, %2
            store %3, 1f32
          }
        }";
    check(
        text,
        expect![[r#"
        fn @main() {
          %0: i32 = load @n
          %1: bool = equal %0, 9i32
          if %1 {
            %2: ptr<function, i32> = var 4i32
            %3: i32 = load %2
            %4: ptr<output, f32> = access @color, %3
            store %4, 1f32
          }
        }
    "#]],
    );
}

#[test]
fn people_keep_their_functions_and_names() {
    let text = "
        fn @twice(%a: f32) -> f32 {
          %factor: ptr<function, f32> = var 2f32
          %unused: f32 = sin %a
          %0: f32 = load %factor
          %1: bool = less %0, 0f32
          if %1 { return 0f32 }
          %2: f32 = mul %a, %0
          return %2
        }
        fn @main() {
          %0: f32 = load @x
          %doubled: f32 = call @twice(%0)
          store @level, %doubled
        }";
    check_for(
        Audience::People,
        text,
        expect![[r#"
        fn @twice(%a: f32) -> f32 {
          %factor: f32 = let 2f32
          %0: f32 = mul %a, %factor
          return %0
        }

        fn @main() {
          %0: f32 = load @x
          %doubled: f32 = call @twice(%0)
          store @level, %doubled
        }
    "#]],
    );
}
