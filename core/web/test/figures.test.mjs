import assert from "node:assert/strict";
import { test } from "node:test";
import { Animator, Feet, Simulation, Stage } from "gardariki/simulation";
import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { at, floor, near, run, stilts } from "./helpers.mjs";

test("a figure's state and its clips are read, and roll back", async () => {
  const { world, player } = await floor({}, Simulation);
  player.intend({ right: 1 });
  world.apply({ type: "Play", id: player, play: { clip: "Wave", from: "spine", speed: 2 } });
  run(world, 30);
  const [animation, checkpoint] = [world.animationOf(player), world.checkpoint()];
  assert.deepEqual([animation.movement, animation.clips[0].clip, animation.clips[0].weight], ["Run", "Wave", 1]);
  near(animation.velocity.x, 5);
  near(animation.clips[0].time, 1);
  assert.equal(world.rootMotion(player), null);
  world.apply({ type: "StopPlaying", id: player });
  run(world, 12);
  assert.deepEqual(world.animationOf(player).clips, []);
  world.restore(checkpoint);
  assert.deepEqual(world.animationOf(player), animation);
});

test("a stage's model is posed on three.js's nodes, with a foot on each side of a kerb", async () => {
  const solids = "(shape: Box(20, 1, 20), at: (0, -1, 0)), (shape: Box(2, 0.2, 2), at: (4, 0, 0))";
  const plain = await Stage.fromBytes("a.ron", `(solids: [${solids}], spawns: [(at: (3.01, 0.2, 0))])`);
  assert.throws(() => plain.withModel("a.glb", "{"), /a.glb: its JSON/);
  const stage = plain.withModel("hero.glb", stilts());
  assert.deepEqual([stage.models[0].legs.length, stage.models[0].cast[1].clip], [2, "Walk"]);

  const { scene, parser } = await new GLTFLoader().parseAsync(stilts().buffer, "");
  const [nodes, simulation] = [await parser.getDependencies("node"), stage.createSimulation()];
  run(simulation, 5);
  new Animator(simulation.player).applyTo(nodes);
  scene.updateMatrixWorld();
  const [left, right] = [4, 5].map((node) => new THREE.Box3().setFromObject(nodes[node]).min);
  near(left.y, 0);
  near(right.y, 0.2);
  assert.throws(() => new Animator(plain.createSimulation().player).applyTo(nodes), /no glTF model/);
});

test("feet of your own are stood on the ground", async () => {
  const { world } = await floor({}, Simulation);
  const [feet, heel] = [new Feet(world), at(3, 0.2, 0)];
  const leg = { hip: at(3, 1, 0), knee: at(3, 0.65, -0.1), ankle: at(3, 0.3, 0), heel, toe: at(3, 0.2, -0.2) };
  const stance = { position: heel, rotation: new THREE.Quaternion(), grounded: true };
  const { position, legs } = feet.place([leg], { ...stance, crouch: 0.2 }, 1 / 60);
  assert.ok(legs[0].planted && legs[0].turns[0].x > 0.1);
  near(legs[0].toe.y, 0);
  near(position.y, -0.2);
  assert.throws(() => feet.place([leg], { ...stance, reach: NaN }, 0), /`reach` is NaN/);
});
