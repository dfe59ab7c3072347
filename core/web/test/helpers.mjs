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

/** A figure of cubes on two stiff legs, whose clip `Walk` swings the left one and goes nowhere. */
export function stilts() {
  const leg = (name, x, child) => ({ name, translation: [x, 1, 0], children: [child] });
  const shank = { mesh: 0, translation: [0, -0.5, 0], scale: [0.1, 0.5, 0.1] };
  const body = { name: "torso", mesh: 0, translation: [0, 1.4, 0], scale: [0.3, 0.4, 0.2] };
  const legs = [leg("leg.L", 0.2, 4), leg("leg.R", -0.2, 5), shank, shank];
  const file = cubes([{ name: "root", children: [1, 2, 3] }, body, ...legs]);
  const swing = [-0.2, 0.2, -0.2].flatMap((half) => [Math.sin(half), 0, 0, Math.cos(half)]);
  const buffer = Buffer.concat([file.buffer, Buffer.from(new Float32Array([0, 0.5, 1, ...swing]).buffer)]);
  const keys = (byteOffset, type) => ({ bufferView: 2, byteOffset, componentType: 5126, count: 3, type });
  file.gltf.bufferViews.push({ buffer: 0, byteOffset: file.buffer.length, byteLength: 60 });
  file.gltf.accessors.push({ ...keys(0, "SCALAR"), min: [0], max: [1] }, keys(12, "VEC4"));
  const channels = [{ sampler: 0, target: { node: 2, path: "rotation" } }];
  const animations = [{ name: "Walk", channels, samplers: [{ input: 4, output: 5 }] }];
  return glb({ gltf: { ...file.gltf, animations, buffers: [{ byteLength: buffer.length }] }, buffer });
}

export function glb({ gltf, buffer }) {
  const text = JSON.stringify(gltf);
  const json = Buffer.from(text.padEnd(Math.ceil(text.length / 4) * 4));
  const words = (...numbers) => Buffer.from(new Uint32Array(numbers).buffer);
  const head = words(0x46546c67, 2, 28 + json.length + buffer.length, json.length, 0x4e4f534a);
  return new Uint8Array(Buffer.concat([head, json, words(buffer.length, 0x4e4942), buffer]));
}
