//! The signatures of functions and methods, and the sets of those that share a name.

use rustc_hash::FxHashSet;
use shadewright_base::index::{DefinitionId, DefinitionKind};
use shadewright_base::{Diagnostic, IdVec, Span, Symbol, define_id, limits};
use shadewright_front::TokenKind;
use shadewright_front::flow::Lower;
use shadewright_front::syntax::{ExprId, Name};
use shadewright_ir::{Function, FunctionId, Passing};

use crate::read::lower::Lowering;
use crate::read::lower::names::{Binding, Entity, ScopeId};
use crate::read::lower::types::{Object, RecordId, TemplateId, Ty};
use crate::read::syntax::{FunctionSyntaxId, ParameterSyntax};
use crate::read::words::Modifiers;

define_id!(pub(crate) SignatureId);
define_id!(pub(crate) OverloadSetId);

#[derive(Debug)]
pub(crate) struct Signature {
    pub(crate) name: Name,
    /// The definition if there is one, and until then the prototype.
    pub(crate) syntax: FunctionSyntaxId,
    /// The scope in which that is read.
    pub(crate) scope: ScopeId,
    /// The namespace or struct that it belongs to.
    pub(crate) home: ScopeId,
    /// Of a method that is not static.
    pub(crate) record: Option<RecordId>,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) result: Ty,
    pub(crate) definition: Option<DefinitionId>,
    pub(crate) function: Option<FunctionId>,
    pub(crate) calls: Vec<(SignatureId, Span)>,
    /// Whether its body has been lowered, or waits to be.
    pub(crate) is_defined: bool,
    /// How many instances of templates, each calling the next, led to it.
    depth: usize,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Parameter {
    pub(crate) ty: Ty,
    /// With `in` filled in, and `const` from a `typedef`.
    pub(crate) modifiers: Modifiers,
    pub(crate) passing: Passing,
    pub(crate) default: Option<ExprId>,
}

#[derive(Debug, Default)]
pub(crate) struct OverloadSet {
    pub(crate) signatures: Vec<SignatureId>,
    pub(crate) templates: Vec<TemplateId>,
}

#[derive(Default)]
pub(crate) struct Functions {
    pub(crate) signatures: IdVec<SignatureId, Signature>,
    pub(crate) sets: IdVec<OverloadSetId, OverloadSet>,
    /// Those whose bodies are yet to be lowered.
    pub(super) waiting: std::collections::VecDeque<SignatureId>,
    /// What the initializers of statics call.
    pub(crate) setup_calls: Vec<(SignatureId, Span)>,
    /// The names of the functions that have an `out` parameter.
    pub(super) writers: FxHashSet<Symbol>,
}

impl Functions {
    /// Adds what one set has to another.
    pub(super) fn merge(&mut self, set: OverloadSetId, added: OverloadSetId) {
        let (signatures, templates) = (self.sets[added].signatures.clone(), self.sets[added].templates.clone());
        let set = &mut self.sets[set];
        set.signatures.retain(|id| !signatures.contains(id));
        set.templates.retain(|id| !templates.contains(id));
        set.signatures.extend(signatures);
        set.templates.extend(templates);
    }
}

