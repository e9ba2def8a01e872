//! Buffer references in expressions: reaching through them, casts and arithmetic.

use shadewright_base::Span;
use shadewright_front::syntax::BinaryOp;
use shadewright_ir::{Number, Op, ReferenceId, Scalar, Space, Type, Value};

use super::Operand;
use crate::language::Feature;
use crate::read::lower::Lowering;
use crate::read::lower::names::Variable;

pub(super) const UVEC2: Type = Type::vector(Scalar::U32, 2);

impl Lowering<'_> {
    pub(super) fn dereference(&mut self, address: Value, id: ReferenceId, span: Span) -> Operand {
        let reference = &self.b.module.types.references[id];
        let (pointee, memory) = (reference.pointee, reference.memory);
        match pointee {
            _ if address == self.error => address.into(),
            Type::VOID => self.fail(span, "this buffer reference is declared, but not yet defined").into(),
            _ => {
                self.b.span = span;
                let pointer = self.b.push(Op::Deref, pointee.pointer(Space::Physical), &[address], 0);
                Operand::Place(self.place_of(Variable::new(pointer, memory)))
            }
        }
    }

    pub(super) fn address_cast(&mut self, ty: Type, value: Value, span: Span) -> Value {
        let from = self.b.type_of(value);
        if ty == UVEC2 || from == UVEC2 {
            self.require(Feature::ReferenceAsVector, span);
        }
        self.cast(ty, value)
    }

    /// A cast that starts from the number a reference was made of, so that a constant address stays a constant.
    fn cast(&mut self, ty: Type, value: Value) -> Value {
        let module = &*self.b.module;
        let made_of = value.as_inst().filter(|&id| module[id].op == Op::Bitcast).map(|id| module.operands_of(id)[0]);
        let value = made_of.filter(|&number| module.as_const(number).is_some()).unwrap_or(value);
        if self.b.type_of(value) == ty { value } else { self.b.emit(Op::Bitcast, ty, &[value]) }
    }

    /// `None` if the operator does not take such operands.
    pub(super) fn reference_arithmetic(
        &mut self,
        op: BinaryOp,
        left: Value,
        right: Value,
        span: Span,
    ) -> Option<Value> {
        let reference = |value| self.b.module.types.as_reference(self.b.type_of(value));
        let (address, other, id) = match (op, reference(left), reference(right)) {
            (BinaryOp::Add | BinaryOp::Sub, Some(id), _) => (left, right, id),
            (BinaryOp::Add, None, Some(id)) => (right, left, id),
            _ => return None,
        };
        let (ty, other_type) = (self.b.type_of(address), self.b.type_of(other));
        let is_difference = op == BinaryOp::Sub && other_type == ty;
        if !(is_difference || other_type.is_integer_scalar()) {
            return None;
        }
        let Some(stride) = self.reference_stride(id, span) else { return Some(self.error) };
        let wide = Type::scalar(Scalar::I64);
        let stride = self.b.module.constants.number(Number::from_bits(Scalar::I64, stride)).into();
        let base = self.cast(wide, address);
        if is_difference {
            let other = self.cast(wide, other);
            let bytes = self.b.emit(Op::Sub, wide, &[base, other]);
            return Some(self.b.emit(Op::Div, wide, &[bytes, stride]));
        }
        let count = self.b.convert(other, Scalar::I64);
        let bytes = self.b.emit(Op::Mul, wide, &[count, stride]);
        let moved = self.b.emit(if op == BinaryOp::Add { Op::Add } else { Op::Sub }, wide, &[base, bytes]);
        Some(self.b.emit(Op::Bitcast, ty, &[moved]))
    }

    fn reference_stride(&mut self, id: ReferenceId, span: Span) -> Option<u64> {
        self.require(Feature::ReferenceArithmetic, span).then_some(())?;
        let module = &*self.b.module;
        let reference = &module.types.references[id];
        let last = module.types.as_struct(reference.pointee).and_then(|id| module.types.structs[id].members.last());
        if last.is_none_or(|last| self.is_unsized(last.ty)) {
            self.fail(span, "arithmetic needs a reference to a buffer whose size is known");
            return None;
        }
        Some(u64::from(module.layouts[reference.layout?].size).next_multiple_of(reference.align.into()))
    }
}
