//! The declarations of global variables, and of blocks of stage variables.

use rustc_hash::FxHashSet;
use shadewright_interface::is_per_vertex_array;
use shadewright_ir::{
    Builtin, Dim, Flags, Global, GlobalId, Io, IoFlags, Length, Member, Memory, Space, Stage, Stages,
};
use shadewright_ir::{Scalar, StructId, Type, TypeKind};
use shadewright_print::{Name, Printer, put};

use super::Writer;
use super::naming::Spelling;
use crate::language::{Feature, Sites};

/// What a block of stage variables states for itself. The rest, each member does.
const OF_BLOCKS: IoFlags = IoFlags::PATCH.union(IoFlags::PER_PRIMITIVE).union(IoFlags::PER_VERTEX);

impl Writer<'_> {
    pub(super) fn globals(&mut self) {
        let (mut last_space, mut singles) = (None, FxHashSet::default());
        for (id, global) in self.module.globals.entries() {
            // No code can use what is in a space that the stage lacks.
            let is_possible = Stages::of_space(global.space).admit(self.entry);
            if !is_possible || !matches!(self.names.globals[id], Spelling::Named(_) | Spelling::Exposed(_)) {
                continue;
            }
            self.at(global.span);
            let block = self.block_of(global);
            if global.space.is_single() && !singles.insert(global.space) {
                self.error(format!("GLSL has only one variable in `{}` space", global.space.name()));
            }
            if last_space != Some(global.space) || block.is_some() {
                self.blank_line();
            }
            last_space = block.is_none().then_some(global.space);
            match (block, self.names.globals[id].clone()) {
                (Some(block), Spelling::Exposed(names)) if self.is_split(global) => {
                    self.split_block(global, block, &names)
                }
                (Some(block), _) if global.space.is_stage_io() => self.stage_block(id, block, |_, _| true),
                (Some(block), _) => self.buffer_block(id, block),
                (_, Spelling::Named(name)) if global.space.is_stage_io() => self.stage_variable(global, name),
                (_, Spelling::Named(name)) => self.plain_variable(global, name),
                _ => {}
            }
        }
    }

    /// Writes the keyword of an address space.
    pub(super) fn storage(&mut self, space: Space) {
        let is_old = !self.dialect.has(Feature::InAndOut);
        let word = match space {
            Space::Input if is_old && self.entry.stage == Stage::Vertex => "attribute",
            Space::Input | Space::Output if is_old => "varying",
            Space::Input => "in",
            Space::Output => "out",
            Space::Uniform | Space::PushConstant | Space::Handle => "uniform",
            Space::Storage | Space::ShaderRecord | Space::Physical => "buffer",
            Space::Workgroup => "shared",
            Space::RayPayload => "rayPayloadEXT",
            Space::IncomingRayPayload => "rayPayloadInEXT",
            Space::HitAttribute => "hitAttributeEXT",
            Space::CallableData => "callableDataEXT",
            Space::IncomingCallableData => "callableDataInEXT",
            Space::TaskPayload => "taskPayloadSharedEXT",
            Space::Private | Space::Function | Space::Texel => return,
        };
        self.keyword(word);
    }

    fn plain_variable(&mut self, global: &Global, name: Name) {
        let types = &self.module.types;
        let inner = types.innermost(global.ty);
        let image = types.as_image(inner);
        let mut layout = self.layout_at(match global.space {
            Space::Handle if inner == Type::ATOMIC_COUNTER => Sites::OPAQUE | Sites::COUNTER,
            Space::Handle if global.is_loose_uniform(types) => Sites::LOOSE | Sites::OPAQUE,
            Space::Handle => Sites::OPAQUE,
            _ => Sites::RAY_DATA,
        });
        self.add_number(&mut layout, "input_attachment_index", global.attachment);
        if self.module.types.is_opaque(global.ty) {
            self.add_bindings(&mut layout, global);
        }
        self.add_slot(&mut layout, "location", global.io.location);
        self.add_number(&mut layout, "offset", global.offset);
        if inner == Type::ATOMIC_COUNTER && global.binding.is_none() {
            self.error("in GLSL, an atomic counter must state its binding");
        }
        if global.attachment.is_none() && image.is_some_and(|image| image.dim == Dim::Subpass) {
            self.error("in GLSL, a subpass input must state the index of its attachment");
        }
        match image.filter(|image| image.storage && image.dim != Dim::Subpass).map(|image| image.format) {
            Some(Some(format)) => self.add_word(&mut layout, format.name()),
            Some(None) if global.memory.contains(Memory::WRITE_ONLY) => self.require(Feature::FormatlessImages),
            Some(None) => self.require(Feature::FormatlessReads),
            None => {}
        }
        self.put_layout(layout);
        self.value_qualifiers(global.flags);
        self.storage(global.space);
        if global.space != Space::Private {
            self.memory_qualifiers(global.memory);
        }
        self.require_for_descriptors(global);
        self.named_declarator(global.ty, global.flags, name);
        if let Some(value) = global.initializer {
            self.put(" = ");
            if global.space == Space::Workgroup {
                self.require(Feature::NullInitializers);
                self.put("{}");
            } else {
                if global.space == Space::Handle {
                    self.require(Feature::UniformInitializers);
                } else if self.module.as_const(value).is_none() && !global.ty.is_scalar() {
                    self.require_strictly(Feature::RuntimeGlobalInitializers);
                }
                self.initializer(value);
            }
        }
        self.put(";\n");
    }

    pub(super) fn require_for_descriptors(&mut self, global: &Global) {
        if matches!(self.module.types.as_array(global.ty), Some((_, Length::Runtime))) {
            self.require(Feature::RuntimeDescriptorArrays);
        }
    }

    fn stage_variable(&mut self, global: &Global, name: Name) {
        let (types, stage, is_input) = (&self.module.types, self.entry.stage, global.space == Space::Input);
        let (inner, mut io) = (types.innermost(global.ty), global.io);
        if matches!(io.builtin, Some(Builtin::FragColor | Builtin::FragData)) {
            let has_locations = self.dialect.has(Feature::CoreHostLocations);
            io = Io { builtin: None, location: has_locations.then_some(0), ..io };
        }
        let is_float = inner.component().is_some_and(Scalar::is_float);
        match types.kind(global.ty) {
            _ if types.as_struct(inner).is_some() => self.require(Feature::StageStructs),
            _ if !is_float && !self.dialect.has(Feature::InAndOut) => self.require(Feature::IntegerStageVariables),
            TypeKind::Array { .. } if is_input && stage == Stage::Vertex => self.require(Feature::VertexInputArrays),
            _ => {}
        }
        if is_input && stage == Stage::Vertex && inner.component() == Some(Scalar::F64) {
            self.require(Feature::DoubleVertexInputs);
        }
        let mut layout = self.layout_at(if is_input { Sites::IN } else { Sites::OUT });
        self.add_io(&mut layout, io);
        self.put_layout(layout);
        self.value_qualifiers(global.flags);
        self.interpolation(io.flags, global.space);
        self.storage(global.space);
        self.precision(global.ty, global.flags);
        self.base_type(global.ty);
        self.put(" ");
        self.put_name(name);
        self.stage_array_sizes(global);
        self.put(";\n");
    }

    /// The size of an array of vertices is left to the layout that implies it.
    fn stage_array_sizes(&mut self, global: &Global) {
        let entry = self.entry;
        let is_implied = match (entry.stage, global.space) {
            (Stage::Fragment, _) => false,
            (Stage::Geometry, _) => entry.input_primitive.is_some(),
            (_, Space::Output) => entry.output_vertices.is_some(),
            _ => true,
        };
        match self.module.types.as_array(global.ty) {
            Some((element, _)) if is_implied && is_per_vertex_array(entry.stage, global.space, global.io.flags) => {
                if self.module.types.as_array(element).is_some() {
                    self.require(Feature::ArraysOfArrays);
                }
                self.put("[]");
                self.array_sizes(element);
            }
            _ => self.array_sizes(global.ty),
        }
    }

    /// Declares each member as a variable of its own.
    fn split_block(&mut self, global: &Global, block: StructId, names: &[Name]) {
        for (member, &name) in self.module.types.structs[block].members.iter().zip(names) {
            self.at(member.span);
            let io = Io { flags: member.io.flags | global.io.flags, location: None, ..member.io };
            self.stage_variable(
                &Global { io, flags: member.flags, ..Global::new(None, member.span, member.ty, global.space) },
                name,
            );
        }
    }

    /// Declares a block of inputs or outputs, with the members that `is_wanted`.
    pub(super) fn stage_block(&mut self, id: GlobalId, block: StructId, is_wanted: impl Fn(&Self, usize) -> bool) {
        let (global, definition) = (&self.module.globals[id], &self.module.types.structs[block]);
        let is_input = global.space == Space::Input;
        self.require(Feature::StageBlocks);
        if global.io.location.is_some() {
            self.require(Feature::BlockLocations);
        }
        // Members cannot differ from their block in buffer or stream.
        let shared = |part: fn(&Io) -> Option<u32>| {
            part(&global.io).or(definition.members.iter().find_map(|member| part(&member.io)))
        };
        let io = Io { feedback_buffer: shared(|io| io.feedback_buffer), stream: shared(|io| io.stream), ..global.io };
        // To glslang, a block's location needs what those of its members do.
        let mut of_members = self.layout_at(if is_input { Sites::IN_MEMBER } else { Sites::OUT_MEMBER });
        self.add_number(&mut of_members, "location", io.location);
        let mut layout = self.layout_at(if is_input { Sites::IN_BLOCK } else { Sites::OUT_BLOCK });
        self.add_io(&mut layout, io);
        self.put_layout(layout);
        self.interpolation(io.flags & OF_BLOCKS, global.space);
        self.storage(global.space);
        match self.names.blocks.get(&id) {
            Some(&name) => self.put_name(name),
            None => self.put(self.builtin_block(global).map_or("", |row| row.0)),
        }
        self.put(" {\n");
        for (index, member) in definition.members.iter().enumerate() {
            if is_wanted(self, index) {
                self.stage_member(id, member, index, block);
            }
        }
        self.put("}");
        match self.names.globals[id] {
            Spelling::Named(name) => put!(self, " {}", self.page.names.text(name)),
            Spelling::Builtin if let Some(name) = global.name => put!(self, " {}", &self.module.names[name]),
            _ => {}
        }
        self.stage_array_sizes(global);
        self.put(";\n");
    }

    fn stage_member(&mut self, id: GlobalId, member: &Member, index: usize, block: StructId) {
        let global = &self.module.globals[id];
        self.at(member.span);
        self.put("    ");
        let mut layout =
            self.layout_at(if global.space == Space::Input { Sites::IN_MEMBER } else { Sites::OUT_MEMBER });
        self.add_io(&mut layout, Io { feedback_buffer: None, stream: None, ..member.io });
        self.put_layout(layout);
        self.value_qualifiers(member.flags | global.flags & Flags::PRECISE);
        self.interpolation((member.io.flags | global.io.flags) - (global.io.flags & OF_BLOCKS), global.space);
        self.member_declarator(Some(id), block, index);
    }

    /// Ends a line of a block with its member's type and name.
    pub(super) fn member_declarator(&mut self, global: Option<GlobalId>, block: StructId, index: usize) {
        let member = &self.module.types.structs[block].members[index];
        let name = match global.map(|id| &self.names.globals[id]) {
            Some(Spelling::Exposed(names)) => self.page.names.text(names[index]).to_string().into(),
            _ => self.names.members[block][index].clone(),
        };
        self.declarator(member.ty, member.flags, &name);
        self.put(";\n");
    }
}
