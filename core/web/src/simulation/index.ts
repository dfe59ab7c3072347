// Levels' files, scenes and rigid bodies. They are in a larger WebAssembly module of their own.

export { Checkpoint } from "../world.js";
export type { BodySettings, BodyShape, JointKind, JointSettings, Motor } from "./bodies.js";
export type { CameraCommand, Command, Gaze, Play, Pose, Who } from "./commands.js";
export {
  type Animation, Animator, Feet, type Leg, type Model, type ModelNode, type Movement, type PlacedLeg, type Stance,
} from "./figures.js";
export type {
  Form, Goal, MindSettings, Motion, MoverSettings, Reaction, Rules, SceneCharacter, SolidSettings, Starts,
} from "./scene.js";
export { type Divergence, type SceneChange, Simulation } from "./simulation.js";
export { Stage, type StageOptions } from "./stage.js";
export type { Surface } from "./surfaces.js";
export type { WorldEvent as SimulationEvent } from "../events.js";
