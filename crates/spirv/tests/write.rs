//! Writes modules in the text IR as SPIR-V of each version, and has `spirv-val` judge them.

use std::fmt::Write;

use shadewright_base::{Diagnostics, limits};
use shadewright_ir::text::{PrintOptions, parse, print};
use shadewright_ir::{
    Builtin, Effect, Format, Immediate, Module, Op, Pattern, RayProperty, Rule, Scalar, Type, verify,
};
use shadewright_spirv::{Options, Version, raise, write};
use shadewright_testing::{disassemble, validate};

const ENVIRONMENTS: [(u8, &str); 5] =
    [(0, "vulkan1.0"), (3, "vulkan1.1"), (4, "vulkan1.1spv1.4"), (5, "vulkan1.2"), (6, "vulkan1.3")];

fn options(minor: u8) -> Options {
    Options {
        version: Version(1, minor),
        names: true,
        debug_info: false,
        keep_unused: false,
        makes_phis: false,
        lines_only: false,
        is_for_opengl: false,
    }
}

#[track_caller]
fn read(text: &str) -> Module {
    let (mut module, mut diagnostics) = (Module::default(), Diagnostics::default());
    parse("test.swir", text, &mut module, &mut diagnostics, None);
    if !diagnostics.has_errors() {
        verify(&module, &mut diagnostics);
    }
    if let Some(error) = diagnostics.as_slice().first() {
        let at = module.sources.spelt(error.span).map_or(0, |range| range.start as usize);
        panic!("{} at {:?}", error.message, text[at..].lines().next());
    }
    module
}

/// The words, or the first error with its help.
#[track_caller]
fn compile(text: &str, options: &Options) -> Result<Vec<u32>, String> {
    let (mut module, mut diagnostics) = (read(text), Diagnostics::default());
    shadewright_spirv::settle(&mut module, options, &mut diagnostics)
        .and_then(|()| raise(&mut module, options, &mut diagnostics))
        .unwrap();
    verify(&module, &mut diagnostics);
    assert_eq!(diagnostics.as_slice(), []);
    write(&module, options, None, &mut diagnostics).ok_or_else(|| {
        let error = &diagnostics.as_slice()[0];
        assert!(!error.span.is_none(), "{} has no place", error.message);
        [Some(error.message.clone()), error.help.clone()].into_iter().flatten().collect::<Vec<_>>().join(": ")
    })
}

/// Checks a module at every version. Its comments say what to expect:
///
/// - `// needs 4`: it is refused below SPIR-V 1.4.
/// - `// has TEXT` and `// lacks TEXT`, of the disassembly. `has<4` and `has>=4` hold for only some versions.
fn check(text: &str) {
    let comments = || text.lines().filter_map(|line| line.strip_prefix("// ")?.split_once(' '));
    let least = comments().find(|&(word, _)| word == "needs").map_or(0, |(_, minor)| minor.parse().unwrap());
    let reprinted = print(&read(text), &PrintOptions::default());
    for (minor, environment) in ENVIRONMENTS {
        let result = compile(text, &options(minor));
        if minor < least {
            assert!(result.unwrap_err().contains("target `vulkan1."));
            continue;
        }
        let words = result.unwrap();
        validate(&words, environment);
        assert!(compile(&reprinted, &options(minor)).unwrap() == words, "the output depends on the arenas' order");
        check_round_trip(&words, minor, environment);
        let Some(listing) = disassemble(&words) else { continue };
        for (word, expected) in comments() {
            let (verb, applies) = match (word.split_once('<'), word.split_once(">=")) {
                (Some((verb, bound)), _) => (verb, minor < bound.parse().unwrap()),
                (_, Some((verb, bound))) => (verb, minor >= bound.parse().unwrap()),
                _ => (word, true),
            };
            if applies && matches!(verb, "has" | "lacks") {
                assert_eq!(listing.contains(expected), verb == "has", "1.{minor}: {word} {expected}\n{listing}");
            }
        }
    }
}

/// All that is written can be read, and written again, now with debug information.
#[track_caller]
fn check_round_trip(words: &[u32], minor: u8, environment: &str) {
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    let mut diagnostics = Diagnostics::default();
    let module = shadewright_spirv::read(&bytes, &|_, _| true, &mut diagnostics);
    assert_eq!(diagnostics.as_slice(), []);
    let text = print(&module, &PrintOptions::default());
    validate(&compile(&text, &Options { debug_info: true, ..options(minor) }).unwrap(), environment);
}

