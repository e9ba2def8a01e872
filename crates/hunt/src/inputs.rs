//! What must hold of any input: it is refused with a message, or all that is written from it is valid.

use shadewright::{
    Api, DebugInfo, Environment, Error, HlslOptions, Language, Module, Output, Packing, Source, Stage, Style, Target,
};

use crate::LANGUAGES;

/// How hard an accepted input is tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rigor {
    /// For one target, which its length picks, and in this process alone.
    Quick,
    /// In every language, with and without the optimizer, and with `spirv-val`.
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

/// Reads an input and writes it, and says whether it was accepted. With debug assertions, the
/// verifier runs after each step.
///
/// # Panics
/// If the compiler does, or writes what it would itself refuse.
pub fn withstand(language: Language, input: &[u8], rigor: Rigor) -> bool {
    let Ok(module) = Module::read(&source(language, input)).inspect_err(show) else { return false };
    let (all, picked) = (0..2 * LANGUAGES.len(), input.len() % (2 * LANGUAGES.len()));
    for way in all.filter(|&way| rigor == Rigor::Full || way == picked) {
        let language = LANGUAGES[way / 2];
        let has_places = matches!(language, Language::SpirV | Language::Ir) && input.len().is_multiple_of(3);
        let mut target = Target::new(language).optimize(way % 2 == 1);
        target = target.debug_info(if has_places { DebugInfo::Full } else { DebugInfo::Names });
        if language == Language::SpirV {
            target = target.environment(Environment::Vulkan1_3);
            _ = module.reflect(&target).map(|reflection| reflection.to_json());
        }
        match module.write(&target) {
            Ok(output) => check_output(&module, language, &output, rigor),
            Err(error) => show(&error),
        }
    }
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
    // HLSL is written for Direct3D.
    let hlsl = HlslOptions::new().enable_16bit_types(true).packing(Packing::DirectX);
    let mut source = Source::new("output", &code).language(language).hlsl(hlsl);
    if let (Language::Glsl | Language::Hlsl, [entry]) = (language, &module.entry_points()[..]) {
        source = source.stage(entry.stage);
        if language == Language::Hlsl {
            // A name that HLSL cannot have is changed, and the entry point is the last function.
            let functions =
                output.text().unwrap_or_default().lines().filter(|line| line.starts_with(char::is_alphabetic));
            let last = functions.filter_map(|line| line.split_once('(')?.0.rsplit(' ').next()).next_back();
            source = source.entry(last.unwrap_or(&entry.name));
        }
    }
    if let Err(error) = shadewright::check(&source) {
        panic!("the {language:?} that was written is refused: {error}\n{}", output.text().unwrap_or_default());
    }
}
