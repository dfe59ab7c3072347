import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { gzipSync } from "node:zlib";
import { Layers, Moves, NOTHING, World } from "gardariki";
import * as THREE from "three";
import { at, near, run } from "./helpers.mjs";

/** A floor of two triangles, a wall whose face is at z = -10, and a character. */
async function room(settings) {
  const world = await World.create();
  const corners = [-50, 0, -50, 50, 0, -50, 50, 0, 50, -50, 0, 50];
  const floor = world.addMesh(new Float32Array(corners), new Uint16Array([0, 2, 1, 0, 3, 2]), { material: 7 });
  const wall = world.addShape({ size: at(40, 8, 1) }, { position: at(0, 4, -10.5) });
  return { world, floor, wall, player: world.addCharacter(at(0, 0, 0), settings) };
}

test("a character walks over a step to a wall, and says what it touches", async () => {
  const { world, floor, wall, player } = await room();
  world.addShape({ size: at(4, 0.3, 2) }, { position: at(0, 0.15, -4) });
  player.keepContacts();
  player.intend({ forward: 1 });
  let highest = 0;
  run(world, 200, () => (highest = Math.max(highest, player.position.y)));
  near(highest, 0.3);
  near(player.position.z, -9.7);
  assert.deepEqual([player.ground, player.floor, player.floorMaterial], ["ground", floor.id, 7]);
  const touched = [];
  player.contacts((contact) => touched.push(contact.solid));
  assert.deepEqual(touched, [wall.id, floor.id]);
  assert.equal(player.feelWall(0.5).solid, wall.id);
  near(player.wallNormal.z, 1);
});

test("a shot pierces, a sword meets all in its reach, and either can look back in time", async () => {
  const { world, floor, wall, player } = await room();
  const others = [-3, -6].map((z) => world.addCharacter(at(0, 0, z)));
  const [eye, ahead, layers] = [at(0, 1, 0), at(0, 0, -20), Layers.all];
  const solids = (hits) => hits.map((hit) => hit.solid);
  const pierced = solids(world.sweepAll(null, eye, ahead, { layers }));
  assert.deepEqual(pierced, [player.id, others[0].id, others[1].id, wall.id]);
  const struck = solids(world.overlapAll({ radius: 3.5 }, eye, { layers, ignore: player }));
  assert.deepEqual(struck, [floor.id, others[0].id]);
  assert.equal(world.ray(eye, ahead, { layers, ignore: [player, ...others] }).solid, wall.id);

  world.keepHistory(10);
  others[0].teleport(at(9, 0, 0));
  run(world, 3);
  assert.equal(world.ray(eye, ahead, { layers, ignore: player, ticksAgo: 2 }).solid, others[1].id);
  assert.equal(world.ray(eye, ahead, { layers, ignore: player, ticksAgo: 3 }).solid, others[0].id);
  assert.throws(() => world.ray(eye, ahead, { ticksAgo: 11 }), /from 0 to 10 ticks/);
});

test("each move that is turned on is reported by its bit", async () => {
  const { world, player } = await room({ air_jumps: 1, dash_speed: 10, sprint_speed: 8 });
  const began = (intent) => {
    player.intend(intent);
    world.step();
    return player.began;
  };
  run(world, 5);
  player.look(180);
  assert.equal(began({ forward: 1, sprint: true }), Moves.sprint);
  began({ jump: true });
  assert.ok(player.jumped);
  run(world, 15, () => player.intend({}));
  assert.equal(began({ jump: true }), Moves.airJump);
  assert.equal(began({ dash: true }), Moves.dash);
  let landed = 0;
  run(world, 120, () => (landed ||= player.landed));
  assert.ok(landed > 5 && player.position.z > 2);
});

