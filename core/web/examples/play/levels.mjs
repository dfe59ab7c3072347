// A level is a stage to play in, and something to draw.

import { Layers } from "gardariki";
import { Stage } from "gardariki/simulation";
import * as THREE from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { DRACOLoader } from "three/addons/loaders/DRACOLoader.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { meshesOf } from "./paints.mjs";

/**
 * @typedef {object} Level
 * @property {Stage} stage
 * @property {THREE.Object3D} scenery
 * @property {number | null} sea The height of water that lies all round it.
 * @property {import("gardariki").CharacterSettings} moves What the player gets beyond the stage's own settings.
 */

/** @param {string} name @returns {Promise<Level>} */
export async function builtIn(name) {
  const stage = await Stage.builtIn(name);
  const surfaces = stage.surfaces();
  const boundsOf = (/** @type {Float32Array} */ positions) => new THREE.Box3().setFromArray(positions);
  const { min, max } = stage.bounds;
  const sea = surfaces.find(({ layers, positions }) => {
    const water = layers === Layers.water && boundsOf(positions);
    return water && water.min.x <= min.x && water.max.x >= max.x && water.min.z <= min.z && water.max.z >= max.z;
  });
  const scenery = meshesOf(surfaces.filter((surface) => surface !== sea));
  return { stage, scenery, sea: sea ? boundsOf(sea.positions).max.y : null, moves: { turn_speed: 900 } };
}

const draco = new DRACOLoader().setDecoderPath(import.meta.resolve("three/addons/libs/draco/gltf/"));
const loader = new GLTFLoader().setDRACOLoader(draco).setMeshoptDecoder(MeshoptDecoder);

/** @param {File} file @param {number} scale @returns {Promise<Level>} */
export async function fromFile(file, scale) {
  if (!/\.(glb|gltf)$/i.test(file.name)) throw new Error(`${file.name}: this page takes a .glb`);
  const bytes = await file.arrayBuffer();
  const stage = await Stage.fromBytes(file.name, bytes, { scale });
  // What three.js cannot draw can still be walked, on the triangles that it collides by.
  const model = await loader.parseAsync(bytes, "").catch(() => null);
  const scenery = model?.parser.json.materials?.length ? model.scene : meshesOf(stage.surfaces());
  if (scenery === model?.scene) scenery.scale.setScalar(scale);
  scenery.traverse((part) => Object.assign(part, { castShadow: part instanceof THREE.Mesh, receiveShadow: true }));
  const moves = { sprint_speed: 8, jump_cut: 0.4, air_jumps: 1, dash_speed: 18, mantle_height: 2.2, turn_speed: 900 };
  return { stage, scenery, sea: null, moves };
}
