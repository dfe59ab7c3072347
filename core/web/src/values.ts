// Plain values. Units are metres, seconds and degrees, with +Y up. Yaw 0 faces -Z, and positive yaw turns left.

/** A three.js `Vector3` is one. */
export interface Vec3 {
  x: number;
  y: number;
  z: number;
}

/** A unit quaternion. A three.js `Quaternion` is one. */
export interface Quat extends Vec3 {
  w: number;
}

/** Something to be placed, such as a three.js `Object3D`. */
export interface Placeable {
  position: { copy(from: Vec3): unknown };
  quaternion: { copy(from: Quat): unknown };
}

/** Bits. A solid is on some layers, and a question names those that it meets. */
export const Layers = {
  solid: 1 << 0,
  /** Stops characters, but not cameras. */
  playerClip: 1 << 1,
  water: 1 << 2,
  slime: 1 << 3,
  lava: 1 << 4,
  character: 1 << 6,
  body: 1 << 7,
  /** Floors that are jumped through from below. */
  oneWay: 1 << 9,
  /** This bit and the 15 above it are yours. */
  user: 1 << 16,
  all: -1,
} as const;

/** Bits, for a character's `moves`, `began` and `ended`. */
export const Moves = {
  sprint: 1 << 0,
  shortJump: 1 << 1,
  airJump: 1 << 2,
  dash: 1 << 3,
  wallSlide: 1 << 4,
  wallJump: 1 << 5,
  fallLimit: 1 << 6,
  ledgeStop: 1 << 7,
  mantle: 1 << 8,
  turn: 1 << 9,
  floorTurn: 1 << 10,
  drop: 1 << 11,
} as const;

/** In place of an id: nothing. */
export const NOTHING = -1;
/** In place of an id: a part of a stage's level. */
export const LEVEL = -2;

/** A place on a surface. */
export interface Contact {
  readonly point: Readonly<Vec3>;
  /** A unit vector out of the surface. */
  readonly normal: Readonly<Vec3>;
  /** Of the surface, there. */
  readonly velocity: Readonly<Vec3>;
  /** The `id` of a solid or a character, or `LEVEL`. */
  readonly solid: number;
  /** The number that the solid was given, or one that `Stage.materialName` knows. Zero is none. */
  readonly material: number;
}

/** @internal */
export class Vector implements Vec3 {
  // Starting as fractions, the fields hold any number without being boxed anew.
  x = 0.5;
  y = 0.5;
  z = 0.5;

  read(floats: Float32Array, at: number): this {
    this.x = floats[at];
    this.y = floats[at + 1];
    this.z = floats[at + 2];
    return this;
  }
}

/** @internal */
export class Rotation implements Quat {
  x = 0.5;
  y = 0.5;
  z = 0.5;
  w = 0.5;

  read(floats: Float32Array, at: number): this {
    this.x = floats[at];
    this.y = floats[at + 1];
    this.z = floats[at + 2];
    this.w = floats[at + 3];
    return this;
  }
}

/** @internal */
export class Touch implements Contact {
  static readonly WORDS = 11;
  point = new Vector();
  normal = new Vector();
  velocity = new Vector();
  solid = NOTHING;
  material = 0;

  read(floats: Float32Array, ints: Int32Array, at: number): this {
    this.point.read(floats, at);
    this.normal.read(floats, at + 3);
    this.velocity.read(floats, at + 6);
    this.solid = ints[at + 9];
    this.material = ints[at + 10];
    return this;
  }
}

/** @internal */
export const ORIGIN: Readonly<Vec3> = { x: 0, y: 0, z: 0 };
/** @internal */
export const UNTURNED: Readonly<Quat> = { x: 0, y: 0, z: 0, w: 1 };

/** @internal WebAssembly would take `null` or "crate" for 0, which is the player. */
export function checkedId(id: number): number {
  if (id !== id >>> 0) throw new TypeError(`${id} is not an id`);
  return id;
}
