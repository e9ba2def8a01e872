//! What `-O` keeps and drops, as a host or a debugger sees it.

use shadewright::{Api, DebugInfo, Environment, Module, Source, Target, compile, locate};
use shadewright_testing::{disassemble, validate};

fn assembly(text: &str, target: Target) -> Option<String> {
    let output = compile(&Source::new("a.frag", text), &target.optimize(true)).unwrap();
    validate(output.words().unwrap(), "vulkan1.2");
    disassemble(output.words().unwrap())
}

const TWO_TEXTURES: &str = "#version 450
uniform sampler2D detail;
uniform sampler2D albedo;
in vec2 far;
in vec2 uv;
out vec4 color;
vec4 shade(bool has_detail) { return has_detail ? texture(detail, far) : texture(albedo, uv); }
void main() { color = shade(false); }
";

#[test]
fn what_only_dead_code_uses_goes_and_no_number_moves() {
    for keeps in [false, true] {
        let Some(text) = assembly(TWO_TEXTURES, Target::spirv().keep_unused(keeps)) else { return };
        assert!(text.contains("OpDecorate %albedo Binding 1") && text.contains("OpDecorate %uv Location 1"), "{text}");
        assert_eq!([text.contains("%detail"), text.contains("%far")], [keeps; 2], "{text}");
    }
}

#[test]
fn optimizing_leaves_the_module_as_it_was() {
    let module = Module::read(&Source::new("a.frag", TWO_TEXTURES)).unwrap();
    let [before, optimized, after] =
        [false, true, false].map(|on| module.write(&Target::spirv().optimize(on)).unwrap().to_bytes());
    assert!(optimized.len() < before.len() && before == after);
}

#[test]
fn variables_become_phis() {
    let text = "#version 450\nin float x;\nout float sum;
        void main() { float total = 0.0; for (int i = 0; i < 9; i++) total += sin(total + x); sum = total; }";
    let Some(text) = assembly(text, Target::spirv()) else { return };
    assert_eq!(text.matches("OpPhi").count(), 2, "{text}");
    assert!(!text.contains("Pointer Function"), "{text}");
}

#[test]
fn precise_reaches_what_feeds_it_and_nothing_else() {
    let text = "#version 450\nin vec3 v;\nout vec2 result;
        void main() { float product = v.x * v.y; precise float sum = product + v.z; result = vec2(sum, v.x - v.z); }";
    let Some(text) = assembly(text, Target::spirv()) else { return };
    assert_eq!(text.matches("NoContraction").count(), 2, "{text}");
}

#[test]
fn an_unused_read_of_the_sample_still_asks_for_a_run_for_each() {
    let text = "#version 450\nout vec4 color;\nvoid main() { int unused = gl_SampleID; color = vec4(1); }";
    let Some(text) = assembly(text, Target::spirv()) else { return };
    assert!(text.contains("BuiltIn SampleId"), "{text}");
}

#[test]
fn inlined_code_knows_its_place_and_its_call() {
    let text = "#version 450\nin float x;\nout float y;\nfloat wave(float a) {\n  return sin(a);\n}
        void main() {\n  y = wave(x);\n}\n";
    let output = compile(&Source::new("a.frag", text), &Target::spirv().debug_info(DebugInfo::Full).optimize(true));
    let output = output.unwrap();
    validate(output.words().unwrap(), "vulkan1.2");
    let Some(assembly) = disassemble(output.words().unwrap()) else { return };
    let sine = assembly.lines().find(|line| line.contains(" Sin ")).unwrap();
    let id = sine[1..sine.find(' ').unwrap()].parse().unwrap();
    let places = locate(&output.to_bytes(), id).unwrap();
    assert_eq!(places.iter().map(|place| place.line).collect::<Vec<_>>(), [5, 8]);
}

#[test]
fn an_unused_uniform_still_speaks_for_the_other_stages_of_opengl() {
    let text =
        "#version 430\nuniform float tint = 2.0;\nlayout(binding = 3) uniform sampler2D map;\nuniform float idle;
        void main() {}";
    let write = |target: Target| {
        let source = Source::new("a.vert", text).api(Api::OpenGl);
        compile(&source, &target.environment(Environment::OpenGl).optimize(true)).unwrap()
    };
    let glsl = write(Target::glsl());
    let glsl = glsl.text().unwrap();
    assert!(glsl.contains("tint = 2.0") && glsl.contains("binding = 3") && !glsl.contains("idle"), "{glsl}");
    let Some(assembly) = disassemble(write(Target::spirv()).words().unwrap()) else { return };
    assert!(assembly.contains("%tint = OpVariable") && !assembly.contains("idle"), "{assembly}");
}

#[test]
fn an_output_that_is_never_written_stays_for_the_next_stage() {
    let shader = "#version 450\nlayout(location = 2) out vec2 idle; void main() { gl_Position = vec4(1); }";
    let output = compile(&Source::new("a.vert", shader), &Target::spirv().optimize(true)).unwrap();
    let Some(text) = disassemble(output.words().unwrap()) else { return };
    assert!(text.contains("%idle Location 2"), "{text}");
}
