//! What an entry point states, and its inputs and outputs.

use rustc_hash::FxHashSet;
use shadewright_base::Symbol;

use crate::verify::{Check, builtins};
use crate::{Builtin, EntryPoint, Global, Io, IoFlags, Length, Module, Primitive, Scalar, Space, Stage};

pub(super) fn check_sizes(module: &Module, entry: &EntryPoint) -> Check {
    let is_of_patches = matches!(entry.stage, Stage::TessControl | Stage::TessEvaluation);
    require!(!is_of_patches || entry.output_vertices != Some(0), "a patch has at least one vertex");
    let can_capture = matches!(entry.stage, Stage::Vertex | Stage::Geometry) || is_of_patches;
    require!(
        can_capture || entry.feedback_strides.is_empty(),
        "{} shaders have no transform feedback",
        entry.stage.description()
    );
    let is_empty = [entry.output_vertices, entry.output_primitives].contains(&Some(0));
    require!(entry.stage != Stage::Mesh || !is_empty, "a mesh has room for at least one vertex and one primitive");
    let size = entry.workgroup_size.map(|size| size.map(|size| module.as_u32(size)));
    match size.and_then(|size| entry.modes.unmet_by(size)) {
        Some(needs) => Err(format!("these derivative groups need a workgroup with {needs}")),
        None => Ok(()),
    }
}

pub(super) fn check_variable(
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
    for member in members.iter().filter(|member| member.io.builtin.is_none()) {
        require!(
            !types.holds(member.ty, &|part| part.component() == Some(Scalar::Bool)),
            "only a built-in passes a `bool` between stages"
        );
        require!(global.space == Space::Output || member.io.feedback_offset.is_none(), "only an output is captured");
    }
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
