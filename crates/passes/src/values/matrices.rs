//! Does column by column what a target can do only to scalars and vectors.

use shadewright_ir::{Builder, Flags, Inst, Module, Op, Value};
use smallvec::SmallVec;

use crate::flags::with_flags;
use crate::rewrite::{TooLarge, replace_each};

/// Splits the arithmetic, conversions and splats that work on each lane of a matrix.
pub fn split_matrix_operations(module: &mut Module) -> Result<(), TooLarge> {
    use Op::*;
    let is_split = |op| matches!(op, Negate | Add | Sub | Mul | Div | Convert | Splat);
    replace_each(module, |_, inst| inst.ty.is_matrix() && is_split(inst.op), by_columns)
}

/// Splits each `select` between two matrices.
pub fn split_matrix_selects(module: &mut Module) -> Result<(), TooLarge> {
    if !module.may_use(Op::Select) {
        return Ok(());
    }
    replace_each(module, |_, inst| inst.op == Op::Select && inst.ty.is_matrix(), by_columns)
}

pub(crate) fn by_columns(builder: &mut Builder<'_>, inst: Inst, operands: &[Value]) -> Value {
    with_flags(builder, inst.flags - Flags::PRELUDE, |builder| {
        let mut columns = SmallVec::<[Value; 4]>::new();
        for index in 0..inst.ty.columns() {
            let column = match columns.first() {
                Some(&first) if inst.op == Op::Splat => first,
                _ => {
                    let parts = operands.iter().map(|&operand| column_of(builder, operand, index));
                    let parts: SmallVec<[Value; 3]> = parts.collect();
                    builder.emit(inst.op, inst.ty.column(), &parts)
                }
            };
            columns.push(column);
        }
        builder.emit(Op::Construct, inst.ty, &columns)
    })
}

/// An operand that is no matrix serves every column.
fn column_of(builder: &mut Builder<'_>, operand: Value, index: u32) -> Value {
    if !builder.type_of(operand).is_matrix() {
        return operand;
    }
    match operand.as_inst() {
        Some(id) if builder.module[id].op == Op::Construct => builder.module.operands_of(id)[index as usize],
        _ => builder.extract(operand, index),
    }
}
