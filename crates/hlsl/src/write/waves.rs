//! Subgroup operations, which HLSL calls wave intrinsics.

use shadewright_ir::{InstId, Op, Scalar, Scan, Value};
use shadewright_print::Printer;
use shadewright_print::c::{Expressions, Precedence};

use super::Writer;

pub(super) fn is_wave_operation(op: Op) -> bool {
    (Op::SubgroupElect..=Op::QuadAny).contains(&op)
}

impl Writer<'_> {
    pub(super) fn wave_operation(&mut self, id: InstId) {
        use Op::*;
        let (inst, operands) = (&self.module[id], self.module.operands_of(id));
        self.require(6, 0, "a subgroup operation");
        let scan = Scan::ALL.get(inst.immediate as usize).copied();
        let name = match (inst.op, scan) {
            (SubgroupElect, _) => "WaveIsFirstLane",
            (SubgroupAll, _) => "WaveActiveAllTrue",
            (SubgroupAny, _) => "WaveActiveAnyTrue",
            (SubgroupAllEqual, _) if self.module.type_of(operands[0]).is_scalar() => "WaveActiveAllEqual",
            (SubgroupAllEqual, _) => return self.call("all", |this| this.intrinsic("WaveActiveAllEqual", operands)),
            (SubgroupBroadcast | SubgroupShuffle, _) => "WaveReadLaneAt",
            (SubgroupBroadcastFirst, _) => "WaveReadLaneFirst",
            (SubgroupBallot, _) => "WaveActiveBallot",
            (SubgroupShuffleXor, _) => return self.read_relative_lane(" ^ ", operands),
            (SubgroupShuffleUp, _) => return self.read_relative_lane(" - ", operands),
            (SubgroupShuffleDown, _) => return self.read_relative_lane(" + ", operands),
            (SubgroupAdd, Some(Scan::Reduce)) => "WaveActiveSum",
            (SubgroupAdd, Some(Scan::Exclusive)) => "WavePrefixSum",
            (SubgroupMul, Some(Scan::Reduce)) => "WaveActiveProduct",
            (SubgroupMul, Some(Scan::Exclusive)) => "WavePrefixProduct",
            (SubgroupMin, Some(Scan::Reduce)) => "WaveActiveMin",
            (SubgroupMax, Some(Scan::Reduce)) => "WaveActiveMax",
            (SubgroupAnd, Some(Scan::Reduce)) => return self.reduce_bits("WaveActiveBitAnd", operands[0]),
            (SubgroupOr, Some(Scan::Reduce)) => return self.reduce_bits("WaveActiveBitOr", operands[0]),
            (SubgroupXor, Some(Scan::Reduce)) => return self.reduce_bits("WaveActiveBitXor", operands[0]),
            (SubgroupAnd | SubgroupOr | SubgroupXor, Some(Scan::Exclusive)) => {
                return self.scan_bits(inst.op, operands[0]);
            }
            (QuadBroadcast, _) => "QuadReadLaneAt",
            (QuadSwap, _) => {
                ["QuadReadAcrossX", "QuadReadAcrossY", "QuadReadAcrossDiagonal"][inst.immediate as usize % 3]
            }
            (SubgroupClusteredRotate, _) | (_, Some(Scan::Clustered)) => {
                return self.error("HLSL has no operations on clusters of a subgroup");
            }
            _ => return self.error("HLSL cannot scan a subgroup for its least or greatest value"),
        };
        self.intrinsic(name, operands);
    }

    fn read_relative_lane(&mut self, operator: &str, operands: &[Value]) {
        self.call("WaveReadLaneAt", |this| {
            this.argument(operands[0]);
            this.put(", ");
            this.intrinsic("WaveGetLaneIndex", &[]);
            this.put(operator);
            this.value(operands[1], Precedence::Prefix);
        });
    }

    fn scan_bits(&mut self, op: Op, value: Value) {
        self.require(6, 5, "a scan of a subgroup's bits");
        let name = match op {
            Op::SubgroupAnd => "WaveMultiPrefixBitAnd",
            Op::SubgroupOr => "WaveMultiPrefixBitOr",
            _ => "WaveMultiPrefixBitXor",
        };
        self.call(name, |this| {
            this.argument(value);
            this.put(", ");
            this.call("WaveActiveBallot", |this| this.put("true"));
        });
    }

    /// These take only unsigned numbers.
    fn reduce_bits(&mut self, name: &str, value: Value) {
        let ty = self.module.type_of(value);
        let unsigned = ty.component().map_or(Scalar::U32, |scalar| scalar.to_integer(false));
        self.converted(ty.with_component(unsigned), ty, |this| {
            this.call(name, |this| this.argument_as(unsigned, value))
        });
    }
}
