//! Follows what variables hold, and turns pointers into aliases and back.

use std::rc::Rc;

use shadewright_ir::{Flags, Global, InstId, Module, Op, Scalar, Space, Type, Value};

use super::blame::Cause;
use super::demands::Problem;
use super::facts::{Fact, Resource};
use super::specializer::{Specializer, State};
use super::values::Values;
use crate::flags::with_flags;
use crate::places::{Path, access};
use crate::rewrite::operands_of;

/// Where a pointer starts, and the indices from there.
pub(super) fn trace(module: &Module, mut pointer: Value) -> (Value, Path) {
    let mut path = Path::new();
    while let Some(id) = pointer.as_inst().filter(|&id| matches!(module[id].op, Op::Access | Op::Let)) {
        let operands = module.operands_of(id);
        path.extend(operands[1..].iter().rev().copied());
        pointer = operands[0];
    }
    path.reverse();
    (pointer, path)
}

pub(super) fn is_query(module: &Module, ty: Type) -> bool {
    module.types.innermost(ty.pointee()) == Type::RAY_QUERY
}

/// Whether it points to a variable of the invocation's own.
pub(super) fn is_own(pointer: Type) -> bool {
    matches!(pointer.space(), Some(Space::Function | Space::Private))
}

impl Specializer<'_> {
    pub(super) fn first_state(&mut self) -> State {
        let slots = self.globals.clone().into_iter().map(|global| {
            let Global { ty, initializer, .. } = self.b.module.globals[global];
            let unset = if self.b.module.types.holds_alias(ty) { Fact::Unset } else { Fact::Unknown(None) };
            (ty, initializer.map_or(unset, |first| self.fact(first)))
        });
        Rc::new(slots.collect())
    }

    pub(super) fn slot_of(&self, root: Value) -> Option<usize> {
        match root.as_global() {
            Some(global) => self.globals.binary_search(&global).ok(),
            None => self.known[root.as_inst()?].slot.map(|slot| slot as usize),
        }
    }

    /// Brings a variable or parameter into scope.
    pub(super) fn declare(&mut self, id: InstId, first: &Fact) {
        let ty = self.b.module[id].ty.pointee();
        let is_followed = self.b.module.types.holds_alias(ty) || self.wanted.contains(&Cause::Variable(id.into()));
        self.known[id].slot = is_followed.then(|| {
            let slots = self.slots();
            slots.push((ty, Fact::Unset));
            slots.len() as u32 - 1
        });
        self.assign(id.into(), &[], first, ty);
    }

    pub(super) fn variable(&mut self, id: InstId) {
        let (ty, first) = (self.b.module[id].ty, self.b.module.operands_of(id).first().copied());
        if is_query(self.b.module, ty) && self.wanted.contains(&Cause::Place(id.into())) {
            let origin = self.b.module.origins[id];
            let global =
                self.b.module.globals.push(Global::new(origin.name, origin.span, ty.pointee(), Space::Private));
            self.at.is_unique = true;
            return self.define(id, Some(global.into()), Fact::Unknown(None));
        }
        let fact = first.map_or(Fact::Unset, |first| self.fact(first));
        self.declare(id, &fact);
        let first = self.values(first.as_slice());
        let copy = self.lower(ty).map(|ty| self.emit(id, ty, &first, 0));
        self.followed.extend(copy.filter(|_| self.known[id].slot.is_some()));
        self.define(id, copy.map(Value::from), Fact::Unknown(None));
    }

    pub(super) fn access(&mut self, id: InstId) {
        let originals = operands_of(&self.b, id);
        let mut ty = self.b.type_of(originals[0]).pointee();
        let value = self.lower(self.b.module[id].ty).map(|lowered| {
            let mut operands = self.values(&originals);
            if !self.b.module.types.holds_alias(ty) {
                return self.emit_like(id, &operands);
            }
            for index in &mut operands[1..] {
                let part = self.b.module.as_u32(*index).unwrap_or(0);
                if self.b.module.types.as_struct(ty).is_some() {
                    *index = self.b.i32(self.shapes.renumber(ty, part) as i32);
                }
                ty = self.part_type(ty, part);
            }
            self.emit(id, lowered, &operands, 0).into()
        });
        self.define(id, value, Fact::Unknown(None));
    }

    pub(super) fn load(&mut self, id: InstId) {
        let pointer = self.b.module.operands_of(id)[0];
        let fact = self.contents(pointer);
        self.settle(id, fact, |this, ty| {
            let operands = this.values(&[pointer]);
            if this.b.module.types.is_opaque(ty) {
                this.emit_like(id, &operands)
            } else {
                this.emit(id, ty, &operands, 0).into()
            }
        });
    }

    pub(super) fn store(&mut self, id: InstId) {
        let (swizzle, originals) = (self.b.module[id].swizzle(), operands_of(&self.b, id));
        let (root, mut path) = trace(self.b.module, originals[0]);
        let (fact, ty) = (self.fact(originals[1]), self.b.type_of(originals[1]));
        if swizzle.is_empty() {
            self.assign(root, &path, &fact, ty);
        }
        for (lane, component) in (0..).zip(swizzle.components()) {
            let part = if ty.is_scalar() { fact.clone() } else { self.part(&fact, lane) };
            path.push(self.b.u32(component));
            self.assign(root, &path, &part, ty.with_size(1));
            path.pop();
        }
        let operands = self.values(&originals);
        if !operands.is_empty() {
            self.emit(id, Type::VOID, &operands, swizzle.0);
        }
    }

    /// What an original pointer points to.
    pub(super) fn contents(&mut self, pointer: Value) -> Fact {
        let new = if self.follows_inputs { self.value(pointer) } else { None };
        if let Some(new) = new.filter(|&new| self.b.type_of(new).space() == Some(Space::Input)) {
            let (root, path) = trace(self.b.module, new);
            let path: Option<Rc<[u32]>> = path.iter().map(|&index| self.b.module.as_u32(index)).collect();
            if let Some((global, path)) = root.as_global().zip(path) {
                return Fact::Input(global, path);
            }
        } else if !is_own(self.b.type_of(pointer)) {
            return Fact::Unknown(None);
        }
        let (root, path) = trace(self.b.module, pointer);
        let path = self.facts(&path);
        match self.slot_of(root).and_then(|slot| self.at.state.as_ref()?.get(slot).cloned()) {
            Some((ty, whole)) => self.read(&whole, ty, &path),
            None => {
                let why = self.why_any(&path);
                Fact::Unknown(self.blame.both(Some(Cause::Variable(root)), why))
            }
        }
    }

    /// Notes that a part of the variable `root`, of the type `ty`, has changed.
    pub(super) fn assign(&mut self, root: Value, path: &[Value], fact: &Fact, ty: Type) {
        if !is_own(self.b.type_of(root)) {
            return;
        }
        let (cause, path) = (Cause::Variable(root), self.facts(path));
        let is_wanted = self.wanted.contains(&cause);
        let fact = if is_wanted { fact.clone() } else { self.keep(fact, ty, root) };
        let Some(slot) = self.slot_of(root) else {
            let why = self.why_any(&path);
            return self.blame.link(cause, why);
        };
        let (ty, whole) = self.slots()[slot].clone();
        self.slots()[slot].1 = self.written(&whole, ty, &path, &fact);
    }

    /// The part at the end of a path. An index that is not known may pick any element.
    pub(super) fn read(&mut self, whole: &Fact, ty: Type, path: &[Fact]) -> Fact {
        let Some((index, rest)) = path.split_first() else { return whole.clone() };
        if let Some(index) = self.number_in(index) {
            let part = self.part(whole, index);
            return self.read(&part, self.part_type(ty, index), rest);
        }
        let (why, element) = (self.why_any(path), self.part_type(ty, 0));
        let found = rest.iter().fold(element, |ty, index| self.part_type(ty, self.number_in(index).unwrap_or(0)));
        let parts = if self.b.module.types.holds_alias(found) { self.parts(whole, ty) } else { None };
        let Some(parts) = parts else {
            let own = self.why(whole);
            return Fact::Unknown(self.blame.both(why, own));
        };
        parts.iter().fold(Fact::Unset, |others, part| {
            let fact = self.read(part, element, rest);
            self.join(&others, &fact, found, why)
        })
    }

    /// The whole, with the part at the end of a path replaced.
    pub(super) fn written(&mut self, whole: &Fact, ty: Type, path: &[Fact], new: &Fact) -> Fact {
        let Some((index, rest)) = path.split_first() else { return new.clone() };
        let Some(mut parts) = self.parts(whole, ty) else { return Fact::Unknown(None) };
        if let Some(index) = self.number_in(index) {
            if let Some(part) = parts.get_mut(index as usize) {
                *part = self.written(part, self.part_type(ty, index), rest, new);
            }
        } else {
            let (why, element) = (self.why(index), self.part_type(ty, 0));
            for part in &mut parts {
                let changed = self.written(part, element, rest, new);
                *part = self.join(part, &changed, element, why);
            }
        }
        self.assemble(ty, parts)
    }

    /// The lengths of a global's first `depth` dimensions. The first may not be known, and is never needed.
    fn lengths(&self, Resource { global, depth, .. }: Resource) -> Vec<u32> {
        let module = &*self.b.module;
        let arrays = std::iter::successors(module.types.as_array(module.globals[global].ty), |&(element, _)| {
            module.types.as_array(element)
        });
        arrays.take(depth.into()).map(|(_, length)| module.default_length(length).unwrap_or(1)).collect()
    }

    pub(super) fn alias(&mut self, id: InstId) {
        let original = self.b.module.operands_of(id)[0];
        let pointer = self.value(original).unwrap_or(original);
        let (root, path) = trace(self.b.module, pointer);
        let Some(global) = root.as_global() else {
            self.fail(Problem::Untraced, Some(Cause::Place(trace(self.b.module, original).0)));
            return self.settle(id, Fact::Unknown(None), |this, _| this.b.u32(0));
        };
        let mut resource = Resource { global, depth: path.len() as u8, index: None, is_non_uniform: false };
        let mut index = None;
        for (step, length) in path.into_iter().zip(self.lengths(resource)) {
            let (step, length) = (self.b.convert(step, Scalar::U32), self.b.u32(length));
            let before = index.map(|index| self.b.emit(Op::Mul, Type::U32, &[index, length]));
            index = Some(before.map_or(step, |before| self.b.emit(Op::Add, Type::U32, &[before, step])));
        }
        let index = index.unwrap_or_else(|| self.b.u32(0));
        self.b.faults.clear();
        resource.index = self.b.module.as_u32(index);
        resource.is_non_uniform = resource.index.is_none() && self.varies(id.into());
        self.settle(id, Fact::Resource(resource), |_, _| index);
    }

    pub(super) fn dereference(&mut self, id: InstId) {
        let original = self.b.module.operands_of(id)[0];
        if self.b.module.types.as_alias(self.b.type_of(original)).is_none() {
            return self.act(id);
        }
        let (problem, why) = match self.fact(original) {
            Fact::Resource(resource) => {
                let pointer = self.pointer_to(resource, original);
                self.known[id].varies |= resource.is_non_uniform;
                return self.define(id, Some(pointer), Fact::Unknown(None));
            }
            Fact::Mixed(globals, why) => (Problem::Mixed(globals), why),
            Fact::Unset => (Problem::Unset, None),
            other => (Problem::Untraced, self.why(&other)),
        };
        self.fail(problem, why);
        let stand_in = self.b.module.constants.undefined(self.b.module[id].ty);
        self.define(id, Some(stand_in.into()), Fact::Unknown(None));
    }

    fn pointer_to(&mut self, resource: Resource, alias: Value) -> Value {
        let index = resource.index.map(|index| self.b.u32(index)).or_else(|| self.value(alias));
        let Some(mut index) = index.filter(|_| resource.depth > 0) else { return resource.global.into() };
        if resource.is_non_uniform {
            index = with_flags(&mut self.b, Flags::NON_UNIFORM, |b| b.push(Op::Let, Type::U32, &[index], 0)).into();
        }
        let mut path = Values::new();
        for &length in self.lengths(resource)[1..].iter().rev() {
            let length = self.b.u32(length);
            path.push(self.b.emit(Op::Rem, Type::U32, &[index, length]));
            index = self.b.emit(Op::Div, Type::U32, &[index, length]);
        }
        path.push(index);
        path.reverse();
        access(&mut self.b, resource.global, &path)
    }
}
