//! Templates. An instance is the template's syntax, lowered in a scope that gives its parameters their arguments.

use rustc_hash::FxHashMap;
use shadewright_base::{IdVec, List, Span, define_id, limits};
use shadewright_front::flow::Lower;
use shadewright_front::syntax::Name;
use shadewright_ir::Number;
use smallvec::SmallVec;

use super::{Base, Num, Object, Qualified, RecordId, Shape, Ty};
use crate::read::lower::Lowering;
use crate::read::lower::declare::SignatureId;
use crate::read::lower::expr::Meaning;
use crate::read::lower::names::{Entity, ScopeId};
use crate::read::syntax::{Argument, DeclarationId, DeclarationKind, Path, Segment, TemplateParameter, TypeBase};
use crate::read::words::{BufferKind, Modifiers};

define_id!(pub(crate) TemplateId);

/// A template's argument.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Given {
    Type(Qualified),
    Number(i64),
}

impl Given {
    /// What tells two instances apart.
    pub(super) fn key(self) -> Result<(Ty, bool), i64> {
        match self {
            Self::Type(qualified) => Ok((qualified.ty, qualified.is_const)),
            Self::Number(number) => Err(number),
        }
    }
}

pub(crate) type Arguments = SmallVec<[Given; 4]>;
type Key = (TemplateId, Vec<Result<(Ty, bool), i64>>);

/// A declaration with parameters: a template, a specialization of one, or a member that is defined outside one.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pattern {
    pub(super) parameters: List<TemplateParameter>,
    pub(super) declaration: DeclarationId,
    pub(super) scope: ScopeId,
}

#[derive(Debug)]
pub(super) struct Template {
    pub(super) name: Name,
    pub(super) primary: Pattern,
    /// The declaration whose default arguments count, which is the first.
    pub(super) defaults: Pattern,
    pub(super) specializations: Vec<(Pattern, Segment)>,
    outside: Vec<Pattern>,
    records: Vec<RecordId>,
    pub(super) signatures: Vec<(SignatureId, Arguments)>,
}

#[derive(Default)]
pub(crate) struct Templates {
    pub(super) all: IdVec<TemplateId, Template>,
    instances: FxHashMap<Key, Entity>,
    /// The specializations that leave no parameter open.
    exact: FxHashMap<Key, (Pattern, ScopeId)>,
    pub(super) signatures: FxHashMap<Key, SignatureId>,
    /// How many times arguments have been bound.
    work: usize,
}

