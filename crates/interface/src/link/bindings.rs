//! Gives each resource of a pipeline a binding that no other has.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use shadewright_base::{CompactSort, Diagnostic};
use shadewright_ir::{Global, GlobalId, Language, Module, Space};

use super::names::{is_declared_alike, separate_uniforms};
use super::resources::{Item, host_name, items};
use super::{Findings, Resources};
use crate::free::FreeNumbers;
use crate::opengl::Counter;
use crate::{Descriptor, Host};

/// What one resource asks for.
struct Request {
    /// Its set and class.
    range: (u32, char),
    wanted: Option<u32>,
    count: u64,
}

/// The number that each gets, and the request that has the one that it wanted. Earlier ones are served first, and those
/// that want none, or one that is taken, get the lowest that is free.
fn allot(requests: &[Request]) -> Vec<(Option<u32>, Option<usize>)> {
    let mut taken = FxHashMap::<(u32, char), BTreeMap<u64, (u64, usize)>>::default();
    let mut grant = |(index, request): (usize, &Request)| {
        let (range, Some(start)) = (taken.entry(request.range).or_default(), request.wanted.map(u64::from)) else {
            return (None, None);
        };
        match range.range(..start + request.count).next_back() {
            Some((_, &(end, holder))) if end > start => (None, Some(holder)),
            _ => {
                range.insert(start, (start + request.count, index));
                (request.wanted, None)
            }
        }
    };
    let mut granted: Vec<_> = requests.iter().enumerate().map(&mut grant).collect();
    let free = |(range, own): (_, BTreeMap<u64, (u64, usize)>)| {
        (range, FreeNumbers::around(own.into_iter().map(|(start, (end, _))| start..end)))
    };
    let mut free: FxHashMap<_, _> = taken.into_iter().map(free).collect();
    for (request, (number, _)) in requests.iter().zip(&mut granted).filter(|(_, (number, _))| number.is_none()) {
        *number = free.get_mut(&request.range).and_then(|free| free.take(request.count));
    }
    granted
}

/// What the declarations of one resource ask for. Outside Vulkan and WebGPU, an array takes a number for each element.
fn request(modules: &[Module], group: &[Item], host: Host) -> Request {
    let first = group.iter().find(|item| item.global(modules).binding.is_some()).unwrap_or(&group[0]);
    let (module, global) = (&modules[first.stage], first.global(modules));
    let count = |item: &Item| Counter::of_bindings().count(&modules[item.stage], item.global(modules).ty);
    let count = if matches!(host, Host::Vulkan | Host::WebGpu) { None } else { group.iter().map(count).max() };
    Request {
        range: (global.set.unwrap_or(0), host.class(module, global)),
        wanted: global.binding,
        count: count.unwrap_or(1).max(1),
    }
}

fn is_bound(kind: Option<Descriptor>) -> bool {
    kind.is_some_and(|kind| kind != Descriptor::PushConstants)
}

/// Binds what the stages declare. Where two want one binding, buffers keep it before images, and those before samplers.
pub(super) fn bind_declared(modules: &mut [Module], mut groups: Vec<Vec<Item>>, host: Host, findings: &mut Findings) {
    // OpenGL's GLSL states no number that the source did not.
    let is_numbered = |item: &Item| host != Host::OpenGl || item.global(modules).binding.is_some();
    groups.retain(|group| is_bound(group[0].kind(modules)) && is_numbered(&group[0]));
    groups.compact_sort_by_key(|group| {
        let first = group.iter().map(|item| (item.stage, item.id)).min();
        (group[0].global(modules).binding.map(|_| group[0].kind(modules)).map_or((1, None), |kind| (0, kind)), first)
    });
    let requests: Vec<Request> = groups.iter().map(|group| request(modules, group, host)).collect();
    for ((group, request), (binding, holder)) in groups.iter().zip(&requests).zip(allot(&requests)) {
        let (module, global) = (&modules[group[0].stage], group[0].global(modules));
        // Registers, and OpenGL's bindings, are meant to overlap.
        let is_expected = matches!(module.language, Language::Hlsl(_)) || module.api_is_opengl;
        if let (Some(binding), Some(holder), false) = (binding, holder.map(|holder| groups[holder][0]), is_expected) {
            let name = host_name(module, global).unwrap_or("unnamed");
            let message = format!("another resource has the binding of `{name}`, so it gets binding {binding}");
            let other = (holder.stage, holder.global(modules).span, "this keeps it".into());
            findings.push(group[0].stage, Diagnostic::warning(global.span, message), Some(other));
        }
        for item in group {
            let module = &mut modules[item.stage];
            if host != Host::OpenGl || module.globals[item.id].binding.is_some() {
                module.globals[item.id].set =
                    Some(request.range.0).filter(|_| !(host.is_opengl() && module.api_is_opengl));
                module.globals[item.id].binding = binding;
            }
        }
    }
}

