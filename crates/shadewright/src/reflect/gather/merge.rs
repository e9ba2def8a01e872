//! Makes one resource of the views that the stages of a pipeline have of it, and sorts resources into their lists.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;

use shadewright_base::CompactSort;

use super::add_new;
use super::resources::Found;
use super::structs::{Structs, add_uses};
use crate::ResourceKind;
use crate::reflect::{
    Access, CombinedSampler, Member, PushConstantRange, PushConstants, Resource, SplitSampler, Struct,
};

#[derive(Default)]
pub(super) struct Merged {
    pub(super) resources: Vec<Resource>,
    pub(super) push_constants: Vec<PushConstants>,
    pub(super) split_samplers: Vec<SplitSampler>,
    pub(super) combined_samplers: Vec<CombinedSampler>,
}

pub(super) fn merge(mut found: Vec<Found>, structs: &mut Structs) -> Merged {
    // For OpenGL, a stage that does not use a texture makes a stand-in of it, which another stage's pair makes needless.
    let is_pair = |view: &&Found| view.sampler.0.is_some();
    let paired: HashSet<_> = found.iter().filter(is_pair).filter_map(|view| view.resource.declared.clone()).collect();
    let is_paired = |resource: &Resource| resource.declared.as_ref().is_some_and(|it| paired.contains(it));
    found.retain(|view| is_pair(&view) || !view.resource.used_by.is_empty() || !is_paired(&view.resource));
    let (mut merged, mut textures) = (Merged::default(), HashMap::new());
    for views in group(found) {
        let (resource, position) = (unite(&views, structs), merged.resources.len());
        if let (ResourceKind::PushConstants, Some(block)) = (resource.kind, resource.block) {
            let ranges = views.iter().flat_map(|view| ranges(&view.resource, structs)).collect();
            merged.push_constants.push(PushConstants {
                name: resource.name,
                block,
                ranges,
                members_used_by: resource.members_used_by,
            });
            continue;
        }
        match (resource.declared.as_ref().map(|declared| declared.kind), resource.kind) {
            (Some(ResourceKind::SampledImage | ResourceKind::InputAttachment), ResourceKind::CombinedImageSampler) => {
                let (sampler, element) = views[0].sampler.clone();
                merged.combined_samplers.push(CombinedSampler { resource: position, sampler, element });
            }
            // A sampler follows the texture that it was split from.
            (_, ResourceKind::SampledImage) => textures.extend(views.iter().map(|view| (view.source, position))),
            (_, ResourceKind::Sampler) if let Some(&texture) = textures.get(&views[0].source) => {
                merged.split_samplers.push(SplitSampler { texture, sampler: position });
            }
            _ => {}
        }
        merged.resources.push(resource);
    }
    merged
}

/// The views of each resource, in the order of its first. What has several names at once is listed for each.
fn group(found: Vec<Found>) -> Vec<Vec<Found>> {
    let mut counts = HashMap::<_, usize>::new();
    found.iter().for_each(|view| *counts.entry((view.identity, view.source.0)).or_default() += 1);
    let aliased: HashSet<_> = counts.into_iter().filter(|&(_, count)| count > 1).map(|((it, _), _)| it).collect();
    let (mut groups, mut positions) = (Vec::<Vec<Found>>::new(), HashMap::new());
    for view in found {
        let Resource { kind, name, block_name, .. } = &view.resource;
        let name = (view.goes_by_name || aliased.contains(&view.identity))
            .then(|| block_name.clone().filter(|_| view.goes_by_name).or(name.clone()));
        let position =
            view.identity.map_or(groups.len(), |it| *positions.entry((it, *kind, name)).or_insert(groups.len()));
        groups.resize_with(groups.len().max(position + 1), Vec::new);
        groups[position].push(view);
    }
    groups
}

/// The bytes of a member. An array with no length has all the rest.
fn bytes(member: &Member) -> Range<u64> {
    let start = member.offset.unwrap_or(0).into();
    start..member.size.filter(|&size| size > 0).map_or(u64::MAX, |size| start + u64::from(size))
}

fn ranges(view: &Resource, structs: &Structs) -> Vec<PushConstantRange> {
    let Some(block) = view.block.map(|block| &structs.list[block]) else { return Vec::new() };
    let offset = block.members.iter().filter_map(|member| member.offset).min().unwrap_or(0) & !3;
    let size = (block.size.unwrap_or(0) - offset).saturating_add(3) & !3;
    view.used_by.iter().map(|&entry_point| PushConstantRange { entry_point, offset, size }).collect()
}

/// What a stage declares and does not use counts only if no stage uses the resource.
fn unite(views: &[Found], structs: &mut Structs) -> Resource {
    let used: Vec<&Resource> =
        views.iter().map(|view| &view.resource).filter(|view| !view.used_by.is_empty()).collect();
    let mut whole = used.first().copied().unwrap_or(&views[0].resource).clone();
    for view in used.iter().skip(1) {
        whole.used_by.extend(&view.used_by);
        (whole.is_read, whole.is_written) = (whole.is_read || view.is_read, whole.is_written || view.is_written);
        whole.compares |= view.compares;
        whole.count = whole.count.zip(view.count).map(|(own, other)| own.max(other));
        whole.access = if whole.access == view.access { view.access } else { Access::ReadWrite };
        if let Some((own, other)) = whole.image.as_mut().zip(view.image.as_ref()) {
            own.is_depth |= other.is_depth;
        }
    }
    let blocks: Vec<(&Resource, Struct)> =
        used.iter().filter_map(|&view| Some((view, structs.list[view.block?].clone()))).collect();
    if let [(_, first), _, ..] = &blocks[..] {
        let (block, members_used_by) = unite_blocks(first, &blocks);
        (whole.block, whole.members_used_by) = (Some(structs.add(block)), members_used_by);
    }
    whole
}

/// A struct with the members of all stages, and the users of each. Of those that overlap, the largest stands for all.
fn unite_blocks(first: &Struct, blocks: &[(&Resource, Struct)]) -> (Struct, Vec<Vec<usize>>) {
    let mut members: Vec<(&Member, &Vec<usize>)> =
        blocks.iter().flat_map(|(view, block)| block.members.iter().zip(&view.members_used_by)).collect();
    members.compact_sort_by_key(|(member, _)| std::cmp::Reverse(bytes(member).end - bytes(member).start));
    let mut kept = BTreeMap::<u64, (Member, Vec<usize>)>::new();
    for (member, users) in members {
        match kept
            .range_mut(..bytes(member).end)
            .next_back()
            .filter(|(_, (other, _))| bytes(other).end > bytes(member).start)
        {
            Some((_, (_, own))) => add_new(own, users.iter().copied()),
            None => _ = kept.insert(bytes(member).start, (member.clone(), users.clone())),
        }
    }
    let (members, mut users): (Vec<Member>, Vec<Vec<usize>>) = kept.into_values().unzip();
    users.iter_mut().for_each(|own| own.compact_sort());
    let mut whole = Struct { members, ..first.clone() };
    for (_, block) in blocks {
        (whole.size, whole.padded_size) = (whole.size.max(block.size), whole.padded_size.max(block.padded_size));
        whole.alignment = whole.alignment.max(block.alignment);
        add_uses(&mut whole, block);
    }
    (whole, users)
}
