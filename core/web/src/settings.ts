// Settings have the names and the meanings that they have in scenes.

import type { Vec3 } from "./values.js";

export type Point = Vec3 | [number, number, number];
type Probes = "Off" | "Classic" | "Fitted" | object;
type Range = [least: number, most: number];

export type LayerName =
  | "solid" | "player_clip" | "water" | "slime" | "lava" | "fog" | "character" | "body" | "trigger" | "one_way"
  | `user${number}`;

/** What is left out stays as it is, or as the `preset` has it. */
export interface CharacterSettings {
  /** What to start from. A new character is modern, or on a Quake map, Quake's. */
  preset?: "Modern" | "Quake" | "ClassicProbes";
  /** The body's shape. */
  hull?: "Capsule" | "Box";
  /** A rig of points to collide by, in place of sweeping the hull. */
  probes?: Probes;
  /** Metres across. */
  width?: number;
  /** Metres tall, standing. */
  height?: number;
  /** Metres tall, crouched. A capsule is never shorter than it is wide. */
  crouch_height?: number;
  /** Metres from the feet to the eye, standing. */
  eye_height?: number;
  /** Metres from the feet to the eye, crouched. */
  crouch_eye_height?: number;
  /** The highest rise, in metres, that is climbed without a jump. It also stays on the ground down such a drop. */
  step_height?: number;
  /** The steepest ground, in degrees, that can be stood on. */
  slope_limit?: number;
  /** How input becomes speed. */
  handling?: "Direct" | "Quake";
  /** Metres a second, running. */
  speed?: number;
  /** Metres a second, crouched. */
  crouch_speed?: number;
  /** Metres a second, swimming. */
  swim_speed?: number;
  /** Metres a second, on a ladder. */
  ladder_speed?: number;
  /** Metres a second, flying. */
  fly_speed?: number;
  /** On the ground: how many times its speed it gains in a second. Low values feel like ice. */
  acceleration?: number;
  /** In the air and on slick ground: how many times its speed it gains in a second. Zero gives no control there. */
  air_acceleration?: number;
  /** Swimming: how many times its speed it gains in a second. */
  swim_acceleration?: number;
  /** On the ground: how many times its speed it loses in a second. */
  friction?: number;
  /** Metres a second. Below this, friction brakes as hard as at it, so that the body really stops. */
  stop_speed?: number;
  /** How many times its speed it loses in a second for each of the three depths of liquid. */
  liquid_friction?: number;
  /** Metres a second at which an idle swimmer tries to sink. Negative floats. */
  sink_speed?: number;
  /** Newtons with which it pushes rigid bodies in a simulation. */
  strength?: number;
  /** Metres a second squared, downwards. */
  gravity?: number;
  /** Metres a second upwards at the start of a jump. */
  jump_speed?: number;
  /** Metres a second upwards when climbing out of a liquid. */
  climb_out_speed?: number;
  /** Seconds after walking off an edge in which a jump still works. */
  coyote_time?: number;
  /** Seconds before landing in which a tap of jump is remembered. A held key always is. */
  jump_buffer?: number;
  /** The layers that it is on. */
  layers?: LayerName[];
  /** The layers that stop it. */
  collides_with?: LayerName[];
  /** Metres a second while sprint is held, if that is more than `speed`. Zero is off. */
  sprint_speed?: number;
  /** The part of its upward speed, up to 1, that a jump loses when the key is let go. Zero is off. */
  jump_cut?: number;
  /** How often it can jump again before it lands, up to 255. */
  air_jumps?: number;
  /** Metres a second of a dash, which is level and ignores gravity. Zero is off. */
  dash_speed?: number;
  /** Seconds that a dash lasts. */
  dash_time?: number;
  /** Seconds after a dash before the next. */
  dash_cooldown?: number;
  /** How often it can dash in the air before it lands, up to 255. */
  air_dashes?: number;
  /** Metres a second at which it falls, at most, while it pushes at a wall. Zero is off. */
  wall_slide_speed?: number;
  /** Metres a second at which a jump takes it away from a wall. Zero is off. */
  wall_jump_speed?: number;
  /** Metres a second at which it falls, at most. Zero is no limit. */
  max_fall_speed?: number;
  /** Whether it keeps from walking off a drop of more than `step_height`. It can still jump off. */
  stops_at_ledges?: boolean;
  /** Metres above the feet of the highest ledge that it climbs while forward and jump are held. Zero is off. */
  mantle_height?: number;
  /** Metres a second at which it climbs a ledge. */
  mantle_speed?: number;
  /** Degrees a second at which its facing turns towards its movement. At zero it faces where it looks. */
  turn_speed?: number;
  /** Whether its gaze and facing turn with the floor that it stands on. */
  turns_with_floor?: boolean;
  /** The level normal of a plane that it keeps to, such as (0, 0, 1) for a side view. Zero is off. */
  plane_normal?: Point;
}

