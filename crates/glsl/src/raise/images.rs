//! Gives images the types and qualifiers that their uses need in GLSL.

use rustc_hash::FxHashMap;
use shadewright_ir::{
    Builder, Dim, GlobalId, Image, ImageOperands as With, Inst, InstId, Memory, Module, Number, Op, Scalar, Type,
    TypeKind, Types, Value,
};
use shadewright_passes::tools::{
    Outcome, bind_handle_parameters, operands_of, retype_handles, rewrite, set_operand, with_innermost,
};
use shadewright_passes::{self as passes, TooLarge};

use super::Aim;
use crate::language::Feature;

/// No image has more levels or samples.
const MOST_LEVELS: u32 = 32;

/// Spells out WGSL's guarantees. Where a version cannot count an image's levels or samples, those are held below a fixed
/// number instead: to fetch from one that is not there gives some value, and does no harm.
pub(super) fn spell_out_guarantees(module: &mut Module, aim: &Aim) -> Result<(), TooLarge> {
    let first_new = module.insts.next_id();
    passes::spell_out_guarantees(module)?;
    let is_lacked = |op| match op {
        Op::ImageLevels => !aim.dialect.has(Feature::CoreLevelCounts),
        Op::ImageSamples => !aim.dialect.has(Feature::CoreSampleCounts),
        _ => false,
    };
    for id in module.insts.ids().filter(|&id| id >= first_new) {
        if is_lacked(module[id].op) {
            let operands = module.operands.add(&[module.constants.u32(MOST_LEVELS).into()]);
            module.insts[id] = Inst { op: Op::Let, operands, ..module[id] };
        }
    }
    Ok(())
}

pub(super) fn suit_uses(module: &mut Module, aim: &Aim) -> Result<(), TooLarge> {
    if !module.globals.iter().any(|global| module.types.as_image(module.types.innermost(global.ty)).is_some()) {
        return Ok(());
    }
    // A parameter would have to state the format, the access and the depth of every argument.
    bind_handle_parameters(module, |types, ty| match types.kind(types.innermost(ty)) {
        TypeKind::Image(image) => image.storage,
        kind => matches!(kind, TypeKind::SampledImage(_)),
    })?;
    qualify_globals(module, aim);
    rewrite(module, |builder, id| adapt(builder, id, aim))?;
    let is_es = aim.dialect.is_es();
    let change = |image: Image, has_sampler: bool| {
        let dim = if is_es && image.dim == Dim::D1 { Dim::D2 } else { image.dim };
        Image { dim, depth: image.depth && has_sampler, ..image }
    };
    for id in module.globals.ids() {
        module.globals[id].ty = with_image(&mut module.types, module.globals[id].ty, change);
    }
    for inst in module.insts.iter_mut() {
        inst.ty = with_image(&mut module.types, inst.ty, change);
    }
    Ok(())
}

/// An image, an array of them or a pointer to either, as `change` makes it. That is told whether it has a sampler.
fn with_image(types: &mut Types, ty: Type, change: impl Fn(Image, bool) -> Image) -> Type {
    let kind = match types.kind(types.innermost(ty.pointee())) {
        TypeKind::Image(image) => TypeKind::Image(change(image, false)),
        TypeKind::SampledImage(image) => TypeKind::SampledImage(change(image, true)),
        _ => return ty,
    };
    let image = types.intern(kind);
    let whole = with_innermost(types, ty.pointee(), image);
    ty.space().map_or(whole, |space| whole.pointer(space))
}

/// The instruction or global at the start of the names, loads and accesses that give a handle.
fn origin(module: &Module, mut handle: Value) -> Value {
    while let Some(id) = handle.as_inst().filter(|&id| matches!(module[id].op, Op::Let | Op::Load | Op::Access)) {
        handle = module.operands_of(id)[0];
    }
    handle
}

#[derive(Clone, Copy, Default)]
struct Uses {
    reads: bool,
    writes: bool,
    compares: bool,
}

/// A combined sampler is a shadow sampler if it compares. An image that needs it says if it is only read or written.
fn qualify_globals(module: &mut Module, aim: &Aim) {
    let mut all = FxHashMap::<GlobalId, Uses>::default();
    for id in module.functions.iter().flat_map(|function| module.walk(function.body)) {
        let op = module[id].op;
        if (Op::Sample..=Op::TexelPointer).contains(&op)
            && let Some(global) = origin(module, module.operands_of(id)[0]).as_global()
        {
            let uses = all.entry(global).or_default();
            uses.reads |= op != Op::ImageWrite;
            uses.writes |= matches!(op, Op::ImageWrite | Op::TexelPointer);
            uses.compares |= module[id].image_operands().contains(With::COMPARE);
        }
    }
    for id in module.globals.ids() {
        let (uses, global) = (all.get(&id).copied().unwrap_or_default(), &mut module.globals[id]);
        let Some(image) = module.types.as_image(module.types.innermost(global.ty)) else { continue };
        if !image.storage && uses.reads {
            global.ty = with_image(&mut module.types, global.ty, |image, _| Image { depth: uses.compares, ..image });
        } else if image.storage && image.dim != Dim::Subpass && (image.format.is_none() || aim.dialect.is_es()) {
            if !uses.reads && !global.memory.contains(Memory::READ_ONLY) {
                global.memory |= Memory::WRITE_ONLY;
            } else if !uses.writes {
                global.memory |= Memory::READ_ONLY;
            }
        }
    }
    retype_handles(module);
}

