//! Removes what forwarding has left unused.

use rustc_hash::{FxHashMap, FxHashSet};
use shadewright_base::IdVec;
use shadewright_ir::{Effect, InstId, Module, Op, Space};

use crate::rewrite::{Outcome, TooLarge, rewrite};

/// Removes unused values, and those of the `followed` variables that are only ever assigned.
pub(super) fn sweep(module: &mut Module, followed: &FxHashSet<InstId>) -> Result<(), TooLarge> {
    let (mut pending, mut stores) = (Vec::new(), FxHashMap::<InstId, Vec<InstId>>::default());
    for id in module.functions.iter().flat_map(|function| module.walk(function.body)) {
        let first = || module.operands_of(id)[0];
        let is_needed = match module[id].op {
            Op::Var => !followed.contains(&id),
            Op::Load => {
                !matches!(module.type_of(first()).space(), Some(Space::Function | Space::Private | Space::Input))
            }
            Op::Store => match module.root_of(first()).as_inst().filter(|root| followed.contains(root)) {
                Some(variable) => {
                    stores.entry(variable).or_default().push(id);
                    false
                }
                None => true,
            },
            op => !matches!(op.effect(), Effect::Pure | Effect::Refers),
        };
        if is_needed {
            pending.push(id);
        }
    }
    let mut is_live = IdVec::filled(false, module.insts.len());
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut is_live[id], true) {
            pending.extend(module.operands_of(id).iter().filter_map(|operand| operand.as_inst()));
            if module[id].op == Op::Var {
                pending.extend(stores.remove(&id).into_iter().flatten());
            }
        }
    }
    rewrite(module, |builder, id| {
        let is_empty =
            |module: &Module| module.constructs[module[id].construct()].regions.iter().all(|it| it.is_empty());
        let is_idle = builder.module[id].op == Op::If && is_empty(builder.module);
        if is_live[id] && !is_idle { Outcome::Keep } else { Outcome::Handled }
    })
}
