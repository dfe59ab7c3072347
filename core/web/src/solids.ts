// Building one solid of meshes and hulls.

import { Solid, Trigger } from "./entity.js";
import type { Module } from "./module.js";
import { about, type Copy, cornersOf, type Part, Role, type SceneObject, survey } from "./objects.js";
import type { Matrix, Node } from "./placing.js";
import { Layers, ORIGIN, UNTURNED, type Vec3 } from "./values.js";
import type { SolidOptions, Traits, World } from "./world.js";

/** A three.js object's solid, and what its marks made besides. */
export class ObjectSolid extends Solid {
  /** They move and are removed with it. `find` knows each by its name. */
  readonly triggers: Trigger[] = [];
  /** Where they were when it was added. */
  readonly spawns: { position: Vec3; yaw: number }[] = [];
  /** What was untidy about its marks. */
  readonly warnings: string[] = [];
}

/** Checks a handle, and releases it when the solid is built. */
type Keep = (handle: number) => number;

const IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
const FLATTENED = "its scale is 0 along an axis, so it does not collide";
/** The cube that Blender draws for an empty. */
const CUBE = (): ReturnType<Copy["arrays"]> => [
  new Float32Array(24).map((_, at) => (((at / 3) >> at % 3) & 1) * 2 - 1),
  new Uint32Array(8).map((_, at) => at),
];

/** @internal */
export function putFinish(module: Module, at: number, traits: Traits, surface = 0): void {
  const { slick, ladder, material = 0, grip = 1, conveyor = ORIGIN } = traits;
  module.ints.set([surface | (slick ? 0x2 : 0) | (ladder ? 0x8 : 0), material], at);
  module.floats[at + 2] = grip;
  module.putVector(at + 3, "conveyor", conveyor);
}

/** @internal */
export function addPart(module: Module, mesh: number, traits: Traits, matrix = IDENTITY, flags = 0, layers = 0): void {
  module.floats.set(matrix);
  putFinish(module, 16, traits, flags);
  module.check(module.calls.part_add(mesh, layers));
}

/** @internal Adds the parts so far as one solid, and gives its id. */
export function addParts(world: World, { position = ORIGIN, rotation = UNTURNED, layers }: SolidOptions): number {
  world.module.putPose(position, rotation);
  return world.added(world.module.calls.solid_of_parts(world.handle, layers ?? Layers.solid));
}

/** @internal */
export function building<Built>(module: Module, build: (keep: Keep) => Built): Built {
  const handles: number[] = [];
  try {
    return build((handle) => handles[handles.push(module.check(handle)) - 1]);
  } finally {
    module.calls.parts_clear();
    handles.forEach((handle) => module.calls.release(handle));
  }
}

function naming<Made>(node: Node, make: () => Made): Made {
  try {
    return make();
  } catch (cause) {
    throw new Error(about(node, (cause as Error).message), { cause });
  }
}

/** An object whose transform was applied has no origin. The middle of its mesh stands for one. */
function spawnOf({ node, instances }: Part, copy: Matrix): ObjectSolid["spawns"][number] {
  const matrix = node.isMesh ? copy : node.matrixWorld;
  let [, , , , , , , , x, , z, , ...at] = matrix.elements;
  const yaw = Math.fround((Math.atan2(x, z) * 180) / Math.PI);
  if (instances.length > 0 && !at[0] && !at[1] && !at[2]) {
    const corners = cornersOf(instances[0], matrix.clone().compose(ORIGIN, UNTURNED, { x: 1, y: 1, z: 1 }), node);
    const sorted = [0, 1, 2].map((axis) => corners.filter((_, index) => index % 3 === axis).sort());
    const ends = sorted.map((numbers) => [numbers[0], numbers[numbers.length - 1]]);
    if (ends.some(([least, most]) => least * most > 0)) at = ends.map(([least, most]) => (least + most) / 2);
  }
  [x, , z] = at;
  return { position: { x, y: at[1], z }, yaw };
}

/** @internal */
export function addObject(world: World, object: SceneObject, traits: Traits, keep: Keep): ObjectSolid {
  const { module, handle } = world;
  const { position, rotation, back, parts, warnings, hide } = survey(module, object, traits, keep);
  const meshes = new Map<unknown, number>();
  const warn = (node: Node, words = module.text()): unknown => warnings.push(about(node, words));
  const addInstance = ({ node, marks: { role, traits, surface, layers } }: Part, copies: Copy[]): void => {
    if (role === Role.Hull) {
      const corners = cornersOf(copies, back, node);
      // What is scaled to nothing is out of sight too.
      if (corners.every((number, at) => number === corners[at % 3])) return;
      putFinish(module, 0, traits, surface);
      module.pass(corners);
      if (module.check(module.calls.hull_add(layers)) === 0) return;
      warn(node);
    }
    for (const copy of copies) {
      const matrix = copy.matrix.clone().premultiply(back);
      // three.js's rays miss what is flattened too. What is scaled to nothing is only put out of sight.
      if (!matrix.determinant() && matrix.elements.slice(0, 11).some((it) => it)) warn(node, FLATTENED);
      if (!meshes.has(copy.key)) {
        module.pass(...copy.arrays());
        meshes.set(copy.key, keep(module.calls.mesh_new()));
      }
      addPart(module, meshes.get(copy.key) as number, traits, matrix.elements, surface, layers);
    }
  };
  const each = (roles: Role[], visit: (part: Part, copies: Copy[]) => unknown): void => {
    for (const part of parts.filter(({ marks }) => roles.includes(marks.role))) {
      const { node, instances, isShaped, marks } = part;
      const isEmpty = !instances.length && (marks.role === Role.Spawn || (marks.role === Role.Trigger && !isShaped));
      const all = isEmpty ? [[{ key: 0, matrix: node.matrixWorld, arrays: CUBE }]] : instances;
      naming(node, () => all.forEach((copies) => visit(part, copies)));
    }
  };

  each([Role.Triangles, Role.Hull], addInstance);
  const id = naming(object as Node, () => addParts(world, { ...traits, position, rotation }));
  const solid = new ObjectSolid(world, id);
  try {
    each([Role.Spawn], (part, [{ matrix }]) => solid.spawns.push(spawnOf(part, matrix)));
    each([Role.Trigger], ({ node, marks }, copies) => {
      module.pass(cornersOf(copies, back, node));
      const added = module.id(world.changed(module.calls.volume_add(handle, id, marks.handle)));
      return added === null ? warn(node) : solid.triggers.push(new Trigger(world, added));
    });
  } catch (error) {
    solid.remove();
    throw error;
  }
  warnings.forEach((words) => solid.warnings.push(words));
  hide();
  return solid;
}
