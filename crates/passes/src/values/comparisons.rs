//! Compares composites part by part.

use shadewright_ir::{Builder, Module, Op, Scalar, Type, Value};

use crate::rewrite::{TooLarge, replace_each};

/// Replaces `same` and `different` by comparisons of scalars and vectors.
pub fn expand_comparisons(module: &mut Module) -> Result<(), TooLarge> {
    if !module.may_use(Op::Same) && !module.may_use(Op::Different) {
        return Ok(());
    }
    replace_each(
        module,
        |_, inst| matches!(inst.op, Op::Same | Op::Different),
        |builder, inst, operands| compare(builder, inst.op == Op::Same, [operands[0], operands[1]]),
    )
}

/// It recurses only as deep as the type is.
fn compare(builder: &mut Builder<'_>, is_same: bool, sides: [Value; 2]) -> Value {
    let (lanes, reduce, join) = if is_same { (Op::Equal, Op::All, Op::And) } else { (Op::NotEqual, Op::Any, Op::Or) };
    let ty = builder.type_of(sides[0]);
    if ty.is_scalar() {
        return builder.emit(lanes, Type::BOOL, &sides);
    }
    if ty.is_vector() {
        let each = builder.emit(lanes, ty.with_component(Scalar::Bool), &sides);
        return builder.emit(reduce, Type::BOOL, &[each]);
    }
    if builder.module.types.as_reference(ty).is_some() {
        let addresses = sides.map(|side| builder.emit(Op::Bitcast, Type::vector(Scalar::U32, 2), &[side]));
        return compare(builder, is_same, addresses);
    }
    let mut result = None;
    for index in 0..builder.module.types.part_count(ty).unwrap_or(0) {
        let parts = sides.map(|side| builder.extract(side, index));
        let part = compare(builder, is_same, parts);
        result = Some(result.map_or(part, |so_far| builder.emit(join, Type::BOOL, &[so_far, part])));
    }
    result.unwrap_or_else(|| builder.bool(is_same))
}
