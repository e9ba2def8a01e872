//! Removes the code that nothing needs, member by member and across functions.
//!
//! HLSL and WGSL gather their outputs in a struct that a function returns, so code is traced back from each member. All
//! starts out unneeded. Effects are needed, and need spreads to operands, to the stores that a needed load may see, to
//! the constructs around needed code and their exits, and between calls and their callees. The order of instructions,
//! and which call a function runs for, are not considered. A loop that does nothing needed is taken to end.

use rustc_hash::FxHashMap;
use shadewright_base::IdVec;
use shadewright_ir::{Event, Flags, FunctionId, Global, GlobalId, InstId, Module, Op, Space, Type, Value, Walker};
use smallvec::SmallVec;

use super::leaves::{ALL, Leaves, Mask};
use crate::dead_code::{has_effect, has_volatile};
use crate::rewrite::{Outcome, TooLarge, rewrite};

/// Stores to the outputs that are `unread` count as no effect. Every function is reached from an entry point.
pub(crate) fn remove_unneeded(module: &mut Module, is_unread: &dyn Fn(&Global) -> bool) -> Result<(), TooLarge> {
    let is_live = Tracer::new(module, is_unread).trace();
    rewrite(module, |builder, id| {
        if !is_live[id] {
            return Outcome::Handled;
        }
        let module = &mut *builder.module;
        let operands = module[id].operands;
        for position in 0..operands.len() {
            let is_gone = |&used: &InstId| {
                !is_live[used] && module[used].op != Op::Param && !module[used].flags.contains(Flags::PRELUDE)
            };
            if let Some(gone) = module.operands[operands][position].as_inst().filter(is_gone) {
                module.operands[operands][position] = module.constants.zero(module[gone].ty).into();
            }
        }
        Outcome::Keep
    })
}

#[derive(Clone, Default)]
struct FunctionState {
    /// The members of its result that some caller needs.
    result: Mask,
    is_called: bool,
    has_effect: bool,
    calls: Vec<InstId>,
    returns: Vec<InstId>,
}

struct Tracer<'a> {
    module: &'a Module,
    leaves: Leaves,
    is_live: IdVec<InstId, bool>,
    /// The members of each value that are needed. For a variable or a pointer parameter, those of its contents.
    needs: IdVec<InstId, Mask>,
    /// The same of the globals that only this invocation sees, and `None` for the others.
    global_needs: IdVec<GlobalId, Option<Mask>>,
    functions: IdVec<FunctionId, FunctionState>,
    /// The construct and the function that each instruction stands in.
    homes: IdVec<InstId, Option<(Option<InstId>, FunctionId)>>,
    /// What must be looked at again when more of a variable or a parameter is needed: stores and calls.
    watchers: FxHashMap<Value, Vec<InstId>>,
    /// The instructions that end the regions of each construct.
    exits: FxHashMap<InstId, Vec<InstId>>,
    pending: Vec<InstId>,
    effects: Vec<InstId>,
}

impl<'a> Tracer<'a> {
    fn new(module: &'a Module, is_unread: &dyn Fn(&Global) -> bool) -> Self {
        let (count, (watchers, exits, pending, effects)) = (module.insts.len(), Default::default());
        let mut global_needs = IdVec::default();
        for global in module.globals.iter() {
            global_needs.push((global.space == Space::Private || is_unread(global)).then_some(0));
        }
        let mut tracer = Self {
            module,
            leaves: Leaves::new(module),
            is_live: IdVec::filled(false, count),
            needs: IdVec::filled(0, count),
            global_needs,
            functions: IdVec::filled(FunctionState::default(), module.functions.len()),
            homes: IdVec::filled(None, count),
            watchers,
            exits,
            pending,
            effects,
        };
        let has_volatile = has_volatile(module);
        module.functions.ids().for_each(|function| tracer.survey(function, has_volatile));
        tracer
    }

