//! Implicit conversions.

use shadewright_base::{Diagnostic, Span};
use shadewright_ir::{Op, Scalar, Type, Value};

use crate::language::Feature;
use crate::read::lower::Lowering;

/// Whether some version or extension converts so: to a wider type, or to an unsigned one or a float that is as wide.
fn widens(from: Scalar, to: Scalar) -> bool {
    match (from.is_float(), to.is_float()) {
        _ if from == Scalar::Bool || to == Scalar::Bool => false,
        (true, true) => to.bits() > from.bits(),
        (true, false) => false,
        (false, true) => to.bits() >= from.bits(),
        (false, false) => to.bits() > from.bits() || (to.bits() == from.bits() && to.is_unsigned()),
    }
}

impl Lowering<'_> {
    pub(crate) fn converts(&self, from: Scalar, to: Scalar) -> bool {
        let has = |feature| self.dialect.has(feature);
        let is_allowed = || match (from.bits(), to) {
            _ if has(Feature::AllConversions) => true,
            (..32, _) => false,
            (_, Scalar::U32) => has(Feature::SignedToUnsigned),
            _ => has(Feature::IntegerToFloat),
        };
        from == to || (widens(from, to) && is_allowed())
    }

    pub(super) fn type_converts(&self, from: Type, to: Type) -> bool {
        match from.component().zip(to.component()) {
            Some((from_scalar, scalar)) => from.with_component(scalar) == to && self.converts(from_scalar, scalar),
            None => from == to,
        }
    }

    /// The scalar that both operands of an operator are converted to.
    #[inline]
    pub(super) fn common_scalar(&self, left: Type, right: Type) -> Option<Scalar> {
        let (left, right) = (left.component()?, right.component()?);
        if left == right || self.converts(left, right) {
            Some(right)
        } else {
            self.converts(right, left).then_some(left)
        }
    }

    #[inline]
    pub(crate) fn convert(&mut self, value: Value, scalar: Scalar) -> Value {
        let ty = self.b.type_of(value);
        // A device that can only store narrow numbers takes no constants of them.
        if scalar.bits() < 32 && ty.component() != Some(scalar) && self.dialect.lacks_arithmetic(scalar).is_some() {
            return self.b.push(Op::Convert, ty.with_component(scalar), &[value], 0).into();
        }
        let converted = self.b.convert(value, scalar);
        self.inherit(converted, &[value])
    }

    /// The value as a `ty`, converted if that is implicit.
    #[inline]
    pub(crate) fn coerce(&mut self, value: Value, ty: Type, span: Span) -> Value {
        if self.b.type_of(value) == ty { value } else { self.coerce_other(value, ty, span) }
    }

    fn coerce_other(&mut self, value: Value, ty: Type, span: Span) -> Value {
        let from = self.b.type_of(value);
        match ty.component() {
            _ if from == Type::ERROR || ty == Type::ERROR => self.error,
            Some(scalar) if self.type_converts(from, ty) => {
                self.b.span = span;
                self.convert(value, scalar)
            }
            _ => self.mismatch(from, ty, span),
        }
    }

    #[cold]
    fn mismatch(&mut self, from: Type, ty: Type, span: Span) -> Value {
        let wanted = self.type_name(ty);
        let error = Diagnostic::error(span, format!("expected `{wanted}`, found `{}`", self.type_name(from)));
        let can_construct = from.is_numeric() && ty.is_numeric() && (from.is_scalar() || from.lanes() >= ty.lanes());
        let text =
            self.b.module.sources.text(span).filter(|text| can_construct && text.len() < 80 && !text.contains('\n'));
        let error = match text {
            Some(text) => error.fix("convert it", span, format!("{wanted}({text})")),
            None => error,
        };
        self.report(error)
    }
}
