// A small robot that shows what a character does, and the dust that it kicks up.

import { Moves } from "gardariki";
import * as THREE from "three";
import { RoundedBoxGeometry } from "three/addons/geometries/RoundedBoxGeometry.js";

const { damp } = THREE.MathUtils;
const STANDING = 1.8;

export class Figure extends THREE.Group {
  #shell = new THREE.MeshStandardMaterial({ color: 0xfafafa, roughness: 0.35, transparent: true });
  #trim = new THREE.MeshStandardMaterial({ color: 0xff8a24, roughness: 0.45, transparent: true });
  #dark = new THREE.MeshStandardMaterial({ color: 0x1d2740, roughness: 0.25, transparent: true });
  #light = new THREE.MeshBasicMaterial({ color: 0x6ff2ff, transparent: true });
  #paints = [this.#shell, this.#trim, this.#dark, this.#light];
  /** It leans and somersaults about its middle. */
  #body = new THREE.Group();
  /** Left leg, right leg, left arm, right arm. @type {THREE.Group[]} */
  #limbs = [];
  #stride = 0;
  #squash = 0;
  #flip = 0;
  #lean = 0;

  /** @param {import("gardariki").Character} character */
  constructor(character) {
    super();
    this.character = character;
    /** @type {(to: THREE.Object3D, paint: THREE.Material, size: number[], at: number[]) => void} */
    const part = (to, paint, [x, y, z], at) => {
      const mesh = new THREE.Mesh(new RoundedBoxGeometry(x, y, z, 3, Math.min(x, y, z) * 0.38), paint);
      mesh.position.fromArray(at);
      to.add(Object.assign(mesh, { castShadow: true, receiveShadow: true }));
    };
    const body = this.#body;
    part(body, this.#shell, [0.48, 0.6, 0.32], [0, 0.14, 0]);
    part(body, this.#trim, [0.36, 0.42, 0.2], [0, 0.2, 0.21]);
    part(body, this.#shell, [0.5, 0.42, 0.44], [0, 0.68, 0]);
    part(body, this.#dark, [0.4, 0.22, 0.12], [0, 0.68, -0.18]);
    for (const side of [-1, 1]) {
      part(body, this.#light, [0.06, 0.1, 0.03], [side * 0.09, 0.68, -0.24]);
      part(body, this.#trim, [0.08, 0.18, 0.18], [side * 0.26, 0.68, 0]);
      part(body, this.#light, [0.07, 0.07, 0.03], [side * 0.08, 0.1, 0.31]);
    }
    for (const [x, y, length] of [[-0.13, -0.12, 0.78], [0.13, -0.12, 0.78], [-0.32, 0.36, 0.6], [0.32, 0.36, 0.6]]) {
      const [limb, isLeg] = [new THREE.Group(), y < 0];
      limb.position.set(x, y, 0);
      part(limb, this.#dark, [isLeg ? 0.17 : 0.12, length - 0.1, isLeg ? 0.17 : 0.12], [0, 0.05 - length / 2, 0]);
      part(limb, this.#trim, isLeg ? [0.21, 0.18, 0.32] : [0.17, 0.17, 0.17], [0, 0.09 - length, isLeg ? -0.04 : 0]);
      this.#limbs.push(limb);
    }
    this.add(body.add(...this.#limbs));
  }

  /** @param {Dust} dust */
  afterTick(dust) {
    const { landed, began } = this.character;
    if (landed > 3) this.#squash = Math.min(0.3, landed * 0.025);
    if (began & Moves.airJump) this.#flip = 2 * Math.PI;
    dust.follow(this.character);
  }

  /** @param {number} seconds @param {number} opacity */
  update(seconds, opacity) {
    const { character } = this;
    const { velocity, ground, moves } = character;
    character.applyTo(this);
    const speed = ground === "ground" || ground === "swimming" ? Math.hypot(velocity.x, velocity.y, velocity.z) : 0;
    this.#stride += seconds * Math.min(speed * 2.4, 17);
    this.#squash = damp(this.#squash, 0, 9, seconds);
    this.#flip = Math.max(0, this.#flip - seconds * 16);
    this.#lean = damp(this.#lean, moves & Moves.dash ? 1 : Math.min(speed * 0.035, 0.4), 14, seconds);

    const swing = Math.sin(this.#stride) * Math.min(speed * 0.17, 1);
    const reaches = (moves & (Moves.mantle | Moves.wallSlide)) !== 0 || ground === "ladder";
    const flies = ground === "air" || ground === "steep";
    this.#limbs.forEach(({ rotation, position }, index) => {
      const [side, isArm] = [Math.sign(position.x), index >= 2];
      const bent = flies ? side * 0.55 : side * swing;
      rotation.x = damp(rotation.x, isArm && reaches ? 2.6 : isArm ? -bent : bent, 22, seconds);
      rotation.z = damp(rotation.z, isArm ? side * (flies && !reaches ? 1 : 0.1) : 0, 14, seconds);
    });
    this.#body.rotation.x = this.#flip - this.#lean;
    this.#body.position.y = STANDING / 2 + Math.abs(swing) * 0.04;
    const tall = damp(this.scale.y, character.height / STANDING - this.#squash, 30, seconds);
    this.scale.set(1 + this.#squash / 2, tall, 1 + this.#squash / 2);
    this.visible = opacity > 0.02;
    for (const paint of this.#paints) paint.opacity = opacity;
  }
}

export class Dust extends THREE.Group {
  #next = 0;

  constructor() {
    super();
    const ball = new THREE.IcosahedronGeometry(0.16, 1);
    const white = new THREE.MeshLambertMaterial({ emissive: 0x777777 });
    for (let puff = 0; puff < 48; puff++) {
      const userData = { drift: new THREE.Vector3() };
      this.add(Object.assign(new THREE.Mesh(ball, white), { visible: false, userData }));
    }
  }

  /** Raises what a character's last tick has kicked up. @param {import("gardariki").Character} character */
  follow({ landed, jumped, moves, position }) {
    if (landed > 5 || jumped) this.puff(position, 7);
    else if (moves & (Moves.dash | Moves.wallSlide)) this.puff(position, 1);
  }

  /** @param {import("gardariki").Vec3} at @param {number} count */
  puff(at, count) {
    for (let made = 0; made < count; made++) {
      const puff = this.children[this.#next++ % this.children.length];
      puff.position.copy(at);
      puff.scale.setScalar(0.6 + Math.random() * 0.6);
      puff.userData.drift.randomDirection().setY(0.3).multiplyScalar(count > 1 ? 2.2 : 0.6);
      puff.visible = true;
    }
  }

  /** @param {number} seconds */
  update(seconds) {
    for (const puff of this.children) {
      if (!puff.visible) continue;
      puff.position.addScaledVector(puff.userData.drift, seconds);
      puff.visible = puff.scale.subScalar(seconds * 2.4).x > 0;
    }
  }
}
