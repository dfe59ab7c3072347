import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { LEVEL } from "gardariki";
import { Simulation, Stage } from "gardariki/simulation";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const program = process.env.GARDARIKI ?? here("../../../target/debug/gardariki");
const [scene, mound] = [here("yard/yard.ron"), readFileSync(here("yard/mound.obj"))];
const folder = mkdtempSync(join(tmpdir(), "gardariki-"));
after(() => rmSync(folder, { recursive: true }));

const stage = await Stage.open(pathToFileURL(scene));
const summary = (command, ...words) => JSON.parse(execFileSync(command, words));
const run = (simulation, ticks) => {
  for (let tick = 0; tick < ticks; tick++) simulation.step();
  return simulation.hash();
};

test("a replay from the program gives its summary here", () => {
  const replay = join(folder, "theirs.replay");
  const theirs = summary(program, "run", scene, "--script", here("yard/script.txt"), "--wander=6", "--record", replay);
  const ours = summary(process.execPath, here("../examples/replay.mjs"), scene, replay);
  assert.deepEqual({ ...ours, step_seconds: 0 }, { ...theirs, step_seconds: 0 });
  const wrong = spawnSync(process.execPath, [here("../examples/replay.mjs"), "parkour", replay], { encoding: "utf8" });
  assert.match(wrong.stderr, /theirs.replay: it was made on a different level/);
  assert.equal(wrong.status, 1);
});

test("a replay from here plays in the program", () => {
  const [simulation, replay] = [stage.createSimulation(), join(folder, "ours.replay")];
  simulation.startRecording();
  simulation.player.intend({ forward: 1, sprint: true });
  simulation.addCamera(simulation.player);
  run(simulation, 40);
  simulation.player.turn(33, -5);
  simulation.apply("AddBody(shape: Sphere(0.4), at: (1, 3, 1))");
  const hash = run(simulation, 40);
  writeFileSync(replay, simulation.recording());
  assert.equal(summary(program, "run", scene, "--replay", replay).hash, hash);
});

test("checkpoints and saves go on bit for bit", () => {
  const [simulation, other] = [stage.createSimulation(), stage.createSimulation()];
  simulation.player.intend({ forward: 1 });
  run(simulation, 30);
  const [checkpoint, save, then] = [simulation.checkpoint(), simulation.save(), simulation.player.position.z];
  const hash = run(simulation, 30);
  simulation.restore(checkpoint);
  assert.deepEqual([simulation.tick, simulation.player.position.z], [30, then]);
  other.load(save, { trusted: true });
  assert.deepEqual([run(simulation, 30), run(other, 30)], [hash, hash]);
  checkpoint.free();
  assert.throws(() => simulation.restore(checkpoint), /freed/);
});

test("a save outlives a patch, and a recording a rollback and a load", async () => {
  const open = async (more) => {
    const path = join(folder, "patched.ron");
    writeFileSync(path, `(solids: [(shape: Box(9, 1, 9))], ${more})`);
    return (await Stage.open(pathToFileURL(path))).createSimulation();
  };
  const [old, patched] = [await open(""), await open('triggers: [(name: "bell")]')];
  patched.startRecording();
  run(patched, 4);
  const checkpoint = patched.checkpoint();
  run(patched, 9);
  patched.restore(checkpoint);
  run(patched, 2);
  patched.load(old.save());
  assert.deepEqual(patched.events(), [{ type: "RecordingEnded", ticks: 6 }]);
  const added = { kind: "Added", what: "trigger", name: "bell", id: 2, message: "added trigger `bell`" };
  assert.deepEqual(patched.sceneChanges(), [added]);
  patched.play(patched.recording());
  assert.equal(patched.ticksLeft, 6);
});

test("events, names and solids", () => {
  const simulation = stage.createSimulation();
  const crate = simulation.solid(simulation.find("crate"));
  run(simulation, 5);
  simulation.player.intend({ jump: true });
  simulation.step();
  assert.ok(simulation.player.jumped && simulation.events().some(({ type, id }) => type === "Jumped" && id === 0));
  assert.ok(crate.position.y < 1 && simulation.entities().solids.includes(crate.id));
  assert.ok(simulation.camera().shot().clear);
  assert.equal(simulation.surfacesOf(crate)[0].positions.length, 12 * 9);
});

test("a level's bytes make a world, which outlives its stage", async () => {
  const level = await Stage.fromBytes("mound.obj", mound, { scale: 10 });
  const world = level.createWorld();
  const under = () => world.ray({ x: 1, y: 20, z: -1.9 }, { x: 0, y: -30, z: 0 });
  assert.deepEqual([under().solid, level.materialName(under().material)], [LEVEL, "grass"]);
  level.free();
  world.addShape({ size: { x: 1, y: 1, z: 1 } });
  assert.ok(Math.abs(under().point.y - 7) < 0.1);
});

test("a stage's world keeps its conveyors and frictions, and nothing that moves", async () => {
  const floor = (x, more) => `(shape: Box(8, 1, 60), at: (${x}, -1, 0), ${more})`;
  const solids = [floor(0, "conveyor: (0, 0, 2)"), floor(10, 'material: "glaze"'), floor(20, "")];
  const text = `(solids: [${solids}], frictions: { "glaze": 0.1 }, bodies: [(shape: Sphere(1), at: (20, 1, 9))])`;
  const world = (await Stage.fromBytes("a.ron", text)).createWorld();
  assert.deepEqual(Object.values(world.entities()).flat(), []);
  const [carried, skater, runner] = [0, 10, 20].map((x) => world.addCharacter({ x, y: 0, z: 0 }));
  run(world, 60);
  [skater, runner].forEach((character) => character.intend({ forward: 1 }));
  run(world, 10);
  assert.ok(Math.abs(carried.position.z - 2.3) < 0.4, `${carried.position.z}`);
  assert.ok(skater.position.z < 0 && skater.position.z > runner.position.z / 2);
});

