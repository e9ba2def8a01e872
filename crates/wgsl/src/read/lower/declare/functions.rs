//! Function declarations, and what is recorded of each for the rules that follow calls.

use std::ops::Range;

use shadewright_base::{Diagnostic, Id, Span, limits};
use shadewright_ir::{self as ir, FunctionId, GlobalId, Memory, Op, Param, Passing, Space, Stage, Type};

use super::attributes::find;
use super::stage_io::Output;
use crate::language::AddressSpace;
use crate::read::lower::Lowerer;
use crate::read::lower::aliasing::Effects;
use crate::read::lower::control::{Behavior, Target};
use crate::read::lower::expr::{Operand, Term};
use crate::read::lower::names::Meaning;
use crate::read::syntax::tree::{self, Attribute, AttributeKind, Field, LocalId, Name};
use crate::read::types::{Traits, Ty};

#[derive(Debug)]
pub(in crate::read::lower) struct Function {
    /// Each with what the function does through it, if it is a pointer.
    pub(in crate::read::lower) params: Vec<(Ty, Effects)>,
    pub(in crate::read::lower) result: Ty,
    pub(in crate::read::lower) must_use: bool,
    /// Of an entry point.
    pub(in crate::read::lower) stage: Option<Stage>,
    /// The first call of each function that it calls.
    pub(in crate::read::lower) calls: Vec<(FunctionId, Span)>,
    /// The first use of each module variable.
    pub(in crate::read::lower) uses: Vec<Use>,
    /// The stages that cannot run it, each with the first reason.
    pub(super) barred: Vec<(Stage, Span)>,
    pub(in crate::read::lower) last_caller: Option<FunctionId>,
}

#[derive(Clone, Copy, Debug)]
pub(in crate::read::lower) struct Use {
    pub(in crate::read::lower) global: GlobalId,
    pub(super) span: Span,
    pub(in crate::read::lower) effects: Effects,
}

/// What is kept while the statements of a function are lowered.
#[derive(Debug)]
pub(in crate::read::lower) struct Body {
    pub(in crate::read::lower) function: FunctionId,
    /// `None` if it is in error.
    pub(in crate::read::lower) result: Option<Ty>,
    /// Whether no statement was lost to a syntax error, so that behaviours can be trusted.
    pub(in crate::read::lower) is_whole: bool,
    pub(in crate::read::lower) targets: Vec<Target>,
    pub(in crate::read::lower) depth: usize,
    /// The index of the next local to be declared.
    pub(in crate::read::lower) next_local: usize,
    /// In `continuing` blocks: the locals that a `continue` can skip, and that `continue`.
    pub(in crate::read::lower) skipped: Vec<(Range<usize>, Span)>,
    /// Of an entry point: one for the result, or one for each of its members.
    pub(super) outputs: Vec<Output>,
}

