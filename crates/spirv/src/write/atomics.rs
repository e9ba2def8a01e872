//! Atomic operations and barriers.

use shadewright_ir::{CounterOp, Inst, Memory, Op, Scalar, Type, Value, scope, semantics};
use spirv::{Capability, Op as Spv, Word};

use super::Writer;
use super::constants::scalar_of;
use super::features::NEVER;
use crate::spelling::counter_opcode;

impl Writer<'_> {
    pub(super) fn atomic(&mut self, inst: &Inst, operands: &[Value]) -> Word {
        let place = self.place(operands[0]);
        let opcode = self.atomic_opcode(inst.op, scalar_of(place.ty));
        let value_count = match inst.op {
            Op::AtomicLoad => 0,
            Op::AtomicCompareExchange => 2,
            _ => 1,
        };
        let (values, ordering) = operands[1..].split_at(value_count);
        let is_volatile = self.module.vulkan_memory_model && place.memory.contains(Memory::VOLATILE);
        let mark = self.gather(&operands[..1]);
        self.gather_ordering(ordering, if is_volatile { semantics::VOLATILE } else { 0 });
        // The new value comes before the one to compare with.
        values.iter().rev().for_each(|&value| _ = self.gather(&[value]));
        if inst.ty == Type::VOID {
            self.perform_gathered(opcode, mark);
            return 0;
        }
        let ty = self.ty(inst.ty);
        self.emit_gathered(opcode, ty, mark)
    }

    /// An operation on one of OpenGL's atomic counters.
    pub(super) fn counter(&mut self, op: CounterOp, operands: &[Value]) -> Word {
        if op.data_count() > 0 {
            self.require(Capability::AtomicStorageOps);
        }
        let mark = self.gather(&operands[..1]);
        let ordering = [self.memory_scope(scope::DEVICE), self.u32(0), self.u32(0)];
        self.operands.extend(&ordering[..if op == CounterOp::CompareExchange { 3 } else { 2 }]);
        operands[1..].iter().rev().for_each(|&value| _ = self.gather(&[value]));
        let ty = self.ty(Type::U32);
        let old = self.emit_gathered(counter_opcode(op), ty, mark);
        if op != CounterOp::Decrement {
            return old;
        }
        let one = self.u32(1);
        self.emit(Spv::ISub, Type::U32, &[old, one])
    }

    pub(super) fn barrier(&mut self, operands: &[Value]) {
        let mark = self.operands.len();
        let (execution, ordering) = operands.split_at(operands.len() - 2);
        for &scope in execution {
            let scope = self.known_ordering(scope);
            let scope = self.u32(scope);
            self.operands.push(scope);
        }
        self.gather_ordering(ordering, 0);
        self.perform_gathered(if execution.is_empty() { Spv::MemoryBarrier } else { Spv::ControlBarrier }, mark);
    }

    /// The value of a scope or of semantics.
    pub(super) fn known_ordering(&mut self, value: Value) -> u32 {
        self.module.as_u32(value).unwrap_or_else(|| {
            self.refuse("in Vulkan, a scope or memory semantics cannot depend on a specialization constant");
            0
        })
    }

    /// Pushes a memory scope, and the semantics that follow it with `more` bits set.
    fn gather_ordering(&mut self, ordering: &[Value], more: u32) {
        for (position, &value) in ordering.iter().enumerate() {
            let number = self.known_ordering(value);
            if number & semantics::COUNTER != 0 {
                self.require(Capability::AtomicStorage);
            }
            let id = if position == 0 { self.memory_scope(number) } else { self.u32(number | more) };
            self.operands.push(id);
        }
    }

    fn atomic_opcode(&mut self, op: Op, scalar: Scalar) -> Spv {
        use Capability::*;
        match (scalar, op) {
            (Scalar::I64 | Scalar::U64, _) => self.require(Int64Atomics),
            (Scalar::F16, Op::AtomicAdd) => {
                self.require(AtomicFloat16AddEXT);
                self.require_extension("SPV_EXT_shader_atomic_float_add", NEVER);
            }
            (Scalar::F32, Op::AtomicAdd) => self.require(AtomicFloat32AddEXT),
            (Scalar::F64, Op::AtomicAdd) => self.require(AtomicFloat64AddEXT),
            (Scalar::F16, Op::AtomicMin | Op::AtomicMax) => self.require(AtomicFloat16MinMaxEXT),
            (Scalar::F32, Op::AtomicMin | Op::AtomicMax) => self.require(AtomicFloat32MinMaxEXT),
            (Scalar::F64, Op::AtomicMin | Op::AtomicMax) => self.require(AtomicFloat64MinMaxEXT),
            (Scalar::I8 | Scalar::U8 | Scalar::I16 | Scalar::U16, _) => {
                self.refuse("Vulkan has no atomic operations on integers of fewer than 32 bits");
            }
            _ => {}
        }
        let by_kind = |float, signed, unsigned| super::arithmetic::by_kind(scalar, float, signed, unsigned);
        match op {
            Op::AtomicLoad => Spv::AtomicLoad,
            Op::AtomicStore => Spv::AtomicStore,
            Op::AtomicAdd => by_kind(Spv::AtomicFAddEXT, Spv::AtomicIAdd, Spv::AtomicIAdd),
            Op::AtomicMin => by_kind(Spv::AtomicFMinEXT, Spv::AtomicSMin, Spv::AtomicUMin),
            Op::AtomicMax => by_kind(Spv::AtomicFMaxEXT, Spv::AtomicSMax, Spv::AtomicUMax),
            Op::AtomicAnd => Spv::AtomicAnd,
            Op::AtomicOr => Spv::AtomicOr,
            Op::AtomicXor => Spv::AtomicXor,
            Op::AtomicExchange => Spv::AtomicExchange,
            _ => Spv::AtomicCompareExchange,
        }
    }
}
