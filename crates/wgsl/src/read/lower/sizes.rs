//! The sizes of arrays, buffers and workgroups, which overrides may decide.

use shadewright_base::{Diagnostic, Span};
use shadewright_ir::{Flags, Length, Op, Value};

use super::Lowerer;
use super::expr::{Operand, Phase};
use crate::read::syntax::tree::ExprId;
use crate::read::types::Ty;

impl Lowerer<'_> {
    /// A size, as a constant or, if it depends on an override, as an instruction of the prelude.
    pub(super) fn size(&mut self, expr: ExprId) -> Option<Operand> {
        // Even where nothing else is evaluated, a type must be known.
        let was_evaluated = std::mem::replace(&mut self.is_evaluated, true);
        let size = self.value(expr);
        self.is_evaluated = was_evaluated;
        let (size, span) = (size?, self.span(expr));
        if !size.ty.is_integer() {
            return self.error(span, format!("a size is an `i32` or a `u32`, not {}", self.type_name(size.ty)));
        }
        match (size.phase, self.known_number(size).map(|number| number.integer())) {
            (Phase::Runtime, _) => self.error(span, "a size is a constant expression or an override expression"),
            (_, Some(number @ ..=0)) => self.error(span, format!("a size is greater than zero, and this is {number}")),
            (Phase::Const, _) => Some(size),
            _ => {
                // Two arrays are of one type if the same override sizes them, so each must give the same instruction.
                let module = &*self.builder.module;
                let loaded = size.value.as_inst().filter(|&id| module[id].op == Op::Load);
                let source = loaded.map_or(size.value, |id| module.operands_of(id)[0]);
                let value = self.sizes.get(&source).copied().or_else(|| self.override_size(size, span))?;
                self.sizes.insert(source, value);
                Some(Operand { value, ..size })
            }
        }
    }

    fn override_size(&mut self, size: Operand, span: Span) -> Option<Value> {
        let (ty, default) = (size.ty.plain(), self.default_of(size.value));
        let default = default.filter(|&it| self.builder.module.as_u32(it.into()).is_some_and(|number| number > 0));
        let [zero, one] = [0, 1].map(|number| self.filled(ty, number));
        self.builder.span = span;
        if !self.builder.module.is_specializable(size.value) {
            let warning = Diagnostic::warning(span, "this size is fixed at the default values of its overrides")
                .note("when a size is specialized, only integer operators and `select` can work it out")
                .help("give the overrides their values with `--override`");
            self.diagnostics.push(warning);
        } else if default.is_none() {
            // The host must set another value. Until it does, the IR needs one that is valid.
            let is_valid = self.op(Op::Greater, Ty::BOOL, &[size, zero])?;
            return Some(self.op(Op::Select, ty, &[is_valid, size, one])?.value);
        } else if self.builder.module.flags_of(size.value).contains(Flags::PRELUDE) {
            return Some(size.value);
        }
        let id = self.builder.create(Op::Let, ty, &[default.map_or(one.value, Value::from)], 0);
        self.builder.module.add_to_prelude(id);
        Some(id.into())
    }

    pub(super) fn length(&mut self, count: ExprId) -> Option<Length> {
        let size = self.size(count)?;
        match self.builder.module.as_u32(size.value) {
            _ if size.phase == Phase::Override => size.value.as_inst().map(Length::Specialized),
            Some(count) => Some(Length::Fixed(count)),
            None => self.error(self.span(count), "a size must fit in 32 bits"),
        }
    }
}
