import { type Intent, putIntent } from "./character.js";
import { Entity } from "./entity.js";
import { place } from "./placing.js";
import type { CameraSettings, Zone } from "./settings.js";
import { checkedId, NOTHING, type Placeable, type Quat, Rotation, type Vec3, Vector } from "./values.js";

/** Where to draw from. Unturned, it looks along -Z with +Y up, as a three.js camera does. */
export interface Shot {
  readonly position: Readonly<Vec3>;
  readonly rotation: Readonly<Quat>;
  /** Vertical, in degrees. */
  readonly fov: number;
  /** Draw with this: in a cramped place it is closer than the settings'. */
  readonly near: number;
  readonly far: number;
  /** How opaque to draw the target: 1, falling to 0 as the camera nears it. */
  readonly fade: number;
  /** The id of what is in the way, `LEVEL` or `NOTHING`. */
  readonly blocker: number;
  /** Whether the near plane is known to touch no solid and to see the target. */
  readonly clear: boolean;
  /** The point that it is locked on to, to mark in the picture. */
  readonly locked: Readonly<Vec3> | null;
}

/** A three.js `PerspectiveCamera` is one. */
export interface Perspective extends Placeable {
  fov: number;
  near: number;
  far: number;
  readonly aspect: number;
  updateProjectionMatrix(): void;
}

class Taken implements Shot {
  position = new Vector();
  rotation = new Rotation();
  fov = 0.5;
  near = 0.5;
  far = 0.5;
  fade = 0.5;
  blocker = NOTHING;
  clear = false;
  locked: Vec3 | null = null;
}

export class Camera extends Entity {
  readonly #shot = new Taken();
  readonly #locked = new Vector();

  /** The shot for now, between two ticks, for a picture of this width over height. The object is used again. */
  shot(aspect?: number): Shot {
    this.space.module.floats[1] = aspect ?? 0;
    return this.#take();
  }

  /** Gives a three.js camera that shot, with its lens. */
  applyTo(camera: Perspective): Shot {
    // A canvas that is not laid out yet has no aspect.
    this.space.module.floats[1] = camera.aspect > 0 && camera.aspect < Infinity ? camera.aspect : 0;
    const shot = this.#take();
    place(camera, shot.position, shot.rotation);
    if (camera.fov !== shot.fov || camera.near !== shot.near || camera.far !== shot.far) {
      camera.fov = shot.fov;
      camera.near = shot.near;
      camera.far = shot.far;
      camera.updateProjectionMatrix();
    }
    return shot;
  }

  /** Takes other settings, and blends to them over `seconds`. */
  switchTo(settings: CameraSettings, seconds = 0): void {
    const { module, handle } = this.space;
    module.floats[0] = seconds;
    module.passJson(settings);
    module.check(module.calls.camera_switch(handle, this.key));
  }

  /** Multiplies the boom's length, within its limits. */
  zoom(factor: number): void {
    const { module, handle } = this.space;
    module.floats[0] = factor;
    module.check(module.calls.camera_zoom(handle, this.key));
  }

  /** Adds to the shake's strength, which runs from 0 to 1. */
  shake(strength: number): void {
    const { module, handle } = this.space;
    module.floats[0] = strength;
    module.check(module.calls.camera_shake(handle, this.key));
  }

  /** Sets the gaze of an orbit or free rig, or how far a follow rig is turned from its target's. */
  look(yaw: number, pitch = 0): void {
    const { module, handle } = this.space;
    module.floats[0] = yaw;
    module.floats[1] = pitch;
    module.check(module.calls.camera_turn(handle, this.key));
  }

  /** Sets how a free rig flies: rightwards, upwards and forwards, each from -1 to 1. */
  fly(input: Vec3): void {
    const { module, handle } = this.space;
    module.putVector(0, "input", input);
    module.check(module.calls.camera_fly(handle, this.key));
  }

  /** Keeps a second character, or a solid, in the picture. */
  lockOn(other: Entity | null): void {
    const { module, handle } = this.space;
    if (other && other.space !== this.space) throw new Error("it is not in this camera's world");
    module.check(module.calls.camera_lock_on(handle, this.key, other?.key ?? NOTHING));
  }

  /** The id of what a player would lock on to: one near and in sight, of these or of all characters and bodies. */
  chooseLock(among?: Entity[]): number | null {
    const { module, handle } = this.space;
    module.pass(this.#ids(among ?? []));
    return module.id(module.calls.camera_choose_lock(handle, this.key, among !== undefined));
  }

  /** In place of its character's `intend`: that goes where the stick points in the picture, also across a cut. */
  steer(stick: Intent): void {
    this.space.between.intend(this.key, putIntent(this.space.module.floats, stick), true);
    this.space.changed(0);
  }

  /** Gives it places in which it takes other settings. */
  setZones(zones: Zone[]): void {
    const { module, handle } = this.space;
    module.passJson(zones);
    module.check(module.calls.camera_zones(handle, this.key));
  }

  /** Keeps these in the picture too. A weight draws its middle; the default, and the target's own, is 1. */
  setGroup(members: { entity: Entity; weight?: number }[]): void {
    const { module, handle } = this.space;
    module.pass(this.#ids(members.map((it) => it.entity)), Float32Array.from(members, (it) => it.weight ?? 1));
    module.check(module.calls.camera_group(handle, this.key));
  }

  /** The ids of the solids that hide its target, for you to fade. The level's are `LEVEL`. */
  hiding(): number[] {
    const { module, handle } = this.space;
    const count = module.check(module.calls.camera_hiding(handle, this.key));
    return [...new Set(module.ints.subarray(0, count))];
  }

  #ids(entities: Entity[]): Uint32Array {
    if (entities.some((entity) => entity?.space !== this.space)) throw new Error("it is not in this camera's world");
    return Uint32Array.from(entities, (entity) => checkedId(entity.id));
  }

  #take(): Shot {
    const { module, handle } = this.space;
    module.floats[0] = this.space.fraction;
    module.check(module.calls.camera_read(handle, this.key));
    const { floats, ints } = module;
    const shot = this.#shot;
    shot.position.read(floats, 0);
    shot.rotation.read(floats, 3);
    shot.fov = floats[7];
    shot.near = floats[8];
    shot.far = floats[9];
    shot.fade = floats[10];
    shot.blocker = ints[11];
    shot.clear = ints[12] !== 0;
    this.#locked.read(floats, 14);
    shot.locked = ints[13] === 0 ? null : this.#locked;
    return shot;
  }
}
