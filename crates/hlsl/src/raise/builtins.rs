//! Built-in variables that Direct3D gives another meaning, or leaves to be computed.

use rustc_hash::FxHashSet;
use shadewright_base::{Diagnostic, Diagnostics};
use shadewright_ir::{Builder, Builtin, Language, Module, Op, Scalar, Space, Stage, Swizzle, Type, Value};
use shadewright_passes::tools::{Outcome, load_builtin, locate, rewrite};
use shadewright_passes::{self as passes, Carry, Stop, TooLarge};

use crate::write::{ShaderModel, system_value};

const MASK: Type = Type::vector(Scalar::U32, 4);

pub(super) fn gather(module: &mut Module, diagnostics: &mut Diagnostics) -> Result<(), Stop> {
    let is_foreign = !matches!(module.language, Language::Hlsl(_));
    if let Some(id) = passes::sizes_points(module).filter(|_| is_foreign) {
        let error = Diagnostic::error(module.origins[id].span, "HLSL cannot set the size of points");
        diagnostics.push(error.note("Direct3D draws each as one pixel, so only a size of 1 can be written"));
        return Err(Stop::Refused);
    }
    let carry = |stage, space, builtin, ty| match (builtin, space) {
        (Builtin::PointSize, Space::Output) if is_foreign => Carry::Dropped,
        _ => carry(stage, space, builtin, ty),
    };
    passes::gather_stage_io(module, &carry, diagnostics)
}

fn carry(stage: Stage, space: Space, builtin: Builtin, ty: Type) -> Carry {
    match (builtin, system_value(stage, space, builtin)) {
        (_, None) => Carry::Left,
        (Builtin::ClipDistance | Builtin::CullDistance, _) => Carry::Vectors,
        (Builtin::BaseVertex, _) => Carry::As(Type::I32),
        (Builtin::SampleMask | Builtin::FullyCovered, _) => Carry::As(Type::U32),
        _ if ty.component() == Some(Scalar::I32) => Carry::As(ty.with_component(Scalar::U32)),
        _ => Carry::As(ty),
    }
}

fn has(module: &Module, is_wanted: impl Fn(Builtin) -> bool) -> bool {
    module.globals.iter().filter_map(|global| global.io.builtin).any(is_wanted)
}

/// Whether the first vertex and instance of a draw are to be added to their indices. Only shader model 6.8 tells them;
/// before it, both count from zero, as OpenGL's instances do.
fn knows_starts(module: &Module, model: Option<ShaderModel>) -> bool {
    let asks_for_starts = || has(module, |builtin| matches!(builtin, Builtin::BaseVertex | Builtin::BaseInstance));
    model.map_or_else(asks_for_starts, |model| model >= ShaderModel(6, 8))
}

pub(super) fn choose_counting(module: &mut Module, model: Option<ShaderModel>) {
    let knows_starts = knows_starts(module, model);
    for global in module.globals.iter_mut().filter(|it| !knows_starts && it.io.builtin == Some(Builtin::InstanceNumber))
    {
        global.io.builtin = Some(Builtin::InstanceIndex);
    }
}

pub(super) fn compute(module: &mut Module, model: Option<ShaderModel>) -> Result<(), TooLarge> {
    use Builtin::*;
    let knows_starts = knows_starts(module, model);
    // A source in HLSL already means what Direct3D does.
    let is_foreign = !matches!(module.language, Language::Hlsl(_));
    let is_computed = |builtin| match builtin {
        FragCoord => is_foreign,
        VertexIndex | InstanceIndex => is_foreign && knows_starts,
        SubgroupEqMask | SubgroupGeMask | SubgroupGtMask | SubgroupLeMask | SubgroupLtMask => true,
        _ => false,
    };
    if !has(module, is_computed) {
        return Ok(());
    }
    let wanting_w = values_wanting_w(module);
    rewrite(module, |builder, id| {
        let module = &*builder.module;
        let place = (module[id].op == Op::Load).then(|| locate(module, module.operands_of(id)[0])).flatten();
        let Some((global, path)) = place else { return Outcome::Keep };
        let Some(builtin) = module.globals[global].io.builtin.filter(|&it| is_computed(it)) else {
            return Outcome::Keep;
        };
        let lane = path.first().map(|&index| module.as_u32(index));
        let whole = match builtin {
            FragCoord if lane == Some(Some(3)) => {
                builder.append(id);
                return Outcome::Replace(reciprocal(builder, id.into()));
            }
            FragCoord if lane.map_or(!wanting_w.contains(&id.into()), |lane| lane.is_some()) => return Outcome::Keep,
            FragCoord => frag_coord(builder, global.into()),
            VertexIndex => from_start(builder, global.into(), BaseVertex),
            InstanceIndex => from_start(builder, global.into(), BaseInstance),
            _ => {
                let mask = mask(builder, global.into(), builtin);
                builder.convert(mask, builder.module[id].ty.component().unwrap_or(Scalar::U32))
            }
        };
        let ty = builder.module[id].ty;
        Outcome::Replace(path.first().map_or(whole, |&index| builder.emit(Op::Index, ty, &[whole, index])))
    })
}

