// Loads what the example's server has for one target.

/**
 * The parts of Shadewright's reflection that the page reads.
 * @typedef {{ name: string, block_name: string | null, kind: string, binding: number | null }} Resource
 * @typedef {{ name: string, location: number | null, type: { components: 2 | 3 } }} Input
 * @typedef {{ name: string, inputs: Input[] }} EntryPoint
 * @typedef {{ resources: Resource[], entry_points: [EntryPoint, EntryPoint] }} Reflection
 * @typedef {{ width: number, height: number, background: [number, number, number, number], patternSize: number }} Settings
 * @typedef {Awaited<ReturnType<typeof load>>} Scene
 */

/** @param {string} path */
const get = async (path) => {
  const response = await fetch(path);
  if (!response.ok) throw new Error(`there is no ${path}`);
  return response;
};

/** @param {string} path */
const bytes = async (path) => new Uint8Array(await (await get(path)).arrayBuffer());

/**
 * @param {string} target
 * @param {string} extension
 */
export async function load(target, extension) {
  /** @type {Reflection} */
  const reflection = await (await get(`${target}/reflection.json`)).json();
  /** @type {Settings} */
  const settings = await (await get("settings.json")).json();
  // A vertex has the shader's inputs one after another.
  let stride = 0;
  const attributes = reflection.entry_points[0].inputs.map(({ name, location, type: { components } }, index) => {
    const offset = stride;
    stride += 4 * components;
    return { name, location: location ?? index, components, offset };
  });
  return {
    ...settings,
    reflection,
    attributes,
    stride,
    vertexCode: await (await get(`${target}/vert.${extension}`)).text(),
    fragmentCode: await (await get(`${target}/frag.${extension}`)).text(),
    constants: await bytes("constants"),
    vertices: await bytes("vertices"),
    pattern: await bytes("pattern"),
  };
}

/**
 * @template T
 * @param {T | null | undefined} value
 * @param {string} what
 */
export function need(value, what) {
  if (value === null || value === undefined) throw new Error(`there is no ${what}`);
  return value;
}

/**
 * The scene's one resource of a kind.
 * @param {Scene} scene
 * @param {string} kind
 */
export const resource = (scene, kind) =>
  need(
    scene.reflection.resources.find((it) => it.kind === kind),
    kind,
  );