macro_rules! modules {
    ($($name:ident)*) => {
        $(#[test]
        fn $name() {
            check(include_str!(concat!("modules/", stringify!($name), ".swir")));
        })*
    };
}

modules! {
    atomics buffers control_flow descriptors fragment geometry images memory_model meshes narrow_storage ray_stages
    references specialization subgroup_extensions vertices
}

/// A module with one function, `body`, after `declarations`.
fn shader(stage: &str, declarations: &str, body: &str, attributes: &str) -> String {
    let size = if matches!(stage, "comp" | "task" | "mesh") { "workgroup_size = (1u32, 1u32, 1u32)" } else { "" };
    let attributes = [size, attributes].into_iter().filter(|it| !it.is_empty()).collect::<Vec<_>>().join(", ");
    let attributes = if attributes.is_empty() { attributes } else { format!("[{attributes}]") };
    format!("swir 1\n{declarations}\nfn @main() {{\n{body}\n}}\nentry {stage} \"main\" = @main {attributes}\n")
}

fn name_of(ty: Type) -> String {
    let scalar = ty.component().map_or("void", Scalar::name);
    match ty {
        _ if ty.is_matrix() => format!("mat{}x{}<{scalar}>", ty.columns(), ty.rows()),
        _ if ty.is_vector() => format!("vec{}<{scalar}>", ty.rows()),
        _ => scalar.into(),
    }
}

fn numeric_types() -> impl Iterator<Item = Type> + Clone {
    let lanes = Scalar::ALL.iter().flat_map(|&scalar| [Type::scalar(scalar), Type::vector(scalar, 3)]);
    lanes.chain([Type::matrix(Scalar::F32, 2, 3), Type::matrix(Scalar::F64, 2, 3)])
}

#[test]
fn every_operation_on_values_is_valid_for_every_type() {
    for (minor, environment) in [(3, "vulkan1.1"), (6, "vulkan1.3")] {
        let mut lines = Vec::new();
        let is_on_values = |op: &&Op| matches!(op.effect(), Effect::Pure | Effect::Converges) || **op == Op::Expect;
        for &op in Op::ALL.iter().filter(is_on_values) {
            let Rule::Typed { class, operands, result } = op.row().rule else { continue };
            for t in numeric_types().filter(|&ty| class.admits(ty) || (class.is_empty() && ty == Type::BOOL)) {
                if (Op::Radians..=Op::Log2).contains(&op) && t.component() == Some(Scalar::F64) {
                    continue;
                }
                let ty = |pattern| match pattern {
                    Pattern::Lane => name_of(t.with_size(1)),
                    Pattern::Bools => name_of(t.with_component(Scalar::Bool)),
                    Pattern::Integers | Pattern::I32s => name_of(t.with_component(Scalar::I32)),
                    Pattern::Twice => format!("pair<{0}, {0}>", name_of(t)),
                    Pattern::WithExponent => {
                        format!("pair<{}, {}>", name_of(t), name_of(t.with_component(Scalar::I32)))
                    }
                    Pattern::Integer => "i32".into(),
                    Pattern::Is(ty) => name_of(ty),
                    _ => name_of(t),
                };
                let value = |&pattern: &Pattern| match pattern {
                    Pattern::Fixed => "4u32".into(),
                    _ => format!("%\"{}\"", ty(pattern)),
                };
                let immediate = match op.row().immediate {
                    Immediate::Scan => "(inclusive)",
                    Immediate::Number => "(1)",
                    _ => "",
                };
                let operands = operands.iter().map(value).collect::<Vec<_>>().join(", ");
                lines.push(format!("{} = {}{immediate} {operands}", ty(result), op.name()));
            }
        }
        for (from, to) in numeric_types().flat_map(|from| numeric_types().map(move |to| (from, to))) {
            if from != to && from.lanes() == to.lanes() {
                lines.push(format!("{} = convert %\"{}\"", name_of(to), name_of(from)));
            } else if from == to {
                lines.push(format!("{0} = select %\"bool\", %\"{0}\", %\"{0}\"", name_of(to)));
            }
        }
        let mut body = String::new();
        let others = [Type::vector(Scalar::F32, 2), Type::vector(Scalar::F32, 4), Type::vector(Scalar::U32, 4)];
        for ty in numeric_types().chain(others).map(name_of) {
            writeln!(body, "%\"p{ty}\": ptr<function, {ty}> = var\n%\"{ty}\": {ty} = load %\"p{ty}\"").unwrap();
        }
        lines.iter().enumerate().for_each(|(number, line)| writeln!(body, "%{number}: {line}").unwrap());
        validate(&compile(&shader("frag", "", &body, ""), &options(minor)).unwrap(), environment);
    }
}

