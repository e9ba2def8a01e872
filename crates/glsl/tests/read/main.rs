//! The GLSL reader under Vulkan's rules, text in and text out.

mod declarations;
mod diagnostics;
mod expressions;
mod index;
mod limits;
mod statements;
mod valid;

use expect_test::Expect;
use shadewright::{Api, Diagnostic, Error, Language, Output, Source, Target, compile};

/// Compiles `text` as the file `a.STAGE`. Without a `#version` it is of version 460, and its lines keep their numbers.
fn run(stage: &str, text: &str, target: &Target) -> Result<Output, Error> {
    let version = if text.starts_with("#version") { "" } else { "#version 460\n#line 1\n" };
    compile(&Source::new(&format!("a.{stage}"), &format!("{version}{text}")).api(Api::Vulkan), target)
}

/// The disassembly of the shader's SPIR-V, which must be valid. `None` if the tools are not installed.
#[track_caller]
fn spirv(stage: &str, text: &str) -> Option<String> {
    let output = run(stage, text, &Target::spirv()).unwrap_or_else(|error| panic!("{error}"));
    shadewright_testing::validate(output.words().unwrap(), "vulkan1.2");
    shadewright_testing::disassemble(output.words().unwrap())
}

/// Checks the shader's text IR, less its header and empty lines, and that its SPIR-V is valid.
#[track_caller]
fn ir(stage: &str, text: &str, expected: Expect) {
    spirv(stage, text);
    let output = run(stage, text, &Target::new(Language::Ir)).unwrap();
    let lines = output.text().unwrap().lines().skip_while(|line| !line.is_empty()).filter(|line| !line.is_empty());
    expected.assert_eq(&lines.flat_map(|line| [line, "\n"]).collect::<String>());
}

fn diagnostics_of(stage: &str, text: &str) -> Vec<Diagnostic> {
    match run(stage, text, &Target::spirv()) {
        Ok(output) => output.warnings().to_vec(),
        Err(error) => error.diagnostics().to_vec(),
    }
}

/// Checks the shader's diagnostics: the place and message of each, and under it its labels, notes and advice.
#[track_caller]
fn reports(stage: &str, text: &str, expected: Expect) {
    let mut lines = String::new();
    for diagnostic in diagnostics_of(stage, text) {
        let at = diagnostic.location.as_ref().unwrap();
        lines += &format!("{}:{} {:?}: {}\n", at.line, at.column, diagnostic.severity, diagnostic.message);
        for label in &diagnostic.labels {
            lines += &format!("  {}:{} {}\n", label.location.line, label.location.column, label.message);
        }
        for note in diagnostic.notes.iter().chain(&diagnostic.help) {
            lines += &format!("  {}\n", note.replace('\n', "\n  "));
        }
        if let Some(fix) = &diagnostic.fix {
            lines += &format!("  fix: {}\n", fix.replacement.trim_end());
        }
    }
    expected.assert_eq(&lines);
}
