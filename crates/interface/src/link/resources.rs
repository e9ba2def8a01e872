//! Finds which declarations in a pipeline's stages are one resource.

use rustc_hash::FxHashMap;
use shadewright_base::CompactSort;
use shadewright_ir::{Global, GlobalId, Language, Length, Memory, Module, Space};

use super::Findings;
use super::names::is_declared_alike;
use crate::{Descriptor, Host, Usage, memory};

/// A variable of one stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Item {
    pub(super) stage: usize,
    pub(super) id: GlobalId,
}

impl Item {
    pub(super) fn global(self, modules: &[Module]) -> &Global {
        &modules[self.stage].globals[self.id]
    }

    pub(super) fn kind(self, modules: &[Module]) -> Option<Descriptor> {
        Descriptor::of(&modules[self.stage], self.global(modules))
    }
}

/// The variables of all stages that the host supplies, and whether each is used.
pub(super) fn items(modules: &[Module]) -> Vec<(Item, bool)> {
    let mut items = Vec::new();
    for (stage, module) in modules.iter().enumerate() {
        let usage = &Usage::of_entry_points(module)[0];
        let supplied =
            module.globals.entries().filter(|(_, it)| it.space.is_resource() || it.space == Space::PushConstant);
        items.extend(
            supplied
                .filter(|(_, it)| it.io.builtin.is_none())
                .map(|(id, _)| (Item { stage, id }, usage.of(id).is_some())),
        );
    }
    items
}

/// The resources of a pipeline.
#[derive(Debug, Default)]
pub struct Resources {
    /// The number of the resource that each declaration is, by its stage and its id as it was read.
    pub(super) numbers: FxHashMap<(usize, GlobalId), usize>,
}

/// Declarations with the same key are one resource.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Key<'a> {
    /// A set and binding. In HLSL the name counts too, since Direct3D's stages each have their own registers.
    Bound(u32, u32, Option<Descriptor>, Option<&'a str>),
    Named(Option<Descriptor>, &'a str),
    /// The instance name of a block of GLSL, by which other languages may know it.
    Instance(Option<Descriptor>, &'a str),
    PushConstants,
    Alone(Item),
}

struct Grouper<'a> {
    modules: &'a [Module],
    groups: Vec<Vec<(Item, bool)>>,
    known: FxHashMap<Key<'a>, usize>,
    /// For Vulkan, all that one stage binds at one place is one descriptor: this kind.
    aliased: FxHashMap<(usize, u32, u32), Option<Descriptor>>,
    /// The name in HLSL of each resource that another language has declared.
    claims: FxHashMap<usize, &'a str>,
}

impl Resources {
    /// Gives each resource one set and binding, in all stages that declare it.
    pub fn share(modules: &mut [Module], host: Host, findings: &mut Findings) -> Self {
        let mut items = items(modules);
        // Those that come first decide: what states a binding, is not in HLSL, is used, and is no sampler.
        items.compact_sort_by_key(|&(item, is_used)| {
            let (is_bound, kind) = (item.global(modules).binding.is_some(), item.kind(modules));
            (!is_bound, is_hlsl(&modules[item.stage]), !is_used, kind == Some(Descriptor::Sampler))
        });
        let (groups, known, aliased, claims) = Default::default();
        let mut grouper = Grouper { modules, groups, known, aliased, claims };
        items.into_iter().for_each(|(item, is_used)| grouper.add(item, is_used));
        let groups = grouper.groups;
        let mut resources = Self::default();
        for (number, group) in groups.iter().enumerate() {
            super::agreement::check(modules, group, findings);
            let declared =
                group.iter().filter_map(|&(item, _)| Some((item.stage, item.global(modules).ancestry.global?)));
            resources.numbers.extend(declared.map(|key| (key, number)));
        }
        let groups = groups.into_iter().map(|group| group.into_iter().map(|(item, _)| item).collect());
        super::bindings::bind_declared(modules, groups.collect(), host, findings);
        resources
    }

    pub(super) fn number(&self, stage: usize, declared: GlobalId) -> Option<usize> {
        self.numbers.get(&(stage, declared)).copied()
    }
}

fn is_hlsl(module: &Module) -> bool {
    matches!(module.language, Language::Hlsl(_))
}

/// The name by which a host knows a resource. GLSL's instance names are a stage's own business.
pub(super) fn host_name<'a>(module: &'a Module, global: &Global) -> Option<&'a str> {
    let block = module.types.as_struct(module.types.innermost(global.ty)).filter(|_| global.space.is_buffer());
    let text = |name: Option<_>| name.map(|name| &module.names[name]).filter(|name| !name.is_empty());
    let (own, block) = (text(global.name), text(block.and_then(|id| module.types.structs[id].name)));
    if matches!(module.language, Language::Glsl(_) | Language::Essl(_)) { block.or(own) } else { own.or(block) }
}

