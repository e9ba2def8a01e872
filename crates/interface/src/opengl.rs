//! OpenGL's numbers. It has no sets, but a range of bindings for each kind of resource, in which an array takes one for
//! each element; and its loose uniforms have locations.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;
use shadewright_base::{CompactSort, Diagnostic, Diagnostics};
use shadewright_ir::{Global, GlobalId, Module, Space, Type, TypeKind};

use crate::free::FreeNumbers;

/// How far apart the sets start. OpenGL has few bindings of each kind.
const BINDINGS_PER_SET: u64 = 8;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    UniformBuffer,
    StorageBuffer,
    Texture,
    Image,
}

const KINDS: [Kind; 4] = [Kind::UniformBuffer, Kind::StorageBuffer, Kind::Texture, Kind::Image];

fn kind_of(module: &Module, global: &Global) -> Option<Kind> {
    let inner = module.types.innermost(global.ty);
    match (global.space, module.types.kind(inner)) {
        (Space::Uniform, _) => Some(Kind::UniformBuffer),
        (Space::Storage, _) => Some(Kind::StorageBuffer),
        (Space::Handle, TypeKind::Image(image)) if image.storage => Some(Kind::Image),
        (Space::Handle, _) if module.types.is_opaque(inner) && inner != Type::ATOMIC_COUNTER => Some(Kind::Texture),
        _ => None,
    }
}

fn of_kind(module: &Module, kind: Kind) -> Vec<GlobalId> {
    module.globals.ids().filter(|&id| kind_of(module, &module.globals[id]) == Some(kind)).collect()
}

/// Counts the parts of types that are neither arrays nor structs, other than blocks.
pub(crate) struct Counter {
    counts_data: bool,
    known: FxHashMap<Type, u64>,
}

impl Counter {
    pub(crate) fn of_bindings() -> Self {
        Self { counts_data: false, known: FxHashMap::default() }
    }

    pub(crate) fn of_locations() -> Self {
        Self { counts_data: true, known: FxHashMap::default() }
    }

    pub(crate) fn count(&mut self, module: &Module, ty: Type) -> u64 {
        if let Some(&known) = self.known.get(&ty) {
            return known;
        }
        let count = match module.types.kind(ty) {
            TypeKind::Array { element, length } => {
                self.count(module, element) * u64::from(module.default_length(length).unwrap_or(1))
            }
            TypeKind::Struct(id) if !module.types.structs[id].is_block => {
                module.types.structs[id].members.iter().map(|member| self.count(module, member.ty)).sum()
            }
            _ => u64::from(self.counts_data || !ty.is_numeric()),
        };
        *self.known.entry(ty).or_insert(count.min(u32::MAX.into()))
    }
}

/// Gives binding B of set S the number 8 S + B. If another resource of its kind with a lower set or binding has taken
/// that, it gets the first number past all of them, with a warning.
pub fn flatten_sets(module: &mut Module, diagnostics: &mut Diagnostics) {
    let mut counter = Counter::of_bindings();
    for kind in KINDS {
        let place = |id: GlobalId| Some((module.globals[id].set.unwrap_or(0), module.globals[id].binding?, id));
        let mut resources: Vec<(u32, u32, GlobalId)> = of_kind(module, kind).into_iter().filter_map(place).collect();
        resources.compact_sort();
        // The end of each range that is taken, by its start.
        let (mut taken, mut displaced) = (BTreeMap::<u64, u64>::new(), Vec::new());
        for aliases in resources.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            let count = aliases.iter().map(|it| counter.count(module, module.globals[it.2].ty)).max().unwrap_or(1);
            let start = u64::from(aliases[0].0) * BINDINGS_PER_SET + u64::from(aliases[0].1);
            if taken.range(..start + count).next_back().is_some_and(|(_, &end)| end > start) {
                displaced.push((aliases, count));
            } else {
                taken.insert(start, start + count);
                bind(module, aliases, start, diagnostics);
            }
        }
        let mut next = taken.last_key_value().map_or(0, |(_, &end)| end);
        for (aliases, count) in displaced {
            let message = format!("in OpenGL another resource takes this one's binding, so it gets binding {next}");
            diagnostics.push(Diagnostic::warning(module.globals[aliases[0].2].span, message));
            bind(module, aliases, next, diagnostics);
            next += count;
        }
    }
    module.globals.iter_mut().for_each(|global| global.set = None);
}

fn bind(module: &mut Module, aliases: &[(u32, u32, GlobalId)], binding: u64, diagnostics: &mut Diagnostics) {
    for &(_, _, id) in aliases {
        module.globals[id].binding = binding.try_into().ok();
        if module.globals[id].binding.is_none() {
            diagnostics.error(module.globals[id].span, "this set and binding are too large to become one number");
        }
    }
}

/// Resources of different kinds may have the same binding in OpenGL, but not in Vulkan. The one that is declared first
/// keeps it, and the others are left to get automatic ones, with a warning.
pub fn merge_binding_kinds(module: &mut Module, diagnostics: &mut Diagnostics) {
    let mut owners = FxHashMap::default();
    for id in module.globals.ids() {
        let global = &module.globals[id];
        let Some((kind, binding)) = kind_of(module, global).zip(global.binding) else { continue };
        let &mut (first_kind, first) = owners.entry((global.set.unwrap_or(0), binding)).or_insert((kind, global.span));
        if first_kind != kind {
            let message = format!("in Vulkan another kind of resource has binding {binding}, so this gets a free one");
            diagnostics.push(Diagnostic::warning(global.span, message).label(first, "this keeps it"));
            module.globals[id].binding = None;
        }
    }
}

/// Gives a binding to each resource and a location to each loose uniform that has none, as OpenGL's SPIR-V needs.
pub fn assign(module: &mut Module, diagnostics: &mut Diagnostics) {
    for kind in KINDS {
        number(module, &of_kind(module, kind), Counter::of_bindings(), |global| &mut global.binding, diagnostics);
    }
    let is_located = |global: &Global| {
        global.space == Space::Handle && (global.is_loose_uniform(&module.types) || global.io.location.is_some())
    };
    let uniforms: Vec<GlobalId> = module.globals.ids().filter(|&id| is_located(&module.globals[id])).collect();
    number(module, &uniforms, Counter::of_locations(), |global| &mut global.io.location, diagnostics);
}

fn number(
    module: &mut Module,
    globals: &[GlobalId],
    mut counter: Counter,
    field: fn(&mut Global) -> &mut Option<u32>,
    diagnostics: &mut Diagnostics,
) {
    let counts: Vec<u64> = globals.iter().map(|&id| counter.count(module, module.globals[id].ty)).collect();
    let range = |(&id, count)| field(&mut module.globals[id]).map(|start| u64::from(start)..u64::from(start) + count);
    let taken: Vec<Range<u64>> = globals.iter().zip(counts.iter().copied()).filter_map(range).collect();
    let mut free = FreeNumbers::around_unordered(taken);
    for (&id, count) in globals.iter().zip(counts) {
        let number = field(&mut module.globals[id]);
        *number = number.or_else(|| free.take(count));
        if number.is_none() {
            diagnostics.error(module.globals[id].span, "there are no numbers left for this uniform");
        }
    }
}
