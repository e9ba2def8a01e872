//! Capabilities, extensions and instruction sets: which are in use, and what each needs of the version.

use shadewright_base::Diagnostic;
use smallvec::SmallVec;
use spirv::{Capability, Op as Spv, Word};

use super::Writer;
use super::section::Section;
use crate::Version;

/// In place of the minor version that took an extension in: none has.
pub(super) const NEVER: u8 = u8::MAX;

/// All are listed in order of first use, and are few.
#[derive(Default)]
pub(super) struct Features {
    /// As numbers, since a shader may name one that the compiler does not know.
    capabilities: SmallVec<[Word; 16]>,
    pub(super) extensions: Vec<String>,
    imports: SmallVec<[(String, Word); 2]>,
}

impl Features {
    pub(super) fn has(&self, capability: Capability) -> bool {
        self.capabilities.contains(&(capability as Word))
    }

    pub(super) fn add_capability(&mut self, number: Word) {
        if !self.capabilities.contains(&number) {
            self.capabilities.push(number);
        }
    }

    pub(super) fn add_extension(&mut self, name: &str) {
        if !self.extensions.iter().any(|known| known == name) {
            self.extensions.push(name.into());
        }
    }

    pub(super) fn capability_names(&self) -> Vec<String> {
        let name = |&number: &Word| Capability::from_u32(number).map_or(number.to_string(), |it| format!("{it:?}"));
        self.capabilities.iter().map(name).collect()
    }

    pub(super) fn write(&self, section: &mut Section) {
        for &capability in &self.capabilities {
            section.push(Spv::Capability, &[capability]);
        }
        for extension in &self.extensions {
            section.push_text(Spv::Extension, &[], extension, &[]);
        }
    }
}

impl Writer<'_> {
    pub(super) fn require(&mut self, capability: Capability) {
        if self.features.has(capability) {
            return;
        }
        self.features.capabilities.push(capability as Word);
        if let Some((extension, core_since)) = extension_of(capability) {
            self.require_extension(extension, core_since);
        }
        if let Some((minor, what)) = least_version(capability) {
            self.require_version(minor, what);
        }
    }

    pub(super) fn require_extension(&mut self, extension: &'static str, core_since: u8) {
        if !self.is_at_least(core_since) {
            self.features.add_extension(extension);
        }
    }

    /// Refuses `what` if the version is below 1.`minor`.
    pub(super) fn require_version(&mut self, minor: u8, what: &str) {
        if !self.is_at_least(minor) {
            let message = format!("{what} needs SPIR-V 1.{minor}, but the target is 1.{}", self.options.version.1);
            let help = format!("target `vulkan{}` or later", Version(1, minor).first_vulkan());
            self.report(Diagnostic::error(self.span, message).help(help));
        }
    }

    /// The id of an extended instruction set.
    pub(super) fn import(&mut self, name: &str) -> Word {
        if let Some(&(_, id)) = self.features.imports.iter().find(|(known, _)| *known == name) {
            return id;
        }
        let id = self.fresh();
        self.imports.push_text(Spv::ExtInstImport, &[id], name, &[]);
        self.features.imports.push((name.into(), id));
        id
    }
}

/// The extension that brings a capability, and the minor version that took it in.
fn extension_of(capability: Capability) -> Option<(&'static str, u8)> {
    use Capability::*;
    Some(match capability {
        DrawParameters => ("SPV_KHR_shader_draw_parameters", 3),
        DeviceGroup => ("SPV_KHR_device_group", 3),
        MultiView => ("SPV_KHR_multiview", 3),
        StorageBuffer16BitAccess
        | UniformAndStorageBuffer16BitAccess
        | StoragePushConstant16
        | StorageInputOutput16 => ("SPV_KHR_16bit_storage", 3),
        StorageBuffer8BitAccess | UniformAndStorageBuffer8BitAccess | StoragePushConstant8 => {
            ("SPV_KHR_8bit_storage", 5)
        }
        ShaderNonUniform
        | RuntimeDescriptorArray
        | InputAttachmentArrayDynamicIndexing
        | UniformTexelBufferArrayDynamicIndexing
        | StorageTexelBufferArrayDynamicIndexing
        | UniformBufferArrayNonUniformIndexing
        | SampledImageArrayNonUniformIndexing
        | StorageBufferArrayNonUniformIndexing
        | StorageImageArrayNonUniformIndexing
        | InputAttachmentArrayNonUniformIndexing
        | UniformTexelBufferArrayNonUniformIndexing
        | StorageTexelBufferArrayNonUniformIndexing => ("SPV_EXT_descriptor_indexing", 5),
        VulkanMemoryModel | VulkanMemoryModelDeviceScope => ("SPV_KHR_vulkan_memory_model", 5),
        PhysicalStorageBufferAddresses => ("SPV_KHR_physical_storage_buffer", 5),
        DotProduct => ("SPV_KHR_integer_dot_product", 6),
        DemoteToHelperInvocation => ("SPV_EXT_demote_to_helper_invocation", 6),
        _ => return Some((standalone_extension_of(capability)?, NEVER)),
    })
}