#[test]
fn every_builtin_brings_its_capability() {
    let stages = [
        ("vert", "input i32: vertex_index instance_index base_vertex base_instance draw_index device_index view_index"),
        ("vert", "output i32: layer viewport_index primitive_shading_rate; output vec4<f32>: position"),
        ("vert", "output f32: point_size; output array<f32, 2>: clip_distance cull_distance"),
        ("tesc", "input i32: primitive_id invocation_id patch_vertices; output array<f32, 4>: tess_level_outer"),
        ("tese", "input vec3<f32>: tess_coord; input array<f32, 2>: tess_level_inner"),
        ("frag", "input i32: primitive_id layer viewport_index sample_id shading_rate frag_invocation_count"),
        ("frag", "input vec4<f32>: frag_coord; input vec2<f32>: point_coord sample_position"),
        ("frag", "input bool: front_facing helper_invocation fully_covered; input array<i32, 1>: sample_mask"),
        ("frag", "input vec3<f32>: bary_coord bary_coord_no_perspective; input vec2<i32>: frag_size"),
        ("frag", "output f32: frag_depth; output i32: frag_stencil_ref"),
        ("comp", "input vec3<u32>: num_workgroups workgroup_id local_invocation_id global_invocation_id"),
        ("comp", "input u32: local_invocation_index subgroup_size subgroup_invocation_id num_subgroups subgroup_id"),
        ("rgen", "input vec4<u32>: subgroup_eq_mask subgroup_ge_mask subgroup_gt_mask subgroup_le_mask"),
        ("rmiss", "input vec3<u32>: launch_id launch_size; input vec4<u32>: subgroup_lt_mask"),
        ("rint", "input f32: ray_t_min ray_t_max; input mat4x3<f32>: object_to_world world_to_object"),
        ("rahit", "input i32: instance_id instance_custom_index geometry_index; input u32: hit_kind cull_mask"),
        ("rchit", "input vec3<f32>: world_ray_origin world_ray_direction object_ray_origin object_ray_direction"),
        ("rchit", "input u32: incoming_ray_flags; input array<vec3<f32>, 3>: hit_triangle_vertex_positions"),
    ];
    let mut count = std::collections::BTreeSet::new();
    for (stage, groups) in stages {
        let (mut declarations, mut body, mut variables) = (String::new(), String::new(), Vec::new());
        for (kind, names) in groups.split("; ").filter_map(|group| group.split_once(": ")) {
            for name in names.split(' ') {
                let patch = if name.starts_with("tess_level") { ", patch" } else { "" };
                writeln!(declarations, "global @{name}: {kind} [builtin = {name}{patch}]").unwrap();
                writeln!(body, "%{name}: {} = load @{name}", kind.split_once(' ').unwrap().1).unwrap();
                variables.push(format!("@{name}"));
                count.insert(name);
            }
        }
        let more = match stage {
            "tesc" => ", output_vertices = 3",
            "tese" => ", input_primitive = quads",
            _ => "",
        };
        let text = shader(stage, &declarations, &body, &format!("variables = ({}){more}", variables.join(", ")));
        for (minor, environment) in &ENVIRONMENTS[2..] {
            validate(&compile(&text, &options(*minor)).unwrap(), environment);
        }
    }
    // The four that only mesh shaders have are in modules/meshes.swir, and five are OpenGL's.
    assert_eq!(count.len() + 4 + 5, Builtin::ALL.len());
}

