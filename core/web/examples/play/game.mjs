// One level being played.

import * as THREE from "three";
import { Dust, Figure } from "./figure.mjs";
import { Hero } from "./hero.mjs";
import { dispose, meshesOf } from "./paints.mjs";

/** @type {import("gardariki").CameraSettings[]} */
const VIEWS = [
  { rig: { Follow: { distance: 5, height: 0.4 } }, lag: { Inertia: { seconds: 0.08 } } },
  { rig: { Follow: { distance: 2.2, shoulder: 0.6 } } },
  { rig: "FirstPerson", lens: { fov: 75 } },
];

/** Seconds for which a message is shown in place of the signs. */
const SAID = 6;

export class Game {
  group = new THREE.Group();
  /** Ticks, and the milliseconds that they took. */
  spent = { ticks: 0, milliseconds: 0 };
  #dust = new Dust();
  #view = 0;
  #said = { text: "", seconds: 0 };
  /** The tick at which this round of the course began. */
  #setOut = 0;
  /** The point that the camera is locked on to. @type {import("gardariki").Vec3 | null} */
  locked = null;
  #afterTick = () => {
    this.figures.forEach((figure) => figure.afterTick(this.#dust));
    for (const event of this.simulation.events()) {
      const fallen = event.type === "FellOut" && this.solids.find(({ solid }) => solid.id === event.body);
      if (fallen) fallen.object.visible = false;
      if (event.type === "EnteredTrigger" && event.id === this.player.id && event.trigger === this.goal) {
        const { tick, tickSeconds } = this.simulation;
        this.#say(`You reached the goal in ${((tick - this.#setOut) * tickSeconds).toFixed(1)} s. Can you beat that?`);
        this.#setOut = tick;
      }
    }
  };

  /** @param {import("./levels.mjs").Level} level @param {import("./hero.mjs").Costume} [costume] */
  constructor({ stage, scenery, moves }, costume) {
    if (costume) stage = costume.dress(stage);
    const simulation = stage.createSimulation();
    this.stage = stage;
    this.simulation = simulation;
    this.player = simulation.player;
    this.player.tune(moves);
    this.player.turn(0, -12);
    simulation.step();
    this.start = simulation.checkpoint();
    this.goal = simulation.find("goal");
    this.camera = simulation.addCamera(this.player, VIEWS[0]);

    const { characters, solids } = simulation.entities();
    this.figures = characters
      .map((id) => simulation.character(id))
      .map((character, index) => (costume && index === 0 ? new Hero(character, costume) : new Figure(character)));
    this.solids = solids.map((id) => simulation.solid(id)).map((solid) => {
      return { solid, object: meshesOf(simulation.surfacesOf(solid)) };
    });
    this.group.add(scenery, this.#dust, ...this.figures, ...this.solids.map(({ object }) => object));
  }

  /** @param {string} action */
  press(action) {
    if (action === "View") this.camera.switchTo(VIEWS[++this.#view % VIEWS.length], 0.4);
    if (action === "ZoomIn" || action === "ZoomOut") this.camera.zoom(action === "ZoomIn" ? 0.9 : 1.1);
    if (action === "Restart") {
      this.simulation.restore(this.start);
      // A camera outlasts a restore, and would fly all the way back.
      this.camera.remove();
      this.camera = this.simulation.addCamera(this.player, VIEWS[this.#view % VIEWS.length]);
      [this.#setOut, this.#said.seconds] = [0, 0];
      this.solids.forEach(({ object }) => (object.visible = true));
    }
    if (action === "LockOn") {
      const solids = this.solids.filter((it) => it.object.visible).map((it) => it.solid);
      const among = [...this.figures.map((figure) => figure.character), ...solids];
      const chosen = this.locked ? null : this.camera.chooseLock(among);
      this.camera.lockOn(among.find((entity) => entity.id === chosen) ?? null);
      if (chosen === null && !this.locked) this.#say("Nothing is near enough, and in sight, to lock on to.", 2);
    }
  }

  /** Whether an action does anything in this level. @param {string} action */
  allows(action) {
    const { sprint_speed, dash_speed } = this.player.settings();
    /** @type {Record<string, number>} */
    const needs = { Sprint: sprint_speed, Dash: dash_speed, LockOn: this.figures.length - 1 + this.solids.length };
    return needs[action] !== 0;
  }

  /** @param {string} text */
  #say(text, seconds = SAID) {
    this.#said = { text, seconds };
  }

  /**
   * @param {number} seconds
   * @param {import("./controls.mjs").Controls} controls
   * @param {THREE.PerspectiveCamera} eye
   */
  update(seconds, controls, eye) {
    const { player, simulation, spent } = this;
    player.turn(controls.turn.yaw, controls.turn.pitch);
    this.camera.steer(controls.intent);
    const start = performance.now();
    const ticks = simulation.update(seconds, this.#afterTick);
    if (ticks > 0) {
      spent.milliseconds += performance.now() - start;
      spent.ticks += ticks;
    }

    this.#said.seconds -= seconds;
    const { fade, locked } = this.camera.applyTo(eye);
    this.locked = locked;
    this.figures.forEach((figure, index) => figure.update(seconds, index === 0 ? fade : 1));
    this.#dust.update(seconds);
    for (const { solid, object } of this.solids) if (object.visible) solid.applyTo(object);
  }

  /** The words of the sign that the player is at. */
  sign() {
    if (this.#said.seconds > 0) return this.#said.text;
    const feet = this.figures[0].position;
    return this.stage.signs.find(({ position, reach }) => feet.distanceTo(position) <= reach)?.text ?? "";
  }

  free() {
    [this.start, this.simulation, this.stage].forEach((owned) => owned.free());
    dispose(this.group);
  }
}