test("drives, launches, teleports and another up", async () => {
  const { world, player } = await room();
  run(world, 60, () => player.drive({ velocity: at(2, 0, 0) }));
  near(player.position.x, 2, 0.05);
  player.teleport(at(5, 0, 0));
  player.launch(at(0, 10, 0));
  run(world, 30);
  near(player.position.y, 2.5, 0.1);
  run(world, 120, () => player.setUp(at(0, 0, 1)));
  near(player.position.z, -10);
  assert.equal(player.ground, "ground");
});

test("a moving solid carries a rider, and a fast one pushes whoever is in its way", async () => {
  const { world, player } = await room();
  const ferry = world.addShape({ size: at(3, 0.2, 3) }, { position: at(0, 2, 5) });
  const rider = world.addCharacter(at(0, 2.1, 5));
  const ram = world.addShape({ size: at(0.1, 2, 2) }, { position: at(-3, 1, 0) });
  run(world, 5);
  run(world, 20, (tick) => {
    ferry.moveTo(at(tick / 10, 2 + tick / 20, 5));
    ram.moveTo(at(tick - 3, 1, 0));
  });
  near(rider.position.x, 2);
  near(rider.position.y, 3.1);
  assert.equal(rider.floor, ferry.id);
  assert.ok(player.position.x > 17.3, `${player.position.x}`);
});

test("characters stop one another, until one is removed", async () => {
  const { world, player } = await room();
  const other = world.addCharacter(at(0, 0, -5));
  player.intend({ forward: 1 });
  run(world, 70);
  assert.ok(player.position.z > other.position.z + 0.58);
  other.remove();
  run(world, 120);
  near(player.position.z, -9.7);
  assert.throws(() => other.position, /no character/);
});

test("water, one-way floors and terrain", async () => {
  const { world, player } = await room();
  world.addShape({ size: at(2, 0.1, 2) }, { position: at(0, 0.75, 0), layers: Layers.oneWay });
  player.intend({ jump: true });
  run(world, 90);
  near(player.position.y, 0.8);
  world.addShape({ size: at(4, 4, 4) }, { position: at(10, 2, 0), layers: Layers.water });
  player.teleport(at(10, 0.5, 0));
  run(world, 2);
  assert.deepEqual([player.ground, world.contents(at(11, 1, 0))], ["swimming", Layers.water]);
  world.addHeightField([1, 3, 1, 3], 2, 4, { position: at(20, 0, 0) });
  near(world.ray(at(22, 9, 1), at(0, -9, 0)).point.y, 2);
});

test("a camera keeps out of a wall, and turns before the next tick", async () => {
  const { world, wall, player } = await room();
  const [camera, eye] = [world.addCamera(player, { lens: { fov: 70 } }), new THREE.PerspectiveCamera(50, 2)];
  player.teleport(at(0, 0, -8));
  world.step();
  camera.applyTo(eye);
  near(eye.position.z, -4);
  assert.equal(eye.fov, 70);
  player.turn(180);
  const shot = camera.applyTo(eye);
  assert.ok(eye.position.z > -10 && eye.position.z < -9.5 && shot.clear && shot.blocker === wall.id);
});

test("a three.js object collides where it is drawn", async () => {
  const [world, group, box] = [await World.create(), new THREE.Group(), new THREE.BoxGeometry(1, 1, 1)];
  const copies = new THREE.InstancedMesh(box, undefined, 2);
  copies.setMatrixAt(1, new THREE.Matrix4().makeTranslation(2, 1, 0));
  const [plain, ghost] = [new THREE.Mesh(box.toNonIndexed()), new THREE.Mesh(new THREE.BoxGeometry(20, 9, 20))];
  plain.position.set(0, 0, 3);
  [plain.userData.material, ghost.userData.collision] = [4, false];
  group.add(copies, plain, ghost).position.set(10, 0, 0);
  group.rotateY(0.7).scale.set(-2, 3, 1);
  const solid = world.addObject(group);
  const above = (x, z) => world.ray(group.localToWorld(new THREE.Vector3(x, 5, z)), at(0, -30, 0));
  const check = () => {
    near(above(0, 0).point.y, 1.5);
    near(above(2, 0).point.y, 4.5);
    assert.deepEqual([above(0, 3).material, above(1, 0)], [4, null]);
  };
  check();
  group.translateX(7).rotateY(1).updateMatrixWorld();
  solid.place(group.position, group.quaternion);
  check();
});

