//! Runs a compute shader on the first Vulkan 1.2 device.
//!
//! The loader is opened at run time: the file that `SHADEWRIGHT_VULKAN_LOADER` names, or else the system's.

#![expect(unsafe_code, reason = "Vulkan is a C API, and running a shader is the only proof of what it computes")]

use std::sync::{LazyLock, Mutex, PoisonError};

use ash::prelude::VkResult;
use ash::vk;

/// The contents of a buffer, as 32-bit words.
#[derive(Clone, Debug)]
pub enum Buffer {
    Uniform(Vec<u32>),
    Storage(Vec<u32>),
}

/// What a shader's `main` is run with, in one workgroup.
#[derive(Clone, Debug, Default)]
pub struct Dispatch {
    /// Bound in set 0, from binding 0 on.
    pub buffers: Vec<Buffer>,
    pub push_constants: Vec<u32>,
    /// The id and the bits of each specialization constant that is set.
    pub specialization: Vec<(u32, u32)>,
}

/// Validates a module, runs it, and returns what each buffer then holds. With no driver, it says so and returns `None`.
#[track_caller]
pub fn run(words: &[u32], dispatch: &Dispatch) -> Option<Vec<Vec<u32>>> {
    run_in("vulkan1.2 --scalar-block-layout", words, dispatch)
}

/// As [`run`], with another `env` for [`validate`](crate::validate).
#[track_caller]
pub fn run_in(env: &str, words: &[u32], dispatch: &Dispatch) -> Option<Vec<Vec<u32>>> {
    /// Opened once, since a driver is slow to start. The lock guards its queue.
    static GPU: LazyLock<Option<Mutex<Gpu>>> = LazyLock::new(|| Gpu::open().map(Mutex::new));

    crate::validate(words, env);
    let Some(gpu) = &*GPU else {
        crate::skip_or_fail("a Vulkan 1.2 driver");
        return None;
    };
    let gpu = gpu.lock().unwrap_or_else(PoisonError::into_inner);
    Some(Job::new(&gpu).run(words, dispatch).expect("the driver refused the work"))
}

struct Gpu {
    device: ash::Device,
    queue_family: u32,
    memory: vk::PhysicalDeviceMemoryProperties,
    /// Keeps the loader in memory.
    _entry: ash::Entry,
}

impl Gpu {
    fn open() -> Option<Self> {
        // SAFETY: the library is a Vulkan loader, and each structure outlives the call that reads it.
        unsafe {
            let named = std::env::var_os("SHADEWRIGHT_VULKAN_LOADER");
            let entry = named.map_or_else(|| ash::Entry::load(), |path| ash::Entry::load_from(path)).ok()?;
            let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_2);
            let instance =
                entry.create_instance(&vk::InstanceCreateInfo::default().application_info(&application), None).ok()?;
            let (physical, queue_family) = instance.enumerate_physical_devices().ok()?.into_iter().find_map(|it| {
                let families = instance.get_physical_device_queue_family_properties(it);
                let family = families.iter().position(|family| family.queue_flags.contains(vk::QueueFlags::COMPUTE))?;
                let version = instance.get_physical_device_properties(it).api_version;
                (version >= vk::API_VERSION_1_2).then_some((it, family as u32))
            })?;

            // Every feature that the device has is turned on.
            let mut features_1_1 = vk::PhysicalDeviceVulkan11Features::default();
            let mut features_1_2 = vk::PhysicalDeviceVulkan12Features::default();
            let mut features =
                vk::PhysicalDeviceFeatures2::default().push_next(&mut features_1_1).push_next(&mut features_1_2);
            instance.get_physical_device_features2(physical, &mut features);
            let queues =
                [vk::DeviceQueueCreateInfo::default().queue_family_index(queue_family).queue_priorities(&[1.0])];
            let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).push_next(&mut features);
            let device = instance.create_device(physical, &info, None).ok()?;
            let memory = instance.get_physical_device_memory_properties(physical);
            Some(Self { device, queue_family, memory, _entry: entry })
        }
    }
}

/// The objects of one run. Each is null until it is made, and all are destroyed together.
struct Job<'a> {
    gpu: &'a Gpu,
    buffers: Vec<(vk::Buffer, vk::DeviceMemory)>,
    shader: vk::ShaderModule,
    set_layout: vk::DescriptorSetLayout,
    layout: vk::PipelineLayout,
    pipeline: vk::Pipeline,
    descriptors: vk::DescriptorPool,
    commands: vk::CommandPool,
}

