//! Stages, their modes and their variables.

use shadewright_base::{Diagnostic, Diagnostics, Span};
use shadewright_ir::{
    Builtin, Global, GlobalId, InstId, Io, IoFlags, Language, Modes, Module, Op, Scalar, Space, Stage, Type,
};
use shadewright_passes::{self as passes, Carry, Stop};

use super::{code, reached_code, reached_globals, signatures};
use crate::WriteOptions;
use crate::language::BuiltinValue;

/// The modes that change what a shader does, and that WGSL cannot ask for.
const LACKING_MODES: [(Modes, &str); 6] = [
    (Modes::EARLY_FRAGMENT_TESTS, "cannot ask for early fragment tests"),
    (Modes::POST_DEPTH_COVERAGE, "has no post-depth coverage"),
    (Modes::PIXEL_CENTER_INTEGER, "has no pixels whose centers are integers"),
    (Modes::DERIVATIVE_GROUPS, "has no derivatives in compute shaders"),
    (Modes::QUAD_DERIVATIVES.union(Modes::FULL_QUADS), "has no control over quads"),
    (Modes::TRANSFORM_FEEDBACK, "has no transform feedback"),
];

pub(super) fn refuse_what_is_lacking(module: &Module, diagnostics: &mut Diagnostics) {
    for entry in &module.entry_points {
        if !matches!(entry.stage, Stage::Vertex | Stage::Fragment | Stage::Compute) {
            let error = Diagnostic::error(entry.span, format!("WGSL has no {} shaders", entry.stage.description()));
            diagnostics.push(error.note("its stages are vertex, fragment and compute"));
            continue;
        }
        for global in entry.variables.iter().map(|&id| &module.globals[id]) {
            if all_io(module, global).any(|io| io.flags.intersects(IoFlags::PER_VERTEX | IoFlags::PER_PRIMITIVE)) {
                diagnostics.error(global.span, "WGSL has no inputs for each vertex or primitive");
            }
        }
        let is_collective = |&id: &InstId| (Op::SubgroupElect..=Op::QuadAny).contains(&module[id].op);
        if entry.stage == Stage::Vertex
            && let Some(id) = reached_code(module, entry.function).find(is_collective)
        {
            diagnostics.error(module.origins[id].span, "in WGSL, a vertex shader has no subgroups");
        }
        for (_, lack) in LACKING_MODES.iter().filter(|(modes, _)| entry.modes.intersects(*modes)) {
            diagnostics.error(entry.span, format!("WGSL {lack}"));
        }
    }
}

/// How a variable passes between stages, and how each of its members does.
fn all_io<'a>(module: &'a Module, global: &Global) -> impl Iterator<Item = Io> + use<'a> {
    let block = module.types.as_struct(module.types.innermost(global.ty));
    block.into_iter().flat_map(|id| &module.types.structs[id].members).map(|member| member.io).chain([global.io])
}

/// OpenGL's `gl_InstanceID` leaves out the first instance, which a shader for WebGPU cannot learn.
pub(super) fn count_instances_from_base(module: &mut Module, diagnostics: &mut Diagnostics) {
    for id in module
        .globals
        .ids()
        .filter(|&id| module.globals[id].io.builtin == Some(Builtin::InstanceNumber))
        .collect::<Vec<_>>()
    {
        module.globals[id].io.builtin = Some(Builtin::InstanceIndex);
        if let Some(span) = first_use(module, id) {
            let warning = Diagnostic::warning(span, "in WGSL, instances are counted from the draw's first instance");
            diagnostics.push(warning.help("draw with a `firstInstance` of zero"));
        }
    }
}

fn first_use(module: &Module, global: GlobalId) -> Option<Span> {
    code(module).find(|&id| module.operands_of(id).contains(&global.into())).map(|id| module.origins[id].span)
}

