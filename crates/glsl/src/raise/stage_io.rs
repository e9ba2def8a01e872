//! Qualifies and names the variables between stages, so that OpenGL's linker pairs them as their own language would.

use rustc_hash::FxHashSet;
use shadewright_base::{Diagnostic, Diagnostics};
use shadewright_ir::{GlobalId, IoFlags, Language, Member, Modes, Module, Op, Scalar, Space, Stage, Type, Types};
use shadewright_passes::{Stop, split_stage_blocks};

use super::Aim;
use crate::language::Feature;

const INTERPOLATION: IoFlags =
    IoFlags::FLAT.union(IoFlags::NO_PERSPECTIVE).union(IoFlags::CENTROID).union(IoFlags::SAMPLE);

/// Whether the host is at the other end, and not a shader.
pub(super) fn faces_host(stage: Stage, space: Space) -> bool {
    matches!((stage, space), (Stage::Vertex, Space::Input) | (Stage::Fragment, Space::Output))
}

/// A block's members are qualified one by one, and those of any other struct all at once.
fn cannot_be_interpolated(types: &Types, ty: Type) -> bool {
    let is_block = types.as_struct(types.innermost(ty)).is_some_and(|id| types.structs[id].is_block);
    !is_block && types.holds(ty, &|part| part.component().is_some_and(|it| !matches!(it, Scalar::F16 | Scalar::F32)))
}

/// In GLSL only the members of a block can be qualified, so those of another struct become variables.
pub(super) fn split_qualified_structs(module: &mut Module, diagnostics: &mut Diagnostics) -> Result<(), Stop> {
    let types = &module.types;
    let is_plain = |&ty: &Type| types.as_struct(types.innermost(ty)).is_some_and(|id| !types.structs[id].is_block);
    let plain: FxHashSet<Type> =
        module.globals.iter().filter(|it| it.space.is_stage_io()).map(|it| it.ty).filter(is_plain).collect();
    if plain.is_empty() { Ok(()) } else { split_stage_blocks(module, &|it| plain.contains(&it.ty), diagnostics) }
}

/// At most one way to interpolate, and one place to sample.
fn consistent(flags: IoFlags, must_be_flat: bool) -> IoFlags {
    if flags.contains(IoFlags::FLAT) || must_be_flat && !flags.intersects(IoFlags::PATCH | IoFlags::PER_VERTEX) {
        (flags - INTERPOLATION) | IoFlags::FLAT
    } else if flags.contains(IoFlags::SAMPLE) {
        flags - IoFlags::CENTROID
    } else {
        flags
    }
}

/// GLSL wants `flat` stated where other languages imply it, and no interpolation where they ignore it.
pub(super) fn qualify(module: &mut Module, aim: &Aim) {
    let (stage, types) = (aim.dialect.stage, &mut module.types);
    for global in module.globals.iter_mut().filter(|global| global.space.is_stage_io() && global.io.builtin.is_none()) {
        if faces_host(stage, global.space) {
            global.io.flags -= INTERPOLATION;
            continue;
        }
        // Before 430, OpenGL wants both ends to agree.
        let is_interpolated = stage == Stage::Fragment || global.space == Space::Output && !aim.dialect.is_vulkan();
        global.io.flags = consistent(global.io.flags, is_interpolated && cannot_be_interpolated(types, global.ty));

        let Some(block) = types.as_struct(types.innermost(global.ty)) else { continue };
        let is_open = stage == Stage::Fragment && !global.io.flags.intersects(IoFlags::FLAT | IoFlags::PER_VERTEX);
        for index in 0..types.structs[block].members.len() {
            let Member { ty, io, .. } = types.structs[block].members[index];
            let must_be_flat = is_open && io.builtin.is_none() && cannot_be_interpolated(types, ty);
            // What a member says must not contradict its block.
            let mut flags = consistent(io.flags, must_be_flat);
            if global.io.flags.contains(IoFlags::FLAT) {
                flags -= INTERPOLATION - IoFlags::FLAT;
            }
            types.structs[block].members[index].io.flags = flags;
        }
    }
}

