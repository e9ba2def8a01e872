//! Uniform blocks as plain uniforms, and as arrays of vectors.

use shadewright::GlslVersion::{Es100, Es300, V120, V330, V450};
use shadewright::{Api, Target, UniformBlocks};
use shadewright_testing::opengl::{Draw, Uniform};

use crate::{check_fragment, fragment, opengl, refusal};

#[test]
fn blocks_become_plain_uniforms_on_request_and_in_versions_without_them() {
    let code = "struct Light { float power; };
        layout(binding = 0) uniform Scene { Light lights[2]; float fog; } scene;
        layout(binding = 1) uniform Frame { float time; };
        layout(binding = 2) uniform Part { float size; } parts[2];
        void main() { color = vec4(scene.lights[1].power, scene.fog, time, parts[1].size); }";
    let values = [("scene.lights[1].power", 1.0), ("scene.fog", 2.0), ("time", 3.0), ("parts[1].size", 4.0)];
    let draw = Draw { uniforms: values.map(|(name, value)| (name, Uniform::Float(value))).into(), ..Draw::default() };
    for target in [opengl(V120), opengl(Es100), opengl(V450).uniform_blocks(UniformBlocks::Plain)] {
        check_fragment(code, &target, &draw, [1.0, 2.0, 3.0, 4.0]);
    }
}

/// The words: `a` 0, `b` 2, `columns` 4, `rows` 16, `items` 24 with a stride of 8, `weights` 40 with a stride of 4.
const FLOATS: &str = "struct Item { vec3 place; float mass; vec2 spin; };
    layout(binding = 0) uniform Data {
        float a; vec2 b; mat3x2 columns; layout(row_major) mat3x2 rows; Item items[2]; float weights[3];
    } data;";

#[test]
fn a_flattened_block_has_the_same_bytes() {
    // Each word holds its own position, so `i` is 1.
    let words: Vec<f32> = (0..52u8).map(f32::from).collect();
    let cases = [
        ("color = vec4(data.a, data.b, data.weights[2]);", [0.0, 2.0, 3.0, 48.0]),
        ("color = vec4(data.columns[2], data.rows[2]);", [12.0, 13.0, 18.0, 22.0]),
        ("color = vec4(data.columns[i], data.rows[i]);", [8.0, 9.0, 17.0, 21.0]),
        ("color = vec4(data.columns[i][i], data.rows[2][i], data.rows[i][0], data.b[i]);", [9.0, 22.0, 17.0, 3.0]),
        ("color = vec4(data.columns * vec3(1, 0, 1), data.rows * vec3(1, 0, 1));", [16.0, 18.0, 34.0, 42.0]),
        ("color = vec4(data.items[i].place.z, data.items[i].spin, data.weights[i + 1]);", [34.0, 36.0, 37.0, 48.0]),
        ("Item item = data.items[i]; color = vec4(item.place, item.mass);", [32.0, 33.0, 34.0, 35.0]),
        ("float all[3] = data.weights; color = vec4(all[0], all[1], all[2], 0);", [40.0, 44.0, 48.0, 0.0]),
    ];
    let as_block = Draw { buffers: vec![(0, words.iter().map(|word| word.to_bits()).collect())], ..Draw::default() };
    let as_array = Draw { uniforms: vec![("Data", Uniform::Vec4(words))], ..Draw::default() };
    for (body, expected) in cases {
        let code = format!("{FLOATS}\nvoid main() {{ int i = int(data.b.x) - 1; {body} }}");
        check_fragment(&code, &opengl(V450), &as_block, expected);
        for version in [V120, Es300] {
            check_fragment(&code, &opengl(version).uniform_blocks(UniformBlocks::Flattened), &as_array, expected);
        }
    }
}

#[test]
fn the_vectors_of_a_flattened_block_suit_what_it_holds() {
    let target = opengl(V330).uniform_blocks(UniformBlocks::Flattened);
    let integers = "layout(binding = 0) uniform Data { int count; bool is_on; } data[2];
        void main() { color = vec4(data[0].count, data[0].is_on, data[1].count, data[1].is_on); }";
    let draw = Draw { uniforms: vec![("Data", Uniform::IVec4(vec![-3, 0, 9, 9, 4, 2, 9, 9]))], ..Draw::default() };
    check_fragment(integers, &target, &draw, [-3.0, 0.0, 4.0, 1.0]);

    let mixed = "layout(push_constant) uniform Data { float scale; int shift; uint mask; bool is_on; };
        void main() { color = vec4(scale, shift, mask, is_on); }";
    let words = vec![1.5f32.to_bits(), (-2i32).cast_unsigned(), 7, 1];
    let draw = Draw { uniforms: vec![("Data", Uniform::UVec4(words))], ..Draw::default() };
    check_fragment(mixed, &target, &draw, [1.5, -2.0, 7.0, 1.0]);
}

#[test]
fn a_flattened_array_may_be_denser_than_its_vectors() {
    let code = "layout(push_constant) uniform Data { float i; float dense[6]; };
        void main() { color = vec4(dense[int(i)]); }";
    let words = vec![4.0, 10.0, 11.0, 12.0, 13.0, 14.0, 15.0, 0.0];
    let draw = Draw { uniforms: vec![("Data", Uniform::Vec4(words))], ..Draw::default() };
    check_fragment(code, &opengl(V450).uniform_blocks(UniformBlocks::Flattened), &draw, [14.0; 4]);
}

#[test]
fn what_cannot_be_flattened_is_refused() {
    let target = opengl(V450).uniform_blocks(UniformBlocks::Flattened);
    let wide = "layout(binding = 0) uniform Data { double wide; };\nvoid main() { color = vec4(wide); }";
    let dense =
        "layout(push_constant) uniform Data { int i; float dense[4]; };\nvoid main() { color = vec4(dense[i]); }";
    for (code, target, line, reason) in [
        (wide, &target, 1, "`wide` is not a fixed number of 32-bit scalars"),
        (dense, &Target::spirv().uniform_blocks(UniformBlocks::Flattened), 0, "only in GLSL for OpenGL"),
    ] {
        let found = refusal("test.frag", &fragment(code), Api::Vulkan, target);
        assert!(found.0 == line && found.1.contains(reason), "{found:?}");
    }
}
