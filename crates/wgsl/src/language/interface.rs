//! Extensions, and the built-in values that entry points take and give.

use shadewright_ir::{Builtin, Scalar, Stage, Type};

use super::words;

bitflags::bitflags! {
    /// What `enable` can turn on.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Extensions: u8 {
        const F16 = 1 << 0;
        const CLIP_DISTANCES = 1 << 1;
        const DUAL_SOURCE_BLENDING = 1 << 2;
        const SUBGROUPS = 1 << 3;
        const PRIMITIVE_INDEX = 1 << 4;
        const SUBGROUP_SIZE_CONTROL = 1 << 5;
    }
}

impl Extensions {
    /// An extension, with those that it implies.
    pub(crate) fn named(name: &str) -> Option<Self> {
        let found = Self::all().iter().find(|extension| extension.word() == name)?;
        Some(if found == Self::SUBGROUP_SIZE_CONTROL { found | Self::SUBGROUPS } else { found })
    }

    /// The name of a single extension.
    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::F16 => "f16",
            Self::CLIP_DISTANCES => "clip_distances",
            Self::DUAL_SOURCE_BLENDING => "dual_source_blending",
            Self::SUBGROUPS => "subgroups",
            Self::PRIMITIVE_INDEX => "primitive_index",
            _ => "subgroup_size_control",
        }
    }
}

words! {
    /// What `requires` can name, in the order of the alphabet. All are always available.
    enum LanguageExtension {
        BufferView = "buffer_view",
        FragmentDepth = "fragment_depth",
        ImmediateAddressSpace = "immediate_address_space",
        LinearIndexing = "linear_indexing",
        Packed4x8IntegerDotProduct = "packed_4x8_integer_dot_product",
        PointerCompositeAccess = "pointer_composite_access",
        ReadonlyAndReadwriteStorageTextures = "readonly_and_readwrite_storage_textures",
        SubgroupId = "subgroup_id",
        SubgroupUniformity = "subgroup_uniformity",
        TextureAndSamplerLet = "texture_and_sampler_let",
        TextureFormatsTier1 = "texture_formats_tier1",
        UniformBufferStandardLayout = "uniform_buffer_standard_layout",
        UnrestrictedPointerParameters = "unrestricted_pointer_parameters",
    }
}

words! {
    /// What `@builtin` can name.
    enum BuiltinValue {
        VertexIndex = "vertex_index", InstanceIndex = "instance_index", ClipDistances = "clip_distances",
        Position = "position", FrontFacing = "front_facing", FragDepth = "frag_depth",
        PrimitiveIndex = "primitive_index", SampleIndex = "sample_index", SampleMask = "sample_mask",
        LocalInvocationId = "local_invocation_id", LocalInvocationIndex = "local_invocation_index",
        GlobalInvocationId = "global_invocation_id", GlobalInvocationIndex = "global_invocation_index",
        WorkgroupId = "workgroup_id", WorkgroupIndex = "workgroup_index", NumWorkgroups = "num_workgroups",
        SubgroupInvocationId = "subgroup_invocation_id", SubgroupSize = "subgroup_size", SubgroupId = "subgroup_id",
        NumSubgroups = "num_subgroups",
    }
}

impl BuiltinValue {
    /// Its type or, for `clip_distances`, that of its elements.
    pub(crate) fn ty(self) -> Type {
        match self {
            Self::Position => Type::vector(Scalar::F32, 4),
            Self::FrontFacing => Type::BOOL,
            Self::FragDepth | Self::ClipDistances => Type::F32,
            Self::LocalInvocationId | Self::GlobalInvocationId | Self::WorkgroupId | Self::NumWorkgroups => {
                Type::vector(Scalar::U32, 3)
            }
            _ => Type::U32,
        }
    }

    pub(crate) fn is_input_of(self, stage: Stage) -> bool {
        match self {
            Self::ClipDistances | Self::FragDepth => false,
            Self::VertexIndex | Self::InstanceIndex => stage == Stage::Vertex,
            Self::Position | Self::FrontFacing | Self::PrimitiveIndex | Self::SampleIndex | Self::SampleMask => {
                stage == Stage::Fragment
            }
            Self::SubgroupInvocationId | Self::SubgroupSize => stage != Stage::Vertex,
            _ => stage == Stage::Compute,
        }
    }

    pub(crate) fn is_output_of(self, stage: Stage) -> bool {
        match self {
            Self::Position | Self::ClipDistances => stage == Stage::Vertex,
            Self::FragDepth | Self::SampleMask => stage == Stage::Fragment,
            _ => false,
        }
    }

    pub(crate) fn needs(self) -> Extensions {
        match self {
            Self::ClipDistances => Extensions::CLIP_DISTANCES,
            Self::PrimitiveIndex => Extensions::PRIMITIVE_INDEX,
            Self::SubgroupInvocationId | Self::SubgroupSize | Self::SubgroupId | Self::NumSubgroups => {
                Extensions::SUBGROUPS
            }
            _ => Extensions::empty(),
        }
    }

    /// The IR's built-in or, for the two linear indices, the one that they are worked out from.
    pub(crate) fn in_ir(self, stage: Stage) -> Builtin {
        match self {
            Self::VertexIndex => Builtin::VertexIndex,
            Self::InstanceIndex => Builtin::InstanceIndex,
            Self::ClipDistances => Builtin::ClipDistance,
            Self::Position if stage == Stage::Fragment => Builtin::FragCoord,
            Self::Position => Builtin::Position,
            Self::FrontFacing => Builtin::FrontFacing,
            Self::FragDepth => Builtin::FragDepth,
            Self::PrimitiveIndex => Builtin::PrimitiveId,
            Self::SampleIndex => Builtin::SampleId,
            Self::SampleMask => Builtin::SampleMask,
            Self::LocalInvocationId => Builtin::LocalInvocationId,
            Self::LocalInvocationIndex => Builtin::LocalInvocationIndex,
            Self::GlobalInvocationId | Self::GlobalInvocationIndex => Builtin::GlobalInvocationId,
            Self::WorkgroupId | Self::WorkgroupIndex => Builtin::WorkgroupId,
            Self::NumWorkgroups => Builtin::NumWorkgroups,
            Self::SubgroupInvocationId => Builtin::SubgroupInvocationId,
            Self::SubgroupSize => Builtin::SubgroupSize,
            Self::SubgroupId => Builtin::SubgroupId,
            Self::NumSubgroups => Builtin::NumSubgroups,
        }
    }
}
