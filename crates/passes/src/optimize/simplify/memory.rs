//! Loads and stores. A local variable is followed if all its uses are in sight: a load then takes the value that was
//! last stored or loaded on every way to it.

use std::ops::Range;

use rustc_hash::FxHashMap;
use shadewright_base::List;
use shadewright_ir::{Builtin, Const, Event, InstId, Memory, Module, Op, Region, Space, Swizzle, Type, Value, Walker};
use smallvec::SmallVec;

use super::Simplifier;
use crate::optimize::MARKS;
use crate::places::locate;

/// The constant indices that lead into a vector or matrix.
type Lanes = SmallVec<[u32; 2]>;

struct Variable {
    id: InstId,
    /// Its contents here, if they are known and in sight.
    value: Option<Value>,
    /// The construct and the region that declare it.
    home: Option<(InstId, usize)>,
    /// Whether it is assigned at most once, as a whole and in its own region, so that it is a name for a value.
    is_steady: bool,
    is_assigned: bool,
    /// Where its last store is in the code, if nothing has read that, and how many jumps there had been.
    unread: Option<(usize, InstId, usize)>,
}

/// Those that are followed in the current function.
#[derive(Default)]
pub(super) struct Variables {
    slots: FxHashMap<Value, usize>,
    all: Vec<Variable>,
    /// The earlier contents of each variable whose `value` has changed.
    changes: Vec<(usize, Option<Value>)>,
    /// The variable of each store so far.
    stores: Vec<usize>,
}

impl Variables {
    pub(super) fn survey(&mut self, module: &Module, body: Region) {
        *self = Self::default();
        let (mut walker, mut open) = (Walker::new(body), Vec::new());
        while let Some(event) = walker.next(module) {
            match event {
                Event::Enter(owner, number) => open.push((owner, number)),
                Event::Leave(..) => _ = open.pop(),
                Event::Inst(id) => self.note(module, id, open.last().copied()),
                Event::End(_) => {}
            }
        }
    }

    fn note(&mut self, module: &Module, id: InstId, home: Option<(InstId, usize)>) {
        let (inst, operands) = (&module[id], module.operands_of(id));
        if inst.op == Op::Var && !inst.flags.intersects(MARKS) && is_plain(module, inst.ty.pointee()) {
            self.slots.insert(id.into(), self.all.len());
            let is_assigned = !operands.is_empty();
            self.all.push(Variable { id, value: None, home, is_steady: true, is_assigned, unread: None });
        }
        for &pointer in operands.iter().filter(|&&it| module.type_of(it).space() == Some(Space::Function)) {
            let root = module.root_of(pointer);
            let Some(variable) = self.slots.get(&root).map(|&slot| &mut self.all[slot]) else { continue };
            let is_in_sight = match inst.op {
                Op::Load => true,
                Op::Store => {
                    let is_first = !std::mem::replace(&mut variable.is_assigned, true);
                    variable.is_steady &=
                        is_first && pointer == root && inst.swizzle().is_empty() && home == variable.home;
                    true
                }
                Op::Access => module.type_of(root).pointee().is_numeric() && lanes_of(module, id.into()).is_some(),
                _ => false,
            };
            if !is_in_sight || inst.flags.intersects(MARKS) {
                self.slots.remove(&root);
            }
        }
    }

    /// How many changes and stores there have been.
    pub(super) fn progress(&self) -> (usize, usize) {
        (self.changes.len(), self.stores.len())
    }

    fn set(&mut self, slot: usize, value: Option<Value>) {
        let old = std::mem::replace(&mut self.all[slot].value, value);
        if old != value {
            self.changes.push((slot, old));
        }
    }

    /// Takes back all changes but the first `count`.
    pub(super) fn undo(&mut self, count: usize) {
        self.changes.drain(count..).rev().for_each(|(slot, old)| self.all[slot].value = old);
    }

    pub(super) fn forget_stored(&mut self, stores: Range<usize>) {
        stores.for_each(|store| self.set(self.stores[store], None));
    }

    /// Forgets the variables that code yet to come stores to, and gives those that held constants.
    pub(super) fn forget_changed_in(&mut self, module: &Module, regions: &[Region]) -> Vec<(InstId, Const)> {
        let mut constants = Vec::new();
        for store in regions.iter().flat_map(|&region| module.walk(region)).filter(|&id| module[id].op == Op::Store) {
            let Some(&slot) = self.slots.get(&module.root_of(module.operands_of(store)[0])) else { continue };
            let Variable { id, value, .. } = self.all[slot];
            constants.extend(value.and_then(|value| module.as_const(value)).map(|constant| (id, constant)));
            self.set(slot, None);
        }
        constants
    }
}

/// Whether a type is data, with no marked member at any depth that a store to it would pass its mark on from.
fn is_plain(module: &Module, ty: Type) -> bool {
    /// Past this, looking through the members would cost more than following the variable gains.
    const SCALARS: u64 = 1024;
    let types = &module.types;
    let Some(id) = types.as_struct(types.innermost(ty)) else { return !types.is_opaque(ty) };
    types.scalar_count(types.innermost(ty)) <= SCALARS
        && types.structs[id].members.iter().all(|member| !member.flags.intersects(MARKS) && is_plain(module, member.ty))
}

/// The way from a variable to a place, if each index is a constant within its bounds.
fn lanes_of(module: &Module, pointer: Value) -> Option<Lanes> {
    let Some(id) = pointer.as_inst().filter(|&id| module[id].op == Op::Access) else { return Some(Lanes::new()) };
    let operands = module.operands_of(id);
    let (mut lanes, mut ty) = (lanes_of(module, operands[0])?, module.type_of(operands[0]).pointee());
    for &index in &operands[1..] {
        lanes.push(module.as_u32(index).filter(|&index| Some(index) < module.types.part_count(ty))?);
        ty = module.types.part(ty, 0)?;
    }
    Some(lanes)
}

