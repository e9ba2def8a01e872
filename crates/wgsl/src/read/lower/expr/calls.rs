//! Calls: what is called, and the arguments of the module's own functions.

use shadewright_base::{Diagnostic, Id, Span, Symbol};
use shadewright_ir::{FunctionId, Op, Value};
use smallvec::SmallVec;

use super::Operand;
use crate::language::Generator;
use crate::read::lower::Lowerer;
use crate::read::lower::names::Meaning;
use crate::read::syntax::tree::{ExprId, ExprKind, Filters};
use crate::read::types::Ty;

/// A call as it is written.
#[derive(Clone, Copy)]
pub(in crate::read::lower) struct Call<'a> {
    pub(in crate::read::lower) span: Span,
    pub(in crate::read::lower) name: ExprId,
    pub(in crate::read::lower) template: &'a [ExprId],
    pub(in crate::read::lower) arguments: &'a [ExprId],
    pub(in crate::read::lower) filters: Filters,
}

impl<'a> Lowerer<'a> {
    /// The result has no type if the call is a statement and the function returns nothing.
    pub(in crate::read::lower) fn call(&mut self, expr: ExprId, is_used: bool) -> Option<Operand> {
        let ExprKind::Call { callee, arguments, filters } = self.tree.exprs[expr].kind else { return None };
        let (name, template) = self.split_template(callee);
        let call = Call { span: self.span(expr), name, template, arguments: &self.tree.expr_lists[arguments], filters };
        let meaning = self.meaning(name);
        let mut operands = SmallVec::<[Operand; 4]>::new();
        for &argument in call.arguments {
            operands.extend(self.value(argument));
        }
        let meaning = meaning.filter(|_| operands.len() == call.arguments.len())?;
        let result = self.apply(meaning, &call, &mut operands)?;
        self.note_builtin_call(name, &operands, result);
        let must_use = match meaning {
            Meaning::Function(id) => self.functions[id].must_use,
            Meaning::Builtin(function) => result.ty != Ty::VOID && !function.is_atomic_update(),
            _ => true,
        };
        match (is_used, result.ty) {
            (true, Ty::VOID) => self.error(call.span, format!("{} returns no value", self.callee(&call))),
            (false, _) if must_use => self.unused(&call),
            _ => Some(result),
        }
    }

    #[inline(never)]
    fn apply(&mut self, meaning: Meaning, call: &Call<'a>, operands: &mut [Operand]) -> Option<Operand> {
        self.builder.span = call.span;
        let ty = match meaning {
            Meaning::Builtin(function) => return self.builtin(function, call, operands),
            Meaning::Function(id) => return self.call_function(id, call, operands),
            Meaning::Generator(Generator::Shape(shape)) if call.template.is_empty() => {
                self.infer_shape(shape, call, operands)?
            }
            Meaning::Generator(Generator::Array) if call.template.is_empty() => self.infer_array(call, operands)?,
            Meaning::Generator(generator) => self.generate(generator, call.name, call.template)?,
            Meaning::Type(ty) => self.count_template(call.name, call.template, 0, 0).map(|()| ty)?,
            other => return self.misused(call.name, other, "a function or a type"),
        };
        self.builder.span = call.span;
        self.construct(ty, call, operands)
    }

    #[cold]
    fn unused(&mut self, call: &Call<'_>) -> Option<Operand> {
        let error = Diagnostic::error(call.span, format!("the result of {} must be used", self.callee(call)));
        self.report(error.fix("or ignore it on purpose", call.span.before(), "_ = "))
    }

    #[cold]
    pub(in crate::read::lower) fn callee(&self, call: &Call<'_>) -> String {
        self.quote(self.span(call.name))
    }

    pub(in crate::read::lower) fn callee_symbol(&self, call: &Call<'_>) -> Symbol {
        if let ExprKind::Name(symbol) = self.tree.exprs[call.name].kind { symbol } else { Symbol::from_index(0) }
    }

    pub(in crate::read::lower) fn count_arguments(&mut self, call: &Call<'_>, wanted: usize) -> Option<()> {
        if call.arguments.len() == wanted {
            return Some(());
        }
        let (plural, given) = (if wanted == 1 { "" } else { "s" }, call.arguments.len());
        self.error(call.span, format!("{} takes {wanted} argument{plural}, not {given}", self.callee(call)))
    }

    fn call_function(&mut self, id: FunctionId, call: &Call<'_>, operands: &mut [Operand]) -> Option<Operand> {
        self.count_template(call.name, call.template, 0, 0)?;
        if self.functions[id].stage.is_some() {
            return self.error(call.span, format!("{} is an entry point, which cannot be called", self.callee(call)));
        }
        let Some(body) = &mut self.body else {
            return self.error(call.span, "outside functions, only built-in functions can be called");
        };
        let caller = body.function;
        if self.functions[id].last_caller.replace(caller) != Some(caller) {
            self.functions[caller].calls.push((id, call.span));
        }
        self.count_arguments(call, self.functions[id].params.len())?;
        let mut values = SmallVec::<[Value; 8]>::new();
        for (position, &operand) in operands.iter().enumerate() {
            let (wanted, span) = (self.functions[id].params[position].0, self.span(call.arguments[position]));
            let narrowed = self.narrowed_buffer(operand, wanted);
            values.push(self.coerce(narrowed.unwrap_or(operand), wanted, span, "this argument")?.value);
            let param = self.builder.module.functions[id].params[position].inst;
            if let Some(&needed) = self.viewed_bytes.get(&param.into()) {
                self.need_bytes(operand, needed, span)?;
            }
        }
        self.check_aliasing(id, call, operands)?;
        let result = self.functions[id].result;
        Some(Operand::runtime(
            result,
            self.builder.push(Op::Call, self.types.in_ir(result), &values, id.index() as u32),
        ))
    }
}
