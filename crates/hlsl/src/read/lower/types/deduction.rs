//! Working out a template's arguments: from a call, and to choose among specializations.
//!
//! Matching only proposes arguments. They are then put in, and what comes out is checked, so a loose match is harmless.

use std::cmp::Reverse;

use shadewright_base::{CompactSort, List, Span, Symbol};
use shadewright_front::syntax::{ExprId, ExprKind};
use smallvec::{SmallVec, smallvec};

use super::templates::{Arguments, Given, Pattern, TemplateId};
use super::{Object, Qualified, Ty};
use crate::read::lower::Lowering;
use crate::read::lower::declare::SignatureId;
use crate::read::lower::names::ScopeId;
use crate::read::syntax::{Argument, DeclarationKind, FunctionSyntaxId, TypeBase, TypeId};
use crate::read::words::{BufferKind, Modifiers};

/// The arguments that are known so far.
struct Deduced {
    pattern: Pattern,
    given: SmallVec<[Option<Given>; 4]>,
}

impl Deduced {
    fn new(pattern: Pattern) -> Self {
        Self { pattern, given: smallvec![None; pattern.parameters.len()] }
    }
}

impl Lowering<'_> {
    fn propose(&self, deduced: &mut Deduced, name: Symbol, argument: Given) {
        let parameters = &self.unit.template_parameters[deduced.pattern.parameters];
        if let Some(position) = parameters.iter().position(|it| it.name.is_some_and(|it| it.symbol == name)) {
            deduced.given[position].get_or_insert(argument);
        }
    }

    fn match_argument(&self, deduced: &mut Deduced, syntax: Argument, actual: Given) {
        match (syntax, actual) {
            (Argument::Type(id), Given::Type(actual)) => {
                let is_const = actual.is_const && !self.unit.types[id].modifiers.contains(Modifiers::CONST);
                self.match_type(deduced, id, self.unit.types[id].sizes, actual.ty, is_const);
            }
            (Argument::Value(id), _) if let ExprKind::Name(name) = self.unit.tree.exprs[id].kind => {
                self.propose(deduced, name, actual)
            }
            _ => {}
        }
    }

    fn match_type(
        &self,
        deduced: &mut Deduced,
        syntax: TypeId,
        sizes: List<Option<ExprId>>,
        mut actual: Ty,
        is_const: bool,
    ) {
        for size in &self.unit.sizes[sizes] {
            let Some(array) = self.types.array(actual) else { return };
            if let (Some(size), Some(length)) = (size, array.length) {
                self.match_argument(deduced, Argument::Value(*size), Given::Number(length.into()));
            }
            actual = array.element;
        }
        let (TypeBase::Path(path) | TypeBase::Elaborated(path)) = self.unit.types[syntax].base else { return };
        let last = self.unit.last(path);
        let Some(arguments) = last.arguments else {
            return if !path.is_qualified() {
                self.propose(deduced, last.name.symbol, Given::Type(Qualified { is_const, ..actual.concrete().into() }))
            };
        };
        if let Some(Object::Buffer(BufferKind::Constant, element)) = self.types.object(actual)
            && self.text(last.name.symbol) != "ConstantBuffer"
        {
            actual = element;
        }
        // A struct also matches as its bases.
        while let Ty::Struct(id) = actual
            && let Some(base) = self.types.records[id].base.filter(|_| !self.is_named(actual, last.name.symbol))
        {
            actual = Ty::Struct(base);
        }
        for (&syntax, actual) in self.unit.arguments[arguments].iter().zip(self.arguments_of(actual)) {
            self.match_argument(deduced, syntax, actual);
        }
    }

    /// The scope in which a specialization's own arguments come to these, if there is one.
    fn fit(&mut self, id: TemplateId, position: usize, arguments: &Arguments) -> Option<(Pattern, ScopeId)> {
        let (pattern, segment) = self.templates.all[id].specializations[position];
        let mut deduced = Deduced::new(pattern);
        for (&syntax, &actual) in self.unit.arguments[segment.arguments?].iter().zip(arguments) {
            self.match_argument(&mut deduced, syntax, actual);
        }
        self.quietly(|this| {
            let (scope, _) = this.bind_arguments(pattern, pattern, &deduced.given, segment.name.span)?;
            let (_, stated) = this.within(scope, |this| this.completed(id, segment))?;
            stated.iter().map(|it| it.key()).eq(arguments.iter().map(|it| it.key())).then_some((pattern, scope))
        })
    }

    /// The specialization for these arguments. Of several, it is the one that spells out the most, and then the one that
    /// leaves the fewest parameters open.
    pub(super) fn specialization(
        &mut self,
        id: TemplateId,
        arguments: &Arguments,
        span: Span,
    ) -> Option<(Pattern, ScopeId)> {
        let mut fitting = SmallVec::<[_; 2]>::new();
        for position in 0..self.templates.all[id].specializations.len() {
            let Some((pattern, scope)) = self.fit(id, position, arguments) else { continue };
            let stated = self.templates.all[id].specializations[position].1.arguments.unwrap_or(List::EMPTY);
            let detail: usize = self.unit.arguments[stated].iter().map(|&argument| self.detail(argument, scope)).sum();
            fitting.push(((Reverse(detail), pattern.parameters.len()), pattern, scope));
        }
        fitting.compact_sort_by_key(|fit| fit.0);
        if matches!(fitting[..], [first, second, ..] if first.0 == second.0) {
            self.fail(span, "more than one specialization fits these arguments");
        }
        fitting.first().map(|&(_, pattern, scope)| (pattern, scope))
    }

    /// How much a pattern spells out, beyond the parameters that `scope` binds.
    pub(crate) fn detail(&self, syntax: Argument, scope: ScopeId) -> usize {
        let (unit, is_fixed) = (self.unit, |name| !self.names.table.contains_key(&(scope, name)));
        let ty = match syntax {
            Argument::Type(id) => unit.types[id],
            Argument::Value(id) => {
                return usize::from(!matches!(unit.tree.exprs[id].kind, ExprKind::Name(name) if !is_fixed(name)));
            }
        };
        let TypeBase::Path(path) = ty.base else { return 1 };
        let (last, own) = (unit.last(path), ty.sizes.len() + usize::from(ty.modifiers.contains(Modifiers::CONST)));
        let inner =
            unit.arguments[last.arguments.unwrap_or(List::EMPTY)].iter().map(|&inner| self.detail(inner, scope));
        own + usize::from(is_fixed(last.name.symbol)) + inner.sum::<usize>()
    }

    pub(super) fn declare_function_template(&mut self, pattern: Pattern, syntax: FunctionSyntaxId) {
        let name = self.function_name(syntax);
        let set = self.overload_set(name);
        let templates = self.functions.sets[set].templates.clone();
        if pattern.parameters.is_empty() {
            return self.specialize_function(&templates, syntax);
        }
        let has_body = self.unit.functions[syntax].body.is_some();
        let Some(&id) = templates.iter().find(|&&id| self.is_same_template(self.templates.all[id].primary, pattern))
        else {
            let id = self.add_template(name, pattern);
            return self.functions.sets[set].templates.push(id);
        };
        if has_body {
            self.templates.all[id].primary = pattern;
            for (signature, arguments) in self.templates.all[id].signatures.clone() {
                let given: SmallVec<[_; 4]> = arguments.into_iter().map(Some).collect();
                if let Some((scope, _)) = self.bind_arguments(pattern, pattern, &given, name.span) {
                    self.give_body(signature, syntax, scope);
                }
            }
        }
    }

    /// Whether one is a prototype of the other. Types that depend on parameters can be compared only by their text.
    fn is_same_template(&self, first: Pattern, second: Pattern) -> bool {
        let (unit, sources) = (self.unit, &self.b.module.sources);
        let [DeclarationKind::Function(one), DeclarationKind::Function(other)] =
            [first, second].map(|it| unit.declarations[it.declaration].kind)
        else {
            return false;
        };
        let texts = |id: FunctionSyntaxId| {
            unit.parameters[unit.functions[id].parameters].iter().map(|it| sources.text(unit.types[it.ty].span))
        };
        let has_prototype = unit.functions[one].body.is_none() || unit.functions[other].body.is_none();
        has_prototype && first.parameters.len() == second.parameters.len() && texts(one).eq(texts(other))
    }

    /// `template <> float f<float>(float x) {}`.
    fn specialize_function(&mut self, templates: &[TemplateId], syntax: FunctionSyntaxId) {
        let (own, last) = (self.signature(syntax), self.unit.last(self.unit.functions[syntax].path));
        let Some(explicit) = self.template_arguments(last.arguments.unwrap_or(List::EMPTY)) else { return };
        let types: SmallVec<[Ty; 8]> = own.parameters.iter().map(|parameter| parameter.ty).collect();
        for &id in templates {
            let Some(instance) = self.function_instance(id, &explicit, &types, Some(own.result), last.name.span) else {
                continue;
            };
            if self.functions.signatures[instance]
                .parameters
                .iter()
                .map(|parameter| parameter.ty)
                .eq(types.iter().copied())
            {
                return self.give_body(instance, syntax, self.names.context.scope);
            }
        }
        self.fail(last.name.span, format!("no template `{}` has such an instance", self.text(last.name.symbol)));
    }

    /// The instance of a function's template for a call with arguments of these types, if there is one.
    pub(crate) fn function_instance(
        &mut self,
        id: TemplateId,
        explicit: &[Given],
        types: &[Ty],
        result: Option<Ty>,
        span: Span,
    ) -> Option<SignatureId> {
        let (unit, pattern, defaults) = (self.unit, self.templates.all[id].primary, self.templates.all[id].defaults);
        let DeclarationKind::Function(syntax) = unit.declarations[pattern.declaration].kind else { return None };
        let mut deduced = Deduced::new(pattern);
        deduced
            .given
            .get_mut(..explicit.len())?
            .iter_mut()
            .zip(explicit)
            .for_each(|(slot, &given)| *slot = Some(given));
        // A literal takes the type of another argument, if there is one.
        for is_literal in [false, true] {
            let pairs = unit.parameters[unit.functions[syntax].parameters].iter().zip(types);
            for (parameter, &ty) in pairs.filter(|(_, ty)| (ty.concrete() != **ty) == is_literal) {
                self.match_type(&mut deduced, parameter.ty, parameter.sizes, ty.concrete(), false);
            }
        }
        if let Some(ty) = result {
            self.match_type(&mut deduced, unit.functions[syntax].result, List::EMPTY, ty, false);
        }
        let (scope, arguments) = self.quietly(|this| this.bind_arguments(pattern, defaults, &deduced.given, span))?;
        let key = (id, arguments.iter().map(|given| given.key()).collect());
        if let Some(&known) = self.templates.signatures.get(&key) {
            return Some(known);
        }
        let signature =
            self.quietly(|this| this.deeper(4, |this| this.within(scope, |this| this.signature(syntax))))?;
        let signature = self.add_signature(signature, pattern.scope);
        self.templates.signatures.insert(key, signature);
        self.templates.all[id].signatures.push((signature, arguments));
        Some(signature)
    }
}
