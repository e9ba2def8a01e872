//! A phi becomes a variable: each branch to its block stores a value, and each use loads it. Nothing else stores there,
//! so a load finds the right value wherever it stands.

use shadewright_ir::{ConstKind, Flags, InstId, Op, Type, Value};
use smallvec::SmallVec;
use spirv::{Op as Spv, Word};

use super::Reader;
use super::code::Step;
use super::control::BlockId;
use super::ids::Slot;
use crate::binary::{Operands, Outcome};

#[derive(Clone, Copy)]
pub(super) struct Phi {
    at: u32,
    /// Where the search for a block starts. Branches mostly come in the order in which they are listed.
    next: usize,
}

impl Phi {
    pub(super) fn new(at: u32) -> Self {
        Self { at, next: 0 }
    }
}

/// Stores that take effect all at once: each a variable and its value.
type Moves = SmallVec<[(InstId, Value); 4]>;

impl Reader<'_> {
    /// A phi at the start of its block. With one way in, it is just another name.
    pub(super) fn phi(&mut self, operands: Operands<'_>) -> Outcome {
        match *operands.0 {
            [_, id, value, _] => {
                let value = self.operand(value)?;
                self.ids.entry(id)?.ty = operands.word(0)?;
                self.define(id, Slot::Value(value))
            }
            _ => Ok(()),
        }
    }

    /// Gives the phis of `target` their values for a branch from the current block.
    pub(super) fn store_phis(&mut self, target: BlockId) -> Outcome {
        let moves = self.moves(target)?;
        self.perform(&moves)
    }

    /// As [`store_phis`](Self::store_phis), at the end of a loop's body. If a phi counts the rounds, its step goes into
    /// the continuing region, which this then starts. Tells whether it has.
    pub(super) fn store_phis_and_count(&mut self, header: BlockId, owner: InstId) -> Outcome<bool> {
        let mut moves = self.moves(header)?;
        let counts = |&(variable, value): &(InstId, Value)| self.is_step_of(variable, value, owner);
        let counter = moves.iter().position(counts).map(|position| moves.remove(position));
        self.perform(&moves)?;
        let Some((variable, Some(step))) = counter.map(|(variable, value)| (variable, value.as_inst())) else {
            return Ok(false);
        };
        self.code.steps.push(Step::Next);
        let (inst, amount) = (self.module()[step], self.module().operands_of(step)[1]);
        self.builder.span = self.module().origins[step].span;
        let old = self.op(Op::Load, inst.ty, &[variable.into()])?;
        let new = self.op(inst.op, inst.ty, &[old, amount])?;
        self.add_flags(new, inst.flags);
        self.perform(&[(variable, new)]).map(|()| true)
    }

    /// Whether the value is the variable's own, plus or minus something from before the loop.
    fn is_step_of(&self, variable: InstId, value: Value, owner: InstId) -> bool {
        let module = self.module();
        let Some(step) = self.made_by(value, Op::Add).or(self.made_by(value, Op::Sub)) else { return false };
        let &[old, amount] = module.operands_of(step) else { return false };
        self.made_by(old, Op::Load).is_some_and(|load| module.operands_of(load) == [variable.into()])
            && amount.as_inst().is_none_or(|id| id < owner)
    }

    fn moves(&mut self, target: BlockId) -> Outcome<Moves> {
        let (branch, from) = (self.at, self.flow.blocks[self.flow.current].label);
        let mut moves = Moves::new();
        for index in self.flow.blocks[target].phis.clone() {
            let Phi { at, next } = self.flow.phis[index];
            self.at = at;
            let operands = self.binary.at(at).operands;
            let ([ty, id], incoming) = (operands.first()?, operands.skip(2).0.as_chunks::<2>().0);
            let Some(position) = (next..incoming.len()).chain(0..next).find(|&it| incoming[it][1] == from) else {
                fail!("there is no value for the branch from %{from}");
            };
            self.spend((position + incoming.len() - next) % incoming.len() / 64)?;
            self.flow.phis[index].next = position + 1;
            if incoming.len() == 1 {
                continue;
            }
            let (variable, source) = (self.phi_variable(ty, id, target)?, incoming[position][0]);
            if source != id {
                let value = self.value(source)?;
                let constant = self.module().as_const(value).map(|constant| self.module().constants.kind(constant));
                moves.extend((constant != Some(ConstKind::Undefined)).then_some((variable, value)));
            }
        }
        self.at = branch;
        Ok(moves)
    }

    fn phi_variable(&mut self, ty: Word, id: Word, block: BlockId) -> Outcome<InstId> {
        if let Slot::Phi(variable) = self.ids.slot(id) {
            return Ok(variable);
        }
        let ty = self.ty(ty)?;
        let is_header = self.flow.blocks[block].merge.is_some_and(|at| self.binary.at(at).op == Spv::LoopMerge);
        let variable = self.add_variable(ty, None, !is_header);
        self.describe(variable, id);
        self.define(id, Slot::Phi(variable)).map(|()| variable)
    }

    fn perform(&mut self, moves: &[(InstId, Value)]) -> Outcome {
        moves
            .iter()
            .try_for_each(|&(variable, value)| self.op(Op::Store, Type::VOID, &[variable.into(), value]).map(drop))
    }

    /// If the two regions of an `if` end, at these steps, by giving the one phi of `merge` its only two values, makes
    /// them yield those instead. This is how `?:`, `&&` and `||` come back.
    pub(super) fn yield_phi(&mut self, owner: InstId, merge: BlockId, ends: [usize; 2]) -> Outcome {
        let &[Phi { at, .. }] = &self.flow.phis[self.flow.blocks[merge].phis.clone()] else { return Ok(()) };
        let &[_, id, _, _, _, _] = self.binary.at(at).operands.0 else { return Ok(()) };
        let Slot::Phi(variable) = self.ids.slot(id) else { return Ok(()) };
        let stored = ends.map(|end| match self.code.steps[end] {
            Step::Inst(store) if self.module()[store].op == Op::Store => match *self.module().operands_of(store) {
                [place, value] if place == variable.into() => Some(value),
                _ => None,
            },
            _ => None,
        });
        let [Some(first), Some(second)] = stored else { return Ok(()) };
        let condition = self.module().operands_of(owner)[0];
        for (end, value, holds) in [(ends[0], first, true), (ends[1], second, false)] {
            let value = if value == condition { self.builder.bool(holds) } else { value };
            self.code.steps[end] = Step::Inst(self.builder.create(Op::Yield, Type::VOID, &[value], 0));
        }
        let module = &mut *self.builder.module;
        (module.insts[owner].ty, module.insts[owner].flags) =
            (module[variable].ty.pointee(), module[variable].flags & Flags::MEDIUMP);
        module.origins[owner].name = module.origins[variable].name;
        self.ids.entry(id)?.slot = Slot::Value(owner.into());
        Ok(())
    }
}
