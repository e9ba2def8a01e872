//! The operations that WGSL lacks, or has only for some operands.

use rustc_hash::FxHashMap;
use shadewright_ir::{
    Builder, Flags, ImageOperands, InstId, Language, Module, Op, Scalar, Space, Swizzle, Value, ValueKind,
};
use shadewright_passes::tools::{Outcome, Path, operands_of, part_of, rewrite, set_operand};
use shadewright_passes::{Operation, TooLarge};
use smallvec::{SmallVec, smallvec};

/// Whether the shared recipes are to replace it.
pub(super) fn is_lacking(it: &Operation) -> bool {
    use Op::*;
    match it.op {
        Mod | Inverse | OuterProduct | AddCarry | SubBorrow | MulExtended | IsNan | IsInf | Expect => true,
        Negate | Mul | Div | Splat | Select => it.ty.is_matrix(),
        Normalize | FaceForward | Reflect | Refract => it.ty.is_scalar(),
        Sample | Fetch | Gather | IntegerDot | IntegerDotAdd => true,
        SubgroupAllEqual
        | SubgroupInverseBallot
        | SubgroupBallotBit
        | SubgroupBallotCount
        | SubgroupBallotLsb
        | SubgroupBallotMsb
        | SubgroupRotate
        | QuadAll
        | QuadAny => true,
        op => (SubgroupBroadcast..=QuadSwap).contains(&op) && it.operand.component() == Some(Scalar::Bool),
    }
}

/// Whether it takes derivatives, in a stage that has them.
pub(crate) fn needs_neighbors(module: &Module, id: InstId) -> bool {
    let levels = ImageOperands::LOD | ImageOperands::GRADIENT;
    module[id].op.is_derivative() || module[id].op == Op::Sample && !module[id].image_operands().intersects(levels)
}

/// Takes apart stores to several components, takes derivatives in 32 bits, and drops hints and needless names.
pub(super) fn adapt_operations(module: &mut Module) -> Result<(), TooLarge> {
    let mut tables = FxHashMap::default();
    rewrite(module, |builder, id| {
        let inst = builder.module[id];
        match inst.op {
            Op::Store if !inst.swizzle().is_empty() => {
                let operands = operands_of(builder, id);
                store_components(builder, operands[0], inst.swizzle(), operands[1]);
                Outcome::Handled
            }
            op if op.is_derivative() && inst.ty.component() == Some(Scalar::F16) => {
                let wide = builder.convert(builder.module.operands_of(id)[0], Scalar::F32);
                let slope = builder.emit(op, builder.type_of(wide), &[wide]);
                Outcome::Replace(builder.convert(slope, Scalar::F16))
            }
            Op::Sample | Op::Gather | Op::SubgroupBroadcast | Op::QuadBroadcast => {
                spell_out_constants(builder, id);
                leave_clamps_to_wgsl(builder, id);
                Outcome::Keep
            }
            Op::Index => {
                name_table(builder, id, &mut tables);
                Outcome::Keep
            }
            Op::Let => hand_on_name(builder.module, id),
            Op::Assume => Outcome::Handled,
            _ => Outcome::Keep,
        }
    })
}

/// An operand that must be a constant expression is written as a literal, so it keeps no name.
fn spell_out_constants(builder: &mut Builder<'_>, id: InstId) {
    for position in constant_operands(builder.module, id) {
        if let Some(constant) = builder.module.as_const(builder.module.operands_of(id)[position]) {
            set_operand(builder, id, position, constant.into());
        }
    }
}

/// The positions of the operands that WGSL takes only as constants.
pub(super) fn constant_operands(module: &Module, id: InstId) -> SmallVec<[usize; 3]> {
    let (inst, with) = (&module[id], module[id].image_operands());
    match inst.op {
        Op::Sample | Op::Gather => {
            let level = if with.contains(ImageOperands::COMPARE) { ImageOperands::LOD } else { ImageOperands::empty() };
            let flags = level | ImageOperands::COMPONENT | ImageOperands::OFFSET | ImageOperands::OFFSETS;
            flags.iter().filter_map(|flag| Some(2 + with.position(flag)?)).collect()
        }
        Op::SubgroupBroadcast | Op::QuadBroadcast => smallvec![1],
        Op::ControlBarrier | Op::MemoryBarrier => (0..inst.operands.len()).collect(),
        _ => SmallVec::new(),
    }
}

/// The WGSL reader makes explicit how a bias is clamped, and the coordinate in an external texture.
fn leave_clamps_to_wgsl(builder: &mut Builder<'_>, id: InstId) {
    let (module, inst) = (&*builder.module, builder.module[id]);
    let position = match inst.op {
        Op::Sample if inst.flags.contains(Flags::EXTERNAL) => 1,
        Op::Sample if module.language == Language::Wgsl && inst.image_operands().contains(ImageOperands::BIAS) => 2,
        _ => return,
    };
    if let Some(clamp) = module.operands_of(id)[position].as_inst().filter(|&clamp| module[clamp].op == Op::Clamp) {
        set_operand(builder, id, position, module.operands_of(clamp)[0]);
    }
}

/// A constant array that is indexed is declared once, not written out at each use.
fn name_table(builder: &mut Builder<'_>, index: InstId, tables: &mut FxHashMap<Value, Value>) {
    let (module, array) = (&*builder.module, builder.module.operands_of(index)[0]);
    if matches!(array.kind(), ValueKind::Const(_)) && module.types.as_array(module.type_of(array)).is_some() {
        let table = *tables.entry(array).or_insert_with(|| {
            let name = builder.module.names.intern("table");
            builder.name_value(name, array, Flags::empty(), true)
        });
        set_operand(builder, index, 0, table);
    }
}

/// A result that has no name takes that of its `let`, and so needs no other.
fn hand_on_name(module: &mut Module, id: InstId) -> Outcome {
    let value = module.operands_of(id)[0];
    let is_free = |&maker: &InstId| {
        module.origins[maker].name.is_none() && module[maker].op != Op::Param && !module.is_specializable(value)
    };
    let Some(maker) = value.as_inst().filter(is_free) else { return Outcome::Keep };
    module.origins[maker].name = module.origins[id].name;
    Outcome::Replace(value)
}

/// Where no other invocation can see the vector, and the components are neighbors, it is replaced whole.
fn store_components(builder: &mut Builder<'_>, place: Value, swizzle: Swizzle, value: Value) {
    let (pointer, first) = (builder.type_of(place), swizzle.get(0));
    let (ty, end) = (pointer.pointee(), first + swizzle.len());
    let Some(space) = pointer.space() else { return };
    if swizzle.is_identity(ty.rows()) {
        builder.store(place, value);
    } else if matches!(space, Space::Function | Space::Private | Space::Output)
        && swizzle.len() > 1
        && swizzle.components().eq(first..end)
    {
        let old = builder.load(place);
        let mut kept = |range: std::ops::Range<u32>| (!range.is_empty()).then(|| builder.swizzle(old, range.collect()));
        let parts: Path = [kept(0..first), Some(value), kept(end..ty.rows())].into_iter().flatten().collect();
        let new = builder.emit(Op::Construct, ty, &parts);
        builder.store(place, new);
    } else {
        for (position, component) in (0..).zip(swizzle.components()) {
            let lane = if swizzle.len() == 1 { value } else { builder.extract(value, position) };
            let index = builder.i32(component as i32);
            let lane_place = part_of(builder, place, &[index]);
            builder.store(lane_place, lane);
        }
    }
}
