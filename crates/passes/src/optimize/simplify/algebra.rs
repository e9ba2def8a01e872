//! The laws of arithmetic and logic that hold for every operand. For floats those are few: `x + 0` is not `x` if that is
//! `-0`, and `x * 0` may be a NaN.

use shadewright_ir::{ConstKind, Number, Op, Scalar, Type, Value};

use super::Simplifier;

impl Simplifier<'_> {
    /// The number in every lane of a constant scalar or vector.
    fn uniform(&self, value: Value) -> Option<Number> {
        let constants = &self.module.constants;
        match constants.kind(self.module.as_const(value)?) {
            ConstKind::Scalar(number) => Some(number),
            ConstKind::Composite([first, rest @ ..]) if rest.iter().all(|it| it == first) => {
                constants.as_number(*first)
            }
            _ => None,
        }
    }

    fn is(&self, value: Value, whole: i32) -> bool {
        self.uniform(value).is_some_and(|number| number == Number::whole(number.scalar, whole))
    }

    /// An operand, or one of an operand, that the operation comes to.
    pub(super) fn identity(&self, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
        use Op::*;
        let is_exact = ty.component().is_some_and(|scalar| !scalar.is_float());
        match (op, operands) {
            (Add | Mul | BitAnd | BitOr | BitXor | And | Or, &[a, b]) => {
                [(a, b), (b, a)].into_iter().find_map(|(x, known)| {
                    let (neutral, absorbing) = match op {
                        Mul if !is_exact => (1, None),
                        _ if !is_exact => return None,
                        Mul | And => (1, Some(0)),
                        BitAnd => (-1, Some(0)),
                        BitOr | Or => (0, Some(-1)),
                        _ => (0, None),
                    };
                    let is_idle = self.is(known, neutral) || (x == known && matches!(op, BitAnd | BitOr | And | Or));
                    if is_idle { Some(x) } else { absorbing.filter(|&it| self.is(known, it)).map(|_| known) }
                })
            }
            (Sub | ShiftLeft | ShiftRight, &[x, known]) if self.is(known, 0) => Some(x),
            (Div | Scale, &[x, known]) if self.is(known, 1) => Some(x),
            (Negate | Not | BitNot | Transpose, &[x]) => Some(self.made_by(x, op)?[0]),
            (Bitcast | Convert, &[x]) => {
                let source = self.reinterpreted(x).filter(|&source| self.module.type_of(source) == ty)?;
                (op == Bitcast || keeps_bits(self.module.type_of(x), ty)).then_some(source)
            }
            (Select, &[_, a, b]) if a == b => Some(a),
            (Select, &[condition, a, b]) => Some(if self.uniform(condition)?.bits != 0 { a } else { b }),
            _ => None,
        }
    }

    /// The integers whose bits a value has, under another type.
    fn reinterpreted(&self, value: Value) -> Option<Value> {
        let (inst, &[source]) = self.maker(value)? else { return None };
        (matches!(inst.op, Op::Bitcast | Op::Convert) && keeps_bits(self.module.type_of(source), inst.ty))
            .then_some(source)
    }

    /// One operation for this one and that of an operand.
    pub(super) fn combined(&mut self, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
        use Op::*;
        let scalar = ty.component()?;
        match (op, operands) {
            (Mul, &[a, b]) if scalar.is_float() && ty.is_vector() => {
                let (x, factor) =
                    [(a, b), (b, a)].into_iter().find_map(|(x, it)| Some((x, self.made_by(it, Splat)?[0])))?;
                Some(self.intern(Scale, ty, &[x, factor], 0))
            }
            (Add, &[sum, b]) if scalar.is_integer() && self.uniform(b).is_some() => {
                let &[x, a] = self.made_by(sum, Add).filter(|it| self.uniform(it[1]).is_some())? else { return None };
                let both = self.make(Add, ty, &[a, b], 0);
                Some(self.identity(Add, ty, &[x, both]).unwrap_or_else(|| self.intern(Add, ty, &[x, both], 0)))
            }
            (Not, &[condition]) => {
                let (inst, &[a, b]) = self.maker(condition)? else { return None };
                let opposite = opposite(inst.op, self.module.type_of(a).component()?)?;
                self.precision = inst.flags.precision();
                Some(self.intern(opposite, ty, &[a, b], 0))
            }
            (Select, &[condition, a, b]) => self.selection(ty, condition, a, b),
            _ => None,
        }
    }

    fn selection(&mut self, ty: Type, condition: Value, a: Value, b: Value) -> Option<Value> {
        if self.module.type_of(condition) == ty && self.is(b, 0) {
            return Some(self.make(Op::And, ty, &[condition, a], 0));
        } else if self.module.type_of(condition) == ty && self.is(a, 1) {
            return Some(self.make(Op::Or, ty, &[condition, b], 0));
        }
        let side = |value, position: usize| {
            self.made_by(value, Op::Select).filter(|it| it[0] == condition).map_or(value, |it| it[position])
        };
        let operands = match (self.made_by(condition, Op::Not), side(a, 1), side(b, 2)) {
            (Some(&[negated]), a, b) => [negated, b, a],
            (_, then, otherwise) if (then, otherwise) != (a, b) => [condition, then, otherwise],
            _ => return None,
        };
        Some(self.make(Op::Select, ty, &operands, 0))
    }
}

fn keeps_bits(from: Type, to: Type) -> bool {
    from.component().zip(to.component()).is_some_and(|(a, b)| a.is_integer() && b.is_integer() && a.bits() == b.bits())
}

/// The comparison that holds exactly when this one does not. With a NaN, neither `<` nor `>=` does.
fn opposite(op: Op, scalar: Scalar) -> Option<Op> {
    use Op::*;
    let pairs = [(Equal, NotEqual), (Less, GreaterEqual), (Greater, LessEqual)];
    let pairs = &pairs[..if scalar.is_float() { 1 } else { 3 }];
    pairs.iter().flat_map(|&(a, b)| [(a, b), (b, a)]).find(|&(one, _)| one == op).map(|(_, other)| other)
}
