// Reading three.js objects, without depending on three.js.

import type { Module } from "./module.js";
import { type Matrix, type Node, poseOf } from "./placing.js";
import { ORIGIN, type Quat, type Vec3 } from "./values.js";
import type { Traits } from "./world.js";

/** A three.js `Object3D` is one. */
export interface SceneObject {
  readonly name: string;
  readonly children: readonly SceneObject[];
  readonly userData: Record<string, unknown>;
  updateWorldMatrix(parents: boolean, children: boolean): void;
}

/** @internal As in the core's marks.rs. */
export const enum Role { Nothing, Triangles, Hull, Trigger, Spawn }

/** @internal What a node's name and `userData` say, with what it takes from above. */
export interface Marks {
  handle: number;
  role: Role;
  surface: number;
  layers: number;
  traits: Traits;
}

/** @internal One copy of some triangles. Copies with the same `key` share them. */
export interface Copy {
  key: unknown;
  matrix: Matrix;
  arrays(): [Float32Array, Uint32Array];
}

/** @internal An object's meshes, under its marks. A glTF's mesh of several materials is several in three.js. */
export interface Part {
  node: Node;
  marks: Marks;
  /** Each is one thing: a copy of every mesh. */
  instances: Copy[][];
  /** A trigger that has no mesh is a cube, unless one below gives it a shape. */
  isShaped?: boolean;
}

/** @internal */
export interface Survey {
  position: Vec3;
  rotation: Quat;
  /** Takes the world to the solid's own space. */
  back: Matrix;
  parts: Part[];
  warnings: string[];
  /** Stops the drawing of what is marked as unseen. */
  hide(): void;
}

const TRAITS: Traits = { material: 0, slick: false, ladder: false, grip: 1, conveyor: ORIGIN };
/** Meshes that stand for no surface, by the flags of three.js's add-ons. */
const NO_SURFACE = /^is(SkinnedMesh|Sky|SkyMesh|LineSegments2|Wireframe|Lensflare(Mesh)?|ShadowMesh|GaussianSplat)$/;

/** GLTFLoader keeps a node's name there, before it makes that unique and drops its dots. */
const isFromFile = (node: Node): boolean => typeof node.userData.name === "string";

/** @internal Puts an object's name before some words. One that has none goes by its place in its parent. */
export function about(node: Node, words: string): string {
  const { name, type, parent } = node;
  if (name || !parent) return `${name ? `"${name}"` : type}: ${words}`;
  return about(parent, `child ${parent.children.indexOf(node)} (${type}): ${words}`);
}

/** @internal Walks an object and its descendants. `keep` gets each handle that it makes. */
export function survey(module: Module, object: SceneObject, traits: Traits, keep: (handle: number) => number): Survey {
  if (typeof object?.updateWorldMatrix !== "function") throw new TypeError("expected a three.js Object3D");
  const root = object as Node;
  const [position, rotation] = poseOf(root);
  const back = root.matrixWorld.clone().compose(position, rotation, { x: 1, y: 1, z: 1 }).invert();
  const [parts, warnings, unseen, branches]: [Part[], string[], Node[], Node[]] = [[], [], [], []];
  const ranges = new Map<unknown, Record<string, object>>();

  /**
   * `outer` is the trigger or spawn point that it is below, and `of` the part whose triangles it carries.
   * `isNear` is false in an LOD's far levels.
   */
  const visit = (node: Node, above: Partial<Marks>, isNear: boolean, outer?: Part, of?: Part): void => {
    const [data, own, texts] = [node.userData, { ...above.traits } as Record<string, unknown>, [] as string[]];
    for (const [key, value] of Object.entries(data)) {
      if (key in TRAITS && value !== null && typeof value === typeof TRAITS[key as keyof Traits]) own[key] = value;
      if (typeof value === "number" || typeof value === "boolean") texts.push(key, `${!!value}`);
      else if ([value].flat().every((it) => typeof it === "string")) texts.push(key, `"${value}`);
    }
    module.pass(`${isFromFile(node) ? data.name : node.name}`, ...texts);
    const handle = keep(module.calls.marks_read(above.handle ?? -1, texts.length / 2));
    const [role, surface, layers, isMarked, isLeftOut, isDrawn] = module.ints;
    for (const words of module.text().split("\0").slice(0, -1)) warnings.push(about(node, words));
    // GLTFLoader leaves this extension to others.
    const extensions = data.gltfExtensions as Record<string, { visible?: boolean }> | undefined;
    if (isLeftOut || extensions?.KHR_node_visibility?.visible === false) branches.push(node);
    if (isLeftOut) return;

    const [marker, owner] = isMarked ? [] : [outer, of];
    const marks: Marks = { handle, role, surface, layers, traits: own };
    const part: Part = owner ?? { node, marks: marker?.marks ?? marks, instances: [] };
    const isMesh = node.isMesh && !Object.keys(node).some((flag) => NO_SURFACE.test(flag));
    if (node.isMesh && (marker || !isDrawn)) unseen.push(node);
    if (isMesh && isNear) copiesOf(node, ranges).forEach((copy, index) => (part.instances[index] ??= []).push(copy));
    // Unmarked meshes below a trigger are its shape, and those below a spawn point only show where that is.
    if (marker && !owner) part.isShaped = true;
    if (!owner && isNear && marker?.marks.role !== Role.Spawn) parts.push(part);
    if (isMesh && marker) marker.isShaped = true;

    // A mesh's marks are its own, and a group hands its marks down.
    const carries = (child: Node): boolean => !!child.isMesh && !node.isMesh && isFromFile(node) && !isFromFile(child);
    const isGroup = !node.isMesh && !node.children.some(carries);
    const inner = role >= Role.Trigger ? part : marker;
    for (const child of node.children) {
      const near = isNear && !node.levels?.some((level, index) => index > 0 && level.object === child);
      if (isGroup || carries(child)) visit(child, marks, near, inner, isGroup ? undefined : part);
      else visit(child, above, near, outer);
    }
  };
  const hide = (): void => {
    // `visible` would hide its children too.
    for (const node of unseen) if (node.children.length) node.layers.mask = 0; else node.visible = false;
    for (const node of branches) node.visible = false;
  };
  visit(root, { traits }, true);
  return { position, rotation, back, parts, warnings, hide };
}

