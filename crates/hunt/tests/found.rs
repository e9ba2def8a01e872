//! A small input for each kind of fault that fuzzing has found.

mod common;

use common::{compute, is_refused, is_written};
use shadewright::{Api, Environment, Language, Source, Target, check, compile};

#[test]
fn a_module_with_calls_may_have_no_entry_point() {
    is_written(Language::Ir, "swir 1\nfn @f() {\n}\nfn @g() {\ncall @f()\n}\n");
}

#[test]
fn text_that_claims_to_be_wgsl_is_not_taken_at_its_word() {
    let wgsl = "var<workgroup> lock: atomic<u32>;
        @compute @workgroup_size(1) fn main() { while !atomicCompareExchangeWeak(&lock, 0u, 1u).exchanged {} }";
    let ir = compile(&Source::new("a.wgsl", wgsl), &Target::new(Language::Ir)).unwrap();
    is_written(Language::Ir, ir.text().unwrap());
}

#[test]
fn a_compute_shader_has_no_inputs_of_its_own() {
    let ir = "global @x: input u32
        fn @main() { }
        entry comp \"main\" = @main [variables = (@x), workgroup_size = (1u32, 1u32, 1u32)]";
    is_refused(ir, Target::hlsl(), "compute shaders have only built-in inputs");
}

#[test]
fn the_numbers_of_glsl_and_wgsl_are_signed() {
    let ir = "global @s: handle sampler [set = 0, binding = 4294967294]
        fn @main() { }
        entry frag \"main\" = @main";
    is_refused(ir, Target::glsl().keep_unused(true), "no `binding` as high as 4294967294");
    is_refused(ir, Target::wgsl().keep_unused(true), "no `@binding` as high as 4294967294");
}

#[test]
fn arrays_of_one_specialized_length_keep_one_type() {
    is_written(
        Language::Glsl,
        "// comp\n#version 460\nlayout(constant_id = 0) const uint n = 2; const uint quarter = n / 4;
        shared float a[quarter]; void f(float x[quarter]) {} void main() { f(a); }",
    );
}

#[test]
fn a_constant_index_may_be_out_of_bounds() {
    for index in ["2i32", "-2i32"] {
        let body = format!("%p: ptr<workgroup, u32> = access @a, {index}\nstore %p, 1u32");
        is_written(Language::Ir, &format!("swir 1\n{}", compute("", &body)));
    }
}

#[test]
fn a_function_with_a_result_may_never_return_it() {
    is_written(Language::Ir, &format!("swir 1\n{}", compute("fn @f() -> f32 {\n}", "%x: f32 = call @f()")));
}

#[test]
fn scopes_and_semantics_are_checked() {
    for (barrier, words) in [("2u32, 2u32, 2u32", "need a storage class"), ("1u32, 2u32, 0u32", "can wait")] {
        is_refused(&compute("", &format!("control_barrier {barrier}")), Target::spirv(), words);
    }
}

#[test]
fn a_workgroup_has_a_size_that_targets_can_say() {
    let sized = |first| compute("%n: u32 = spec_constant(0) 0u32", "").replace("(1u32", first);
    is_refused(&sized("(4294967295u32"), Target::wgsl(), "as high as 4294967295");
    is_refused(&sized("(undefined<u32>"), Target::spirv(), "above zero");
    is_refused(&sized("(%n"), Target::hlsl(), "0 unless it is specialized");
    is_written(Language::Ir, &format!("swir 1\n{}", sized("(%n")));
}

#[test]
fn stage_variables_are_checked() {
    let (position, geometry) = (
        "vec4<f32> [builtin = position]",
        ", input_primitive = points, output_primitive = points, output_vertices = 1",
    );
    for (stage, members, variable, words) in [
        ("frag", String::new(), &*format!("output {position}"), "fragment shaders have no output `position`"),
        ("vert", String::new(), "input f32 [index = 1]", "on a fragment output"),
        ("vert", String::new(), "output $B", "cannot be empty"),
        ("vert", format!("a: {position}\nb: {position}"), "output $B", "stands twice"),
        ("vert", format!("a: {position}\nb: f32"), "output $B", "no other members"),
        ("geom", String::new(), "input f32", "must be an array"),
        ("geom", String::new(), "input array<f32, 33>", "the primitive's 1 vertices"),
    ] {
        let modes = if stage == "geom" { geometry } else { "" };
        let ir = format!(
            "struct $B [block] {{\n{members}\n}}\nglobal @v: {variable}\nfn @main() {{\n}}
            entry {stage} \"main\" = @main [variables = (@v){modes}]"
        );
        is_refused(&ir, Target::spirv(), words);
    }
}

