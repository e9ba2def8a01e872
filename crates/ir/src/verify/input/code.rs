//! The ordering of memory, the images that atomics and external lookups use, and the size of what is copied.

use shadewright_base::limits;

use crate::{Flags, InstId, Length, Module, Op, scope, semantics};

pub(super) fn mistake(module: &Module, id: InstId) -> Option<&'static str> {
    [ordering_mistake, format_mistake, external_mistake, size_mistake].iter().find_map(|check| check(module, id))
}

fn format_mistake(module: &Module, id: InstId) -> Option<&'static str> {
    (module[id].op == Op::TexelPointer).then_some(())?;
    let image = module.types.as_image(module.type_of(module.operands_of(id)[0]).pointee())?;
    (!image.suits_atomics())
        .then_some("an atomic operation needs an image whose format is one component of 32 or 64 bits")
}

/// Some targets give specialized lengths their defaults for good.
fn size_mistake(module: &Module, id: InstId) -> Option<&'static str> {
    let (mut ty, mut count) = (module[id].ty, 1u64);
    while let Some((element, length)) = module.types.as_array(ty).filter(|_| module[id].op == Op::Load) {
        (ty, count) = (element, count.saturating_mul(module.default_length(length).unwrap_or(1).into()));
    }
    let is_specialized = matches!(module.types.as_array(module[id].ty), Some((_, Length::Specialized(_))));
    (is_specialized && count > limits::VALUE_SCALARS)
        .then_some("with its default length, this array is too large to copy")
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
