//! Faults that fuzzing has found in what the writers make of odd modules.

mod common;

use common::{compute, is_refused, is_written};
use shadewright::{Environment, Language, Source, Target, check, compile};

fn text(name: &str, source: &str, target: Target) -> String {
    compile(&Source::new(name, source), &target).unwrap().text().unwrap().to_owned()
}

#[track_caller]
fn ir_is_written(ir: &str) {
    is_written(Language::Ir, &format!("swir 1\n{ir}"));
}

fn stage(name: &str, declarations: &str) -> String {
    format!("{declarations}\nfn @main() {{\n}}\nentry {name} \"main\" = @main [variables = (@v)]")
}

#[test]
fn halves_in_a_constant_buffer_are_placed_by_padding() {
    let shader = "#version 460\n#extension GL_EXT_shader_explicit_arithmetic_types : require
        uniform U { layout(offset = 8) float16_t a; float16_t b; }; out float c; void main() { c = a + b; }";
    let hlsl = text("a.frag", shader, Target::hlsl());
    assert!(!hlsl.contains("packoffset"), "{hlsl}");
    assert!(hlsl.contains("uint U_pad4;\n    float16_t a;\n    float16_t b;"), "{hlsl}");
}

#[test]
fn opengl_has_limits_of_its_own() {
    let opengl = || Target::glsl().environment(Environment::OpenGl);
    is_refused(&stage("vert", "global @v: output array<f32, 9> [builtin = clip_distance]"), opengl(), "at most 8");
    let captured = "global @v: output f32 [location = 0, feedback_buffer = 4, feedback_offset = 0]";
    is_refused(&stage("vert", captured), opengl(), "only 4 transform feedback buffers");
    let bound = "api opengl\nstruct $S {\ns: sampled_image<d2, f32>\n}\nglobal @s: handle $S [binding = 0]";
    let glsl = text("a.swir", &format!("swir 1\n{}", compute(bound, "")), opengl().keep_unused(true));
    assert!(glsl.contains("\nuniform S s;"), "{glsl}");
}

#[test]
fn a_scope_is_defined_and_suits_the_stage() {
    is_refused(&compute("", "control_barrier 2u32, undefined<u32>, 0u32"), Target::glsl(), "cannot be undefined");
    is_refused(&compute("", "memory_barrier 6u32, 72u32"), Target::glsl(), "only ray tracing");
    is_refused(&compute("", "memory_barrier 4u32, 72u32"), Target::spirv(), "are relaxed");
    let fragment = "fn @main() {\nmemory_barrier 2u32, 72u32\n}\nentry frag \"main\" = @main";
    is_refused(fragment, Target::glsl(), "no workgroups");
}

#[test]
fn an_index_may_be_out_of_bounds_once_it_is_folded() {
    ir_is_written(&compute("", "%i: i32 = add 4i32, 1i32\n%p: ptr<workgroup, u32> = access @a, %i\nstore %p, 1u32"));
    ir_is_written(&compute(
        "",
        "%i: i32 = add 4i32, undefined<i32>\n%p: ptr<workgroup, u32> = access @a, %i\nstore %p, 1u32",
    ));
    let shader = "// comp\nRWStructuredBuffer<int> data; [numthreads(1, 1, 1)] void main() { data[2147483647] = 1; }";
    is_written(Language::Hlsl, shader);
}

#[test]
fn an_offset_may_be_undefined() {
    let body = "%s: sampled_image<d2, f32> = load @s
        %x: vec4<f32> = sample(lod, offset) %s, vec2<f32>(0, 0), 0f32, undefined<vec2<i32>>\nstore @b, %x";
    ir_is_written(&compute("global @s: handle sampled_image<d2, f32>\nglobal @b: workgroup vec4<f32>", body));
}

#[test]
fn a_shader_has_one_task_payload() {
    let ir = compute("global @p: task_payload u32\nglobal @q: task_payload u32", "").replace("comp", "task");
    is_refused(&ir, Target::spirv(), "only one task payload");
}