impl Lowering<'_> {
    pub(crate) fn declare_template(
        &mut self,
        parameters: List<TemplateParameter>,
        declaration: DeclarationId,
        span: Span,
    ) {
        self.require_2021("templates", span);
        let (unit, kind) = (self.unit, self.unit.declarations[declaration].kind);
        let pattern = Pattern { parameters, declaration, scope: self.names.context.scope };
        if self.index.is_some() {
            self.define_template(
                parameters,
                if let DeclarationKind::Function(id) = kind { Some(id) } else { None },
                span,
            );
        }
        let Some(path) = unit.declared_path(declaration).filter(|_| !self.names.context.is_in_block) else {
            if !matches!(kind, DeclarationKind::Nothing) {
                self.fail(span, "this cannot be a template");
            }
            return;
        };
        let (last, outer) = (unit.last(path), &unit.segments[path.segments][..path.segments.len() - 1]);
        if !parameters.is_empty() && outer.last().is_some_and(|segment| segment.arguments.is_some()) {
            return self.declare_outside(pattern, path);
        }
        let Some(qualifier) = self.qualifier(path) else { return };
        let scope = qualifier.unwrap_or(pattern.scope);
        if let DeclarationKind::Function(syntax) = kind {
            return self.within(scope, |this| this.declare_function_template(Pattern { scope, ..pattern }, syntax));
        }
        let earlier = match last.arguments {
            Some(_) => self.names.find(qualifier, last.name.symbol),
            None => self.names.table.get(&(scope, last.name.symbol)),
        };
        match (earlier.map(|binding| binding.entity), last.arguments) {
            (Some(Entity::Template(id)), Some(_)) if parameters.is_empty() => {
                let (Some((_, given)), Some((scope, _))) =
                    (self.completed(id, last), self.bind_arguments(pattern, pattern, &[], span))
                else {
                    return;
                };
                let key = (id, given.iter().map(|given| given.key()).collect());
                if self.templates.instances.contains_key(&key) {
                    self.fail(
                        last.name.span,
                        format!("`{}` is specialized after its first use", self.text(last.name.symbol)),
                    );
                }
                self.templates.exact.insert(key, (pattern, scope));
            }
            (Some(Entity::Template(id)), Some(_)) => self.templates.all[id].specializations.push((pattern, last)),
            (_, Some(_)) => {
                _ = self.fail(last.name.span, format!("`{}` is not a template", self.text(last.name.symbol)))
            }
            (Some(Entity::Template(id)), None)
                if self.is_only_declared(pattern) || self.is_only_declared(self.templates.all[id].primary) =>
            {
                if !self.is_only_declared(pattern) {
                    self.templates.all[id].primary = pattern;
                }
            }
            _ => {
                let (id, definition) = (self.add_template(last.name, pattern), self.define_type(last.name, "template"));
                self.bind(last.name, Entity::Template(id), definition);
            }
        }
    }

    pub(super) fn add_template(&mut self, name: Name, primary: Pattern) -> TemplateId {
        let (specializations, outside, records, signatures) = Default::default();
        self.templates.all.push(Template {
            name,
            primary,
            defaults: primary,
            specializations,
            outside,
            records,
            signatures,
        })
    }

    fn is_only_declared(&self, pattern: Pattern) -> bool {
        matches!(self.unit.declarations[pattern.declaration].kind, DeclarationKind::Variables(ty, declarators)
            if declarators.is_empty() && matches!(self.unit.types[ty].base, TypeBase::Elaborated(_)))
    }

    /// `template <typename T> void S<T>::f() {}`.
    fn declare_outside(&mut self, pattern: Pattern, path: Path) {
        let (unit, mut scope) = (self.unit, None);
        let [outer @ .., owner, _] = &unit.segments[path.segments] else { return };
        for &segment in outer {
            scope = self.scope_named(scope, segment);
        }
        let Some(Entity::Template(id)) = self.names.find(scope, owner.name.symbol).map(|binding| binding.entity) else {
            self.fail(owner.name.span, format!("`{}` is not a template", self.text(owner.name.symbol)));
            return;
        };
        self.templates.all[id].outside.push(pattern);
        self.templates.all[id].records.clone().into_iter().for_each(|record| self.define_outside(pattern, record));
    }

    fn define_outside(&mut self, pattern: Pattern, record: RecordId) {
        let given: SmallVec<[_; 4]> = self.arguments_of(Ty::Struct(record)).into_iter().map(Some).collect();
        let pattern = Pattern { scope: self.types.records[record].scope, ..pattern };
        if let Some((scope, _)) =
            self.bind_arguments(pattern, pattern, &given, self.unit.declarations[pattern.declaration].span)
        {
            self.within(scope, |this| this.declaration(pattern.declaration));
        }
    }

    pub(crate) fn template_arguments(&mut self, arguments: List<Argument>) -> Option<Arguments> {
        let unit = self.unit;
        unit.arguments[arguments].iter().map(|&argument| self.template_argument(argument)).collect()
    }

    fn template_argument(&mut self, argument: Argument) -> Option<Given> {
        match self.unevaluated(|this| this.argument_meaning(argument)) {
            Meaning::Type(qualified) => {
                if let Argument::Type(id) = argument
                    && self.unit.types[id].modifiers.intersects(Modifiers::ROW_MAJOR | Modifiers::COLUMN_MAJOR)
                {
                    self.warn(
                        self.unit.types[id].span,
                        "a matrix's order is ignored here: state it on a member of a struct",
                    );
                }
                (qualified.ty != Ty::Error).then_some(Given::Type(Qualified { major: None, ..qualified }))
            }
            Meaning::Operand(operand, span) => {
                Some(Given::Number(self.as_integer(operand, "a template's argument", span)?))
            }
        }
    }

    /// A scope in which the parameters have these arguments, or else their defaults, and all of the arguments.
    pub(super) fn bind_arguments(
        &mut self,
        pattern: Pattern,
        defaults: Pattern,
        given: &[Option<Given>],
        span: Span,
    ) -> Option<(ScopeId, Arguments)> {
        let (unit, mut all) = (self.unit, Arguments::new());
        self.templates.work += 1;
        if self.templates.work > limits::TEMPLATE_USES {
            self.give_up(format!("templates are used more than the limit of {} times", limits::TEMPLATE_USES));
            return None;
        }
        if given.len() > pattern.parameters.len() {
            return self.refuse(span, format!("this template takes at most {} arguments", pattern.parameters.len()));
        }
        let scope = self.names.add_scope(pattern.scope);
        self.names.scopes[scope].is_instance = true;
        self.within(scope, |this| {
            for (position, parameter) in unit.template_parameters[pattern.parameters].iter().enumerate() {
                let default = parameter
                    .default
                    .or(unit.template_parameters[defaults.parameters].get(position).and_then(|it| it.default));
                let argument = match (given.get(position).copied().flatten(), default) {
                    (Some(argument), _) => argument,
                    (None, Some(default)) => this.template_argument(default)?,
                    (None, None) => {
                        return this.refuse(span, format!("this template needs its argument {}", position + 1));
                    }
                };
                all.push(this.bind_argument(parameter, argument, span)?);
            }
            Some((scope, all))
        })
    }

    fn bind_argument(&mut self, parameter: &TemplateParameter, argument: Given, span: Span) -> Option<Given> {
        let (entity, argument) = match (parameter.ty, argument) {
            (None, Given::Type(qualified)) => (Entity::Type(qualified), argument),
            (Some(syntax), Given::Number(number)) => {
                let ty = self.qualified_type(syntax).ty;
                let Some(num) =
                    self.types.arithmetic(ty).filter(|num| num.shape == Shape::Scalar && !num.base.is_float())
                else {
                    return self.refuse(
                        self.unit.types[syntax].span,
                        "a template's parameter is a type, an integer or a `bool`",
                    );
                };
                let number = Number::from_bits(
                    num.base.scalar(),
                    if num.base == Base::Bool { (number != 0).into() } else { number as u64 },
                );
                (
                    Entity::Value(ty, self.b.module.constants.number(number).into()),
                    Given::Number(number.integer() as i64),
                )
            }
            (None, _) => return self.refuse(span, "this template needs a type where it has a value"),
            (Some(_), _) => return self.refuse(span, "this template needs a value where it has a type"),
        };
        if let Some(name) = parameter.name {
            self.bind(name, entity, None);
        }
        Some(argument)
    }

    /// All the arguments of a template that is not a function's, defaults included.
    pub(super) fn completed(&mut self, id: TemplateId, segment: Segment) -> Option<(ScopeId, Arguments)> {
        let Some(arguments) = segment.arguments else {
            return self
                .refuse(segment.name.span, format!("`{}` needs template arguments", self.text(segment.name.symbol)));
        };
        let given: SmallVec<[_; 4]> = self.template_arguments(arguments)?.into_iter().map(Some).collect();
        self.bind_arguments(self.templates.all[id].primary, self.templates.all[id].defaults, &given, segment.name.span)
    }

    /// The instance of a struct, alias or variable.
    pub(crate) fn instantiate(&mut self, id: TemplateId, segment: Segment) -> Entity {
        self.deeper(4, |this| this.instance(id, segment)).flatten().unwrap_or(Entity::Error)
    }

    fn instance(&mut self, id: TemplateId, segment: Segment) -> Option<Entity> {
        let (scope, arguments) = self.completed(id, segment)?;
        let key: Key = (id, arguments.iter().map(|given| given.key()).collect());
        if let Some(&known) = self.templates.instances.get(&key) {
            return Some(known);
        }
        let primary = self.templates.all[id].primary;
        let exact = self.templates.exact.get(&key).copied();
        let (pattern, scope) =
            exact.or_else(|| self.specialization(id, &arguments, segment.name.span)).unwrap_or((primary, scope));
        let (unit, name) = (self.unit, self.templates.all[id].name);
        let DeclarationKind::Variables(ty, declarators) = unit.declarations[pattern.declaration].kind else {
            return self.within(scope, |this| this.declared_entity(pattern, name));
        };
        // Only a mistake in an alias or a signature rules a template out quietly.
        let probe = self.probe.take();
        let entity = self.within(scope, |this| {
            if !declarators.is_empty() {
                return this.declared_entity(pattern, name);
            }
            let record = this.declare_record(Some(name));
            let entity = Entity::Type(Ty::Struct(record).into());
            this.types.records[record].instance = Some((id, arguments.to_vec()));
            if let TypeBase::Struct(syntax) = unit.types[ty].base {
                this.templates.instances.insert(key.clone(), entity);
                this.fill_record(record, syntax);
                if pattern.declaration == primary.declaration {
                    this.templates.all[id].records.push(record);
                    this.templates.all[id]
                        .outside
                        .clone()
                        .into_iter()
                        .for_each(|outside| this.define_outside(outside, record));
                }
            }
            Some(entity)
        });
        self.probe = probe;
        if !declarators.is_empty() {
            self.templates.instances.extend(entity.map(|entity| (key, entity)));
        }
        entity
    }

    fn declared_entity(&mut self, pattern: Pattern, name: Name) -> Option<Entity> {
        self.declaration(pattern.declaration);
        self.names.find_here(name.symbol).map(|binding| binding.entity)
    }

    pub(crate) fn template_of(&self, id: RecordId) -> Option<TemplateId> {
        self.types.records[id].instance.as_ref().map(|instance| instance.0)
    }

    /// The arguments of a template's instance, or of a built-in object.
    pub(super) fn arguments_of(&self, ty: Ty) -> Arguments {
        let (of_type, number) = (|ty: Ty| Given::Type(ty.into()), |number: u32| Given::Number(number.into()));
        let given: &[Given] = match (ty, self.types.object(ty)) {
            (Ty::Struct(id), _) => self.types.records[id].instance.as_ref().map_or(&[], |instance| &instance.1),
            (Ty::Num(Num { base, shape: Shape::Vector(size) }), _) => &[of_type(Ty::scalar(base)), number(size.into())],
            (Ty::Num(Num { base, shape: Shape::Matrix(rows, columns) }), _) => {
                &[of_type(Ty::scalar(base)), number(rows.into()), number(columns.into())]
            }
            (_, Some(Object::Buffer(BufferKind::Bytes(_), _))) => &[],
            (_, Some(Object::Texture(texture))) if texture.samples == 0 => &[of_type(texture.texel)],
            (_, Some(Object::Texture(texture))) => &[of_type(texture.texel), number(texture.samples)],
            (_, Some(Object::Buffer(_, element) | Object::Stream(_, element) | Object::Pointer(element, 0))) => {
                &[of_type(element)]
            }
            (_, Some(Object::Patch { element, count, .. } | Object::Pointer(element, count))) => {
                &[of_type(element), number(count)]
            }
            (_, Some(Object::Query(flags))) => &[number(flags)],
            _ => &[],
        };
        Arguments::from_slice(given)
    }
}
