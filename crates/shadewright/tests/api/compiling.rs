//! Sources, files and targets.

use std::thread;

use shadewright::{
    DebugInfo, Diagnostic, DiskFiles, Environment, Error, Language, MemoryFiles, Module, Output, Source, SpirvVersion,
    Stage, Target, compile,
};

use crate::{assert_has, read};

const EMPTY: &str = "#version 450\nvoid main() {}\n";

fn example(name: &str) -> Module {
    let path = format!("../../examples/{name}");
    Module::read(&Source::new(&path, &std::fs::read(&path).unwrap()).files(&DiskFiles::new())).unwrap()
}

#[test]
fn every_example_is_valid_and_is_the_same_by_way_of_the_text_ir() {
    let names = std::fs::read_dir("../../examples").unwrap().map(|entry| entry.unwrap().file_name());
    let shaders: Vec<_> = names.filter(|name| Stage::from_path(name).is_some()).collect();
    assert!(shaders.len() >= 5);
    for name in shaders {
        let module = example(name.to_str().unwrap());
        assert_eq!(module.warnings(), []);
        let direct = module.write(&Target::spirv()).unwrap();
        shadewright_testing::validate(direct.words().unwrap(), "vulkan1.2");
        for debug_info in [DebugInfo::Names, DebugInfo::Full] {
            let ir = module.write(&Target::new(Language::Ir).debug_info(debug_info)).unwrap();
            let indirect = compile(&Source::new("ir", ir.text().unwrap()), &Target::spirv()).unwrap();
            assert!(direct.words() == indirect.words(), "{name:?} differs");
            assert_eq!(indirect.dependencies(), ["ir"]);
        }
    }
}

#[test]
fn the_environment_picks_the_version_unless_one_is_given() {
    use Environment::{Vulkan1_0, Vulkan1_1, Vulkan1_2, Vulkan1_3, Vulkan1_4};
    let module = example("lit.frag");
    for (index, (environment, minor)) in
        [(Vulkan1_0, 0), (Vulkan1_1, 3), (Vulkan1_2, 5), (Vulkan1_3, 6), (Vulkan1_4, 6)].into_iter().enumerate()
    {
        let output = module.write(&Target::spirv().environment(environment)).unwrap();
        assert_eq!(output.words().unwrap()[1], 0x10000 | minor << 8);
        shadewright_testing::validate(output.words().unwrap(), &format!("vulkan1.{index}"));
    }
    let output = module.write(&Target::spirv().spirv_version(SpirvVersion::V1_4)).unwrap();
    assert_eq!(output.words().unwrap()[1], 0x10400);
}

#[test]
fn a_given_stage_beats_the_pragma_which_beats_the_extension() {
    let pragma = "#version 450\n#pragma shader_stage(compute)\nvoid main() {}";
    let stage = |source: Source<'_>| Module::read(&source).unwrap().entry_points()[0].stage;
    assert_eq!(stage(Source::new("a.VERT.glsl", EMPTY)), Stage::Vertex);
    assert_eq!(stage(Source::new("a.vert", pragma)), Stage::Compute);
    assert_eq!(stage(Source::new("a.vert", pragma).stage(Stage::Fragment)), Stage::Fragment);
    assert!(Module::read(&Source::new("a.glsl", EMPTY)).is_err());
}

#[test]
fn no_file_is_reached_unless_files_are_given() {
    let text = "#version 450\n#include \"../../examples/scene.glsl\"\nvoid main() {}";
    let error = Module::read(&Source::new("a.comp", text)).unwrap_err();
    assert!(error.to_string().contains("Source::files"), "{error}");
    assert!(Module::read(&Source::new("a.comp", text).files(&DiskFiles::new())).is_ok());
}

#[test]
fn each_dependency_is_listed_once() {
    let files = MemoryFiles::new().with("b.glsl", "").with("a.glsl", "#include \"b.glsl\"");
    let text = "#version 450\n#include \"b.glsl\"\n#include \"A.glsl\"\nvoid main() {}";
    let output = compile(&Source::new("main.comp", text).files(&files).define("X", "1"), &Target::spirv()).unwrap();
    assert_eq!(output.dependencies(), ["main.comp", "a.glsl", "b.glsl"]);
}

#[test]
fn a_file_compiles_alike_however_it_was_saved() {
    let bytes = |code: &[u8]| compile(&Source::new("a.comp", code), &Target::spirv()).unwrap().to_bytes();
    let utf16: Vec<u8> = format!("\u{feff}{EMPTY}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1 = [EMPTY.as_bytes(), b"// caf\xe9\n"].concat();
    for saved in [utf16, latin1, format!("\u{feff}{EMPTY}").into(), EMPTY.replace('\n', "\r").into()] {
        assert_eq!(bytes(&saved), bytes(EMPTY.as_bytes()));
    }
}

#[test]
fn unused_resources_of_glsl_are_kept_and_names_can_be_stripped() {
    let module = read("a.frag", "#version 450\nuniform sampler2D unused;\nvoid main() {}");
    assert_has(&module.write(&Target::spirv()).unwrap(), &["OpDecorate %unused Binding 0"]);
    let stripped = module.write(&Target::spirv().debug_info(DebugInfo::None)).unwrap();
    assert!(!String::from_utf8_lossy(&stripped.to_bytes()).contains("unused"));
}

#[test]
fn an_entry_point_of_the_text_ir_is_chosen_by_name_and_stage() {
    let ir = read("a.comp", EMPTY).write(&Target::new(Language::Ir)).unwrap();
    let source = Source::new("a.swir", ir.text().unwrap());
    assert!(Module::read(&source.clone().entry("main").stage(Stage::Compute)).is_ok());
    let said = |source: Source<'_>| Module::read(&source).unwrap_err().diagnostics()[0].to_string();
    assert_eq!(
        said(source.clone().entry("mian")),
        "a.swir: error: the module has no entry point named `mian` (did you mean `main`?)"
    );
    assert_eq!(said(source.stage(Stage::Vertex)), "a.swir: error: the module has no vertex entry point");
}

#[test]
fn one_module_is_written_from_many_threads() {
    fn is_shareable<T: Send + Sync>() {}
    is_shareable::<(Source<'_>, Target, Module, Output, Error, Diagnostic)>();

    let module = example("lit.frag");
    let write = || module.write(&Target::spirv()).unwrap().to_bytes();
    let outputs = thread::scope(|scope| [(); 4].map(|()| scope.spawn(write)).map(|thread| thread.join().unwrap()));
    assert!(outputs.iter().all(|output| *output == write()));
}
