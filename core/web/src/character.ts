import { Entity } from "./entity.js";
import { place } from "./placing.js";
import type { CharacterSettings } from "./settings.js";
import { type Contact, ORIGIN, type Placeable, type Quat, Rotation, Touch, type Vec3, Vector } from "./values.js";

/** What a player's keys ask for. What is left out is off. */
export interface Intent {
  /** From -1 (back) to 1. */
  forward?: number;
  /** From -1 (left) to 1. */
  right?: number;
  /** Jumps once a press. Swims and flies upwards while held. */
  jump?: boolean;
  /** With `jump`, it drops through a one-way floor. */
  crouch?: boolean;
  sprint?: boolean;
  dash?: boolean;
}

/** How you move a character yourself. It still slides, steps and keeps to the ground. */
export interface Drive {
  /** In place of its steering. While this is level, it falls and jumps as usual. */
  velocity?: Vec3;
  /** Metres to go as well, such as root motion or wind. */
  displacement?: Vec3;
  /** It neither falls nor jumps. */
  weightless?: boolean;
  /** What its own steering runs at. */
  speed?: number;
  /** Multiplies its friction and acceleration on the ground; about 0.1 for ice. */
  grip?: number;
}

/** A wall and the metres to it, or the top of a ledge and the metres up to it. */
export interface Felt extends Contact {
  readonly distance: number;
}

const GROUNDS = ["ground", "steep", "air", "swimming", "ladder"] as const;
export type Ground = (typeof GROUNDS)[number];

/** Where `character_read` puts each value. */
const enum At {
  Feet = 0, Velocity = 3, FeetBefore = 6, Eye = 9, Up = 12, FloorNormal = 15, Wall = 18, Rotation = 21,
  Yaw = 25, Pitch, Height, StepOffset, Landed, Stepped,
  Ground, Crouched, Jumped, Moves, Began, Ended, Floor, Material, Crushed, Teleported, End,
}

class Feeling extends Touch implements Felt {
  distance = 0.5;
}

/** @internal Writes its axes, and gives its buttons as bits. */
export function putIntent(floats: Float32Array, intent: Intent): number {
  floats[0] = intent.forward === undefined ? 0 : intent.forward;
  floats[1] = intent.right === undefined ? 0 : intent.right;
  return (intent.jump ? 1 : 0) | (intent.crouch ? 2 : 0) | (intent.sprint ? 4 : 0) | (intent.dash ? 8 : 0);
}

/** The objects that it gives are its own, and are used again. Copy what you keep. */
export class Character extends Entity {
  readonly #floats = new Float32Array(At.End);
  readonly #ints = new Int32Array(this.#floats.buffer);
  readonly #vectors = Array.from({ length: At.Rotation / 3 }, () => new Vector());
  readonly #rotation = new Rotation();
  readonly #contacts: Touch[] = [];
  #felt?: Feeling;
  #stamp = -1;
  /** How many words have been read since that changed. */
  #known = 0;

