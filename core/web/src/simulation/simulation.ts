import type { Character } from "../character.js";
import { Solid } from "../entity.js";
import { bytesOf, loader } from "../module.js";
import { checkedId, ORIGIN, type Vec3, Vector } from "../values.js";
import { World } from "../world.js";
import type { BodySettings } from "./bodies.js";
import { type Command, jsonOf } from "./commands.js";
import type { Animation } from "./figures.js";
import { readSurfaces, type Surface } from "./surfaces.js";

/** Something that a patch has added to the scene, removed or changed. `what` is such as "mover" or "solids". */
export interface SceneChange {
  kind: "Added" | "Removed" | "Changed";
  what: string;
  name: string;
  id: number | null;
  message: string;
}

/** Where a replay left its recorded run. */
export interface Divergence {
  tick: number;
  /** Equal bits were never promised, since another version made the replay. */
  expected: boolean;
  message: string;
}

/** @internal */
export const load = loader("simulation/simulation.wasm", () => new URL("./simulation.wasm", import.meta.url));

/** A world that also has what a scene describes, rigid bodies, saves and replays. */
export class Simulation extends World {
  #player?: Character;

  /** An empty one. The first call loads the WebAssembly module. */
  static override async create(): Promise<Simulation> {
    const module = await load();
    return new Simulation(module, module.calls.world_new());
  }

  /** How many ticks of a replay are still to be played. */
  get ticksLeft(): number {
    return this.module.check(this.module.calls.simulation_ticks_left(this.handle));
  }

  /** The scene's player. */
  get player(): Character {
    return (this.#player ??= this.character(0));
  }

  /** Adds a rigid body. */
  addBody(settings: BodySettings): Solid {
    const { module, handle } = this;
    module.passJson(settings);
    return new Solid(this, this.added(module.calls.body_add(handle)));
  }

  /** Strikes a rigid body with an impulse in newton seconds, at a point of the world or else at its centre of mass. */
  strike(body: Solid | number, impulse: Vec3, at?: Vec3): void {
    this.module.putVector(0, "impulse", impulse);
    this.module.putVector(3, "at", at ?? ORIGIN);
    this.changed(this.module.calls.body_strike(this.handle, this.idOf(body), !!at));
  }

  /** Adds characters that roam the stage's level. The seed varies where they start and go. */
  addBots(count: number, seed = 0): Character[] {
    if (count !== count >>> 0) throw new TypeError(`\`count\` is ${count}, but must be a whole number`);
    const first = this.added(this.module.calls.simulation_bots(this.handle, count, seed));
    return Array.from({ length: count }, (_, index) => this.character(first + index));
  }

  /** Carries out any command, and gives the id of what it added. Text is read as RON, as from a script or a console. */
  apply(command: Command | string): number | null {
    const { module, handle } = this;
    const isRon = typeof command === "string";
    module.pass(isRon ? command : jsonOf(command, (entity) => this.idOf(entity)));
    return module.id(this.changed(module.calls.simulation_apply(handle, isRon)));
  }

  /** What a character's figure is doing. The commands `Play` and `StopPlaying` add clips to that. */
  animationOf(character: Character | number): Animation {
    return JSON.parse(this.module.textOf(this.module.calls.figure_read(this.handle, this.idOf(character))));
  }

  /** How far the clip of a stage's model that a character's whole body plays would take it in the next tick. */
  rootMotion(character: Character | number): Vec3 | null {
    const { module, handle } = this;
    const has = module.check(module.calls.figure_root_motion(handle, this.idOf(character)));
    return has ? new Vector().read(module.floats, 0) : null;
  }

  /** A solid's triangles about its origin. One that is not meant to be seen has none. */
  surfacesOf(solid: Solid): Surface[] {
    return readSurfaces(this.module, this.module.calls.simulation_surfaces(this.handle, checkedId(solid?.id)));
  }

  /** The bytes of a save file. */
  save(): Uint8Array {
    return this.#bytes(this.module.calls.simulation_save(this.handle));
  }

  /** Rigid bodies go on bit for bit only from a `trusted` save: one that no stranger can have made. */
  load(save: ArrayBuffer | ArrayBufferView, { trusted = false }: { trusted?: boolean } = {}): void {
    const handle = this.handle;
    this.module.pass(bytesOf(save));
    this.changed(this.module.calls.simulation_load(handle, trusted === true));
    this.between.forget();
  }

  /** How the scene differs from the one that the last save or replay to be loaded was made on. */
  sceneChanges(): SceneChange[] {
    return JSON.parse(this.module.textOf(this.module.calls.simulation_scene_changes(this.handle)));
  }

  startRecording(): void {
    this.changed(this.module.calls.simulation_record(this.handle));
  }

  /** The bytes of a replay file, with every tick since `startRecording`. */
  recording(): Uint8Array {
    return this.#bytes(this.module.calls.simulation_replay(this.handle));
  }

  /** Goes to where a replay began. Each step then plays a tick of it, while `ticksLeft` lasts. */
  play(replay: ArrayBuffer | ArrayBufferView): void {
    const handle = this.handle;
    this.module.pass(bytesOf(replay));
    this.changed(this.module.calls.simulation_play(handle));
    this.between.forget();
  }

  /** The first tick so far that did not come out as it was recorded. */
  divergence(): Divergence | null {
    return JSON.parse(this.module.textOf(this.module.calls.simulation_divergence(this.handle)));
  }

  #bytes(status: number): Uint8Array {
    this.module.check(status);
    return this.module.reply().slice();
  }
}