#[test]
fn an_operation_that_does_not_fold_is_expanded() {
    let body = "%x: vec2<u32> = select undefined<vec2<bool>>, vec2<u32>(1, 1), vec2<u32>(0, 0)\nstore @b, %x";
    ir_is_written(&compute("global @b: workgroup vec2<u32>", body));
}

#[test]
fn entry_points_may_share_a_function_that_clears_memory() {
    let declarations = "global @b: workgroup u32 [zeroed]
        entry comp \"other\" = @main [workgroup_size = (2u32, 1u32, 1u32)]";
    ir_is_written(&compute(declarations, "store @b, 1u32"));
}

#[test]
fn what_is_never_used_does_no_harm() {
    ir_is_written(&compute("fn @unused() {\nbegin_interlock\n}", ""));
    let reference = "struct $B [block] {\na: f32\nb: f32\n}\nreference $R -> $B [layout = &1, align = 4]
        layout &0 = plain [size = 4, align = 4]\nlayout &1 = struct(0: &0) [size = 4, align = 4]";
    is_refused(&compute(reference, ""), Target::glsl(), "does not have the shape");
}

#[test]
fn qualifiers_that_say_nothing_are_dropped() {
    ir_is_written(&compute("fn @f(%t: ptr<handle, image<d2, f32>> [pointer, restrict]) {\n}", ""));
    let plain = "struct $S {\ngl_ClipDistance: array<f32, 1> [builtin = clip_distance]\n}\nglobal @s: private $S";
    ir_is_written(&compute(plain, "store @s, zero<$S>"));
    ir_is_written(&stage("vert", "struct $B [block] {\nx: f32 [no_perspective]\n}\nglobal @v: output $B [flat]"));
    ir_is_written(&stage("frag", "struct $B [block] {\nx: i32 [location = 0, sample]\n}\nglobal @v: input $B"));
    ir_is_written(&stage("vert", "global @v: input f32 [semantic = \"SV_Nothing\"]"));
}

#[test]
fn memory_that_is_written_through_a_reference_is_not_read_only() {
    let declarations = "struct $B [block] {\nx: f32\n}\nreference $R -> $B [layout = &1, align = 4, read_only]
        layout &0 = plain [size = 4, align = 4]\nlayout &1 = struct(0: &0) [size = 4, align = 4]\nglobal @r: private $R";
    let body =
        "%r: $R = load @r\n%b: ptr<physical, $B> = deref %r\n%x: ptr<physical, f32> = access %b, 0i32\nstore %x, 1f32";
    assert!(!text("a.swir", &format!("swir 1\n{}", compute(declarations, body)), Target::glsl()).contains("readonly"));
}

#[test]
fn a_matrix_may_be_filled_with_an_override() {
    let declarations = "%f: f32 = spec_constant(0) 1f32\n%m: mat2x2<f32> = splat %f\nglobal @b: workgroup mat2x2<f32>";
    let wgsl = text("a.swir", &format!("swir 1\n{}", compute(declarations, "store @b, %m")), Target::wgsl());
    assert!(wgsl.contains("mat2x2f(f, f, f, f)"), "{wgsl}");
}

#[test]
fn what_is_too_large_for_a_target_is_refused() {
    let shared =
        |length| format!("%n: u32 = spec_constant(0) 1073741824u32\nglobal @b: workgroup array<f32, {length}>");
    let first = "%p: ptr<workgroup, f32> = access @b, 0i32\nstore %p, 1f32";
    is_refused(&compute(&shared("%n"), first), Target::wgsl(), "too large");
    is_refused(&compute(&shared("70000"), "store @b, zero<array<f32, 70000>>"), Target::glsl(), "65532 elements");
    is_refused(&compute(&shared("300000"), "%x: array<f32, 300000> = load @b"), Target::hlsl(), "262144 scalars");
    is_refused(&compute("", "loop [peel_count = 2147483648] test {\nyield false\n}"), Target::glsl(), "as high as");
    let sized = compute(&shared("1"), "").replace("(1u32, 1u32", "(%n, 4u32");
    is_refused(&sized, Target::hlsl(), "must fit in 32 bits");
    ir_is_written(&sized);
}

