//! Unary and binary operators, and assignment.

use shadewright_base::Span;
use shadewright_front::syntax::{BinaryOp, ExprId, ExprKind, UnaryOp};
use shadewright_ir::{Op, Type, Value};
use smallvec::SmallVec;

use super::{Arg, Operand, common_base, common_shape};
use crate::read::lower::Lowering;
use crate::read::lower::types::{Base, Num, Ty};

fn operation(op: BinaryOp) -> Option<Op> {
    Some(match op {
        BinaryOp::LogicalOr => Op::Or,
        BinaryOp::LogicalAnd => Op::And,
        BinaryOp::BitOr => Op::BitOr,
        BinaryOp::BitXor => Op::BitXor,
        BinaryOp::BitAnd => Op::BitAnd,
        BinaryOp::Equal => Op::Equal,
        BinaryOp::NotEqual => Op::NotEqual,
        BinaryOp::Less => Op::Less,
        BinaryOp::Greater => Op::Greater,
        BinaryOp::LessEqual => Op::LessEqual,
        BinaryOp::GreaterEqual => Op::GreaterEqual,
        BinaryOp::ShiftLeft => Op::ShiftLeft,
        BinaryOp::ShiftRight => Op::ShiftRight,
        BinaryOp::Add => Op::Add,
        BinaryOp::Sub => Op::Sub,
        BinaryOp::Mul => Op::Mul,
        BinaryOp::Div => Op::Div,
        BinaryOp::Rem => Op::Rem,
        BinaryOp::Comma | BinaryOp::LogicalXor => return None,
    })
}

fn promoted(base: Base) -> Base {
    if base == Base::Bool { Base::I32 } else { base }
}

