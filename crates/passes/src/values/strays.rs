//! Constant indices that are out of bounds. They may stand in code that never runs, but compilers and validators refuse them.

use shadewright_ir::{InstId, Length, Module, Op};
use smallvec::SmallVec;

use crate::places::{part_type, set_operand};
use crate::rewrite::{Outcome, TooLarge, rewrite};

/// The positions of such indices among an instruction's operands.
pub(crate) fn stray_indices(module: &Module, id: InstId) -> SmallVec<[usize; 2]> {
    let mut found = SmallVec::new();
    let (Op::Access | Op::Index, [base, indices @ ..]) = (module[id].op, module.operands_of(id)) else { return found };
    let mut ty = module.type_of(*base).pointee();
    for (position, &index) in (1..).zip(indices) {
        let count = match module.types.as_array(ty) {
            Some((_, Length::Specialized(count))) => module.as_u32(count.into()),
            _ => module.types.part_count(ty),
        };
        let bounds = 0..count.unwrap_or(1 << 31).into();
        if module.as_number(index).is_some_and(|number| !bounds.contains(&number.integer())) {
            found.push(position);
        }
        ty = part_type(module, ty, index);
    }
    found
}

/// Takes each from a variable, so that the access does whatever the driver makes of it.
pub fn hide_stray_indices(module: &mut Module) -> Result<(), TooLarge> {
    let has_strays = |id| !stray_indices(module, id).is_empty();
    if !module.functions.iter().any(|function| module.walk(function.body).any(has_strays)) {
        return Ok(());
    }
    rewrite(module, |builder, id| {
        for position in stray_indices(builder.module, id) {
            let index = builder.module.operands_of(id)[position];
            let variable = builder.variable(builder.type_of(index), Some(index));
            let hidden = builder.load(variable.into());
            set_operand(builder, id, position, hidden);
        }
        Outcome::Keep
    })
}
