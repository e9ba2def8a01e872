//! Atomics, and the lengths of arrays.

use shadewright_ir::{Length, Op, Stage, Type, Value, scope};
use smallvec::SmallVec;

use crate::read::lower::Lowerer;
use crate::read::lower::aliasing::Effects;
use crate::read::lower::expr::{Call, Operand};
use crate::read::types::{Kind, Ty};

impl Lowerer<'_> {
    pub(super) fn atomic(
        &mut self,
        op: Op,
        negates: bool,
        call: &Call<'_>,
        operands: &mut [Operand],
    ) -> Option<Operand> {
        let (count, effects) = match op {
            Op::AtomicLoad => (1, Effects::READS),
            Op::AtomicStore => (2, Effects::WRITES),
            Op::AtomicCompareExchange => (3, Effects::all()),
            _ => (2, Effects::all()),
        };
        self.count_arguments(call, count)?;
        let pointer = self.types.as_pointer(operands[0].ty);
        let Some(Kind::Atomic(scalar)) = pointer.and_then(|pointer| self.types.kind(pointer.store)) else {
            return self
                .report(self.overload_error(call, operands).note("its first argument is a pointer to an atomic"));
        };
        let ty = Ty::from(Type::scalar(scalar));
        for (operand, &argument) in operands.iter_mut().zip(call.arguments).skip(1) {
            *operand = self.coerce(*operand, ty, self.span(argument), "this argument")?;
        }
        if negates {
            let zero = self.filled(ty.plain(), 0);
            let amount = operands[1];
            operands[1] = if scalar.is_signed() {
                self.op(Op::Negate, ty, &[amount])?
            } else {
                self.op(Op::Sub, ty, &[zero, amount])?
            };
        }
        self.touch(operands[0].value, effects);
        self.bar_stages(&[Stage::Vertex], self.span(call.name));
        let mut values: SmallVec<[Value; 6]> = operands.iter().map(|operand| operand.value).collect();
        let relaxed = self.builder.u32(0);
        values.extend([self.builder.u32(scope::DEVICE), relaxed]);
        if op != Op::AtomicCompareExchange {
            return Some(self.run(op, if op == Op::AtomicStore { Ty::VOID } else { ty }, &values, 0));
        }
        values.push(relaxed);
        let old = self.run(op, ty, &values, 0);
        let exchanged = self.op(Op::Equal, Ty::BOOL, &[old, operands[1]])?;
        let result = self.result_struct(op, ty.plain());
        self.op(Op::Construct, result, &[old, exchanged])
    }

    /// Its operand is the array until `resolve_views` has found the block.
    pub(super) fn array_length(&mut self, call: &Call<'_>, operands: &[Operand]) -> Option<Operand> {
        self.count_arguments(call, 1)?;
        match self.types.as_pointer(operands[0].ty).and_then(|pointer| self.types.as_array(pointer.store)) {
            Some((_, Length::Runtime)) => Some(self.run(Op::ArrayLength, Ty::U32, &[operands[0].value], 0)),
            _ => self
                .report(self.overload_error(call, operands).note("it takes a pointer to an array that has no count")),
        }
    }
}
