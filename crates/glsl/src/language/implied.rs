//! What GLSL's constructs are in the IR's terms, where reading and writing must agree.

use shadewright_ir::{ImageOperands, Modes, Stage, scope, semantics};

use super::{Feature, Role};

/// The alignment of a buffer reference that states none.
pub(crate) const REFERENCE_ALIGN: u32 = 16;

/// OpenGL's `gl_MaxClipDistances`, `gl_MaxCullDistances` and `gl_MaxTextureCoords`.
pub(crate) const DISTANCES: u32 = 8;

/// OpenGL's `gl_MaxTransformFeedbackBuffers`.
pub(crate) const FEEDBACK_BUFFERS: u32 = 4;

/// What `memoryBarrier()` and `subgroupBarrier()` order.
pub(crate) const ALL_MEMORY: u32 = semantics::BUFFER | semantics::WORKGROUP | semantics::IMAGE;

/// The optional arguments of image functions, in the order of the IR's operands. A gradient is two.
pub(crate) const IMAGE_ROLES: [(Role, ImageOperands); 9] = [
    (Role::Compare, ImageOperands::COMPARE),
    (Role::Component, ImageOperands::COMPONENT),
    (Role::Bias, ImageOperands::BIAS),
    (Role::Lod, ImageOperands::LOD),
    (Role::Gradient, ImageOperands::GRADIENT),
    (Role::Offset, ImageOperands::OFFSET),
    (Role::Offsets, ImageOperands::OFFSETS),
    (Role::Sample, ImageOperands::SAMPLE),
    (Role::MinLod, ImageOperands::MIN_LOD),
];

/// The attributes of an entry point.
pub(crate) const ENTRY_ATTRIBUTES: [(&str, Feature, Modes); 2] = [
    ("subgroup_uniform_control_flow", Feature::UniformControlFlow, Modes::SUBGROUP_UNIFORM_CONTROL_FLOW),
    ("maximally_reconverges", Feature::MaximalReconvergence, Modes::MAXIMAL_RECONVERGENCE),
];

/// The scope and semantics of the memory that `barrier()` orders.
pub(crate) fn barrier_memory(stage: Stage, has_vulkan_memory_model: bool) -> (u32, u32) {
    match stage {
        Stage::TessControl if has_vulkan_memory_model => {
            (scope::WORKGROUP, semantics::OUTPUT | semantics::ACQUIRE_RELEASE)
        }
        Stage::TessControl => (scope::INVOCATION, 0),
        _ => (scope::WORKGROUP, semantics::WORKGROUP | semantics::ACQUIRE_RELEASE),
    }
}
