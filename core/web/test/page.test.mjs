import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { driver, openPage } from "./browser.mjs";
import { cubes, glb, stilts } from "./helpers.mjs";

const FLOOR = { name: "Floor", mesh: 2, translation: [0, 2, 0], scale: [40, 1, 40] };
const OBJ = `mtllib a.mtl
o Floor
v -9 5 9
v 9 5 9
v 0 5 -9
usemtl blue
f 1 2 3
o Wall-colonly
v 0 9 -9
f 1 3 4
`;

/** Runs in the page. Drawing without a GPU is slow, so it draws one frame of the first level and of dropped ones. */
async function prepare() {
  const main = (window.main = await import("./main.mjs"));
  const [render, drawn] = [main.renderer.render.bind(main.renderer), new Set()];
  main.renderer.render = (scene, eye) => {
    const level = document.getElementById("scaling").hidden || main.game;
    eye.updateMatrixWorld();
    if (!drawn.has(level)) render(scene, eye);
    drawn.add(level);
  };
}

test("the page", async (context) => {
  const server = spawn(process.execPath, [fileURLToPath(new URL("../examples/serve.mjs", import.meta.url)), "0"]);
  context.after(() => server.kill());
  const [address] = `${await once(server.stdout, "data")}`.match(/http\S+/);
  const { page, errors } = await openPage(context, { hasTouch: true, viewport: { width: 568, height: 320 } });
  const { keyboard } = page;
  await page.goto(`${address}?scene=movers`);
  await page.evaluate(prepare);

  const inGame = (code) =>
    `main.game && (({ player, camera, simulation }, { position, velocity } = player) => ${code})(main.game)`;
  const read = (code) => page.evaluate(inGame(code));
  // The game's time passes only here, so a slow machine misses nothing.
  const until = async (truth) => {
    const played = `Array.from({ length: 300 }).some(() => (main.frame(1 / 60), ${inGame(truth)}))`;
    assert.ok(await page.evaluate(played), `never: ${truth}`);
  };
  const ticks = async (count) => until(`simulation.tick > ${(await read("simulation.tick")) + count}`);
  const holding = async (keys, during) => {
    for (const key of keys) await keyboard.down(key);
    await (typeof during === "string" ? until(during) : during());
    for (const key of keys) await keyboard.up(key);
  };
  const restart = async (press = () => keyboard.press("r")) => {
    const old = await read("camera.id");
    await press();
    await until(`camera.id !== ${old} && player.ground === "ground"`);
  };
  const changing = async (act) => {
    await page.evaluate("void (window.old = main.game)");
    await act();
    await page.waitForFunction("main.game !== old");
    await ticks(1);
  };
  const choose = (name) => changing(() => page.evaluate(`document.querySelector("[data-scene=${name}]").click()`));
  const drop = (files) =>
    page.evaluate(
      (files) => {
        const dataTransfer = new DataTransfer();
        for (const [name, bytes] of files) dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
        dispatchEvent(Object.assign(new Event("drop"), { dataTransfer }));
      },
      Object.entries(files).map(([name, data]) => [name, [...Buffer.from(data)]]),
    );
  const says = (words, where = "notice") =>
    page.waitForFunction(`${words}.test(document.getElementById("${where}").textContent)`);
  const drawn = () =>
    page.evaluate(() => {
      const names = [];
      main.game.group.children[0].traverseVisible(
        (it) => (it.isMesh || it.isLight) && it.layers.mask && names.push(it.name),
      );
      return names;
    });

  await says(/yellow lift/, "sign");
  await page.evaluate("main.renderer.setAnimationLoop(null)");

  await context.test("keeps its level in its address", async () => {
    await choose("planet");
    assert.equal(await page.evaluate("location.search"), "?scene=planet");
    await changing(() => page.evaluate("history.back()"));
    assert.notEqual(await read("simulation.find('lift')"), null);
  });

  await context.test("does what each listed key says, on each level", async () => {
    const goes = (x, z) => `velocity.x * ${x} + velocity.z * ${z} > 2`;
    const way = (x, z) =>
      page.evaluate(
        `main.eye.position.clone().set(${x}, 0, ${z}).applyQuaternion(main.game.player.rotation).toArray()`,
      );
    const tries = {
      async WASD() {
        for (const [key, x, z] of [
          ["w", 0, -1],
          ["s", 0, 1],
          ["a", -1, 0],
          ["d", 1, 0],
        ]) {
          await restart();
          const [along, , across] = await way(x, z);
          await holding([key], goes(along, across));
        }
      },
      Space: () => holding([" "], "player.ground === 'air'"),
      Shift: () => holding(["w", "Shift"], "Math.hypot(velocity.x, velocity.y, velocity.z) > 7"),
      E: () => holding(["e"], "Math.hypot(velocity.x, velocity.y, velocity.z) > 15"),
      C: () => holding(["c"], "player.crouched"),
      async V() {
        for (const truth of ["< 3", "< 0.2", "> 4"])
          await holding(["v"], `main.eye.position.distanceTo(player.eye) ${truth}`);
      },
      async T() {
        // It goes to something that can be locked on to.
        const target = "(main.game.figures[1]?.character ?? main.game.solids[0].solid)";
        await read(`player.teleport(main.eye.position.clone().copy(${target}.position).add(player.up))`);
        await ticks(20);
        await holding(["t"], "main.game.locked");
        await holding(["t"], "!main.game.locked");
      },
      async R() {
        const start = await read("({ ...main.eye.position })");
        await read("player.teleport({ x: position.x + 4, y: position.y + 2, z: position.z })");
        await ticks(70);
        // The very next picture is from the start.
        const eye = await read(
          `(dispatchEvent(new KeyboardEvent("keydown", { code: "KeyR" })), main.game.camera.shot().position)`,
        );
        assert.ok(Math.hypot(eye.x - start.x, eye.y - start.y, eye.z - start.z) < 0.5);
      },
      async Click() {
        await page.mouse.move(200, 200);
        await page.mouse.down();
        await page.mouse.move(260, 200, { steps: 3 });
        await until("Math.abs(player.yaw) > 1");
        await page.mouse.up();
        await page.evaluate("document.exitPointerLock()");
      },
    };
    for (const level of ["movers", "planet", "own", "parkour"]) {
      await (level === "own" ? changing(() => drop({ "own.glb": glb(cubes([FLOOR])) })) : choose(level));
      const listed = await page.$$eval("#keys > :not([hidden]) kbd", (keys) => keys.map((key) => key.textContent));
      assert.deepEqual(
        listed,
        Object.keys(tries).filter((key) => key !== "T" || level !== "own"),
        level,
      );
      for (const key of listed)
        await restart()
          .then(tries[key])
          .catch((error) => assert.fail(`${key} in ${level}: ${error}`));
    }
  });

  await context.test("goes towards the mark while locked on, and round it to the side", async () => {
    for (const [key, ahead, aside] of [
      ["w", 1, 0],
      ["s", -1, 0],
      ["d", 0, 1],
    ]) {
      await restart();
      await holding(["t"], "main.game.locked");
      assert.equal(await page.evaluate('document.getElementById("lock").hidden'), false);
      await ticks(30);
      await read("player.look(180)");
      const [x, z] = ["x", "z"].map((axis) => `(main.game.locked.${axis} - position.${axis})`);
      const [towards, round] = [`velocity.x * ${x} + velocity.z * ${z}`, `velocity.z * ${x} - velocity.x * ${z}`];
      const speed = `(${ahead} * (${towards}) + ${aside} * (${round}))`;
      await holding([key], `${speed} / Math.hypot(${x}, ${z}) > 4.7`);
    }
  });

  await context.test("holds an action while any of its keys is down, and opens no menu over the game", async () => {
    await restart();
    await holding(["s", "ArrowDown"], "velocity.z > 1");
    await holding(["w"], async () => {
      await keyboard.press("ArrowUp");
      await ticks(20);
      assert.ok((await read("velocity.z")) < -4);
    });
    const menu = () =>
      document.querySelector("canvas").dispatchEvent(new Event("contextmenu", { bubbles: true, cancelable: true }));
    assert.equal(await page.evaluate(menu), false);
  });

  await context.test("is played by a gamepad, and tells of the goal", async () => {
    await choose("parkour");
    await page.evaluate(() => {
      navigator.getGamepads = () => [{ connected: true, axes: [-1, 0, 0, 0], buttons: [{ pressed: true }] }];
    });
    await until("position.x < -0.2 && position.y > 0.3");
    await page.evaluate("void (navigator.getGamepads = () => [])");
    await read("player.teleport({ x: 0, y: 21.3, z: -98.8 })");
    await ticks(1);
    await says(/You reached the goal in \d+\.\d s/, "sign");
  });

  await context.test("is played by fingers", { skip: !!driver.puppeteer && "it needs Chromium" }, async () => {
    await restart();
    const fingers = await page.context().newCDPSession(page);
    const touch = (type, ...touchPoints) => fingers.send("Input.dispatchTouchEvent", { type, touchPoints });
    const [stick, second] = [
      { id: 0, x: 130, y: 270 },
      { id: 1, x: 200, y: 200 },
    ];
    await touch("touchStart", { ...stick, x: 90 });
    await touch("touchMove", stick);
    await touch("touchStart", stick, second);
    await touch("touchMove", stick, { ...second, x: 215 });
    await touch("touchEnd", second);
    await ticks(10);
    assert.ok(await read("velocity.x > 2 && player.yaw < 0"));
    await touch("touchEnd");
    await restart(() => page.tap("button[data-action=Restart]"));
    await page.tap("button[data-action=View]");
    await until("main.eye.position.distanceTo(player.eye) < 3");
    const zooms = () =>
      [...document.querySelectorAll("*")].filter((it) => getComputedStyle(it).touchAction !== "none").length;
    assert.equal(await page.evaluate(zooms), 0);
  });

  await context.test("keeps every sign and control out of the middle of a phone's picture", async () => {
    await page.evaluate('document.body.classList.add("touched")');
    const signs = await read("main.game.stage.signs.map((sign) => sign.text.replace('{Sprint}', 'the stick far out'))");
    for (const size of [
      [320, 568],
      [360, 740],
      [430, 932],
    ].flatMap((size) => [size, size.toReversed()])) {
      await page.setViewportSize({ width: size[0], height: size[1] });
      const faults = await page.evaluate((signs) => {
        const [sign, box] = [document.getElementById("sign"), (it) => it.getBoundingClientRect()];
        const meets = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
        const { width, top, bottom } = box(document.querySelector("canvas"));
        const middle = { left: width * 0.34, right: width * 0.66, top, bottom };
        const parts = [sign, ...document.querySelectorAll("button, #stick")];
        return signs.flatMap((textContent) => {
          Object.assign(sign, { textContent });
          const isCut = (it) =>
            box(it).left < 0 || box(it).top < 0 || box(it).right > innerWidth || box(it).bottom > innerHeight;
          const isOver = (it) =>
            meets(box(it), middle) || parts.some((other) => other !== it && meets(box(it), box(other)));
          const isSmall = (it) => it !== sign && Math.min(box(it).width, box(it).height) < 36;
          return parts.filter((it) => isCut(it) || isOver(it) || isSmall(it)).map((it) => it.textContent);
        });
      }, signs);
      assert.deepEqual(faults, [], `${size}`);
    }
    await page.setViewportSize({ width: 568, height: 320 });
  });

  await context.test("draws a dropped level as its marks say, and tells what is wrong with one", async () => {
    const away = (name, more) => ({ name, mesh: 0, translation: [20, 4, 0], ...more });
    const nodes = [
      FLOOR,
      away("Fence-colonly"),
      away("Exit-trigger"),
      away("Bush-nocol"),
      away("Odd", { extras: { slick: "very" } }),
    ];
    nodes.push(away("Hidden", { extensions: { KHR_node_visibility: { visible: false } } }));
    nodes.push({ name: "Lamp", extensions: { KHR_lights_punctual: { light: 0 } } });
    const extensions = { KHR_lights_punctual: { lights: [{ type: "point", intensity: 54_000 }] } };
    await changing(() =>
      drop({ "marked.glb": glb(cubes(nodes, { extensions, extensionsUsed: Object.keys(extensions) })) }),
    );
    await says(/`slick` is "very"/);
    assert.deepEqual([await drawn(), await page.evaluate("location.search")], [["Floor", "Bush-nocol", "Odd"], ""]);

    const scale = async (value) => {
      await page.$eval("#scale", (box) => (box.focus(), box.select()));
      for (const key of [value, "Enter"]) await keyboard.press(key);
    };
    await changing(() => scale("2"));
    for (const [act, words] of [
      [() => drop({ "<b>.glb": [1, 2, 3] }), /<b>.glb: this is not a glTF/],
      [() => scale("0"), /Scale must be/],
    ]) {
      await act();
      await says(words);
      assert.equal(await page.$eval("#scale", (box) => box.value), "2");
    }
    await says(/^$/);

    for (const [size, words] of [
      [5000, /set Scale to 0.01$/],
      [4e5, /its Scale is 0.001/],
    ]) {
      const plain = { materials: undefined, meshes: [{ primitives: [{ attributes: { POSITION: 0 }, indices: 2 }] }] };
      await changing(() => drop({ "vast.glb": glb(cubes([{ mesh: 0, scale: [size, 1, size] }], plain)) }));
      await says(words);
    }
  });

  await context.test("takes a .gltf and an .obj with their files", async () => {
    const { gltf, buffer } = cubes([FLOOR], { buffers: [{ byteLength: 168, uri: "data/my%20floor.bin" }] });
    await drop({ "a.gltf": JSON.stringify(gltf) });
    await says(/needs data.my floor.bin: drop the two together/);
    await changing(() => drop({ "my floor.bin": buffer, "a.gltf": JSON.stringify(gltf) }));
    await until("Math.abs(position.y - 3) < 0.01");
    assert.deepEqual(await drawn(), ["Floor"]);
    await changing(() => drop({ "a.mtl": "newmtl blue\nKd 0 0 1\nmap_Kd /textures/sky.png\n", "a.obj": OBJ }));
    await says(/^a.obj also wants sky.png/);
    assert.deepEqual(
      [await drawn(), await read("main.game.group.getObjectByName('Floor').material.color.r")],
      [["Floor"], 0],
    );
  });

  await context.test("plays as a dropped figure, in every level from then on", async () => {
    await changing(() => drop({ "hero.glb": stilts() }));
    await says(/^You are hero.glb, with Walk/);
    await choose("movers");
    const torso = "main.game.group.getObjectByName('torso').matrixWorld.elements";
    await holding(["s"], `velocity.z > 2 && Math.hypot(${torso}[12] - position.x, ${torso}[14] - position.z) < 0.3`);
  });

  assert.deepEqual(errors, []);
});
