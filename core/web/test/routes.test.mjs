import assert from "node:assert/strict";
import { test } from "node:test";
import { Simulation } from "gardariki/simulation";
import { at, floor, near, run } from "./helpers.mjs";

async function walled() {
  const { world, player } = await floor({}, Simulation);
  const wall = world.addShape({ size: at(1, 8, 8) }, { position: at(4, 0, 0) });
  return { world, player, wall };
}

test("a path goes round a wall while that is there", async () => {
  const { world, player, wall } = await walled();
  const [from, to] = [at(0, 0, 0), at(8, 0, 0)];
  const { corners, length } = world.path(from, to, player);
  assert.ok(length > 11 && corners.length > 2 && corners.every(({ way }) => way === "Walk"));
  near(corners.at(-1).at.x, 8);
  assert.equal(world.reaches(from, at(4, 4, 0)), false);
  assert.ok(world.nearestPlace(at(3.7, 0, 0), 2).x < 3.3);
  assert.equal(world.nearestPlace(at(0, 9, 0), 2), null);
  const place = world.randomPlace(from, 3, 7);
  assert.ok(Math.hypot(place.x, place.z) <= 3);
  assert.deepEqual(world.randomPlace(from, 3, 7), place);

  wall.remove();
  near(world.path(from, to).length, 8);
  const closed = world.addMark({ Closed: { min: at(7, 0, -3), max: at(12, 1, 3) } });
  assert.equal(world.path(from, at(9.5, 0, 0)), null);
  closed.remove();
  assert.ok(world.reaches(from, at(9.5, 0, 0)));
});

test("a mind tells its activity and its path", async () => {
  const { world, player } = await walled();
  const dog = world.addCharacter(at(9, 0, 0));
  assert.equal(world.mindOf(dog), null);
  world.setMind(dog, { goal: { Follow: player } });
  run(world, 20);
  const { activity, path, destination } = world.mindOf(dog);
  assert.equal(activity, "Travelling");
  assert.ok(path.some((corner) => Math.abs(corner.at.z) > 4));
  near(destination.x, 0);
  run(world, 200);
  assert.equal(world.mindOf(dog).activity, "Arrived");
  assert.throws(() => world.setMind(dog, { pace: 3 }), /pace/);
  world.setMind(dog, null);
  assert.equal(world.mindOf(dog), null);
});
