import { Character } from "./character.js";
import { Solid } from "./entity.js";
import { loader } from "./module.js";
import { arraysOf, eachMesh, type Geometry, type SceneObject } from "./objects.js";
import type { CharacterSettings } from "./settings.js";
import { type Shape, Space } from "./space.js";
import { Layers, ORIGIN, type Quat, UNTURNED, type Vec3 } from "./values.js";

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
}

export interface SolidOptions extends Traits {
  position?: Vec3;
  rotation?: Quat;
}

const load = loader(() => new URL("./motion.wasm", import.meta.url));
const IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];

const flagsOf = ({ slick, ladder }: Traits): number => (slick ? 0x2 : 0) | (ladder ? 0x8 : 0);

function numbers(name: string, list: ArrayLike<number>): ArrayLike<number> {
  if (Array.isArray(list) || ArrayBuffer.isView(list)) return list;
  throw new TypeError(`\`${name}\` must be an array or a typed array`);
}

/** Solids, characters and cameras. You move the solids, and it moves the rest. */
export class World extends Space {
  /** The length of a tick. It may be changed, up to one second. */
  tickSeconds = 1 / 60;

  /** An empty world. The first call loads the WebAssembly module. */
  static async create(): Promise<World> {
    const module = await load();
    return new World(module, module.calls.world_new());
  }

  /** Moves the solids, then the characters, then the cameras. */
  step(): void {
    this.module.floats[0] = this.tickSeconds;
    this.changed(this.module.calls.world_step(this.handle));
    this.fraction = 1;
  }

  /** Adds a character with its feet at a point, or at the nearest place with room. */
  addCharacter(position: Vec3, settings: CharacterSettings = {}): Character {
    const { module, handle } = this;
    module.putVector(0, "position", position);
    module.passJson(settings);
    return new Character(this, this.changed(module.calls.character_add(handle)));
  }

  /** Adds triangles, which block from both sides. Without `indices`, each three vertices are one. */
  addMesh(positions: ArrayLike<number>, indices?: ArrayLike<number> | null, options: SolidOptions = {}): Solid {
    const floats = Float32Array.from(numbers("positions", positions));
    const corners = indices ? numbers("indices", indices) : new Uint32Array(floats.length / 3).map((_, at) => at);
    return this.#add(options, (keep) => {
      this.module.pass(floats, Uint32Array.from(corners));
      this.#addPart(keep(this.module.calls.mesh_new()), IDENTITY, options);
    });
  }

  /** Adds a terrain: rows of `columns` heights along +X, which follow along +Z, `cell` metres apart. NaN is a hole. */
  addHeightField(heights: ArrayLike<number>, columns: number, cell: number, options: SolidOptions = {}): Solid {
    return this.#add(options, (keep) => {
      this.module.floats.fill(cell, 0, 2);
      this.module.pass(Float32Array.from(numbers("heights", heights)));
      this.#addPart(keep(this.module.calls.mesh_of_heights(columns)), IDENTITY, options);
    });
  }

  /** Adds a box, a sphere or a capsule, by its centre. Only a box can have a material, or be slick or a ladder. */
  addShape(shape: Shape, options: SolidOptions = {}): Solid {
    return this.#add(options, () => {
      if (typeof shape !== "object" || !shape) throw new TypeError("`shape` must have a `size` or a `radius`");
      const isRound = "radius" in shape;
      const across = isRound ? shape.radius * 2 : 0;
      const size = isRound ? { x: across, y: shape.height ?? across, z: across } : shape.size;
      this.module.putVector(0, "shape.size", size);
      this.module.check(this.module.calls.part_shape(this.handle, isRound, flagsOf(options), options.material ?? 0));
    });
  }

  /**
   * Adds the meshes of a three.js object and its descendants as one solid, where they are now.
   *
   * Skinned meshes are left out, and so is all under an object whose `userData.collision` is false. A mesh's
   * `userData` may set its own `material`, `slick` and `ladder`. Meshes that share a geometry share its memory.
   */
  addObject(object: SceneObject, traits: Traits = {}): Solid {
    const [options, meshes]: [SolidOptions, Map<Geometry, number>] = [{ ...traits }, new Map()];
    return this.#add(options, (keep) => {
      const pose = eachMesh(object, (geometry, matrix, node) => {
        if (!meshes.has(geometry)) {
          this.module.pass(...arraysOf(geometry));
          meshes.set(geometry, keep(this.module.calls.mesh_new()));
        }
        this.#addPart(meshes.get(geometry) as number, matrix, { ...traits, ...node.userData });
      });
      Object.assign(options, pose);
    });
  }

  #addPart(mesh: number, matrix: ArrayLike<number>, traits: Traits): void {
    this.module.floats.set(matrix);
    this.module.check(this.module.calls.part_mesh(this.handle, mesh, flagsOf(traits), traits.material ?? 0));
  }

  /** `fill` adds the parts, and hands `keep` each mesh that it makes for them. */
  #add(options: SolidOptions, fill: (keep: (mesh: number) => number) => void): Solid {
    const { module, handle } = this;
    const meshes: number[] = [];
    try {
      fill((mesh) => {
        meshes.push(module.check(mesh));
        return mesh;
      });
      module.putPose(options.position ?? ORIGIN, options.rotation ?? UNTURNED);
      return new Solid(this, this.changed(module.calls.solid_add(handle, options.layers ?? Layers.solid)));
    } finally {
      module.calls.parts_clear(handle);
      meshes.forEach((mesh) => module.calls.release(mesh));
    }
  }
}
