//! Operators, with the parentheses that they need and those that people give them.

use std::fmt::Write;

use shadewright_ir::{Const, ConstKind, InstId, Module, Number, Op, Scalar, Type, Value, ValueKind};

use crate::{Choice, Form, Plan, Printer};

/// How tightly an expression holds together, from the loosest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    Conditional,
    Or,
    And,
    Bits,
    Equality,
    Relation,
    Shift,
    Sum,
    Product,
    Prefix,
    Postfix,
}

use Precedence::*;

/// The one scalar that fills a vector or matrix.
#[derive(Clone, Copy, Debug)]
pub enum Filling {
    Value(Value),
    Number(Number),
}

/// An operation's binary operator, and how tightly that binds.
pub fn operator(op: Op) -> Option<(&'static str, Precedence)> {
    Some(match op {
        Op::Add => ("+", Sum),
        Op::Sub => ("-", Sum),
        Op::Mul | Op::Scale | Op::MatrixProduct => ("*", Product),
        Op::Div => ("/", Product),
        Op::Mod | Op::Rem => ("%", Product),
        Op::BitAnd => ("&", Bits),
        Op::BitOr => ("|", Bits),
        Op::BitXor => ("^", Bits),
        Op::ShiftLeft => ("<<", Shift),
        Op::ShiftRight => (">>", Shift),
        Op::Equal | Op::Same => ("==", Equality),
        Op::NotEqual | Op::Different => ("!=", Equality),
        Op::Less => ("<", Relation),
        Op::LessEqual => ("<=", Relation),
        Op::Greater => (">", Relation),
        Op::GreaterEqual => (">=", Relation),
        _ => return None,
    })
}

