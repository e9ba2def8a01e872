//! Transform feedback.

use expect_test::expect;
use shadewright_ir::FeedbackStride;

use super::*;

fn at(offset: u32) -> Io {
    Io { feedback_offset: Some(offset), ..plain() }
}

fn into(buffer: u32, offset: u32) -> Io {
    Io { feedback_buffer: Some(buffer), ..at(offset) }
}

fn state_stride(shader: &mut Shader, buffer: u32, stride: u32) {
    let span = shader.span(&format!("stride {stride}"));
    shader.module.entry_points[0].feedback_strides.push(FeedbackStride { buffer, stride, span });
}

#[test]
fn a_block_with_an_offset_is_captured_whole() {
    let mut shader = Shader::new(Stage::Vertex);
    let block =
        shader.block(&[("a", FLOAT, plain()), ("b", DOUBLE, plain()), ("c", VEC2, at(64)), ("d", FLOAT, plain())]);
    shader.output("whole", block, into(1, 8));
    let some = shader.block(&[("e", VEC3, at(4)), ("f", FLOAT, plain())]);
    shader.output("some", some, plain());
    shader.output("stated", FLOAT, into(2, 4));
    shader.output("none", FLOAT, plain());
    state_stride(&mut shader, 2, 32);
    shader.assign();
    assert_eq!(shader.member_numbers(block, |io| io.feedback_offset), "8 16 64 72");
    assert_eq!(shader.member_numbers(some, |io| io.feedback_offset), "4 -");
    assert_eq!(shader.numbers(|global| global.io.feedback_offset), "- - 4 -");
    assert_eq!(shader.numbers(|global| global.io.feedback_buffer), "1 0 2 -");
    assert_eq!(shader.numbers(|global| global.io.feedback_stride), "80 16 32 -");
}

#[test]
fn a_struct_with_a_double_is_padded_to_eight() {
    let mut shader = Shader::new(Stage::Vertex);
    let inner = shader.structure(&[FLOAT, DOUBLE, FLOAT]);
    let two = shader.array(inner, 2);
    let block =
        shader.block(&[("a", inner, plain()), ("b", FLOAT, plain()), ("c", two, plain()), ("d", FLOAT, plain())]);
    shader.output("block", block, at(0));
    shader.assign();
    assert_eq!(shader.member_numbers(block, |io| io.feedback_offset), "0 24 32 80");
    assert_eq!(shader.numbers(|global| global.io.feedback_stride), "88");
}

#[test]
fn an_array_of_blocks_takes_consecutive_buffers() {
    let mut shader = Shader::new(Stage::Vertex);
    let block = shader.block(&[("a", VEC3, plain())]);
    let blocks = shader.array(block, 2);
    shader.output("blocks", blocks, into(1, 0));
    shader.output("after", FLOAT, into(2, 12));
    expect![[r#"
        blocks: `blocks` is an array of blocks whose transform feedback buffers differ in stride
    "#]]
    .assert_eq(&shader.errors());
    state_stride(&mut shader, 1, 32);
    shader.assign();
    assert_eq!(shader.numbers(|global| global.io.feedback_stride), "32 32");
    shader.output("inside", FLOAT, into(2, 8));
    expect![[r#"
        inside, a: `inside` overlaps `a` at offset 8 of transform feedback buffer 2
    "#]]
    .assert_eq(&shader.errors());
}

#[test]
fn mistakes_in_captures() {
    let mut shader = Shader::new(Stage::Vertex);
    shader.output("a", VEC3, at(0));
    shader.output("b", FLOAT, at(8));
    shader.output("odd", FLOAT, at(18));
    let block = shader.block(&[("float", FLOAT, plain()), ("double", DOUBLE, plain())]);
    shader.output("block", block, into(3, 4));
    shader.output("wide", DOUBLE, into(1, 0));
    shader.output("past", VEC3, into(2, 8));
    shader.output("far", FLOAT, into(u32::MAX, 0));
    let huge = shader.array(MAT3, 1 << 28);
    shader.output("huge", huge, into(4, 0));
    for (buffer, stride) in [(1, 12), (2, 16), (2, 16), (2, 32)] {
        state_stride(&mut shader, buffer, stride);
    }
    expect![[r#"
        odd: `odd` has transform feedback offset 18, which is not a multiple of 4
        block: `block` has transform feedback offset 4, which is not a multiple of 8
        far: `far` needs transform feedback buffer 4294967295, but the last is 31
        huge: `huge` makes a transform feedback buffer's stride too large: it must fit in 32 bits
        stride 32, stride 16: transform feedback buffer 2 cannot have both stride 16 and stride 32
        b, a: `b` overlaps `a` at offset 8 of transform feedback buffer 0
        stride 12, wide: stride 12 of transform feedback buffer 1 is not a multiple of 8
        past, stride 16: `past` takes bytes 8 to 19 of transform feedback buffer 2, past its stride of 16
    "#]]
    .assert_eq(&shader.errors());
}
