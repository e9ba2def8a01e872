//! The one constant evaluator.
//!
//! Integers wrap. Basic float arithmetic and conversions are correctly rounded in the type's own width; the other
//! functions are worked out in `f64`, with `libm` so that every machine agrees, and rounded once. Where a result is
//! undefined it is the one that shaders have come to expect of glslang, and comes with a [`Fault`].

mod composite;
mod convert;
mod float;
mod integer;
mod linear;
#[cfg(test)]
mod tests;

use smallvec::SmallVec;

use crate::{Const, ConstKind, Constants, Effect, Number, Op, Scalar, Type, Types};

/// Why a folded value is not to be trusted. Each language decides whether that is an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    DivisionByZero,
    /// An integer wrapped, or finite floats gave an infinity.
    Overflow,
    /// A shift, bit range or conversion is out of range, or an argument is outside a function's domain.
    Undefined,
    IndexOutOfRange,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Folded {
    pub value: Const,
    pub fault: Option<Fault>,
}

/// The result of a well-typed operation on constants.
///
/// It is `None` if the operation is not pure, if it needs an undefined value, or if no constant can stand for the
/// result: a reference, or a zero array that is too long to spell out with one element changed.
pub fn fold(
    types: &Types,
    constants: &mut Constants,
    op: Op,
    ty: Type,
    operands: &[Const],
    immediate: u32,
) -> Option<Folded> {
    let is_undefined = |&operand: &Const| constants.kind(operand) == ConstKind::Undefined;
    if op.effect() != Effect::Pure || ty == Type::ERROR || operands.iter().any(is_undefined) {
        return None;
    }
    let mut evaluator = Evaluator { types, constants, fault: None };
    let value = evaluator.evaluate(op, ty, operands, immediate)?;
    Some(Folded { value, fault: evaluator.fault })
}

/// The result in one lane.
type Outcome = (Number, Option<Fault>);

/// The scalars of a numeric value, column after column.
type Lanes = SmallVec<[Number; 16]>;

fn boolean(value: bool) -> Outcome {
    (Number { scalar: Scalar::Bool, bits: value.into() }, None)
}

struct Evaluator<'a> {
    types: &'a Types,
    constants: &'a mut Constants,
    /// The first one met.
    fault: Option<Fault>,
}