impl Lowerer<'_> {
    pub(super) fn function(
        &mut self,
        name: Name,
        attributes: &[Attribute],
        syntax: &tree::Function,
    ) -> Option<Meaning> {
        use AttributeKind::*;
        self.allow(
            attributes,
            &[Vertex, Fragment, Compute, WorkgroupSize, SubgroupSize, MustUse, Diagnostic],
            "a function",
        );
        let (stage, fields) = (self.stage(attributes), &self.tree.fields[syntax.params]);
        if fields.len() > limits::PARAMETERS {
            return self.error(name.span, format!("a function has at most {} parameters", limits::PARAMETERS));
        }
        let params: Vec<Option<Ty>> = fields.iter().map(|field| self.param_type(field)).collect();
        let result = syntax.result.map_or(Some(Ty::VOID), |ty| self.result_type(ty));
        let must_use = find(attributes, MustUse);
        if let Some(attribute) = must_use.filter(|_| syntax.result.is_none()) {
            self.diagnostics.error(attribute.span, "`@must_use` applies only to a function that returns a value");
        }
        let in_ir = result.filter(|_| stage.is_none()).map_or(Type::VOID, |ty| self.types.in_ir(ty));
        let id = self.builder.module.functions.push(ir::Function::new(Some(name.symbol), name.span, in_ir));
        self.functions.push(Function {
            params: params.iter().map(|ty| (ty.unwrap_or(Ty::VOID), Effects::empty())).collect(),
            result: result.unwrap_or(Ty::VOID),
            must_use: must_use.is_some(),
            stage,
            calls: Vec::new(),
            uses: Vec::new(),
            barred: Vec::new(),
            last_caller: None,
        });
        let open = self.builder.open();
        let outputs = match stage {
            Some(_) => self.entry_point(id, name, attributes, syntax, &params).unwrap_or_default(),
            None => {
                self.parameters(id, syntax, &params);
                Vec::new()
            }
        };
        self.function_body(id, syntax, result, outputs);
        self.builder.module.functions[id].body = self.builder.close(open);
        if let Some(stage) = stage {
            self.check_reach(id, name, stage);
        }
        (result.is_some() && params.iter().all(Option::is_some)).then_some(Meaning::Function(id))
    }

    fn param_type(&mut self, field: &Field) -> Option<Ty> {
        let ty = self.ty(field.ty)?;
        if self.types.is_constructible(ty) || self.types.has(ty, Traits::POINTER | Traits::HANDLE) {
            return Some(ty);
        }
        let error = Diagnostic::error(self.span(field.ty), format!("a parameter cannot be {}", self.type_name(ty)));
        self.report(error.help("pass a pointer to it"))
    }

    fn result_type(&mut self, expr: tree::ExprId) -> Option<Ty> {
        let ty = self.ty(expr)?;
        if self.types.is_constructible(ty) {
            return Some(ty);
        }
        self.error(self.span(expr), format!("a function cannot return {}", self.type_name(ty)))
    }

    pub(super) fn bind_param(&mut self, syntax: &tree::Function, position: usize, operand: Operand) {
        self.locals[LocalId::from_index(syntax.first_local.index() + position)] = Some(Term::Value(operand));
    }

    /// Those of a function that is no entry point. Their instructions have consecutive ids.
    fn parameters(&mut self, id: FunctionId, syntax: &tree::Function, types: &[Option<Ty>]) {
        self.allow(
            &self.tree.attributes[syntax.result_attributes],
            &[],
            "the result of a function that is no entry point",
        );
        for (position, (field, &ty)) in self.tree.fields[syntax.params].iter().zip(types).enumerate() {
            self.allow(
                &self.tree.attributes[field.attributes],
                &[],
                "a parameter of a function that is no entry point",
            );
            let in_ir = ty.map_or(Type::ERROR, |ty| self.types.in_ir(ty));
            let (in_ir, passing) = match ty.and_then(|ty| self.types.as_pointer(ty)) {
                // With no aliasing, a copy in and out cannot be told from the pointer.
                Some(pointer) if pointer.space == AddressSpace::Function => (in_ir, Passing::InOut),
                Some(_) => (in_ir, Passing::Pointer),
                None if ty.is_some_and(|ty| self.types.has(ty, Traits::HANDLE)) => {
                    (in_ir.pointer(Space::Handle), Passing::Pointer)
                }
                None => (in_ir, Passing::Value),
            };
            let texture = ty.and_then(|ty| self.types.as_texture(ty)).filter(|texture| texture.image.storage);
            let pointer = ty.and_then(|ty| self.types.as_pointer(ty));
            let memory =
                texture.map(|it| it.access).or(pointer.map(|it| it.access)).map_or(Memory::empty(), |it| it.in_ir());
            self.builder.span = field.name.span;
            let inst = self.builder.create(Op::Param, in_ir, &[], 0);
            self.builder.module.origins[inst].name = Some(field.name.symbol);
            let is_external = ty.and_then(|ty| self.types.as_texture(ty)).is_some_and(|texture| texture.is_external);
            self.builder.module.insts[inst].flags.set(ir::Flags::EXTERNAL, is_external);
            self.builder.module.functions[id].params.push(Param { inst, passing, memory });
            ty.into_iter().for_each(|ty| self.bind_param(syntax, position, Operand::runtime(ty, inst)));
        }
    }

    fn function_body(
        &mut self,
        function: FunctionId,
        syntax: &tree::Function,
        result: Option<Ty>,
        outputs: Vec<Output>,
    ) {
        let (next_local, is_whole) = (syntax.first_local.index() + syntax.params.len(), syntax.is_whole);
        let (targets, skipped) = Default::default();
        self.body = Some(Body { function, result, is_whole, targets, depth: 0, next_local, skipped, outputs });
        let behavior = self.block(syntax.body);
        if self.diagnostics.is_forgiving() {
            self.follow_paths(syntax);
        }
        self.body = None;
        if let Some(ty) = syntax.result.filter(|_| behavior.contains(Behavior::NEXT) && is_whole && self.has_room()) {
            let error = Diagnostic::error(syntax.end, "the function can reach its end without a `return`");
            self.diagnostics.push(error.label(self.span(ty), "it must return this"));
        }
    }

    /// Records that some stages cannot run the current function, because of what stands at a place.
    pub(in crate::read::lower) fn bar_stages(&mut self, stages: &[Stage], span: Span) {
        let Some(body) = &self.body else { return };
        let barred = &mut self.functions[body.function].barred;
        for &stage in stages {
            if barred.iter().all(|&(known, _)| known != stage) {
                barred.push((stage, span));
            }
        }
    }
}
