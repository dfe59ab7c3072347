// A level is a stage to play in, and something to draw.

import { Layers } from "gardariki";
import { Stage } from "gardariki/simulation";
import * as THREE from "three";
import { meshesOf, plainPaint } from "./paints.mjs";

/**
 * @typedef {object} Level
 * @property {Stage} stage
 * @property {THREE.Object3D} scenery
 * @property {string[]} warnings
 * @property {number} scale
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
  const height = sea ? boundsOf(sea.positions).max.y : null;
  return { stage, scenery, warnings: [], scale: 1, sea: height, moves: { turn_speed: 900 } };
}

/** Metres across which a level is too small to walk in. */
const TINY = 1.5;

/** @param {import("./files.mjs").Dropped} dropped @param {number} scale @returns {Promise<Level>} */
export async function fromFiles(dropped, scale) {
  const { name } = dropped.main;
  const [bytes, files] = [await dropped.main.arrayBuffer(), await dropped.others()];
  /** @type {string[]} */
  const warnings = [];
  const stage = await Stage.fromBytes(name, bytes, { scale, files }).catch((error) => {
    // The Scale box is for the level in play, so one that is refused for its size could never be shrunk.
    if (scale !== 1 || !/reaches beyond/.test(error.message)) throw error;
    warnings.push(`${name} is too large as it is, so its Scale is ${(scale = 0.001)}`);
    return Stage.fromBytes(name, bytes, { scale, files });
  });
  const across = new THREE.Vector3().copy(stage.bounds.max).distanceTo(stage.bounds.min);
  if (across < TINY) warnings.push(`${name} is ${across.toFixed(2)} m across, too small to walk in; raise Scale`);

  // What three.js cannot draw can still be walked, on the triangles that it collides by.
  const model = await dropped.model().catch(() => void warnings.push(`${name} is drawn without its own looks`));
  const scenery = model ? tidied(model, stage, scale) : meshesOf(stage.surfaces());
  // The stage is given no textures, so only the page knows which are missing.
  warnings.push(...stage.warnings.filter((warning) => !/no texture|\.mtl/i.test(warning)));
  const missing = [...dropped.missing].join(", ");
  if (missing) warnings.push(`${name} also wants ${missing}: drop them all together`);
  const moves = { sprint_speed: 8, jump_cut: 0.4, air_jumps: 1, dash_speed: 18, mantle_height: 2.2, turn_speed: 900 };
  return { stage, scenery, warnings, scale, sea: null, moves };
}

/** @param {{ scene: THREE.Object3D, isPainted: boolean }} model @param {Stage} stage @param {number} scale */
function tidied({ scene, isPainted }, stage, scale) {
  const world = stage.createWorld();
  const layers = world.hideMarked(scene);
  world.free();
  const paints = new Map();
  scene.scale.setScalar(scale);
  scene.traverse((part) => {
    // Blender's lamps are in thousands of candelas, which would turn everything white under our sun.
    if (part instanceof THREE.Light) part.layers.disableAll();
    if (!(part instanceof THREE.Mesh)) return;
    const own = layers.get(part) ?? 0;
    if (!isPainted) part.material = paints.get(own) ?? paints.set(own, plainPaint(own)).get(own);
    Object.assign(part, { castShadow: !part.material.transparent, receiveShadow: true });
  });
  return scene;
}
