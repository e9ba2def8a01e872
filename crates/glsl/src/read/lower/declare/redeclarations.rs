//! Declaring again what exists: built-in variables and blocks, arrays that get their size, and `invariant x;`.

use shadewright_base::{Diagnostic, List, Span};
use shadewright_front::syntax::Name;
use shadewright_ir::{Builtin, Flags, Global, Io, IoFlags, Length, Member, Space, Stage, Struct, Type};

use super::layouts::LayoutItems;
use super::qualifiers::{Kinds, Qualifiers};
use super::variables::Declared;
use crate::language::{Feature, Keyword, LayoutKey, Sites, Source};
use crate::read::lower::Lowering;
use crate::read::lower::expr::{Operand, Place};
use crate::read::lower::names::{Binding, Entity};
use crate::read::syntax::{Block, Declarator};

impl Lowering<'_> {
    /// Whether the declaration is of something that exists, in which case it has been dealt with.
    #[inline]
    pub(super) fn redeclare(&mut self, declared: &Declared<'_>) -> bool {
        match self.scopes.find_here(declared.name.symbol).map(|binding| binding.entity) {
            Some(Entity::Variable(variable)) if variable.member.is_none() => {
                let place = self.place_of(variable);
                self.is_implicitly_sized(&place) && self.redeclare_array(declared, place)
            }
            None if self.scopes.is_outermost() && self.is_reserved(declared.name) => self.redeclare_builtin(declared),
            _ => false,
        }
    }

    /// An array of no stated size may be declared again, with a size or with an initializer that has one.
    fn redeclare_array(&mut self, declared: &Declared<'_>, place: Place) -> bool {
        let first = declared.initializer.map(|expr| self.constant(|this| this.initializer(expr, declared.ty)));
        let ty = first.map_or(declared.ty, |(value, _)| self.b.type_of(value));
        if !self.size_again(&place, ty) {
            return ty == Type::ERROR;
        }
        self.resolve(declared.name);
        match (first, place.root.as_global()) {
            (Some((value, is_constant)), Some(id)) => self.initialize(id, value, is_constant, declared.name.span),
            (Some((value, _)), None) => self.store(&place, value),
            (None, _) => {}
        }
        true
    }

    /// Whether `ty` is the place's type, or that with a size in place of none. If so, the place takes it.
    fn size_again(&mut self, place: &Place, ty: Type) -> bool {
        let types = &self.b.module.types;
        match (types.as_array(place.ty), types.as_array(ty), self.owner_of(place)) {
            _ if place.ty == ty => {}
            (Some((element, Length::Runtime)), Some((other, length)), Some(owner)) if element == other => {
                self.resize(owner, length)
            }
            (Some((element, _)), Some((other, Length::Runtime)), _)
                if element == other && self.is_builtin(place.root) => {}
            _ => return false,
        }
        true
    }

    fn redeclare_builtin(&mut self, declared: &Declared<'_>) -> bool {
        let Declared { name, ty, qualifiers, .. } = *declared;
        let Some(row) = self.builtin_row(name.symbol).filter(|row| row.space.is_stage_io()) else { return false };
        let first_use = self.builtin_first_use(name.symbol);
        let Some(variable) = self.builtin_named(name, row) else { return true };
        let place = self.place_of(variable);
        let storage = qualifiers.storage.map(|_| self.global_space(qualifiers));
        let is_same_storage = storage.is_none_or(|space| space.is_none_or(|space| space == row.space));
        if !is_same_storage || declared.initializer.is_some() || !(ty == Type::ERROR || self.size_again(&place, ty)) {
            let direction = if row.space == Space::Input { "in" } else { "out" };
            let note = format!("it is `{direction} {} {}`", self.type_name(place.ty), self.text(name.symbol));
            self.report(Diagnostic::error(name.span, "a built-in variable must keep its type and storage").note(note));
            return true;
        }
        self.check_io_qualifiers(qualifiers, row.space);
        let site = match row.source {
            Source::Builtin(Builtin::FragCoord) => Sites::FRAG_COORD,
            Source::Builtin(Builtin::FragDepth) => Sites::FRAG_DEPTH,
            _ if row.space == Space::Output => Sites::OUT,
            _ => Sites::empty(),
        };
        let layouts = self.layouts(qualifiers, site, "this built-in variable");
        layouts.0.iter().for_each(|item| self.set_mode(item, false));
        let is_redeclarable = place.member.is_some() || !place.ty.is_numeric() || !(site - Sites::OUT).is_empty();
        if storage.is_none() || !(is_redeclarable || matches!(row.source, Source::Builtin(Builtin::Legacy))) {
            self.require(Feature::AnyBuiltinRedeclared, name.span);
        }
        if site.intersects(Sites::FRAG_COORD | Sites::FRAG_DEPTH) {
            self.check_convention(name, &layouts, first_use);
        }
        let stated = self.stage_io(qualifiers, &layouts, row.space, None);
        if let Some(global) = place.root.as_global().filter(|_| stated.feedback_offset.is_some()) {
            self.b.module.globals[global].io.feedback_buffer = stated.feedback_buffer;
        }
        self.qualify(&place, qualifiers, |io| io.feedback_offset = stated.feedback_offset.or(io.feedback_offset));
        true
    }

    /// The layout of `gl_FragCoord` or `gl_FragDepth` is stated before any use, and always alike.
    fn check_convention(&mut self, name: Name, layouts: &LayoutItems, first_use: Option<Span>) {
        let keys: Vec<LayoutKey> = layouts.0.iter().map(|item| item.key).collect();
        let is_alike = |earlier: &[LayoutKey]| {
            keys.iter().all(|key| earlier.contains(key)) && earlier.iter().all(|key| keys.contains(key))
        };
        let (message, label) = match self.interface.redeclared.get(&name.symbol) {
            Some(earlier) if is_alike(earlier) => return,
            Some(_) => ("this differs from an earlier redeclaration", "first declared here"),
            None => ("this must come before the variable is used", "used here"),
        };
        if let Some(earlier) = first_use {
            self.report(Diagnostic::error(name.span, message).label(earlier, label));
        }
        self.interface.redeclared.insert(name.symbol, keys);
    }

    /// Adds qualifiers to the variable or member that a name stands for.
    fn qualify(&mut self, place: &Place, qualifiers: &Qualifiers, more: impl FnOnce(&mut Io)) {
        let module = &mut *self.b.module;
        let (flags, io) = match (place.member, place.root.as_global(), place.root.as_inst()) {
            (Some((id, index)), ..) => {
                let member = &mut module.types.structs[id].members[index as usize];
                (&mut member.flags, Some(&mut member.io))
            }
            (_, Some(id), _) => {
                let global = &mut module.globals[id];
                (&mut global.flags, Some(&mut global.io))
            }
            (.., Some(id)) => (&mut module.insts[id].flags, None),
            _ => return,
        };
        *flags |= qualifiers.flags & Flags::PRECISE;
        if let Some(io) = io {
            io.flags |= qualifiers.io;
            more(io);
        }
    }

    /// `invariant a, b;`, `precise a;` or the declaration of a buffer reference ahead of its definition.
    pub(super) fn qualify_names(&mut self, qualifiers: &Qualifiers, names: List<Declarator>) {
        let is_reference =
            qualifiers.storage == Some(Keyword::Buffer) && self.has_layout(qualifiers, LayoutKey::Reference);
        if is_reference {
            self.layouts(qualifiers, Sites::STORAGE_BLOCK, "a buffer reference");
        } else if qualifiers.kinds == Kinds::LAYOUT && self.has_layout(qualifiers, LayoutKey::ConstantId) {
            return self.specialize_limits(qualifiers, names);
        } else if !(Kinds::INVARIANT | Kinds::PRECISE).contains(qualifiers.kinds) {
            let name = self.unit.declarators[names].first().map(|declarator| declarator.name);
            self.excused.extend(self.unit.declarators[names].iter().map(|declarator| declarator.name.symbol));
            return name.into_iter().for_each(|name| _ = self.fail(name.span, "expected a type and then a name"));
        }
        for &Declarator { name, sizes, initializer } in &self.unit.declarators[names] {
            if !sizes.is_empty() || initializer.is_some() {
                self.fail(name.span, "expected a name alone");
            } else if is_reference {
                self.declare_reference(name);
            } else if let Operand::Place(place) = self.name(name) {
                self.check_invariant(&place, qualifiers, name.span);
                self.qualify(&place, qualifiers, |_| {});
            }
        }
    }

    /// `layout(constant_id = 1) gl_MaxImageUnits;`
    fn specialize_limits(&mut self, qualifiers: &Qualifiers, names: List<Declarator>) {
        let Some(id) = self.layouts(qualifiers, Sites::CONSTANT, "a constant").item(LayoutKey::ConstantId).copied()
        else {
            return;
        };
        for &Declarator { name, .. } in &self.unit.declarators[names] {
            let entity = match self.name(name) {
                Operand::Value(value) if value == self.error => return,
                Operand::Value(value) if self.is_reserved(name) && self.scopes.is_outermost() => {
                    Entity::Value(self.specialization_constant(name, Flags::empty(), value, id, name.span))
                }
                _ => {
                    return self.diagnostics.error(name.span, "only a built-in constant can be given an id afterwards");
                }
            };
            self.scopes.declare(name.symbol, Binding { entity, span: name.span, definition: None });
        }
    }

    fn check_invariant(&mut self, place: &Place, qualifiers: &Qualifiers, span: Span) {
        if !qualifiers.io.contains(IoFlags::INVARIANT) {
            return;
        }
        if !self.scopes.is_outermost() {
            self.fail(span, "`invariant` cannot stand inside a function");
        } else if place.space == Space::Input && self.dialect.stage != Stage::Vertex {
            self.require(Feature::InvariantInputs, span);
        } else if place.space != Space::Output {
            self.fail(span, "only an output can be `invariant`");
        }
    }

    /// `gl_PerVertex` and its like, with some of their members.
    pub(super) fn redeclare_block(&mut self, block: &Block, mut members: Vec<Member>, mut global: Global) {
        let name = block.name;
        let row = self.builtin_rows(name.symbol).find(|row| row.space == global.space);
        let Some((row, Source::Block(_, rows))) = row.map(|row| (row, row.source)) else {
            return self.check_name(name);
        };
        if let Some(earlier) = self.builtin_global(row) {
            let error = Diagnostic::error(name.span, "a built-in block can be redeclared only once, before it is used");
            self.report(error.label(self.b.module.globals[earlier].span, "first declared or used here"));
            return;
        }
        if global.name.map_or("", |name| self.text(name)) != row.name.get() {
            let wanted = if row.name.get().is_empty() {
                "no instance name".into()
            } else {
                format!("the name `{}[]`", row.name.get())
            };
            self.fail(global.span, format!("this built-in block must have {wanted}"));
            return;
        }
        members.retain_mut(|member| {
            let text = member.name.map_or("", |name| self.text(name));
            let Some(row) = rows
                .members()
                .iter()
                .find(|row| row.name.get() == text && (self.dialect.opens(row.gate) || self.dialect.is_vulkan()))
            else {
                self.fail(member.span, "the built-in block has no such member");
                return false;
            };
            let known = self.builtin_member(row, member.span);
            let element = |ty| self.b.module.types.as_array(ty).map(|array| array.0);
            if member.ty != known.ty && element(member.ty).is_none_or(|own| Some(own) != element(known.ty)) {
                self.fail(member.span, format!("this built-in member must be `{}`", self.type_name(known.ty)));
            }
            (member.io.builtin, member.flags) = (known.io.builtin, known.flags | member.flags & Flags::PRECISE);
            true
        });
        global.io.flags |= row.io;
        let body = self.add_struct(Struct { name: Some(name.symbol), span: name.span, is_block: true, members }, None);
        let id = self.add_block(block, body, global);
        self.adopt_builtin(row, id);
    }
}
