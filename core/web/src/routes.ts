// Paths and minds.

import type { Module } from "./module.js";
import type { Point } from "./settings.js";
import type { Vec3 } from "./values.js";

export type Way = "Walk" | "Crouch" | "Swim" | "Drop" | "Jump" | "Climb" | "Pad" | "Teleport" | "Ride" | "Link";

/** A point at which a path turns. `way` is how it is reached from the corner before. */
export interface Corner {
  at: Vec3;
  way: Way;
}

export interface Path {
  /** From its start to its end. */
  corners: Corner[];
  /** Metres on the map, without height. */
  length: number;
}

export type Activity = "Idle" | "Travelling" | "Arrived" | "NoRoute" | "Stuck" | "Chasing" | "Fleeing";

export interface MindState {
  activity: Activity;
  destination: Vec3 | null;
  /** The next corners of its way, up to twenty. */
  path: Corner[];
  /** The id of the character that it sees, or remembers seeing. */
  noticed: number | null;
}

/**
 * A box that routes keep out of, one whose ground counts as 1 to 1000 `times` as long, or a way of your own that is
 * worth `cost` metres of walking. A mind that comes to a link raises `AtLink`, and waits for you to take it to the end.
 */
export type Mark =
  | { Closed: { min: Point; max: Point } }
  | { Costly: { min: Point; max: Point; times: number } }
  | { Link: { from: Point; to: Point; cost: number } };

/** @internal A module's calls, if it has those of routes. */
export function routeCalls(module: Module): Module["calls"] {
  if (module.calls.routes_path === undefined) {
    throw new Error('paths and minds need the larger module: use `Simulation` from "gardariki/simulation"');
  }
  return module.calls;
}

/** @internal A call's reply, with its points as vectors. */
export function answerOf<Answer>(module: Module, status: number): Answer {
  // A reviver would make the parsing several times slower.
  const answer = JSON.parse(module.textOf(status));
  for (const holder of answer ? [answer, ...(answer.corners ?? answer.path ?? [])] : []) {
    const key = holder.destination ? "destination" : "at";
    if (holder[key]) holder[key] = { x: holder[key][0], y: holder[key][1], z: holder[key][2] };
  }
  return answer;
}
