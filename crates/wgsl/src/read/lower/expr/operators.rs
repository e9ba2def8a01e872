//! Prefix and binary operators.

use shadewright_base::{Diagnostic, Span};
use shadewright_ir::{Number, Op, Scalar, Type};
use shadewright_passes::tools::append_first;

use super::{Operand, Phase, Term};
use crate::read::lower::Lowerer;
use crate::read::syntax::tree::{ExprId, Operator, Prefix};
use crate::read::types::{ABSTRACT_INT, Ty, common, converts, is_abstract};

/// The operation and the type of its result, for two numeric types of one scalar.
fn choose(operator: Operator, left: Type, right: Type, scalar: Scalar) -> Option<(Op, Type)> {
    use Operator::*;
    let is_bool = scalar == Scalar::Bool;
    if left.is_matrix() || right.is_matrix() {
        return choose_for_matrix(operator, left, right);
    }
    let op = match operator {
        Add | Subtract | Multiply | Divide | Remainder => {
            let ty = if left.is_scalar() { right } else { left };
            let op = match operator {
                _ if is_bool || (right != ty && !right.is_scalar()) => return None,
                Add => Op::Add,
                Subtract => Op::Sub,
                Multiply if left != right && scalar.is_float() => Op::Scale,
                Multiply => Op::Mul,
                Divide => Op::Div,
                _ => Op::Rem,
            };
            return Some((op, ty));
        }
        _ if left != right => return None,
        And if is_bool => Op::And,
        Or if is_bool => Op::Or,
        And | Or | Xor if !scalar.is_integer() => return None,
        And => return Some((Op::BitAnd, left)),
        Or => return Some((Op::BitOr, left)),
        Xor => return Some((Op::BitXor, left)),
        Equal => Op::Equal,
        NotEqual => Op::NotEqual,
        _ if is_bool => return None,
        Less => Op::Less,
        LessEqual => Op::LessEqual,
        Greater => Op::Greater,
        _ => Op::GreaterEqual,
    };
    Some((op, left.with_component(Scalar::Bool)))
}

fn choose_for_matrix(operator: Operator, left: Type, right: Type) -> Option<(Op, Type)> {
    Some(match operator {
        Operator::Add if left == right => (Op::Add, left),
        Operator::Subtract if left == right => (Op::Sub, left),
        Operator::Multiply if left.is_scalar() => (Op::Scale, right),
        Operator::Multiply if right.is_scalar() => (Op::Scale, left),
        Operator::Multiply if left.is_vector() && left.rows() == right.rows() => {
            (Op::MatrixProduct, left.with_size(right.columns()))
        }
        Operator::Multiply if left.is_matrix() && left.columns() == right.rows() => match right.is_vector() {
            true => (Op::MatrixProduct, left.column()),
            false => (Op::MatrixProduct, Type::matrix(left.component()?, right.columns(), left.rows())),
        },
        _ => return None,
    })
}

