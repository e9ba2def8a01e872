//! Gives operations a result for every operand.

use shadewright_ir::{Builder, ConstKind, InstId, Number, Op, Scalar, Type, Value};

use crate::places::set_operand;
use crate::rewrite::{Outcome, operands_of};

pub(super) fn make_total(builder: &mut Builder<'_>, id: InstId) -> Outcome {
    let (inst, operands) = (builder.module[id], operands_of(builder, id));
    let Some(scalar) = inst.ty.component() else { return Outcome::Keep };
    match (inst.op, &operands[..]) {
        (Op::Div | Op::Rem, &[dividend, divisor]) if scalar.is_integer() => {
            let divisor = safe_divisor(builder, scalar, dividend, divisor);
            if inst.op == Op::Rem && scalar.is_signed() {
                // Vulkan and GLSL leave the remainder of negative numbers undefined.
                let quotient = builder.emit(Op::Div, inst.ty, &[dividend, divisor]);
                let multiple = builder.emit(Op::Mul, inst.ty, &[quotient, divisor]);
                return Outcome::Replace(builder.emit(Op::Sub, inst.ty, &[dividend, multiple]));
            }
            set_operand(builder, id, 1, divisor);
        }
        (Op::ShiftLeft | Op::ShiftRight, &[_, count]) => {
            let ty = builder.type_of(count);
            let mask = builder.filled(ty, scalar.bits() as i32 - 1);
            let count = builder.emit(Op::BitAnd, ty, &[count, mask]);
            set_operand(builder, id, 1, count);
        }
        (Op::Convert, &[value]) if scalar.is_integer() => {
            let value = saturate(builder, value, scalar);
            set_operand(builder, id, 0, value);
        }
        (Op::ExtractBits | Op::InsertBits, &[.., offset, count]) => {
            let [offset, count] = [offset, count].map(|value| builder.convert(value, Scalar::U32));
            let width = builder.u32(scalar.bits());
            let offset = builder.emit(Op::Min, Type::U32, &[offset, width]);
            let rest = builder.emit(Op::Sub, Type::U32, &[width, offset]);
            let count = builder.emit(Op::Min, Type::U32, &[count, rest]);
            set_operand(builder, id, operands.len() - 2, offset);
            set_operand(builder, id, operands.len() - 1, count);
        }
        (Op::Clamp, &[value, low, high]) => {
            let raised = builder.emit(Op::Max, inst.ty, &[value, low]);
            return Outcome::Replace(builder.emit(Op::Min, inst.ty, &[raised, high]));
        }
        _ => {}
    }
    Outcome::Keep
}

fn filled(builder: &mut Builder<'_>, ty: Type, number: Number) -> Value {
    builder.module.constants.from_lanes(ty, &[number; 16][..ty.lanes() as usize]).into()
}

/// The divisor, or 1 in the lanes where there would be no quotient.
fn safe_divisor(builder: &mut Builder<'_>, scalar: Scalar, dividend: Value, divisor: Value) -> Value {
    let constants = &builder.module.constants;
    let is_safe = |&lane: &_| constants.as_number(lane).is_some_and(|number| !matches!(number.integer(), 0 | -1));
    let is_known_safe = builder.module.as_const(divisor).is_some_and(|known| match constants.kind(known) {
        ConstKind::Composite(lanes) => lanes.iter().all(is_safe),
        _ => is_safe(&known),
    });
    if is_known_safe {
        return divisor;
    }
    let ty = builder.type_of(divisor);
    let (bools, [zero, one]) = (ty.with_component(Scalar::Bool), [0, 1].map(|number| builder.filled(ty, number)));
    if scalar.is_unsigned() {
        return builder.emit(Op::Max, ty, &[divisor, one]);
    }
    let (least, minus_one) =
        (filled(builder, ty, Number::from_bits(scalar, 1 << (scalar.bits() - 1))), builder.filled(ty, -1));
    let [is_zero, is_least, negates] =
        [[divisor, zero], [dividend, least], [divisor, minus_one]].map(|pair| builder.emit(Op::Equal, bools, &pair));
    let overflows = builder.emit(Op::And, bools, &[is_least, negates]);
    let fails = builder.emit(Op::Or, bools, &[is_zero, overflows]);
    builder.emit(Op::Select, ty, &[fails, one, divisor])
}

/// Clamps a float to the values that it shares with an integer type.
fn saturate(builder: &mut Builder<'_>, value: Value, to: Scalar) -> Value {
    let ty = builder.type_of(value);
    let (from, digits, finite) = match ty.component() {
        Some(from @ Scalar::F16) => (from, 11, 65504.0),
        Some(from @ Scalar::F32) => (from, 24, f64::MAX),
        Some(from @ Scalar::F64) => (from, 53, f64::MAX),
        _ => return value,
    };
    let magnitude = if to.is_signed() { to.bits() - 1 } else { to.bits() };
    let (limit, step) = ((1u128 << magnitude) as f64, (1u64 << magnitude.saturating_sub(digits)) as f64);
    let bounds = [if to.is_signed() { -limit.min(finite) } else { 0.0 }, (limit - step).min(finite)];
    let [low, high] = bounds.map(|bound| filled(builder, ty, Number::from_float(from, bound)));
    builder.emit(Op::Clamp, ty, &[value, low, high])
}
