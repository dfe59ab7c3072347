// Between poses in the world and three.js objects, which may be under any parent.

import type { SceneObject } from "./objects.js";
import type { Placeable, Quat, Vec3 } from "./values.js";

// The parts of three.js's classes that are used here.

interface Point extends Vec3 {
  clone(): Point;
  copy(from: Vec3): Point;
  add(other: Vec3): Point;
  sub(other: Vec3): Point;
  applyMatrix4(matrix: Matrix): Point;
  fromArray(numbers: ArrayLike<number>, at: number): Point;
  toArray(numbers: ArrayLike<number>, at: number): unknown;
}

interface Turn extends Quat {
  clone(): Turn;
  copy(from: Quat): Turn;
  set(x: number, y: number, z: number, w: number): Turn;
  invert(): Turn;
  normalize(): Turn;
  premultiply(other: Turn): Turn;
}

/** @internal */
export interface Matrix {
  elements: number[];
  clone(): Matrix;
  copy(from: Matrix): Matrix;
  invert(): Matrix;
  determinant(): number;
  premultiply(other: Matrix): Matrix;
  compose(position: Vec3, rotation: Quat, scale: Vec3): Matrix;
  decompose(position: Vec3, rotation: Quat, scale: Vec3): Matrix;
}

interface Attribute { count: number; getX(index: number): number }
interface Range { start: number; count: number }

/** @internal */
export interface Node extends SceneObject {
  type: string;
  parent: Node | null;
  children: Node[];
  visible: boolean;
  layers: { mask: number };
  position: Point;
  quaternion: Turn;
  scale: Point;
  pivot?: Point | null;
  matrix: Matrix;
  matrixWorld: Matrix;
  matrixAutoUpdate: boolean;
  matrixWorldAutoUpdate: boolean;
  matrixWorldNeedsUpdate: boolean;
  updateMatrix(): void;
  updateMatrixWorld(force: boolean): void;
  levels?: { object: Node }[];
  isMesh?: boolean;
  geometry: { index: Attribute | null; attributes: { position?: Attribute }; drawRange: Range };
  morphTargetInfluences?: number[];
  getVertexPosition(index: number, into: Point): Point;
  isInstancedMesh?: boolean;
  count: number;
  getMatrixAt(index: number, into: Matrix): unknown;
  isBatchedMesh?: boolean;
  instanceCount: number;
  maxInstanceCount: number;
  getVisibleAt(index: number): boolean;
  getGeometryIdAt(index: number): number;
  getGeometryRangeAt(id: number): Range;
}

let scratch: { matrix: Matrix; point: Point; scale: Point; turn: Turn } | undefined;

/** three.js passes over a matrix that was set by hand, unless it is told of that. */
function refresh(node: Node | null): void {
  if (!node) return;
  refresh(node.parent);
  node.matrixWorldNeedsUpdate = true;
  node.updateWorldMatrix(false, false);
}

/** Takes a matrix apart. A mirror is always in `scale.x`, and one that is flattened has no turn. */
function split(node: Node, matrix: Matrix): NonNullable<typeof scratch> {
  const { position, quaternion } = node;
  scratch ??= { matrix: matrix.clone(), point: position.clone(), scale: position.clone(), turn: quaternion.clone() };
  scratch.matrix.copy(matrix).decompose(scratch.point, scratch.turn, scratch.scale);
  scratch.turn.normalize();
  return scratch;
}

/** The same turn, seen in a mirror across X if `scale` has one. */
const mirrored = (turn: Turn, scale: Vec3): Turn => (scale.x < 0 ? turn.set(turn.x, -turn.y, -turn.z, turn.w) : turn);

/** What an object is placed in, if not in the world itself. */
const parentOf = (node: Node): Node | null => (node.matrixWorldAutoUpdate === false ? null : node.parent);

/** The matrix that places an object, if that is set by hand. */
function manual(node: Node): Matrix | null {
  return node.matrixWorldAutoUpdate === false ? node.matrixWorld : node.matrixAutoUpdate === false ? node.matrix : null;
}

/** @internal The pose that `place` would leave an object at. Without a parent, it is the object's own. */
export function poseOf(node: Node): [Vec3, Quat] {
  refresh(node.parent);
  node.updateMatrixWorld(true);
  const [position, rotation, parent] = [node.position.clone(), node.quaternion.clone(), parentOf(node)];
  if (!manual(node)?.decompose(position, rotation, position.clone()) && node.pivot) position.add(node.pivot);
  if (parent) {
    const { matrix, turn, scale } = split(node, parent.matrixWorld);
    position.applyMatrix4(matrix);
    mirrored(rotation, scale).premultiply(turn);
  }
  return [position, rotation.normalize()];
}

/** @internal Puts an object at a pose in the world. It keeps its scale. */
export function place(object: Placeable, position: Vec3, rotation: Quat): void {
  const node = object as Node;
  const parent = parentOf(node);
  const matrix = manual(node);
  matrix?.decompose(node.position, node.quaternion, node.scale);
  node.position.copy(position);
  node.quaternion.copy(rotation);
  if (parent) {
    refresh(parent);
    const { matrix, turn, scale } = split(node, parent.matrixWorld);
    node.position.applyMatrix4(matrix.invert());
    mirrored(node.quaternion.premultiply(turn.invert()), scale);
  }
  if (matrix) {
    matrix.compose(node.position, node.quaternion, node.scale);
    node.matrixWorldNeedsUpdate = true;
  } else if (node.pivot) {
    node.position.sub(node.pivot);
  }
}
