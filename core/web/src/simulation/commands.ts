// All that a simulation can be told. Each has the fields that it has in Rust; test/types.test.mjs holds them to that.

import type { Drive, Intent } from "../character.js";
import { Entity } from "../entity.js";
import { asStored } from "../module.js";
import type { Mark } from "../routes.js";
import type {
  CameraSettings, CharacterSettings, Gravity, LayerName, Point, Spawn, TriggerSettings, Zone,
} from "../settings.js";
import type { Quat } from "../values.js";
import type { BodySettings, JointSettings, Motor } from "./bodies.js";
import type { MindSettings, MoverSettings, Rules, SceneCharacter, SolidSettings } from "./scene.js";

/** An entity, or its id. */
export type Who = Entity | number;

export interface Gaze { yaw?: number; pitch?: number }

/** Left out, at the origin and unturned. */
export interface Pose { position?: Point; rotation?: Quat }

export interface Play {
  clip: string;
  /** The bone from which it moves the figure. Left out, the whole body. */
  from?: string | null;
  /** Multiplies its own rate. */
  speed?: number;
  looped?: boolean;
  /** How long it lasts. Left out, until it is stopped; or, if it is not looped and the stage has its model, its end. */
  seconds?: number | null;
  /** Seconds over which it fades in, and out; 0.15 by default. */
  fade?: number;
}

export type CameraCommand =
  | { Switch: { to: CameraSettings; seconds: number } }
  | { Zoom: number }
  | { Turn: Gaze }
  | { Shake: number }
  | { Fly: Point }
  | { Zones: Zone[] };

/** `id` is the entity that it is for. */
export type Command =
  /** What a character's keys ask for. It holds until it is replaced. */
  | { type: "Intent"; id: Who; intent: Intent }
  | { type: "Look"; id: Who; gaze: Gaze }
  | { type: "Mode"; id: Who; mode: "Walk" | "Fly" | "NoClip" }
  /** Puts a character at rest somewhere, with a level gaze. */
  | { type: "Teleport"; id: Who; to: Spawn }
  /** The same, and it looks as before. */
  | { type: "PlaceCharacter"; id: Who; feet: Point }
  | { type: "NextSpawn" | "Respawn" | "Fire" | "Remove"; id: Who }
  | { type: "Launch"; id: Who; velocity: Point }
  | { type: "Tune"; id: Who; settings: CharacterSettings }
  | { type: "Health"; id: Who; health: number }
  /** For the next tick only. */
  | { type: "Drive"; id: Who; drive: Drive }
  /** Plays a clip on a character's figure, in place of any that it plays from the same bone. */
  | { type: "Play"; id: Who; play: Play }
  /** Fades out the clip of a name, or all. */
  | { type: "StopPlaying"; id: Who; clip?: string | null }
  | { type: "KeepContacts"; id: Who; keep: boolean }
  | { type: "OwnGravity"; id: Who; gravity: Gravity | null }
  /** Buttons and axes of your own, which replays keep. */
  | { type: "Input"; id: Who; input: { buttons?: number; axes?: Eight } }
  /** A mind overrules its character's intent. With `null`, that stands still. */
  | { type: "Mind"; id: Who; mind: MindSettings<Who> | null }
  | ({ type: "AddCharacter" } & SceneCharacter)
  /** Bots roam the level. Wanderers run about on random input. */
  | { type: "AddBots" | "AddWanderers"; count: number; seed?: number }
  /** A camera that is part of the state, unlike one from `addCamera`. */
  | { type: "AddCamera"; target: Who; settings?: CameraSettings }
  | { type: "Camera"; id: Who; command: CameraCommand }
  | { type: "Follow"; id: Who; target: Who }
  | { type: "LockOn"; id: Who; other: Who | null }
  | { type: "Group"; id: Who; members: [member: Who, weight: number][] }
  | { type: "AddSolid"; solids: SolidSettings[]; pose?: Pose }
  /** Over the next tick, or at once. */
  | { type: "MoveSolid" | "PlaceSolid"; id: Who; pose: Pose }
  | ({ type: "AddMover" } & MoverSettings)
  | ({ type: "AddTrigger" } & TriggerSettings)
  | ({ type: "AddBody" } & BodySettings)
  /** In newton seconds, at a point of the world or else at its centre of mass. */
  | { type: "Strike"; id: Who; impulse: Point; at?: Point }
  /** A character picks up this body, or else the nearest before it. */
  | { type: "PickUp"; id: Who; body?: Who }
  | { type: "Drop"; id: Who }
  /** At this many metres a second, or as hard as it can. */
  | { type: "Throw"; id: Who; speed?: number }
  | ({ type: "AddJoint" } & JointSettings<Who>)
  | { type: "Motor"; id: Who; motor: Motor | null }
  /** Drops what the rigid bodies' solver remembers, so that a peer who lacks that goes on with the same bits. */
  | { type: "RebuildSolver" }
  /** What is left out goes back to its default. */
  | ({ type: "Rules" } & Rules)
  | { type: "Gravity"; gravity: Gravity }
  /** Ticks in a second. */
  | { type: "TickRate"; rate: number }
  /** Makes a point the origin, by moving everything the other way. The level must be empty. */
  | { type: "MoveOrigin"; to: Point }
  // These hold values in the form that a save has. `addMesh`, `addShape` and `addObject` make the first two.
  | { type: "AddCollider"; collider: object; layers: LayerName[]; pose?: Pose }
  | { type: "AddVolume"; on: Who; collider: object; name: string; targets: string[] }
  | { type: "AddChunk"; chunk: object; pose?: Pose; look: object | "Hidden" }
  | { type: "AddMark"; mark: Mark }
  /** Makes all the routes that minds can reach now, as a loading screen would. */
  | { type: "Survey" }
  /** Of ground that only a host in Rust or C can have. */
  | { type: "GroundChanged"; min: Point; max: Point }
  | { type: "SetCharacter"; id: Who; character: object }
  | { type: "Host"; name: string; data: number[] };

type Eight = [number, number, number, number, number, number, number, number];

/** What Rust has no default for. */
const USUAL: Record<string, object> = {
  AddBots: { seed: 0 },
  AddWanderers: { seed: 0 },
  AddCamera: { settings: {} },
  AddSolid: { pose: {} },
  AddCollider: { pose: {} },
  AddChunk: { pose: {} },
};
/** The field of each command that is one bare value in Rust. */
const BARE: Record<string, string> = { Gravity: "gravity", TickRate: "rate", AddMark: "mark" };

/** @internal As Rust's reader takes it. `idOf` checks that an entity is of the right world. */
export function jsonOf(command: Command, idOf: (entity: Entity) => number): string {
  if (typeof command?.type !== "string") throw new TypeError("a command must be an object with a `type`");
  const { type, ...given } = command;
  const fields: Record<string, unknown> = { ...USUAL[type], ...given };
  if (fields.pose) fields.pose = { position: [0, 0, 0], rotation: [0, 0, 0, 1], ...fields.pose };
  if (fields.intent) fields.intent = { forward: 0, right: 0, jump: false, crouch: false, ...fields.intent };
  const isBare = type === "RebuildSolver" || type === "Survey";
  const written = isBare ? type : { [type]: Object.hasOwn(BARE, type) ? fields[BARE[type]] : fields };
  return JSON.stringify(written, (key, value) => {
    if (value instanceof Entity) return idOf(value);
    return typeof value?.w === "number" ? [value.x, value.y, value.z, value.w] : asStored(key, value);
  });
}
