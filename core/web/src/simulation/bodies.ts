// Rigid bodies have the settings that they have in scenes.

import type { LayerName, Point } from "../settings.js";

/** In metres, about its centre. A sphere goes by its radius. */
export type BodyShape =
  | { Sphere: number }
  | { Box: Point }
  | { Capsule: { radius: number; height: number } }
  | { Hull: Point[] }
  | { Outline: { rings: [number, number][][]; thickness: number } };

interface Placed {
  shape?: BodyShape;
  at?: Point;
  yaw?: number;
  pitch?: number;
  roll?: number;
}

export interface BodySettings extends Placed {
  name?: string;
  /** More shapes that move with it. */
  parts?: Placed[];
  velocity?: Point;
  /** Degrees a second, about its direction. */
  spin?: Point;
  /** Kilograms. Left out, its volume times `density`, which is 200 by default. */
  mass?: number;
  density?: number;
  friction?: number;
  /** The part of its speed that it keeps in a bounce. */
  bounce?: number;
  rolling_resistance?: number;
  /** Whether it is locked to the XY plane that it starts in. */
  planar?: boolean;
  can_sleep?: boolean;
  /** Whether a mover stops all of it on the way, and not only its middle. */
  continuous?: boolean;
  /** Whether it makes `ContactBegan` and `ContactEnded` events. */
  report_contacts?: boolean;
  /** Red, green and blue, from 0 to 1. */
  colour?: Point;
  /** `body`, the default, and any of the user's. */
  layers?: LayerName[];
  /** What stops it. By default `solid`, `one_way`, `character` and `body`. */
  collides_with?: LayerName[];
}

export type JointKind = "Fixed" | "Ball" | "Hinge" | "Slider";

export interface Motor {
  /** Degrees or metres a second. At 0 it is a brake. */
  speed?: number;
  /** Where it goes, and then stays. Left out, it runs on. */
  target?: number;
  /** The most that it exerts. */
  force?: number;
}

export interface JointSettings<Who> {
  name?: string;
  kind?: JointKind;
  body: Who;
  /** Left out, the world. */
  to?: Who;
  /** In the world. Left out, at the body's origin, and upwards. */
  at?: Point;
  axis?: Point;
  /** In degrees or metres. */
  limits?: [least: number, most: number];
  motor?: Motor;
  /** Whether the two still collide. */
  collide?: boolean;
}
