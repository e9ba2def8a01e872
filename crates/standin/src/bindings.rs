//! The flags that move bindings by the kind of resource.

use std::collections::{BTreeSet, HashMap};

use shadewright::reflect::{self, Access};
use shadewright::{Error, Module, Resource, ResourceKind, Stage, Target};
use shadewright_base::CompactSort;

/// The kinds of resource that are shifted together.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Class {
    Sampler,
    Texture,
    CombinedSampler,
    Image,
    UniformBuffer,
    StorageBuffer,
    /// What HLSL may write, where registers count.
    UnorderedAccess,
    AccelerationStructure,
}

pub(crate) struct Shift {
    pub(crate) class: Class,
    pub(crate) amount: u32,
    /// With none, in every stage.
    pub(crate) stage: Option<Stage>,
    /// With none, in every set that has no shift of its own.
    pub(crate) set: Option<u32>,
}

#[derive(Default)]
pub(crate) struct Bindings {
    pub(crate) shifts: Vec<Shift>,
    /// Whether they are added to stated bindings too. They are always where automatic ones start.
    pub(crate) shifts_stated: bool,
    /// Whether HLSL's resources are classed as their registers are.
    pub(crate) is_by_register: bool,
    /// Whether the resources that are used take their automatic bindings before the others.
    pub(crate) prefers_used: bool,
    /// The binding and set of HLSL's `$Globals`.
    pub(crate) globals: Option<(u32, u32)>,
}

/// What is known of the shader whose bindings are chosen.
pub(crate) struct Context<'a> {
    pub(crate) target: &'a Target,
    pub(crate) is_hlsl: bool,
    pub(crate) is_opengl: bool,
}

impl Bindings {
    /// Whether the library's own choices will do.
    pub(crate) fn is_plain(&self) -> bool {
        self.shifts.is_empty() && !self.prefers_used && self.globals.is_none()
    }

    pub(crate) fn apply(&self, module: &mut Module, context: &Context<'_>) -> Result<(), Error> {
        if let Some((binding, set)) = self.globals
            && let Some(globals) = module.resources().iter().find(|it| name_of(it) == Some("$Globals"))
        {
            module.set_descriptor_set(globals.id, Some(set))?;
            module.set_binding(globals.id, Some(binding))?;
        }
        let mut resources = module.resources();
        resources.retain(|it| !matches!(it.kind, ResourceKind::PushConstants | ResourceKind::ShaderRecord));
        let is_by_register = self.is_by_register && context.is_hlsl;
        let needs_facts = is_by_register || resources.iter().any(|resource| resource.binding.is_none());
        let facts = if needs_facts { module.reflect(context.target)?.resources } else { Vec::new() };
        let facts: HashMap<_, _> =
            facts.iter().filter_map(|it| Some((it.declared.as_ref()?.name.as_deref()?, it))).collect();
        let facts_of = |resource: &Resource| facts.get(name_of(resource)?).copied();
        let is_unused = |resource: &Resource| facts_of(resource).is_some_and(|it| it.used_by.is_empty());
        resources.compact_sort_by_key(|it| (it.binding.is_none(), self.prefers_used && is_unused(it)));

        let stage = module.entry_points().first().map(|entry| entry.stage);
        let mut taken = Taken::default();
        for resource in &resources {
            let (facts, set) = (facts_of(resource), resource.set.unwrap_or(0));
            let shift = self.shift(class_of(resource.kind, facts, context.is_hlsl, is_by_register), stage, set);
            // In OpenGL each element of an array has a binding.
            let count = facts.and_then(|it| it.count).filter(|_| context.is_opengl).unwrap_or(1);
            let binding = match resource.binding {
                Some(stated) if self.shifts_stated => stated.saturating_add(shift),
                Some(stated) => stated,
                None => taken.first_free(set, shift, count),
            };
            taken.runs.insert((set, binding, binding.saturating_add(count)));
            module.set_binding(resource.id, Some(binding))?;
        }
        Ok(())
    }

    fn shift(&self, class: Class, stage: Option<Stage>, set: u32) -> u32 {
        let fits = |it: &&Shift| it.class == class && (it.stage.is_none() || it.stage == stage);
        let of_set = |set| self.shifts.iter().filter(fits).rfind(|shift| shift.set == set);
        of_set(Some(set)).or_else(|| of_set(None)).map_or(0, |shift| shift.amount)
    }
}

#[derive(Default)]
struct Taken {
    /// The set, start and end of each.
    runs: BTreeSet<(u32, u32, u32)>,
    /// Where the last search ended, by its set and base.
    ends: HashMap<(u32, u32), u32>,
}

impl Taken {
    fn first_free(&mut self, set: u32, base: u32, count: u32) -> u32 {
        let next = self.ends.entry((set, base)).or_insert(base);
        let before = self.runs.range((set, 0, 0)..(set, *next, 0)).next_back();
        for &(_, start, end) in before.into_iter().chain(self.runs.range((set, *next, 0)..=(set, u32::MAX, u32::MAX))) {
            if start >= next.saturating_add(count) {
                break;
            }
            *next = end.max(*next);
        }
        *next
    }
}

fn name_of(resource: &Resource) -> Option<&str> {
    resource.name.as_deref().or_else(|| resource.block.as_ref()?.name.as_deref())
}

fn class_of(kind: ResourceKind, facts: Option<&reflect::Resource>, is_hlsl: bool, is_by_register: bool) -> Class {
    use ResourceKind::*;
    match kind {
        Sampler => Class::Sampler,
        UniformBuffer => Class::UniformBuffer,
        StorageBuffer if is_by_register && facts.is_some_and(|it| it.access == Access::Read) => Class::Texture,
        StorageBuffer | StorageImage | StorageTexelBuffer if is_by_register => Class::UnorderedAccess,
        StorageBuffer => Class::StorageBuffer,
        StorageImage | StorageTexelBuffer => Class::Image,
        CombinedImageSampler | UniformTexelBuffer if !is_hlsl => Class::CombinedSampler,
        AccelerationStructure if !is_by_register => Class::AccelerationStructure,
        _ => Class::Texture,
    }
}
