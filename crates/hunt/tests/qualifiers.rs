//! SPIR-V and the text IR can put any qualifier on anything. Each is honoured, dropped where it means nothing, or refused.

use shadewright::{Language, Source, Target, compile};
use shadewright_hunt::{Rigor, withstand};

/// A module as from SPIR-V, with one global `@v`.
fn module(stage: &str, global: &str, body: &str, modes: &str) -> String {
    let is_stage_io = global.starts_with("input") || global.starts_with("output");
    let variables = if is_stage_io { "variables = (@v)," } else { "" };
    let size = if stage == "comp" { "workgroup_size = (1u32, 1u32, 1u32)," } else { "" };
    format!(
        "swir 1\nlanguage spirv 2 450\nstruct $S {{\na: f32\n}}\nstruct $Maps {{\nmap: image<d2, f32, storage, rgba8>\n}}
        global @v: {global}\nfn @main() {{\n{body}\n}}\nentry {stage} \"main\" = @main [{variables} {size} {modes}]"
    )
}

fn written(ir: &str, target: Target) -> Result<String, String> {
    let output = compile(&Source::new("a.swir", ir), &target).map_err(|error| error.to_string())?;
    Ok(output.text().unwrap_or_default().into())
}

#[test]
fn what_means_nothing_is_left_out_of_glsl() {
    let write = "%i: image<d2, f32, storage, rgba8> = load @v\nimage_write %i, vec2<i32>(0, 0), vec4<f32>(0, 0, 0, 1)";
    for (stage, global, body, absent) in [
        ("comp", "handle sampler [binding = 0, precise, non_uniform]", "%s: sampler = load @v", "precise"),
        ("comp", "handle image<d2, f32, storage, rgba8> [binding = 0, read_only]", write, "readonly"),
        ("comp", "handle image<d2, f32, storage, rgba8> [binding = 0, attachment = 1]", write, "attachment"),
        ("comp", "workgroup f32 [location = 3, read_only]", "store @v, 1f32", "location"),
        ("vert", "input i32 [builtin = vertex_index, feedback_offset = 4, invariant]", "%i: i32 = load @v", "xfb"),
        ("frag", "input array<f32, 3> [location = 0, per_vertex, flat]", "", "flat"),
    ] {
        let ir = module(stage, global, body, "");
        let glsl = written(&ir, Target::glsl()).unwrap();
        assert!(!glsl.contains(absent), "{glsl}");
        assert!(withstand(Language::Ir, ir.as_bytes(), Rigor::Quick));
        shadewright::check(&Source::new(&format!("a.{stage}"), &glsl)).unwrap();
    }
}

