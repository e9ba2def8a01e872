//! Module variables: resources, stage inputs and outputs, and private and shared memory.

use shadewright_base::{Span, Symbol, define_id};

use crate::keywords::keywords;
use crate::{Flags, LayoutId, Stage, Type, Types, Value};

define_id!(pub GlobalId);

keywords! {
    pub enum Space {
        Function = "function",
        Private = "private",
        Workgroup = "workgroup",
        Input = "input",
        Output = "output",
        Uniform = "uniform",
        Storage = "storage",
        PushConstant = "push_constant",
        /// Images, samplers and acceleration structures; and OpenGL's atomic counters and loose uniforms, whose structs
        /// may hold handles.
        Handle = "handle",
        /// What a buffer reference points into.
        Physical = "physical",
        /// A texel, for an atomic operation.
        Texel = "texel",
        RayPayload = "ray_payload",
        IncomingRayPayload = "incoming_ray_payload",
        HitAttribute = "hit_attribute",
        CallableData = "callable_data",
        IncomingCallableData = "incoming_callable_data",
        ShaderRecord = "shader_record",
        TaskPayload = "task_payload",
    }
}

impl Space {
    /// Whether its variables are bound by set and binding.
    pub fn is_resource(self) -> bool {
        matches!(self, Self::Uniform | Self::Storage | Self::Handle)
    }

    pub fn is_stage_io(self) -> bool {
        matches!(self, Self::Input | Self::Output)
    }

    /// Whether the host sees its bytes, so that its variables must have a layout.
    pub fn is_buffer(self) -> bool {
        matches!(self, Self::Uniform | Self::Storage | Self::PushConstant | Self::Physical | Self::ShaderRecord)
    }

    /// Whether a shader uses at most one variable in it.
    pub fn is_single(self) -> bool {
        use Space::*;
        matches!(
            self,
            PushConstant | TaskPayload | HitAttribute | IncomingRayPayload | IncomingCallableData | ShaderRecord
        )
    }

    pub fn is_read_only(self) -> bool {
        matches!(self, Self::Input | Self::Uniform | Self::PushConstant | Self::Handle | Self::ShaderRecord)
    }
}

#[derive(Clone, Debug)]
pub struct Global {
    /// A block without an instance name has none; hosts know it by its struct's name.
    pub name: Option<Symbol>,
    pub span: Span,
    /// The type of its contents. As an operand, a global is a pointer to this.
    pub ty: Type,
    pub space: Space,
    pub flags: Flags,
    pub memory: Memory,
    /// A constant, or an instruction of the prelude.
    pub initializer: Option<Value>,
    /// The layout of the block, below any arrays of descriptors. Workgroup blocks that have one all alias.
    pub layout: Option<LayoutId>,
    /// How OpenGL's driver is asked to lay the block out. `layout` is then std140's.
    pub packing: Option<Packing>,
    pub set: Option<u32>,
    pub binding: Option<u32>,
    /// Where an atomic counter lies in the buffer at its binding, in bytes.
    pub offset: Option<u32>,
    /// A subpass input's attachment index.
    pub attachment: Option<u32>,
    /// Of a combined sampler.
    pub sampler: SplitSampler,
    /// Of a stage variable. Ray payloads, callable data and loose uniforms have a location too.
    pub io: Io,
    pub ancestry: Ancestry,
}

impl Global {
    pub fn new(name: Option<Symbol>, span: Span, ty: Type, space: Space) -> Self {
        let (flags, memory, io, initializer, layout, packing, set, binding, offset, attachment) = Default::default();
        Self {
            name,
            span,
            ty,
            space,
            flags,
            memory,
            initializer,
            layout,
            packing,
            set,
            binding,
            offset,
            attachment,
            sampler: SplitSampler::default(),
            io,
            ancestry: Ancestry::default(),
        }
    }

    /// Whether it is a uniform of OpenGL's outside all blocks, other than a handle or an array of them.
    pub fn is_loose_uniform(&self, types: &Types) -> bool {
        let inner = types.innermost(self.ty);
        self.space == Space::Handle && (!types.is_opaque(inner) || types.as_struct(inner).is_some())
    }
}

/// The declaration that a variable comes from, by the ids of the module as it was read. Reflection and linking stamp
/// it, and passes hand it on to the variables that they make. The text form does not hold it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Ancestry {
    /// `None` for what stands for no one declaration.
    pub global: Option<GlobalId>,
    /// Tells apart the variables that one declaration became: a block's member, or the element of `sampler`.
    pub part: Option<u32>,
    /// The sampler that a texture was combined with.
    pub sampler: Option<GlobalId>,
}

impl Ancestry {
    pub fn with_part(self, part: usize) -> Self {
        Self { part: Some(part as u32), ..self }
    }
}

/// What the host has chosen for the combined sampler that some targets make of a texture and a sampler.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CombinedSampler {
    pub texture: GlobalId,
    pub sampler: GlobalId,
    pub name: Option<Symbol>,
    pub binding: Option<u32>,
}

/// What the host has chosen for the sampler that some targets split off a combined one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SplitSampler {
    pub name: Option<Symbol>,
    pub set: Option<u32>,
    pub binding: Option<u32>,
}

keywords! {
    pub enum Packing {
        Shared = "shared",
        Packed = "packed",
    }
}

bitflags::bitflags! {
    /// How a buffer, member or image may be accessed, and who sees its writes.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Memory: u16 {
        const READ_ONLY = 1 << 0;
        const WRITE_ONLY = 1 << 1;
        const VOLATILE = 1 << 2;
        const RESTRICT = 1 << 3;
        const COHERENT = 1 << 4;
        const DEVICE_COHERENT = 1 << 5;
        const QUEUE_FAMILY_COHERENT = 1 << 6;
        const WORKGROUP_COHERENT = 1 << 7;
        const SUBGROUP_COHERENT = 1 << 8;
        const SHADER_CALL_COHERENT = 1 << 9;
        const NON_PRIVATE = 1 << 10;
    }
}

