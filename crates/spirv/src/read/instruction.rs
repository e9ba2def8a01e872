//! Sends each instruction of a block to the code that reads its kind, and names and decorates the result.

use shadewright_ir::{Flags, InstId, Op, Type, Value};
use spirv::{Op as Spv, Word};

use super::Reader;
use super::ids::Slot;
use super::operations;
use crate::binary::{Instruction, Operands, Outcome};

impl Reader<'_> {
    #[inline]
    pub(super) fn instruction(&mut self, instruction: Instruction<'_>) -> Outcome {
        let Instruction { op, operands, .. } = instruction;
        match op {
            Spv::Line | Spv::NoLine | Spv::SelectionMerge | Spv::LoopMerge => return Ok(()),
            Spv::ExtInst | Spv::ExtInstWithForwardRefsKHR if self.is_ignored(operands.word(2)?) => return Ok(()),
            _ => self.enter(instruction),
        }
        match op {
            Spv::Store => self.store_instruction(operands),
            Spv::AccessChain
            | Spv::InBoundsAccessChain
            | Spv::PtrAccessChain
            | Spv::ImageTexelPointer
            | Spv::CopyObject => self.pointer_instruction(op, operands),
            Spv::Variable => self.local_variable(operands),
            Spv::Phi => self.phi(operands),
            Spv::Undef => {
                let slot = self.undefined(operands.word(0)?)?;
                self.define(operands.word(1)?, slot)
            }
            Spv::CopyMemory => self.copy_memory(operands),
            Spv::ImageWrite => self.image_write(operands),
            Spv::AtomicStore => self.atomic(op, Type::VOID, operands).map(drop),
            Spv::EmitStreamVertex | Spv::EndStreamPrimitive => {
                let op = if op == Spv::EmitStreamVertex { Op::EmitVertex } else { Op::EndPrimitive };
                self.op_with(op, Type::VOID, &[], self.constant_u32(operands.word(0)?)?).map(drop)
            }
            Spv::ControlBarrier | Spv::MemoryBarrier => self.barrier(op, operands),
            Spv::Nop => self.no_operation(instruction),
            _ if let Some(op) = operations::statement(op) => {
                self.typed((op, operations::Sign::Any), Type::VOID, operands.0, 0).map(drop)
            }
            _ => self.value_instruction(op, operands),
        }
    }

    fn value_instruction(&mut self, op: Spv, operands: Operands<'_>) -> Outcome {
        let ([ty, id], operands) = (operands.first()?, operands.skip(2));
        let (ty, first_new) = (self.ty(ty)?, self.module().insts.next_id());
        let is_non_uniform = self.ids.get(id).flags.contains(Flags::NON_UNIFORM);
        let mut value = match op {
            Spv::Load => self.load_instruction(ty, operands, is_non_uniform)?,
            Spv::ArrayLength => {
                let block = self.pointer(operands.word(0)?)?;
                self.op(Op::ArrayLength, Type::U32, &[block])?
            }
            Spv::FunctionCall => self.call(operands)?,
            Spv::ExtInst => self.extended(ty, operands)?,
            _ => self.operation(op, ty, operands)?,
        };
        let is_new =
            |module: &shadewright_ir::Module, id: InstId| id >= first_new && !module.is_specializable(id.into());
        if self.type_of(value) != ty && !self.module().types.is_opaque(ty) {
            if value.as_inst().is_some_and(|inst| is_new(self.module(), inst)) {
                self.add_flags(value, self.ids.get(id).flags - Flags::NON_UNIFORM);
            }
            value = self.conform(value, ty)?;
        } else if is_non_uniform && op == Spv::SampledImage {
            value = self.non_uniform(value)?;
        }
        if let Some(inst) = value.as_inst().filter(|&inst| is_new(self.module(), inst)) {
            self.describe(inst, id);
        }
        self.define(id, if ty == Type::VOID { Slot::Other } else { Slot::Value(value) })
    }

    fn operation(&mut self, op: Spv, ty: Type, operands: Operands<'_>) -> Outcome<Value> {
        if let Some(row) = operations::core(op) {
            return self.typed(row, ty, operands.0, 0);
        }
        if let Some(value) = self.image_operation(op, ty, operands)? {
            return Ok(value);
        }
        match self.synchronizing(op, ty, operands)? {
            Some(value) => Ok(value),
            None => self.pure(op, ty, operands),
        }
    }

    /// Gives an instruction the name and the flags of an id.
    #[inline]
    pub(super) fn describe(&mut self, inst: InstId, id: Word) {
        self.builder.module.insts[inst].flags |= self.ids.get(id).flags - Flags::NON_UNIFORM;
        self.builder.module.origins[inst].name = self.name_of(id);
    }

    fn local_variable(&mut self, operands: Operands<'_>) -> Outcome {
        let [pointer, id] = operands.first()?;
        let ty = self.ty(self.pointee(pointer)?)?;
        let initializer = operands.get(3).map(|value| self.constant(value)).transpose()?;
        let variable = self.add_variable(ty, initializer, false);
        self.describe(variable, id);
        self.define(id, Slot::Value(variable.into()))
    }
}