/// WGSL's word for a built-in, if it has one there.
pub(crate) fn builtin_value(stage: Stage, space: Space, builtin: Builtin) -> Option<BuiltinValue> {
    let is_there =
        |value: &BuiltinValue| if space == Space::Input { value.is_input_of(stage) } else { value.is_output_of(stage) };
    BuiltinValue::ALL.iter().copied().filter(is_there).find(|value| value.in_ir(stage) == builtin)
}

/// Makes each entry point's inputs its parameters, and its outputs its result.
pub(super) fn make_signatures(
    module: &mut Module,
    options: &WriteOptions,
    diagnostics: &mut Diagnostics,
) -> Result<(), Stop> {
    let is_as_read = module.language == Language::Wgsl && !module.entry_points.iter().any(|entry| entry.is_linked);
    if !is_as_read || !signatures::restore(module)? {
        gather(module, options, diagnostics)?;
    }
    for entry in &module.entry_points {
        entry.variables.iter().for_each(|&id| check_variable(module, entry.stage, id, diagnostics));
    }
    Stop::if_refused(diagnostics)
}

fn gather(module: &mut Module, options: &WriteOptions, diagnostics: &mut Diagnostics) -> Result<(), Stop> {
    let has_default_points = passes::sizes_points(module).is_none();
    for index in 0..module.entry_points.len() {
        // WebGPU wants something bound to each input that is declared.
        if !options.keep_unused && module.language != Language::Wgsl {
            let used = reached_globals(module, module.entry_points[index].function);
            let globals = &module.globals;
            module.entry_points[index].variables.retain(|id| globals[*id].space == Space::Output || used.contains(id));
        }
        declare_position(module, index);
    }
    let carry = |stage, space, builtin, ty| match builtin_value(stage, space, builtin) {
        Some(BuiltinValue::ClipDistances) => Carry::As(ty),
        Some(value) => Carry::As(value.ty()),
        None if builtin == Builtin::PointSize && has_default_points => Carry::Dropped,
        None => Carry::Left,
    };
    passes::gather_stage_io(module, &carry, diagnostics)
}

/// A vertex shader must have a position, even if it sets none.
fn declare_position(module: &mut Module, entry: usize) {
    let has_position =
        |&id: &GlobalId| all_io(module, &module.globals[id]).any(|io| io.builtin == Some(Builtin::Position));
    let entry_point = &module.entry_points[entry];
    if entry_point.stage == Stage::Vertex && !entry_point.variables.iter().any(has_position) {
        let mut position = Global::new(None, entry_point.span, Type::vector(Scalar::F32, 4), Space::Output);
        position.io.builtin = Some(Builtin::Position);
        let position = module.globals.push(position);
        module.entry_points[entry].variables.push(position);
    }
}

fn check_variable(module: &Module, stage: Stage, id: GlobalId, diagnostics: &mut Diagnostics) {
    let global = &module.globals[id];
    if let Some(builtin) = global.io.builtin.filter(|&it| builtin_value(stage, global.space, it).is_none()) {
        let name = global.name.map(|name| &module.names[name]).filter(|name| name.starts_with("gl_"));
        let what = name.map_or_else(|| builtin.name().replace('_', " "), |name| format!("`{name}`"));
        let span = first_use(module, id).unwrap_or(global.span);
        diagnostics.push(match builtin {
            Builtin::PointSize => Diagnostic::error(span, "WGSL cannot set the size of points")
                .note("WebGPU draws each as one pixel, so only a size of 1 can be written"),
            _ => Diagnostic::error(span, format!("a {} shader in WGSL has no {what}", stage.description())),
        });
    }
    for member in module.types.as_struct(global.ty).iter().flat_map(|&id| &module.types.structs[id].members) {
        let length = module.types.as_array(member.ty).and_then(|(_, length)| module.default_length(length));
        if length.is_some_and(|length| length > 8) {
            diagnostics.error(member.span, "WGSL has at most 8 clip distances");
        }
    }
}