fn adapt(builder: &mut Builder<'_>, id: InstId, aim: &Aim) -> Outcome {
    let (module, inst) = (&*builder.module, builder.module[id]);
    let combine_at = |value| origin(module, value).as_inst().filter(|&id| module[id].op == Op::Combine);
    if matches!(inst.op, Op::Combine | Op::Let) && combine_at(id.into()).is_some() {
        return Outcome::Handled;
    }
    if !(Op::Sample..=Op::ImageLod).contains(&inst.op) {
        return Outcome::Keep;
    }
    let first = module.operands_of(id)[0];
    let Some(image) = module.types.as_image(module.type_of(first).pointee()) else { return Outcome::Keep };
    // A constructor is written where it is used, and says whether that use compares.
    if let Some(combine) = combine_at(first) {
        let (parts, flags) =
            (operands_of(builder, combine), builder.module[combine].flags | builder.module.flags_of(first));
        let depth = if inst.op > Op::Fetch { image.depth } else { inst.image_operands().contains(With::COMPARE) };
        let ty = builder.module.types.intern(TypeKind::SampledImage(Image { depth, ..image }));
        let copy = builder.push(Op::Combine, ty, &parts, 0);
        builder.module.insts[copy].flags = flags;
        set_operand(builder, id, 0, copy.into());
    }
    if inst.op == Op::Sample && (image.arrayed != (image.dim == Dim::Cube)) && image.dim != Dim::D1 {
        compare_without_level(builder, id, image);
    }
    if aim.dialect.is_es() && image.dim == Dim::D1 { add_row(builder, id, image) } else { Outcome::Keep }
}

/// Without an extension, cubes and arrays are compared at level zero only by giving them no gradient.
fn compare_without_level(builder: &mut Builder<'_>, id: InstId, image: Image) {
    let (with, mut operands, module) =
        (builder.module[id].image_operands(), operands_of(builder, id), &mut *builder.module);
    let Some(at) = with.position(With::LOD).filter(|_| with.contains(With::COMPARE)).map(|at| at + 2) else { return };
    if module.as_const(operands[at]).is_some_and(|level| module.constants.is_zero(level)) {
        operands[at] = module.constants.zero(Type::vector(Scalar::F32, image.axes())).into();
        operands.insert(at, operands[at]);
        module.insts[id].operands = module.operands.add(&operands);
        module.insts[id].immediate = ((with - With::LOD) | With::GRADIENT).bits();
    }
}

/// OpenGL ES has no images of one dimension, so each is one of two with a single row.
fn add_row(builder: &mut Builder<'_>, id: InstId, image: Image) -> Outcome {
    let (inst, operands) = (builder.module[id], operands_of(builder, id));
    if inst.op == Op::ImageSize {
        let size = builder.emit(Op::ImageSize, inst.ty.with_size(inst.ty.rows() + 1), &operands);
        return Outcome::Replace(builder.swizzle(size, [0, 2][..inst.ty.rows() as usize].iter().copied().collect()));
    }
    let (with, first) = (inst.image_operands(), if inst.op == Op::ImageWrite { 3 } else { 2 });
    let gradient = with.position(With::GRADIENT).into_iter().flat_map(|at| [at, at + 1]);
    for at in [1].into_iter().chain(gradient.chain(with.position(With::OFFSET)).map(|at| first + at)) {
        let Some(&old) = operands.get(at) else { continue };
        let ty = builder.type_of(old);
        let mut lanes: Vec<Value> =
            (0..ty.rows()).map(|lane| builder.swizzle(old, [lane].into_iter().collect())).collect();
        let mut row = builder.filled(ty.with_size(1), 0);
        if at == 1 && ty.component() == Some(Scalar::F32) {
            row = builder.module.constants.number(Number::from_float(Scalar::F32, 0.5)).into();
        }
        if at == 1 && with.contains(With::PROJECT) && !image.arrayed {
            row = builder.emit(Op::Mul, Type::F32, &[row, lanes[1]]);
        }
        lanes.insert(1, row);
        let new = builder.emit(Op::Construct, ty.with_size(ty.rows() + 1), &lanes);
        set_operand(builder, id, at, new);
    }
    Outcome::Keep
}
