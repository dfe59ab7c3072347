import assert from "node:assert/strict";
import { test } from "node:test";
import { getHeapStatistics } from "node:v8";
import { World } from "gardariki";
import { Simulation } from "gardariki/simulation";
import * as THREE from "three";

test("a steady frame of a World makes no garbage", async () => check(await World.create()));
test("nor does one of a Simulation", async () => check(await Simulation.create()));

function check(world) {
  world.addShape({ size: { x: 99, y: 1, z: 99 } }, { position: { x: 0, y: -0.5, z: 0 } });
  const lift = world.addShape({ size: { x: 1, y: 1, z: 1 } });
  const player = world.addCharacter({ x: 5, y: 0, z: 0 });
  const camera = world.addCamera(player);
  const [eye, figure, cabin] = [new THREE.PerspectiveCamera(), new THREE.Object3D(), new THREE.Object3D()];
  new THREE.Scene().add(figure, new THREE.Group().add(cabin).rotateY(1));
  const push = { displacement: new THREE.Vector3(0.001, 0, 0) };
  const [intent, place, down] = [{ forward: 0.7 }, new THREE.Vector3(0.5, 0.5, 0.5), new THREE.Vector3(0, -9.5, 0)];
  const [ways, hits] = [new Float32Array(24).fill(0.5), { fractions: new Float32Array(4) }];
  const frame = () => {
    player.turn(1.5, 0);
    player.intend(intent);
    player.drive(push);
    push.displacement.x = -push.displacement.x;
    place.y = (place.y + 0.01) % 2;
    lift.moveTo(place);
    world.update(0.0171);
    player.applyTo(figure);
    lift.applyTo(cabin);
    camera.applyTo(eye);
    if (player.ground === "air" || !world.ray(player.eye, down)) throw new Error("it left the ground");
    world.rays(ways, hits);
    if (world.events().length > 1) throw new Error("too much happened");
  };
  // Until the engine has compiled a function, it boxes every fraction. Any boxing is 12 bytes or more a frame.
  const FRAMES = 2000;
  let bytes = Infinity;
  for (let round = 0; round < 30 && !(bytes >= 0 && bytes < FRAMES * 2); round++) {
    const before = getHeapStatistics().used_heap_size;
    for (let count = 0; count < FRAMES; count++) frame();
    bytes = getHeapStatistics().used_heap_size - before;
  }
  assert.ok(bytes >= 0 && bytes < FRAMES * 2, `${bytes / FRAMES} bytes a frame`);
}
