import { Camera } from "../camera.js";
import { Character } from "../character.js";
import { Solid } from "../entity.js";
import { bytesOf, Owned } from "../module.js";
import { Space } from "../space.js";
import { readSurfaces, type Surface } from "./surfaces.js";

/** Such as `{ type: "EnteredTrigger", id: 0, trigger: 7 }`. The types and fields are those of Rust's `Event`. */
export interface SimulationEvent {
  type: string;
  [field: string]: unknown;
}

/** Where a replay left its recorded run. */
export interface Divergence {
  tick: number;
  /** Equal bits were never promised, since another version made the replay. */
  expected: boolean;
  message: string;
}

/** A simulation's whole state, for rollback. Free it when it is no longer wanted. */
export class Checkpoint extends Owned {}

const NO_EVENTS: readonly SimulationEvent[] = Object.freeze([]);

/** A stage in motion. The same stage and calls give the same bits here as in Rust and C, on any platform. */
export class Simulation extends Space {
  #player?: Character;

  get tickSeconds(): number { return this.#read().floats[0]; }
  /** How many ticks have run. */
  get tick(): number { return this.#read().ints[1]; }
  /** How many ticks of a replay are still to be played. */
  get ticksLeft(): number { return this.#read().ints[2]; }

  /** The scene's player. */
  get player(): Character {
    return (this.#player ??= this.character(0));
  }

  step(): void {
    this.changed(this.module.calls.simulation_step(this.handle));
    this.fraction = 1;
  }

  /** Carries out a command in RON, such as `AddBody(shape: Sphere(0.5))`, and gives the id of what it added. */
  apply(command: string): number | null {
    const handle = this.handle;
    this.module.pass(String(command));
    return this.#id(this.changed(this.module.calls.simulation_apply(handle)));
  }

  /** The id of the first entity with a name. */
  find(name: string): number | null {
    const handle = this.handle;
    this.module.pass(String(name));
    return this.#id(this.module.calls.simulation_find(handle));
  }

  /** The ids of all that is there now. Solids are movers, rigid bodies and added ones. */
  entities(): { characters: number[]; solids: number[]; cameras: number[] } {
    return JSON.parse(this.#text(this.module.calls.simulation_entities(this.handle)));
  }

  /** Each call makes a new object, so keep it. */
  character(id: number): Character {
    this.module.check(this.module.calls.character_read(this.handle, checkedId(id)));
    return new Character(this, id);
  }

  solid(id: number): Solid {
    this.module.check(this.module.calls.solid_read(this.handle, checkedId(id)));
    return new Solid(this, id);
  }

  /** By default, the scene's first. */
  camera(id = 1): Camera {
    return new Camera(this, id, this.#id(this.module.calls.simulation_followed(this.handle, checkedId(id))) as number);
  }

  /** A solid's triangles about its origin. One that is not meant to be seen has none. */
  surfacesOf(solid: Solid): Surface[] {
    return readSurfaces(this.module, this.module.calls.simulation_surfaces(this.handle, checkedId(solid?.id)));
  }

  /** What happened in the last tick. It makes garbage only if something did. */
  events(): readonly SimulationEvent[] {
    if (this.#read().ints[3] === 0) return NO_EVENTS;
    const events: Record<string, object>[] = JSON.parse(this.#text(this.module.calls.simulation_events(this.handle)));
    return events.flatMap((event) => Object.entries(event).map(([type, fields]) => ({ ...fields, type })));
  }

  /** Sixteen hex digits that change with any bit of the state. */
  hash(): string {
    return this.#text(this.module.calls.simulation_hash(this.handle));
  }

  checkpoint(): Checkpoint {
    return new Checkpoint(this.module, this.module.calls.simulation_checkpoint(this.handle));
  }

  /** Goes back, or forward, to a checkpoint of a simulation of the same stage. A recording or a replay ends here. */
  restore(checkpoint: Checkpoint): void {
    if (!(checkpoint instanceof Checkpoint)) throw new TypeError("expected a Checkpoint");
    this.changed(this.module.calls.simulation_restore(this.handle, checkpoint.handle));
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
  }

  /** The first tick so far that did not come out as it was recorded. */
  divergence(): Divergence | null {
    return JSON.parse(this.#text(this.module.calls.simulation_divergence(this.handle)));
  }

  #read(): { floats: Float32Array; ints: Int32Array } {
    this.module.check(this.module.calls.simulation_read(this.handle));
    return this.module;
  }

  #id(status: number): number | null {
    return this.module.check(status) ? this.module.ints[0] >>> 0 : null;
  }

  #text(status: number): string {
    this.module.check(status);
    return this.module.text();
  }

  #bytes(status: number): Uint8Array {
    this.module.check(status);
    return this.module.reply().slice();
  }
}

/** WebAssembly would take `null` or "crate" for 0, which is the player. */
function checkedId(id: number): number {
  if (id !== id >>> 0) throw new TypeError(`${id} is not an id`);
  return id;
}
