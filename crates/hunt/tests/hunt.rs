//! A quick hunt, and what must hold of the text IR for every generated program.

use shadewright::{DebugInfo, Language, Source, Target, compile};
use shadewright_hunt::{Program, check};

#[test]
fn generated_programs_compute_what_they_should() {
    for seed in 0..60 {
        assert_eq!(check(&Program::new(seed)), Ok(()), "seed {seed}");
    }
}

#[test]
fn a_wrong_word_is_found() {
    let mut program = Program::new(0);
    program.after[0][3] ^= 1;
    // Without a driver, nothing is compared.
    let has_driver = std::env::var_os("CI").is_some();
    match check(&program) {
        Ok(()) => assert!(!has_driver),
        Err(failure) => assert!(failure.contains("word 3 at binding 0"), "{failure}"),
    }
}

#[test]
fn the_text_ir_loses_nothing() {
    let translate = |path, code: &[u8], target: Target| compile(&Source::new(path, code), &target).unwrap().to_bytes();
    for seed in 0..200 {
        let source = Program::new(seed).text.into_bytes();
        let ir = Target::new(Language::Ir).debug_info([DebugInfo::Names, DebugInfo::Full][seed as usize % 2]);
        for optimizes in [false, true] {
            let text = translate("a.comp", &source, ir.clone().optimize(optimizes));
            assert!(translate("a.swir", &text, ir.clone()) == text, "seed {seed} prints otherwise the second time");
            let [direct, indirect] =
                [("a.comp", &source), ("a.swir", &text)].map(|(path, code)| translate(path, code, Target::spirv()));
            assert!(optimizes || direct == indirect, "seed {seed} gives other SPIR-V by way of the text IR");
        }
    }
}
