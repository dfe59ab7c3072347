// Plays the course: node player.mjs (world | simulation | stage) SCRIPT SCENE. Only a stage reads the scene.

import { readFileSync } from "node:fs";
import { NOTHING, World } from "../../../../core/web/dist/index.js";
import { Simulation, Stage } from "../../../../core/web/dist/simulation/index.js";

const [start, script, scene] = process.argv.slice(2);
const world = await {
  world: () => World.create(),
  simulation: () => Simulation.create(),
  stage: async () => (await Stage.fromBytes("course.ron", readFileSync(scene))).createWorld(),
}[start]();
const character = world.addCharacter({ x: 0, y: 0, z: 0 });
const movers = [];

for (const line of readFileSync(script, "utf8").trim().split("\n")) {
  const [word, ...words] = line.split(" ");
  const n = words.map(Number);
  const vector = (at, times = 1) => ({ x: n[at] * times, y: n[at + 1] * times, z: n[at + 2] * times });
  const addBox = (traits) => world.addShape({ size: vector(0, 2) }, { position: vector(3), ...traits });
  if (word === "still" && start !== "stage") addBox({ conveyor: vector(6), grip: n[9] });
  if (word === "mover") movers.push(addBox());
  if (word === "place") character.teleport(vector(0));
  if (word === "up") character.setUp(vector(0));
  if (word === "move") movers[n[9]].moveTo(vector(0), { ...vector(3), w: n[6] });
  if (word === "tick") {
    character.look(n[2]);
    character.intend({ forward: n[0], jump: n[1] !== 0 });
    world.step();
    const floats = Float32Array.from([character.position, character.velocity].flatMap(({ x, y, z }) => [x, y, z]));
    const bits = Array.from(new Uint32Array(floats.buffer), (number) => number.toString(16));
    console.log("seen", ...bits, character.crushedBy === NOTHING ? "0" : "1");
  }
}
