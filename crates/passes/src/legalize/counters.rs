//! Points each use of a buffer's counter at the buffer that holds it.

use rustc_hash::FxHashMap;
use shadewright_ir::{GlobalId, Module, Op};

use super::memory::trace;
use crate::places::access;
use crate::rewrite::{Outcome, TooLarge, rewrite};

/// Replaces each `buffer_counter` of a legalized module. `counter_of` is asked once for each buffer, and gives a block
/// whose first member is the counter, in arrays of the same shape as the buffer's.
pub fn bind_counters(
    module: &mut Module,
    mut counter_of: impl FnMut(&mut Module, GlobalId) -> GlobalId,
) -> Result<(), TooLarge> {
    if !module.may_use(Op::BufferCounter) {
        return Ok(());
    }
    let mut counters = FxHashMap::default();
    rewrite(module, |builder, id| {
        if builder.module[id].op != Op::BufferCounter {
            return Outcome::Keep;
        }
        let (root, mut path) = trace(builder.module, builder.module.operands_of(id)[0]);
        let Some(buffer) = root.as_global() else { return Outcome::Keep };
        let counter = *counters.entry(buffer).or_insert_with(|| counter_of(builder.module, buffer));
        path.push(builder.i32(0));
        Outcome::Replace(access(builder, counter, &path))
    })
}
