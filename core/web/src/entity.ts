// Things in a world.

import { place } from "./placing.js";
import type { Space } from "./space.js";
import { type Placeable, type Quat, Rotation, UNTURNED, type Vec3, Vector } from "./values.js";

/** It lasts until it is removed, or its space is freed. */
export abstract class Entity {
  /** What it is in. */
  readonly space: Space;
  /** What hits and events call it. */
  readonly id: number;
  /** @internal The id as a signed number, which is small even for a local camera. */
  readonly key: number;

  /** @internal */
  constructor(space: Space, id: number) {
    this.space = space;
    this.id = id >>> 0;
    this.key = id | 0;
  }

  /** Takes it away. A camera that follows it stays where it is, since a restore may bring it back. */
  remove(): void {
    this.space.changed(this.space.module.calls.remove(this.space.handle, this.key));
    this.space.between.forget(this.key);
  }
}

/** A box that notices characters. A world's `events` say who enters and leaves it. */
export class Trigger extends Entity {}

/** A closed place, a costly one or a link, which routes heed until it is removed. */
export class RouteMark extends Entity {}

export class Solid extends Entity {
  readonly #position = new Vector();
  readonly #rotation = new Rotation();

  /** Where its origin is. The object is used again. */
  get position(): Readonly<Vec3> {
    this.#read(false);
    return this.#position;
  }

  get rotation(): Readonly<Quat> {
    this.#read(false);
    return this.#rotation;
  }

  /**
   * Moves it over the next tick, in which it carries and pushes characters. It stops short of crushing one.
   * Without a `rotation` it keeps the one that it has.
   */
  moveTo(position: Vec3, rotation?: Quat): void {
    this.#move(position, rotation, false);
  }

  /** Puts it somewhere at once. It carries nobody. */
  place(position: Vec3, rotation?: Quat): void {
    this.#move(position, rotation, true);
  }

  /** Puts an object, under any parent, where it is to be drawn now: between two ticks. */
  applyTo(object: Placeable): void {
    this.#read(true);
    place(object, this.#position, this.#rotation);
  }

  #move(position: Vec3, rotation: Quat | undefined, atOnce: boolean): void {
    const { module, handle } = this.space;
    module.putPose(position, rotation ?? UNTURNED);
    this.space.changed(module.calls.solid_move(handle, this.key, atOnce, !!rotation));
  }

  #read(between: boolean): void {
    const { module, handle } = this.space;
    module.floats[0] = between ? this.space.fraction : 1;
    module.check(module.calls.solid_read(handle, this.key));
    this.#position.read(module.floats, 0);
    this.#rotation.read(module.floats, 3);
  }
}
