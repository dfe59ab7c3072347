import type { Module } from "../module.js";
import type { Vec3 } from "../values.js";

/** Triangles that look alike, for drawing what has no model of its own. */
export interface Surface {
  /** Nine numbers a triangle, anticlockwise from outside. */
  positions: Float32Array;
  material: string | null;
  /** Red, green and blue from 0 to 255, if the scene gives them. */
  colour: [number, number, number] | null;
  /** Bits of `Layers`. */
  layers: number;
  ladder: boolean;
  slick: boolean;
  /** The velocity of its belt, or zero. */
  conveyor: Vec3;
}

/** @internal The reply has all corners, and from `start` on, their list. */
export function readSurfaces(module: Module, start: number): Surface[] {
  const list: (Surface & { corners: number })[] = JSON.parse(module.text(module.check(start)));
  let end = 0;
  return list.map(({ corners, ...surface }) => {
    const bytes = module.reply().slice(end, (end += corners * 12));
    return { ...surface, positions: new Float32Array(bytes.buffer) };
  });
}
