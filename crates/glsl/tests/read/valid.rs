//! The shaders in `shaders/` use every stage and the extensions, and each must give valid SPIR-V.

use shadewright::{Api, Environment, Language, Source, Stage, Target, compile};

#[test]
fn every_stage_and_extension_gives_valid_spirv_directly_and_by_way_of_the_text_ir() {
    let mut stages = Vec::new();
    for entry in std::fs::read_dir("tests/read/shaders").unwrap() {
        let path = entry.unwrap().path();
        let text = std::fs::read(&path).unwrap();
        let source = Source::new(path.to_str().unwrap(), &text).api(Api::Vulkan);
        println!("{}", path.display());
        let ir = compile(&source, &Target::new(Language::Ir)).unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(ir.warnings(), []);
        for (environment, name) in [(Environment::Vulkan1_2, "vulkan1.2"), (Environment::Vulkan1_4, "vulkan1.4")] {
            let target = Target::spirv().environment(environment);
            let direct = compile(&source, &target).unwrap();
            let options = "--scalar-block-layout --workgroup-scalar-block-layout";
            shadewright_testing::validate(direct.words().unwrap(), &format!("{name} {options}"));
            let indirect = compile(&Source::new("a.swir", ir.text().unwrap()), &target).unwrap();
            assert!(direct.words() == indirect.words());
        }
        stages.push(Stage::from_path(&path).unwrap().name());
    }
    stages.sort_unstable();
    stages.dedup();
    assert_eq!(stages.len(), 14, "{stages:?}");
}
