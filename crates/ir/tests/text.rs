//! The text form: what survives a round trip, what mistakes are told, and what the index learns.

use expect_test::expect;
use shadewright_base::{Diagnostics, Index, Span, limits};
use shadewright_ir::text::{PrintOptions, parse, print};
use shadewright_ir::{Builder, Function, Global, Module, Number, Op, Scalar, Space, Type, verify};

const EVERYTHING: &str = include_str!("text/everything.swir");

/// The module, and its diagnostics with their places and fixes.
fn read(text: &str) -> (Module, String) {
    let (mut module, mut diagnostics) = (Module::default(), Diagnostics::default());
    parse("a.swir", text, &mut module, &mut diagnostics, None);
    if !diagnostics.has_errors() {
        verify(&module, &mut diagnostics);
    }
    let lines = diagnostics.as_slice().iter().map(|error| {
        let at = module.sources.position(error.span).unwrap();
        let fix = error.fix.as_ref().map_or(String::new(), |fix| format!("; {}", fix.message));
        format!("{}:{}: {}{fix}\n", at.line, at.column, error.message)
    });
    let errors = lines.collect();
    (module, errors)
}

fn sound(text: &str) -> Module {
    let (module, errors) = read(text);
    assert_eq!(errors, "");
    module
}

fn plain(module: &Module) -> String {
    print(module, &PrintOptions::default())
}

fn errors(text: &str) -> String {
    read(text).1
}

#[test]
fn all_that_a_module_holds_is_printed_as_it_was_read() {
    assert_eq!(plain(&sound(EVERYTHING)), EVERYTHING);
}

#[test]
fn the_example_in_the_manual_is_sound_and_as_the_printer_writes_it() {
    let manual = include_str!("../../../docs/ir.md");
    let example = manual.split_once("```swir\n").unwrap().1.split_once("```").unwrap().0;
    assert_eq!(plain(&sound(example)), example);
}

#[test]
fn marks_line_ends_and_comments_make_no_difference() {
    for line_end in ["\r\n", "\r", " // a \"comment\" {\n\n"] {
        let saved = format!("\u{feff}// first\n{}", EVERYTHING.replace('\n', line_end).replace("  ", "\t"));
        assert_eq!(plain(&sound(&saved)), EVERYTHING);
    }
}

