// The sky, the sun, and a sea out to the horizon.

import * as THREE from "three";

const SUN = new THREE.Vector3(0.55, 0.62, 0.56).normalize();
const HAZE = new THREE.Color(0xdcebf5);
/** Metres round the player within which there are shadows, and the pixels across their map. */
const [SHADOWS, SHADOW_PIXELS] = [36, 2048];

const vertexShader = `
  varying vec3 way;
  void main() {
    way = position;
    gl_Position = (projectionMatrix * vec4(mat3(viewMatrix) * position, 1.0)).xyww;
  }`;
const fragmentShader = `
  uniform vec3 sun, haze;
  uniform float seconds;
  varying vec3 way;
  float hash(vec2 p) { return fract(sin(dot(p, vec2(41.3, 289.1))) * 45758.5); }
  float noise(vec2 p) {
    vec2 cell = floor(p), part = smoothstep(0.0, 1.0, fract(p)), step = vec2(1.0, 0.0);
    return mix(mix(hash(cell), hash(cell + step), part.x), mix(hash(cell + step.yx), hash(cell + 1.0), part.x), part.y);
  }
  void main() {
    vec3 to = normalize(way);
    float height = abs(to.y);
    vec3 colour = mix(haze, vec3(0.07, 0.27, 0.72), pow(height, 0.45));
    colour += vec3(1.0, 0.8, 0.5) * (pow(max(dot(to, sun), 0.0), 900.0) * 4.0 + pow(max(dot(to, sun), 0.0), 9.0) * 0.2);
    vec2 p = to.xz / (height + 0.15) * 1.6 + seconds * 0.015;
    float cloud = noise(p) * 0.55 + noise(p * 2.3) * 0.28 + noise(p * 5.1) * 0.17;
    colour = mix(colour, vec3(1.0, 0.98, 0.95), smoothstep(0.55, 0.8, cloud) * smoothstep(0.0, 0.2, height) * 0.9);
    gl_FragColor = vec4(colour, 1.0);
    #include <colorspace_fragment>
  }`;

export class Sky {
  #sun = new THREE.DirectionalLight(0xfff0d8, 2.6);
  #uniforms = { sun: { value: SUN }, haze: { value: HAZE }, seconds: { value: 0 } };
  #sea = new THREE.Mesh(
    new THREE.CircleGeometry(1500, 32).rotateX(-Math.PI / 2),
    new THREE.MeshStandardMaterial({ color: 0x1f9fc4, roughness: 0.25 }),
  );
  #turn = new THREE.Quaternion();

  /** @param {THREE.Scene} scene @param {THREE.WebGLRenderer} renderer */
  constructor(scene, renderer) {
    const uniforms = this.#uniforms;
    const paint = new THREE.ShaderMaterial({ uniforms, vertexShader, fragmentShader, side: THREE.BackSide });
    const dome = Object.assign(new THREE.Mesh(new THREE.BoxGeometry(), paint), { frustumCulled: false });
    const blurrer = new THREE.PMREMGenerator(renderer);
    scene.environment = blurrer.fromScene(new THREE.Scene().add(dome), 0, 0.1, 10, { size: 64 }).texture;
    blurrer.dispose();
    scene.environmentIntensity = 0.55;
    scene.fog = new THREE.Fog(HAZE, 50, 520);

    const { shadow } = Object.assign(this.#sun, { castShadow: true });
    Object.assign(shadow.camera, { left: -SHADOWS, right: SHADOWS, top: SHADOWS, bottom: -SHADOWS, far: 200 });
    Object.assign(shadow, { normalBias: 0.05, radius: 2 }).mapSize.setScalar(SHADOW_PIXELS);
    this.#turn.setFromRotationMatrix(new THREE.Matrix4().lookAt(SUN, new THREE.Vector3(), shadow.camera.up));
    this.#sea.receiveShadow = true;
    scene.add(dome, this.#sun, this.#sun.target, this.#sea, new THREE.HemisphereLight(0xffffff, 0xd8b58a, 0.6));
  }

  /** @param {number | null} height */
  setSea(height) {
    this.#sea.visible = height !== null;
    this.#sea.position.y = height ?? 0;
  }

  /** @param {THREE.Vector3} player @param {number} seconds */
  update(player, seconds) {
    this.#uniforms.seconds.value += seconds;
    // Moved by whole pixels of their map, shadows do not shimmer.
    const [pixel, aim] = [(2 * SHADOWS) / SHADOW_PIXELS, this.#sun.target.position];
    aim.copy(player).applyQuaternion(this.#turn.conjugate()).divideScalar(pixel).round().multiplyScalar(pixel);
    aim.applyQuaternion(this.#turn.conjugate());
    this.#sun.position.copy(aim).addScaledVector(SUN, 100);
  }
}
