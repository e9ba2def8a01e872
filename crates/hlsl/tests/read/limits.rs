//! Deep and explosive input is refused with an error that names a limit, on a small stack.

use crate::diagnostics_of;

#[track_caller]
fn is_refused(top: String, body: &'static str) {
    let text = format!("{top} [numthreads(1, 1, 1)] void main() {{ {body} }}");
    let thread = std::thread::Builder::new().stack_size(2 << 20).spawn(move || diagnostics_of(&text));
    let found = thread.unwrap().join().unwrap();
    assert!(found.first().is_some_and(|first| first.message.contains("limit")), "{:?}", found.first());
}

#[test]
fn templates_that_never_end() {
    is_refused("template <typename T> struct Box { Box<Box<T> > inner; };".into(), "Box<int> box;");
    is_refused("template <int N> struct Up { static const int n = Up<N + 1>::n; };".into(), "Up<0>::n;");
    is_refused("template <int N> int climb() { return climb<N + 1>(); }".into(), "climb<0>();");
}

#[test]
fn nesting() {
    is_refused("namespace a { ".repeat(1000) + &"}".repeat(1000), "");
    is_refused("struct { ".repeat(1000) + &"} s;".repeat(1000), "");
    is_refused(format!("static int x = {}1;", "(int)".repeat(1000)), "");
    is_refused(format!("{}int{} x;", "vector<".repeat(300), " >".repeat(300)), "");
}

#[test]
fn values_that_double_with_each_struct() {
    let structs: String = (0..50).map(|level| format!("struct S{} {{ S{level} a, b; }};", level + 1)).collect();
    is_refused(format!("struct S0 {{ int x; }}; {structs}"), "(S50)1;");
}
