// The half of a world that is asked: about collision, and about time.

import { Between } from "./between.js";
import { type Module, Owned } from "./module.js";
import { type Contact, Layers, NOTHING, Touch, type Vec3 } from "./values.js";

/** A box along the axes, by its whole size, or an upright capsule. Without a `height` that is a sphere. */
export type Shape = { size: Vec3 } | { radius: number; height?: number };

export interface Filter {
  /** Bits of `Layers`. By default solids and rigid bodies. */
  layers?: number;
  /** Solids or characters to pass through. */
  ignore?: { readonly id: number } | readonly { readonly id: number }[];
  /** It meets characters as they were so many ticks ago, or between two ticks. See `keepHistory`. */
  ticksAgo?: number;
}

export interface Hit extends Contact {
  /** The part of the motion that is free, from 0 to 1. It stops 4 mm short of the surface. */
  readonly fraction: number;
  /** It started in the solid. Moving by `depth` along `normal` takes it out. */
  readonly inside: boolean;
  readonly depth: number;
  /** Which triangle of a mesh it is, or -1. */
  readonly triangle: number;
  readonly layers: number;
}

/** Where many answers go. Each array has an entry for each way, and `normals` has three. */
export interface Hits {
  /** 1 if the way is clear, and 0 if it starts in a solid. */
  fractions: Float32Array;
  normals?: Float32Array;
  /** `NOTHING` if the way is clear. */
  solids?: Int32Array;
  materials?: Int32Array;
}

class Answer extends Touch implements Hit {
  fraction = 0.5;
  depth = 0.5;
  inside = false;
  triangle = -1;
  layers = 0;

  readHit({ floats, ints }: Module): this {
    this.fraction = floats[11];
    this.depth = floats[12];
    this.inside = ints[13] !== 0;
    this.triangle = ints[14];
    this.layers = ints[15];
    return this.read(floats, ints, 0);
  }
}

const USUAL_LAYERS = Layers.solid | Layers.body;
/** As in queries.rs. */
const BATCH = 1024;
const WIDE = -(2 ** 31);
const STILL = { x: 0, y: 0, z: 0 };
/** Seconds that one `update` makes up for, so that a slow machine does not fall further and further behind. */
const LONGEST_FRAME = 0.25;

export abstract class Space extends Owned {
  /** How far the present is between the last two ticks, from 0 to 1. `update` sets it, and `step` makes it 1. */
  fraction = 1;
  /** @internal It changes with anything that was read. */
  stamp = 0;
  /** @internal */
  readonly between: Between = new Between(this);
  #owed = 0;
  #tickSeconds = 0.5;
  readonly #hit = new Answer();
  readonly #answers: Answer[] = [];
  readonly #met: Hit[] = [];
  #rows = new Float32Array();
  #rowInts = new Int32Array();

  /** How many ticks have run. */
  get tick(): number {
    this.readClock();
    return this.module.ints[1];
  }

  /** The length of a tick: 1/60 unless it is set, from 1/10,000 to 1. */
  get tickSeconds(): number {
    this.readClock();
    return this.#tickSeconds;
  }

  set tickSeconds(seconds: number) {
    this.module.floats[0] = 1 / seconds;
    this.changed(this.module.calls.world_rate(this.handle));
    this.#tickSeconds = seconds;
  }

  /** Runs one tick: it moves the solids, then the characters, then the cameras. */
  step(): void {
    this.between.step();
    this.fraction = 1;
  }

  /** Runs the ticks that are due after a frame of `seconds`, calls `afterTick` after each, and gives how many. */
  update(seconds: number, afterTick?: () => void): number {
    if (!(seconds >= 0)) throw new Error(`\`seconds\` is ${seconds}, but must be 0 or more`);
    this.readClock();
    const tick = this.#tickSeconds;
    const { between } = this;
    let ticks = 0;
    this.#owed += between.seconds[0] = seconds < LONGEST_FRAME ? seconds : LONGEST_FRAME;
    between.seconds[1] = tick;
    between.endFrame();
    between.isTicking = true;
    try {
      // Frames that add up to a tick may fall short of it by a rounding.
      for (; this.#owed >= tick - 1e-12; ticks++) {
        this.step();
        this.#owed = this.#owed > tick ? this.#owed - tick : 0;
        afterTick?.();
      }
    } finally {
      between.isTicking = false;
    }
    this.fraction = this.#owed / tick;
    return ticks;
  }

  /** The first thing on the way from `from` by `motion`. The next ray or sweep overwrites the answer. */
  ray(from: Vec3, motion: Vec3, filter?: Filter): Hit | null {
    return this.sweep(null, from, motion, filter);
  }

  /** The same for a shape, by its centre. With no motion, it asks what the shape is in. */
  sweep(shape: Shape | null, from: Vec3, motion: Vec3, filter?: Filter): Hit | null {
    return this.#ask(this.module.calls.sweep, shape, from, motion, filter) ? this.#hit.readHit(this.module) : null;
  }

  /**
   * Every solid on the way, once: those that it starts in, and then its hits in order. A `shape` of `null` makes a ray.
   * The next `sweepAll` or `overlapAll` overwrites the list and its hits.
   */
  sweepAll(shape: Shape | null, from: Vec3, motion: Vec3, filter?: Filter): readonly Hit[] {
    const module = this.module;
    const count = this.#ask(module.calls.sweep_all, shape, from, motion, filter);
    for (let index = 0; index < count; index++) {
      module.putVector(0, "from", from);
      module.check(module.calls.sweep_met(index));
      this.#met[index] = (this.#answers[index] ??= new Answer()).readHit(module);
    }
    this.#met.length = count;
    return this.#met;
  }

