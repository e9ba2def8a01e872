//! Absurd input is refused, and large input fits the 2 MiB stack of a test's thread.

use shadewright::{Source, Target};
use shadewright_base::limits;

use crate::{accepts, errors};

fn in_main(body: &str) -> String {
    format!(
        "var<workgroup> a: array<i32, 4>; @compute @workgroup_size(1) fn main() {{ var x = a[0]; {body} workgroupBarrier(); }}"
    )
}

fn nested(opening: &str, core: &str, closing: &str, depth: usize) -> String {
    [opening.repeat(depth), core.into(), closing.repeat(depth)].concat()
}

fn shapes(depth: usize) -> Vec<String> {
    let values = [("(", ")"), ("abs(", ")"), ("a[", "]"), ("~", ""), ("x * 2 + (", ")")];
    let values = values.map(|(opening, closing)| format!("x = {};", nested(opening, "x", closing, depth)));
    let bodies = ["{", "if x > 0 {", "while x > 0 {", "switch x { default {"];
    let bodies = bodies.map(|opening| nested(opening, "x++;", &"}".repeat(opening.matches('{').count()), depth));
    values.iter().chain(&bodies).map(|body| in_main(body)).collect()
}

#[test]
fn nesting_up_to_the_limit_compiles() {
    for text in shapes(limits::NESTING - 4) {
        assert!(shadewright::compile(&Source::new("test.wgsl", &text), &Target::spirv()).is_ok());
    }
}

#[test]
fn nesting_past_it_is_refused_once() {
    for text in shapes(20_000) {
        assert_eq!(errors(&text), ["this is nested more than 200 deep, which is the limit"]);
    }
}

#[test]
fn chains_take_no_stack() {
    accepts(&in_main(&format!("x = x{};", " + x".repeat(20_000))));
    accepts(&in_main(&format!("{} {{}}", "if x == 1 { x++; } else ".repeat(700))));
    let backwards: String = (0..20_000).map(|n| format!("const c{n} = c{} + 1;", n + 1)).collect();
    accepts(&format!("{backwards} const c20000 = 0; const_assert c0 == 20000;"));
}

#[test]
fn types_that_double_are_refused() {
    let structs: String = (0..40).map(|n| format!("struct S{} {{ a: S{n}, b: S{n} }}", n + 1)).collect();
    assert!(errors(&format!("struct S0 {{ x: i32 }} {structs}"))[0].contains("32 bits"));
    let arrays: String = (0..40).map(|n| format!("const a{} = array(a{n}, a{n});", n + 1)).collect();
    assert!(errors(&format!("const a0 = 1; {arrays}"))[0].contains("which is the limit"));
}

#[test]
fn every_prefix_and_every_gap_of_a_shader_gets_an_answer() {
    let text = "enable f16; struct S { @location(0) a: vec2<f32>, } @group(0) @binding(0) var<storage> b: array<u32>;
        @fragment fn f(s: S) -> @location(0) vec4h { var i = b[0]; loop { switch i { case 1, default: { i++; } }
        continuing { break if i > 2 && s.a.x < 1; } } for (let p = &i; *p < 3; i += 1) {} return vec4(1h); }";
    accepts(text);
    for at in 1..text.len() {
        // A cut is sound only between declarations, and a gap seldom.
        let is_whole = errors(&text[..at]).is_empty();
        assert!(!is_whole || text[..at].trim_end().ends_with([';', '}']), "{}", &text[..at]);
        assert!(errors(&[&text[..at - 1], &text[at..]].concat()).len() < 8, "with a gap at {at}");
    }
}
