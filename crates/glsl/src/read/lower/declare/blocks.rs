//! Blocks: buffers, push constants, buffer references, and blocks of stage variables.

use shadewright_base::index::DefinitionKind;
use shadewright_base::{Diagnostic, Span};
use shadewright_front::syntax::Name;
use shadewright_interface::Rules;
use shadewright_ir::{Global, GlobalId, IoFlags, Major, Member, Memory, Reference, Space, Stage, Struct, Type};

use super::layouts::LayoutItems;
use super::qualifiers::{Kinds, Qualifiers};
use crate::language::{Feature, Keyword, LayoutKey, Packing, REFERENCE_ALIGN, Sites};
use crate::read::lower::Lowering;
use crate::read::lower::names::{Entity, Variable};
use crate::read::syntax::Block;

/// How a buffer's members are placed, unless they say otherwise.
#[derive(Clone, Copy, Debug)]
pub(super) struct Arrangement {
    pub(super) packing: Packing,
    pub(super) major: Major,
}

impl Arrangement {
    pub(super) fn with(self, layouts: &LayoutItems) -> Self {
        let packing = layouts.find(|key| if let LayoutKey::Packing(packing) = key { Some(packing) } else { None });
        Self { packing: packing.unwrap_or(self.packing), major: major_of(layouts).unwrap_or(self.major) }
    }

    fn rules(self) -> Rules {
        match self.packing {
            Packing::Std430 => Rules::Std430,
            Packing::Scalar => Rules::Scalar,
            Packing::Std140 | Packing::Shared | Packing::Packed => Rules::Std140,
        }
    }
}

fn major_of(layouts: &LayoutItems) -> Option<Major> {
    layouts.find(|key| if let LayoutKey::Major(major) = key { Some(major) } else { None })
}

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
    fn name_block(&mut self, block: &Block, id: GlobalId) {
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

    fn check_member_storage(&mut self, own: &Qualifiers, storage: Option<Keyword>) {
        if own.storage.is_some() && own.storage != storage {
            self.refuse(own, Kinds::STORAGE, "a member of this block");
        }
    }

    fn buffer_qualifiers(
        &mut self,
        qualifiers: &Qualifiers,
        span: Span,
        global: &mut Global,
    ) -> (LayoutItems, Arrangement) {
        let std430 = Arrangement { packing: Packing::Std430, major: Major::Column };
        let (site, memory, mut inherited, feature) = match global.space {
            Space::Uniform => (
                Sites::UNIFORM_BLOCK,
                self.uniform_memory_kinds(),
                self.interface.uniform_defaults,
                Feature::UniformBlocks,
            ),
            Space::Storage => {
                (Sites::STORAGE_BLOCK, Kinds::MEMORY, self.interface.storage_defaults, Feature::UniformBlocks)
            }
            _ => (Sites::SHARED_BLOCK, Kinds::MEMORY, std430, Feature::SharedBlocks),
        };
        self.require(feature, span);
        self.allow(qualifiers, Kinds::STORAGE | Kinds::LAYOUT | memory, "this block");
        let layouts = self.layouts(qualifiers, site, "this block");
        for (key, space) in
            [(LayoutKey::PushConstant, Space::PushConstant), (LayoutKey::ShaderRecord, Space::ShaderRecord)]
        {
            if layouts.item(key).is_some() {
                (global.space, inherited.packing) = (space, Packing::Std430);
            }
        }
        (global.set, global.binding) = (layouts.value(LayoutKey::Set), layouts.value(LayoutKey::Binding));
        if let Some(item) =
            layouts.item(LayoutKey::Binding).or(layouts.item(LayoutKey::Set)).filter(|_| !global.space.is_resource())
        {
            self.fail(item.span, "this block is not bound by a descriptor");
        }
        if let Some(item) = layouts.item(LayoutKey::Packing(Packing::Std430)).filter(|_| global.space == Space::Uniform)
        {
            self.require(Feature::Std430Uniforms, item.span);
        }
        let arrangement = inherited.with(&layouts);
        (layouts, arrangement)
    }

    fn buffer_members(&mut self, block: &Block, layouts: &LayoutItems, global: &Global) -> Vec<Member> {
        let (storage, memory) = match global.space {
            Space::Uniform | Space::PushConstant => (Keyword::Uniform, self.uniform_memory_kinds()),
            Space::Workgroup => (Keyword::Shared, Kinds::MEMORY),
            _ => (Keyword::Buffer, Kinds::MEMORY),
        };
        self.members(block.members, block.name.span, |this, own, members| {
            this.allow(own, Kinds::STORAGE | Kinds::LAYOUT | Kinds::VALUE | memory, "a member of this block");
            this.check_member_storage(own, Some(storage));
            let own_layouts = this.layouts(own, Sites::BUFFER_MEMBER, "a member of this block");
            for member in members {
                (member.memory, member.major) = (own.memory, major_of(&own_layouts));
                member.offset = own_layouts.value(LayoutKey::Offset);
                member.align = own_layouts.value(LayoutKey::Align).or(layouts.value(LayoutKey::Align));
                member.ty = this.check_unsized(member.ty, member.span);
                if this.b.module.types.is_opaque(member.ty) {
                    this.fail(member.span, "a block cannot hold an opaque type");
                    member.ty = Type::ERROR;
                }
            }
        })
    }

    /// What OpenGL asks of `offset` and `align`, beyond what any layout does.
    fn check_offsets(&mut self, body: Type, packing: Packing) {
        let types = &self.b.module.types;
        let Some(id) = types.as_struct(body).filter(|_| !self.dialect.has(Feature::UnorderedOffsets)) else { return };
        let placed = || types.structs[id].members.iter().filter(|member| member.offset.or(member.align).is_some());
        let offsets = || placed().filter(|member| member.offset.is_some());
        if let Some(member) = placed().next().filter(|_| matches!(packing, Packing::Shared | Packing::Packed)) {
            self.fail(member.span, "`offset` and `align` need a block that is `std140` or `std430`");
        } else if let Some((_, member)) =
            offsets().zip(offsets().skip(1)).find(|(before, member)| member.offset < before.offset)
        {
            self.require(Feature::UnorderedOffsets, member.span);
        }
    }

    fn place_block(&mut self, id: GlobalId, arrangement: Arrangement) {
        let module = &mut *self.b.module;
        module.globals[id].packing = match arrangement.packing {
            Packing::Shared => Some(shadewright_ir::Packing::Shared),
            Packing::Packed => Some(shadewright_ir::Packing::Packed),
            _ => None,
        };
        let body = module.types.innermost(module.globals[id].ty);
        if body != Type::ERROR {
            module.globals[id].layout =
                self.known_layouts.lay_out(module, body, arrangement.rules(), arrangement.major, self.diagnostics);
        }
    }

    /// Lays out the blocks that had to wait for the sizes of their arrays.
    pub(super) fn lay_out_blocks(&mut self) {
        for (id, arrangement) in std::mem::take(&mut self.interface.unplaced) {
            self.place_block(id, arrangement);
        }
    }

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

    fn define_reference(&mut self, qualifiers: &Qualifiers, block: &Block) {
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
