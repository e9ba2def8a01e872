//! Carries `precise` back from what the source marks to all that feeds it.

use rustc_hash::{FxHashMap, FxHashSet};
use shadewright_ir::{Effect, Flags, FunctionId, InstId, Module, Op, Type, TypeKind, Value};

use crate::flags::{is_flag_used, member_flags};

/// Marks each operation whose result ends up in something precise in the same function, as GLSL specifies.
///
/// A variable counts as a whole: if one part of it feeds something precise, what is stored in any part is marked.
pub fn spread_precise(module: &mut Module) {
    if !is_flag_used(module, Flags::PRECISE) {
        return;
    }
    let mut holders = FxHashMap::default();
    for function in module.functions.ids() {
        for id in feeders(module, function, &mut holders) {
            module.insts[id].flags |= Flags::PRECISE;
        }
    }
}

fn feeders(module: &Module, function: FunctionId, holders: &mut FxHashMap<Type, bool>) -> Vec<InstId> {
    let function = &module.functions[function];
    let mut pending = Vec::<Value>::new();
    // What is stored in each variable.
    let mut stored = FxHashMap::<Value, Vec<Value>>::default();
    for id in module.walk(function.body) {
        let (place, value) = match (module[id].op, module.operands_of(id)) {
            (Op::Store, &[place, value]) => (place, value),
            (Op::Var, &[value]) => (id.into(), value),
            (Op::Return, &[value]) if function.flags.contains(Flags::PRECISE) => {
                pending.push(value);
                continue;
            }
            _ => {
                pending.extend(module[id].flags.contains(Flags::PRECISE).then_some(Value::from(id)));
                continue;
            }
        };
        stored.entry(module.root_of(place)).or_default().push(value);
        if is_precise_place(module, place) || holds_precise(module, module.type_of(value), holders) {
            pending.push(value);
        }
    }

    let mut seen = FxHashSet::default();
    let mut found = Vec::new();
    while let Some(value) = pending.pop() {
        pending.extend(stored.remove(&value).into_iter().flatten());
        let Some(id) = value.as_inst().filter(|&id| !module.is_specializable(value) && seen.insert(id)) else {
            continue;
        };
        pending.extend(module.operands_of(id));
        if module[id].op == Op::If {
            let regions = module.constructs[module[id].construct()].regions.iter();
            let ends = regions.filter_map(|&region| module.regions[region].last());
            pending.extend(ends.filter(|&&end| module[end].op == Op::Yield).map(|&end| Value::from(end)));
        } else if module[id].op.effect() == Effect::Pure {
            found.push(id);
        }
    }
    found
}

fn is_precise_place(module: &Module, mut place: Value) -> bool {
    while let Some(id) = place.as_inst().filter(|&id| module[id].op == Op::Access) {
        if member_flags(module, module.operands_of(id)).contains(Flags::PRECISE) {
            return true;
        }
        place = module.operands_of(id)[0];
    }
    module.flags_of(place).contains(Flags::PRECISE)
}

/// Whether a type has a precise member, at any depth.
fn holds_precise(module: &Module, ty: Type, known: &mut FxHashMap<Type, bool>) -> bool {
    let TypeKind::Struct(id) = module.types.kind(module.types.innermost(ty)) else { return false };
    if let Some(&holds) = known.get(&ty) {
        return holds;
    }
    let mut members = module.types.structs[id].members.iter();
    let holds = members.any(|member| member.flags.contains(Flags::PRECISE) || holds_precise(module, member.ty, known));
    known.insert(ty, holds);
    holds
}
