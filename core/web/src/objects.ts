// Reading the triangles of three.js objects, without depending on three.js.

import type { Quat, Vec3 } from "./values.js";

interface Attribute {
  count: number;
  getX(index: number): number;
  getY(index: number): number;
  getZ(index: number): number;
}

/** @internal */
export interface Geometry {
  index: Attribute | null;
  attributes: { position?: Attribute };
  drawRange: { start: number; count: number };
}

interface Matrix {
  elements: ArrayLike<number>;
  clone(): Matrix;
  invert(): Matrix;
  multiply(other: Matrix): Matrix;
  premultiply(other: Matrix): Matrix;
  fromArray(numbers: ArrayLike<number>, offset: number): Matrix;
  compose(position: Vec3, rotation: Quat, scale: Vec3): Matrix;
  decompose(position: Vec3, rotation: Quat, scale: Vec3): Matrix;
}

/** A three.js `Object3D` is one. */
export interface SceneObject {
  readonly name: string;
  readonly children: readonly SceneObject[];
  readonly userData: Record<string, unknown>;
  updateWorldMatrix(parents: boolean, children: boolean): void;
}

interface Node extends SceneObject {
  matrixWorld: Matrix;
  position: Vec3 & { clone(): Vec3 };
  quaternion: Quat & { clone(): Quat & { normalize(): Quat } };
  isMesh?: boolean;
  isSkinnedMesh?: boolean;
  geometry: Geometry;
  instanceMatrix?: { array: ArrayLike<number> };
  count: number;
}

/** @internal Visits each copy of a mesh, with its matrix about the object's pose, and gives that pose. */
export function eachMesh(
  object: SceneObject,
  visit: (geometry: Geometry, matrix: ArrayLike<number>, node: SceneObject) => void,
): { position: Vec3; rotation: Quat } {
  if (typeof object?.updateWorldMatrix !== "function") throw new TypeError("expected a three.js Object3D");
  const root = object as Node;
  root.updateWorldMatrix(true, true);
  const [position, rotation] = [root.position.clone(), root.quaternion.clone()];
  root.matrixWorld.decompose(position, rotation, root.position.clone());
  const back = root.matrixWorld.clone().compose(position, rotation.normalize(), { x: 1, y: 1, z: 1 }).invert();
  for (const waiting = [root]; waiting.length > 0; ) {
    const node = waiting.pop() as Node;
    if (node.userData.collision === false) continue;
    for (const child of node.children) waiting.push(child as Node);
    if (!node.isMesh || node.isSkinnedMesh) continue;
    const matrix = back.clone().multiply(node.matrixWorld);
    if (!node.instanceMatrix) visit(node.geometry, matrix.elements, node);
    for (let copy = 0; node.instanceMatrix && copy < node.count; copy++) {
      const own = matrix.clone().fromArray(node.instanceMatrix.array, copy * 16);
      visit(node.geometry, own.premultiply(matrix).elements, node);
    }
  }
  return { position, rotation };
}

/** @internal The getters undo interleaving and quantising. */
export function arraysOf({ index, attributes: { position }, drawRange }: Geometry): [Float32Array, Uint32Array] {
  const positions = new Float32Array((position?.count ?? 0) * 3);
  for (let vertex = 0; position && vertex < position.count; vertex++) {
    positions[vertex * 3] = position.getX(vertex);
    positions[vertex * 3 + 1] = position.getY(vertex);
    positions[vertex * 3 + 2] = position.getZ(vertex);
  }
  const corners = Math.max(0, Math.min(drawRange.count, (index?.count ?? positions.length / 3) - drawRange.start));
  const indices = new Uint32Array(corners - (corners % 3));
  return [positions, indices.map((_, at) => index?.getX(drawRange.start + at) ?? drawRange.start + at)];
}