  /** Every solid that a shape is in, the deepest first. */
  overlapAll(shape: Shape | null, centre: Vec3, filter?: Filter): readonly Hit[] {
    return this.sweepAll(shape, centre, STILL, filter);
  }

  /** From now on keeps where characters were for up to 1,000 ticks, so that a filter can have a `ticksAgo`. */
  keepHistory(ticks: number): void {
    if (ticks !== ticks >>> 0) throw new RangeError(`\`ticks\` is ${ticks}, but must be a whole number from 0`);
    this.module.check(this.module.calls.world_keep_history(this.handle, ticks));
  }

  /** Many rays. `ways` has six numbers for each: where it starts, and its motion. Gives how many met something. */
  rays(ways: Float32Array, hits: Hits, filter?: Filter): number {
    return this.sweeps(null, ways, hits, filter);
  }

  /** The same for one shape. */
  sweeps(shape: Shape | null, ways: Float32Array, hits: Hits, filter?: Filter): number {
    if (!(ways instanceof Float32Array) || ways.length % 6 !== 0) {
      throw new TypeError("`ways` must be a Float32Array with six numbers for each way");
    }
    const module = this.module;
    const total = ways.length / 6;
    needRoom("fractions", hits?.fractions?.length ?? 0, total);
    const { fractions, normals, solids, materials } = hits;
    if (normals) needRoom("normals", normals.length, total * 3);
    if (solids) needRoom("solids", solids.length, total);
    if (materials) needRoom("materials", materials.length, total);
    const ignore = this.#putFilter(filter);
    const capsule = this.#putShape(shape);
    const layers = filter?.layers ?? USUAL_LAYERS;
    let met = 0;
    for (let first = 0; first < total; first += BATCH) {
      const count = Math.min(BATCH, total - first);
      let rows = this.#viewRows();
      for (let word = 0; word < count * 6; word++) rows[word] = ways[first * 6 + word];
      met += module.check(module.calls.sweep_rows(this.handle, capsule, layers, ignore, first, count));
      rows = this.#viewRows();
      for (let row = 0, way = first; row < count * 6; row += 6, way++) {
        fractions[way] = rows[row];
        if (normals) for (let axis = 0; axis < 3; axis++) normals[way * 3 + axis] = rows[row + 1 + axis];
        if (solids) solids[way] = this.#rowInts[row + 4];
        if (materials) materials[way] = this.#rowInts[row + 5];
      }
    }
    return met;
  }

  /** Which of the layers `among` fill a point. */
  contents(point: Vec3, among: number = Layers.all): number {
    this.module.putVector(0, "point", point);
    this.module.check(this.module.calls.contents(this.handle, among));
    return this.module.ints[0];
  }

  override free(): void {
    super.free();
    this.stamp++;
  }

  /** @internal Checks a call that may have changed something. */
  changed(status: number): number {
    // It stays a small integer, which is never boxed.
    this.stamp = (this.stamp + 1) & 0xfffffff;
    return this.module.check(status);
  }

  /** @internal Leaves the tick's length, its number and how many events it had in the mailbox. */
  readClock(): void {
    this.module.check(this.module.calls.world_read(this.handle));
    // Single precision's 1/60 is a little more than ours, so a frame of 1/60 would owe no tick.
    const seconds = this.module.floats[0];
    if (Math.fround(1 / Math.fround(1 / this.#tickSeconds)) === seconds) return;
    const whole = 1 / Math.round(1 / seconds);
    this.#tickSeconds = Math.fround(whole) === seconds ? whole : seconds;
  }

  #ask(call: Module["calls"]["sweep"], shape: Shape | null, from: Vec3, motion: Vec3, filter?: Filter): number {
    const module = this.module;
    const ignore = this.#putFilter(filter);
    const capsule = this.#putShape(shape);
    module.putVector(3, "from", from);
    module.putVector(6, "motion", motion);
    return module.check(call(this.handle, capsule, filter?.layers ?? USUAL_LAYERS, ignore));
  }

  /** Gives the one id to ignore, or else passes the whole filter on. */
  #putFilter(filter?: Filter): number {
    const ignore = filter?.ignore;
    const isOne = ignore && "id" in ignore;
    if (filter?.ticksAgo === undefined && (isOne || !ignore)) return ignore?.id ?? NOTHING;
    const { floats, calls } = this.module;
    floats[0] = filter?.ticksAgo ?? 0;
    this.module.check(calls.filter_begin());
    if (isOne) calls.filter_ignore(ignore.id);
    else if (ignore) for (const { id } of ignore) calls.filter_ignore(id);
    return WIDE;
  }

  /** Says whether it is a capsule. */
  #putShape(shape: Shape | null): boolean {
    const floats = this.module.floats;
    if (shape === null) {
      floats[0] = floats[1] = floats[2] = 0;
      return false;
    }
    if (typeof shape !== "object") throw new TypeError("`shape` must have a `size` or a `radius`");
    if ("radius" in shape) {
      floats[0] = floats[2] = shape.radius;
      floats[1] = shape.height === undefined ? 0 : shape.height / 2;
      return true;
    }
    this.module.putVector(0, "shape.size", shape.size);
    for (let axis = 0; axis < 3; axis++) floats[axis] /= 2;
    return false;
  }

  #viewRows(): Float32Array {
    if (this.#rows.length === 0) {
      const { buffer, byteOffset } = this.module.view(this.module.calls.rows_address(), 0);
      this.#rows = new Float32Array(buffer, byteOffset, BATCH * 6);
      this.#rowInts = new Int32Array(buffer, byteOffset, BATCH * 6);
    }
    return this.#rows;
  }
}

function needRoom(name: string, length: number, needed: number): void {
  if (!(length >= needed)) throw new RangeError(`\`${name}\` has room for ${length} numbers, but needs ${needed}`);
}
