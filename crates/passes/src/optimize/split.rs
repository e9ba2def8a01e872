//! Splits local structs and arrays into a variable for each part, so that the parts can be followed.

use rustc_hash::{FxHashMap, FxHashSet};
use shadewright_ir::{Builder, Flags, InstId, Module, Op, Origin, Space, Type, Value};
use smallvec::SmallVec;

use super::{MARKS, Room};
use crate::places::part_of;
use crate::rewrite::{Outcome, TooLarge, operands_of, rewrite};

/// The most scalars in a variable that is split.
const SCALARS: u64 = 512;
/// The most elements in an array that is.
const ELEMENTS: u32 = 64;

/// A variable, or a part of one.
enum Part {
    Whole(Value),
    /// The indices of its own parts.
    Split(Type, Vec<usize>),
}

struct Splitter {
    /// The types that must stay whole in each variable: they are indexed at run time, or passed on by pointer.
    pinned: FxHashSet<(InstId, Type)>,
    parts: Vec<Part>,
    /// The part that each pointer into a split variable stands for.
    places: FxHashMap<Value, usize>,
}

pub(super) fn split_variables(module: &mut Module, room: &mut Room) -> Result<(), TooLarge> {
    let mut splitter = Splitter { pinned: FxHashSet::default(), parts: Vec::new(), places: FxHashMap::default() };
    let mut costs = FxHashMap::<InstId, usize>::default();
    for id in module.functions.iter().flat_map(|function| module.walk(function.body)) {
        splitter.survey(module, id, &mut costs);
    }
    if !costs.keys().any(|&variable| splitter.splits(module, variable, module[variable].ty.pointee())) {
        return Ok(());
    }
    rewrite(module, |builder, id| {
        let inst = builder.module[id];
        let first = builder.module.operands_of(id).first().copied();
        if inst.op == Op::Var {
            let cost = costs.get(&id).filter(|_| splitter.splits(builder.module, id, inst.ty.pointee()));
            if !cost.is_some_and(|&cost| room.take(cost)) {
                return Outcome::Keep;
            }
            let part = splitter.declare(builder, id, inst.ty.pointee(), first, inst.flags, builder.module.origins[id]);
            splitter.places.insert(id.into(), part);
            return Outcome::Handled;
        }
        let Some(&part) = first.and_then(|pointer| splitter.places.get(&pointer)) else { return Outcome::Keep };
        match inst.op {
            Op::Access => splitter.access(builder, id, part),
            Op::Load => Outcome::Replace(splitter.load(builder, part)),
            _ => {
                splitter.store(builder, part, builder.module.operands_of(id)[1]);
                Outcome::Handled
            }
        }
    })
}

impl Splitter {
    /// Notes what an instruction pins, and what it would cost to split the variables that it uses.
    fn survey(&mut self, module: &Module, id: InstId, costs: &mut FxHashMap<InstId, usize>) {
        let (inst, operands) = (&module[id], module.operands_of(id));
        let cost = |ty: Type| if ty.is_numeric() { 0 } else { 3 * module.types.scalar_count(ty) as usize };
        if inst.op == Op::Var
            && !inst.ty.pointee().is_numeric()
            && module.types.scalar_count(inst.ty.pointee()) <= SCALARS
        {
            costs.insert(id, cost(inst.ty.pointee()));
        }
        for &pointer in operands.iter().filter(|&&it| module.type_of(it).space() == Some(Space::Function)) {
            let Some(variable) = module.root_of(pointer).as_inst() else { continue };
            let Some(total) = costs.get_mut(&variable) else { continue };
            let mut ty = module.type_of(pointer).pointee();
            match inst.op {
                _ if inst.flags.intersects(MARKS) => _ = self.pinned.insert((variable, ty)),
                Op::Load | Op::Store => *total += cost(ty),
                Op::Access => {
                    for &index in &operands[1..] {
                        let known = module.as_u32(index).filter(|&it| Some(it) < module.types.part_count(ty));
                        if known.is_none() {
                            self.pinned.insert((variable, ty));
                        }
                        ty = module.types.part(ty, known.unwrap_or(0)).unwrap_or(ty);
                    }
                }
                _ => _ = self.pinned.insert((variable, ty)),
            }
        }
    }

