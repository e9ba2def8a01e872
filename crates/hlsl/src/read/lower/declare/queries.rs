//! The variables of ray queries, which are never copied.

use shadewright_base::Symbol;
use shadewright_ir::{Flags, Op, Type, Value};

use super::variables::Declared;
use crate::read::lower::Lowering;
use crate::read::lower::names::Entity;
use crate::read::lower::types::{Object, Ty};

impl Lowering<'_> {
    pub(super) fn is_query(&self, ty: Ty) -> bool {
        matches!(self.types.object(self.types.innermost(ty)), Some(Object::Query(_)))
    }

    pub(super) fn query_ir(&mut self, ty: Ty) -> Type {
        self.types
            .array(ty)
            .map_or(Type::RAY_QUERY, |array| self.ir_array(array.length, |this| this.query_ir(array.element)))
    }

    /// A variable that starts as another is a second name for it.
    pub(super) fn local_query(&mut self, declared: &mut Declared) -> Entity {
        let (ty, name) = (declared.qualified.ty, Some(declared.name.symbol));
        let Some(id) = declared.initializer else {
            let (_, ir) = (self.first_value(declared), self.query_ir(ty));
            return Entity::Resource(ty, self.local_variable(ir, name, Flags::empty(), None));
        };
        let source = self.operand(id);
        if source.ty == ty && self.types.array(ty).is_none() {
            return Entity::Resource(ty, self.resource(source));
        }
        let (value, ir) = (self.coerce(source, ty, self.span_of(id)), self.ir(ty));
        Entity::Variable { ty, pointer: self.local_variable(ir, name, Flags::empty(), Some(value)), is_const: false }
    }

    pub(crate) fn new_query(&mut self, name: Option<Symbol>) -> Value {
        self.local_variable(Type::RAY_QUERY, name, Flags::empty(), None)
    }

    /// The first value of a struct with ray queries in it, which stand for variables of their own.
    pub(super) fn with_new_queries(&mut self, ty: Ty) -> Option<Value> {
        if !self.types.facts(ty).has_queries || !self.check_size(ty, self.b.span) {
            return None;
        }
        let (ir, mut parts) = (self.ir(ty), Vec::new());
        let types: Vec<Ty> = match (ty, self.types.array(ty)) {
            (_, Some(array)) => vec![array.element; array.length? as usize],
            (Ty::Struct(id), _) => {
                self.types.records[id].fields.iter().filter(|it| it.starts_member()).map(|it| it.ty).collect()
            }
            _ => {
                let query = self.new_query(None);
                return Some(self.b.push(Op::Alias, ir, &[query], 0).into());
            }
        };
        for part in types {
            let ir = self.ir(part);
            parts.push(self.with_new_queries(part).unwrap_or_else(|| self.b.module.constants.zero(ir).into()));
        }
        Some(self.b.emit(Op::Construct, ir, &parts))
    }
}
