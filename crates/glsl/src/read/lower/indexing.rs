//! What lowering tells the index. Without one, nothing here does any work.

use shadewright_base::Span;
use shadewright_base::index::{CURSOR, DefinitionId, DefinitionKind, WordKind};
use shadewright_front::syntax::Name;
use shadewright_ir::text::show_value;
use shadewright_ir::{Param, Type};

use super::Lowering;
use super::names::Entity;
use crate::language::{Feature, Overload};
use crate::read::syntax::Parameter;
use crate::read::vocabulary::builtin_signature;

impl Lowering<'_> {
    pub(super) fn define(&mut self, name: Name, kind: DefinitionKind, detail: String) -> Option<DefinitionId> {
        let index = self.index.as_mut()?;
        let id = index.define(name.symbol, kind, name.span, detail);
        if !self.scopes.is_outermost() {
            index.definitions[id].scope = name.span.to(self.body.scope);
            index.definitions[id].parent = self.body.definition;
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
        ty: Type,
    ) -> Option<DefinitionId> {
        let id = self.define(name, kind, if ty == Type::ERROR { String::new() } else { self.type_name(ty) })?;
        if let (Entity::Value(value), DefinitionKind::Constant) = (entity, kind) {
            self.index.as_mut()?.definitions[id].value = show_value(self.b.module, value);
        }
        Some(id)
    }

    /// `keyword` is as in "struct".
    pub(super) fn define_type(&mut self, name: Name, keyword: &str) -> Option<DefinitionId> {
        self.index.as_ref()?;
        self.define(name, DefinitionKind::Type, format!("{keyword} {}", self.text(name.symbol)))
    }

    #[inline]
    pub(super) fn confine(&mut self, definition: Option<DefinitionId>, parent: Option<DefinitionId>) {
        if let (Some(index), Some(definition)) = (&mut self.index, definition) {
            index.confine(definition, parent);
        }
    }

    /// The parameters of a prototype, which nothing can use.
    #[cold]
    pub(super) fn define_unused(&mut self, syntax: &[Parameter], params: &[Param]) {
        for (name, param) in syntax.iter().zip(params).filter_map(|(syntax, param)| Some((syntax.name?, param))) {
            let detail = self.type_name(self.b.module[param.inst].ty.pointee());
            let definition = self.define(name, DefinitionKind::Parameter, detail);
            self.confine(definition, None);
        }
    }

    #[inline]
    pub(super) fn note_builtin_call(&mut self, name: Name, row: &Overload) {
        if let Some(index) = self.index.as_mut().filter(|index| index.focus == name.span) {
            index.answer = Some(builtin_signature(&self.b.module.names[name.symbol], row));
        }
    }

    /// If `name` is the cursor, offers what a value of this type has after a `.`.
    #[cold]
    pub(super) fn offer_members(&mut self, ty: Type, name: Name) {
        let Some(index) = self.index.take_if(|_| &self.b.module.names[name.symbol] == CURSOR) else { return };
        let types = &self.b.module.types;
        for member in types.as_struct(ty).iter().flat_map(|&id| &types.structs[id].members) {
            member
                .name
                .into_iter()
                .for_each(|it| index.offer(self.text(it), WordKind::Member, self.type_name(member.ty)));
        }
        if ty.is_vector() || ty.is_scalar() && self.dialect.has(Feature::ScalarSwizzles) {
            let runs: Vec<String> = (1..=ty.rows()).map(|size| self.type_name(ty.with_size(size))).collect();
            index.offer_swizzles(&["xyzw", "rgba", "stpq"], &runs);
        }
        let length = if types.as_array(ty).is_some() { Feature::ArrayValues } else { Feature::VectorLength };
        if (types.as_array(ty).is_some() || ty.is_vector() || ty.is_matrix()) && self.dialect.has(length) {
            index.offer("length", WordKind::Method, "int length()");
        }
        self.index = Some(index);
    }
}
