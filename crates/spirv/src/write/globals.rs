//! Declares module variables, with their bindings, locations and qualifiers.

use shadewright_base::IdVec;
use shadewright_ir::{
    Builtin, ConstKind, Dim, Global, GlobalId, Io, IoFlags, Length, Member, Memory, Module, Scalar, Space, Stage, Type,
};
use spirv::{Capability, Decoration, Op as Spv, Word};

use super::memory::ANY_COHERENT;
use super::types::Form;
use super::{Target, Writer};

/// SPIR-V's universal limit.
const GLOBAL_VARIABLES: usize = 65535;

const INTERPOLATION: IoFlags =
    IoFlags::FLAT.union(IoFlags::NO_PERSPECTIVE).union(IoFlags::CENTROID).union(IoFlags::SAMPLE);

pub(super) struct GlobalTable {
    ids: IdVec<GlobalId, Word>,
    declared: usize,
    /// Whether the current entry point's code names it.
    pub(super) is_used: IdVec<GlobalId, bool>,
}

impl GlobalTable {
    pub(super) fn new(module: &Module) -> Self {
        let count = module.globals.len();
        Self { ids: IdVec::filled(0, count), declared: 0, is_used: IdVec::filled(false, count) }
    }
}

/// The members of a global's block, if it is one or an array of them.
pub(super) fn block_members<'m>(module: &'m Module, global: &Global) -> Option<&'m [Member]> {
    let definition = &module.types.structs[module.types.as_struct(module.types.innermost(global.ty))?];
    (global.layout.is_some() || (definition.is_block && global.space.is_stage_io())).then_some(&definition.members)
}

pub(super) fn form_of(module: &Module, id: GlobalId) -> Form {
    let global = &module.globals[id];
    match block_members(module, global) {
        Some(_) => Form::Global(id),
        None if global.space.is_stage_io() => Form::Stage,
        None => Form::Plain,
    }
}

