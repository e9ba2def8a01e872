//! The passes that bring a module into the form that the writer prints, in their order.

mod bitcasts;
mod buffers;
mod builtins;
mod bytes;
mod control;
mod waves;

use rustc_hash::FxHashSet;
use shadewright_base::{Diagnostics, limits};
use shadewright_ir::{Flags, ImageOperands, InstId, Memory, Modes, Module, Op, Scalar, Scan, Space, Stage};
use shadewright_passes::{self as passes, Operation, Reach, Stop};

pub use self::buffers::Buffers;
pub(crate) use self::buffers::Shape;
use crate::write::{ShaderModel, WriteOptions};

/// Gives the module the resources and numbers that its host will see.
pub fn settle(module: &mut Module, options: &WriteOptions, diagnostics: &mut Diagnostics) -> Result<(), Stop> {
    refuse_entry_points(module, diagnostics);
    Stop::if_refused(diagnostics)?;
    clear_shared_memory_by_code(module);
    passes::spell_out_guarantees(module)?;
    waves::count(module);
    passes::freeze_specialization(module, diagnostics);
    builtins::choose_counting(module, options.model);
    passes::prepare_for_vulkan(module, diagnostics)?;
    bind_push_constants(module);

    let has_read_only_views = options.has_read_only_views(module);
    passes::read_as_textures(module, &|global, _| has_read_only_views && global.memory.contains(Memory::READ_ONLY))?;
    passes::specialize_pointer_parameters(module)?;
    passes::narrow_shadow_lookups(module)?;
    passes::split_samplers(module, 0)?;
    Ok(passes::infer_comparisons(module)?)
}

/// Rewrites all else that HLSL cannot say in a settled module.
pub fn raise(module: &mut Module, options: &WriteOptions, diagnostics: &mut Diagnostics) -> Result<Buffers, Stop> {
    refuse_large_copies(module, diagnostics);
    passes::hide_stray_indices(module)?;
    // HLSL's compilers use such an argument in place, so the callee would see its own stores to that memory.
    passes::copy_arguments_from(module, |space| space == Space::Workgroup || space.is_buffer())?;
    let buffers = buffers::choose(module, diagnostics)?;
    bytes::split_accesses(module, &buffers)?;

    builtins::compute(module, options.model)?;
    passes::expand_comparisons(module)?;
    passes::compute_in_32_bits(module)?;
    passes::expand(module, |operation| lacks(operation, options.assumed_model()))?;
    bitcasts::split(module)?;

    control::return_after_discard(module)?;
    let is_for_fxc = options.assumed_model() < ShaderModel(6, 0);
    if is_for_fxc {
        passes::remove_fallthrough(module)?;
        control::unwrap_lone_defaults(module);
    }
    // FXC gets by without this wherever it can unroll a loop, and the text is much the longer for it.
    if is_for_fxc && options.model.is_some() {
        control::fix_stored_lanes(module)?;
    }
    passes::relay_far_exits(module, if is_for_fxc { Reach::Nearest } else { Reach::C })?;
    builtins::gather(module, diagnostics)?;
    passes::spread_non_uniform(module);
    Ok(buffers)
}

fn refuse_entry_points(module: &Module, diagnostics: &mut Diagnostics) {
    for entry in &module.entry_points {
        if !matches!(entry.stage, Stage::Vertex | Stage::Geometry | Stage::Fragment | Stage::Compute) {
            let stage = entry.stage.description();
            diagnostics.error(entry.span, format!("writing {stage} shaders as HLSL is not supported yet"));
        } else if entry.modes.contains(Modes::PIXEL_CENTER_INTEGER) {
            diagnostics.error(entry.span, "in HLSL, the centers of pixels are not integers");
        } else if entry.modes.contains(Modes::POST_DEPTH_COVERAGE) {
            diagnostics.error(entry.span, "HLSL cannot ask for the coverage after the depth test");
        }
    }
}

fn refuse_large_copies(module: &Module, diagnostics: &mut Diagnostics) {
    let most = limits::VALUE_SCALARS;
    let is_large = |&id: &InstId| module[id].op == Op::Load && module.types.scalar_count(module[id].ty) > most;
    if let Some(id) = module.functions.iter().flat_map(|function| module.walk(function.body)).find(is_large) {
        diagnostics.error(module.origins[id].span, format!("a value that is copied is limited to {most} scalars"));
    }
}

/// HLSL gives shared memory no first value.
fn clear_shared_memory_by_code(module: &mut Module) {
    for global in module.globals.iter_mut().filter(|global| global.space == Space::Workgroup) {
        if global.initializer.take().is_some() {
            global.flags |= Flags::ZEROED;
        }
    }
}

/// Push constants become a constant buffer, at the first binding that is free once all else has its own.
fn bind_push_constants(module: &mut Module) {
    for id in module.globals.ids() {
        if module.globals[id].space == Space::PushConstant && module.globals[id].binding.is_none() {
            let set = *module.globals[id].set.get_or_insert(0);
            let neighbours = module.globals.iter().filter(|global| global.set == Some(set));
            let taken: FxHashSet<u32> = neighbours.filter_map(|global| global.binding).collect();
            module.globals[id].binding = (0..).find(|binding| !taken.contains(binding));
        }
    }
}

/// Whether HLSL has no such operation, or means something else by its name.
fn lacks(it: &Operation, model: ShaderModel) -> bool {
    use Op::*;
    let is_of_doubles = it.operand.component() == Some(Scalar::F64);
    match it.op {
        Mod | AddCarry | SubBorrow | MulExtended | ExtractBits | InsertBits | Inverse | OuterProduct => true,
        Modf | Frexp | Ldexp | Asinh | Acosh | Atanh | FaceForward | FwidthFine | FwidthCoarse | Expect => true,
        IntegerDot | IntegerDotAdd | PackSnorm4x8 | PackUnorm4x8 | PackSnorm2x16 | PackUnorm2x16 => true,
        UnpackSnorm4x8 | UnpackUnorm4x8 | UnpackSnorm2x16 | UnpackUnorm2x16 => true,
        PackHalf2x16 | UnpackHalf2x16 | ReverseBits | CountBits | FindLsb | FindMsb => model < ShaderModel(5, 0),
        Length | Distance | Normalize | Reflect | Refract => it.operand.is_scalar() || is_of_doubles,
        Rem | Sign | Determinant | IsNan | IsInf | Radians | Degrees | SmoothStep => is_of_doubles,
        // HLSL 2021 spells these one way, and the compilers before it another.
        Select | And | Or => it.operand.is_vector(),
        Sample | Gather => it.image_operands().intersects(ImageOperands::PROJECT | ImageOperands::OFFSETS),
        SubgroupInverseBallot | SubgroupBallotBit | SubgroupBallotCount | SubgroupBallotLsb | SubgroupBallotMsb => true,
        SubgroupRotate | QuadAll | QuadAny => true,
        SubgroupAdd | SubgroupMul => it.immediate == Scan::Inclusive as u32,
        SubgroupAnd | SubgroupOr | SubgroupXor => {
            it.operand.component() == Some(Scalar::Bool) || it.immediate == Scan::Inclusive as u32
        }
        _ => false,
    }
}
