//! Where attributes may stand, and the numbers that they hold.

use crate::read::lower::Lowerer;
use crate::read::lower::expr::Phase;
use crate::read::syntax::tree::{Attribute, AttributeKind};

pub(super) fn find(attributes: &[Attribute], kind: AttributeKind) -> Option<&Attribute> {
    attributes.iter().find(|attribute| attribute.kind == kind)
}

impl Lowerer<'_> {
    /// Reports the attributes that are not of these kinds.
    pub(super) fn allow(&mut self, attributes: &[Attribute], kinds: &[AttributeKind], place: &str) {
        for attribute in attributes.iter().filter(|attribute| !kinds.contains(&attribute.kind)) {
            self.diagnostics.error(attribute.span, format!("`@{}` does not apply to {place}", attribute.kind.name()));
        }
    }

    /// The number in an attribute, if it is there.
    pub(super) fn number_in(&mut self, attributes: &[Attribute], kind: AttributeKind) -> Option<Option<u32>> {
        let Some(attribute) = find(attributes, kind) else { return Some(None) };
        let argument = self.tree.expr_lists[attribute.arguments][0];
        let (operand, span) =
            (self.early_value(argument, Phase::Const, "the number in an attribute")?, self.span(argument));
        if !operand.ty.is_integer() {
            return self.error(
                span,
                format!("`@{}` takes an `i32` or a `u32`, not {}", kind.name(), self.type_name(operand.ty)),
            );
        }
        let operand = self.concretize(operand, span)?;
        let number = self.known_number(operand)?.integer();
        let (suits, wanted) = match kind {
            _ if number < 0 => (false, "a number that is not negative"),
            AttributeKind::Align => (number.count_ones() == 1, "a power of two"),
            AttributeKind::Size => (number > 0, "a number above zero"),
            AttributeKind::BlendSrc => (number <= 1, "0 or 1"),
            AttributeKind::Id => (number <= 65535, "a number up to 65535"),
            _ => (true, ""),
        };
        if suits {
            Some(Some(number as u32))
        } else {
            self.error(span, format!("`@{}` takes {wanted}, not {number}", kind.name()))
        }
    }
}
