// Draws with the API that the address names, and posts the pixels back.

import { load } from "./scene.js";
import { drawWithWebGl } from "./webgl.js";
import { drawWithWebGpu } from "./webgpu.js";

try {
  const body =
    location.hash === "#WebGl"
      ? drawWithWebGl(await load("webgl", "glsl"))
      : await drawWithWebGpu(await load("webgpu", "wgsl"));
  fetch("picture", { method: "POST", body });
} catch (error) {
  fetch("error", { method: "POST", body: String(error) });
}
