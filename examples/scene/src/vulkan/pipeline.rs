//! The render pass and the pipeline.

use std::io::Cursor;

use ash::prelude::VkResult;
use ash::vk;

use super::{COLOR, DEPTH, EXTENT};
use crate::{built, scene};

pub(super) fn render_pass(device: &ash::Device) -> VkResult<vk::RenderPass> {
    let layout = vk::ImageLayout::GENERAL;
    let cleared =
        vk::AttachmentDescription::default().samples(vk::SampleCountFlags::TYPE_1).load_op(vk::AttachmentLoadOp::CLEAR);
    let attachments = [COLOR, DEPTH].map(|format| cleared.format(format).final_layout(layout));
    let (colors, depth) =
        ([vk::AttachmentReference { attachment: 0, layout }], vk::AttachmentReference { attachment: 1, layout });
    let subpasses = [vk::SubpassDescription::default().color_attachments(&colors).depth_stencil_attachment(&depth)];
    // SAFETY: each structure outlives the call.
    unsafe {
        device.create_render_pass(
            &vk::RenderPassCreateInfo::default().attachments(&attachments).subpasses(&subpasses),
            None,
        )
    }
}

fn stage(device: &ash::Device, code: &[u8]) -> VkResult<vk::PipelineShaderStageCreateInfo<'static>> {
    let words = ash::util::read_spv(&mut Cursor::new(code)).expect("the build wrote SPIR-V");
    // SAFETY: the module is valid.
    let module = unsafe { device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&words), None)? };
    Ok(vk::PipelineShaderStageCreateInfo::default().module(module))
}

pub(super) fn pipeline(
    device: &ash::Device,
    pass: vk::RenderPass,
    layout: vk::PipelineLayout,
) -> VkResult<vk::Pipeline> {
    let stages = [
        stage(device, built!("vulkan/scene/vert.spv"))?.stage(vk::ShaderStageFlags::VERTEX).name(c"place"),
        stage(device, built!("vulkan/scene/frag.spv"))?.stage(vk::ShaderStageFlags::FRAGMENT).name(c"shade"),
    ];
    let attributes = scene::ATTRIBUTES.map(|[location, first, count]| {
        let format = if count == 2 { vk::Format::R32G32_SFLOAT } else { vk::Format::R32G32B32_SFLOAT };
        vk::VertexInputAttributeDescription { location, binding: 0, format, offset: 4 * first }
    });
    let bindings = [vk::VertexInputBindingDescription::default().stride(size_of::<scene::Vertex>() as u32)];
    let input = vk::PipelineVertexInputStateCreateInfo::default()
        .vertex_binding_descriptions(&bindings)
        .vertex_attribute_descriptions(&attributes);
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
    let viewports = [vk::Viewport::default().width(EXTENT.width as f32).height(EXTENT.height as f32).max_depth(1.0)];
    let scissors = [EXTENT.into()];
    let viewport = vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&scissors);
    let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
    let samples = vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
    let depth = vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(true)
        .depth_write_enable(true)
        .depth_compare_op(vk::CompareOp::LESS);
    let targets = [vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::RGBA)];
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&targets);
    let info = vk::GraphicsPipelineCreateInfo::default()
        .stages(&stages)
        .vertex_input_state(&input)
        .input_assembly_state(&assembly)
        .viewport_state(&viewport)
        .rasterization_state(&raster)
        .multisample_state(&samples)
        .depth_stencil_state(&depth)
        .color_blend_state(&blend)
        .layout(layout)
        .render_pass(pass);
    // SAFETY: each structure outlives the call, and the layout has what the shaders use.
    let made = unsafe { device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None) };
    Ok(made.map_err(|(_, error)| error)?[0])
}