impl Lowering<'_> {
    pub(crate) fn function_name(&mut self, id: FunctionSyntaxId) -> Name {
        let (unit, syntax) = (self.unit, &self.unit.functions[id]);
        let mut name = unit.last(syntax.path).name;
        if let Some(operator) = syntax.operator {
            let text = match operator {
                TokenKind::OpenParen => "()",
                TokenKind::OpenBracket => "[]",
                other => other.punctuation(),
            };
            name.symbol = self.intern(&format!("operator{text}"));
        }
        if unit.parameters[syntax.parameters].iter().any(|it| unit.types[it.ty].modifiers.contains(Modifiers::OUT)) {
            self.functions.writers.insert(name.symbol);
        }
        name
    }

    /// The functions of this name in the innermost scope.
    pub(crate) fn overload_set(&mut self, name: Name) -> OverloadSetId {
        if let Some(&Binding { entity: Entity::Functions(set), .. }) = self.names.find_here(name.symbol) {
            return set;
        }
        let set = self.functions.sets.push(OverloadSet::default());
        self.bind(name, Entity::Functions(set), None);
        set
    }

    pub(crate) fn signature(&mut self, id: FunctionSyntaxId) -> Signature {
        let (unit, syntax, name) = (self.unit, &self.unit.functions[id], self.function_name(id));
        let mut result = self.qualified_type(syntax.result).ty;
        if self.types.is_unsized(result) {
            result = self.fail(name.span, "an array that is returned needs a size").ty;
        }
        if syntax.parameters.len() >= limits::PARAMETERS {
            self.fail(
                name.span,
                format!("a function has more than the limit of {} parameters", limits::PARAMETERS - 1),
            );
        }
        let parameters = unit.parameters[syntax.parameters].iter().map(|parameter| self.parameter(parameter)).collect();
        let scope = self.names.context.scope;
        Signature {
            name,
            syntax: id,
            scope,
            home: scope,
            record: None,
            parameters,
            result,
            definition: None,
            function: None,
            calls: Vec::new(),
            is_defined: false,
            depth: 0,
        }
    }

    fn parameter(&mut self, syntax: &ParameterSyntax) -> Parameter {
        let (qualified, written) = (self.qualified_type(syntax.ty), self.unit.types[syntax.ty]);
        let (mut ty, mut modifiers) = (self.with_sizes(qualified.ty, syntax.sizes, written.span), written.modifiers);
        let is_open = self.types.is_unsized(ty);
        if ty == Ty::Void || is_open && !self.types.is_resource(ty) {
            ty = self.fail(written.span, format!("a parameter cannot be `{}`", self.type_name(ty))).ty;
        }
        self.check_attributes(syntax.attributes);
        self.forbid(
            modifiers & (Modifiers::STATIC | Modifiers::EXTERN | Modifiers::GROUPSHARED),
            "a parameter",
            written.span,
        );
        modifiers.set(Modifiers::CONST, qualified.is_const);
        modifiers.set(Modifiers::IN, modifiers.contains(Modifiers::IN) || !modifiers.contains(Modifiers::OUT));
        let passing = match self.types.object(ty) {
            Some(Object::Query(_)) => Passing::Pointer,
            Some(Object::Stream(..)) => Passing::Value,
            _ if modifiers.contains(Modifiers::IN | Modifiers::OUT) => Passing::InOut,
            _ if modifiers.contains(Modifiers::OUT) => Passing::Out,
            _ => Passing::Value,
        };
        Parameter { ty, modifiers, passing, default: syntax.default }
    }

    pub(crate) fn add_signature(&mut self, mut signature: Signature, home: ScopeId) -> SignatureId {
        let is_static =
            self.unit.types[self.unit.functions[signature.syntax].result].modifiers.contains(Modifiers::STATIC);
        (signature.home, signature.record) = (home, self.names.scopes[home].record.filter(|_| !is_static));
        let (name, id) = (signature.name, self.functions.signatures.push(signature));
        if self.index.is_some() {
            let detail = self.head_text(id);
            self.functions.signatures[id].definition =
                self.within(home, |this| this.define(name, DefinitionKind::Function, detail));
        }
        id
    }

    pub(super) fn declare_function(&mut self, id: FunctionSyntaxId) {
        let (syntax, current) = (&self.unit.functions[id], self.names.context.scope);
        let Some(qualifier) = self.qualifier(syntax.path) else { return };
        let home = qualifier.unwrap_or(current);
        let scope = self.names.scope_of_definition(home);
        self.check_attributes(syntax.attributes);
        let signature = self.within(scope, |this| this.signature(id));
        let name = signature.name;
        self.check_operator(syntax.operator, home, name.span);
        if self.index.is_some() && syntax.body.is_none() {
            self.define_unused(id, &signature.parameters);
        }
        let set = self.within(home, |this| this.overload_set(name));
        let key = |parameter: &Parameter| (parameter.ty, parameter.passing == Passing::Value);
        let is_same = |&&other: &&SignatureId| {
            self.functions.signatures[other].parameters.iter().map(key).eq(signature.parameters.iter().map(key))
        };
        let declared = match self.functions.sets[set].signatures.iter().find(is_same).copied() {
            Some(earlier) if self.redeclare(earlier, &signature) => earlier,
            Some(_) => return,
            None if qualifier.is_some() => {
                self.fail(name.span, format!("no such `{}` is declared there", self.text(name.symbol)));
                return;
            }
            None if self.functions.sets[set].signatures.len() >= limits::OVERLOADS => {
                self.fail(name.span, format!("more than the limit of {} functions have this name", limits::OVERLOADS));
                return;
            }
            None => {
                let added = self.add_signature(signature, home);
                self.functions.sets[set].signatures.push(added);
                added
            }
        };
        if syntax.body.is_some() {
            self.give_body(declared, id, scope);
        }
    }

    fn check_operator(&mut self, operator: Option<TokenKind>, home: ScopeId, span: Span) {
        let Some(operator) = operator else { return };
        self.require_2021("overloaded operators", span);
        if self.names.scopes[home].record.is_none() {
            self.fail(span, "an operator must be a method");
        } else if matches!(operator, TokenKind::Assign | TokenKind::PlusPlus | TokenKind::MinusMinus | TokenKind::Comma)
        {
            self.fail(span, format!("`{}` cannot be overloaded", operator.punctuation()));
        }
    }

    /// Whether a second declaration agrees with the first.
    fn redeclare(&mut self, id: SignatureId, again: &Signature) -> bool {
        let earlier = &mut self.functions.signatures[id];
        let (has_bodies, definition) =
            ([earlier.syntax, again.syntax].map(|it| self.unit.functions[it].body.is_some()), earlier.definition);
        let agrees = earlier.result == again.result
            && earlier.parameters.iter().zip(&again.parameters).all(|(a, b)| a.passing == b.passing);
        for (first, second) in earlier.parameters.iter_mut().zip(&again.parameters) {
            first.default = first.default.or(second.default);
            first.modifiers = if has_bodies[1] { second.modifiers } else { first.modifiers };
        }
        let first = earlier.name.span;
        if has_bodies == [true; 2] {
            self.redeclared(again.name, first);
        } else if !agrees {
            let error = Diagnostic::error(
                again.name.span,
                format!("`{}` does not agree with its first declaration", self.text(again.name.symbol)),
            );
            self.report(error.label(first, "declared here"));
        }
        self.define_again(again.name.span, definition, has_bodies[1]);
        agrees && has_bodies != [true; 2]
    }

    /// A body is lowered in any case, so that its mistakes are found, unless it is a template's and nothing calls it.
    pub(crate) fn give_body(&mut self, id: SignatureId, syntax: FunctionSyntaxId, scope: ScopeId) {
        let signature = &mut self.functions.signatures[id];
        if signature.is_defined {
            let name = self.function_name(syntax);
            self.fail(name.span, format!("`{}` is specialized after its first use", self.text(name.symbol)));
            return;
        }
        (signature.syntax, signature.scope) = (syntax, scope);
        if signature.function.is_some() || !self.names.scopes[scope].is_instance {
            self.function_of(id);
        }
    }

    /// The IR's function, whose body is asked for if there is one.
    pub(crate) fn function_of(&mut self, id: SignatureId) -> FunctionId {
        let signature = &mut self.functions.signatures[id];
        if !signature.is_defined && self.unit.functions[signature.syntax].body.is_some() {
            signature.is_defined = true;
            self.functions.waiting.push_back(id);
        }
        let Name { symbol, span } = signature.name;
        *signature.function.get_or_insert_with(|| {
            self.b.module.functions.push(Function::new(Some(symbol), span, shadewright_ir::Type::VOID))
        })
    }

    pub(crate) fn note_call(&mut self, callee: SignatureId, name: Name) -> FunctionId {
        self.refer(name.span, self.functions.signatures[callee].definition);
        let (signatures, limit) = (&mut self.functions.signatures, limits::INSTANTIATION_DEPTH);
        if let Some(caller) = self
            .body
            .function
            .filter(|_| !signatures[callee].is_defined && self.names.scopes[signatures[callee].scope].is_instance)
        {
            signatures[callee].depth = signatures[caller].depth + 1;
            if signatures[callee].depth > limit {
                self.give_up(format!("instances of templates call one another deeper than the limit of {limit}"));
            }
        }
        match self.body.function {
            Some(caller) => self.functions.signatures[caller].calls.push((callee, name.span)),
            None => self.functions.setup_calls.push((callee, name.span)),
        }
        self.function_of(callee)
    }

    pub(crate) fn signature_text(&self, id: SignatureId) -> String {
        self.spell_signature(id, false)
    }

    /// With the names of the parameters.
    pub(crate) fn head_text(&self, id: SignatureId) -> String {
        self.spell_signature(id, true)
    }

    fn spell_signature(&self, id: SignatureId, has_names: bool) -> String {
        let signature = &self.functions.signatures[id];
        let parameter = |(parameter, syntax): (&Parameter, &ParameterSyntax)| {
            let passing = matches!(parameter.passing, Passing::Out | Passing::InOut).then(|| parameter.passing.name());
            let name = syntax.name.filter(|_| has_names).map_or("", |name| self.text(name.symbol));
            format!("{} {} {name}", passing.unwrap_or_default(), self.type_name(parameter.ty)).trim().to_owned()
        };
        let syntax = &self.unit.parameters[self.unit.functions[signature.syntax].parameters];
        let parameters: Vec<String> = signature.parameters.iter().zip(syntax).map(parameter).collect();
        format!("{} {}({})", self.type_name(signature.result), self.text(signature.name.symbol), parameters.join(", "))
    }
}
