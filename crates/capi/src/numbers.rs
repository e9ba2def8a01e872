//! The numbers that the header gives to stages, kinds of resource, and the lack of a number.

use shadewright::{ResourceKind, Stage};

pub(crate) const NONE: u32 = u32::MAX;
pub(crate) const NO_RESOURCE: i32 = -1;

pub(crate) fn stage(stage: Stage) -> u32 {
    use Stage::*;
    let bits = [
        Vertex,
        TessControl,
        TessEvaluation,
        Geometry,
        Fragment,
        Compute,
        Task,
        Mesh,
        RayGeneration,
        AnyHit,
        ClosestHit,
        Miss,
        Intersection,
        Callable,
    ];
    bits.iter().position(|&known| known == stage).map_or(0, |bit| 1 << bit)
}

pub(crate) fn resource_kind(kind: ResourceKind) -> i32 {
    use ResourceKind::*;
    match kind {
        Sampler => 0,
        CombinedImageSampler => 1,
        SampledImage => 2,
        StorageImage => 3,
        UniformTexelBuffer => 4,
        StorageTexelBuffer => 5,
        UniformBuffer => 6,
        StorageBuffer => 7,
        InputAttachment => 10,
        AccelerationStructure => 1_000_150_000,
        PushConstants => -2,
        ShaderRecord => -3,
        PlainUniform => -4,
        AtomicCounter => -5,
        _ => NO_RESOURCE,
    }
}

pub(crate) fn stated(number: u32) -> Option<u32> {
    (number != NONE).then_some(number)
}
