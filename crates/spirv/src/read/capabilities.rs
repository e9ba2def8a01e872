//! The capabilities that a module may declare.

use spirv::{Capability, Word};

use crate::binary::Outcome;

pub(super) fn check(number: Word) -> Outcome<Capability> {
    let Some(capability) = Capability::from_u32(number) else { fail!("the capability {number} is not known") };
    ensure!(SUPPORTED.contains(&capability), "the capability `{capability:?}` is not supported");
    Ok(capability)
}

macro_rules! capabilities {
    ($($name:ident)*) => { &[$(Capability::$name),*] };
}

/// Producers declare a few of these without using them, such as those of variable pointers. There the instruction that
/// the IR cannot say is refused.
const SUPPORTED: &[Capability] = capabilities! {
    Shader Matrix Geometry Tessellation Linkage Float16 Float64 Int8 Int16 Int64 Int64Atomics AtomicStorage
    AtomicStorageOps TessellationPointSize GeometryPointSize ImageGatherExtended StorageImageMultisample ClipDistance
    CullDistance UniformBufferArrayDynamicIndexing SampledImageArrayDynamicIndexing StorageBufferArrayDynamicIndexing
    StorageImageArrayDynamicIndexing ImageCubeArray SampleRateShading ImageRect SampledRect InputAttachment
    SparseResidency MinLod Sampled1D Image1D SampledCubeArray SampledBuffer ImageBuffer ImageMSArray
    StorageImageExtendedFormats ImageQuery DerivativeControl InterpolationFunction TransformFeedback GeometryStreams
    StorageImageReadWithoutFormat StorageImageWriteWithoutFormat MultiViewport ShaderLayer ShaderViewportIndex
    ShaderViewportIndexLayerEXT UniformDecoration DrawParameters DeviceGroup MultiView
    GroupNonUniform GroupNonUniformVote GroupNonUniformArithmetic GroupNonUniformBallot GroupNonUniformShuffle
    GroupNonUniformShuffleRelative GroupNonUniformClustered GroupNonUniformQuad GroupNonUniformRotateKHR QuadControlKHR
    SubgroupBallotKHR SubgroupVoteKHR
    StorageBuffer16BitAccess UniformAndStorageBuffer16BitAccess StoragePushConstant16 StorageInputOutput16
    StorageBuffer8BitAccess UniformAndStorageBuffer8BitAccess StoragePushConstant8 WorkgroupMemoryExplicitLayoutKHR
    WorkgroupMemoryExplicitLayout8BitAccessKHR WorkgroupMemoryExplicitLayout16BitAccessKHR
    VariablePointers VariablePointersStorageBuffer PhysicalStorageBufferAddresses VulkanMemoryModel
    VulkanMemoryModelDeviceScope
    ShaderNonUniform RuntimeDescriptorArray InputAttachmentArrayDynamicIndexing UniformTexelBufferArrayDynamicIndexing
    StorageTexelBufferArrayDynamicIndexing UniformBufferArrayNonUniformIndexing SampledImageArrayNonUniformIndexing
    StorageBufferArrayNonUniformIndexing StorageImageArrayNonUniformIndexing InputAttachmentArrayNonUniformIndexing
    UniformTexelBufferArrayNonUniformIndexing StorageTexelBufferArrayNonUniformIndexing
    SampleMaskPostDepthCoverage StencilExportEXT FragmentShadingRateKHR FragmentDensityEXT FragmentFullyCoveredEXT FragmentBarycentricKHR
    FragmentShaderPixelInterlockEXT FragmentShaderSampleInterlockEXT FragmentShaderShadingRateInterlockEXT
    DemoteToHelperInvocation ComputeDerivativeGroupQuadsKHR ComputeDerivativeGroupLinearKHR MeshShadingEXT
    RayTracingKHR RayQueryKHR RayCullMaskKHR RayTraversalPrimitiveCullingKHR RayTracingPositionFetchKHR
    RayQueryPositionFetchKHR Int64ImageEXT AtomicFloat16AddEXT AtomicFloat32AddEXT AtomicFloat64AddEXT
    AtomicFloat16MinMaxEXT AtomicFloat32MinMaxEXT AtomicFloat64MinMaxEXT ShaderClockKHR ExpectAssumeKHR
    DotProduct DotProductInputAll DotProductInput4x8Bit DotProductInput4x8BitPacked ReplicatedCompositesEXT
};