impl Buffer {
    fn words(&self) -> &[u32] {
        let (Self::Uniform(words) | Self::Storage(words)) = self;
        words
    }

    fn descriptor_type(&self) -> vk::DescriptorType {
        match self {
            Self::Uniform(_) => vk::DescriptorType::UNIFORM_BUFFER,
            Self::Storage(_) => vk::DescriptorType::STORAGE_BUFFER,
        }
    }
}

const COMPUTE: vk::ShaderStageFlags = vk::ShaderStageFlags::COMPUTE;
/// The least that every device allows.
const PUSH_CONSTANT_BYTES: u32 = 128;

fn bytes(words: impl IntoIterator<Item = u32>) -> Vec<u8> {
    words.into_iter().flat_map(u32::to_ne_bytes).collect()
}

impl<'a> Job<'a> {
    fn new(gpu: &'a Gpu) -> Self {
        let (buffers, shader, set_layout, layout, pipeline, descriptors, commands) = Default::default();
        Self { gpu, buffers, shader, set_layout, layout, pipeline, descriptors, commands }
    }

    fn run(mut self, words: &[u32], dispatch: &Dispatch) -> VkResult<Vec<Vec<u32>>> {
        let mapped = dispatch.buffers.iter().map(|it| self.add_buffer(it.words())).collect::<VkResult<Vec<_>>>()?;
        self.make_pipeline(words, dispatch)?;
        let set = self.make_set(&dispatch.buffers)?;
        self.submit(set, &dispatch.push_constants)?;
        // SAFETY: the device is idle, and each mapping holds as many words as were copied into it.
        Ok(mapped.into_iter().map(|words| unsafe { (*words).to_vec() }).collect())
    }

    /// Makes a buffer that holds `words`, and returns where they are mapped.
    fn add_buffer(&mut self, words: &[u32]) -> VkResult<*const [u32]> {
        let Gpu { device, memory: properties, .. } = self.gpu;
        let usage = vk::BufferUsageFlags::UNIFORM_BUFFER | vk::BufferUsageFlags::STORAGE_BUFFER;
        let visible = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        assert!(!words.is_empty(), "Vulkan has no empty buffers");
        // SAFETY: the memory is at least as large as `words`, and a mapping is aligned to 64 bytes.
        unsafe {
            let info = vk::BufferCreateInfo::default().size(size_of_val(words) as u64).usage(usage);
            let buffer = device.create_buffer(&info, None)?;
            let needs = device.get_buffer_memory_requirements(buffer);
            let fits = |&index: &u32| {
                needs.memory_type_bits >> index & 1 != 0
                    && properties.memory_types[index as usize].property_flags.contains(visible)
            };
            let kind = (0..properties.memory_type_count).find(fits).expect("every device has such memory");
            let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(kind);
            let memory = device.allocate_memory(&info, None)?;
            self.buffers.push((buffer, memory));
            device.bind_buffer_memory(buffer, memory, 0)?;
            let mapped = device.map_memory(memory, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty())?.cast::<u32>();
            mapped.copy_from_nonoverlapping(words.as_ptr(), words.len());
            Ok(std::ptr::slice_from_raw_parts(mapped, words.len()))
        }
    }

