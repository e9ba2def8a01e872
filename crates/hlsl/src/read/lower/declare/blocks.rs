//! Uniforms: `cbuffer` and `tbuffer`, the loose ones that gather in `$Globals`, push constants and shader records.

use shadewright_base::{CompactSort, List, Span, define_id, limits};
use shadewright_front::syntax::{Attribute, Name};
use shadewright_ir::{Global, GlobalId, LayoutShape, Member, Memory, Space, Struct, Type};

use super::bindings::Stated;
use super::variables::Declared;
use crate::read::lower::Lowering;
use crate::read::lower::names::Entity;
use crate::read::lower::types::{Object, Qualified, Ty};
use crate::read::syntax::{Annotation, DeclarationId, DeclarationKind, ParameterSyntax, Register};
use crate::read::words::BufferKind;

define_id!(pub(crate) BlockId);

/// A block whose members are global names. It gets its type when it is closed.
#[derive(Debug)]
pub(super) struct Block {
    name: Name,
    space: Space,
    stated: Stated,
    members: Vec<Member>,
    global: Option<GlobalId>,
}

impl Lowering<'_> {
    pub(super) fn buffer(
        &mut self,
        attributes: List<Attribute>,
        is_texture: bool,
        name: Name,
        annotations: List<Annotation>,
        members: List<DeclarationId>,
    ) {
        self.check_attributes(attributes);
        let space = self.special_space(attributes, name.span).unwrap_or(if is_texture {
            Space::Storage
        } else {
            Space::Uniform
        });
        let (unit, stated) =
            (self.unit, self.stated_binding(attributes, annotations, if is_texture { b't' } else { b'b' }));
        let id = self.resources.blocks.push(Block { name, space, stated, members: Vec::new(), global: None });
        let definition = self.define_type(name, if is_texture { "tbuffer" } else { "cbuffer" });
        self.hide(definition);
        for &member in &unit.declaration_lists[members] {
            match unit.declarations[member].kind {
                _ if !self.may_go_on() => break,
                DeclarationKind::Variables(ty, declarators) => {
                    self.variables(unit.declarations[member].attributes, ty, declarators, Some(id))
                }
                _ => self.declaration(member),
            }
        }
        self.close_block(id);
    }

    /// The space of what is marked as a push constant or a shader record.
    fn special_space(&mut self, attributes: List<Attribute>, span: Span) -> Option<Space> {
        let has = |name| self.attribute(attributes, name).is_some();
        let is_record = has("vk::shader_record_ext") || has("vk::shader_record_nv");
        let space =
            if has("vk::push_constant") { Space::PushConstant } else { is_record.then_some(Space::ShaderRecord)? };
        if has("vk::binding") {
            self.fail(span, "a push constant or shader record has no binding");
        }
        if space == Space::PushConstant && std::mem::replace(&mut self.resources.has_push_constants, true) {
            self.fail(span, "a shader can have only one block of push constants");
        }
        Some(space)
    }

    /// The block's variable. It is made as late as can be, since bindings go by order and resources inside come first.
    pub(crate) fn block_global(&mut self, id: BlockId) -> GlobalId {
        let block = &mut self.resources.blocks[id];
        *block.global.get_or_insert_with(|| {
            let mut global = Global::new(None, block.name.span, Type::ERROR, block.space);
            if block.space.is_resource() {
                (global.set, global.binding) = (block.stated.set, block.stated.binding);
            }
            global.memory = if block.space == Space::Storage { Memory::READ_ONLY } else { Memory::empty() };
            self.b.module.globals.push(global)
        })
    }

    fn close_block(&mut self, id: BlockId) {
        let Block { name, space, .. } = self.resources.blocks[id];
        let members = std::mem::take(&mut self.resources.blocks[id].members);
        if members.len() > limits::MEMBERS {
            self.fail(name.span, format!("a buffer has more than the limit of {} members", limits::MEMBERS));
            return;
        }
        if !members.is_empty() {
            let ty = self.b.module.types.add_struct(Struct {
                name: Some(name.symbol),
                span: name.span,
                is_block: true,
                members,
            });
            let (global, layout) =
                (self.block_global(id), self.lay_out(ty, self.rules(space, space == Space::Storage)));
            (self.b.module.globals[global].ty, self.b.module.globals[global].layout) = (ty, layout);
        }
    }

    /// Those of `$Globals` that state no register follow the last that does.
    pub(crate) fn close_loose_uniforms(&mut self) {
        let Some(id) = self.resources.loose else { return };
        let members = &self.resources.blocks[id].members;
        if members.iter().any(|member| member.offset.is_some()) {
            let mut order: Vec<usize> = (0..members.len()).collect();
            order.compact_sort_by_key(|&index| members[index].offset.unwrap_or(u32::MAX));
            let sorted =
                Struct { members: order.iter().map(|&index| members[index].clone()).collect(), ..Struct::default() };
            let sorted = self.b.module.types.add_struct(sorted);
            let Some(layout) = self.lay_out(sorted, self.rules(Space::Uniform, false)) else { return };
            let LayoutShape::Struct(placed) = &self.b.module.layouts[layout].shape else { return };
            order
                .into_iter()
                .zip(placed)
                .for_each(|(index, placed)| self.resources.blocks[id].members[index].offset = Some(placed.offset));
        }
        self.close_block(id);
    }

    /// An entry point's `uniform` parameter, which is declared as a global would be.
    pub(crate) fn uniform_parameter(&mut self, name: Name, syntax: &ParameterSyntax, ty: Ty) -> Entity {
        let (modifiers, major) =
            (self.unit.types[syntax.ty].modifiers, self.quietly(|this| this.qualified_type(syntax.ty).major));
        let (qualified, ParameterSyntax { attributes, annotations, .. }) = (Qualified { major, ..ty.into() }, *syntax);
        self.uniform_variable(
            &mut Declared { name, qualified, modifiers, attributes, annotations, initializer: None },
            None,
        )
    }

    /// A global that is neither `static` nor `groupshared`.
    pub(super) fn uniform_variable(&mut self, declared: &mut Declared, block: Option<BlockId>) -> Entity {
        let Declared { name, attributes, annotations, .. } = *declared;
        if let Some(id) = declared.initializer {
            let operand = self.unevaluated(|this| this.initializer(id, declared.qualified.ty));
            declared.qualified.ty =
                if self.types.array(operand.ty).is_some() { operand.ty } else { declared.qualified.ty };
            self.warn(name.span, "the host sets a global that is not `static`, so its initializer is ignored");
        }
        let (ty, facts) = (declared.qualified.ty, self.types.facts(declared.qualified.ty));
        if ty == Ty::Error {
            return Entity::Error;
        }
        if let Some(space) = self.special_space(attributes, name.span) {
            return self.special_block(declared, space);
        }
        let is_open = self.types.is_unsized(ty) && !self.types.is_resource(ty);
        let is_local_object = self
            .types
            .object(self.types.innermost(ty))
            .is_some_and(|it| !it.is_resource() && !matches!(it, Object::Pointer(..)));
        if is_open || is_local_object || facts.has_queries {
            self.fail(name.span, format!("a uniform cannot be `{}`", self.type_name(ty)));
            return Entity::Error;
        }
        if !facts.has_resources {
            if self.attribute(attributes, "vk::binding").is_some() {
                self.fail(name.span, "this is a member of a constant buffer, so it has no binding of its own");
            }
            return self.add_uniform(declared, block);
        }
        let data = (facts.has_data && !self.types.is_resource(ty)).then(|| self.add_uniform(declared, block));
        let mut stated = self.stated_bindings(attributes, annotations);
        // A resource in a `cbuffer` is in its space.
        if let Some(id) = block.filter(|_| stated.is_empty()) {
            stated.push((0, Stated { binding: None, ..self.resources.blocks[id].stated }));
        }
        self.resource_variable(declared, data, &mut stated)
    }

    fn add_uniform(&mut self, declared: &Declared, block: Option<BlockId>) -> Entity {
        let Declared { name, qualified, .. } = *declared;
        let id = block.or(self.resources.loose).unwrap_or_else(|| {
            let (name, stated) = (Name { symbol: self.intern("$Globals"), ..name }, Stated::default());
            let id = self.resources.blocks.push(Block {
                name,
                space: Space::Uniform,
                stated,
                members: Vec::new(),
                global: None,
            });
            self.block_global(id);
            *self.resources.loose.insert(id)
        });
        let is_rowed = matches!(self.resources.blocks[id].space, Space::Uniform | Space::Storage)
            || self.types.facts(qualified.ty).has_resources;
        let stored = if is_rowed { self.uniform_ir(qualified.ty, qualified.major) } else { self.ir(qualified.ty) };
        let mut member = Member::new(Some(name.symbol), name.span, stored);
        (member.flags, member.major) = (self.precision(qualified.ty), qualified.major);
        for &annotation in &self.unit.annotations[declared.annotations] {
            match (annotation, block) {
                (Annotation::PackOffset(offset, _), Some(_)) => member.offset = Some(offset),
                (Annotation::PackOffset(_, span), None) => {
                    _ = self.fail(span, "`packoffset` is only for the members of a buffer")
                }
                (Annotation::Register(Register { slot: Some((b'c', row)), .. }), None) => {
                    member.offset = Some(row.saturating_mul(16))
                }
                _ => {}
            }
        }
        member.offset = self.attribute_number(declared.attributes, "vk::offset").or(member.offset);
        let members = &mut self.resources.blocks[id].members;
        members.push(member);
        Entity::Uniform { ty: qualified.ty, block: id, member: members.len() as u32 - 1, stored }
    }

    fn special_block(&mut self, declared: &Declared, space: Space) -> Entity {
        let (name, mut ty) = (declared.name, declared.qualified.ty);
        if let Some(Object::Buffer(BufferKind::Constant, element)) = self.types.object(ty) {
            ty = element;
        }
        if !matches!(ty, Ty::Struct(_)) || self.types.facts(ty).has_resources || self.types.facts(ty).has_queries {
            self.fail(name.span, "a push constant or shader record must be a struct of plain data");
            return Entity::Error;
        }
        let block = self.struct_block(ty, false);
        let layout = self.lay_out(block, self.rules(space, false));
        let global =
            self.b.module.globals.push(Global { layout, ..Global::new(Some(name.symbol), name.span, block, space) });
        Entity::Variable { ty, pointer: global.into(), is_const: true }
    }
}
