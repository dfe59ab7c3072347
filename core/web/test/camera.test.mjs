import assert from "node:assert/strict";
import { test } from "node:test";
import { World } from "../dist/index.js";
import { at } from "./helpers.mjs";

async function yard(settings) {
  const world = await World.create();
  world.addShape({ size: at(200, 1, 200) }, { position: at(0, -0.5, 0) });
  const player = world.addCharacter(at(0, 0, 0));
  const run = (ticks, each) => Array.from({ length: ticks }, () => (each?.(), world.step()));
  return { world, player, run, camera: world.addCamera(player, settings) };
}

test("a lock is chosen, marked and steered by, and ends with its target", async () => {
  const { world, player, camera, run } = await yard();
  const [rival, far] = [at(12, 0, 0), at(0, 0, -60)].map((place) => world.addCharacter(place));
  run(1);
  assert.deepEqual([camera.chooseLock(), camera.chooseLock([far])], [rival.id, null]);
  camera.lockOn(rival);
  run(40);
  run(60, () => camera.steer({ forward: 1 }));
  assert.ok(player.position.x > 4 && Math.abs(player.position.z) < 0.01);
  assert.equal(camera.shot().locked.x, 12);
  rival.remove();
  run(1);
  assert.equal(camera.shot().locked, null);
});

test("zones, groups, thin posts and the plain arm are as in a scene", async () => {
  const { world, player, camera, run } = await yard({ thin: 0.1, framing: { screen: [0, 0] } });
  const post = world.addShape({ size: at(0.08, 9, 0.08) }, { position: at(0, 0, 2) });
  run(2);
  assert.deepEqual([camera.shot().position.z, camera.hiding()], [4, [post.id]]);
  camera.switchTo({ comfort: null });
  run(2);
  assert.ok(camera.shot().position.z < 2.1);

  post.remove();
  camera.setGroup([{ entity: world.addCharacter(at(10, 0, 0)), weight: 3 }]);
  run(200);
  assert.ok(Math.abs(camera.shot().position.x - 7.5) < 0.01 && camera.shot().position.z > 15);
  camera.setGroup([]);
  camera.setZones([{ region: { at: [0, 0, 30], size: [4, 4, 4] }, settings: { rig: { Fixed: { at: [5, 3, 30] } } } }]);
  player.teleport(at(0, 0, 30));
  run(1);
  assert.deepEqual({ ...camera.shot().position }, at(5, 3, 30));
  assert.throws(() => camera.setZones([{ region: {}, blend: -1, settings: {} }]), /zone 1/);
});
