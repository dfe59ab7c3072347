// Files that a visitor drops or chooses, and three.js's models of them. Nothing that they name is fetched.

import * as THREE from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { DRACOLoader } from "three/addons/loaders/DRACOLoader.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { MTLLoader } from "three/addons/loaders/MTLLoader.js";
import { OBJLoader } from "three/addons/loaders/OBJLoader.js";

const draco = new DRACOLoader().setDecoderPath(import.meta.resolve("three/addons/libs/draco/gltf/"));
/** It stands in for a texture that was not dropped. */
const BLANK = "data:image/gif;base64,R0lGODlhAQABAIAAAP///wAAACwAAAAAAQABAAACAkQBADs=";
const MOST_FILES = 4096;

/** @param {string} path */
function decoded(path) {
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

/** The files of a drop, with those in its folders. @param {DataTransfer} transfer @returns {Promise<File[]>} */
export async function filesOf(transfer) {
  const folders = [...transfer.items].map((item) => item.webkitGetAsEntry()).filter((entry) => entry?.isDirectory);
  const files = [...transfer.files].filter((file) => !folders.some((folder) => folder?.name === file.name));
  for (const entry of folders) {
    if (files.length > MOST_FILES) throw new Error(`that is more than ${MOST_FILES} files; drop only the level's own`);
    const file = entry?.isFile && /** @type {FileSystemFileEntry} */ (entry);
    if (file) files.push(await new Promise((ok, no) => file.file(ok, no)));
    const reader = entry?.isDirectory && /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
    // A reader gives a folder in batches, and then an empty one.
    while (reader && folders.length < folders.push(...(await new Promise((ok, no) => reader.readEntries(ok, no)))));
  }
  return files;
}

/** A .glb, .gltf or .obj, and the files that came with it. */
export class Dropped {
  /** The names of those that it wants, and that did not come. @type {Set<string>} */
  missing = new Set();

  /** @param {File[]} files */
  constructor(files) {
    const main = [/\.glb$/i, /\.gltf$/i, /\.obj$/i].flatMap((kind) => files.filter(({ name }) => kind.test(name)))[0];
    if (!main) throw new Error(`${files[0].name}: this page takes a .glb, or a .gltf or an .obj with its files`);
    this.files = files;
    this.main = main;
  }

  /** Files are dropped without their folders, so only the end of a path counts. @param {string} path */
  #find(path) {
    const name = decoded(path).split(/[/\\]/).at(-1) ?? "";
    const found = this.files.find((file) => file.name.toLowerCase() === name.toLowerCase());
    if (!found) this.missing.add(name);
    return found;
  }

  /**
   * What a glTF says, or nothing. The stage says what is wrong with a broken one.
   * @returns {Promise<Partial<Record<"buffers" | "nodes" | "skins" | "animations", Record<string, unknown>[]>>>}
   */
  async json() {
    // The JSON of a .glb comes first, after its length.
    const [magic, , , length] = new Uint32Array(await this.main.slice(0, this.main.size < 16 ? 0 : 16).arrayBuffer());
    const json = magic === 0x46546c67 ? this.main.slice(20, 20 + length) : this.main;
    return (await new Response(json).json().catch(() => null)) ?? {};
  }

  /** The paths of its buffers or of its material libraries. @returns {Promise<string[]>} */
  async #named() {
    if (/\.obj$/i.test(this.main.name)) {
      return [...(await this.main.text()).matchAll(/^\s*mtllib\s+(.*\S)/gm)].map((match) => match[1]);
    }
    // A .glb may have buffers outside it too.
    const addresses = [(await this.json()).buffers ?? []].flat().map((buffer) => `${buffer?.uri ?? ""}`);
    return addresses.filter((address) => address && !address.startsWith("data:")).map(decoded);
  }

  /** What `Stage.fromBytes` needs besides the main file. @returns {Promise<Record<string, ArrayBuffer>>} */
  async others() {
    const found = (await this.#named()).flatMap((path) => {
      const file = this.#find(path);
      if (!file && !/\.obj$/i.test(this.main.name)) {
        throw new Error(`${this.main.name} needs ${path}: drop the two together, or their folder`);
      }
      return file ? file.arrayBuffer().then((bytes) => [path.replace(/^\.\//, ""), bytes]) : [];
    });
    return Object.fromEntries(await Promise.all(found));
  }

  /** @returns {Promise<{ scene: THREE.Object3D, nodes: () => Promise<THREE.Object3D[]>, isPainted: boolean }>} */
  async model() {
    /** @type {string[]} */
    const addresses = [];
    const manager = new THREE.LoadingManager().setURLModifier((address) => {
      if (/^(data|blob):/.test(address)) return address;
      const file = this.#find(address);
      return file ? addresses[addresses.push(URL.createObjectURL(file)) - 1] : BLANK;
    });
    const loaded = new Promise((done) => (manager.onLoad = () => done(null)));
    manager.itemStart("");
    try {
      if (!/\.obj$/i.test(this.main.name)) {
        const loader = new GLTFLoader(manager).setDRACOLoader(draco).setMeshoptDecoder(MeshoptDecoder);
        const { scene, parser } = await loader.parseAsync(await this.main.arrayBuffer(), "");
        return { scene, nodes: () => parser.getDependencies("node"), isPainted: parser.json.materials?.length > 0 };
      }
      const libraries = await Promise.all((await this.#named()).map((path) => this.#find(path)?.text() ?? ""));
      const [loader, isPainted] = [new OBJLoader(), libraries.some(Boolean)];
      const paints = new MTLLoader(manager);
      paints.setMaterialOptions({ side: THREE.DoubleSide });
      if (isPainted) loader.setMaterials(paints.parse(libraries.join("\n"), ""));
      return { scene: loader.parse(await this.main.text()), nodes: async () => [], isPainted };
    } finally {
      manager.itemEnd("");
      await loaded;
      addresses.forEach((address) => URL.revokeObjectURL(address));
    }
  }
}
