//! The functions that invocations run together: derivatives, barriers, and those of subgroups.

use shadewright_ir::{Op, Scalar, Stage, Type, scope, semantics};
use smallvec::SmallVec;

use crate::language::{AddressSpace, Extensions, Signature};
use crate::read::lower::Lowerer;
use crate::read::lower::aliasing::Effects;
use crate::read::lower::expr::{Call, Operand, Phase, Place};
use crate::read::syntax::tree::Level;
use crate::read::types::{Kind, Ty};
use crate::read::uniformity::{Collective, Role};

impl Lowerer<'_> {
    /// Records what an instruction asks of the control flow, and of the stage.
    pub(super) fn collective(&mut self, role: Role, call: &Call<'_>, result: Operand) -> Option<Operand> {
        let (level, barred): (_, &[Stage]) = match role {
            Role::Derivative => (call.filters.derivative, &[Stage::Vertex, Stage::Compute]),
            Role::Subgroup => (call.filters.subgroup, &[Stage::Vertex]),
            Role::Barrier | Role::UniformLoad => (Level::Error, &[Stage::Vertex, Stage::Fragment]),
            Role::Varying | Role::Override => (Level::Off, &[]),
        };
        self.bar_stages(barred, self.span(call.name));
        self.collectives.insert(result.value.as_inst()?, Collective { role, name: self.callee_symbol(call), level });
        Some(result)
    }

    pub(super) fn derivative(&mut self, op: Op, call: &Call<'_>, operands: &mut [Operand]) -> Option<Operand> {
        let ty = self.overload(&Signature::DERIVATIVE, call, operands)?;
        if ty.component() != Some(Scalar::F32) {
            return self.no_overload(call, operands);
        }
        let result = self.run(op, ty, &[operands[0].value], 0);
        self.collective(Role::Derivative, call, result)
    }

    pub(super) fn subgroup(
        &mut self,
        op: Op,
        immediate: u32,
        signature: &Signature,
        call: &Call<'_>,
        operands: &mut [Operand],
    ) -> Option<Operand> {
        self.require(Extensions::SUBGROUPS, self.span(call.name))?;
        let ty = self.overload(signature, call, operands)?;
        if let [_, id] = operands {
            if matches!(op, Op::SubgroupBroadcast | Op::QuadBroadcast) {
                self.check_phase(*id, Phase::Const, self.span(call.arguments[1]), "the invocation")?;
            }
            self.check_range(call, 1, *id, 0..=if op == Op::QuadBroadcast { 3 } else { 127 })?;
            *id = self.cast(*id, Scalar::U32)?;
        }
        let values: SmallVec<[_; 2]> = operands.iter().map(|operand| operand.value).collect();
        let result = self.run(op, ty, &values, immediate);
        self.collective(Role::Subgroup, call, result)
    }

    fn wait(&mut self, memory: u32) -> Operand {
        let operands = [scope::WORKGROUP, scope::WORKGROUP, semantics::ACQUIRE_RELEASE | memory];
        let operands = operands.map(|number| self.builder.u32(number));
        self.run(Op::ControlBarrier, Ty::VOID, &operands, 0)
    }

    pub(super) fn barrier(&mut self, memory: u32, call: &Call<'_>) -> Option<Operand> {
        self.count_arguments(call, 0)?;
        self.ordered_memory |= memory;
        let barrier = self.wait(memory);
        self.collective(Role::Barrier, call, barrier)
    }

    pub(super) fn uniform_load(&mut self, call: &Call<'_>, operands: &[Operand]) -> Option<Operand> {
        self.count_arguments(call, 1)?;
        let pointer = self.types.as_pointer(operands[0].ty).filter(|pointer| pointer.space == AddressSpace::Workgroup);
        let pointer = pointer.or_else(|| self.no_overload(call, operands))?;
        self.wait(semantics::WORKGROUP);
        let result = match self.types.kind(pointer.store) {
            Some(Kind::Atomic(scalar)) => {
                self.touch(operands[0].value, Effects::READS);
                let operands = [operands[0].value, self.builder.u32(scope::DEVICE), self.builder.u32(0)];
                self.run(Op::AtomicLoad, Type::scalar(scalar), &operands, 0)
            }
            _ => self.load(Place::at(operands[0].value, pointer), call.span)?,
        };
        self.wait(semantics::WORKGROUP);
        self.collective(Role::UniformLoad, call, result)
    }
}
