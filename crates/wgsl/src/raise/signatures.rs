//! Gives the entry points of a module that was read from WGSL the parameters and results that they had.
//!
//! The reader makes a variable of each parameter, result or member of one, at that item's place in the source. It loads
//! the inputs at the top of the function, and stores all outputs before each `return`.

use rustc_hash::{FxHashMap, FxHashSet};
use shadewright_base::Span;
use shadewright_ir::{
    Builder, Builtin, FunctionId, Global, GlobalId, InstId, Io, Module, Op, Space, StructId, Type, TypeKind, Value,
};
use shadewright_passes::tools::{Outcome, operands_of, rewrite, set_operand};
use shadewright_passes::{TooLarge, shared_stage_variables};

/// Tells whether it could. If not, the module is as it was.
pub(super) fn restore(module: &mut Module) -> Result<bool, TooLarge> {
    let firsts = module.types.structs.entries().filter_map(|(id, it)| Some((it.members.first()?.span, id)));
    let structs: FxHashMap<Span, StructId> = firsts.filter(|(span, _)| !span.is_none()).collect();
    let results = module.entry_points.iter().map(|entry| {
        let outputs: Vec<GlobalId> =
            entry.variables.iter().copied().filter(|&id| module.globals[id].space == Space::Output).collect();
        let whole = outputs.first().and_then(|&first| structs.get(&module.globals[first].span)).copied();
        let count = whole.map_or(outputs.len().min(1), |id| module.types.structs[id].members.len());
        (count == outputs.len() && is_only_returned(module, entry.function, &outputs)).then_some((outputs, whole))
    });
    let Some(results) = results.collect::<Option<Vec<_>>>().filter(|_| shared_stage_variables(module).is_empty())
    else {
        return Ok(false);
    };
    let mut joined = FxHashMap::default();
    for (entry, (outputs, whole)) in results.into_iter().enumerate() {
        if let Some(id) = whole {
            let result = join(module, entry, &outputs, id);
            joined.extend(outputs.iter().map(|&output| (output, result)));
        }
    }
    return_structs(module, &joined)?;
    let (mut parameters, mut dropped) = Default::default();
    (0..module.entry_points.len()).for_each(|entry| find_parameters(module, entry, &mut parameters, &mut dropped));
    read_parameters(module, &parameters, &dropped)?;
    Ok(true)
}

/// Whether the outputs are only ever stored, all of them and in order. A change of clip space reads them too.
fn is_only_returned(module: &Module, function: FunctionId, outputs: &[GlobalId]) -> bool {
    let uses =
        module.walk(module.functions[function].body).filter(|&id| module[id].op != Op::Access).filter_map(|id| {
            let pointer =
                *module.operands_of(id).iter().find(|&&it| module.type_of(it).space() == Some(Space::Output))?;
            Some((module[id].op, module.root_of(pointer)))
        });
    uses.zip(outputs.iter().cycle()).all(|(used, &output)| used == (Op::Store, output.into()))
}

/// Puts one variable of a struct in the place of those of its members.
fn join(module: &mut Module, entry: usize, variables: &[GlobalId], id: StructId) -> GlobalId {
    for (member, &variable) in module.types.structs[id].members.iter_mut().zip(variables) {
        let io = module.globals[variable].io;
        member.io = Io { flags: io.flags | member.io.flags, ..io };
    }
    let (first, ty) = (&module.globals[variables[0]], module.types.intern(TypeKind::Struct(id)));
    let joined = module.globals.push(Global::new(None, first.span, ty, first.space));
    let own = &mut module.entry_points[entry].variables;
    own.iter_mut().filter(|id| **id == variables[0]).for_each(|id| *id = joined);
    own.retain(|id| !variables.contains(id));
    joined
}

