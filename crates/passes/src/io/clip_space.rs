//! Changes the conventions of clip space, on request.

use rustc_hash::FxHashMap;
use shadewright_base::{Diagnostics, Id};
use shadewright_ir::{
    Builder, Builtin, Effect, Function, GlobalId, InstId, Module, Number, Op, Scalar, Space, Stage, Type, Value,
};

use crate::apis::Stop;
use crate::functions::reached_code;
use crate::places::{Path, access, dimensions, locate, set_operand};
use crate::rewrite::{Outcome, operands_of, rewrite};

/// The range of `z / w` that is not clipped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClipDepth {
    ZeroToOne,
    MinusOneToOne,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ClipSpace {
    pub flips_y: bool,
    /// That of the output. The source has the other.
    pub depth: Option<ClipDepth>,
}

/// A stage's output of positions: a variable, or this member of a block.
#[derive(Clone, Copy)]
struct Position(GlobalId, Option<u32>);

/// Changes the position that leaves each vertex, tessellation evaluation, geometry and mesh shader.
pub fn change_clip_space(module: &mut Module, change: ClipSpace, diagnostics: &mut Diagnostics) -> Result<(), Stop> {
    let (mut emits, mut meshes) = (FxHashMap::default(), FxHashMap::default());
    for index in 0..module.entry_points.len() {
        let entry = &module.entry_points[index];
        let Some(position) = entry.variables.iter().find_map(|&id| position_in(module, id)) else { continue };
        let code = reached_code(module, &[entry.function]);
        let is_named = |&id: &InstId| module.operands_of(id).contains(&position.0.into());
        match entry.stage {
            _ if !code.iter().any(is_named) => {}
            Stage::Vertex | Stage::TessEvaluation => change_at_end(module, index, position, change),
            Stage::Geometry => {
                emits.extend(code.into_iter().filter(|&id| module[id].op == Op::EmitVertex).map(|id| (id, position)))
            }
            Stage::Mesh => _ = meshes.insert(position.0, position.1),
            _ => {}
        }
    }
    if emits.is_empty() && meshes.is_empty() {
        return Ok(());
    }
    rewrite(module, |builder, id| {
        if let Some(&position) = emits.get(&id) {
            // Shaders rely on an output keeping its value, though nothing promises that.
            let (pointer, old) = change_in_place(builder, position, change);
            builder.append(id);
            builder.store(pointer, old);
            return Outcome::Handled;
        }
        if matches!(builder.module[id].op, Op::Load | Op::Store | Op::Call)
            && !change_mesh(builder, id, &meshes, change)
        {
            diagnostics
                .error(builder.span, "for clip space to be changed, a mesh shader must assign each position whole");
        }
        Outcome::Keep
    })?;
    Stop::if_refused(diagnostics)
}

fn position_in(module: &Module, id: GlobalId) -> Option<Position> {
    let global = Some(&module.globals[id]).filter(|global| global.space == Space::Output)?;
    if global.io.builtin == Some(Builtin::Position) {
        return Some(Position(id, None));
    }
    let members = &module.types.structs[module.types.as_struct(module.types.innermost(global.ty))?].members;
    let member = members.iter().position(|member| member.io.builtin == Some(Builtin::Position))?;
    Some(Position(id, Some(member as u32)))
}

/// A function that returns early is called from a new one.
fn change_at_end(module: &mut Module, entry: usize, position: Position, change: ClipSpace) {
    let old = module.entry_points[entry].function;
    let Function { name, span, body, .. } = module.functions[old];
    let mut code = module.regions[body].to_vec();
    code.pop_if(|last| module[*last].op == Op::Return);
    let ends = |id: InstId| module[id].op == Op::Return;
    let has_one_end = module.walk(body).filter(|&id| ends(id)).count() == body.len() - code.len()
        && code.last().is_none_or(|&last| module[last].op.effect() != Effect::Terminates);
    let is_inline = has_one_end && module.entry_points.iter().filter(|entry| entry.function == old).count() == 1;
    let mut builder = Builder::new(module);
    builder.span = span;
    let open = builder.open();
    if is_inline {
        code.into_iter().for_each(|id| builder.append(id));
    } else {
        builder.push(Op::Call, Type::VOID, &[], old.index() as u32);
    }
    change_in_place(&mut builder, position, change);
    let body = builder.close(open);
    if is_inline {
        module.functions[old].body = body;
    } else {
        let function = module.functions.push(Function { body, ..Function::new(name, span, Type::VOID) });
        module.entry_points[entry].function = function;
    }
}

/// Gives the position's place, and what it held.
fn change_in_place(builder: &mut Builder<'_>, Position(global, member): Position, change: ClipSpace) -> (Value, Value) {
    let path: Path = member.into_iter().map(|member| builder.i32(member as i32)).collect();
    let pointer = access(builder, global, &path);
    let old = builder.load(pointer);
    let new = changed(builder, old, change);
    builder.store(pointer, new);
    (pointer, old)
}

/// Changes what is stored to a mesh's position, and says whether the instruction does nothing else to one.
fn change_mesh(
    builder: &mut Builder<'_>,
    id: InstId,
    meshes: &FxHashMap<GlobalId, Option<u32>>,
    change: ClipSpace,
) -> bool {
    let (inst, operands) = (builder.module[id], operands_of(builder, id));
    operands.iter().all(|&operand| {
        let module = &*builder.module;
        let Some((global, path)) = locate(module, operand) else { return true };
        let Some(&member) = meshes.get(&global) else { return true };
        let depth = dimensions(module, module.globals[global].ty);
        if member.is_some() && path.get(depth).is_some_and(|&index| module.as_u32(index) != member) {
            return true;
        }
        let is_whole = path.len() == depth + usize::from(member.is_some()) && inst.immediate == 0;
        if inst.op == Op::Store && is_whole {
            let new = changed(builder, operands[1], change);
            set_operand(builder, id, 1, new);
        }
        inst.op == Op::Store && is_whole
    })
}

fn changed(builder: &mut Builder<'_>, position: Value, change: ClipSpace) -> Value {
    let [x, mut y, mut z, w] = [0, 1, 2, 3].map(|lane| builder.extract(position, lane));
    if change.flips_y {
        y = builder.emit(Op::Negate, Type::F32, &[y]);
    }
    let mut number = |value| Value::from(builder.module.constants.number(Number::from_float(Scalar::F32, value)));
    let steps = match change.depth {
        Some(ClipDepth::ZeroToOne) => vec![(Op::Add, w), (Op::Mul, number(0.5))],
        Some(ClipDepth::MinusOneToOne) => vec![(Op::Mul, number(2.0)), (Op::Sub, w)],
        None => Vec::new(),
    };
    for (op, operand) in steps {
        z = builder.emit(op, Type::F32, &[z, operand]);
    }
    builder.emit(Op::Construct, builder.type_of(position), &[x, y, z, w])
}
