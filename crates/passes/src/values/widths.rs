//! Computes through 32 bits what Vulkan can do at no other width.

use shadewright_ir::{Builder, Inst, Module, Op, Scalar, Type, Value};
use smallvec::SmallVec;

use crate::rewrite::{TooLarge, replace_each};

const ONLY_32_BITS: [Op; 15] = [
    Op::ExtractBits,
    Op::InsertBits,
    Op::ReverseBits,
    Op::CountBits,
    Op::FindLsb,
    Op::FindMsb,
    Op::Ddx,
    Op::Ddy,
    Op::Fwidth,
    Op::DdxFine,
    Op::DdyFine,
    Op::FwidthFine,
    Op::DdxCoarse,
    Op::DdyCoarse,
    Op::FwidthCoarse,
];

/// Rewrites derivatives and operations on bits whose operand has 8, 16 or 64 bits.
pub fn compute_in_32_bits(module: &mut Module) -> Result<(), TooLarge> {
    if !ONLY_32_BITS.iter().any(|&op| module.may_use(op)) {
        return Ok(());
    }
    let wanted = |module: &Module, inst: &Inst| {
        ONLY_32_BITS.contains(&inst.op) && scalar_of(module.type_of(module.operands[inst.operands][0])).bits() != 32
    };
    replace_each(module, wanted, |builder, inst, operands| match scalar_of(builder.type_of(operands[0])) {
        Scalar::I64 | Scalar::U64 if matches!(inst.op, Op::ExtractBits | Op::InsertBits) => {
            by_shifts(builder, inst, operands)
        }
        Scalar::I64 | Scalar::U64 => by_halves(builder, inst, operands[0]),
        scalar => by_conversion(builder, inst, operands, scalar),
    })
}

fn scalar_of(ty: Type) -> Scalar {
    ty.component().unwrap_or(Scalar::U32)
}

/// An operation whose result has the type of its first operand.
fn binary(builder: &mut Builder<'_>, op: Op, left: Value, right: Value) -> Value {
    builder.emit(op, builder.type_of(left), &[left, right])
}

/// [`binary`], with a constant on the right.
fn with_constant(builder: &mut Builder<'_>, op: Op, left: Value, right: i32) -> Value {
    let right = builder.filled(builder.type_of(left), right);
    binary(builder, op, left, right)
}

/// Picks by whether `test` is zero.
fn if_zero(builder: &mut Builder<'_>, test: Value, then: Value, otherwise: Value) -> Value {
    let ty = builder.type_of(test);
    let zero = builder.filled(ty, 0);
    let is_zero = builder.emit(Op::Equal, ty.with_component(Scalar::Bool), &[test, zero]);
    builder.emit(Op::Select, builder.type_of(then), &[is_zero, then, otherwise])
}

fn by_conversion(builder: &mut Builder<'_>, inst: Inst, operands: &[Value], scalar: Scalar) -> Value {
    let keeps_sign = scalar.is_signed() && matches!(inst.op, Op::FindMsb | Op::ExtractBits);
    let (narrow, wide) = match scalar.is_float() {
        true => (scalar, Scalar::F32),
        false => (scalar.to_integer(keeps_sign), Scalar::U32.to_integer(keeps_sign)),
    };
    let mut operands = SmallVec::<[Value; 4]>::from_slice(operands);
    for operand in &mut operands[..if inst.op == Op::InsertBits { 2 } else { 1 }] {
        let reinterpreted = builder.convert(*operand, narrow);
        *operand = builder.convert(reinterpreted, wide);
    }
    if matches!(inst.op, Op::CountBits | Op::FindLsb | Op::FindMsb) {
        return builder.emit(inst.op, inst.ty, &operands);
    }
    let mut result = builder.emit(inst.op, inst.ty.with_component(wide), &operands);
    if inst.op == Op::ReverseBits {
        result = with_constant(builder, Op::ShiftRight, result, 32 - scalar.bits() as i32);
    }
    builder.convert(result, scalar)
}

fn by_halves(builder: &mut Builder<'_>, inst: Inst, mut value: Value) -> Value {
    if inst.op == Op::FindMsb && scalar_of(builder.type_of(value)).is_signed() {
        let sign = with_constant(builder, Op::ShiftRight, value, 63);
        value = binary(builder, Op::BitXor, value, sign);
    }
    let upper = with_constant(builder, Op::ShiftRight, value, 32);
    let halves = [value, upper].map(|half| builder.convert(half, Scalar::U32));
    let ty = if inst.op == Op::ReverseBits { inst.ty.with_component(Scalar::U32) } else { inst.ty };
    let [low, high] = halves.map(|half| builder.emit(inst.op, ty, &[half]));
    match inst.op {
        Op::CountBits => binary(builder, Op::Add, low, high),
        Op::ReverseBits => {
            let [low, high] = [low, high].map(|half| builder.convert(half, scalar_of(inst.ty)));
            let raised = with_constant(builder, Op::ShiftLeft, low, 32);
            binary(builder, Op::BitOr, raised, high)
        }
        _ => {
            // This adds 32 to a position, and leaves -1 as it is.
            let high = with_constant(builder, Op::BitOr, high, 32);
            match inst.op {
                Op::FindLsb => if_zero(builder, halves[0], high, low),
                _ => if_zero(builder, halves[1], low, high),
            }
        }
    }
}

/// A field of no bits is picked apart, since it would take a shift by the whole width.
fn by_shifts(builder: &mut Builder<'_>, inst: Inst, operands: &[Value]) -> Value {
    let (base, range) = (operands[0], &operands[operands.len() - 2..]);
    let [offset, count] = [range[0], range[1]].map(|number| builder.convert(number, Scalar::U32));
    let width = builder.u32(64);
    let unused = binary(builder, Op::Sub, width, count);
    let shift = |builder: &mut Builder<'_>, op, value, amount| {
        let amount = builder.splat(inst.ty.with_component(Scalar::U32), amount);
        binary(builder, op, value, amount)
    };
    if inst.op == Op::ExtractBits {
        let above = binary(builder, Op::Sub, unused, offset);
        let at_top = shift(builder, Op::ShiftLeft, base, above);
        let field = shift(builder, Op::ShiftRight, at_top, unused);
        let zero = builder.filled(inst.ty, 0);
        return if_zero(builder, count, zero, field);
    }
    let ones = builder.filled(inst.ty.with_component(Scalar::U64), -1);
    let low_mask = shift(builder, Op::ShiftRight, ones, unused);
    let mask = shift(builder, Op::ShiftLeft, low_mask, offset);
    let mask = builder.convert(mask, scalar_of(inst.ty));
    let field = shift(builder, Op::ShiftLeft, operands[1], offset);
    let differences = binary(builder, Op::BitXor, base, field);
    let flips = binary(builder, Op::BitAnd, differences, mask);
    let merged = binary(builder, Op::BitXor, base, flips);
    if_zero(builder, count, base, merged)
}