#[test]
fn the_members_of_a_buffer_are_aligned_and_apart() {
    for (offset, words) in [(4, "overlap"), (10, "misaligned")] {
        let declarations = format!(
            "struct $B [block] {{\na: vec2<f32>\nb: vec2<f32>\n}}\nlayout &0 = plain [size = 8, align = 4]
            layout &1 = struct(0: &0, {offset}: &0) [size = 20, align = 4]\nglobal @b: storage $B [layout = &1]"
        );
        is_refused(&compute(&declarations, ""), Target::spirv(), words);
    }
}

#[test]
fn an_output_may_be_an_empty_struct_as_old_compilers_of_hlsl_leave() {
    let ir = "swir 1\nstruct $Rest {\n}\nglobal @rest: output $Rest\nfn @main() {\n}
        entry vert \"main\" = @main [variables = (@rest)]";
    is_written(Language::Ir, ir);
}

#[test]
fn built_ins_that_are_members_are_those_of_a_block() {
    let ir = "struct $S {\np: vec4<f32> [builtin = position]\n}\nglobal @s: output $S\nfn @main() {\n}
        entry vert \"main\" = @main [variables = (@s)]";
    is_refused(ir, Target::glsl(), "must be a block");
}

#[test]
fn a_geometry_shader_may_emit_nothing() {
    let shader = "// geom\n#version 460\nlayout(points) in; layout(points, max_vertices = 0) out; void main() {}";
    is_written(Language::Glsl, shader);
}

#[test]
fn the_name_of_an_entry_point_cannot_end_early() {
    is_refused(&compute("", "").replace("\"main\"", "\"a\0b\""), Target::spirv(), "cannot hold a NUL");
}

#[test]
fn clocks_and_counters_are_checked() {
    is_refused(&compute("", "%now: u64 = read_clock 40u32"), Target::spirv(), "a clock is");
    let counter = "global @c: handle atomic_counter [binding = 1, offset = 25]";
    is_refused(&compute(counter, ""), Target::glsl(), "multiple of 4");
}

#[test]
fn an_unused_variable_may_be_in_a_space_that_the_stage_lacks() {
    let ir = compute("global @data: incoming_callable_data f32", "");
    is_written(Language::Ir, &format!("swir 1\nlanguage glsl 460\n{ir}"));
    is_written(Language::Wgsl, "var<workgroup> total: u32; @fragment fn main() {}");
}

#[test]
fn a_shader_uses_one_hit_attribute() {
    let ir = "global @a: hit_attribute f32\nglobal @b: hit_attribute f32
        fn @main() {\nstore @a, 1f32\nstore @b, 1f32\n}\nentry rint \"main\" = @main";
    is_refused(ir, Target::spirv(), "only one variable in `hit_attribute` space");
}

#[test]
fn the_levels_of_tessellation_are_of_the_patch() {
    let ir = "swir 1\nglobal @inner: output array<f32, 2> [builtin = tess_level_inner]\nfn @main() {\n}
        entry tesc \"main\" = @main [variables = (@inner), output_vertices = 3]";
    is_written(Language::Ir, ir);
}

#[test]
fn an_interlock_in_control_flow_is_widened_for_opengl() {
    let shader = "#version 460\n#extension GL_ARB_fragment_shader_interlock : require
        void f() { beginInvocationInterlockARB(); endInvocationInterlockARB(); } void main() { f(); }";
    let output =
        compile(&Source::new("a.frag", shader).api(Api::Vulkan), &Target::glsl().environment(Environment::OpenGl));
    check(&Source::new("a.frag", output.unwrap().text().unwrap()).api(Api::OpenGl)).unwrap();
}

