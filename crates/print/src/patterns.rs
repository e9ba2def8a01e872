//! Patterns of instructions that a language may say in one word.

use shadewright_ir::{ConstKind, InstId, Module, Number, Op, Swizzle, Value};
use smallvec::smallvec;

use crate::Operands;

fn made_by(module: &Module, value: Value, op: Op) -> Option<(u32, &[Value])> {
    let id = value.as_inst().filter(|&id| module[id].op == op)?;
    Some((module[id].immediate, module.operands_of(id)))
}

/// A value as some components of a vector, which may be all of itself.
pub fn components(module: &Module, value: Value) -> (Value, Swizzle) {
    match (made_by(module, value, Op::Swizzle), made_by(module, value, Op::Extract)) {
        (Some((swizzle, &[vector])), _) => (vector, Swizzle(swizzle)),
        (_, Some((index, &[vector]))) if module.type_of(vector).is_vector() => (vector, Swizzle::EMPTY.with(index)),
        _ => (value, (0..module.type_of(value).rows()).collect()),
    }
}

/// The one value from which a `construct` makes its matrix: a scalar for the diagonal, or another matrix, which is
/// cut down or extended as by the identity.
pub fn matrix_source(module: &Module, id: InstId) -> Option<Value> {
    let (ty, columns) = (module[id].ty, module.operands_of(id));
    let scalar = ty.component().filter(|_| ty.is_matrix())?;
    let pieces = |column: &Value| -> Operands {
        match (made_by(module, *column, Op::Construct), module.as_const(*column).map(|id| module.constants.kind(id))) {
            (Some((_, pieces)), _) => pieces.into(),
            (_, Some(ConstKind::Composite(lanes))) => lanes.iter().map(|&id| id.into()).collect(),
            _ => smallvec![*column],
        }
    };
    let is = |value: Value, whole: bool| module.as_number(value) == Some(Number::whole(scalar, whole.into()));
    let corner = *pieces(columns.first()?).first()?;
    let is_diagonal = columns.iter().enumerate().all(|(column, value)| {
        let lanes = pieces(value);
        let fits = |(row, &lane): (usize, &Value)| if row == column { lane == corner } else { is(lane, false) };
        lanes.len() as u32 == ty.rows() && lanes.iter().enumerate().all(fits)
    });
    if is_diagonal {
        return Some(corner);
    }
    let matrix = *made_by(module, components(module, corner).0, Op::Extract)?.1.first()?;
    let from = module.type_of(matrix);
    let is_resized = (0..).zip(columns).all(|(column, value)| {
        let (pieces, kept) = (pieces(value), if column < from.columns() { from.rows().min(ty.rows()) } else { 0 });
        let (taken, rest) = pieces.split_at(usize::from(kept > 0));
        let is_taken = taken.iter().map(|&piece| components(module, piece)).all(|(vector, swizzle)| {
            swizzle.is_identity(kept) && made_by(module, vector, Op::Extract) == Some((column, &[matrix]))
        });
        is_taken && (kept..).zip(rest).all(|(row, &lane)| is(lane, row == column))
    });
    (from.is_matrix() && is_resized).then_some(matrix)
}