#[test]
fn declarations_may_come_in_any_order_and_nothing_is_folded() {
    let text = "swir 1
        entry comp \"main\" = @main [workgroup_size = (%n, 1u32,
                                                       1u32)]
        fn @main() { %three: i32 = add 1i32, 2i32
            call @later() }
        %outer: $Outer = let zero<$Outer>
        global @g: private $Outer = %outer
        struct $Outer { inner: $Inner, other: u8 }
        struct $Inner { items: array<f32, %twice> }
        %twice: u32 = add %n, %n
        %n: u32 = spec_constant(0) 0x10u32
        fn @later() {}";
    expect![[r#"
        swir 1

        struct $Inner {
          items: array<f32, %twice>
        }

        struct $Outer {
          inner: $Inner
          other: u8
        }

        %n: u32 = spec_constant(0) 16u32
        %twice: u32 = add %n, %n
        %outer: $Outer = let zero<$Outer>

        global @g: private $Outer = %outer

        fn @main() {
          %three: i32 = add 1i32, 2i32
          call @later()
        }

        fn @later() {
        }

        entry comp "main" = @main [workgroup_size = (%n, 1u32, 1u32)]
    "#]]
    .assert_eq(&plain(&sound(text)));
}

#[test]
fn floats_keep_every_bit() {
    let singles = [0x8000_0000, 1, 0x7f7f_ffff, 0x7f80_0001, 0xffc1_2345, 0x3dcc_cccd, 0xff80_0000];
    let doubles = [1 << 63, 1, 0x7fef_ffff_ffff_ffff, 0x7ff0_0000_0000_0f64, 0x3fb9_9999_9999_999a];
    let mut module = Module::default();
    for (scalar, all) in
        [(Scalar::F16, (0..=0xffff).collect()), (Scalar::F32, singles.to_vec()), (Scalar::F64, doubles.to_vec())]
    {
        for bits in all {
            let initializer = Some(module.constants.number(Number { scalar, bits }).into());
            module
                .globals
                .push(Global { initializer, ..Global::new(None, Span::NONE, Type::scalar(scalar), Space::Private) });
        }
    }
    let numbers = |module: &Module| -> Vec<_> {
        module.globals.iter().map(|global| module.as_number(global.initializer.unwrap())).collect()
    };
    assert!(numbers(&sound(&plain(&module))) == numbers(&module));
}

#[test]
fn names_are_kept_exactly() {
    let names =
        [None, Some("a"), Some("a"), Some("a.1"), Some("0"), Some(""), None, Some("\0 \\\"\r\u{1f600}"), Some("fn")];
    let mut module = Module::default();
    for name in names {
        let name = name.map(|name| module.names.intern(name));
        module.globals.push(Global::new(name, Span::NONE, Type::F32, Space::Private));
    }
    let again = sound(&plain(&module));
    let read: Vec<_> = again.globals.iter().map(|global| global.name.map(|name| &again.names[name])).collect();
    assert_eq!(read, names);
}

#[test]
fn constants_that_share_parts_are_written_once() {
    let mut text = String::from("swir 1\nstruct $s0 { a: i32 }\nconst #0 = $s0(1)\n");
    for n in 1..60 {
        text += &format!("struct $s{n} {{ a: $s{0}, b: $s{0} }}\nconst #{n} = $s{n}(#{0}, #{0})\n", n - 1);
    }
    text += "global @g: private $s59 = #59";
    let printed = plain(&sound(&text));
    assert!(printed.len() < 2 * text.len());
    assert_eq!(plain(&sound(&printed)), printed);
}

#[test]
fn locations_carry_the_sources() {
    let mut module = Module::default();
    let main = module.sources.add_file("a.frag".into(), "#include \"b\"\n#line 9 \"c\"\ndiscard;".into(), Span::NONE);
    let start = module.sources.files[main.unwrap()].start;
    module.sources.renumber(main.unwrap(), 25, 9, Some("c"));
    module.sources.add_file("b".into(), "é".into(), Span::new(start, start + 12));
    let mut builder = Builder::new(&mut module);
    let open = builder.open();
    builder.span = Span::new(start + 25, start + 32);
    builder.push(Op::Discard, Type::VOID, &[], 0);
    let body = builder.close(open);
    module.functions.push(Function { body, ..Function::new(None, Span::NONE, Type::VOID) });

    let options = PrintOptions { locations: true };
    let text = print(&module, &options);
    expect![[r##"
        swir 1

        source 0 "a.frag" "#include \"b\"\n#line 9 \"c\"\ndiscard;" [lines = (25: 9 "c"), at = none]
        source 1 "b" "é" [at = 0:0:12]

        fn @0() [at = none] {
          discard [at = 0:25:32]
        }
    "##]]
    .assert_eq(&text);
    let again = sound(&text);
    assert_eq!(print(&again, &options), text);
    let span = again.origins.last().unwrap().span;
    assert_eq!(again.sources.text(span), Some("discard"));
    assert_eq!(again.sources.position(span).unwrap().to_string(), "c:9:1");

    let located = print(&sound(EVERYTHING), &options);
    assert_eq!(print(&sound(&located), &options), located);
    assert_eq!(plain(&sound(&located)), EVERYTHING);
}

#[test]
fn other_formats_and_versions_are_refused() {
    expect![[r#"
        1:1: this is not Shadewright's text IR
    "#]]
    .assert_eq(&errors(""));
    expect![[r#"
        1:1: this is not Shadewright's text IR
    "#]]
    .assert_eq(&errors("#version 450\n"));
    expect![[r#"
        1:6: this is version 2 of the text IR, and the newest known is 1
    "#]]
    .assert_eq(&errors("swir 2\nsource of all { new things"));
}

#[test]
fn each_mistake_is_told_once() {
    let text = r#"swir 1
strcut $A { a: f32 }
struct $B { b: $B }
struct $C {
  a: vec5<f32>
  b: array<ptr<function, f32>, 2>
}
global @follows: private $C
global @color: outptu f32
global @color: output f32
global @x: input f32 [locaton = 0]
global @y: input f32 [location = 0, location = 1]
global @z: private vec2<u8> = vec2<u8>(1, 256)
global @w: private vec2<f32> = vec2<f32>(1)
global @"\q": private f32 [at = 0:0:0]
%bad: f32 = add 1i32, 2i32
%worse: f32 = let %bad
fn @f(%count: i32) {
  %a: i32 = ad %count, 1i32
  %b: i32 = add %a, %a
  %c: i32 = add %cuont, 1i32
  %d: f32 = let 1.5
  %e: f32 = let 1e39f32
  if %nothing {
    unread
  }
  break ^out
  call @x()
  return; é
}
fn @open() {
fn @g() { loop bodyy { } }
"#;
    expect![[r#"
        2:1: `strcut` is not a kind of declaration; did you mean `struct`?
        3:16: `$B` is defined in terms of itself
        5:6: `vec5` is not a type; did you mean `vec2`?
        6:12: only an instruction or a parameter can have a pointer's type
        9:16: `outptu` is not an address space; did you mean `output`?
        10:8: `@color` is defined twice
        11:23: `locaton` is not an attribute that can stand here; did you mean `location`?
        12:37: `location` is given twice
        13:43: `256` is no value of type `u8`
        14:41: `vec2<f32>` has 2 parts
        15:10: unknown escape
        16:1: the result of this `add` is `i32`, not `f32`
        19:13: `ad` is not an operation
        21:17: `%cuont` is not defined here; did you mean `%count`?
        22:17: this number needs a type
        23:17: `1e39f32` is no value of type `f32`
        24:6: `%nothing` is not defined here
        27:9: `^out` is not defined here
        28:8: expected a function, found a global
        29:9: stray character `;`
        31:13: expected `}`
        32:16: `bodyy` is not a region that can come next; did you mean `body`?
    "#]]
    .assert_eq(&errors(text));
    expect![[r#"
        3:15: this is no range of characters in that source
    "#]]
    .assert_eq(&errors("swir 1\nsource 0 \"a\" \"é\"\nfn @f() [at = 0:0:1] {}"));
    expect![[r#"
        2:8: sources are numbered in order, so this one is 0
    "#]]
    .assert_eq(&errors("swir 1\nsource 1 \"a\" \"b\""));
}

#[test]
fn the_index_knows_definitions_uses_and_scopes() {
    let text = "swir 1
fn @f(%p: $S) { block ^b { %v: i32 = let %n
  break ^b }
  call @g() }
fn @g() {}
struct $S { m: array<f32, %n> }
%n: i32 = spec_constant(1) 2i32";
    let (mut module, mut diagnostics, mut index) = (Module::default(), Diagnostics::default(), Index::default());
    parse("a.swir", text, &mut module, &mut diagnostics, Some(&mut index));
    assert_eq!(diagnostics.as_slice(), []);
    let sources = &module.sources;
    let lines = index.definitions.entries().map(|(id, definition)| {
        let scope = sources.expanded(definition.scope).unwrap();
        let uses: Vec<_> = index.uses_of(sources, id).iter().map(|range| range.start).collect();
        let parent = definition.parent.map_or("-", |parent| &module.names[index.definitions[parent].name]);
        let (name, kind, detail) = (&module.names[definition.name], definition.kind, &definition.detail);
        format!("{name} {kind:?} in {parent}, {}..{}, used at {uses:?}: {detail}\n", scope.start, scope.end)
    });
    expect![[r#"
        @f Function in -, 0..152, used at []: fn @f(%p: $S)
        @g Function in -, 0..152, used at [71]: fn @g()
        $S Type in -, 0..152, used at [17]: struct $S
        %n Constant in -, 0..152, used at [48, 115]: %n: i32 = spec_constant(1) 2i32
        m Member in $S, 101..102, used at []: array<f32, %n>
        %p Parameter in @f, 13..77, used at []: $S
        ^b Local in @f, 29..63, used at [59]: block ^b
        %v Local in @f, 34..63, used at []: i32
    "#]]
    .assert_eq(&lines.collect::<String>());
}

#[test]
fn nesting_is_limited_and_long_chains_are_not() {
    let nested = |depth| format!("swir 1\nfn @f() {{\n{}{}}}", "if true {\n".repeat(depth), "}\n".repeat(depth));
    let deepest = plain(&sound(&nested(limits::CONTROL_FLOW_DEPTH)));
    assert!(deepest.len() < 200 * limits::CONTROL_FLOW_DEPTH);
    assert!(read(&nested(limits::CONTROL_FLOW_DEPTH + 1)).1.contains("nested more than 1000 deep"));

    let chain = |link: fn(usize, usize) -> String, last: &str| {
        read(&format!("swir 1\n{}{last}", (0..20_000).map(|n| link(n, n + 1) + "\n").collect::<String>())).1
    };
    assert_eq!(chain(|n, next| format!("%{n}: i32 = negate %{next}"), "%20000: i32 = let 1i32"), "");
    assert_eq!(chain(|n, next| format!("fn @{n}() {{ call @{next}() }}"), "fn @20000() {}"), "");
    let copies = chain(|n, _| format!("%{n}: array<i32, 60000> = insert(0) undefined<array<i32, 60000>>, {n}i32"), "");
    assert!(copies.contains("copy more than"));
    let too_deep = [
        chain(|n, next| format!("struct ${n} {{ a: ${next} }}"), "struct $20000 { a: i32 }"),
        chain(|n, next| format!("layout &{n} = array(4, &{next})"), "layout &20000 = plain"),
        read(&format!("swir 1\nglobal @g: private {}", "array<".repeat(20_000))).1,
    ];
    for errors in too_deep {
        assert!(errors.ends_with("nested more than 64 deep\n") && errors.lines().count() == 1, "{errors}");
    }
}

/// Cuts the file short, and drops or replaces a word of it, at every place.
#[test]
fn a_damaged_file_is_refused_or_survives_a_round_trip() {
    let words: Vec<&str> = EVERYTHING.split_inclusive([' ', '\n', '(', '<']).collect();
    let mut sound_ones = 0;
    for at in 0..words.len() {
        let (before, after) = (words[..at].concat(), words[at + 1..].concat());
        let replaced = [0, 7, 101].map(|step| if step == 0 { "" } else { words[(at * step + 3) % words.len()] });
        for text in replaced.map(|word| format!("{before}{word}{after}")).into_iter().chain([before]) {
            let (module, errors) = read(&text);
            if errors.is_empty() {
                let printed = plain(&module);
                assert_eq!(plain(&sound(&printed)), printed);
                sound_ones += 1;
            }
        }
    }
    assert!(sound_ones > 0);
}
