//! What must hold of any input: it is refused with a message, or all that is written from it is valid.

use shadewright::{
    Api, DebugInfo, Environment, Error, HlslOptions, Language, Module, Output, Source, Stage, Style, Target,
};

use crate::LANGUAGES;

/// How hard an accepted input is tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rigor {
    /// With the options that its length picks, and in this process alone.
    Quick,
    /// With and without the optimizer, and with `spirv-val`.
    Full,
}

/// An input as a source. A first line such as `// vert` or `// frag opengl` gives its stage and rules.
pub fn source(language: Language, input: &[u8]) -> Source<'_> {
    let first_line = input.split(|&byte| byte == b'\n').next().and_then(|line| str::from_utf8(line).ok());
    let words = first_line.and_then(|line| line.strip_prefix("//")).unwrap_or_default().split_whitespace();
    words.fold(Source::new("input", input).language(language), |source, word| match Stage::from_name(word) {
        Some(stage) => source.stage(stage),
        None if word == "opengl" => source.api(Api::OpenGl),
        None if word == "16bit" => source.hlsl(HlslOptions::new().enable_16bit_types(true)),
        None => source,
    })
}

/// Reads an input and writes it in every language, and says whether it was accepted. With debug assertions, the
/// verifier runs after each step.
///
/// # Panics
/// If the compiler does, or writes what it would itself refuse.
pub fn withstand(language: Language, input: &[u8], rigor: Rigor) -> bool {
    let Ok(module) = Module::read(&source(language, input)).inspect_err(show) else { return false };
    for optimizes in [false, true] {
        if rigor == Rigor::Quick && optimizes != input.len().is_multiple_of(2) {
            continue;
        }
        for language in LANGUAGES {
            let takes_places = matches!(language, Language::SpirV | Language::Ir);
            let debug_info = if takes_places && input.len() % 3 == 0 { DebugInfo::Full } else { DebugInfo::Names };
            let target = Target::new(language).optimize(optimizes).debug_info(debug_info);
            let target = if language == Language::SpirV { target.environment(Environment::Vulkan1_3) } else { target };
            match module.write(&target) {
                Ok(output) => check_output(&module, language, &output, rigor),
                Err(error) => show(&error),
            }
        }
    }
    _ = module.reflect(&Target::spirv()).map(|reflection| reflection.to_json());
    true
}

fn show(error: &Error) {
    error.diagnostics().first().expect("a failure has a message").render(Style::Human);
}

fn check_output(module: &Module, language: Language, output: &Output, rigor: Rigor) {
    if let (Some(words), Rigor::Full) = (output.words(), rigor) {
        shadewright_testing::validate(words, "vulkan1.3 --scalar-block-layout --allow-offset-texture-operand");
    }
    let code = output.to_bytes();
    let mut source = Source::new("output", &code).language(language);
    if let (Language::Glsl | Language::Hlsl, Some(entry)) = (language, module.entry_points().first()) {
        source = source.stage(entry.stage).hlsl(HlslOptions::new().enable_16bit_types(true));
    }
    if let Err(error) = shadewright::check(&source) {
        panic!("the {language:?} that was written is refused: {error}\n{}", output.text().unwrap_or_default());
    }
}