#[test]
fn a_length_in_text_is_defined_and_wide_enough() {
    let declarations =
        "%m: u32 = spec_constant(0) 1u32\n%n: u32 = add %m, undefined<u32>\nglobal @b: workgroup array<f32, %n>";
    is_refused(&compute(declarations, ""), Target::wgsl(), "undefined");
    let vulkan = || Target::glsl().environment(Environment::Vulkan1_3);
    is_refused(&compute(declarations, ""), vulkan(), "undefined");
    is_refused(&compute("%n: u8 = spec_constant(0) 1u8\nglobal @b: workgroup array<f32, %n>", ""), vulkan(), "32 bits");
}

#[test]
fn counters_are_apart_and_stages_pass_no_bool() {
    let counters = "api opengl\nglobal @b: handle array<atomic_counter, 3> [binding = 1, offset = 0]
        global @c: handle atomic_counter [binding = 1, offset = 8]";
    is_refused(&compute(counters, ""), Target::glsl(), "counters overlap");
    let nested = "struct $S {\nb: bool\n}\nstruct $B [block] {\ns: $S\n}\nglobal @v: output $B";
    is_refused(&stage("vert", nested), Target::glsl(), "passes a `bool`");
}

#[test]
fn a_flat_input_may_be_read_at_a_vertex_and_evaluated() {
    let shader = "float4 main(nointerpolation float c : C) : SV_Target {
        return GetAttributeAtVertex(c, 2) + EvaluateAttributeAtSample(c, 1); }";
    is_written(Language::Hlsl, &format!("// frag\n{shader}"));
}

#[test]
fn readers_refuse_what_no_writer_can_say() {
    let long = "#version 460\nlayout(constant_id = 0) const int N = 1000000; float a[N], b[N]; void main() { a = b; }";
    for (name, source, words) in [
        ("a.vert", "#version 460\nin vec4 p; invariant p; void main() {}", "only an output"),
        ("a.comp", long, "too large to copy"),
        ("a.hlsl", "struct S { [shader(\"compute\")] [numthreads(1, 1, 1)] void f() {} };", "no entry point"),
    ] {
        let error = compile(&Source::new(name, source), &Target::spirv()).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn an_instruction_may_lack_its_operands() {
    const DERIVATIVE: u32 = 4 << 16 | 207;
    const NOT: u32 = 4 << 16 | 168;
    const NOP: u32 = 1 << 16;
    let shader = "#version 460\nin float x; out float c; void main() { if (!(dFdx(x) > 0.0) && sin(x) > c) c = 1.0; }";
    let clean = compile(&Source::new("a.frag", shader), &Target::spirv()).unwrap();
    for first in [DERIVATIVE, NOT] {
        let mut words = clean.words().unwrap().to_vec();
        let at = words.iter().position(|&it| it == first).unwrap();
        (words[at], words[at + 3]) = (first - NOP, NOP);
        let bytes: Vec<u8> = words.into_iter().flat_map(u32::to_le_bytes).collect();
        assert!(check(&Source::new("a.spv", &bytes)).unwrap_err().to_string().contains("operand"));
    }
}

#[test]
fn the_index_of_a_vertex_is_signed_in_glsl_whichever_entry_point_reads_it() {
    let stage = |name| {
        format!(
            "@vertex fn {name}(@builtin(vertex_index) v: u32) -> @builtin(position) vec4f {{ return vec4f(f32(v % 3u)); }}"
        )
    };
    let wgsl = stage("first") + &stage("second");
    for entry in ["first", "second"] {
        let target = Target::glsl().environment(Environment::OpenGl).optimize(true);
        let glsl = compile(&Source::new("a.wgsl", &wgsl).entry(entry), &target).unwrap();
        assert!(glsl.text().unwrap().contains("uint(gl_VertexID) % 3u"), "{glsl:?}");
    }
}
