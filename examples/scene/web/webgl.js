// Draws to a texture with WebGL 2, which finds resources by the names that the reflection gives.

import { need, resource } from "./scene.js";

/**
 * @param {WebGL2RenderingContext} gl
 * @param {import("./scene.js").Scene} scene
 */
function link(gl, scene) {
  const program = gl.createProgram();
  /** @type {[number, string][]} */
  const stages = [
    [gl.VERTEX_SHADER, scene.vertexCode],
    [gl.FRAGMENT_SHADER, scene.fragmentCode],
  ];
  for (const [stage, code] of stages) {
    const shader = need(gl.createShader(stage), "shader");
    gl.shaderSource(shader, code);
    gl.compileShader(shader);
    if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS)) throw new Error(`${gl.getShaderInfoLog(shader)}`);
    gl.attachShader(program, shader);
  }
  // GLSL for OpenGL states no location that the source did not.
  for (const { name, location } of scene.attributes) gl.bindAttribLocation(program, location, name);
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) throw new Error(`${gl.getProgramInfoLog(program)}`);
  return program;
}

/** @param {import("./scene.js").Scene} scene */
export function drawWithWebGl(scene) {
  const { width, height, patternSize } = scene;
  const gl = need(new OffscreenCanvas(1, 1).getContext("webgl2"), "WebGL 2");
  const program = link(gl, scene);
  gl.useProgram(program);

  const [color, depth] = [gl.createTexture(), gl.createRenderbuffer()];
  gl.bindTexture(gl.TEXTURE_2D, color);
  gl.texStorage2D(gl.TEXTURE_2D, 1, gl.RGBA8, width, height);
  gl.bindRenderbuffer(gl.RENDERBUFFER, depth);
  gl.renderbufferStorage(gl.RENDERBUFFER, gl.DEPTH_COMPONENT16, width, height);
  gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
  gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, color, 0);
  gl.framebufferRenderbuffer(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.RENDERBUFFER, depth);

  const block = need(resource(scene, "uniform_buffer").block_name, "name of a block");
  gl.uniformBlockBinding(program, gl.getUniformBlockIndex(program, block), 1);
  gl.bindBufferBase(gl.UNIFORM_BUFFER, 1, gl.createBuffer());
  gl.bufferData(gl.UNIFORM_BUFFER, scene.constants, gl.STATIC_DRAW);

  gl.uniform1i(gl.getUniformLocation(program, resource(scene, "combined_image_sampler").name), 1);
  gl.activeTexture(gl.TEXTURE1);
  gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA8, patternSize, patternSize, 0, gl.RGBA, gl.UNSIGNED_BYTE, scene.pattern);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);

  gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
  gl.bufferData(gl.ARRAY_BUFFER, scene.vertices, gl.STATIC_DRAW);
  for (const { location, components, offset } of scene.attributes) {
    gl.enableVertexAttribArray(location);
    gl.vertexAttribPointer(location, components, gl.FLOAT, false, scene.stride, offset);
  }

  gl.viewport(0, 0, width, height);
  gl.enable(gl.DEPTH_TEST);
  gl.clearColor(...scene.background);
  gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
  gl.drawArrays(gl.TRIANGLES, 0, scene.vertices.length / scene.stride);
  const pixels = new Uint8Array(4 * width * height);
  gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
  const error = gl.getError();
  if (error !== gl.NO_ERROR) throw new Error(`WebGL reports error ${error}`);
  return pixels;
}
