//! Removes the code whose results nothing uses.

use rustc_hash::FxHashMap;
use shadewright_base::IdVec;
use shadewright_ir::{Builtin, Effect, Event, InstId, IoFlags, Memory, Module, Op, Space, Value, Walker};

use crate::rewrite::{Outcome, TooLarge, rewrite};

/// Removes unused values, local variables that are only ever assigned, and each `if` that is left with nothing to do.
pub fn remove_dead_code(module: &mut Module) -> Result<(), TooLarge> {
    sweep(module, &|_| true)
}

pub(crate) fn has_volatile(module: &Module) -> bool {
    let members = module.types.structs.iter().flat_map(|it| &it.members).map(|member| member.memory);
    let references = module.types.references.iter().map(|it| it.memory);
    module.globals.iter().map(|it| it.memory).chain(references).chain(members).any(|it| it.contains(Memory::VOLATILE))
}

/// Whether an instruction stays even if nothing uses it.
pub(crate) fn has_effect(module: &Module, id: InstId, has_volatile: bool) -> bool {
    let space = || module.type_of(module.operands_of(id)[0]).space();
    match module[id].op {
        Op::If | Op::Yield | Op::Var => false,
        Op::Load if space() == Some(Space::Input) => is_per_sample(module, module.operands_of(id)[0]),
        Op::Load | Op::ImageRead if !has_volatile => false,
        Op::ImageRead => true,
        Op::Load => matches!(space(), Some(Space::Storage | Space::Physical | Space::Workgroup)),
        op if op.is_derivative() || matches!(op, Op::Sample | Op::ImageLod) => false,
        op => !matches!(op.effect(), Effect::Pure | Effect::Refers | Effect::Reads),
    }
}

/// Whether reading an input makes a fragment shader run once for each sample.
fn is_per_sample(module: &Module, input: Value) -> bool {
    module.root_of(input).as_global().map(|id| module.globals[id].io).is_some_and(|io| {
        io.flags.contains(IoFlags::SAMPLE) || matches!(io.builtin, Some(Builtin::SampleId | Builtin::SamplePosition))
    })
}

/// As [`remove_dead_code`], but of the variables only those go that are `disposable`.
pub(crate) fn sweep(module: &mut Module, is_disposable: &dyn Fn(InstId) -> bool) -> Result<(), TooLarge> {
    // What lives if a variable or a construct does: the stores to the one, and the yields of the other.
    let mut followers = FxHashMap::<InstId, Vec<InstId>>::default();
    let (mut pending, mut owners, mut open) = (Vec::new(), IdVec::filled(None, module.insts.len()), Vec::new());
    let has_volatile = has_volatile(module);
    let mut walker = Walker::default();
    for function in module.functions.iter() {
        walker.restart(function.body);
        while let Some(event) = walker.next(module) {
            match event {
                Event::Enter(owner, _) => open.push(owner),
                Event::Leave(..) => _ = open.pop(),
                Event::End(_) => {}
                Event::Inst(id) => {
                    owners[id] = open.last().copied();
                    let leader = match module[id].op {
                        Op::Store => {
                            module.root_of(module.operands_of(id)[0]).as_inst().filter(|&it| module[it].op == Op::Var)
                        }
                        Op::Yield => owners[id],
                        _ => None,
                    };
                    match leader {
                        Some(leader) => followers.entry(leader).or_default().push(id),
                        None if has_effect(module, id, has_volatile)
                            || module[id].op == Op::Var && !is_disposable(id) =>
                        {
                            pending.push(id)
                        }
                        None => {}
                    }
                }
            }
        }
    }
    let mut is_live = IdVec::filled(false, module.insts.len());
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut is_live[id], true) {
            pending.extend(module.operands_of(id).iter().filter_map(|operand| operand.as_inst()).chain(owners[id]));
            if module[id].op == Op::Var || module[id].op.owns_construct() {
                pending.extend(followers.remove(&id).into_iter().flatten());
            }
        }
    }
    rewrite(module, |_, id| if is_live[id] { Outcome::Keep } else { Outcome::Handled })
}