/// How a variable, or a member of a block, passes between stages. What a block's variable says holds for all members.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Io {
    pub builtin: Option<Builtin>,
    /// The semantic that HLSL gave it, with its index.
    pub semantic: Option<Symbol>,
    pub flags: IoFlags,
    pub location: Option<u32>,
    pub component: Option<u32>,
    /// Which input of dual-source blending a fragment output is.
    pub index: Option<u32>,
    pub stream: Option<u32>,
    pub feedback_buffer: Option<u32>,
    /// Transform feedback captures what has an offset.
    pub feedback_offset: Option<u32>,
    /// The stride of `feedback_buffer`, on the variable. The `interface` crate fills it in.
    pub feedback_stride: Option<u32>,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct IoFlags: u16 {
        const FLAT = 1 << 0;
        const NO_PERSPECTIVE = 1 << 1;
        const CENTROID = 1 << 2;
        const SAMPLE = 1 << 3;
        const PATCH = 1 << 4;
        const INVARIANT = 1 << 5;
        const PER_PRIMITIVE = 1 << 6;
        /// A fragment input that is not interpolated, but is an array of the primitive's vertices.
        const PER_VERTEX = 1 << 7;
    }
}

keywords! {
    /// The meanings, and where they differ the types, are Vulkan's.
    pub enum Builtin {
        Position = "position", PointSize = "point_size", ClipDistance = "clip_distance", CullDistance = "cull_distance",
        VertexIndex = "vertex_index", InstanceIndex = "instance_index", BaseVertex = "base_vertex",
        BaseInstance = "base_instance", DrawIndex = "draw_index", DeviceIndex = "device_index", ViewIndex = "view_index",
        PrimitiveId = "primitive_id", InvocationId = "invocation_id", Layer = "layer", ViewportIndex = "viewport_index",
        TessLevelOuter = "tess_level_outer", TessLevelInner = "tess_level_inner", TessCoord = "tess_coord",
        PatchVertices = "patch_vertices",
        FragCoord = "frag_coord", PointCoord = "point_coord", FrontFacing = "front_facing", SampleId = "sample_id",
        SamplePosition = "sample_position", SampleMask = "sample_mask", FragDepth = "frag_depth",
        HelperInvocation = "helper_invocation", FragStencilRef = "frag_stencil_ref", ShadingRate = "shading_rate",
        PrimitiveShadingRate = "primitive_shading_rate", FragSize = "frag_size",
        FragInvocationCount = "frag_invocation_count", BaryCoord = "bary_coord",
        BaryCoordNoPerspective = "bary_coord_no_perspective", FullyCovered = "fully_covered",
        NumWorkgroups = "num_workgroups", WorkgroupId = "workgroup_id", LocalInvocationId = "local_invocation_id",
        GlobalInvocationId = "global_invocation_id", LocalInvocationIndex = "local_invocation_index",
        SubgroupSize = "subgroup_size", SubgroupInvocationId = "subgroup_invocation_id", NumSubgroups = "num_subgroups",
        SubgroupId = "subgroup_id", SubgroupEqMask = "subgroup_eq_mask", SubgroupGeMask = "subgroup_ge_mask",
        SubgroupGtMask = "subgroup_gt_mask", SubgroupLeMask = "subgroup_le_mask", SubgroupLtMask = "subgroup_lt_mask",
        PrimitivePointIndices = "primitive_point_indices", PrimitiveLineIndices = "primitive_line_indices",
        PrimitiveTriangleIndices = "primitive_triangle_indices", CullPrimitive = "cull_primitive",
        LaunchId = "launch_id", LaunchSize = "launch_size", InstanceId = "instance_id",
        InstanceCustomIndex = "instance_custom_index", GeometryIndex = "geometry_index",
        WorldRayOrigin = "world_ray_origin", WorldRayDirection = "world_ray_direction",
        ObjectRayOrigin = "object_ray_origin", ObjectRayDirection = "object_ray_direction", RayTMin = "ray_t_min",
        RayTMax = "ray_t_max", IncomingRayFlags = "incoming_ray_flags", HitKind = "hit_kind",
        ObjectToWorld = "object_to_world", WorldToObject = "world_to_object", CullMask = "cull_mask",
        HitTriangleVertexPositions = "hit_triangle_vertex_positions",
        /// OpenGL's `gl_VertexID`.
        VertexId = "vertex_id",
        /// OpenGL's `gl_InstanceID`, which counts from zero whatever the base instance is.
        InstanceNumber = "instance_number",
        /// OpenGL's output to every colour attachment.
        FragColor = "frag_color",
        /// OpenGL's array of outputs, one for each colour attachment.
        FragData = "frag_data",
        /// Fixed-function state and the like, known by its name: a stage variable, a member of one, or a loose uniform.
        Legacy = "legacy",
    }
}

impl Builtin {
    /// Whether a stage that handles several vertices or primitives has one of it for each.
    pub fn is_repeated_in(self, stage: Stage) -> bool {
        matches!(self, Self::Position | Self::PointSize | Self::ClipDistance | Self::CullDistance)
            || (stage == Stage::Mesh && self.is_of_primitive())
    }

    /// Whether a mesh shader gives it for each primitive.
    pub fn is_of_primitive(self) -> bool {
        matches!(
            self,
            Self::PrimitiveId | Self::Layer | Self::ViewportIndex | Self::CullPrimitive | Self::PrimitiveShadingRate
        )
    }
}
