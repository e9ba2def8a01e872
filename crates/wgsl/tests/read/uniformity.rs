//! Uniformity analysis, and the filters that soften it.

use shadewright::Source;

use crate::{accepts, rejects};

fn compute(top: &str, body: &str) -> String {
    format!(
        "enable subgroups; {top} var<workgroup> w: u32; @group(0) @binding(0) var<uniform> u: u32;
        @compute @workgroup_size(8) fn main(@builtin(local_invocation_index) i: u32, @builtin(workgroup_id) g: vec3u) {{
            {}
        }}",
        body.replace("WAIT", "workgroupBarrier();")
    )
}

#[track_caller]
fn check(top: &str, uniform: &[&str], not_uniform: &[&str]) {
    uniform.iter().for_each(|body| accepts(&compute(top, body)));
    not_uniform.iter().for_each(|body| rejects(&compute(top, body), "uniform"));
}

#[test]
fn sources() {
    check(
        "override a = 1.0; override b = sin(a);",
        &["if u + g.x > 0 && b > 0 { WAIT }", "if workgroupUniformLoad(&w) > 0 { WAIT }"],
        &["if i > 0 { WAIT }", "if w > 0 { WAIT }", "_ = i > 0 && workgroupUniformLoad(&w) > 0;"],
    );
}

#[test]
fn control_flow_comes_together_again_unless_some_jump() {
    check(
        "",
        &[
            "if i > 0 { w = 1; } WAIT",
            "loop { if i > 0 { break; } } WAIT",
            "switch i { case 0 { break; } default {} } WAIT",
            "loop { WAIT if i > 0 { break; } break; }",
        ],
        &[
            "if i > 0 { return; } WAIT",
            "loop { WAIT if i > 0 { break; } }",
            "for (var j = 0u; j < u; j++) { switch i { case 0 { continue; } default {} } WAIT }",
            "while u > 0 { if i > 0 { return; } } WAIT",
        ],
    );
}

#[test]
fn variables_have_the_values_that_reach_them() {
    check(
        "",
        &[
            "var x = i; x = u; if x > 0 { WAIT }",
            "var x = u; if u > 0 { x = i; return; } if x > 0 { WAIT }",
            "var x = u; if u > 0 { x = i; } else if x > 0 { WAIT }",
            "var x = i; loop { x = u; if u > 0 { break; } x = i; } if x > 0 { WAIT }",
        ],
        &[
            "var x = 0; if i > 0 { x = 1; } if x > 0 { WAIT }",
            "var x = vec2(i); x.x = 0; x.y = 0; if x.x > 0 { WAIT }",
            "var x = u; for (var j = 0; j < 2; j++) { if x > 0 { WAIT } x = i; }",
            "var x = i; switch u { case 0 { break; } default { x = u; } } if x > 0 { WAIT }",
            "var x = u; loop { if u > 0 { x = i; continue; } x = u; continuing { break if x > 0; } } if x > 0 { WAIT }",
        ],
    );
}

#[test]
fn calls_carry_requirements_and_values() {
    let top = "fn first(a: u32, b: u32) -> u32 { return a; } fn wait_if(a: u32) { if a > 0 { workgroupBarrier(); } }
        fn put(p: ptr<function, u32>, a: u32) { *p = a; } fn wait_on(p: ptr<function, u32>) { wait_if(*p); }";
    check(
        top,
        &["wait_if(first(u, i));", "var x = i; put(&x, u); wait_on(&x);"],
        &["wait_if(first(i, u));", "if i > 0 { wait_if(0); }", "var x = u; put(&x, i); wait_on(&x);"],
    );
}

#[test]
fn a_subgroup_is_a_smaller_scope() {
    check(
        "",
        &["if subgroupAdd(u) > 0 { _ = subgroupElect(); }"],
        &["if subgroupAdd(u) > 0 { WAIT }", "_ = subgroupShuffleUp(u, i);"],
    );
}

#[test]
fn the_nearest_filter_decides() {
    let shader = |global, outer, inner| {
        format!("{global} @fragment fn f(@location(0) x: f32) {{ {outer} if x > 0 {inner} {{ _ = dpdx(x); }} }}")
    };
    let [off, error] = ["@diagnostic(off, derivative_uniformity)", "@diagnostic(error, derivative_uniformity)"];
    accepts(&shader("", off, ""));
    accepts(&shader("", error, off));
    rejects(&shader("diagnostic(off, derivative_uniformity);", "", error), "uniform control flow");
    let warned = shader("diagnostic(warning, derivative_uniformity);", "", "");
    assert_eq!(shadewright::check(&Source::new("test.wgsl", &warned)).unwrap().len(), 1);
    rejects(&compute("diagnostic(off, derivative_uniformity);", "if i > 0 { WAIT }"), "uniform control flow");
}
