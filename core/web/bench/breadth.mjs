// The features through JavaScript, for `cargo bench --bench breadth`. Arguments are its folder, and a feature.

import { readFileSync } from "node:fs";
import { Feet, Stage } from "gardariki/simulation";

/** @typedef {import("gardariki").Vec3} Vec3 */
/** @typedef {import("gardariki").Character} Character */

const [folder, feature] = process.argv.slice(2);
const scene = readFileSync(`${folder}/scene.ron`);
const floats = new Float32Array(new Uint8Array(readFileSync(`${folder}/ways`)).buffer);
/** @type {(at: number) => Vec3} */
const point = (at) => ({ x: floats[at], y: floats[at + 1], z: floats[at + 2] });
/** Rounded as the other hosts' sums are. @type {(at: Vec3, x: number, y: number, z: number) => Vec3} */
const plus = (at, x, y, z) => ({ x: Math.fround(at.x + x), y: Math.fround(at.y + y), z: Math.fround(at.z + z) });
/** @type {<Item>(all: Item[], tally: (item: Item, who: number) => number) => number} */
const sum = (all, tally) => all.reduce((total, item, who) => total + tally(item, who), 0);
const ways = Array.from({ length: floats.length / 6 }, (_, who) => ({ from: point(who * 6), to: point(who * 6 + 3) }));

async function open() {
  const stage = await Stage.fromBytes("scene.ron", scene);
  const simulation = stage.createSimulation();
  stage.free();
  return simulation;
}

const world = await open();
const addCrowd = () => ways.map(({ from }) => world.addCharacter(from));

/** @param {Character[]} crowd @param {number} round */
function tick(crowd, round, steered = true) {
  for (let who = 0; steered && who < crowd.length; who++) {
    crowd[who].look((who * 37 + round * 2) % 360);
    crowd[who].intend({ forward: 1 });
  }
  world.step();
  return sum(crowd, (one) => Math.trunc(one.position.x));
}

/** @param {import("gardariki").Shape | null} shape @param {number} part */
function sweeps(shape, part) {
  /** @type {(to: number, from: number) => number} */
  const along = (to, from) => Math.fround(to - from) * Math.fround(part);
  const casts = ways.map(({ from, to }) => {
    return [plus(from, 0, 1, 0), { x: along(to.x, from.x), y: along(to.y, from.y), z: along(to.z, from.z) }];
  });
  return () => sum(casts, ([from, motion]) => (world.sweep(shape, from, motion) ? 1 : 0));
}

/** @param {() => void} work */
function stored(work) {
  const feet = tick(addCrowd(), 0);
  return () => (work(), feet);
}

/**
 * Each prepares, and gives how many rounds there are and what one does.
 * @type {Record<string, () => [number, (round: number) => number | Promise<number>]>}
 */
const features = {
  loading() {
    world.free();
    return [3, async () => {
      const loaded = await open();
      const hit = loaded.ray(ways[0].from, { x: 0, y: -1, z: 0 });
      loaded.free();
      return hit ? 1 : 0;
    }];
  },
  characters() {
    const crowd = addCrowd();
    return [120, (round) => tick(crowd, round)];
  },
  cameras() {
    const crowd = addCrowd();
    const cameras = crowd.map((one) => world.addCamera(one));
    return [120, (round) => tick(crowd, round) + sum(cameras, (one) => Number(isFinite(one.shot().position.x)))];
  },
  triggers() {
    const crowd = addCrowd();
    ways.forEach(({ from }) => world.addTrigger({ at: from, size: [2, 2, 2] }));
    return [120, (round) => tick(crowd, round) + world.events().length];
  },
  minds() {
    const crowd = addCrowd();
    ways.forEach(({ from, to }, who) => world.setMind(crowd[who], { goal: { Patrol: [to, from] } }));
    return [300, (round) => tick(crowd, round, false)];
  },
  spawning: () => [15, (round) => {
    const crowd = addCrowd();
    const feet = tick(crowd, round);
    crowd.forEach((one) => one.remove());
    return feet;
  }],
  solids: () => [15, () => {
    const solids = ways.map(({ from }) => world.addShape({ size: { x: 1, y: 1, z: 1 } }, { position: from }));
    world.step();
    solids.forEach((one) => one.remove());
    return solids.length;
  }],
  bodies() {
    const crates = ways.map(({ from }) => world.addBody({ shape: { Box: [0.5, 0.5, 0.5] }, at: plus(from, 0, 1, 0) }));
    return [60, () => (world.step(), sum(crates, (one) => Math.trunc(one.position.x)))];
  },
  rays: () => [120, sweeps(null, 1)],
  sweeps: () => [120, sweeps({ radius: 0.25, height: 1.5 }, 0.1)],
  paths: () => [7, () => sum(ways, ({ from, to }) => world.path(from, to)?.corners.length ?? 0)],
  feet() {
    const figures = ways.map(({ from }) => {
      const legs = [-0.125, 0.125].map((x) => ({
        hip: plus(from, x, 0.875, 0), knee: plus(from, x, 0.5, -0.125), ankle: plus(from, x, 0.125, 0),
        heel: plus(from, x, 0, 0.0625), toe: plus(from, x, 0, -0.125),
      }));
      const stance = { position: from, rotation: { x: 0, y: 0, z: 0, w: 1 }, grounded: true };
      return { feet: new Feet(world), legs, stance };
    });
    return [60, () => sum(figures, ({ feet, legs, stance }) => {
      return sum(feet.place(legs, stance, 1 / 60).legs, (leg) => Number(leg.planted));
    })];
  },
  checkpoints: () => [60, stored(() => {
    const checkpoint = world.checkpoint();
    world.restore(checkpoint);
    checkpoint.free();
  })],
  saves: () => [7, stored(() => world.load(world.save()))],
};

const [rounds, play] = features[feature]();
const times = new Float64Array(rounds);
let tally = 0;
for (let round = 0; round < rounds; round++) {
  const start = performance.now();
  tally += await play(round);
  times[round] = performance.now() - start;
}
console.log(`${(times.sort()[rounds >> 1] * 1000) / ways.length / (feature === "loading" ? 2 : 1)} ${tally}`);
