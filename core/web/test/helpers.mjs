import assert from "node:assert/strict";
import { World } from "gardariki";

export const at = (x, y, z) => ({ x, y, z });

export const near = (got, wanted, within = 0.02) =>
  assert.ok(Math.abs(got - wanted) <= within, `${got} is not ${wanted}`);

export function run(world, ticks, each) {
  for (let tick = 1; tick <= ticks; tick++) {
    each?.(tick);
    world.step();
  }
}

/** A wide floor, and a character that stands on it. */
export async function floor(settings, Kind = World) {
  const world = await Kind.create();
  world.addShape({ size: at(200, 1, 200) }, { position: at(0, -0.5, 0) });
  const player = world.addCharacter(at(0, 0, 0), settings);
  run(world, 5);
  return { world, player };
}

/** A glTF and its buffer. Mesh 0 is a cube that reaches 1 m each way, mesh 1 that in two materials, and 2 its top. */
export function cubes(nodes, more = {}) {
  const corners = new Float32Array(24).map((_, at) => (((at / 3) >> (at % 3)) & 1) * 2 - 1);
  const quads = [
    [2, 6, 7, 3],
    [0, 4, 6, 2],
    [1, 3, 7, 5],
    [0, 1, 5, 4],
    [0, 2, 3, 1],
    [4, 5, 7, 6],
  ];
  const indices = new Uint16Array(quads.flatMap(([a, b, c, d]) => [a, b, c, a, c, d]));
  const buffer = Buffer.concat([corners, indices].map((array) => Buffer.from(array.buffer)));
  const range = (from, count) => ({ bufferView: 1, byteOffset: from * 2, componentType: 5123, count, type: "SCALAR" });
  const primitive = (indices, material) => ({ attributes: { POSITION: 0 }, indices, material });
  const children = nodes.flatMap((node) => node.children ?? []);
  const gltf = {
    asset: { version: "2.0" },
    scenes: [{ nodes: [...nodes.keys()].filter((index) => !children.includes(index)) }],
    nodes,
    meshes: [[primitive(1, 0)], [primitive(2, 0), primitive(3, 1)], [primitive(2, 0)]].map((primitives) => ({
      primitives,
    })),
    materials: [
      [1, 0, 0, 1],
      [0, 1, 0, 1],
    ].map((baseColorFactor) => ({ pbrMetallicRoughness: { baseColorFactor } })),
    accessors: [
      { bufferView: 0, componentType: 5126, count: 8, type: "VEC3", min: [-1, -1, -1], max: [1, 1, 1] },
      ...[range(0, 36), range(0, 6), range(6, 30)],
    ],
    bufferViews: [
      { buffer: 0, byteLength: 96 },
      { buffer: 0, byteOffset: 96, byteLength: 72 },
    ],
    buffers: [{ byteLength: buffer.length }],
    ...more,
  };
  return { gltf, buffer };
}

export function glb({ gltf, buffer }) {
  const text = JSON.stringify(gltf);
  const json = Buffer.from(text.padEnd(Math.ceil(text.length / 4) * 4));
  const words = (...numbers) => Buffer.from(new Uint32Array(numbers).buffer);
  const head = words(0x46546c67, 2, 28 + json.length + buffer.length, json.length, 0x4e4f534a);
  return new Uint8Array(Buffer.concat([head, json, words(buffer.length, 0x4e4942), buffer]));
}
