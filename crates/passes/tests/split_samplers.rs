//! Splitting combined samplers, and inferring comparisons, on modules in the text IR.

use expect_test::{Expect, expect};
use shadewright_base::Diagnostics;
use shadewright_ir::text::{PrintOptions, parse, print};
use shadewright_ir::{Module, verify};
use shadewright_passes as passes;

/// Compares the declarations and calls of the verified result.
#[track_caller]
fn check(offset: u32, text: &str, expected: Expect) {
    let (mut module, mut diagnostics) = (Module::default(), Diagnostics::default());
    let text = format!("swir 1\n{text}\nentry frag \"main\" = @main");
    parse("test.swir", &text, &mut module, &mut diagnostics, None);
    verify(&module, &mut diagnostics);
    assert_eq!(diagnostics.as_slice(), []);
    passes::split_samplers(&mut module, offset).unwrap();
    passes::infer_comparisons(&mut module).unwrap();
    verify(&module, &mut diagnostics);
    assert_eq!(diagnostics.as_slice(), []);
    let printed = print(&module, &PrintOptions::default());
    let lines = printed.lines().filter(|line| ["global", "fn ", "call"].iter().any(|word| line.contains(word)));
    expected.assert_eq(&lines.flat_map(|line| [line, "\n"]).collect::<String>());
}

const COMBINED: &str = r#"
    global @albedo: handle sampled_image<d2, f32> [set = 1, binding = 0]
    global @taken: handle sampler [set = 1, binding = 16]
    global @own: handle sampled_image<d2, f32> [set = 1, binding = 1, sampler_name = "linear", sampler_binding = 17]
    fn @look(%map: ptr<handle, sampled_image<d2, f32>> [pointer]) {
      %0: sampled_image<d2, f32> = load %map
      %1: vec4<f32> = sample %0, vec2<f32>(0, 0)
    }
    fn @main() {
      call @look(@albedo)
    }"#;

#[test]
fn a_sampler_takes_the_first_free_binding_from_its_offset() {
    check(
        16,
        COMBINED,
        expect![[r#"
        global @albedo: handle image<d2, f32> [set = 1, binding = 0]
        global @albedo_sampler: handle sampler [set = 1, binding = 18]
        global @taken: handle sampler [set = 1, binding = 16]
        global @own: handle image<d2, f32> [set = 1, binding = 1]
        global @linear: handle sampler [set = 1, binding = 17]
        fn @look(%map: ptr<handle, image<d2, f32>> [pointer], %map_sampler: ptr<handle, sampler> [pointer]) {
        fn @main() {
          call @look(@albedo, @albedo_sampler)
    "#]],
    );
}

#[test]
fn with_no_offset_a_sampler_shares_its_textures_binding() {
    check(
        0,
        COMBINED,
        expect![[r#"
        global @albedo: handle image<d2, f32> [set = 1, binding = 0]
        global @albedo_sampler: handle sampler [set = 1, binding = 0]
        global @taken: handle sampler [set = 1, binding = 16]
        global @own: handle image<d2, f32> [set = 1, binding = 1]
        global @linear: handle sampler [set = 1, binding = 17]
        fn @look(%map: ptr<handle, image<d2, f32>> [pointer], %map_sampler: ptr<handle, sampler> [pointer]) {
        fn @main() {
          call @look(@albedo, @albedo_sampler)
    "#]],
    );
}

#[test]
fn comparisons_are_inferred_through_parameters_and_a_mixed_sampler_gains_a_twin() {
    let text = "
        global @shadow: handle image<d2, f32> [set = 0, binding = 0]
        global @both: handle sampler [set = 0, binding = 1]
        global @color: handle image<d2, f32> [set = 0, binding = 2]
        fn @compare(%map: ptr<handle, image<d2, f32>> [pointer]) {
          %0: image<d2, f32> = load %map
          %1: sampler = load @both
          %2: sampled_image<d2, f32, depth> = combine %0, %1
          %3: f32 = sample(compare) %2, vec2<f32>(0, 0), 0.5f32
        }
        fn @look(%map: ptr<handle, image<d2, f32>> [pointer]) {
          %0: image<d2, f32> = load %map
          %1: sampler = load @both
          %2: sampled_image<d2, f32> = combine %0, %1
          %3: vec4<f32> = sample %2, vec2<f32>(0, 0)
        }
        fn @main() {
          call @compare(@shadow)
          call @look(@shadow)
          call @look(@color)
        }";
    check(
        16,
        text,
        expect![[r#"
        global @shadow: handle image<d2, f32, depth> [set = 0, binding = 0]
        global @both: handle sampler [set = 0, binding = 1]
        global @both_comparison: handle comparison_sampler [set = 0, binding = 3]
        global @color: handle image<d2, f32> [set = 0, binding = 2]
        fn @compare(%map: ptr<handle, image<d2, f32, depth>> [pointer]) {
        fn @look(%map: ptr<handle, image<d2, f32>> [pointer]) {
        fn @main() {
          call @compare(@shadow)
          call @look.1(@shadow)
          call @look(@color)
        fn @look.1(%map: ptr<handle, image<d2, f32, depth>> [pointer]) {
    "#]],
    );
}