    fn survey(&mut self, function: FunctionId, has_volatile: bool) {
        let (module, mut open, mut owners) = (self.module, Vec::new(), FxHashMap::default());
        let mut walker = Walker::new(module.functions[function].body);
        while let Some(event) = walker.next(module) {
            let id = match event {
                Event::Inst(id) => id,
                Event::End(_) => {
                    open.pop();
                    continue;
                }
                Event::Enter(..) | Event::Leave(..) => continue,
            };
            let (inst, operands, owner) = (&module[id], module.operands_of(id), open.last().copied());
            self.homes[id] = Some((owner, function));
            match inst.op {
                op if op.owns_construct() => {
                    owners.insert(inst.construct(), id);
                    open.push(id);
                }
                Op::Break | Op::Continue => self.exits.entry(owners[&inst.construct()]).or_default().push(id),
                Op::Yield | Op::BreakIf | Op::Fallthrough => {
                    owner.into_iter().for_each(|it| self.exits.entry(it).or_default().push(id))
                }
                Op::Return | Op::Unreachable => self.functions[function].returns.push(id),
                Op::Store if let Some(root) = self.tracked_root(operands[0]) => {
                    self.watchers.entry(root).or_default().push(id)
                }
                Op::Call => {
                    self.functions[inst.callee()].calls.push(id);
                    let params = module.functions[inst.callee()].params.iter().map(|param| param.inst.into());
                    let roots: SmallVec<[Value; 8]> =
                        operands.iter().filter_map(|&it| self.tracked_root(it)).chain(params).collect();
                    roots.into_iter().for_each(|root| self.watchers.entry(root).or_default().push(id));
                    self.pending.push(id);
                }
                _ if has_effect(module, id, has_volatile) => self.effects.push(id),
                _ => {}
            }
        }
    }

    fn trace(mut self) -> IdVec<InstId, bool> {
        let module = self.module;
        module
            .entry_points
            .iter()
            .map(|entry| entry.function)
            .chain(module.setup)
            .for_each(|root| self.call(root, ALL));
        loop {
            if let Some(id) = self.effects.pop() {
                self.keep(id);
                let function = self.homes[id].map(|(_, function)| &mut self.functions[function]);
                if let Some(function) = function.filter(|function| !function.has_effect) {
                    function.has_effect = true;
                    self.effects.extend(&function.calls);
                }
            } else if let Some(id) = self.pending.pop() {
                self.visit(id);
            } else {
                return self.is_live;
            }
        }
    }

    /// The variable or parameter that a pointer leads into, if all that reads it is known.
    fn tracked_root(&self, pointer: Value) -> Option<Value> {
        let (module, root) = (self.module, self.module.root_of(pointer));
        let is_own = match root.as_inst() {
            Some(id) => matches!(module[id].op, Op::Var | Op::Param) && module[id].ty.space().is_some(),
            None => root.as_global().is_some_and(|id| self.global_needs[id].is_some()),
        };
        (is_own && !module.types.is_opaque(module.type_of(root).pointee())).then_some(root)
    }

    /// Each composite on the way from a variable to a place, with the index into it.
    fn steps(&self, pointer: Value) -> SmallVec<[(Type, u32); 8]> {
        let (module, mut indices, mut at) = (self.module, SmallVec::<[Value; 8]>::new(), pointer);
        while let Some(id) = at.as_inst().filter(|&id| module[id].op == Op::Access) {
            indices.extend(module.operands_of(id)[1..].iter().rev().copied());
            at = module.operands_of(id)[0];
        }
        let mut ty = module.type_of(at).pointee();
        let step = |&index: &Value| {
            let (whole, index) = (ty, module.as_u32(index).unwrap_or(0));
            ty = module.types.part(ty, index).unwrap_or(ty);
            (whole, index)
        };
        indices.iter().rev().map(step).collect()
    }

    fn need_of(&mut self, root: Value) -> Option<&mut Mask> {
        match root.as_inst() {
            Some(id) => Some(&mut self.needs[id]),
            None => self.global_needs[root.as_global()?].as_mut(),
        }
    }

    /// The members of a place that something may read.
    fn need_at(&mut self, pointer: Value) -> Mask {
        let Some(&mut whole) = self.tracked_root(pointer).and_then(|root| self.need_of(root)) else { return ALL };
        self.steps(pointer)
            .into_iter()
            .fold(whole, |mask, (ty, index)| self.leaves.of_part(self.module, ty, index, mask))
    }

    /// Needs a pointer, and these members of what it points to.
    fn read(&mut self, pointer: Value, mask: Mask) {
        pointer.as_inst().into_iter().for_each(|id| self.keep(id));
        if let Some(root) = self.tracked_root(pointer) {
            let mask = self
                .steps(pointer)
                .into_iter()
                .rfold(mask, |mask, (ty, index)| self.leaves.of_whole(self.module, ty, index, mask));
            self.add_need(root, mask);
        }
    }

