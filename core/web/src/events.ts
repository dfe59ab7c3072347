// What a tick tells its host.

import { Layers, LEVEL, type Moves, type Vec3 } from "./values.js";

export type MoveName = Capitalize<keyof typeof Moves>;

/** `id` is the character that it happened to. `solid`, `by` and `other` are ids, or `LEVEL`. */
export type WorldEvent = Readonly<
  | { type: "Jumped" | "Teleported" | "Respawned" | "Arrived" | "NoRoute"; id: number }
  | { type: "Landed"; id: number; speed: number }
  | { type: "Stepped"; id: number; height: number }
  | { type: "HitWall"; id: number; solid: number; normal: Vec3; speed: number }
  /** `liquid` is bits of `Layers`. */
  | { type: "EnteredLiquid" | "LeftLiquid"; id: number; liquid: number }
  | { type: "EnteredTrigger" | "LeftTrigger"; id: number; trigger: number }
  | { type: "Crushed"; id: number; by: number }
  | { type: "MoveBegan" | "MoveEnded"; id: number; kind: MoveName }
  | { type: "Died"; id: number; fell: boolean }
  /** It is beyond the `range` in metres within which characters work, and may stick. */
  | { type: "OutOfRange"; id: number; range: number }
  | { type: "Saw"; id: number; other: number }
  | { type: "AtLink"; id: number; link: number }
  | { type: "ContactBegan"; body: number; other: number; point: Vec3; normal: Vec3; impulse: number }
  | { type: "ContactEnded"; body: number; other: number }
  | { type: "FellOut"; body: number }
  | { type: "BodyEnteredTrigger" | "BodyLeftTrigger"; body: number; trigger: number }
  /** It is `Released` when it is dropped, thrown or torn away. */
  | { type: "PickedUp" | "Released"; id: number; body: number }
  /** `stop` counts a path's stops from 0. A mover that slides or turns rests at 0, and is out at 1. */
  | { type: "MoverArrived"; mover: number; stop: number }
  | { type: "OriginMoved"; to: Vec3 }
  | { type: "RecordingEnded"; ticks: number }
  /** Of a replay's commands, by their place in the tick. */
  | { type: "Added"; command: number; id: number }
  | { type: "Refused"; command: number; reason: Refusal }
  /** Of components, which only a host in Rust can give an entity. */
  | { type: "Lacked"; id: number; component: string }
  | { type: "Unsaved"; id: number }
>;

export type Refusal = { NoSuchEntity: number } | { BadValue: string };

/** The event of one type, such as `EventOf<"Landed">`. */
export type EventOf<Type extends WorldEvent["type"]> = WorldEvent & { type: Type };

/** Gives a field the form that it has in hits and queries. */
function asGiven(field: string, value: unknown): unknown {
  if (field === "liquid") return (value as (keyof typeof Layers)[]).reduce((bits, name) => bits | Layers[name], 0);
  const isVector = ["normal", "point", "to"].includes(field) && Array.isArray(value);
  if (isVector) return { x: value[0], y: value[1], z: value[2] };
  const isSolid = ["solid", "by", "other"].includes(field) && typeof value === "object";
  return isSolid ? ((value as { Entity?: number }).Entity ?? LEVEL) : value;
}

/** @internal From the JSON of Rust's events. */
export function eventsOf(json: string): WorldEvent[] {
  // A reviver would make the parsing several times slower.
  return (JSON.parse(json) as (string | Record<string, Record<string, unknown>>)[]).map((event) => {
    if (typeof event === "string") return { type: event } as WorldEvent;
    const [type] = Object.keys(event);
    const given: Record<string, unknown> = { type };
    for (const field in event[type]) given[field] = asGiven(field, event[type][field]);
    return given as WorldEvent;
  });
}