fn standalone_extension_of(capability: Capability) -> Option<&'static str> {
    use Capability::*;
    Some(match capability {
        SubgroupBallotKHR => "SPV_KHR_shader_ballot",
        AtomicStorageOps => "SPV_KHR_shader_atomic_counter_ops",
        SubgroupVoteKHR => "SPV_KHR_subgroup_vote",
        GroupNonUniformRotateKHR => "SPV_KHR_subgroup_rotate",
        QuadControlKHR => "SPV_KHR_quad_control",
        ShaderViewportIndexLayerEXT => "SPV_EXT_shader_viewport_index_layer",
        StencilExportEXT => "SPV_EXT_shader_stencil_export",
        SampleMaskPostDepthCoverage => "SPV_KHR_post_depth_coverage",
        FragmentShadingRateKHR => "SPV_KHR_fragment_shading_rate",
        FragmentDensityEXT => "SPV_EXT_fragment_invocation_density",
        FragmentFullyCoveredEXT => "SPV_EXT_fragment_fully_covered",
        FragmentBarycentricKHR => "SPV_KHR_fragment_shader_barycentric",
        FragmentShaderPixelInterlockEXT | FragmentShaderSampleInterlockEXT | FragmentShaderShadingRateInterlockEXT => {
            "SPV_EXT_fragment_shader_interlock"
        }
        ComputeDerivativeGroupQuadsKHR | ComputeDerivativeGroupLinearKHR => "SPV_KHR_compute_shader_derivatives",
        WorkgroupMemoryExplicitLayoutKHR => "SPV_KHR_workgroup_memory_explicit_layout",
        MeshShadingEXT => "SPV_EXT_mesh_shader",
        RayTracingKHR => "SPV_KHR_ray_tracing",
        RayQueryKHR => "SPV_KHR_ray_query",
        RayCullMaskKHR => "SPV_KHR_ray_cull_mask",
        RayTracingPositionFetchKHR | RayQueryPositionFetchKHR => "SPV_KHR_ray_tracing_position_fetch",
        Int64ImageEXT => "SPV_EXT_shader_image_int64",
        ImageGatherBiasLodAMD => "SPV_AMD_texture_gather_bias_lod",
        ImageReadWriteLodAMD => "SPV_AMD_shader_image_load_store_lod",
        AtomicFloat32AddEXT | AtomicFloat64AddEXT => "SPV_EXT_shader_atomic_float_add",
        AtomicFloat16AddEXT => "SPV_EXT_shader_atomic_float16_add",
        AtomicFloat16MinMaxEXT | AtomicFloat32MinMaxEXT | AtomicFloat64MinMaxEXT => {
            "SPV_EXT_shader_atomic_float_min_max"
        }
        ShaderClockKHR => "SPV_KHR_shader_clock",
        ExpectAssumeKHR => "SPV_KHR_expect_assume",
        _ => return None,
    })
}

/// The minor version below which no extension helps, and what the user would call the feature.
fn least_version(capability: Capability) -> Option<(u8, &'static str)> {
    use Capability::*;
    Some(match capability {
        GroupNonUniform => (3, "this subgroup feature"),
        QuadControlKHR => (3, "quad control"),
        VulkanMemoryModel => (3, "the Vulkan memory model"),
        WorkgroupMemoryExplicitLayoutKHR => (4, "a block of shared memory"),
        MeshShadingEXT => (4, "mesh shading"),
        RayTracingKHR => (4, "ray tracing"),
        _ => return None,
    })
}
