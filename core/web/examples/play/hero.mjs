// A rigged glTF that a visitor has dropped, to play as.

import { Animator, Stage } from "gardariki/simulation";
import * as THREE from "three";
import { Dropped } from "./files.mjs";

/** A model, which outlasts the levels that it is worn in. */
export class Costume {
  /**
   * @param {string} name
   * @param {Record<string, ArrayBuffer>} files It, what it names, and its files of clips.
   * @param {string[]} clips
   * @param {{ scene: THREE.Object3D, nodes: THREE.Object3D[] }} model
   * @param {string[]} warnings
   */
  constructor(name, files, clips, model, warnings) {
    this.name = name;
    this.files = files;
    this.clips = clips;
    this.model = model;
    this.warnings = warnings;
  }

  /** Gives nothing if the files are a level. Other .glb files beside the largest are its clips. @param {File[]} all */
  static async of(all) {
    const dropped = new Dropped(all.toSorted((one, other) => other.size - one.size));
    const { name } = dropped.main;
    const { animations, skins, nodes } = await dropped.json();
    const meshes = [nodes ?? []].flat().filter((node) => node?.mesh !== undefined);
    const isSkinned = !!skins?.length && meshes.every((node) => node.skin !== undefined);
    if (!animations?.length && !isSkinned) return undefined;

    const glbs = all.filter((file) => /\.glb$/i.test(file.name) && file !== dropped.main);
    const files = await dropped.others();
    for (const file of [dropped.main, ...glbs]) files[file.name] = await file.arrayBuffer();
    const clips = glbs.map((file) => file.name);
    const bare = await Stage.fromBytes("bare.ron", "()");
    /** @type {import("gardariki/simulation").Model | undefined} */
    let found;
    try {
      const stage = bare.withModel(name, files[name], { files, clips });
      [found] = stage.models;
      stage.free();
    } catch (error) {
      // A level may have a fan that turns, and be far beyond a figure's limits.
      if (isSkinned) throw error;
    } finally {
      bare.free();
    }
    const own = found?.cast.filter(({ clip, standsIn }) => clip && !standsIn) ?? [];
    const strides = own.some(({ role, speed }) => (found?.legs.length ? speed : role === "Walk" || role === "Run"));
    if (!isSkinned && !strides) return undefined;

    const warnings = [`You are ${name}, with ${own.map(({ role }) => role).join(", ") || "no clip that is known"}`];
    const model = await dropped.model();
    const missing = [...dropped.missing].join(", ");
    if (missing) warnings.push(`${name} also wants ${missing}: drop them all together`);
    return new Costume(name, files, clips, { scene: model.scene, nodes: await model.nodes() }, warnings);
  }

  /** Gives a stage whose player wears it, in place of one that it frees. @param {Stage} stage */
  dress(stage) {
    const { name, files, clips } = this;
    const dressed = stage.withModel(name, files[name], { files, clips });
    stage.free();
    return dressed;
  }
}

export class Hero extends THREE.Group {
  /** @param {import("gardariki").Character} character @param {Costume} costume */
  constructor(character, { model }) {
    super();
    this.character = character;
    this.animator = new Animator(character);
    this.nodes = model.nodes;
    model.scene.traverse((part) => {
      if (part instanceof THREE.Light) part.layers.disableAll();
      if (!(part instanceof THREE.Mesh)) return;
      // three.js would cull a skin by where it first was.
      Object.assign(part, { castShadow: true, receiveShadow: true, frustumCulled: false });
    });
    this.add(model.scene);
  }

  /** @param {import("./figure.mjs").Dust} dust */
  afterTick(dust) {
    dust.follow(this.character);
  }

  /** @param {number} _seconds @param {number} opacity */
  update(_seconds, opacity) {
    this.character.applyTo(this);
    this.animator.applyTo(this.nodes);
    this.visible = opacity > 0.5;
  }
}
