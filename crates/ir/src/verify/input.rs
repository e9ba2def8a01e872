//! Checks what only SPIR-V and the text IR can get wrong: where a qualifier stands, stage variables, and the
//! ordering of memory.

use rustc_hash::FxHashSet;
use shadewright_base::{Span, Symbol};

use super::terms::ends_in_runtime_array;
use super::{Check, builtins};
use crate::{
    Builtin, Dim, EntryPoint, Flags, Global, Image, InstId, Io, IoFlags, Language, Length, Module, Op, Primitive,
    Scalar, Space, Stage, Type, TypeKind, scope, semantics,
};

/// Gives the first fault.
pub(super) fn check(module: &Module) -> Result<(), (Span, String)> {
    if i32::try_from(module.types.greatest_length()).is_err() {
        return Err((Span::NONE, format!("an array cannot have more than {} elements", i32::MAX)));
    }
    module
        .globals
        .iter()
        .try_for_each(|global| check_global(module, global).map_err(|message| (global.span, message)))?;
    for entry in &module.entry_points {
        check_sizes(module, entry).map_err(|message| (entry.span, message))?;
        let mut builtins = FxHashSet::default();
        for global in entry.variables.iter().map(|&id| &module.globals[id]) {
            check_variable(module, entry, global, &mut builtins).map_err(|message| (global.span, message))?;
        }
    }
    let mut code = module.functions.iter().flat_map(|function| module.walk(function.body));
    code.try_for_each(|id| match ordering_mistake(module, id).or_else(|| external_mistake(module, id)) {
        Some(mistake) => Err((module.origins[id].span, mistake.into())),
        None => Ok(()),
    })
}

fn check_global(module: &Module, global: &Global) -> Check {
    require!(
        !global.flags.contains(Flags::ZEROED) || global.space == Space::Workgroup,
        "only shared memory is `zeroed`"
    );
    require!(!global.flags.contains(Flags::EXTERNAL) || can_be_external(module, global.ty), "{NOT_EXTERNAL}");
    let is_own = matches!(global.space, Space::Private | Space::Workgroup) || global.space.is_stage_io();
    require!(!is_own || global.binding.is_none(), "only a resource has a `binding`");
    let is_open = ends_in_runtime_array(&module.types, module.types.innermost(global.ty));
    require!(!is_open || global.space != Space::Uniform, "a uniform buffer cannot end in an array of no size");
    let is_of_glsl = matches!(module.language, Language::Glsl(_) | Language::Essl(_));
    require!(global.io.builtin != Some(Builtin::Legacy) || is_of_glsl, "only GLSL has `legacy` built-ins");
    Ok(())
}

const NOT_EXTERNAL: &str = "only a plain two-dimensional texture of floats is `external`";

fn can_be_external(module: &Module, ty: Type) -> bool {
    matches!(
        module.types.kind(ty),
        TypeKind::Image(Image {
            dim: Dim::D2,
            texel: Scalar::F32,
            arrayed: false,
            multisampled: false,
            depth: false,
            storage: false,
            ..
        })
    )
}

/// A lookup says whether its texture is external.
fn external_mistake(module: &Module, id: InstId) -> Option<&'static str> {
    let is_external = |flags: Flags| flags.contains(Flags::EXTERNAL);
    if !matches!(module[id].op, Op::Sample | Op::Fetch | Op::Gather | Op::ImageRead | Op::ImageWrite) {
        return None;
    }
    let mut texture = module.operands_of(id)[0];
    for step in [Op::Combine, Op::Load] {
        texture = texture.as_inst().filter(|&id| module[id].op == step).map_or(texture, |id| module.operands_of(id)[0]);
    }
    let global = &module.globals[texture.as_global()?];
    (is_external(global.flags) != is_external(module[id].flags))
        .then_some("a lookup is `external` just if its texture is")
}

fn check_sizes(module: &Module, entry: &EntryPoint) -> Check {
    let is_of_patches = matches!(entry.stage, Stage::TessControl | Stage::TessEvaluation);
    require!(!is_of_patches || entry.output_vertices != Some(0), "a patch has at least one vertex");
    let is_empty = [entry.output_vertices, entry.output_primitives].contains(&Some(0));
    require!(entry.stage != Stage::Mesh || !is_empty, "a mesh has room for at least one vertex and one primitive");
    match entry.workgroup_size.and_then(|size| entry.modes.unmet_by(size.map(|size| module.as_u32(size)))) {
        Some(needs) => Err(format!("these derivative groups need a workgroup with {needs}")),
        None => Ok(()),
    }
}

/// Of a stage variable, or of a member of one.
fn check_qualifiers(stage: Stage, space: Space, io: &Io) -> Check {
    use {Space::*, Stage::*};
    let is_color = (stage, space) == (Fragment, Output);
    require!(io.index.is_none_or(|index| is_color && index < 2), "an `index` is 0 or 1, on a fragment output");
    require!(io.component.is_none() || io.builtin.is_none(), "a built-in has no `component`");
    let may_be_of_patch = matches!((stage, space), (TessControl, Output) | (TessEvaluation, Input))
        && io.builtin.is_none_or(|builtin| !builtin.is_repeated_in(stage));
    require!(may_be_of_patch || !io.flags.contains(IoFlags::PATCH), "this cannot be of a `patch`");
    let is_of_corners = io.flags.contains(IoFlags::PER_VERTEX);
    require!(
        !is_of_corners || (stage, space) == (Fragment, Input) && io.builtin.is_none(),
        "only a fragment input is `per_vertex`"
    );
    let has_primitives = matches!((stage, space), (Mesh, Output) | (Fragment, Input));
    require!(has_primitives || !io.flags.contains(IoFlags::PER_PRIMITIVE), "this cannot be `per_primitive`");
    let is_captured = space == Output && io.feedback_offset.or(io.feedback_stride).is_some();
    require!(
        !is_captured || !matches!(stage, Fragment | Mesh),
        "{} shaders have no transform feedback",
        stage.description()
    );
    require!(io.feedback_stride.is_none_or(|stride| stride % 4 == 0), "a `feedback_stride` is a multiple of 4");
    Ok(())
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

    for (io, name) in members.iter().map(|member| (&member.io, member.name)).chain([(&global.io, global.name)]) {
        check_qualifiers(entry.stage, global.space, io)?;
        if let Some(builtin) = io.builtin {
            // Those of fixed functions are told apart by their names.
            let name = name.filter(|_| builtin == Builtin::Legacy);
            require!(met.insert((global.space, builtin, name)), "the built-in `{}` stands twice", builtin.name());
        }
    }

    if global.io.flags.contains(IoFlags::PER_VERTEX) {
        let count = types.as_array(global.ty).and_then(|(_, length)| module.default_length(length));
        require!(count.is_some_and(|count| count <= 3), "this must be an array of up to three vertices");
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
