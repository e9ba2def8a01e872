//! The library, as its callers use it.

mod compiling;
mod debugging;
mod diagnostics;
mod editing;
mod host_structs;
mod linking;
mod optimizing;
mod preprocessing;
mod reflecting;

use shadewright::{Module, Output, Source};

fn read(path: &str, text: &str) -> Module {
    Module::read(&Source::new(path, text)).unwrap()
}

/// Validates the output, and checks that its disassembly has each of `lines`.
#[track_caller]
fn assert_has(output: &Output, lines: &[&str]) {
    let words = output.words().unwrap();
    shadewright_testing::validate(words, "vulkan1.2");
    let Some(text) = shadewright_testing::disassemble(words) else { return };
    for line in lines {
        assert!(text.contains(line), "no `{line}` in:\n{text}");
    }
}
