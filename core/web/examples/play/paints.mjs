// Turns a scene's surfaces into three.js meshes, with textures that are painted here.

import { Layers } from "gardariki";
import * as THREE from "three";
import { toCreasedNormals } from "three/addons/utils/BufferGeometryUtils.js";

/** @typedef {{ colour: number, rows?: number, columns?: number, metres?: number, roughness?: number }} Paint */
/** A texture is `rows` of `columns` blocks, and `metres` across. @type {Record<string, Paint>} */
const PAINTS = {
  plain: { colour: 0xdedbd4, rows: 1, columns: 1, metres: 2 },
  checks: { colour: 0xd9d6cf, rows: 2, columns: 2, metres: 2 },
  stone: { colour: 0xead9b8, rows: 4, columns: 2, metres: 4 },
  cobbles: { colour: 0xd8c6aa, rows: 6, columns: 5, metres: 4 },
  brick: { colour: 0xd9785a, rows: 10, columns: 4, metres: 3 },
  wood: { colour: 0xb97f4b, rows: 8, columns: 1, metres: 3 },
  metal: { colour: 0x8693a8, rows: 2, columns: 2, metres: 3, roughness: 0.45 },
  stripes: { colour: 0xf2554a, metres: 2 },
  grass: { colour: 0x7fb84e, metres: 6 },
  leaves: { colour: 0x5fa346, metres: 3 },
  sand: { colour: 0xe6cf9c, metres: 5 },
  ice: { colour: 0xbfe9ff, rows: 2, columns: 2, metres: 5, roughness: 0.12 },
  glow: { colour: 0xffd066 },
};
const SIZE = 512;
const LIQUIDS = Layers.water | Layers.slime | Layers.lava;

/** @param {number} layers */
function liquid(layers) {
  const color = layers & Layers.water ? 0x1f9fc4 : layers & Layers.slime ? 0x6fc437 : 0xff7a1f;
  return { color, transparent: true, opacity: 0.72, roughness: 0.2, depthWrite: false };
}

/** For a mesh that has no material, and perhaps no texture coordinates: checks a metre wide. @param {number} layers */
export function plainPaint(layers) {
  const look = new THREE.MeshStandardMaterial({ color: PAINTS.checks.colour, flatShading: true });
  look.setValues({ side: THREE.DoubleSide, shadowSide: THREE.BackSide });
  if (layers & LIQUIDS) look.setValues(liquid(layers));
  else {
    look.onBeforeCompile = (shader) => {
      const checks = `
        vec3 cell = floor(cameraPosition - vViewPosition * mat3(viewMatrix) + 0.013);
        diffuseColor.rgb *= 0.8 - 0.16 * mod(cell.x + cell.y + cell.z, 2.0);`;
      shader.fragmentShader = shader.fragmentShader.replace("#include <color_fragment>", checks);
    };
  }
  return look;
}

/** @param {string} name @param {Paint} paint */
function textureOf(name, { rows = 0, columns = 1 }) {
  const canvas = Object.assign(document.createElement("canvas"), { width: SIZE, height: SIZE });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  THREE.MathUtils.seededRandom(7);
  const random = () => THREE.MathUtils.seededRandom();
  pen.fillStyle = rows ? "#a9a29b" : "#f4f4f4";
  pen.fillRect(0, 0, SIZE, SIZE);
  const [wide, high] = [SIZE / columns, SIZE / rows];
  for (let block = 0; block < rows * columns; block++) {
    const row = Math.floor(block / columns);
    const left = ((block % columns) + (rows === columns ? 0 : (row % 2) / 2)) * wide;
    pen.fillStyle = `hsl(35 12% ${86 + random() * 14}%)`;
    pen.beginPath();
    for (const x of [left, left - SIZE]) pen.roundRect(x + 1.5, row * high + 1.5, wide - 3, high - 3, 5);
    pen.fill();
  }
  if (name === "stripes") {
    pen.fillStyle = "#8c8c96";
    for (const top of [0, SIZE / 2]) pen.fillRect(0, top, SIZE, SIZE / 6);
  }
  for (let speck = 0; speck < 5000; speck++) {
    pen.fillStyle = `rgb(60 50 40 / ${random() * 0.06})`;
    pen.fillRect(random() * SIZE, random() * SIZE, name === "wood" ? 50 : 4, name === "wood" ? 1 : 4);
  }
  const texture = new THREE.CanvasTexture(canvas);
  texture.wrapS = texture.wrapT = THREE.RepeatWrapping;
  return Object.assign(texture, { colorSpace: THREE.SRGBColorSpace, anisotropy: 8 });
}

/** Lays a texture flat on each triangle, along the axis that it faces. @param {Float32Array} positions */
function geometryOf(positions, metres = 2) {
  const [uvs, triangle, normal] = [new Float32Array(positions.length / 1.5), new THREE.Triangle(), new THREE.Vector3()];
  const corners = new THREE.BufferAttribute(positions, 3);
  for (let first = 0; first < corners.count; first += 3) {
    triangle.setFromAttributeAndIndices(corners, first, first + 1, first + 2).getNormal(normal);
    const [x, y, z] = normal.toArray().map(Math.abs);
    const [across, down] = y >= x && y >= z ? [0, 2] : [x > z ? 2 : 0, 1];
    for (let corner = first; corner < first + 3; corner++) {
      uvs.set([positions[corner * 3 + across] / metres, positions[corner * 3 + down] / metres], corner * 2);
    }
  }
  const geometry = new THREE.BufferGeometry().setAttribute("position", corners);
  return toCreasedNormals(geometry.setAttribute("uv", new THREE.BufferAttribute(uvs, 2)), 0.5);
}

/** @param {import("gardariki/simulation").Surface[]} surfaces */
export function meshesOf(surfaces) {
  const group = new THREE.Group();
  for (const { positions, material, colour, layers, conveyor } of surfaces) {
    const isLiquid = (layers & LIQUIDS) !== 0;
    if (!isLiquid && !(layers & (Layers.solid | Layers.oneWay | Layers.body))) continue;
    const name = material && Object.hasOwn(PAINTS, material) ? material : colour ? "plain" : "checks";
    const { metres = 2, roughness = 0.9 } = PAINTS[name];
    const look = new THREE.MeshStandardMaterial({ color: PAINTS[name].colour, roughness });
    if (colour) look.color.setStyle(`rgb(${colour.join()})`);
    const mesh = new THREE.Mesh(geometryOf(positions, metres), look);
    if (isLiquid) {
      look.setValues(liquid(layers));
    } else if (name === "glow") {
      look.setValues({ emissive: look.color, emissiveIntensity: 1.6 });
    } else {
      const map = (look.map = textureOf(name, PAINTS[name]));
      const perMillisecond = -1 / (1000 * metres);
      const scroll = () => map.offset.set(conveyor.x, conveyor.z).multiplyScalar(performance.now() * perMillisecond);
      if (conveyor.x || conveyor.z) mesh.onBeforeRender = scroll;
    }
    group.add(Object.assign(mesh, { castShadow: !isLiquid, receiveShadow: true }));
  }
  return group;
}

/** Frees what a level holds on the GPU. @param {THREE.Object3D} object */
export function dispose(object) {
  object.removeFromParent().traverse((part) => {
    if (!(part instanceof THREE.Mesh)) return;
    part.geometry.dispose();
    for (const material of [part.material].flat()) {
      Object.values(material).forEach((value) => value instanceof THREE.Texture && value.dispose());
      material.dispose();
    }
  });
}
