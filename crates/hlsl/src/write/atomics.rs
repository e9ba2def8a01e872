//! Atomic operations and barriers.

use shadewright_ir::{InstId, Op, Scalar, Stage, Type, scope, semantics};
use shadewright_print::c::Expressions;
use shadewright_print::{Form, Name, Printer};

use super::Writer;

pub(super) fn is_atomic(op: Op) -> bool {
    (Op::AtomicLoad..=Op::AtomicCompareExchange).contains(&op)
}

impl Writer<'_> {
    /// HLSL gives the old value through a parameter, which an exchange always has.
    pub(super) fn atomic_statement(&mut self, id: InstId) {
        let (inst, place) = (&self.module[id], self.module.operands_of(id)[0]);
        let ty = self.module.type_of(place).pointee();
        let original = if let Some(receiver) = self.receiver(id) {
            self.reserve_once(receiver);
            self.page.values[receiver]
        } else if self.plan.is_used(id) {
            self.reserve_once(id);
            self.page.values[id]
        } else {
            matches!(inst.op, Op::AtomicStore | Op::AtomicExchange).then(|| self.scratch_variable(ty, "original"))
        };
        self.line(|this| this.atomic(id, original));
    }

    /// The variable or name that takes an atomic's result directly, and so needs no statement of its own.
    pub(super) fn receiver(&self, atomic: InstId) -> Option<InstId> {
        self.idioms.receiver(atomic).filter(|&id| self.plan.form(id) == Form::Statement)
    }

    fn atomic(&mut self, id: InstId, original: Option<Name>) {
        let (op, operands) = (self.module[id].op, self.module.operands_of(id));
        let (place, ty) = (operands[0], self.module.type_of(operands[0]).pointee());
        let (name, data) = match op {
            Op::AtomicLoad => ("InterlockedOr", 0),
            Op::AtomicAdd => ("InterlockedAdd", 1),
            Op::AtomicMin => ("InterlockedMin", 1),
            Op::AtomicMax => ("InterlockedMax", 1),
            Op::AtomicAnd => ("InterlockedAnd", 1),
            Op::AtomicOr => ("InterlockedOr", 1),
            Op::AtomicXor => ("InterlockedXor", 1),
            Op::AtomicCompareExchange if original.is_some() => ("InterlockedCompareExchange", 2),
            Op::AtomicCompareExchange => ("InterlockedCompareStore", 2),
            _ => ("InterlockedExchange", 1),
        };
        let suffix = match ty.component() {
            Some(Scalar::I32 | Scalar::U32) => "",
            Some(Scalar::I64 | Scalar::U64) => "64",
            Some(Scalar::F32) if name == "InterlockedExchange" => "Float",
            _ => return self.error("HLSL's atomics take integers of 32 or 64 bits, and can only exchange a float"),
        };
        self.require(5, 0, "an atomic operation");
        if !suffix.is_empty() {
            self.require(6, 6, "an atomic operation on a float or on 64 bits");
        }
        if self.idioms.is_in_bytes(place) {
            self.start_method(place, |this| [name, suffix].into_iter().for_each(|text| this.put(text)));
        } else {
            self.put_intrinsic(name);
            self.put("(");
            self.argument(place);
        }
        self.put(if data == 0 { ", 0" } else { ", " });
        // A literal would leave open whether the comparison is signed.
        let is_open = |value| matches!(op, Op::AtomicMin | Op::AtomicMax) && ty == Type::I32 && self.is_literal(value);
        let is_open = data > 0 && is_open(operands[1]);
        self.list(&operands[1..=data], |this, &value| {
            if is_open { this.construct(ty, [value], Self::argument) } else { this.argument(value) }
        });
        if let Some(original) = original {
            self.put(", ");
            self.put_name(original);
        }
        self.put(")");
    }

    pub(super) fn barrier(&mut self, id: InstId) {
        let module = self.module;
        let number = |&value| module.default_value(value).and_then(|it| module.as_u32(it.into())).unwrap_or(0);
        let numbers: Vec<u32> = module.operands_of(id).iter().map(number).collect();
        // The lanes of a wave need not wait for one another.
        let waits = numbers.len() == 3 && !matches!(numbers[0], scope::SUBGROUP | scope::INVOCATION);
        let kinds = numbers[numbers.len() - 1];
        let has_groups = module.entry_points.iter().any(|entry| entry.stage == Stage::Compute);
        let orders_group = kinds & semantics::WORKGROUP != 0 && has_groups;
        let orders_device = kinds & (semantics::BUFFER | semantics::IMAGE | semantics::COUNTER) != 0;
        let name = match (orders_group, orders_device, waits) {
            (true, true, true) => "AllMemoryBarrierWithGroupSync",
            (false, true, true) => "DeviceMemoryBarrierWithGroupSync",
            (_, false, true) => "GroupMemoryBarrierWithGroupSync",
            (true, true, false) => "AllMemoryBarrier",
            (false, true, false) => "DeviceMemoryBarrier",
            (true, false, false) => "GroupMemoryBarrier",
            (false, false, false) => return,
        };
        self.line(|this| this.intrinsic(name, &[]));
    }
}
