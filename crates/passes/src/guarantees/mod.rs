//! Spells out WGSL's guarantees, which the IR keeps as flags, for the targets that lack them.

mod bounds;
mod total;
mod zeroing;

use shadewright_ir::{Flags, Module};

use crate::rewrite::{Outcome, TooLarge, rewrite};

/// Replaces the flags `TOTAL`, `CHECKED` and `ZEROED` by code.
pub fn spell_out_guarantees(module: &mut Module) -> Result<(), TooLarge> {
    zeroing::zero_workgroup_memory(module)?;
    if !module.insts.iter().any(|inst| inst.flags.intersects(Flags::TOTAL | Flags::CHECKED)) {
        return Ok(());
    }
    rewrite(module, |builder, id| {
        let flags = builder.module[id].flags;
        builder.module.insts[id].flags -= Flags::TOTAL | Flags::CHECKED;
        if flags.contains(Flags::CHECKED) {
            bounds::keep_inside(builder, id);
        }
        if flags.contains(Flags::TOTAL) { total::make_total(builder, id) } else { Outcome::Keep }
    })
}
