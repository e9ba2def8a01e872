//! Carries the mark of non-uniformity from where the source puts it to where a driver looks for it.

use shadewright_base::IdVec;
use shadewright_ir::{Effect, Flags, InstId, Module, Op, Space, Value, Walker};

use crate::flags::{is_flag_used, member_flags};

/// Marks every pointer and handle through which a resource is reached that may differ between invocations.
pub fn spread_non_uniform(module: &mut Module) {
    if !is_flag_used(module, Flags::NON_UNIFORM) {
        return;
    }
    let mut varies = IdVec::filled(false, module.insts.len());
    let mut walker = Walker::default();
    for function in module.functions.ids() {
        // The source may mark a resource after picking it. Its origin is marked first, so that all users follow.
        walker.restart(module.functions[function].body);
        while let Some(id) = walker.next_inst(module) {
            if module[id].op == Op::Let && module[id].flags.contains(Flags::NON_UNIFORM) {
                mark_origin(module, module.operands_of(id)[0]);
            }
        }
        walker.restart(module.functions[function].body);
        while let Some(id) = walker.next_inst(module) {
            visit(module, id, &mut varies);
        }
    }
}

/// Whether the value is a handle, or points into a resource.
fn is_resource(module: &Module, value: Value) -> bool {
    let ty = module.type_of(value);
    ty.space().map_or_else(|| module.types.is_opaque(ty), |space| space.is_resource() || space == Space::Texel)
}

fn mark_origin(module: &mut Module, value: Value) {
    let mut pending = vec![value];
    while let Some(value) = pending.pop() {
        let Some(id) = value.as_inst().filter(|_| is_resource(module, value)) else { continue };
        let is_link = matches!(module[id].op, Op::Let | Op::Load | Op::Access | Op::Combine);
        if is_link && !module[id].flags.contains(Flags::NON_UNIFORM) {
            module.insts[id].flags |= Flags::NON_UNIFORM;
            pending.extend(module.operands_of(id));
        }
    }
}

fn visit(module: &mut Module, id: InstId, varies: &mut IdVec<InstId, bool>) {
    let is_marked = |value: Value| module.flags_of(value).contains(Flags::NON_UNIFORM);
    let is_varying = |&value: &Value| is_marked(value) || value.as_inst().is_some_and(|id| varies[id]);
    let (op, operands) = (module[id].op, module.operands_of(id));
    if op != Op::Load && !matches!(op.effect(), Effect::Pure | Effect::Refers) {
        return;
    }
    let picks_resource = match op {
        Op::Access => is_marked(operands[0]) || (is_descriptor_array(module, operands[0]) && is_varying(&operands[1])),
        Op::Let | Op::Load | Op::TexelPointer => is_marked(operands[0]),
        Op::Combine => operands.iter().copied().any(is_marked),
        _ => false,
    };
    let does_vary = operands.iter().any(is_varying)
        || (op == Op::Access && member_flags(module, operands).contains(Flags::NON_UNIFORM));
    varies[id] = does_vary;
    if picks_resource && is_resource(module, id.into()) {
        module.insts[id].flags |= Flags::NON_UNIFORM;
    }
}

fn is_descriptor_array(module: &Module, pointer: Value) -> bool {
    let ty = module.type_of(pointer);
    (pointer.as_global().is_some() || ty.space() == Some(Space::Handle))
        && module.types.as_array(ty.pointee()).is_some()
}
