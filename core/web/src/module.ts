// One WebAssembly instance, and how values cross to it. ../rust/boundary.rs is the other side.

/// <reference lib="esnext.disposable" preserve="true" />

import type { Quat, Vec3 } from "./values.js";

type Call = (...whole: (number | boolean)[]) => number;

/** Each gives -1 if it fails. The small module lacks those of stages, bodies and simulations. */
type Calls = Record<
  | "start" | "pass" | "release" | "reply_address" | "reply_length" | "rows_address" | "remove" | "fire" | "trigger_add"
  | "sweep_all" | "sweep_met" | "filter_begin" | "filter_ignore" | "world_keep_history"
  | "sweep" | "sweep_rows" | "contents" | "mesh_new" | "mesh_of_heights" | "part_add" | "parts_clear"
  | "marks_read" | "hull_add" | "volume_add"
  | `world_${"new" | "step" | "read" | "rate" | "gravity" | "find" | "events" | "entities"}`
  | `world_${"hash" | "checkpoint" | "restore"}`
  | `solid_${"of_parts" | "of_shape" | "move" | "read"}`
  | `character_${"add" | "intend" | "look" | "teleport" | "launch" | "up" | "drive" | "mode" | "tune" | "settings"}`
  | `character_${"read" | "keep_contacts" | "contacts" | "sense"}`
  | `camera_${"add" | "switch" | "zoom" | "shake" | "turn" | "fly" | "lock_on" | "read"}`
  | `camera_${"steer" | "zones" | "group" | "choose_lock" | "hiding"}`
  | `stage_${"open" | "describe" | "material" | "surfaces" | "dress" | "models"}`
  | `figure_${"read" | "root_motion" | "animator" | "pose" | "feet" | "place_feet"}`
  | `routes_${"path" | "nearest" | "random" | "mark"}`
  | `mind_${"set" | "read"}`
  | `body_${"add" | "strike"}`
  | `simulation_${"new" | "apply" | "bots" | "surfaces" | "scene_changes"}`
  | `simulation_${"save" | "load" | "record" | "replay" | "play" | "ticks_left" | "divergence"}`,
  Call
>;

const [encoder, decoder] = [new TextEncoder(), new TextDecoder()];

/** @internal */
export class Module {
  readonly calls: Calls;
  readonly #memory: WebAssembly.Memory;
  readonly #mailbox: number;
  #floats = new Float32Array();
  #ints = new Int32Array();
  /** Gives the files of the stage that is being opened. */
  reader?: (path: string) => Uint8Array | undefined;
  /** Rust has panicked, or run out of memory, and nothing in this instance can be trusted. */
  broken = false;

  constructor(instance: WebAssembly.Instance) {
    this.calls = instance.exports as unknown as Calls;
    this.#memory = instance.exports.memory as WebAssembly.Memory;
    this.#mailbox = this.calls.start() >>> 0;
  }

