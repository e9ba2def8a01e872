//! Folds only what every device would compute alike.

use shadewright_ir::eval::{self, Fault};
use shadewright_ir::{Const, ConstKind, Constants, Module, Op, Scalar, Type};

/// The most scalars in a constant that is made again with one part changed.
const REBUILT_SCALARS: u64 = 64;

/// Whether an operation only moves its operands' scalars about.
pub(super) fn rearranges(op: Op) -> bool {
    use Op::*;
    matches!(op, Construct | Splat | Extract | Insert | Index | Swizzle | Select | Transpose)
}

/// The result of an operation on constants, unless it is better left to the device.
pub(super) fn fold(module: &mut Module, op: Op, ty: Type, operands: &[Const], immediate: u32) -> Option<Const> {
    // A constant of 8 or 16 bits needs a capability that converting to one for storage does not.
    let narrows = op == Op::Convert && ty.component().is_some_and(|scalar| scalar.bits() < 32);
    if narrows || (op == Op::Insert && module.types.scalar_count(ty) > REBUILT_SCALARS) {
        return None;
    }
    let folded = eval::fold(&module.types, &mut module.constants, op, ty, operands, immediate)?;
    let wraps = matches!(op, Op::Add | Op::Sub | Op::Mul | Op::Negate | Op::ShiftLeft)
        && ty.component().is_some_and(Scalar::is_integer);
    let is_defined = folded.fault.is_none_or(|fault| fault == Fault::Overflow && wraps);
    let is_ordinary = || operands.iter().chain([&folded.value]).all(|&it| is_ordinary(&module.constants, it));
    (is_defined && (rearranges(op) || is_ordinary())).then_some(folded.value)
}

/// Whether it holds no NaN, infinity or subnormal number, on which devices and languages differ.
fn is_ordinary(constants: &Constants, constant: Const) -> bool {
    match constants.kind(constant) {
        ConstKind::Scalar(number) if number.scalar.is_float() => {
            let least = match number.scalar {
                Scalar::F16 => 1.0 / 16384.0,
                Scalar::F32 => f32::MIN_POSITIVE.into(),
                _ => f64::MIN_POSITIVE,
            };
            number.float() == 0.0 || (least..=f64::MAX).contains(&number.float().abs())
        }
        ConstKind::Composite(parts) => parts.iter().all(|&part| is_ordinary(constants, part)),
        _ => true,
    }
}
