//! Makes each member of a block of stage variables a variable of its own.

use rustc_hash::FxHashMap;
use shadewright_base::Diagnostics;
use shadewright_interface::is_per_vertex_array;
use shadewright_ir::{Builder, Global, GlobalId, Io, Length, Module, Op, Stage, Type, Value};

use crate::Stop;
use crate::globals::{Successors, redirect};
use crate::places::{Path, access, member_index, part_type};
use crate::rewrite::Outcome;

/// More scalars than any pipeline passes between two stages.
const MOST_SCALARS: u64 = 4096;

/// Splits the blocks that are `wanted`. A struct counts as one if its members have places or qualifiers of their own.
pub fn split_stage_blocks(
    module: &mut Module,
    is_wanted: &dyn Fn(&Global) -> bool,
    diagnostics: &mut Diagnostics,
) -> Result<(), Stop> {
    let (mut successors, mut depths) = (Successors::default(), FxHashMap::default());
    for index in 0..module.entry_points.len() {
        let stage = module.entry_points[index].stage;
        for id in module.entry_points[index].variables.clone() {
            let (ty, vertices) = per_vertex(module, stage, id);
            if !is_wanted(&module.globals[id]) {
                continue;
            } else if scalars(module, ty) > MOST_SCALARS {
                let message = format!("a stage variable is limited to {MOST_SCALARS} scalars in this target");
                diagnostics.error(module.globals[id].span, message);
            } else if let Some(members) = split_one(module, id, ty, vertices) {
                successors.insert(id, members);
                depths.insert(id, usize::from(vertices.is_some()));
            }
        }
    }
    Stop::if_refused(diagnostics)?;
    Ok(redirect(module, &successors, &mut |builder, mut used| {
        let (members, depth) = (&successors[&used.global], depths[&used.global]);
        if used.path.len() > depth {
            let member = members[member_index(builder.module, used.path.remove(depth))];
            return used.point_to(builder, member, &used.path);
        }
        let whole = builder.module.globals[used.global].ty;
        let ty = used.path.iter().fold(whole, |ty, &index| part_type(builder.module, ty, index));
        if builder.module[used.inst].op == Op::Load {
            return Outcome::Replace(load_whole(builder, members, ty, &used.path));
        }
        let value = builder.module.operands_of(used.inst)[1];
        for (index, &member) in (0..).zip(members) {
            let (place, part) = (access(builder, member, &used.path), builder.extract(value, index));
            builder.store(place, part);
        }
        Outcome::Handled
    })?)
}

/// A variable's type for one vertex and, if it has an element for each, their number.
pub(super) fn per_vertex(module: &Module, stage: Stage, id: GlobalId) -> (Type, Option<Length>) {
    let global = &module.globals[id];
    match module.types.as_array(global.ty) {
        Some((ty, length)) if is_per_vertex_array(stage, global.space, global.io.flags) => (ty, Some(length)),
        _ => (global.ty, None),
    }
}

/// The parts of an array, struct or matrix.
pub(super) fn parts(module: &Module, ty: Type) -> impl Iterator<Item = (u32, Type)> {
    let count = match module.types.as_array(ty) {
        Some((_, length)) => module.default_length(length),
        None => module.types.part_count(ty),
    };
    (0..count.unwrap_or(0)).filter_map(move |index| Some((index, module.types.part(ty, index)?)))
}

/// The locations that a scalar or vector takes.
pub(super) fn width(ty: Type) -> u32 {
    ty.component().map_or(1, |scalar| (ty.rows() * scalar.bits()).div_ceil(128))
}

fn locations(module: &Module, ty: Type) -> u32 {
    if ty.is_numeric() { ty.columns() * width(ty) } else { parts(module, ty).map(|it| locations(module, it.1)).sum() }
}

/// Saturating, and with specialized lengths at their defaults.
fn scalars(module: &Module, ty: Type) -> u64 {
    match (module.types.as_array(ty), module.types.scalar_count(ty)) {
        (_, known) if known > MOST_SCALARS || ty.is_numeric() => known,
        (Some((element, length)), _) => {
            scalars(module, element).saturating_mul(module.default_length(length).unwrap_or(1).into())
        }
        _ => parts(module, ty).fold(0, |sum, (_, part)| scalars(module, part).saturating_add(sum)),
    }
}

fn split_one(module: &mut Module, id: GlobalId, ty: Type, vertices: Option<Length>) -> Option<Vec<GlobalId>> {
    let definition = module.types.structs[module.types.as_struct(ty)?].clone();
    let block = module.globals[id].clone();
    let has_own_places = definition.members.iter().any(|it| it.io.builtin.is_some() || it.io.location.is_some());
    let has_own_flags = definition.members.iter().any(|it| !it.io.flags.is_empty());
    if !(definition.is_block || has_own_flags || has_own_places && block.io.location.is_none()) {
        return None;
    }
    let first_value = block.initializer.and_then(|value| module.default_value(value));
    let mut next = block.io.location;
    let member_variables = (0..).zip(&definition.members).map(|(index, member)| {
        let location = member.io.location.or(next).filter(|_| member.io.builtin.is_none());
        next = location.map(|start| start.saturating_add(locations(module, member.ty))).or(next);
        let ty = vertices.map_or(member.ty, |length| module.types.array(member.ty, length));
        let mut global = Global::new(member.name, member.span, ty, block.space);
        let (flags, stream) = (member.io.flags | block.io.flags, member.io.stream.or(block.io.stream));
        let feedback_buffer = member.io.feedback_offset.and(member.io.feedback_buffer.or(block.io.feedback_buffer));
        (global.io, global.flags) = (Io { location, flags, stream, feedback_buffer, ..member.io }, member.flags);
        global.ancestry = block.ancestry.with_part(index as usize);
        global.initializer = first_value.and_then(|it| module.constants.part(&module.types, it, index)).map(Into::into);
        module.globals.push(global)
    });
    Some(member_variables.collect())
}

/// Loads a block, or one for each vertex, from the variables that were its members.
fn load_whole(builder: &mut Builder<'_>, members: &[GlobalId], ty: Type, path: &[Value]) -> Value {
    let is_arrayed = builder.module.types.as_array(ty).is_some();
    let mut values = Path::new();
    for (index, part) in parts(builder.module, ty).collect::<Vec<_>>() {
        values.push(if is_arrayed {
            let vertex = builder.i32(index as i32);
            load_whole(builder, members, part, &[vertex])
        } else {
            let place = access(builder, members[index as usize], path);
            builder.load(place)
        });
    }
    builder.emit(Op::Construct, ty, &values)
}
