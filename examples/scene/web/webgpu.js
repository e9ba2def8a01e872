// Draws to a texture with WebGPU, at the bindings that the reflection gives.

import { need, resource } from "./scene.js";

/**
 * @param {GPUDevice} device
 * @param {import("./scene.js").Scene} scene
 */
function createPipeline(device, scene) {
  const [vertex, fragment] = scene.reflection.entry_points;
  /** @type {GPUVertexAttribute[]} */
  const attributes = scene.attributes.map(({ location, components, offset }) => ({
    shaderLocation: location,
    format: `float32x${components}`,
    offset,
  }));
  return device.createRenderPipeline({
    layout: "auto",
    vertex: {
      module: device.createShaderModule({ code: scene.vertexCode }),
      entryPoint: vertex.name,
      buffers: [{ arrayStride: scene.stride, attributes }],
    },
    fragment: {
      module: device.createShaderModule({ code: scene.fragmentCode }),
      entryPoint: fragment.name,
      targets: [{ format: "rgba8unorm" }],
    },
    depthStencil: { format: "depth16unorm", depthWriteEnabled: true, depthCompare: "less" },
  });
}

/**
 * @param {GPUDevice} device
 * @param {number} usage
 * @param {Uint8Array<ArrayBuffer>} bytes
 */
function createBuffer(device, usage, bytes) {
  const buffer = device.createBuffer({ size: bytes.length, usage: usage | GPUBufferUsage.COPY_DST });
  device.queue.writeBuffer(buffer, 0, bytes);
  return buffer;
}

/**
 * @param {GPUDevice} device
 * @param {GPURenderPipeline} pipeline
 * @param {import("./scene.js").Scene} scene
 */
function createBindGroup(device, pipeline, scene) {
  const size = [scene.patternSize, scene.patternSize];
  const usage = GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST;
  const texture = device.createTexture({ size, format: "rgba8unorm", usage });
  device.queue.writeTexture({ texture }, scene.pattern, { bytesPerRow: 4 * scene.patternSize }, size);
  const resources = {
    uniform_buffer: { buffer: createBuffer(device, GPUBufferUsage.UNIFORM, scene.constants) },
    sampled_image: texture.createView(),
    sampler: device.createSampler({
      magFilter: "linear",
      minFilter: "linear",
      addressModeU: "repeat",
      addressModeV: "repeat",
    }),
  };
  const entries = Object.entries(resources).map(([kind, it]) => ({
    binding: need(resource(scene, kind).binding, "binding"),
    resource: it,
  }));
  return device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
}

/** @param {import("./scene.js").Scene} scene */
export async function drawWithWebGpu(scene) {
  const device = await need(await navigator.gpu.requestAdapter(), "WebGPU adapter").requestDevice();
  device.pushErrorScope("validation");
  const [size, usage] = [[scene.width, scene.height], GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC];
  const color = device.createTexture({ size, format: "rgba8unorm", usage });
  const depth = device.createTexture({ size, format: "depth16unorm", usage });
  const result = createBuffer(device, GPUBufferUsage.MAP_READ, new Uint8Array(4 * scene.width * scene.height));
  const pipeline = createPipeline(device, scene);

  const commands = device.createCommandEncoder();
  const pass = commands.beginRenderPass({
    colorAttachments: [{ view: color.createView(), clearValue: scene.background, loadOp: "clear", storeOp: "store" }],
    depthStencilAttachment: {
      view: depth.createView(),
      depthClearValue: 1,
      depthLoadOp: "clear",
      depthStoreOp: "store",
    },
  });
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, createBindGroup(device, pipeline, scene));
  pass.setVertexBuffer(0, createBuffer(device, GPUBufferUsage.VERTEX, scene.vertices));
  pass.draw(scene.vertices.length / scene.stride);
  pass.end();
  commands.copyTextureToBuffer({ texture: color }, { buffer: result, bytesPerRow: 4 * scene.width }, size);
  device.queue.submit([commands.finish()]);

  const error = await device.popErrorScope();
  if (error) throw new Error(error.message);
  await result.mapAsync(GPUMapMode.READ);
  return new Uint8Array(result.getMappedRange());
}
