// What a World and a Simulation share.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Layers, NOTHING, World } from "gardariki";
import { Simulation } from "gardariki/simulation";
import * as THREE from "three";

const at = (x, y, z) => ({ x, y, z });
const near = (got, wanted, within = 0.02) => assert.ok(Math.abs(got - wanted) <= within, `${got} is not ${wanted}`);

/** Gives the events. */
function run(world, ticks, each) {
  return Array.from({ length: ticks }, (_, tick) => {
    each?.(tick + 1);
    world.step();
    return world.events();
  }).flat();
}

/** Runs a test in each import, on a floor with a character. They must end with the same bits. */
function both(name, body) {
  test(name, async () => {
    const hashes = [];
    for (const world of [await World.create(), await Simulation.create()]) {
      const floor = world.addShape({ size: at(99, 1, 99) }, { position: at(0, -0.5, 0) });
      body(world, world.addCharacter(at(0, 0, 0)), floor);
      hashes.push(world.hash());
    }
    assert.equal(hashes[0], hashes[1]);
  });
}

both("triggers tell who enters and leaves, act on them, and fire others", (world, player) => {
  const storm = world.addTrigger({ name: "storm", effect: { Gravity: { Along: [0, 1, 0] } } });
  const gate = world.addTrigger({ at: at(0, 0, -2), size: at(2, 2, 0.2) });
  const effect = { Teleport: { to: [{ at: at(9, 0, 0) }] } };
  const pad = world.addTrigger({ at: at(0, 0, -5), size: at(2, 1, 1), effect });
  assert.deepEqual([world.find("storm"), world.entities().triggers], [storm.id, [storm.id, gate.id, pad.id]]);
  player.intend({ forward: 1 });
  const id = player.id;
  assert.deepEqual(run(world, 90).filter(({ type }) => /Trigger|Teleported/.test(type)), [
    { type: "EnteredTrigger", id, trigger: gate.id },
    { type: "LeftTrigger", id, trigger: gate.id },
    { type: "EnteredTrigger", id, trigger: pad.id },
    { type: "Teleported", id },
    { type: "LeftTrigger", id, trigger: pad.id },
  ]);
  near(player.position.x, 9);
  world.fire(world.addTrigger({ targets: ["storm"] }));
  run(world, 60);
  assert.ok(player.position.y > 3);
});

both("events name solids, vectors and liquids as queries do", (world, player) => {
  const wall = world.addShape({ size: at(9, 9, 1) }, { position: at(0, 0, -4) });
  world.addShape({ size: at(9, 0.5, 1) }, { position: at(0, 0, -2), layers: Layers.water });
  player.intend({ forward: 1 });
  const events = run(world, 90);
  const { solid, normal } = events.find(({ type }) => type === "HitWall");
  assert.deepEqual([solid, normal.z], [wall.id, 1]);
  assert.equal(events.find(({ type }) => type === "EnteredLiquid").liquid, Layers.water);
});

both("a checkpoint holds all that was added, and a copy of the host's state", (world, player, floor) => {
  const [camera, game] = [world.addCamera(player), { coins: new Set([1]) }];
  player.intend({ forward: 1, jump: true });
  run(world, 10);
  const checkpoint = world.checkpoint(game);
  run(world, 50);
  const hash = world.hash();
  for (let round = 0; round < 2; round++) {
    const crate = world.addShape({ size: at(1, 1, 1) }, { position: at(5, 2, 0) });
    [floor, player].forEach((entity) => entity.remove());
    game.coins.add(2);
    const state = world.restore(checkpoint);
    assert.deepEqual(state, { coins: new Set([1]) });
    state.coins.clear();
    assert.throws(() => crate.position, /no solid/);
    assert.equal(world.ray(at(5, 9, 0), at(0, -20, 0)).solid, floor.id);
    run(world, 50);
    assert.equal(world.hash(), hash);
  }
  near(camera.shot().position.z, player.position.z + 4, 0.1);
});