#[test]
fn what_cannot_be_honoured_is_refused() {
    for (stage, global, modes, words) in [
        ("frag", "input f32 [location = 0, patch]", "", "cannot be of a `patch`"),
        ("vert", "output f32 [location = 0, per_vertex]", "", "only a fragment input is `per_vertex`"),
        ("frag", "input f32 [location = 0, per_vertex]", "", "up to three vertices"),
        ("frag", "output f32 [location = 0, feedback_offset = 4]", "", "have no transform feedback"),
        ("vert", "output f32 [location = 0, feedback_stride = 3]", "", "multiple of 4"),
        ("vert", "output f32 [builtin = point_size, component = 1]", "", "has no `component`"),
        ("frag", "output $S [location = 0]", "", "cannot be a struct"),
        ("vert", "output f32 [location = 0, per_primitive]", "", "cannot be `per_primitive`"),
        ("comp", "workgroup f32 [binding = 0]", "", "only a resource has a `binding`"),
        (
            "tese",
            "input array<f32, 24> [builtin = tess_level_outer]",
            "input_primitive = quads",
            "cannot have the type",
        ),
        ("frag", "private f32", "feedback_strides = (0: 0)", "have no transform feedback"),
        ("comp", "private f32 [zeroed]", "", "only shared memory"),
        ("comp", "workgroup f32 [external]", "", "is `external`"),
        ("comp", "workgroup array<f32, 2147483648>", "", "more than 2147483647 elements"),
        ("comp", "workgroup f32", "derivative_group_quads", "an even width and height"),
        ("tesc", "private f32", "output_vertices = 0", "at least one vertex"),
    ] {
        let error = written(&module(stage, global, "", modes), Target::glsl()).unwrap_err();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn a_struct_may_hold_an_image() {
    let body = "%p: ptr<handle, image<d2, f32, storage, rgba8>> = access @v, 0u32
        %i: image<d2, f32, storage, rgba8> = load %p\nimage_write %i, vec2<i32>(0, 0), vec4<f32>(0, 0, 0, 1)";
    let glsl = written(&module("comp", "handle $Maps [binding = 0]", body, ""), Target::glsl()).unwrap();
    assert!(glsl.contains("imageStore(v_map, "), "{glsl}");
}

#[test]
fn a_second_source_is_at_location_0() {
    let glsl = "#version 460\nlayout(location = 1, index = 0) out vec4 a; layout(location = 1, index = 1) out vec4 b;
        void main() { a = b = vec4(1); }";
    for target in [Target::wgsl(), Target::hlsl()] {
        let error = compile(&Source::new("a.frag", glsl), &target).unwrap_err().to_string();
        assert!(error.contains("at location 0"), "{error}");
    }
}

#[test]
fn a_value_that_is_marked_as_not_uniform_brings_its_extension() {
    let body = "%a: f32 = load @v\n%b: f32 = add %a, %a\n%c: f32 = mul %b, %b";
    let glsl = written(&module("frag", "input f32 [location = 0, non_uniform]", body, ""), Target::glsl()).unwrap();
    assert!(glsl.contains("#extension GL_EXT_nonuniform_qualifier"), "{glsl}");
}

#[test]
fn text_that_claims_to_be_glsl_keeps_its_rules() {
    let ir = module("vert", "input f32 [location = 0, flat]", "", "").replace("spirv 2 450", "glsl 450");
    assert!(written(&ir, Target::glsl()).unwrap_err().contains("`flat` cannot qualify"));
}

#[test]
fn a_built_in_of_either_sign_is_declared_once() {
    let ir = "swir 1\nglobal @index: input u32 [builtin = instance_index]\nglobal @base: input u32 [builtin = base_instance]
        fn @main() {\n%a: u32 = load @index\n%b: u32 = load @base\n}\nentry vert \"main\" = @main [variables = (@index, @base)]";
    assert_eq!(written(ir, Target::hlsl()).unwrap().matches("SV_StartInstanceLocation").count(), 1);
}

#[test]
fn a_semantic_that_is_no_name_is_not_written() {
    for (semantic, shown) in [("FOG1", "FOG1"), ("a; b", "TEXCOORD3"), ("SV_Target0", "TEXCOORD3")] {
        let ir = module("vert", &format!("output f32 [location = 3, semantic = \"{semantic}\"]"), "store @v, 1f32", "");
        let hlsl = written(&ir, Target::hlsl()).unwrap();
        assert!(hlsl.contains(&format!(" : {shown};")), "{hlsl}");
    }
}

#[test]
fn a_mask_of_the_subgroup_may_be_signed() {
    let body = "%m: vec4<i32> = load @v\n%n: vec4<i32> = bit_and %m, vec4<i32>(1, 1, 1, 1)\nstore @kept, %n";
    let globals = "input vec4<i32> [builtin = subgroup_lt_mask]\nglobal @kept: workgroup vec4<i32>";
    let hlsl = written(&module("comp", globals, body, ""), Target::hlsl()).unwrap();
    assert!(hlsl.contains("WaveGetLaneIndex()"), "{hlsl}");
}

#[test]
fn an_image_for_atomics_has_a_format_for_them() {
    let body = "%p: ptr<texel, u32> = texel_pointer @v, vec2<i32>(0, 0), 0i32";
    let ir = module("comp", "handle image<d2, u32, storage, rgba8ui> [binding = 0]", body, "");
    assert!(written(&ir, Target::glsl()).unwrap_err().contains("one component of 32 or 64 bits"));
}

#[test]
fn an_image_that_a_callee_reads_is_not_write_only() {
    let image = "image<d1, f32, storage, rg16f>";
    let callee = format!(
        "fn @read(%p: ptr<handle, {image}> [pointer, write_only]) {{
        %i: {image} = load %p\n%t: vec4<f32> = image_read %i, 0i32\n}}"
    );
    let ir = module("comp", &format!("handle {image} [binding = 0, write_only]\n{callee}"), "call @read(@v)", "");
    let glsl = written(&ir, Target::glsl()).unwrap();
    assert!(!glsl.contains("writeonly"), "{glsl}");
}
