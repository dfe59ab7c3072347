import assert from "node:assert/strict";
import { test } from "node:test";
import { Moves } from "gardariki";
import * as THREE from "three";
import { at, floor, near, run } from "./helpers.mjs";

const RATES = [24, 30, 60, 75, 144, 360];

test("a press, or a release, that lasts one frame counts at any rate", async () => {
  for (const rate of RATES) {
    for (const [isHeld, isSteered] of [[false, false], [true, false], [false, true]]) {
      const { world, player } = await floor({ dash_speed: 3, dash_time: 0.05 });
      const camera = world.addCamera(player);
      const give = (intent) => (isSteered ? camera.steer(intent) : player.intend(intent));
      let [jumps, dashes] = [0, 0];
      const count = () => ((jumps += player.jumped), (dashes += !!(player.began & Moves.dash)));
      for (let frame = 0; frame < 7 * (rate + 1); frame++) {
        const isOn = (frame % (rate + 1) === 0) !== isHeld;
        give({ jump: isOn, dash: isOn });
        world.update(1 / rate, count);
      }
      assert.deepEqual([jumps, dashes], [7, 7], `${rate} Hz, held: ${isHeld}`);
    }
  }
});

test("a press between two frames counts once, and not after a restore", async () => {
  const { world, player } = await floor();
  const start = world.checkpoint();
  const tap = () => [true, false].forEach((crouch) => player.intend({ crouch }));
  const crouches = () => [0, 1].map(() => (world.step(), player.crouched));
  tap();
  assert.deepEqual(crouches(), [true, false]);
  tap();
  world.restore(start);
  assert.deepEqual(crouches(), [false, false]);
});

test("root motion adds up, and is spread evenly over the ticks", async () => {
  for (const rate of RATES) {
    const { world, player } = await floor();
    const places = [0];
    player.intend({ right: 1 });
    for (let frame = 0; frame < rate; frame++) {
      player.drive({ velocity: at(0, 0, 0), displacement: at(0, 0, -3 / rate) });
      world.update(1 / rate, () => places.push(player.position.z));
    }
    places.slice(1).forEach((z, tick) => near(places[tick] - z, 0.05, 1e-4));
    assert.deepEqual([player.position.x, places.length], [0, 61]);
    player.intend({});
    world.update(0.1);
    near(player.position.z, -3, 1e-3);
  }
});

test("drives that are given tick by tick have the bits of `step`, whatever the frames", async () => {
  const [stepped, updated] = [await floor(), await floor()];
  const drive = ({ world, player }) => player.drive({ displacement: at(0.01 * (world.tick % 7), 0, 0) });
  [stepped, updated].forEach(({ world, player }) => world.update(1 / 60, () => drive({ world, player })));
  for (let frame = 0; frame < 40; frame++) updated.world.update((frame % 5) / 100, () => drive(updated));
  while (stepped.world.tick < updated.world.tick) {
    stepped.world.step();
    drive(stepped);
  }
  assert.equal(updated.world.hash(), stepped.world.hash());
  assert.throws(() => updated.player.drive({ displacement: at(NaN, 0, 0) }), /`displacement` is NaN/);
  [stepped, updated].forEach(({ world }) => run(world, 2));
  assert.equal(updated.world.hash(), stepped.world.hash());
});

test("a figure turns by as much in each frame, also past a half turn", async () => {
  for (const rate of [45, 144]) {
    const { world, player } = await floor({ turn_speed: 180 });
    const [figure, last] = [new THREE.Object3D(), new THREE.Quaternion()];
    for (let frame = 0; frame < rate * 2; frame++) {
      player.look(60 + (frame * 180) / rate);
      player.intend({ forward: 1 });
      world.update(1 / rate);
      player.applyTo(figure);
      if (frame > 6) near(THREE.MathUtils.radToDeg(figure.quaternion.angleTo(last)), 180 / rate, 0.05);
      last.copy(figure.quaternion);
    }
  }
});

test("a figure that faces its gaze does not wait for a tick", async () => {
  const { world, player } = await floor();
  const figure = new THREE.Object3D();
  for (let frame = 1; frame < 9; frame++) {
    player.turn(10);
    world.update(1 / 144);
    player.applyTo(figure);
    near(THREE.MathUtils.radToDeg(figure.rotation.y), frame * 10, 0.01);
  }
  player.remove();
  world.step();
});
