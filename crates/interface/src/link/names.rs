//! OpenGL's linker goes by names. This makes them the same for what is one thing, and different for what is not.

use rustc_hash::{FxHashMap, FxHashSet};
use shadewright_base::Symbol;
use shadewright_ir::{Global, GlobalId, Language, Module, Space, StructId};

use super::compare::{Comparer, Side};
use super::resources::Item;
use crate::ports::semantic;

fn block_of(module: &Module, global: &Global) -> Option<StructId> {
    module.types.as_struct(module.types.innermost(global.ty)).filter(|&id| module.types.structs[id].is_block)
}

/// The name by which OpenGL knows a variable: for a block, the one before its braces.
fn outer_name(module: &Module, id: GlobalId) -> Option<&str> {
    let global = &module.globals[id];
    block_of(module, global)
        .map_or(global.name, |block| module.types.structs[block].name)
        .map(|name| &module.names[name])
}

fn set_outer_name(module: &mut Module, id: GlobalId, name: &str) {
    let name = Some(module.names.intern(name));
    match block_of(module, &module.globals[id]) {
        Some(block) => module.types.structs[block].name = name,
        None => module.globals[id].name = name,
    }
}

/// The members of a block with no instance name, which are global names.
fn exposed<'a>(module: &'a Module, global: &Global) -> impl Iterator<Item = Symbol> + use<'a> {
    let block = block_of(module, global).filter(|_| global.name.is_none());
    block.into_iter().flat_map(|id| &module.types.structs[id].members).filter_map(|member| member.name)
}

/// How many of a module's inputs, outputs and resources have each name.
fn name_counts(module: &Module) -> FxHashMap<String, usize> {
    let mut counts = FxHashMap::<String, usize>::default();
    for (id, global) in module.globals.entries().filter(|(_, it)| it.space.is_resource() || it.space.is_stage_io()) {
        // The blocks of inputs and those of outputs are named apart from all else.
        let own = outer_name(module, id).filter(|_| !global.space.is_stage_io() || block_of(module, global).is_none());
        for name in own.into_iter().chain(exposed(module, global).map(|name| &module.names[name])) {
            *counts.entry(name.into()).or_default() += 1;
        }
    }
    counts
}

/// The letters and digits of a name, with single underscores between their runs.
fn plain(name: &str) -> String {
    name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_")
}

/// The first of `stem`, `stem_1` and so on that is free.
fn first_free(stem: &str, is_free: impl Fn(&str) -> bool) -> String {
    let numbered = (1u64..).map(|number| format!("{stem}_{number}"));
    [stem.to_owned()].into_iter().chain(numbered).find(|name| is_free(name)).unwrap_or_default()
}

/// Between two stages in GLSL, a pair takes its output's name where it can. Others get `v_` and a semantic or name, which
/// no version reserves.
pub(super) fn name_varyings(before: &mut Module, after: &mut Module, pairs: &[(GlobalId, GlobalId)]) {
    let mut counts = [name_counts(before), name_counts(after)];
    let are_glsl = [&*before, &*after].iter().all(|it| matches!(it.language, Language::Glsl(_) | Language::Essl(_)));
    for &(output, input) in pairs {
        let owns = [outer_name(before, output), outer_name(after, input)].map(|name| name.map(String::from));
        let is_free = |name: &str| {
            counts.iter().zip(&owns).all(|(counts, own)| {
                counts.get(name).copied().unwrap_or(0) <= usize::from(own.as_deref() == Some(name))
            })
        };
        let name = match &owns[0] {
            Some(own) if are_glsl && is_free(own) => own.clone(),
            own => {
                let stated = before.globals[output].io.semantic.map(|it| &before.names[it]);
                let stem = plain(&semantic(stated, own.as_deref()).or(own.clone()).unwrap_or_default());
                first_free(
                    &format!("v_{}", if stem.is_empty() { "value" } else { stem.trim_start_matches("v_") }),
                    is_free,
                )
            }
        };
        for (counts, own) in counts.iter_mut().zip(&owns) {
            own.iter().for_each(|own| _ = counts.get_mut(own).map(|count| *count = count.saturating_sub(1)));
            *counts.entry(name.clone()).or_default() += 1;
        }
        set_outer_name(before, output, &name);
        set_outer_name(after, input, &name);
    }
}

/// Renames each uniform that has the name of another stage's, unless both are one resource and are declared alike. Each
/// item comes with the number of its resource, and those that come first keep their names.
pub(super) fn separate_uniforms(modules: &mut [Module], items: &[(Item, usize)]) {
    let mut known: FxHashSet<String> = modules.iter().flat_map(|module| name_counts(module).into_keys()).collect();
    let mut owners = FxHashMap::<String, (Item, usize)>::default();
    for &(item @ Item { stage, id }, resource) in items {
        let Some(name) = outer_name(&modules[stage], id).map(String::from) else { continue };
        let (owner, its_resource) = *owners.entry(name.clone()).or_insert((item, resource));
        if owner.stage != stage && its_resource == resource && is_declared_alike(modules, owner, item) {
            continue;
        }
        let module = &mut modules[stage];
        let suffix = module.entry_points[0].stage.name();
        let mut fresh = |stem: &str| {
            let name = first_free(&format!("{}_{suffix}", plain(stem)), |name| !known.contains(name));
            known.insert(name.clone());
            name
        };
        if owner.stage != stage {
            set_outer_name(module, id, &fresh(&name));
        }
        let members = exposed(module, &module.globals[id]).map(|member| module.names[member].to_owned());
        let clashes =
            members.filter(|member| owners.entry(member.clone()).or_insert((item, resource)).0.stage != stage).count();
        if clashes > 0 {
            module.globals[id].name = Some(module.names.intern(&fresh(&format!("{name}_members"))));
        }
    }
}

pub(super) fn is_declared_alike(modules: &[Module], a: Item, b: Item) -> bool {
    let (first, second) = (a.global(modules), b.global(modules));
    let side = |global: &Global| Side { ty: global.ty, layout: global.layout };
    (first.name.is_some() == second.name.is_some() || first.space == Space::Handle)
        && first.space == second.space
        && Comparer::new(&modules[a.stage], &modules[b.stage]).is_identical(side(first), side(second))
}
