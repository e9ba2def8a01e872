//! Reflection, against offsets and numbers that were worked out from each language's rules.

use expect_test::expect;
use shadewright::reflect::{
    Access, AddressSpace, Dimension, Interpolation, Major, NameKind, Reflection, Resource, Scalar, Type, Value,
};
use shadewright::{GlslVersion, Module, ResourceKind, Source, Stage, Target};

use crate::read;

fn reflect(path: &str, text: &str) -> Reflection {
    read(path, text).reflect(&Target::spirv()).unwrap()
}

#[track_caller]
fn resource<'a>(reflection: &'a Reflection, name: &str) -> &'a Resource {
    let found = reflection.resources.iter().find(|it| it.name.as_deref() == Some(name));
    found.unwrap_or_else(|| panic!("no `{name}` in {:#?}", reflection.resources))
}

fn offsets(reflection: &Reflection, name: &str) -> Vec<u32> {
    let block = &reflection.structs[resource(reflection, name).block.unwrap()];
    block.members.iter().map(|member| member.offset.unwrap()).collect()
}

const LIGHTS: &str = "#version 450
    struct Light { vec3 direction; float power; vec2 cone; };
    layout(set = 1, binding = 2) uniform Scene { float time; Light lights[2]; layout(row_major) mat2x3 tilt; } scene;
    layout(binding = 0, std430) writeonly buffer Sums { Light best; float sums[]; } result;
    void main() { result.sums[0] = scene.lights[1].power; }";

#[test]
fn a_struct_is_listed_for_each_layout_that_it_has() {
    let reflection = reflect("a.comp", LIGHTS);
    assert_eq!((offsets(&reflection, "scene"), offsets(&reflection, "result")), (vec![0, 16, 80], vec![0, 32]));
    let light = reflection.structs.iter().find(|it| it.name.as_deref() == Some("Light")).unwrap();
    assert_eq!((light.size, light.padded_size, light.alignment), (Some(24), Some(32), Some(16)));
    assert!(light.is_host_shareable && light.address_spaces.contains(&AddressSpace::Uniform));

    let scene = resource(&reflection, "scene");
    assert_eq!((scene.set, scene.binding, scene.kind), (Some(1), Some(2), ResourceKind::UniformBuffer));
    assert_eq!(scene.members_used_by, [vec![], vec![0], vec![]]);
    let members = &reflection.structs[scene.block.unwrap()].members;
    assert!(matches!(members[1].ty, Type::Array { length: Some(2), stride: Some(32), .. }));
    assert!(matches!(
        members[2].ty,
        Type::Matrix { columns: 2, rows: 3, major: Some(Major::Row), stride: Some(16), .. }
    ));

    let result = resource(&reflection, "result");
    assert_eq!((result.access, result.is_read, result.is_written), (Access::Write, false, true));
    let sums = &reflection.structs[result.block.unwrap()].members[1];
    assert!(matches!(sums.ty, Type::Array { length: None, stride: Some(4), .. }));
}

#[test]
fn a_module_of_spirv_reflects_as_its_source_does() {
    let bytes = read("a.comp", LIGHTS).write(&Target::spirv()).unwrap().to_bytes();
    let reflection = Module::read(&Source::new("a.spv", &bytes)).unwrap().reflect(&Target::spirv()).unwrap();
    assert_eq!((offsets(&reflection, "scene"), offsets(&reflection, "result")), (vec![0, 16, 80], vec![0, 32]));
    assert_eq!(resource(&reflection, "result").access, Access::Write);
}

#[test]
fn hlsl_packs_as_dxc_does() {
    let text = "cbuffer Frame : register(b3, space1) { float a; float3 b; float2 c[2]; float d; };
        struct Particle { float3 position; float age; };
        RWStructuredBuffer<Particle> particles : register(u1);
        [numthreads(8, 4, 1)] void main(uint id : SV_GroupIndex) { particles[id].age = a + b.x + c[1].y + d; }";
    let reflection = reflect("a.cs.hlsl", text);
    assert_eq!(offsets(&reflection, "Frame"), [0, 4, 16, 48]);
    assert_eq!((resource(&reflection, "Frame").set, resource(&reflection, "Frame").binding), (Some(1), Some(3)));
    assert_eq!(resource(&reflection, "particles").kind, ResourceKind::StorageBuffer);
    let entry = &reflection.entry_points[0];
    assert_eq!((entry.workgroup_size, &*entry.builtins[0].name), (Some([8, 4, 1]), "local_invocation_index"));
    assert_eq!(entry.capabilities, ["Shader"]);
}