/// Settled variables with the same identity are one thing to the host.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Identity {
    /// A resource, or what was made of it: a part, its sampler, or its pairing with a sampler.
    Declared { resource: usize, part: Option<u32>, is_sampler: bool, sampler: Option<usize> },
    /// A buffer that a target made up, by its name and the first stage that has it so.
    MadeUp(Option<String>, usize),
}

impl Resources {
    /// Makes the settled modules agree on the numbers, and for OpenGL the names, that a target chose for each alone.
    /// Returns the number of the thing that each variable is to the host, by stage and id.
    pub fn reconcile(&self, modules: &mut [Module], host: Host) -> FxHashMap<(usize, GlobalId), usize> {
        let (mut items, mut known, mut groups) = (items(modules), FxHashMap::default(), Vec::<Vec<Item>>::new());
        // What the source declared keeps its number before what was made up, and what is used before what is not.
        items.compact_sort_by_key(|&(item, is_used)| {
            let (ancestry, kind) = (item.global(modules).ancestry, item.kind(modules));
            (
                ancestry.global.is_none() || ancestry.part.is_some() || !is_bound(kind),
                kind == Some(Descriptor::Sampler),
                !is_used,
            )
        });
        let mut numbered = Vec::with_capacity(items.len());
        for (item, _) in items {
            let mut identity = self.identity(modules, item, host);
            if let (Identity::MadeUp(..), Some(&first)) = (&identity, known.get(&identity))
                && let Some(&first) = groups.get::<usize>(first).and_then(|group| group.first())
                && item.global(modules).space == Space::Uniform
                && !is_declared_alike(modules, first, item)
            {
                identity = Identity::MadeUp(None, item.stage + 1);
            }
            let group = *known.entry(identity).or_insert(groups.len());
            groups.resize_with(groups.len().max(group + 1), Vec::new);
            groups[group].push(item);
            numbered.push((item, group));
        }
        let has = |field: fn(&Global) -> Option<u32>| {
            let is_numbered = |group: &&Vec<Item>| group.iter().any(|item| field(item.global(modules)).is_some());
            groups.iter().filter(is_numbered).collect::<Vec<_>>()
        };
        let (mut bound, located) = (has(|global| global.binding), has(|global| global.io.location));
        // OpenGL's atomic counters share their buffers' bindings.
        bound.retain(|group| group[0].kind(modules).is_some());
        let requests: Vec<Request> = bound.iter().map(|group| request(modules, group, host)).collect();
        for (group, (binding, _)) in bound.into_iter().zip(allot(&requests)) {
            group.iter().for_each(|item| modules[item.stage].globals[item.id].binding = binding);
        }
        let requests: Vec<Request> = located.iter().map(|group| location_request(modules, group)).collect();
        for (group, (location, _)) in located.into_iter().zip(allot(&requests)).filter(|_| host == Host::OpenGlSpirV) {
            group.iter().for_each(|item| modules[item.stage].globals[item.id].io.location = location);
        }
        if host == Host::OpenGl {
            separate_uniforms(modules, &numbered);
        }
        numbered.into_iter().map(|(item, group)| ((item.stage, item.id), group)).collect()
    }

    fn identity(&self, modules: &[Module], item: Item, host: Host) -> Identity {
        let (module, global) = (&modules[item.stage], item.global(modules));
        let number = |declared: Option<_>| self.number(item.stage, declared?);
        let Some(resource) = number(global.ancestry.global) else {
            return Identity::MadeUp(host_name(module, global).map(String::from), 0);
        };
        // Only in Vulkan can a texture and a sampler be one descriptor.
        let is_sampler = host != Host::Vulkan && item.kind(modules) == Some(Descriptor::Sampler);
        Identity::Declared {
            resource,
            part: global.ancestry.part,
            is_sampler,
            sampler: number(global.ancestry.sampler),
        }
    }
}

/// What a loose uniform asks for, in SPIR-V for OpenGL.
fn location_request(modules: &[Module], group: &[Item]) -> Request {
    let count = |item: &Item| Counter::of_locations().count(&modules[item.stage], item.global(modules).ty);
    let wanted = group.iter().find_map(|item| item.global(modules).io.location);
    Request { range: (0, ' '), wanted, count: group.iter().map(count).max().unwrap_or(1).max(1) }
}
