//! A small input for each kind of fault that fuzzing has found.

use shadewright::{Language, Source, Target, compile};
use shadewright_hunt::{Rigor, withstand};

#[track_caller]
fn is_written(language: Language, input: &str) {
    assert!(withstand(language, input.as_bytes(), Rigor::Full), "refused: {input}");
}

#[test]
fn a_module_with_calls_may_have_no_entry_point() {
    is_written(Language::Ir, "swir 1\nfn @f() {\n}\nfn @g() {\ncall @f()\n}\n");
}

#[track_caller]
fn is_refused(ir: &str, target: Target, words: &str) {
    let error = compile(&Source::new("a.swir", &format!("swir 1\n{ir}")), &target).unwrap_err().to_string();
    assert!(error.contains(words), "{error}");
}

#[test]
fn text_that_claims_to_be_wgsl_is_not_taken_at_its_word() {
    let wgsl = "var<workgroup> lock: atomic<u32>;
        @compute @workgroup_size(1) fn main() { while !atomicCompareExchangeWeak(&lock, 0u, 1u).exchanged {} }";
    let ir = compile(&Source::new("a.wgsl", wgsl), &Target::new(Language::Ir)).unwrap();
    is_written(Language::Ir, ir.text().unwrap());
}

#[test]
fn a_compute_shader_has_no_inputs_of_its_own() {
    let ir = "global @x: input u32
        fn @main() { }
        entry comp \"main\" = @main [variables = (@x), workgroup_size = (1u32, 1u32, 1u32)]";
    is_refused(ir, Target::hlsl(), "compute shaders have only built-in inputs");
}

#[test]
fn the_numbers_of_glsl_are_signed() {
    let ir = "global @s: handle sampler [set = 0, binding = 4294967294]
        fn @main() { }
        entry frag \"main\" = @main";
    is_refused(ir, Target::glsl().keep_unused(true), "no `binding` as high as 4294967294");
}
