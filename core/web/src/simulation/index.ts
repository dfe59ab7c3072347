// Levels' files, and whole simulations. They are in a larger WebAssembly module of their own.

export { Checkpoint, type Divergence, Simulation, type SimulationEvent } from "./simulation.js";
export { Stage, type StageOptions } from "./stage.js";
export type { Surface } from "./surfaces.js";