/// The values of which something uses more than `x`, `y` and `z`.
fn values_wanting_w(module: &Module) -> FxHashSet<Value> {
    let is_from_input = |&value: &Value| {
        let load = value.as_inst().filter(|&id| module[id].op == Op::Load);
        load.is_some_and(|id| module.type_of(module.operands_of(id)[0]).space() == Some(Space::Input))
    };
    let users = module.insts.iter().filter(|inst| match inst.op {
        Op::Extract => inst.immediate == 3,
        Op::Swizzle => inst.swizzle().components().any(|lane| lane == 3),
        _ => true,
    });
    users.flat_map(|inst| &module.operands[inst.operands]).copied().filter(is_from_input).collect()
}

fn reciprocal(builder: &mut Builder<'_>, value: Value) -> Value {
    let one = builder.filled(Type::F32, 1);
    builder.emit(Op::Div, Type::F32, &[one, value])
}

/// `SV_Position` has `w` itself, where the other APIs have its reciprocal.
fn frag_coord(builder: &mut Builder<'_>, place: Value) -> Value {
    let position = builder.load(place);
    let (xyz, w) = (builder.swizzle(position, Swizzle::from_iter(0..3)), builder.extract(position, 3));
    let w = reciprocal(builder, w);
    builder.emit(Op::Construct, builder.type_of(position), &[xyz, w])
}

fn from_start(builder: &mut Builder<'_>, place: Value, start: Builtin) -> Value {
    let (index, start) = (builder.load(place), load_builtin(builder, Stage::Vertex, start, start.name(), Type::I32));
    let ty = builder.type_of(index);
    let start = builder.convert(start, ty.component().unwrap_or(Scalar::I32));
    builder.emit(Op::Add, ty, &[index, start])
}

fn mask(builder: &mut Builder<'_>, place: Value, builtin: Builtin) -> Value {
    let entries = &builder.module.entry_points;
    let owner = entries.iter().find(|entry| entry.variables.iter().any(|&id| place == id.into()));
    let stage = owner.map_or(Stage::Compute, |entry| entry.stage);
    let [own, size] = [Builtin::SubgroupInvocationId, Builtin::SubgroupSize]
        .map(|builtin| load_builtin(builder, stage, builtin, builtin.name(), Type::U32));
    let one = builder.u32(1);
    let next = builder.emit(Op::Add, Type::U32, &[own, one]);
    let (start, end) = match builtin {
        Builtin::SubgroupEqMask => (own, next),
        Builtin::SubgroupGeMask => (own, size),
        Builtin::SubgroupGtMask => (next, size),
        Builtin::SubgroupLeMask => return lanes_below(builder, next),
        _ => return lanes_below(builder, own),
    };
    let ends = [lanes_below(builder, end), lanes_below(builder, start)];
    builder.emit(Op::BitXor, MASK, &ends)
}

/// A mask of the first `count` of 128 lanes.
fn lanes_below(builder: &mut Builder<'_>, count: Value) -> Value {
    let [starts, ends] = [0, 32].map(|first| {
        let bounds = [0, 1, 2, 3].map(|word| builder.u32(first + 32 * word));
        builder.emit(Op::Construct, MASK, &bounds)
    });
    let (count, one) = (builder.splat(MASK, count), builder.filled(MASK, 1));
    let within = builder.emit(Op::Clamp, MASK, &[count, starts, ends]);
    let bits = builder.emit(Op::Sub, MASK, &[within, starts]);
    // A shift by 32 takes two steps.
    let half = builder.emit(Op::ShiftRight, MASK, &[bits, one]);
    let rest = builder.emit(Op::Sub, MASK, &[bits, half]);
    let power = [half, rest].into_iter().fold(one, |value, by| builder.emit(Op::ShiftLeft, MASK, &[value, by]));
    builder.emit(Op::Sub, MASK, &[power, one])
}
