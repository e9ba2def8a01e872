//! Makes textures of subpass inputs, and of storage images that are only read.

use shadewright_ir::{
    Builder, Builtin, Dim, Global, GlobalId, Image, ImageOperands, InstId, Module, Op, Scalar, Stage, Type, TypeKind,
    Value,
};

use super::handles::retype_handles;
use crate::calls::bind::bind_handle_parameters;
use crate::flags::with_flags;
use crate::globals::{builtin_input, globals_where};
use crate::places::with_innermost;
use crate::rewrite::{Outcome, TooLarge, operands_of, rewrite};

/// Makes a texture of each subpass input, which is then fetched at the fragment's pixel; and of each storage image that
/// `is_wanted`, which nothing may write. Cubes stay, since they cannot be fetched from.
pub fn read_as_textures(module: &mut Module, is_wanted: &dyn Fn(&Global, Image) -> bool) -> Result<(), TooLarge> {
    let image_of = |module: &Module, global: &Global| module.types.as_image(module.types.innermost(global.ty));
    let globals = globals_where(module, |global| {
        let image = image_of(module, global).filter(|image| image.storage && image.dim != Dim::Cube);
        image.is_some_and(|image| image.dim == Dim::Subpass || is_wanted(global, image))
    });
    if globals.is_empty() {
        return Ok(());
    }
    bind_handle_parameters(module, |types, ty| types.as_image(types.innermost(ty)).is_some_and(|it| it.storage))?;
    let is_of_subpass = |&id: &InstId| {
        let image = || module.types.as_image(module.type_of(module.operands_of(id)[0]));
        module[id].op == Op::ImageRead && image().is_some_and(|image| image.dim == Dim::Subpass)
    };
    let subpass_reads: Vec<InstId> = module.insts.ids().filter(is_of_subpass).collect();
    for id in globals {
        let Some(image) = image_of(module, &module.globals[id]) else { continue };
        let dim = if image.dim == Dim::Subpass { Dim::D2 } else { image.dim };
        let texture = module.types.intern(TypeKind::Image(Image { dim, storage: false, format: None, ..image }));
        let global = &mut module.globals[id];
        global.ty = with_innermost(&mut module.types, global.ty, texture);
        (global.attachment, global.memory) = Default::default();
    }
    retype_handles(module);
    let mut position = None;
    rewrite(module, |builder, id| {
        let (inst, mut operands) = (builder.module[id], operands_of(builder, id));
        let image = operands.first().and_then(|&first| builder.module.types.as_image(builder.type_of(first)));
        let Some(image) = image.filter(|image| !image.storage) else { return Outcome::Keep };
        let (op, mut with) = match inst.op {
            Op::ImageRead if subpass_reads.binary_search(&id).is_ok() => {
                return Outcome::Replace(fetch_pixel(builder, id, operands[0], &mut position));
            }
            Op::ImageRead => (Op::Fetch, inst.image_operands() - ImageOperands::SCOPED),
            Op::ImageSize if operands.len() == 1 => (Op::ImageSize, ImageOperands::empty()),
            _ => return Outcome::Keep,
        };
        operands.truncate(2 + with.count());
        if image.has_levels() {
            operands.push(builder.i32(0));
            with.set(ImageOperands::LOD, op == Op::Fetch);
        }
        Outcome::Replace(with_flags(builder, inst.flags, |builder| {
            builder.emit_with(op, inst.ty, &operands, with.bits())
        }))
    })
}

/// What a read of a subpass input comes to. `input` remembers the variable of the fragment's position.
pub(crate) fn fetch_pixel(
    builder: &mut Builder<'_>,
    read: InstId,
    texture: Value,
    input: &mut Option<GlobalId>,
) -> Value {
    let (inst, operands) = (builder.module[read], operands_of(builder, read));
    let (name, ty) = ("gl_FragCoord", Type::vector(Scalar::F32, 4));
    let input =
        *input.get_or_insert_with(|| builtin_input(builder.module, Stage::Fragment, Builtin::FragCoord, name, ty));
    let position = builder.load(input.into());
    let position = builder.swizzle(position, (0..2).collect());
    let pixel = builder.convert(position, Scalar::I32);
    let (with, last) = match inst.image_operands().contains(ImageOperands::SAMPLE) {
        true => (ImageOperands::SAMPLE, operands[2]),
        false => (ImageOperands::LOD, builder.i32(0)),
    };
    with_flags(builder, inst.flags, |builder| {
        builder.emit_with(Op::Fetch, inst.ty, &[texture, pixel, last], with.bits())
    })
}
