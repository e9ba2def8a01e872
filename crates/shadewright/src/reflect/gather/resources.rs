//! Describes the resources of one module.

use std::collections::HashMap;

use shadewright_interface::{Descriptor, Host, Usage, Uses, memory};
use shadewright_ir::{self as ir, Dim, Global, GlobalId, Memory, Space};

use super::names::{block_name, block_of};
use super::structs::{Types, scalar};
use super::{Unit, text};
use crate::ResourceKind;
use crate::reflect::{Access, Declaration, Dimension, Image, Resource};

/// One module's view of a resource or of push constants.
pub(super) struct Found {
    pub(super) resource: Resource,
    /// In a pipeline, this is the same in each stage that has the resource.
    pub(super) identity: Option<usize>,
    /// The module, and the declaration in it that this was made from.
    pub(super) source: (usize, Option<GlobalId>),
    /// The sampler, and its element, that a texture has been combined with.
    pub(super) sampler: (Option<Declaration>, Option<u32>),
    pub(super) goes_by_name: bool,
}

pub(super) fn of(unit: &Unit<'_>, types: &mut Types<'_>) -> Vec<Found> {
    let (trace, module) = (unit.trace, unit.module);
    let identities: HashMap<GlobalId, usize> = trace.identities.iter().copied().collect();
    let raw: HashMap<GlobalId, bool> = trace.choices.is_raw.iter().copied().collect();
    let describe = |(id, global): (GlobalId, &Global)| {
        let ancestry = global.ancestry;
        let resource = describe(unit, id, kind(module, global)?, types);
        Some(Found {
            resource: Resource { is_raw: unit.names.written(global).and_then(|id| raw.get(&id)).copied(), ..resource },
            identity: identities.get(&id).copied(),
            source: (unit.first_entry, ancestry.global),
            sampler: (declaration(&trace.declared, ancestry.sampler), ancestry.sampler.and(ancestry.part)),
            goes_by_name: trace.host == Host::OpenGl,
        })
    };
    module.globals.entries().filter_map(describe).collect()
}

fn kind(module: &ir::Module, global: &Global) -> Option<ResourceKind> {
    match Descriptor::of(module, global) {
        Some(kind) => Some(ResourceKind::from_inner(kind)),
        None if global.space != Space::Handle || global.io.builtin.is_some() => None,
        None if module.types.innermost(global.ty) == ir::Type::ATOMIC_COUNTER => Some(ResourceKind::AtomicCounter),
        None => Some(ResourceKind::PlainUniform),
    }
}

fn declaration(module: &ir::Module, id: Option<GlobalId>) -> Option<Declaration> {
    let global @ &Global { name, set, binding, .. } = &module.globals[id?];
    Some(Declaration {
        name: text(module, name).or(block_name(module, global)),
        kind: kind(module, global)?,
        set,
        binding,
    })
}

/// The elements of all array dimensions, unless one has no length.
pub(super) fn count(module: &ir::Module, ty: ir::Type) -> Option<u32> {
    let mut dimensions =
        std::iter::successors(module.types.as_array(ty), |&(element, _)| module.types.as_array(element));
    dimensions.try_fold(1u32, |count, (_, length)| Some(count.saturating_mul(module.default_length(length)?)))
}

fn describe(unit: &Unit<'_>, id: GlobalId, kind: ResourceKind, types: &mut Types<'_>) -> Resource {
    let (trace, module, global) = (unit.trace, unit.module, &unit.module.globals[id]);
    let uses = unit.usages.iter().filter_map(|usage| usage.of(id)).fold(Uses::empty(), Uses::union);
    let is_direct3d = matches!(trace.host, Host::Direct3D { .. });
    let kind = if is_direct3d && kind == ResourceKind::PushConstants { ResourceKind::UniformBuffer } else { kind };
    let (inner, is_plain) = (module.types.innermost(global.ty), kind == ResourceKind::PlainUniform);
    let image = module.types.as_image(inner).map(|image| describe_image(image, uses));
    let compares = match kind {
        ResourceKind::Sampler => inner == ir::Type::COMPARISON_SAMPLER || uses.contains(Uses::COMPARE),
        _ => kind == ResourceKind::CombinedImageSampler && image.as_ref().is_some_and(|image| image.is_depth),
    };
    // A block that has been flattened keeps its bytes. Passes only add types and layouts, so its own are still there.
    let original = global.ancestry.global.map(|id| &trace.declared.globals[id]);
    let is_flattened = is_plain && global.ancestry.part.is_none() && module.types.as_struct(inner).is_none();
    let buffer = original.filter(|_| is_flattened).unwrap_or(global);
    let block = block_of(module, buffer).filter(|_| buffer.layout.is_some());
    let members = block.map_or(0, |block| module.types.structs[block].members.len() as u32);
    let has_member =
        |member| move |usage: &Usage| if is_flattened { usage.of(id).is_some() } else { usage.has_member(id, member) };
    Resource {
        name: unit.names.variable(global).or(unit.names.block(global)),
        block_name: unit.names.block(global),
        kind,
        set: global.set.filter(|_| !trace.host.is_opengl()),
        binding: global.binding,
        register: global.binding.filter(|_| is_direct3d).map(|it| format!("{}{it}", trace.host.class(module, global))),
        is_raw: None,
        location: global.io.location,
        offset: global.offset,
        attachment: global.attachment,
        count: if is_plain { Some(1) } else { count(module, global.ty) },
        access: access(kind, memory(module, global)),
        is_read: uses.contains(Uses::READ),
        is_written: uses.contains(Uses::WRITE),
        used_by: unit.users(|usage| usage.of(id).is_some()),
        block: block.map(|block| types.structure(block, buffer.layout)),
        members_used_by: (0..members).map(|member| unit.users(has_member(member))).collect(),
        ty: is_plain.then(|| types.describe(global.ty, None)),
        image,
        compares,
        declared: declaration(&trace.declared, global.ancestry.global),
    }
}

fn access(kind: ResourceKind, memory: Memory) -> Access {
    use ResourceKind::{AtomicCounter, StorageBuffer, StorageImage, StorageTexelBuffer};
    match kind {
        StorageBuffer | StorageImage | StorageTexelBuffer | AtomicCounter if !memory.contains(Memory::READ_ONLY) => {
            if memory.contains(Memory::WRITE_ONLY) {
                Access::Write
            } else {
                Access::ReadWrite
            }
        }
        _ => Access::Read,
    }
}

fn describe_image(image: ir::Image, uses: Uses) -> Image {
    Image {
        dimension: match image.dim {
            Dim::D1 => Dimension::D1,
            Dim::D2 => Dimension::D2,
            Dim::D3 => Dimension::D3,
            Dim::Cube => Dimension::Cube,
            Dim::Rect => Dimension::Rectangle,
            Dim::Buffer => Dimension::Buffer,
            Dim::Subpass => Dimension::Subpass,
        },
        is_arrayed: image.arrayed,
        is_multisampled: image.multisampled,
        sample_type: scalar(image.texel),
        format: image.format.map(|format| format.name().into()),
        is_depth: image.depth || uses.contains(Uses::COMPARE),
    }
}
