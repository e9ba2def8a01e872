//! Instructions that reach beyond one invocation: atomics, barriers, subgroups, mesh tasks and ray queries.

use shadewright_ir::{CounterOp, Immediate, Op, RayProperty, Scalar, Scan, Space, Type, Value, scope, semantics};
use smallvec::{SmallVec, smallvec};
use spirv::{MemorySemantics, Op as Spv, Word};

use super::Reader;
use super::operations::{self, Row, Sign};
use crate::binary::{Operands, Outcome};
use crate::spelling;

/// Older modules have semantics that Vulkan has since ruled out. This gives the ones that do at least as much.
fn modern_semantics(op: Op, own: u32, bits: u32) -> u32 {
    use semantics::*;
    let is_full = bits & (ACQUIRE_RELEASE | MemorySemantics::SEQUENTIALLY_CONSISTENT.bits()) != 0
        || (bits & ORDERS == 0 && !op.is_atomic());
    let storage = if bits & STORAGE == 0 { own } else { bits & STORAGE };
    let acquires = (is_full || bits & ACQUIRE != 0) && storage != 0 && op != Op::AtomicStore;
    let releases = (is_full || bits & RELEASE != 0) && storage != 0 && op != Op::AtomicLoad;
    let ordered = match (acquires, releases) {
        (true, true) => ACQUIRE_RELEASE | storage | bits & (MAKE_AVAILABLE | MAKE_VISIBLE),
        (true, false) => ACQUIRE | storage | bits & MAKE_VISIBLE,
        (false, true) => RELEASE | storage | bits & MAKE_AVAILABLE,
        (false, false) => 0,
    };
    ordered | if op.is_atomic() { bits & VOLATILE } else { 0 }
}