#[test]
fn an_index_of_hlsl_may_be_too_large_for_an_int() {
    let shader = "RWStructuredBuffer<int> data; [numthreads(1, 1, 1)] void main() { data[-2147483647 - 1] = 1; }";
    is_written(Language::Hlsl, &format!("// comp\n{shader}"));
}

#[test]
fn a_mesh_has_no_more_than_it_declares() {
    let shader = "#version 460\n#extension GL_EXT_mesh_shader : require
        layout(points, max_vertices = 3, max_primitives = 1) out; void main() { SetMeshOutputsEXT(3, 2); }";
    let error = compile(&Source::new("a.mesh", shader), &Target::spirv()).unwrap_err().to_string();
    assert!(error.contains("this asks for 2 primitives, and the shader declares at most 1"), "{error}");
}

#[test]
fn each_member_of_a_fragment_input_is_interpolated_in_its_own_way() {
    for (kind, flat, written) in [
        ("[block]", "", "    noperspective float a;\n    flat int b;"),
        ("", "[flat]", "layout(location = 0) noperspective in float a;\nlayout(location = 1) flat in int b;"),
    ] {
        let ir = format!(
            "swir 1\nstruct $B {kind} {{\na: f32 [no_perspective]\nb: i32 {flat}\n}}
            global @v: input $B [location = 0]\nfn @main() {{\n%all: $B = load @v\n}}
            entry frag \"main\" = @main [variables = (@v)]"
        );
        is_written(Language::Ir, &ir);
        let glsl = compile(&Source::new("a.swir", &ir), &Target::glsl()).unwrap();
        assert!(glsl.text().unwrap().contains(written), "{}", glsl.text().unwrap());
    }
}

#[test]
fn an_override_does_not_divide_by_zero() {
    let shader = "#version 460\nlayout(constant_id = 1) const int N = 4; const int REST = N % 0;
        buffer B { int x; }; void main() { x = REST; }";
    let error = compile(&Source::new("a.comp", shader), &Target::wgsl()).unwrap_err().to_string();
    assert!(error.contains("an override cannot divide by zero"), "{error}");
}

#[test]
fn a_struct_is_no_smaller_than_its_offsets() {
    let buffer = "struct $P [block] {\na: f32\n}\nlayout &0 = plain [size = 4, align = 4]
        layout &1 = struct(8: &0) [size = 1, align = 4]\nglobal @p: push_constant $P [layout = &1]";
    is_refused(&compute(buffer, ""), Target::spirv(), "starts past its size");
}

#[test]
fn a_long_array_of_wgsl_is_in_a_storage_buffer() {
    let written = |memory: &str| {
        let shader = format!("#version 460\n{memory} void main() {{ many[7] = 1.0; }}");
        compile(&Source::new("a.comp", &shader), &Target::wgsl()).map_err(|error| error.to_string())
    };
    written("buffer B { float many[65536]; };").unwrap();
    assert!(written("shared float many[65536];").unwrap_err().contains("at most 65535 elements"));
}

#[test]
fn globals_that_glsl_cannot_declare_are_refused() {
    let block = "struct $B [block] {\na: f32\n}\nlayout &0 = plain [size = 4, align = 4]
        layout &1 = struct(0: &0) [size = 4, align = 4]";
    for (globals, body, words) in [
        (
            "global @a: push_constant $B [layout = &1]\nglobal @b: push_constant $B [layout = &1]",
            "",
            "only one variable",
        ),
        ("global @a: workgroup $B [layout = &1]\nglobal @b: workgroup f32", "store @b, 1f32", "or nothing"),
        ("api opengl\nglobal @a: handle atomic_counter", "", "must state its binding"),
    ] {
        let entry = "entry comp \"main\" = @main [workgroup_size = (1u32, 1u32, 1u32)]";
        let ir = format!("language spirv 2 450\n{globals}\n{block}\nfn @main() {{\n{body}\n}}\n{entry}");
        is_refused(&ir, Target::glsl(), words);
    }
}

