//! The first device that can draw, and its memory.

use ash::prelude::VkResult;
use ash::vk;

pub(super) struct Gpu {
    pub(super) device: ash::Device,
    pub(super) family: u32,
    memory: vk::PhysicalDeviceMemoryProperties,
    /// Keeps the loader in memory.
    _entry: ash::Entry,
}

impl Gpu {
    /// The loader is the file that `SHADEWRIGHT_VULKAN_LOADER` names, or else the system's.
    pub(super) fn open() -> Option<Self> {
        // SAFETY: the library is a Vulkan loader, and each structure outlives the call that reads it.
        unsafe {
            let named = std::env::var_os("SHADEWRIGHT_VULKAN_LOADER");
            let entry = named.map_or_else(|| ash::Entry::load(), |path| ash::Entry::load_from(path)).ok()?;
            let instance = entry.create_instance(&vk::InstanceCreateInfo::default(), None).ok()?;
            let (physical, family) = instance.enumerate_physical_devices().ok()?.into_iter().find_map(|it| {
                let families = instance.get_physical_device_queue_family_properties(it);
                Some((it, families.iter().position(|it| it.queue_flags.contains(vk::QueueFlags::GRAPHICS))? as u32))
            })?;
            let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
            let device = instance
                .create_device(physical, &vk::DeviceCreateInfo::default().queue_create_infos(&queues), None)
                .ok()?;
            Some(Self {
                device,
                family,
                memory: instance.get_physical_device_memory_properties(physical),
                _entry: entry,
            })
        }
    }

    fn allocate(&self, needs: vk::MemoryRequirements, flags: vk::MemoryPropertyFlags) -> VkResult<vk::DeviceMemory> {
        let suits = |&index: &u32| {
            needs.memory_type_bits >> index & 1 != 0
                && self.memory.memory_types[index as usize].property_flags.contains(flags)
        };
        let kind = (0..self.memory.memory_type_count).find(suits).ok_or(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY)?;
        // SAFETY: the device has that type of memory.
        unsafe {
            self.device.allocate_memory(
                &vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(kind),
                None,
            )
        }
    }

    /// A buffer that holds `bytes`, and where they are mapped.
    pub(super) fn buffer(&self, usage: vk::BufferUsageFlags, bytes: &[u8]) -> VkResult<(vk::Buffer, *const [u8])> {
        let (device, visible) =
            (&self.device, vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT);
        // SAFETY: the memory is at least as large as `bytes`.
        unsafe {
            let buffer =
                device.create_buffer(&vk::BufferCreateInfo::default().size(bytes.len() as u64).usage(usage), None)?;
            let memory = self.allocate(device.get_buffer_memory_requirements(buffer), visible)?;
            device.bind_buffer_memory(buffer, memory, 0)?;
            let mapped = device.map_memory(memory, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty())?.cast::<u8>();
            mapped.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
            Ok((buffer, std::ptr::slice_from_raw_parts(mapped, bytes.len())))
        }
    }

    pub(super) fn image(
        &self,
        format: vk::Format,
        extent: vk::Extent2D,
        usage: vk::ImageUsageFlags,
    ) -> VkResult<(vk::Image, vk::ImageView)> {
        let aspect = if format == super::DEPTH { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR };
        let info =
            vk::ImageCreateInfo::default().image_type(vk::ImageType::TYPE_2D).format(format).extent(extent.into());
        let info = info.mip_levels(1).array_layers(1).samples(vk::SampleCountFlags::TYPE_1).usage(usage);
        // SAFETY: every device has these formats for these uses.
        unsafe {
            let image = self.device.create_image(&info, None)?;
            let memory =
                self.allocate(self.device.get_image_memory_requirements(image), vk::MemoryPropertyFlags::empty())?;
            self.device.bind_image_memory(image, memory, 0)?;
            let view =
                vk::ImageViewCreateInfo::default().image(image).view_type(vk::ImageViewType::TYPE_2D).format(format);
            Ok((image, self.device.create_image_view(&view.subresource_range(whole(aspect)), None)?))
        }
    }

    /// Records commands, and waits until they have run.
    pub(super) fn run(&self, record: impl FnOnce(vk::CommandBuffer)) -> VkResult<()> {
        let device = &self.device;
        // SAFETY: only this thread has the queue.
        unsafe {
            let pool = device
                .create_command_pool(&vk::CommandPoolCreateInfo::default().queue_family_index(self.family), None)?;
            let lists = device.allocate_command_buffers(
                &vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1),
            )?;
            device.begin_command_buffer(lists[0], &vk::CommandBufferBeginInfo::default())?;
            record(lists[0]);
            device.end_command_buffer(lists[0])?;
            let queue = device.get_device_queue(self.family, 0);
            device.queue_submit(queue, &[vk::SubmitInfo::default().command_buffers(&lists)], vk::Fence::null())?;
            device.queue_wait_idle(queue)
        }
    }

    /// Waits for all earlier commands, and gives a colour image the general layout.
    pub(super) fn barrier(&self, list: vk::CommandBuffer, image: vk::Image, old: vk::ImageLayout) {
        let (written, any) =
            (vk::AccessFlags::MEMORY_WRITE, vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE);
        let memory = vk::MemoryBarrier::default().src_access_mask(written).dst_access_mask(any);
        let layout =
            vk::ImageMemoryBarrier::default().image(image).subresource_range(whole(vk::ImageAspectFlags::COLOR));
        let layout =
            layout.src_access_mask(written).dst_access_mask(any).old_layout(old).new_layout(vk::ImageLayout::GENERAL);
        let (before, after) =
            (vk::PipelineStageFlags::ALL_COMMANDS, vk::PipelineStageFlags::ALL_COMMANDS | vk::PipelineStageFlags::HOST);
        // SAFETY: the list is being recorded, outside a render pass.
        unsafe {
            self.device.cmd_pipeline_barrier(
                list,
                before,
                after,
                vk::DependencyFlags::empty(),
                &[memory],
                &[],
                &[layout],
            )
        }
    }
}

fn whole(aspect: vk::ImageAspectFlags) -> vk::ImageSubresourceRange {
    vk::ImageSubresourceRange::default().aspect_mask(aspect).level_count(1).layer_count(1)
}
