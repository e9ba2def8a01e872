//! Legalization of modules in the text IR. What goes in need not be valid; what comes out is verified.

use expect_test::{Expect, expect};
use shadewright_base::Diagnostics;
use shadewright_ir::text::{PrintOptions, parse, print};
use shadewright_ir::{Global, Module, verify};
use shadewright_passes as passes;

/// What all cases share. It is left out of what is compared.
const HEAD: &str = "swir 1
struct $Words [block] {
  words: array<u32>
}
layout &0 = plain [size = 4, align = 4]
layout &1 = array(4, &0) [size = 0, align = 4]
layout &2 = struct(0: &1) [size = 0, align = 4]
global @a: handle image<d2, f32>
global @b: handle image<d2, f32>
global @many: handle array<image<d2, f32>, 8>
global @buffer: storage $Words [layout = &2]
global @n: private i32
global @out: private vec4<f32>
entry frag \"main\" = @main
";

/// In a case, `TEXTURE` is the type of a texture's alias, `FETCH(x)` reads the alias `x`, and `LAPS(bound)` opens a loop
/// over `%i`.
fn legalized(text: &str) -> Result<Module, Vec<String>> {
    let mut source = HEAD.to_owned();
    for (number, line) in text.lines().map(str::trim).enumerate() {
        let inside = |start| line.strip_prefix(start).and_then(|rest: &str| rest.strip_suffix(')'));
        source += &match (inside("FETCH("), inside("LAPS(")) {
            (Some(alias), _) => format!(
                "%{number}01: ptr<handle, image<d2, f32>> = deref {alias}
                %{number}02: image<d2, f32> = load %{number}01
                %{number}03: vec4<f32> = fetch(lod) %{number}02, vec2<i32>(0, 0), 0i32
                store @out, %{number}03\n"
            ),
            (_, Some(bound)) => format!(
                "loop ^laps init {{ %counter: ptr<function, i32> = var 0i32 }} test {{
                  %900: i32 = load %counter
                  %901: bool = less %900, {bound}
                  yield %901
                }} body {{
                  %i: i32 = load %counter\n"
            ),
            _ if line == "NEXT" => "} continuing {\n%902: i32 = add %i, 1i32\nstore %counter, %902\n}\n".into(),
            _ => line.replace("TEXTURE", "alias<ptr<handle, image<d2, f32>>>") + "\n",
        };
    }
    let (mut module, mut diagnostics) = (Module::default(), Diagnostics::default());
    parse("test.swir", &source, &mut module, &mut diagnostics, None);
    assert_eq!(diagnostics.as_slice(), []);
    passes::legalize(&mut module, &mut diagnostics);
    if diagnostics.has_errors() {
        return Err(diagnostics.into_vec().into_iter().map(|error| error.message).collect());
    }
    Ok(module)
}

#[track_caller]
fn assert_code(module: &Module, expected: Expect) {
    let mut diagnostics = Diagnostics::default();
    verify(module, &mut diagnostics);
    let text = print(module, &PrintOptions::default());
    assert_eq!(diagnostics.as_slice(), [], "{text}");
    let code = &text[text.find("\nfn ").unwrap() + 1..text.find("\nentry ").unwrap()];
    expected.assert_eq(&code.replace("image<d2, f32>", "T"));
}

#[track_caller]
fn check(text: &str, expected: Expect) {
    match legalized(text) {
        Ok(module) => assert_code(&module, expected),
        Err(errors) => expected.assert_eq(&errors.join("\n")),
    }
}