    fn add_need(&mut self, value: Value, mask: Mask) {
        if let Some(need) = self.need_of(value).filter(|need| mask & !**need != 0) {
            *need |= mask;
            self.pending
                .extend(value.as_inst().into_iter().chain(self.watchers.get(&value).into_iter().flatten().copied()));
        }
    }

    /// Needs these members of an operand. With none, a zero can take its place.
    fn need(&mut self, value: Value, mask: Mask) {
        let ty = self.module.type_of(value);
        if ty.space().is_some() {
            self.read(value, ALL);
        } else if let Some(id) = value.as_inst().filter(|_| mask != 0 || !self.leaves.can_be_zero(self.module, ty)) {
            self.keep(id);
            self.add_need(value, if mask == 0 { ALL } else { mask });
        }
    }

    fn keep(&mut self, id: InstId) {
        if !std::mem::replace(&mut self.is_live[id], true) {
            self.pending.push(id);
        }
    }

    /// Notes that a function runs, and which members of its result are needed.
    fn call(&mut self, function: FunctionId, mask: Mask) {
        let state = &mut self.functions[function];
        if !std::mem::replace(&mut state.is_called, true) || mask & !state.result != 0 {
            state.result |= mask;
            state.returns.iter().for_each(|&id| self.is_live[id] = true);
            self.pending.extend(&state.returns);
        }
    }

    /// Spreads what is needed of an instruction. It is visited again whenever that grows.
    fn visit(&mut self, id: InstId) {
        let Some((owner, function)) = self.homes[id] else { return };
        let (module, need) = (self.module, self.needs[id]);
        let (inst, operands) = (&module[id], module.operands_of(id));
        match inst.op {
            Op::Store => return self.store(id, owner),
            Op::Call => self.pass_arguments(id),
            _ => {}
        }
        if !self.is_live[id] {
            return;
        }
        owner.into_iter().for_each(|owner| self.keep(owner));
        for exit in self.exits.get(&id).into_iter().flatten() {
            self.is_live[*exit] = true;
            self.pending.push(*exit);
        }
        if inst.op == Op::Call {
            return self.call(inst.callee(), need);
        }
        for (position, &operand) in (0..).zip(operands) {
            let mask = match (inst.op, position) {
                (Op::Access | Op::Load, 0) => {
                    self.read(operand, if inst.op == Op::Load { need } else { 0 });
                    continue;
                }
                (Op::Let | Op::Index, 0) => need,
                (Op::Var, _) if self.tracked_root(id.into()).is_some() => need,
                (Op::Return, _) => self.functions[function].result,
                (Op::Yield, _) => {
                    owner.filter(|&owner| module[owner].op != Op::Loop).map_or(ALL, |owner| self.needs[owner])
                }
                (Op::Extract, _) => self.leaves.of_whole(module, module.type_of(operand), inst.immediate, need),
                (Op::Construct, _) => self.leaves.of_part(module, inst.ty, position, need),
                _ => ALL,
            };
            self.need(operand, mask);
        }
    }

    fn store(&mut self, id: InstId, owner: Option<InstId>) {
        let operands = self.module.operands_of(id);
        let need = self.need_at(operands[0]);
        if need == 0 {
            return;
        }
        let is_local = self.module.root_of(operands[0]).as_inst().is_some_and(|root| self.module[root].op == Op::Var);
        if !std::mem::replace(&mut self.is_live[id], true) && !is_local {
            self.effects.push(id);
        }
        owner.into_iter().for_each(|owner| self.keep(owner));
        self.read(operands[0], 0);
        self.need(operands[1], need);
    }

    /// What a caller needs of a place, the callee must store. What the callee needs, a caller that stays must give.
    fn pass_arguments(&mut self, call: InstId) {
        let module = self.module;
        for (param, &argument) in module.functions[module[call].callee()].params.iter().zip(module.operands_of(call)) {
            let is_tracked = self.tracked_root(param.inst.into()).is_some();
            if is_tracked {
                let need = self.need_at(argument);
                self.add_need(param.inst.into(), need);
            }
            match self.needs[param.inst] {
                _ if !self.is_live[call] => {}
                need if is_tracked => self.read(argument, need),
                need => self.need(argument, need),
            }
        }
    }
}