impl Evaluator<'_> {
    fn evaluate(&mut self, op: Op, ty: Type, operands: &[Const], immediate: u32) -> Option<Const> {
        use Op::*;
        match (op, operands) {
            (Construct, _) => self.construct(ty, operands),
            (Splat, &[scalar]) => self.splat(ty, scalar),
            (Extract, &[whole]) => self.index(whole, immediate.into()),
            (Index, &[whole, index]) => self.index(whole, self.constants.as_number(index)?.integer()),
            (Insert, &[whole, part]) => self.insert(whole, immediate, part),
            (Swizzle, &[vector]) => self.swizzle(ty, vector, crate::Swizzle(immediate)),
            (Select, &[condition, if_true, if_false]) => self.select(condition, if_true, if_false),
            (Same | Different, &[a, b]) => {
                let same = composite::same(self.constants, a, b)?;
                Some(self.constants.bool(same == (op == Same)))
            }
            (Any | All, &[vector]) => {
                let lanes = self.lanes(vector)?;
                let set = lanes.iter().filter(|lane| lane.bits != 0).count();
                Some(self.constants.bool(if op == Any { set > 0 } else { set == lanes.len() }))
            }
            (Convert, [_]) => {
                let to = ty.component()?;
                self.each_lane(ty, operands, &|lanes| Some(convert::convert(lanes[0], to)))
            }
            (Bitcast, &[value]) => self.bitcast(ty, value),
            (PackSnorm4x8 | PackUnorm4x8 | PackSnorm2x16 | PackUnorm2x16 | PackHalf2x16, &[vector]) => {
                self.pack(op, vector)
            }
            (UnpackSnorm4x8 | UnpackUnorm4x8 | UnpackSnorm2x16 | UnpackUnorm2x16 | UnpackHalf2x16, &[word]) => {
                self.unpack(op, ty, word)
            }
            (AddCarry | SubBorrow | MulExtended, _) => self.pair(ty, operands, |lanes| integer::pair(op, lanes)),
            (Modf | Frexp, [_]) => self.pair(ty, operands, |lanes| Some(float::pair(op, lanes[0]))),
            (IntegerDot | IntegerDotAdd, [a, b, rest @ ..]) => self.integer_dot(ty, [*a, *b], rest.first().copied()),
            (Transpose, &[matrix]) => self.transpose(ty, matrix),
            (MatrixProduct | OuterProduct | Determinant | Inverse, _)
            | (Dot | Cross | Length | Distance | Normalize | FaceForward | Reflect | Refract, _) => {
                self.linear_algebra(op, ty, operands)
            }
            _ => self.each_lane(ty, operands, &|lanes| {
                if lanes.first()?.scalar.is_float() { float::lane(op, lanes) } else { integer::lane(op, lanes) }
            }),
        }
    }

    /// Applies `lane` to the operands' scalars at each position. An operand that is a scalar serves every position.
    fn each_lane(
        &mut self,
        ty: Type,
        operands: &[Const],
        lane: &dyn Fn(&[Number]) -> Option<Outcome>,
    ) -> Option<Const> {
        if ty.is_scalar() {
            let mut numbers = SmallVec::<[Number; 4]>::new();
            for &operand in operands {
                numbers.push(self.constants.as_number(operand)?);
            }
            let (number, fault) = lane(&numbers)?;
            self.report(fault);
            return Some(self.constants.number(number));
        }
        let (part_type, count) = numeric_parts(ty)?;
        let mut results = SmallVec::<[Const; 4]>::new();
        for index in 0..count {
            let mut parts = SmallVec::<[Const; 4]>::new();
            for &operand in operands {
                parts.push(match self.constants.kind(operand) {
                    ConstKind::Composite(parts) => *parts.get(index)?,
                    _ => operand,
                });
            }
            results.push(self.each_lane(part_type, &parts, lane)?);
        }
        Some(self.constants.composite(ty, &results))
    }

    fn pair(&mut self, ty: Type, operands: &[Const], lane: impl Fn(&[Number]) -> Option<[Number; 2]>) -> Option<Const> {
        let mut half = |index: usize| {
            self.each_lane(self.types.part(ty, index as u32)?, operands, &|lanes| Some((lane(lanes)?[index], None)))
        };
        let halves = [half(0)?, half(1)?];
        Some(self.constants.composite(ty, &halves))
    }

    fn lanes(&self, value: Const) -> Option<Lanes> {
        fn gather(constants: &Constants, value: Const, lanes: &mut Lanes) -> Option<()> {
            match constants.kind(value) {
                ConstKind::Scalar(number) => lanes.push(number),
                ConstKind::Composite(parts) => parts.iter().try_for_each(|&part| gather(constants, part, lanes))?,
                ConstKind::Zero | ConstKind::Undefined => return None,
            }
            Some(())
        }
        let mut lanes = Lanes::new();
        gather(self.constants, value, &mut lanes)?;
        Some(lanes)
    }

    fn assemble(&mut self, ty: Type, lanes: &[Number]) -> Option<Const> {
        (ty.is_numeric() && lanes.len() == ty.lanes() as usize).then(|| self.constants.from_lanes(ty, lanes))
    }

    fn report(&mut self, fault: Option<Fault>) {
        self.fault = self.fault.or(fault);
    }
}

/// The type and number of a vector's components or a matrix's columns.
fn numeric_parts(ty: Type) -> Option<(Type, usize)> {
    if ty.is_matrix() {
        Some((ty.column(), ty.columns() as usize))
    } else {
        ty.is_vector().then(|| (ty.with_size(1), ty.rows() as usize))
    }
}
