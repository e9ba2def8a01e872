//! Fills a buffer with a GLSL shader from the build script, and squares it with an HLSL shader from the macro.

use std::error::Error;

use shadewright_macros::include_shader;
use wgpu::BufferUsages as Usage;
use wgpu::util::{BufferInitDescriptor, DeviceExt};

#[allow(dead_code, reason = "it describes the whole interface")]
mod ramp {
    include!(concat!(env!("OUT_DIR"), "/ramp.rs"));
}

const RAMP: &str = include_str!(concat!(env!("OUT_DIR"), "/ramp.wgsl"));
const SQUARE: &str = include_shader!("shaders/square.hlsl", "--to=wgsl", "-O");

fn main() -> Result<(), Box<dyn Error>> {
    let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
    let buffer = |contents, usage| device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage });

    let ramp = ramp::Ramp { start: 1, step: 2, ..bytemuck::Zeroable::zeroed() };
    let uniforms = buffer(bytemuck::bytes_of(&ramp), Usage::UNIFORM);
    let numbers = buffer(&[0; 32], Usage::STORAGE | Usage::COPY_SRC);
    let results = buffer(&[0; 32], Usage::MAP_READ | Usage::COPY_DST);

    let mut encoder = device.create_command_encoder(&Default::default());
    dispatch(&device, &mut encoder, RAMP, &[&numbers, &uniforms]);
    dispatch(&device, &mut encoder, SQUARE, &[&numbers]);
    encoder.copy_buffer_to_buffer(&numbers, 0, &results, 0, None);
    queue.submit([encoder.finish()]);

    results.map_async(wgpu::MapMode::Read, .., |result| result.expect("the buffer can be mapped"));
    device.poll(wgpu::PollType::wait_indefinitely())?;
    println!("{:?}", bytemuck::cast_slice::<u8, u32>(&results.get_mapped_range(..)?));
    Ok(())
}

/// Runs one workgroup of a shader, with a buffer at each of its bindings.
fn dispatch(device: &wgpu::Device, encoder: &mut wgpu::CommandEncoder, wgsl: &str, buffers: &[&wgpu::Buffer]) {
    let source = wgpu::ShaderSource::Wgsl(wgsl.into());
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let resources = buffers.iter().map(|buffer| buffer.as_entire_binding());
    let entries: Vec<_> =
        (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
    let layout = pipeline.get_bind_group_layout(0);
    let group =
        device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: &layout, entries: &entries });

    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &group, &[]);
    pass.dispatch_workgroups(1, 1, 1);
}