#[test]
fn only_an_intersection_shader_sets_a_hit_attribute() {
    let ir = "global @a: hit_attribute f32\nfn @main() {\nstore @a, 1f32\n}\nentry rchit \"main\" = @main";
    is_refused(ir, Target::spirv(), "this `store` cannot run in");
}

#[test]
fn a_name_that_loses_its_odd_characters_hides_nothing() {
    let ir = compute("global @\"sampler?\": handle sampler [set = 0, binding = 0]", "%s: sampler = load @\"sampler?\"");
    let wgsl = compile(&Source::new("a.swir", &format!("swir 1\n{ir}")), &Target::wgsl().keep_unused(true)).unwrap();
    check(&Source::new("a.wgsl", wgsl.text().unwrap())).unwrap();
}

#[test]
fn the_invocations_of_a_workgroup_can_be_counted() {
    let error = check(&Source::new("a.comp.hlsl", "[numthreads(65536, 65536, 1)] void main() {}")).unwrap_err();
    assert!(error.to_string().contains("must fit in 32 bits"), "{error}");
}

#[test]
fn an_index_of_wgsl_may_be_too_large_for_an_int() {
    let shader = "RWStructuredBuffer<int> data; [numthreads(1, 1, 1)] void main() { data[4294967293u] = 1; }";
    is_written(Language::Hlsl, &format!("// comp\n{shader}"));
}

#[test]
fn the_size_of_an_image_is_of_integers() {
    const TYPE_IMAGE: u32 = 9 << 16 | 25;
    const QUERY_SIZE_LOD: u32 = 5 << 16 | 103;
    let shader = "#version 460\nuniform sampler2D map; out ivec2 size; void main() { size = textureSize(map, 0).yx; }";
    let mut words = compile(&Source::new("a.frag", shader), &Target::spirv()).unwrap().words().unwrap().to_vec();
    let [image, result] =
        [TYPE_IMAGE, QUERY_SIZE_LOD].map(|first| words.iter().position(|&it| it == first).unwrap() + 1);
    words[result] = words[image];
    let bytes: Vec<u8> = words.into_iter().flat_map(u32::to_le_bytes).collect();
    assert!(check(&Source::new("a.spv", &bytes)).unwrap_err().to_string().contains("not of integers"));
}

#[test]
fn an_index_may_be_out_of_bounds_once_its_constants_have_their_defaults() {
    let body = "%i: u32 = min %n, 9u32\n%p: ptr<workgroup, u32> = access @a, %i\nstore %p, 1u32";
    is_written(Language::Ir, &format!("swir 1\n{}", compute("%n: u32 = spec_constant(0) 7u32", body)));
}

#[test]
fn members_may_share_a_name() {
    let declarations = "struct $S {\nx: u32\nx: u32\n}\nglobal @s: workgroup $S";
    is_written(Language::Ir, &format!("swir 1\n{}", compute(declarations, "store @s, $S(1, 2)")));
}

#[test]
fn strides_and_default_lengths_fit_an_int() {
    let long = "%n: u32 = spec_constant(0) 4294967292u32\nglobal @long: workgroup array<f32, %n>";
    is_refused(&compute(long, ""), Target::hlsl(), "more than 2147483647 elements");
    let wide = "struct $B [block] {\nall: array<u32>\n}\nlayout &0 = plain [size = 4, align = 4]
        layout &1 = array(2147483648, &0) [size = 0, align = 4]\nlayout &2 = struct(0: &1) [size = 0, align = 4]
        global @wide: storage $B [layout = &2]";
    is_refused(&compute(wide, ""), Target::wgsl(), "below 2 GiB");
}

#[test]
fn a_length_is_defined() {
    let prelude = "%on: bool = spec_constant(0) true\n%n: u32 = select %on, undefined<u32>, 2u32";
    is_refused(&compute(&format!("{prelude}\nglobal @b: workgroup array<f32, %n>"), ""), Target::hlsl(), "undefined");
}

#[test]
fn an_index_of_glsl_stands_beside_a_location() {
    let ir = "language spirv 2 460\napi opengl\nglobal @v: output vec4<f32> [index = 1]\nfn @main() {\n}
        entry frag \"main\" = @main [variables = (@v)]";
    is_refused(ir, Target::glsl(), "must state its location");
}
