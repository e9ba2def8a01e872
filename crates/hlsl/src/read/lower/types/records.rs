//! Structs: their bases, fields and bit-fields.

use shadewright_base::index::DefinitionKind;
use shadewright_base::{List, Span, Symbol, limits};
use shadewright_front::syntax::{Attribute, Name};
use shadewright_ir::{Flags, Major, Member, Struct, Type};

use super::templates::{Given, TemplateId};
use super::{Base, Facts, Qualified, RecordId, Shape, Ty};
use crate::read::lower::Lowering;
use crate::read::lower::names::{Binding, Entity, ScopeId};
use crate::read::syntax::{Annotation, Argument, DeclarationKind, Declarator, StructSyntaxId};
use crate::read::words::{Modifiers, TypeWord};

#[derive(Debug)]
pub(crate) struct Record {
    pub(crate) name: Option<Symbol>,
    pub(crate) scope: ScopeId,
    /// If there is one, it is also the first field.
    pub(crate) base: Option<RecordId>,
    pub(crate) fields: Vec<Field>,
    /// `None` until it is defined.
    pub(crate) ir: Option<Type>,
    pub(crate) facts: Facts,
    pub(crate) instance: Option<(TemplateId, Vec<Given>)>,
    is_interface: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Field {
    pub(crate) name: Name,
    pub(crate) ty: Ty,
    /// The member of the IR's struct, which bit-fields share.
    pub(crate) slot: u32,
    /// The offset and width of a bit-field.
    pub(crate) bits: Option<(u8, u8)>,
    pub(crate) major: Option<Major>,
    pub(crate) modifiers: Modifiers,
    pub(crate) attributes: List<Attribute>,
    pub(crate) annotations: List<Annotation>,
}

impl Field {
    fn plain(name: Name, ty: Ty) -> Self {
        let (modifiers, attributes, annotations) = (Modifiers::empty(), List::EMPTY, List::EMPTY);
        Self { name, ty, slot: 0, bits: None, major: None, modifiers, attributes, annotations }
    }

    /// Whether it is the first, or the only, field in its member of the IR's struct.
    pub(crate) fn starts_member(&self) -> bool {
        self.bits.is_none_or(|(offset, _)| offset == 0)
    }
}

impl Lowering<'_> {
    /// The scope around a type that is defined here. In a function, that is a copy of the local types and constants,
    /// since methods are lowered after the function has ended.
    pub(super) fn enclosing_scope(&mut self) -> ScopeId {
        if !self.names.context.is_in_block {
            return self.names.context.scope;
        }
        let scope = self.names.add_scope(self.names.context.scope);
        for (symbol, &binding) in self.names.locals.visible() {
            let entity = match binding.entity {
                Entity::Value(ty, value) if let Some(constant) = self.b.module.as_const(value) => {
                    Entity::Value(ty, constant.into())
                }
                Entity::Type(_) => binding.entity,
                _ => continue,
            };
            self.names.table.entry((scope, symbol)).or_insert(Binding { entity, ..binding });
        }
        scope
    }

    fn new_record(&mut self, name: Option<Symbol>, parent: ScopeId) -> RecordId {
        let (scope, fields, facts) = (self.names.add_scope(parent), Vec::new(), Facts::default());
        let record = Record { name, scope, base: None, fields, ir: None, facts, instance: None, is_interface: false };
        let id = self.types.records.push(record);
        self.names.scopes[scope].record = Some(id);
        id
    }

    pub(super) fn declare_record(&mut self, name: Option<Name>) -> RecordId {
        let parent = self.enclosing_scope();
        let id = self.new_record(name.map(|name| name.symbol), parent);
        if let Some(name) = name {
            let (ty, scope) = (Ty::Struct(id), self.types.records[id].scope);
            let definition = self.declare(name, Entity::Type(ty.into()), DefinitionKind::Type, ty);
            self.names.scopes[scope].definition = definition;
            self.names.table.insert(
                (parent, name.symbol),
                Binding { entity: Entity::Type(ty.into()), span: name.span, definition },
            );
        }
        id
    }

    pub(super) fn define_struct(&mut self, syntax: StructSyntaxId) -> Ty {
        let path = self.unit.structs[syntax].path;
        let name = path.map(|path| self.unit.last(path).name);
        let earlier = match (path, name) {
            (Some(path), Some(name)) if path.is_qualified() => {
                self.qualifier(path).and_then(|scope| self.names.find(scope, name.symbol)).copied()
            }
            _ => name.and_then(|name| self.names.find_here(name.symbol)).copied(),
        };
        let id = match earlier.map(|binding| binding.entity) {
            Some(Entity::Type(Qualified { ty: Ty::Struct(id), .. }))
                if self.types.records[id].ir.is_none() && self.types.records[id].fields.is_empty() =>
            {
                if let Some(name) = name {
                    self.define_again(name.span, earlier.and_then(|it| it.definition), true);
                }
                id
            }
            _ => self.declare_record(name),
        };
        self.fill_record(id, syntax);
        Ty::Struct(id)
    }