#[test]
fn a_function_is_copied_for_each_resource() {
    let text = "
        fn @read(%t: TEXTURE, %x: f32) {
          FETCH(%t)
        }
        fn @main() {
          %a: TEXTURE = alias @a
          %b: TEXTURE = alias @b
          call @read(%a, 1f32)
          call @read(%b, 2f32)
          call @read(%a, 3f32)
        }";
    check(
        text,
        expect![[r#"
        fn @read(%x: f32) {
          %0: T = load @a
          %1: vec4<f32> = fetch(lod) %0, vec2<i32>(0, 0), 0i32
          store @out, %1
        }

        fn @read.1(%x: f32) {
          %0: T = load @b
          %1: vec4<f32> = fetch(lod) %0, vec2<i32>(0, 0), 0i32
          store @out, %1
        }

        fn @main() {
          call @read(1f32)
          call @read.1(2f32)
          call @read(3f32)
        }
    "#]],
    );
}

#[test]
fn structs_keep_their_data_through_statics_results_and_out_parameters() {
    let text = "
        struct $Material { texture: TEXTURE, tint: vec4<f32> }
        global @current: private $Material
        fn @make(%tint: vec4<f32>) -> $Material {
          %b: TEXTURE = alias @b
          %0: $Material = construct %b, %tint
          return %0
        }
        fn @get(%into: ptr<function, $Material> [out]) {
          %0: $Material = load @current
          store %into, %0
        }
        fn @start() {
          %0: $Material = call @make(vec4<f32>(1, 2, 3, 4))
          store @current, %0
        }
        fn @main() {
          %m: ptr<function, $Material> = var
          call @get(%m)
          %0: ptr<function, vec4<f32>> = access %m, 1i32
          %1: vec4<f32> = load %0
          store @out, %1
          %2: $Material = load %m
          %3: TEXTURE = extract(0) %2
          FETCH(%3)
        }
        setup @start";
    check(
        text,
        expect![[r#"
        fn @make(%tint: vec4<f32>) -> $Material.1 {
          %0: $Material.1 = construct %tint
          return %0
        }

        fn @get(%into: ptr<function, $Material.1> [out]) {
          %0: $Material.1 = load @current
          store %into, %0
        }

        fn @start() {
          %0: $Material.1 = call @make(vec4<f32>(1, 2, 3, 4))
          store @current, %0
        }

        fn @main() {
          %m: ptr<function, $Material.1> = var
          call @get(%m)
          %0: ptr<function, vec4<f32>> = access %m, 0i32
          %1: vec4<f32> = load %0
          store @out, %1
          %2: T = load @b
          %3: vec4<f32> = fetch(lod) %2, vec2<i32>(0, 0), 0i32
          store @out, %3
        }

        setup @start
    "#]],
    );
}

#[test]
fn elements_of_one_array_merge_into_an_index() {
    let text = "
        fn @pick(%c: bool, %i: i32) -> TEXTURE {
          if %c {
            %0: i32 = let %i [non_uniform]
            %1: ptr<handle, image<d2, f32>> = access @many, %0
            %2: TEXTURE = alias %1
            return %2
          }
          %3: ptr<handle, image<d2, f32>> = access @many, 7i32
          %4: TEXTURE = alias %3
          return %4
        }
        fn @main() {
          %n: i32 = load @n
          %0: bool = less %n, 4i32
          %t: TEXTURE = call @pick(%0, %n)
          FETCH(%t)
        }";
    check(
        text,
        expect![[r#"
        fn @pick(%c: bool, %i: i32) -> u32 {
          if %c {
            %0: i32 = let %i [non_uniform]
            %1: u32 = convert %0
            return %1
          }
          return 7u32
        }

        fn @main() {
          %n: i32 = load @n
          %0: bool = less %n, 4i32
          %t: u32 = call @pick(%0, %n)
          %1: u32 = let %t [non_uniform]
          %2: ptr<handle, T> = access @many, %1
          %3: T = load %2
          %4: vec4<f32> = fetch(lod) %3, vec2<i32>(0, 0), 0i32
          store @out, %4
        }
    "#]],
    );
}

#[test]
fn an_alias_of_an_array_takes_the_real_type_and_counts_through_dimensions() {
    let text = "
        global @grid: handle array<array<image<d2, f32, depth>, 3>, 2>
        fn @main() {
          %n: i32 = load @n
          %0: ptr<handle, array<image<d2, f32, depth>, 3>> = access @grid, 1i32
          %row: alias<ptr<handle, array<image<d2, f32>, 3>>> = alias %0
          %1: ptr<handle, array<image<d2, f32>, 3>> = deref %row
          %2: ptr<handle, image<d2, f32>> = access %1, %n
          %t: TEXTURE = alias %2
          FETCH(%t)
        }";
    check(
        text,
        expect![[r#"
        fn @main() {
          %n: i32 = load @n
          %0: u32 = convert %n
          %1: u32 = add 3u32, %0
          %2: u32 = rem %1, 3u32
          %3: u32 = div %1, 3u32
          %4: ptr<handle, image<d2, f32, depth>> = access @grid, %3, %2
          %5: image<d2, f32, depth> = load %4
          %6: vec4<f32> = fetch(lod) %5, vec2<i32>(0, 0), 0i32
          store @out, %6
        }
    "#]],
    );
}

const CHOICE: &str = "
    fn @read(%first: bool) {
      %a: TEXTURE = alias @a
      %b: TEXTURE = alias @b
      %t: ptr<function, TEXTURE> = var %a
      if %first { } else { store %t, %b }
      %0: TEXTURE = load %t
      FETCH(%0)
    }";

#[test]
fn a_choice_is_folded_if_it_is_constant_and_refused_if_not() {
    check(
        &format!("{CHOICE}\nfn @main() {{ call @read(false) }}"),
        expect![[r#"
        fn @read() {
          %0: T = load @b
          %1: vec4<f32> = fetch(lod) %0, vec2<i32>(0, 0), 0i32
          store @out, %1
        }

        fn @main() {
          call @read()
        }
    "#]],
    );
    let main = "fn @main() {\n%0: i32 = load @n\n%1: bool = less %0, 1i32\ncall @read(%1)\n}";
    check(
        &format!("{CHOICE}\n{main}"),
        expect!["this may be `a` or `b`, but a shader cannot choose between resources as it runs"],
    );
}

#[test]
fn an_unset_alias_is_refused_only_where_it_is_used() {
    let read = "fn @read(%t: TEXTURE, %is_set: bool) {\nif %is_set {\nFETCH(%t)\n}\n}\n";
    check(
        &format!("{read}fn @main() {{ call @read(undefined<TEXTURE>, false) }}"),
        expect![[r#"
        fn @read() {
        }

        fn @main() {
          call @read()
        }
    "#]],
    );
    check(
        &format!("{read}fn @main() {{ call @read(zero<TEXTURE>, true) }}"),
        expect!["no resource has been assigned to this"],
    );
}

#[test]
fn an_unset_alias_may_be_read_if_nothing_uses_the_result() {
    let text = "
        fn @main() {
          %0: ptr<storage, $Words> = deref undefined<alias<ptr<storage, $Words>>>
          %1: ptr<storage, u32> = access %0, 0i32, 3i32
          %2: u32 = load %1
          %unread: ptr<function, u32> = var %2
        }";
    check(text, expect!["fn @main() {\n}\n"]);
}

#[test]
fn a_loop_is_unrolled_only_if_that_settles_something() {
    let text = |bound: &str, second: &str| {
        format!(
            "fn @main() {{
              %n: i32 = load @n
              %a: TEXTURE = alias @a
              %b: TEXTURE = alias {second}
              %0: array<TEXTURE, 2> = construct %a, %b
              LAPS({bound})
                %t: TEXTURE = index %0, %i
                FETCH(%t)
              NEXT
            }}"
        )
    };
    check(
        &text("2i32", "@b"),
        expect![[r#"
        fn @main() {
          %0: T = load @a
          %1: vec4<f32> = fetch(lod) %0, vec2<i32>(0, 0), 0i32
          store @out, %1
          %2: T = load @b
          %3: vec4<f32> = fetch(lod) %2, vec2<i32>(0, 0), 0i32
          store @out, %3
        }
    "#]],
    );
    check(
        &text("2i32", "@a"),
        expect![[r#"
        fn @main() {
          loop init {
            %counter: ptr<function, i32> = var 0i32
          } test {
            %0: i32 = load %counter
            %1: bool = less %0, 2i32
            yield %1
          } body {
            %i: i32 = load %counter
            %2: T = load @a
            %3: vec4<f32> = fetch(lod) %2, vec2<i32>(0, 0), 0i32
            store @out, %3
          } continuing {
            %4: i32 = add %i, 1i32
            store %counter, %4
          }
        }
    "#]],
    );
    check(
        &text("%n", "@b"),
        expect!["this may be `a` or `b`, but a shader cannot choose between resources as it runs"],
    );
}

#[test]
fn what_a_later_lap_assigns_is_seen_at_the_top() {
    let text = "
        fn @main() {
          %n: i32 = load @n
          %a: TEXTURE = alias @a
          %b: TEXTURE = alias @b
          %t: ptr<function, TEXTURE> = var %a
          LAPS(%n)
            %0: TEXTURE = load %t
            FETCH(%0)
            store %t, %b
          NEXT
        }";
    check(text, expect!["this may be `a` or `b`, but a shader cannot choose between resources as it runs"]);
}

const TAP: &str = "
    fn @tap(%offset: vec2<i32>, %level: i32) {
      %0: image<d2, f32> = load @a
      %1: vec4<f32> = fetch(lod, offset) %0, vec2<i32>(0, 0), %level, %offset
      store @out, %1
    }";

#[test]
fn offsets_become_constant_and_unrolled_laps_keep_their_exits() {
    let main = "
        global @table: private array<i32, 3> = array<i32, 3>(-1, 0, 5)
        fn @main() {
          LAPS(3i32)
            %0: bool = equal %i, 1i32
            if %0 { continue ^laps }
            %n: i32 = load @n
            %1: bool = equal %n, %i
            if %1 { continue ^laps }
            %2: ptr<private, i32> = access @table, %i
            %3: i32 = load %2
            %offset: ptr<function, vec2<i32>> = var
            store(x) %offset, %3
            store(y) %offset, %i
            %4: vec2<i32> = load %offset
            call @tap(%4, %i)
            %5: bool = less %n, 0i32
            if %5 { break ^laps }
          NEXT
        }";
    check(
        &format!("{TAP}{main}"),
        expect![[r#"
            fn @tap(%level: i32) {
              %0: T = load @a
              %1: vec4<f32> = fetch(lod, offset) %0, vec2<i32>(0, 0), %level, vec2<i32>(-1, 0)
              store @out, %1
            }

            fn @tap.1(%level: i32) {
              %0: T = load @a
              %1: vec4<f32> = fetch(lod, offset) %0, vec2<i32>(0, 0), %level, vec2<i32>(5, 2)
              store @out, %1
            }

            fn @main() {
              block ^0 {
                %n: i32 = load @n
                %0: bool = equal %n, 0i32
                block ^1 {
                  if %0 {
                    break ^1
                  }
                  call @tap(0i32)
                  %1: bool = less %n, 0i32
                  if %1 {
                    break ^0
                  }
                }
                %n.1: i32 = load @n
                %2: bool = equal %n.1, 2i32
                block ^2 {
                  if %2 {
                    break ^2
                  }
                  call @tap.1(2i32)
                  %3: bool = less %n.1, 0i32
                  if %3 {
                    break ^0
                  }
                }
              }
            }
        "#]],
    );
}

#[test]
fn offsets_may_be_specialized_but_not_dynamic() {
    let main = |x| format!("{TAP}\n%s: i32 = spec_constant(0) 1i32\nfn @main() {{\n%n: i32 = load @n\n{x}\n}}");
    check(
        &main("%0: vec2<i32> = construct %s, 2i32\ncall @tap(%0, 0i32)"),
        expect![[r#"
        fn @tap(%level: i32) {
          %2: T = load @a
          %3: vec4<f32> = fetch(lod, offset) %2, vec2<i32>(0, 0), %level, %1
          store @out, %3
        }

        fn @main() {
          call @tap(0i32)
        }
    "#]],
    );
    check(
        &main("%0: vec2<i32> = construct %n, 2i32\ncall @tap(%0, 0i32)"),
        expect!["a texel offset must be known when the shader is compiled"],
    );
}

#[test]
fn a_known_switch_takes_one_way() {
    let text = "
        fn @main() {
          %a: TEXTURE = alias @a
          %b: TEXTURE = alias @b
          %t: ptr<function, TEXTURE> = var
          %mode: ptr<function, i32> = var 2i32
          %0: i32 = load %mode
          switch %0 {
            case 1i32 { store %t, %a }
            case 2i32 {
              store %t, %a
              fallthrough
            }
            case default { store %t, %b }
          }
          %1: TEXTURE = load %t
          FETCH(%1)
        }";
    check(
        text,
        expect![[r#"
        fn @main() {
          switch 2i32 {
            case 1i32 {
            }
            case 2i32 {
              fallthrough
            }
            case default {
            }
          }
          %0: T = load @b
          %1: vec4<f32> = fetch(lod) %0, vec2<i32>(0, 0), 0i32
          store @out, %1
        }
    "#]],
    );
}

#[test]
fn an_atomic_gets_the_callers_place() {
    let text = |place: &str| {
        format!(
            "fn @count(%x: ptr<function, u32> [inout]) {{
              %0: u32 = atomic_add %x, 1u32, 1u32, 0u32
            }}
            fn @relay(%x: ptr<function, u32> [inout]) {{ call @count(%x) }}
            fn @main() {{
              %n: i32 = load @n
              %0: {place}
              call @relay(%0)
            }}"
        )
    };
    check(
        &text("ptr<storage, u32> = access @buffer, 0i32, %n"),
        expect![[r#"
        fn @count(%x: i32) {
          %0: ptr<storage, u32> = access @buffer, 0i32, %x
          %1: u32 = atomic_add %0, 1u32, 1u32, 0u32
        }

        fn @relay(%x: i32) {
          call @count(%x)
        }

        fn @main() {
          %n: i32 = load @n
          call @relay(%n)
        }
    "#]],
    );
    check(
        &text("ptr<function, u32> = var"),
        expect!["an atomic operation needs a place in shared memory, a buffer or an image"],
    );
}

#[test]
fn an_interpolation_finds_its_input() {
    let text = |second: &str| {
        format!(
            "struct $In {{ uv: vec2<f32>, w: f32 }}
            global @uv: input vec2<f32> [location = 0]
            fn @shade(%in: $In) {{
              %0: vec2<f32> = extract(0) %in
              %1: vec2<f32> = interpolate_at_centroid %0
              %2: f32 = extract(1) %in
              %3: f32 = interpolate_at_sample %2, 1i32
              %4: vec4<f32> = construct %1, %3, %3
              store @out, %4
            }}
            fn @main() {{
              %0: vec2<f32> = load @uv
              %1: f32 = {second} %0
              %2: $In = construct %0, %1
              call @shade(%2)
            }}"
        )
    };
    let mut module = legalized(&text("extract(1)")).unwrap();
    module.entry_points[0].variables.extend(module.globals.ids().last());
    assert_code(
        &module,
        expect![[r#"
        fn @shade(%in: $In) {
          %0: vec2<f32> = interpolate_at_centroid @uv
          %1: ptr<input, f32> = access @uv, 1i32
          %2: f32 = interpolate_at_sample %1, 1i32
          %3: vec4<f32> = construct %0, %2, %2
          store @out, %3
        }

        fn @main() {
          %0: vec2<f32> = load @uv
          %1: f32 = extract(1) %0
          %2: $In = construct %0, %1
          call @shade(%2)
        }
    "#]],
    );
    check(&text("length"), expect!["only an input of the shader, unchanged, can be interpolated"]);
}

#[test]
fn each_call_that_makes_a_ray_query_has_its_own() {
    let text = "
        fn @make() -> alias<ptr<function, ray_query>> {
          %query: ptr<function, ray_query> = var
          %0: alias<ptr<function, ray_query>> = alias %query
          return %0
        }
        fn @go(%q: ptr<function, ray_query> [inout]) { %0: bool = ray_query_proceed %q }
        fn @main() {
          %0: alias<ptr<function, ray_query>> = call @make()
          %1: alias<ptr<function, ray_query>> = call @make()
          %2: ptr<function, ray_query> = deref %0
          %3: ptr<function, ray_query> = deref %1
          call @go(%2)
          call @go(%3)
        }";
    check(
        text,
        expect![[r#"
        fn @make() {
          return
        }

        fn @make.1() {
          return
        }

        fn @go(%q: ptr<function, ray_query> [pointer]) {
          %0: bool = ray_query_proceed %q
        }

        fn @main() {
          call @make()
          call @make.1()
          call @go(@query)
          call @go(@query.1)
        }
    "#]],
    );
}

#[test]
fn a_counter_travels_with_its_buffer() {
    let text = "
        struct $Counter [block] { count: i32 }
        layout &3 = struct(0: &0) [size = 4, align = 4]
        global @model: storage $Counter [layout = &3]
        fn @append(%to: alias<ptr<storage, $Words>>) {
          %0: ptr<storage, $Words> = deref %to
          %1: ptr<storage, i32> = buffer_counter %0
          %2: i32 = atomic_add %1, 1i32, 1u32, 0u32
        }
        fn @main() {
          %0: alias<ptr<storage, $Words>> = alias @buffer
          call @append(%0)
        }";
    let mut module = legalized(text).unwrap();
    let counter_of = |module: &mut Module, buffer| {
        let name = format!("{}_counter", &module.names[module.globals[buffer].name.unwrap()]);
        let counter = Global { name: Some(module.names.intern(&name)), ..module.globals.last().unwrap().clone() };
        module.globals.push(counter)
    };
    passes::bind_counters(&mut module, counter_of).unwrap();
    assert_code(
        &module,
        expect![[r#"
        fn @append() {
          %0: ptr<storage, i32> = access @buffer_counter, 0i32
          %1: i32 = atomic_add %0, 1i32, 1u32, 0u32
        }

        fn @main() {
          call @append()
        }
    "#]],
    );
}

#[test]
fn long_chains_of_calls_fit_the_stack_and_growth_is_bounded() {
    let mut chain = String::from("fn @f0(%t: TEXTURE) {\nFETCH(%t)\n}\n");
    (1..5000).for_each(|at| chain += &format!("fn @f{at}(%t: TEXTURE) {{ call @f{}(%t) }}\n", at - 1));
    chain += "fn @main() {\n%a: TEXTURE = alias @a\ncall @f4999(%a)\n}";
    assert_eq!(legalized(&chain).unwrap().functions.len(), 5001);

    // Each level doubles the number of offsets.
    let mut tree = format!("{TAP}\nfn @f0(%x: i32) {{\n%0: vec2<i32> = splat %x\ncall @tap(%0, 0i32)\n}}\n");
    for at in 1..30 {
        let calls = format!("call @f{0}(%0)\ncall @f{0}(%1)", at - 1);
        tree += &format!("fn @f{at}(%x: i32) {{\n%0: i32 = mul %x, 2i32\n%1: i32 = add %0, 1i32\n{calls}\n}}\n");
    }
    check(
        &(tree + "fn @main() { call @f29(0i32) }"),
        expect![[r#"
        a texel offset must be known when the shader is compiled
        settling this shader's resources and constants takes more than 2000000 steps"#]],
    );
}
