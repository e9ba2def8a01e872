//! Variables: locals, shared memory and specialization constants. The other kinds are passed on.

use shadewright_base::index::DefinitionKind;
use shadewright_base::{List, Symbol};
use shadewright_front::syntax::{Attribute, ExprId, Name};
use shadewright_ir::{Flags, Global, Op, Space, Type, Value};

use super::BlockId;
use crate::read::lower::Lowering;
use crate::read::lower::names::Entity;
use crate::read::lower::types::{Base, Qualified, Shape, Ty};
use crate::read::syntax::{Annotation, Declarator, TypeId};
use crate::read::words::Modifiers;

/// All that is said of one variable.
#[derive(Clone, Copy)]
pub(super) struct Declared {
    pub(super) name: Name,
    pub(super) qualified: Qualified,
    pub(super) modifiers: Modifiers,
    pub(super) attributes: List<Attribute>,
    pub(super) annotations: List<Annotation>,
    pub(super) initializer: Option<ExprId>,
}

impl Lowering<'_> {
    /// `block` is the `cbuffer` that they stand in.
    pub(super) fn variables(
        &mut self,
        attributes: List<Attribute>,
        ty: TypeId,
        declarators: List<Declarator>,
        block: Option<BlockId>,
    ) {
        let (unit, qualified, modifiers) = (self.unit, self.qualified_type(ty), self.unit.types[ty].modifiers);
        let is_builtin = self.is_builtin_input(attributes);
        if !is_builtin {
            self.check_attributes(attributes);
        }
        self.forbid(modifiers & (Modifiers::IN | Modifiers::OUT), "a variable", unit.types[ty].span);
        for &Declarator { path, sizes, annotations, initializer } in &unit.declarators[declarators] {
            let name = unit.last(path).name;
            let ty = self.with_sizes(qualified.ty, sizes, name.span);
            let qualified = Qualified { ty: self.complete(ty, name.span), ..qualified };
            let mut declared = Declared { name, qualified, modifiers, attributes, annotations, initializer };
            self.b.span = name.span;
            if path.is_qualified() {
                if let Some(home) = self.qualifier(path).flatten() {
                    self.define_static_member(home, declared);
                }
                continue;
            }
            let is_local = self.names.context.is_in_block;
            let entity = match (is_builtin, is_local) {
                (true, _) => self.builtin_input_variable(&declared),
                (_, true) => self.local(&mut declared),
                _ => self.global(&mut declared, block),
            };
            let kind = match entity {
                Entity::Value(_, value) if self.b.module.is_specializable(value) => DefinitionKind::Constant,
                _ if is_local => DefinitionKind::Local,
                _ => DefinitionKind::Global,
            };
            self.declare(name, entity, kind, declared.qualified.ty);
        }
    }

    /// Evaluates the initializer, which may settle the type's length.
    pub(super) fn first_value(&mut self, declared: &mut Declared) -> Option<Value> {
        let Some(id) = declared.initializer else {
            if self.types.is_unsized(declared.qualified.ty) {
                declared.qualified.ty = self.fail(declared.name.span, "this array needs a size or an initializer").ty;
            }
            return None;
        };
        self.resources.is_coherent = declared.modifiers.contains(Modifiers::GLOBALLYCOHERENT);
        let operand = self.initializer(id, declared.qualified.ty);
        self.resources.is_coherent = false;
        let is_open = self.types.is_unsized(declared.qualified.ty);
        if is_open || operand.ty == Ty::Error && declared.qualified.is_const {
            declared.qualified.ty = operand.ty;
        }
        let value = self.read(operand);
        self.b.span = declared.name.span;
        Some(value)
    }

    fn local(&mut self, declared: &mut Declared) -> Entity {
        let Declared { name, modifiers, .. } = *declared;
        self.forbid(
            modifiers & (Modifiers::UNIFORM | Modifiers::EXTERN | Modifiers::GROUPSHARED),
            "a local variable",
            name.span,
        );
        if modifiers.contains(Modifiers::STATIC) {
            return self.static_variable(declared);
        }
        if self.is_query(declared.qualified.ty) && (declared.initializer.is_none() || self.body.flow.hoisted.is_none())
        {
            return self.local_query(declared);
        }
        let first = self.first_value(declared).or_else(|| self.with_new_queries(declared.qualified.ty));
        let (Qualified { ty, is_const, .. }, is_hoisted) = (declared.qualified, self.body.flow.hoisted.is_some());
        let flags = self.value_flags(ty, modifiers);
        match first {
            _ if ty == Ty::Error => Entity::Error,
            Some(value) if (is_const || ty == Ty::String) && (!is_hoisted || self.b.module.is_specializable(value)) => {
                Entity::Value(ty, self.b.name_value(name.symbol, value, flags, is_hoisted))
            }
            _ => {
                let ir = self.ir(ty);
                Entity::Variable { ty, pointer: self.local_variable(ir, Some(name.symbol), flags, first), is_const }
            }
        }
    }

    pub(crate) fn local_variable(
        &mut self,
        ty: Type,
        name: Option<Symbol>,
        flags: Flags,
        first: Option<Value>,
    ) -> Value {
        let id = self.b.create(
            Op::Var,
            ty.pointer(Space::Function),
            first.filter(|_| self.body.flow.hoisted.is_none()).as_slice(),
            0,
        );
        (self.b.module.origins[id].name, self.b.module.insts[id].flags) = (name, flags);
        match &mut self.body.flow.hoisted {
            Some(hoisted) => {
                hoisted.push(id);
                if let Some(value) = first {
                    self.b.store(id.into(), value);
                }
            }
            None => self.b.append(id),
        }
        id.into()
    }

    fn global(&mut self, declared: &mut Declared, block: Option<BlockId>) -> Entity {
        let Declared { name, modifiers, attributes, .. } = *declared;
        if let Some(id) = self.attribute_number(attributes, "vk::constant_id") {
            self.specialization_constant(declared, id)
        } else if modifiers.contains(Modifiers::GROUPSHARED) {
            self.shared_variable(declared)
        } else if modifiers.contains(Modifiers::STATIC) || declared.qualified.ty == Ty::String {
            self.forbid(modifiers & (Modifiers::UNIFORM | Modifiers::EXTERN), "a static variable", name.span);
            self.static_variable(declared)
        } else {
            self.uniform_variable(declared, block)
        }
    }

    fn specialization_constant(&mut self, declared: &mut Declared, id: u32) -> Entity {
        let (Declared { name, modifiers, qualified, .. }, first) =
            (*declared, self.unevaluated(|this| this.first_value(declared)));
        let is_scalar = self
            .types
            .arithmetic(qualified.ty)
            .is_some_and(|num| num.shape == Shape::Scalar && num.base != Base::LiteralInt);
        let why = match first.map(|value| self.b.module.as_const(value)) {
            _ if modifiers.contains(Modifiers::STATIC) => "cannot be `static`",
            _ if !is_scalar => "must be a scalar",
            None => "needs a default value",
            Some(None) => "needs a default value that is constant",
            Some(Some(default)) => {
                let ty = self.ir(qualified.ty);
                let inst = self.b.create(Op::SpecConstant, ty, &[default.into()], id);
                self.b.module.origins[inst].name = Some(name.symbol);
                self.b.module.add_to_prelude(inst);
                return Entity::Value(qualified.ty, inst.into());
            }
        };
        self.fail(name.span, format!("a specialization constant {why}"));
        Entity::Error
    }

    fn shared_variable(&mut self, declared: &mut Declared) -> Entity {
        let name = declared.name;
        if self.unevaluated(|this| this.first_value(declared)).is_some() {
            self.warn(name.span, "a `groupshared` variable has no first value, so its initializer is ignored");
        }
        let holder = Name { symbol: self.intern("groupshared"), ..name };
        let Some(ty) = self.data_type(declared.qualified.ty, holder) else { return Entity::Error };
        let mut global = Global::new(Some(name.symbol), name.span, self.ir(ty), Space::Workgroup);
        global.flags = self.value_flags(ty, declared.modifiers);
        Entity::Variable {
            ty,
            pointer: self.b.module.globals.push(global).into(),
            is_const: declared.qualified.is_const,
        }
    }
}
