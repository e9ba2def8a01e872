//! How buffers and images may be accessed, and where everything is bound.

use rustc_hash::{FxHashMap, FxHashSet};
use shadewright_base::{Diagnostic, Diagnostics, IdVec};
use shadewright_ir::{Effect, Global, GlobalId, Language, Memory, Module, Op, Space, Stage, Type, Value};
use shadewright_passes::{self as passes, TooLarge, tools};

use super::{code, reached_globals};
use crate::WriteOptions;

const ACCESS: Memory = Memory::READ_ONLY.union(Memory::WRITE_ONLY);

/// WGSL states the access of each buffer and storage image, and WebGPU allows less where it is more. An image that states
/// none gets the least that will do, and so does a buffer of a vertex shader.
pub(super) fn settle_access(module: &mut Module, diagnostics: &mut Diagnostics) -> Result<(), TooLarge> {
    if module.language == Language::Wgsl {
        return Ok(());
    }
    tools::bind_handle_parameters(module, |types, ty| {
        types.as_image(types.innermost(ty)).is_some_and(|it| it.storage)
    })?;
    let needs = least_access(module);
    let vertex_shaders = module.entry_points.iter().filter(|entry| entry.stage == Stage::Vertex);
    let for_vertices: FxHashSet<_> = vertex_shaders.flat_map(|it| reached_globals(module, it.function)).collect();
    for id in module.globals.ids() {
        let (global, types) = (&mut module.globals[id], &module.types);
        let inner = types.innermost(global.ty);
        let is_written = !needs[id].contains(Memory::READ_ONLY);
        if let Some(block) = types.as_struct(inner).filter(|_| global.space == Space::Storage) {
            let is_constant = types.structs[block].members.iter().all(|it| it.memory.contains(Memory::READ_ONLY));
            let may_be_written =
                !is_constant && !for_vertices.contains(&id) && !global.memory.contains(Memory::READ_ONLY);
            global.memory = if is_written || may_be_written { Memory::empty() } else { Memory::READ_ONLY };
        } else if types.as_image(inner).is_some_and(|image| image.storage) {
            let stated = global.memory & ACCESS;
            global.memory = match if stated.bits().count_ones() == 1 { stated } else { needs[id] } {
                ACCESS => Memory::READ_ONLY,
                access => access,
            };
        } else {
            continue;
        }
        if is_written && for_vertices.contains(&id) {
            diagnostics.error(global.span, "in WGSL, a vertex shader cannot write to a buffer or image");
        }
    }
    // A texture needs no format.
    passes::read_as_textures(module, |global, image| image.format.is_none() && global.memory == Memory::READ_ONLY)
}

/// For each global, which of `READ_ONLY` and `WRITE_ONLY` the code allows.
fn least_access(module: &Module) -> IdVec<GlobalId, Memory> {
    let mut access = IdVec::filled(ACCESS, module.globals.len());
    let root = |mut value: Value| loop {
        match value.as_inst().filter(|&id| matches!(module[id].op, Op::Load | Op::Let | Op::Access)) {
            Some(id) => value = module.operands_of(id)[0],
            None => break value.as_global(),
        }
    };
    for id in code(module) {
        let lost = match module[id].op {
            Op::ImageRead => Memory::WRITE_ONLY,
            Op::ImageWrite => Memory::READ_ONLY,
            Op::AtomicLoad => continue,
            op if op == Op::TexelPointer || op.effect() == Effect::Writes => ACCESS,
            _ => continue,
        };
        let is_place = |&(position, &operand): &(usize, &Value)| {
            module.type_of(operand).space().is_some_and(|space| space != Space::Handle)
                || position == 0
                    && module.types.is_opaque(module.type_of(operand).pointee())
                    && module[id].op != Op::Call
        };
        for global in module.operands_of(id).iter().enumerate().filter(is_place).filter_map(|(_, &it)| root(it)) {
            access[global] -= lost;
        }
    }
    access
}

/// Makes push constants a uniform buffer, and gives each resource of an entry point a binding to itself.
pub(super) fn bind(module: &mut Module, options: &WriteOptions, diagnostics: &mut Diagnostics) {
    let place = |global: &Global| global.set.zip(global.binding);
    let mut taken: FxHashSet<(u32, u32)> = module.globals.iter().filter_map(place).collect();
    if module.language != Language::Wgsl {
        let (set, wanted) = options.push_constants;
        let binding = (0..=wanted).rev().find(|&binding| taken.insert((set, binding)));
        for global in module.globals.iter_mut().filter(|global| global.space == Space::PushConstant) {
            (global.space, global.set, global.binding) = (Space::Uniform, Some(set), binding.or(Some(wanted)));
        }
        for inst in module.insts.iter_mut().filter(|inst| inst.ty.space() == Some(Space::PushConstant)) {
            inst.ty = inst.ty.pointee().pointer(Space::Uniform);
        }
    }
    let is_sampler = |module: &Module, id: GlobalId| {
        matches!(module.types.innermost(module.globals[id].ty), Type::SAMPLER | Type::COMPARISON_SAMPLER)
    };
    for index in 0..module.entry_points.len() {
        let mut used = Vec::from_iter(reached_globals(module, module.entry_points[index].function));
        used.sort_by_key(|&id| (is_sampler(module, id), id));
        let mut holders = FxHashMap::default();
        for id in used {
            let Some((set, binding)) = place(&module.globals[id]) else { continue };
            let holder = *holders.entry((set, binding)).or_insert(id);
            if holder != id && is_sampler(module, id) && !is_sampler(module, holder) {
                // As Direct3D has them, and as if it had been split from what it shares with.
                let mut later = binding.saturating_add(options.sampler_offset)..=u32::MAX;
                module.globals[id].binding = later.find(|&binding| taken.insert((set, binding)));
            } else if holder != id {
                let message = format!("in WGSL, two resources cannot share binding {binding} of group {set}");
                let error = Diagnostic::error(module.globals[id].span, message);
                let error = error.label(module.globals[holder].span, "this one has it too");
                let is_hlsl = matches!(module.language, Language::Hlsl(_));
                diagnostics.push(if is_hlsl {
                    error.help("`--shift` keeps the classes of registers apart")
                } else {
                    error
                });
            }
        }
    }
}