impl Lowering<'_> {
    /// Applies `each` to the values, or to their rows in turn if the result is a matrix.
    #[inline]
    pub(crate) fn by_rows(
        &mut self,
        ty: Type,
        values: &[Value],
        mut each: impl FnMut(&mut Self, Type, &[Value]) -> Value,
    ) -> Value {
        if !ty.is_matrix() {
            return each(self, ty, values);
        }
        let row = |row| {
            let row_of =
                |&value: &Value| if self.b.type_of(value).is_matrix() { self.b.extract(value, row) } else { value };
            let rows: SmallVec<[Value; 4]> = values.iter().map(row_of).collect();
            each(self, ty.column(), &rows)
        };
        let rows: SmallVec<[Value; 4]> = (0..ty.columns()).map(row).collect();
        self.b.emit(Op::Construct, ty, &rows)
    }

    /// An operation on each scalar by itself, for any shape.
    pub(crate) fn lanewise(&mut self, op: Op, ty: Type, values: &[Value]) -> Value {
        if !ty.is_matrix() || matches!(op, Op::Negate | Op::Add | Op::Sub | Op::Mul | Op::Div) {
            return self.b.emit(op, ty, values);
        }
        self.by_rows(ty, values, |this, ty, rows| this.b.emit(op, ty, rows))
    }

    pub(super) fn unary(&mut self, op: UnaryOp, id: ExprId, span: Span) -> Operand {
        let operand = self.operand(id);
        let num = match self.types.arithmetic(operand.ty) {
            Some(num)
                if !(op == UnaryOp::Complement && num.base.is_float() || op.writes() && num.base == Base::Bool) =>
            {
                num
            }
            _ if operand.ty == Ty::Error => return operand,
            _ if matches!(operand.ty, Ty::Struct(_)) && !op.writes() => {
                return self.call_operator(operand, op.text(), &[], span);
            }
            _ => return self.fail(span, format!("`{}` does not apply to `{}`", op.text(), self.type_name(operand.ty))),
        };
        self.b.span = span;
        let (op, num) = match op {
            UnaryOp::Plus => return self.cast_operand(operand, num.with(promoted(num.base)).into(), span),
            UnaryOp::Minus => (Op::Negate, num.with(promoted(num.base))),
            UnaryOp::Complement => (Op::BitNot, num.with(promoted(num.base))),
            UnaryOp::Not => (Op::Not, num.with(Base::Bool)),
            _ => return self.step(op, operand, num, span),
        };
        let value = self.cast(operand, num.into(), span);
        Operand::value(num, self.lanewise(op, num.ir(), &[value]))
    }

    /// `++` and `--`.
    fn step(&mut self, op: UnaryOp, operand: Operand, num: Num, span: Span) -> Operand {
        let Some(place) = self.writable(operand, span) else { return self.invalid() };
        let (old, one) = (self.read(operand), self.b.filled(num.ir(), 1));
        let is_up = matches!(op, UnaryOp::PreIncrement | UnaryOp::PostIncrement);
        let new = self.b.emit(if is_up { Op::Add } else { Op::Sub }, num.ir(), &[old, one]);
        let written = self.write(operand.ty, place, new);
        if matches!(op, UnaryOp::PreIncrement | UnaryOp::PreDecrement) {
            written
        } else {
            Operand::value(operand.ty, old)
        }
    }

    /// Follows the left operands with a loop, since `a + b + c + …` may be of any length.
    pub(super) fn binary_chain(&mut self, mut id: ExprId) -> Operand {
        let (exprs, mut chain) = (&self.unit.tree.exprs, SmallVec::<[_; 8]>::new());
        while let ExprKind::Binary(op, left, right) = exprs[id].kind {
            chain.push((op, exprs[left].span, right, exprs[id].span));
            id = left;
        }
        let mut left = self.operand(id);
        while let Some((op, left_span, right, span)) = chain.pop() {
            let is_struct = matches!(left.ty, Ty::Struct(_));
            let first = Arg {
                operand: if is_struct || op == BinaryOp::Comma { left } else { self.loaded(left) },
                span: left_span,
            };
            left = match op {
                BinaryOp::Comma => self.operand(right),
                BinaryOp::LogicalAnd | BinaryOp::LogicalOr if !self.settings.is_2018 && !is_struct => {
                    self.short_circuit(op, first, right, span)
                }
                _ => {
                    let second = Arg { operand: self.operand_for(right, left.ty), span: exprs[right].span };
                    self.binary(op, first, second, span)
                }
            };
        }
        left
    }

    fn binary(&mut self, op: BinaryOp, left: Arg, right: Arg, span: Span) -> Operand {
        let (first, second) = (left.operand.ty, right.operand.ty);
        if let Ty::Struct(_) = first {
            return self.call_operator(left.operand, op.text(), &[right], span);
        }
        let numbers = self.types.arithmetic(first).zip(self.types.arithmetic(second));
        match numbers
            .zip(operation(op))
            .and_then(|((one, other), op)| Some((op, self.operand_type(op, left, one, other)?)))
        {
            Some((op, num)) => {
                let [left, right] = [left, right].map(|side| match self.types.arithmetic(side.operand.ty) {
                    Some(num) => Arg { operand: Operand { ty: num.into(), ..side.operand }, ..side },
                    None => side,
                });
                let result = self.arithmetic(op, num, left, right, span);
                // As in DXC, what two of one enum come to is of that enum.
                let is_enum =
                    first == second && matches!(first, Ty::Enum(_)) && result.ty.num() == self.types.arithmetic(first);
                if is_enum { Operand { ty: first, ..result } } else { result }
            }
            None if first == Ty::Error || second == Ty::Error => self.invalid(),
            None => {
                let (first, second) = (self.type_name(first), self.type_name(second));
                self.fail(span, format!("`{}` does not apply to `{first}` and `{second}`", op.text()))
            }
        }
    }

    /// The type that both operands of an operation are brought to.
    fn operand_type(&self, op: Op, left: Arg, one: Num, other: Num) -> Option<Num> {
        let (shape, common) = (common_shape(one.shape, other.shape)?, common_base(one.base, other.base));
        let base = match op {
            Op::And | Op::Or => Base::Bool,
            Op::Equal | Op::NotEqual => common,
            Op::BitAnd | Op::BitOr | Op::BitXor | Op::ShiftLeft | Op::ShiftRight if common.is_float() => return None,
            Op::ShiftLeft | Op::ShiftRight if one.base == Base::LiteralInt && other.base != Base::LiteralInt => {
                match self.literal_width(left.operand) {
                    Base::I32 if other.base == Base::U32 => Base::U32,
                    base => base,
                }
            }
            Op::ShiftLeft | Op::ShiftRight => promoted(one.base),
            _ => promoted(common),
        };
        Some(Num { base, shape })
    }

    /// The first of `int`, `uint` and `int64_t` that holds an integer literal.
    pub(crate) fn literal_width(&self, literal: Operand) -> Base {
        let super::At::Value(value) = literal.at else { return Base::I32 };
        match self.b.module.as_number(value).map_or(0, |number| number.integer()) {
            -0x8000_0000..=0x7FFF_FFFF => Base::I32,
            0x8000_0000..=0xFFFF_FFFF => Base::U32,
            _ => Base::I64,
        }
    }

    pub(crate) fn arithmetic(&mut self, op: Op, num: Num, left: Arg, right: Arg, span: Span) -> Operand {
        let (ty, is_single) = (num.ir(), |side: Arg| side.operand.ty.num().is_some_and(|num| num.lanes() == 1));
        let is_scaling = op == Op::Mul && num.base.is_float() && num.lanes() > 1;
        let scaled = [left, right].map(|side| is_scaling && is_single(side));
        let [first, mut second] = [(left, scaled[0]), (right, scaled[1])].map(|(side, is_factor)| {
            self.coerce(side.operand, if is_factor { Ty::scalar(num.base) } else { num.into() }, side.span)
        });
        if first == self.error || second == self.error {
            return self.invalid();
        }
        self.b.span = span;
        if matches!(op, Op::ShiftLeft | Op::ShiftRight) {
            let mask = self.b.filled(ty, num.base.scalar().bits() as i32 - 1);
            second = self.lanewise(Op::BitAnd, ty, &[second, mask]);
        }
        let result = if (Op::Equal..=Op::GreaterEqual).contains(&op) { num.with(Base::Bool) } else { num };
        let value = match scaled {
            [true, _] => self.b.emit(Op::Scale, ty, &[second, first]),
            [_, true] => self.b.emit(Op::Scale, ty, &[first, second]),
            _ => self.lanewise(op, result.ir(), &[first, second]),
        };
        Operand::value(result, value)
    }

    /// The value is worked out before the place, as in C++17.
    pub(super) fn assign(&mut self, op: Option<BinaryOp>, target: ExprId, source: ExprId, span: Span) -> Operand {
        let (target_span, source_span) = (self.span_of(target), self.span_of(source));
        let is_choice = matches!(self.unit.tree.exprs[source].kind, ExprKind::Conditional(..));
        let (target, source) = if is_choice && matches!(self.unit.tree.exprs[target].kind, ExprKind::Name(_)) {
            let target = self.operand(target);
            (target, self.operand_for(source, target.ty))
        } else {
            let source = self.operand(source);
            let source = self.loaded(source);
            (self.operand(target), source)
        };
        let mut source = Arg { operand: source, span: source_span };
        if let (Some(op), Ty::Struct(_)) = (op, target.ty) {
            return self.call_operator(target, &format!("{}=", op.text()), &[source], span);
        }
        let Some(place) = self.writable(target, target_span) else { return self.invalid() };
        if let Some(op) = op {
            self.b.span = target_span;
            let old = Arg { operand: self.loaded(target), span: target_span };
            source = Arg { operand: self.binary(op, old, source, span), span };
            if let Ty::Enum(_) = target.ty {
                source.operand = self.cast_operand(source.operand, target.ty, span);
            }
        }
        let value = self.coerce(source.operand, target.ty, source.span);
        self.b.span = span;
        self.write(target.ty, place, value)
    }
}
