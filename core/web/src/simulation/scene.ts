// What commands add has the fields that it has in scenes.

import type { CharacterSettings, LayerName, Point } from "../settings.js";

/** In metres. Each stands on its origin, but for those made of points. */
export type Form =
  | { Box: Point }
  /** It rises towards -Z. */
  | { Ramp: Point }
  | { Stairs: { size: Point; steps?: number } }
  | { Cylinder: { radius: number; height: number; top_radius?: number; sides?: number } }
  | { Arch: { size: Point; opening?: [width: number, height: number]; segments?: number } }
  | { Prism: { outline: [x: number, z: number][]; height: number } }
  | { Hull: Point[] }
  | { Curve: Point[][] }
  | { Mesh: { vertices: Point[]; triangles: [number, number, number][] } }
  /** One that the scene names. */
  | { File: string }
  | { Heightmap: { image: string; size: Point } }
  | { Hills: { size: Point; cells?: number; seed?: number; clearing?: number } };

export interface SolidSettings {
  shape?: Form;
  at?: Point;
  yaw?: number;
  pitch?: number;
  roll?: number;
  scale?: Point | number;
  material?: string;
  /** Red, green and blue, from 0 to 1. */
  colour?: Point;
  layers?: LayerName[];
  slick?: boolean;
  ladder?: boolean;
  one_way?: boolean;
  conveyor?: Point;
  /** How many there are in a row, and the metres from each to the next. */
  copies?: number;
  spacing?: Point;
}

/** `wait` is in seconds; where it is negative, the mover stays at its far end. */
export type Motion =
  | "Still"
  | { Slide: { travel: Point; speed?: number; wait?: number } }
  | { Turn: { axis?: Point; angle: number; speed: number; wait?: number } }
  | { Path: { stops: { at: Point; wait?: number; speed?: number }[]; repeat_from?: number | null } }
  | { Bob: { travel: Point; period: number; phase?: number } }
  | { Spin: { axis?: Point; speed: number } }
  | { Swing: { axis: Point; angle: number; period: number; phase?: number } };

/** What sends a mover on its way, besides being fired. */
export type Starts = "WhenFired" | { WhenNear: number } | "WhenTouched" | "WhenRidden";

export interface MoverSettings {
  name?: string;
  /** Where its origin rests. */
  at?: Point;
  solids?: SolidSettings[];
  motion?: Motion;
  starts?: Starts;
  /** The names that it fires at its far end. */
  targets?: string[];
  /** Health that a pinned character loses in a second. */
  damage?: number;
  /** Whether it keeps pressing on one, in place of turning back. */
  crushes?: boolean;
}

export type Goal<Who> = "Stay" | "Roam" | { GoTo: Point } | { Patrol: Point[] } | { Follow: Who };
export type Reaction<Who> = { Chase: Who } | { Flee: Who } | { ChaseNearest: Who[] };

export interface MindSettings<Who> {
  goal?: Goal<Who>;
  /** What it does instead while it sees, or remembers seeing, a character. */
  on_sight?: Reaction<Who>;
  /** The part of its top speed at which it pursues its goal. */
  pace?: number;
  /** Seconds that it waits at each place. */
  wait?: number;
  /** Metres from a followed or chased character at which it stops. */
  distance?: number;
  /** Metres that it sees, and degrees across. */
  sight?: number;
  fov?: number;
  /** Seconds for which a reaction outlasts the sight of its cause. */
  memory?: number;
  seed?: number;
}

export interface SceneCharacter {
  name?: string;
  /** Its feet. Left out, the next spawn point. */
  at?: Point;
  yaw?: number;
  model?: string;
  settings?: CharacterSettings;
  /** A seed, to make it run about on random input. */
  wander?: number;
  /** It knows other characters by their names. */
  mind?: MindSettings<string>;
}

export interface Rules {
  /** What a character starts with. */
  health?: number;
  harm?: boolean;
  /** Health lost in a second. */
  lava?: number;
  slime?: number;
  suffocation?: number;
  /** Metres below all the ground at which things have fallen out. With `null`, never. */
  fall_depth?: number | null;
  respawn?: boolean;
  /** These two count only at the start. */
  player?: boolean;
  cameras?: boolean;
  seed?: number;
  body_gravity?: number;
}