/// ESSL 300 wants `flat` on an integer as it leaves the vertex stage, where other versions wait for the fragment stage.
pub(super) fn qualify_vertex_outputs(module: &mut Module, aim: &Aim) {
    let dialect = aim.dialect;
    if dialect.stage != Stage::Vertex || dialect.has(Feature::SmoothIntegerOutputs) || !dialect.has(Feature::InAndOut) {
        return;
    }
    for global in
        module.globals.iter_mut().filter(|global| global.space == Space::Output && global.io.builtin.is_none())
    {
        if module.types.innermost(global.ty).component().is_some_and(|scalar| !scalar.is_float()) {
            global.io.flags |= IoFlags::FLAT;
        }
    }
}

/// SPIR-V lets either stage of tessellation state the modes of both.
pub(super) fn drop_modes_of_other_stage(module: &mut Module, diagnostics: &mut Diagnostics) {
    let entry = &mut module.entry_points[0];
    let (is_lost, what) = match entry.stage {
        Stage::TessControl => {
            let is_stated = entry.input_primitive.take().is_some() || entry.modes.intersects(Modes::TESSELLATION);
            entry.modes -= Modes::TESSELLATION;
            (is_stated, "evaluation shader states the kind, spacing and winding of primitives")
        }
        Stage::TessEvaluation => (entry.output_vertices.take().is_some(), "control shader states the size of a patch"),
        _ => return,
    };
    if is_lost {
        diagnostics.push(Diagnostic::warning(entry.span, format!("in GLSL only the {what}, so this one does not")));
    }
}

/// Vulkan has everything numbered. Where a version cannot say that by itself, its hosts and its linker go by names.
pub(super) fn forget_numbers(module: &mut Module, aim: &Aim) {
    let stage = aim.dialect.stage;
    for id in module.globals.ids() {
        let global = &mut module.globals[id];
        global.binding = global.binding.filter(|_| aim.dialect.has(Feature::CoreBindings));
        let keeps_location = match (stage, global.space) {
            (Stage::Fragment, Space::Output) => true,
            (Stage::Vertex, Space::Input) => aim.dialect.has(Feature::CoreHostLocations),
            _ => aim.dialect.has(Feature::CoreVaryingLocations),
        };
        if keeps_location || global.io.component.is_some() {
            continue;
        }
        let location = global.io.location.take();
        if let Some(block) = module.types.as_struct(module.types.innermost(global.ty)) {
            module.types.structs[block].members.iter_mut().for_each(|member| member.io.location = None);
        }
        if !aim.is_foreign
            || !global.space.is_stage_io()
            || global.io.builtin.is_some()
            || faces_host(stage, global.space)
        {
            continue;
        }
        let own = global.name.map(|name| &module.names[name]);
        // DXC names a variable for its direction and its semantic.
        let of_dxc = own.and_then(|name| name.strip_prefix("in.var.").or(name.strip_prefix("out.var.")));
        let name = match (global.io.semantic.map(|semantic| &module.names[semantic]).or(of_dxc), location) {
            (Some(semantic), _) if semantic.ends_with(|last: char| last.is_ascii_digit()) => semantic.to_uppercase(),
            (Some(semantic), _) => semantic.to_uppercase() + "0",
            (_, Some(location)) if own.is_none() || module.language == Language::Wgsl => format!("location{location}"),
            _ => continue,
        };
        global.name = Some(module.names.intern(&format!("v_{name}")));
    }
}

/// GLSL passes ray data by its location, so what a shader was given and passes on needs one too.
pub(super) fn locate_relayed_ray_data(module: &mut Module) {
    let calls = module.insts.ids().filter(|&id| matches!(module[id].op, Op::TraceRay | Op::ExecuteCallable));
    let data: Vec<GlobalId> = calls.filter_map(|id| module.operands_of(id).last()?.as_global()).collect();
    for id in data {
        if module.globals[id].io.location.is_none() {
            let others = module.globals.iter().filter(|global| !global.space.is_resource());
            let next = others.filter_map(|global| global.io.location).max().map_or(0, |last| last.saturating_add(1));
            module.globals[id].io.location = Some(next);
        }
    }
}
