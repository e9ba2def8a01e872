//! Atomics and barriers.

use shadewright_ir::{Op, Space, Type, Value, scope, semantics};

use super::{Call, Values};
use crate::read::lower::Lowering;
use crate::read::lower::expr::{Arg, Operand, Root};
use crate::read::lower::types::{Base, Ty};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Atomic {
    /// It may be given a place for the old value.
    Update(Op),
    CompareExchange,
    CompareStore,
}

impl Atomic {
    pub(super) fn op(self) -> Op {
        if let Self::Update(op) = self { op } else { Op::AtomicCompareExchange }
    }

    /// Splits the arguments after the target into the data and the place for the old value.
    pub(super) fn split(self, arguments: &[Arg]) -> Option<(&[Arg], Option<Arg>)> {
        let data = match (self, arguments.len()) {
            (Self::Update(_), 1 | 2) => 1,
            (Self::CompareStore, 2) | (Self::CompareExchange, 3) => 2,
            _ => return None,
        };
        Some((&arguments[..data], arguments.get(data).copied()))
    }
}

impl Lowering<'_> {
    pub(super) fn barrier(&mut self, memory: u32, waits: bool) -> Operand {
        let reach = if memory == semantics::WORKGROUP { scope::WORKGROUP } else { scope::DEVICE };
        let operands = [scope::WORKGROUP, reach, memory | semantics::ACQUIRE_RELEASE].map(|number| self.b.u32(number));
        let (op, operands) =
            if waits { (Op::ControlBarrier, &operands[..]) } else { (Op::MemoryBarrier, &operands[1..]) };
        self.b.push(op, Type::VOID, operands, 0);
        self.void()
    }

    pub(super) fn interlocked(&mut self, atomic: Atomic, call: Call<'_>) -> Option<Operand> {
        let (&target, rest) = call.arguments.split_first()?;
        let (data, original) = atomic.split(rest)?;
        let num = self.types.arithmetic(target.operand.ty).filter(|num| num.lanes() == 1)?;
        match num.base {
            Base::I32 | Base::U32 | Base::I64 | Base::U64 => {}
            Base::F32 if atomic.op() == Op::AtomicExchange => {}
            Base::F32 if atomic.op() == Op::AtomicCompareExchange => {
                return self
                    .refuse(target.span, "Vulkan compares and exchanges only integers: use a `uint`, and `asuint`");
            }
            _ => return None,
        }
        let (place, data) = (self.writable(target.operand, target.span)?, self.all_as(data, num)?);
        let pointer = match place.root {
            Root::Texel(texel) if place.stored == num.ir() => {
                let operands = [texel.pointer, texel.coordinate, texel.layer];
                Some(self.b.push(Op::TexelPointer, num.ir().pointer(Space::Texel), &operands, 0).into())
            }
            _ => self.pointer_to(target.operand),
        };
        let Some(pointer) = pointer else {
            return self.refuse(target.span, "an atomic needs a whole scalar in memory or in a texture of scalars");
        };
        let old = self.atomic(atomic.op(), pointer, &data);
        if let Some(original) = original {
            self.write_back(original, Operand::value(Ty::scalar(num.base), old));
        }
        Some(self.void())
    }

    /// Direct3D's atomics order no other memory.
    pub(super) fn atomic(&mut self, op: Op, pointer: Value, data: &[Value]) -> Value {
        let ty = self.b.type_of(pointer);
        let reach = self.b.u32(if ty.space() == Some(Space::Workgroup) { scope::WORKGROUP } else { scope::DEVICE });
        let relaxed = std::iter::repeat_n(self.b.u32(0), data.len());
        let operands: Values =
            [pointer].into_iter().chain(data.iter().copied()).chain([reach]).chain(relaxed).collect();
        self.b.push(op, ty.pointee(), &operands, 0).into()
    }
}
