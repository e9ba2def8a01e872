//! Enums and their enumerators.

use shadewright_base::List;
use shadewright_base::index::DefinitionKind;
use shadewright_front::syntax::{ExprId, Name};
use shadewright_ir::Number;

use super::{Base, Enum, Shape, Ty};
use crate::read::lower::Lowering;
use crate::read::lower::names::{Binding, Entity};
use crate::read::syntax::TypeId;

impl Lowering<'_> {
    pub(super) fn define_enum(
        &mut self,
        name: Option<Name>,
        is_scoped: bool,
        underlying: Option<TypeId>,
        items: List<(Name, Option<ExprId>)>,
    ) -> Ty {
        let base = match underlying.map(|id| (self.qualified_type(id).ty, self.unit.types[id].span)) {
            None | Some((Ty::Error, _)) => Base::I32,
            Some((Ty::Num(num), _)) if num.shape == Shape::Scalar && !num.base.is_float() => num.base,
            Some((ty, span)) => {
                return self.fail(span, format!("an enum is made of integers, not of `{}`", self.type_name(ty))).ty;
            }
        };
        let (unit, parent) = (self.unit, self.enclosing_scope());
        let scope = self.names.add_scope(parent);
        let ty = Ty::Enum(self.types.enums.push(Enum { name: name.map(|name| name.symbol), base, is_scoped, scope }));
        self.names.scopes[scope].definition =
            name.and_then(|name| self.declare(name, Entity::Type(ty.into()), DefinitionKind::Type, ty));
        let mut next = 0;
        for &(item, value) in &unit.enumerators[items] {
            let stated =
                value.and_then(|id| self.within(scope, |this| this.constant_integer(id, "an enumerator's value")));
            let number = stated.unwrap_or(next);
            let value = self.b.module.constants.number(Number::from_bits(base.scalar(), number as u64)).into();
            // Until the enum ends, its names are plain integers.
            let definition = self.within(scope, |this| {
                this.declare(item, Entity::Value(Ty::scalar(base), value), DefinitionKind::Constant, ty)
            });
            if !is_scoped {
                self.widen(definition);
                self.bind(item, Entity::Value(ty, value), definition);
            }
            next = number.wrapping_add(1);
        }
        for (item, _) in &unit.enumerators[items] {
            if let Some(Binding { entity: Entity::Value(item_type, _), .. }) =
                self.names.table.get_mut(&(scope, item.symbol))
            {
                *item_type = ty;
            }
        }
        ty
    }
}
