import { Camera } from "./camera.js";
import { Character } from "./character.js";
import { Entity, RouteMark, Solid, Trigger } from "./entity.js";
import { eventsOf, type WorldEvent } from "./events.js";
import { asStored, loader, type Module, Owned } from "./module.js";
import { type SceneObject, survey } from "./objects.js";
import { answerOf, type Mark, type MindState, type Path, routeCalls } from "./routes.js";
import type { CameraSettings, CharacterSettings, Gravity, TriggerSettings } from "./settings.js";
import type { MindSettings } from "./simulation/scene.js";
import { addObject, addPart, addParts, building, type ObjectSolid, putFinish } from "./solids.js";
import { type Shape, Space } from "./space.js";
import { checkedId, Layers, ORIGIN, type Quat, UNTURNED, type Vec3 } from "./values.js";

/** What a solid is like. */
export interface Traits {
  /** Bits of `Layers`; solid by default. A liquid must be a box. */
  layers?: number;
  /** A whole number of yours, which hits and floors give back. */
  material?: number;
  /** It gives no grip. */
  slick?: boolean;
  /** Its sides can be climbed. */
  ladder?: boolean;
  /** Multiplies the friction and acceleration of whoever stands on it: 1 by default, and about 0.1 for ice. */
  grip?: number;
  /** Metres a second at which its surface carries whoever stands on it, in its own space. */
  conveyor?: Vec3;
}

export interface SolidOptions extends Traits {
  position?: Vec3;
  rotation?: Quat;
}

const load = loader("motion.wasm", () => new URL("./motion.wasm", import.meta.url));

const NO_EVENTS: readonly WorldEvent[] = Object.freeze([]);

const copy = <State>(state: State): State => (state === undefined ? state : structuredClone(state));

function numbers(name: string, list: ArrayLike<number>): ArrayLike<number> {
  if (Array.isArray(list) || ArrayBuffer.isView(list)) return list;
  throw new TypeError(`\`${name}\` must be an array or a typed array`);
}

/** A world's whole state and some of yours, for rollback. */
export class Checkpoint<State = undefined> extends Owned {
  readonly #state: State;

  /** @internal */
  constructor(module: Module, handle: number, state: State) {
    super(module, handle);
    this.#state = state;
  }

  /** A new copy of the state that it was given. */
  get state(): State {
    return copy(this.#state);
  }
}

/** Solids, characters, triggers and cameras. The same calls give the same bits as in Rust and C, on any platform. */
export class World extends Space {
  /** An empty world. The first call loads the WebAssembly module. */
  static async create(): Promise<World> {
    const module = await load();
    return new World(module, module.calls.world_new());
  }

  /** Adds a character with its feet at a point, or at the nearest place with room. */
  addCharacter(position: Vec3, settings: CharacterSettings = {}): Character {
    const { module, handle } = this;
    module.putVector(0, "position", position);
    module.passJson(settings);
    return new Character(this, this.added(module.calls.character_add(handle)));
  }

  /** Adds a camera that follows a character or a solid. It is no part of the state, so a restore leaves it alone. */
  addCamera(target: Character | Solid, settings: CameraSettings = {}): Camera {
    const { module, handle } = this;
    const id = this.idOf(target);
    module.passJson(settings);
    return new Camera(this, this.added(module.calls.camera_add(handle, id)));
  }

  addTrigger(settings: TriggerSettings): Trigger {
    const { module, handle } = this;
    module.passJson(settings);
    return new Trigger(this, this.added(module.calls.trigger_add(handle)));
  }

