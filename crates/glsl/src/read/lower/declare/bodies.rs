//! The bodies of the user's functions, and the parameters as those see them.

use shadewright_base::index::DefinitionKind;
use shadewright_base::{Span, Symbol};
use shadewright_front::syntax::{ExprKind, Name};
use shadewright_ir::{FunctionId, Param, Passing, Type};
use smallvec::SmallVec;

use super::SignatureId;
use super::qualifiers::Kinds;
use crate::language::Feature;
use crate::read::lower::Lowering;
use crate::read::lower::names::{Entity, Variable};
use crate::read::syntax::{self, Parameter};

impl Lowering<'_> {
    pub(super) fn function_body(
        &mut self,
        id: SignatureId,
        syntax: &syntax::Function,
        parameters: &[Parameter],
        span: Span,
    ) {
        let function = self.functions.id_of(id);
        (self.body.function, self.body.definition) = (Some(id), self.functions.signatures[id].definition);
        self.body.has_returned = false;
        let written = self.written_parameters(syntax, parameters, function);
        let open = self.b.open();
        self.scoped(span, |this| {
            for (position, parameter) in parameters.iter().enumerate() {
                if let Some(name) = parameter.name {
                    let param = this.b.module.functions[function].params[position];
                    let is_const = this.qualifiers(parameter.qualifiers).kinds.contains(Kinds::CONST);
                    this.declare_parameter(name, param, !is_const && written.contains(&name.symbol));
                }
            }
            let body = syntax.body.unwrap_or_default();
            if this.dialect.has(Feature::FunctionBodyScope) {
                this.scoped(span, |this| this.statements(body))
            } else {
                this.statements(body)
            }
        });
        self.b.module.functions[function].body = self.b.close(open);
        if !self.body.has_returned
            && !matches!(self.result_type(), Type::VOID | Type::ERROR)
            && !self.diagnostics.has_errors()
        {
            self.fail(syntax.name.span, "this function has a result, but no `return`");
        }
        (self.body.function, self.body.definition) = (None, None);
    }

    fn declare_parameter(&mut self, name: Name, param: Param, is_written: bool) {
        let (ty, flags) = (self.b.module[param.inst].ty.pointee(), self.b.module[param.inst].flags);
        let entity = match param.passing {
            _ if ty == Type::ERROR => Entity::Value(self.error),
            Passing::Value if !is_written => Entity::Value(param.inst.into()),
            Passing::Value => {
                self.b.span = name.span;
                let copy = self.b.variable(ty, Some(param.inst.into()));
                (self.b.module.origins[copy].name, self.b.module.insts[copy].flags) = (Some(name.symbol), flags);
                Entity::Variable(Variable::new(copy, param.memory))
            }
            _ => Entity::Variable(Variable::new(param.inst, param.memory)),
        };
        self.declare(name, entity, DefinitionKind::Parameter, ty);
    }

    /// The parameters that need a variable: those that the body may write, or index. The rest stay values.
    fn written_parameters(
        &mut self,
        syntax: &syntax::Function,
        parameters: &[Parameter],
        function: FunctionId,
    ) -> SmallVec<[Symbol; 4]> {
        let (tree, mut written) = (&self.unit.tree, SmallVec::new());
        if self.b.module.functions[function].params.iter().all(|param| param.passing != Passing::Value) {
            return written;
        }
        let parameter_at = |this: &Self, written: &[Symbol], expr| {
            let is_parameter = |symbol: &Symbol| {
                parameters.iter().any(|parameter| parameter.name.is_some_and(|name| name.symbol == *symbol))
            };
            this.root_name(expr).filter(|symbol| is_parameter(symbol) && !written.contains(symbol))
        };
        for expr in tree.exprs.iter().take(syntax.exprs.1 as usize).skip(syntax.exprs.0 as usize) {
            match expr.kind {
                ExprKind::Assign(_, target, _) => written.extend(parameter_at(self, &written, target)),
                ExprKind::Unary(op, target) if op.writes() => written.extend(parameter_at(self, &written, target)),
                ExprKind::Index(base, Some(index)) if !matches!(tree.exprs[index].kind, ExprKind::Number(_)) => {
                    written.extend(parameter_at(self, &written, base));
                }
                ExprKind::Call(callee, arguments) if self.callee_may_write(callee, true) => {
                    for &argument in &tree.expr_lists[arguments] {
                        written.extend(parameter_at(self, &written, argument));
                    }
                }
                _ => {}
            }
        }
        written
    }

    pub(crate) fn result_type(&self) -> Type {
        self.body.function.map_or(Type::ERROR, |id| self.b.module.functions[self.functions.id_of(id)].result)
    }

    pub(crate) fn is_in_main(&self) -> bool {
        let name = self.body.function.map(|id| self.functions.signatures[id].name.symbol);
        name.is_some_and(|name| name == self.interface.entry.name || self.text(name) == "main")
    }
}
