//! The depth comparisons of old GLSL, which give four components.

use shadewright_ir::{ImageOperands, Inst, Module, Op};

use crate::flags::with_flags;
use crate::rewrite::{TooLarge, replace_each};

/// Has each comparison give one number `r`, and makes `(r, r, r, 1)` of it where four were asked for.
pub fn narrow_shadow_lookups(module: &mut Module) -> Result<(), TooLarge> {
    let is_wide = |_: &Module, inst: &Inst| {
        inst.op == Op::Sample && inst.image_operands().contains(ImageOperands::COMPARE) && inst.ty.is_vector()
    };
    if !module.may_use(Op::Sample) {
        return Ok(());
    }
    replace_each(module, is_wide, |builder, inst, operands| {
        with_flags(builder, inst.flags, |builder| {
            let result = builder.emit_with(Op::Sample, inst.ty.with_size(1), operands, inst.immediate);
            let one = builder.filled(inst.ty.with_size(1), 1);
            builder.emit(Op::Construct, inst.ty, &[result, result, result, one])
        })
    })
}
