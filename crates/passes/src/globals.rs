//! What the passes that reshape globals share: declaring and naming new ones, and putting them in the place of old.

use rustc_hash::{FxHashMap, FxHashSet};
use shadewright_base::{IdVec, Span, Symbol};
use shadewright_ir::{
    Builder, Builtin, Flags, Global, GlobalId, InstId, Language, Module, Op, Space, Stage, Type, Value,
};

use crate::places::{Path, access, locate, set_operand};
use crate::rewrite::{Outcome, TooLarge, rewrite};

/// One operand that points into a global which is going away.
pub(crate) struct Use {
    pub inst: InstId,
    pub position: usize,
    pub global: GlobalId,
    pub path: Path,
}

impl Use {
    /// Points the operand at a part of another global.
    pub(crate) fn point_to(&self, builder: &mut Builder<'_>, global: GlobalId, path: &[Value]) -> Outcome {
        let pointer = access(builder, global, path);
        set_operand(builder, self.inst, self.position, pointer);
        Outcome::Keep
    }
}

/// The globals that go away, each with those that stand in its place in the order of declaration.
pub(crate) type Successors = FxHashMap<GlobalId, Vec<GlobalId>>;

/// Drops the accesses into the globals that go away, shows `visit` each final use of them, and then replaces them.
pub(crate) fn redirect(
    module: &mut Module,
    successors: &Successors,
    visit: &mut dyn FnMut(&mut Builder<'_>, Use) -> Outcome,
) -> Result<(), TooLarge> {
    if successors.is_empty() {
        return Ok(());
    }
    rewrite(module, |builder, inst| {
        for position in 0..builder.module[inst].operands.len() {
            let pointer = builder.module.operands_of(inst)[position];
            let root = builder.module.root_of(pointer).as_global();
            if !root.is_some_and(|root| successors.contains_key(&root)) {
                continue;
            }
            let located = locate(builder.module, pointer).filter(|_| builder.module[inst].op != Op::Access);
            let Some((global, path)) = located else { return Outcome::Handled };
            match visit(builder, Use { inst, position, global, path }) {
                Outcome::Keep => {}
                outcome => return outcome,
            }
        }
        Outcome::Keep
    })?;
    replace_globals(module, successors);
    Ok(())
}

/// Removes globals that no live instruction names, and moves their successors up. All ids of globals change.
pub(crate) fn replace_globals(module: &mut Module, successors: &Successors) {
    let mut new_ids = IdVec::filled(None, module.globals.len());
    let old = std::mem::take(&mut module.globals);
    for id in old.ids() {
        for &kept in successors.get(&id).map_or(&[id][..], Vec::as_slice) {
            new_ids[kept].get_or_insert_with(|| module.globals.push(old[kept].clone()));
        }
    }
    let nothing = module.constants.undefined(Type::U32).into();
    for operand in module.operands.iter_mut() {
        if let Some(id) = operand.as_global() {
            *operand = new_ids[id].map_or(nothing, Value::from);
        }
    }
    module.combined_samplers.retain_mut(|pair| {
        new_ids[pair.texture].zip(new_ids[pair.sampler]).map(|ids| (pair.texture, pair.sampler) = ids).is_some()
    });
    for entry in &mut module.entry_points {
        let heirs = |id| successors.get(id).map_or(std::slice::from_ref(id), Vec::as_slice);
        let mut seen = FxHashSet::default();
        let variables = entry.variables.iter().flat_map(heirs).filter_map(|&id| new_ids[id]);
        entry.variables = variables.filter(|&id| seen.insert(id)).collect();
    }
}

/// Makes up names that differ from those of all that is declared outside functions.
pub(crate) struct Namer(FxHashSet<Symbol>);

impl Namer {
    pub(crate) fn new(module: &Module) -> Self {
        let bare_blocks = module.globals.iter().filter(|global| global.name.is_none());
        let members = bare_blocks.filter_map(|global| module.types.as_struct(global.ty));
        let members = members.flat_map(|id| &module.types.structs[id].members).map(|member| member.name);
        let globals = module.globals.iter().map(|global| global.name);
        let structs = module.types.structs.iter().map(|definition| definition.name);
        Self(globals.chain(members).chain(structs).flatten().collect())
    }

    /// `wanted` itself if it is free, or else with a number after it.
    pub(crate) fn name(&mut self, module: &mut Module, wanted: &str) -> Option<Symbol> {
        let mut symbol = module.names.intern(wanted);
        let mut number = self.0.len();
        while !self.0.insert(symbol) {
            symbol = module.names.intern(&format!("{wanted}_{number}"));
            number += 1;
        }
        Some(symbol)
    }
}

pub(crate) fn spell(module: &Module, name: Option<Symbol>) -> &str {
    name.map_or("unnamed", |name| &module.names[name])
}

pub(crate) fn globals_where(module: &Module, is_wanted: impl Fn(&Global) -> bool) -> Vec<GlobalId> {
    module.globals.entries().filter(|(_, global)| is_wanted(global)).map(|(id, _)| id).collect()
}

/// The value of a built-in input as a `ty`, whichever sign its variable has.
pub fn load_builtin(builder: &mut Builder<'_>, stage: Stage, builtin: Builtin, name: &str, ty: Type) -> Value {
    let input = builtin_input(builder.module, stage, builtin, name, ty);
    let value = builder.load(input.into());
    ty.component().map_or(value, |scalar| builder.convert(value, scalar))
}

/// A built-in input, which is declared as a `ty` for the entry points of its stage if it has not been. One that has been
/// may differ in sign.
pub fn builtin_input(module: &mut Module, stage: Stage, builtin: Builtin, name: &str, ty: Type) -> GlobalId {
    let known = globals_where(module, |global| global.io.builtin == Some(builtin) && global.space == Space::Input);
    let id = known.first().copied().unwrap_or_else(|| {
        let mut global = Global::new(Some(module.names.intern(name)), Span::NONE, ty, Space::Input);
        (global.io.builtin, global.flags) = (Some(builtin), full_precision(module));
        module.globals.push(global)
    });
    for entry in module.entry_points.iter_mut().filter(|entry| entry.stage == stage) {
        if !entry.variables.contains(&id) {
            entry.variables.push(id);
        }
    }
    id
}

/// `highp`, in a module that speaks of precision.
pub(crate) fn full_precision(module: &Module) -> Flags {
    if matches!(module.language, Language::Essl(_)) { Flags::HIGHP } else { Flags::empty() }
}
