//! Compute shaders, compiled and run on a Vulkan driver, against values that were worked out from the specification.

mod builtins;
mod control_flow;
mod evaluation;
mod extended;
mod from_opengl;
mod from_spirv;
mod layout;
mod optimizer;
mod specialization;

use shadewright::{DebugInfo, Environment, Output, Source, Target};
use shadewright_testing::vulkan::{self, Buffer, Dispatch};

/// What a word holds before the shader runs, so that a stray or missing store shows.
const UNTOUCHED: u32 = 0xDEAD_BEEF;

/// Runs a whole shader as the oldest SPIR-V, as the default and with `-O`, and checks the buffer at binding 0. The default
/// is then read back, as it is with debug information and as another optimizer leaves it.
#[track_caller]
fn check_shader(text: &str, dispatch: &Dispatch, expected: &[u32]) {
    for target in [Target::spirv().environment(Environment::Vulkan1_0), Target::spirv(), Target::spirv().optimize(true)]
    {
        let output = shadewright::compile(&Source::new("test.comp", text), &target);
        check_output(&output.unwrap(), dispatch, expected);
    }
    let output =
        shadewright::compile(&Source::new("test.comp", text), &Target::spirv().debug_info(DebugInfo::Full)).unwrap();
    check_output(&output, dispatch, expected);
    for module in
        [Some(output.to_bytes()), shadewright_testing::optimize(output.words().unwrap())].into_iter().flatten()
    {
        check_output(
            &shadewright::compile(&Source::new("test.spv", &module), &Target::spirv()).unwrap(),
            dispatch,
            expected,
        );
    }
}

#[track_caller]
fn check_output(output: &Output, dispatch: &Dispatch, expected: &[u32]) {
    let Some(buffers) = vulkan::run(output.words().unwrap(), dispatch) else { return };
    let signed = |words: &[u32]| words.iter().map(|word| word.cast_signed()).collect::<Vec<_>>();
    assert_eq!(signed(&buffers[0]), signed(expected));
}

/// `put` appends to the results, in quarters if it is given floats. `zero` is 0, but no compiler can know.
const HEADER: &str = "#version 450
layout(binding = 0) buffer Results { int results[]; };
layout(push_constant) uniform Opaque { int zero; };
int next = 0;
void put(int value) { results[next++] = value; }
void put(uint value) { put(int(value)); }
void put(bool value) { put(value ? 1 : 0); }
void put(float value) { put(int(round(value * 4.0))); }
void put(ivec4 value) { for (int i = 0; i < 4; i++) put(value[i]); }
#line 1
";

#[track_caller]
fn check_specialized(code: &str, specialization: &[(u32, u32)], expected: &[i32]) {
    let expected: Vec<u32> = expected.iter().map(|value| value.cast_unsigned()).chain([UNTOUCHED]).collect();
    let buffers = vec![Buffer::Storage(vec![UNTOUCHED; expected.len()])];
    let dispatch = Dispatch { buffers, push_constants: vec![0], specialization: specialization.into() };
    check_shader(&format!("{HEADER}{code}"), &dispatch, &expected);
}

/// Checks the values that `code` hands to `put`.
#[track_caller]
fn check(code: &str, expected: &[i32]) {
    check_specialized(code, &[], expected);
}

/// The same, for floats that are multiples of a quarter.
#[track_caller]
fn check_floats(code: &str, expected: &[f32]) {
    check(code, &expected.iter().map(|value| (value * 4.0) as i32).collect::<Vec<_>>());
}

#[test]
fn the_scan_example_sums_each_prefix() {
    let dispatch = Dispatch { buffers: vec![Buffer::Storage((1..=50).collect())], ..Dispatch::default() };
    let sums: Vec<u32> = (1..=50).map(|n| n * (n + 1) / 2).collect();
    check_shader(include_str!("../../../../examples/scan.comp"), &dispatch, &sums);
}
