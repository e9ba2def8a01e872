//! HLSL asks for a sparse lookup by one more argument, whose value a shader may never test.

use rustc_hash::FxHashSet;
use shadewright_ir::{ImageOperands, Inst, InstId, Module, Op};

use crate::rewrite::{Outcome, TooLarge, rewrite};

/// A sparse lookup is a plain one, if nothing ever asks whether its texels were resident.
pub fn ignore_residency(module: &mut Module) -> Result<(), TooLarge> {
    let is_sparse = |inst: &Inst| {
        (Op::Sample..=Op::ImageRead).contains(&inst.op) && inst.image_operands().contains(ImageOperands::SPARSE)
    };
    if module.may_use(Op::TexelsResident) || !module.insts.iter().any(is_sparse) {
        return Ok(());
    }
    let is_half = |&id: &InstId| {
        module[id].op == Op::Extract && module.operands_of(id)[0].as_inst().is_some_and(|it| is_sparse(&module[it]))
    };
    let halves: FxHashSet<InstId> = module.insts.ids().filter(is_half).collect();
    rewrite(module, |builder, id| {
        let (inst, first) = (builder.module[id], builder.module.operands_of(id).first().copied());
        if is_sparse(&inst) {
            let lookup = &mut builder.module.insts[id];
            lookup.ty = builder.module.types.part(inst.ty, 1).unwrap_or(inst.ty);
            lookup.immediate = (inst.image_operands() - ImageOperands::SPARSE).bits();
        }
        match first.filter(|_| halves.contains(&id)) {
            Some(texel) => Outcome::Replace(if inst.immediate == 1 { texel } else { builder.i32(0) }),
            None => Outcome::Keep,
        }
    })
}