impl Writer<'_> {
    /// The id of a global that the code names.
    #[inline]
    pub(super) fn use_global(&mut self, id: GlobalId) -> Word {
        if self.globals.is_used[id] {
            return self.globals.ids[id];
        }
        self.globals.is_used[id] = true;
        if let Some(builtin) = self.module.globals[id].io.builtin {
            self.use_builtin(builtin);
        }
        self.global(id)
    }

    pub(super) fn global(&mut self, id: GlobalId) -> Word {
        if self.globals.ids[id] == 0 {
            let (user, declaration) = (self.span, self.module.globals[id].span);
            self.span = if declaration.is_none() { user } else { declaration };
            self.globals.ids[id] = self.declare_global(id);
            self.span = user;
        }
        self.globals.ids[id]
    }

    fn declare_global(&mut self, id: GlobalId) -> Word {
        let module = self.module;
        let global = &module.globals[id];
        self.globals.declared += 1;
        if self.globals.declared > GLOBAL_VARIABLES {
            self.exceed(GLOBAL_VARIABLES, "global variables");
        }
        let form = form_of(module, id);
        let pointee = self.ty_in(global.ty, form);
        self.require_storage(global.ty, global.space, global.layout.is_some());
        let class = self.class_of(global.space, global.ty);
        let pointer = self.pointer_in_class(class, pointee);
        let initializer = self.initializer(global, pointee);
        let variable = self.fresh();
        let head = [pointer, variable, class as Word];
        self.declarations.push_parts(Spv::Variable, &head, initializer.as_slice());

        match global.name {
            None if form == Form::Global(id) => self.name_text(variable.into(), ""),
            name => self.name(variable, name),
        }
        self.describe_global(global, variable);
        self.decorate_precision(variable, global.ty, global.flags);
        match global.space {
            space if space.is_resource() => self.decorate_resource(variable, global),
            space if space.is_stage_io() => self.decorate_stage_variable(variable, global),
            Space::Workgroup if global.layout.is_some() => {
                self.require(Capability::WorkgroupMemoryExplicitLayoutKHR);
                self.decorate(variable, Decoration::Aliased, &[]);
            }
            _ => self.decorate_aliasing(variable, global.ty.pointer(global.space), global.memory),
        }
        variable
    }

    fn initializer(&mut self, global: &Global, pointee: Word) -> Option<Word> {
        let (value, constants) = (global.initializer?, &self.module.constants);
        let constant = self.module.as_const(value);
        if constant.is_some_and(|constant| constants.kind(constant) == ConstKind::Undefined) {
            return None;
        }
        let is_block = block_members(self.module, global).is_some();
        if global.space != Space::Workgroup && !is_block {
            return Some(self.prelude_value(value));
        }
        if !constant.is_some_and(|constant| constants.is_zero(constant)) {
            return Some(self.refuse("in Vulkan, shared variables and blocks can start only as zero"));
        }
        self.require_arithmetic(global.ty);
        let null = self.fresh();
        self.declarations.push(Spv::ConstantNull, &[pointee, null]);
        Some(null)
    }

    fn decorate_resource(&mut self, variable: Word, global: &Global) {
        if self.options.is_for_opengl {
            self.decorate_some(variable, Decoration::Location, global.io.location);
            self.decorate_some(variable, Decoration::Offset, global.offset);
        } else {
            self.decorate(variable, Decoration::DescriptorSet, &[global.set.unwrap_or(0)]);
        }
        self.decorate_some(variable, Decoration::Binding, global.binding);
        self.decorate_some(variable, Decoration::InputAttachmentIndex, global.attachment);
        if global.space == Space::Storage || self.is_storage_image(global.ty) {
            self.decorate_memory(variable.into(), global.memory);
        }
        let types = &self.module.types;
        if let Some((element, length)) = types.as_array(global.ty) {
            if length == Length::Runtime {
                self.require(Capability::RuntimeDescriptorArray);
            }
            if types.as_array(element).is_some() && !self.options.is_for_opengl {
                self.refuse("in Vulkan, an array of resources has only one dimension");
            }
        }
    }

    /// Whether it is a storage image, or an array of them.
    pub(super) fn is_storage_image(&self, ty: Type) -> bool {
        let types = &self.module.types;
        types.as_image(types.innermost(ty)).is_some_and(|image| image.storage && image.dim != Dim::Subpass)
    }

    pub(super) fn decorate_memory(&mut self, target: Target, memory: Memory) {
        if memory.is_empty() {
            return;
        }
        // Vulkan's memory model says the last two at each access instead.
        let is_glsl_model = !self.module.vulkan_memory_model;
        let decorations = [
            (memory.contains(Memory::READ_ONLY), Decoration::NonWritable),
            (memory.contains(Memory::WRITE_ONLY), Decoration::NonReadable),
            (memory.contains(Memory::RESTRICT), Decoration::Restrict),
            (is_glsl_model && memory.contains(Memory::VOLATILE), Decoration::Volatile),
            (is_glsl_model && memory.intersects(ANY_COHERENT | Memory::VOLATILE), Decoration::Coherent),
        ];
        for (_, decoration) in decorations.into_iter().filter(|&(applies, _)| applies) {
            self.decorate(target, decoration, &[]);
        }
    }

    /// A variable or parameter that holds buffer references must say whether they can alias others.
    pub(super) fn decorate_aliasing(&mut self, id: Word, ty: Type, memory: Memory) {
        let types = &self.module.types;
        if types.as_reference(types.innermost(ty.pointee())).is_some() {
            let decoration = match (ty.space().is_some(), memory.contains(Memory::RESTRICT)) {
                (true, true) => Decoration::RestrictPointer,
                (true, false) => Decoration::AliasedPointer,
                (false, true) => Decoration::Restrict,
                (false, false) => Decoration::Aliased,
            };
            self.decorate(id, decoration, &[]);
        }
    }

    fn decorate_stage_variable(&mut self, variable: Word, global: &Global) {
        let mut io = global.io;
        if matches!(io.builtin, Some(Builtin::TessLevelOuter | Builtin::TessLevelInner)) {
            io.flags |= IoFlags::PATCH;
        }
        let mut is_captured = io.feedback_offset.is_some();
        if let Some(members) = block_members(self.module, global) {
            // The members carry the rest. Locations are on the variable or on all of the members, never on both.
            io.flags &= IoFlags::PATCH | IoFlags::PER_VERTEX;
            io.location = io.location.filter(|_| members.iter().all(|member| member.io.location.is_none()));
            io.feedback_offset = None;
            io.feedback_buffer = io.feedback_buffer.or_else(|| members.iter().find_map(|it| it.io.feedback_buffer));
            is_captured = members.iter().any(|member| member.io.feedback_offset.is_some());
        }
        self.decorate_io(variable.into(), global.space, global.ty, io);
        if is_captured || io.feedback_stride.is_some() {
            self.require(Capability::TransformFeedback);
            self.decorate(variable, Decoration::XfbBuffer, &[io.feedback_buffer.unwrap_or(0)]);
            self.decorate_some(variable, Decoration::XfbStride, io.feedback_stride);
        }
        if !self.module.vulkan_memory_model && io.builtin.is_some_and(|builtin| self.is_volatile(builtin)) {
            self.decorate(variable, Decoration::Volatile, &[]);
        }
    }

    pub(super) fn decorate_stage_member(&mut self, target: Target, global: &Global, member: &Member) {
        let flags = member.io.flags | (global.io.flags - IoFlags::PER_VERTEX);
        let stream = member.io.stream.filter(|_| global.io.stream.is_none());
        let io = Io { flags, stream, ..member.io };
        // A per-vertex input is not interpolated, whatever it holds.
        let ty = if global.io.flags.contains(IoFlags::PER_VERTEX) { Type::F32 } else { member.ty };
        self.decorate_io(target, global.space, ty, io);
    }

    fn decorate_io(&mut self, target: Target, space: Space, ty: Type, io: Io) {
        if let Some(builtin) = io.builtin {
            self.decorate_builtin(target, builtin);
        } else {
            self.decorate_some(target, Decoration::Location, io.location);
            self.decorate_some(target, Decoration::Component, io.component);
            self.decorate_some(target, Decoration::Index, io.index);
        }
        if io.feedback_offset.is_some() {
            self.decorate_some(target, Decoration::Offset, io.feedback_offset);
        }
        if let Some(stream) = io.stream.filter(|&stream| stream != 0) {
            self.require(Capability::GeometryStreams);
            self.decorate(target, Decoration::Stream, &[stream]);
        }
        let mut flags = io.flags;
        match (self.entry.stage, space) {
            (Stage::Vertex, Space::Input) | (Stage::Fragment, Space::Output) => flags -= INTERPOLATION,
            (Stage::Fragment, _) if !flags.contains(IoFlags::PER_VERTEX) && !self.can_interpolate(ty) => {
                flags |= IoFlags::FLAT;
            }
            _ => {}
        }
        for flag in flags {
            let (decoration, capability) = match flag {
                IoFlags::FLAT => (Decoration::Flat, Capability::Shader),
                IoFlags::NO_PERSPECTIVE => (Decoration::NoPerspective, Capability::Shader),
                IoFlags::CENTROID => (Decoration::Centroid, Capability::Shader),
                IoFlags::SAMPLE => (Decoration::Sample, Capability::SampleRateShading),
                IoFlags::PATCH => (Decoration::Patch, Capability::Tessellation),
                IoFlags::PER_PRIMITIVE => (Decoration::PerPrimitiveEXT, Capability::MeshShadingEXT),
                IoFlags::PER_VERTEX => (Decoration::PerVertexKHR, Capability::FragmentBarycentricKHR),
                _ => (Decoration::Invariant, Capability::Shader),
            };
            self.require(capability);
            self.decorate(target, decoration, &[]);
        }
    }

    fn can_interpolate(&self, ty: Type) -> bool {
        let ty = self.module.types.innermost(ty);
        let is_exact = ty.component().is_some_and(|scalar| scalar.is_integer() || scalar == Scalar::F64);
        !is_exact && self.module.types.as_reference(ty).is_none()
    }
}
