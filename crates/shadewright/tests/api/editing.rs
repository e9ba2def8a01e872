//! Listing and changing a module's interface.

use shadewright::{Direction, Language, ResourceKind, Target};

use crate::{assert_has, read};

const SHADER: &str = "#version 450
layout(set = 1, binding = 3) uniform Material { vec4 tint; } material;
uniform sampler2D albedo[2];
layout(push_constant) uniform Push { float time; };
layout(location = 0) in vec2 uv;
layout(location = 1) in vec3 normal;
in Extra { layout(location = 4) float fog; } extra;
out vec4 color;
void main() { color = material.tint * texture(albedo[1], uv + gl_FragCoord.xy) * normal.x * extra.fog * time; }";

#[test]
fn the_interface_is_listed_as_it_was_declared() {
    let module = read("a.frag", SHADER);
    let resources = module.resources();
    assert_eq!(
        resources.iter().map(|it| (it.name.as_deref(), it.kind, it.set, it.binding)).collect::<Vec<_>>(),
        [
            (Some("material"), ResourceKind::UniformBuffer, Some(1), Some(3)),
            (Some("albedo"), ResourceKind::CombinedImageSampler, None, None),
            (None, ResourceKind::PushConstants, None, None),
        ]
    );
    assert_eq!(resources[2].block.as_ref().unwrap().name.as_deref(), Some("Push"));
    let variables = module.stage_variables();
    assert_eq!(
        variables.iter().map(|it| (it.name.as_deref().unwrap(), it.direction, it.location)).collect::<Vec<_>>(),
        [
            ("uv", Direction::Input, Some(0)),
            ("normal", Direction::Input, Some(1)),
            ("extra", Direction::Input, None),
            ("color", Direction::Output, None),
        ]
    );
    assert_eq!(module.entry_points()[0].variables, variables);
}

#[test]
fn numbers_are_set_and_cleared_between_writes() {
    let mut module = read("a.frag", SHADER);
    let before = module.write(&Target::spirv()).unwrap();
    assert_has(&before, &["%material Binding 3", "%albedo Binding 0", "%color Location 0"]);
    assert_eq!(module.resources()[1].binding, None, "writing leaves the module as it was");

    let (resources, variables) = (module.resources(), module.stage_variables());
    module.set_descriptor_set(resources[0].id, None).unwrap();
    module.set_binding(resources[0].id, None).unwrap();
    module.set_binding(resources[1].id, Some(0)).unwrap();
    module.set_location(variables[0].id, None).unwrap();
    module.set_location(variables[1].id, Some(0)).unwrap();
    module.set_location(variables[2].block.as_ref().unwrap().members[0].id, Some(7)).unwrap();
    assert_has(
        &module.write(&Target::spirv()).unwrap(),
        &["%material DescriptorSet 0", "%material Binding 1", "%uv Location 1", "%normal Location 0", "0 Location 7"],
    );
}

#[test]
fn everything_that_is_listed_can_be_renamed() {
    let mut module = read("a.frag", SHADER);
    let material = module.resources().remove(0);
    let block = material.block.unwrap();
    module.set_name(module.entry_points()[0].id, Some("shade")).unwrap();
    module.set_name(material.id, Some("paint")).unwrap();
    module.set_name(block.id, Some("Paint")).unwrap();
    module.set_name(block.members[0].id, Some("a \"hue\"")).unwrap();
    module.set_name(module.stage_variables()[1].id, None).unwrap();
    let output = module.write(&Target::spirv()).unwrap();
    assert_has(&output, &["\"shade\"", "OpName %paint \"paint\"", r#"OpMemberName %Paint 0 "a \"hue\"""#]);
    assert!(!String::from_utf8_lossy(&output.to_bytes()).contains("normal"));

    let ir = module.write(&Target::new(Language::Ir)).unwrap();
    assert_eq!(read("a.swir", ir.text().unwrap()).write(&Target::spirv()).unwrap().words(), output.words());
}

#[test]
fn an_overlap_is_found_when_writing_and_shows_both_declarations() {
    let mut module = read("a.frag", SHADER);
    let variables = module.stage_variables();
    module.set_location(variables[0].id, Some(1)).unwrap();
    for language in [Language::SpirV, Language::Ir] {
        let error = module.write(&Target::new(language)).unwrap_err();
        let [overlap] = error.diagnostics() else { panic!("{error}") };
        assert_eq!((overlap.location.as_ref().unwrap().line, overlap.labels[0].location.line), (6, 5));
    }
    module.set_location(variables[1].id, Some(0)).unwrap();
    assert!(module.write(&Target::spirv()).is_ok());
}

#[test]
fn a_mistaken_change_is_refused_and_changes_nothing() {
    let mut module = read("a.frag", SHADER);
    let before = module.write(&Target::spirv()).unwrap();
    let (resources, uv, entry) = (module.resources(), module.stage_variables()[0].id, module.entry_points()[0].id);
    assert!(module.set_binding(uv, Some(0)).is_err());
    assert!(module.set_descriptor_set(resources[2].id, Some(0)).is_err());
    assert!(module.set_location(resources[0].id, Some(0)).is_err());
    assert!(module.set_location(resources[0].block.as_ref().unwrap().members[0].id, Some(0)).is_err());
    assert!(module.set_name(entry, None).is_err());
    for name in ["", "a\0b", &"n".repeat(1025)] {
        assert!(module.set_name(uv, Some(name)).is_err());
    }
    assert_eq!(module.write(&Target::spirv()).unwrap().words(), before.words());

    let mut other = read("b.comp", "#version 450\nvoid main() {}");
    assert!(other.set_name(uv, Some("x")).is_err());
    assert!(other.set_location(uv, None).is_err());
}

#[test]
fn a_module_of_the_text_ir_is_changed_alike() {
    let text = r#"swir 1
language glsl 450
global @clamped: handle sampler [binding = 2]
global @color: output vec4<f32> [location = 0]
global @glow: output vec4<f32> [location = 1]
fn @main() {}
entry frag "main" = @main [variables = (@color, @glow)]"#;
    let mut module = read("a.swir", text);
    let (sampler, outputs) = (module.resources().remove(0), module.stage_variables());
    assert_eq!((sampler.kind, sampler.binding), (ResourceKind::Sampler, Some(2)));
    module.set_descriptor_set(sampler.id, Some(3)).unwrap();
    module.set_name(sampler.id, Some("wrapped")).unwrap();
    module.set_location(outputs[1].id, Some(0)).unwrap();
    assert!(module.write(&Target::spirv()).is_err());
    module.set_location(outputs[0].id, None).unwrap();
    let output = module.write(&Target::spirv()).unwrap();
    assert_has(&output, &["%wrapped DescriptorSet 3", "%glow Location 0", "%color Location 1"]);
}
