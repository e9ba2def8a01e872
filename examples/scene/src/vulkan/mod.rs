//! Draws on Vulkan 1.0. It draws once, so what it makes is left for the end of the process to free.

#![expect(unsafe_code, reason = "Vulkan is a C API")]

mod device;
mod pipeline;

use ash::prelude::VkResult;
use ash::vk::{self, BufferUsageFlags as BufferUse, ImageUsageFlags as ImageUse};

use self::device::Gpu;
use crate::{Error, HEIGHT, Picture, WIDTH, host, scene};

const COLOR: vk::Format = vk::Format::R8G8B8A8_UNORM;
const DEPTH: vk::Format = vk::Format::D16_UNORM;
const EXTENT: vk::Extent2D = vk::Extent2D { width: WIDTH, height: HEIGHT };

/// The shader has `b0`, `t0` and `s0`. The linker has moved them apart, and the generated constants say where to.
const BINDINGS: [(u32, vk::DescriptorType); 3] = [
    (host::SCENE_BINDING, vk::DescriptorType::UNIFORM_BUFFER),
    (host::PATTERN_BINDING, vk::DescriptorType::SAMPLED_IMAGE),
    (host::SMOOTH_BINDING, vk::DescriptorType::SAMPLER),
];

pub fn draw() -> Result<Picture, Error> {
    let gpu = Box::leak(Box::new(Gpu::open().ok_or(Error::Missing("a Vulkan driver"))?));
    let (device, vertices) = (&gpu.device, scene::vertices());
    let (mesh, _) = gpu.buffer(BufferUse::VERTEX_BUFFER, bytemuck::cast_slice(&vertices))?;
    let (result, pixels) = gpu.buffer(BufferUse::TRANSFER_DST, &vec![0; (4 * WIDTH * HEIGHT) as usize])?;
    let (color, color_view) = gpu.image(COLOR, EXTENT, ImageUse::COLOR_ATTACHMENT | ImageUse::TRANSFER_SRC)?;
    let views = [color_view, gpu.image(DEPTH, EXTENT, ImageUse::DEPTH_STENCIL_ATTACHMENT)?.1];
    let (pass, (layout, set)) = (pipeline::render_pass(device)?, descriptors(gpu)?);
    let pipeline = pipeline::pipeline(device, pass, layout)?;
    let clears = [
        vk::ClearValue { color: vk::ClearColorValue { float32: scene::BACKGROUND } },
        vk::ClearValue { depth_stencil: vk::ClearDepthStencilValue { depth: 1.0, stencil: 0 } },
    ];
    // SAFETY: every object lives on, and the pixels are read once the device is idle.
    unsafe {
        let info = vk::FramebufferCreateInfo::default()
            .render_pass(pass)
            .attachments(&views)
            .width(WIDTH)
            .height(HEIGHT)
            .layers(1);
        let begin =
            vk::RenderPassBeginInfo::default().render_pass(pass).framebuffer(device.create_framebuffer(&info, None)?);
        gpu.run(|list| {
            device.cmd_begin_render_pass(
                list,
                &begin.render_area(EXTENT.into()).clear_values(&clears),
                vk::SubpassContents::INLINE,
            );
            device.cmd_bind_pipeline(list, vk::PipelineBindPoint::GRAPHICS, pipeline);
            device.cmd_bind_descriptor_sets(
                list,
                vk::PipelineBindPoint::GRAPHICS,
                layout,
                host::SCENE_SET,
                &[set],
                &[],
            );
            device.cmd_bind_vertex_buffers(list, 0, &[mesh], &[0]);
            device.cmd_draw(list, vertices.len() as u32, 1, 0, 0);
            device.cmd_end_render_pass(list);
            gpu.barrier(list, color, vk::ImageLayout::GENERAL);
            device.cmd_copy_image_to_buffer(list, color, vk::ImageLayout::GENERAL, result, &[all_of(EXTENT)]);
            gpu.barrier(list, color, vk::ImageLayout::GENERAL);
        })?;
        Ok((*pixels).to_vec())
    }
}

fn all_of(extent: vk::Extent2D) -> vk::BufferImageCopy {
    let layers = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).layer_count(1);
    vk::BufferImageCopy::default().image_subresource(layers).image_extent(extent.into())
}

fn pattern(gpu: &Gpu) -> VkResult<vk::ImageView> {
    let extent = vk::Extent2D { width: scene::PATTERN_SIZE, height: scene::PATTERN_SIZE };
    let (texels, _) = gpu.buffer(BufferUse::TRANSFER_SRC, &scene::pattern())?;
    let (image, view) = gpu.image(COLOR, extent, ImageUse::SAMPLED | ImageUse::TRANSFER_DST)?;
    gpu.run(|list| {
        gpu.barrier(list, image, vk::ImageLayout::UNDEFINED);
        // SAFETY: the buffer has a texel for each of the image's.
        unsafe {
            gpu.device.cmd_copy_buffer_to_image(list, texels, image, vk::ImageLayout::GENERAL, &[all_of(extent)])
        };
        gpu.barrier(list, image, vk::ImageLayout::GENERAL);
    })?;
    Ok(view)
}

fn descriptors(gpu: &Gpu) -> VkResult<(vk::PipelineLayout, vk::DescriptorSet)> {
    let (device, stages) = (&gpu.device, vk::ShaderStageFlags::VERTEX | vk::ShaderStageFlags::FRAGMENT);
    let slot = vk::DescriptorSetLayoutBinding::default().descriptor_count(1).stage_flags(stages);
    let slots = BINDINGS.map(|(binding, ty)| slot.binding(binding).descriptor_type(ty));
    let sizes = BINDINGS.map(|(_, ty)| vk::DescriptorPoolSize { ty, descriptor_count: 1 });
    let (buffer, _) = gpu.buffer(BufferUse::UNIFORM_BUFFER, bytemuck::bytes_of(&scene::constants()))?;
    // SAFETY: the pool has room for the set, and each write suits its binding.
    unsafe {
        let sets = [device
            .create_descriptor_set_layout(&vk::DescriptorSetLayoutCreateInfo::default().bindings(&slots), None)?];
        let pool = device
            .create_descriptor_pool(&vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes), None)?;
        let set = device.allocate_descriptor_sets(
            &vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&sets),
        )?[0];
        let sampler = device.create_sampler(
            &vk::SamplerCreateInfo::default().mag_filter(vk::Filter::LINEAR).min_filter(vk::Filter::LINEAR),
            None,
        )?;
        let buffers = [vk::DescriptorBufferInfo { buffer, offset: 0, range: vk::WHOLE_SIZE }];
        let images =
            [vk::DescriptorImageInfo { sampler, image_view: pattern(gpu)?, image_layout: vk::ImageLayout::GENERAL }];
        let [constants, texture, sampler] = BINDINGS.map(|(binding, ty)| {
            vk::WriteDescriptorSet::default().dst_set(set).dst_binding(binding).descriptor_type(ty)
        });
        device.update_descriptor_sets(
            &[constants.buffer_info(&buffers), texture.image_info(&images), sampler.image_info(&images)],
            &[],
        );
        Ok((device.create_pipeline_layout(&vk::PipelineLayoutCreateInfo::default().set_layouts(&sets), None)?, set))
    }
}
