// Worlds of solids, characters, triggers and cameras. `gardariki/simulation` adds files, scenes and rigid bodies.

export { Camera, type Perspective, type Shot } from "./camera.js";
export { Character, type Drive, type Felt, type Ground, type Intent } from "./character.js";
export { Entity, RouteMark, Solid, Trigger } from "./entity.js";
export type { EventOf, MoveName, Refusal, WorldEvent } from "./events.js";
export type { SceneObject } from "./objects.js";
export type { Activity, Corner, Mark, MindState, Path, Way } from "./routes.js";
export type {
  Boom, CameraSettings, CharacterSettings, Effect, Gravity, Lag, LayerName, Region, Rig, Spawn, TriggerSettings,
  Zone,
} from "./settings.js";
export { ObjectSolid } from "./solids.js";
export { type Filter, type Hit, type Hits, type Shape, Space } from "./space.js";
export { type Contact, Layers, LEVEL, Moves, NOTHING, type Placeable, type Quat, type Vec3 } from "./values.js";
export { Checkpoint, type SolidOptions, type Traits, World } from "./world.js";