both("every kind of solid keeps its traits", (world, player, floor) => {
  const square = [-4, 1, -4, 4, 1, 4, 4, 1, -4, -4, 1, -4, -4, 1, 4, 4, 1, 4];
  const kinds = [
    (traits) => world.addShape({ size: at(8, 2, 8) }, traits),
    (traits) => world.addShape({ radius: 400 }, { ...traits, position: at(0, -399, 0) }),
    (traits) => world.addMesh(square, null, traits),
    (traits) => world.addHeightField([1, 1, 1, 1], 2, 8, { ...traits, position: at(-4, 0, -4) }),
    (userData) => world.addObject(Object.assign(new THREE.Mesh(new THREE.BoxGeometry(8, 2, 8)), { userData })),
  ];
  [floor, player].forEach((entity) => entity.remove());
  for (const add of kinds) {
    const walk = (traits, forward) => {
      const [solid, walker] = [add({ material: 3, ...traits }), world.addCharacter(at(0.1, 1, 0))];
      run(world, 10);
      const from = walker.position.z;
      run(world, 15, () => walker.intend({ forward }));
      assert.deepEqual([walker.floor, walker.floorMaterial], [solid.id, 3]);
      const gone = from - walker.position.z;
      [solid, walker].forEach((entity) => entity.remove());
      return gone;
    };
    near(walk({ conveyor: at(0, 0, -2) }, 0), 0.5);
    assert.ok(Math.max(walk({ grip: 0.1 }, 1), walk({ slick: true }, 1)) < walk({}, 1) * 0.7, `${add}`);
  }
});

both("a capsule can be a ladder", (world, player) => {
  world.addShape({ radius: 1, height: 20 }, { position: at(0, 5, -2), ladder: true });
  player.intend({ forward: 1 });
  run(world, 60);
  assert.ok(player.ground === "ladder" && player.position.y > 0.5);
});

both("a lid stops on whoever it pins, and says so", (world, player) => {
  const lid = world.addShape({ size: at(9, 0.2, 9) }, { position: at(0, 3, 0) });
  run(world, 5);
  assert.equal(player.crushedBy, NOTHING);
  const events = run(world, 40, (tick) => lid.moveTo(at(0, 3 - tick / 20, 0)));
  near(lid.position.y, 1.9, 0.06);
  assert.deepEqual([player.crushedBy, events.at(-1)], [lid.id, { type: "Crushed", id: player.id, by: lid.id }]);
});

both("a teleport keeps the gaze, and an up holds until it is dropped", (world, player) => {
  world.addShape({ size: at(40, 40, 1) }, { position: at(0, 0, -3.5) });
  player.look(30, -20);
  player.teleport(at(4, 2, 0));
  assert.deepEqual([player.position.x, player.yaw, player.pitch], [4, 30, -20]);
  player.setUp(at(0, 0, 1));
  run(world, 90);
  near(player.position.z, -3);
  player.setUp(null);
  run(world, 90);
  near(player.position.y, 0);
});

both("a camera has a shot at once, follows a solid too, and makes room when its target has gone", (world, player) => {
  const crate = world.addShape({ size: at(1, 1, 1) }, { position: at(9, 3, 0) });
  near(world.addCamera(player).shot().position.z, 4);
  const { position } = world.addCamera(crate).shot();
  near(Math.hypot(position.x - 9, position.y - 3, position.z), 4);
  for (let round = 0; round < 1100; round++) {
    const guest = world.addCharacter(at(5, 0, 0));
    world.addCamera(guest);
    guest.remove();
  }
  near(world.camera(world.entities().cameras[0]).shot().position.z, 4);
});

both("props are met as soon as they are added, and no longer once they are removed", (world, _, floor) => {
  const under = (index) => world.ray(at(5 + (index % 20) * 2, 9, Math.floor(index / 20) * 2), at(0, -20, 0)).solid;
  const props = Array.from({ length: 300 }, (_, index) => {
    const position = at(5 + (index % 20) * 2, 1, Math.floor(index / 20) * 2);
    const prop = world.addShape(index % 2 ? { radius: 0.5 } : { size: at(1, 1, 1) }, { position });
    assert.equal(under(index), prop.id);
    return prop;
  });
  props.forEach((prop, index) => {
    prop.remove();
    assert.equal(under(index), floor.id);
  });
});

test("a checkpoint of one import is refused by the other", async () => {
  const [world, simulation] = [await World.create(), await Simulation.create()];
  assert.throws(() => simulation.restore(world.checkpoint()), /other import/);
});
