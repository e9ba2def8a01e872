//! Checks what only SPIR-V and the text IR can get wrong: stage variables, and the ordering of memory.

use rustc_hash::FxHashSet;
use shadewright_base::{Span, Symbol};

use super::{Check, builtins};
use crate::{
    Builtin, EntryPoint, Global, InstId, IoFlags, Length, Module, Op, Primitive, Space, Stage, scope, semantics,
};

/// Gives the first fault.
pub(super) fn check(module: &Module) -> Result<(), (Span, String)> {
    for entry in &module.entry_points {
        let mut builtins = FxHashSet::default();
        for global in entry.variables.iter().map(|&id| &module.globals[id]) {
            check_variable(module, entry, global, &mut builtins).map_err(|message| (global.span, message))?;
        }
    }
    let mut code = module.functions.iter().flat_map(|function| module.walk(function.body));
    code.try_for_each(|id| ordering_mistake(module, id).map_or(Ok(()), |it| Err((module.origins[id].span, it.into()))))
}

fn check_variable(
    module: &Module,
    entry: &EntryPoint,
    global: &Global,
    met: &mut FxHashSet<(Space, Builtin, Option<Symbol>)>,
) -> Check {
    builtins::check_builtins(module, entry.stage, global)?;
    let types = &module.types;
    let block = types.as_struct(types.innermost(global.ty)).map(|id| &types.structs[id]);
    let members = block.map_or(&[][..], |block| &block.members);
    require!(!members.is_empty() || block.is_none_or(|it| !it.is_block), "a block of stage variables cannot be empty");
    let count = members.iter().filter(|member| member.io.builtin.is_some()).count();
    require!(count == 0 || count == members.len(), "a block of built-ins has no other members");
    require!(count == 0 || block.is_some_and(|it| it.is_block), "a struct of built-ins must be a block");

    let is_color = (entry.stage, global.space) == (Stage::Fragment, Space::Output);
    for (io, name) in members.iter().map(|member| (&member.io, member.name)).chain([(&global.io, global.name)]) {
        require!(io.index.is_none_or(|index| is_color && index < 2), "an `index` is 0 or 1, on a fragment output");
        if let Some(builtin) = io.builtin {
            // Those of fixed functions are told apart by their names.
            let name = name.filter(|_| builtin == Builtin::Legacy);
            require!(met.insert((global.space, builtin, name)), "the built-in `{}` stands twice", builtin.name());
        }
    }

    let is_of_patch = members.iter().map(|member| &member.io).chain([&global.io]).any(|io| {
        io.flags.contains(IoFlags::PATCH)
            || matches!(io.builtin, Some(Builtin::TessLevelOuter | Builtin::TessLevelInner))
    });
    let is_single = is_of_patch || global.io.builtin.is_some_and(|builtin| !builtin.is_repeated_in(entry.stage));
    if builtins::has_vertices(entry.stage, global.space) && !is_single {
        let length = types.as_array(global.ty).map(|(_, length)| length);
        require!(length.is_some(), "this must be an array, with an element for each vertex");
        if let Some(count) = entry.input_primitive.filter(|_| entry.stage == Stage::Geometry).map(Primitive::vertices) {
            require!(
                length == Some(Length::Fixed(count)),
                "this input must be an array of the primitive's {count} vertices"
            );
        }
    }
    Ok(())
}

fn ordering_mistake(module: &Module, id: InstId) -> Option<&'static str> {
    let (op, operands) = (module[id].op, module.operands_of(id));
    let from_last = |place: usize| module.as_u32(operands[operands.len() - 1 - place]);
    let check_scope = |place, is_waiting| scope::mistake(from_last(place)?, is_waiting);
    let check_bits = |place, op| semantics::mistake(op, from_last(place)?);
    match op {
        Op::AtomicCompareExchange => check_scope(2, false).or(check_bits(1, op)).or(check_bits(0, Op::AtomicLoad)),
        Op::ControlBarrier => check_scope(2, true).or(check_scope(1, false)).or(check_bits(0, op)),
        Op::ReadClock => (!matches!(from_last(0)?, scope::DEVICE | scope::SUBGROUP))
            .then_some("a clock is the device's or a subgroup's"),
        _ if op == Op::MemoryBarrier || op.is_atomic() => check_scope(1, false).or(check_bits(0, op)),
        _ => None,
    }
}