  /** Adds triangles, which block from both sides. Without `indices`, each three vertices are one. */
  addMesh(positions: ArrayLike<number>, indices?: ArrayLike<number> | null, options: SolidOptions = {}): Solid {
    const floats = new Float32Array(numbers("positions", positions));
    const corners = indices ? numbers("indices", indices) : new Uint32Array(floats.length / 3).map((_, at) => at);
    return this.#add(options, () => {
      this.module.pass(floats, new Uint32Array(corners));
      return this.module.calls.mesh_new();
    });
  }

  /** Adds a terrain: rows of `columns` heights along +X, which follow along +Z, `cell` metres apart. NaN is a hole. */
  addHeightField(heights: ArrayLike<number>, columns: number, cell: number, options: SolidOptions = {}): Solid {
    return this.#add(options, () => {
      this.module.floats.fill(cell, 0, 2);
      this.module.pass(new Float32Array(numbers("heights", heights)));
      return this.module.calls.mesh_of_heights(columns);
    });
  }

  /** Adds a box, a sphere or a capsule, by its centre. */
  addShape(shape: Shape, options: SolidOptions = {}): Solid {
    const { module, handle } = this;
    if (typeof shape !== "object" || !shape) throw new TypeError("`shape` must have a `size` or a `radius`");
    const isRound = "radius" in shape;
    const across = isRound ? shape.radius * 2 : 0;
    module.putPose(options.position ?? ORIGIN, options.rotation ?? UNTURNED);
    module.putVector(7, "shape.size", isRound ? { x: across, y: shape.height ?? across, z: across } : shape.size);
    putFinish(module, 10, options);
    return new Solid(this, this.added(module.calls.solid_of_shape(handle, options.layers ?? Layers.solid, isRound)));
  }

  /**
   * Adds the meshes of a three.js object and its descendants as one solid, where and as they are now.
   *
   * It obeys the marks of a level from Blender, in names and in `userData`, and hides what those say is not drawn.
   * `userData` may also set traits. Skinned meshes, lines, skies and all but an LOD's nearest level are left out.
   */
  addObject(object: SceneObject, traits: Traits = {}): ObjectSolid {
    return building(this.module, (keep) => addObject(this, object, traits, keep));
  }

  /**
   * Only hides what `addObject` would, for a model that shows a `Stage` of the same file. It gives the bits of `Layers`
   * that each object is marked with, or zero, so that you can paint the water.
   */
  hideMarked(object: SceneObject): Map<SceneObject, number> {
    const { parts, hide } = building(this.module, (keep) => survey(this.module, object, {}, keep));
    hide();
    return new Map(parts.map(({ node, marks }) => [node, marks.layers]));
  }

  /** Sets off a trigger, or a scene's mover, in the next tick. */
  fire(device: Entity | number): void {
    this.changed(this.module.calls.fire(this.handle, this.idOf(device)));
  }

  /**
   * A short way from the floor at or near one point to that at another, for a body `like` a character's, or else the
   * usual one. Like all to do with routes and minds, it needs a `Simulation`.
   */
  path(from: Vec3, to: Vec3, like?: Character | number): Path | null {
    const { module, handle } = this;
    module.putVector(0, "from", from);
    module.putVector(3, "to", to);
    return answerOf(module, routeCalls(module).routes_path(handle, like === undefined ? -1 : this.idOf(like)));
  }

  /** Whether there is a way from one point to another. */
  reaches(from: Vec3, to: Vec3, like?: Character | number): boolean {
    return this.path(from, to, like) !== null;
  }

  /** The nearest place where such a body can stand or swim, `within` some metres of a point. */
  nearestPlace(point: Vec3, within: number, like?: Character | number): Vec3 | null {
    return this.#place("routes_nearest", point, within, like);
  }

  /** A place that it can walk to from a point, within `radius` metres of that. The seed alone decides which. */
  randomPlace(point: Vec3, radius: number, seed: number, like?: Character | number): Vec3 | null {
    return this.#place("routes_random", point, radius, like, seed);
  }

  /** Closes a place to routes, makes one costly, or links two. */
  addMark(mark: Mark): RouteMark {
    const [calls, handle] = [routeCalls(this.module), this.handle];
    this.module.passJson(mark);
    return new RouteMark(this, this.added(calls.routes_mark(handle)));
  }

  /** Gives a character a new mind, which overrules its intent and its gaze. With null, it stands still. */
  setMind(character: Character | number, mind: MindSettings<Character | number> | null): void {
    const [calls, handle, id] = [routeCalls(this.module), this.handle, this.idOf(character)];
    const stored = (key: string, value: unknown) => (value instanceof Entity ? this.idOf(value) : asStored(key, value));
    this.module.pass(JSON.stringify(mind ?? null, stored));
    this.changed(calls.mind_set(handle, id));
  }

  /** How a character's mind is now, if it has one. */
  mindOf(character: Character | number): MindState | null {
    return answerOf(this.module, routeCalls(this.module).mind_read(this.handle, this.idOf(character)));
  }

  /** Changes which way things fall. How fast they do is their own setting. */
  setGravity(gravity: Gravity): void {
    const { module, handle } = this;
    module.passJson(gravity);
    this.changed(module.calls.world_gravity(handle));
  }

  /**
   * What happened in the last tick, and by calls since, which the next tick tells again. It makes garbage only if
   * something did.
   */
  events(): readonly WorldEvent[] {
    const { module, handle } = this;
    this.readClock();
    return module.ints[2] === 0 ? NO_EVENTS : eventsOf(module.textOf(module.calls.world_events(handle)));
  }

  /** The id of the first entity with a name. */
  find(name: string): number | null {
    const { module, handle } = this;
    module.pass(String(name));
    return module.id(module.calls.world_find(handle));
  }

  /** The ids of all that is there now. Solids are added ones, movers and rigid bodies. */
  entities(): { characters: number[]; solids: number[]; cameras: number[]; triggers: number[] } {
    const { module, handle } = this;
    const [characters, solids, cameras, triggers] = JSON.parse(module.textOf(module.calls.world_entities(handle)));
    return { characters, solids, cameras, triggers };
  }

  /** Each call makes a new object, so keep it. */
  character(id: number): Character {
    this.module.check(this.module.calls.character_read(this.handle, checkedId(id), false));
    return new Character(this, id);
  }

  solid(id: number): Solid {
    this.module.check(this.module.calls.solid_read(this.handle, checkedId(id)));
    return new Solid(this, id);
  }

  /** By default, a scene's first. */
  camera(id = 1): Camera {
    const camera = new Camera(this, checkedId(id));
    camera.shot();
    return camera;
  }

  /** Sixteen hex digits that change with any bit of the state. */
  hash(): string {
    return this.module.textOf(this.module.calls.world_hash(this.handle));
  }

  /** Copies all but the cameras that you added, and with it a `state` of yours: anything `structuredClone` takes. */
  checkpoint<State = undefined>(state?: State): Checkpoint<State> {
    const own = copy(state) as State;
    return new Checkpoint(this.module, this.module.calls.world_checkpoint(this.handle), own);
  }

  /**
   * Goes back, or forward, to a checkpoint of this world or of another of its stage, and gives a copy of your state.
   * What was removed since is back. What was added since is gone, and its ids are given out again.
   */
  restore<State>(checkpoint: Checkpoint<State>): State {
    if (!(checkpoint instanceof Checkpoint)) throw new TypeError("expected a Checkpoint");
    if (checkpoint.module !== this.module) throw new Error("the checkpoint is of the other import's world");
    this.changed(this.module.calls.world_restore(this.handle, checkpoint.handle));
    this.between.forget();
    return checkpoint.state;
  }

  /** @internal Checks a call that adds something, and gives its id. */
  added(status: number): number {
    return this.module.id(this.changed(status)) as number;
  }

  /** @internal */
  idOf(entity: Entity | number): number {
    if (typeof entity === "number") return checkedId(entity);
    if (entity?.space !== this) throw new Error("it is not in this world");
    return entity.id;
  }

  #place(call: `routes_${"nearest" | "random"}`, point: Vec3, metres: number, like?: Character | number, seed = 0) {
    const { module, handle } = this;
    module.putVector(0, "point", point);
    module.floats[3] = metres;
    const status = routeCalls(module)[call](handle, like === undefined ? -1 : this.idOf(like), seed);
    return answerOf<{ at: Vec3 | null }>(module, status).at;
  }

  /** `make` gives the handle of a mesh. */
  #add(options: SolidOptions, make: () => number): Solid {
    return building(this.module, (keep) => {
      addPart(this.module, keep(make()), options);
      return new Solid(this, addParts(this, options));
    });
  }
}
