//! What the passes that reshape globals share: taking pointers apart, and putting new globals in the place of old.

use rustc_hash::{FxHashMap, FxHashSet};
use shadewright_base::{IdVec, Span, Symbol};
use shadewright_ir::{
    Builder, Builtin, Flags, Global, GlobalId, InstId, Language, Module, Op, Space, Stage, Type, Types, Value,
};
use smallvec::SmallVec;

use crate::rewrite::{Outcome, TooLarge, rewrite};

/// The indices that lead from a variable to a part of it.
pub type Path = SmallVec<[Value; 8]>;

/// The global that a pointer leads into, if it is one, and the way there.
pub fn locate(module: &Module, mut pointer: Value) -> Option<(GlobalId, Path)> {
    let mut path = Path::new();
    while let Some(id) = pointer.as_inst().filter(|&id| module[id].op == Op::Access) {
        let operands = module.operands_of(id);
        path.extend(operands[1..].iter().rev().copied());
        pointer = operands[0];
    }
    path.reverse();
    Some((pointer.as_global()?, path))
}

/// Which member an index stands for, if it indexes a struct.
pub(crate) fn member_index(module: &Module, index: Value) -> usize {
    module.as_u32(index).unwrap_or(0) as usize
}

pub fn part_type(module: &Module, ty: Type, index: Value) -> Type {
    module.types.part(ty, member_index(module, index) as u32).unwrap_or(ty)
}

/// How many array dimensions a type has.
pub(crate) fn dimensions(module: &Module, ty: Type) -> usize {
    std::iter::successors(Some(ty), |&ty| Some(module.types.as_array(ty)?.0)).count() - 1
}

/// A type with the same array dimensions around another element.
pub fn with_innermost(types: &mut Types, ty: Type, inner: Type) -> Type {
    let Some((element, length)) = types.as_array(ty) else { return inner };
    let element = with_innermost(types, element, inner);
    types.array(element, length)
}

/// A pointer to a part of a global.
pub(crate) fn access(builder: &mut Builder<'_>, global: GlobalId, path: &[Value]) -> Value {
    part_of(builder, global.into(), path)
}

/// A pointer to a part of what another points to.
pub fn part_of(builder: &mut Builder<'_>, pointer: Value, path: &[Value]) -> Value {
    let whole = builder.type_of(pointer);
    let Some(space) = whole.space().filter(|_| !path.is_empty()) else { return pointer };
    let ty = path.iter().fold(whole.pointee(), |ty, &index| part_type(builder.module, ty, index));
    let operands: Path = [pointer].into_iter().chain(path.iter().copied()).collect();
    builder.push(Op::Access, ty.pointer(space), &operands, 0).into()
}

pub fn set_operand(builder: &mut Builder<'_>, id: InstId, position: usize, value: Value) {
    let operands = builder.module[id].operands;
    builder.module.operands[operands][position] = value;
}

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

/// A built-in input, which is declared for the entry points of its stage if it has not been.
pub fn builtin_input(module: &mut Module, stage: Stage, builtin: Builtin, name: &str, ty: Type) -> GlobalId {
    let known = globals_where(module, |global| global.io.builtin == Some(builtin) && global.ty == ty);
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
