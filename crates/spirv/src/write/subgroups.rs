//! Operations across a subgroup or a quad.

use shadewright_ir::{Inst, Op, Scalar, Scan, Type, Value, scope};
use spirv::{Capability, GroupOperation, Op as Spv, Word};

use super::Writer;
use super::arithmetic::by_kind;
use super::constants::scalar_of;
use crate::spelling::group_operation;

impl Writer<'_> {
    pub(super) fn subgroup_operation(&mut self, inst: &Inst, operands: &[Value]) -> Word {
        let module = self.module;
        let first = operands.first().map_or(Type::VOID, |&operand| module.type_of(operand));
        if !self.is_at_least(3)
            && let Some((opcode, capability)) = extension_opcode(inst.op, first)
        {
            self.require(capability);
            return self.emit_direct(opcode, inst.ty, operands);
        }
        // Before 1.5, the invocation to broadcast from must be a constant.
        let is_dynamic = !self.is_at_least(5) && operands.get(1).is_some_and(|&id| !module.is_specializable(id));
        let op = if inst.op == Op::SubgroupBroadcast && is_dynamic { Op::SubgroupShuffle } else { inst.op };
        let (opcode, mut capability) = core_opcode(op, scalar_of(first));
        let has_scan = capability == Capability::GroupNonUniformArithmetic || op == Op::SubgroupBallotCount;
        let scan = has_scan.then(|| group_operation(Scan::ALL[inst.immediate as usize]));
        if scan == Some(GroupOperation::ClusteredReduce) {
            capability = Capability::GroupNonUniformClustered;
        }
        self.require(Capability::GroupNonUniform);
        self.require(capability);
        match op {
            Op::QuadAll | Op::QuadAny => return self.emit_direct(opcode, inst.ty, operands),
            Op::QuadBroadcast if is_dynamic => return self.dynamic_quad_broadcast(inst.ty, operands),
            _ => {}
        }
        let (ty, subgroup, mark) = (self.ty(inst.ty), self.u32(scope::SUBGROUP), self.operands.len());
        self.operands.push(subgroup);
        self.operands.extend(scan.map(|scan| scan as Word));
        self.gather(operands);
        if op == Op::QuadSwap {
            let direction = self.u32(inst.immediate);
            self.operands.push(direction);
        }
        self.emit_gathered(opcode, ty, mark)
    }

    /// Broadcasts from each of the four invocations, and picks one.
    fn dynamic_quad_broadcast(&mut self, ty: Type, operands: &[Value]) -> Word {
        let (subgroup, value, wanted) = (self.u32(scope::SUBGROUP), self.value(operands[0]), self.value(operands[1]));
        let mut result = 0;
        for lane in 0..4 {
            let index = self.u32(lane);
            let candidate = self.emit(Spv::GroupNonUniformQuadBroadcast, ty, &[subgroup, value, index]);
            result = if lane == 0 {
                candidate
            } else {
                let is_wanted = self.emit(Spv::IEqual, Type::BOOL, &[wanted, index]);
                self.select(ty, Type::BOOL, [is_wanted, candidate, result])
            };
        }
        result
    }
}

/// What the extensions that came before SPIR-V 1.3 can say.
fn extension_opcode(op: Op, operand: Type) -> Option<(Spv, Capability)> {
    Some(match op {
        Op::SubgroupAll => (Spv::SubgroupAllKHR, Capability::SubgroupVoteKHR),
        Op::SubgroupAny => (Spv::SubgroupAnyKHR, Capability::SubgroupVoteKHR),
        Op::SubgroupAllEqual if operand == Type::BOOL => (Spv::SubgroupAllEqualKHR, Capability::SubgroupVoteKHR),
        Op::SubgroupBallot => (Spv::SubgroupBallotKHR, Capability::SubgroupBallotKHR),
        Op::SubgroupBroadcast => (Spv::SubgroupReadInvocationKHR, Capability::SubgroupBallotKHR),
        Op::SubgroupBroadcastFirst => (Spv::SubgroupFirstInvocationKHR, Capability::SubgroupBallotKHR),
        _ => return None,
    })
}

