//! What lowering tells the index. Without one, nothing here does any work.

use shadewright_base::index::{DefinitionId, DefinitionKind};
use shadewright_base::{List, Span};
use shadewright_front::syntax::{ExprKind, Name};
use shadewright_ir::text::show_value;

use super::declare::{Parameter, SignatureId};
use super::expr::Arg;
use super::names::{Entity, Names};
use super::types::Ty;
use super::{Lowering, Operand};
use crate::read::syntax::{FunctionSyntaxId, TemplateParameter};

impl Lowering<'_> {
    pub(super) fn define(&mut self, name: Name, kind: DefinitionKind, detail: String) -> Option<DefinitionId> {
        let index = self.index.as_mut()?;
        let id = index.define(name.symbol, kind, name.span, detail);
        if self.names.context.is_in_block {
            index.definitions[id].scope = name.span.to(self.body.scope);
            index.definitions[id].parent = self.body.definition;
        } else if self.names.context.scope != Names::root() {
            index.confine(id, self.names.scopes[self.names.context.scope].definition);
        }
        Some(id)
    }

    #[inline]
    pub(super) fn refer(&mut self, span: Span, definition: Option<DefinitionId>) {
        if let (Some(index), Some(definition)) = (&mut self.index, definition) {
            index.refer(span, definition);
        }
    }

    #[cold]
    pub(super) fn define_entity(
        &mut self,
        name: Name,
        entity: Entity,
        kind: DefinitionKind,
        ty: Ty,
    ) -> Option<DefinitionId> {
        let spelt = self.type_name(ty);
        let detail = match (kind, ty) {
            (DefinitionKind::Type, Ty::Struct(_)) if self.is_named(ty, name.symbol) => format!("struct {spelt}"),
            (DefinitionKind::Type, _) if self.is_named(ty, name.symbol) => format!("enum {spelt}"),
            (DefinitionKind::Type, _) => format!("typedef {spelt} {}", self.text(name.symbol)),
            (_, Ty::Error) => String::new(),
            _ => spelt,
        };
        let id = self.define(name, kind, detail)?;
        if let (Entity::Value(_, value), DefinitionKind::Constant) = (entity, kind) {
            self.index.as_mut()?.definitions[id].value = show_value(self.b.module, value);
        }
        Some(id)
    }

    /// `keyword` is as in "namespace".
    pub(super) fn define_type(&mut self, name: Name, keyword: &str) -> Option<DefinitionId> {
        self.index.as_ref()?;
        self.define(name, DefinitionKind::Type, format!("{keyword} {}", self.text(name.symbol)))
    }

    /// Enters a later declaration of the same thing, which may be the one with the body.
    pub(super) fn define_again(&mut self, name: Span, definition: Option<DefinitionId>, has_body: bool) {
        if let (Some(index), Some(definition)) = (&mut self.index, definition) {
            index.refer(name, definition);
            if has_body {
                index.definitions[definition].body = name;
            }
        }
    }

    /// Keeps a definition that no code can name from being offered.
    pub(super) fn hide(&mut self, definition: Option<DefinitionId>) {
        if let (Some(index), Some(definition)) = (&mut self.index, definition) {
            index.confine(definition, None);
        }
    }

    /// Lets an enumerator be seen where its enum is declared.
    pub(super) fn widen(&mut self, definition: Option<DefinitionId>) {
        if let (Some(index), Some(definition)) = (&mut self.index, definition) {
            let own = &mut index.definitions[definition];
            if self.names.context.is_in_block {
                own.scope = own.span.to(self.body.scope);
            } else if self.names.context.scope == Names::root() {
                own.scope = Span::NONE;
            }
        }
    }

    /// The parameters of a prototype, which nothing can use.
    #[cold]
    pub(super) fn define_unused(&mut self, id: FunctionSyntaxId, parameters: &[Parameter]) {
        let syntax = &self.unit.parameters[self.unit.functions[id].parameters];
        for (name, ty) in syntax.iter().zip(parameters).filter_map(|(syntax, it)| Some((syntax.name?, it.ty))) {
            let definition = self.define(name, DefinitionKind::Parameter, self.type_name(ty));
            self.hide(definition);
        }
    }

    /// A template is lowered only for its instances, so its own names and those of a function's parameters are entered
    /// here, from the syntax.
    #[cold]
    pub(super) fn define_template(
        &mut self,
        parameters: List<TemplateParameter>,
        function: Option<FunctionSyntaxId>,
        span: Span,
    ) {
        let (unit, sources) = (self.unit, &self.b.module.sources);
        let text = |span| sources.text(span).unwrap_or_default().to_owned();
        let own = unit.template_parameters[parameters].iter().filter_map(|it| Some((it.name?, it.ty)));
        let mut names: Vec<_> =
            own.map(|(name, ty)| (name, ty.map_or("typename".into(), |ty| text(unit.types[ty].span)))).collect();
        let mut head = None;
        if let Some(syntax) = function.map(|id| &unit.functions[id]) {
            let (mut listed, name) = (Vec::new(), unit.last(syntax.path).name);
            for parameter in &unit.parameters[syntax.parameters] {
                let ty = text(unit.types[parameter.ty].span);
                listed.push(parameter.name.map_or(ty.clone(), |name| format!("{ty} {}", self.text(name.symbol))));
                names.extend(parameter.name.map(|name| (name, ty)));
            }
            let detail =
                format!("{} {}({})", text(unit.types[syntax.result].span), self.text(name.symbol), listed.join(", "));
            head = Some((name, detail))
                .filter(|_| !parameters.is_empty() && syntax.operator.is_none() && !syntax.path.is_qualified());
        }
        let parent = head.and_then(|(name, detail)| self.define(name, DefinitionKind::Function, detail));
        let Some(index) = &mut self.index else { return };
        for (name, detail) in names {
            let id = index.define(name.symbol, DefinitionKind::Parameter, name.span, detail);
            (index.definitions[id].scope, index.definitions[id].parent) = (name.span.to(span), parent);
        }
        index.unread.push(span);
    }

    /// At the end: what is looked at only for an entry point that is chosen, or for an argument that is left out.
    #[cold]
    pub(super) fn index_leftovers(&mut self) {
        let (unit, tree) = (self.unit, &self.unit.tree);
        let arguments = tree.attributes.iter().flat_map(|attribute| &tree.expr_lists[attribute.arguments]).copied();
        let unread = arguments.chain(unit.parameters.iter().filter_map(|parameter| parameter.default));
        let Some(index) = &mut self.index else { return };
        index.unread.extend(unread.map(|id| tree.exprs[id].span));
        for function in unit.functions.iter() {
            let Some(attribute) = self.attribute(function.attributes, "patchconstantfunc") else { continue };
            if let [argument] = tree.expr_lists[attribute.arguments]
                && let ExprKind::String(quoted) = tree.exprs[argument].kind
                && let Some(id) = self.function_named(self.text(quoted).trim_matches('"'))
            {
                let (span, signature) = (tree.exprs[argument].span, &self.functions.signatures[id]);
                let length = self.text(signature.name.symbol).len() as u32;
                self.refer(
                    Span::new((span.end - 1).saturating_sub(length).max(span.start), span.end - 1),
                    signature.definition,
                );
            }
        }
    }

    /// For a shader that has no entry point by its marks or options.
    #[cold]
    pub(super) fn index_evident_entries(&mut self) {
        let signatures = &self.functions.signatures;
        let called: Vec<SignatureId> = signatures.iter().flat_map(|it| &it.calls).map(|call| call.0).collect();
        let is_entry =
            |&id: &SignatureId| signatures[id].is_defined && self.evident_stage(id).is_some() && !called.contains(&id);
        let entries = signatures.ids().filter(is_entry).filter_map(|id| signatures[id].definition).collect();
        if let Some(index) = &mut self.index {
            index.evident_entries = entries;
        }
    }

    #[inline]
    pub(super) fn note_builtin_call(&mut self, name: Name, arguments: &[Arg], result: Operand) {
        if let Some(index) = self.index.take_if(|index| index.focus == name.span) {
            let (text, types) = (self.text(name.symbol), self.argument_types(arguments));
            index.answer = (result.ty != Ty::Error).then(|| format!("{} {text}({types})", self.type_name(result.ty)));
            self.index = Some(index);
        }
    }
}
