import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { Simulation, Stage } from "gardariki/simulation";
import * as THREE from "three";
import ts from "typescript";
import { at, floor, near, run } from "./helpers.mjs";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const rust = ["../../src/", "../../motion/src/"]
  .flatMap((folder) => readdirSync(here(folder), { recursive: true }).map((name) => here(folder + name)))
  .filter((path) => path.endsWith(".rs") && !/[/\\](view|link|controls|formats)[/\\]/.test(path))
  .map((path) => readFileSync(path, "utf8").replace(/^\s*(\/\/|#\[).*\n/gm, ""))
  .join("");
const bodyOf = (kind, name) => rust.match(new RegExp(`^pub ${kind} ${name}(<.*>)? \\{\n([^]*?)^\\}`, "m"))?.[2];
const fieldsOf = (name) => [...(bodyOf("struct", name) ?? "").matchAll(/^ {4}pub (\w+):/gm)].map((match) => match[1]);

/** Each variant of a Rust enum, with its named fields, or those of the struct that it holds. */
function variantsOf(name) {
  return [...bodyOf("enum", name).matchAll(/^ {4}(\w+)(?: \{([^}]*)\}|\((?:Box<)?(\w+))?/gm)].map((match) => {
    const [, variant, fields = "", holds] = match;
    return [variant, holds ? fieldsOf(holds) : [...fields.matchAll(/(\w+): /g)].map((field) => field[1])];
  });
}

const entries = ["../dist/index.d.ts", "../dist/simulation/index.d.ts"].map(here);
const program = ts.createProgram(entries, {
  strict: true,
  module: ts.ModuleKind.NodeNext,
  lib: ["lib.es2022.d.ts"],
  types: [],
});
const checker = program.getTypeChecker();
const symbols = entries.flatMap((path) =>
  checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(path))),
);
const members = (type) => (type.isUnion() ? type.types : [type]);
const keys = (type) => type.getProperties().map(({ name }) => name);
const field = (type, name) => checker.getTypeOfSymbol(type.getProperty(name));
const typed = (name) =>
  checker.getDeclaredTypeOfSymbol(checker.getAliasedSymbol(symbols.find((it) => it.name === name)));

test("every command and event has a type, with the fields that it has in Rust", () => {
  // Rust holds these without a name.
  const BARE = { Gravity: ["gravity"], TickRate: ["rate"], AddMark: ["mark"] };
  for (const [theirs, ours] of [
    ["Command", "Command"],
    ["Event", "WorldEvent"],
  ]) {
    const types = members(typed(ours)).flatMap((member) =>
      members(field(member, "type")).map(({ value }) => [
        value,
        keys(member)
          .filter((key) => key !== "type")
          .sort(),
      ]),
    );
    const variants = variantsOf(theirs).map(([name, fields]) => [name, BARE[name] ?? fields.sort()]);
    assert.deepEqual(Object.fromEntries(types), Object.fromEntries(variants));
  }
});

test("so has every field and choice of what those hold", () => {
  const renamed = { Solid: "SolidSettings", Move: "MoveName" };
  const structs = "Intent Drive Gaze Play Pose Spawn Solid MindSettings Motor CameraSettings Boom Zone Region";
  for (const name of structs.split(" ")) {
    assert.deepEqual(keys(typed(renamed[name] ?? name)).sort(), fieldsOf(name).sort(), name);
  }
  const enums =
    "Activity CameraCommand Effect Form Goal Gravity JointKind Lag Mark Motion Move Reaction Refusal Rig Starts Way";
  for (const name of enums.split(" ")) {
    const ours = members(typed(renamed[name] ?? name)).map((member) => member.value ?? keys(member)[0]);
    assert.deepEqual(
      ours.sort(),
      variantsOf(name)
        .map(([variant]) => variant)
        .sort(),
      name,
    );
  }
});

test("a command as an object does what it does as RON", async () => {
  const stage = await Stage.fromBytes("a.ron", "(spawns: [()], solids: [(shape: Box(20, 1, 20), at: (0, -1, 0))])");
  const [ours, theirs] = [stage.createSimulation(), stage.createSimulation()];
  const [id, turn] = [ours.player, new THREE.Quaternion(0, 1, 0, 0)];
  const slide = { Slide: { travel: at(0, 2, 0) } };
  for (const [command, ron] of [
    [
      { type: "AddBody", shape: { Box: at(1, 1, 1) }, at: new THREE.Vector3(3, 2, 0) },
      "shape: Box(1, 1, 1), at: (3, 2, 0)",
    ],
    [{ type: "AddJoint", kind: "Hinge", body: 2 }, "kind: Hinge, body: (2)"],
    [{ type: "Motor", id: 3, motor: { speed: 90 } }, "id: (3), motor: (speed: 90)"],
    [
      { type: "AddSolid", solids: [{ scale: 2 }], pose: { position: at(7, 0, 0) } },
      "solids: [(scale: 2)], pose: (position: (7, 0, 0), rotation: (0, 0, 0, 1))",
    ],
    [
      { type: "MoveSolid", id: 4, pose: { position: [7, 1, 0], rotation: turn } },
      "id: (4), pose: (position: (7, 1, 0), rotation: (0, 1, 0, 0))",
    ],
    [
      { type: "AddMover", at: at(-5, 0, 0), solids: [{}], motion: slide, starts: { WhenNear: 9 } },
      "at: (-5, 0, 0), solids: [()], motion: Slide(travel: (0, 2, 0)), starts: WhenNear(9)",
    ],
    [
      { type: "Intent", id, intent: { forward: 1 } },
      "id: (0), intent: (forward: 1, right: 0, jump: false, crouch: false)",
    ],
    [{ type: "Camera", id: ours.camera(), command: { Zoom: 2 } }, "id: (1), command: Zoom(2)"],
    [{ type: "Rules", health: 7, fall_depth: null }, "health: 7, fall_depth: None"],
    [{ type: "Gravity", gravity: { Along: at(0, -1, 0.1) } }, "Along(0, -1, 0.1)"],
    [{ type: "TickRate", rate: 50 }, "50"],
    [{ type: "RebuildSolver" }],
  ]) {
    assert.equal(ours.apply(command), theirs.apply(ron ? `${command.type}(${ron})` : command.type));
    [ours, theirs].forEach((simulation) => simulation.step());
    assert.equal(ours.hash(), theirs.hash(), command.type);
  }
  ours.apply({ type: "Gravity", gravity: { Along: [0, -1, 0] } });
  ours.apply({ type: "Mind", id, mind: { goal: { GoTo: at(0, 0.1, 3) } } });
  run(ours, 150);
  near(id.position.z, 3, 0.6);
});

test("a mistaken command says what is wrong", async () => {
  const [{ world, player }, other] = [await floor({}, Simulation), await floor({}, Simulation)];
  for (const [command, words] of [
    [{ type: "Fly" }, /unknown variant `Fly`/],
    [{ type: "Launch", id: player }, /missing field `velocity`/],
    [{ type: "Mind", id: player, goal: "Roam" }, /unknown field `goal`/],
    [{ type: "Health", id: player, health: NaN }, /`health` is NaN/],
    [{ type: "Remove", id: other.player }, /not in this world/],
    [null, /must be an object with a `type`/],
  ]) {
    assert.throws(() => world.apply(command), words);
  }
});
