//! Where the members of buffers lie.

use shadewright_testing::vulkan::{Buffer, Dispatch};

use crate::{UNTOUCHED, check_shader};

/// Reads floats from a block whose every word holds its own index, so each value tells where it was read.
#[track_caller]
fn check_words(block: &str, reads: &str, expected: &[u32]) {
    let text = format!(
        "#version 450
        #extension GL_EXT_scalar_block_layout : enable
        layout(binding = 0) buffer Results {{ uint results[]; }};
        struct Inner {{ float a; vec2 b; }};
        {block}
        void main() {{
            float values[] = {{ {reads} }};
            for (int i = 0; i < values.length(); i++) results[i] = uint(values[i]);
        }}"
    );
    let ramp: Vec<u32> = (0..64_u8).map(|index| f32::from(index).to_bits()).collect();
    let input = if block.contains("uniform") { Buffer::Uniform(ramp) } else { Buffer::Storage(ramp) };
    let buffers = vec![Buffer::Storage(vec![UNTOUCHED; expected.len()]), input];
    check_shader(&text, &Dispatch { buffers, ..Dispatch::default() }, expected);
}

const MEMBERS: &str = "{ float x; vec3 v; float y; float list[2]; Inner inner; mat2 m; float z; };";
const READS: &str = "x, v.x, y, list[0], list[1], inner.a, inner.b.x, m[0][1], m[1][0], z";

#[test]
fn std140_rounds_arrays_structs_and_columns_up_to_four_words() {
    check_words(&format!("layout(binding = 1) uniform B {MEMBERS}"), READS, &[0, 4, 7, 8, 12, 16, 18, 21, 24, 28]);
}

#[test]
fn std430_aligns_only_vectors() {
    check_words(&format!("layout(binding = 1) buffer B {MEMBERS}"), READS, &[0, 4, 7, 8, 9, 10, 12, 15, 16, 18]);
}

#[test]
fn the_scalar_layout_has_no_padding() {
    check_words(&format!("layout(binding = 1, scalar) buffer B {MEMBERS}"), READS, &[0, 1, 4, 5, 6, 7, 8, 11, 12, 14]);
}

#[test]
fn a_row_major_matrix_is_read_across_its_rows() {
    let block = "struct Holder { mat2 m; };
        layout(binding = 1, row_major) buffer B { mat2x3 r; layout(column_major) mat2x3 c; Holder h; };";
    let reads = "r[0][1], r[1][0], r[1][2], (r * vec2(1, 0)).z, c[0][1], c[1][0], h.m[0][1], h.m[1].x";
    check_words(block, reads, &[2, 1, 5, 4, 9, 12, 18, 17]);
}

#[test]
fn offset_and_align_move_members_and_a_runtime_array_takes_the_rest() {
    let block = "layout(binding = 1, std430) buffer B {
        layout(offset = 8) float a; layout(align = 32) float b; vec3 rest[]; };";
    check_words(block, "a, b, rest[1].y, float(rest.length())", &[2, 8, 17, 13]);
}

#[test]
fn a_struct_is_copied_between_layouts_and_padding_is_left_alone() {
    let text = "#version 450
        struct Item { float list[2]; mat2 m; vec3 v; };
        layout(binding = 0, std430) buffer To { Item to; };
        layout(binding = 1, std140, row_major) uniform From { Item from; };
        void main() { Item copy = from; to = copy; }";
    let float = |index: u8| f32::from(index).to_bits();
    let buffers = vec![Buffer::Storage(vec![UNTOUCHED; 12]), Buffer::Uniform((0..20).map(float).collect())];
    let [a, b, m00, m01, m10, m11, x, y, z] = [0, 4, 8, 12, 9, 13, 16, 17, 18].map(float);
    let expected = [a, b, m00, m01, m10, m11, UNTOUCHED, UNTOUCHED, x, y, z, UNTOUCHED];
    check_shader(text, &Dispatch { buffers, ..Dispatch::default() }, &expected);
}

#[test]
fn a_bool_in_a_buffer_is_any_word_but_zero_and_is_stored_as_one() {
    let text = "#version 450
        struct Flags { bool one; bvec2 two; };
        layout(binding = 0) buffer To { Flags copy; bool same; bool list[2]; };
        layout(binding = 1) uniform From { Flags flags; bool other; };
        void negate(inout bool value) { value = !value; }
        void main() { copy = flags; same = flags.one == other; list[0] = all(flags.two); negate(list[1]); }";
    let buffers = vec![Buffer::Storage(vec![UNTOUCHED; 7]), Buffer::Uniform(vec![7, 0, 0, 0x100, 2, 0, 0, 0])];
    check_shader(text, &Dispatch { buffers, ..Dispatch::default() }, &[1, UNTOUCHED, 0, 1, 1, 0, 0]);
}

#[test]
fn a_swizzled_store_to_a_buffer_leaves_the_other_components() {
    let text = "#version 450
        layout(binding = 0) buffer To { uvec4 v; layout(row_major) mat2 m; };
        void main() { v.wy = uvec2(4, 2); m[1] = vec2(1.0, 2.0); }";
    let dispatch = Dispatch { buffers: vec![Buffer::Storage(vec![UNTOUCHED; 8])], ..Dispatch::default() };
    let expected = [UNTOUCHED, 2, UNTOUCHED, 4, UNTOUCHED, 1_f32.to_bits(), UNTOUCHED, 2_f32.to_bits()];
    check_shader(text, &dispatch, &expected);
}
