// A character's tick in Node.js, beside jolt-physics and rapier. Arguments are levels, each FILE or FILE@SCALE.
//
// All get the same triangles, capsule, starts and input, and each tick is followed by reading where the character is.
// Characters pass through one another. Passes are taken in turn, and each tick counts with its best.

import { basename } from "node:path";
import { pathToFileURL } from "node:url";
import { Layers } from "gardariki";
import { Stage } from "gardariki/simulation";
import { gardariki, jolt, rapier } from "./contenders.mjs";

const [CHARACTERS, TICKS, PASSES] = [50, 240, Number(process.env.PASSES ?? 6)];
const HILLS = "(solids: [(shape: Hills(size: (128, 8, 128), cells: 128))])";

let seed = 1;
const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;

/** Places all over a level with room to stand. @param {Stage} stage */
function startsIn(stage) {
  const [world, { min, max }] = [stage.createWorld(), stage.bounds];
  const starts = [];
  /** @param {"x" | "y" | "z"} axis */
  const between = (axis, more = 0) => min[axis] + (max[axis] + more - min[axis]) * random();
  for (let tries = 0; starts.length < CHARACTERS; tries++) {
    if (tries > 1e6) throw new Error("there is no room to stand in the level");
    const from = { x: between("x"), y: between("y", 3), z: between("z") };
    const hit = world.sweep({ radius: 0.35, height: 1.9 }, from, { x: 0, y: -3, z: 0 });
    if (hit && !hit.inside && hit.normal.y > 0.8) starts.push({ ...from, y: from.y - 3 * hit.fraction - 0.9 });
  }
  world.free();
  return starts;
}

/**
 * Keeps each tick's least milliseconds, and gives the mean speed.
 * @param {import("./contenders.mjs").Crowd} crowd @param {number} lowest @param {Float64Array} least
 */
function pass(crowd, lowest, least) {
  const yaws = new Float64Array(CHARACTERS);
  const places = new Float64Array(CHARACTERS * 3);
  let metres = 0;
  seed = 7;
  yaws.forEach((_, who) => crowd.reset(who));
  for (let tick = 0; tick < TICKS; tick++) {
    const start = performance.now();
    for (let who = 0; who < CHARACTERS; who++) {
      if (tick === 0 || random() < 1 / 60) yaws[who] = random() * 2 * Math.PI;
      crowd.steer(who, yaws[who], random() < 1 / 120);
    }
    crowd.step();
    for (let who = 0; who < CHARACTERS; who++) {
      const { x, y, z } = crowd.position(who);
      const gone = Math.sqrt((x - places[who * 3]) ** 2 + (z - places[who * 3 + 2]) ** 2);
      if (gone < 1) metres += gone;
      places[who * 3] = x;
      places[who * 3 + 2] = z;
      if (y < lowest) crowd.reset(who);
    }
    least[tick] = Math.min(least[tick], performance.now() - start);
  }
  return (metres * 60) / (TICKS * CHARACTERS);
}

const rows = [];
for (const level of process.argv.length > 2 ? process.argv.slice(2) : ["town", "parkour", "hills"]) {
  const [path, scale = 1] = level.split("@");
  const stage = await (path === "hills" ? Stage.fromBytes("hills.ron", HILLS)
    : path.includes(".") ? Stage.open(pathToFileURL(path), { scale: Number(scale) }) : Stage.builtIn(path));
  const solid = stage.surfaces().filter(({ layers }) => layers & Layers.solid);
  const [triangles, starts] = [new Float32Array(solid.flatMap(({ positions }) => [...positions])), startsIn(stage)];
  const crowds = {
    ours: await gardariki(triangles, starts),
    jolt: await jolt(triangles, starts, "plain"),
    "jolt simd": await jolt(triangles, starts, "simd"),
    rapier: await rapier(triangles, starts),
  };
  const entries = Object.entries(crowds).map(([name, crowd]) => {
    return { name, crowd, speed: 0, least: new Float64Array(TICKS).fill(Infinity) };
  });
  for (let round = 0; round < PASSES; round++) {
    for (const entry of entries) entry.speed = pass(entry.crowd, stage.bounds.min.y - 10, entry.least);
  }
  const times = entries.map(({ least }) => (least.reduce((sum, one) => sum + one) * 1000) / (TICKS * CHARACTERS));
  const cells = entries.map(({ name, speed }, at) => [name, `${times[at].toFixed(2)} (${speed.toFixed(1)})`]);
  const lead = Number((Math.min(...times.slice(1)) / times[0]).toFixed(1));
  rows.push({ level: basename(path), triangles: triangles.length / 9, ...Object.fromEntries(cells), lead });
}
console.log("Microseconds for a character's tick (and its mean speed in m/s), and our lead over the fastest peer:");
console.table(rows);
// Jolt's threads would keep the process alive.
process.exit(0);