impl Simplifier<'_> {
    fn followed(&self, pointer: Value) -> Option<(usize, Lanes)> {
        let &slot = self.variables.slots.get(&self.module.root_of(pointer))?;
        Some((slot, lanes_of(self.module, pointer)?))
    }

    pub(super) fn declare(&mut self, id: InstId) -> Option<Value> {
        let Some(&slot) = self.variables.slots.get(&id.into()) else { return self.keep(id) };
        if let Some(&first) = self.module.operands_of(id).first() {
            self.assign(slot, id, first);
        } else {
            let undefined =
                (!self.is_for_people).then(|| self.module.constants.undefined(self.module[id].ty.pointee()));
            self.variables.set(slot, undefined.map(Value::from));
            self.keep(id);
        }
        None
    }

    pub(super) fn load(&mut self, id: InstId) -> Option<Value> {
        let pointer = self.module.operands_of(id)[0];
        let Some((slot, lanes)) = self.followed(pointer) else { return self.load_unfollowed(id, pointer) };
        if self.is_for_people && self.variables.all[slot].value.is_none() {
            self.variables.all[slot].unread = None;
            return self.keep(id);
        }
        let whole = self.contents(slot);
        let part = lanes.iter().fold(whole, |whole, &index| self.extract(whole, index));
        Some(if lanes.is_empty() { whole } else { self.stand_in(part, id) })
    }

    /// What a variable holds, by a load if that is not known.
    fn contents(&mut self, slot: usize) -> Value {
        let Variable { id, value, .. } = self.variables.all[slot];
        value.unwrap_or_else(|| {
            let load = self.create(Op::Load, self.module[id].ty.pointee(), &[id.into()], 0);
            self.module.insts[load].flags = self.module[id].flags.precision();
            self.keep(load);
            self.variables.all[slot].unread = None;
            self.variables.set(slot, Some(load.into()));
            load.into()
        })
    }

    pub(super) fn store(&mut self, id: InstId) -> Option<Value> {
        let (&[pointer, value], swizzle) = (self.module.operands_of(id), self.module[id].swizzle()) else {
            return None;
        };
        let Some((slot, lanes)) = self.followed(pointer) else { return self.keep(id) };
        if lanes.is_empty() && swizzle.is_empty() {
            self.assign(slot, id, value);
        } else if self.is_for_people {
            self.variables.all[slot].unread = None;
            self.variables.stores.push(slot);
            self.variables.set(slot, None);
            self.keep(id);
        } else {
            let (variable, old) = (self.variables.all[slot].id, self.contents(slot));
            self.precision = self.module[variable].flags.precision();
            let new = self.with_part(old, &lanes, swizzle, value);
            let store = self.create(Op::Store, Type::VOID, &[variable.into(), new], 0);
            self.assign(slot, store, new);
        }
        None
    }

    fn with_part(&mut self, whole: Value, lanes: &[u32], swizzle: Swizzle, value: Value) -> Value {
        let Some((&index, rest)) = lanes.split_first() else {
            return if swizzle.is_empty() { value } else { self.with_components(whole, swizzle, value) };
        };
        let old = self.extract(whole, index);
        let new = self.with_part(old, rest, swizzle, value);
        self.make(Op::Insert, self.module.type_of(whole), &[whole, new], index)
    }

    /// Keeps a store or declaration that gives a whole variable a value.
    fn assign(&mut self, slot: usize, id: InstId, value: Value) {
        let Variable { id: variable, is_steady, unread, .. } = self.variables.all[slot];
        if let Some((at, earlier, jumps)) = unread
            && jumps == self.flow.jumps
            && at >= self.region_start
            && self.code.get(at) == Some(&Some(earlier))
        {
            match earlier == variable {
                true if self.is_for_people => {}
                true => self.module.insts[variable].operands = List::EMPTY,
                false => self.code[at] = None,
            }
        }
        let is_number = self.module.type_of(value).is_numeric() && self.module.as_const(value).is_some();
        let known = match is_steady || !self.is_for_people {
            true => Some(self.stand_in(value, variable)),
            false => is_number.then(|| self.with_precision(value, self.module[variable].flags)),
        };
        self.variables.all[slot].unread = Some((self.code.len(), id, self.flow.jumps));
        self.variables.stores.push(slot);
        self.variables.set(slot, known);
        self.keep(id);
    }

    fn load_unfollowed(&mut self, id: InstId, pointer: Value) -> Option<Value> {
        let Some((global, path)) = locate(self.module, pointer) else { return self.keep(id) };
        if let Some(&Some(contents)) = self.constant_globals.get(global) {
            let module = &mut *self.module;
            let part = |whole, &index: &Value| {
                module.as_u32(index).and_then(|it| module.constants.part(&module.types, whole, it))
            };
            return path.iter().try_fold(contents, part).map(Value::from).or_else(|| self.share(id));
        }
        let global = &self.module.globals[global];
        // A ray tracing shader may go on in another subgroup after any call that it makes.
        let traces_rays = || self.module.entry_points.iter().any(|entry| entry.stage.is_ray_tracing());
        let may_change = global.memory.contains(Memory::VOLATILE)
            || global.io.builtin.is_some_and(|builtin| builtin == Builtin::HelperInvocation || traces_rays());
        if global.space.is_read_only() && !may_change { self.share(id) } else { self.keep(id) }
    }

    pub(super) fn access(&mut self, id: InstId) -> Option<Value> {
        self.hide_stray_indices(id);
        self.share(id)
    }
}
