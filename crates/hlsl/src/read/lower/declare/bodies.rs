//! The bodies of functions, and their parameters as those see them.

use shadewright_base::index::DefinitionKind;
use shadewright_base::{CompactSort, Id, Symbol};
use shadewright_front::syntax::{BinaryOp, ExprId, ExprKind};
use shadewright_ir::{Memory, Op, Param, Passing, Region, Space, Type, Value};

use super::{Parameter, SignatureId};
use crate::read::lower::loop_variables::hoist_lasting_inits;
use crate::read::lower::names::Entity;
use crate::read::lower::statements::Body;
use crate::read::lower::types::{Object, Ty};
use crate::read::lower::{Lowering, builtin};
use crate::read::syntax::{FunctionSyntax, Own, ParameterSyntax};
use crate::read::words::Modifiers;

impl Lowering<'_> {
    pub(crate) fn lower_waiting_bodies(&mut self) {
        while self.may_go_on()
            && let Some(id) = self.functions.waiting.pop_front()
        {
            self.within(self.functions.signatures[id].scope, |this| this.function_body(id));
        }
    }

    fn function_body(&mut self, id: SignatureId) {
        let (unit, function) = (self.unit, self.function_of(id));
        let signature = &self.functions.signatures[id];
        let (syntax, record, result, definition) =
            (&unit.functions[signature.syntax], signature.record, signature.result, signature.definition);
        let name = unit.last(syntax.path).name;
        let result = if result == Ty::Void { result } else { self.complete(result, name.span) };
        self.functions.signatures[id].result = result;
        let (bound, written) = (self.begin_entry(id), self.written_names(syntax));
        self.body = Body { function: Some(id), definition, ..Body::default() };
        let (mut params, open) = (Vec::with_capacity(syntax.parameters.len() + 1), self.b.open());
        self.scoped(syntax.span, |this| {
            if let Some(record) = record {
                let (ty, name) = (this.ir(Ty::Struct(record)).pointer(Space::Function), this.intern("this"));
                params.push(this.add_param(ty, Some(name), Passing::Pointer));
                this.body.this = Some((record, params[0].inst.into()));
            }
            for (position, syntax) in unit.parameters[syntax.parameters].iter().enumerate() {
                let parameter = this.functions.signatures[id].parameters[position];
                let is_written = syntax.name.is_some_and(|name| written.binary_search(&name.symbol).is_ok());
                let entity = bound
                    .get(position)
                    .copied()
                    .flatten()
                    .unwrap_or_else(|| this.own_parameter(parameter, syntax, is_written, &mut params));
                if let Some(name) = syntax.name {
                    this.declare(name, entity, DefinitionKind::Parameter, parameter.ty);
                }
            }
            if let Some(body) = syntax.body {
                this.statements(body);
            }
        });
        if !matches!(result, Ty::Void | Ty::Error)
            && !self.body.has_returned
            && !unit.has_mistakes
            && self.types.facts(result).components > 0
        {
            self.fail(
                name.span,
                format!("`{}` never returns its `{}`", self.text(name.symbol), self.type_name(result)),
            );
        }
        let mut body = self.b.close(open);
        if self.body.has_lasting_inits {
            body = hoist_lasting_inits(self.b.module, body);
        }
        let (flags, result) = (self.value_flags(result, unit.types[syntax.result].modifiers), self.ir(result));
        // Shaders count on an `out` argument keeping what the function leaves alone, as it does with DXC.
        for param in params.iter_mut().filter(|param| param.passing == Passing::Out) {
            param.passing = if self.is_surely_written(param.inst.into(), body) { Passing::Out } else { Passing::InOut };
        }
        let function = &mut self.b.module.functions[function];
        (function.params, function.result, function.flags, function.body, function.span) =
            (params, result, flags, body, name.span);
        self.body = Body::default();
    }

    /// Whether a body stores all of a parameter before it reads it or can return.
    fn is_surely_written(&self, param: Value, body: Region) -> bool {
        let module = &*self.b.module;
        let decisive =
            module.walk(body).find(|&id| module[id].op == Op::Return || module.operands_of(id).contains(&param));
        decisive.is_some_and(|id| {
            module[id].op == Op::Store && module[id].swizzle().is_empty() && module.regions[body].contains(&id)
        })
    }

    pub(crate) fn add_param(&mut self, ty: Type, name: Option<Symbol>, passing: Passing) -> Param {
        let inst = self.b.create(Op::Param, ty, &[], 0);
        self.b.module.origins[inst].name = name;
        Param { inst, passing, memory: Memory::empty() }
    }

    /// A parameter that is passed by value gets a variable only if the body may write it.
    fn own_parameter(
        &mut self,
        parameter: Parameter,
        syntax: &ParameterSyntax,
        is_written: bool,
        params: &mut Vec<Param>,
    ) -> Entity {
        self.b.span = syntax.name.map_or(self.unit.types[syntax.ty].span, |name| name.span);
        let (ty, name) = (self.complete(parameter.ty, self.b.span), syntax.name.map(|name| name.symbol));
        let ir = match parameter.passing {
            Passing::Pointer => Type::RAY_QUERY.pointer(Space::Function),
            Passing::Value => self.ir(ty),
            Passing::Out | Passing::InOut => self.ir(ty).pointer(Space::Function),
        };
        let (param, flags) = (self.add_param(ir, name, parameter.passing), self.value_flags(ty, parameter.modifiers));
        let (value, is_const): (Value, _) = (param.inst.into(), parameter.modifiers.contains(Modifiers::CONST));
        self.b.module.insts[param.inst].flags = flags;
        params.push(param);
        let is_patch = matches!(self.types.object(ty), Some(Object::Patch { .. }));
        match parameter.passing {
            _ if ty == Ty::Error => Entity::Error,
            Passing::Pointer => Entity::Resource(ty, value),
            Passing::Out | Passing::InOut => Entity::Variable { ty, pointer: value, is_const },
            Passing::Value if is_patch || !is_const && (is_written || self.types.facts(ty).has_methods) => {
                Entity::Variable { ty, pointer: self.local_variable(ir, name, flags, Some(value)), is_const }
            }
            Passing::Value => Entity::Value(ty, value),
        }
    }

    /// The names, in order, that a body assigns to or passes to a function that may write its arguments.
    fn written_names(&self, function: &FunctionSyntax) -> Vec<Symbol> {
        let (tree, mut names) = (&self.unit.tree, Vec::new());
        for id in function.exprs.clone().filter(|_| !function.parameters.is_empty()).map(ExprId::from_index) {
            match tree.exprs[id].kind {
                ExprKind::Assign(_, target, _) => names.extend(self.root_name(target)),
                ExprKind::Unary(op, target) if op.writes() => names.extend(self.root_name(target)),
                ExprKind::Call(callee, arguments) if self.may_write_arguments(callee, arguments.len()) => {
                    names.extend(tree.expr_lists[arguments].iter().filter_map(|&argument| self.root_name(argument)));
                }
                _ => {}
            }
        }
        names.compact_sort();
        names
    }

    fn may_write_arguments(&self, callee: ExprId, count: usize) -> bool {
        let writers = &self.functions.writers;
        let (name, is_method) = match self.unit.tree.exprs[callee].kind {
            ExprKind::Name(symbol) => (symbol, false),
            ExprKind::Member(_, name) => (name.symbol, true),
            _ => return true,
        };
        let is_writer = |name| self.b.module.names.get(name).is_some_and(|name| writers.contains(&name));
        builtin::has_outputs(self.text(name), is_method, count)
            || !writers.is_empty() && (writers.contains(&name) || is_writer("operator()"))
    }

    /// The variable that an expression may be a part of.
    fn root_name(&self, mut id: ExprId) -> Option<Symbol> {
        loop {
            id = match self.unit.tree.exprs[id].kind {
                ExprKind::Name(symbol) => return Some(symbol),
                ExprKind::Index(inner, _)
                | ExprKind::Member(inner, _)
                | ExprKind::Binary(BinaryOp::Comma, _, inner) => inner,
                ExprKind::Own(own)
                    if let Own::Cast(_, inner) | Own::Member(inner, _) = self.unit.owns[own as usize] =>
                {
                    inner
                }
                _ => return None,
            };
        }
    }
}
