//! Input at each limit compiles on a small stack, and input past it is refused with one error that names the limit.

use shadewright::Target;
use shadewright_base::limits;

use crate::{diagnostics_of, run};

/// Rust's default for a thread, and what the manual promises.
const STACK: usize = 2 << 20;

fn on_a_small_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(STACK).spawn(test).unwrap().join().unwrap();
}

#[track_caller]
fn assert_refused(text: &str, limit: usize) {
    let messages: Vec<_> = diagnostics_of("comp", text).into_iter().map(|found| found.message).collect();
    let is_named = matches!(&messages[..], [only] if only.contains(&limit.to_string()));
    assert!(is_named, "{:?} for {}", &messages[..messages.len().min(3)], &text[..text.len().min(200)]);
}

#[track_caller]
fn assert_accepted(text: &str) {
    if let Err(error) = run("comp", text, &Target::spirv()) {
        panic!("{} for {}", error.diagnostics()[0].message, &text[..text.len().min(200)]);
    }
}

fn listed(count: usize, separator: &str, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(separator)
}

fn in_main(body: &str) -> String {
    format!("int x, a[2]; bool b; vec2 v; int f(int i) {{ return i; }} void main() {{ {body} }}")
}

#[test]
fn nesting() {
    let shapes = [
        ("x = ", "(", "x", ")", ";"),
        ("x = ", "- ", "x", "", ";"),
        ("x = ", "f(", "x", ")", ";"),
        ("x = ", "max(x, ", "x", ")", ";"),
        ("x = ", "int(", "x", ")", ";"),
        ("x = ", "a[", "x", "]", ";"),
        ("x = ", "b ? x : ", "x", "", ";"),
        ("", "x += ", "x", "", ";"),
        ("v = ", "", "v", ".yx", ";"),
        ("", "{", "x++;", "}", ""),
        ("", "if (b) ", "x++;", "", ""),
        ("", "for (;b;) ", "x++;", "", ""),
        ("", "do ", "x++;", " while (b);", ""),
        ("", "switch (x) { default: ", "x++;", "}", ""),
    ];
    on_a_small_stack(move || {
        for (before, open, core, close, after) in shapes {
            let text = |depth| in_main(&format!("{before}{}{core}{}{after}", open.repeat(depth), close.repeat(depth)));
            assert_accepted(&text(limits::NESTING - 4));
            assert_refused(&text(limits::NESTING + 1), limits::NESTING);
            assert_refused(&text(20_000), limits::NESTING);
        }
    });
}

#[test]
fn nesting_in_declarations() {
    on_a_small_stack(|| {
        let depth = 20_000;
        assert_refused(&format!("int a[1] = {}1{};", "{".repeat(depth), "}".repeat(depth)), limits::NESTING);
        assert_refused(&format!("{}int i;{}", "struct S { ".repeat(depth), "} s;".repeat(depth)), limits::NESTING);
    });
}

#[test]
fn chains_of_operators_have_no_limit() {
    on_a_small_stack(|| {
        for (first, link) in [("x = x", " + x"), ("b = b", " && b"), ("x++", ", x++")] {
            assert_accepted(&in_main(&format!("{first}{};", link.repeat(10_000))));
        }
    });
}

#[test]
fn control_flow() {
    on_a_small_stack(|| {
        let chain = |arms| listed(arms, " else ", |arm| format!("if (x == {arm}) x++;"));
        assert_accepted(&in_main(&chain(limits::CONTROL_FLOW_DEPTH - 1)));
        assert_refused(&in_main(&chain(limits::CONTROL_FLOW_DEPTH + 1)), limits::CONTROL_FLOW_DEPTH);
        let half = chain(limits::CONTROL_FLOW_DEPTH / 2 + 1);
        assert_refused(&in_main(&format!("{half} else {{ {half} }}")), limits::CONTROL_FLOW_DEPTH);
    });
}

#[test]
fn types_inside_types() {
    on_a_small_stack(|| {
        let limit = limits::TYPE_DEPTH as usize;
        let arrays = |depth| format!("int a{}; void main() {{ a == a; }}", "[1]".repeat(depth));
        let structs = |depth| {
            let rest = listed(depth - 1, " ", |level| format!("struct S{} {{ S{level} s; }};", level + 1));
            format!("struct S0 {{ int i; }}; {rest} void main() {{ S{} s; s == s; }}", depth - 1)
        };
        for text in [&arrays as &dyn Fn(usize) -> String, &structs] {
            assert_accepted(&text(limit));
            assert_refused(&text(limit + 1), limit);
        }
    });
}

#[test]
fn lengths_of_lists() {
    let members =
        |count| format!("struct S {{ int {}; }} s; void main() {{}}", listed(count, ",", |n| format!("m{n}")));
    let parameters = |count| format!("void f({}) {{}} void main() {{}}", listed(count, ",", |n| format!("int p{n}")));
    let labels = |count| in_main(&format!("switch (x) {{ {} break; }}", listed(count, " ", |n| format!("case {n}:"))));
    let elements = |count| in_main(&format!("int list[] = {{ {} }};", "1,".repeat(count)));
    let overloads = |count| listed(count, " ", |n| format!("void f(int a[{n} + 1]) {{}}")) + "void main() {}";
    for (text, limit) in [
        (&members as &dyn Fn(usize) -> String, limits::MEMBERS),
        (&parameters, limits::PARAMETERS),
        (&overloads, limits::OVERLOADS),
        (&labels, limits::SWITCH_CASES),
        (&elements, limits::ELEMENTS),
    ] {
        assert_accepted(&text(limit));
        assert_refused(&text(limit + 1), limit);
    }
}

#[test]
fn values_that_are_handled_as_a_whole() {
    let limit = limits::VALUE_SCALARS as usize;
    assert_refused(&format!("int a[{}]; void main() {{ a == a; }}", limit + 1), limit);
    for statement in ["copy = big", "big = copy", "int[][](copy)"] {
        let globals = "buffer B { int big[1 << 20]; }; int copy[1 << 20];";
        assert_refused(&format!("{globals} void main() {{ {statement}; }}"), limit);
    }
}

#[test]
fn errors() {
    let found = diagnostics_of("comp", &in_main(&"x = true;".repeat(10_000)));
    assert_eq!(found.len(), limits::DIAGNOSTICS + 1);
}
