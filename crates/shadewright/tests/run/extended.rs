//! Dot products of integers, and instructions that a shader spells out.

use shadewright::{Environment, Language, Source, Target};
use shadewright_testing::vulkan::{Buffer, Dispatch};

use crate::{HEADER, UNTOUCHED, check_output};

/// Runs `body` with `Z` as a constant and as a value, by way of each of these languages.
#[track_caller]
fn check_through(languages: &[Language], declarations: &str, body: &str, expected: &[i32]) {
    let expected: Vec<u32> = expected.iter().map(|value| value.cast_unsigned()).collect();
    let buffers = vec![Buffer::Storage(vec![UNTOUCHED; expected.len()])];
    let dispatch = Dispatch { buffers, push_constants: vec![0], ..Dispatch::default() };
    for (z, &language) in
        ["0", "int(gl_LocalInvocationIndex)"].iter().flat_map(|z| languages.iter().map(move |language| (z, language)))
    {
        let text = format!("{HEADER}{declarations}\nconst uint U = 0;\n#define Z {z}\nvoid main() {{ {body} }}");
        let mut output = shadewright::compile(&Source::new("a.comp", &text), &Target::new(language)).unwrap();
        if language == Language::SpirV {
            check_output(&output, &dispatch, &expected);
        }
        let written = output.to_bytes();
        output =
            shadewright::compile(&Source::new("a.comp", &written).language(language), &Target::spirv().optimize(true))
                .unwrap();
        shadewright_testing::validate(output.words().unwrap(), "vulkan1.2");
        check_output(&output, &dispatch, &expected);
    }
}

#[test]
fn dot_products_of_integers_heed_each_sign_and_saturate() {
    let body = "
        put(dotEXT(ivec3(1, -2, 3 + Z), ivec3(4, 5, -6)));
        put(dotEXT(uvec2(7 + Z, 2), ivec2(-1, 3)));
        put(dotPacked4x8EXT(0x01FF0280 + Z, 0x02020202));
        put(dotPacked4x8EXT(uint(0x01FF0280 + Z), 0x02020202u));
        put(dotPacked4x8EXT(uint(0xFF + Z), 0xFE));
        put(dotPacked4x8EXT(0xFF + Z, 0xFEu));
        put(dotPacked4x8AccSatEXT(0x7F + Z, 2, 0x7FFFFF80));
        put(dotPacked4x8AccSatEXT(0x80 + Z, 2, -0x7FFFFF80));
        put(dotAccSatEXT(ivec2(3 + Z, 4), uvec2(1, 2), -20));
        put(dotAccSatEXT(uvec2(3 + Z, 4), uvec2(1, 2), 0xFFFFFFFAu));";
    let languages = [Language::SpirV, Language::Ir, Language::Glsl, Language::Hlsl, Language::Wgsl];
    let expected = [-24, -1, -252, 772, -510, -254, i32::MAX, i32::MIN, -9, -1];
    check_through(&languages, "#extension GL_EXT_integer_dot_product : require", body, &expected);
}

#[test]
fn narrow_and_wide_dot_products_declare_what_they_need() {
    let text = "#version 450
#extension GL_EXT_integer_dot_product : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
buffer B { int i; int64_t l; };
void main() { i = dotEXT(u8vec4(i), i8vec4(i)) + dotEXT(i16vec2(i), i16vec2(2)); l = dotAccSatEXT(i64vec3(l), u64vec3(l), l); }";
    for (environment, name) in [(Environment::Vulkan1_0, "vulkan1.0"), (Environment::Vulkan1_3, "vulkan1.3")] {
        let output = shadewright::compile(&Source::new("a.comp", text), &Target::spirv().environment(environment));
        shadewright_testing::validate(output.unwrap().words().unwrap(), name);
    }
}

#[test]
fn a_spirv_instruction_is_written_as_it_is_declared() {
    let declarations = r#"#extension GL_EXT_spirv_intrinsics : require
        spirv_instruction(set = "GLSL.std.450", id = 42) int greater(int, int);
        spirv_instruction(id = 81) int lane(ivec3 vector, spirv_literal uint index);
        spirv_instruction(extensions = ["SPV_KHR_integer_dot_product"], capabilities = [6019, 6018], id = 4450)
        int bytes(int, int, spirv_literal int format);
        spirv_instruction(id = 225) void fence(uint scope, uint semantics);"#;
    let body =
        "put(greater(-3, Z)); fence(2, 0x48); put(lane(ivec3(4, 5, 6) + Z, U + 2)); put(bytes(0x0203 + Z, 0x04FF, 0));";
    check_through(&[Language::SpirV, Language::Ir], declarations, body, &[0, 6, 5]);
}

#[test]
fn a_mistaken_spirv_instruction_is_an_error() {
    for (code, target, message) in [
        ("spirv_instruction(set = \"a\") void f();", Target::spirv(), "needs an `id`"),
        ("spirv_instruction(id = 1, ids = 2) void f();", Target::spirv(), "expected `id`, `set`"),
        ("spirv_instruction(id = 1, set = \"a b\") void f();", Target::spirv(), "expected a name in quotes"),
        ("spirv_instruction(id = 1) void f() {}", Target::spirv(), "cannot have a body"),
        ("spirv_instruction(id = 1) void f(); void f() {}", Target::spirv(), "defined twice"),
        ("void f() {} spirv_instruction(id = 1) void f();", Target::spirv(), "defined twice"),
        ("spirv_instruction(id = 1) void g(out int x); void f() {}", Target::spirv(), "numbers by value"),
        ("spirv_instruction(id = 1) void g(spirv_literal int); void f() { g(zero); }", Target::spirv(), "a constant"),
        ("void g(spirv_literal int x); void f() {}", Target::spirv(), "`spirv_literal` cannot qualify"),
        ("spirv_decorate(1) int x; void f() {}", Target::spirv(), "not supported"),
        ("spirv_instruction(id = 0) void f();", Target::glsl(), "only as SPIR-V"),
        ("spirv_instruction(id = 0) void f();", Target::hlsl(), "only as SPIR-V"),
        ("spirv_instruction(id = 0) void f();", Target::wgsl(), "`spirv_instruction`"),
    ] {
        let text = format!("{HEADER}#extension GL_EXT_spirv_intrinsics : require\n{code}\nvoid main() {{ f(); }}");
        let error = shadewright::compile(&Source::new("a.comp", &text), &target).unwrap_err();
        assert!(error.diagnostics().len() == 1 && error.to_string().contains(message), "{code}: {error}");
    }
}