function copiesOf(node: Node, ranges: Map<unknown, Record<string, object>>): Copy[] {
  const { geometry, matrixWorld } = node;
  const isMorphed = node.morphTargetInfluences?.some((weight) => weight);
  if (!ranges.has(geometry)) ranges.set(geometry, {});
  const keys = isMorphed ? {} : (ranges.get(geometry) as Record<string, object>);
  const copy = (matrix: Matrix, { start, count } = geometry.drawRange): Copy => {
    return { key: (keys[`${start} ${count}`] ??= {}), matrix, arrays: () => arraysOf(node, start, count) };
  };
  const instance = (index: number): Matrix => {
    const matrix = matrixWorld.clone();
    node.getMatrixAt(index, matrix);
    return matrix.premultiply(matrixWorld);
  };
  if (node.isInstancedMesh) return Array.from({ length: node.count }, (_, index) => copy(instance(index)));
  if (!node.isBatchedMesh) return [copy(matrixWorld)];
  const copies = [];
  for (let index = 0, left = node.instanceCount; left > 0 && index < node.maxInstanceCount; index++) {
    try {
      const range = node.getGeometryRangeAt(node.getGeometryIdAt(index));
      if (node.getVisibleAt(index)) copies.push(copy(instance(index), range));
      left--;
    } catch {
      // A batch tells of a deleted instance only by throwing.
    }
  }
  return copies;
}

/** three.js undoes interleaving and quantising, and applies morphs. A batch's range uses few of its vertices. */
function arraysOf(node: Node, start: number, count: number): [Float32Array, Uint32Array] {
  const { index, attributes } = node.geometry;
  const corners = attributes.position ? Math.max(0, Math.min(count, (index ?? attributes.position).count - start)) : 0;
  const indices = new Uint32Array(corners - (corners % 3)).map((_, at) => index?.getX(start + at) ?? start + at);
  const first = indices.reduce((a, b) => Math.min(a, b), indices[0]);
  const last = indices.reduce((a, b) => Math.max(a, b), -1);
  const end = Math.min(last + 1, attributes.position?.count ?? 0);
  const [positions, point] = [new Float32Array(Math.max(0, end - first || 0) * 3), node.position.clone()];
  for (let vertex = first; vertex < end; vertex++) {
    node.getVertexPosition(vertex, point).toArray(positions, (vertex - first) * 3);
  }
  return [positions, indices.map((vertex) => vertex - first)];
}

/** @internal The corners of some copies' triangles, in the space that `back` leads to. */
export function cornersOf(copies: Copy[], back: Matrix, { position }: Node): Float32Array {
  const [corners, point]: [number[], Node["position"]] = [[], position.clone()];
  for (const copy of copies) {
    const [[positions, indices], matrix] = [copy.arrays(), copy.matrix.clone().premultiply(back)];
    for (const at of indices) point.fromArray(positions, at * 3).applyMatrix4(matrix).toArray(corners, corners.length);
  }
  return Float32Array.from(corners);
}