  /** The mailbox. A call may grow the memory, so ask again after each. */
  get floats(): Float32Array {
    if (this.#floats.length === 0) this.#floats = new Float32Array(this.#memory.buffer, this.#mailbox);
    return this.#floats;
  }

  get ints(): Int32Array {
    if (this.#ints.length === 0) this.#ints = new Int32Array(this.#memory.buffer, this.#mailbox);
    return this.#ints;
  }

  view(address: number, length: number): Uint8Array<ArrayBuffer> {
    return new Uint8Array(this.#memory.buffer, address >>> 0, length >>> 0);
  }

  check(status: number): number {
    if (status === -1) throw new Error(this.text());
    return status;
  }

  /** The id that a call gave, if any. */
  id(status: number): number | null {
    return this.check(status) ? this.ints[0] >>> 0 : null;
  }

  /** The text that a call gave. */
  textOf(status: number): string {
    this.check(status);
    return this.text();
  }

  putVector(at: number, name: string, vector: Vec3): void {
    // Here and wherever a frame passes, `?.` and `??` would box the number that they give.
    if (!vector || typeof vector.x !== "number") throw new TypeError(`\`${name}\` must be an object with x, y and z`);
    const floats = this.floats;
    floats[at] = vector.x;
    floats[at + 1] = vector.y;
    floats[at + 2] = vector.z;
  }

  putPose(position: Vec3, rotation: Quat): void {
    this.putVector(0, "position", position);
    this.putVector(3, "rotation", rotation);
    this.floats[6] = rotation.w;
  }

  /** Passes the arguments of the coming call. */
  pass(...values: (string | ArrayBufferView)[]): void {
    for (const value of values) {
      const bytes = typeof value === "string" ? encoder.encode(value) : bytesOf(value);
      const address = bytes.length < 2 ** 31 ? this.calls.pass(bytes.length) : this.calls.pass(-1);
      if (address === 0) throw new RangeError(`there is no room for ${bytes.length} bytes`);
      this.view(address, bytes.length).set(bytes);
    }
  }

  passJson(value: unknown): void {
    this.pass(JSON.stringify(value, asStored) ?? "null");
  }

  /** The reply. It lasts until the next call. */
  reply(): Uint8Array<ArrayBuffer> {
    return this.view(this.calls.reply_address(), this.calls.reply_length());
  }

  text(from = 0): string {
    return decoder.decode(this.reply().subarray(from));
  }
}

/** @internal */
export function bytesOf(data: ArrayBuffer | ArrayBufferView): Uint8Array {
  if (ArrayBuffer.isView(data)) return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  if (data instanceof ArrayBuffer) return new Uint8Array(data);
  throw new TypeError("expected bytes: a typed array or an ArrayBuffer");
}

/** @internal JSON would turn NaN into null, which means "leave it as it is". Vectors are stored as lists. */
export function asStored(key: string, value: unknown): unknown {
  if (typeof value === "number" && !Number.isFinite(value)) throw new Error(`\`${key}\` is ${value}`);
  const vector = value as Vec3 | null;
  return typeof vector?.x === "number" ? [vector.x, vector.y, vector.z] : value;
}

/** @internal The bytes at an address, or nothing if there is no such file. */
export async function download(url: URL): Promise<Uint8Array<ArrayBuffer> | undefined> {
  // Asked for so, Node's own module stays out of a bundler's sight.
  const files = url.protocol === "file:" ? globalThis.process?.getBuiltinModule("node:fs/promises") : undefined;
  if (files) {
    const isFile = await files.stat(url).then((found) => found.isFile(), () => false);
    return isFile ? files.readFile(url) : undefined;
  }
  const response = await fetch(url);
  if (response.status === 404) return undefined;
  if (!response.ok) throw new Error(`${url}: the server answered ${response.status}`);
  return new Uint8Array(await response.arrayBuffer());
}

/** Vite 7's dev server copies our scripts to a folder of its own, without the modules. It is asked where those are. */
async function located(url: URL, path: string): Promise<URL> {
  const [base, copy] = url.href.split("/node_modules/.vite/deps/");
  const answer = copy && (await (await fetch(`${base}/@id/gardariki/${path}?import&url`)).text()).match(/"(.*?)"/);
  return answer ? new URL(answer[1], url) : url;
}

/** @internal Gives a function that loads a module once, and again if it has broken. `path` is from `dist`. */
export function loader(path: string, address: () => URL): () => Promise<Module> {
  let loading: Promise<Module> | undefined;
  const load = async (): Promise<Module> => {
    const url = await located(address(), path);
    const bytes = await download(url);
    // A server may answer for a missing file with its front page. A module starts with a zero.
    if (bytes?.[0] !== 0) throw new Error(`${url}: no such file`);
    const host = {
      panicked(): never {
        module.broken = true;
        loading = undefined;
        throw new Error(`a fault in Gardariki has ended all that was made so far: ${module.text()}`);
      },
      read(): boolean {
        const file = module.reader?.(module.text());
        if (file) module.pass(file);
        return file !== undefined;
      },
    };
    const module: Module = new Module((await WebAssembly.instantiate(bytes, { host })).instance);
    return module;
  };
  return () =>
    (loading ??= load().catch((error: unknown) => {
      loading = undefined;
      throw error;
    }));
}

const release = ([module, handle]: [Module, number]): void => void (module.broken || module.calls.release(handle));
const forgotten = new FinalizationRegistry(release);

/** Something that holds WebAssembly memory until it is freed, disposed of, or collected as garbage. */
export abstract class Owned {
  /** @internal */
  readonly module: Module;
  #handle: number;

  /** @internal */
  constructor(module: Module, handle: number) {
    this.module = module;
    this.#handle = module.check(handle);
    forgotten.register(this, [module, handle], this);
  }

  /** @internal */
  get handle(): number {
    if (this.#handle < 0 || this.module.broken) throw new Error("it has been freed");
    return this.#handle;
  }

  /** Gives its memory back. Any later use throws, but for another `free`. */
  free(): void {
    if (forgotten.unregister(this)) release([this.module, this.#handle]);
    this.#handle = -1;
  }

  /** Frees it at the end of a `using` block. */
  [Symbol.dispose](): void {
    this.free();
  }
}
