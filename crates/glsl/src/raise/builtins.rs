//! Gives built-in variables the types and the blocks that they have in GLSL.

use rustc_hash::FxHashMap;
use shadewright_interface::is_per_vertex_array;
use shadewright_ir::{
    Builder, Builtin, Global, GlobalId, Io, IoFlags, Member, Module, Op, Scalar, Space, Stage, Struct, Type, Value,
};
use shadewright_passes::TooLarge;
use shadewright_passes::tools::{Outcome, Path, locate, operands_of, part_of, rewrite, set_operand, with_innermost};

use crate::language::{BuiltinType, Source, VariableId};

/// For each built-in that has changed, its global and, if it has moved into an array of blocks, its member there.
type Homes = FxHashMap<GlobalId, (GlobalId, Option<u32>)>;

pub(super) fn declare_as_glsl_does(module: &mut Module, stage: Stage) -> Result<(), TooLarge> {
    let (mut homes, mut gathered) = (Homes::default(), Vec::<(&str, Vec<GlobalId>)>::new());
    for id in std::mem::take(&mut module.entry_points[0].variables) {
        let Global { ty, io, space, .. } = module.globals[id];
        let block_name = name_of_block(stage, space, io.flags);
        if let Some(builtin) = io.builtin {
            module.globals[id].ty = own_type(module, builtin, ty);
            if let Some(name) = block_name.filter(|_| builtin.is_repeated_in(stage)) {
                match gathered.iter_mut().find(|group| group.0 == name) {
                    Some(group) => group.1.push(id),
                    None => gathered.push((name, vec![id])),
                }
                continue;
            }
        }
        // The masks of samples have no size of their own, and so are copied by elements too.
        if module.globals[id].ty != ty || io.builtin == Some(Builtin::SampleMask) || adopt_block(module, id, stage) {
            homes.insert(id, (id, None));
        }
        module.entry_points[0].variables.push(id);
    }
    for (name, members) in gathered {
        let block = gather(module, name, &members);
        homes.extend(members.into_iter().zip(0..).map(|(id, member)| (id, (block, Some(member)))));
        module.entry_points[0].variables.push(block);
    }
    if homes.is_empty() { Ok(()) } else { follow(module, &homes) }
}

/// Of the array of blocks that holds such built-ins, if there is one.
fn name_of_block(stage: Stage, space: Space, flags: IoFlags) -> Option<&'static str> {
    match (stage, space) {
        (Stage::Mesh, Space::Output) if flags.contains(IoFlags::PER_PRIMITIVE) => Some("gl_MeshPrimitivesEXT"),
        (Stage::Mesh, Space::Output) => Some("gl_MeshVerticesEXT"),
        (_, Space::Input) => is_per_vertex_array(stage, space, flags).then_some("gl_in"),
        _ => is_per_vertex_array(stage, space, flags).then_some("gl_out"),
    }
}

/// The type with the signedness that GLSL's variable has.
fn own_type(module: &mut Module, builtin: Builtin, ty: Type) -> Type {
    let row = VariableId::rows().iter().find(|row| matches!(row.source, Source::Builtin(own) if own == builtin));
    let inner = module.types.innermost(ty);
    let integer = |ty: Type| ty.component().filter(|scalar| scalar.is_integer());
    match row.map(|row| row.ty.get()) {
        Some(BuiltinType::Plain(own)) if let Some(scalar) = integer(inner).and(integer(own)) => {
            with_innermost(&mut module.types, ty, inner.with_component(scalar))
        }
        _ => ty,
    }
}

/// Names a block of built-ins as GLSL does, and says whether a member has changed its type.
fn adopt_block(module: &mut Module, id: GlobalId, stage: Stage) -> bool {
    let Some(block) = module.types.as_struct(module.types.innermost(module.globals[id].ty)) else { return false };
    let (mut members, span) = (module.types.structs[block].members.clone(), module.types.structs[block].span);
    let Some(first) = members.iter().find_map(|member| member.io.builtin) else { return false };
    let global = &mut module.globals[id];
    global.io.flags.set(IoFlags::PER_PRIMITIVE, stage == Stage::Mesh && first.is_of_primitive());
    global.name = name_of_block(stage, global.space, global.io.flags).map(|name| module.names.intern(name));
    let mut has_changed = false;
    for member in &mut members {
        let ty = member.io.builtin.map_or(member.ty, |builtin| own_type(module, builtin, member.ty));
        has_changed |= ty != member.ty;
        // Members with no place of their own are declared again only if they need it.
        (member.ty, member.span) = (ty, span);
        member.io.flags -= IoFlags::PER_PRIMITIVE;
    }
    module.types.structs[block].members = members;
    has_changed
}

