//! The index of definitions and uses.

use shadewright_base::index::DefinitionKind;
use shadewright_base::{Diagnostics, Index};
use shadewright_ir::Module;

const TEXT: &str =
    "fn shade(light: Light) -> f32 { let power = light.power; { let power = 2; oops(; } return power * gain; }
struct Light { power: f32 }
@group(0) @binding(0) var<uniform> sun: Light;
const gain = 2;";

/// The kind, place and detail of what the name that starts `context` stands for, and the number of its uses.
fn look_up(context: &str) -> (DefinitionKind, usize, String, usize) {
    let (mut module, mut index) = (Module::default(), Index::default());
    let input = shadewright_wgsl::Input { path: "test.wgsl", text: TEXT, overrides: &[] };
    shadewright_wgsl::read(&input, &mut module, &mut Diagnostics::default(), Some(&mut index));
    let id = index.definition_at(&module.sources, "test.wgsl", place(context) as u32).unwrap();
    let definition = &index.definitions[id];
    let start = module.sources.spelt(definition.span).unwrap().start as usize;
    (definition.kind, start, definition.detail.clone(), index.uses_of(&module.sources, id).len())
}

fn place(context: &str) -> usize {
    TEXT.find(context).unwrap()
}

#[test]
fn uses_lead_to_their_definitions_even_after_a_syntax_error() {
    use DefinitionKind::*;
    assert_eq!(look_up("power * gain"), (Local, place("power = light"), "f32".into(), 1));
    assert_eq!(look_up("power; {"), (Member, place("power: f32"), "f32".into(), 1));
    assert_eq!(look_up("light.power"), (Parameter, place("light:"), "Light".into(), 1));
    assert_eq!(look_up("gain; }"), (Constant, place("gain = 2"), "abstract-int".into(), 1));
    assert_eq!(look_up("shade"), (Function, 3, "fn shade(light: Light) -> f32".into(), 0));
    assert_eq!(look_up("Light)"), (Type, place("Light {"), "struct Light // uniform, shared with the host".into(), 2));
}
