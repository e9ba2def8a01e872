//! Blocks of every kind, and the members of those between stages.

use shadewright_base::Span;
use shadewright_base::index::DefinitionKind;
use shadewright_front::syntax::Name;
use shadewright_ir::{Global, GlobalId, IoFlags, Member, Space, Stage, Struct, Type};

use super::qualifiers::{Kinds, Qualifiers};
use crate::language::{Feature, Keyword, LayoutKey, Sites};
use crate::read::lower::Lowering;
use crate::read::lower::names::{Entity, Variable};
use crate::read::syntax::Block;

impl Lowering<'_> {
    pub(super) fn block(&mut self, qualifiers: &Qualifiers, block: &Block) {
        let Block { name, instance, .. } = *block;
        if let Some(initializer) = instance.and_then(|instance| instance.initializer) {
            self.fail(self.span_of(initializer), "a block cannot have an initializer");
        }
        let space = self.global_space(qualifiers).unwrap_or(Space::Private);
        let span = instance.map_or(name.span, |instance| instance.name.span);
        let mut global = Global::new(instance.map(|instance| instance.name.symbol), span, Type::ERROR, space);
        (global.flags, global.memory) = (qualifiers.flags, qualifiers.memory);
        let (members, arrangement) = match space {
            Space::Input | Space::Output => (self.stage_members(qualifiers, block, &mut global), None),
            Space::Storage if self.has_layout(qualifiers, LayoutKey::Reference) => {
                return self.define_reference(qualifiers, block);
            }
            Space::Uniform | Space::Storage | Space::Workgroup => {
                let (layouts, arrangement) = self.buffer_qualifiers(qualifiers, name.span, &mut global);
                (self.buffer_members(block, &layouts, &global), Some(arrangement))
            }
            _ => {
                if space == Space::Private && qualifiers.storage.is_none() {
                    self.fail(name.span, "a block needs a storage qualifier, such as `uniform`");
                }
                self.shared_data(qualifiers, &mut global);
                (
                    self.members(block.members, name.span, |this, own, _| this.allow(own, Kinds::VALUE, "this member")),
                    None,
                )
            }
        };
        if self.is_reserved(name) && space.is_stage_io() {
            return self.redeclare_block(block, members, global);
        }
        self.claim_block_name(name, space);
        let keyword = match space {
            Space::Input => "in",
            Space::Output => "out",
            Space::Uniform => "uniform",
            Space::Storage => "buffer",
            _ => "block",
        };
        let definition = self.define_type(name, keyword);
        self.confine(definition, None);
        let body =
            self.add_struct(Struct { name: Some(name.symbol), span: name.span, is_block: true, members }, definition);
        let id = self.add_block(block, body, global);
        arrangement.into_iter().for_each(|arrangement| self.check_offsets(body, arrangement.packing));
        match arrangement {
            Some(arrangement) if self.has_unsized_members(body) => self.interface.unplaced.push((id, arrangement)),
            Some(arrangement) => self.place_block(id, arrangement),
            None => {}
        }
        self.name_block(block, id);
    }

    /// Adds the variable of a block whose struct is `body`.
    pub(super) fn add_block(&mut self, block: &Block, body: Type, mut global: Global) -> GlobalId {
        let ty = block.instance.map_or(body, |instance| self.sized(body, instance.sizes));
        global.ty = self.check_unsized(ty, global.span);
        if global.space.is_stage_io() {
            self.per_vertex_element(&global);
        } else if !global.space.is_resource()
            && global.space != Space::Workgroup
            && global.ty != body
            && global.ty != Type::ERROR
        {
            self.fail(global.span, "a block with this storage cannot be an array");
        }
        self.track_unsized_members(body, matches!(global.space, Space::Storage | Space::ShaderRecord));
        self.add_global(global)
    }

    /// Declares the instance's name or, with none, those of the members.
    pub(super) fn name_block(&mut self, block: &Block, id: GlobalId) {
        let Global { ty, memory, .. } = self.b.module.globals[id];
        if let Some(instance) = block.instance {
            self.require(Feature::BlockInstanceNames, instance.name.span);
            let entity =
                if ty == Type::ERROR { Entity::Value(self.error) } else { Entity::Variable(Variable::new(id, memory)) };
            return self.declare(instance.name, entity, DefinitionKind::Global, ty);
        }
        let Some(body) = self.b.module.types.as_struct(ty) else { return };
        for index in 0..self.b.module.types.structs[body].members.len() {
            let Member { name: Some(symbol), span, .. } = self.b.module.types.structs[body].members[index] else {
                continue;
            };
            let entity = Entity::Variable(Variable { member: Some(index as u32), ..Variable::new(id, memory) });
            // A member that stands twice in the block has been reported.
            if !matches!(self.entity(symbol), Some(Entity::Variable(known)) if known.pointer == id.into()) {
                let definition = self.member_definitions.get(&(body, index as u32)).copied();
                if let (Some(index), Some(definition)) = (&mut self.index, definition) {
                    index.definitions[definition].scope = Span::NONE;
                }
                self.bind(Name { symbol, span }, entity, definition);
            }
        }
    }

    /// Blocks of different storage may share a name; nothing else may have it.
    fn claim_block_name(&mut self, name: Name, space: Space) {
        self.check_name(name);
        self.interface.block_spans.insert(name.symbol, name.span);
        let earlier = self.interface.block_names.insert((name.symbol, space), name.span);
        if let Some(earlier) = earlier.or(self.scopes.find(name.symbol).map(|binding| binding.span)) {
            self.redeclared(name, earlier);
        }
    }

    fn stage_members(&mut self, qualifiers: &Qualifiers, block: &Block, global: &mut Global) -> Vec<Member> {
        let (space, span) = (global.space, block.name.span);
        let (site, member_site) = if space == Space::Input {
            (Sites::IN_BLOCK, Sites::IN_MEMBER)
        } else {
            (Sites::OUT_BLOCK, Sites::OUT_MEMBER)
        };
        self.require(Feature::StageBlocks, span);
        if matches!((self.dialect.stage, space), (Stage::Vertex, Space::Input) | (Stage::Fragment, Space::Output)) {
            self.fail(span, "vertex inputs and fragment outputs cannot be blocks");
        } else if matches!(qualifiers.storage, Some(Keyword::Attribute | Keyword::Varying)) {
            self.refuse(qualifiers, Kinds::STORAGE, "a block");
        }
        self.check_io_qualifiers(qualifiers, space);
        let layouts = self.layouts(qualifiers, site, "this block");
        global.io = self.stage_io(qualifiers, &layouts, space, None);
        let (io, is_builtin) = (global.io, self.is_reserved(block.name));
        let members = self.members(block.members, span, |this, own, members| {
            this.check_io_qualifiers(own, space);
            this.check_member_storage(own, qualifiers.storage);
            let layouts = this.layouts(own, member_site, "a member of this block");
            let own_io = this.stage_io(own, &layouts, space, Some(&io));
            for member in members {
                (member.io, member.ty) = (own_io, this.check_unsized(member.ty, member.span));
                if !is_builtin {
                    this.check_io_type(member.ty, own_io.flags | io.flags, space, member.span);
                }
            }
        });
        // How often a variable occurs is the whole block's affair.
        for rate in [IoFlags::PATCH, IoFlags::PER_PRIMITIVE] {
            if !members.is_empty() && members.iter().all(|member| member.io.flags.contains(rate)) {
                global.io.flags |= rate;
            }
        }
        members
    }

    pub(super) fn check_member_storage(&mut self, own: &Qualifiers, storage: Option<Keyword>) {
        if own.storage.is_some() && own.storage != storage {
            self.refuse(own, Kinds::STORAGE, "a member of this block");
        }
    }
}
