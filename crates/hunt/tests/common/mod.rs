//! What the tests of found faults share.

use shadewright::{Language, Source, Target, compile};
use shadewright_hunt::{Rigor, withstand};

#[track_caller]
pub(crate) fn is_written(language: Language, input: &str) {
    assert!(withstand(language, input.as_bytes(), Rigor::Full), "refused: {input}");
}

#[track_caller]
pub(crate) fn is_refused(ir: &str, target: Target, words: &str) {
    let error = compile(&Source::new("a.swir", &format!("swir 1\n{ir}")), &target).unwrap_err().to_string();
    assert!(error.contains(words), "{error}");
}

/// A compute shader with a shared array `@a`.
pub(crate) fn compute(declarations: &str, body: &str) -> String {
    format!(
        "global @a: workgroup array<u32, 2>\n{declarations}\nfn @main() {{\n{body}\n}}
        entry comp \"main\" = @main [workgroup_size = (1u32, 1u32, 1u32)]"
    )
}