fn core_opcode(op: Op, scalar: Scalar) -> (Spv, Capability) {
    use spirv::Capability::{
        GroupNonUniformArithmetic as Arithmetic, GroupNonUniformBallot as Ballot, GroupNonUniformQuad as Quad,
        GroupNonUniformShuffle as Shuffle, GroupNonUniformShuffleRelative as Relative, GroupNonUniformVote as Vote,
    };
    let number = |float, signed, unsigned| (by_kind(scalar, float, signed, unsigned), Arithmetic);
    let bits = |logical, bitwise| (if scalar == Scalar::Bool { logical } else { bitwise }, Arithmetic);
    match op {
        Op::SubgroupAll => (Spv::GroupNonUniformAll, Vote),
        Op::SubgroupAny => (Spv::GroupNonUniformAny, Vote),
        Op::SubgroupAllEqual => (Spv::GroupNonUniformAllEqual, Vote),
        Op::SubgroupBroadcast => (Spv::GroupNonUniformBroadcast, Ballot),
        Op::SubgroupBroadcastFirst => (Spv::GroupNonUniformBroadcastFirst, Ballot),
        Op::SubgroupBallot => (Spv::GroupNonUniformBallot, Ballot),
        Op::SubgroupInverseBallot => (Spv::GroupNonUniformInverseBallot, Ballot),
        Op::SubgroupBallotBit => (Spv::GroupNonUniformBallotBitExtract, Ballot),
        Op::SubgroupBallotCount => (Spv::GroupNonUniformBallotBitCount, Ballot),
        Op::SubgroupBallotLsb => (Spv::GroupNonUniformBallotFindLSB, Ballot),
        Op::SubgroupBallotMsb => (Spv::GroupNonUniformBallotFindMSB, Ballot),
        Op::SubgroupShuffle => (Spv::GroupNonUniformShuffle, Shuffle),
        Op::SubgroupShuffleXor => (Spv::GroupNonUniformShuffleXor, Shuffle),
        Op::SubgroupShuffleUp => (Spv::GroupNonUniformShuffleUp, Relative),
        Op::SubgroupShuffleDown => (Spv::GroupNonUniformShuffleDown, Relative),
        Op::SubgroupRotate | Op::SubgroupClusteredRotate => {
            (Spv::GroupNonUniformRotateKHR, Capability::GroupNonUniformRotateKHR)
        }
        Op::SubgroupAdd => number(Spv::GroupNonUniformFAdd, Spv::GroupNonUniformIAdd, Spv::GroupNonUniformIAdd),
        Op::SubgroupMul => number(Spv::GroupNonUniformFMul, Spv::GroupNonUniformIMul, Spv::GroupNonUniformIMul),
        Op::SubgroupMin => number(Spv::GroupNonUniformFMin, Spv::GroupNonUniformSMin, Spv::GroupNonUniformUMin),
        Op::SubgroupMax => number(Spv::GroupNonUniformFMax, Spv::GroupNonUniformSMax, Spv::GroupNonUniformUMax),
        Op::SubgroupAnd => bits(Spv::GroupNonUniformLogicalAnd, Spv::GroupNonUniformBitwiseAnd),
        Op::SubgroupOr => bits(Spv::GroupNonUniformLogicalOr, Spv::GroupNonUniformBitwiseOr),
        Op::SubgroupXor => bits(Spv::GroupNonUniformLogicalXor, Spv::GroupNonUniformBitwiseXor),
        Op::QuadBroadcast => (Spv::GroupNonUniformQuadBroadcast, Quad),
        Op::QuadSwap => (Spv::GroupNonUniformQuadSwap, Quad),
        Op::QuadAll => (Spv::GroupNonUniformQuadAllKHR, Capability::QuadControlKHR),
        Op::QuadAny => (Spv::GroupNonUniformQuadAnyKHR, Capability::QuadControlKHR),
        _ => (Spv::GroupNonUniformElect, Capability::GroupNonUniform),
    }
}