impl Lowerer<'_> {
    pub(super) fn prefix(&mut self, prefix: Prefix, expr: ExprId, span: Span) -> Option<Term> {
        let (op, suits): (Op, fn(Scalar) -> bool) = match prefix {
            Prefix::Address => return self.address_of(expr, span).map(Term::Value),
            Prefix::Deref => return self.dereference(expr).map(Term::Place),
            Prefix::Negate => (Op::Negate, |scalar| scalar.is_float() || scalar.is_signed()),
            Prefix::Not => (Op::Not, |scalar| scalar == Scalar::Bool),
            Prefix::Complement => (Op::BitNot, Scalar::is_integer),
        };
        let operand = self.value(expr)?;
        let ty = operand.ty.plain();
        if ty.is_matrix() || !ty.component().is_some_and(suits) {
            return self.error(span, format!("`{}` does not apply to {}", prefix.name(), self.type_name(operand.ty)));
        }
        self.builder.span = span;
        self.op(op, ty, &[operand]).map(Term::Value)
    }

    pub(super) fn chain(&mut self, first: ExprId, rest: &[(Operator, ExprId)]) -> Option<Operand> {
        let (mut left, mut span) = (self.value(first)?, self.span(first));
        for &(operator, expr) in rest {
            let spans = [span, self.span(expr)];
            span = span.to(spans[1]);
            left = match operator {
                Operator::AndAlso | Operator::OrElse => self.short_circuit(operator, left, expr, spans)?,
                _ => {
                    let right = self.value(expr)?;
                    self.binary(operator, left, right, spans)?
                }
            };
        }
        Some(left)
    }

    fn short_circuit(&mut self, operator: Operator, left: Operand, expr: ExprId, spans: [Span; 2]) -> Option<Operand> {
        let settles = operator == Operator::OrElse;
        let known = self.known_number(left).filter(|_| left.ty == Ty::BOOL).map(|number| number.bits != 0);
        let was_evaluated = self.is_evaluated;
        self.is_evaluated &= known != Some(settles);
        let open = self.builder.open();
        let right = self.value(expr);
        self.is_evaluated = was_evaluated;
        let phase = right.map_or(Phase::Runtime, |right| right.phase.max(left.phase));
        if let Some(right) = right.filter(|_| phase == Phase::Runtime) {
            self.builder.push(Op::Yield, Type::VOID, &[right.value], 0);
        }
        let (evaluated, right) = (self.builder.close(open), right?);
        if left.ty != Ty::BOOL || right.ty != Ty::BOOL {
            return self.no_operator(operator, left, right, spans);
        }
        self.builder.span = spans[0].to(spans[1]);
        if phase != Phase::Runtime {
            // An override expression has no effects, so both sides may as well be worked out.
            append_first(&mut self.builder, evaluated, evaluated.len());
            return self.op(if settles { Op::Or } else { Op::And }, Type::BOOL, &[left, right]);
        }
        let (open, settled) = (self.builder.open(), self.builder.bool(settles));
        self.builder.push(Op::Yield, Type::VOID, &[settled], 0);
        let settled = self.builder.close(open);
        let regions = if settles { [settled, evaluated] } else { [evaluated, settled] };
        let construct = self.builder.new_construct();
        Some(Operand::runtime(
            Ty::BOOL,
            self.builder.push_construct(Op::If, Type::BOOL, &[left.value], construct, &regions),
        ))
    }

    pub(in crate::read::lower) fn binary(
        &mut self,
        operator: Operator,
        left: Operand,
        right: Operand,
        spans: [Span; 2],
    ) -> Option<Operand> {
        self.builder.span = spans[0].to(spans[1]);
        if matches!(operator, Operator::ShiftLeft | Operator::ShiftRight) {
            return self.shift(operator, left, right, spans);
        }
        let (a, b) = (left.ty.plain(), right.ty.plain());
        let scalar = a.component().zip(b.component()).and_then(|(a, b)| common(a, b));
        let choice =
            scalar.and_then(|it| Some((it, choose(operator, a.with_component(it), b.with_component(it), it)?)));
        let Some((scalar, (op, ty))) = choice else { return self.no_operator(operator, left, right, spans) };
        let (left, right) = (self.with_scalar(left, scalar, spans[0])?, self.with_scalar(right, scalar, spans[1])?);
        let operands = match op {
            Op::Scale if a.is_scalar() => [right, left],
            Op::Add | Op::Sub | Op::Mul | Op::Div | Op::Rem => [self.splat(ty, left)?, self.splat(ty, right)?],
            _ => [left, right],
        };
        if !matches!(op, Op::Div | Op::Rem) || scalar.is_float() {
            return self.op(op, ty, &operands);
        }
        match self.known_lanes(right) {
            Some(lanes) if lanes.iter().any(|lane| lane.bits == 0) => self.error(spans[1], "this divides by zero"),
            // Not every target has the remainder of a negative number.
            Some(lanes) if lanes.iter().all(|lane| lane.integer() != -1) && (op == Op::Div || scalar.is_unsigned()) => {
                self.op(op, ty, &operands)
            }
            _ => self.total(op, ty, &operands),
        }
    }

    fn shift(&mut self, operator: Operator, left: Operand, right: Operand, spans: [Span; 2]) -> Option<Operand> {
        let (a, b) = (left.ty.plain(), right.ty.plain());
        let suits = a.component().is_some_and(Scalar::is_integer)
            && b.component().is_some_and(|count| converts(count, Scalar::U32) && b == a.with_component(count));
        if !suits {
            return self.no_operator(operator, left, right, spans);
        }
        let op = if operator == Operator::ShiftLeft { Op::ShiftLeft } else { Op::ShiftRight };
        let right = self.with_scalar(right, Scalar::U32, spans[1])?;
        let left = if right.phase == Phase::Const { left } else { self.concretize(left, spans[0])? };
        let (ty, scalar) = (left.ty.plain(), left.ty.plain().component()?);
        let Some(mut counts) = self.known_lanes(right) else { return self.total(op, ty, &[left, right]) };
        if scalar == ABSTRACT_INT {
            // Past 63 places the result stays the same, and only zero can go that far to the left.
            let values = self.known_lanes(left)?;
            if op == Op::ShiftLeft
                && values.iter().zip(&counts).any(|(value, count)| value.bits != 0 && count.bits > 63)
            {
                return self.error(self.builder.span, "the result cannot be represented as `abstract-int`");
            }
            counts.iter_mut().for_each(|count| *count = Number { bits: count.bits.min(63), ..*count });
            let counts = self.builder.module.constants.from_lanes(right.ty.plain(), &counts);
            return self.op(op, ty, &[left, Operand::constant(right.ty, counts)]);
        }
        match counts.iter().find(|count| count.bits >= 32) {
            Some(count) => self.error(spans[1], format!("a shift is by less than 32 bits, and this is {}", count.bits)),
            None => self.op(op, ty, &[left, right]),
        }
    }

    #[cold]
    fn no_operator(&mut self, operator: Operator, left: Operand, right: Operand, spans: [Span; 2]) -> Option<Operand> {
        let [a, b] = [left.ty, right.ty].map(|ty| self.type_name(ty));
        let message = format!("`{}` does not apply to {a} and {b}", operator.name());
        let error = Diagnostic::error(spans[0].to(spans[1]), message);
        let scalars = left.ty.plain().component().zip(right.ty.plain().component());
        self.report(match scalars {
            Some((a, _)) if matches!(operator, Operator::ShiftLeft | Operator::ShiftRight) && a.is_integer() => {
                error.help(format!("the count is {}", self.type_name(left.ty.plain().with_component(Scalar::U32))))
            }
            Some((a, b)) if a != b && !is_abstract(a) && !is_abstract(b) => {
                error.help(format!("WGSL converts only abstract numbers; convert one side, as in `{}(…)`", a.name()))
            }
            _ => error,
        })
    }
}
