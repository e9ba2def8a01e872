//! Constants. A literal without a suffix is an `i32` or an `f32` wherever nothing else decides.

use shadewright_ir::{Const, ConstKind, Number, Scalar, Type};
use shadewright_print::c::{Expressions, Precedence};
use shadewright_print::{Printer, put};

use super::Writer;

/// An array with more scalars than this takes several lines.
const SCALARS_IN_A_LINE: u64 = 8;

impl Writer<'_> {
    pub(super) fn constant(&mut self, constant: Const) -> Precedence {
        let (constants, ty) = (&self.module.constants, self.module.constants.ty(constant));
        match constants.kind(constant) {
            ConstKind::Scalar(number) => return self.number(number),
            ConstKind::Composite(parts) if ty.is_vector() => {
                let is_filled = self.filling(constant).is_some();
                self.construct(ty, if is_filled { &parts[..1] } else { parts }, |this, &part| this.part(part))
            }
            ConstKind::Composite(parts) if !constants.is_zero(constant) => {
                self.construct(ty, parts, |this, &part| this.part(part))
            }
            _ => self.zero(ty),
        }
        Precedence::Postfix
    }

    pub(super) fn zero(&mut self, ty: Type) {
        match ty.component().map(|scalar| Number::whole(scalar, 0)) {
            Some(zero) if ty.is_scalar() => _ = self.number(zero),
            zero => self.construct(ty, zero.filter(|_| ty.is_vector()), Self::abstract_number),
        }
    }

    /// An argument of a constructor, whose type needs no suffix to say it.
    pub(super) fn part(&mut self, constant: Const) {
        match self.module.constants.as_number(constant) {
            Some(number) => self.abstract_number(number),
            None => _ = self.constant(constant),
        }
    }

    pub(super) fn abstract_number(&mut self, number: Number) {
        match (number.scalar, number.integer()) {
            (Scalar::Bool, value) => put!(self, "{}", value != 0),
            // The shortest digits of the greatest float would be a greater number.
            (Scalar::F32, _) if number.float().abs() == f32::MAX.into() => put!(self, "{:?}", number.float()),
            (scalar, _) if scalar.is_float() => self.digits(number),
            (Scalar::U32, value @ 0x100_0000..)
                if value > i32::MAX.into() || matches!(value % 0x1_0000, 0 | 0xFFFF) =>
            {
                put!(self, "{value:#X}")
            }
            (_, value) => put!(self, "{value}"),
        }
    }

    pub(super) fn literal(&mut self, number: Number) -> Precedence {
        self.require_scalar(number.scalar);
        let start = self.page.out.len();
        self.abstract_number(number);
        self.put(Self::suffix(number.scalar));
        if self.page.out[start..].starts_with('-') { Precedence::Prefix } else { Precedence::Postfix }
    }

    /// Writes a constructor.
    pub(super) fn construct<T>(
        &mut self,
        ty: Type,
        parts: impl IntoIterator<Item = T>,
        print: impl FnMut(&mut Self, T),
    ) {
        let types = &self.module.types;
        self.type_name(ty);
        self.put("(");
        match types.as_array(ty).filter(|_| types.scalar_count(ty) > SCALARS_IN_A_LINE) {
            Some((element, _)) => {
                self.long_list(parts, if element.is_scalar() { SCALARS_IN_A_LINE as usize } else { 1 }, print)
            }
            None => self.list(parts, print),
        }
        self.put(")");
    }
}
