//! Variables and constants, local and global.

use shadewright_base::index::DefinitionKind;
use shadewright_base::{Diagnostic, List, Span};
use shadewright_front::syntax::{ExprId, Name};
use shadewright_ir::{Flags, Global, GlobalId, Memory, Op, Space, Stage, Stages, Type, Value};

use super::arrays::Owner;
use super::layouts::LayoutItem;
use super::qualifiers::{Kinds, Qualifiers};
use crate::language::{Feature, Keyword, LayoutKey, Sites};
use crate::read::lower::Lowering;
use crate::read::lower::names::{Entity, Variable};
use crate::read::syntax::{Declarator, TypeSpec};

/// One name of a declaration, with all that the declaration says of it.
#[derive(Clone, Copy)]
pub(super) struct Declared<'q> {
    pub(super) name: Name,
    pub(super) ty: Type,
    pub(super) flags: Flags,
    pub(super) qualifiers: &'q Qualifiers,
    pub(super) initializer: Option<ExprId>,
}

impl Lowering<'_> {
    pub(super) fn variables(&mut self, qualifiers: &Qualifiers, spec: &TypeSpec, declarators: List<Declarator>) {
        let (unit, base, is_global) = (self.unit, self.type_of_spec(spec), self.scopes.is_outermost());
        if declarators.is_empty() {
            if base == Type::ATOMIC_COUNTER {
                self.counter_defaults(qualifiers);
            } else if base != Type::ERROR && qualifiers.kinds.intersects(Kinds::STORAGE | Kinds::LAYOUT) {
                let message = "no variable is named, so the qualifiers have no effect";
                self.diagnostics.push(Diagnostic::warning(spec.span, message));
            } else if qualifiers.kinds.contains(Kinds::PRECISION) {
                self.declared_flags(qualifiers.flags, base, spec.span);
            }
            return;
        }
        let flags = self.declared_flags(qualifiers.flags, base, spec.span);
        for &Declarator { name, sizes, initializer } in &unit.declarators[declarators] {
            let ty = self.sized(base, sizes);
            let declared = Declared { name, ty: self.not_void(ty, name.span), flags, qualifiers, initializer };
            if self.redeclare(&declared) {
                continue;
            }
            let entity = if is_global { self.global(declared) } else { self.local(declared) };
            let (kind, ty) = match entity {
                Entity::Variable(variable) if is_global => {
                    (DefinitionKind::Global, self.b.type_of(variable.pointer).pointee())
                }
                Entity::Variable(variable) => (DefinitionKind::Local, self.b.type_of(variable.pointer).pointee()),
                Entity::Value(value) if value == self.error => {
                    (if is_global { DefinitionKind::Global } else { DefinitionKind::Local }, ty)
                }
                Entity::Value(value) => (DefinitionKind::Constant, self.b.type_of(value)),
                _ => (DefinitionKind::Local, ty),
            };
            self.declare(name, entity, kind, ty);
        }
    }

    /// The first value and whether it is constant. The type takes any sizes that it lacks from it.
    fn first_value(&mut self, declared: &mut Declared<'_>) -> Option<(Value, bool)> {
        let Some(expr) = declared.initializer else {
            if declared.qualifiers.kinds.contains(Kinds::CONST) {
                return Some((self.fail(declared.name.span, "a `const` needs an initializer"), true));
            }
            declared.ty = self.check_unsized(declared.ty, declared.name.span);
            return None;
        };
        let (value, is_constant) = self.constant(|this| this.initializer(expr, declared.ty));
        self.check_array_value(declared.ty, self.span_of(expr));
        if self.is_unsized(declared.ty) {
            declared.ty = self.b.type_of(value);
        }
        self.b.span = declared.name.span;
        Some((value, is_constant || value == self.error))
    }

    fn local(&mut self, mut declared: Declared<'_>) -> Entity {
        let Declared { name, flags, qualifiers, .. } = declared;
        self.allow(qualifiers, Kinds::VALUE | Kinds::CONST | self.reference_kinds(declared.ty), "a local variable");
        self.check_not_opaque(&mut declared);
        let first = self.first_value(&mut declared);
        let is_const = qualifiers.kinds.contains(Kinds::CONST);
        if is_const && let Some((value, is_constant)) = first {
            if value == self.error || !(is_constant || self.require(Feature::RuntimeConstants, name.span)) {
                return Entity::Value(self.error);
            }
            let is_known = self.b.module.is_specializable(value);
            match self.body.flow.hoisted {
                // A value that folds without being a constant expression must not pass for one.
                _ if is_known && !is_constant => {}
                None => return Entity::Value(self.b.name_value(name.symbol, value, flags, false)),
                Some(_) if is_known => return Entity::Value(self.b.name_value(name.symbol, value, flags, true)),
                Some(_) => {}
            }
        }
        if declared.ty == Type::ERROR {
            return Entity::Value(self.error);
        }
        self.b.span = name.span;
        let (value, pointer) = (first.map(|first| first.0), declared.ty.pointer(Space::Function));
        let id = self.b.create(Op::Var, pointer, value.filter(|_| self.body.flow.hoisted.is_none()).as_slice(), 0);
        (self.b.module.origins[id].name, self.b.module.insts[id].flags) = (Some(name.symbol), flags);
        match &mut self.body.flow.hoisted {
            Some(hoisted) => {
                hoisted.push(id);
                value.into_iter().for_each(|value| _ = self.b.store(id.into(), value));
            }
            None => self.b.append(id),
        }
        self.track_unsized(Owner::Local(id));
        Entity::Variable(Variable::new(id, if is_const { Memory::READ_ONLY } else { Memory::empty() }))
    }

    fn check_not_opaque(&mut self, declared: &mut Declared<'_>) {
        let types = &self.b.module.types;
        let is_plain = declared.initializer.is_none() && declared.qualifiers.storage.is_none();
        if types.is_opaque(declared.ty) && !(types.innermost(declared.ty) == Type::RAY_QUERY && is_plain) {
            let message =
                format!("a variable of type `{}` can only be a uniform or a parameter", self.type_name(declared.ty));
            self.fail(declared.name.span, message);
            declared.ty = Type::ERROR;
        }
    }

    /// The address space that a storage qualifier gives a global, if this stage has it.
    pub(super) fn global_space(&mut self, qualifiers: &Qualifiers) -> Option<Space> {
        let Some(storage) = qualifiers.storage else { return Some(Space::Private) };
        let stage = self.dialect.stage;
        let space = match storage {
            Keyword::Uniform => Some(Space::Uniform),
            Keyword::Buffer => Some(Space::Storage),
            Keyword::In if stage <= Stage::Fragment => Some(Space::Input),
            Keyword::Out => Some(Space::Output),
            Keyword::Attribute if stage == Stage::Vertex => Some(Space::Input),
            Keyword::Varying if stage == Stage::Vertex => Some(Space::Output),
            Keyword::Varying if stage == Stage::Fragment => Some(Space::Input),
            Keyword::Shared => Some(Space::Workgroup),
            Keyword::TaskPayloadShared => Some(Space::TaskPayload),
            Keyword::RayPayload => Some(Space::RayPayload),
            Keyword::RayPayloadIn => Some(Space::IncomingRayPayload),
            Keyword::HitAttribute => Some(Space::HitAttribute),
            Keyword::CallableData => Some(Space::CallableData),
            Keyword::CallableDataIn => Some(Space::IncomingCallableData),
            _ => None,
        };
        let space = space.filter(|&space| Stages::of_space(space).admit(&self.interface.entry));
        if space.is_none() {
            self.refuse(qualifiers, Kinds::STORAGE, &format!("a global of {} shaders", stage.description()));
        } else if matches!(storage, Keyword::In | Keyword::Out) && !self.dialect.has(Feature::InAndOut) {
            self.require(Feature::InAndOut, self.qualifier_span(qualifiers, Kinds::STORAGE)?);
        }
        space
    }

    fn global(&mut self, mut declared: Declared<'_>) -> Entity {
        let Declared { name, qualifiers, .. } = declared;
        let Some(space) = self.global_space(qualifiers) else { return Entity::Value(self.error) };
        if space != Space::Uniform {
            self.check_not_opaque(&mut declared);
        }
        if qualifiers.kinds.contains(Kinds::CONST) && space == Space::Private {
            return self.global_constant(declared);
        }
        let first = self.first_value(&mut declared);
        let mut global = Global {
            flags: declared.flags,
            memory: qualifiers.memory,
            ..Global::new(Some(name.symbol), name.span, declared.ty, space)
        };
        match space {
            Space::Private => {
                self.allow(qualifiers, Kinds::VALUE | self.reference_kinds(declared.ty), "a global variable");
                global.memory = Memory::empty();
            }
            Space::Input | Space::Output => self.stage_variable(qualifiers, &mut global),
            Space::Uniform => self.uniform(qualifiers, &mut global),
            Space::Storage => _ = self.fail(name.span, "a `buffer` variable must be a member of a block"),
            _ => self.shared_data(qualifiers, &mut global),
        }
        if declared.ty == Type::ERROR {
            return Entity::Value(self.error);
        }
        let memory = global.memory;
        let id = self.add_global(global);
        if let Some(((value, is_constant), expr)) = first.zip(declared.initializer) {
            self.initialize(id, value, is_constant, self.span_of(expr));
        }
        Entity::Variable(Variable::new(id, memory))
    }

    pub(super) fn initialize(&mut self, id: GlobalId, value: Value, is_constant: bool, span: Span) {
        let (constant, space) = (self.b.module.as_const(value), self.b.module.globals[id].space);
        match space {
            _ if value == self.error => {}
            Space::Private if !is_constant && !self.require(Feature::RuntimeGlobalInitializers, span) => {}
            Space::Private if !self.b.module.is_specializable(value) => _ = self.b.store(id.into(), value),
            Space::Private => self.b.module.globals[id].initializer = Some(constant.map_or(value, Value::from)),
            Space::Handle if !self.require(Feature::UniformInitializers, span) => {}
            Space::Handle if !is_constant || constant.is_none() => {
                _ = self.fail(span, "a uniform's initializer must be constant")
            }
            Space::Handle => self.b.module.globals[id].initializer = constant.map(Value::from),
            Space::Workgroup
                if constant.is_some_and(|constant| self.b.module.constants.is_zero(constant))
                    && self.dialect.has(Feature::NullInitializers) =>
            {
                self.b.module.globals[id].initializer = constant.map(Value::from);
            }
            _ => _ = self.fail(span, "a variable with this storage cannot have an initializer"),
        }
    }

    fn global_constant(&mut self, mut declared: Declared<'_>) -> Entity {
        let Declared { name, flags, qualifiers, .. } = declared;
        self.allow(qualifiers, Kinds::VALUE | Kinds::CONST | Kinds::LAYOUT, "a constant");
        let id = self.layouts(qualifiers, Sites::CONSTANT, "a constant").item(LayoutKey::ConstantId).copied();
        let Some((value, is_constant)) = self.first_value(&mut declared).filter(|first| first.0 != self.error) else {
            return Entity::Value(self.error);
        };
        let (is_known, span) =
            (self.b.module.is_specializable(value), declared.initializer.map_or(name.span, |expr| self.span_of(expr)));
        if let Some(id) = id {
            return Entity::Value(self.specialization_constant(name, flags, value, id, span));
        }
        if is_constant && is_known {
            return Entity::Value(self.b.name_value(name.symbol, value, flags, true));
        } else if !is_constant && !self.dialect.has(Feature::RuntimeGlobalConstants) {
            return Entity::Value(self.fail(span, "a global `const` needs a constant value"));
        }
        let global =
            self.add_global(Global { flags, ..Global::new(Some(name.symbol), name.span, declared.ty, Space::Private) });
        self.b.store(global.into(), value);
        Entity::Variable(Variable::new(global, Memory::READ_ONLY))
    }

    /// `span` is that of the default value.
    pub(super) fn specialization_constant(
        &mut self,
        name: Name,
        flags: Flags,
        value: Value,
        id: LayoutItem,
        span: Span,
    ) -> Value {
        let ty = self.b.type_of(value);
        let Some(default) = self.b.module.as_const(value).filter(|_| ty.is_scalar()) else {
            return self.fail(span, "a specialization constant must be a scalar with a constant value");
        };
        if let Some(earlier) = self.interface.constant_ids.insert(id.value, id.span) {
            self.report(Diagnostic::error(id.span, "two constants have this id").label(earlier, "the first"));
        }
        let constant = self.b.create(Op::SpecConstant, ty, &[default.into()], id.value);
        (self.b.module.origins[constant].name, self.b.module.insts[constant].flags) = (Some(name.symbol), flags);
        self.b.module.add_to_prelude(constant);
        constant.into()
    }

    /// A variable that holds a buffer reference may say how the buffer is accessed. Only the reference's type counts.
    pub(super) fn reference_kinds(&self, ty: Type) -> Kinds {
        let types = &self.b.module.types;
        if ty == Type::ERROR || types.as_reference(types.innermost(ty)).is_some() {
            Kinds::MEMORY
        } else {
            Kinds::empty()
        }
    }

    /// What invocations share or hand on: workgroup memory, payloads, hit attributes and callable data.
    pub(super) fn shared_data(&mut self, qualifiers: &Qualifiers, global: &mut Global) {
        let is_shared = matches!(global.space, Space::Workgroup | Space::TaskPayload);
        let extra = if is_shared { Kinds::MEMORY } else { Kinds::LAYOUT };
        self.allow(qualifiers, Kinds::STORAGE | Kinds::VALUE | extra, "this variable");
        if !is_shared {
            global.io.location = self.layouts(qualifiers, Sites::RAY_DATA, "this variable").value(LayoutKey::Location);
        }
    }

    pub(crate) fn add_global(&mut self, global: Global) -> GlobalId {
        let Global { space, span, io, .. } = global;
        let id = self.b.module.globals.push(global);
        if let Some(&(_, earlier)) = self.interface.singles.iter().find(|single| single.0 == space) {
            self.report(
                Diagnostic::error(span, "a shader can have only one variable with this storage")
                    .label(earlier, "the first"),
            );
        } else if space.is_single() {
            self.interface.singles.push((space, span));
        }
        match (space, io.location) {
            (Space::TaskPayload, _) => self.interface.task_payload = Some(id),
            (Space::Input | Space::Output, _) => self.size_per_vertex(id, true),
            (Space::Handle, _) => {}
            (_, Some(location)) => _ = self.interface.ray_data.insert((space, location), id),
            _ => {}
        }
        self.track_unsized(Owner::Global(id));
        id
    }
}
