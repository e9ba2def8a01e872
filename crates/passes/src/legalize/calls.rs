//! Copies a function once for each list of facts and places that it is called with.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use shadewright_base::{CompactSort, Id, IdVec};
use shadewright_ir::{
    Const, Flags, Function, FunctionId, GlobalId, InstId, Module, Op, Param, Passing, Space, Type, Value,
};

use super::blame::Cause;
use super::facts::Fact;
use super::memory::{is_own, is_query, trace};
use super::specializer::{Activation, Cursor, SLOTS_PER_STEP, Specializer};
use super::values::Values;
use crate::functions::copy_param;
use crate::places::{Path, part_type};
use crate::rewrite::operands_of;

/// All that a copy of a function depends on.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Key {
    pub function: FunctionId,
    arguments: Vec<Argument>,
    /// Of those that the function touches.
    globals: Vec<Fact>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Argument {
    /// The parameter stays, unless nothing is left of it. The fact is of its value, or of what it points to.
    Passed(Fact),
    /// The parameter is replaced by the caller's place. What is not known of the way there is passed.
    Bound { root: Root, steps: Vec<Step>, is_non_uniform: bool },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Root {
    Global(GlobalId),
    /// A buffer reference of the first type, and the pointer that it stands for.
    Address(Type, Type),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Step {
    Known(Const),
    Passed(Type),
}

/// What a call of a copy comes to.
pub(super) struct Summary {
    pub copy: FunctionId,
    result: Fact,
    /// What each parameter points to afterwards.
    parameters: Vec<Fact>,
    globals: Vec<Fact>,
    is_unique: bool,
}

/// How a parameter that is not bound is passed in the copy.
pub(super) fn passing_of(module: &Module, param: &Param) -> Passing {
    let ty = module[param.inst].ty;
    match param.passing {
        _ if is_query(module, ty) => Passing::Pointer,
        Passing::Pointer if !module.types.is_opaque(ty.pointee()) => Passing::InOut,
        passing => passing,
    }
}

/// Whether a parameter takes the place that this type of pointer leads to, even if nothing in the callee asks for it.
pub(super) fn is_always_bound(module: &Module, param: &Param, argument: Type) -> bool {
    use Space::*;
    match argument.space() {
        None | Some(Function | Private) => false,
        Some(Handle) => argument != module[param.inst].ty,
        Some(Workgroup | Uniform | Storage | PushConstant | Physical | ShaderRecord) => {
            // A copy of an array or struct would write back what other invocations have changed since.
            param.passing == Passing::Pointer || module.types.depth(argument.pointee()) > 0
        }
        // The callee may end the shader, or share the place with other invocations.
        Some(_) => true,
    }
}

impl Specializer<'_> {
    pub(super) fn find_touched_globals(&mut self, originals: usize) {
        self.touched = IdVec::filled(Rc::from([]), originals);
        if self.globals.is_empty() {
            return;
        }
        let mut is_done = IdVec::filled(false, originals);
        let mut pending: Vec<(FunctionId, bool)> = self.touched.ids().map(|function| (function, false)).collect();
        while let Some((function, has_callees)) = pending.pop() {
            let module = &*self.b.module;
            if is_done[function] {
                continue;
            }
            let body = || module.walk(module.functions[function].body);
            let callees: FxHashSet<FunctionId> =
                body().filter(|&id| module[id].op == Op::Call).map(|call| module[call].callee()).collect();
            if !has_callees {
                pending.push((function, true));
                pending.extend(callees.into_iter().map(|callee| (callee, false)));
                continue;
            }
            let named = body().flat_map(|id| module.operands_of(id)).filter(|value| value.as_global().is_some());
            let mut slots: Vec<u32> = named.filter_map(|&global| Some(self.slot_of(global)? as u32)).collect();
            callees.into_iter().for_each(|callee| slots.extend(self.touched[callee].iter()));
            if !self.spend(slots.len() / SLOTS_PER_STEP) {
                return;
            }
            slots.compact_sort();
            slots.dedup();
            (self.touched[function], is_done[function]) = (slots.into(), true);
        }
    }

    pub(super) fn key(&mut self, function: FunctionId, arguments: Vec<Argument>) -> Key {
        let (state, touched) = (self.at.state.clone().unwrap_or_default(), self.touched[function].clone());
        self.spend(touched.len() / SLOTS_PER_STEP);
        let keep = |&slot: &u32| {
            let (ty, fact) = &state[slot as usize];
            self.keep(fact, *ty, self.globals[slot as usize].into())
        };
        Key { function, arguments, globals: touched.iter().map(keep).collect() }
    }

    /// What the call comes to, if its copy has been made.
    pub(super) fn summary(&mut self, key: &Key) -> Option<Rc<Summary>> {
        let summary = self.summaries.get(key)?.clone();
        if summary.is_unique {
            self.summaries.remove(key);
            self.at.is_unique = true;
        }
        Some(summary)
    }

    pub(super) fn take_globals(&mut self, function: FunctionId, summary: &Summary) {
        for (&slot, fact) in self.touched[function].clone().iter().zip(&summary.globals) {
            self.slots()[slot as usize].1 = fact.clone();
        }
    }

    pub(super) fn call(&mut self, id: InstId) {
        let (callee, originals) = (self.b.module[id].callee(), operands_of(&self.b, id));
        let params = self.b.module.functions[callee].params.clone();
        let mut operands = Values::new();
        let arguments = params.iter().zip(&originals).map(|(param, &it)| self.argument(param, it, &mut operands));
        let arguments = arguments.collect();
        let key = self.key(callee, arguments);
        let Some(summary) = self.summary(&key) else {
            // The call is met again once the copy is there.
            self.at.cursor.next -= 1;
            return self.enter_function(key);
        };
        self.blame.link(Cause::Reach(callee), self.reach());
        self.take_globals(callee, &summary);
        for ((param, &original), fact) in params.iter().zip(&originals).zip(&summary.parameters) {
            if matches!(passing_of(self.b.module, param), Passing::Out | Passing::InOut) {
                let (root, path) = trace(self.b.module, original);
                self.assign(root, &path, fact, self.b.module[param.inst].ty.pointee());
            }
        }
        let ty = self.lower(self.b.module[id].ty);
        let copy = self.emit(id, ty.unwrap_or(Type::VOID), &operands, summary.copy.index() as u32);
        self.define(id, ty.map(|_| copy.into()), summary.result.clone());
    }

    /// Adds to `operands` what is left to pass.
    fn argument(&mut self, param: &Param, original: Value, operands: &mut Values) -> Argument {
        let (passing, value) = (passing_of(self.b.module, param), self.value(original));
        if passing != Passing::Value {
            let place = Cause::Place(trace(self.b.module, original).0);
            self.blame.link(Cause::Place(param.inst.into()), Some(place));
            if let Some(bound) = value.and_then(|pointer| self.bind(param, original, pointer, operands)) {
                return bound;
            }
        }
        let fact = match passing {
            Passing::Value => self.fact(original),
            Passing::InOut => self.contents(original),
            Passing::Out | Passing::Pointer => Fact::Unset,
        };
        let fact = self.keep(&fact, self.b.module[param.inst].ty.pointee(), param.inst.into());
        if passing != Passing::Value || self.value_in(&fact).is_none() {
            operands.extend(value);
        }
        Argument::Passed(fact)
    }

    fn bind(&mut self, param: &Param, original: Value, pointer: Value, operands: &mut Values) -> Option<Argument> {
        let (module, ty) = (&*self.b.module, self.b.type_of(pointer));
        let is_asked = self.wanted.contains(&Cause::Place(param.inst.into())) && (!is_own(ty) || is_query(module, ty));
        if !is_asked && !is_always_bound(module, param, ty) {
            return None;
        }
        let (start, path) = trace(module, pointer);
        let root = match start.as_inst() {
            Some(id) if module[id].op == Op::Deref => {
                operands.push(module.operands_of(id)[0]);
                Root::Address(module.type_of(module.operands_of(id)[0]), module[id].ty)
            }
            _ => Root::Global(start.as_global()?),
        };
        let step = |&index: &Value| module.as_const(index).map_or(Step::Passed(module.type_of(index)), Step::Known);
        operands.extend(path.iter().copied().filter(|&index| module.as_const(index).is_none()));
        Some(Argument::Bound { root, steps: path.iter().map(step).collect(), is_non_uniform: self.varies(original) })
    }

    pub(super) fn enter_function(&mut self, key: Key) {
        let Function { ref params, body, span, .. } = self.b.module.functions[key.function];
        let (params, state) = (params.clone(), self.at.state.clone());
        let cursor = Cursor { region: body, next: 0 };
        let callee = Activation { body: Some(self.b.open()), cursor, state, ..Activation::default() };
        self.callers.push(std::mem::replace(&mut self.at, callee));
        self.b.span = span;
        self.at.state = self.take_state(self.globals.len());
        for (&slot, fact) in self.touched[key.function].clone().iter().zip(&key.globals) {
            self.slots()[slot as usize].1 = fact.clone();
        }
        for (&param, argument) in params.iter().zip(&key.arguments) {
            self.known[param.inst].slot = None;
            match *argument {
                Argument::Passed(ref fact) => self.pass(param, fact),
                Argument::Bound { root, ref steps, is_non_uniform } => self.retrace(param, root, steps, is_non_uniform),
            }
        }
        self.at.base = self.at.state.as_ref().map_or(0, |state| state.len());
        self.at.key = Some(key);
    }

    fn pass(&mut self, param: Param, fact: &Fact) {
        let passing = passing_of(self.b.module, &param);
        let copy = |this: &mut Self, ty| copy_param(this.b.module, Param { passing, ..param }, ty, &mut this.at.params);
        if passing == Passing::Value {
            return self.settle(param.inst, fact.clone(), copy);
        }
        self.settle(param.inst, Fact::Unknown(None), copy);
        if passing != Passing::Pointer {
            self.declare(param.inst, fact);
        }
    }

    /// Finds the way to a bound parameter's place.
    fn retrace(&mut self, param: Param, root: Root, steps: &[Step], is_non_uniform: bool) {
        let mut add_param = |module: &mut Module, ty| {
            let index = Param { passing: Passing::Value, memory: Default::default(), ..param };
            let value = copy_param(module, index, ty, &mut self.at.params);
            let flags = if is_non_uniform { Flags::NON_UNIFORM } else { Flags::empty() };
            value.as_inst().into_iter().for_each(|id| module.insts[id].flags = flags);
            value
        };
        let start = match root {
            Root::Global(global) => global.into(),
            Root::Address(reference, pointer) => {
                let address = add_param(self.b.module, reference);
                self.b.push(Op::Deref, pointer, &[address], 0).into()
            }
        };
        let (mut operands, whole) = (Path::from_slice(&[start]), self.b.type_of(start));
        operands.extend(steps.iter().map(|&step| match step {
            Step::Known(constant) => constant.into(),
            Step::Passed(ty) => add_param(self.b.module, ty),
        }));
        let pointee = operands[1..].iter().fold(whole.pointee(), |ty, &index| part_type(self.b.module, ty, index));
        let pointer = match whole.space().filter(|_| !steps.is_empty()) {
            Some(space) => self.b.push(Op::Access, pointee.pointer(space), &operands, 0).into(),
            None => start,
        };
        self.known[param.inst].varies |= is_non_uniform;
        self.define(param.inst, Some(pointer), Fact::Unknown(None));
    }

    pub(super) fn leave_function(&mut self) {
        let mut returned = std::mem::take(&mut self.at.returned);
        let (Some(key), Some(open)) = (self.at.key.take(), self.at.body.take()) else { return };
        let original = self.b.module.functions[key.function].clone();
        self.at.state = self.take_state(self.at.base);
        if self.at.state.is_some() && original.result != Type::VOID {
            self.slots().push((original.result, Fact::Unset));
        }
        if let Some(state) = self.at.state.take() {
            self.meet(&mut returned, state, None);
        }
        // A function that never returns leaves everything unset.
        let last = returned.state.unwrap_or_default();
        let at = |slot: usize| last.get(slot).map_or(Fact::Unset, |(_, fact)| fact.clone());
        let after = |param: &Param| match self.slot_of(param.inst.into()) {
            Some(slot) => at(slot),
            None => Fact::Unknown(Some(Cause::Variable(param.inst.into()))),
        };
        let (result, parameters) = (at(self.at.base), original.params.iter().map(after).collect());
        let globals = self.touched[key.function].iter().map(|&slot| at(slot as usize)).collect();
        let done = std::mem::replace(&mut self.at, self.callers.pop().unwrap_or_default());
        let (body, ty) = (self.b.close(open), self.lower(original.result).unwrap_or(Type::VOID));
        let copy = self.b.module.functions.push(Function { params: done.params, result: ty, body, ..original });
        self.copies.insert(copy, (key.function, done.failures));
        self.summaries.insert(key, Rc::new(Summary { copy, result, parameters, globals, is_unique: done.is_unique }));
    }
}