test("a character picks a body up, and throws it through a trigger", async () => {
  const simulation = await Simulation.create();
  simulation.addMesh([-30, 0, 30, 30, 0, 30, 0, 0, -30]);
  const id = simulation.apply({ type: "AddCharacter", at: [0, 0, 0] });
  const ball = simulation.addBody({ shape: { Sphere: 0.2 }, at: { x: 0, y: 0.2, z: -1 }, layers: ["body", "user0"] });
  simulation.addTrigger({ at: { x: 0, y: 0, z: -4 }, size: { x: 4, y: 4, z: 0.1 }, layers: ["user0"] });
  simulation.apply({ type: "PickUp", id });
  run(simulation, 40);
  assert.ok(ball.position.y > 0.9);
  simulation.apply({ type: "Throw", id });
  const events = Array.from({ length: 30 }, () => (simulation.step(), simulation.events())).flat();
  assert.equal(events.find(({ type }) => type === "BodyEnteredTrigger").body, ball.id);
  assert.throws(() => simulation.apply({ type: "Drop", id }), /carries nothing/);
});

test("bodies and bots need no RON, and what was added by hand is saved and replayed", async () => {
  const [simulation, other] = [await Simulation.create(), await Simulation.create()];
  simulation.startRecording();
  const floor = simulation.addMesh([-9, 0, 9, 9, 0, 9, 0, 0, -9], null, { grip: 0.5 });
  const ball = simulation.addBody({ shape: { Sphere: 0.5 }, at: { x: 0, y: 1, z: 0 }, mass: 2, report_contacts: true });
  simulation.strike(ball, { x: 2, y: 0, z: 0 });
  const events = Array.from({ length: 30 }, () => (simulation.step(), simulation.events())).flat();
  const { body, other: met, normal } = events.find(({ type }) => type === "ContactBegan");
  assert.deepEqual([body, met, Math.round(normal.y)], [ball.id, floor.id, 1]);
  assert.ok(ball.position.x > 0.3);
  other.play(simulation.recording());
  assert.equal(run(other, 30), simulation.hash());
  other.load(simulation.save(), { trusted: true });
  assert.equal(run(other, 9), run(simulation, 9));

  const yard = stage.createWorld();
  const [bot] = yard.addBots(2);
  const start = { ...bot.position };
  run(yard, 200);
  assert.ok(Math.hypot(bot.position.x - start.x, bot.position.z - start.z) > 0.5);
});

test("a scene's paths may be absolute or climb, and those in a level may not", async () => {
  mkdirSync(join(folder, "in"));
  const [beside, path] = [join(folder, "A #1.obj"), join(folder, "in", "scene.ron")];
  cpSync(here("yard/mound.obj"), beside);
  writeFileSync(path, `(solids: [(shape: File("../A #1.obj")), (shape: File(${JSON.stringify(beside)}))])`);
  assert.equal((await Stage.open(pathToFileURL(path))).surfaces().flatMap((it) => [...it.positions]).length, 8 * 9);
  const gltf = JSON.stringify({ asset: { version: "2.0" }, buffers: [{ byteLength: 4, uri: "../a.bin" }] });
  await assert.rejects(Stage.fromBytes("a.gltf", gltf), /leaves the level's folders/);
});

test("bad files and arguments throw our words, and leave the module usable", async () => {
  await assert.rejects(Stage.fromBytes("a.ron", "(solid: [])"), /a.ron:1:2/);
  await assert.rejects(Stage.fromBytes("a.glb", new Uint8Array(40)), /a.glb: this is not a glTF/);
  await assert.rejects(Stage.fromBytes("yard.ron", readFileSync(scene)), /mound.obj: no such file/);
  await assert.rejects(Stage.fromBytes("a.obj", mound, { scale: -1 }), /`scale` must be/);
  await assert.rejects(Stage.open(pathToFileURL(join(folder, "no.glb"))), /no.glb: no such file/);
  await assert.rejects(Stage.builtIn("park"), /there are .*parkour/);
  const simulation = stage.createSimulation();
  assert.throws(() => simulation.apply("Fly"), /command/);
  assert.throws(() => simulation.character(9999), /no character 9999/);
  assert.throws(() => simulation.character(simulation.find("nobody")), /null is not an id/);
  assert.throws(() => simulation.play(simulation.save()), /replay/);
  assert.throws(() => simulation.load(simulation.save().subarray(0, 99)), /save/);
  assert.throws(() => simulation.recording(), /not being recorded/);
  assert.equal(run(simulation, 3), run(stage.createSimulation(), 3));
});

test("a call on a freed simulation leaves the others alone", () => {
  const [freed, other] = [stage.createSimulation(), stage.createSimulation()];
  freed.free();
  for (const call of [() => freed.setMind(0, null), () => freed.addMark({})]) {
    assert.throws(call, /freed/);
    assert.equal(other.find("player"), other.player.id);
  }
  other.free();
});
