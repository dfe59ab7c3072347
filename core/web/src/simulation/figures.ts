// What figures are doing, the poses of glTF models, and foot placement.

import type { Character } from "../character.js";
import { type Module, Owned } from "../module.js";
import { type Quat, Rotation, type Vec3, Vector } from "../values.js";
import type { Simulation } from "./simulation.js";

export type Movement =
  | "Idle" | "Turn" | "Walk" | "Run" | "Back" | "CrouchIdle" | "CrouchWalk" | "Jump" | "JumpBack" | "Land" | "LandBack"
  | "Swim" | "Climb" | "Sprint" | "Dash" | "Flip" | "WallSlide" | "Mantle";

/** What a figure is doing, to drive your own animation from. It is saved and rolled back. */
export interface Animation {
  movement: Movement;
  /** For how long it has done that. */
  seconds: number;
  /** What it did before, to blend from. */
  previous: Movement;
  previousSeconds: number;
  legsYaw: number;
  /** How far a person would be through a pair of steps, from 0 to 1. */
  stride: number;
  /** Over its floor, as it faces: +X is to its right, and -Z ahead. */
  velocity: Vec3;
  /** Metres that it has gone along the ground. It starts again at 1,024. */
  distance: number;
  /** Those that `Play` began. `time` is seconds into the clip, and `weight` how much it shows. */
  clips: { clip: string; from: string | null; looped: boolean; time: number; weight: number }[];
}

/** What was found in a glTF model. */
export interface Model {
  name: string;
  clips: { name: string; seconds: number }[];
  /** The clip for each role, such as "Run". `speed` is in the figure's heights a second, if its feet told that. */
  cast: { role: string; clip: string | null; standsIn: boolean; speed: number | null }[];
  /** The names of each leg's thigh, shin and foot. */
  legs: [string, string, string][];
}

/** A three.js `Object3D` is one. */
export interface ModelNode {
  matrixWorld: { elements: number[] };
  matrixWorldAutoUpdate: boolean;
  morphTargetInfluences?: number[];
  children: ModelNode[];
}

function repliedFloats(module: Module, status: number): Float32Array {
  module.check(status);
  return new Float32Array(module.reply().slice().buffer);
}

/** Poses the glTF model of one character: it blends its clips, and stands its feet on the ground. */
export class Animator extends Owned {
  readonly #character: Character;
  readonly #drawn = {
    position: { copy: (from: Vec3): void => this.module.putVector(0, "position", from) },
    quaternion: { copy: ({ x, y, z, w }: Quat): void => this.module.floats.set([x, y, z, w], 3) },
  };

  /** The character must be of a simulation whose stage has its model. */
  constructor(character: Character) {
    if (!character?.space?.module.calls.figure_animator) throw new TypeError("expected a character of a `Simulation`");
    super(character.space.module, character.space.module.calls.figure_animator());
    this.#character = character;
  }

  /**
   * Poses the file's nodes in the world, as the character is to be drawn now. They are in the file's order, as
   * `await gltf.parser.getDependencies("node")` gives them.
   */
  applyTo(nodes: ArrayLike<ModelNode | undefined>): void {
    const { module, handle } = this;
    const { space, key } = this.#character;
    this.#character.applyTo(this.#drawn);
    module.floats[7] = space.fraction;
    const floats = repliedFloats(module, module.calls.figure_pose(handle, space.handle, key));
    for (let at = 0; at < floats.length; at += 18 + floats[at + 17]) {
      const node = nodes[floats[at]];
      if (!node) continue;
      node.matrixWorldAutoUpdate = false;
      for (let index = 0; index < 16; index++) node.matrixWorld.elements[index] = floats[at + 1 + index];
      // A mesh of several primitives is a group of them.
      for (const mesh of floats[at + 17] === 0 ? [] : node.morphTargetInfluences ? [node] : node.children) {
        mesh.morphTargetInfluences?.forEach((_, index, weights) => (weights[index] = floats[at + 18 + index]));
      }
    }
  }
}

/** A leg in the world. The heel and the toe are the two ends of the underside of the foot. */
export interface Leg { hip: Vec3; knee: Vec3; ankle: Vec3; heel: Vec3; toe: Vec3 }

export interface PlacedLeg extends Leg {
  /** What the animated rotations in the world of the thigh, shin and foot are multiplied by, from the left. */
  turns: [Quat, Quat, Quat];
  /** Whether the foot is held on the ground. */
  planted: boolean;
}

export interface Stance {
  /** The figure's origin, on the flat floor that its animation was made for. */
  position: Vec3;
  /** Takes +Y to its up, and -Z to the way that it faces. */
  rotation: Quat;
  /** Off the ground, the legs ease back to their animation. */
  grounded: boolean;
  /** Metres above and below the origin within which ground is looked for; 0.5 by default. */
  reach?: number;
  /** Metres above the animation's floor within which a sole counts as down; 0.025 by default. */
  contactHeight?: number;
  /** Metres by which the hips sink as well. */
  crouch?: number;
  /** The `Layers` that can be stood on. */
  layers?: number;
}

const POINTS = ["hip", "knee", "ankle", "heel", "toe"] as const;

/** Foot placement for an animation of your own. It remembers one figure's feet from picture to picture. */
export class Feet extends Owned {
  readonly #simulation: Simulation;

  constructor(simulation: Simulation) {
    if (!simulation?.module?.calls.figure_feet) throw new TypeError("expected a `Simulation`");
    super(simulation.module, simulation.module.calls.figure_feet());
    this.#simulation = simulation;
  }

  /**
   * Stands up to 8 legs on the ground, after your animation has posed them and so many seconds after the last call.
   * Draw the body at the position and rotation that it gives, in place of the stance's.
   */
  place(legs: readonly Leg[], stance: Stance, seconds: number): { position: Vec3; rotation: Quat; legs: PlacedLeg[] } {
    const { module, handle } = this;
    const world = this.#simulation.handle;
    const points = new Float32Array(legs.length * 15);
    for (let at = 0; at < points.length; at += 3) {
      const { x, y, z } = legs[Math.floor(at / 15)][POINTS[(at / 3) % 5]];
      points[at] = x;
      points[at + 1] = y;
      points[at + 2] = z;
    }
    module.putPose(stance.position, stance.rotation);
    module.floats.set([seconds, stance.reach ?? -1, stance.contactHeight ?? -1, stance.crouch ?? -1], 7);
    module.pass(points);
    const { grounded, layers } = stance;
    const status = module.calls.figure_place_feet(handle, world, !!grounded, layers !== undefined, layers ?? 0);
    const floats = repliedFloats(module, status);
    const point = (at: number): Vec3 => new Vector().read(floats, at);
    const turn = (at: number): Quat => new Rotation().read(floats, at);
    const placed = legs.map((_, index): PlacedLeg => {
      const at = 7 + 28 * index;
      const [hip, knee, ankle, heel, toe] = POINTS.map((_, joint) => point(at + 3 * joint));
      const turns: PlacedLeg["turns"] = [turn(at + 15), turn(at + 19), turn(at + 23)];
      return { hip, knee, ankle, heel, toe, turns, planted: floats[at + 27] !== 0 };
    });
    return { position: point(0), rotation: turn(3), legs: placed };
  }
}
