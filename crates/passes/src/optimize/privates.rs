//! Private globals: those that only entry functions use become local, and those that never change are constants.

use rustc_hash::FxHashMap;
use shadewright_base::IdVec;
use shadewright_ir::{Builder, Const, FunctionId, GlobalId, InstId, Module, Op, Origin, Space};

use super::inline::count_calls;
use crate::rewrite::append_first;

/// A larger variable would gain nothing from being local.
const LOCAL_SCALARS: u64 = 256;

#[derive(Clone, Copy, Default)]
struct Uses {
    may_change: bool,
    is_beyond_entry: bool,
}

fn survey(module: &Module, is_entry: impl Fn(FunctionId) -> bool) -> IdVec<GlobalId, Uses> {
    let mut uses = IdVec::filled(Uses::default(), module.globals.len());
    if module.globals.iter().all(|global| global.space != Space::Private) {
        return uses;
    }
    for (function, definition) in module.functions.entries() {
        let is_entry = is_entry(function);
        for id in module.walk(definition.body) {
            let pointers =
                module.operands_of(id).iter().filter(|&&it| module.type_of(it).space() == Some(Space::Private));
            for global in pointers.filter_map(|&pointer| module.root_of(pointer).as_global()) {
                uses[global].may_change |= !matches!(module[id].op, Op::Access | Op::Load);
                uses[global].is_beyond_entry |= !is_entry;
            }
        }
    }
    uses
}

/// What each private global holds, if that is a constant that nothing changes.
pub(super) fn constant_contents(module: &Module) -> IdVec<GlobalId, Option<Const>> {
    let (uses, mut contents) = (survey(module, |_| false), IdVec::default());
    for (id, global) in module.globals.entries() {
        let is_fixed = global.space == Space::Private && !uses[id].may_change;
        contents.push(global.initializer.filter(|_| is_fixed).and_then(|value| module.as_const(value)));
    }
    contents
}

/// Gives each entry function its own variable for a private global that no other function uses.
pub(super) fn make_local(module: &mut Module) {
    if module.globals.iter().all(|global| global.space != Space::Private) {
        return;
    }
    let calls = count_calls(module);
    let entries = module.entry_points.iter().map(|entry| entry.function);
    let entries: Vec<FunctionId> = entries.filter(|&function| calls[function] == 1).collect();
    let uses = survey(module, |function| entries.contains(&function));
    let mut moves = IdVec::<GlobalId, bool>::default();
    for (id, global) in module.globals.entries() {
        let is_plain = !module.types.is_opaque(global.ty) && module.types.scalar_count(global.ty) <= LOCAL_SCALARS;
        moves.push(uses[id].may_change && !uses[id].is_beyond_entry && is_plain);
    }
    if moves.contains(&true) {
        entries.into_iter().for_each(|function| move_into(&mut Builder::new(module), function, &moves));
    }
}

fn move_into(builder: &mut Builder<'_>, function: FunctionId, moves: &IdVec<GlobalId, bool>) {
    let (body, open) = (builder.module.functions[function].body, builder.open());
    let mut locals = FxHashMap::<GlobalId, InstId>::default();
    for id in builder.module.walk(body).collect::<Vec<_>>() {
        let operands = builder.module[id].operands;
        for position in 0..operands.len() {
            if let Some(global) = builder.module.operands[operands][position].as_global().filter(|&it| moves[it]) {
                let local = *locals.entry(global).or_insert_with(|| declare(builder, global));
                builder.module.operands[operands][position] = local.into();
            }
        }
        let module = &mut *builder.module;
        if module[id].ty.space() == Some(Space::Private)
            && module.type_of(module.operands_of(id)[0]).space() == Some(Space::Function)
        {
            module.insts[id].ty = module[id].ty.pointee().pointer(Space::Function);
        }
    }
    append_first(builder, body, body.len());
    builder.module.functions[function].body = builder.close(open);
}

fn declare(builder: &mut Builder<'_>, id: GlobalId) -> InstId {
    let global = builder.module.globals[id].clone();
    let local = builder.variable(global.ty, global.initializer);
    builder.module.insts[local].flags = global.flags;
    builder.module.origins[local] = Origin { span: global.span, name: global.name };
    local
}
