import { bytesOf, download, type Module, Owned } from "../module.js";
import type { Vec3 } from "../values.js";
import type { Model } from "./figures.js";
import { load, Simulation } from "./simulation.js";
import { readSurfaces, type Surface } from "./surfaces.js";

export interface StageOptions {
  /** Metres in one unit of a .glb, .gltf, .obj or .map. */
  scale?: number;
  /** Which of its axes points up. */
  up?: "y" | "z";
}

type Data = ArrayBuffer | ArrayBufferView | string;

function readerOf(files: Record<string, Data>): Module["reader"] {
  const encoded = (it: Data): Uint8Array => (typeof it === "string" ? new TextEncoder().encode(it) : bytesOf(it));
  const bytes = new Map(Object.entries(files).map(([path, it]) => [path, encoded(it)]));
  return (path) => bytes.get(path);
}

interface Description {
  spawns: readonly { position: Vec3; yaw: number }[];
  signs: readonly { position: Vec3; reach: number; text: string }[];
  bounds: { min: Vec3; max: Vec3 };
  warnings: readonly string[];
}

/** A level or a scene, which any number of worlds and simulations can share. They outlive its `free`. */
export class Stage extends Owned {
  #description?: Description;

  /** One of the scenes that the programs carry, such as `parkour` or `town`. */
  static async builtIn(name: string): Promise<Stage> {
    const module = await load();
    module.pass(String(name));
    return new Stage(module, module.calls.stage_open(true));
  }

  /**
   * A .ron scene, .glb, .gltf, .obj, .map or .bsp, as the ending of `name` says.
   * `files` has what it names, by their paths from its folder.
   */
  static async fromBytes(
    name: string,
    data: Data,
    options: StageOptions & { files?: Record<string, Data> } = {},
  ): Promise<Stage> {
    const read = readerOf({ ...options.files, [name]: data });
    return Stage.#open(await load(), name, options, read);
  }

  /** The same from an address, with the files that it names. In Node.js it may be a `file:` URL. */
  static async open(address: string | URL, options: StageOptions = {}): Promise<Stage> {
    const [module, url] = [await load(), new URL(address, globalThis.location?.href)];
    const name = decodeURIComponent(url.pathname.slice(url.pathname.lastIndexOf("/") + 1));
    const files = new Map([[name, await download(url)]]);
    // Reading cannot wait for the network, so it is tried again until it lacks nothing. Textures are of no use here.
    for (;;) {
      const lacking = new Set<string>();
      const read = (path: string): Uint8Array | undefined => {
        if (!files.has(path)) lacking.add(path);
        return files.get(path);
      };
      try {
        const stage = Stage.#open(module, name, options, read);
        lacking.forEach((path) => /\.mtl$/i.test(path) || lacking.delete(path));
        if (lacking.size === 0) return stage;
        stage.free();
      } catch (error) {
        if (lacking.size === 0) throw error;
      }
      const beside = (path: string): URL => new URL(path.split(/\/+/).map(encodeURIComponent).join("/"), url);
      await Promise.all([...lacking].map(async (path) => files.set(path, await download(beside(path)))));
    }
  }

  static #open(module: Module, name: string, { scale = 1, up }: StageOptions, read: Module["reader"]): Stage {
    if (up !== undefined && up !== "y" && up !== "z") throw new Error(`\`up\` is ${up}, but must be "y" or "z"`);
    module.floats[0] = scale;
    module.pass(String(name));
    module.reader = read;
    const handle = module.calls.stage_open(false, up !== undefined, up === "z");
    module.reader = undefined;
    return new Stage(module, handle);
  }

  /** Where characters start. There is always one. */
  get spawns(): Description["spawns"] { return this.#describe().spawns; }
  /** Words to show within `reach` of a place. An action's name is in braces, such as `{Jump}`. */
  get signs(): Description["signs"] { return this.#describe().signs; }
  get bounds(): Description["bounds"] { return this.#describe().bounds; }
  /** What was untidy about its files. */
  get warnings(): Description["warnings"] { return this.#describe().warnings; }

  /** Its glTF models, and what was found in each. */
  get models(): Model[] { return JSON.parse(this.module.textOf(this.module.calls.stage_models(this.handle))); }

  /**
   * A new stage, in which the player and all who have no model of their own wear this .glb or .gltf.
   * `files` has what it names, and the files of more `clips`.
   */
  withModel(name: string, data: Data, options: { files?: Record<string, Data>; clips?: string[] } = {}): Stage {
    const { module, handle } = this;
    module.reader = readerOf({ ...options.files, [name]: data });
    module.pass(String(name), JSON.stringify(options.clips ?? []));
    const dressed = module.calls.stage_dress(handle);
    module.reader = undefined;
    return new Stage(module, dressed);
  }

  /** A world with the level's still solids, its conveyors and frictions, and no player, harm or respawning. */
  createWorld(): Simulation {
    return new Simulation(this.module, this.module.calls.simulation_new(this.handle, true));
  }

  /** All that the scene describes: its player, movers, triggers, bots and rigid bodies. */
  createSimulation(): Simulation {
    return new Simulation(this.module, this.module.calls.simulation_new(this.handle, false));
  }

  /** The name of the material that a hit or a floor gives. */
  materialName(material: number): string | null {
    return this.module.check(this.module.calls.stage_material(this.handle, material)) ? this.module.text() : null;
  }

  /** The triangles that the level's still solids collide by. */
  surfaces(): Surface[] {
    return readSurfaces(this.module, this.module.calls.stage_surfaces(this.handle));
  }

  #describe(): Description {
    if (!this.#description) {
      this.#description = JSON.parse(this.module.textOf(this.module.calls.stage_describe(this.handle))) as Description;
    }
    return this.#description;
  }
}