    fn make_pipeline(&mut self, words: &[u32], dispatch: &Dispatch) -> VkResult<()> {
        let device = &self.gpu.device;
        let binding = |(binding, buffer): (u32, &Buffer)| {
            let slot = vk::DescriptorSetLayoutBinding::default().binding(binding).stage_flags(COMPUTE);
            slot.descriptor_type(buffer.descriptor_type()).descriptor_count(1)
        };
        let bindings: Vec<_> = (0..).zip(&dispatch.buffers).map(binding).collect();
        let entry = |(index, &(constant_id, _)): (u32, _)| vk::SpecializationMapEntry {
            constant_id,
            offset: index * 4,
            size: 4,
        };
        let entries: Vec<_> = (0..).zip(&dispatch.specialization).map(entry).collect();
        let values = bytes(dispatch.specialization.iter().map(|&(_, bits)| bits));
        let specialization = vk::SpecializationInfo::default().map_entries(&entries).data(&values);
        let ranges = [vk::PushConstantRange { stage_flags: COMPUTE, offset: 0, size: PUSH_CONSTANT_BYTES }];
        // SAFETY: the module has been validated, and each structure outlives the call that reads it.
        unsafe {
            self.shader = device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(words), None)?;
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            self.set_layout = device.create_descriptor_set_layout(&info, None)?;
            let sets = [self.set_layout];
            let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(&ranges);
            self.layout = device.create_pipeline_layout(&info, None)?;
            let stage = vk::PipelineShaderStageCreateInfo::default().stage(COMPUTE).module(self.shader).name(c"main");
            let stage = stage.specialization_info(&specialization);
            let infos = [vk::ComputePipelineCreateInfo::default().stage(stage).layout(self.layout)];
            let made = device.create_compute_pipelines(vk::PipelineCache::null(), &infos, None);
            self.pipeline = made.map_err(|(_, error)| error)?[0];
        }
        Ok(())
    }

    fn make_set(&mut self, buffers: &[Buffer]) -> VkResult<vk::DescriptorSet> {
        let device = &self.gpu.device;
        let size = |buffer: &Buffer| vk::DescriptorPoolSize { ty: buffer.descriptor_type(), descriptor_count: 1 };
        let (sizes, layouts) = (buffers.iter().map(size).collect::<Vec<_>>(), [self.set_layout]);
        // SAFETY: the pool has room for the set, whose layout has a binding for each buffer.
        unsafe {
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
            self.descriptors = device.create_descriptor_pool(&info, None)?;
            let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(self.descriptors).set_layouts(&layouts);
            let set = device.allocate_descriptor_sets(&info)?[0];
            for (binding, (contents, &(buffer, _))) in (0..).zip(buffers.iter().zip(&self.buffers)) {
                let whole = [vk::DescriptorBufferInfo { buffer, offset: 0, range: vk::WHOLE_SIZE }];
                let write = vk::WriteDescriptorSet::default().dst_set(set).dst_binding(binding).buffer_info(&whole);
                device.update_descriptor_sets(&[write.descriptor_type(contents.descriptor_type())], &[]);
            }
            Ok(set)
        }
    }

    fn submit(&mut self, set: vk::DescriptorSet, push_constants: &[u32]) -> VkResult<()> {
        let Gpu { device, queue_family, .. } = self.gpu;
        let to_host = vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::SHADER_WRITE)
            .dst_access_mask(vk::AccessFlags::HOST_READ);
        assert!(size_of_val(push_constants) <= PUSH_CONSTANT_BYTES as usize, "too many push constants");
        // SAFETY: the caller holds the queue's lock, and every object lives until the queue is idle.
        unsafe {
            let info = vk::CommandPoolCreateInfo::default().queue_family_index(*queue_family);
            self.commands = device.create_command_pool(&info, None)?;
            let info = vk::CommandBufferAllocateInfo::default().command_pool(self.commands).command_buffer_count(1);
            let list = device.allocate_command_buffers(&info)?[0];
            device.begin_command_buffer(list, &vk::CommandBufferBeginInfo::default())?;
            device.cmd_bind_pipeline(list, vk::PipelineBindPoint::COMPUTE, self.pipeline);
            device.cmd_bind_descriptor_sets(list, vk::PipelineBindPoint::COMPUTE, self.layout, 0, &[set], &[]);
            if !push_constants.is_empty() {
                device.cmd_push_constants(list, self.layout, COMPUTE, 0, &bytes(push_constants.iter().copied()));
            }
            device.cmd_dispatch(list, 1, 1, 1);
            let (shader, host) = (vk::PipelineStageFlags::COMPUTE_SHADER, vk::PipelineStageFlags::HOST);
            device.cmd_pipeline_barrier(list, shader, host, vk::DependencyFlags::empty(), &[to_host], &[], &[]);
            device.end_command_buffer(list)?;
            let queue = device.get_device_queue(*queue_family, 0);
            device.queue_submit(queue, &[vk::SubmitInfo::default().command_buffers(&[list])], vk::Fence::null())?;
            device.queue_wait_idle(queue)
        }
    }
}

impl Drop for Job<'_> {
    fn drop(&mut self) {
        let device = &self.gpu.device;
        // SAFETY: the queue is idle or was never used, and destroying a null handle does nothing.
        unsafe {
            device.destroy_command_pool(self.commands, None);
            device.destroy_descriptor_pool(self.descriptors, None);
            device.destroy_pipeline(self.pipeline, None);
            device.destroy_pipeline_layout(self.layout, None);
            device.destroy_descriptor_set_layout(self.set_layout, None);
            device.destroy_shader_module(self.shader, None);
            for &(buffer, memory) in &self.buffers {
                device.destroy_buffer(buffer, None);
                device.free_memory(memory, None);
            }
        }
    }
}