impl<'a> Grouper<'a> {
    fn add(&mut self, item: Item, is_used: bool) {
        let (modules, kind) = (self.modules, item.kind(self.modules));
        let (module, global) = (&modules[item.stage], item.global(modules));
        let key = self.key(item);
        let group = *self.known.entry(key).or_insert(self.groups.len());
        self.groups.resize_with(self.groups.len().max(group + 1), Vec::new);
        self.groups[group].push((item, is_used));
        let instance = global.name.map(|name| Key::Instance(kind, &module.names[name]));
        for key in host_name(module, global).map(|name| Key::Named(kind, name)).into_iter().chain(instance) {
            self.known.entry(key).or_insert(group);
        }
    }

    fn key(&mut self, item: Item) -> Key<'a> {
        let (modules, kind) = (self.modules, item.kind(self.modules));
        let (module, global) = (&modules[item.stage], item.global(modules));
        let (name, set) = (host_name(module, global), global.set.unwrap_or(0));
        match (global.binding, name) {
            _ if global.space == Space::PushConstant => Key::PushConstants,
            (_, Some(name)) if is_hlsl(module) && name.ends_with("DescriptorHeap") => Key::Named(None, name),
            (Some(binding), Some(name)) if is_hlsl(module) => {
                // Arrays with no length overlay one another by design.
                let is_table = matches!(module.types.as_array(global.ty), Some((_, Length::Runtime)));
                let class = if memory(module, global).contains(Memory::READ_ONLY) { "t[]" } else { "u[]" };
                let (name, shared) = (if is_table { class } else { name }, Key::Bound(set, binding, kind, None));
                let is_shared =
                    self.known.get(&shared).is_some_and(|&group| *self.claims.entry(group).or_insert(name) == name);
                if is_shared { shared } else { Key::Bound(set, binding, kind, Some(name)) }
            }
            (Some(binding), _) if kind.is_some() && module.api_is_opengl => Key::Bound(set, binding, kind, None),
            (Some(binding), _) if kind.is_some() => {
                Key::Bound(set, binding, *self.aliased.entry((item.stage, set, binding)).or_insert(kind), None)
            }
            (_, Some(name)) => {
                let is_glsl = matches!(module.language, Language::Glsl(_) | Language::Essl(_));
                let instance = Some(Key::Instance(kind, name)).filter(|_| !is_glsl);
                let mut keys = [Key::Named(kind, name)].into_iter().chain(instance);
                match keys.find_map(|key| Some((self.groups[*self.known.get(&key)?][0].0, key))) {
                    Some((first, key)) if self.may_join(first, item, name) => key,
                    _ => Key::Alone(item),
                }
            }
            _ => Key::Alone(item),
        }
    }

    /// Whether two declarations of one name are one resource. Each file has its own `$Globals`.
    fn may_join(&self, first: Item, item: Item, name: &str) -> bool {
        let sets = [first, item].map(|it| it.global(self.modules).set.unwrap_or(0));
        first.stage != item.stage
            && (sets[0] == sets[1] || item.global(self.modules).set.is_none())
            && (name != "$Globals" || is_declared_alike(self.modules, first, item))
    }
}
