//! How buffers and images may be accessed, and where everything is bound.

use rustc_hash::{FxHashMap, FxHashSet};
use shadewright_base::{CompactSort, Diagnostic, Diagnostics, IdVec};
use shadewright_ir::{Global, GlobalId, InstId, Language, Memory, Module, Op, Space, Stage, Type, Types};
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
    tools::bind_handle_parameters(module, is_storage_image)?;
    let least = least_access(module);
    let vertex_shaders = module.entry_points.iter().filter(|entry| entry.stage == Stage::Vertex);
    let for_vertices: FxHashSet<_> = vertex_shaders.flat_map(|it| reached_globals(module, it.function)).collect();
    for id in module.globals.ids() {
        let (global, types) = (&mut module.globals[id], &module.types);
        let (stated, is_written) = (global.memory & ACCESS, !least[id].contains(Memory::READ_ONLY));
        let access = match types.as_struct(types.innermost(global.ty)) {
            Some(block) if global.space == Space::Storage => {
                let members = types.structs[block].members.iter();
                let stated = members.fold(ACCESS, |common, member| common & member.memory) | stated;
                least[id] & Memory::READ_ONLY & if for_vertices.contains(&id) { ACCESS } else { stated }
            }
            _ if !is_storage_image(types, global.ty) => continue,
            _ if stated == Memory::READ_ONLY || stated == Memory::WRITE_ONLY => stated,
            _ if is_written => least[id],
            _ => Memory::READ_ONLY,
        };
        global.memory = (global.memory - ACCESS) | access;
        if is_written && for_vertices.contains(&id) {
            diagnostics.error(global.span, "in WGSL, a vertex shader cannot write to a buffer or image");
        }
    }
    // A texture needs no format.
    passes::read_as_textures(module, &|it, image| image.format.is_none() && it.memory.contains(Memory::READ_ONLY))
}

fn is_storage_image(types: &Types, ty: Type) -> bool {
    types.as_image(types.innermost(ty)).is_some_and(|image| image.storage)
}

/// For each global, which of `READ_ONLY` and `WRITE_ONLY` the code allows. No parameter is a storage image.
fn least_access(module: &Module) -> IdVec<GlobalId, Memory> {
    let mut access = IdVec::filled(ACCESS, module.globals.len());
    for id in code(module) {
        let operands = module.operands_of(id);
        let (touched, lost) = match module[id].op {
            Op::ImageRead => (&operands[..1], Memory::WRITE_ONLY),
            Op::ImageWrite => (&operands[..1], Memory::READ_ONLY),
            Op::Store | Op::TexelPointer => (&operands[..1], ACCESS),
            op if op.is_atomic() && op != Op::AtomicLoad => (&operands[..1], ACCESS),
            Op::Call => (operands, ACCESS),
            _ => continue,
        };
        for mut value in touched.iter().copied() {
            let is_step = |&id: &InstId| {
                module[id].op == Op::Access || module.types.is_opaque(module[id].ty) && module[id].op != Op::Param
            };
            while let Some(step) = value.as_inst().filter(is_step) {
                value = module.operands_of(step)[0];
            }
            value.as_global().into_iter().for_each(|global| access[global] -= lost);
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
        used.compact_sort_by_key(|&id| (is_sampler(module, id), id));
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
