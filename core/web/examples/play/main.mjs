// The page: it opens levels, and draws the game.

import * as THREE from "three";
import { Controls } from "./controls.mjs";
import { Dropped, filesOf } from "./files.mjs";
import { Game } from "./game.mjs";
import { Costume } from "./hero.mjs";
import { builtIn, fromFiles } from "./levels.mjs";
import { notify } from "./notice.mjs";
import { Sky } from "./sky.mjs";

/** @param {string} id */
const element = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));
const [sign, meter, chooser, scale, lock] = ["sign", "meter", "file", "scale", "lock"].map(element);
const seen = new THREE.Vector3();
addEventListener("error", (event) => notify([event.message], { stays: true }));

const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
export const renderer = new THREE.WebGLRenderer({ canvas, antialias: true });
renderer.toneMapping = THREE.NeutralToneMapping;
renderer.shadowMap.enabled = true;
export const [scene, eye] = [new THREE.Scene(), new THREE.PerspectiveCamera()];
const sky = new Sky(scene, renderer);
const controls = new Controls(canvas, (action) => game?.press(action));

/** @type {Game | undefined} */
export let game;
/** What is in play. @type {{ source: string | Dropped, scale: number } | undefined} */
let current;
/** What the player wears. @type {Costume | undefined} */
let costume;
let opened = 0;

/** @param {unknown} error */
const refuse = (error) => notify([error instanceof Error ? error.message : String(error)], { stays: !game });

/**
 * Gives whether it opened. A level that cannot be opened leaves the last one in play.
 * @param {string | Dropped} source
 */
async function open(source, size = 1) {
  const turn = ++opened;
  notify(["Loading…"], { stays: true });
  try {
    const level = await (source instanceof Dropped ? fromFiles(source, size) : builtIn(source));
    if (turn !== opened) return void level.stage.free();
    const next = new Game(level, costume);
    game?.free();
    game = next;
    scene.add(game.group);
    sky.setSea(level.sea);
    current = { source, scale: level.scale };
    element("scaling").hidden = !(source instanceof Dropped);
    for (const button of document.querySelectorAll("[data-scene]")) {
      button.ariaPressed = String(button.getAttribute("data-scene") === source);
    }
    for (const control of document.querySelectorAll("[data-action]")) {
      control.toggleAttribute("hidden", !game.allows(control.getAttribute("data-action") ?? ""));
    }
    notify(level.warnings);
    return true;
  } catch (error) {
    if (turn === opened) refuse(error);
  } finally {
    if (turn === opened) scale.value = `${current?.scale ?? 1}`;
  }
}

/** The address names a level that is built in, so that it can be shared. @param {string | Dropped} source */
async function visit(source) {
  const search = source instanceof Dropped ? "" : `?scene=${source}`;
  if ((await open(source)) && search !== location.search) history.pushState(null, "", location.pathname + search);
}

/** All that is dropped or chosen comes here. @param {File[]} files */
async function take(files) {
  if (files.length === 0) return;
  const dropped = await Costume.of(files);
  if (!dropped) return visit(new Dropped(files));
  costume = dropped;
  if (await open(current?.source ?? "parkour", current?.scale)) notify(dropped.warnings);
}

for (const button of document.querySelectorAll("[data-scene]")) {
  button.addEventListener("click", () => visit(button.getAttribute("data-scene") ?? ""));
}
element("choose").addEventListener("click", () => chooser.click());
chooser.addEventListener("change", () => {
  take([...(chooser.files ?? [])]).catch(refuse);
  chooser.value = "";
});
scale.addEventListener("change", () => {
  scale.blur();
  if (current) open(current.source, scale.valueAsNumber);
});
for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
  addEventListener(type, (event) => {
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type === "drop" && event.dataTransfer) filesOf(event.dataTransfer).then(take).catch(refuse);
  });
}

new ResizeObserver(() => {
  renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
  renderer.setSize(canvas.clientWidth, canvas.clientHeight, false);
  eye.aspect = canvas.clientWidth / canvas.clientHeight;
  eye.updateProjectionMatrix();
}).observe(canvas);

let [last, shownWords, shownFor] = [0, "", ""];
renderer.setAnimationLoop((now) => {
  frame(THREE.MathUtils.clamp((now - last) / 1000, 0, 0.25));
  last = now;
});

/** @param {number} seconds */
export function frame(seconds) {
  if (!game) return;
  controls.poll(seconds);
  game.update(seconds, controls, eye);
  sky.update(game.figures[0].position, seconds);
  renderer.render(scene, eye);

  const mark = game.locked && seen.copy(game.locked).project(eye);
  lock.hidden = !mark || mark.z > 1;
  if (mark) Object.assign(lock.style, { left: `${50 + 50 * mark.x}%`, top: `${50 - 50 * mark.y}%` });

  const words = game.sign();
  if (words !== shownWords || controls.device !== shownFor) {
    [shownWords, shownFor] = [words, controls.device];
    const key = (/** @type {string} */ action) =>
      Object.assign(document.createElement("kbd"), { textContent: controls.nameOf(action) });
    sign.replaceChildren(...words.split(/\{(\w+)\}/).map((part, at) => (at % 2 ? key(part) : part)).filter(Boolean));
  }
  if (game.spent.ticks >= 120) {
    meter.textContent = `${((game.spent.milliseconds * 1000) / game.spent.ticks).toFixed(0)} µs a tick`;
    game.spent = { ticks: 0, milliseconds: 0 };
  }
}

/** An address that names no level still leads to one. */
async function openAddressed() {
  const name = new URLSearchParams(location.search).get("scene") ?? "parkour";
  if ((await open(name)) || game) return;
  history.replaceState(null, "", location.pathname);
  if (await open("parkour")) notify([`There is no level called ${name}, so here is Parkour.`]);
}
addEventListener("popstate", openAddressed);
openAddressed();