test("many rays and sweeps give what each gives alone", async () => {
  const { world, player } = await room();
  const count = 2500;
  const ways = new Float32Array(count * 6).map((_, index) => Math.sin(index * index) * 14);
  const [fractions, normals, solids] = [new Float32Array(count), new Float32Array(count * 3), new Int32Array(count)];
  const filter = { layers: Layers.all, ignore: player };
  for (const shape of [null, { radius: 0.3, height: 1.8 }, { size: at(1, 2, 3) }]) {
    const met = world.sweeps(shape, ways, { fractions, normals, solids }, filter);
    assert.ok(met > count / 10 && met === solids.filter((solid) => solid !== NOTHING).length);
    for (let way = 0; way < count; way++) {
      const [from, motion] = [0, 3].map((first) => at(...ways.subarray(way * 6 + first)));
      const hit = world.sweep(shape, from, motion, filter);
      const alone = hit ? [hit.fraction, hit.normal.y, hit.solid] : [1, 0, NOTHING];
      assert.deepEqual([fractions[way], normals[way * 3 + 1], solids[way]], alone);
    }
  }
});

test("bad arguments throw our words, and leave the world usable", async () => {
  const { world, floor, player } = await room();
  const stranger = (await room()).player;
  const fractions = new Float32Array(1);
  for (const [mistake, words] of [
    [() => world.addCharacter(at(0, NaN, 0)), /`position` is NaN/],
    [() => world.addCharacter([0, 0, 0]), /`position` must be an object/],
    [() => world.addCharacter(at(0, 0, 0), { sped: 1 }), /unknown field `sped`/],
    [() => player.tune({ width: -1 }), /`width` is -1, but must be/],
    [() => player.tune({ speed: NaN }), /`speed` is NaN/],
    [() => player.tune({ hull: "Egg" }), /unknown variant `Egg`/],
    [() => player.intend({ forward: NaN }), /`forward` is NaN/],
    [() => player.look(undefined), /`yaw` is NaN/],
    [() => player.launch(at(0, Infinity, 0)), /`velocity` is inf/],
    [() => player.setUp(at(0, 0, 0)), /`up`/],
    [() => world.addMesh([0, 0, 0], [0, 1, 2]), /names vertex 1, but there are 1/],
    [() => world.addMesh([0, 0, 0, 1], [0, 0, 0]), /three numbers for each vertex/],
    [() => world.addMesh([0, 0, 0, 1, 0, 0, NaN, 1, 0]), /triangle 0 has a corner at/],
    [() => world.addMesh("castle.glb"), /`positions` must be an array/],
    [() => world.addHeightField([1, 2, 3], 0, 1), /height/],
    [() => world.addShape({ radius: -1 }), /size/],
    [() => world.addObject({}), /three.js/],
    [() => floor.moveTo(at(0, 0, 0), { x: 0, y: 0, z: 0, w: 0 }), /unit quaternion/],
    [() => world.addCamera(player, { lens: { fov: 0 } }), /`lens.fov` is 0/],
    [() => world.addCamera(stranger), /not in this world/],
    [() => world.addShape({ radius: 1 }, { grip: -1 }), /`grip` is -1/],
    [() => world.addMesh([0, 0, 0, 1, 0, 0, 0, 1, 0], null, { conveyor: at(NaN, 0, 0) }), /`conveyor` is NaN/],
    [() => world.addTrigger({ size: at(1, -1, 1) }), /`size` is -1/],
    [() => world.addTrigger({ targets: ["door"] }), /no mover or trigger is named `door`/],
    [() => world.setGravity({ Along: at(0, 0, 0) }), /along no direction/],
    [() => world.checkpoint(() => 1), /could not be cloned/],
    [() => world.restore({}), /expected a Checkpoint/],
    [() => (world.tickSeconds = 0), /tick rate/],
    [() => world.ray(at(0, 0, 0), at(NaN, 0, 0)), /`motion` is NaN/],
    [() => world.rays(new Float32Array(12), { fractions }), /room for 1 numbers, but needs 2/],
    [() => world.rays(new Float32Array(6).fill(NaN), { fractions }), /way 0: `from` is NaN/],
    [() => world.update(NaN), /`seconds` is NaN/],
  ]) {
    assert.throws(mistake, (error) => error instanceof Error && words.test(error.message), `${mistake}`);
  }
  player.intend({ forward: 1 });
  run(world, 200);
  near(player.position.z, -9.7);
});