#[test]
fn every_image_format_and_ray_property_is_valid() {
    let (mut declarations, mut body) = (String::new(), String::from("%query: ptr<function, ray_query> = var\n"));
    for (binding, format) in Format::ALL.iter().enumerate() {
        let ty = format!("image<d2, {}, storage, {}>", format.texel().name(), format.name());
        writeln!(declarations, "global @{binding}: handle {ty} [binding = {binding}]").unwrap();
        writeln!(body, "%{binding}: {ty} = load @{binding}").unwrap();
    }
    for &property in RayProperty::ALL {
        use RayProperty::*;
        let ty = match property {
            TMin | T => "f32",
            Flags | Kind | RecordOffset => "u32",
            InstanceCustomIndex | InstanceId | GeometryIndex | PrimitiveIndex => "i32",
            WorldOrigin | WorldDirection | ObjectOrigin | ObjectDirection => "vec3<f32>",
            CandidateIsOpaque | FrontFace => "bool",
            Barycentrics => "vec2<f32>",
            ObjectToWorld | WorldToObject => "mat4x3<f32>",
            TriangleVertexPositions => "array<vec3<f32>, 3>",
        };
        let which = if property.is_of_intersection() { ", true" } else { "" };
        writeln!(body, "%{0}: {ty} = ray_query_get({0}) %query{which}", property.name()).unwrap();
    }
    validate(&compile(&shader("comp", &declarations, &body, ""), &options(5)).unwrap(), "vulkan1.2");
}

#[test]
fn unused_declarations_and_names_are_written_on_request() {
    let declarations = "%n: i32 = spec_constant(7) 1i32\nglobal @s: handle sampler [binding = 3]\n\
                        global @v: input f32 [location = 2]\nfn @unused() {\n}";
    let text = shader("vert", declarations, "", "variables = (@v)");
    for (keep_unused, names) in [(false, true), (true, false)] {
        let words = compile(&text, &Options { keep_unused, names, ..options(5) }).unwrap();
        validate(&words, "vulkan1.2");
        let Some(listing) = disassemble(&words) else { return };
        for declaration in ["SpecId 7", "Binding 3", "Location 2"] {
            assert_eq!(listing.contains(declaration), keep_unused, "{listing}");
        }
        assert_eq!(listing.contains("OpName"), names);
        assert_eq!(listing.matches("OpFunctionEnd").count(), 1);
    }
}

#[test]
fn what_cannot_be_said_is_refused_at_its_place() {
    let refusal = |declarations, body| compile(&shader("comp", declarations, body, ""), &options(0)).unwrap_err();
    assert_eq!(
        refusal("", "%0: bool = subgroup_elect"),
        "this subgroup feature needs SPIR-V 1.3, but the target is 1.0: target `vulkan1.1` or later"
    );
    assert_eq!(refusal("", "%0: f64 = sin 1f64"), "SPIR-V has no `sin` for 64-bit floats");
    let long = "struct $B [block] { a: array<u32, 70000> }\nlayout &0 = plain [size = 4, align = 4]\n\
                layout &1 = array(4, &0) [size = 280000, align = 4]\n\
                layout &2 = struct(0: &1) [size = 280000, align = 4]\n\
                global @b: storage $B [binding = 0, layout = &2]";
    assert_eq!(
        refusal(long, "%0: $B = load @b"),
        "this needs more than the 65535 words in one instruction that SPIR-V allows"
    );
}

#[test]
fn depth_and_length_take_no_stack() {
    const CHAIN: usize = 20_000;
    let mut declarations = String::from("%c0: i32 = spec_constant(0) 1i32\nfn @f0() {\n}\n");
    declarations += "layout &0 = plain [size = 8, align = 8]\nlayout &1 = struct(0: &0) [size = 8, align = 8]\n";
    for link in 1..=CHAIN {
        let last = link - 1;
        writeln!(declarations, "%c{link}: i32 = add %c{last}, 1i32").unwrap();
        writeln!(declarations, "fn @f{link}() {{\ncall @f{last}()\ncall @f{last}()\n}}").unwrap();
        writeln!(declarations, "struct $B{last} [block] {{ next: $R{} }}", link % CHAIN).unwrap();
        writeln!(declarations, "reference $R{last} -> $B{last} [layout = &1]").unwrap();
    }
    let depth = limits::CONTROL_FLOW_DEPTH - 1;
    let inner = format!("%v: ptr<function, i32> = var %c{CHAIN}\n%r: ptr<function, $R0> = var\ncall @f{CHAIN}()\n");
    let body = format!("{}{inner}{}%m: mat2x2<f32> = splat 1f32", "if true {\n".repeat(depth), "}\n".repeat(depth));
    let text = shader("comp", &declarations, &body, "");
    let small_stack = std::thread::Builder::new().stack_size(2 << 20);
    let words = small_stack.spawn(move || compile(&text, &options(5))).unwrap().join().unwrap().unwrap();
    assert!(words.len() > 30 * CHAIN && words.len() < 100 * CHAIN);
}
