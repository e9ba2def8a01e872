//! Declaring and defining buffer references.

use shadewright_base::Diagnostic;
use shadewright_front::syntax::Name;
use shadewright_ir::{Global, Memory, Reference, Space, Struct, Type};

use super::qualifiers::Qualifiers;
use crate::language::{LayoutKey, REFERENCE_ALIGN};
use crate::read::lower::Lowering;
use crate::read::lower::names::Entity;
use crate::read::syntax::Block;

impl Lowering<'_> {
    /// The type that a buffer reference's name stands for, which this declares unless an earlier declaration has.
    pub(super) fn declare_reference(&mut self, name: Name) -> Type {
        let known =
            self.entity(name.symbol).and_then(|entity| if let Entity::Type(ty) = entity { Some(ty) } else { None });
        if let Some(ty) = known.filter(|&ty| self.b.module.types.as_reference(ty).is_some()) {
            self.resolve(name);
            return ty;
        }
        let (span, memory) = (name.span, Memory::empty());
        let reference = Reference {
            name: Some(name.symbol),
            span,
            pointee: Type::VOID,
            layout: None,
            align: REFERENCE_ALIGN,
            memory,
        };
        let ty = self.b.module.types.add_reference(reference);
        let definition = self.define_type(name, "layout(buffer_reference) buffer");
        self.bind(name, Entity::Type(ty), definition);
        ty
    }

    pub(super) fn define_reference(&mut self, qualifiers: &Qualifiers, block: &Block) {
        let name = block.name;
        let ty = self.declare_reference(name);
        let Some(id) = self.b.module.types.as_reference(ty) else { return };
        let mut global =
            Global::new(block.instance.map(|instance| instance.name.symbol), name.span, Type::ERROR, Space::Storage);
        let (layouts, arrangement) = self.buffer_qualifiers(qualifiers, name.span, &mut global);
        let members = self.buffer_members(block, &layouts, &global);
        let align = layouts.item(LayoutKey::ReferenceAlign);
        if let Some(item) = align.filter(|item| !item.value.is_power_of_two()) {
            self.fail(item.span, "the alignment must be a power of two");
        }
        let definition = self.scopes.find(name.symbol).and_then(|binding| binding.definition);
        let pointee =
            self.add_struct(Struct { name: Some(name.symbol), span: name.span, is_block: true, members }, definition);
        let earlier = &self.b.module.types.references[id];
        if earlier.pointee != Type::VOID {
            return self.redeclared(name, earlier.span);
        }
        self.track_unsized_members(pointee, true);
        if self.has_unsized_members(pointee) {
            self.report(Diagnostic::error(
                name.span,
                "only the last member of a buffer reference can be an array of no size",
            ));
        } else if pointee != Type::ERROR {
            let layout = self.known_layouts.lay_out(
                self.b.module,
                pointee,
                arrangement.rules(),
                arrangement.major,
                self.diagnostics,
            );
            let align = align.map_or(REFERENCE_ALIGN, |item| item.value.max(1));
            self.b.module.types.references[id] = Reference {
                name: Some(name.symbol),
                span: name.span,
                pointee,
                layout,
                align,
                memory: qualifiers.memory,
            };
        }
        // With an instance name, the block is a buffer that is bound as well.
        if block.instance.is_some() {
            let id = self.add_block(block, pointee, Global { memory: qualifiers.memory, ..global });
            self.place_block(id, arrangement);
            self.name_block(block, id);
        }
    }

    /// A reference may be declared before it is defined, but not instead.
    pub(crate) fn settle_references(&mut self) {
        for id in self.b.module.types.references.ids() {
            let reference = &self.b.module.types.references[id];
            if reference.pointee == Type::VOID && !self.diagnostics.has_errors() {
                self.fail(reference.span, "this buffer reference is never defined");
            }
        }
    }
}