pub trait Expressions<'a>: Printer {
    fn module(&self) -> &'a Module;
    fn plan(&self) -> &'a Plan<'a>;
    /// Writes a value by its name or its operation, and a pointer as its place.
    fn bare_value(&mut self, value: Value) -> Precedence;
    fn number(&mut self, number: Number) -> Precedence;
    /// What ends a literal of this type.
    fn suffix(scalar: Scalar) -> &'static str;

    /// Notes that the text applies an operator to a type. [`Op::Store`] stands for `=`.
    fn require_operator(&mut self, _: Op, _: Type) {}

    /// Writes what `print` does, in parentheses if it binds less tightly than `least`.
    fn bound(&mut self, least: Precedence, print: impl FnOnce(&mut Self) -> Precedence) {
        let start = self.page().out.len();
        if print(self) < least {
            self.page_mut().out.insert(start, '(');
            self.put(")");
        }
    }

    fn value(&mut self, value: Value, least: Precedence) {
        self.bound(least, |this| this.bare_value(value));
    }

    fn argument(&mut self, value: Value) {
        self.bare_value(value);
    }

    /// Writes an operator and its one operand.
    fn prefix(&mut self, sign: &str, value: Value) -> Precedence {
        self.put(sign);
        self.value(value, Postfix);
        Prefix
    }

    /// Writes the opposite of a `bool`.
    fn negation(&mut self, value: Value) {
        let module = self.module();
        let inline = |op| self.plan().inline(value, op).map(|id| module.operands_of(id));
        match (inline(Op::Not), inline(Op::Equal), inline(Op::NotEqual), module.as_number(value)) {
            (Some(&[value]), ..) => self.argument(value),
            (_, Some(&[left, right]), ..) => _ = self.binary(Op::NotEqual, left, right),
            (_, _, Some(&[left, right]), _) => _ = self.binary(Op::Equal, left, right),
            (.., Some(truth)) => self.put(if truth.bits == 0 { "true" } else { "false" }),
            _ => _ = self.prefix("!", value),
        }
    }

    fn filling_of(&self, value: Value) -> Option<Filling> {
        let plain = self.plan().inline(value, Op::Let).map_or(value, |id| self.module().operands_of(id)[0]);
        match (plain.kind(), self.plan().inline(value, Op::Splat)) {
            _ if self.module().type_of(value).is_scalar() => None,
            (ValueKind::Const(constant), _) => self.filling(constant).map(Filling::Number),
            (_, splat) => splat.map(|id| Filling::Value(self.module().operands_of(id)[0])),
        }
    }

    /// Writes an operator's operand: as a scalar if `may_shrink` and it is one in every lane.
    fn operand(&mut self, op: Op, value: Value, may_shrink: bool) -> Precedence {
        let is_mask = matches!(op, Op::BitAnd | Op::BitOr | Op::BitXor);
        let filling = if may_shrink { self.filling_of(value) } else { None };
        let literal = self.module().as_number(value).filter(|_| value.as_inst().is_none()).map(Filling::Number);
        match filling.or(literal).unwrap_or(Filling::Value(value)) {
            Filling::Number(number) if is_mask => self.mask(number),
            Filling::Number(number) => self.number(number),
            Filling::Value(value) => self.bare_value(value),
        }
    }

    fn binary(&mut self, op: Op, mut left: Value, mut right: Value) -> Precedence {
        let Some((sign, precedence)) = operator(op) else { return Postfix };
        self.require_operator(op, self.module().type_of(left));
        if op == Op::Scale && self.comes_first(right, left) {
            (left, right) = (right, left);
        }
        let takes_scalars = !matches!(op, Op::Scale | Op::MatrixProduct | Op::Same | Op::Different);
        let shrinks_right = takes_scalars && self.filling_of(right).is_some();
        let shrinks_left = takes_scalars && !shrinks_right && precedence != Shift;
        // Few readers know how the operators of bits rank, so what they join is bracketed, unless it is more of the same.
        let (least_left, least_right) = match precedence {
            Bits if self.plan().inline(left, op).is_some() => (Bits, Prefix),
            Bits | Shift => (Prefix, Prefix),
            Equality | Relation => (Sum, Sum),
            Sum => (Sum, Product),
            _ => (Product, Prefix),
        };
        self.bound(least_left, |this| this.operand(op, left, shrinks_left));
        [" ", sign, " "].into_iter().for_each(|text| self.put(text));
        self.bound(least_right, |this| this.operand(op, right, shrinks_right));
        precedence
    }

    /// Whether the source seems to have had the scalar of a product on the left.
    fn comes_first(&self, scalar: Value, vector: Value) -> bool {
        let start = |value: Value| {
            let id = value.as_inst().filter(|&id| self.plan().form(id) == Form::Inline)?;
            Some(self.module().origins[id].span.start)
        };
        match (start(scalar), start(vector)) {
            (Some(scalar), Some(vector)) => scalar < vector,
            (Some(scalar), None) => scalar == self.page().span.start,
            (None, Some(vector)) => vector > self.page().span.start + 1,
            (None, None) => false,
        }
    }

    fn choice(&mut self, choice: Choice) -> Precedence {
        let (left, sign, right, precedence) = match choice {
            Choice::And(left, right) => (left, " && ", right, And),
            Choice::Or(left, right) => (left, " || ", right, Or),
            Choice::Conditional(condition, then, otherwise) => {
                self.value(condition, Or);
                self.put(" ? ");
                self.value(then, Or);
                self.put(" : ");
                self.value(otherwise, Conditional);
                return Conditional;
            }
        };
        // `&&` inside `||` gets parentheses, as people give it.
        let side = |this: &mut Self, value| {
            this.bound(precedence, |this| match this.bare_value(value) {
                And if precedence == Or => Conditional,
                own => own,
            })
        };
        side(self, left);
        self.put(sign);
        side(self, right);
        precedence
    }

    /// The number that is in every lane of a numeric constant.
    fn filling(&self, constant: Const) -> Option<Number> {
        match self.module().constants.kind(constant) {
            ConstKind::Scalar(number) => Some(number),
            ConstKind::Composite(parts) if self.module().constants.ty(constant).is_numeric() => {
                self.filling(parts[0]).filter(|_| parts.iter().all(|&part| part == parts[0]))
            }
            _ => None,
        }
    }

    /// Writes what a place holds, and any `++` or `--` after it.
    fn load(&mut self, id: InstId, place: Value) {
        self.argument(place);
        if let Some(update) = self.plan().update(id) {
            self.put(if self.module()[update.operation].op == Op::Add { "++" } else { "--" });
        }
    }

    /// Writes a store as an assignment, which may be like `+=` or `++`.
    fn assignment(&mut self, id: InstId) {
        let (module, operands) = (self.module(), self.module().operands_of(id));
        self.argument(operands[0]);
        self.swizzle(module[id].swizzle());
        let Some(update) = self.plan().update(id) else {
            self.require_operator(Op::Store, module.type_of(operands[1]));
            self.put(" = ");
            return self.argument(operands[1]);
        };
        let (op, ty) = (module[update.operation].op, module[update.operation].ty);
        let sign = operator(op).map_or("", |operator| operator.0);
        self.require_operator(op, ty);
        if update.is_step && matches!(ty, Type::I32 | Type::U32) {
            [sign, sign].into_iter().for_each(|text| self.put(text));
        } else {
            [" ", sign, "= "].into_iter().for_each(|text| self.put(text));
            self.operand(op, update.amount, op != Op::MatrixProduct);
        }
    }

    /// Writes the fewest digits that give a finite float back, without a suffix.
    fn digits(&mut self, number: Number) {
        let (out, value) = (&mut self.page_mut().out, number.float());
        let start = out.len();
        let _ = write!(out, "{:?}", value as f32);
        // Some compilers round twice, by way of a double.
        if out[start..].parse().map(|double| Number::from_float(number.scalar, double)) != Ok(number) {
            out.truncate(start);
            let _ = write!(out, "{value:?}");
        }
    }

    /// Writes a number that stands for its bits.
    fn mask(&mut self, number: Number) -> Precedence {
        if number.scalar.bits() < 32 || number.integer() < 16 {
            return self.number(number);
        }
        let digits = (number.bits.ilog2() as usize / 8 + 1) * 2;
        let _ = write!(self.page_mut().out, "0x{:0digits$X}{}", number.bits, Self::suffix(number.scalar));
        Postfix
    }
}
