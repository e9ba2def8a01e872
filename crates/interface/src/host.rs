//! The APIs that run shaders, and how each sorts and numbers its resources.

use shadewright_ir::{Dim, Global, Language, Memory, Module, Space, TypeKind};

/// Who is given the output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Host {
    Vulkan,
    WebGpu,
    /// With whether what is only read takes `t` registers, as it always does in a source in HLSL.
    Direct3D {
        read_only_views: bool,
    },
    /// With GLSL, in which things go by their names.
    OpenGl,
    OpenGlSpirV,
}

impl Host {
    pub fn is_opengl(self) -> bool {
        matches!(self, Self::OpenGl | Self::OpenGlSpirV)
    }

    /// The range of numbers that a resource's binding is in: for Direct3D, the letter of its register. Resources of
    /// different classes may have the same binding.
    pub fn class(self, module: &Module, global: &Global) -> char {
        use Descriptor::*;
        let is_read_only_view = |on: bool| {
            (on || matches!(module.language, Language::Hlsl(_))) && memory(module, global).contains(Memory::READ_ONLY)
        };
        match (self, Descriptor::of(module, global)) {
            (Self::Vulkan | Self::WebGpu, _) | (_, None) => ' ',
            (_, Some(UniformBuffer | PushConstants)) => 'b',
            (_, Some(Sampler)) => 's',
            (Self::Direct3D { read_only_views }, Some(StorageBuffer | StorageImage | StorageTexelBuffer)) => {
                if is_read_only_view(read_only_views) {
                    't'
                } else {
                    'u'
                }
            }
            (_, Some(StorageBuffer)) => 'u',
            (_, Some(StorageImage | StorageTexelBuffer)) => 'i',
            _ => 't',
        }
    }
}

/// What a resource is. All but push constants and shader records are Vulkan's types of descriptor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Descriptor {
    UniformBuffer,
    StorageBuffer,
    PushConstants,
    ShaderRecord,
    CombinedImageSampler,
    SampledImage,
    StorageImage,
    UniformTexelBuffer,
    StorageTexelBuffer,
    InputAttachment,
    AccelerationStructure,
    Sampler,
}

impl Descriptor {
    /// Of an array, that of its elements. OpenGL's loose uniforms and atomic counters have none.
    pub fn of(module: &Module, global: &Global) -> Option<Self> {
        Some(match (global.space, module.types.kind(module.types.innermost(global.ty))) {
            (Space::Uniform, _) => Self::UniformBuffer,
            (Space::Storage, _) => Self::StorageBuffer,
            (Space::PushConstant, _) => Self::PushConstants,
            (Space::ShaderRecord, _) => Self::ShaderRecord,
            (Space::Handle, TypeKind::Sampler { .. }) => Self::Sampler,
            (Space::Handle, TypeKind::AccelerationStructure) => Self::AccelerationStructure,
            (Space::Handle, TypeKind::SampledImage(image)) if image.dim != Dim::Buffer => Self::CombinedImageSampler,
            (Space::Handle, TypeKind::Image(image) | TypeKind::SampledImage(image)) => match (image.dim, image.storage)
            {
                (Dim::Subpass, _) => Self::InputAttachment,
                (Dim::Buffer, true) => Self::StorageTexelBuffer,
                (Dim::Buffer, false) => Self::UniformTexelBuffer,
                (_, true) => Self::StorageImage,
                (_, false) => Self::SampledImage,
            },
            _ => return None,
        })
    }
}

/// What a resource declares of its memory, itself or on every member of its block.
pub fn memory(module: &Module, global: &Global) -> Memory {
    let inner = module.types.innermost(global.ty);
    let members = module.types.as_struct(inner).into_iter().flat_map(|id| &module.types.structs[id].members);
    global.memory | members.map(|member| member.memory).reduce(Memory::intersection).unwrap_or_default()
}
