//! The code of the function being read, as a flat list of steps, and the values that it can see.
//!
//! In SPIR-V a value may be used wherever its block dominates; in the IR, only within its region. A value that is used
//! outside goes through a variable, and a pointer or handle is made again.

use rustc_hash::FxHashMap;
use shadewright_base::{Id, limits};
use shadewright_ir::{ConstructId, Effect, Flags, InstId, Op, Scalar, Space, Type, Value, check_operation};
use smallvec::SmallVec;
use spirv::Word;

use super::Reader;
use super::ids::Slot;
use super::variables::Variable;
use crate::binary::Outcome;

/// The longest way to a handle: an index, its mark, an access, a load, and the combination with a sampler.
const HANDLE_STEPS: usize = 5;

#[derive(Clone, Copy)]
pub(super) enum Step {
    Inst(InstId),
    /// The start of a construct, and of its first region.
    Open(InstId),
    /// The end of one region and the start of the next.
    Next,
    Close(InstId),
    Nothing,
}

#[derive(Default)]
pub(super) struct Code {
    pub(super) is_in_function: bool,
    pub(super) steps: Vec<Step>,
    /// The index of the function's first instruction in the arena.
    pub(super) first: usize,
    /// From `first` on: whether the instruction was made in a region that has ended.
    is_hidden: Vec<bool>,
    /// They are in no step until the function ends.
    pub(super) variables: Vec<Variable>,
    /// The variable that carries each value out of its region.
    pub(super) spills: FxHashMap<InstId, InstId>,
    /// For each switch whose regions were read out of order, their numbers in the right one.
    pub(super) orders: FxHashMap<ConstructId, Vec<usize>>,
}

impl Code {
    pub(super) fn restart(&mut self, first: usize) {
        (self.is_in_function, self.first) = (true, first);
        self.steps.clear();
        self.is_hidden.clear();
        self.variables.clear();
        self.spills.clear();
    }
}