fn gather(module: &mut Module, name: &str, variables: &[GlobalId]) -> GlobalId {
    let Global { ty, span, space, io, .. } = module.globals[variables[0]];
    let member = |&id: &GlobalId| {
        let global = &mut module.globals[id];
        let mut io = std::mem::take(&mut global.io);
        // Nothing will use it, so it is not declared.
        global.space = Space::Private;
        io.flags -= IoFlags::PER_PRIMITIVE;
        let element = module.types.part(global.ty, 0).unwrap_or(global.ty);
        Member { io, flags: global.flags, ..Member::new(global.name, span, element) }
    };
    let members = variables.iter().map(member).collect();
    let block = module.types.add_struct(Struct { name: None, span, is_block: true, members });
    let ty = module.types.as_array(ty).map_or(block, |(_, length)| module.types.array(block, length));
    let io = Io { flags: io.flags & IoFlags::PER_PRIMITIVE, ..Io::default() };
    let name = Some(module.names.intern(name));
    module.globals.push(Global { io, ..Global::new(name, span, ty, space) })
}

fn follow(module: &mut Module, homes: &Homes) -> Result<(), TooLarge> {
    rewrite(module, |builder, id| {
        let (inst, operands) = (builder.module[id], operands_of(builder, id));
        for (position, &operand) in operands.iter().enumerate() {
            let located = locate(builder.module, operand);
            let Some((&home, path)) = located.and_then(|(global, path)| Some((homes.get(&global)?, path))) else {
                continue;
            };
            match inst.op {
                Op::Access => return Outcome::Handled,
                Op::Load => return Outcome::Replace(load(builder, home, &path, inst.ty)),
                Op::Store => {
                    store(builder, home, &path, operands[1], inst.immediate);
                    return Outcome::Handled;
                }
                _ => {
                    let pointer = pointer_to(builder, home, &path);
                    set_operand(builder, id, position, pointer);
                }
            }
        }
        Outcome::Keep
    })
}

fn pointer_to(builder: &mut Builder<'_>, (global, member): (GlobalId, Option<u32>), path: &[Value]) -> Value {
    let mut path = Path::from_slice(path);
    if let Some(member) = member.filter(|_| !path.is_empty()) {
        path.insert(1, builder.i32(member as i32));
    }
    part_of(builder, global.into(), &path)
}

/// The path to each element, if the type is an array's.
fn elements(builder: &mut Builder<'_>, path: &[Value], ty: Type) -> Option<Vec<Path>> {
    let count = builder.module.default_length(builder.module.types.as_array(ty)?.1)?;
    Some((0..count).map(|index| path.iter().copied().chain([builder.i32(index as i32)]).collect()).collect())
}

fn load(builder: &mut Builder<'_>, home: (GlobalId, Option<u32>), path: &[Value], ty: Type) -> Value {
    if let Some(paths) = elements(builder, path, ty) {
        let element = builder.module.types.part(ty, 0).unwrap_or(ty);
        let parts: Vec<Value> = paths.iter().map(|path| load(builder, home, path, element)).collect();
        return builder.emit(Op::Construct, ty, &parts);
    }
    let pointer = pointer_to(builder, home, path);
    let value = builder.load(pointer);
    builder.convert(value, ty.component().unwrap_or(Scalar::F32))
}

fn store(builder: &mut Builder<'_>, home: (GlobalId, Option<u32>), path: &[Value], value: Value, swizzle: u32) {
    if let Some(paths) = elements(builder, path, builder.type_of(value)) {
        for (index, path) in (0..).zip(&paths) {
            let part = builder.extract(value, index);
            store(builder, home, path, part, 0);
        }
        return;
    }
    let pointer = pointer_to(builder, home, path);
    let value = builder.convert(value, builder.type_of(pointer).pointee().component().unwrap_or(Scalar::F32));
    builder.push(Op::Store, Type::VOID, &[pointer, value], swizzle);
}
