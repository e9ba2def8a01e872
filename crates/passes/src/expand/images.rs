//! Recipes for the optional operands of images that can be worked into the others.

use shadewright_ir::{ImageOperands as With, Op, Value};
use smallvec::SmallVec;

use super::Recipe::{self, Inline};
use super::{Expander, Operation};

type Operands = SmallVec<[Value; 8]>;

pub(super) fn recipe(it: &Operation) -> Option<Recipe> {
    let with = it.image_operands();
    match it.op {
        _ if with.contains(With::SPARSE) => None,
        Op::Sample if with.contains(With::PROJECT) => Some(Inline(project)),
        Op::Fetch if with.contains(With::OFFSET) => Some(Inline(fetch_at_offset)),
        Op::Gather if with.contains(With::OFFSETS) => Some(Inline(gather_at_offsets)),
        _ => None,
    }
}

fn position(it: &Operation, flag: With) -> usize {
    2 + it.image_operands().position(flag).unwrap_or(0)
}

fn project(e: &mut Expander<'_, '_>, it: Operation, operands: &[Value]) -> Value {
    let (mut operands, last) = (Operands::from(operands), e.type_of(operands[1]).rows() - 1);
    let (coordinate, divisor) = (e.swizzle(operands[1], 0..last), e.part(operands[1], last));
    operands[1] = e.binary(Op::Div, coordinate, divisor);
    if it.image_operands().contains(With::COMPARE) {
        operands[2] = e.binary(Op::Div, operands[2], divisor);
    }
    e.emit_with(it.op, it.ty, &operands, (it.image_operands() - With::PROJECT).bits())
}

fn fetch_at_offset(e: &mut Expander<'_, '_>, it: Operation, operands: &[Value]) -> Value {
    let (mut operands, ty) = (Operands::from(operands), e.type_of(operands[1]));
    let mut offset = operands.remove(position(&it, With::OFFSET));
    if e.type_of(offset) != ty {
        let layer = e.builder.i32(0);
        offset = e.emit(Op::Construct, ty, &[offset, layer]);
    }
    operands[1] = e.binary(Op::Add, operands[1], offset);
    e.emit_with(it.op, it.ty, &operands, (it.image_operands() - With::OFFSET).bits())
}

/// The last texel of a gather is the one at its offset.
fn gather_at_offsets(e: &mut Expander<'_, '_>, it: Operation, operands: &[Value]) -> Value {
    let (at, with) = (position(&it, With::OFFSETS), it.image_operands() ^ (With::OFFSETS | With::OFFSET));
    e.construct(it.ty, |e, index| {
        let mut operands = Operands::from(operands);
        operands[at] = e.part(operands[at], index);
        let texels = e.emit_with(it.op, it.ty, &operands, with.bits());
        e.part(texels, 3)
    })
}
