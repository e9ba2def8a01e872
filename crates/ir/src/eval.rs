//! The one constant evaluator.

use crate::{Const, Constants, Op, Type, Types};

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

/// The result of a well-typed operation on constants, or `None` if it is not one that folds.
pub fn fold(
    types: &Types,
    constants: &mut Constants,
    op: Op,
    _ty: Type,
    operands: &[Const],
    immediate: u32,
) -> Option<Folded> {
    let value = (op == Op::Extract).then(|| constants.part(types, operands[0], immediate))??;
    Some(Folded { value, fault: None })
}