    pub(super) fn fill_record(&mut self, id: RecordId, syntax: StructSyntaxId) {
        let (unit, syntax, mut members) = (self.unit, self.unit.structs[syntax], Vec::new());
        self.types.records[id].is_interface = syntax.is_interface;
        self.within(self.types.records[id].scope, |this| {
            unit.arguments[syntax.bases].iter().for_each(|&base| this.inherit(id, base, &mut members));
            for &member in &unit.declaration_lists[syntax.members] {
                match unit.declarations[member].kind {
                    _ if !this.may_go_on() => break,
                    DeclarationKind::Variables(ty, declarators)
                        if !unit.types[ty].modifiers.contains(Modifiers::STATIC) =>
                    {
                        let (qualified, attributes) = (this.qualified_type(ty), unit.declarations[member].attributes);
                        for &declarator in &unit.declarators[declarators] {
                            let field = this.field(qualified, unit.types[ty].modifiers, attributes, declarator);
                            this.add_field(id, field, &mut members);
                        }
                    }
                    DeclarationKind::Buffer { .. } | DeclarationKind::Namespace(..) => {
                        this.fail(unit.declarations[member].span, "this cannot be declared in a struct");
                    }
                    kind => {
                        let is_method = matches!(kind, DeclarationKind::Function(_) | DeclarationKind::Template(..));
                        this.types.records[id].facts.has_methods |= is_method;
                        this.declaration(member);
                    }
                }
            }
        });
        self.close_record(id, members, syntax.span);
    }

    fn close_record(&mut self, id: RecordId, members: Vec<Member>, span: Span) {
        if members.len() > limits::MEMBERS {
            self.fail(span, format!("a struct has more than the limit of {} members", limits::MEMBERS));
        }
        let record = &mut self.types.records[id];
        record.ir = Some(self.b.module.types.add_struct(Struct { name: record.name, span, is_block: false, members }));
        // An empty struct is data too.
        record.facts.has_data |= !record.facts.has_resources && !record.facts.has_queries;
    }

    fn inherit(&mut self, id: RecordId, base: Argument, members: &mut Vec<Member>) {
        let Argument::Type(syntax) = base else { return };
        let (ty, span) = (self.qualified_type(syntax).ty, self.unit.types[syntax].span);
        match self.complete(ty, span) {
            Ty::Error => {}
            Ty::Struct(base) if self.types.records[base].is_interface => {}
            Ty::Struct(_) if self.types.records[id].base.is_some() => {
                _ = self.fail(span, "a struct can have only one base")
            }
            Ty::Struct(base) => {
                let name = Name { symbol: self.intern("base"), span };
                self.place_field(id, Field::plain(name, ty), members);
                if !members.is_empty() {
                    self.types.records[id].base = Some(base);
                    self.names.include(self.types.records[id].scope, self.types.records[base].scope);
                }
            }
            _ => _ = self.fail(span, format!("a base must be a struct, not `{}`", self.type_name(ty))),
        }
    }

    fn field(
        &mut self,
        qualified: Qualified,
        mut modifiers: Modifiers,
        attributes: List<Attribute>,
        declarator: Declarator,
    ) -> Field {
        let name = self.unit.last(declarator.path).name;
        let ty = self.with_sizes(qualified.ty, declarator.sizes, name.span);
        let mut ty = self.complete(ty, name.span);
        if self.types.is_unsized(ty) {
            ty = self.fail(name.span, "an array in a struct needs a size").ty;
        }
        if let Some(initializer) = declarator.initializer {
            self.fail(self.span_of(initializer), "a member that is not `static` cannot have an initializer");
        }
        let misplaced =
            Modifiers::UNIFORM | Modifiers::EXTERN | Modifiers::GROUPSHARED | Modifiers::IN | Modifiers::OUT;
        self.forbid(modifiers & misplaced, "a member", name.span);
        modifiers.set(Modifiers::CONST, qualified.is_const);
        let bits = self.width(ty, declarator.annotations).map(|width| (0, width));
        Field {
            name,
            ty,
            slot: 0,
            bits,
            major: qualified.major,
            modifiers,
            attributes,
            annotations: declarator.annotations,
        }
    }

