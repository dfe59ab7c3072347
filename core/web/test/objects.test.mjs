import assert from "node:assert/strict";
import { test } from "node:test";
import { Layers, World } from "gardariki";
import { Simulation, Stage } from "gardariki/simulation";
import * as THREE from "three";
import { Line2 } from "three/addons/lines/Line2.js";
import { LineGeometry } from "three/addons/lines/LineGeometry.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { Sky } from "three/addons/objects/Sky.js";
import { at, cubes, floor, glb, near, run } from "./helpers.mjs";

const paint = new THREE.MeshBasicMaterial({ side: THREE.DoubleSide });
const box = (...size) => new THREE.BoxGeometry(...(size.length ? size : [2, 2, 2]));
const mesh = (geometry = box(), more = {}) => Object.assign(new THREE.Mesh(geometry, paint), more);
const group = (...children) => new THREE.Group().add(...children);
const shifted = (x, y = 0) => new THREE.Matrix4().makeTranslation(x, y, 0);
const top = (world, x, z = 0.13, filter) => world.ray(at(x, 30, z), at(0, -60, 0), filter)?.point.y ?? null;

/** Holds our rays against three.js's over a grid, of which some must hit. */
function assertAgree(world, object, name) {
  let [root, hits] = [object, 0];
  while (root.parent) root = root.parent;
  root.updateMatrixWorld(true);
  for (let x = -12.07; x < 13; x += 0.75) {
    for (let z = -6.13; z < 7; z += 1.5) {
      const ray = new THREE.Raycaster(new THREE.Vector3(x, 30, z), new THREE.Vector3(0, -1, 0));
      const [ours, theirs] = [top(world, x, z), ray.intersectObject(object)[0]?.point.y ?? null];
      const agree = theirs === null ? ours === null : ours !== null && Math.abs(ours - theirs) < 0.02;
      assert.ok(agree, `${name} at ${x}, ${z}: ${ours}, not ${theirs}`);
      hits += theirs !== null;
    }
  }
  assert.ok(hits > 0, name);
}

const OBJECTS = {
  "a batch with a deleted and a hidden instance"() {
    const batch = new THREE.BatchedMesh(9, 900, 900, paint);
    const shapes = [box(), box(3, 5, 3)].map((geometry) => batch.addGeometry(geometry));
    [-9, -4, 0, 4, 9].forEach((x, index) => batch.setMatrixAt(batch.addInstance(shapes[index % 2]), shifted(x)));
    return batch.deleteInstance(0).setVisibleAt(2, false).translateY(1);
  },
  "instances, one mirrored and one scaled to nothing"() {
    const copies = new THREE.InstancedMesh(box(), paint, 3);
    [
      [1, 1, 1],
      [-1, 2, 1],
      [0, 0, 0],
    ].forEach((by, index) => {
      copies.setMatrixAt(index, shifted(index * 4 - 4).scale(new THREE.Vector3(...by)));
    });
    return copies;
  },
  "one geometry under two morphs"() {
    const geometry = box();
    geometry.morphAttributes.position = [box(2, 8, 2).attributes.position];
    const [half, none] = [mesh(geometry), mesh(geometry).translateX(5)];
    half.morphTargetInfluences[0] = 0.5;
    return group(half, none);
  },
  "a matrix set by hand": () => mesh(box(), { matrixAutoUpdate: false, matrix: shifted(6, 1) }),
  "one under a parent set by hand"() {
    return Object.assign(group(mesh()), { matrixAutoUpdate: false, matrix: shifted(-6).scale(at(2, 2, -2)) })
      .children[0];
  },
  "a pivot": () => mesh(box(6, 2, 2), { pivot: new THREE.Vector3(3, 0, 0) }).rotateY(1),
  "a mirror": () => ((it) => (it.scale.set(1, 2, -1), it.rotateY(0.4)))(mesh(box().translate(5, 0, 2))),
  "a part of a geometry": () => mesh(((it) => (it.setDrawRange(18, 6), it))(box(4, 4, 4))),
  "an unseen mesh, an empty one and a flattened one"() {
    const flat = mesh().translateX(6);
    flat.scale.y = 0;
    return group(
      mesh(box(), { visible: false, userData: { material: "wood", owner: globalThis } }),
      new THREE.Mesh(),
      flat,
    );
  },
};

test("an object collides where three.js's own rays meet it, also after it has been moved and drawn", async () => {
  const turn = new THREE.Quaternion().setFromEuler(new THREE.Euler(0.2, 0.9, -0.1));
  for (const [name, make] of Object.entries(OBJECTS)) {
    for (const scale of [null, [1, 1, 1], [1.2, 1.2, -1.2], [-1, -1, -1]]) {
      const [world, object] = [await World.create(), make()];
      if (scale)
        group(object.parent ?? object)
          .translateX(1)
          .rotateY(0.3)
          .scale.set(...scale);
      const solid = world.addObject(object);
      assertAgree(world, object, name);
      solid.applyTo(object);
      assertAgree(world, object, `${name}, drawn`);
      solid.moveTo(at(1, 2, -1), turn);
      world.step();
      solid.applyTo(object);
      assertAgree(world, object, `${name}, moved`);
      world.free();
    }
  }
});

