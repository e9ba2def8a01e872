//! Functions that are declared with `spirv_instruction`, each of whose calls is that one instruction.

use shadewright_base::{Id, Span, Symbol};
use shadewright_front::syntax::{ExprId, ExprKind};
use shadewright_ir::{Function, Op, Passing, Scalar, Type, Value, Verbatim};

use super::qualifiers::{Kinds, Qualifiers};
use crate::read::lower::Lowering;
use crate::read::lower::expr::Argument;
use crate::read::syntax::{self, Parameter, QualifierKind};

impl Lowering<'_> {
    /// What a function's qualifiers say of its instruction, as the IR spells it.
    #[cold]
    pub(super) fn verbatim(
        &mut self,
        qualifiers: &Qualifiers,
        syntax: &syntax::Function,
        parameters: &[Parameter],
        function: &Function,
    ) -> Symbol {
        let (mut number, mut set, mut extensions, mut capabilities) = (None, None, Vec::new(), Vec::new());
        let errors = self.diagnostics.error_count();
        for qualifier in &self.unit.qualifiers[qualifiers.list] {
            let QualifierKind::InstructionItem(key, value) = qualifier.kind else { continue };
            match self.text(key) {
                "id" => number = self.constant_u32(value, "an instruction's `id`"),
                "set" => set = self.spirv_name(value, true).filter(|name| !name.is_empty()),
                "extensions" => extensions.extend(self.spirv_name(value, false)),
                "capabilities" => capabilities.extend(self.constant_u32(value, "a capability")),
                _ => _ = self.fail(qualifier.span, "expected `id`, `set`, `extensions` or `capabilities`"),
            }
        }
        let number = number.and_then(|number| u16::try_from(number).ok());
        if number.is_none() && self.diagnostics.error_count() == errors {
            self.fail(syntax.name.span, "`spirv_instruction` needs an `id` from 0 to 65535");
        }
        if syntax.body.is_some() {
            self.fail(syntax.name.span, "a function with `spirv_instruction` cannot have a body");
        }
        if !function.result.is_numeric() && !matches!(function.result, Type::VOID | Type::ERROR) {
            self.fail(
                syntax.result.span,
                "`spirv_instruction` is supported only for a result that is a number or `void`",
            );
        }
        let mut literals = Vec::new();
        for (position, (parameter, param)) in parameters.iter().zip(&function.params).enumerate() {
            let (ty, span) = (self.b.module[param.inst].ty, parameter.ty.span);
            if ty != Type::ERROR && (param.passing != Passing::Value || !ty.is_numeric()) {
                self.fail(span, "`spirv_instruction` is supported only for parameters that take numbers by value");
            } else if self.qualifiers(parameter.qualifiers).kinds.contains(Kinds::LITERAL) {
                if !matches!(ty, Type::BOOL | Type::I32 | Type::U32 | Type::F32 | Type::ERROR) {
                    self.fail(span, "a `spirv_literal` must be a `bool`, `int`, `uint` or `float`");
                }
                literals.push(position);
            }
        }
        let (number, extensions) = (number.unwrap_or(0), extensions.iter().map(String::as_str).collect());
        let verbatim = Verbatim { number, set: set.as_deref(), extensions, capabilities, literals };
        self.b.module.names.intern(&verbatim.to_string())
    }

    fn spirv_name(&mut self, id: ExprId, may_be_empty: bool) -> Option<String> {
        let name = match self.unit.tree.exprs[id].kind {
            ExprKind::Error => return None,
            ExprKind::String(text) => Some(self.text(text).trim_matches('"')),
            _ => None,
        };
        let name =
            name.filter(|name| Verbatim::is_name(name) && !name.contains('\\') || may_be_empty && name.is_empty());
        let name = name.map(String::from);
        if name.is_none() {
            self.fail(self.span_of(id), "expected a name in quotes, with no space or escape");
        }
        name
    }

    pub(crate) fn call_verbatim(
        &mut self,
        text: Symbol,
        result: Type,
        arguments: &[Argument],
        values: &[Value],
        span: Span,
    ) -> Value {
        let literals = Verbatim::parse(self.text(text)).map(|verbatim| verbatim.literals).unwrap_or_default();
        let mut values = values.to_vec();
        for position in literals {
            match self.b.module.as_number(values[position]) {
                Some(number) if number.scalar == Scalar::Bool => values[position] = self.b.u32(number.bits as u32),
                Some(number) => values[position] = self.b.module.constants.number(number).into(),
                None if values[position] == self.error => {}
                None => {
                    let span = self.span_of(arguments[position].expr);
                    return self.fail(span, "this argument must be a constant, and no specialization constant");
                }
            }
        }
        if result == Type::ERROR || values.contains(&self.error) {
            return self.error;
        }
        self.b.span = span;
        self.b.push(Op::Verbatim, result, &values, text.index() as u32).into()
    }
}