impl Reader<'_> {
    #[inline]
    pub(super) fn type_of(&self, value: Value) -> Type {
        self.module().type_of(value)
    }

    #[inline]
    pub(super) fn op(&mut self, op: Op, ty: Type, operands: &[Value]) -> Outcome<Value> {
        self.op_with(op, ty, operands, 0)
    }

    /// Adds an instruction to the function or, outside one, to the prelude.
    #[inline]
    pub(super) fn op_with(&mut self, op: Op, ty: Type, operands: &[Value], immediate: u32) -> Outcome<Value> {
        let id = self.builder.create(op, ty, operands, immediate);
        ensure!(id.index() < limits::INSTRUCTIONS, "a module has at most {} instructions", limits::INSTRUCTIONS);
        if !self.code.is_in_function {
            return self.specialize(id, operands);
        }
        self.code.steps.push(Step::Inst(id));
        Ok(id.into())
    }

    fn specialize(&mut self, id: InstId, operands: &[Value]) -> Outcome<Value> {
        // The evaluator takes only what is well typed.
        if let Err(message) = check_operation(self.module(), id) {
            fail!("{message}");
        }
        let inst = self.module()[id];
        if inst.op == Op::Insert {
            self.spend(self.module().types.part_count(inst.ty).unwrap_or(0) as usize)?;
        }
        let folded = self.fold(inst.op, inst.ty, operands, inst.immediate);
        let Some(value) = folded else { fail!("`{}` is not supported on specialization constants", inst.op.name()) };
        Ok(value)
    }

    /// The result of a well-typed operation, if it is known before the shader runs.
    pub(super) fn fold(&mut self, op: Op, ty: Type, operands: &[Value], immediate: u32) -> Option<Value> {
        if op.effect() != Effect::Pure || !operands.iter().all(|&operand| self.module().is_specializable(operand)) {
            return None;
        }
        Some(self.builder.emit_with(op, ty, operands, immediate)).filter(|&value| self.module().is_specializable(value))
    }

    /// A scalar or vector as one of the same kind: integers may change their width and signedness, floats their width.
    #[inline]
    pub(super) fn cast(&mut self, value: Value, scalar: Scalar) -> Outcome<Value> {
        let ty = self.type_of(value);
        if ty.component() == Some(scalar) {
            return Ok(value);
        }
        let is_alike = |own: Scalar| (own.is_integer(), own.is_float()) == (scalar.is_integer(), scalar.is_float());
        ensure!(ty.component().is_some_and(is_alike) && !ty.is_matrix(), "an operand or the result has the wrong type");
        let ty = ty.with_component(scalar);
        match self.fold(Op::Convert, ty, &[value], 0) {
            Some(known) => Ok(known),
            None => self.op(Op::Convert, ty, &[value]),
        }
    }

    /// The same integers, read as signed or not.
    #[inline]
    pub(super) fn with_sign(&mut self, value: Value, is_signed: bool) -> Outcome<Value> {
        let scalar = self.type_of(value).component().filter(|scalar| scalar.is_integer());
        let Some(scalar) = scalar else { fail!("an operand is not an integer") };
        self.cast(value, scalar.to_integer(is_signed))
    }

    /// A value as the type that the module gives it.
    #[inline]
    pub(super) fn conform(&mut self, value: Value, ty: Type) -> Outcome<Value> {
        let own = self.type_of(value);
        if own == ty {
            return Ok(value);
        }
        let scalar = ty.component().filter(|&scalar| own.is_numeric() && own.with_component(scalar) == ty);
        let Some(scalar) = scalar else { fail!("an operand or the result has the wrong type") };
        self.cast(value, scalar)
    }

    /// What an id stands for, here. A pointer to physical memory may be a reference or a place.
    #[inline]
    pub(super) fn operand(&mut self, id: Word) -> Outcome<Value> {
        match self.ids.slot(id) {
            Slot::Value(value) => self.visible(value),
            Slot::Phi(variable) => self.read_variable(variable),
            Slot::Variable(at) => Ok(self.add_global(at)?.into()),
            _ => fail!("%{id} is not a value that has been defined"),
        }
    }

    /// An operand that is not taken as a place.
    #[inline]
    pub(super) fn value(&mut self, id: Word) -> Outcome<Value> {
        let value = self.operand(id)?;
        if self.type_of(value).space() == Some(Space::Physical) { self.address_of(id, value) } else { Ok(value) }
    }

    pub(super) fn values<const N: usize>(&mut self, ids: [Word; N]) -> Outcome<[Value; N]> {
        let mut values = [Value::from(InstId::from_index(0)); N];
        for (value, id) in values.iter_mut().zip(ids) {
            *value = self.value(id)?;
        }
        Ok(values)
    }

    pub(super) fn value_list(&mut self, ids: &[Word]) -> Outcome<SmallVec<[Value; 8]>> {
        ids.iter().map(|&id| self.value(id)).collect()
    }

    #[inline]
    pub(super) fn visible(&mut self, value: Value) -> Outcome<Value> {
        self.hidden(value).map_or(Ok(value), |id| self.recover(id, 0))
    }

    #[inline]
    fn hidden(&self, value: Value) -> Option<InstId> {
        value.as_inst().filter(|id| self.code.is_hidden.get(id.index().wrapping_sub(self.code.first)) == Some(&true))
    }

    fn recover(&mut self, id: InstId, depth: usize) -> Outcome<Value> {
        ensure!(depth <= HANDLE_STEPS, "a pointer or handle is made in a way that is not supported");
        let inst = self.module()[id];
        if matches!(inst.op, Op::Var | Op::Param) || inst.flags.contains(Flags::PRELUDE) {
            return Ok(id.into());
        }
        let is_made_again = inst.ty.space().is_some() || self.module().types.is_opaque(inst.ty);
        if is_made_again || (inst.op == Op::Let && inst.flags.contains(Flags::NON_UNIFORM)) {
            let mut operands = self.operands_of(id);
            for operand in &mut operands {
                *operand = self.hidden(*operand).map_or(Ok(*operand), |id| self.recover(id, depth + 1))?;
            }
            let again = self.op_with(inst.op, inst.ty, &operands, inst.immediate)?;
            self.add_flags(again, inst.flags);
            return Ok(again);
        }
        let variable = match self.code.spills.get(&id) {
            Some(&known) => known,
            None => {
                let variable = self.add_variable(inst.ty, None, true);
                let module = &mut *self.builder.module;
                (module.insts[variable].flags, module.origins[variable]) = (inst.flags.precision(), module.origins[id]);
                module.origins[id].name = None;
                self.code.spills.insert(id, variable);
                variable
            }
        };
        self.read_variable(variable)
    }

    fn read_variable(&mut self, variable: InstId) -> Outcome<Value> {
        let inst = self.module()[variable];
        let value = self.op(Op::Load, inst.ty.pointee(), &[variable.into()])?;
        self.add_flags(value, inst.flags.precision());
        Ok(value)
    }

    /// Ends a region, which holds the instructions that were made from `start` on.
    pub(super) fn hide_from(&mut self, start: InstId) {
        let (first, end) = (self.code.first, self.module().insts.len());
        self.code.is_hidden.resize(end - first, false);
        self.code.is_hidden[start.index() - first..].fill(true);
    }

    pub(super) fn add_flags(&mut self, value: Value, flags: Flags) {
        if let Some(id) = value.as_inst() {
            self.builder.module.insts[id].flags |= flags;
        }
    }

    pub(super) fn operands_of(&self, id: InstId) -> SmallVec<[Value; 8]> {
        SmallVec::from_slice(self.module().operands_of(id))
    }

    /// The instruction that gives a value, if it is this operation.
    #[inline]
    pub(super) fn made_by(&self, value: Value, op: Op) -> Option<InstId> {
        // Nothing is verified yet, so the operands that callers look at may be missing.
        let is_whole = |id: InstId| op == Op::Param || !self.module()[id].operands.is_empty();
        value.as_inst().filter(|&id| self.module()[id].op == op && is_whole(id))
    }
}
