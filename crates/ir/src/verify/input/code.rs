//! The ordering of memory, the images that atomics and external lookups use, and the size of what is copied.

use crate::{ConstKind, Flags, InstId, Module, Op, Stage, scope, semantics};

pub(super) fn mistake(module: &Module, id: InstId) -> Option<&'static str> {
    [ordering_mistake, format_mistake, external_mistake, size_mistake, stream_mistake]
        .iter()
        .find_map(|check| check(module, id))
}

fn format_mistake(module: &Module, id: InstId) -> Option<&'static str> {
    (module[id].op == Op::TexelPointer).then_some(())?;
    let image = module.types.as_image(module.type_of(module.operands_of(id)[0]).pointee())?;
    (!image.suits_atomics())
        .then_some("an atomic operation needs an image whose format is one component of 32 or 64 bits")
}

fn size_mistake(module: &Module, id: InstId) -> Option<&'static str> {
    (module[id].op == Op::Load && module.is_too_long_by_default(module[id].ty))
        .then_some("with its default length, this array is too large to copy")
}

fn stream_mistake(module: &Module, id: InstId) -> Option<&'static str> {
    let has_stream = matches!(module[id].op, Op::EmitVertex | Op::EndPrimitive);
    (has_stream && i32::try_from(module[id].immediate).is_err()).then_some("the number of a stream is below 2³¹")
}

fn ordering_mistake(module: &Module, id: InstId) -> Option<&'static str> {
    let (op, operands) = (module[id].op, module.operands_of(id));
    let operand = |place: usize| operands[operands.len() - 1 - place];
    let from_last = |place| module.as_u32(operand(place));
    let undefined = |place| {
        (module.constants.kind(module.as_const(operand(place))?) == ConstKind::Undefined)
            .then_some("a scope or semantics cannot be undefined")
    };
    let check_scope = |place, is_waiting| match from_last(place) {
        Some(scope) => scope::mistake(scope, is_waiting).or_else(|| stage_mistake(module, scope)),
        None => undefined(place),
    };
    let check_bits = |place, op| from_last(place).map_or_else(|| undefined(place), |bits| semantics::mistake(op, bits));
    // The scope of the memory comes just before its semantics.
    let check_memory = |place| {
        let together = || semantics::mistake_in(from_last(place + 1)?, from_last(place)?);
        check_scope(place + 1, false).or(check_bits(place, op)).or_else(together)
    };
    match op {
        Op::AtomicCompareExchange => check_memory(1).or(check_bits(0, Op::AtomicLoad)),
        Op::ControlBarrier => check_scope(2, true).or(check_memory(0)),
        Op::ReadClock => (!matches!(from_last(0)?, scope::DEVICE | scope::SUBGROUP))
            .then_some("a clock is the device's or a subgroup's"),
        _ if op == Op::MemoryBarrier || op.is_atomic() => check_memory(0),
        _ => None,
    }
}

fn stage_mistake(module: &Module, scope: u32) -> Option<&'static str> {
    let (has_it, mistake): (fn(Stage) -> bool, _) = match scope {
        scope::WORKGROUP => {
            (|stage| stage.has_workgroups() || stage == Stage::TessControl, "this stage has no workgroups")
        }
        scope::SHADER_CALL => (Stage::is_ray_tracing, "only ray tracing has the scope of a shader call"),
        _ => return None,
    };
    let entries = &module.entry_points;
    (!entries.is_empty() && !entries.iter().any(|entry| has_it(entry.stage))).then_some(mistake)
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
