//! Variables: locals, statics, shared memory and specialization constants. Uniforms and resources are passed on.

use shadewright_base::index::DefinitionKind;
use shadewright_base::{List, Symbol};
use shadewright_front::flow::Lower;
use shadewright_front::syntax::{Attribute, ExprId, Name};
use shadewright_ir::{Flags, Global, Op, Region, Space, Type, Value};

use super::BlockId;
use crate::read::lower::Lowering;
use crate::read::lower::names::{Binding, Entity};
use crate::read::lower::types::{Base, Object, Qualified, Shape, Ty};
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
                self.qualifier(path).flatten().into_iter().for_each(|home| self.define_static_member(home, declared));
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
    fn first_value(&mut self, declared: &mut Declared) -> Option<Value> {
        let Some(id) = declared.initializer else {
            if self.types.array(declared.qualified.ty).is_some_and(|array| array.length.is_none()) {
                declared.qualified.ty = self.fail(declared.name.span, "this array needs a size or an initializer").ty;
            }
            return None;
        };
        self.resources.is_coherent = declared.modifiers.contains(Modifiers::GLOBALLYCOHERENT);
        let operand = self.initializer(id, declared.qualified.ty);
        self.resources.is_coherent = false;
        let is_open = self.types.array(declared.qualified.ty).is_some_and(|array| array.length.is_none());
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
                first.into_iter().for_each(|value| _ = self.b.store(id.into(), value));
            }
            None => self.b.append(id),
        }
        id.into()
    }

    fn is_query(&self, ty: Ty) -> bool {
        matches!(self.types.object(self.types.innermost(ty)), Some(Object::Query(_)))
    }

    fn query_ir(&mut self, ty: Ty) -> Type {
        self.types
            .array(ty)
            .map_or(Type::RAY_QUERY, |array| self.ir_array(array.length, |this| this.query_ir(array.element)))
    }

    /// A ray query is never copied: a variable that starts as another is a second name for it.
    fn local_query(&mut self, declared: &mut Declared) -> Entity {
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
    fn with_new_queries(&mut self, ty: Ty) -> Option<Value> {
        if !self.types.facts(ty).has_queries || !self.check_size(ty, self.b.span) {
            return None;
        }
        let (ir, mut parts) = (self.ir(ty), Vec::new());
        let types: Vec<Ty> = match (ty, self.types.array(ty)) {
            (_, Some(array)) => vec![array.element; array.length? as usize],
            (Ty::Struct(id), _) => self.types.records[id]
                .fields
                .iter()
                .filter(|it| it.bits.is_none_or(|bits| bits.0 == 0))
                .map(|it| it.ty)
                .collect(),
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

    /// A private global, which starts at zero.
    pub(super) fn private(&mut self, name: Name, ty: Type, flags: Flags) -> Value {
        let initializer = (!self.b.module.types.is_opaque(ty)).then(|| self.b.module.constants.zero(ty).into());
        self.b
            .module
            .globals
            .push(Global { flags, initializer, ..Global::new(Some(name.symbol), name.span, ty, Space::Private) })
            .into()
    }

    fn static_variable(&mut self, declared: &mut Declared) -> Entity {
        let (name, is_local) = (declared.name, self.names.context.is_in_block);
        if self.is_query(declared.qualified.ty) && declared.initializer.is_none() {
            let ir = self.query_ir(declared.qualified.ty);
            return Entity::Resource(declared.qualified.ty, self.private(name, ir, Flags::empty()));
        }
        let (code, first) = self.apart(is_local, |this| this.first_value(declared));
        let Qualified { ty, is_const, .. } = declared.qualified;
        let (flags, is_member) =
            (self.value_flags(ty, declared.modifiers), self.names.scopes[self.names.context.scope].record.is_some());
        let ir = self.ir(ty);
        match first
            .or_else(|| (is_const && !is_member && ty.num().is_some()).then(|| self.b.module.constants.zero(ir).into()))
        {
            _ if ty == Ty::Error => Entity::Error,
            Some(value)
                if (is_const || ty == Ty::String)
                    && self.b.module.is_specializable(value)
                    && !self.has_effects(code) =>
            {
                Entity::Value(ty, self.b.name_value(name.symbol, value, flags, true))
            }
            first => {
                let pointer = self.private(name, ir, flags);
                first.into_iter().for_each(|value| self.start(pointer, code, value, is_local));
                Entity::Variable { ty, pointer, is_const }
            }
        }
    }

    fn has_effects(&self, code: Region) -> bool {
        self.b.module.walk(code).any(|id| matches!(self.b.module[id].op, Op::Call | Op::Store))
    }

    /// Lowers an initializer into a region of its own. That of a global belongs to no function.
    pub(super) fn apart<T>(&mut self, is_local: bool, lower: impl FnOnce(&mut Self) -> T) -> (Region, T) {
        let outer = (!is_local).then(|| std::mem::take(&mut self.body));
        let lowered = self.region(lower);
        outer.into_iter().for_each(|outer| self.body = outer);
        lowered
    }

    /// Gives a static its first value: before the entry point runs or, for a local, when it is first reached.
    pub(super) fn start(&mut self, pointer: Value, code: Region, value: Value, is_local: bool) {
        let Some(id) = pointer.as_global() else { return };
        if let Some(constant) = self.b.module.as_const(value).filter(|_| !self.has_effects(code)) {
            self.b.module.globals[id].initializer = Some(constant.into());
        } else if is_local {
            let Global { name, span, .. } = self.b.module.globals[id];
            let symbol = self.intern(&format!("{}_is_unset", name.map_or("", |name| self.text(name))));
            let (flag, [yes, no]) = (
                self.private(Name { symbol, span }, Type::BOOL, Flags::empty()),
                [true, false].map(|it| self.b.bool(it)),
            );
            flag.as_global().into_iter().for_each(|flag| self.b.module.globals[flag].initializer = Some(yes));
            let is_unset = self.b.load(flag);
            self.when(is_unset, |this| {
                this.splice(code);
                this.b.store(pointer, value);
                this.b.store(flag, no);
            });
        } else {
            let store = self.b.create(Op::Store, Type::VOID, &[pointer, value], 0);
            self.setup.extend(self.b.module.regions[code].iter().chain([&store]));
        }
    }

    /// `const int S::n = 3;`.
    fn define_static_member(&mut self, home: crate::read::lower::names::ScopeId, mut declared: Declared) {
        let (name, current) = (declared.name, self.names.context.scope);
        let Some(&binding @ Binding { entity: Entity::Variable { ty, pointer, is_const }, .. }) =
            self.names.table.get(&(home, name.symbol))
        else {
            if declared.initializer.is_some() || self.names.find(Some(home), name.symbol).is_none() {
                self.fail(
                    name.span,
                    format!("there is no static `{}` that waits for its value", self.text(name.symbol)),
                );
            }
            return;
        };
        self.refer(name.span, binding.definition);
        let scope = if self.names.outward(current).any(|outer| outer == home) { current } else { home };
        let (code, first) = self.apart(false, |this| this.within(scope, |this| this.first_value(&mut declared)));
        if declared.qualified.ty != ty && declared.qualified.ty != Ty::Error {
            self.fail(name.span, format!("`{}` was declared as `{}`", self.text(name.symbol), self.type_name(ty)));
            return;
        }
        let Some(value) = first else { return };
        self.start(pointer, code, value, false);
        if is_const && self.b.module.as_const(value).is_some() {
            self.names.table.insert((home, name.symbol), Binding { entity: Entity::Value(ty, value), ..binding });
        }
    }
}