#[test]
fn each_entry_point_has_its_own_uses() {
    let text = "struct Varyings { @builtin(position) @invariant clip: vec4f, @location(3) @interpolate(flat) id: u32 }
        @group(0) @binding(0) var<uniform> shift: vec4f;
        @group(0) @binding(1) var shadow: texture_depth_2d_array;
        @group(0) @binding(2) var compare: sampler_comparison;
        @group(0) @binding(3) var idle: texture_storage_3d<r32uint, write>;
        @id(7) override bias: f32 = 0.5;
        override layer: i32;
        @vertex fn place() -> Varyings { return Varyings(shift, 1); }
        @fragment fn shade(v: Varyings) -> @location(0) vec4f {
            return vec4f(textureSampleCompare(shadow, compare, v.clip.xy, layer, bias) + f32(v.id));
        }";
    let reflection = read("a.wgsl", text).reflect(&Target::wgsl()).unwrap();
    let users = ["shift", "shadow", "compare", "idle"].map(|name| &*resource(&reflection, name).used_by);
    assert_eq!(users, [&[0][..], &[1], &[1], &[]]);
    let (shadow, idle) = (resource(&reflection, "shadow").image.as_ref(), resource(&reflection, "idle").image.as_ref());
    assert!(shadow.is_some_and(|it| it.is_depth && it.is_arrayed) && resource(&reflection, "compare").compares);
    let idle = idle.unwrap();
    assert_eq!((idle.dimension, idle.sample_type, idle.format.as_deref()), (Dimension::D3, Scalar::U32, Some("r32ui")));

    let [place, shade] = &reflection.entry_points[..] else { panic!("{:#?}", reflection.entry_points) };
    assert!(place.builtins[0].is_invariant);
    assert_eq!((shade.inputs[0].location, shade.inputs[0].interpolation), (Some(3), Interpolation::Flat));
    let varyings = reflection.structs.iter().find(|it| it.name.as_deref() == Some("Varyings")).unwrap();
    assert_eq!((&*varyings.output_of, &*varyings.input_of), (&[Stage::Vertex][..], &[Stage::Fragment][..]));
    let [bias, layer] = &reflection.specialization_constants[..] else { panic!() };
    assert_eq!((bias.id, &bias.default, bias.is_set_by_name), (7, &Some(Value::Float(0.5)), false));
    assert_eq!((&layer.default, layer.is_set_by_name), (&None, true));
}

#[test]
fn push_constants_and_captures_have_their_ranges() {
    let text = "#version 450
        layout(push_constant) uniform Push { layout(offset = 16) vec3 shift; } push;
        layout(location = 0, xfb_buffer = 1, xfb_offset = 8, xfb_stride = 32) out vec3 moved;
        layout(location = 0, component = 3) out float weight;
        void main() { moved = push.shift; weight = 1; }";
    let reflection = reflect("a.vert", text);
    let range = &reflection.push_constants[0].ranges[0];
    assert_eq!((range.offset, range.size), (16, 12));
    let entry = &reflection.entry_points[0];
    let buffer = &entry.transform_feedback[0];
    assert_eq!((buffer.buffer, buffer.stride, buffer.captures[0].offset), (1, 32, 8));
    assert_eq!((entry.outputs[1].location, entry.outputs[1].component), (Some(0), 3));
}

#[test]
fn a_target_says_what_it_renamed_split_and_combined() {
    let glsl = "#version 450
        layout(binding = 4) uniform sampler2D target;
        layout(location = 0) out vec4 color;
        void main() { color = texture(target, vec2(0)); }";
    let reflection = read("a.frag", glsl).reflect(&Target::wgsl()).unwrap();
    let split = &reflection.split_samplers[0];
    let bindings = [split.texture, split.sampler].map(|it| reflection.resources[it].binding);
    assert_eq!(bindings, [Some(4), Some(504)]);
    let renaming = reflection.renamings.iter().find(|it| it.from.as_deref() == Some("target")).unwrap();
    assert_eq!(
        (renaming.kind, Some(&renaming.to)),
        (NameKind::Variable, reflection.resources[split.texture].name.as_ref())
    );

    let hlsl = "Texture2D map : register(t0); SamplerState soft : register(s1);
        float4 main() : SV_Target { return map.Sample(soft, 0); }";
    let (module, target) = (read("a.ps.hlsl", hlsl), Target::glsl().glsl_version(GlslVersion::Es300));
    let reflection = module.reflect(&target).unwrap();
    let combined = &reflection.combined_samplers[0];
    let made = &reflection.resources[combined.resource];
    let names = [&made.declared, &combined.sampler].map(|it| it.as_ref().unwrap().name.as_deref());
    assert_eq!(names, [Some("map"), Some("soft")]);
    let declaration = format!("sampler2D {};", made.name.as_ref().unwrap());
    assert!(module.write(&target).unwrap().text().unwrap().contains(&declaration));
}

#[test]
fn json_is_read_back_whole() {
    let reflection = reflect("a.comp", LIGHTS);
    assert_eq!(serde_json::from_str::<Reflection>(&reflection.to_json()).unwrap(), reflection);
}

#[test]
fn the_table_marks_the_padding() {
    expect![[r#"
        comp entry point main: workgroups of 1 by 1 by 1
          capabilities: Shader

        uniform buffer scene: set 1, binding 2, used by comp main
          offset    size  0   4   8   12
               0       4  ####              float time
               4      12      ............  padding
              16      64                    Light[2] lights: stride 32
              16      24                      each element
              16      12  ############          vec3 direction
              28       4              ####      float power
              32       8  ########              vec2 cone
              40       8          ........    padding
              80      48                    mat2x3 tilt: 3 vectors, stride 16
              80       8  ########            each vector
              88       8          ........    padding

        storage buffer result: set 0, binding 0, write, used by comp main
          offset    size  0   4   8   12
               0      24                    Light best
               0      12  ############        vec3 direction
              12       4              ####    float power
              16       8  ########            vec2 cone
              24       8          ........  padding
              32                            float[] sums: stride 4
              32       4  ####                each element
    "#]]
    .assert_eq(&reflect("a.comp", LIGHTS).to_table());
}