    fn width(&mut self, ty: Ty, annotations: List<Annotation>) -> Option<u8> {
        let integer = self.types.arithmetic(ty).filter(|num| num.shape == Shape::Scalar && num.base.is_integer());
        let (width, span) = match *self.unit.annotations[annotations].first()? {
            Annotation::Width(id) => (self.constant_integer(id, "a bit-field's width")?, self.span_of(id)),
            Annotation::Semantic(name) if integer.is_some() => match *self.names.find(None, name.symbol)? {
                Binding { entity: Entity::Value(_, value), definition, .. } => {
                    self.refer(name.span, definition);
                    (self.b.module.as_u32(value)?.into(), name.span)
                }
                _ => return None,
            },
            _ => return None,
        };
        self.require_2021("bit-fields", span);
        match integer.map(|num| num.base.scalar().bits()) {
            Some(most) if (1..=most.into()).contains(&width) => Some(width as u8),
            Some(most) => self.refuse(span, format!("this bit-field can have 1 to {most} bits, not {width}")),
            None => self.refuse(span, format!("a bit-field is an integer, not `{}`", self.type_name(ty))),
        }
    }

    fn add_field(&mut self, id: RecordId, field: Field, members: &mut Vec<Member>) {
        let index = self.types.records[id].fields.len() as u32;
        let is_placed = field.ty != Ty::Error && self.place_field(id, field, members);
        self.declare(
            field.name,
            if is_placed { Entity::Field(id, index) } else { Entity::Error },
            DefinitionKind::Member,
            field.ty,
        );
    }

    fn place_field(&mut self, id: RecordId, mut field: Field, members: &mut Vec<Member>) -> bool {
        let (inner, ty) = (self.types.facts(field.ty), self.ir(field.ty));
        if !self.check_depth(inner.depth, field.name.span) {
            return false;
        }
        let used =
            self.types.records[id].fields.last().and_then(|last| last.bits).map(|(offset, width)| offset + width);
        match (field.bits, used.filter(|_| members.last().is_some_and(|last| last.ty == ty))) {
            (Some((_, width)), Some(used)) if ty.component().is_some_and(|it| u32::from(used + width) <= it.bits()) => {
                field.bits = Some((used, width));
            }
            _ => {
                let mut member = Member::new(Some(field.name.symbol), field.name.span, ty);
                member.flags = self.value_flags(field.ty, field.modifiers);
                (member.major, member.offset) = (field.major, self.attribute_number(field.attributes, "vk::offset"));
                members.push(member);
            }
        }
        let Record { fields, facts, .. } = &mut self.types.records[id];
        fields.push(Field { slot: members.len() as u32 - 1, ..field });
        facts.components = facts.components.saturating_add(inner.components);
        facts.depth = facts.depth.max(inner.depth + 1);
        facts.has_resources |= inner.has_resources;
        facts.has_queries |= inner.has_queries;
        facts.has_data |= inner.has_data;
        facts.has_methods |= inner.has_methods;
        true
    }

    pub(crate) fn value_flags(&self, ty: Ty, modifiers: Modifiers) -> Flags {
        self.precision(ty) | if modifiers.contains(Modifiers::PRECISE) { Flags::PRECISE } else { Flags::empty() }
    }

    /// `RayDesc`, or the attributes of a triangle's intersection.
    pub(crate) fn builtin_record(&mut self, word: TypeWord) -> Ty {
        let (which, float3) = (usize::from(word == TypeWord::RayDesc), Ty::vector(Base::F32, 3));
        if let Some(known) = self.types.builtin_records[which] {
            return known;
        }
        let (name, fields): (_, &[_]) = match word {
            TypeWord::RayDesc => {
                ("RayDesc", &[("Origin", float3), ("TMin", Ty::FLOAT), ("Direction", float3), ("TMax", Ty::FLOAT)])
            }
            _ => ("BuiltInTriangleIntersectionAttributes", &[("barycentrics", Ty::vector(Base::F32, 2))]),
        };
        let (name, mut members) = (self.intern(name), Vec::new());
        let id = self.new_record(Some(name), self.names.vulkan);
        for (index, &(name, ty)) in fields.iter().enumerate() {
            let name = Name { symbol: self.intern(name), span: Span::NONE };
            self.place_field(id, Field::plain(name, ty), &mut members);
            self.within(self.types.records[id].scope, |this| this.bind(name, Entity::Field(id, index as u32), None));
        }
        self.close_record(id, members, Span::NONE);
        *self.types.builtin_records[which].insert(Ty::Struct(id))
    }
}
