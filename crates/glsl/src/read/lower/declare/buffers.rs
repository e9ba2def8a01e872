//! Blocks whose bytes the host sees: their qualifiers, their members and their layout.

use shadewright_base::Span;
use shadewright_interface::Rules;
use shadewright_ir::{Global, GlobalId, Major, Member, Space, Type};

use super::layouts::LayoutItems;
use super::qualifiers::{Kinds, Qualifiers};
use crate::language::{Feature, Keyword, LayoutKey, Packing, Sites};
use crate::read::lower::Lowering;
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

    pub(super) fn rules(self) -> Rules {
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
    pub(super) fn buffer_qualifiers(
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

    pub(super) fn buffer_members(&mut self, block: &Block, layouts: &LayoutItems, global: &Global) -> Vec<Member> {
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
    pub(super) fn check_offsets(&mut self, body: Type, packing: Packing) {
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

    pub(super) fn place_block(&mut self, id: GlobalId, arrangement: Arrangement) {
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
}