impl Reader<'_> {
    /// Reads an instruction if it is one of these.
    pub(super) fn synchronizing(&mut self, op: Spv, ty: Type, operands: Operands<'_>) -> Outcome<Option<Value>> {
        let is_property = |&&property: &&RayProperty| spelling::ray_property_opcode(property) == op;
        let value = match op {
            _ if operations::atomic(op).is_some() => self.atomic(op, ty, operands)?,
            _ if let Some(row) = operations::subgroup(op) => self.subgroup(row, ty, operands)?,
            _ if op > Spv::TypeRayQueryKHR
                && let Some(&property) = RayProperty::ALL.iter().find(is_property) =>
            {
                let mut values: SmallVec<[Value; 2]> = smallvec![self.pointer(operands.word(0)?)?];
                if property.is_of_intersection() {
                    values.push(self.builder.bool(self.constant_u32(operands.word(1)?)? != 0));
                }
                self.op_with(Op::RayQueryGet, ty, &values, property as u32)?
            }
            _ => return Ok(None),
        };
        Ok(Some(value))
    }

    pub(super) fn atomic(&mut self, opcode: Spv, ty: Type, operands: Operands<'_>) -> Outcome<Value> {
        let Some((op, sign)) = operations::atomic(opcode) else { fail!("this instruction is not supported") };
        let pointer = self.pointer(operands.word(0)?)?;
        let is_counter = self.type_of(pointer).pointee() == Type::ATOMIC_COUNTER;
        let held = if is_counter { Type::U32 } else { self.type_of(pointer).pointee() };
        let Some(scalar) = held.component().filter(|_| held.is_scalar()) else {
            fail!("the pointer is not to a scalar")
        };
        let is_signed = sign == Sign::Signed;
        ensure!(
            sign == Sign::Any || is_signed == scalar.is_signed(),
            "an order other than that of the type is not supported"
        );
        let rest = operands.skip(1).0;
        let (ordering, data) = rest.split_at(rest.len().min(if op == Op::AtomicCompareExchange { 3 } else { 2 }));
        let mut values: SmallVec<[Value; 8]> = smallvec![pointer];
        // The value to compare with comes last.
        for &id in data.iter().rev() {
            let value = self.value(id)?;
            values.push(self.conform(value, held)?);
        }
        if is_counter {
            return self.counter(opcode, &values);
        }
        match (opcode, values.get(1)) {
            (Spv::AtomicISub, Some(&amount)) => values[1] = self.op(Op::Negate, held, &[amount])?,
            (Spv::AtomicIIncrement, _) => values.push(self.builder.filled(held, 1)),
            (Spv::AtomicIDecrement, _) => values.push(self.builder.filled(held, -1)),
            _ => {}
        }
        let own = match self.type_of(pointer).space() {
            Some(Space::Workgroup | Space::TaskPayload) => semantics::WORKGROUP,
            Some(Space::Texel) => semantics::IMAGE,
            _ => semantics::BUFFER,
        };
        self.add_ordering(op, own, ordering, &mut values)?;
        self.op(op, if ty == Type::VOID { ty } else { held }, &values)
    }

    pub(super) fn barrier(&mut self, opcode: Spv, operands: Operands<'_>) -> Outcome {
        let op = if opcode == Spv::ControlBarrier { Op::ControlBarrier } else { Op::MemoryBarrier };
        let mut values = SmallVec::new();
        self.add_ordering(op, 0, operands.0, &mut values)?;
        if op == Op::MemoryBarrier && matches!(values[..], [_, bits] if self.module().as_u32(bits) == Some(0)) {
            return Ok(());
        }
        self.op(op, Type::VOID, &values).map(drop)
    }

    /// Adds the scopes of an operation, and the semantics after them. `own` is the storage class that an atomic is in.
    fn add_ordering(&mut self, op: Op, own: u32, ids: &[Word], values: &mut SmallVec<[Value; 8]>) -> Outcome {
        let scopes = if op == Op::ControlBarrier { 2 } else { 1 };
        let absent = if self.module().api_is_opengl { 0 } else { semantics::COUNTER };
        for (position, &id) in ids.iter().enumerate() {
            let value = self.cast(self.constant(id)?, Scalar::U32)?;
            let op = if position > scopes { Op::AtomicLoad } else { op };
            let bits = self.module().as_u32(value).filter(|_| position >= scopes);
            values.push(bits.map_or(value, |bits| self.builder.u32(modern_semantics(op, own, bits & !absent))));
        }
        Ok(())
    }

    /// An operation on one of OpenGL's atomic counters.
    fn counter(&mut self, opcode: Spv, operands: &[Value]) -> Outcome<Value> {
        let Some(&op) = CounterOp::ALL.iter().find(|&&op| spelling::counter_opcode(op) == opcode) else {
            fail!("an atomic counter has no such operation");
        };
        let result = self.op_with(Op::Counter, Type::U32, operands, op as u32)?;
        let one = self.builder.u32(1);
        if op == CounterOp::Decrement { self.op(Op::Add, Type::U32, &[result, one]) } else { Ok(result) }
    }

    fn subgroup(&mut self, (op, sign): Row, ty: Type, operands: Operands<'_>) -> Outcome<Value> {
        ensure!(self.constant_u32(operands.word(0)?)? == scope::SUBGROUP, "the scope is not the subgroup");
        let rest = operands.skip(1);
        let (op, ids, immediate) = match op {
            Op::QuadSwap => (op, &rest.first::<1>()?[..], self.constant_u32(rest.word(1)?)?),
            Op::SubgroupRotate if rest.0.len() > 2 => (Op::SubgroupClusteredRotate, rest.0, 0),
            _ if op.row().immediate == Immediate::Scan => {
                let number = rest.word(0)?;
                let Some(&scan) = Scan::ALL.iter().find(|&&scan| spelling::group_operation(scan) as Word == number)
                else {
                    fail!("this group operation is not supported");
                };
                (op, rest.skip(1).0, scan as u32)
            }
            _ => (op, rest.0, 0),
        };
        self.typed((op, sign), ty, ids, immediate)
    }

    pub(super) fn emit_mesh_tasks(&mut self, operands: Operands<'_>) -> Outcome {
        let mut values = self.value_list(operands.0)?;
        for count in values.iter_mut().take(3) {
            *count = self.cast(*count, Scalar::U32)?;
        }
        self.op(Op::EmitMeshTasks, Type::VOID, &values).map(drop)
    }
}