export interface Boom {
  /** Metres behind the target; 4 by default. */
  distance?: number;
  /** Metres to the right of the target's eye, and above it, at which the boom starts. */
  shoulder?: number;
  height?: number;
  pitch?: Range;
  zoom?: Range;
  /** Swings it back behind the target when it is left alone. */
  recentre?: { wait?: number; seconds?: number };
  /** Keeps a lagging camera turned to the target. On by default. */
  aim?: boolean;
  /** Lets turning lag too. */
  swing?: boolean;
}

/** Where a camera would be if nothing were in its way. */
export type Rig =
  | "FirstPerson"
  | { Follow: Boom }
  | { Orbit: Boom }
  | { Overhead: { distance?: number; yaw?: number; pitch?: number; zoom?: Range } }
  | { Fixed: { at: Point } }
  | { Rail: { points: Point[]; speed?: number; tour?: boolean } }
  | { Free: { from?: Point; speed?: number; seconds?: number; collision?: "None" | { Sweep: number } } };

/** How it trails behind that. */
export type Lag =
  | "None"
  | { Inertia: { seconds?: number; max_distance?: number; dead_zone?: number; look_ahead?: number } }
  | { SpeedLimited: { speed?: number; max_distance?: number } };

/** By default it follows on a 4 m boom, and never sees through a wall. */
export interface CameraSettings {
  rig?: Rig;
  lag?: Lag;
  clearance?: "Sweep" | "CornerRays" | "Off";
  /** What pulls it in; solids and rigid bodies by default. */
  layers?: LayerName[];
  /** What it looks past but never enters. */
  see_through?: LayerName[];
  /** How it moves out again. */
  recovery?: { hold?: number; seconds?: number };
  lens?: { fov?: number; aspect?: number; near?: number; far?: number };
  /** Seconds in which two thirds of a crouch or a zoom is shown. */
  smoothing?: number;
  shake?: { metres?: number; degrees?: number; hertz?: number; seconds?: number };
  /** Metres from the eye at which the target is invisible, and at which it is opaque. */
  fade?: Range;
  /** How it avoids jumping. With `null` it is a plain spring arm. */
  comfort?: { speed?: number; foresight?: number; swing?: number; rise?: number } | null;
  /** Where it keeps its target in the picture, which runs from -1 to 1. `damping` is sideways, upwards and forwards. */
  framing?: { screen?: Pair; dead_zone?: Pair; soft_zone?: Pair; damping?: Point; look_ahead?: number };
  /** How its field of view and its boom follow the target's speed, and its pitch. */
  by_speed?: Key[];
  by_pitch?: Key[];
  /** A box that its eye stays in. */
  confine?: Region;
  /** Metres. It looks past posts and rails that are no thicker. */
  thin?: number;
  lock?: { turn_speed?: number; reach?: number };
}

type Pair = [x: number, y: number];

/** At this speed or pitch, `fov` is added and the boom is multiplied by `distance`. */
interface Key { at: number; fov?: number; distance?: number }

/** A box that stands on `at`. */
export interface Region { at?: Point; size?: Point; yaw?: number }

/** Settings that a camera takes while its target is in a region. The highest priority wins. `blend` is in seconds. */
export interface Zone { region: Region; priority?: number; blend?: number; settings: CameraSettings }

/** Where feet go, and which way they face. */
export interface Spawn { at?: Point; yaw?: number }

/** Which way things fall: along a direction, or towards a point. */
export type Gravity = { Along: Point } | { Towards: Point };

/** What a trigger does to the character that set it off. */
export type Effect =
  | "None"
  /** Sets its velocity. */
  | { Push: Point }
  /** Throws it so that it peaks at one of the points `to`. */
  | { Throw: { to: Point[]; from?: Point } }
  | { Teleport: { to: Spawn[]; speed?: number } }
  /** Takes health, where a scene's rules allow harm. */
  | { Hurt: number }
  | { Gravity: Gravity }
  | { OwnGravity: Gravity };

export interface TriggerSettings {
  /** What `find` and other triggers call it. */
  name?: string;
  /** The middle of its box's base. */
  at?: Point;
  /** Left out, it has no box, and goes off only when it is fired. */
  size?: Point;
  effect?: Effect;
  /** The names of the triggers and movers that it fires, which must be there already. */
  targets?: string[];
  /** Seconds before they are fired. */
  delay?: number;
  /** Seconds before it can go off again. Negative, it goes off only once. */
  wait?: number;
  /** Whether it starts switched off. */
  off?: boolean;
  /** Whether firing it switches it on or off. */
  toggles?: boolean;
  /** Whether it is fired at once. */
  at_start?: boolean;
  /** Who sets it off. By default only `character`; add `body` for rigid bodies. */
  layers?: LayerName[];
}
