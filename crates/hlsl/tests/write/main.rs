//! Writing HLSL: source text in, and the text or the errors out.

mod buffers;
mod code;
mod running;
mod stages;
mod textures;

use expect_test::Expect;
use shadewright::{Source, Target};

/// The warnings and the text or, after errors, those.
#[track_caller]
fn written(path: &str, source: &str, target: &Target) -> String {
    let version = if path.ends_with("sl") { "" } else { "#version 460\n" };
    let lines = |diagnostics: &[shadewright::Diagnostic]| -> String {
        diagnostics.iter().map(|diagnostic| format!("{}\n", diagnostic.message)).collect()
    };
    match shadewright::compile(&Source::new(path, &format!("{version}{source}")), target) {
        Ok(output) => lines(output.warnings()) + output.text().unwrap(),
        Err(error) => lines(error.diagnostics()),
    }
}

#[track_caller]
fn check(path: &str, source: &str, expected: Expect) {
    expected.assert_eq(&written(path, source, &Target::hlsl()));
}
