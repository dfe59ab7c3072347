// Frames and ticks come at different rates. This keeps what one would lose of the other.

import type { Space } from "./space.js";
import type { Quat } from "./values.js";

/** Seconds that are only rounding. */
const DUST = 1e-6;

/** @internal Where `character_read` puts the rotation, and whether it has teleported. */
export const enum Read { Rotation = 21, Teleported = 40 }

/** @internal What is kept of a character, or of a camera that steers one. */
export class Pending {
  /** The last intent, and whether a camera gave it. */
  forward = 0.5;
  right = 0.5;
  buttons = 0;
  steers = false;
  /** The buttons that the last tick saw, and those that have differed from that since. */
  seen = 0;
  changed = 0;
  /** The last drive, as in the mailbox, with all the displacement that is still to go. */
  readonly drive = new Float64Array(8);
  driveFlags = 0;
  /** It has a drive that no tick has seen; and one from a frame whose time has not been counted. */
  isDriven = false;
  isFresh = false;
  /** Seconds over which that displacement is spread. */
  span = 0;
  /** If it is drawn: its rotation before the last tick, and after it. */
  turns?: Float32Array;

  constructor(readonly key: number) {}

  /** The rotation to draw. What the gaze has turned since the tick shows at once. */
  blend(now: Quat, { fraction }: Space): Quat {
    const turns = (this.turns ??= new Float32Array(8));
    const along = now.x * turns[4] + now.y * turns[5] + now.z * turns[6] + now.w * turns[7];
    const back = along < 0 ? fraction - 1 : 1 - fraction;
    now.x += (turns[0] - turns[4]) * back;
    now.y += (turns[1] - turns[5]) * back;
    now.z += (turns[2] - turns[6]) * back;
    now.w += (turns[3] - turns[7]) * back;
    const length = Math.sqrt(now.x * now.x + now.y * now.y + now.z * now.z + now.w * now.w);
    now.x /= length;
    now.y /= length;
    now.z /= length;
    now.w /= length;
    return now;
  }
}

/** @internal */
export class Between {
  /** It is inside `update`, whose callback speaks of single ticks. */
  isTicking = false;
  /** The lengths of the last frame and of a tick. As arguments they would be boxed. */
  readonly seconds = new Float64Array(2);
  readonly #space: Space;
  readonly #byKey = new Map<number, Pending>();
  /** The same as a list, which makes no garbage to go through. It is made again after any has been forgotten. */
  #list?: Pending[];

  constructor(space: Space) {
    this.#space = space;
  }

  of(key: number): Pending {
    let pending = this.#byKey.get(key);
    if (!pending) {
      this.#byKey.set(key, (pending = new Pending(key)));
      this.#list?.push(pending);
    }
    return pending;
  }

  /** Of one entity, or of all. */
  forget(key?: number): void {
    if (key === undefined) this.#byKey.clear();
    else if (!this.#byKey.delete(key)) return;
    this.#list = undefined;
  }

  get #all(): Pending[] {
    return (this.#list ??= [...this.#byKey.values()]);
  }

  /** The axes are in the mailbox. */
  intend(key: number, buttons: number, steers: boolean): void {
    const { module, handle } = this.#space;
    const forward = module.floats[0];
    const right = module.floats[1];
    const { calls } = module;
    module.check(steers ? calls.camera_steer(handle, key, buttons) : calls.character_intend(handle, key, buttons));
    const pending = this.of(key);
    pending.forward = forward;
    pending.right = right;
    pending.buttons = buttons;
    pending.steers = steers;
    pending.changed |= buttons & ~pending.seen;
  }

  /** The drive is in the mailbox. */
  drive(key: number, flags: number): void {
    const { module, handle } = this.#space;
    const { floats } = module;
    const pending = this.of(key);
    for (let at = 3; at < 6; at++) floats[at] += pending.drive[at];
    for (let at = 0; at < 8; at++) asked[at] = floats[at];
    module.check(module.calls.character_drive(handle, key, flags));
    pending.drive.set(asked);
    pending.driveFlags = flags;
    pending.isDriven = true;
    pending.isFresh = !this.isTicking;
  }

  /** A release counts only once a frame has ended with it. */
  endFrame(): void {
    for (let index = 0; index < this.#all.length; index++) {
      const pending = this.#all[index];
      pending.changed |= pending.buttons ^ pending.seen;
      if (pending.isFresh) pending.span += this.seconds[0];
      pending.isFresh = false;
    }
  }

  step(): void {
    const { module, handle } = this.#space;
    const all = this.#all;
    const { seconds } = this;
    for (let index = 0; index < all.length; index++) {
      const pending = all[index];
      const { drive, span } = pending;
      pending.seen ^= pending.changed | (pending.buttons ^ pending.seen);
      this.#tell(pending, pending.seen);
      if (pending.isDriven || span > 0) {
        const left = this.isTicking && span > seconds[1] + DUST ? span - seconds[1] : 0;
        const { floats } = module;
        floats.set(drive);
        for (let at = 3; at < 6; at++) floats[at] -= drive[at] *= left && left / span;
        if (left > 0 || !pending.isDriven) module.calls.character_drive(handle, pending.key, pending.driveFlags);
        pending.span = left;
        pending.isDriven = pending.isFresh = false;
      }
      this.#readTurn(pending, 0);
    }
    this.#space.changed(module.calls.world_step(handle));
    for (let index = 0; index < all.length; index++) {
      const pending = all[index];
      this.#tell(pending, pending.buttons);
      pending.changed = pending.buttons ^ pending.seen;
      this.#readTurn(pending, 4);
    }
  }

  /** Where the tick is to see other buttons than the last intent has. Its entity may have gone, which is no error. */
  #tell(pending: Pending, buttons: number): void {
    if (pending.seen === pending.buttons) return;
    const { module, handle } = this.#space;
    module.floats[0] = pending.forward;
    module.floats[1] = pending.right;
    module.calls[pending.steers ? "camera_steer" : "character_intend"](handle, pending.key, buttons);
  }

  #readTurn({ key, turns }: Pending, first: number): void {
    const { module, handle } = this.#space;
    if (!turns || module.calls.character_read(handle, key, true) < 0) return;
    let along = 0;
    for (let at = 0; at < 4; at++) along += turns[at] * (turns[first + at] = module.floats[Read.Rotation + at]);
    // A teleport is a cut, and any other turn goes the short way.
    for (let at = 0; first && at < 4; at++) {
      turns[at] = module.ints[Read.Teleported] ? turns[at + 4] : along < 0 ? -turns[at] : turns[at];
    }
  }
}

const asked = new Float64Array(8);
