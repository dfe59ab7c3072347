// three.js's side of the figures benchmark. Run it in core/web, where its packages are:
//   node three.mjs FILE vertices CLIP SECONDS [CLIP SECONDS...]   writes every vertex of each pose, as floats
//   node three.mjs FILE speed CLIP COUNT                          prints the best seconds to pose and skin so many

import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

/** @param {string} path */
const from = (path) => import(pathToFileURL(`node_modules/three/${path}`).href);
const THREE = await from("build/three.module.js");
const { GLTFLoader } = await from("examples/jsm/loaders/GLTFLoader.js");
const { clone } = await from("examples/jsm/utils/SkeletonUtils.js");

const [path, part, ...rest] = process.argv.slice(2);
const loader = new GLTFLoader().register(() => ({ name: "no images", loadTexture: async () => new THREE.Texture() }));
const file = await loader.parseAsync(new Uint8Array(readFileSync(path)).buffer, "");
const point = new THREE.Vector3();

/** @param {string} name */
function player(name) {
  const scene = clone(file.scene);
  const mixer = new THREE.AnimationMixer(scene);
  mixer.clipAction(THREE.AnimationClip.findByName(file.animations, name)).play();
  const meshes = scene.getObjectsByProperty("isMesh", true);
  const counts = meshes.map((/** @type {any} */ mesh) => mesh.geometry.attributes.position.count);
  const out = new Float32Array(3 * counts.reduce((/** @type {number} */ sum, /** @type {number} */ n) => sum + n));
  return (/** @type {number} */ seconds) => {
    mixer.update(seconds);
    scene.updateMatrixWorld(true);
    for (let mesh = 0, at = 0; mesh < meshes.length; mesh++) {
      for (let vertex = 0; vertex < counts[mesh]; vertex++, at += 3) {
        meshes[mesh].getVertexPosition(vertex, point).applyMatrix4(meshes[mesh].matrixWorld).toArray(out, at);
      }
    }
    return out;
  };
}

if (part === "vertices") {
  for (let at = 0; at < rest.length; at += 2) process.stdout.write(Buffer.from(player(rest[at])(+rest[at + 1]).buffer));
} else {
  const crowd = Array.from({ length: +rest[1] }, () => player(rest[0]));
  const times = Array.from({ length: 15 }, () => {
    const start = performance.now();
    crowd.forEach((pose) => pose(1 / 60));
    return (performance.now() - start) / 1000;
  });
  console.log(Math.min(...times));
}