/// Stores each struct that is returned whole.
fn return_structs(module: &mut Module, joined: &FxHashMap<GlobalId, GlobalId>) -> Result<(), TooLarge> {
    let mut members = Vec::new();
    rewrite(module, |builder, id| {
        let (op, operands) = (builder.module[id].op, operands_of(builder, id));
        let output = operands.first().and_then(|&first| builder.module.root_of(first).as_global());
        let Some(&result) = output.and_then(|output| joined.get(&output)) else { return Outcome::Keep };
        let ty = builder.module.globals[result].ty;
        members.extend(operands.get(1).filter(|_| op == Op::Store));
        if Some(members.len() as u32) == builder.module.types.part_count(ty) {
            let value = assemble(builder, ty, &std::mem::take(&mut members));
            builder.store(result.into(), value);
        }
        Outcome::Handled
    })
}

fn assemble(builder: &mut Builder<'_>, ty: Type, members: &[Value]) -> Value {
    let module = &*builder.module;
    let source = |(index, member): (u32, &Value)| {
        let id = member.as_inst().filter(|&id| module[id].op == Op::Extract && module[id].immediate == index)?;
        Some(module.operands_of(id)[0]).filter(|&whole| module.type_of(whole) == ty)
    };
    let mut sources = (0..).zip(members).map(source);
    match sources.next().flatten().filter(|&first| sources.all(|other| other == Some(first))) {
        Some(whole) => whole,
        None => builder.emit(Op::Construct, ty, members),
    }
}

/// Finds the instructions that stand for whole parameters, and those that only lead up to them.
fn find_parameters(
    module: &mut Module,
    entry: usize,
    parameters: &mut FxHashMap<InstId, GlobalId>,
    dropped: &mut FxHashSet<InstId>,
) {
    let body = module.regions[module.functions[module.entry_points[entry].function].body].to_vec();
    let input = |module: &Module, id: InstId| {
        let global = module.root_of(*module.operands_of(id).first()?).as_global()?;
        (module.globals[global].space == Space::Input).then_some(global)
    };
    let mut loads = FxHashMap::<GlobalId, u32>::default();
    for (id, global) in body.iter().filter_map(|&id| Some((id, input(module, id)?))) {
        if module[id].op == Op::Load && (module[id].ty == module.globals[global].ty || is_mask(&module.globals[global]))
        {
            parameters.insert(id, global);
            *loads.entry(global).or_default() += 1;
        }
    }
    for &id in &body {
        let made = module.operands_of(id).first().and_then(|made| made.as_inst()).filter(|_| module[id].op == Op::Let);
        let Some(made) = made.filter(|&made| module[made].op == Op::Construct) else { continue };
        let member = |member: &Value| {
            let load = member.as_inst().filter(|&load| module.origins[load].span == module.origins[id].span)?;
            parameters.get(&load).copied().filter(|global| loads[global] == 1)
        };
        let members: Option<Vec<GlobalId>> = module.operands_of(made).iter().map(member).collect();
        if let Some((members, definition)) = members.zip(module.types.as_struct(module[id].ty)) {
            let joined = join(module, entry, &members, definition);
            module.globals[joined].name = module.origins[id].name;
            parameters.insert(id, joined);
            dropped.insert(made);
        }
    }
}

fn is_mask(global: &Global) -> bool {
    global.io.builtin == Some(Builtin::SampleMask)
}

/// Loads a parameter anew for each use, so that none needs another name. A sample mask becomes a single word.
fn read_parameters(
    module: &mut Module,
    parameters: &FxHashMap<InstId, GlobalId>,
    dropped: &FxHashSet<InstId>,
) -> Result<(), TooLarge> {
    module.globals.iter_mut().filter(|global| is_mask(global)).for_each(|mask| mask.ty = Type::U32);
    rewrite(module, |builder, id| {
        if parameters.contains_key(&id) || dropped.contains(&id) {
            return Outcome::Handled;
        }
        for (position, operand) in operands_of(builder, id).into_iter().enumerate() {
            if let Some(&parameter) = operand.as_inst().and_then(|used| parameters.get(&used)) {
                let value = builder.load(parameter.into());
                set_operand(builder, id, position, value);
            } else if builder.module[id].op == Op::Access
                && operand.as_global().is_some_and(|it| is_mask(&builder.module.globals[it]))
            {
                return Outcome::Replace(operand);
            }
        }
        Outcome::Keep
    })
}