test("what is freed throws, and its memory is used again", async () => {
  const { world, player } = await room();
  world.free();
  world.free();
  assert.throws(() => world.step(), /freed/);
  assert.throws(() => player.position, /freed/);
  const sizes = [];
  for (let round = 0; round < 12; round++) {
    const other = await World.create();
    other.addHeightField(new Float32Array(512 * 512), 512, 1);
    other.step();
    sizes.push(other.module.floats.buffer.byteLength);
    other.free();
  }
  assert.equal(sizes.at(-1), sizes[2]);
});

test("update runs whole ticks, and objects are drawn between them", async () => {
  const { world, player } = await room();
  player.intend({ right: 1 });
  run(world, 60);
  const [figure, before] = [new THREE.Object3D(), player.position.x];
  assert.equal(world.update(2.5 / 60), 2);
  player.applyTo(figure);
  near(figure.position.x - before, (1.5 * 5) / 60, 0.001);

  const other = await World.create();
  assert.deepEqual([other.tickSeconds, other.update(1 / 60)], [1 / 60, 1]);
  const checkpoint = other.checkpoint();
  other.tickSeconds = 0.015;
  assert.deepEqual([other.tickSeconds, other.update(0.015), other.tick], [0.015, 1, 2]);
  other.restore(checkpoint);
  assert.deepEqual([other.tickSeconds, other.tick], [1 / 60, 1]);
});

test("a world frees itself at the end of a `using` block, or once nothing in it can be reached", async () => {
  const disposed = await World.create();
  disposed[Symbol.dispose]();
  assert.throws(() => disposed.step(), /freed/);

  setFlagsFromString("--expose-gc");
  const [collect, { player }, sizes] = [runInNewContext("gc"), await room(), []];
  for (let round = 0; round < 12; round++) {
    await World.create().then((other) => {
      other.addHeightField(new Float32Array(1024 * 1024), 1024, 1);
      other.checkpoint();
    });
    collect();
    await setTimeout(10);
    sizes.push(player.space.module.floats.buffer.byteLength);
  }
  assert.equal(sizes.at(-1), sizes[5]);
  run(player.space, 5);
  assert.equal(player.ground, "ground");
});

test("the types name every setting", async () => {
  const types = readFileSync(new URL("../src/settings.ts", import.meta.url), "utf8");
  const lacking = Object.keys((await room()).player.settings()).filter((name) => !types.includes(`  ${name}?:`));
  assert.deepEqual(lacking, []);
});

test("all that it loads is at most 410 KB gzipped", () => {
  const dist = new URL("../dist/", import.meta.url);
  const read = (name) => readFileSync(new URL(name, dist));
  const bytes = gzipSync(Buffer.concat(readdirSync(dist).filter((name) => name.endsWith(".js")).map(read))).length;
  const all = bytes + gzipSync(read("motion.wasm")).length;
  assert.ok(all <= 410_000, `${all} bytes`);
});