  /** Its feet. */
  get position(): Readonly<Vec3> { return this.#vector(At.Feet); }
  /** On the ground it is level, and relative to the floor. */
  get velocity(): Readonly<Vec3> { return this.#vector(At.Velocity); }
  get eye(): Readonly<Vec3> { return this.#vector(At.Eye); }
  get up(): Readonly<Vec3> { return this.#vector(At.Up); }
  /** Takes -Z to the way that its body faces, and +Y to its up. */
  get rotation(): Readonly<Quat> { return this.#rotation.read(this.#read(), At.Rotation); }
  /** Where it looks, and so which way is forward. */
  get yaw(): number { return this.#read()[At.Yaw]; }
  get pitch(): number { return this.#read()[At.Pitch]; }
  /** As it stands or crouches now. */
  get height(): number { return this.#read()[At.Height]; }
  get crouched(): boolean { return this.#whole(At.Crouched) !== 0; }
  /** What holds it up. */
  get ground(): Ground { return GROUNDS[this.#whole(At.Ground)]; }
  /** The id of what it stands on, `LEVEL` or `NOTHING`. */
  get floor(): number { return this.#whole(At.Floor); }
  /** Zero off the ground. */
  get floorNormal(): Readonly<Vec3> { return this.#vector(At.FloorNormal); }
  get floorMaterial(): number { return this.#whole(At.Material); }
  /** Of a wall that it pressed on in the last tick, or zero. */
  get wallNormal(): Readonly<Vec3> { return this.#vector(At.Wall); }
  /** Whether it jumped in the last tick. */
  get jumped(): boolean { return this.#whole(At.Jumped) !== 0; }
  /** The speed at which it landed in the last tick, or zero. */
  get landed(): number { return this.#read()[At.Landed]; }
  /** Metres that it stepped up in the last tick, or down if negative. */
  get stepped(): number { return this.#read()[At.Stepped]; }
  /** The id of what pinned it in the last tick, `LEVEL` or `NOTHING`. */
  get crushedBy(): number { return this.#whole(At.Crushed); }
  /** Bits of `Moves`: those that it made in the last tick, and those that it began and ended then. */
  get moves(): number { return this.#whole(At.Moves); }
  get began(): number { return this.#whole(At.Began); }
  get ended(): number { return this.#whole(At.Ended); }

  /** Sets what its keys ask for. It holds until it is replaced, and a press lasts until a tick has seen it. */
  intend(intent: Intent): void {
    this.space.between.intend(this.key, putIntent(this.space.module.floats, intent), false);
  }

  /** Sets where it looks. Positive yaw is left, and positive pitch is up. */
  look(yaw: number, pitch = 0): void {
    const { module, handle } = this.space;
    module.floats[0] = yaw;
    module.floats[1] = pitch;
    this.space.changed(module.calls.character_look(handle, this.key, false));
  }

  /** Looks further left and up by so many degrees. */
  turn(yaw: number, pitch = 0): void {
    const { module, handle } = this.space;
    module.floats[0] = yaw;
    module.floats[1] = pitch;
    this.space.changed(module.calls.character_look(handle, this.key, true));
  }

  /** Moves it your way for the next `step`, or over the next `update`. Displacements add up until they are made. */
  drive(drive: Drive): void {
    const { module, between } = this.space;
    module.putVector(0, "velocity", drive.velocity ?? ORIGIN);
    module.putVector(3, "displacement", drive.displacement ?? ORIGIN);
    module.floats[6] = drive.speed === undefined ? 0 : drive.speed;
    module.floats[7] = drive.grip === undefined ? 1 : drive.grip;
    const flags = (drive.velocity ? 1 : 0) | (drive.speed === undefined ? 0 : 2) | (drive.weightless ? 4 : 0);
    between.drive(this.key, flags);
  }

  /** Puts it at rest with its feet at a point, or at the nearest place with room. It looks as before. */
  teleport(position: Vec3): void {
    this.space.module.putVector(0, "position", position);
    this.space.changed(this.space.module.calls.character_teleport(this.space.handle, this.key));
  }

  /** Throws it, as a jump pad does. */
  launch(velocity: Vec3): void {
    this.space.module.putVector(0, "velocity", velocity);
    this.space.changed(this.space.module.calls.character_launch(this.space.handle, this.key));
  }

  /** From the next tick on it falls away from `up`, and turns as far as there is room. `null` gives it the world's. */
  setUp(up: Vec3 | null): void {
    this.space.module.putVector(0, "up", up === null ? ORIGIN : up);
    this.space.changed(this.space.module.calls.character_up(this.space.handle, this.key, up !== null));
  }

  setMode(mode: "Walk" | "Fly" | "NoClip"): void {
    const { module, handle } = this.space;
    module.passJson(mode);
    this.space.changed(module.calls.character_mode(handle, this.key));
  }

  /** Changes some of its settings. */
  tune(settings: CharacterSettings): void {
    const { module, handle } = this.space;
    module.passJson(settings);
    this.space.changed(module.calls.character_tune(handle, this.key));
  }

  /** A copy of all its settings. */
  settings(): Required<Omit<CharacterSettings, "preset">> {
    const { module, handle } = this.space;
    return JSON.parse(module.textOf(module.calls.character_settings(handle, this.key)));
  }

  /** Makes it list what it touches from the next tick on, which costs a little. */
  keepContacts(keep = true): void {
    this.space.changed(this.space.module.calls.character_keep_contacts(this.space.handle, this.key, keep));
  }

  /** Visits each surface that it met in the last tick, with its floor last, and gives how many. See `keepContacts`. */
  contacts(visit?: (contact: Contact) => void): number {
    const { module, handle } = this.space;
    const count = module.check(module.calls.character_contacts(handle, this.key));
    for (let index = 0; index < count; index++) {
      (this.#contacts[index] ??= new Touch()).read(module.floats, module.ints, index * Touch.WORDS);
    }
    for (let index = 0; index < count; index++) visit?.(this.#contacts[index]);
    return count;
  }

  /** The nearest wall within `reach` of its hull, on any side. */
  feelWall(reach: number): Felt | null {
    return this.#feel(false, reach, ORIGIN);
  }

  /** The ledge within arm's length in a direction, if its top is at most `highest` above the feet. */
  feelLedge(direction: Vec3, highest: number): Felt | null {
    return this.#feel(true, highest, direction);
  }

  /** Puts an object, under any parent, where it is to be drawn now: between two ticks, and gliding up stairs. */
  applyTo(object: Placeable): void {
    const floats = this.#read();
    const fraction = this.space.fraction;
    for (let axis = 0; axis < 3; axis++) {
      const before = floats[At.FeetBefore + axis];
      const lift = floats[At.Up + axis] * floats[At.StepOffset];
      drawn[axis] = before + (floats[At.Feet + axis] - before) * fraction + lift;
    }
    const rotation = this.space.between.of(this.key).blend(turned.read(floats, At.Rotation), this.space);
    place(object, this.#vectors[At.FeetBefore / 3].read(drawn, 0), rotation);
  }

  #feel(ledge: boolean, reach: number, direction: Vec3): Felt | null {
    const { module, handle } = this.space;
    module.floats[0] = reach;
    module.putVector(1, "direction", direction);
    if (module.check(module.calls.character_sense(handle, this.key, ledge)) === 0) return null;
    const felt = (this.#felt ??= new Feeling()).read(module.floats, module.ints, 1);
    felt.distance = module.floats[0];
    return felt;
  }

  #read(end: At = At.End): Float32Array {
    if (this.#stamp !== this.space.stamp || this.#known < end) this.#refresh(end);
    return this.#floats;
  }

  #refresh(end: At): void {
    const { module, handle, stamp } = this.space;
    module.check(module.calls.character_read(handle, this.key, end === At.End));
    const ints = module.ints;
    for (let word = 0; word < end; word++) this.#ints[word] = ints[word];
    this.#stamp = stamp;
    this.#known = end;
  }

  #whole(at: At): number {
    this.#read();
    return this.#ints[at];
  }

  #vector(at: At): Vector {
    return this.#vectors[at / 3].read(this.#read(at < At.FeetBefore ? At.FeetBefore : At.End), at);
  }
}

const [drawn, turned] = [new Float32Array(3), new Rotation()];
