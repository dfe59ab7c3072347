// The page: it opens levels, and draws the game.

import * as THREE from "three";
import { Controls } from "./controls.mjs";
import { Game } from "./game.mjs";
import { builtIn, fromFile } from "./levels.mjs";
import { Sky } from "./sky.mjs";

/** @param {string} id */
const element = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));
const [notice, sign, meter, chooser, scale, lock] = ["notice", "sign", "meter", "file", "scale", "lock"].map(element);
const seen = new THREE.Vector3();
addEventListener("error", (event) => (notice.textContent = event.message));

const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
const renderer = new THREE.WebGLRenderer({ canvas, antialias: true });
renderer.toneMapping = THREE.NeutralToneMapping;
renderer.shadowMap.enabled = true;
const [scene, eye] = [new THREE.Scene(), new THREE.PerspectiveCamera()];
const sky = new Sky(scene, renderer);
const controls = new Controls(canvas, (action) => game?.press(action));

/** @type {Game | undefined} */
export let game;
/** @type {File | undefined} */
let file;
let opened = 0;

/** A level that cannot be opened leaves the last one in play. @param {string | File} source */
async function open(source) {
  const turn = ++opened;
  const isFile = source instanceof File;
  notice.textContent = "Loading…";
  try {
    const level = await (isFile ? fromFile(source, scale.valueAsNumber) : builtIn(source));
    if (turn !== opened) return level.stage.free();
    const next = new Game(level);
    game?.free();
    game = next;
    scene.add(game.group);
    sky.setSea(level.sea);
    file = isFile ? source : undefined;
    element("scaling").hidden = !isFile;
    for (const button of document.querySelectorAll("[data-scene]")) {
      button.ariaPressed = String(button.getAttribute("data-scene") === source);
    }
    notice.textContent = "";
  } catch (error) {
    notice.textContent = error instanceof Error ? error.message : String(error);
  }
}

/** @param {File | undefined} chosen */
function openFile(chosen) {
  scale.value = "1";
  if (chosen) open(chosen);
}

for (const button of document.querySelectorAll("[data-scene]")) {
  button.addEventListener("click", () => open(button.getAttribute("data-scene") ?? ""));
}
element("choose").addEventListener("click", () => chooser.click());
chooser.addEventListener("change", () => {
  openFile(chooser.files?.[0]);
  chooser.value = "";
});
scale.addEventListener("change", () => {
  scale.blur();
  if (file) open(file);
});
for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
  addEventListener(type, (event) => {
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type === "drop") openFile(event.dataTransfer?.files[0]);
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
  const seconds = THREE.MathUtils.clamp((now - last) / 1000, 0, 0.25);
  last = now;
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
});

open(new URLSearchParams(location.search).get("scene") ?? "parkour");
