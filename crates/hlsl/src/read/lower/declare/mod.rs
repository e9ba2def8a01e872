//! Declarations, in whatever scope they stand.

mod attributes;
mod bindings;
mod blocks;
mod bodies;
mod builtin_inputs;
mod functions;
mod queries;
mod resources;
mod statics;
mod variables;

use shadewright_base::Span;
use shadewright_base::index::DefinitionKind;
use shadewright_front::syntax::{ExprId, Name};

pub(super) use self::blocks::BlockId;
pub(super) use self::functions::{Functions, OverloadSetId, Parameter, SignatureId};
pub(super) use self::resources::Resources;
use super::Lowering;
use super::names::{Binding, Entity, Names};
use super::types::Qualified;
use crate::read::syntax::{DeclarationId, DeclarationKind, Declarator, Path};
use crate::read::words::Modifiers;

impl Lowering<'_> {
    /// The declarations of the file or of a namespace. The functions that each has left waiting are lowered after it.
    pub(super) fn outer_declarations(&mut self, ids: &[DeclarationId]) {
        for &id in ids {
            if self.may_go_on() {
                self.declaration(id);
                self.lower_waiting_bodies();
            }
        }
    }

    pub(super) fn declaration(&mut self, id: DeclarationId) {
        let (unit, declaration) = (self.unit, self.unit.declarations[id]);
        self.b.span = declaration.span;
        match declaration.kind {
            DeclarationKind::Nothing => {}
            DeclarationKind::Variables(ty, declarators) => {
                self.variables(declaration.attributes, ty, declarators, None)
            }
            DeclarationKind::Typedef(ty, declarators) => {
                let qualified = self.qualified_type(ty);
                unit.declarators[declarators].iter().for_each(|&declarator| self.typedef(qualified, declarator));
            }
            DeclarationKind::Function(syntax)
                if self.names.context.is_in_block && unit.functions[syntax].body.is_none() =>
            {
                let home = self.names.namespace_of(self.names.context.scope).unwrap_or(Names::root());
                self.within(home, |this| this.declare_function(syntax));
            }
            DeclarationKind::Function(_) | DeclarationKind::Buffer { .. } | DeclarationKind::Namespace(..)
                if self.names.context.is_in_block =>
            {
                self.fail(declaration.span, "this cannot be declared inside a function");
            }
            DeclarationKind::Function(syntax) => self.declare_function(syntax),
            DeclarationKind::Buffer { is_texture, name, annotations, members } => {
                self.buffer(declaration.attributes, is_texture, name, annotations, members);
            }
            DeclarationKind::Namespace(name, members) => {
                let scope = name.map_or(self.names.context.scope, |name| self.namespace(name));
                self.within(scope, |this| this.outer_declarations(&unit.declaration_lists[members]));
            }
            DeclarationKind::UsingNamespace(path) => self.use_namespace(path),
            DeclarationKind::Using(path) => self.use_name(path),
            DeclarationKind::Template(parameters, inner) => self.declare_template(parameters, inner, declaration.span),
            DeclarationKind::StaticAssert(arguments) => {
                self.static_assertion(&unit.tree.expr_lists[arguments], declaration.span)
            }
            DeclarationKind::Discard => self.discard(),
        }
    }

    fn typedef(&mut self, qualified: Qualified, declarator: Declarator) {
        let name = self.unit.last(declarator.path).name;
        let ty = self.with_sizes(qualified.ty, declarator.sizes, name.span);
        if let Some(initializer) = declarator.initializer {
            self.fail(self.span_of(initializer), "a `typedef` cannot have an initializer");
        }
        match self.names.find_here(name.symbol) {
            Some(&Binding { entity: Entity::Type(earlier), definition, .. }) if earlier.ty == ty => {
                self.refer(name.span, definition)
            }
            _ => _ = self.declare(name, Entity::Type(Qualified { ty, ..qualified }), DefinitionKind::Type, ty),
        }
    }

    fn namespace(&mut self, name: Name) -> super::names::ScopeId {
        if let Some(&Binding { entity: Entity::Namespace(scope), definition, .. }) = self.names.find_here(name.symbol) {
            self.refer(name.span, definition);
            return scope;
        }
        let is_vulkan = self.names.context.scope == Names::root() && self.text(name.symbol) == "vk";
        let scope = if is_vulkan { self.names.vulkan } else { self.names.add_scope(self.names.context.scope) };
        let definition = self.define_type(name, "namespace");
        self.names.scopes[scope].definition = definition;
        self.bind(name, Entity::Namespace(scope), definition);
        scope
    }

    fn use_namespace(&mut self, path: Path) {
        let Some(used) = self.qualifier(path).and_then(|qualifier| self.scope_named(qualifier, self.unit.last(path)))
        else {
            return;
        };
        // In a block it holds to the block's end, and still ranks below what the enclosing scopes declare themselves.
        if self.names.context.is_in_block {
            let outer = self.names.context.scope;
            self.names.context.scope = self.names.add_scope(outer);
            self.names.include(self.names.context.scope, outer);
        }
        self.names.include(self.names.context.scope, used);
    }

    fn use_name(&mut self, path: Path) {
        let (Some(qualifier), name) = (self.qualifier(path), self.unit.last(path).name) else { return };
        match self.names.find(qualifier, name.symbol).copied() {
            Some(Binding { entity: Entity::Functions(used), .. }) => {
                if self.names.context.is_in_block {
                    self.names.context.scope = self.names.add_scope(self.names.context.scope);
                }
                let set = self.within(self.names.context.scope, |this| this.overload_set(name));
                self.functions.merge(set, used);
                for id in self.functions.sets[used].signatures.clone() {
                    self.refer(name.span, self.functions.signatures[id].definition);
                }
            }
            Some(binding) => {
                self.refer(name.span, binding.definition);
                self.bind(name, binding.entity, binding.definition);
            }
            None => _ = self.unknown(name, "name"),
        }
    }

    fn static_assertion(&mut self, arguments: &[ExprId], span: Span) {
        let ([condition] | [condition, _]) = *arguments else {
            self.fail(span, "a static assertion takes a condition and a message");
            return;
        };
        if self.constant_integer(condition, "the condition") == Some(0) {
            let message = arguments.get(1).and_then(|&id| self.string_argument(id));
            let message = message.map_or(String::new(), |text| format!(": {}", self.text(text)));
            self.fail(span, format!("this static assertion does not hold{message}"));
        }
    }

    /// Reports modifiers that do not belong on `what`, if there are any.
    pub(super) fn forbid(&mut self, modifiers: Modifiers, what: &str, span: Span) {
        if !modifiers.is_empty() {
            self.fail(span, format!("`{}` is not for {what}", modifiers.word()));
        }
    }
}
