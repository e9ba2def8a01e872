//! Debug information: writing it, reading it, and asking a module about it.

use expect_test::expect;
use shadewright::{DebugInfo, Environment, Language, MemoryFiles, Output, Source, Target, locate, sources};
use shadewright_testing::{assemble, disassemble, validate};

const MAIN: &str = "#version 450\n#include \"light.glsl\"\nlayout(location = 0) out float c;\n\
                    void main() {\n    for (int i = 0; i < 2; i++) c += light(gl_FragCoord.x);\n}\n";
const HEADER: &str = "\u{feff}float light(float x) {\r\n#line 70\r\n\t/* é */ float y = sin(x);\r\n\treturn y;\r\n}";

fn full() -> Target {
    Target::spirv().debug_info(DebugInfo::Full)
}

fn compile(target: &Target) -> Output {
    let files = MemoryFiles::new().with("game/light.glsl", HEADER);
    shadewright::compile(&Source::new("game/a.frag", MAIN).files(&files).define("N", "1 + 1"), target).unwrap()
}

fn translate(path: &str, bytes: &[u8], target: &Target) -> Output {
    shadewright::compile(&Source::new(path, bytes), target).unwrap()
}

/// The result id of the first call of `GLSL.std.450`'s `Sin`.
fn sine(output: &Output) -> u32 {
    const EXT_INST: u32 = 6 << 16 | 12;
    output.words().unwrap().windows(6).find(|words| words[0] == EXT_INST && words[4] == 13).unwrap()[2]
}

fn shown(module: &[u8], id: u32) -> String {
    locate(module, id).unwrap().iter().map(|line| format!("{line}\n")).collect()
}

fn carried(module: &[u8]) -> Vec<(String, String)> {
    sources(module).unwrap().into_iter().map(|file| (file.path, String::from_utf8(file.bytes).unwrap())).collect()
}

#[test]
fn a_module_carries_its_files_and_lines_through_every_form() {
    let direct = compile(&full());
    let again = translate("a.spv", &direct.to_bytes(), &full());
    let text = translate("a.spv", &direct.to_bytes(), &Target::new(Language::Ir).debug_info(DebugInfo::Full));
    let by_text = translate("a.swir", &text.to_bytes(), &full());
    let for_opengl = compile(&full().environment(Environment::OpenGl));
    for (output, environment) in
        [(direct, "vulkan1.2"), (again, "vulkan1.2"), (by_text, "vulkan1.2"), (for_opengl, "opengl4.5")]
    {
        validate(output.words().unwrap(), environment);
        assert_eq!(
            carried(&output.to_bytes()),
            [("game/a.frag".into(), MAIN.into()), ("game/light.glsl".into(), HEADER.into())]
        );
        assert_eq!(shown(&output.to_bytes(), sine(&output)), "game/light.glsl:3:20\n /* é */ float y = sin(x);\n");
    }
}

#[test]
fn functions_scopes_variables_and_options_are_described() {
    let Some(text) = disassemble(compile(&full()).words().unwrap()) else { return };
    let count = |name: &str| text.matches(&format!(" {name} ")).count();
    assert_eq!(
        ["DebugFunction", "DebugLexicalBlock", "DebugEntryPoint", "DebugGlobalVariable"].map(count),
        [2, 1, 1, 2]
    );
    assert!(["x", "y", "i"].iter().all(|name| text.contains(&format!("OpString \"{name}\""))), "{text}");
    assert!(text.contains("\"--stage frag --entry main --spirv-version 1.5 -g '-DN=1 + 1'\""), "{text}");
}

#[test]
fn wgsl_is_described_too() {
    let text = "@fragment fn main(@location(0) x: f32) -> @location(0) f32 {\n  let y = sin(x);\n  return y;\n}";
    let output = translate("a.wgsl", text.as_bytes(), &full());
    validate(output.words().unwrap(), "vulkan1.2");
    assert_eq!(shown(&output.to_bytes(), sine(&output)), "a.wgsl:2:11\n  let y = sin(x);\n");
}

#[test]
fn a_long_text_is_split_between_characters() {
    let text = format!("#version 450\nvoid main() {{}}\n//{}", "€".repeat(200_000));
    let output = translate("a.comp", text.as_bytes(), &full());
    validate(output.words().unwrap(), "vulkan1.2");
    assert!(carried(&output.to_bytes()) == [("a.comp".into(), text)]);
}

#[test]
fn paths_are_remapped_by_whole_names_and_only_in_the_module() {
    let output = compile(&full().remap_path("game", "old").remap_path("game/light.glsl", "l.h").remap_path("ga", "no"));
    let paths: Vec<String> = carried(&output.to_bytes()).into_iter().map(|(path, _)| path).collect();
    assert_eq!(paths, ["old/a.frag", "l.h"]);
    assert_eq!(output.dependencies(), ["game/a.frag", "game/light.glsl"]);
}

#[test]
fn stripping_leaves_nothing_of_the_source() {
    let module = compile(&full()).to_bytes();
    let stripped = translate("a.spv", &module, &Target::spirv().debug_info(DebugInfo::None));
    assert!(!String::from_utf8_lossy(&stripped.to_bytes()).contains("light"));
    assert!(locate(&stripped.to_bytes(), sine(&stripped)).unwrap_err().to_string().contains("no source positions"));
    let glsl = translate("a.spv", &module, &Target::glsl().debug_info(DebugInfo::None));
    assert!(glsl.text().unwrap().contains("out float c;") && !glsl.text().unwrap().contains("light"));
}

