//! A small input for each kind of fault that fuzzing has found.

use shadewright::Language;
use shadewright_hunt::{Rigor, withstand};

#[track_caller]
fn is_written(language: Language, input: &str) {
    assert!(withstand(language, input.as_bytes(), Rigor::Full), "refused: {input}");
}

#[test]
fn a_module_with_calls_may_have_no_entry_point() {
    is_written(Language::Ir, "swir 1\nfn @f() {\n}\nfn @g() {\ncall @f()\n}\n");
}
