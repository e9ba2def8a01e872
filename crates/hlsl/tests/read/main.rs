//! The HLSL reader: what shaders compute, what they declare to their hosts, and what is said of their mistakes.

mod diagnostics;
mod index;
mod layout;
mod limits;
mod resources;
mod stages;
mod values;

use shadewright::{Diagnostic, Error, HlslOptions, Output, Source, Target, compile};
use shadewright_testing::vulkan::{self, Buffer, Dispatch};

fn run(text: &str, options: HlslOptions, target: &Target) -> Result<Output, Error> {
    compile(&Source::new("a.hlsl", text).hlsl(options), target)
}

/// The disassembly of the shader's SPIR-V, which must be valid. `None` if the tools are not installed.
#[track_caller]
fn spirv(text: &str, options: HlslOptions) -> Option<String> {
    let output = run(text, options, &Target::spirv().keep_unused(true)).unwrap_or_else(|error| panic!("{error}"));
    shadewright_testing::validate(output.words().unwrap(), "vulkan1.2 --scalar-block-layout");
    shadewright_testing::disassemble(output.words().unwrap())
}

/// Checks that the disassembly has each of these texts.
#[track_caller]
fn declares(text: &str, options: HlslOptions, expected: &[&str]) {
    let Some(module) = spirv(text, options) else { return };
    let missing: Vec<_> = expected.iter().filter(|&&part| !module.contains(part)).collect();
    assert!(missing.is_empty(), "{missing:?} not in\n{module}");
}

/// Runs `body` as a compute shader after `top`, and checks the integers that it gives to `put`. `given[i]` is `i`, but
/// not a constant.
#[track_caller]
fn computes_with(options: HlslOptions, top: &str, body: &str, expected: &[i32]) {
    let text = format!(
        "RWStructuredBuffer<int> results : register(u0); RWStructuredBuffer<int> given : register(u1);
        RWByteAddressBuffer bytes : register(u2); static uint count; void put(int x) {{ results[count++] = x; }}
        {top}
        [numthreads(1, 1, 1)] void main() {{ {body} }}"
    );
    let output = run(&text, options, &Target::spirv()).unwrap_or_else(|error| panic!("{error}"));
    let buffers = [vec![0xDEAD; expected.len()], (0..16).collect(), vec![0; 32]].map(Buffer::Storage).to_vec();
    if let Some(after) = vulkan::run(output.words().unwrap(), &Dispatch { buffers, ..Dispatch::default() }) {
        assert_eq!(after[0].iter().map(|&word| word as i32).collect::<Vec<_>>(), expected);
    }
}

#[track_caller]
fn computes(top: &str, body: &str, expected: &[i32]) {
    computes_with(HlslOptions::new(), top, body, expected);
}

fn diagnostics_of(text: &str) -> Vec<Diagnostic> {
    match run(text, HlslOptions::new(), &Target::spirv()) {
        Ok(output) => output.warnings().to_vec(),
        Err(error) => error.diagnostics().to_vec(),
    }
}