test("lines, skies and an LOD's far levels are no surface", async () => {
  const [world, lod, sky] = [await World.create(), new THREE.LOD(), new Sky()];
  lod.addLevel(mesh(box(9, 9, 9)), 50).addLevel(mesh(), 0);
  sky.scale.setScalar(450_000);
  const line = new Line2(new LineGeometry().setPositions([5, 0, 0, 7, 0, 0])).translateY(4);
  world.addObject(new THREE.Scene().add(lod, sky, line, new THREE.GridHelper(), new THREE.Points(box(9, 9, 9))));
  assert.deepEqual([top(world, 0), top(world, 3), world.ray(at(0, 4.5, 5), at(0, 0, -9))], [1, null, null]);
});

test("a solid that is moved or placed keeps its rotation, also one that no tick has seen", async () => {
  const world = await World.create();
  const sheet = world.addObject(mesh(new THREE.PlaneGeometry(4, 4)).rotateX(-Math.PI / 2));
  sheet.moveTo(at(0, 1, 0));
  world.step();
  near(top(world, 1, 1), 1);
  sheet.place(at(0, 3, 0));
  near(top(world, 1, 1), 3);
  sheet.moveTo(at(0, 3, 0), new THREE.Quaternion());
  sheet.moveTo(at(0, 4, 0));
  world.step();
  assert.deepEqual([sheet.rotation.w, sheet.position.y], [1, 4]);
});

test("a character and a camera are drawn in the world, whatever they are in", async () => {
  const { world, player } = await floor();
  const camera = world.addCamera(player);
  player.teleport(at(3, 0, -2));
  player.look(70, -20);
  run(world, 3);
  for (const scale of [
    [1, 1, 1],
    [2, 2, -2],
    [0.5, -0.5, 0.5],
  ]) {
    for (const [entity, Kind] of [
      [player, THREE.Object3D],
      [camera, THREE.PerspectiveCamera],
    ]) {
      const [loose, held] = [new Kind(), new Kind()];
      group(group(held).rotateZ(0.5).translateX(4))
        .rotateY(2)
        .scale.set(...scale);
      const rays = [loose, held].map((object) => {
        entity.applyTo(object);
        object.updateWorldMatrix(true, false);
        const ways = [
          [0, 1, 0],
          [0, 0, 1],
        ].map((way) => new THREE.Vector3(...way).transformDirection(object.matrixWorld));
        return [object.getWorldPosition(new THREE.Vector3()), ...ways];
      });
      rays[0].forEach((wanted, index) => near(rays[1][index].distanceTo(wanted), 0, 1e-4));
    }
  }
});

const NODES = [
  { name: "Floor", mesh: 0, translation: [0, -1, 0], scale: [60, 1, 20] },
  { name: "Rungs-ladder.001", mesh: 1, translation: [0, 4, -3], scale: [1, 4, 1], children: [2] },
  { name: "On the ladder", mesh: 0, translation: [4, 0, 0] },
  { name: "Bush", mesh: 1, translation: [8, 1, 0], extras: { collision: "none" } },
  { name: "Pond-water", mesh: 1, translation: [12, 1, 0], rotation: [0, 0.383, 0, 0.924] },
  { name: "Fence-colonly", mesh: 0, translation: [16, 1, 0] },
  { name: "Plants-nocol", children: [7, 8] },
  { name: "Fern", mesh: 0, translation: [20, 1, 0] },
  { name: "Stump-col", mesh: 0, translation: [24, 1, 0] },
  { name: "Old-noimp", mesh: 0, translation: [28, 1, 0], children: [10] },
  { name: "Older", mesh: 0, translation: [4, 0, 0] },
  { name: "Edge-clip", mesh: 0, translation: [36, 1, 0] },
  { name: "Rock-convcol", mesh: 1, translation: [40, 1, 0] },
  { name: "Exit-trigger", mesh: 1, translation: [-4, 1, 0] },
  { name: "Zone-trigger", translation: [-8, 1, 0], children: [15] },
  { name: "Shape", mesh: 0, translation: [-4, 0, 0] },
  { name: "Empty", translation: [-16, 1, 0], extras: { trigger: 1 } },
  { name: "Sheet-trigger", mesh: 2, translation: [-20, 0, 0] },
  { name: "Spawn", translation: [-24, 0, 3], rotation: [0, 0.7071068, 0, 0.7071068], children: [19] },
  { name: "Dummy", mesh: 0 },
  { name: "Odd", mesh: 0, translation: [44, 1, 0], extras: { collision: "ball", layers: "solid, user3" } },
];

