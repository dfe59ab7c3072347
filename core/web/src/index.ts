// Characters, cameras and collision. `gardariki/simulation` has levels' files, and whole simulations.

export { Camera, type Perspective, type Shot } from "./camera.js";
export { Character, type Drive, type Felt, type Ground, type Intent } from "./character.js";
export { Entity, Solid } from "./entity.js";
export type { SceneObject } from "./objects.js";
export type { Boom, CameraSettings, CharacterSettings, Lag, LayerName, Rig } from "./settings.js";
export { type Filter, type Hit, type Hits, type Shape, Space } from "./space.js";
export { type Contact, Layers, LEVEL, Moves, NOTHING, type Placeable, type Quat, type Vec3 } from "./values.js";
export { type SolidOptions, type Traits, World } from "./world.js";