/// A module in Rust, whose `wave` has been inlined into `main`. It carries the text of only one file.
fn inlined(float_bits: u32) -> Option<Vec<u8>> {
    assemble(&format!(
        r#"OpCapability Shader
        OpCapability Float64
        OpExtension "SPV_KHR_non_semantic_info"
        %debug = OpExtInstImport "NonSemantic.Shader.DebugInfo.100"
        %std = OpExtInstImport "GLSL.std.450"
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main" %angle
        OpExecutionMode %main LocalSize 1 1 1
        %wave_path = OpString "src/wave.rs"
        %wave_text = OpString "fn wave(x: f64) -> f64 {{
    x."
        %wave_rest = OpString "sin()
}}"
        %main_path = OpString "src/lib.rs"
        %wave_name = OpString "wave"
        %main_name = OpString "main"
        %void = OpTypeVoid
        %uint = OpTypeInt 32 0
        %float = OpTypeFloat {float_bits}
        %ptr = OpTypePointer Private %float
        %angle = OpVariable %ptr Private
        %procedure = OpTypeFunction %void
        %u1 = OpConstant %uint 1
        %u2 = OpConstant %uint 2
        %u5 = OpConstant %uint 5
        %u12 = OpConstant %uint 12
        %wave_file = OpExtInst %void %debug DebugSource %wave_path %wave_text
        %more = OpExtInst %void %debug DebugSourceContinued %wave_rest
        %main_file = OpExtInst %void %debug DebugSource %main_path
        %unit = OpExtInst %void %debug DebugCompilationUnit %u1 %u5 %main_file %u1
        %type = OpExtInst %void %debug DebugTypeFunction %u1 %void
        %wave = OpExtInst %void %debug DebugFunction %wave_name %type %wave_file %u1 %u1 %unit %wave_name %u1 %u1
        %outer = OpExtInst %void %debug DebugFunction %main_name %type %main_file %u1 %u1 %unit %main_name %u1 %u1
        %call = OpExtInst %void %debug DebugInlinedAt %u12 %outer
        %main = OpFunction %void None %procedure
        %start = OpLabel
        %x = OpLoad %float %angle
        %scope = OpExtInst %void %debug DebugScope %wave %call
        %line = OpExtInst %void %debug DebugLine %wave_file %u2 %u2 %u5 %u12
        %100 = OpExtInst %float %std Sin %x
        OpStore %angle %100
        OpReturn
        OpFunctionEnd"#
    ))
}

#[test]
fn inlined_frames_are_located_and_survive_translation() {
    let Some(module) = inlined(32) else { return };
    let expected = "src/wave.rs:2:5\n    x.sin()\nsrc/lib.rs:12:1: `wave` was inlined here\n";
    assert_eq!(shown(&module, 100), expected);
    let text = translate("a.spv", &module, &Target::new(Language::Ir).debug_info(DebugInfo::Full));
    let output = translate("a.swir", &text.to_bytes(), &full());
    validate(output.words().unwrap(), "vulkan1.2");
    assert_eq!(shown(&output.to_bytes(), sine(&output)), expected);
    assert!(locate(&module, 101).unwrap_err().to_string().contains("does not define %101"));
}

#[test]
fn an_error_in_translating_shows_the_original_source() {
    let Some(module) = inlined(64) else { return };
    let error = shadewright::compile(&Source::new("a.spv", &module), &Target::spirv()).unwrap_err();
    expect![[r#"
        error: SPIR-V has no `sin` for 64-bit floats
         --> src/wave.rs:2:5
          |
        2 |     x.sin()
          |     ^^^^^^^
          |
          = note: `wave` was inlined at src/lib.rs:12:1"#]]
    .assert_eq(&error.to_string());
}

/// A module with these instructions of debug information, whose `%100` follows `line`.
fn with_core_instructions(debug: &str, line: &str) -> Option<Vec<u8>> {
    assemble(&format!(
        "OpCapability Shader\nOpMemoryModel Logical GLSL450\n{debug}\n%void = OpTypeVoid\n\
         %procedure = OpTypeFunction %void\n{line}\n%100 = OpFunction %void None %procedure\nOpFunctionEnd"
    ))
}

#[test]
fn other_compilers_lines_follow_line_directives() {
    let debug = "%a = OpString \"a.comp\"\n%b = OpString \"b.glsl\"\n\
                 OpSource GLSL 450 %a \"// OpModuleProcessed client\n#line 1\n#version 450\n#line 40 \\\"b.glsl\\\"\n\"\n\
                 OpSourceContinued \"\n  void main() {}\"";
    let Some(module) = with_core_instructions(debug, "OpLine %b 41 0") else { return };
    assert_eq!(shown(&module, 100), "b.glsl:41:3\n  void main() {}\n");
    assert!(carried(&module)[0].1.starts_with("#version 450\n"));
}

#[test]
fn relative_paths_stay_inside_and_apart() {
    let paths = ["/etc/a", "../../a", r"C:\\x\\..\\nul.h", "etc", "./ETC/a", "..", "a/../b. "];
    let source = |(n, path)| format!("%path{n} = OpString \"{path}\"\nOpSource GLSL 450 %path{n} \"text\"\n");
    let Some(module) = with_core_instructions(&paths.iter().enumerate().map(source).collect::<String>(), "") else {
        return;
    };
    let relative: Vec<String> = sources(&module).unwrap().into_iter().map(|file| file.relative_path).collect();
    expect!["etc/a __/__/a C_/_nul.h 8_etc ETC/9_a 10___ b__"].assert_eq(&relative.join(" "));
}
