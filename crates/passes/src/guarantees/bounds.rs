//! Clamps indices, coordinates, levels and samples. A negative one counts as very large, and so picks the last.

use shadewright_ir::{Builder, Dim, ImageOperands, InstId, Length, Module, Op, Scalar, Type, Value};

use crate::places::{part_of, set_operand};
use crate::rewrite::operands_of;

pub(super) fn keep_inside(builder: &mut Builder<'_>, id: InstId) {
    match builder.module[id].op {
        Op::Access | Op::Index => clamp_indices(builder, id),
        Op::Fetch | Op::ImageRead => _ = clamp_texel(builder, id),
        _ => {}
    }
}

/// `min(value, count - 1)`, as `u32`s.
fn below(builder: &mut Builder<'_>, value: Value, count: Value) -> Value {
    let value = builder.convert(value, Scalar::U32);
    let ty = builder.type_of(value);
    let (count, one) = (builder.convert(count, Scalar::U32), builder.filled(ty, 1));
    let last = builder.emit(Op::Sub, ty, &[count, one]);
    builder.emit(Op::Min, ty, &[value, last])
}

/// The most that an index can be, where its own operation says so.
fn greatest(module: &Module, index: Value) -> Option<u32> {
    let Some(id) = index.as_inst() else { return module.as_u32(index) };
    match (module[id].op, module.operands_of(id)) {
        (Op::Let, &[value]) if value.as_inst().is_none_or(|inner| module[inner].op != Op::Let) => {
            greatest(module, value)
        }
        (Op::BitAnd, &[a, b]) => module.as_u32(a).or(module.as_u32(b)),
        (Op::Min, &[a, b]) if module[id].ty == Type::U32 => module.as_u32(a).or(module.as_u32(b)),
        (Op::Rem, &[_, divisor]) if module[id].ty == Type::U32 => module.as_u32(divisor)?.checked_sub(1),
        _ => None,
    }
}

fn clamp_indices(builder: &mut Builder<'_>, id: InstId) {
    let mut ty = builder.type_of(builder.module.operands_of(id)[0]).pointee();
    for position in 1..builder.module[id].operands.len() {
        let (module, index) = (&*builder.module, builder.module.operands_of(id)[position]);
        let length =
            module.types.as_array(ty).map(|(_, length)| length).or(module.types.part_count(ty).map(Length::Fixed));
        ty = module.types.part(ty, module.as_u32(index).unwrap_or(0)).unwrap_or(ty);
        let count = match length {
            Some(Length::Fixed(count)) if greatest(module, index).is_some_and(|most| most < count) => None,
            // Every array has a first element.
            _ if module.as_u32(index) == Some(0) => None,
            Some(Length::Fixed(count)) => Some(builder.u32(count)),
            Some(Length::Specialized(count)) => Some(count.into()),
            _ => runtime_length(builder, id, position),
        };
        if let Some(count) = count {
            let index = below(builder, index, count);
            set_operand(builder, id, position, index);
        }
    }
}

/// The length of the array that an access indexes at a position. An array of descriptors has none to ask for.
fn runtime_length(builder: &mut Builder<'_>, mut access: InstId, mut position: usize) -> Option<Value> {
    if position == 1 {
        access =
            builder.module.operands_of(access)[0].as_inst().filter(|&base| builder.module[base].op == Op::Access)?;
        position = builder.module[access].operands.len();
    }
    let operands = operands_of(builder, access);
    let block = if position == 2 { operands[0] } else { part_of(builder, operands[0], &operands[1..position - 1]) };
    Some(builder.push(Op::ArrayLength, Type::U32, &[block], 0).into())
}

fn clamp_texel(builder: &mut Builder<'_>, id: InstId) -> Option<()> {
    let (with, operands) = (builder.module[id].image_operands(), operands_of(builder, id));
    let (handle, image) = (operands[0], builder.module.types.as_image(builder.type_of(operands[0]))?);
    let mut level = builder.i32(0);
    for (flag, query) in [(ImageOperands::LOD, Op::ImageLevels), (ImageOperands::SAMPLE, Op::ImageSamples)] {
        let Some(at) = with.position(flag).filter(|&at| builder.module.as_u32(operands[2 + at]) != Some(0)) else {
            continue;
        };
        let count = builder.push(query, Type::U32, &[handle], 0).into();
        let clamped = below(builder, operands[2 + at], count);
        let clamped = builder.convert(clamped, Scalar::I32);
        set_operand(builder, id, 2 + at, clamped);
        level = if flag == ImageOperands::LOD { clamped } else { level };
    }
    (image.extents() == image.coordinates() && image.dim != Dim::Subpass).then_some(())?;
    let ty = Type::vector(Scalar::U32, image.extents());
    let size = builder.push(Op::ImageSize, ty, &[handle, level][..if image.has_levels() { 2 } else { 1 }], 0);
    let coordinate = below(builder, operands[1], size.into());
    let coordinate = builder.convert(coordinate, Scalar::I32);
    set_operand(builder, id, 1, coordinate);
    Some(())
}
