//! Reads a function: finds its blocks, and reads each as the control flow comes to it.

use shadewright_base::Id;
use shadewright_ir::{FunctionId, Op, Type};
use smallvec::SmallVec;
use spirv::{Op as Spv, Word};

use super::Reader;
use super::control::{Block, BlockId};
use super::ids::Slot;
use super::phis::Phi;
use crate::binary::{Instruction, Outcome};

impl Reader<'_> {
    /// The list grows as calls are met.
    pub(super) fn functions(&mut self) -> Outcome {
        let mut index = 0;
        while let Some((start, end, signature)) = self.calls.instances.get(index).cloned() {
            let function = FunctionId::from_index(index);
            self.code.restart(self.module().insts.len());
            self.flow.restart(function);
            let parameters = self.find_blocks(start, end)?;
            self.enter(self.binary.at(start));
            ensure!(!self.flow.blocks.is_empty(), "the function has no body; link the module first");
            self.bind_parameters(function, &signature, &parameters)?;
            self.store_first_values(function)?;
            self.read_blocks()?;
            self.builder.module.functions[function].body = self.build_regions();
            self.ids.forget_locals();
            index += 1;
        }
        Ok(())
    }

    fn store_first_values(&mut self, function: FunctionId) -> Outcome {
        // The functions of entry points come first.
        if function.index() < self.module().entry_points.len() {
            for (_, output, value) in self.calls.first_values.clone().into_iter().filter(|it| it.0 == function) {
                self.store(output.into(), value)?;
            }
        }
        Ok(())
    }

    /// Returns the ids of the parameters.
    fn find_blocks(&mut self, start: u32, end: u32) -> Outcome<SmallVec<[Word; 8]>> {
        let (mut parameters, mut open) = (SmallVec::new(), None::<Block>);
        for instruction in self.binary.from(start).skip(1).take_while(|instruction| instruction.at < end) {
            self.at = instruction.at;
            match (instruction.op, &mut open) {
                (Spv::Label, None) => {
                    let label = instruction.operands.word(0)?;
                    self.define(label, Slot::Block(self.flow.blocks.len() as u32))?;
                    open = Some(Block::new(label, instruction.end(), self.flow.phis.len()));
                }
                (Spv::Label, Some(_)) => fail!("the block before this one has no terminator"),
                (Spv::FunctionParameter, None) => parameters.push(instruction.operands.word(1)?),
                (Spv::Line | Spv::NoLine | Spv::ExtInst | Spv::Nop, None) => {}
                (_, None) => fail!("this instruction is in no block"),
                (Spv::Phi, Some(block)) => {
                    self.flow.phis.push(Phi::new(instruction.at));
                    block.phis.end += 1;
                }
                (Spv::SelectionMerge | Spv::LoopMerge, Some(block)) => block.merge = Some(instruction.at),
                (op, Some(block)) if is_terminator(op) => {
                    block.terminator = instruction.at;
                    self.flow.blocks.push(block.clone());
                    open = None;
                }
                _ => {}
            }
        }
        ensure!(open.is_none(), "the last block of the function has no terminator");
        Ok(parameters)
    }

    /// Reads a block, and gives the one that follows it in the same region or starts a new one.
    pub(super) fn read_block(&mut self, id: BlockId) -> Outcome<Option<BlockId>> {
        let Block { label, start, terminator, merge, is_read, .. } = self.flow.blocks[id];
        ensure!(!is_read, "the control flow is not structured: the block %{label} is reached in two ways");
        (self.flow.blocks[id].is_read, self.flow.current) = (true, id);
        let merge = merge.map(|at| self.binary.at(at));
        if let Some(merge) = merge.filter(|merge| merge.op == Spv::LoopMerge) {
            self.enter(merge);
            self.open_loop(merge.operands)?;
        }
        for instruction in self.binary.from(start).take_while(|instruction| instruction.at < terminator) {
            self.instruction(instruction)?;
        }
        let terminator = self.binary.at(terminator);
        self.enter(terminator);
        let (selection, operands) = (merge.filter(|merge| merge.op == Spv::SelectionMerge), terminator.operands);
        match (terminator.op, selection.map(|merge| merge.operands)) {
            (Spv::Branch, _) => self.branch(self.block_at(operands.word(0)?)?),
            (Spv::BranchConditional, merge) => self.conditional(operands, merge),
            (Spv::Switch, Some(merge)) => self.open_switch(operands, merge),
            (Spv::Switch, None) => fail!("the control flow is not structured: the switch has no merge block"),
            _ => self.leave_function(terminator).map(|()| None),
        }
    }

    fn leave_function(&mut self, Instruction { op, operands, .. }: Instruction<'_>) -> Outcome {
        let op = match op {
            Spv::ReturnValue => {
                let value = self.value(operands.word(0)?)?;
                return self.op(Op::Return, Type::VOID, &[value]).map(drop);
            }
            Spv::EmitMeshTasksEXT => return self.emit_mesh_tasks(operands),
            // Running off the end says as much.
            Spv::Return if self.flow.is_at_top() => return Ok(()),
            Spv::Unreachable if self.flow.is_in_continuing() => return Ok(()),
            Spv::Return => Op::Return,
            Spv::Kill => Op::Discard,
            Spv::TerminateInvocation => Op::Terminate,
            Spv::IgnoreIntersectionKHR => Op::IgnoreIntersection,
            Spv::TerminateRayKHR => Op::TerminateRay,
            _ => Op::Unreachable,
        };
        self.op(op, Type::VOID, &[]).map(drop)
    }
}

fn is_terminator(op: Spv) -> bool {
    use Spv::*;
    let leaves_shader = matches!(op, Kill | TerminateInvocation | IgnoreIntersectionKHR | TerminateRayKHR);
    leaves_shader
        || matches!(op, Branch | BranchConditional | Switch | Return | ReturnValue | Unreachable | EmitMeshTasksEXT)
}