    fn splits(&self, module: &Module, variable: InstId, ty: Type) -> bool {
        let types = &module.types;
        let is_plain = match types.as_struct(ty) {
            Some(id) => {
                let members = &types.structs[id].members;
                !members.is_empty() && members.iter().all(|member| !member.flags.intersects(MARKS))
            }
            None => types.as_array(ty).is_some() && types.part_count(ty).is_some_and(|count| count <= ELEMENTS),
        };
        is_plain && !types.is_opaque(ty) && !self.pinned.contains(&(variable, ty))
    }

    fn declare(
        &mut self,
        builder: &mut Builder<'_>,
        variable: InstId,
        ty: Type,
        first: Option<Value>,
        flags: Flags,
        origin: Origin,
    ) -> usize {
        let part = if self.splits(builder.module, variable, ty) {
            let count = builder.module.types.part_count(ty).unwrap_or(0);
            let declare = |index| {
                let module = &mut *builder.module;
                let member = module.types.as_struct(ty).map(|id| &module.types.structs[id].members[index as usize]);
                let flags = flags | member.map_or(Flags::empty(), |member| member.flags.precision());
                let name = origin.name.map(|whole| match member.and_then(|member| member.name) {
                    Some(own) => format!("{}.{}", &module.names[whole], &module.names[own]),
                    None => format!("{}[{index}]", &module.names[whole]),
                });
                let origin = Origin { name: name.map(|name| module.names.intern(&name)), ..origin };
                let (ty, first) = (part_type(module, ty, index), first.map(|whole| extract(builder, whole, index)));
                self.declare(builder, variable, ty, first, flags, origin)
            };
            Part::Split(ty, (0..count).map(declare).collect())
        } else {
            let own = builder.variable(ty, first);
            (builder.module.insts[own].flags, builder.module.origins[own]) = (flags, origin);
            Part::Whole(own.into())
        };
        self.parts.push(part);
        self.parts.len() - 1
    }

    fn access(&mut self, builder: &mut Builder<'_>, id: InstId, mut part: usize) -> Outcome {
        let operands = operands_of(builder, id);
        let mut indices = &operands[1..];
        loop {
            match (&self.parts[part], indices) {
                (&Part::Whole(variable), []) => return Outcome::Replace(variable),
                (&Part::Whole(variable), _) => {
                    let pointer = part_of(builder, variable, indices);
                    pointer
                        .as_inst()
                        .into_iter()
                        .for_each(|it| builder.module.insts[it].flags = builder.module[id].flags);
                    return Outcome::Replace(pointer);
                }
                (Part::Split(_, parts), [index, rest @ ..]) => {
                    let index = builder.module.as_u32(*index).expect("what is indexed at run time is pinned");
                    (part, indices) = (parts[index as usize], rest);
                }
                (Part::Split(..), []) => {
                    self.places.insert(id.into(), part);
                    return Outcome::Handled;
                }
            }
        }
    }

    fn load(&self, builder: &mut Builder<'_>, part: usize) -> Value {
        match &self.parts[part] {
            &Part::Whole(variable) => builder.load(variable),
            Part::Split(ty, parts) => {
                let values: SmallVec<[Value; 8]> = parts.iter().map(|&part| self.load(builder, part)).collect();
                builder.push(Op::Construct, *ty, &values, 0).into()
            }
        }
    }

    fn store(&self, builder: &mut Builder<'_>, part: usize, value: Value) {
        match &self.parts[part] {
            &Part::Whole(variable) => _ = builder.store(variable, value),
            Part::Split(_, parts) => {
                for (index, &part) in (0..).zip(parts) {
                    let value = extract(builder, value, index);
                    self.store(builder, part, value);
                }
            }
        }
    }
}

fn part_type(module: &Module, whole: Type, index: u32) -> Type {
    module.types.part(whole, index).unwrap_or(Type::ERROR)
}

/// Unlike the builder's, this adds nothing to the prelude.
fn extract(builder: &mut Builder<'_>, whole: Value, index: u32) -> Value {
    builder.push(Op::Extract, part_type(builder.module, builder.type_of(whole), index), &[whole], index).into()
}