test("the marks of a file make the same world of its three.js model as of its stage", async () => {
  const bytes = glb(cubes(NODES));
  const [stage, { scene }] = [
    await Stage.fromBytes("a.glb", bytes),
    await new GLTFLoader().parseAsync(bytes.buffer, ""),
  ];
  const [theirs, ours] = [stage.createSimulation(), await World.create()];
  theirs.player.remove();
  const solid = ours.addObject(scene);
  const describe = (world) => {
    const [walker, seen] = [world.addCharacter(at(0, 0, -1)), []];
    walker.intend({ forward: 1 });
    run(world, 40);
    seen.push(walker.ground);
    walker.intend({});
    const names = new Map(["Exit", "Zone", "Empty", "Sheet"].map((name) => [world.find(name), name]));
    for (let x = -24; x <= 44; x += 4) {
      const hit = world.ray(at(x, 30, 0.2), at(0, -60, 0), { layers: ~(Layers.character | 256) });
      seen.push(`${x}: ${Math.abs(hit.point.y).toFixed(2)} ${hit.layers} ${world.contents(at(x + 0.3, 1, 0), 31)}`);
      if (x >= 0) continue;
      walker.teleport(at(x, 0, 0));
      run(world, 1);
      seen.push(
        ...world
          .events()
          .filter(({ type }) => type === "EnteredTrigger")
          .map((it) => names.get(it.trigger)),
      );
    }
    return seen;
  };
  const seen = describe(ours);
  assert.deepEqual(seen, describe(theirs));
  assert.deepEqual(
    seen.filter((it) => !it.includes(":")),
    ["ladder", "Sheet", "Empty", "Zone", "Exit"],
  );
  assert.ok(seen.includes(`12: 2.00 ${Layers.water} ${Layers.water}`) && seen.includes("8: 0.00 1 0"), `${seen}`);
  assert.deepEqual([solid.spawns.length, solid.spawns[0].position], [1, at(-24, 0, 3)]);
  near(solid.spawns[0].yaw, stage.spawns[0].yaw);
  assert.deepEqual(solid.warnings, ['"Odd": `collision` is "ball", but must be mesh, convex, only or none']);

  const drawn = new Set();
  scene.traverseVisible((it) => it.isMesh && it.layers.mask && drawn.add(it.userData.name ?? it.parent.userData.name));
  const hidden = NODES.filter(({ mesh, name }) => mesh !== undefined && !drawn.has(name)).map(({ name }) => name);
  assert.deepEqual(hidden.join(), "Fence-colonly,Old-noimp,Older,Edge-clip,Exit-trigger,Shape,Sheet-trigger,Dummy");
});

test("a marked trigger fires its namesake, moves and goes with its solid, and is saved and replayed", async () => {
  const { world, player } = await floor({}, Simulation);
  world.startRecording();
  world.addTrigger({ name: "Pad", effect: { Push: [0, 9, 0] } });
  const coins = [5, 9].map((x) => mesh(box(), { name: "Coin-trigger" }).translateX(x));
  const solid = world.addObject(group(mesh(box(), { name: "Pad-trigger" }), ...coins).translateZ(-9));
  assert.deepEqual([solid.triggers.length, world.find("Coin")], [3, solid.triggers[1].id]);
  solid.moveTo(at(0, 0, 0));
  run(world, 12);
  assert.ok(player.position.y > 1);
  const other = await Simulation.create();
  other.play(world.recording());
  run(other, 12);
  assert.equal(other.hash(), world.hash());
  other.load(world.save());
  assert.equal(other.hash(), world.hash());
  solid.remove();
  assert.equal(world.entities().triggers.length, 1);
});

test("a group hands down its traits, and an error names the object and changes nothing", async () => {
  const world = await World.create();
  world.addObject(Object.assign(group(mesh()), { userData: { material: 5 } }));
  assert.equal(world.ray(at(0, 5, 0), at(0, -9, 0)).material, 5);
  const [before, unseen] = [world.hash(), mesh(box(), { name: "Wall-colonly" })];
  const broken = mesh();
  broken.geometry.attributes.position.setX(0, NaN);
  const castle = Object.assign(group(unseen, broken), { name: "Castle" });
  assert.throws(() => world.addObject(castle), /^Error: "Castle": child 1 \(Mesh\): .*corner/);
  assert.throws(() => world.addObject(mesh(box(), { name: "Ice", userData: { grip: -1 } })), /"Ice": `grip` is -1/);
  assert.throws(() => world.addObject(group(mesh(), mesh(box(1e6, 1, 1), { name: "Sea" }))), /"Sea": `its reach` is/);
  assert.deepEqual([world.hash(), unseen.visible], [before, true]);
});
