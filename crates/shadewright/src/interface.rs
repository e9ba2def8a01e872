//! What a host sees of a module: its entry points, resources and stage variables.
//!
//! The lists are copies, so that a caller can change the module while it walks them.

use shadewright_base::Symbol;
use shadewright_interface::Descriptor;
use shadewright_ir::{self as ir, GlobalId, Space, StructId};

use crate::{Module, Stage};

/// Names something in the module that listed it, or in a clone of that module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ItemId(pub(crate) Item);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Item {
    EntryPoint(usize),
    Variable(GlobalId),
    Block(StructId),
    Member(StructId, usize),
}

/// A function that a pipeline starts at.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct EntryPoint {
    /// For [`Module::set_name`].
    pub id: ItemId,
    /// What the host calls it.
    pub name: String,
    /// The stage that it runs in.
    pub stage: Stage,
    /// Its inputs and outputs, used or not, in order of declaration. Built-in ones are left out.
    pub variables: Vec<StageVariable>,
}

/// Something that the host supplies.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Resource {
    /// For [`Module::set_descriptor_set`], [`Module::set_binding`] and [`Module::set_name`].
    pub id: ItemId,
    /// The variable's name. A block without an instance name has none.
    pub name: Option<String>,
    /// What it is or, if it is an array, what its elements are.
    pub kind: ResourceKind,
    /// The descriptor set, if one is stated.
    pub set: Option<u32>,
    /// The binding, if one is stated.
    pub binding: Option<u32>,
    /// The body of a buffer.
    pub block: Option<Block>,
}

/// What a [`Resource`] is. Most are Vulkan's descriptor types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub enum ResourceKind {
    /// A `uniform` block.
    UniformBuffer,
    /// A `buffer` block.
    StorageBuffer,
    /// A `push_constant` block. It has no set or binding.
    PushConstants,
    /// A `shaderRecordEXT` block. It has no set or binding.
    ShaderRecord,
    /// A `sampler` or `samplerShadow`.
    Sampler,
    /// A `texture2D` or the like.
    SampledImage,
    /// A `sampler2D` or the like.
    CombinedImageSampler,
    /// An `image2D` or the like.
    StorageImage,
    /// A `samplerBuffer` or `textureBuffer`.
    UniformTexelBuffer,
    /// An `imageBuffer`.
    StorageTexelBuffer,
    /// A `subpassInput`.
    InputAttachment,
    /// An `accelerationStructureEXT`.
    AccelerationStructure,
    /// A uniform of OpenGL's outside all blocks. Only reflection lists these.
    PlainUniform,
    /// OpenGL's `atomic_uint`. Only reflection lists these.
    AtomicCounter,
}

impl ResourceKind {
    pub(crate) fn from_inner(kind: Descriptor) -> Self {
        match kind {
            Descriptor::UniformBuffer => Self::UniformBuffer,
            Descriptor::StorageBuffer => Self::StorageBuffer,
            Descriptor::PushConstants => Self::PushConstants,
            Descriptor::ShaderRecord => Self::ShaderRecord,
            Descriptor::Sampler => Self::Sampler,
            Descriptor::SampledImage => Self::SampledImage,
            Descriptor::CombinedImageSampler => Self::CombinedImageSampler,
            Descriptor::StorageImage => Self::StorageImage,
            Descriptor::UniformTexelBuffer => Self::UniformTexelBuffer,
            Descriptor::StorageTexelBuffer => Self::StorageTexelBuffer,
            Descriptor::InputAttachment => Self::InputAttachment,
            Descriptor::AccelerationStructure => Self::AccelerationStructure,
        }
    }
}

/// An input or output of a stage.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StageVariable {
    /// For [`Module::set_location`] and [`Module::set_name`].
    pub id: ItemId,
    /// The variable's name. A block without an instance name has none.
    pub name: Option<String>,
    /// Whether it is an input or an output.
    pub direction: Direction,
    /// Its first location, if one is stated.
    pub location: Option<u32>,
    /// Its body, if it is a block.
    pub block: Option<Block>,
}

/// Which way a [`StageVariable`] passes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub enum Direction {
    /// From the stage before.
    Input,
    /// To the stage after.
    Output,
}

/// The body of a buffer, or of a block of stage variables.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Block {
    /// For [`Module::set_name`].
    pub id: ItemId,
    /// The name that stands before its braces.
    pub name: Option<String>,
    /// In order of declaration.
    pub members: Vec<Member>,
}

/// A member of a [`Block`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Member {
    /// For [`Module::set_name`] and, in a block of stage variables, [`Module::set_location`].
    pub id: ItemId,
    /// Its name.
    pub name: Option<String>,
    /// Its first location, if one is stated.
    pub location: Option<u32>,
}

impl Module {
    /// The entry points, in order of declaration.
    pub fn entry_points(&self) -> Vec<EntryPoint> {
        let describe = |(index, entry): (usize, &ir::EntryPoint)| EntryPoint {
            id: ItemId(Item::EntryPoint(index)),
            name: self.ir.names[entry.name].into(),
            stage: Stage::from_inner(entry.stage),
            variables: entry.variables.iter().filter_map(|&id| self.stage_variable(id)).collect(),
        };
        self.ir.entry_points.iter().enumerate().map(describe).collect()
    }

    /// The resources, used or not, in order of declaration.
    pub fn resources(&self) -> Vec<Resource> {
        let describe = |(id, global): (GlobalId, &ir::Global)| {
            Some(Resource {
                id: ItemId(Item::Variable(id)),
                kind: ResourceKind::from_inner(Descriptor::of(&self.ir, global)?),
                name: self.spell(global.name),
                set: global.set,
                binding: global.binding,
                block: self.block(global),
            })
        };
        self.ir.globals.entries().filter_map(describe).collect()
    }

    /// The inputs and outputs of all entry points, used or not, in order of declaration. Built-in ones are left out.
    pub fn stage_variables(&self) -> Vec<StageVariable> {
        self.ir.globals.ids().filter_map(|id| self.stage_variable(id)).collect()
    }

    fn stage_variable(&self, id: GlobalId) -> Option<StageVariable> {
        let global = &self.ir.globals[id];
        self.has_locations(global).then(|| StageVariable {
            id: ItemId(Item::Variable(id)),
            name: self.spell(global.name),
            direction: if global.space == Space::Input { Direction::Input } else { Direction::Output },
            location: global.io.location,
            block: self.block(global),
        })
    }

    /// Whether it is a stage variable, and not a built-in one or a block of those.
    pub(crate) fn has_locations(&self, global: &ir::Global) -> bool {
        let holds_builtins = |id| self.ir.types.structs[id].members.iter().any(|member| member.io.builtin.is_some());
        global.space.is_stage_io() && global.io.builtin.is_none() && !self.block_id(global).is_some_and(holds_builtins)
    }

    pub(crate) fn block_id(&self, global: &ir::Global) -> Option<StructId> {
        let types = &self.ir.types;
        types.as_struct(types.innermost(global.ty)).filter(|&id| types.structs[id].is_block)
    }

    fn block(&self, global: &ir::Global) -> Option<Block> {
        let id = self.block_id(global)?;
        let block = &self.ir.types.structs[id];
        let members = block.members.iter().enumerate().map(|(index, member)| Member {
            id: ItemId(Item::Member(id, index)),
            name: self.spell(member.name),
            location: member.io.location,
        });
        Some(Block { id: ItemId(Item::Block(id)), name: self.spell(block.name), members: members.collect() })
    }

    fn spell(&self, name: Option<Symbol>) -> Option<String> {
        name.map(|name| self.ir.names[name].into())
    }
}
